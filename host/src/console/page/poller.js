// Asking the server again and again: one job at a time, and none while the tab is hidden.

/** @typedef {{ everyMs: number, run: () => Promise<unknown> }} Job */

export class Poller {
  /** @type {Map<Job, number>} */
  #dueAtMs = new Map();
  #wake = () => {};

  /** @param {(error: unknown) => void} onFailure */
  constructor(onFailure) {
    document.addEventListener("visibilitychange", () => this.#wake());
    void this.#loop(onFailure);
  }

  /** Replaces the jobs, and runs them in order as soon as it can. @param {Job[]} jobs */
  schedule(jobs) {
    this.#dueAtMs = new Map(jobs.map((job) => [job, 0]));
    this.#wake();
  }

  /** Makes every job due. */
  hurry() {
    this.schedule([...this.#dueAtMs.keys()]);
  }

  /** @param {(error: unknown) => void} onFailure */
  async #loop(onFailure) {
    for (;;) {
      const next = document.hidden ? undefined : [...this.#dueAtMs].sort((a, b) => a[1] - b[1])[0];
      if (next && next[1] <= performance.now()) {
        this.#dueAtMs.set(next[0], performance.now() + next[0].everyMs);
        await next[0].run().catch(onFailure);
      } else {
        await new Promise((resolve) => {
          this.#wake = () => resolve(undefined);
          if (next) setTimeout(resolve, Math.ceil(next[1] - performance.now()));
        });
      }
    }
  }
}
