// The world as the server has it: which space is shown, who is selected, and what a click on the map does.

import { api } from "../api.js";
import { isSpokenFor, select, setFields } from "../dom.js";
import { formatPlace, plural } from "../format.js";
import { Ground } from "../ground.js";
import { toast } from "../toast.js";
import { Inspector } from "./inspector.js";
import { Legend } from "./legend.js";
import { LiveMap } from "./map.js";
import { PlayerSearch } from "./search.js";
import { Selection } from "./selection.js";
import { SpaceMenu } from "./spaces.js";
import { Spawner } from "./spawner.js";

/** @import { Space, Status, Tables } from "../api.js" */
/** @import { Point } from "../surface.js" */
/** @typedef {"inspect" | "spawn" | "teleport"} Tool What a click on the map does. */

const PICK_REACH_PX = 12;
/** @type {Record<Tool, string>} */
const HINTS = { inspect: "", spawn: "Click to spawn. Esc stops.", teleport: "Click where it should go. Esc stops." };
const CLOSED_HINT = "This space is closed. It opens, with its monsters, when a player comes.";

export class WorldView {
  jobs = [
    { everyMs: 2000, run: () => this.#readSpaces() },
    { everyMs: 1000, run: () => this.#readSides() },
    { everyMs: 200, run: () => this.#readUnits() },
    { everyMs: 500, run: () => this.#readBarriers() },
    { everyMs: 500, run: () => this.#readSelection() },
    { everyMs: 2000, run: () => this.#search.read() },
  ];
  #root = select("#world-view", HTMLElement);
  #showsCells = select("#show-cells", HTMLInputElement);
  #follows = select("#follow", HTMLInputElement);
  #map = new LiveMap(select("#map", HTMLCanvasElement), {
    onClick: (place) => this.#click(place),
    onPan: () => (this.#follows.checked = false),
  });
  #spaces = new SpaceMenu(() => this.#select(undefined));
  #legend = new Legend(() => this.#shell.hurry());
  #search = new PlayerSearch({ onInput: () => this.#shell.hurry(), onPick: (name) => this.#findPlayer(name) });
  /** Absent while the chosen one is closed. @type {Space | undefined} */
  #space;
  /** The map that is drawn, and whether a save may have changed it. */
  #mapName = "";
  #isMapStale = true;
  #isPaused = false;
  /** @type {Selection | undefined} */
  #selection;
  /** @type {Tool} */
  #tool = "inspect";
  #shell;
  #spawner;
  #inspector;

  /** @param {import("../main.js").Shell} shell */
  constructor(shell) {
    this.#shell = shell;
    this.#spawner = new Spawner(shell);
    this.#inspector = new Inspector(shell, (selection) => this.#select(selection));
    select("#fit", HTMLElement).addEventListener("click", () => this.#map.fit());
    for (const tool of /** @type {const} */ (["spawn", "teleport"])) {
      const toggle = () => this.#take(this.#tool === tool ? "inspect" : tool);
      select(`#${tool}`, HTMLElement).addEventListener("click", toggle);
    }
    addEventListener("keydown", (event) => this.#root.hidden || isSpokenFor(event) || this.#press(event));
  }

  /** @param {URLSearchParams} parameters */
  enter(parameters) {
    const name = parameters.get("space");
    const player = parameters.get("player");
    if (name !== null) {
      this.#spaces.chosen = { name, instance: parameters.get("instance") };
      this.#select(undefined);
    }
    if (player !== null) this.#findPlayer(player);
  }

  forgetRun() {
    const player = this.#selection?.player;
    this.#setSpace(undefined);
    this.#select(player === undefined ? undefined : new Selection(player));
  }

  /** @param {Status} status */
  showStatus({ pace }) {
    this.#isPaused = pace === 0;
  }

  /** @param {Tables} tables */
  showTables(tables) {
    this.#spawner.showTables(tables);
    this.#legend.setRows(tables.units);
    this.#spaces.maps = tables.spaces;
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
    const space = this.#spaces.show(await api.spaces());
    const name = this.#spaces.chosen?.name ?? "";
    if (name !== this.#mapName || this.#isMapStale) {
      this.#map.ground = await Ground.load(name);
      if (name !== this.#mapName && !this.#follows.checked) this.#map.fit();
      this.#mapName = name;
      this.#isMapStale = false;
    }
    this.#setSpace(space);
    this.#updateLink();
  }

  /** @param {Space | undefined} space */
  #setSpace(space) {
    const isAnother = space?.id !== this.#space?.id;
    this.#space = space;
    this.#spawner.setSpace(space?.id);
    this.#take(isAnother ? "inspect" : this.#tool);
    if (!isAnother) return;
    this.#map.clear();
    this.#showSelection();
  }

  async #readSides() {
    if (!this.#legend.isBySide) return;
    this.#legend.setSides(this.#space ? await api.sides(this.#space.id) : { total: 0, sides: [] });
  }

  async #readUnits() {
    if (this.#space) this.#map.showUnits(await api.units(this.#space.id), this.#legend.colouring);
    this.#legend.show(this.#map.crowd);
    setFields(this.#root, { count: this.#space ? plural(this.#map.crowd.count, "unit") : "" });
  }

  async #readBarriers() {
    if (this.#space) this.#map.barriers = await api.barriers(this.#space.id);
  }

  async #readSelection() {
    const selection = this.#selection;
    await selection?.read();
    if (!selection || selection !== this.#selection) return;
    const { unit, player } = selection;
    if (!unit && player === undefined) return this.#select(undefined);
    this.#showSelection();
    if (unit && this.#follows.checked && unit.space_id !== this.#space?.id) {
      this.#spaces.chosen = { name: unit.space, instance: unit.instance };
      this.#shell.hurry();
    }
  }

  /** @param {string} name */
  #findPlayer(name) {
    this.#select(new Selection(name));
    this.#follows.checked = true;
  }

  /** @param {Selection | undefined} selection */
  #select(selection) {
    this.#selection = selection;
    if (!selection) this.#follows.checked = false;
    if (this.#tool === "teleport") this.#take("inspect");
    this.#showSelection();
    this.#shell.hurry();
  }

  #showSelection() {
    const unit = this.#selection?.unit;
    this.#map.marked = unit?.space_id === this.#space?.id ? unit : undefined;
    this.#inspector.show(this.#selection, { isOnMap: Boolean(this.#map.marked) });
  }

  /** The page's address holds only names, so a reload or a bookmark never shows someone else. */
  #updateLink() {
    const { name, instance } = this.#spaces.chosen ?? {};
    const parts = Object.entries({ space: name, instance, player: this.#selection?.player });
    const hash = `#world?${new URLSearchParams(parts.flatMap(([key, value]) => (value ? [[key, value]] : [])))}`;
    if (location.hash.startsWith("#world") && location.hash !== hash) history.replaceState(null, "", hash);
  }

  /** @param {Tool} tool */
  #take(tool) {
    this.#tool = this.#root.dataset.tool = tool;
    for (const other of ["spawn", "teleport"]) select(`#${other}`, HTMLElement).ariaPressed = String(other === tool);
    setFields(this.#root, { hint: this.#space ? HINTS[tool] : CLOSED_HINT });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "/") {
      event.preventDefault();
      this.#search.focus();
    } else if (event.key === "Escape") {
      if (this.#tool === "inspect") this.#select(undefined);
      this.#take("inspect");
    }
  }

  /** @param {Point} at */
  #click(at) {
    const { crowd, camera } = this.#map;
    if (this.#tool === "spawn") {
      void this.#spawner.spawn(at);
    } else if (this.#tool === "teleport") {
      void this.#teleport(at);
      this.#take("inspect");
    } else if (this.#space) {
      const unit = crowd.nearest(at, PICK_REACH_PX / (camera?.pxPerM ?? 1));
      this.#select(unit === undefined ? undefined : new Selection({ space_id: this.#space.id, unit }));
    }
  }

  /** @param {Point} at */
  async #teleport(at) {
    const unit = this.#selection?.unit;
    const outcome = unit && (await this.#shell.act("teleport", { space_id: unit.space_id, unit: unit.id, at }));
    if (!outcome) return;
    const { name, steering } = unit;
    const notes = [];
    if (steering?.is_riding && outcome.units?.length === 2) notes.push(`So was their ${steering.name}.`);
    if (steering) notes.push(`${steering.player} no longer steers the ${steering.name}.`);
    if (this.#isPaused) notes.push("The game is paused, so this shows after a few steps, or when you resume.");
    const who = steering?.is_riding ? steering.player : name;
    toast("good", `${who} was sent to ${formatPlace(at)}`, notes, { topic: "unit" });
  }
}
