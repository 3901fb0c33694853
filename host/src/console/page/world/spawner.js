// Adding units by hand, and taking them away again.

import { select, setFields, setOptions } from "../dom.js";
import { plural } from "../format.js";

export class Spawner {
  #root = select("#spawner", HTMLElement);
  #unit = select("#spawn-unit", HTMLSelectElement);
  #team = select("#spawn-team", HTMLInputElement);
  /** @type {import("../api.js").UnitRow[]} */
  #rows = [];
  /** @type {number | undefined} */
  #spaceId;
  #act;

  /** @param {import("../main.js").Shell} shell */
  constructor({ act }) {
    this.#act = act;
    this.#unit.addEventListener("change", () => this.#showDefaultTeam());
    select("#remove-spawned", HTMLElement).addEventListener("click", async () => {
      const outcome = await act("remove-spawned", { space_id: this.#spaceId });
      if (outcome?.units) setFields(this.#root, { outcome: `Removed ${plural(outcome.units.length, "unit")}.` });
    });
  }

  /** @param {import("../api.js").Tables} tables */
  showTables({ units, player_unit }) {
    this.#rows = units;
    setOptions(this.#unit, units.map(({ id }) => [id, id]), player_unit);
    this.#showDefaultTeam();
  }

  /** @param {number | undefined} id Absent while the space is closed. */
  setSpace(id) {
    if (id !== this.#spaceId) setFields(this.#root, { outcome: "" });
    this.#spaceId = id;
    for (const button of this.#root.querySelectorAll("button")) button.disabled = id === undefined;
  }

  /** @param {import("../surface.js").Point} at */
  async spawn(at) {
    const unit = this.#unit.value;
    const team = this.#team.value.trim() || undefined;
    const count = select("#spawn-count", HTMLInputElement).valueAsNumber || 1;
    const made = (await this.#act("spawn", { space_id: this.#spaceId, unit, at, team, count }))?.units?.length;
    if (made === undefined) return;
    const outcome = made < count ? `Only ${made} of ${count} had room.` : `Spawned ${made} × ${unit}.`;
    setFields(this.#root, { outcome });
  }

  #showDefaultTeam() {
    this.#team.placeholder = this.#rows.find(({ id }) => id === this.#unit.value)?.default_team ?? "none";
  }
}
