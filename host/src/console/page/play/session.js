// The WebSocket to this tab's client, which runs in the host. host/src/playtest/ defines what goes each way.

/** @import { Barrier } from "../api.js" */
/** @import { Point } from "../surface.js" */

/**
 * @typedef {{ name: string, stacks: number, left_ms: number | null }} Buff
 *
 * @typedef {{ id: number, name: string, colour: string | null, at: Point, radians: number, radius_m: number,
 *   relation: "ally" | "neutral" | "enemy", is_object: boolean, is_player: boolean, health: number,
 *   max_health: number, buffs: Buff[], cast: { name: string, fill: number } | null }} Figure
 *
 * @typedef {{ name: string, aim: string, range_m: number, cost: number, is_affordable: boolean,
 *   charges: number | null, wait_ms: number, share_left: number, unlocks_at: number | null }} Slot
 *
 * @typedef {{ name: string, description: string | null, facts: string[],
 *   lines: { depth: number, text: string, note: string | null }[] }} Tooltip
 *
 * @typedef {{ at: Point, radians: number | null, width_m: number | null, colour: string | null }} Projectile
 * @typedef {{ name: string, colour: string | null, points: number, max_points: number }} Resource
 * @typedef {{ level: number, experience: number, share: number, free_points: number }} Growth
 * @typedef {{ name: string, value: number, from_buffs: number, per_point: number | null }} Attribute
 * @typedef {{ name: string, seen: { at: Point, health: number, max_health: number } | null }} Member
 *
 * @typedef {{ at: Point, radians: number, tone: "help" | "attack" | "danger", is_pending: boolean, strength: number }
 *   & ({ shape: "sector", radius_m: number, degrees: number } | { shape: "line", length_m: number, width_m: number })
 * } Area
 *
 * @typedef {{ space: string, version: string, units: Figure[], ghost: Point, target: number | null, mana: number,
 *   max_mana: number, resources: Resource[], skills: Slot[], growth: Growth | null, attributes: Attribute[],
 *   party: Member[], respawn_ms: number | null, route: Point[], projectiles: Projectile[], areas: Area[],
 *   barriers: Barrier[], rtt_ms: number | null, corrections: number, latest_correction_m: number }} Frame
 *
 * @typedef {{ name: string | null, at: Point | null, is_own: boolean }} Participant
 * @typedef {{ type: "hit", from: Participant, to: Participant, skill: string | null, is_heal: boolean, amount: number,
 *   absorbed: number }} Hit
 * @typedef {Hit | { type: "died", unit: Participant, killer: Participant }
 *   | { type: "refused", skill: string, why: string } | { type: "line", tone: string, text: string }
 *   | { type: "unsent", line: string, why: string } | { type: "invited", host: string }
 *   | { type: "tooltips", skills: Tooltip[] }} Notice
 *
 * @typedef {{ name: string, unit?: string, team?: string, space?: string }} Join
 * @typedef {{ rtt_ms: number, jitter_ms: number, loss_percent: number }} Link
 * @typedef {{ walk: Point } | { walk_to: Point } | { cursor: Point } | { cast: number } | { cast_at: [number, Point] }
 *   | { release: number } | "cancel" | { link: Link } | { say: string } | { spend: string }} Intent
 */

/** More than can be said, and less than the host takes in a message. */
const LINE_CHARACTERS_MAX = 300;

export class Session {
  /** The newest, once the player is in the world. @type {Frame | undefined} */
  frame;
  #socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/api/playtest`);
  #listening = new AbortController();
  #onNotice;

  /**
   * @param {Join} join
   * @param {{ onOpen: () => void, onNotice: (notice: Notice) => void, onEnd: (why: string) => void }} listeners
   */
  constructor(join, { onOpen, onNotice, onEnd }) {
    this.name = join.name;
    this.#onNotice = onNotice;
    const options = { signal: this.#listening.signal };
    const open = () => {
      this.#send({ join });
      onOpen();
    };
    /** @param {MessageEvent<string>} event */
    const receive = ({ data }) => {
      /** @type {{ ended: string } | { frame: Frame | null, notices: Notice[] }} */
      const message = JSON.parse(data);
      if ("ended" in message) return onEnd(message.ended);
      this.#send("seen");
      this.frame = message.frame ?? this.frame;
      message.notices.forEach(onNotice);
    };
    this.#socket.addEventListener("open", open, options);
    this.#socket.addEventListener("message", receive, options);
    this.#socket.addEventListener("close", () => onEnd("the connection to the server was lost"), options);
  }

  /** @param {Intent} intent */
  play(intent) {
    this.#send({ play: intent });
  }

  /** @param {string} line From the chat box. */
  say(line) {
    if ([...line].length <= LINE_CHARACTERS_MAX) this.play({ say: line });
    else this.#onNotice({ type: "unsent", line, why: "that is too long to say" });
  }

  close() {
    this.#listening.abort();
    this.#socket.close();
  }

  /** @param {unknown} message */
  #send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }
}
