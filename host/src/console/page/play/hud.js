// The bars, attributes and counters around the stage.

import { make, select, setChildren, setFields, setItems, setShare, setText } from "../dom.js";
import { describeBuff, formatCount, formatPlace, plural } from "../format.js";

/** @import { Attribute, Frame, Growth, Intent, Resource } from "./session.js" */

const REFUSAL_SHOWN_MS = 1800;

export class Hud {
  #root = select("#playtest-view", HTMLElement);
  #play;

  /** @param {(intent: Intent) => void} play */
  constructor(play) {
    this.#play = play;
  }

  /** @param {Frame} frame */
  show(frame) {
    const { units: [own], mana, max_mana, growth, space, rtt_ms, corrections, latest_correction_m } = frame;
    setFields(this.#root, {
      health: own.health ? `${formatCount(own.health)} / ${formatCount(own.max_health)}` : "Dead",
      mana: `${formatCount(mana)} / ${formatCount(max_mana)}`,
      cast: own.cast?.name ?? "",
      player: own.name,
      space,
      position: formatPlace(own.at),
      rtt: rtt_ms === null ? "–" : `${rtt_ms.toFixed(0)} ms`,
      corrections: formatCount(corrections),
      latest: corrections ? `${(100 * latest_correction_m).toFixed(0)} cm` : "–",
      respawn: describeRespawn(frame.respawn_ms),
    });
    select("#death", HTMLElement).hidden = own.health > 0;
    setShare(select("#health", HTMLElement), own.health / own.max_health);
    setShare(select("#mana", HTMLElement), mana / max_mana);
    setShare(select("#cast", HTMLElement), own.cast?.fill ?? 0);
    setItems(select("#own-buffs", HTMLElement), own.buffs.map(describeBuff));
    showResources(frame.resources);
    this.#showGrowth(growth);
    this.#showAttributes(frame.attributes, growth?.free_points ?? 0);
  }

  /** @param {string} text */
  flashRefusal(text) {
    const refusal = select("#refusal", HTMLElement);
    setText(refusal, text);
    refusal.animate({ opacity: [1, 1, 1, 0] }, REFUSAL_SHOWN_MS);
  }

  /** @param {Growth | null} growth */
  #showGrowth(growth) {
    const bar = select("#experience", HTMLElement);
    bar.hidden = !growth;
    setText(bar, growth ? `Level ${growth.level} · ${formatCount(growth.experience)} experience` : "");
    setShare(bar, growth?.share ?? 0);
  }

  /** @param {Attribute[]} attributes @param {number} freePoints */
  #showAttributes(attributes, freePoints) {
    setFields(this.#root, { points: freePoints ? `${plural(freePoints, "point")} to spend` : "" });
    const create = () => make("li", "", make("span"), make("b"), make("button", "", "+"));
    setChildren(select("#attributes ul", HTMLElement), attributes, create, (item, attribute) => {
      const { name, value, from_buffs, per_point } = attribute;
      const [label, number] = item.children;
      setText(label, name);
      setText(number, formatValue(value));
      number.className = from_buffs > 0 ? "good" : from_buffs < 0 ? "bad" : "";
      item.title = from_buffs ? `${name}: ${formatValue(value - from_buffs)} without buffs` : name;
      const button = select("button", HTMLButtonElement, item);
      button.hidden = !freePoints || per_point === null;
      button.ariaLabel = button.title = `Spend a point: +${formatValue(per_point ?? 0)} ${name}`;
      button.onclick = () => this.#play({ spend: name });
    });
  }
}

/** @param {Resource[]} resources */
function showResources(resources) {
  const create = () => make("div", "meter");
  setChildren(select("#resources", HTMLElement), resources, create, (bar, { name, colour, points, max_points }) => {
    setText(bar, `${name} ${formatCount(points)} / ${formatCount(max_points)}`);
    setShare(bar, points / max_points);
    bar.style.setProperty("--fill", colour && CSS.supports("color", colour) ? colour : null);
  });
}

/** An attribute may be a small share, such as 0.05. @param {number} value */
function formatValue(value) {
  return value.toLocaleString("en", { maximumFractionDigits: 3 });
}

/** @param {number | null} waitMs */
function describeRespawn(waitMs) {
  if (waitMs === null) return "This class has no respawn time. Leave and join again to come back.";
  const seconds = Math.ceil(waitMs / 1000);
  if (seconds < 60) return `Back in ${seconds} s`;
  return `Back in ${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
