// Every unit of a space, gliding between two answers from the server. Columns of numbers keep 10,000 of them cheap.

/** @import { Bounds } from "../camera.js" */
/** @import { Point } from "../surface.js" */

const RECORD_BYTES = 20;
export const FLAGS = { player: 1, dead: 2, hidden: 4, asleep: 8 };
/** A unit that has gone further between two answers has jumped. */
const GLIDE_M_MAX = 12;
const GLIDE_MS_MAX = 600;
/** Gliding a little longer than the last gap, units do not halt when the next answer is a little late. */
const GLIDE_SHARE_OF_GAP = 1.15;

export class Crowd {
  /** Indexes by id. @type {Map<number, number>} */
  indexes = new Map();
  #records;
  #from;
  #to;
  #arrivedMs;
  #glideMs;

  /** @param {ArrayBuffer} bytes @param {number} nowMs @param {Crowd} [before] */
  constructor(bytes = new ArrayBuffer(0), nowMs = 0, before) {
    this.count = Math.floor(bytes.byteLength / RECORD_BYTES);
    this.#records = new DataView(bytes);
    this.#arrivedMs = nowMs;
    /** @type {number} */
    const gapMs = before ? nowMs - before.#arrivedMs : 0;
    this.#glideMs = Math.min(GLIDE_MS_MAX, 1 + gapMs * GLIDE_SHARE_OF_GAP);
    this.#to = new Float32Array(2 * this.count);
    this.#from = new Float32Array(2 * this.count);
    for (let index = 0; index < this.count; index++) {
      const x = this.#records.getInt32(index * RECORD_BYTES + 4, true) / 100;
      const y = this.#records.getInt32(index * RECORD_BYTES + 8, true) / 100;
      const [oldX, oldY] = before?.placeOf(this.id(index)) ?? [x, y];
      const glides = Math.abs(x - oldX) + Math.abs(y - oldY) < GLIDE_M_MAX;
      this.#to.set([x, y], 2 * index);
      this.#from.set(glides ? [oldX, oldY] : [x, y], 2 * index);
      this.indexes.set(this.id(index), index);
    }
    /** The x and y of each, in metres, as they are drawn. @type {Float32Array} */
    this.places = this.#from.slice();
  }

  /** @param {number} nowMs */
  advance(nowMs) {
    const share = Math.min(1, Math.max(0, (nowMs - this.#arrivedMs) / this.#glideMs));
    const [places, from, to] = [this.places, this.#from, this.#to];
    for (let index = 0; index < places.length; index++) places[index] = from[index] + (to[index] - from[index]) * share;
  }

  /** @param {number} index */
  id(index) {
    return this.#records.getUint32(index * RECORD_BYTES, true);
  }

  /** @param {number} index */
  row(index) {
    return this.#records.getUint16(index * RECORD_BYTES + 12, true);
  }

  /** @param {number} index */
  radiusM(index) {
    return this.#records.getUint16(index * RECORD_BYTES + 14, true) / 100;
  }

  /** From 0 to 1. @param {number} index */
  health(index) {
    return this.#records.getUint8(index * RECORD_BYTES + 16) / 255;
  }

  /** @param {number} index */
  flags(index) {
    return this.#records.getUint8(index * RECORD_BYTES + 17);
  }

  /** @param {number} index */
  side(index) {
    return this.#records.getUint16(index * RECORD_BYTES + 18, true);
  }

  /** @param {number} id @returns {Point | undefined} */
  placeOf(id) {
    const index = this.indexes.get(id);
    return index === undefined ? undefined : [this.places[2 * index], this.places[2 * index + 1]];
  }

  /**
   * The id of the unit whose centre is nearest to a place, of those whose edge is within reach. A rider and a mount
   * have one centre, and then it is the rider.
   * @param {Point} place @param {number} reachM
   */
  nearest([x, y], reachM) {
    let nearest;
    let nearestM = Infinity;
    for (let index = 0; index < this.count; index++) {
      const awayM = Math.hypot(this.places[2 * index] - x, this.places[2 * index + 1] - y);
      const isNearer = awayM < nearestM || (awayM === nearestM && this.flags(index) & FLAGS.player);
      if (isNearer && awayM - this.radiusM(index) < reachM) [nearest, nearestM] = [this.id(index), awayM];
    }
    return nearest;
  }

  /** The interest cells that hold anyone. @param {Bounds} bounds @param {number} cellM */
  loads({ left, top, right }, cellM) {
    const columns = Math.ceil((right - left) / cellM) + 1;
    /** @type {Map<number, { corner: Point, count: number }>} */
    const cells = new Map();
    for (let index = 0; index < this.count; index++) {
      const column = Math.floor((this.#to[2 * index] - left) / cellM);
      const row = Math.floor((this.#to[2 * index + 1] - top) / cellM);
      const key = row * columns + column;
      const cell = cells.get(key) ?? { corner: [left + column * cellM, top + row * cellM], count: 0 };
      cell.count++;
      cells.set(key, cell);
    }
    return [...cells.values()];
  }
}
