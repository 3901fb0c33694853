// The moment that every panel shows, and how it moves.
/* exported Playback */

/** Fires `change` when the tick changes, and when play starts or stops. */
class Playback extends EventTarget {
  tick = 0;
  speed = 1;
  playing = false;
  #frameRequest = 0;

  /** @param {Recording} recording */
  constructor({ ticksMs, run }) {
    super();
    this.ticksMs = ticksMs;
    this.tickMs = run.tick_ms;
    this.lastTick = Math.max(0, ticksMs.length - 1);
  }

  get ms() {
    return this.ticksMs[this.tick] ?? 0;
  }

  /** Pauses at a tick. @param {number} tick */
  seek(tick) {
    cancelAnimationFrame(this.#frameRequest);
    this.playing = false;
    this.#show(Math.max(0, Math.min(tick, this.lastTick)));
  }

  /** Pauses at the first tick that shows what happened at `ms`. @param {number} ms */
  seekMs(ms) {
    this.seek(this.ticksMs.findLastIndex((tickMs) => tickMs < ms) + 1);
  }

  /** @param {number} ticks */
  step(ticks) {
    this.seek(this.tick + ticks);
  }

  toggle() {
    if (this.playing) this.seek(this.tick);
    else this.#play();
  }

  #play() {
    this.playing = true;
    this.#show(this.tick === this.lastTick ? 0 : this.tick);
    let position = this.tick;
    let previousMs = performance.now();
    const advance = () => {
      const nowMs = performance.now();
      position += ((nowMs - previousMs) * this.speed) / this.tickMs;
      previousMs = nowMs;
      if (position >= this.lastTick) return this.seek(this.lastTick);
      if (Math.floor(position) !== this.tick) this.#show(Math.floor(position));
      this.#frameRequest = requestAnimationFrame(advance);
    };
    this.#frameRequest = requestAnimationFrame(advance);
  }

  /** @param {number} tick */
  #show(tick) {
    this.tick = tick;
    this.dispatchEvent(new Event("change"));
  }
}
