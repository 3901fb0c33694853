// Drawing on a canvas in CSS pixels and the style sheet's colours.
/* exported Surface, teamColour */

/** @typedef {string} Colour The name of a custom property in the style sheet, without its dashes. */

const TEAM_COLOURS = 7;

/** @param {Recording} recording @param {Actor | undefined} actor @returns {Colour} */
function teamColour(recording, actor) {
  return actor ? `team-${recording.teams.indexOf(actor.team) % TEAM_COLOURS}` : "muted";
}

/** A canvas, cleared and made as sharp as the screen, for one drawing. */
class Surface {
  #context;
  #style;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.widthPx = canvas.clientWidth;
    this.heightPx = canvas.clientHeight;
    canvas.width = Math.round(this.widthPx * devicePixelRatio);
    canvas.height = Math.round(this.heightPx * devicePixelRatio);
    this.#style = getComputedStyle(canvas);
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#context.scale(devicePixelRatio, devicePixelRatio);
    this.#context.lineCap = this.#context.lineJoin = "round";
    this.#context.textBaseline = "middle";
  }

  /** @param {Point[]} points @param {Colour} colour */
  line(points, colour, { widthPx = 1, opacity = 1, dashed = false } = {}) {
    const context = this.#begin(colour, opacity);
    for (const point of points) context.lineTo(...point);
    this.#stroke(widthPx, dashed);
  }

  /** @param {Point} centre @param {number} radiusPx @param {Colour} colour */
  ring(centre, radiusPx, colour, { widthPx = 1, opacity = 1, dashed = false } = {}) {
    this.#begin(colour, opacity).arc(...centre, radiusPx, 0, 2 * Math.PI);
    this.#stroke(widthPx, dashed);
  }

  /** @param {Point} centre @param {number} radiusPx @param {Colour} colour */
  disc(centre, radiusPx, colour, { opacity = 1 } = {}) {
    const context = this.#begin(colour, opacity);
    context.arc(...centre, radiusPx, 0, 2 * Math.PI);
    context.fill();
  }

  /** @param {Point} centre @param {number} radiusPx @param {Colour} colour */
  diamond([x, y], radiusPx, colour) {
    const context = this.#begin(colour, 1);
    for (const [dx, dy] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) context.lineTo(x + dx * radiusPx, y + dy * radiusPx);
    context.fill();
  }

  /** @param {string} text @param {Point} at @param {Colour} colour */
  label(text, at, colour, { bold = false, align = /** @type {CanvasTextAlign} */ ("center") } = {}) {
    const context = this.#begin(colour, 1);
    context.font = `${bold ? 700 : 400} 11px system-ui, sans-serif`;
    context.textAlign = align;
    // A halo keeps it legible over whatever it crosses.
    context.strokeStyle = this.#resolve("floor");
    context.lineWidth = 3;
    context.strokeText(text, ...at);
    context.fillText(text, ...at);
  }

  /** @param {Colour} colour @param {number} opacity */
  #begin(colour, opacity) {
    const context = this.#context;
    context.fillStyle = context.strokeStyle = this.#resolve(colour);
    context.globalAlpha = opacity;
    context.setLineDash([]);
    context.beginPath();
    return context;
  }

  /** @param {number} widthPx @param {boolean} dashed */
  #stroke(widthPx, dashed) {
    this.#context.lineWidth = widthPx;
    if (dashed) this.#context.setLineDash([3, 4]);
    this.#context.stroke();
  }

  /** Events of an unforeseen type have no colour of their own. @param {Colour} colour */
  #resolve(colour) {
    return this.#style.getPropertyValue(`--${colour}`) || this.#style.getPropertyValue("--muted");
  }
}
