// Copies the core's events into plain objects. Each object holds all of its data, so a game may keep it.
import { EventDataReaders as readers, EventLayout, Ofs, Refusals } from "./abi.js";
import { numberOf } from "./core.js";

/** @import * as abi from "./abi.js" */

/**
 * An event, which is delivered once. `tick` is when it happened, for an event of the world, and otherwise 0.
 * @typedef {{ tick: number } & (
 *   | { type: "entered" | "left" | "tookOver" | "arrived", unit: number }
 *   | { type: "changedSpace" | "resynchronised" | "party" }
 *   | { type: "cast" } & abi.Cast
 *   | { type: "castRefused", text: string } & abi.CastRefused
 *   | { type: "effect" } & abi.Effect
 *   | { type: "hit" } & abi.Hit
 *   | { type: "impact" } & abi.Impact
 *   | { type: "died" } & abi.Death
 *   | { type: "levelledUp" } & abi.LevelUp
 *   | { type: "chat", channel: abi.Channel, from: string, text: string, group?: string }
 *   | { type: "invited", from: string }
 *   | { type: "refused" | "waiting", text: string }
 *   | { type: "custom", name: string, value: any }
 * )} GameEvent
 */

const OF_EVENT = numberOf(Ofs, "event");

/** @type {(view: DataView, at: number) => object} */
const readUnit = (view, at) => ({ unit: readers.unit(view, at) });

/** @type {Partial<Record<abi.EventKind, (view: DataView, at: number) => object>>} */
const DETAILS = {
  entered: readUnit,
  left: readUnit,
  tookOver: readUnit,
  arrived: readUnit,
  cast: readers.cast,
  castRefused: readers.castRefused,
  effect: readers.effect,
  hit: readers.hit,
  impact: readers.impact,
  died: readers.death,
  levelledUp: readers.levelUp,
  chat: (view, at) => ({ channel: readers.channel(view, at) }),
};

const WHOLE_EVENT = {
  bytes: EventLayout.bytes,
  /** @type {(view: DataView, at: number) => any} */
  read(view, at) {
    const { kind, tick, data } = EventLayout.read(view, at);
    return { type: kind, tick, ...DETAILS[kind]?.(view, data) };
  },
};

/**
 * Reads the events of the core's last update.
 * @param {import("./host.js").Host} host
 * @returns {GameEvent[]}
 */
export function readEvents(host) {
  const events = host.core.readList(WHOLE_EVENT, "tw_events", host.client);
  events.forEach((event, index) => Object.assign(event, readWords(host, event, index)));
  return events;
}

/**
 * Reads the parts of an event that are not in its struct: text, and a game's own values.
 * @param {import("./host.js").Host} host
 * @param {GameEvent} event
 * @param {number} index
 */
function readWords({ core, client }, event, index) {
  /** @type {(name: string, ...path: string[]) => string | undefined} */
  const read = (name, ...path) => core.readText(name, client, OF_EVENT, BigInt(index), ...path);
  switch (event.type) {
    case "castRefused":
      return { text: core.readText("tw_refusal_text", numberOf(Refusals, event.why)) };
    case "chat": {
      const group = event.channel === "group" && { group: read("tw_text", "Chat.channel.group") };
      return { from: read("tw_text", "Chat.from"), text: read("tw_text", "Chat.text"), ...group };
    }
    case "invited":
      return { from: read("tw_text", "Invited") };
    case "refused":
      return { text: read("tw_text", "Refused") };
    case "waiting":
      return { text: read("tw_text", "Waiting") };
    case "custom": {
      const name = read("tw_name") ?? "";
      return { name, value: JSON.parse(read("tw_json", name) ?? "null") };
    }
    default:
      return undefined;
  }
}
