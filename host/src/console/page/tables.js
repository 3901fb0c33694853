// The tables in force, what the last save changed, and what is wrong with it.

import { api } from "./api.js";
import { select, setFields, setItems } from "./dom.js";
import { formatAgo, formatCount, plural } from "./format.js";
import { Table } from "./table.js";
import { removeToast, toast } from "./toast.js";

/** @import { Problem, Status, Tables, UnitRow } from "./api.js" */

const VERSION_DIGITS = 12;
const topic = "save";

/** @param {Tables} tables @param {Status | undefined} before Absent if the server has restarted since. */
export function announceSave(tables, before) {
  const { errors, warnings, needs_restart } = tables;
  const hasChanged = before?.data_version !== tables.version;
  if (errors.length) {
    const title = "The save has errors, so the game goes on as it was";
    toast("bad", title, errors.map(describeProblem), { topic, unlisted: tables.unlisted_errors });
  } else if (!before) {
    removeToast(topic);
  } else {
    const cautions = [...needs_restart.map(describeRestart), ...warnings.map(describeProblem)];
    const changes = hasChanged ? tables.changes : [];
    const unlisted = tables.unlisted_warnings + (hasChanged ? tables.unlisted_changes : 0);
    const unchanged = before.data_errors.length ? "The errors are gone" : "Saved, and the game is as it was";
    const title = hasChanged ? "Tables reloaded" : unchanged;
    toast(cautions.length ? "warn" : "good", title, [...cautions, ...changes], { topic, unlisted });
  }
}

/** @param {Problem} problem */
function describeProblem({ file, row, column, message }) {
  const place = [file, row && `row ${row}`, column].filter(Boolean).join(", ");
  return place ? `${place}: ${message}` : message;
}

/** @param {string} setting */
function describeRestart(setting) {
  return `${setting} is saved, but takes effect only after a restart`;
}

/** @param {unknown[]} listed @param {number} unlisted */
function describeCut(listed, unlisted) {
  return unlisted ? `These are the first ${listed.length} of ${formatCount(listed.length + unlisted)}.` : "";
}

/** @param {Tables} tables */
function describeState({ errors, needs_restart, warnings, unlisted_warnings }) {
  if (errors.length) return { tone: "bad", state: "Broken save" };
  if (needs_restart.length) return { tone: "warn", state: "Needs a restart" };
  const warningCount = warnings.length + unlisted_warnings;
  if (warningCount) return { tone: "warn", state: `Live, ${plural(warningCount, "warning")}` };
  return { tone: "good", state: "Live" };
}

/** @param {string} selector @returns {Table<Problem>} */
function problemTable(selector) {
  return new Table(select(selector, HTMLTableElement), [
    { title: "File", value: (problem) => problem.file ?? "" },
    { title: "Row", value: (problem) => problem.row ?? 0, format: (row) => String(row || "") },
    { title: "Column", value: (problem) => problem.column ?? "" },
    { title: "Problem", value: (problem) => problem.message },
  ]);
}

export class TablesView {
  jobs = [{ everyMs: 2000, run: async () => this.showTables(await api.tables()) }];
  #root = select("#tables-view", HTMLElement);
  #errors = problemTable("#errors");
  #warnings = problemTable("#warnings");
  /** @type {Table<UnitRow>} */
  #units = new Table(select("#unit-rows", HTMLTableElement), [
    { title: "Id", value: (row) => row.id, swatch: (row) => row.colour ?? "" },
    { title: "Name", value: (row) => row.name ?? "" },
    { title: "Playable", value: (row) => (row.is_playable ? "yes" : "no") },
    { title: "Radius", value: (row) => row.radius_m, format: (metres) => `${metres.toFixed(2)} m` },
  ]);

  /** News of a save would cover the same news here. */
  enter() {
    removeToast(topic);
  }

  /** @param {Tables} tables */
  showTables(tables) {
    const { version, edition, changed_ago_s, changes, errors, warnings, needs_restart, units, spaces } = tables;
    const { tone, state } = describeState(tables);
    this.#root.dataset.tone = tone;
    setFields(this.#root, {
      state,
      version: version.slice(0, VERSION_DIGITS),
      edition: String(edition),
      changed: changed_ago_s === null ? "never" : formatAgo(changed_ago_s),
      "errors-cut": describeCut(errors, tables.unlisted_errors),
      "warnings-cut": describeCut(warnings, tables.unlisted_warnings),
      "changes-cut": describeCut(changes, tables.unlisted_changes),
    });
    this.#errors.show(errors);
    this.#warnings.show(warnings);
    this.#units.show(units);
    setItems(select("#restarts", HTMLElement), needs_restart.map(describeRestart));
    setItems(select("#changes", HTMLElement), changes);
    setItems(select("#space-names", HTMLElement), spaces);
  }
}
