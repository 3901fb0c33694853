// The stacked timeline, in real time. Where ticks outnumber bars, a bar is its slowest tick, so no spike is hidden.

import { Surface } from "../surface.js";
import { colourOf } from "./palette.js";

/** @import { Tick } from "../api.js" */
/** @typedef {{ systems: string[], ticks: Tick[], seconds: number, budgetMs: number, isPaused: boolean }} Timeline */

const MARGIN_PX = { left: 58, right: 18, top: 12, bottom: 22 };
const BAR_PX_MIN = 3;
/** A bar reaches back to the one before it, unless the game was paused: no pace leaves so long between two ticks. */
const PAUSE_BUDGETS_MIN = 21;
const GRID_LINES = 4;
const TIME_MARKS = 6;
/** The scale fits this share of the bars. The rest are cut off and marked, so that one spike does not flatten all. */
const FITTED_SHARE = 0.95;
const HEADROOM = 1.25;

/** One drawing of it. */
export class Chart {
  /** @type {{ left: number, right: number, tick: Tick }[]} */
  #bars;

  /** @param {HTMLCanvasElement} canvas @param {Timeline} timeline */
  constructor(canvas, timeline) {
    this.timeline = timeline;
    this.surface = new Surface(canvas);
    this.right = this.surface.widthPx - MARGIN_PX.right;
    this.bottom = this.surface.heightPx - MARGIN_PX.bottom;
    this.#bars = this.#layOutBars();
    const stacksMs = quantile(this.#bars.map(({ tick }) => stackMs(tick)), FITTED_SHARE);
    const networkMs = quantile(this.#bars.map(({ tick }) => tick.network_ms), 0.5);
    this.stepMs = roundUp(((Math.max(stacksMs, networkMs) || 1) * HEADROOM) / GRID_LINES);
    this.topMs = this.stepMs * GRID_LINES;
  }

  #layOutBars() {
    const { ticks, seconds, budgetMs } = this.timeline;
    const pxPerMs = Math.max(BAR_PX_MIN, this.right - MARGIN_PX.left) / (1000 * seconds);
    const newestMs = ticks.at(-1)?.ended_at_ms ?? 0;
    const xOf = (/** @type {number} */ ms) => Math.max(MARGIN_PX.left, this.right - (newestMs - ms) * pxPerMs);
    /** @type {Map<number, { endMs: number, tick: Tick }>} */
    const slowest = new Map();
    for (const tick of ticks) {
      const bar = Math.floor((tick.ended_at_ms * pxPerMs) / BAR_PX_MIN);
      const rival = slowest.get(bar)?.tick;
      slowest.set(bar, { endMs: tick.ended_at_ms, tick: rival && rival.ms > tick.ms ? rival : tick });
    }
    const bars = [...slowest.values()].map(({ endMs, tick }, index, all) => {
      const right = xOf(endMs);
      const startMs = all[index - 1]?.endMs ?? -Infinity;
      const followsPause = tick.ended_at_ms - tick.ms - startMs > PAUSE_BUDGETS_MIN * budgetMs;
      return { left: followsPause ? Math.max(MARGIN_PX.left, right - BAR_PX_MIN) : xOf(startMs), right, tick };
    });
    return bars.filter(({ right }) => right > MARGIN_PX.left);
  }

  /** The tick of the bar that is at a place, or is very near it. @param {number} x */
  tickAt(x) {
    const within = (/** @type {number} */ slackPx) =>
      this.#bars.find((bar) => bar.left - slackPx <= x && x < bar.right + slackPx);
    return (within(0) ?? within(BAR_PX_MIN))?.tick;
  }

  /** @param {number | undefined} marked The number of a tick. */
  draw(marked) {
    const { surface, timeline } = this;
    this.#axes();
    this.#stacks();
    /** @type {[number, number][]} */
    const network = this.#bars.map(({ left, right, tick }) => [(left + right) / 2, this.#y(tick.network_ms)]);
    surface.line(network, "ink", { opacity: 0.5 });
    for (const { left, right, tick } of this.#bars) {
      if (tick.is_overrun || stackMs(tick) > this.topMs) {
        surface.diamond([(left + right) / 2, MARGIN_PX.top - 5], 3.5, tick.is_overrun ? "bad" : "muted");
      }
      if (tick.tick === marked) {
        const heightPx = this.bottom - MARGIN_PX.top;
        surface.box([left - 1, MARGIN_PX.top], [right - left + 2, heightPx], "ink", { opacity: 0.3 });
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
    const { seconds, isPaused } = timeline;
    const end = isPaused ? "last tick" : "now";
    const stepS = roundUp(seconds / TIME_MARKS);
    for (let agoS = 0; agoS <= seconds; agoS += stepS) {
      const x = this.right - (agoS / seconds) * (this.right - MARGIN_PX.left);
      surface.label(agoS ? `−${agoS} s` : end, [x, this.bottom + 12], "muted", { align: agoS ? "center" : "right" });
    }
  }

  #stacks() {
    const stackedMs = new Float64Array(this.#bars.length);
    this.timeline.systems.forEach((name, system) => {
      const context = this.surface.begin(colourOf(name), 0.9);
      this.#bars.forEach(({ left, right, tick }, bar) => {
        const base = this.#y(stackedMs[bar]);
        const top = this.#y((stackedMs[bar] += tick.systems[system] ?? 0));
        context.rect(Math.round(left), top, Math.max(1, Math.round(right) - Math.round(left)), base - top);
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
