// The chat box: getting in and out of it, and keeping what was typed until it has been said.

import { isSpokenFor, select } from "../dom.js";

const HISTORY_MAX = 50;

export class ChatBox {
  #input = select("#chat-line", HTMLInputElement);
  /** The lines that were sent, oldest first. @type {string[]} */
  #history = [];
  /** How far back in the history the box is. At 0 it holds the draft. */
  #linesBack = 0;
  #draft = "";
  #stage;

  /** @param {HTMLElement} stage @param {(line: string) => void} say */
  constructor(stage, say) {
    this.#stage = stage;
    addEventListener("keydown", (event) => {
      // Whoever has moved the focus to a button or link with Tab means to press it.
      const isOnButton = event.target instanceof Element && event.target.matches("button, a");
      if (event.key !== "Enter" || isOnButton || isSpokenFor(event) || !stage.checkVisibility()) return;
      event.preventDefault();
      this.#input.focus();
    });
    this.#input.addEventListener("keydown", (event) => event.isComposing || this.#press(event));
    select("#chat", HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      const line = this.#input.value;
      this.#input.value = "";
      this.#linesBack = 0;
      stage.focus();
      if (!line.trim()) return;
      this.#history = [...this.#history, line].slice(-HISTORY_MAX);
      say(line);
    });
  }

  /** Puts a refused line back, unless another has been begun. It is in the history either way. @param {string} line */
  restore(line) {
    if (this.#history.includes(line)) this.#input.value ||= line;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "Escape") {
      this.#stage.focus();
    } else if (event.key === "Enter" && event.repeat) {
      // The press that opened the box is still held.
      event.preventDefault();
    } else if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      event.preventDefault();
      this.#recall(this.#linesBack + (event.key === "ArrowUp" ? 1 : -1));
    }
  }

  /** @param {number} linesBack */
  #recall(linesBack) {
    if (linesBack < 0 || linesBack > this.#history.length) return;
    if (this.#linesBack === 0) this.#draft = this.#input.value;
    this.#linesBack = linesBack;
    this.#input.value = this.#history[this.#history.length - linesBack] ?? this.#draft;
  }
}
