// The form that says whom to play as.

import { select, setFields, setOptions } from "../dom.js";

/** @import { Join } from "./session.js" */

/** The default, since any other choice changes a saved character. @type {[string, string]} */
const AS_SAVED = ["", "As saved"];

export class JoinForm {
  #form = select("#join", HTMLFormElement);
  #unit = select("#join-unit", HTMLSelectElement);
  #space = select("#join-space", HTMLSelectElement);

  /** @param {(join: Join) => void} onJoin */
  constructor(onJoin) {
    const name = select("#join-name", HTMLInputElement);
    // Two tabs must not take each other's character.
    name.value = `tester-${Math.floor(1000 + 9000 * Math.random())}`;
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      onJoin({
        name: name.value.trim(),
        unit: this.#unit.value || undefined,
        team: select("#join-team", HTMLInputElement).value.trim() || undefined,
        space: this.#space.value || undefined,
      });
    });
  }

  /** @param {import("../api.js").Tables} tables */
  showTables({ units, player_unit, spaces, first_space }) {
    const playable = units.filter((unit) => unit.is_playable || unit.id === player_unit);
    const classes = new Map(playable.map(({ id, name }) => [id, name ?? id]));
    setOptions(this.#unit, [AS_SAVED, ...classes]);
    setOptions(this.#space, [AS_SAVED, ...new Set(spaces).entries()]);
    setFields(this.#form, { defaults: `A new character starts as ${classes.get(player_unit)}, in ${first_space}.` });
  }

  /** A choice is for one join. Left standing, it would undo a later journey, or change the next character. */
  forgetChoices() {
    this.#unit.value = this.#space.value = AS_SAVED[0];
  }
}
