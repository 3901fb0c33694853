// The bars, skills, counters and log around the stage.

import { make, select, setChildren, setFields, setItems, setShare, setText } from "../dom.js";
import { describeBuff, formatCount, formatPlace } from "../format.js";
import { SKILL_KEYS } from "./controls.js";

/** @import { Frame, Growth, Intent, Notice, Party, Slot } from "./session.js" */

const LOG_LINES_MAX = 100;
const REFUSAL_SHOWN_MS = 1800;

export class Hud {
  /** The place on the bar of the skill under the pointer. */
  hoveredSlot = -1;
  #root = select("#playtest-view", HTMLElement);
  #log = select("#combat-log", HTMLElement);
  #play;

  /** @param {(intent: Intent) => void} play */
  constructor(play) {
    this.#play = play;
    const line = select("#chat-line", HTMLInputElement);
    const stage = select("#stage", HTMLElement);
    select("#chat", HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      if (line.value.trim()) play({ say: line.value });
      line.value = "";
      stage.focus();
    });
    stage.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      line.focus();
    });
  }

  clear() {
    this.#log.replaceChildren();
  }

  /** @param {Frame} frame */
  show({ units: [own], mana, max_mana, skills, growth, space, rtt_ms, corrections, latest_correction_m }) {
    setFields(this.#root, {
      health: own.health ? `${formatCount(own.health)} / ${formatCount(own.max_health)}` : "Dead",
      mana: `${formatCount(mana)} / ${formatCount(max_mana)}`,
      cast: own.cast?.name ?? "",
      player: own.name,
      space,
      position: formatPlace(own.at),
      rtt: rtt_ms === null ? "–" : `${rtt_ms.toFixed(0)} ms`,
      corrections: formatCount(corrections),
      latest: corrections ? `${(100 * latest_correction_m).toFixed(0)} cm` : "–",
    });
    setShare(select("#health", HTMLElement), own.health / own.max_health);
    setShare(select("#mana", HTMLElement), mana / max_mana);
    setShare(select("#cast", HTMLElement), own.cast?.fill ?? 0);
    setItems(select("#own-buffs", HTMLElement), own.buffs.map(describeBuff));
    this.#showGrowth(growth);
    const create = () => make("button", "skill", make("kbd"), make("b"), make("span"), make("small"), make("i"));
    setChildren(select("#skills", HTMLElement), skills, create, (...slot) => this.#fillSlot(...slot));
  }

  /** @param {Notice} notice */
  note(notice) {
    if (notice.type === "refused") {
      const refusal = select("#refusal", HTMLElement);
      setText(refusal, `${notice.skill}: ${notice.why}`);
      refusal.animate({ opacity: [1, 1, 1, 0] }, REFUSAL_SHOWN_MS);
      this.#write("warn", `${notice.skill}: ${notice.why}`);
    } else if (notice.type === "line") {
      this.#write(notice.tone, notice.text);
    } else if (notice.type === "died") {
      this.#write("", `${nameOf(notice.killer)} killed ${nameOf(notice.unit)}`);
    } else if ((notice.from.is_own || notice.to.is_own) && notice.amount + notice.absorbed > 0) {
      const { from, to, skill, is_heal, amount, absorbed } = notice;
      const deed = `${nameOf(from)} ${is_heal ? "healed" : "hit"} ${nameOf(to)} for ${formatCount(amount)}`;
      const details = [skill, absorbed && `${formatCount(absorbed)} absorbed`].filter(Boolean);
      this.#write(is_heal ? "good" : to.is_own ? "bad" : "ink", [deed, ...details].join(" · "));
    }
  }

  /** @param {Growth | null} growth */
  #showGrowth(growth) {
    const bar = select("#experience", HTMLElement);
    bar.hidden = !growth;
    setText(bar, growth ? `Level ${growth.level} · ${formatCount(growth.experience)} experience` : "");
    setShare(bar, growth?.share ?? 0);
    const attributes = growth?.free_points ? growth.attributes : [];
    setChildren(select("#points", HTMLElement), attributes, () => make("button"), (button, spend) => {
      setText(button, `+ ${spend} (${growth?.free_points} to spend)`);
      button.onclick = () => this.#play({ spend });
    });
  }

  /** @param {HTMLButtonElement} button @param {Slot} slot @param {number} index */
  #fillSlot(button, { name, aim, range_m, cost, is_affordable, charges, wait_ms, share_left, unlocks_at }, index) {
    const seconds = wait_ms ? (wait_ms / 1000).toFixed(wait_ms < 10_000 ? 1 : 0) : "";
    const wait = unlocks_at ? `level ${unlocks_at}` : seconds;
    const texts = [SKILL_KEYS[index] ?? "", wait, name, String(cost || ""), charges === null ? "" : `×${charges}`];
    texts.forEach((text, part) => setText(button.children[part], text));
    setShare(button, share_left);
    button.classList.toggle("unaffordable", !is_affordable);
    const facts = [name, `aim: ${aim}`, range_m && `${range_m} m`, cost && `${cost} mana`];
    button.title = facts.filter(Boolean).join(" · ");
    button.onclick = () => this.#play({ cast: index });
    button.onpointerenter = () => (this.hoveredSlot = index);
    button.onpointerleave = () => (this.hoveredSlot = -1);
  }

  /** @param {string} tone @param {string} text */
  #write(tone, text) {
    this.#log.append(make("li", tone, text));
    if (this.#log.children.length > LOG_LINES_MAX) this.#log.firstElementChild?.remove();
  }
}

/** @param {Party} party */
function nameOf({ name }) {
  return name ?? "someone unseen";
}
