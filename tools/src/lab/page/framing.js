// Which part of the world the panels show.
/* exported frameAction */

const CAMERA_MARGIN_M_MIN = 2.5;
/** Leaves room for the names at the edge of a wide scene. */
const CAMERA_MARGIN_SHARE = 0.2;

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
  const [least, greatest] = [sorted.at(0) ?? 0, sorted.at(-1) ?? 0];
  const marginM = Math.max(CAMERA_MARGIN_M_MIN, CAMERA_MARGIN_SHARE * (greatest - least));
  return [least - marginM, greatest + marginM];
}
