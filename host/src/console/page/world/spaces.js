// The menu of spaces: every open one, and the maps that have none open.

import { select, setOptions } from "../dom.js";
import { formatAddress, plural } from "../format.js";

/** @import { Space } from "../api.js" */
/** @typedef {{ name: string, instance: string | null }} Address Unlike an id, it lasts through a restart. */

export class SpaceMenu {
  /** The names of the game's maps. @type {string[]} */
  maps = [];
  /** @type {Address | undefined} */
  chosen;
  #menu = select("#world-space", HTMLSelectElement);

  /** @param {() => void} onChoice */
  constructor(onChoice) {
    this.#menu.addEventListener("change", () => {
      const [name, instance] = JSON.parse(this.#menu.value);
      this.chosen = { name, instance };
      onChoice();
    });
  }

  /** Offers these, and gives the chosen one if it is open. @param {Space[]} open */
  show(open) {
    const wanted = this.chosen && this.maps.includes(this.chosen.name) ? this.chosen : undefined;
    const address = wanted ?? open.at(0) ?? { name: this.maps[0], instance: null };
    const copies = open.filter(({ name }) => name === address.name);
    const exact = copies.find(({ instance }) => instance === address.instance);
    // Whoever chose a closed map wants to see its first instance.
    const space = address.instance === null ? (exact ?? copies.at(0)) : exact;
    const chosen = (this.chosen = space ?? address);

    const openMaps = new Set(open.map(({ name }) => name));
    /** @type {Address[]} */
    const closed = this.maps.filter((name) => !openMaps.has(name)).map((name) => ({ name, instance: null }));
    if (!space && chosen.instance) closed.push(chosen);
    setOptions(this.#menu, [
      ...open.map((it) => option(it, plural(it.players, "player"))),
      ...closed.map((it) => option(it, "closed")),
    ]);
    if (this.#menu.value !== valueOf(chosen)) this.#menu.value = valueOf(chosen);
    return space;
  }
}

/** @param {Address} address */
function valueOf({ name, instance }) {
  return JSON.stringify([name, instance]);
}

/** @param {Address} address @param {string} state @returns {[string, string]} */
function option(address, state) {
  return [valueOf(address), `${formatAddress(address.name, address.instance)} · ${state}`];
}
