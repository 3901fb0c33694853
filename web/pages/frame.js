// Times a frame from JavaScript, as client/benches/frame.rs does from Rust.
import { join } from "../../client/js/src/index.js";

const [WARM_UP_FRAMES, FRAMES, FRAMES_PER_TURN] = [600, 600, 90];
const FRAME_MS = 1000 / 60;

const WAITS = {
  sleep: () => new Promise(requestAnimationFrame),
  async spin() {
    for (const dueMs = performance.now() + FRAME_MS; performance.now() < dueMs; );
    // The socket's messages come in between tasks.
    await scheduler.postTask(() => {});
  },
};

/** The mean number of units in view, and a frame's mean, median and 99th percentile in microseconds. */
export async function timeFrames(server, waiting) {
  const game = await join({ server, name: "javascript", secret: "a stopwatch" });
  const framesUs = [];
  let [unitsSeen, sum] = [0, 0];
  for (let frame = -WARM_UP_FRAMES; frame < FRAMES; frame++) {
    await WAITS[waiting]();
    const startedMs = performance.now();
    game.walk({ x: Math.floor(frame / FRAMES_PER_TURN) % 2 ? 1 : -1, y: 0 });
    game.update();
    const units = game.units();
    for (const unit of units) sum += unit.atM.x + unit.facingRadians + unit.health;
    for (const event of game.events()) if (event.type === "hit") sum += event.amount;
    if (frame < 0) continue;
    framesUs.push((performance.now() - startedMs) * 1000);
    unitsSeen += units.length;
  }
  game.leave();
  framesUs.sort((a, b) => a - b);
  const meanUs = framesUs.reduce((a, b) => a + b) / FRAMES;
  return { units: unitsSeen / FRAMES, us: [meanUs, framesUs[FRAMES / 2], framesUs[(FRAMES * 99) / 100]], sum };
}
