// The stacked timeline. Where ticks outnumber bars, each bar is the slowest of its ticks, so that no spike is hidden.

import { Surface } from "../surface.js";
import { colourOf } from "./palette.js";

/** @import { Tick } from "../api.js" */
/** @typedef {{ systems: string[], ticks: Tick[], tickCount: number, budgetMs: number }} Timeline */

const MARGIN_PX = { left: 58, right: 18, top: 12, bottom: 22 };
const BAR_PX_MIN = 3;
const GRID_LINES = 4;
const TIME_MARKS = 6;
/** The scale fits this share of the bars. The rest are cut off and marked, so that one spike does not flatten all. */
const FITTED_SHARE = 0.95;
const HEADROOM = 1.25;

/** One drawing of it. */
export class Chart {
  /** @type {{ x: number, tick: Tick }[]} */
  #bars;

  /** @param {HTMLCanvasElement} canvas @param {Timeline} timeline */
  constructor(canvas, timeline) {
    this.timeline = timeline;
    this.surface = new Surface(canvas);
    this.right = this.surface.widthPx - MARGIN_PX.right;
    this.bottom = this.surface.heightPx - MARGIN_PX.bottom;
    const widthPx = Math.max(BAR_PX_MIN, this.right - MARGIN_PX.left);
    const ticksPerBar = Math.ceil((timeline.tickCount * BAR_PX_MIN) / widthPx);
    this.barPx = (widthPx * ticksPerBar) / timeline.tickCount;

    /** @type {Map<number, Tick>} */
    const slowest = new Map();
    for (const tick of timeline.ticks) {
      const bar = Math.floor(tick.tick / ticksPerBar);
      if (tick.ms >= (slowest.get(bar)?.ms ?? 0)) slowest.set(bar, tick);
    }
    const newest = Math.max(...slowest.keys());
    this.#bars = [...slowest]
      .map(([bar, tick]) => ({ x: this.right - (newest - bar + 1) * this.barPx, tick }))
      .filter(({ x }) => x >= MARGIN_PX.left - 1);
    const stacksMs = quantile(this.#bars.map(({ tick }) => stackMs(tick)), FITTED_SHARE);
    const networkMs = quantile(this.#bars.map(({ tick }) => tick.network_ms), 0.5);
    this.stepMs = roundUp(((Math.max(stacksMs, networkMs) || 1) * HEADROOM) / GRID_LINES);
    this.topMs = this.stepMs * GRID_LINES;
  }

  /** @param {number} x */
  tickAt(x) {
    return this.#bars.find((bar) => bar.x <= x && x < bar.x + this.barPx)?.tick;
  }

  /** @param {Tick | undefined} marked */
  draw(marked) {
    const { surface, timeline } = this;
    this.#axes();
    this.#stacks();
    /** @type {[number, number][]} */
    const network = this.#bars.map(({ x, tick }) => [x + this.barPx / 2, this.#y(tick.network_ms)]);
    surface.line(network, "ink", { opacity: 0.5 });
    for (const { x, tick } of this.#bars) {
      const isOverrun = tick.ms + tick.late_ms > timeline.budgetMs;
      if (isOverrun || stackMs(tick) > this.topMs) {
        surface.diamond([x + this.barPx / 2, MARGIN_PX.top - 5], 3.5, isOverrun ? "bad" : "muted");
      }
      if (tick.tick === marked?.tick) {
        surface.box([x - 1, MARGIN_PX.top], [this.barPx + 2, this.bottom - MARGIN_PX.top], "ink", { opacity: 0.3 });
      }
    }
    if (timeline.budgetMs <= this.topMs) {
      const y = this.#y(timeline.budgetMs);
      surface.line([[MARGIN_PX.left, y], [this.right, y]], "bad", { dashed: true });
      surface.label("budget", [MARGIN_PX.left + 6, y - 8], "bad", { align: "left" });
    }
  }

  #axes() {
    const { surface, timeline } = this;
    for (let line = 0; line <= GRID_LINES; line++) {
      const y = Math.round(this.#y(line * this.stepMs)) + 0.5;
      surface.line([[MARGIN_PX.left, y], [this.right, y]], "grid");
      const ms = Number((line * this.stepMs).toPrecision(3));
      surface.label(`${ms} ms`, [MARGIN_PX.left - 8, y], "muted", { align: "right" });
    }
    const seconds = (timeline.tickCount * timeline.budgetMs) / 1000;
    const stepS = roundUp(Math.round(seconds) / TIME_MARKS);
    for (let agoS = 0; agoS < seconds + 0.5; agoS += stepS) {
      const x = this.right - (agoS / seconds) * (this.right - MARGIN_PX.left);
      surface.label(agoS ? `−${agoS} s` : "now", [x, this.bottom + 12], "muted");
    }
  }

  #stacks() {
    const stackedMs = new Float64Array(this.#bars.length);
    this.timeline.systems.forEach((name, system) => {
      const context = this.surface.begin(colourOf(name), 0.9);
      this.#bars.forEach(({ x, tick }, bar) => {
        const base = this.#y(stackedMs[bar]);
        const top = this.#y((stackedMs[bar] += tick.systems[system] ?? 0));
        context.rect(Math.round(x), top, Math.round(x + this.barPx) - Math.round(x), base - top);
      });
      context.fill();
    });
  }

  /** @param {number} ms */
  #y(ms) {
    return this.bottom - Math.min(1, ms / this.topMs) * (this.bottom - MARGIN_PX.top);
  }
}

/** @param {Tick} tick */
function stackMs({ systems }) {
  return systems.reduce((sum, ms) => sum + ms, 0);
}

/** @param {number[]} values @param {number} share */
function quantile(values, share) {
  return Float64Array.from(values).sort()[Math.floor(values.length * share)] ?? 0;
}

/** To a number that suits an axis. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 1.5, 2, 3, 5].find((digit) => digit * power >= value) ?? 10);
}
