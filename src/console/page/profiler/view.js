// What each system costs, tick by tick, and why the slowest ticks were slow.

import { api } from "../api.js";
import { select, setFields, setOptions, setShare } from "../dom.js";
import { formatAgo, formatBytes, formatCount, formatMs, formatShare } from "../format.js";
import { Table, spreadColumns } from "../table.js";
import { Chart } from "./chart.js";
import { colourOf } from "./palette.js";

/** @import { SlowTick, Spread, Status, SystemCost, Tables, Tick } from "../api.js" */
/** @typedef {{ tick: Tick, systems: string[] }} Specimen A tick, with the names for its times. */

const KEPT_S = 60;

export class ProfilerView {
  jobs = [
    { everyMs: 1000, run: () => this.#readProfile() },
    { everyMs: 500, run: () => this.#readTimeline() },
    { everyMs: 2000, run: () => this.#readSlowest() },
  ];
  #root = select("#profiler-view", HTMLElement);
  #space = select("#profiler-space", HTMLSelectElement);
  #seconds = select("#profiler-seconds", HTMLSelectElement);
  #canvas = select("#timeline", HTMLCanvasElement);
  /** @type {number | undefined} */
  #budgetMs;
  #dearestMs = 0;
  /** @type {{ systems: string[], ticks: Tick[] }} */
  #timeline = { systems: [], ticks: [] };
  /** @type {{ systems: string[], ticks: SlowTick[] }} */
  #slowest = { systems: [], ticks: [] };
  /** @type {Chart | undefined} */
  #chart;
  /** @type {Specimen | undefined} */
  #hovered;
  /** @type {Specimen | undefined} */
  #picked;

  /** @type {Table<SystemCost>} */
  #systems = new Table(
    select("#systems", HTMLTableElement),
    [
      { title: "System", value: (system) => system.name, swatch: (system) => colourOf(system.name) },
      ...spreadColumns((/** @type {SystemCost} */ system) => system),
      {
        title: "Of budget",
        value: (system) => system.mean / (this.#budgetMs ?? 1),
        format: formatShare,
        bar: (system) => system.mean / this.#dearestMs,
      },
    ],
    { sortBy: "Of budget" },
  );
  /** @type {Table<SlowTick>} */
  #slowTicks = new Table(
    select("#slowest", HTMLTableElement),
    [
      { title: "Time", value: (tick) => tick.ms, format: formatMs },
      { title: "Mostly", value: ({ top: [first] }) => [first?.system, first?.space].filter(Boolean).join(" in ") },
      { title: "When", value: (tick) => tick.ago_s, format: formatAgo },
    ],
    { sortBy: "Time", onPick: (tick) => this.#pick({ tick, systems: this.#slowest.systems }) },
  );
  /** @type {Table<{ name: string, ms: number, share: number }>} */
  #specimen = new Table(
    select("#specimen", HTMLTableElement),
    [
      { title: "System", value: (row) => row.name, swatch: (row) => colourOf(row.name) },
      { title: "ms", value: (row) => row.ms, format: formatMs, bar: (row) => row.share },
    ],
    { sortBy: "ms" },
  );
  #spaces = spreadTable("#space-costs", "Space", formatMs);
  #queues = spreadTable("#queues", "Queue", formatCount);

  /** @param {import("../main.js").Shell} shell */
  constructor({ hurry }) {
    this.#space.addEventListener("change", () => {
      this.enter();
      hurry();
    });
    this.#seconds.addEventListener("change", hurry);
    this.#canvas.addEventListener("pointermove", ({ offsetX }) => this.#hover(this.#chart?.tickAt(offsetX)));
    this.#canvas.addEventListener("pointerleave", () => this.#hover(undefined));
    this.#canvas.addEventListener("click", () => this.#pick(this.#hovered));
    new ResizeObserver(() => this.#drawChart()).observe(this.#canvas);
  }

  enter() {
    this.#timeline = { systems: [], ticks: [] };
    this.#picked = undefined;
  }

  /** @param {Tables} tables */
  showTables({ spaces }) {
    setOptions(this.#space, ["", ...spaces].map((name) => [name, name || "All spaces"]));
  }

  /** @param {Status} status */
  showStatus({ overruns, skipped_ticks }) {
    setFields(this.#root, { overruns: formatCount(overruns), skipped: formatCount(skipped_ticks) });
  }

  async #readProfile() {
    const profile = await api.profile(Number(this.#seconds.value), this.#space.value);
    const { budget_ms, tick_ms, network_ms, late_ms, systems, spaces, queues } = profile;
    this.#budgetMs = budget_ms;
    this.#dearestMs = Math.max(...systems.map((system) => system.mean));
    this.#systems.show(systems);
    this.#spaces.show(spaces.map(({ name, ms }) => [name, ms]));
    this.#queues.show(Object.entries(queues).map(([name, depth]) => [name.replaceAll("_", " "), depth]));
    setShare(select("#budget-used", HTMLElement), tick_ms.p99 / budget_ms);
    setFields(this.#root, {
      ...spreadFields("tick", tick_ms),
      ...spreadFields("network", network_ms),
      ...spreadFields("late", late_ms),
      used: formatShare(tick_ms.p99 / budget_ms),
      budget: budget_ms.toFixed(1),
    });
  }

  async #readTimeline() {
    // If the space changes meanwhile, the answer goes to the timeline that was left behind.
    const timeline = this.#timeline;
    const { systems, ticks } = await api.timeline(timeline.ticks.at(-1)?.tick ?? 0, this.#space.value);
    const isSameList = timeline.systems.every((name, index) => name === systems[index]);
    timeline.ticks = isSameList ? [...timeline.ticks, ...ticks].slice(-this.#ticksIn(KEPT_S)) : [];
    timeline.systems = systems;
    // It holds still under the pointer.
    if (!this.#hovered) this.#drawChart();
  }

  async #readSlowest() {
    this.#slowest = await api.slowest();
    this.#slowTicks.show(this.#slowest.ticks);
    this.#showSpecimen();
  }

  /** @param {number} seconds */
  #ticksIn(seconds) {
    return Math.round((1000 * seconds) / (this.#budgetMs ?? 1));
  }

  /** @param {{ systems: string[], ticks: Tick[] }} timeline */
  #drawChart({ systems, ticks } = this.#timeline) {
    if (this.#root.hidden || !this.#budgetMs) return;
    const tickCount = this.#ticksIn(Number(this.#seconds.value));
    this.#chart = new Chart(this.#canvas, { systems, ticks, tickCount, budgetMs: this.#budgetMs });
    this.#chart.draw((this.#hovered ?? this.#picked)?.tick);
  }

  /** @param {Tick | undefined} tick */
  #hover(tick) {
    if (tick === this.#hovered?.tick) return;
    this.#hovered = tick && { tick, systems: this.#timeline.systems };
    this.#drawChart(tick && this.#chart?.timeline);
    this.#showSpecimen();
  }

  /** @param {Specimen | undefined} specimen */
  #pick(specimen) {
    this.#picked = specimen;
    this.#showSpecimen();
  }

  /** The tick under the pointer, or the one picked, or else the slowest. */
  #showSpecimen() {
    const chosen = this.#hovered ?? this.#picked;
    const { tick, systems } = chosen ?? { tick: this.#slowest.ticks.at(0), systems: this.#slowest.systems };
    if (!tick) return;
    this.#specimen.show(tick.systems.map((ms, index) => ({ name: systems[index], ms, share: ms / tick.ms })));
    setFields(this.#root, {
      specimen: `Tick ${formatCount(tick.tick)}`,
      "specimen-ms": `${formatMs(tick.ms)} ms${chosen ? "" : ", the slowest"}`,
      players: formatCount(tick.players),
      units: formatCount(tick.units),
      casts: formatCount(tick.casts),
      packets: formatCount(tick.packets),
      bytes: formatBytes(tick.bytes),
      "specimen-late": `${formatMs(tick.late_ms)} ms`,
    });
  }
}

/** @param {string} selector @param {string} title @param {(value: number) => string} format */
function spreadTable(selector, title, format) {
  /** @typedef {[name: string, spread: Spread]} Row */
  /** @type {import("../table.js").Column<Row>[]} */
  const columns = [{ title, value: ([name]) => name }, ...spreadColumns((/** @type {Row} */ row) => row[1], format)];
  return new Table(select(selector, HTMLTableElement), columns);
}

/** @param {string} name @param {Spread} ms */
function spreadFields(name, { p50, p99, max }) {
  return { [name]: formatMs(p99), [`${name}-spread`]: `p50 ${formatMs(p50)} · max ${formatMs(max)}` };
}
