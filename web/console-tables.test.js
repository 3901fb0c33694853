// The console's Tables view, and the news of a save in the other views.
import assert from "node:assert/strict";
import { TABLES, consoleTest, effects, field, go, joinAs, setHidden, shows, zapUntil } from "./console-rig.js";

const STATE = '[data-field="state"]';
const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

async function openAt(open, view) {
  const page = await open(view);
  await shows(page, '[data-field="tick"]', /\d/);
  return page;
}

consoleTest("two tabs fight, a saved table takes effect, and a broken one is reported", async ({ open, save }) => {
  const [ada, bob] = [await joinAs(open, "ada"), await joinAs(open, "bob")];
  await zapUntil(ada, "ada hit bob for 7");
  await zapUntil(bob, "bob hit ada for 7");
  await shows(bob, "#combat-log li", "ada hit bob for 7");
  await shows(bob, "#health", /^9\d\d/);

  save("effects.csv", effects("7 +"));
  await shows(ada, ".toast.bad", "effects.csv, row 2, amount");
  await go(bob, "Tables");
  await shows(bob, "#errors tr", /effects.csv2amount/);
  assert.equal(await bob.locator(".toast").count(), 0);

  save("effects.csv", effects(5000));
  await shows(ada, ".toast.good", "Tables reloaded");
  await shows(bob, "#changes li", "5000");
  assert.equal(await bob.locator("#errors td").count(), 0);
  await zapUntil(ada, "ada killed bob");
});

consoleTest("an error's toast goes once it is mended, also behind a hidden tab", async ({ open, save }) => {
  const page = await openAt(open, "#network");
  save("effects.csv", effects("7 +"));
  await shows(page, ".toast.bad", "effects.csv");
  await setHidden(page, true);
  save("effects.csv", effects(8));
  await setHidden(page, false);
  await shows(page, ".toast.good", "Tables reloaded");
  assert.equal(await page.locator(".toast").count(), 1);
});

consoleTest("a setting that needs a restart is not shown as live", async ({ open, save }) => {
  const [page, other] = [await openAt(open, "#tables"), await openAt(open, "#network")];
  save("game.toml", "tick_hz = 20\n");
  await shows(page, STATE, "Needs a restart");
  await shows(page, "#restarts li", "tick_hz");
  await shows(other, ".toast.warn", /tick_hz.*only after a restart/);

  save("effects.csv", effects(8));
  await shows(page, "#changes li", "8");
  assert.equal(await field(page, "state").textContent(), "Needs a restart");
  save("game.toml", "tick_hz = 30\n");
  await shows(page, STATE, /^Live$/);
});

consoleTest("warnings are shown until they are mended", async ({ open, save }) => {
  const page = await openAt(open, "#network");
  save("effects.csv", `${effects(7)}zapp,damage,1,\n`);
  await shows(page, ".toast.warn", "zapp");
  await go(page, "Tables");
  await shows(page, "#warnings td", "zapp");
  await shows(page, STATE, "Live, 1 warning");
  save("effects.csv", effects(7));
  await shows(page, STATE, /^Live$/);
});

consoleTest("a list that is cut says how long it is", async ({ open, save }) => {
  const [page, other] = [await openAt(open, "#tables"), await openAt(open, "#network")];
  save("effects.csv", effects(7) + lines(300, (index) => `unused_${index},damage,1,`));
  await shows(page, '[data-field="changes-cut"]', "of 300");
  await shows(page, '[data-field="warnings-cut"]', "of 300");
  save("buffs.csv", TABLES["buffs.csv"] + lines(3000, (index) => `buff_${index},soon,`));
  await shows(page, '[data-field="errors-cut"]', "of 3,000");
  await shows(page, ".badge", "3000");
  await shows(other, ".toast.bad", "and 2996 more");
});
