// Numbers as people read them.

/** Three decimals below one, and fewer above. @param {number} ms */
export function formatMs(ms) {
  return ms.toFixed(ms < 1 ? 3 : ms < 100 ? 2 : 0);
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString("en", { maximumFractionDigits: count < 100 ? 1 : 0 });
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  if (bytes < 1e3) return `${formatCount(bytes)} B`;
  return bytes < 1e6 ? `${formatCount(bytes / 1e3)} kB` : `${formatCount(bytes / 1e6)} MB`;
}

/** @param {number} share */
export function formatShare(share) {
  return `${(100 * (share || 0)).toFixed(share < 0.1 ? 2 : 1)}%`;
}

/** @param {number} seconds */
export function formatAgo(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s ago`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min ago` : `${Math.round(seconds / 3600)} h ago`;
}

/** @param {[number, number]} place */
export function formatPlace([x, y]) {
  return `${x.toFixed(1)}, ${y.toFixed(1)}`;
}

/** @param {string} space @param {string | null} instance */
export function formatAddress(space, instance) {
  return instance === null ? space : `${space} (${instance})`;
}

/** @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {{ name: string, stacks: number, left_ms: number | null }} buff */
export function describeBuff({ name, stacks, left_ms }) {
  const left = left_ms !== null && `${(left_ms / 1000).toFixed(1)} s`;
  return [name, stacks > 1 && `×${stacks}`, left].filter(Boolean).join(" ");
}
