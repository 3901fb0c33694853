// The live map: drawing it, and panning and zooming it.

import { Camera } from "../camera.js";
import { isSpokenFor } from "../dom.js";
import { Surface } from "../surface.js";
import { Crowd, FLAGS } from "./crowd.js";

/** @import { Barrier } from "../api.js" */
/** @import { Ground } from "../ground.js" */
/** @import { Colour, Point } from "../surface.js" */

const FIT_MARGIN = 0.03;
const CLICK_SLACK_PX = 4;
const KEY_PAN_PX = 80;
const KEY_ZOOM_PX = 200;
const UNIT_PX_MIN = 1.25;
/** A small crowd is drawn larger than life, so that it can be found on a large map. */
const FEW_UNITS = { count: 500, radiusPx: 3 };
/** With more in view they are squares, which cost a tenth of what discs do. */
const DISCS_MAX = 1500;
const HEALTH_BAR_PX_PER_M_MIN = 12;
const CELL_LABEL_PX_MIN = 48;
const CELL_GRID_PX_MIN = 8;
/** A cell is not shaded as full with fewer, however empty the rest are. */
const FULL_CELL_UNITS_MIN = 25;
const FULL_CELL_OPACITY = 0.22;
const UNSEEN = FLAGS.dead | FLAGS.hidden | FLAGS.asleep;
/** @type {Record<string, Point>} */
const PAN_KEYS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class LiveMap {
  /** @type {Ground | undefined} */
  ground;
  /** @type {Camera | undefined} */
  camera;
  crowd = new Crowd();
  /** @type {Barrier[]} */
  barriers = [];
  /** @type {{ id: number, name: string } | undefined} */
  marked;
  /** @type {Point | undefined} */
  pointerPx;
  /**
   * Units that are drawn alike, so that the paint changes seldom.
   * @type {{ colour: Colour, isFaint: boolean, isPlayer: boolean, indexes: number[] }[]}
   */
  #batches = [];
  /** @type {{ corner: Point, count: number }[]} */
  #loads = [];
  #canvas;
  #onPan;

  /** @param {HTMLCanvasElement} canvas @param {{ onClick: (place: Point) => void, onPan: () => void }} listeners */
  constructor(canvas, { onClick, onPan }) {
    this.#canvas = canvas;
    this.#onPan = onPan;
    /** @type {{ pixel: Point, place: Point, hasMoved: boolean } | undefined} */
    let grip;
    canvas.addEventListener("pointerdown", ({ offsetX, offsetY, pointerId, button }) => {
      if (!this.camera || button !== 0) return;
      grip = { pixel: [offsetX, offsetY], place: this.camera.unproject([offsetX, offsetY]), hasMoved: false };
      canvas.setPointerCapture(pointerId);
    });
    canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
      this.pointerPx = [offsetX, offsetY];
      if (!grip) return;
      grip.hasMoved ||= Math.hypot(offsetX - grip.pixel[0], offsetY - grip.pixel[1]) > CLICK_SLACK_PX;
      if (!grip.hasMoved) return;
      this.camera?.pin(grip.place, this.pointerPx);
      onPan();
    });
    canvas.addEventListener("pointerup", () => grip?.hasMoved === false && onClick(grip.place));
    canvas.addEventListener("lostpointercapture", () => (grip = undefined));
    canvas.addEventListener("pointerleave", () => (this.pointerPx = undefined));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.camera?.zoom(event.deltaY, [event.offsetX, event.offsetY]);
    });
    addEventListener("keydown", (event) => canvas.checkVisibility() && !isSpokenFor(event) && this.#press(event.key));
  }

  /** Shows the whole map in the next frame. */
  fit() {
    this.camera = undefined;
    this.#onPan();
  }

  /** Empties it of all but the ground. */
  clear() {
    this.showUnits(new ArrayBuffer(0), () => "");
    this.barriers = [];
  }

  /** @param {ArrayBuffer} bytes @param {(crowd: Crowd, index: number) => Colour} colourOf */
  showUnits(bytes, colourOf) {
    const crowd = (this.crowd = new Crowd(bytes, performance.now(), this.crowd));
    const batches = new Map();
    for (let index = 0; index < crowd.count; index++) {
      const [colour, isFaint] = [colourOf(crowd, index), (crowd.flags(index) & UNSEEN) !== 0];
      const isPlayer = (crowd.flags(index) & FLAGS.player) !== 0;
      const key = `${colour} ${isFaint} ${isPlayer}`;
      if (!batches.has(key)) batches.set(key, { colour, isFaint, isPlayer, indexes: [] });
      batches.get(key).indexes.push(index);
    }
    // Players come last, so that no mount hides its rider.
    this.#batches = [...batches.values()].sort((a, b) => a.isPlayer - b.isPlayer);
    this.#loads = this.ground ? crowd.loads(this.ground.bounds, this.ground.map.cell_m) : [];
  }

  /** @param {number} nowMs @param {{ showsCells: boolean, follows: boolean }} options */
  draw(nowMs, { showsCells, follows }) {
    const { ground, crowd, marked } = this;
    const surface = new Surface(this.#canvas);
    if (!ground) return;
    const { left, top, right, bottom } = ground.bounds;
    const margin = FIT_MARGIN * (bottom - top);
    const framed = { left: left - margin, top: top - margin, right: right + margin, bottom: bottom + margin };
    this.camera ??= new Camera(framed, surface);
    crowd.advance(nowMs);
    const markedAt = marked && crowd.placeOf(marked.id);
    if (markedAt && follows) this.camera.centre(markedAt, surface);
    ground.draw(surface, this.camera, this.barriers);
    if (showsCells) this.#drawCells(surface, this.camera, ground);
    this.#drawUnits(surface, this.camera);
    if (markedAt) {
      const [x, y] = this.camera.project(markedAt);
      const radiusPx = crowd.radiusM(crowd.indexes.get(marked.id) ?? 0) * this.camera.pxPerM + 6;
      surface.ring([x, y], radiusPx, "ink", { widthPx: 1.5 });
      surface.label(marked.name, [x, y + radiusPx + 10], "ink", { bold: true });
    }
  }

  /** @param {string} key */
  #press(key) {
    const { camera } = this;
    const zoomPx = { "+": -KEY_ZOOM_PX, "=": -KEY_ZOOM_PX, "-": KEY_ZOOM_PX }[key];
    const [dx, dy] = PAN_KEYS[key] ?? [0, 0];
    if (zoomPx) camera?.zoom(zoomPx, [this.#canvas.clientWidth / 2, this.#canvas.clientHeight / 2]);
    camera?.pin(camera.unproject([0, 0]), [dx * KEY_PAN_PX, dy * KEY_PAN_PX]);
    if (dx || dy) this.#onPan();
    if (key === "f") this.fit();
  }

  /** @param {Surface} surface @param {Camera} camera @param {Ground} ground */
  #drawCells(surface, camera, ground) {
    const sidePx = ground.map.cell_m * camera.pxPerM;
    const [right, bottom] = camera.project([ground.bounds.right, ground.bounds.bottom]);
    const fullCount = this.#loads.reduce((most, { count }) => Math.max(most, count), FULL_CELL_UNITS_MIN);
    if (sidePx >= CELL_GRID_PX_MIN) ground.drawGrid(surface, camera, ground.map.cell_m, "border");
    for (const { corner, count } of this.#loads) {
      const [x, y] = camera.project(corner);
      if (x < -sidePx || y < -sidePx || x > surface.widthPx || y > surface.heightPx) continue;
      const opacity = (FULL_CELL_OPACITY * count) / fullCount;
      surface.box([x, y], [Math.min(sidePx, right - x), Math.min(sidePx, bottom - y)], "portal", { opacity });
      if (sidePx >= CELL_LABEL_PX_MIN) surface.label(String(count), [x + 6, y + 12], "portal", { align: "left" });
    }
  }

  /** @param {Surface} surface @param {Camera} camera */
  #drawUnits(surface, camera) {
    const { crowd } = this;
    const { places } = crowd;
    const { pxPerM, originPx: [originX, originY] } = camera;
    const { left, top, right, bottom } = camera.view(surface);
    const isInView = (/** @type {number} */ index) => {
      const [x, y, radiusM] = [places[2 * index], places[2 * index + 1], crowd.radiusM(index)];
      return x + radiusM > left && x - radiusM < right && y + radiusM > top && y - radiusM < bottom;
    };
    const batches = this.#batches.map((batch) => ({ ...batch, indexes: batch.indexes.filter(isInView) }));
    const areDiscs = batches.reduce((count, { indexes }) => count + indexes.length, 0) <= DISCS_MAX;
    const leastPx = crowd.count <= FEW_UNITS.count ? FEW_UNITS.radiusPx : UNIT_PX_MIN;
    for (const { colour, isFaint, indexes } of batches) {
      const context = surface.begin(colour, isFaint ? 0.3 : 1);
      for (const index of indexes) {
        const x = originX + places[2 * index] * pxPerM;
        const y = originY + places[2 * index + 1] * pxPerM;
        const radiusPx = Math.max(leastPx, crowd.radiusM(index) * pxPerM);
        if (areDiscs) {
          context.beginPath();
          context.arc(x, y, radiusPx, 0, 2 * Math.PI);
          context.fill();
        } else {
          context.fillRect(x - radiusPx, y - radiusPx, 2 * radiusPx, 2 * radiusPx);
        }
      }
    }
    if (areDiscs && pxPerM >= HEALTH_BAR_PX_PER_M_MIN) {
      for (const index of batches.flatMap(({ indexes }) => indexes)) this.#drawHealth(surface, camera, index);
    }
  }

  /** @param {Surface} surface @param {Camera} camera @param {number} index */
  #drawHealth(surface, camera, index) {
    const { crowd } = this;
    if (crowd.health(index) === 1) return;
    const [x, y] = camera.project([crowd.places[2 * index], crowd.places[2 * index + 1] - crowd.radiusM(index)]);
    surface.box([x - 10, y - 6], [20, 3], "border");
    surface.box([x - 10, y - 6], [20 * crowd.health(index), 3], "good");
  }
}
