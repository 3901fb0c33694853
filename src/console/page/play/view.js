// Playing the game: joining, the link's sliders, and each frame's drawing.

import { select, setFields, setOptions } from "../dom.js";
import { Ground } from "../ground.js";
import { Controls } from "./controls.js";
import { Hud } from "./hud.js";
import { Session } from "./session.js";
import { Stage } from "./stage.js";

/** @import { Frame } from "./session.js" */

export class PlayView {
  jobs = [{ everyMs: 100, run: () => this.#readMap() }];
  #root = select("#playtest-view", HTMLElement);
  #canvas = select("#stage", HTMLCanvasElement);
  #name = select("#join-name", HTMLInputElement);
  #unit = select("#join-unit", HTMLSelectElement);
  #space = select("#join-space", HTMLSelectElement);
  #showsGhost = select("#show-ghost", HTMLInputElement);
  #sliders = ["rtt", "jitter", "loss"].map((name) => select(`#link-${name}`, HTMLInputElement));
  #stage = new Stage(this.#canvas);
  #hud = new Hud((intent) => this.#session?.play(intent));
  #controls = new Controls(this.#canvas, this.#stage.camera, (intent) => this.#session?.play(intent));
  /** @type {Session | undefined} */
  #session;
  /** @type {{ space: string, version: string, ground: Ground } | undefined} */
  #map;
  /** @type {Frame | undefined} */
  #shownFrame;

  constructor() {
    // Two tabs must not take each other's character.
    this.#name.value = `tester-${Math.floor(1000 + 9000 * Math.random())}`;
    select("#join", HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      this.#join();
    });
    select("#leave", HTMLElement).addEventListener("click", () => this.#end(""));
    for (const slider of this.#sliders) slider.addEventListener("input", () => this.#setLink());
    for (const preset of this.#root.querySelectorAll("button[data-link]")) {
      preset.addEventListener("click", () => {
        preset.getAttribute("data-link")?.split(" ").forEach((value, index) => (this.#sliders[index].value = value));
        this.#setLink();
      });
    }
    this.#setLink();
  }

  leave() {
    this.#controls.release();
  }

  /** @param {import("../api.js").Tables} tables */
  showTables({ units, player_unit, spaces, first_space }) {
    this.#stage.monsterNames = new Set(units.map(({ id, name }) => name ?? id));
    const playable = units.filter((unit) => unit.is_playable || unit.id === player_unit);
    setOptions(this.#unit, playable.map(({ id, name }) => [id, name ?? id]), player_unit);
    setOptions(this.#space, spaces.map((name) => [name, name]), first_space);
  }

  /** @param {number} nowMs */
  draw(nowMs) {
    const frame = this.#session?.frame;
    if (frame && frame !== this.#shownFrame) {
      this.#root.dataset.state = "playing";
      this.#hud.show((this.#shownFrame = frame));
    }
    this.#stage.draw(frame, nowMs, {
      ground: this.#map?.space === frame?.space ? this.#map?.ground : undefined,
      rangeM: frame?.skills[this.#hud.hoveredSlot]?.range_m,
      cursor: this.#controls.cursor,
      showsGhost: this.#showsGhost.checked,
    });
    if (frame) this.#controls.update(nowMs);
  }

  /** Asks for nothing unless the player's space, or the game, has changed. */
  async #readMap() {
    if (!this.#session?.frame) return;
    const { space, version } = this.#session.frame;
    if (space === this.#map?.space && version === this.#map.version) return;
    this.#map = { space, version, ground: await Ground.load(space) };
  }

  #join() {
    this.#end("");
    this.#root.dataset.state = "joining";
    this.#hud.clear();
    this.#canvas.focus();
    const team = select("#join-team", HTMLInputElement).value.trim() || undefined;
    this.#session = new Session(
      { name: this.#name.value.trim(), unit: this.#unit.value, team, space: this.#space.value },
      {
        onOpen: () => this.#setLink(),
        onNotice: (notice) => {
          this.#hud.note(notice);
          if (notice.type === "hit") this.#stage.float(notice);
        },
        onEnd: (why) => this.#end(why),
      },
    );
  }

  /** @param {string} why */
  #end(why) {
    this.#session?.close();
    this.#session = undefined;
    this.#root.dataset.state = "out";
    setFields(this.#root, { ended: why });
  }

  #setLink() {
    const [rtt_ms, jitter_ms, loss_percent] = this.#sliders.map((slider) => slider.valueAsNumber);
    setFields(this.#root, {
      "link-rtt": `${rtt_ms} ms`,
      "link-jitter": `±${jitter_ms} ms`,
      "link-loss": `${loss_percent}%`,
    });
    this.#session?.play({ link: { rtt_ms, jitter_ms, loss_percent } });
  }
}
