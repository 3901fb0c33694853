// The colours of the units on the map, and what each stands for.

import { make, select, setChildren, setText } from "../dom.js";
import { formatCount, plural } from "../format.js";

/** @import { Sides, UnitRow } from "../api.js" */
/** @import { Crowd } from "./crowd.js" */

const OTHER_COLOUR = "#66738b";
const UNKNOWN_ROW = { name: "unknown", colour: OTHER_COLOUR };
const FIRST_HUE_DEGREES = 255;
const GOLDEN_ANGLE_DEGREES = 137.5;
/** After eight colours the hues come close to earlier ones, so the lightness changes. */
const LIGHTNESSES = [0.74, 0.9, 0.56];
const COLOURS_PER_LIGHTNESS = 8;

export class Legend {
  #list = select("#legend", HTMLElement);
  #menu = select("#colour-by", HTMLSelectElement);
  /** @type {Map<number, { name: string, colour: string }>} */
  #rows = new Map();
  /** @type {Sides} */
  #sides = { total: 0, sides: [] };
  /** A side keeps its colour for as long as it is listed. @type {Map<number, string>} */
  #sideColours = new Map();

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#menu.addEventListener("change", onChange);
  }

  get isBySide() {
    return this.#menu.value === "side";
  }

  /** @param {UnitRow[]} units */
  setRows(units) {
    this.#rows.clear();
    for (const { id, row, name, colour } of units) {
      this.#rows.set(row, { name: name ?? id, colour: colour ?? nthColour(row) });
    }
  }

  /** @param {Sides} answer */
  setSides(answer) {
    this.#sides = answer;
    const listed = answer.sides.map(({ side }) => side);
    this.#sideColours = new Map([...this.#sideColours].filter(([side]) => listed.includes(side)));
    const used = new Set(this.#sideColours.values());
    const free = listed.map((_, index) => nthColour(index)).filter((colour) => !used.has(colour));
    const added = listed.filter((side) => !this.#sideColours.has(side));
    added.forEach((side, index) => this.#sideColours.set(side, free[index]));
  }

  /** @returns {(crowd: Crowd, index: number) => string} */
  get colouring() {
    return this.isBySide
      ? (crowd, index) => this.#sideColours.get(crowd.side(index)) ?? OTHER_COLOUR
      : (crowd, index) => this.#rows.get(crowd.row(index))?.colour ?? OTHER_COLOUR;
  }

  /** @param {Crowd} crowd */
  show(crowd) {
    const entries = this.isBySide ? this.#sideEntries(crowd) : this.#rowEntries(crowd);
    const create = () => make("li", "", make("span", "swatch"), make("b"));
    setChildren(this.#list, entries, create, (item, { name, colour, count }) => {
      item.style.setProperty("--swatch", colour);
      setText(item.children[0], name);
      setText(item.children[1], formatCount(count));
    });
  }

  /** @param {Crowd} crowd */
  #rowEntries(crowd) {
    /** @type {number[]} */
    const counts = [];
    for (let index = 0; index < crowd.count; index++) counts[crowd.row(index)] = (counts[crowd.row(index)] ?? 0) + 1;
    return counts.flatMap((count, row) => ({ ...(this.#rows.get(row) ?? UNKNOWN_ROW), count }));
  }

  /** @param {Crowd} crowd */
  #sideEntries(crowd) {
    const { total, sides } = this.#sides;
    const entries = sides.map(({ side, name, is_team, units }) => ({
      name: is_team ? name : `${name} (no team)`,
      colour: this.#sideColours.get(side) ?? OTHER_COLOUR,
      count: units,
    }));
    if (total === sides.length) return entries;
    const count = Math.max(0, entries.reduce((left, entry) => left - entry.count, crowd.count));
    return [...entries, { name: plural(total - sides.length, "other side"), colour: OTHER_COLOUR, count }];
  }
}

/** @param {number} index */
function nthColour(index) {
  const lightness = LIGHTNESSES[Math.floor(index / COLOURS_PER_LIGHTNESS) % LIGHTNESSES.length];
  return `oklch(${lightness} 0.15 ${(FIRST_HUE_DEGREES + index * GOLDEN_ANGLE_DEGREES) % 360})`;
}
