// The picture of one frame of play.

import { Camera } from "../camera.js";
import { formatCount } from "../format.js";
import { Surface } from "../surface.js";

/** @import { Ground } from "../ground.js" */
/** @import { Colour, Point } from "../surface.js" */
/** @import { Area, Figure, Frame, Hit, Projectile } from "./session.js" */

const FIRST_PX_PER_M = 26;
const BAR_PX = { width: 44, height: 4 };
const PLAIN_BAR_PX = { width: 20, height: 3 };
const HOVER_REACH_PX = 6;
const FLOATER = { lifeMs: 1100, risePx: 44, countMax: 200 };
/** Numbers take these ways in turn, so that those which come together part. */
const FLOATER_DRIFTS_PX = [-24, 24, -60, 60];
/** Only the nearest players have their names and buffs written, so that a crowd stays legible. */
const NAMEPLATES_MAX = 40;
/** Auras pulse all the time, so help is the faintest. */
const AREA_STYLES = {
  help: { colour: "good", opacity: 0.03 },
  attack: { colour: "accent", opacity: 0.16 },
  danger: { colour: "bad", opacity: 0.13 },
};
const AREA_EDGE_BOOST = 4;
const TRAIL_M = 0.9;
export const RELATION_COLOURS = { ally: "good", neutral: "warn", enemy: "bad" };

export class Stage {
  camera = new Camera({ left: 0, top: 0, right: 1, bottom: 1 }, { widthPx: FIRST_PX_PER_M, heightPx: FIRST_PX_PER_M });
  /** @type {{ text: string, at: Point, colour: Colour, isOwn: boolean, bornMs: number, driftPx: number }[]} */
  #floaters = [];
  #floatedCount = 0;
  #canvas;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** Sends a hit's number floating up. @param {Hit} hit */
  float({ from, to, is_heal, amount, absorbed }) {
    if (!to.at || amount + absorbed === 0) return;
    this.#floaters.push({
      text: amount ? `${is_heal ? "+" : ""}${formatCount(amount)}` : `(${formatCount(absorbed)})`,
      at: to.at,
      colour: is_heal ? "good" : to.is_own ? "bad" : from.is_own ? "warn" : "muted",
      isOwn: from.is_own || to.is_own,
      bornMs: performance.now(),
      driftPx: FLOATER_DRIFTS_PX[this.#floatedCount++ % FLOATER_DRIFTS_PX.length],
    });
    if (this.#floaters.length > FLOATER.countMax) this.#floaters.shift();
  }

  clear() {
    this.#canvas.getContext("2d")?.reset();
  }

  /**
   * @param {Frame} frame @param {number} nowMs
   * @param {{ ground?: Ground, rangeM?: number, cursor?: Point, isAiming: boolean, showsGhost: boolean }} extras
   * @returns The part of the world that it shows.
   */
  draw(frame, nowMs, { ground, rangeM, cursor, isAiming, showsGhost }) {
    const { camera } = this;
    const surface = new Surface(this.#canvas);
    const [own] = frame.units;
    camera.centre(own.at, surface);
    ground?.draw(surface, camera, frame.barriers, { showsCamps: false });
    for (const area of frame.areas) this.#area(surface, area);
    if (rangeM) surface.ring(camera.project(own.at), rangeM * camera.pxPerM, "accent", { dashed: true });
    if (isAiming && cursor) surface.line([camera.project(own.at), camera.project(cursor)], "accent", { dashed: true });
    frame.route.forEach((corner, index) => {
      surface.ring(camera.project(corner), index + 1 < frame.route.length ? 2 : 5, "good", { widthPx: 1.5 });
    });
    if (showsGhost) {
      surface.disc(camera.project(frame.ghost), own.radius_m * camera.pxPerM, "ink", { opacity: 0.1 });
      surface.ring(camera.project(frame.ghost), own.radius_m * camera.pxPerM, "ink", { dashed: true, opacity: 0.8 });
    }
    for (const unit of frame.units) {
      this.#body(surface, unit, unit === own ? "ink" : unit.id === frame.target ? "bad" : "");
    }
    for (const projectile of frame.projectiles) this.#projectile(surface, projectile);
    this.#plates(surface, frame, cursor);
    this.#numbers(surface, nowMs);
    return camera.view(surface);
  }

  /**
   * Players have words, and so has one monster: that under the cursor, or else the target.
   * @param {Surface} surface @param {Frame} frame @param {Point | undefined} cursor
   */
  #plates(surface, { units: [own, ...others], target }, cursor) {
    const aimedAt = others.find(({ id }) => id === target);
    const hovered = cursor && [aimedAt, ...others].find((unit) => unit?.health && this.#isUnder(cursor, unit));
    const singledOut = hovered ?? aimedAt;
    const players = others.filter((unit) => unit.is_player).slice(0, NAMEPLATES_MAX);
    // Later ones go on top, so the nearest come last. The player needs no telling who they are.
    const worded = new Set([...players.reverse(), { ...own, name: "" }, ...(singledOut ? [singledOut] : [])]);
    for (const unit of others.reverse()) if (!worded.has(unit)) this.#plate(surface, unit, false);
    for (const unit of worded) this.#plate(surface, unit, true);
  }

  /** @param {Point} cursor @param {Figure} unit */
  #isUnder([x, y], { at, radius_m }) {
    return Math.hypot(at[0] - x, at[1] - y) <= radius_m + HOVER_REACH_PX / this.camera.pxPerM;
  }

  /** @param {Surface} surface @param {Area} area */
  #area(surface, area) {
    const { pxPerM } = this.camera;
    const { colour, opacity } = AREA_STYLES[area.tone];
    const context = surface.begin(colour, area.is_pending ? 0 : opacity * area.strength);
    context.save();
    context.translate(...this.camera.project(area.at));
    context.rotate(area.radians);
    if (area.shape === "line") {
      context.rect(0, (-area.width_m / 2) * pxPerM, area.length_m * pxPerM, area.width_m * pxPerM);
    } else {
      const halfRadians = (area.degrees * Math.PI) / 360;
      if (area.degrees < 360) context.moveTo(0, 0);
      context.arc(0, 0, area.radius_m * pxPerM, -halfRadians, halfRadians);
      context.closePath();
    }
    context.fill();
    context.globalAlpha = AREA_EDGE_BOOST * opacity * area.strength;
    context.lineWidth = 1.5;
    context.setLineDash(area.is_pending ? [5, 5] : []);
    context.stroke();
    context.restore();
  }

  /** @param {Surface} surface @param {Projectile} projectile */
  #projectile(surface, { at, radians, width_m, colour }) {
    const { pxPerM } = this.camera;
    const [x, y] = this.camera.project(at);
    const ink = colour ?? "warn";
    if (radians !== null) {
      const trailPx = TRAIL_M * pxPerM;
      surface.line([[x - trailPx * Math.cos(radians), y - trailPx * Math.sin(radians)], [x, y]], ink, { widthPx: 2 });
    }
    surface.disc([x, y], Math.max(9, ((width_m ?? 0) / 2) * pxPerM), ink, { opacity: 0.25 });
    surface.disc([x, y], 4, ink);
  }

  /** @param {Surface} surface @param {Figure} unit @param {Colour} ringColour */
  #body(surface, { at, radians, radius_m, colour, health, is_object }, ringColour) {
    const [x, y] = this.camera.project(at);
    const radiusPx = Math.max(3, radius_m * this.camera.pxPerM);
    /** @param {number} px @returns {Point} */
    const ahead = (px) => [x + px * Math.cos(radians), y + px * Math.sin(radians)];
    surface.disc([x, y], radiusPx, colour ?? "accent", { opacity: health === 0 ? 0.25 : is_object ? 0.6 : 1 });
    if (health > 0 && is_object) surface.ring([x, y], radiusPx, colour ?? "accent", { widthPx: 2 });
    else if (health > 0) surface.line([ahead(radiusPx * 0.35), ahead(radiusPx * 0.85)], "page", { widthPx: 2.5 });
    if (ringColour) surface.ring([x, y], radiusPx + 3, ringColour, { widthPx: 1.5 });
  }

  /** @param {Surface} surface @param {Figure} unit @param {boolean} hasWords */
  #plate(surface, { name, at, radius_m, relation, is_object, health, max_health, buffs, cast }, hasWords) {
    const [x, y] = this.camera.project(at);
    if (x < -BAR_PX.width || y < 0 || x > surface.widthPx + BAR_PX.width || y > surface.heightPx + BAR_PX.width) return;
    const reachPx = radius_m * this.camera.pxPerM + (hasWords ? 8 : 3);
    const { width, height } = hasWords ? BAR_PX : PLAIN_BAR_PX;
    /** @param {number} top @param {number} share @param {Colour} colour */
    const bar = (top, share, colour) => {
      surface.box([x - width / 2, top], [width, height], "border");
      surface.box([x - width / 2, top], [width * Math.min(1, share), height], colour);
    };
    if (health > 0 && !is_object) bar(y - reachPx - height, health / max_health, RELATION_COLOURS[relation]);
    if (cast) bar(y + reachPx, cast.fill, "warn");
    if (!hasWords) return;
    surface.label(name, [x, y - reachPx - 13], health > 0 ? "ink" : "muted");
    const timedBuffs = buffs.filter((buff) => buff.left_ms !== null).map((buff) => buff.name);
    surface.label([...new Set(timedBuffs)].join(" · "), [x, y - reachPx - 26], "portal", { sizePx: 10 });
    if (cast) surface.label(cast.name, [x, y + reachPx + 13], "warn", { sizePx: 10 });
  }

  /** @param {Surface} surface @param {number} nowMs */
  #numbers(surface, nowMs) {
    this.#floaters = this.#floaters.filter(({ bornMs }) => nowMs - bornMs < FLOATER.lifeMs);
    for (const { text, at, colour, isOwn, bornMs, driftPx } of this.#floaters) {
      const age = Math.max(0, nowMs - bornMs) / FLOATER.lifeMs;
      const [x, y] = this.camera.project(at);
      const gone = Math.sqrt(age);
      const style = { bold: true, sizePx: isOwn ? 18 : 12, opacity: 1 - age ** 3 };
      surface.label(text, [x + driftPx * gone, y - 24 - FLOATER.risePx * gone], colour, style);
    }
  }
}
