// Brief news in a corner.

import { make, select } from "./dom.js";

const SHOWN_MS = { good: 5000, bad: 10_000 };
const TOASTS_MAX = 4;
const LINES_MAX = 4;

export function clearToasts() {
  select("#toasts", HTMLElement).replaceChildren();
}

/** @param {"good" | "bad"} tone @param {string} title @param {string[]} lines */
export function toast(tone, title, lines = []) {
  const shown = lines.slice(0, LINES_MAX);
  if (lines.length > LINES_MAX) shown.push(`and ${lines.length - LINES_MAX} more`);
  const element = make("div", `toast ${tone}`, make("strong", "", title), ...shown.map((line) => make("p", "", line)));
  const toasts = select("#toasts", HTMLElement);
  toasts.append(element);
  if (toasts.children.length > TOASTS_MAX) toasts.firstElementChild?.remove();
  element.addEventListener("click", () => element.remove());
  setTimeout(() => element.remove(), SHOWN_MS[tone]);
}
