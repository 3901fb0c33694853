// The log of chat and combat.

import { make, select } from "../dom.js";
import { formatCount } from "../format.js";

/** @import { Intent, Notice, Participant } from "./session.js" */

/** Each kind has its own limit, so that a fight does not push out what was said. */
const LINES_MAX = { chat: 500, combat: 100 };

export class Log {
  #list = select("#combat-log", HTMLElement);
  #play;

  /** @param {(intent: Intent) => void} play */
  constructor(play) {
    this.#play = play;
  }

  clear() {
    this.#list.replaceChildren();
  }

  /** @param {Notice} notice */
  note(notice) {
    if (notice.type === "line") {
      this.#write("chat", notice.tone, notice.text);
    } else if (notice.type === "unsent") {
      this.#write("chat", "warn", notice.why);
    } else if (notice.type === "invited") {
      const accept = make("button", "", "Accept");
      accept.onclick = () => {
        this.#play({ say: `/accept ${notice.host}` });
        accept.remove();
      };
      this.#write("chat", "good", `${notice.host} invites you to a party `, accept);
    } else if (notice.type === "refused") {
      this.#write("combat", "warn", `${notice.skill}: ${notice.why}`);
    } else if (notice.type === "died") {
      this.#write("combat", "", `${nameOf(notice.killer)} killed ${nameOf(notice.unit)}`);
    } else if (notice.type === "hit") {
      const { from, to, skill, is_heal, amount, absorbed } = notice;
      if (!(from.is_own || to.is_own) || amount + absorbed === 0) return;
      const summary = `${nameOf(from)} ${is_heal ? "healed" : "hit"} ${nameOf(to)} for ${formatCount(amount)}`;
      const details = [skill, absorbed && `${formatCount(absorbed)} absorbed`].filter(Boolean);
      this.#write("combat", is_heal ? "good" : to.is_own ? "bad" : "ink", [summary, ...details].join(" · "));
    }
  }

  /** @param {keyof typeof LINES_MAX} kind @param {string} tone @param {(Node | string)[]} content */
  #write(kind, tone, ...content) {
    this.#list.append(make("li", `${kind} ${tone}`, ...content));
    const lines = this.#list.getElementsByClassName(kind);
    if (lines.length > LINES_MAX[kind]) lines[0].remove();
  }
}

/** @param {Participant} participant */
function nameOf({ name }) {
  return name ?? "someone unseen";
}
