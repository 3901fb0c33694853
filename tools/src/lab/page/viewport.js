// Zooming and panning. All panels move together, so that their views can be compared.
/* exported SharedViewport */

const VIEWPORT_SIDE_M = { min: 1, max: 20_000 };
const VIEWPORT_ZOOM_PER_WHEEL_PX = 0.002;

/** Fires `change` when its bounds do. */
class SharedViewport extends EventTarget {
  #whole;

  /** @param {Bounds} whole What it shows at first. */
  constructor(whole) {
    super();
    this.bounds = this.#whole = whole;
  }

  reset() {
    this.#show(this.#whole);
  }

  /** @param {number} factor Above 1 zooms in. @param {Point} [place] What stays where it is; by default the middle. */
  zoom(factor, place) {
    const { left, top, right, bottom } = this.bounds;
    const [x, y] = place ?? [(left + right) / 2, (top + bottom) / 2];
    const sideM = Math.max(right - left, bottom - top);
    const scale = Math.min(VIEWPORT_SIDE_M.max, Math.max(VIEWPORT_SIDE_M.min, sideM / factor)) / sideM;
    const scaled = (/** @type {number} */ edge, /** @type {number} */ fixed) => fixed + (edge - fixed) * scale;
    this.#show({ left: scaled(left, x), top: scaled(top, y), right: scaled(right, x), bottom: scaled(bottom, y) });
  }

  /** Has the wheel zoom over a canvas, a drag pan it, and a double click reset it. @param {HTMLCanvasElement} canvas */
  bind(canvas) {
    /** @param {MouseEvent} event */
    const placeOf = ({ offsetX, offsetY }) => {
      const size = { widthPx: canvas.clientWidth, heightPx: canvas.clientHeight };
      return new Camera(this.bounds, size).unproject([offsetX, offsetY]);
    };
    /** @type {Point} */
    let grabbed = [0, 0];
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * VIEWPORT_ZOOM_PER_WHEEL_PX), placeOf(event));
    });
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      grabbed = placeOf(event);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      const [x, y] = placeOf(event);
      this.#pan(grabbed[0] - x, grabbed[1] - y);
    });
    canvas.addEventListener("dblclick", () => this.reset());
  }

  /** @param {number} rightM @param {number} downM */
  #pan(rightM, downM) {
    const { left, top, right, bottom } = this.bounds;
    this.#show({ left: left + rightM, top: top + downM, right: right + rightM, bottom: bottom + downM });
  }

  /** @param {Bounds} bounds */
  #show(bounds) {
    this.bounds = bounds;
    this.dispatchEvent(new Event("change"));
  }
}
