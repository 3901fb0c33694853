// Playing the game: the session, the link's sliders, and each frame's drawing.

import { select, setFields } from "../dom.js";
import { Ground } from "../ground.js";
import { ChatBox } from "./chat-box.js";
import { Controls } from "./controls.js";
import { Hud } from "./hud.js";
import { JoinForm } from "./join-form.js";
import { Log } from "./log.js";
import { Minimap } from "./minimap.js";
import { PartyList } from "./party.js";
import { Session } from "./session.js";
import { SkillBar } from "./skill-bar.js";
import { Stage } from "./stage.js";

/** @import { Frame, Intent, Join, Notice } from "./session.js" */

export class PlayView {
  jobs = [{ everyMs: 100, run: () => this.#readMap() }];
  /** @param {Intent} intent */
  #play = (intent) => this.#session?.play(intent);
  #root = select("#playtest-view", HTMLElement);
  #canvas = select("#stage", HTMLCanvasElement);
  #showsGhost = select("#show-ghost", HTMLInputElement);
  #sliders = ["rtt", "jitter", "loss"].map((name) => select(`#link-${name}`, HTMLInputElement));
  #joinForm = new JoinForm((join) => this.#join(join));
  #stage = new Stage(this.#canvas);
  #controls = new Controls(this.#canvas, this.#stage.camera, this.#play);
  #skillBar = new SkillBar((index, slot) => this.#controls.clickSkill(index, slot));
  #hud = new Hud(this.#play);
  #party = new PartyList(this.#play);
  #minimap = new Minimap(this.#play);
  #log = new Log(this.#play);
  #chatBox = new ChatBox(this.#canvas, (line) => this.#say(line));
  /** @type {Session | undefined} */
  #session;
  /** @type {{ space: string, version: string, ground: Ground } | undefined} */
  #map;
  /** @type {Frame | undefined} */
  #shownFrame;

  constructor() {
    select("#leave", HTMLElement).addEventListener("click", () => this.#end(""));
    for (const slider of this.#sliders) {
      slider.addEventListener("input", () => this.#setLink());
      // The arrows are for walking, unless Tab has brought the focus here.
      slider.addEventListener("pointerup", () => this.#canvas.focus());
    }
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
  showTables(tables) {
    this.#joinForm.showTables(tables);
  }

  /** @param {number} nowMs */
  draw(nowMs) {
    const session = this.#session;
    if (!session?.frame) return this.#stage.clear();
    const { frame } = session;
    if (frame !== this.#shownFrame) this.#showPanels(frame, session.name);
    const ground = this.#map?.space === frame.space ? this.#map.ground : undefined;
    const { armedSlot, cursor } = this.#controls;
    const view = this.#stage.draw(frame, nowMs, {
      ground,
      rangeM: frame.skills[this.#skillBar.hoveredSlot ?? armedSlot ?? -1]?.range_m,
      cursor,
      isAiming: armedSlot !== undefined && this.#skillBar.hoveredSlot === undefined,
      showsGhost: this.#showsGhost.checked,
    });
    this.#minimap.draw(frame, ground, view);
    this.#controls.update(nowMs);
  }

  /** @param {Frame} frame @param {string} ownName */
  #showPanels(frame, ownName) {
    if (this.#root.dataset.state !== "playing") {
      this.#root.dataset.state = "playing";
      this.#joinForm.forgetChoices();
    }
    this.#shownFrame = frame;
    const { armedSlot } = this.#controls;
    const armed = frame.skills[armedSlot ?? -1];
    setFields(this.#root, { aiming: armed ? `Click to aim ${armed.name}. Esc puts it away.` : "" });
    this.#hud.show(frame);
    this.#skillBar.show(frame.skills, armedSlot);
    this.#party.show(frame.party, ownName);
  }

  /** Asks for nothing unless the player's space, or the game, has changed. */
  async #readMap() {
    if (!this.#session?.frame) return;
    const { space, version } = this.#session.frame;
    if (space === this.#map?.space && version === this.#map.version) return;
    this.#map = { space, version, ground: await Ground.load(space) };
  }

  /** @param {Join} join */
  #join(join) {
    this.#end("");
    this.#root.dataset.state = "joining";
    this.#log.clear();
    this.#canvas.focus();
    this.#session = new Session(join, {
      onOpen: () => this.#setLink(),
      onNotice: (notice) => this.#note(notice),
      onEnd: (why) => this.#end(why),
    });
  }

  /** @param {string} line */
  #say(line) {
    if (this.#session?.frame) this.#session.say(line);
    else this.#note({ type: "unsent", line, why: "you are not in the game" });
  }

  /** @param {Notice} notice */
  #note(notice) {
    this.#log.note(notice);
    if (notice.type === "hit") this.#stage.float(notice);
    else if (notice.type === "refused") this.#hud.flashRefusal(`${notice.skill}: ${notice.why}`);
    else if (notice.type === "unsent") this.#chatBox.restore(notice.line);
    else if (notice.type === "tooltips") this.#skillBar.setTooltips(notice.skills);
  }

  /** @param {string} why */
  #end(why) {
    this.#controls.release();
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
    this.#play({ link: { rtt_ms, jitter_ms, loss_percent } });
  }
}
