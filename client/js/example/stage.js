// Draws the world from above, around the player.

/** @import { Game, Vector, Wall } from "../src/index.js" */

const PIXELS_PER_M = 24;
const REMARK_MS = 1000;

export class Stage {
  #canvas;
  #pen;
  #centreM = { x: 0, y: 0 };
  /** @type {Wall[]} */
  #walls = [];
  /** @type {{ unit: number, text: string, atMs: number }[]} Words that float up from units. */
  #remarks = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  /** @param {{ clientX: number, clientY: number }} pointer */
  toWorld({ clientX, clientY }) {
    const { x, y } = this.#centreM;
    return { x: x + (clientX - innerWidth / 2) / PIXELS_PER_M, y: y + (clientY - innerHeight / 2) / PIXELS_PER_M };
  }

  /** @param {Game} game */
  draw(game) {
    const [pen, units, nowMs] = [this.#pen, game.units(), performance.now()];
    this.#takeEvents(game, nowMs);
    this.#centreM = units.find((unit) => unit.isOwn)?.atM ?? this.#centreM;
    Object.assign(this.#canvas, { width: innerWidth * devicePixelRatio, height: innerHeight * devicePixelRatio });
    pen.translate(this.#canvas.width / 2, this.#canvas.height / 2);
    pen.scale(PIXELS_PER_M * devicePixelRatio, PIXELS_PER_M * devicePixelRatio);
    pen.translate(-this.#centreM.x, -this.#centreM.y);
    Object.assign(pen, { font: "0.55px system-ui", textAlign: "center", lineCap: "round" });

    for (const { fromM, toM } of this.#walls) this.#line(fromM, toM, 0.1, "#8793a5");
    for (const { fromM, toM, radiusM } of game.barriers()) this.#line(fromM, toM, 2 * radiusM, "#9fd8ef");
    for (const { id, atM, radiusM, health, maxHealth, isAlly, stance } of units) {
      const isHeld = game.buffsOf(id).some((buff) => buff.controls !== 0);
      const colour = stance === "dead" ? "#555" : isHeld ? "#9fd8ef" : isAlly ? "#6fcf7c" : "#e8705f";
      this.#line(atM, atM, 2 * radiusM, colour);
      const bar = { x: atM.x - 0.5, y: atM.y - radiusM - 0.25 };
      this.#line(bar, { x: bar.x + health / maxHealth, y: bar.y }, 0.12, colour);
      this.#write(game.nameOf(id) ?? "", atM, radiusM + 0.5);
    }
    for (const { atM } of game.projectiles()) this.#line(atM, atM, 0.35, "#ffd866");
    for (const { unit, text, atMs } of this.#remarks) {
      const atM = game.unit(unit)?.atM;
      if (atM) this.#write(text, atM, 1.5 + (nowMs - atMs) / REMARK_MS);
    }
  }

  /**
   * @param {Game} game
   * @param {number} atMs
   */
  #takeEvents(game, atMs) {
    this.#remarks = this.#remarks.filter((remark) => atMs - remark.atMs < REMARK_MS);
    const own = game.player()?.unit;
    for (const event of game.events()) {
      // The player's own unit enters again in each new space, so read the walls then.
      if (event.type === "entered" && event.unit === own) this.#walls = game.walls();
      if (event.type === "castRefused") this.#remarks.push({ unit: own ?? 0, text: event.text, atMs });
      if (event.type !== "hit") continue;
      this.#remarks.push({ unit: event.to, text: `${event.isHeal ? "+" : "-"}${event.amount}`, atMs });
    }
  }

  /**
   * @param {Vector} fromM
   * @param {Vector} toM
   * @param {number} lineWidth
   * @param {string} strokeStyle
   */
  #line(fromM, toM, lineWidth, strokeStyle) {
    const pen = Object.assign(this.#pen, { lineWidth, strokeStyle });
    pen.beginPath();
    pen.moveTo(fromM.x, fromM.y);
    // A line of no length would not be drawn, and its caps are what make a disc.
    pen.lineTo(toM.x + 0.001, toM.y);
    pen.stroke();
  }

  /**
   * @param {string} text
   * @param {Vector} atM
   * @param {number} aboveM
   */
  #write(text, atM, aboveM) {
    this.#pen.fillStyle = "#e6e9ef";
    this.#pen.fillText(text, atM.x, atM.y - aboveM);
  }
}
