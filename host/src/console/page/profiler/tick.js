// One tick, opened: what it had to do, and each system's time in each space.

import { api } from "../api.js";
import { select, setFields } from "../dom.js";
import { formatBytes, formatCount, formatMs, plural } from "../format.js";
import { Table } from "../table.js";
import { colourOf } from "./palette.js";

/** @import { Lap, TickDetail } from "../api.js" */

export class TickPanel {
  #root = select("#tick-panel", HTMLElement);
  /** @type {TickDetail | undefined} */
  #shown;
  /** The number of the tick that was last asked for. @type {number | undefined} */
  #asked;
  /** @type {Table<Lap>} */
  #laps = new Table(
    select("#specimen", HTMLTableElement),
    [
      { title: "System", value: (lap) => lap.system, swatch: (lap) => colourOf(lap.system) },
      { title: "Space", value: (lap) => lap.space ?? "" },
      { title: "ms", value: (lap) => lap.ms, format: formatMs, bar: (lap) => lap.ms / (this.#shown?.ms ?? 1) },
    ],
    { sortBy: "ms" },
  );

  forget() {
    this.#asked = undefined;
  }

  /** @param {number} number @param {string} remark */
  async show(number, remark) {
    if (number !== this.#asked) {
      this.#shown = await api.tick(number);
      this.#asked = number;
      this.#laps.show(this.#shown?.laps ?? []);
    }
    const tick = this.#shown;
    select(".counts", HTMLElement, this.#root).hidden = !tick;
    setFields(this.#root, {
      specimen: `Tick ${formatCount(number)}`,
      "specimen-ms": tick ? `${formatMs(tick.ms)} ms${remark}` : "is no longer kept",
      cut: tick?.unlisted_laps ? `${plural(tick.unlisted_laps, "shorter time")} left out.` : "",
    });
    if (!tick) return;
    setFields(this.#root, {
      players: formatCount(tick.players),
      units: formatCount(tick.units),
      casts: formatCount(tick.casts),
      packets: formatCount(tick.packets),
      bytes: formatBytes(tick.bytes),
      "specimen-late": `${formatMs(tick.late_ms)} ms`,
    });
  }
}
