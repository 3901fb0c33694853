// Slows the page's timers as Chromium does in a tab that has been hidden for five minutes. A test cannot hide one.
const realSetTimeout = setTimeout;

/** Waits by the real clock. */
export const sleep = (ms) => new Promise((resolve) => realSetTimeout(resolve, ms));

/**
 * A timer then waits a second or, at the end of a chain of timers that started one another, a minute.
 * Gives the function that sets how long such a chain is.
 */
export function throttleTimers() {
  let chainMax = Infinity;
  let runningChain = 0;
  let lastId = 0;
  const live = new Set();
  const start = (id, run, ms, repeats) => {
    const chain = runningChain + 1;
    const fire = () => {
      if (!live.has(id)) return;
      runningChain = chain;
      run();
      if (repeats) start(id, run, ms, repeats);
      runningChain = 0;
    };
    realSetTimeout(fire, Math.max(ms, chain < chainMax ? 0 : 60_000, chainMax === Infinity ? 0 : 1000));
    live.add(id);
    return id;
  };
  globalThis.setTimeout = (run, ms = 0) => start(++lastId, run, ms, false);
  globalThis.setInterval = (run, ms = 0) => start(++lastId, run, ms, true);
  globalThis.clearTimeout = globalThis.clearInterval = (id) => live.delete(id);
  return (length) => (chainMax = length);
}
