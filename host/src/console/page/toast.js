// Brief news in a corner.

import { make, select } from "./dom.js";

const SHOWN_MS = { good: 5000, warn: 10_000, bad: 10_000 };
const TOASTS_MAX = 4;
const LINES_MAX = 4;

/** @param {string} topic */
export function removeToast(topic) {
  document.querySelector(`.toast[data-topic="${topic}"]`)?.remove();
}

/**
 * News of a topic replaces the last of it. `unlisted` counts lines that are already left out.
 * @param {keyof typeof SHOWN_MS} tone @param {string} title @param {string[]} lines
 */
export function toast(tone, title, lines = [], { topic = "", unlisted = 0 } = {}) {
  const shown = lines.slice(0, LINES_MAX);
  const moreCount = lines.length - shown.length + unlisted;
  if (moreCount) shown.push(`and ${moreCount} more`);
  const element = make("div", `toast ${tone}`, make("strong", "", title), ...shown.map((line) => make("p", "", line)));
  if (topic) removeToast((element.dataset.topic = topic));
  const toasts = select("#toasts", HTMLElement);
  toasts.append(element);
  if (toasts.children.length > TOASTS_MAX) toasts.firstElementChild?.remove();
  element.addEventListener("click", () => element.remove());
  setTimeout(() => element.remove(), SHOWN_MS[tone]);
}
