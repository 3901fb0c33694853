// The picture of one view at one moment.
/* exported Stage, teamColour */

const TRAIL_MS = 700;
const PULSE_MS = 500;
const GRID_STEPS_M = [1, 5, 10, 50];
const MIN_GRID_PX = 16;
const HEALTH_BAR_PX = 28;
const LABEL_HEIGHT_PX = 13;
/** For a unit that a reload has added, or that the game has given a name. */
const UNKNOWN_RADIUS_M = 0.4;
const TEAM_COLOURS = 7;

/** @param {Recording} recording @param {Actor | undefined} actor @returns {Colour} */
function teamColour(recording, actor) {
  return actor ? `team-${recording.teams.indexOf(actor.team) % TEAM_COLOURS}` : "muted";
}

class Stage {
  /** The middle and the width of each label so far. @type {{ x: number, y: number, widthPx: number }[]} */
  #labels = [];

  /** @param {HTMLCanvasElement} canvas @param {Recording} recording @param {View} view @param {Bounds} bounds */
  constructor(canvas, recording, view, bounds) {
    this.surface = new Surface(canvas);
    this.camera = new Camera(bounds, this.surface);
    this.recording = recording;
    this.view = view;
  }

  /** @param {number} ms */
  draw(ms) {
    const line = this.view.lineAt(ms);
    if (!line) return;
    const units = Object.entries(line.units);
    this.#grid();
    this.#obstacles(line);
    this.#trails(line);
    this.#ghost(line);
    for (const [name, unit] of units) this.#body(name, unit);
    for (const [name, unit] of units) this.#healthBar(name, unit);
    for (const at of line.projectiles) this.#projectile(at);
    this.#corrections(ms);
    // Where there is no room for every name, the view's own comes first, and then the other actors'.
    /** @param {string} name */
    const rank = (name) => Number(name === this.view.name) + Number(this.recording.actors.has(name));
    for (const [name, unit] of units.sort(([a], [b]) => rank(b) - rank(a))) this.#nameplate(name, unit);
  }

  #grid() {
    const { surface } = this;
    const { widthPx, heightPx } = surface;
    const { pxPerM, originPx } = this.camera;
    const stepM = GRID_STEPS_M.find((metres) => metres * pxPerM >= MIN_GRID_PX);
    if (!stepM) return;
    const stepPx = stepM * pxPerM;
    for (let x = originPx[0] % stepPx; x < widthPx; x += stepPx) surface.line([[x, 0], [x, heightPx]], "grid");
    for (let y = originPx[1] % stepPx; y < heightPx; y += stepPx) surface.line([[0, y], [widthPx, y]], "grid");
    surface.label(`${stepM} m grid`, [widthPx - 8, 12], "muted", { align: "right" });
  }

  /** @param {Line} line */
  #obstacles({ barriers }) {
    const { surface, camera } = this;
    for (const [x1, y1, x2, y2] of this.recording.run.walls) {
      surface.line([camera.project([x1, y1]), camera.project([x2, y2])], "wall", { widthPx: 2.5 });
    }
    for (const [x1, y1, x2, y2, radiusM] of barriers) {
      const widthPx = Math.max(3, 2 * radiusM * camera.pxPerM);
      surface.line([camera.project([x1, y1]), camera.project([x2, y2])], "barrier", { widthPx, opacity: 0.8 });
    }
  }

  /** A dot a tick, so that a stall bunches them and a jump leaves a gap. @param {Line} now */
  #trails(now) {
    for (const past of this.view.lines.filter(({ ms }) => now.ms - TRAIL_MS < ms && ms < now.ms)) {
      const opacity = 0.6 * (1 - (now.ms - past.ms) / TRAIL_MS);
      for (const [name, { at }] of Object.entries(past.units)) {
        this.surface.disc(this.camera.project(at), 1.75, this.#colour(name), { opacity });
      }
    }
  }

  /** @param {Line} line */
  #ghost({ ms, units }) {
    const { name, actor } = this.view;
    const truth = this.recording.server.lineAt(ms)?.units[name];
    if (!actor || !truth) return;
    const centre = this.camera.project(truth.at);
    const colour = this.#colour(name);
    this.surface.disc(centre, this.#radiusPx(name), colour, { opacity: 0.14 });
    this.surface.ring(centre, this.#radiusPx(name), colour, { dashed: true });
    if (units[name]) this.surface.line([centre, this.camera.project(units[name].at)], colour, { opacity: 0.35 });
  }

  /** @param {string} name @param {Unit} unit */
  #body(name, { at, health }) {
    const centre = this.camera.project(at);
    const radiusPx = this.#radiusPx(name);
    this.surface.disc(centre, radiusPx, this.#colour(name), { opacity: health > 0 ? 1 : 0.3 });
    if (name === this.view.actor?.name) this.surface.ring(centre, radiusPx + 2.5, "ink", { widthPx: 2 });
  }

  /** @param {string} name @param {Unit} unit */
  #healthBar(name, { at, health }) {
    const kind = this.recording.kindOf(name);
    if (!kind) return;
    const [x, y] = this.#above(name, at);
    const widthPx = Math.min(HEALTH_BAR_PX, 3 * this.#radiusPx(name));
    const left = x - widthPx / 2;
    const filledPx = widthPx * Math.min(1, health / kind.max_health);
    this.surface.line([[left, y], [left + widthPx, y]], "border", { widthPx: 3 });
    if (health > 0) this.surface.line([[left, y], [left + filledPx, y]], "heal", { widthPx: 3 });
  }

  /** @param {string} name @param {Unit} unit */
  #nameplate(name, { at, health, buffs }) {
    const [x, y] = this.#above(name, at);
    const colour = this.recording.actors.has(name) ? "ink" : "muted";
    const isNamed = this.#label(`${name} · ${health}`, [x, y - 10], colour, { bold: name === this.view.name });
    if (isNamed && buffs.length) this.#label(buffs.join(", "), [x, y - 11 - LABEL_HEIGHT_PX], "cast");
  }

  /** Where a unit's health bar goes. @param {string} name @param {Point} at @returns {Point} */
  #above(name, at) {
    const [x, y] = this.camera.project(at);
    return [x, y - this.#radiusPx(name) - 9];
  }

  /** @param {Point} at */
  #projectile(at) {
    this.surface.disc(this.camera.project(at), 7, "cast", { opacity: 0.25 });
    this.surface.disc(this.camera.project(at), 3.5, "cast");
  }

  /** Marks every correction so far. Where their labels would collide, the largest wins. @param {number} nowMs */
  #corrections(nowMs) {
    const { surface } = this;
    const radiusPx = this.#radiusPx(this.view.name);
    for (const { ms, size_m, at } of this.view.corrections) {
      if (ms > nowMs || !at) continue;
      const [x, y] = this.camera.project(at);
      const age = (nowMs - ms) / PULSE_MS;
      if (age < 1) surface.ring([x, y], radiusPx + 6 + 16 * age, "correction", { widthPx: 2, opacity: 1 - age });
      surface.diamond([x, y], 5, "correction");
      this.#label(formatDistance(size_m), [x, y + radiusPx + 16], "correction", { bold: true });
    }
  }

  /**
   * Writes a label if it is in view and would cover no other, and says whether it did.
   * @param {string} text @param {Point} at @param {Colour} colour
   */
  #label(text, [x, y], colour, { bold = false } = {}) {
    const { surface } = this;
    if (x < 0 || y < 0 || x > surface.widthPx || y > surface.heightPx) return false;
    surface.context.font = `${bold ? 700 : 400} 11px system-ui, sans-serif`;
    const widthPx = surface.context.measureText(text).width;
    const isTaken = this.#labels.some((other) => {
      return Math.abs(other.y - y) < LABEL_HEIGHT_PX && 2 * Math.abs(other.x - x) < other.widthPx + widthPx;
    });
    if (isTaken) return false;
    surface.label(text, [x, y], colour, { bold });
    this.#labels.push({ x, y, widthPx });
    return true;
  }

  /** @param {string} name */
  #radiusPx(name) {
    return Math.max(3, (this.recording.kindOf(name)?.radius_m ?? UNKNOWN_RADIUS_M) * this.camera.pxPerM);
  }

  /** @param {string} name */
  #colour(name) {
    return teamColour(this.recording, this.recording.actors.get(name));
  }
}
