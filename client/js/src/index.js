// Tickwright's client for the browser.
import { TickwrightError } from "./error.js";
import { Game } from "./game.js";
import { Host } from "./host.js";
import { Pulse } from "./pulse.js";

export { Game, TickwrightError };

/** @typedef {import("./events.js").GameEvent} GameEvent */
/** @typedef {import("./game.js").Target} Target */
/** @typedef {import("./game.js").Table} Table */
/** @typedef {import("./abi.js").Barrier} Barrier */
/** @typedef {import("./abi.js").Buff} Buff */
/** @typedef {import("./abi.js").Channel} Channel */
/** @typedef {import("./abi.js").Effect} Effect */
/** @typedef {import("./abi.js").Link} Link */
/** @typedef {import("./abi.js").Player} Player */
/** @typedef {import("./abi.js").Projectile} Projectile */
/** @typedef {import("./abi.js").Skill} Skill */
/** @typedef {import("./abi.js").State} State */
/** @typedef {import("./abi.js").Unit} Unit */
/** @typedef {import("./abi.js").Vector} Vector */
/** @typedef {import("./abi.js").Wall} Wall */

/**
 * A guest's name and secret, or a token from the game's backend. A guest needs the same secret as at their first login.
 * `server` is "host:port", or a URL such as "https://play.example.com" where a proxy adds TLS.
 * @typedef {{ server: string, name: string, secret: string } | { token: string, server?: string }} Login
 */

/**
 * @typedef {object} JoinOptions
 * @property {(reason: string) => void} [onWaiting] Called with the reason if the server keeps the player waiting.
 * @property {AbortSignal} [signal] Cancels joining.
 * @property {WebAssembly.Module} [wasm] `tickwright.wasm`, compiled. By default it is fetched from beside this module.
 */

/** @type {WebAssembly.Module | undefined} */
let compiled;

async function compile() {
  const url = new URL("./tickwright.wasm", import.meta.url);
  const response = await fetch(url);
  if (!response.ok) throw new TickwrightError("internal", `cannot load ${url}: status ${response.status}`);
  // `compileStreaming` would fail wherever the file is served without its media type.
  return WebAssembly.compile(await response.arrayBuffer());
}

/**
 * Joins a game, and resolves once the player's unit is in the world.
 * @param {Login} login
 * @param {JoinOptions} [options]
 */
export async function join(login, { onWaiting, signal, wasm } = {}) {
  const host = await Host.join(wasm ?? (compiled ??= await compile()), login);
  signal?.throwIfAborted();
  const pulse = new Pulse(host);
  const game = new Game(host, pulse);
  const giveUp = () => game.leave();
  signal?.addEventListener("abort", giveUp);
  try {
    await pulse.untilPlaying(onWaiting);
    return game;
  } catch (error) {
    game.leave();
    throw signal?.aborted ? signal.reason : error;
  } finally {
    signal?.removeEventListener("abort", giveUp);
  }
}
