// What a player can see and do. This file has no game rules: each method calls the WebAssembly core.
import * as abi from "./abi.js";
import { idOf, numberOf } from "./core.js";
import { TickwrightError } from "./error.js";

/** @import { GameEvent } from "./events.js" */

/**
 * What a cast is aimed at. If the skill needs another kind of target, a point is converted to a direction, or a unit
 * to a point.
 * @typedef {{ unit: number } | { pointM: abi.Vector } | { direction: abi.Vector }} Target
 */
/**
 * `kind` is the `units` table, and `group` is `effects`.
 * @typedef {"kind" | "skill" | "buff" | "group" | "attribute" | "resource"} Table
 */

/** @type {import("./core.js").Layout<number>} */
const ROW = { bytes: 4, read: (view, at) => view.getInt32(at, true) };
/** @type {import("./core.js").Layout<boolean>} */
const FLAG = { bytes: 1, read: (view, at) => view.getUint8(at) !== 0 };
const OF_UNIT = numberOf(abi.Ofs, "unit");

/**
 * A player's connection, as `join` gives it. In each frame set the input, `update`, and read the events and units.
 *
 * Places are in metres, with x right and y down, and angles go from +x towards +y. The unit id 0 and the row
 * id -1 mean "none".
 */
export class Game {
  #core;
  #client;
  #pulse;
  /** @type {GameEvent[]} */
  #events = [];
  /** @type {Map<string, any>} */
  #rows = new Map();
  #rowsEdition = 0;
  #hasLeft = false;

  /**
   * @param {import("./host.js").Host} host
   * @param {import("./pulse.js").Pulse} pulse
   */
  constructor({ core, client, signal }, pulse) {
    this.#core = core;
    this.#client = client;
    this.#pulse = pulse;
    // A page in the back/forward cache (`persisted`) may come back and resume, so it does not leave.
    globalThis.addEventListener?.("pagehide", ({ persisted }) => persisted || this.leave(), { signal });
  }

  /** Reads received packets, predicts the steps that are due and sends their inputs. Throws once the session is over. */
  update() {
    const { state, events } = this.#pulse.update();
    this.#events = events;
    return state;
  }

  /** Leaves the game. Closing the page does too. */
  leave() {
    if (this.#hasLeft) return;
    this.#hasLeft = true;
    try {
      this.#core.call("tw_leave", this.#client);
    } finally {
      this.#pulse.stop(new TickwrightError("badHandle", "the player has left"));
    }
  }

  /**
   * Sets how long the client tries to reconnect before `update` throws. The default is 30 s.
   * @param {number} patienceMs
   */
  setPatience(patienceMs) {
    this.#core.call("tw_set_patience", this.#client, Math.max(0, Math.min(patienceMs, 2 ** 32 - 1)));
  }

  /**
   * Walks in a direction, at full speed, until the input changes. A zero vector stops the unit.
   * @param {abi.Vector} direction
   */
  walk({ x, y }) {
    this.#core.call("tw_walk", this.#client, x, y);
  }

  /**
   * Walks straight to a point, and stops there or at an obstacle.
   * @param {abi.Vector} pointM
   */
  walkTo({ x, y }) {
    this.#core.call("tw_walk_to", this.#client, x, y);
  }

  /**
   * Walks to a point by the shortest route around walls and barriers. Returns false if there is no route.
   * @param {abi.Vector} pointM
   */
  goTo({ x, y }) {
    return this.#core.call("tw_go_to", this.#client, x, y) === 1;
  }

  /**
   * Turns the unit to an angle.
   * @param {number} radians
   */
  face(radians) {
    this.#core.call("tw_face", this.#client, radians);
  }

  /**
   * Casts a skill. If the server refuses, an event says why.
   * @param {number | string} skill Its row, or its name.
   * @param {Target} [target] By default the player's own unit, or the way that it faces.
   */
  cast(skill, target) {
    this.#core.call("tw_cast", this.#client, this.#skillRow(skill), this.#lendTarget(target));
  }

  /**
   * Lets go of a skill with `hold_ms`. It does nothing for other skills, so call it whenever a skill's key comes up.
   * @param {number | string} skill Its row, or its name.
   */
  release(skill) {
    this.#core.call("tw_release", this.#client, this.#skillRow(skill));
  }

  /**
   * Changes the point or direction that the current cast aims at. It works until release.
   * @param {Target} target
   */
  aim(target) {
    this.#core.call("tw_aim", this.#client, this.#lendTarget(target));
  }

  /** Ends a wind-up or a channel. */
  cancel() {
    this.#core.call("tw_cancel", this.#client);
  }

  /**
   * Says a line of up to 200 characters. The speaker also gets it as a `chat` event.
   * @param {string} text
   * @param {abi.Channel} [channel]
   * @param {string} [to] The character to whisper to, or the group.
   */
  say(text, channel = "nearby", to = "") {
    this.#core.call("tw_say", this.#client, numberOf(abi.Channels, channel), String(to), String(text));
  }

  /**
   * Asks for a change to the party, to spend a point, or to let go of a mount.
   * @param {abi.Request} request
   * @param {string} [name] The name of the character or the attribute.
   */
  ask(request, name = "") {
    this.#core.call("tw_request", this.#client, numberOf(abi.Requests, request), String(name));
  }

  /**
   * Sends one of the game's own messages or calls.
   *
   * Every call gets exactly one answer: a `custom` event with the call's name. Its `value` has `call`, which is the
   * number returned here, and either `answer` or `error`.
   * @param {string} name Its type in the server's schema.
   * @param {unknown} value
   * @returns {number} The call's number, from 1, or 0 for a plain message.
   */
  send(name, value) {
    return this.#core.call("tw_send", this.#client, String(name), JSON.stringify(value ?? null));
  }

  /** What happened between the last update and the one before it, in order. */
  events() {
    return this.#events;
  }

  /** Every unit in view, as it should be drawn: the player's own, and then the others in no order. */
  units() {
    return this.#core.readList(abi.UnitLayout, "tw_units", this.#client);
  }

  /**
   * One unit, if it is in view.
   * @param {number} id
   */
  unit(id) {
    return this.#core.readOne(abi.UnitLayout, "tw_unit", this.#client, idOf(id));
  }

  /**
   * The name of a unit in view, if it has one.
   * @param {number} unit
   */
  nameOf(unit) {
    return this.#core.readText("tw_name", this.#client, OF_UNIT, idOf(unit));
  }

  /**
   * A unit's buffs, the oldest first.
   * @param {number} unit
   */
  buffsOf(unit) {
    return this.#core.readList(abi.BuffLayout, "tw_buffs", this.#client, idOf(unit));
  }

  /**
   * Reads any component of a unit, including a game's own, by the server's schema. Undefined if the unit lacks it.
   * @param {number} unit
   * @param {string} [path] Such as "Stamina" or "Stamina.points". Without a path, it returns all components.
   */
  componentOf(unit, path = "") {
    return this.#readJson("unit", unit, path);
  }

  /** The player's own state, while they have a unit. */
  player() {
    return this.#core.readOne(abi.PlayerLayout, "tw_player", this.#client);
  }

  /** The player's skills in the designer's order, with their predicted cooldowns. */
  skills() {
    return this.#core.readList(abi.SkillLayout, "tw_skills", this.#client);
  }

  /** The player's resources besides mana, such as rage. */
  pools() {
    return this.#core.readList(abi.PoolLayout, "tw_pools", this.#client);
  }

  /** The names of the player's party, the leader's first. */
  party() {
    const of = numberOf(abi.Ofs, "member");
    const length = this.player()?.partySize ?? 0;
    return Array.from({ length }, (_, place) => this.#core.readText("tw_name", this.#client, of, BigInt(place)) ?? "");
  }

  /** The remaining corners of the route that `goTo` found. */
  route() {
    return this.#core.readList(abi.VectorLayout, "tw_route", this.#client);
  }

  /** The projectiles in flight, as they should be drawn. */
  projectiles() {
    return this.#core.readList(abi.ProjectileLayout, "tw_projectiles", this.#client);
  }

  /** The closed gates and raised walls in view. */
  barriers() {
    return this.#core.readList(abi.BarrierLayout, "tw_barriers", this.#client);
  }

  /** The extent of the map, while the player is in a space. */
  map() {
    return this.#core.readOne(abi.MapLayout, "tw_map", this.#client);
  }

  /** Every face of the map's walls. It is too slow for each frame: read it again after `changedSpace`. */
  walls() {
    return this.#core.readList(abi.WallLayout, "tw_walls", this.#client);
  }

  /** For each tile, row by row, whether its centre is in a wall. It is too slow for each frame. */
  tiles() {
    return this.#core.readList(FLAG, "tw_tiles", this.#client);
  }

  /**
   * The player's space: its `name`, `shapes`, `starts`, `camps`, `portals`, `gates` and `marks`.
   * @param {string} [path] One part of it, such as "portals.0".
   */
  space(path = "") {
    return this.#readJson("space", 0, path);
  }

  /**
   * The game's `settings`, `levels`, `point_values`, `schema`, and its own `tables`.
   * @param {string} [path] One part of them, such as "settings.tick_hz".
   */
  rules(path = "") {
    return this.#readJson("game", 0, path);
  }

  /**
   * The row of a table that has this name.
   * @param {Table} table
   * @param {string} name
   */
  find(table, name) {
    return this.#core.find("tw_find", this.#client, numberOf(abi.Ofs, table), String(name));
  }

  /**
   * The rows of a table, in order of name.
   * @param {Table} table
   */
  rows(table) {
    return this.#core.readList(ROW, "tw_rows", this.#client, numberOf(abi.Ofs, table));
  }

  /**
   * A row's cells, with its name as `id` and the designer's own columns under `client`. It follows reloads.
   * @param {Table} table
   * @param {number} row
   */
  row(table, row) {
    const { edition } = this.link();
    if (edition !== this.#rowsEdition) [this.#rows, this.#rowsEdition] = [new Map(), edition];
    const key = `${table} ${row}`;
    if (!this.#rows.has(key)) this.#rows.set(key, this.#readJson(table, row, ""));
    return this.#rows.get(key);
  }

  /** Statistics of the connection, such as round trip and corrections. */
  link() {
    return /** @type {abi.Link} */ (this.#core.readOne(abi.LinkLayout, "tw_link", this.#client));
  }

  /**
   * @param {abi.Of} of
   * @param {number} id
   * @param {string} path
   * @returns {any}
   */
  #readJson(of, id, path) {
    const json = this.#core.readText("tw_json", this.#client, numberOf(abi.Ofs, of), idOf(id), String(path));
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** @param {number | string} skill */
  #skillRow(skill) {
    const row = typeof skill === "string" ? this.find("skill", skill) : skill;
    if (row === undefined) throw new TickwrightError("badArgument", `no skill is called \`${skill}\``);
    return Number(idOf(row));
  }

  /** @param {{ unit?: number, pointM?: abi.Vector, direction?: abi.Vector }} [target] */
  #lendTarget(target) {
    const { unit, pointM, direction } = target ?? {};
    const word = unit !== undefined ? "unit" : pointM ? "point" : direction ? "direction" : "own";
    if (target && word === "own") {
      throw new TickwrightError("badArgument", "a target has `unit`, `pointM` or `direction`");
    }
    const [kind, vector] = [numberOf(abi.TargetKinds, word), pointM ?? direction ?? { x: 0, y: 0 }];
    return this.#core.lendStruct(abi.TargetLayout, { kind, unit: Number(idOf(unit ?? 0)), vector });
  }
}
