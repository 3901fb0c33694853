// The selected unit: how it is doing, what can be done to it, and its components.

import { confirmAction } from "../confirm.js";
import { make, select, setChildren, setFields, setItems, setShare, setText } from "../dom.js";
import { describeBuff, formatAddress, formatCount, formatPlace } from "../format.js";
import { toast } from "../toast.js";
import { Selection } from "./selection.js";

/** @import { UnitDetail } from "../api.js" */

export class Inspector {
  #root = select("#inspector", HTMLElement);
  #partner = select("#inspected-partner", HTMLButtonElement);
  /** @type {Selection | undefined} */
  #selection;
  #act;
  #onSelect;

  /** @param {import("../main.js").Shell} shell @param {(selection: Selection | undefined) => void} onSelect */
  constructor({ act }, onSelect) {
    this.#act = act;
    this.#onSelect = onSelect;
    select("#kick", HTMLElement).addEventListener("click", () => this.#kick());
    select("#remove", HTMLElement).addEventListener("click", () => this.#remove());
    this.#partner.addEventListener("click", () => {
      const unit = this.#selection?.unit;
      if (!unit?.steering) return;
      const steered = { space_id: unit.space_id, unit: unit.steering.unit };
      onSelect(new Selection(unit.is_player ? steered : unit.steering.player));
    });
  }

  /** @param {Selection | undefined} selection @param {{ isOnMap: boolean }} state */
  show(selection, { isOnMap }) {
    this.#selection = selection;
    const { unit, player, actingPlayer } = selection ?? {};
    this.#root.hidden = !unit && player === undefined;
    select("#world-help", HTMLElement).hidden = !this.#root.hidden;
    this.#root.classList.toggle("absent", !unit);
    if (!unit) return setFields(this.#root, { name: player ?? "", kind: "is not in the world" });

    const kind = `${unit.unit} · ${unit.is_player ? "player" : "unit"} ${unit.id}`;
    setFields(this.#root, { name: unit.name, kind });
    select("#teleport", HTMLButtonElement).disabled = !isOnMap;
    select("#kick", HTMLElement).hidden = actingPlayer === undefined;
    select("#remove", HTMLElement).hidden = unit.is_player;
    this.#partner.hidden = !unit.steering;
    setText(this.#partner, describePartner(unit));
    showPool("#inspected-health", unit.health, unit.max_health);
    showPool("#inspected-mana", unit.mana, unit.max_mana);
    const buffs = unit.buffs.map((buff) => describeBuff({ name: buff.id, ...buff }));
    setItems(select("#inspected-buffs", HTMLElement), buffs);
    showPairs("#inspected-summary", summarise(unit));
    const components = Object.entries(unit.readable_components);
    showPairs("#inspected-components", components.map(([name, value]) => [name, describe(value)]));
  }

  async #kick() {
    const name = this.#selection?.actingPlayer;
    const consequence = "Their session ends and their character is saved. They can log in again.";
    if (!(await confirmAction({ question: `Kick ${name}?`, consequence, action: "Kick" }))) return;
    if (!(await this.#act("kick", { name }))) return;
    toast("good", `${name} was kicked`);
    this.#onSelect(undefined);
  }

  async #remove() {
    const unit = this.#selection?.unit;
    if (!unit || !(await this.#act("remove", { space_id: unit.space_id, unit: unit.id }))) return;
    toast("good", `${unit.name} was removed`, [], { topic: "unit" });
    this.#onSelect(undefined);
  }
}

/** @param {UnitDetail} unit */
function describePartner({ steering, is_player }) {
  if (!steering) return "";
  if (is_player) return `${steering.is_riding ? "Rides" : "Possesses"} ${steering.name}`;
  return `${steering.is_riding ? "Ridden" : "Possessed"} by ${steering.player}`;
}

/** @param {UnitDetail} unit @returns {[string, string][]} */
function summarise({ level, team, space, instance, at, casting, skills }) {
  const describeSkill = (/** @type {UnitDetail["skills"][0]} */ { id, wait_ms }) =>
    wait_ms ? `${id}\u00a0(${(wait_ms / 1000).toFixed(1)}\u00a0s)` : id;
  return [
    ["Level", String(level)],
    ["Team", team ?? "none"],
    ["Place", `${formatPlace(at)} in ${formatAddress(space, instance)}`],
    ["Casting", casting ?? "nothing"],
    ["Skills", skills.map(describeSkill).join(", ") || "none"],
  ];
}

/** @param {string} selector @param {number} points @param {number} full */
function showPool(selector, points, full) {
  const meter = select(selector, HTMLElement);
  meter.hidden = full === 0;
  setShare(meter, points / full);
  setText(select("b", HTMLElement, meter), `${formatCount(points)} / ${formatCount(full)}`);
}

/** @param {string} selector @param {[string, string][]} pairs */
function showPairs(selector, pairs) {
  const create = () => make("div", "", make("dt"), make("dd"));
  setChildren(select(selector, HTMLElement), pairs, create, (pair, texts) => {
    texts.forEach((text, index) => setText(pair.children[index], text));
  });
}

/**
 * JSON without its noise: an object is a line a field, and what is inside that stays on its line.
 * @param {unknown} value @returns {string}
 */
function describe(value, isNested = false) {
  if (Array.isArray(value)) return `[${value.map((item) => describe(item, true)).join(", ")}]`;
  if (typeof value !== "object" || value === null) return String(value ?? "none");
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${describe(field, true)}`);
  return isNested ? `{${fields.join(", ")}}` : fields.join("\n");
}
