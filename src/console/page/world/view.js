// The world as the server has it, and the tools that change it.

import { Refusal, api } from "../api.js";
import { isSpokenFor, select, setFields, setOptions } from "../dom.js";
import { formatPlace, plural } from "../format.js";
import { Ground } from "../ground.js";
import { toast } from "../toast.js";
import { inspect } from "./inspector.js";
import { LiveMap } from "./map.js";

/** @import { Space, Status, Tables, UnitDetail } from "../api.js" */
/** @import { Point } from "../surface.js" */
/** @import { Crowd } from "./crowd.js" */
/** @typedef {"inspect" | "spawn" | "teleport"} Tool What a click on the map does. */

const PICK_REACH_PX = 12;
const TEAM_COLOURS = ["team-0", "team-1", "team-2", "team-3", "team-4", "team-5", "team-6"];
const NOT_FOUND = 404;
/** @type {Record<Tool, string>} */
const HINTS = { inspect: "", spawn: "Click to spawn. Esc stops.", teleport: "Click where it should go. Esc stops." };

export class WorldView {
  jobs = [
    { everyMs: 2000, run: () => this.#readSpaces() },
    { everyMs: 200, run: () => this.#readUnits() },
    { everyMs: 500, run: () => this.#readBarriers() },
    { everyMs: 500, run: () => this.#readInspected() },
  ];
  #root = select("#world-view", HTMLElement);
  #spaceMenu = select("#world-space", HTMLSelectElement);
  #colourBy = select("#colour-by", HTMLSelectElement);
  #showsCells = select("#show-cells", HTMLInputElement);
  #follows = select("#follow", HTMLInputElement);
  #spawnUnit = select("#spawn-unit", HTMLSelectElement);
  #map = new LiveMap(select("#map", HTMLCanvasElement), {
    onClick: (place) => this.#click(place),
    onPan: () => (this.#follows.checked = false),
  });
  /** @type {Space | undefined} */
  #space;
  /** The id of the space that was asked for. */
  #wantedSpace = "";
  #isMapStale = true;
  #isPaused = false;
  /** @type {UnitDetail | undefined} */
  #inspected;
  /** @type {Tool} */
  #tool = "inspect";
  /** @type {Map<number, string>} */
  #rowColours = new Map();
  #shell;

  /** @param {import("../main.js").Shell} shell */
  constructor(shell) {
    this.#shell = shell;
    this.#spaceMenu.addEventListener("change", () => (location.hash = `world?space=${this.#spaceMenu.value}`));
    select("#fit", HTMLElement).addEventListener("click", () => this.#map.fit());
    select("#kick", HTMLElement).addEventListener("click", () => shell.act("kick", { name: this.#inspected?.name }));
    for (const tool of /** @type {const} */ (["spawn", "teleport"])) {
      const toggle = () => this.#take(this.#tool === tool ? "inspect" : tool);
      select(`#${tool}`, HTMLElement).addEventListener("click", toggle);
    }
    addEventListener("keydown", (event) => {
      if (this.#root.hidden || isSpokenFor(event) || event.key !== "Escape") return;
      if (this.#tool === "inspect") this.#mark(undefined);
      this.#take("inspect");
    });
  }

  /** @param {URLSearchParams} parameters */
  enter(parameters) {
    this.#wantedSpace = parameters.get("space") ?? this.#wantedSpace;
    if (parameters.has("space")) this.#mark(parameters.has("unit") ? Number(parameters.get("unit")) : undefined);
  }

  /** @param {Status} status */
  showStatus({ pace }) {
    this.#isPaused = pace === 0;
  }

  /** @param {Tables} tables */
  showTables({ units, player_unit }) {
    setOptions(this.#spawnUnit, units.map(({ id }) => [id, id]), player_unit);
    this.#rowColours = new Map(units.map(({ row, colour }) => [row, colour ?? anyColour(row)]));
    this.#isMapStale = true;
  }

  /** @param {number} nowMs */
  draw(nowMs) {
    const map = this.#map;
    map.draw(nowMs, { showsCells: this.#showsCells.checked, follows: this.#follows.checked });
    const place = map.pointerPx && map.camera?.unproject(map.pointerPx);
    setFields(this.#root, { pointer: place ? formatPlace(place) : "" });
  }

  async #readSpaces() {
    const spaces = await api.spaces();
    const space = spaces.find(({ id }) => String(id) === this.#wantedSpace) ?? spaces.at(0);
    setOptions(this.#spaceMenu, spaces.map((open) => [String(open.id), describeSpace(open)]));
    this.#spaceMenu.value = String(space?.id);
    const isAnotherMap = space?.name !== this.#space?.name;
    if (isAnotherMap || this.#isMapStale) this.#map.ground = space && (await Ground.load(space.name));
    if (isAnotherMap) this.#map.fit();
    if (this.#space && space?.id !== this.#space.id) {
      this.#map.showUnits(new ArrayBuffer(0), () => "");
      // A unit's id means something only in its own space.
      if (String(space?.id) !== this.#wantedSpace) this.#mark(undefined);
    }
    [this.#space, this.#wantedSpace, this.#isMapStale] = [space, String(space?.id), false];
  }

  async #readUnits() {
    if (!this.#space) return setFields(this.#root, { count: "No space is open" });
    /** @type {(crowd: Crowd, index: number) => string} */
    const colourOf =
      this.#colourBy.value === "side"
        ? (crowd, index) => anyColour(crowd.side(index))
        : (crowd, index) => this.#rowColours.get(crowd.row(index)) ?? "muted";
    this.#map.showUnits(await api.units(this.#space.id), colourOf);
    setFields(this.#root, { count: plural(this.#map.crowd.count, "unit") });
  }

  async #readBarriers() {
    this.#map.barriers = this.#space ? await api.barriers(this.#space.id) : [];
  }

  async #readInspected() {
    const { marked } = this.#map;
    if (!marked || !this.#space) return;
    const unit = await api.unit(this.#space.id, marked.id).catch((error) => {
      if (!(error instanceof Refusal && error.status === NOT_FOUND)) throw error;
    });
    if (marked !== this.#map.marked) return;
    if (!unit) return this.#mark(undefined);
    marked.name = unit.name;
    inspect((this.#inspected = unit));
  }

  /** @param {number | undefined} id */
  #mark(id) {
    this.#map.marked = id === undefined ? undefined : { id, name: "" };
    inspect((this.#inspected = undefined));
    if (this.#tool === "teleport") this.#take("inspect");
  }

  /** @param {Tool} tool */
  #take(tool) {
    this.#tool = this.#root.dataset.tool = tool;
    for (const other of ["spawn", "teleport"]) select(`#${other}`, HTMLElement).ariaPressed = String(other === tool);
    setFields(this.#root, { hint: HINTS[tool] });
  }

  /** @param {Point} at */
  #click(at) {
    const { crowd, camera, marked } = this.#map;
    const space_id = this.#space?.id;
    if (this.#tool === "spawn") {
      const team = select("#spawn-team", HTMLInputElement).value.trim() || undefined;
      const count = select("#spawn-count", HTMLInputElement).valueAsNumber || 1;
      void this.#shell.act("spawn", { space_id, unit: this.#spawnUnit.value, at, team, count });
    } else if (this.#tool === "teleport") {
      void this.#teleport({ space_id, unit: marked?.id, at });
      this.#take("inspect");
    } else {
      this.#mark(crowd.nearest(at, PICK_REACH_PX / (camera?.pxPerM ?? 1)));
      this.#shell.hurry();
    }
  }

  /** A player is moved on their own timeline, which stands still in a pause. @param {object} order */
  async #teleport(order) {
    const isPlayer = this.#inspected?.is_player;
    if ((await this.#shell.act("teleport", order)) && isPlayer && this.#isPaused) {
      toast("good", "The game is paused", ["The player will move after a few steps, or when you resume."]);
    }
  }
}

/** @param {number} number */
function anyColour(number) {
  return TEAM_COLOURS[number % TEAM_COLOURS.length];
}

/** @param {Space} space */
function describeSpace({ name, instance, players }) {
  return `${name}${instance === null ? "" : ` (${instance})`} · ${plural(players, "player")}`;
}
