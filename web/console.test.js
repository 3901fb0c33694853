// Uses the console of a real server in a real browser: what all of its views share. `web/check` runs it.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { MARKUP, consoleTest, effects, eventually, field, go, joinAs, setHidden, shows, zapUntil } from "./console-rig.js";

const tick = async (page) => Number((await field(page, "tick").first().textContent()).replaceAll(",", ""));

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

consoleTest("a name that is markup stays text in every view", async ({ open, save }) => {
  const page = await joinAs(open, MARKUP);
  await shows(page, '[data-field="player"]', MARKUP);
  await shows(page, ".skill", MARKUP);
  await zapUntil(page, `${MARKUP}: there is no such target`);

  save("units.csv", `id,health,${MARKUP}\nduellist,${MARKUP},1\n`);
  await shows(page, ".toast", MARKUP);
  await go(page, "Tables");
  await shows(page, "#errors td", MARKUP);
  await shows(page, "#unit-rows td", MARKUP);

  await go(page, "Network");
  await page.locator("#clients td", { hasText: MARKUP }).click();
  await shows(page, "#inspector h2", MARKUP);
  await shows(page, "#inspected-components dd", MARKUP);
  await page.getByRole("button", { name: "Kick" }).click();
  await go(page, "Playtest");
  await shows(page, '[data-field="ended"]', /\w/);
});

consoleTest(
  "a game's own slow system is at the top of the profiler",
  async ({ open }) => {
    const page = await open("");
    await shows(page, "#systems tbody tr:first-child", "count_neighbours");
    await shows(page, "#slowest td", "count_neighbours");
    await page.locator("#slowest td", { hasText: "count_neighbours" }).first().click();
    await shows(page, "#specimen tbody tr:first-child", "count_neighbours");
  },
  { program: "slow_system", options: ["--bots", "3"] },
);

consoleTest("the world can be spawned into, inspected, paused and stepped", async ({ open }) => {
  const page = await open("#world");
  const clickMap = (x, y) => page.locator("#map").click({ position: { x, y } });
  const inspects = (x, y) => async () => {
    await clickMap(x, y);
    // Another click would start the asking over, so this one is given time.
    return page.locator("#inspector").waitFor({ timeout: 5000 }).then(() => true, () => false);
  };
  await shows(page, '[data-field="count"]', "0 units");
  await page.getByRole("button", { name: "Place on the map" }).click();
  await clickMap(200, 100);
  await shows(page, '[data-field="count"]', "1 unit");
  await page.keyboard.press("Escape");
  await eventually("it is where it was put", inspects(200, 100));
  await page.getByRole("button", { name: "Teleport" }).click();
  await clickMap(550, 500);
  await page.keyboard.press("Escape");
  await eventually("it is where it was sent", inspects(550, 500));
  await page.getByRole("button", { name: "+5" }).click();
  await shows(page, '[data-field="count"]', "6 units");

  await page.keyboard.press("p");
  await shows(page, "#pause", "Resume");
  const pausedAt = await tick(page);
  await page.keyboard.press(".");
  await eventually("it steps", async () => (await tick(page)) !== pausedAt);
  assert.equal(await tick(page), pausedAt + 1);
});

consoleTest("the page asks only for the view that is shown, and for nothing while hidden", async ({ open }) => {
  const page = await open("#tables");
  await shows(page, "#unit-rows td", "duellist");
  const paths = [];
  page.on("request", (request) => request.url().includes("/api/") && paths.push(new URL(request.url()).pathname));
  await eventually("it has polled", () => paths.includes("/api/tables") && paths.includes("/api/status"));
  assert.equal(new Set(paths).size, 2);

  await setHidden(page, true);
  const countWhenHidden = paths.length;
  await sleep(1600);
  assert.ok(paths.length <= countWhenHidden + 1, "only a request under way may follow");
  await setHidden(page, false);
  await eventually("it polls again", () => paths.length > countWhenHidden + 1);
});

consoleTest("the page says when the server is gone, and carries on when it is back", async ({ open, server, start }) => {
  const page = await joinAs(open, "ada");
  await server.stop();
  await shows(page, "#banner", "The server is not answering");
  await start(server.address);
  await page.locator("#banner li").waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Join" }).click();
  await shows(page, "#health", "1,000");
  await go(page, "Network");
  await shows(page, "#clients td", "ada");
});

consoleTest(
  "off loopback, the link with the token opens the page and the playtest",
  async ({ open, token }) => {
    await shows(await open(""), "body", "send the console's token");
    assert.ok(!(await open(`?token=${token()}`)).url().includes(token()));
    await joinAs(open, "ada");
  },
  { console: "0.0.0.0:0" },
);
