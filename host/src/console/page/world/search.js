// Finding a player by name, in any space.

import { api } from "../api.js";
import { make, select, setChildren, setFields, setText } from "../dom.js";
import { formatAddress, formatCount } from "../format.js";

export class PlayerSearch {
  #root = select("#player-search", HTMLElement);
  #box = select("input", HTMLInputElement, this.#root);
  #list = select("ul", HTMLElement, this.#root);
  #onPick;

  /** @param {{ onInput: () => void, onPick: (name: string) => void }} listeners */
  constructor({ onInput, onPick }) {
    this.#onPick = onPick;
    this.#box.addEventListener("input", onInput);
    this.#box.addEventListener("keydown", async ({ key }) => {
      if (key === "Escape") this.#close();
      if (key !== "Enter") return;
      // The list may be of fewer letters than have been typed.
      const [first] = (await this.read()) ?? [];
      if (first) this.#pick(first.name);
    });
  }

  focus() {
    this.#box.focus();
  }

  /** Lists those who match, and gives them. */
  async read() {
    const text = this.#box.value;
    const found = text.trim() ? await api.players({ search: text.trim() }) : undefined;
    if (text !== this.#box.value) return undefined;
    this.#show(found);
    return found?.players;
  }

  /** @param {import("../api.js").Players | undefined} found */
  #show(found) {
    const players = found?.players ?? [];
    const create = () => make("li", "", make("button", "", make("b"), make("span")));
    setChildren(this.#list, players, create, (item, player) => {
      item.onclick = () => this.#pick(player.name);
      setText(select("b", HTMLElement, item), player.name);
      setText(select("span", HTMLElement, item), formatAddress(player.space, player.instance));
    });
    let note = "";
    if (found?.total === 0) note = "Nobody of such a name is in the world.";
    if (found && found.total > players.length) note = `These are ${players.length} of ${formatCount(found.total)}.`;
    setFields(this.#root, { note });
  }

  /** @param {string} name */
  #pick(name) {
    this.#close();
    this.#onPick(name);
  }

  #close() {
    this.#box.value = "";
    this.#box.blur();
    this.#show(undefined);
  }
}
