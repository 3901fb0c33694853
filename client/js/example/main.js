// A whole game client: a form, keys and a pointer, and a frame loop. With a bundler, import from "tickwright".
import { join } from "../src/index.js";
import { Stage } from "./stage.js";

/** @import { Game } from "../src/index.js" */

/** How near to the pointer a unit has to be for a cast to take it as its target. */
const PICK_M = 1.5;

const form = document.forms[0];
const [status, skillBar] = document.querySelectorAll("body > p");
const stage = new Stage(/** @type {HTMLCanvasElement} */ (document.querySelector("canvas")));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { server, name } = Object.fromEntries(new FormData(form));
  const controls = new AbortController();
  form.hidden = true;
  status.textContent = "Joining…";
  try {
    const login = { server: String(server), name: String(name), secret: secretFor(String(server)) };
    const game = await join(login, { onWaiting: (reason) => (status.textContent = reason) });
    listen(game, controls.signal);
    for (;;) {
      await new Promise(requestAnimationFrame);
      runFrame(game);
    }
  } catch (error) {
    status.textContent = error instanceof Error ? error.message : String(error);
  }
  controls.abort();
  form.hidden = false;
});

/**
 * A guest needs the same secret at each login, so it is stored. Each server gets its own, and never sees another's.
 * @param {string} server
 */
function secretFor(server) {
  const key = `secret ${server}`;
  if (!localStorage.getItem(key)) localStorage.setItem(key, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  return localStorage.getItem(key) ?? "";
}

/**
 * @param {Game} game
 * @param {AbortSignal} signal
 */
function listen(game, signal) {
  const held = new Set();
  let pointer = { clientX: 0, clientY: 0 };
  const walk = () => {
    const [up, left, down, right] = ["KeyW", "KeyA", "KeyS", "KeyD"].map((key) => Number(held.has(key)));
    game.walk({ x: right - left, y: down - up });
  };
  /** @param {KeyboardEvent} event */
  const press = ({ type, code, repeat }) => {
    const skill = game.skills()[Number(code.replace("Digit", "")) - 1];
    if (skill && type === "keydown" && !repeat) game.cast(skill.id, targetAt(game, stage.toWorld(pointer)));
    if (!/^Key[WASD]$/.test(code)) return;
    held[type === "keydown" ? "add" : "delete"](code);
    walk();
  };
  const release = () => {
    held.clear();
    walk();
  };
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", press, { signal });
  addEventListener("blur", release, { signal });
  addEventListener("pointerdown", (event) => game.goTo(stage.toWorld(event)), { signal });
  addEventListener("pointermove", (event) => (pointer = event), { signal });
}

/**
 * @param {Game} game
 * @param {import("../src/index.js").Vector} pointM
 */
function targetAt(game, pointM) {
  const unit = game.units().find(({ atM }) => Math.hypot(atM.x - pointM.x, atM.y - pointM.y) < PICK_M);
  return unit ? { unit: unit.id } : { pointM };
}

/** @param {Game} game */
function runFrame(game) {
  const state = game.update();
  stage.draw(game);
  const { roundTripMs, correctionCount } = game.link();
  status.textContent = `${state}, ${roundTripMs.toFixed(0)} ms round trip, ${correctionCount} corrections`;
  const lines = game.skills().map(({ swapped, waitMs }, place) => {
    const row = game.row("skill", swapped);
    return `${place + 1}. ${row?.client.name ?? row?.id} ${waitMs > 0 ? `${Math.ceil(waitMs / 1000)} s` : ""}`;
  });
  skillBar.textContent = lines.join("\n");
}
