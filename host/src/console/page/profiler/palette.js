// Each system's colour. The dearest get the clearest, and none changes while the page is open.

const CLEAR = ["#62a0ff", "#ffa052", "#38cdbd", "#b18cff", "#f27eb2", "#b2d04c", "#f0d264", "#6bd5f7", "#cf9f7c"];
const GOLDEN_ANGLE_DEGREES = 137.5;

/** @type {Map<string, string>} */
const colours = new Map([["unaccounted", "#4a5468"]]);

/** Systems get their colours in the order that they are first asked about. @param {string} system */
export function colourOf(system) {
  const rank = colours.size - 1;
  const colour = colours.get(system) ?? CLEAR[rank] ?? `hsl(${(rank * GOLDEN_ANGLE_DEGREES) % 360} 22% 50%)`;
  colours.set(system, colour);
  return colour;
}
