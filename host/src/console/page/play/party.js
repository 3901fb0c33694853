// The list of the player's party.

import { make, select, setChildren, setShare, setText } from "../dom.js";
import { formatCount } from "../format.js";

/** @import { Intent, Member } from "./session.js" */

export class PartyList {
  #list = select("#party ul", HTMLElement);
  #play;

  /** @param {(intent: Intent) => void} play */
  constructor(play) {
    this.#play = play;
  }

  /** @param {Member[]} members The leader first. @param {string} ownName */
  show(members, ownName) {
    const leads = members.at(0)?.name === ownName;
    const create = () => make("li", "", make("span"), make("small"), make("button", "", "×"), make("div", "meter"));
    setChildren(this.#list, members, create, (item, { name, seen }, index) => {
      const [label, state] = item.children;
      setText(label, index === 0 ? `★ ${name}` : name);
      setText(state, !seen ? "out of view" : seen.health ? formatCount(seen.health) : "dead");
      setShare(select(".meter", HTMLElement, item), seen ? seen.health / seen.max_health : 0);
      const isOwn = name === ownName;
      const button = select("button", HTMLButtonElement, item);
      button.hidden = !isOwn && !leads;
      button.ariaLabel = button.title = isOwn ? "Quit the party" : `Expel ${name}`;
      button.onclick = () => this.#play({ say: isOwn ? "/leave" : `/expel ${name}` });
    });
  }
}
