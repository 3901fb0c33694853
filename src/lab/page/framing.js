// Which part of the world the panels show.
/* exported frameAction */

const CAMERA_MARGIN_M = 2.5;

/**
 * Everywhere that an actor, or a unit named in an event, is seen in any view.
 * @param {Recording} recording @returns {Bounds}
 */
function frameAction({ views, actors, server }) {
  const involved = new Set([...actors.keys(), ...server.events.flatMap(({ from, to }) => [from, to])]);
  const places = views
    .flatMap((view) => view.lines)
    .flatMap((line) => Object.entries(line.units))
    .filter(([name]) => involved.has(name))
    .map(([, unit]) => unit.at);
  const [left, right] = extent(places.map(([x]) => x));
  const [top, bottom] = extent(places.map(([, y]) => y));
  return { left, top, right, bottom };
}

/** @param {number[]} metres */
function extent(metres) {
  const sorted = Float64Array.from(metres).sort();
  return [(sorted.at(0) ?? 0) - CAMERA_MARGIN_M, (sorted.at(-1) ?? 0) + CAMERA_MARGIN_M];
}
