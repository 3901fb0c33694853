// The whole run at a glance: a ruler, then a lane for each view's events and corrections.
/* exported Timeline */

const COLOURED_EVENTS = ["cast", "refused", "heal", "damage", "death"];
const TIMELINE_ROW_PX = 20;
const RULER_STEPS_MS = [100, 250, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000];
const MIN_RULER_STEP_PX = 70;

class Timeline {
  /** @param {Recording} recording */
  constructor({ views, ticksMs }) {
    this.views = views;
    this.startMs = ticksMs.at(0) ?? 0;
    this.endMs = ticksMs.at(-1) ?? 0;
    this.largestM = Math.max(...views.map((view) => view.corrections.at(0)?.size_m ?? 0));
    this.canvas = select(".tracks canvas", HTMLCanvasElement);

    const names = select(".lanes", HTMLElement);
    names.style.setProperty("--row-height", `${TIMELINE_ROW_PX}px`);
    names.append(...views.map((view) => listItem(view.name)));
  }

  draw() {
    const surface = new Surface(this.canvas);
    this.#ruler(surface);
    this.views.forEach((view, index) => this.#lane(surface, view, (index + 1.5) * TIMELINE_ROW_PX));
  }

  /** @param {Surface} surface */
  #ruler(surface) {
    const pxPerMs = surface.widthPx / (this.endMs - this.startMs);
    const stepMs = RULER_STEPS_MS.find((ms) => ms * pxPerMs >= MIN_RULER_STEP_PX);
    if (!stepMs) return;
    for (let ms = Math.ceil(this.startMs / stepMs) * stepMs; ms < this.endMs; ms += stepMs) {
      const x = this.#x(surface, ms);
      surface.line([[x, 4], [x, surface.heightPx]], "border");
      surface.label(`${ms / 1000} s`, [x + 5, TIMELINE_ROW_PX / 2], "muted", { align: "left" });
    }
  }

  /** @param {Surface} surface @param {View} view @param {number} y */
  #lane(surface, view, y) {
    surface.line([[0, y], [surface.widthPx, y]], "grid", { widthPx: TIMELINE_ROW_PX - 4, opacity: 0.6 });
    for (const { ms, size_m } of view.corrections) {
      surface.diamond([this.#x(surface, ms), y], 4 + (5 * size_m) / this.largestM, "correction");
    }
    // Those with a colour of their own go on top of the others of their tick.
    const rank = (/** @type {string} */ type) => COLOURED_EVENTS.indexOf(type);
    for (const { ms, type } of [...view.events].sort((a, b) => rank(a.type) - rank(b.type))) {
      surface.disc([this.#x(surface, ms), y], 3.5, type);
    }
  }

  /** @param {Surface} surface @param {number} ms */
  #x({ widthPx }, ms) {
    return (widthPx * (ms - this.startMs)) / (this.endMs - this.startMs);
  }
}
