// Who is being inspected. A player is known by name, which lasts through portals and restarts. Any other unit is known
// by its id, which means something only in its own space and in this run of the server.

import { api } from "../api.js";

/** @import { UnitDetail } from "../api.js" */

export class Selection {
  /** @type {string | undefined} */
  player;
  /** As last read. Absent while it is not in the world. @type {UnitDetail | undefined} */
  unit;
  #ids;

  /** @param {string | { space_id: number, unit: number }} who A player's name, or a unit's ids. */
  constructor(who) {
    if (typeof who === "string") this.player = who;
    else this.#ids = who;
  }

  async read() {
    const ids = this.player === undefined ? this.#ids : (await api.players({ name: this.player })).players.at(0);
    this.unit = ids && (await api.unit(ids.space_id, ids.unit));
    if (this.unit?.is_player) this.player = this.unit.name;
  }

  /** The player whose character it is, or who is steering it. */
  get actingPlayer() {
    return this.unit?.is_player ? this.unit.name : this.unit?.steering?.player;
  }
}
