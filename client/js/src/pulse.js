// Updates the core when the game asks, and by itself when the game does not: while joining, or in a hidden tab.
import { States } from "./abi.js";
import { readEvents } from "./events.js";
import { repeat } from "./timer.js";

/** @import { GameEvent } from "./events.js" */

/** A game that has not updated for this long has stopped drawing. Then whatever comes is handled at once. */
const NEGLECT_MS = 100;
/** Kept for a game that is not looking. Past it they are dropped, and one `resynchronised` says so. */
const HELD_EVENTS_MAX = 10_000;

export class Pulse {
  #host;
  /** When the game last updated. */
  #updatedAtMs = -Infinity;
  /** @type {GameEvent[]} */
  #held = [];
  /** @type {((state: import("./abi.js").State, events: GameEvent[]) => void) | undefined} Until it is playing. */
  #watchJoining;
  /** @type {(error: unknown) => void} */
  #failJoining = () => {};
  /** @type {unknown} Why the session is over. */
  #ending;

  /** @param {import("./host.js").Host} host */
  constructor(host) {
    this.#host = host;
    host.onArrival = () => this.#keepAlive();
    repeat(host.onArrival, NEGLECT_MS, host.signal);
  }

  /**
   * Settles once the player's unit is in the world, or cannot be.
   * @param {(reason: string) => void} [onWaiting]
   * @returns {Promise<void>}
   */
  untilPlaying(onWaiting) {
    return new Promise((resolve, reject) => {
      this.#failJoining = reject;
      this.#watchJoining = (state, events) => {
        for (const event of events) if (event.type === "waiting") onWaiting?.(event.text);
        if (state !== "playing") return;
        this.#watchJoining = undefined;
        resolve();
      };
      this.#keepAlive();
    });
  }

  /** An update for the game, with every event since its last. */
  update() {
    this.#updatedAtMs = performance.now();
    const { state, events } = this.#advance();
    return { state, events: this.#held.length === 0 ? events : this.#held.splice(0).concat(events) };
  }

  /** @param {unknown} why */
  stop(why) {
    this.#ending ??= why;
    this.#host.close();
    this.#failJoining(why);
  }

  #advance() {
    if (this.#ending) throw this.#ending;
    const host = this.#host;
    try {
      host.deliver();
      return { state: States[host.core.call("tw_update", host.client)], events: readEvents(host) };
    } catch (error) {
      this.stop(error);
      throw error;
    }
  }

  #keepAlive() {
    if (!this.#watchJoining && performance.now() - this.#updatedAtMs < NEGLECT_MS) return;
    try {
      const { state, events } = this.#advance();
      if (this.#held.length + events.length > HELD_EVENTS_MAX) this.#held = [{ type: "resynchronised", tick: 0 }];
      for (const event of events) this.#held.push(event);
      this.#watchJoining?.(state, events);
    } catch (error) {
      // The game hears of it from its next update.
      this.stop(error);
    }
  }
}
