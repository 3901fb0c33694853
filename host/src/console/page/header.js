// The bar above every view: the server's pulse, its pace, and its bots.

import { isSpokenFor, select, setFields, setOptions, setText } from "./dom.js";
import { formatCount, formatMs } from "./format.js";

/** @import { Status } from "./api.js" */

const PACES = [1, 0.5, 0.25, 0.1, 0.05];
const BOTS_ADDED = 5;

export class Header {
  #root = select("body > header", HTMLElement);
  #pause = select("#pause", HTMLButtonElement);
  #pace = select("#pace", HTMLSelectElement);
  #bots = select("#bots", HTMLInputElement);
  /** As the server has it, or will once it has answered. */
  #isPaused = false;
  #botCount = 0;
  #isEditingBots = false;
  #act;

  /** @param {import("./main.js").Shell} shell */
  constructor({ act }) {
    this.#act = act;
    this.#offerPaces(PACES);
    this.#pause.addEventListener("click", () => this.#togglePause());
    select("#step", HTMLElement).addEventListener("click", () => this.#step());
    this.#pace.addEventListener("change", () => {
      // In a pause, it only chooses the pace to resume at.
      if (!this.#isPaused) void act("pace", { pace: Number(this.#pace.value) });
      this.#pace.blur();
    });
    select("#add-bots", HTMLElement).addEventListener("click", () => act("bots", { add: BOTS_ADDED }));
    this.#bots.addEventListener("input", () => (this.#isEditingBots = true));
    this.#bots.addEventListener("change", () => this.#bots.blur());
    this.#bots.addEventListener("blur", () => this.#finishEditingBots());
    this.#bots.addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.#isEditingBots = false;
      if (key === "Escape" || key === "Enter") this.#bots.blur();
    });
    addEventListener("keydown", (event) => {
      if (isSpokenFor(event)) return;
      if (event.key.toLowerCase() === "p" && !event.repeat) this.#togglePause();
      if (event.key === ".") this.#step();
    });
  }

  /** @param {Status} status */
  show({ tick, tick_hz, tick_ms, players, data_errors, data_unlisted_errors, data_warnings, needs_restart }) {
    const errorCount = data_errors.length + data_unlisted_errors;
    setFields(this.#root, {
      tick: formatCount(tick),
      players: formatCount(players),
      p99: `${formatMs(tick_ms.p99)} ms`,
      errors: String(errorCount || data_warnings + needs_restart.length || ""),
    });
    this.#root.classList.toggle("over-budget", tick_ms.p99 > 1000 / tick_hz);
    this.#root.classList.toggle("broken", errorCount > 0);
  }

  /** @param {Status} status */
  showControls({ pace, bots }) {
    this.#showPaused(pace === 0);
    this.#root.classList.toggle("slowed", pace !== 1);
    if (pace > 0) {
      this.#offerPaces([...new Set([...PACES, pace])]);
      if (this.#pace.value !== String(pace)) this.#pace.value = String(pace);
    }
    this.#botCount = bots;
    if (!this.#isEditingBots && this.#bots.valueAsNumber !== bots) this.#bots.valueAsNumber = bots;
  }

  /** @param {boolean} isPaused */
  #showPaused(isPaused) {
    this.#isPaused = isPaused;
    setText(this.#pause, isPaused ? "Resume" : "Pause");
  }

  #togglePause() {
    this.#showPaused(!this.#isPaused);
    void this.#act("pace", { pace: this.#isPaused ? 0 : Number(this.#pace.value) });
  }

  #step() {
    this.#showPaused(true);
    void this.#act("step", {});
  }

  #finishEditingBots() {
    if (this.#isEditingBots && this.#bots.value) void this.#act("bots", { count: this.#bots.valueAsNumber });
    else this.#bots.valueAsNumber = this.#botCount;
    this.#isEditingBots = false;
  }

  /** @param {number[]} paces */
  #offerPaces(paces) {
    setOptions(this.#pace, paces.map((pace) => [String(pace), `${Number(pace.toFixed(2))}×`]));
  }
}
