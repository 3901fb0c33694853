// The skills' buttons, and the tooltip of the one under the pointer.

import { make, select, setChildren, setShare, setText } from "../dom.js";
import { SKILL_KEYS } from "./controls.js";

/** @import { Slot, Tooltip } from "./session.js" */

export class SkillBar {
  /** The place on the bar of the skill that has the pointer or the focus. @type {number | undefined} */
  hoveredSlot;
  /** @type {Tooltip[]} */
  #tooltips = [];
  #buttons = select("#skills", HTMLElement);
  #tooltip = select("#tooltip", HTMLElement);
  #onClick;

  /** @param {(index: number, slot: Slot) => void} onClick */
  constructor(onClick) {
    this.#onClick = onClick;
  }

  /** @param {Slot[]} slots @param {number | undefined} armedSlot */
  show(slots, armedSlot) {
    const create = () => make("button", "skill", make("kbd"), make("b"), make("span"), make("small"), make("i"));
    setChildren(this.#buttons, slots, create, (button, slot, index) => {
      this.#fill(button, slot, index);
      button.classList.toggle("armed", index === armedSlot);
    });
  }

  /** @param {Tooltip[]} tooltips One for each place on the bar. */
  setTooltips(tooltips) {
    this.#tooltips = tooltips;
    this.#hover(this.hoveredSlot);
  }

  /** @param {HTMLButtonElement} button @param {Slot} slot @param {number} index */
  #fill(button, slot, index) {
    const { name, cost, is_affordable, charges, wait_ms, share_left, unlocks_at } = slot;
    const seconds = wait_ms ? (wait_ms / 1000).toFixed(wait_ms < 10_000 ? 1 : 0) : "";
    const wait = unlocks_at ? `level ${unlocks_at}` : seconds;
    const texts = [SKILL_KEYS[index] ?? "", wait, name, String(cost || ""), charges === null ? "" : `×${charges}`];
    texts.forEach((text, part) => setText(button.children[part], text));
    setShare(button, share_left);
    button.classList.toggle("unaffordable", !is_affordable);
    button.onclick = () => this.#onClick(index, slot);
    button.onpointerenter = button.onfocus = () => this.#hover(index);
    button.onpointerleave = button.onblur = () => this.#hover(undefined);
  }

  /** @param {number | undefined} index */
  #hover(index) {
    this.hoveredSlot = index;
    const button = this.#buttons.children[index ?? -1];
    const tooltip = this.#tooltips[index ?? -1];
    this.#buttons.querySelector("[aria-describedby]")?.removeAttribute("aria-describedby");
    this.#tooltip.hidden = !button || !tooltip;
    if (!(button instanceof HTMLElement) || !tooltip) return;
    button.setAttribute("aria-describedby", this.#tooltip.id);
    this.#tooltip.style.setProperty("--centre", `${button.offsetLeft + button.offsetWidth / 2}px`);
    this.#tooltip.replaceChildren(...describe(tooltip));
  }
}

/** @param {Tooltip} tooltip */
function describe({ name, description, facts, lines }) {
  const items = lines.map(({ depth, text, note }) => {
    const item = make("li", text.endsWith(":") ? "heading" : "", text, make("code", "", note ?? ""));
    item.style.setProperty("--depth", String(depth));
    return item;
  });
  return [
    make("h3", "", name),
    make("ul", "facts", ...facts.map((fact) => make("li", "", fact))),
    make("p", "", description ?? ""),
    make("ol", "", ...items),
  ];
}
