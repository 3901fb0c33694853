// A space's map, as the world and the playtest both draw it.

import { api } from "./api.js";

/** @import { Barrier, GameMap } from "./api.js" */
/** @import { Bounds, Camera } from "./camera.js" */
/** @import { Surface } from "./surface.js" */

const GRID_M = 4;
const GRID_PX_MIN = 24;
/** With more in view, they are too small to tell from the solid tiles. */
const WALLS_DRAWN_MAX = 4000;
const MARK_LABEL_PX_PER_M_MIN = 3;
/** @type {Record<string, string>} */
const MARK_COLOURS = { start: "good", portal: "portal", gate: "warn", camp: "bad" };

export class Ground {
  /** A pixel a tile. @type {OffscreenCanvas | undefined} */
  #tiles;

  /** @param {string} space */
  static async load(space) {
    return new Ground(await api.map(space));
  }

  /** @param {GameMap} map */
  constructor(map) {
    const [left, top, right, bottom] = map.bounds;
    this.map = map;
    /** @type {Bounds} */
    this.bounds = { left, top, right, bottom };
  }

  /** @param {Surface} surface @param {Camera} camera @param {Barrier[]} barriers */
  draw(surface, camera, barriers, { showsCamps = true } = {}) {
    const { left, top, right, bottom } = this.bounds;
    const corner = camera.project([left, top]);
    /** @type {[number, number]} */
    const size = [(right - left) * camera.pxPerM, (bottom - top) * camera.pxPerM];
    surface.box(corner, size, "floor");
    if (GRID_M * camera.pxPerM >= GRID_PX_MIN) this.drawGrid(surface, camera, GRID_M, "grid");
    this.#tiles ??= this.#paintTiles(surface.resolve("rock"));
    surface.context.imageSmoothingEnabled = size[0] < this.#tiles.width;
    surface.context.drawImage(this.#tiles, ...corner, ...size);
    this.#drawWalls(surface, camera);
    this.#drawMarks(surface, camera, showsCamps);
    for (const { from, to, radius_m } of barriers) {
      const widthPx = Math.max(2, 2 * radius_m * camera.pxPerM);
      surface.line([camera.project(from), camera.project(to)], "barrier", { widthPx, opacity: 0.8 });
    }
  }

  /** @param {Surface} surface @param {Camera} camera @param {number} stepM @param {string} colour */
  drawGrid(surface, camera, stepM, colour) {
    const [left, top] = camera.project([this.bounds.left, this.bounds.top]);
    const [right, bottom] = camera.project([this.bounds.right, this.bounds.bottom]);
    const stepPx = stepM * camera.pxPerM;
    const context = surface.begin(colour);
    const [endX, endY] = [Math.min(right, surface.widthPx), Math.min(bottom, surface.heightPx)];
    const [startX, startY] = [Math.max(left, 0), Math.max(top, 0)];
    for (let x = Math.max(left, left % stepPx); x < endX; x += stepPx) context.fillRect(x, startY, 1, endY - startY);
    for (let y = Math.max(top, top % stepPx); y < endY; y += stepPx) context.fillRect(startX, y, endX - startX, 1);
  }

  /** @param {string} colour */
  #paintTiles(colour) {
    const tiles = new OffscreenCanvas(...this.map.size_tiles);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (tiles.getContext("2d"));
    context.fillStyle = colour;
    this.map.solid.forEach((row, y) => {
      for (const run of row.matchAll(/#+/g)) context.fillRect(run.index, y, run[0].length, 1);
    });
    return tiles;
  }

  /** @param {Surface} surface @param {Camera} camera */
  #drawWalls(surface, camera) {
    const { left, top, right, bottom } = camera.view(surface);
    const context = surface.begin("wall");
    let count = 0;
    for (const [x0, y0, x1, y1] of this.map.walls) {
      if (Math.max(x0, x1) < left || Math.min(x0, x1) > right) continue;
      if (Math.max(y0, y1) < top || Math.min(y0, y1) > bottom) continue;
      if (++count > WALLS_DRAWN_MAX) return;
      context.moveTo(...camera.project([x0, y0]));
      context.lineTo(...camera.project([x1, y1]));
    }
    context.lineWidth = 1;
    context.stroke();
  }

  /** @param {Surface} surface @param {Camera} camera @param {boolean} showsCamps */
  #drawMarks(surface, camera, showsCamps) {
    for (const { class: kind, label, box: [x0, y0, x1, y1] } of this.map.marks) {
      if (kind === "camp" && !showsCamps) continue;
      const colour = MARK_COLOURS[kind] ?? "muted";
      const [[left, top], [right, bottom]] = [camera.project([x0, y0]), camera.project([x1, y1])];
      // A mark may be a point.
      const context = surface.begin(colour, 0.03);
      context.roundRect(left - 2, top - 2, right - left + 4, bottom - top + 4, 3);
      context.fill();
      context.globalAlpha = 0.4;
      context.lineWidth = 1;
      context.stroke();
      if (camera.pxPerM < MARK_LABEL_PX_PER_M_MIN) continue;
      surface.label(label || kind, [left, top - 10], colour, { align: "left", opacity: 0.7 });
    }
  }
}
