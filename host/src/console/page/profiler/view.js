// What each system costs, tick by tick, and why the slowest ticks were slow.

import { api } from "../api.js";
import { select, setFields, setOptions, setShare } from "../dom.js";
import { formatAgo, formatCount, formatMs, formatShare } from "../format.js";
import { Table, spreadColumns } from "../table.js";
import { Chart } from "./chart.js";
import { colourOf } from "./palette.js";
import { TickPanel } from "./tick.js";

/** @import { SlowTick, Spread, Status, SystemCost, Tables, Tick } from "../api.js" */

const KEPT_MS = 60_000;

export class ProfilerView {
  jobs = [
    { everyMs: 1000, run: () => this.#readProfile() },
    { everyMs: 500, run: () => this.#readTimeline() },
    { everyMs: 2000, run: () => this.#readSlowest() },
    { everyMs: 50, run: () => this.#openTick() },
  ];
  #root = select("#profiler-view", HTMLElement);
  #space = select("#profiler-space", HTMLSelectElement);
  #seconds = select("#profiler-seconds", HTMLSelectElement);
  #slowestSeconds = select("#slowest-seconds", HTMLSelectElement);
  #panel = new TickPanel();
  #canvas = select("#timeline", HTMLCanvasElement);
  /** @type {number | undefined} */
  #budgetMs;
  #dearestMs = 0;
  #isPaused = false;
  /** @type {{ systems: string[], ticks: Tick[] }} */
  #timeline = { systems: [], ticks: [] };
  /** @type {Chart | undefined} */
  #chart;
  /** The numbers of the ticks that can be opened, in order of precedence. @type {number | undefined} */
  #hovered;
  /** @type {number | undefined} */
  #picked;
  /** @type {number | undefined} */
  #slowest;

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
    { sortBy: "Of budget", key: (system) => system.name },
  );
  /** @type {Table<SlowTick>} */
  #slowTicks = new Table(
    select("#slowest", HTMLTableElement),
    [
      { title: "Time", value: (tick) => tick.ms, format: formatMs },
      { title: "Costliest part", value: describeCostliest },
      { title: "When", value: (tick) => tick.ago_s, format: formatAgo },
    ],
    { sortBy: "Time", key: ({ tick }) => tick, onPick: ({ tick }) => (this.#picked = tick) },
  );
  #spaces = spreadTable("#space-costs", "Space", formatMs);
  #queues = spreadTable("#queues", "Queue", formatCount);

  /** @param {import("../main.js").Shell} shell */
  constructor({ hurry }) {
    this.#space.addEventListener("change", () => {
      this.enter();
      hurry();
    });
    for (const menu of [this.#seconds, this.#slowestSeconds]) menu.addEventListener("change", hurry);
    this.#canvas.addEventListener("pointermove", ({ offsetX }) => this.#hover(this.#chart?.tickAt(offsetX)?.tick));
    this.#canvas.addEventListener("pointerleave", () => this.#hover(undefined));
    this.#canvas.addEventListener("click", () => (this.#picked = this.#hovered));
    new ResizeObserver(() => this.#drawChart()).observe(this.#canvas);
  }

  enter() {
    this.#timeline = { systems: [], ticks: [] };
    this.#picked = undefined;
  }

  forgetRun() {
    this.enter();
    this.#hovered = this.#slowest = undefined;
    this.#panel.forget();
  }

  /** @param {Tables} tables */
  showTables({ spaces }) {
    setOptions(this.#space, ["", ...spaces].map((name) => [name, name || "All spaces"]));
  }

  /** @param {Status} status */
  showStatus({ overruns, skipped_ticks, pace }) {
    this.#isPaused = pace === 0;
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
    const all = [...timeline.ticks, ...ticks];
    const newestMs = all.at(-1)?.ended_at_ms ?? 0;
    timeline.ticks = all.filter((tick) => tick.ended_at_ms > newestMs - KEPT_MS);
    timeline.systems = systems;
    // It holds still under the pointer.
    if (this.#hovered === undefined) this.#drawChart();
  }

  async #readSlowest() {
    const { ticks } = await api.slowest(Number(this.#slowestSeconds.value));
    this.#slowTicks.show(ticks);
    this.#slowest = ticks.at(0)?.tick;
  }

  async #openTick() {
    const chosen = this.#hovered ?? this.#picked;
    if (chosen !== undefined) await this.#panel.show(chosen, "");
    else if (this.#slowest !== undefined) await this.#panel.show(this.#slowest, ", the slowest");
  }

  /** @param {{ systems: string[], ticks: Tick[] }} timeline */
  #drawChart({ systems, ticks } = this.#timeline) {
    if (this.#root.hidden || !this.#budgetMs) return;
    const seconds = Number(this.#seconds.value);
    const timeline = { systems, ticks, seconds, budgetMs: this.#budgetMs, isPaused: this.#isPaused };
    this.#chart = new Chart(this.#canvas, timeline);
    this.#chart.draw(this.#hovered ?? this.#picked);
  }

  /** @param {number | undefined} tick */
  #hover(tick) {
    if (tick === this.#hovered) return;
    this.#hovered = tick;
    this.#drawChart(tick === undefined ? undefined : this.#chart?.timeline);
  }
}

/** With its share, since the costliest part of a tick may be a small one. @param {SlowTick} tick */
function describeCostliest({ ms, top: [{ system, space, ms: lapMs }] }) {
  return `${system}${space ? ` in ${space}` : ""}, ${Math.min(100, Math.round((100 * lapMs) / ms))}%`;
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
