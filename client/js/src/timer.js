// A repeating timer that keeps running in a hidden tab.

/**
 * Calls `run` every `intervalMs` until `signal` fires; in a hidden tab, once a second.
 *
 * Chromium runs an interval, or timers that start one another, only once a minute in a tab that has long been hidden.
 * So each timer is started by a message.
 * @param {() => void} run
 * @param {number} intervalMs
 * @param {AbortSignal} signal
 */
export function repeat(run, intervalMs, signal) {
  const { port1: starter, port2: starts } = new MessageChannel();
  starts.onmessage = () =>
    setTimeout(() => {
      if (signal.aborted) return;
      starter.postMessage(undefined);
      run();
    }, intervalMs);
  signal.addEventListener("abort", () => starter.close());
  starter.postMessage(undefined);
}
