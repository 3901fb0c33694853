// Keys and the pointer, passed on as they are. What they come to is decided by the client in the host.

import { isSpokenFor } from "../dom.js";

/** @import { Camera } from "../camera.js" */
/** @import { Point } from "../surface.js" */
/** @import { Intent, Slot } from "./session.js" */

/** By their place on the keyboard, whatever its layout. @type {Record<string, Point>} */
const WALK_KEYS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};
export const SKILL_KEYS = [..."1234567890"];
/** A fast screen has many more frames than the client has. */
const CURSOR_EVERY_MS = 12;

export class Controls {
  /** The place on the bar of a skill that was clicked, and waits for a click to aim it. @type {number | undefined} */
  armedSlot;
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Point | undefined} */
  #pointerPx;
  #isDragging = false;
  #cursorSentMs = 0;
  #camera;
  #play;

  /** @param {HTMLCanvasElement} canvas @param {Camera} camera @param {(intent: Intent) => void} play */
  constructor(canvas, camera, play) {
    this.#camera = camera;
    this.#play = play;
    addEventListener("keydown", (event) => canvas.checkVisibility() && !isSpokenFor(event) && this.#press(event));
    addEventListener("keyup", ({ code }) => this.#letGo(code));
    addEventListener("blur", () => this.release());
    document.addEventListener("visibilitychange", () => this.release());
    canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => (this.#pointerPx = [offsetX, offsetY]));
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#click(event);
    });
    canvas.addEventListener("lostpointercapture", () => (this.#isDragging = false));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      camera.zoom(event.deltaY, [0, 0]);
    });
  }

  /** The place under the pointer. */
  get cursor() {
    return this.#pointerPx && this.#camera.unproject(this.#pointerPx);
  }

  /** The ground moves under a still pointer, so this is for every frame. @param {number} nowMs */
  update(nowMs) {
    if (nowMs - this.#cursorSentMs < CURSOR_EVERY_MS) return;
    this.#cursorSentMs = nowMs;
    this.#point();
  }

  /** The pointer is on the bar, so a skill that needs an aim waits for one. @param {number} index @param {Slot} slot */
  clickSkill(index, { aim }) {
    this.armedSlot = aim === "self" || index === this.armedSlot ? undefined : index;
    if (aim === "self") this.#play({ cast: index });
  }

  /** Lets go of the keys, whose release the page will not hear of, and of an armed skill. */
  release() {
    this.armedSlot = undefined;
    if (this.#held.size === 0) return;
    this.#held.clear();
    this.#walk();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const slot = slotOf(event.code);
    if (event.code in WALK_KEYS) {
      // The arrows also move a slider that has the focus.
      if (event.target instanceof HTMLInputElement && event.code.startsWith("Arrow")) return;
      this.#held.add(event.code);
      this.#walk();
    } else if (slot >= 0 && !event.repeat) {
      this.armedSlot = undefined;
      this.#point();
      this.#play({ cast: slot });
    } else if (event.code === "Escape" && !event.repeat) {
      if (this.armedSlot === undefined) this.#play("cancel");
      this.armedSlot = undefined;
    }
  }

  /** @param {string} code */
  #letGo(code) {
    if (this.#held.delete(code)) this.#walk();
    if (slotOf(code) >= 0) this.#play({ release: slotOf(code) });
  }

  /** Aims an armed skill, which any other button than the main one puts away. @param {PointerEvent} event */
  #click({ offsetX, offsetY, button }) {
    this.#pointerPx = [offsetX, offsetY];
    if (this.armedSlot === undefined) this.#isDragging = true;
    else if (button === 0) this.#play({ cast_at: [this.armedSlot, this.#camera.unproject(this.#pointerPx)] });
    this.armedSlot = undefined;
    this.#point();
  }

  #walk() {
    const ways = [...this.#held].map((code) => WALK_KEYS[code]);
    this.#play({ walk: ways.reduce(([x, y], [dx, dy]) => [x + dx, y + dy], [0, 0]) });
  }

  #point() {
    const { cursor } = this;
    if (!cursor) return;
    this.#play({ cursor });
    if (this.#isDragging) this.#play({ walk_to: cursor });
  }
}

/** The place on the bar that a key casts, or -1. @param {string} code */
function slotOf(code) {
  return SKILL_KEYS.findIndex((key) => code === `Digit${key}`);
}
