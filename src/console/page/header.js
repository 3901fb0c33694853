// The bar above every view: the server's pulse, its pace, and its bots.

import { isSpokenFor, select, setFields, setOptions, setText } from "./dom.js";
import { formatCount, formatMs } from "./format.js";

const PACES = [1, 0.5, 0.25, 0.1, 0.05];

export class Header {
  #root = select("body > header", HTMLElement);
  #pause = select("#pause", HTMLButtonElement);
  #step = select("#step", HTMLButtonElement);
  #pace = select("#pace", HTMLSelectElement);
  #bots = select("#bots", HTMLInputElement);
  #isPaused = false;

  /** @param {import("./main.js").Shell} shell */
  constructor({ act }) {
    this.#offerPaces(PACES);
    this.#pause.addEventListener("click", () => act("pace", { pace: this.#isPaused ? Number(this.#pace.value) : 0 }));
    this.#step.addEventListener("click", () => act("step", {}));
    this.#pace.addEventListener("change", () => {
      void act("pace", { pace: Number(this.#pace.value) });
      this.#pace.blur();
    });
    this.#bots.addEventListener("change", () => {
      if (this.#bots.reportValidity()) void act("bots", { count: this.#bots.valueAsNumber });
    });
    select("#add-bots", HTMLElement).addEventListener("click", () => {
      this.#bots.stepUp(5);
      this.#bots.dispatchEvent(new Event("change"));
    });
    addEventListener("keydown", (event) => {
      if (!isSpokenFor(event)) ({ p: this.#pause, ".": this.#step })[event.key]?.click();
    });
  }

  /** @param {import("./api.js").Status} status */
  show({ tick, tick_hz, tick_ms, players, pace, bots, data_errors }) {
    this.#isPaused = pace === 0;
    setFields(this.#root, {
      tick: formatCount(tick),
      players: formatCount(players),
      p99: `${formatMs(tick_ms.p99)} ms`,
      errors: data_errors.length ? String(data_errors.length) : "",
    });
    this.#root.classList.toggle("over-budget", tick_ms.p99 > 1000 / tick_hz);
    this.#root.classList.toggle("slowed", pace !== 1);
    setText(this.#pause, this.#isPaused ? "Resume" : "Pause");
    if (pace > 0 && document.activeElement !== this.#pace) {
      this.#offerPaces([...new Set([...PACES, pace])]);
      this.#pace.value = String(pace);
    }
    if (document.activeElement !== this.#bots) this.#bots.valueAsNumber = bots;
  }

  /** @param {number[]} paces */
  #offerPaces(paces) {
    setOptions(this.#pace, paces.map((pace) => [String(pace), `${Number(pace.toFixed(2))}×`]));
  }
}
