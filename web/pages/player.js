// A scripted player in a page. Every wait is for something that the server has confirmed, never for a time.
import { join } from "../../client/js/src/index.js";

export const SECRET = "a page's own secret";
/** The yard's wall is 1 m thick, and a body touches it. */
const AT_WALL_M = 1.4;
const [LANE_M, WALK_M] = [5, 3];

export class Player {
  /** Every event so far. */
  heard = [];

  static async join(server, name) {
    const player = Object.assign(new Player(), { game: await join({ server, name, secret: SECRET }) });
    await player.until(() => player.game.player());
    return player;
  }

  /** Runs frames until `outcome` gives something. */
  async until(outcome) {
    for (;;) {
      await new Promise(requestAnimationFrame);
      this.state = this.game.update();
      this.heard.push(...this.game.events());
      const result = this.state === "playing" && outcome();
      if (result) return result;
    }
  }

  hear(type, isWanted = () => true) {
    return this.until(() => this.heard.find((event) => event.type === type && isWanted(event)));
  }

  find(name) {
    return this.game.units().find(({ id }) => this.game.nameOf(id) === name);
  }

  get own() {
    return this.game.player();
  }

  /** Presses against the yard's top wall for 3 m, and throws if that is mispredicted. */
  async walkAlongWall(lane) {
    const [game, fromM] = [this.game, 1 + LANE_M * lane];
    for (;;) {
      game.goTo({ x: fromM, y: AT_WALL_M + 0.5 });
      await this.until(() => this.own.confirmedM.x <= fromM + 0.1 && this.own.confirmedM.y <= AT_WALL_M + 0.6);
      const before = game.link().correctionCount;
      game.walkTo({ x: fromM + WALK_M + 1, y: -1 });
      await this.until(() => this.own.confirmedM.x >= fromM + WALK_M && this.own.confirmedM.y <= AT_WALL_M + 0.05);
      game.walk({ x: 0, y: 0 });
      const { correctionCount, latestCorrectionCause, latestCorrectionM } = game.link();
      if (correctionCount === before) return;
      // A machine that stalls makes inputs or a freeze late. That says nothing about the wall, so it walks again.
      if (latestCorrectionCause === "bodies") throw new Error(`corrected by ${latestCorrectionM} m`);
    }
  }

  /** Casts a skill at a rival, whenever it is ready, until one of its effects of this kind has happened. */
  async castUntil(skill, rival, kind) {
    const row = this.game.find("skill", skill);
    await this.until(() => {
      if (this.heard.some((it) => it.type === "effect" && it.kind === kind && it.caster === this.own.unit)) return true;
      const [target, { waitMs }] = [this.find(rival), this.game.skills().find(({ id }) => id === row)];
      if (target && waitMs === 0 && this.own.castSkill === -1) this.game.cast(skill, { unit: target.id });
      return false;
    });
  }

  freeze(rival) {
    return this.castUntil("frostbolt", rival, "buff");
  }

  beFrozen() {
    return this.hear("effect", ({ kind, target }) => kind === "buff" && target === this.own.unit);
  }
}
