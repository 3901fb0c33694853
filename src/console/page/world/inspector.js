// One unit's buffs and components.

import { make, select, setChildren, setFields, setItems, setText } from "../dom.js";
import { describeBuff } from "../format.js";

/** @param {import("../api.js").UnitDetail | undefined} unit */
export function inspect(unit) {
  const root = select("#inspector", HTMLElement);
  root.hidden = !unit;
  select("#world-help", HTMLElement).hidden = Boolean(unit);
  if (!unit) return;
  setFields(root, { name: unit.name, kind: `${unit.unit} · ${unit.is_player ? "player" : "unit"} ${unit.id}` });
  select("#kick", HTMLElement).hidden = !unit.is_player;
  setItems(select("#inspected-buffs", HTMLElement), unit.buffs.map((buff) => describeBuff({ name: buff.id, ...buff })));
  const create = () => make("div", "", make("dt"), make("dd"));
  const list = select("#inspected-components", HTMLElement);
  setChildren(list, Object.entries(unit.components), create, (pair, [name, value]) => {
    setText(pair.children[0], name);
    setText(pair.children[1], describe(value));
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
