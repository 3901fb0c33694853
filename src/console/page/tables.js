// The tables in force, what the last save changed, and what is wrong with it.

import { api } from "./api.js";
import { select, setFields, setItems } from "./dom.js";
import { formatAgo } from "./format.js";
import { Table } from "./table.js";
import { clearToasts, toast } from "./toast.js";

/** @import { TableError, Tables, UnitRow } from "./api.js" */

const VERSION_DIGITS = 12;

/** @param {Tables} tables @param {boolean} hasChanged */
export function announceSave({ errors, changes }, hasChanged) {
  if (errors.length) toast("bad", "The save has errors, so the game goes on as it was", errors.map(describeError));
  else if (hasChanged) toast("good", "Tables reloaded", changes);
  else toast("good", "The errors are gone, and nothing has changed");
}

/** @param {TableError} error */
function describeError({ file, row, column, message }) {
  const place = [file, row && `row ${row}`, column].filter(Boolean).join(", ");
  return place ? `${place}: ${message}` : message;
}

export class TablesView {
  jobs = [{ everyMs: 2000, run: async () => this.showTables(await api.tables()) }];
  #root = select("#tables-view", HTMLElement);
  /** @type {Table<TableError>} */
  #errors = new Table(select("#errors", HTMLTableElement), [
    { title: "File", value: (error) => error.file ?? "" },
    { title: "Row", value: (error) => error.row ?? 0, format: (row) => String(row || "") },
    { title: "Column", value: (error) => error.column ?? "" },
    { title: "Problem", value: (error) => error.message },
  ]);
  /** @type {Table<UnitRow>} */
  #units = new Table(select("#unit-rows", HTMLTableElement), [
    { title: "Id", value: (row) => row.id, swatch: (row) => row.colour ?? "" },
    { title: "Name", value: (row) => row.name ?? "" },
    { title: "Playable", value: (row) => (row.is_playable ? "yes" : "no") },
    { title: "Radius", value: (row) => row.radius_m, format: (metres) => `${metres.toFixed(2)} m` },
  ]);

  /** News of a save would cover the same news here. */
  enter() {
    clearToasts();
  }

  /** @param {Tables} tables */
  showTables({ version, edition, changed_ago_s, changes, errors, units, spaces }) {
    setFields(this.#root, {
      state: errors.length ? "Broken save" : "Live",
      version: version.slice(0, VERSION_DIGITS),
      edition: String(edition),
      changed: changed_ago_s === null ? "never" : formatAgo(changed_ago_s),
    });
    this.#root.classList.toggle("broken", errors.length > 0);
    this.#errors.show(errors);
    this.#units.show(units);
    setItems(select("#changes", HTMLElement), changes);
    setItems(select("#space-names", HTMLElement), spaces);
  }
}
