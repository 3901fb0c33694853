// Drawing on a canvas in CSS pixels and the style sheet's colours. The lab's page inlines it, so it imports nothing.

/** @typedef {[x: number, y: number]} Point */
/** @typedef {string} Colour The name of a custom property in the style sheet, without its dashes, or a CSS colour. */

/** A canvas, cleared and made as sharp as the screen, for one drawing. */
export class Surface {
  #style;
  /** @type {Map<Colour, string>} */
  #resolved = new Map();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.widthPx = canvas.clientWidth;
    this.heightPx = canvas.clientHeight;
    const [width, height] = [this.widthPx, this.heightPx].map((px) => Math.round(px * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#style = getComputedStyle(canvas);
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.reset();
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.lineCap = this.context.lineJoin = "round";
    this.context.textBaseline = "middle";
  }

  /** @param {Point[]} points @param {Colour} colour */
  line(points, colour, { widthPx = 1, opacity = 1, dashed = false } = {}) {
    const context = this.begin(colour, opacity);
    for (const point of points) context.lineTo(...point);
    this.#stroke(widthPx, dashed);
  }

  /** @param {Point} centre @param {number} radiusPx @param {Colour} colour */
  ring(centre, radiusPx, colour, { widthPx = 1, opacity = 1, dashed = false } = {}) {
    this.begin(colour, opacity).arc(...centre, radiusPx, 0, 2 * Math.PI);
    this.#stroke(widthPx, dashed);
  }

  /** @param {Point} centre @param {number} radiusPx @param {Colour} colour */
  disc(centre, radiusPx, colour, { opacity = 1 } = {}) {
    const context = this.begin(colour, opacity);
    context.arc(...centre, radiusPx, 0, 2 * Math.PI);
    context.fill();
  }

  /** @param {Point} centre @param {number} radiusPx @param {Colour} colour */
  diamond([x, y], radiusPx, colour) {
    const context = this.begin(colour, 1);
    for (const [dx, dy] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) context.lineTo(x + dx * radiusPx, y + dy * radiusPx);
    context.fill();
  }

  /** @param {Point} topLeft @param {Point} size @param {Colour} colour */
  box([x, y], [width, height], colour, { opacity = 1 } = {}) {
    this.begin(colour, opacity).fillRect(x, y, width, height);
  }

  /** @param {string} text @param {Point} at @param {Colour} colour */
  label(text, at, colour, { bold = false, align = "center", sizePx = 11, opacity = 1 } = {}) {
    const context = this.begin(colour, opacity);
    context.font = `${bold ? 700 : 400} ${sizePx}px system-ui, sans-serif`;
    context.textAlign = /** @type {CanvasTextAlign} */ (align);
    // A halo keeps it legible over whatever it crosses.
    context.strokeStyle = this.resolve("floor");
    context.lineWidth = 3;
    context.strokeText(text, ...at);
    context.fillText(text, ...at);
  }

  /** Starts a path. @param {Colour} colour */
  begin(colour, opacity = 1) {
    const context = this.context;
    context.fillStyle = context.strokeStyle = this.resolve(colour);
    context.globalAlpha = opacity;
    context.setLineDash([]);
    context.beginPath();
    return context;
  }

  /** @param {number} widthPx @param {boolean} dashed */
  #stroke(widthPx, dashed) {
    this.context.lineWidth = widthPx;
    if (dashed) this.context.setLineDash([3, 4]);
    this.context.stroke();
  }

  /** What is no colour at all is drawn muted. @param {Colour} colour */
  resolve(colour) {
    const resolved =
      this.#resolved.get(colour) ||
      this.#style.getPropertyValue(`--${colour}`) ||
      (CSS.supports("color", colour) ? colour : this.#style.getPropertyValue("--muted"));
    this.#resolved.set(colour, resolved);
    return resolved;
  }
}
