// Updates the core when the game asks, and by itself when the game does not: while joining, or in a hidden tab.
import { States } from "./abi.js";
import { readEvents } from "./events.js";
import { repeat } from "./timer.js";

/** @import { GameEvent } from "./events.js" */

/** A game that has not updated for this long has stopped drawing. Incoming data is then handled at once. */
const NEGLECT_MS = 100;
/** Events kept while the game does not update. If there are more, one `resynchronised` event replaces them. */
const HELD_EVENTS_MAX = 10_000;

export class Pulse {
  #host;
  /** When the game last updated. */
  #updatedAtMs = -Infinity;
  /** @type {GameEvent[]} */
  #held = [];
  /** @type {((state: import("./abi.js").State, events: GameEvent[]) => void) | undefined} Set while joining. */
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
   * Resolves once the player's unit is in the world, and rejects if joining fails.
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

  /** Updates the core for the game, and returns the state and every event since the game's previous update. */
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
      // The game's next update throws this error.
      this.stop(error);
    }
  }
}
