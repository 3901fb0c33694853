// Numbers and events as people read them.
/* exported formatDistance, formatTime, describeEvent */

/** @param {number} metres */
function formatDistance(metres) {
  if (metres >= 1) return `${metres.toFixed(2)} m`;
  return metres >= 0.001 ? `${Number((metres * 100).toFixed(1))} cm` : "< 1 mm";
}

/** @param {number} ms */
function formatTime(ms) {
  return `${(ms / 1000).toFixed(3)} s`;
}

/** @param {GameEvent} event */
function describeEvent({ type, from, to, skill, buff, amount, absorbed, detail }) {
  const shielded = absorbed && `(${absorbed.toLocaleString("en")} absorbed)`;
  const what = [type, skill, buff, amount?.toLocaleString("en"), shielded].filter(Boolean).join(" ");
  const who = [from, to].filter(Boolean).join(" → ");
  return [what, who, detail].filter(Boolean).join(" · ");
}
