// A table that is updated in place, and sorted by a click on a heading. Its rows hold still under the pointer.

import { make, setChildren, setShare, setText } from "./dom.js";
import { formatMs } from "./format.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number} value What it is sorted by.
 * @property {(value: number, row: Row) => string} [format] Makes it a column of numbers.
 * @property {(row: Row) => string} [tone] "good", "warn", "bad" or "".
 * @property {(row: Row) => number} [bar] How full a bar to draw beside it.
 * @property {(row: Row) => string} [swatch] The colour of a mark before it.
 */

/**
 * The three columns of a spread.
 * @template Row
 * @param {(row: Row) => import("./api.js").Spread} spread @returns {Column<Row>[]}
 */
export function spreadColumns(spread, format = formatMs) {
  return /** @type {const} */ (["p50", "p99", "max"]).map((title) => ({
    title,
    value: (row) => spread(row)[title],
    format,
  }));
}

/** @template Row */
export class Table {
  /** @type {Row[]} */
  #rows = [];
  /** As they are on the screen. @type {Row[]} */
  #shown = [];
  #columns;
  #headings;
  #body;
  #sortBy;
  #isReversed = false;
  #onPick;
  #key;

  /**
   * @param {HTMLTableElement} element @param {Column<Row>[]} columns
   * @param {{ sortBy?: string, onPick?: (row: Row) => void, key?: (row: Row) => string | number }} options
   *   Without `sortBy`, rows keep their order. `key` tells a row from one update to the next, so it can hold still.
   */
  constructor(element, columns, { sortBy, onPick, key } = {}) {
    this.#columns = columns;
    this.#sortBy = columns.find((column) => column.title === sortBy);
    this.#onPick = onPick;
    this.#key = key;
    this.#headings = columns.map((column) => {
      const button = make("button", "", column.title);
      button.addEventListener("click", () => {
        this.#isReversed = this.#sortBy === column && !this.#isReversed;
        this.#sortBy = column;
        this.show(this.#rows);
      });
      return make("th", classOf(column), button);
    });
    element.createTHead().append(make("tr", "", ...this.#headings));
    this.#body = element.createTBody();
    this.#body.addEventListener("pointerleave", () => this.show(this.#rows));
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.#rows = rows;
    const sortBy = this.#sortBy;
    // Numbers start with the largest, and names with A.
    const isDescending = Boolean(sortBy?.format) !== this.#isReversed;
    const order = isDescending ? "descending" : "ascending";
    this.#headings.forEach((heading, index) => (heading.ariaSort = this.#columns[index] === sortBy ? order : null));
    const sign = isDescending ? -1 : 1;
    const sorted = sortBy ? rows.toSorted((a, b) => sign * compare(sortBy.value(a), sortBy.value(b))) : rows;
    const isHeld = this.#body.matches(":hover, :has(:focus-visible)");
    this.#shown = this.#key && isHeld ? holdOrder(this.#shown, sorted, this.#key) : sorted;
    const present = new Set(rows);
    setChildren(this.#body, this.#shown, () => this.#createRow(), (line, row) => {
      line.classList.toggle("gone", !present.has(row));
      this.#fillRow(line, row);
    });
  }

  #createRow() {
    const line = make("tr", "", ...this.#columns.map((column) => make("td", classOf(column))));
    if (this.#onPick) {
      line.tabIndex = 0;
      line.addEventListener("keydown", ({ key }) => key === "Enter" && line.click());
    }
    return line;
  }

  /** @param {HTMLTableRowElement} line @param {Row} row */
  #fillRow(line, row) {
    line.onclick = () => this.#onPick?.(row);
    this.#columns.forEach(({ value, format, bar, swatch, tone }, index) => {
      const cell = line.cells[index];
      setText(cell, format ? format(Number(value(row)), row) : String(value(row)));
      if (tone) cell.dataset.tone = tone(row);
      if (bar) setShare(cell, bar(row));
      if (swatch) line.style.setProperty("--swatch", swatch(row));
    });
  }
}

/**
 * The rows in the places that they are shown in. One that has gone keeps its place, and new ones follow.
 * @template Row
 * @param {Row[]} shown @param {Row[]} rows @param {(row: Row) => string | number} key
 */
function holdOrder(shown, rows, key) {
  const updated = new Map(rows.map((row) => [key(row), row]));
  const shownKeys = new Set(shown.map(key));
  const added = rows.filter((row) => !shownKeys.has(key(row))).slice(0, Math.max(0, rows.length - shown.length));
  return [...shown.map((row) => updated.get(key(row)) ?? row), ...added];
}

/** @template Row @param {Column<Row>} column */
function classOf({ format, bar, swatch }) {
  return [format ? "number" : "text", bar && "bar", swatch && "swatch"].filter(Boolean).join(" ");
}

/** @param {string | number} a @param {string | number} b */
function compare(a, b) {
  return typeof a === "string" ? a.localeCompare(String(b), "en", { numeric: true }) : a - Number(b);
}
