// The whole space in a corner of the stage, with the units in view and the part that the stage shows.

import { Camera } from "../camera.js";
import { select } from "../dom.js";
import { Surface } from "../surface.js";
import { RELATION_COLOURS } from "./stage.js";

/** @import { Bounds } from "../camera.js" */
/** @import { Ground } from "../ground.js" */
/** @import { Frame, Intent } from "./session.js" */

export class Minimap {
  /** The ground has a canvas of its own, since it is drawn only once. */
  #groundCanvas = select("#minimap-ground", HTMLCanvasElement);
  #canvas = select("#minimap", HTMLCanvasElement);
  /** @type {{ ground: Ground, camera: Camera } | undefined} */
  #drawn;

  /** @param {(intent: Intent) => void} play */
  constructor(play) {
    this.#canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      if (this.#drawn) play({ walk_to: this.#drawn.camera.unproject([offsetX, offsetY]) });
    });
  }

  /** @param {Frame} frame @param {Ground | undefined} ground @param {Bounds} stageView */
  draw({ units: [own, ...others], party, route }, ground, stageView) {
    if (ground !== this.#drawn?.ground) this.#drawGround(ground);
    const surface = new Surface(this.#canvas);
    if (!this.#drawn) return;
    const { camera } = this.#drawn;
    const [left, top] = camera.project([stageView.left, stageView.top]);
    const [right, bottom] = camera.project([stageView.right, stageView.bottom]);
    surface.box([left, top], [right - left, bottom - top], "ink", { opacity: 0.08 });
    surface.line([own.at, ...route].map((corner) => camera.project(corner)), "good", { dashed: true });
    for (const { at, health, relation } of others) {
      if (health > 0) surface.disc(camera.project(at), 1.75, RELATION_COLOURS[relation]);
    }
    for (const { seen } of party) if (seen) surface.disc(camera.project(seen.at), 2.5, "accent");
    surface.disc(camera.project(own.at), 3, "ink");
  }

  /** @param {Ground | undefined} ground */
  #drawGround(ground) {
    const surface = new Surface(this.#groundCanvas);
    this.#drawn = ground && { ground, camera: new Camera(ground.bounds, surface) };
    this.#drawn?.ground.draw(surface, this.#drawn.camera, [], { showsCamps: false, showsLabels: false });
  }
}
