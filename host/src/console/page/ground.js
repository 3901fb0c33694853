// A space's map, as the world and the playtest both draw it.

import { api } from "./api.js";

/** @import { Barrier, Corners, GameMap } from "./api.js" */
/** @import { Bounds, Camera } from "./camera.js" */
/** @import { Surface } from "./surface.js" */

const GRID_M = 4;
const GRID_PX_MIN = 24;
/** With more in view, they are too small to tell from the solid tiles. */
const WALLS_DRAWN_MAX = 4000;
/** Below this, the tiles whose centres a shape covers stand in for it. */
const SHAPES_TILE_PX_MIN = 4;
/** The walls begin with the map's own edge. */
const EDGE_WALLS = 4;
const MARK_LABEL_PX_PER_M_MIN = 3;
/** @type {Record<string, string>} */
const MARK_COLOURS = { start: "good", portal: "portal", gate: "warn", camp: "bad" };

export class Ground {
  /** A pixel a tile, solid where its centre is. @type {OffscreenCanvas | undefined} */
  #centres;
  /** The same, less the tiles that only a shape covers. @type {OffscreenCanvas | undefined} */
  #tiles;
  #tileM;
  /** The solid walls that do not follow the grid. */
  #shapes;
  /** The other walls: thin ones, and the borders of solid tiles. */
  #lines;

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
    this.#tileM = (right - left) / map.size_tiles[0];
    const walls = map.walls.slice(EDGE_WALLS);
    const rings = findRings(walls).filter((ring) => !this.#isHollow(ring));
    const sides = new Set(rings.flat());
    this.#shapes = rings.map((ring) => ({ ring, box: boxOf(ring) }));
    this.#lines = walls.filter((wall) => !sides.has(wall));
  }

  /** @param {Surface} surface @param {Camera} camera @param {Barrier[]} barriers */
  draw(surface, camera, barriers, { showsCamps = true, showsLabels = true } = {}) {
    const { left, top, right, bottom } = this.bounds;
    const corner = camera.project([left, top]);
    /** @type {[number, number]} */
    const size = [(right - left) * camera.pxPerM, (bottom - top) * camera.pxPerM];
    surface.box(corner, size, "floor");
    if (GRID_M * camera.pxPerM >= GRID_PX_MIN) this.drawGrid(surface, camera, GRID_M, "grid");
    const showsShapes = this.#shapes.length > 0 && this.#tileM * camera.pxPerM >= SHAPES_TILE_PX_MIN;
    const tiles = showsShapes
      ? (this.#tiles ??= this.#paintTiles(surface.resolve("rock"), this.#findBorders()))
      : (this.#centres ??= this.#paintTiles(surface.resolve("rock")));
    surface.context.imageSmoothingEnabled = size[0] < tiles.width;
    surface.context.drawImage(tiles, ...corner, ...size);
    if (showsShapes) this.#drawShapes(surface, camera);
    this.#drawWalls(surface, camera);
    this.#drawMarks(surface, camera, { showsCamps, showsLabels });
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

  /** In tiles from the top left. @param {Corners} wall @returns {Corners} */
  #inTiles([x0, y0, x1, y1]) {
    const { left, top } = this.bounds;
    const count = (/** @type {number} */ metres) => Math.round(100 * metres) / Math.round(100 * this.#tileM);
    return [count(x0 - left), count(y0 - top), count(x1 - left), count(y1 - top)];
  }

  /** Whether a ring is a thin wall round free ground, going by the tiles across its middle. @param {Corners[]} ring */
  #isHollow(ring) {
    const [, top, , bottom] = this.#inTiles(boxOf(ring));
    const row = Math.floor((top + bottom) / 2);
    const y = row + 0.5;
    const [enter, leave] = ring
      .map((wall) => this.#inTiles(wall))
      .filter(([, y0, , y1]) => y0 <= y !== y1 <= y)
      .map(([x0, y0, x1, y1]) => Math.max(0, Math.ceil(x0 + ((y - y0) * (x1 - x0)) / (y1 - y0) - 0.5)))
      .sort((a, b) => a - b);
    return enter < leave && this.map.solid[row]?.slice(enter, leave).includes(".");
  }

  /** For each row of tiles, the columns that have a wall on their left. */
  #findBorders() {
    const borders = this.map.solid.map(() => /** @type {Set<number>} */ (new Set()));
    for (const [x0, y0, x1, y1] of this.#lines.map((wall) => this.#inTiles(wall))) {
      if (x0 === x1) for (let y = Math.min(y0, y1); y < Math.max(y0, y1); y++) borders[y]?.add(x0);
    }
    return borders;
  }

  /** @param {string} colour @param {Set<number>[]} [borders] */
  #paintTiles(colour, borders) {
    const tiles = new OffscreenCanvas(...this.map.size_tiles);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (tiles.getContext("2d"));
    context.fillStyle = colour;
    this.map.solid.forEach((row, y) => {
      for (const run of row.matchAll(/#+/g)) {
        let [start, end] = [run.index, run.index + run[0].length];
        // A solid tile has a border with free ground, so what lies before one is only under a shape.
        if (borders && start > 0) while (start < end && !borders[y].has(start)) start++;
        if (borders && end < row.length) while (start < end && !borders[y].has(end)) end--;
        context.fillRect(start, y, end - start, 1);
      }
    });
    return tiles;
  }

  /** @param {Surface} surface @param {Camera} camera */
  #drawShapes(surface, camera) {
    const view = camera.view(surface);
    for (const { ring, box } of this.#shapes) {
      if (!isInView(box, view)) continue;
      const context = surface.begin("rock");
      for (const [x, y] of ring) context.lineTo(...camera.project([x, y]));
      context.fill("evenodd");
    }
  }

  /** @param {Surface} surface @param {Camera} camera */
  #drawWalls(surface, camera) {
    const view = camera.view(surface);
    const context = surface.begin("wall");
    let count = 0;
    for (const wall of this.map.walls) {
      if (!isInView(wall, view)) continue;
      if (++count > WALLS_DRAWN_MAX) return;
      const [x0, y0, x1, y1] = wall;
      context.moveTo(...camera.project([x0, y0]));
      context.lineTo(...camera.project([x1, y1]));
    }
    context.lineWidth = 1;
    context.stroke();
  }

  /** @param {Surface} surface @param {Camera} camera @param {{ showsCamps: boolean, showsLabels: boolean }} options */
  #drawMarks(surface, camera, { showsCamps, showsLabels }) {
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
      if (!showsLabels || camera.pxPerM < MARK_LABEL_PX_PER_M_MIN) continue;
      surface.label(label || kind, [left, top - 10], colour, { align: "left", opacity: 0.7 });
    }
  }
}

/**
 * The runs of walls that come back to where they began. A shape's sides are listed in order, and tiles' borders all
 * run right or down, so only a shape makes one.
 * @param {Corners[]} walls
 */
function findRings(walls) {
  /** @type {Corners[][]} */
  const rings = [];
  /** The walls of the present run, by where they begin. @type {Map<string, number>} */
  const starts = new Map();
  walls.forEach(([x0, y0, x1, y1], index) => {
    if (x0 !== walls[index - 1]?.[2] || y0 !== walls[index - 1][3]) starts.clear();
    const first = starts.set(`${x0} ${y0}`, index).get(`${x1} ${y1}`);
    if (first === undefined) return;
    rings.push(walls.slice(first, index + 1));
    starts.clear();
  });
  return rings;
}

/** @param {Corners[]} ring @returns {Corners} */
function boxOf(ring) {
  return ring.reduce(([left, top, right, bottom], [x, y]) => {
    return [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  }, [Infinity, Infinity, -Infinity, -Infinity]);
}

/** @param {Corners} corners @param {Bounds} view */
function isInView([x0, y0, x1, y1], { left, top, right, bottom }) {
  return Math.max(x0, x1) >= left && Math.min(x0, x1) <= right && Math.max(y0, y1) >= top && Math.min(y0, y1) <= bottom;
}
