// The server's API, asked one request at a time. docs/console.md describes each answer.

/** @import { Point } from "./surface.js" */

/**
 * @typedef {{ p50: number, p99: number, max: number }} Spread
 * @typedef {[x0: number, y0: number, x1: number, y1: number]} Corners
 * @typedef {{ name: string, bytes_per_tick: number }} Traffic
 * @typedef {Spread & { name: string, mean: number }} SystemCost
 * @typedef {{ file: string | null, row: number | null, column: string | null, message: string }} TableError
 * @typedef {{ id: number, name: string, instance: string | number | null, players: number, units: number }} Space
 * @typedef {{ from: Point, to: Point, radius_m: number }} Barrier
 *
 * @typedef {{ tick: number, tick_hz: number, players: number, overruns: number, skipped_ticks: number, pace: number,
 *   tick_ms: Spread, data_version: string, data_errors: string[], bots: number, warnings: string[],
 *   datagrams: { received: number, sent: number, dropped_by_kernel: number | null, rejected: Record<string, number> }
 * }} Status
 *
 * @typedef {{ budget_ms: number, ticks: number, tick_ms: Spread, systems: SystemCost[], network_ms: Spread,
 *   late_ms: Spread, spaces: { name: string, ms: Spread }[], queues: Record<string, Spread>, components: Traffic[],
 *   events: Traffic[] }} Profile
 *
 * @typedef {{ tick: number, ms: number, late_ms: number, network_ms: number, players: number, units: number,
 *   casts: number, packets: number, bytes: number, systems: number[] }} Tick
 * @typedef {Tick & { ago_s: number, top: { space: string | null, system: string, ms: number }[] }} SlowTick
 *
 * @typedef {{ name: string, space: string, space_id: number, unit: number, rtt_ms: number, loss_percent: number,
 *   buffered_inputs: number, bytes_per_tick: number }} Client
 *
 * @typedef {{ id: string, row: number, name: string | null, colour: string | null, radius_m: number,
 *   is_playable: boolean }} UnitRow
 * @typedef {{ version: string, edition: number, changed_ago_s: number | null, changes: string[], errors: TableError[],
 *   player_unit: string, first_space: string, spaces: string[], units: UnitRow[] }} Tables
 *
 * @typedef {{ bounds: Corners, size_tiles: Point, solid: string[], walls: Corners[], cell_m: number,
 *   marks: { class: string, label: string | null, box: Corners }[] }} GameMap
 *
 * @typedef {{ id: number, name: string, unit: string, is_player: boolean, components: Record<string, unknown>,
 *   buffs: { id: string, stacks: number, left_ms: number | null }[] }} UnitDetail
 */

const ANSWER_MS_MAX = 10_000;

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

/** @type {Promise<unknown>} */
let lastRequest = Promise.resolve();

/** @param {string} path @param {RequestInit} [options] */
function request(path, options) {
  const answer = lastRequest.then(async () => {
    const [response, body] = await fetch(`/api/${path}`, { ...options, signal: AbortSignal.timeout(ANSWER_MS_MAX) })
      .then(async (response) => /** @type {const} */ ([response, await response.arrayBuffer()]))
      .catch(() => Promise.reject(new Silence("the server is not answering")));
    if (response.ok) return body;
    const isJson = response.headers.get("content-type")?.includes("json");
    throw new Refusal(response.status, isJson ? parse(body).error : `${response.status} ${response.statusText}`);
  });
  lastRequest = answer.catch(() => {});
  return answer;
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
  /** @returns {Promise<{ systems: string[], ticks: SlowTick[] }>} */
  slowest: () => get("slowest"),
  /** @returns {Promise<Client[]>} */
  clients: () => get("clients"),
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
  /** @param {number} space @param {number} unit @returns {Promise<UnitDetail>} */
  unit: (space, unit) => get(`spaces/${space}/units/${unit}`),
  /** @param {"pace" | "step" | "spawn" | "teleport" | "kick" | "bots"} action @param {object} body */
  post: (action, body) => request(action, { method: "POST", body: JSON.stringify(body) }),
};
