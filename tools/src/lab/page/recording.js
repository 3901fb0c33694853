// The run as the lab wrote it, and the same run sorted into views.
/* exported Recording */

/**
 * @typedef {[x: number, y: number]} Point
 * @typedef {{ name: string, radius_m: number, max_health: number }} Kind
 * @typedef {Kind & { team: string }} Actor
 * @typedef {{ at: Point, health: number, buffs: string[] }} Unit
 * @typedef {{ type: string, from?: string, to?: string, skill?: string, buff?: string, amount?: number,
 *   absorbed?: number, detail?: string }} GameEvent
 * @typedef {{ ms: number, size_m: number, at: Point | undefined }} Correction
 */

/**
 * @typedef {object} Line What one view showed in one tick. Places are in metres, with x right and y down.
 * @property {number} seed
 * @property {number} ms
 * @property {string} view `server`, or an actor's name.
 * @property {Record<string, Unit>} units
 * @property {GameEvent[]} events
 * @property {[x1: number, y1: number, x2: number, y2: number, radius_m: number][]} barriers
 * @property {Point[]} projectiles
 * @property {number} [correction_m]
 */

/**
 * @typedef {object} Run
 * @property {string} title
 * @property {{ rtt_ms: number, jitter_ms: number, loss_percent: number }} link
 * @property {number} seed
 * @property {number} tick_ms
 * @property {[x1: number, y1: number, x2: number, y2: number][]} walls
 * @property {Actor[]} actors
 * @property {Kind[]} kinds The rows of the `units` table.
 * @property {Line[]} lines
 */

/** The server's world, or one player's screen, over the whole run. */
class View {
  /** @param {Run} run @param {Actor} [actor] Whose screen it is; nobody's, for the server. */
  constructor(run, actor) {
    this.actor = actor;
    this.name = actor?.name ?? "server";
    this.lines = run.lines.filter((line) => line.view === this.name && line.seed === run.seed);
    this.events = this.lines.flatMap(({ ms, events }) => events.map((event) => ({ ...event, ms })));
    /** @type {Correction[]} Largest first. */
    this.corrections = this.lines
      .map(({ ms, units, correction_m = 0 }) => ({ ms, size_m: correction_m, at: units[this.name]?.at }))
      .filter(({ size_m }) => size_m > 0)
      .sort((a, b) => b.size_m - a.size_m);
  }

  /** @param {number} ms */
  lineAt(ms) {
    return this.lines.findLast((line) => line.ms <= ms);
  }
}

class Recording {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.server = new View(run);
    this.views = [this.server, ...run.actors.map((actor) => new View(run, actor))];
    this.actors = new Map(run.actors.map((actor) => [actor.name, actor]));
    this.teams = [...new Set(run.actors.map((actor) => actor.team))];
    this.ticksMs = this.server.lines.map((line) => line.ms);
    this.kinds = new Map(run.kinds.map((kind) => [kind.name, kind]));
  }

  /** The size and full health of an actor, or of a unit such as `ogre#1`. @param {string} name */
  kindOf(name) {
    return this.actors.get(name) ?? this.kinds.get(name.replace(/#\d+$/, ""));
  }
}
