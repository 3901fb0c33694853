// Which part of the world a canvas shows. The lab's page inlines it, so it imports nothing.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Bounds In metres. */
/** @typedef {{ widthPx: number, heightPx: number }} Size */
/** @typedef {[x: number, y: number]} Point */

const PX_PER_M_MIN = 0.02;
const PX_PER_M_MAX = 120;
const ZOOM_PER_WHEEL_PX = 0.0015;

export class Camera {
  /** Fits some bounds into the middle of a surface. @param {Bounds} bounds @param {Size} size */
  constructor({ left, top, right, bottom }, size) {
    this.pxPerM = Math.min(size.widthPx / (right - left), size.heightPx / (bottom - top));
    /** @type {Point} */
    this.originPx = [0, 0];
    this.centre([(left + right) / 2, (top + bottom) / 2], size);
  }

  /** @param {Point} place In metres. @returns {Point} In pixels. */
  project([x, y]) {
    return [this.originPx[0] + x * this.pxPerM, this.originPx[1] + y * this.pxPerM];
  }

  /** @param {Point} pixel @returns {Point} In metres. */
  unproject([x, y]) {
    return [(x - this.originPx[0]) / this.pxPerM, (y - this.originPx[1]) / this.pxPerM];
  }

  /** @param {Size} size @returns {Bounds} */
  view({ widthPx, heightPx }) {
    const [[left, top], [right, bottom]] = [this.unproject([0, 0]), this.unproject([widthPx, heightPx])];
    return { left, top, right, bottom };
  }

  /** @param {Point} place @param {Size} size */
  centre(place, { widthPx, heightPx }) {
    this.pin(place, [widthPx / 2, heightPx / 2]);
  }

  /** Pans until a place is at a pixel. @param {Point} place @param {Point} pixel */
  pin([x, y], [pixelX, pixelY]) {
    this.originPx = [pixelX - x * this.pxPerM, pixelY - y * this.pxPerM];
  }

  /**
   * Zooms out as far as a wheel has turned, keeping what is at a pixel there.
   * @param {number} wheelPx @param {Point} pixel
   */
  zoom(wheelPx, pixel) {
    const place = this.unproject(pixel);
    this.pxPerM = Math.min(PX_PER_M_MAX, Math.max(PX_PER_M_MIN, this.pxPerM * Math.exp(-wheelPx * ZOOM_PER_WHEEL_PX)));
    this.pin(place, pixel);
  }
}
