// The server's API. docs/console.md describes each answer.

/** @import { Point } from "./surface.js" */

/**
 * @typedef {{ p50: number, p99: number, max: number }} Spread
 * @typedef {[x0: number, y0: number, x1: number, y1: number]} Corners
 * @typedef {{ name: string, bytes_per_tick: number }} Traffic
 * @typedef {Spread & { name: string, mean: number }} SystemCost
 * @typedef {{ file: string | null, row: number | null, column: string | null, message: string }} Problem
 * @typedef {{ id: number, name: string, instance: string | null, players: number, units: number }} Space
 * @typedef {{ from: Point, to: Point, radius_m: number }} Barrier
 *
 * @typedef {{ tick: number, tick_hz: number, players: number, overruns: number, skipped_ticks: number, pace: number,
 *   tick_ms: Spread, data_version: string, data_errors: string[], bots: number, warnings: string[],
 *   started_at_ms: number, stalled_ms: number, data_unlisted_errors: number, data_warnings: number,
 *   needs_restart: string[],
 *   datagrams: { received: number, sent: number, dropped_by_kernel: number | null, rejected: Record<string, number> }
 * }} Status
 *
 * @typedef {{ budget_ms: number, ticks: number, tick_ms: Spread, systems: SystemCost[], network_ms: Spread,
 *   late_ms: Spread, spaces: { name: string, ms: Spread }[], queues: Record<string, Spread>, components: Traffic[],
 *   events: Traffic[] }} Profile
 *
 * @typedef {{ tick: number, ms: number, late_ms: number, network_ms: number, players: number, units: number,
 *   casts: number, packets: number, bytes: number, systems: number[], ended_at_ms: number, is_overrun: boolean }} Tick
 * @typedef {{ space: string | null, system: string, ms: number }} Lap
 * @typedef {Tick & { ago_s: number, top: Lap[] }} SlowTick
 * @typedef {Tick & { laps: Lap[], unlisted_laps: number }} TickDetail
 *
 * @typedef {{ name: string, space: string, space_id: number, unit: number, rtt_ms: number, loss_percent: number,
 *   silent_ms: number | null, penalty_ms: number, buffered_inputs: number, bytes_per_tick: number }} Client
 * @typedef {{ name: string, space: string, instance: string | null, space_id: number, unit: number }} Player
 * @typedef {{ total: number, players: Player[] }} Players
 * @typedef {{ total: number, sides: { side: number, name: string, is_team: boolean, units: number }[] }} Sides
 *
 * @typedef {{ id: string, row: number, name: string | null, colour: string | null, radius_m: number,
 *   default_team: string | null, is_playable: boolean }} UnitRow
 * @typedef {{ version: string, edition: number, changed_ago_s: number | null, changes: string[], errors: Problem[],
 *   warnings: Problem[], unlisted_changes: number, unlisted_errors: number, unlisted_warnings: number,
 *   needs_restart: string[], player_unit: string, first_space: string, spaces: string[], units: UnitRow[] }} Tables
 *
 * @typedef {{ bounds: Corners, size_tiles: Point, solid: string[], walls: Corners[], cell_m: number,
 *   marks: { class: string, label: string | null, box: Corners }[] }} GameMap
 *
 * @typedef {{ id: number, name: string, unit: string, is_player: boolean, team: string | null, space: string,
 *   instance: string | null, space_id: number, at: Point, health: number, max_health: number, mana: number,
 *   max_mana: number, level: number, casting: string | null, skills: { id: string, wait_ms: number }[],
 *   buffs: { id: string, stacks: number, left_ms: number | null }[], readable_components: Record<string, unknown>,
 *   steering: { player: string, unit: number, name: string, is_riding: boolean } | null }} UnitDetail
 *
 * @typedef {"pace" | "step" | "spawn" | "teleport" | "remove" | "remove-spawned" | "kick" | "bots"} Action
 * @typedef {{ units?: number[] }} Outcome
 */

const ANSWER_MS_MAX = 10_000;
const NOT_FOUND = 404;

/** The server answered, and said no. */
export class Refusal extends Error {
  /** @param {number} status @param {string} reason */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** The server did not answer. */
export class Silence extends Error {}

/** @param {string} path @param {RequestInit} [options] */
async function request(path, options) {
  const [response, body] = await fetch(`/api/${path}`, { ...options, signal: AbortSignal.timeout(ANSWER_MS_MAX) })
    .then(async (response) => /** @type {const} */ ([response, await response.arrayBuffer()]))
    .catch(() => Promise.reject(new Silence("the server is not answering")));
  if (response.ok) return body;
  // A proxy's refusal is not the server's JSON.
  const isJson = response.headers.get("content-type")?.includes("json");
  throw new Refusal(response.status, isJson ? parse(body).error : `${response.status} ${response.statusText}`);
}

/** @type {Promise<unknown>} */
let lastPost = Promise.resolve();

/** Actions are sent one at a time, so they happen in the order asked. @param {Action} action @param {object} body */
function post(action, body) {
  const answer = lastPost.then(() => request(action, { method: "POST", body: JSON.stringify(body) }));
  lastPost = answer.catch(() => {});
  return answer.then(parse);
}

/** @param {unknown} error */
function undefinedIfGone(error) {
  if (error instanceof Refusal && error.status === NOT_FOUND) return undefined;
  throw error;
}

/** @param {ArrayBuffer} body */
function parse(body) {
  return JSON.parse(new TextDecoder().decode(body));
}

/** Parameters that are empty are left out. @param {string} path @param {Record<string, string | number>} parameters */
async function get(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return parse(await request(query.size ? `${path}?${query}` : path));
}

export const api = {
  /** @returns {Promise<Status>} */
  status: () => get("status"),
  /** @param {number} seconds @returns {Promise<Profile>} */
  profile: (seconds, space = "") => get("profile", { seconds, space }),
  /** @param {number} after @param {string} space @returns {Promise<{ systems: string[], ticks: Tick[] }>} */
  timeline: (after, space) => get("timeline", { after, space }),
  /** @param {number} seconds @returns {Promise<{ ticks: SlowTick[] }>} */
  slowest: (seconds) => get("slowest", { seconds }),
  /** @param {number} tick @returns {Promise<TickDetail | undefined>} */
  tick: (tick) => get(`ticks/${tick}`).catch(undefinedIfGone),
  /** @param {string} search @returns {Promise<Client[]>} */
  clients: (search) => get("clients", { search }),
  /** @param {{ name: string } | { search: string }} whom @returns {Promise<Players>} */
  players: (whom) => get("players", whom),
  /** @returns {Promise<Tables>} */
  tables: () => get("tables"),
  /** @returns {Promise<Space[]>} */
  spaces: () => get("spaces"),
  /** @param {string} name @returns {Promise<GameMap>} */
  map: (name) => get(`maps/${encodeURIComponent(name)}`),
  /** @param {number} space */
  units: (space) => request(`spaces/${space}/units`),
  /** @param {number} space @returns {Promise<Barrier[]>} */
  barriers: (space) => get(`spaces/${space}/barriers`),
  /** @param {number} space @returns {Promise<Sides>} */
  sides: (space) => get(`spaces/${space}/sides`),
  /** @param {number} space @param {number} unit @returns {Promise<UnitDetail | undefined>} */
  unit: (space, unit) => get(`spaces/${space}/units/${unit}`).catch(undefinedIfGone),
  /** @type {(action: Action, body: object) => Promise<Outcome>} */
  post,
};
