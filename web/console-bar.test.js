// The bar at the top of the console.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { consoleTest, eventually, joinAs, setHidden, shows, tickOf } from "./console-rig.js";

const statusHas = (api, key, value) =>
  eventually(`${key} is ${value}`, async () => (await api("status"))[key] === value);
const boxHas = (page, count) =>
  eventually(`the box has ${count}`, async () => (await page.inputValue("#bots")) === count);
const unitIds = async (api) => Object.fromEntries((await api("clients")).map(({ name, unit }) => [name, unit]));

async function openBar(open) {
  const page = await open("#tables");
  await shows(page, '[data-field="tick"]', /\d/);
  return page;
}

/** Holds the page's actions back, as a slow link would, until the function that it gives is called. */
async function holdActions(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/api\/(pace|step|bots)/, (route) => released.then(() => route.continue()));
  return release;
}

consoleTest("the Bots box lets go of the keys, and shows what the server has", async ({ api, open }) => {
  const page = await joinAs(open, "ada");
  await page.locator("#bots").fill("2");
  for (const key of ["Enter", "1", "2"]) await page.keyboard.press(key);
  assert.equal(await page.inputValue("#bots"), "2");
  await shows(page, "#cast", "Focus");
  await statusHas(api, "bots", 2);

  await page.locator("#bots").focus();
  await api("bots", { count: 1 });
  await boxHas(page, "1");
  await page.locator("#bots").fill("7");
  await page.keyboard.press("Escape");
  await boxHas(page, "1");
  await page.locator("#bots").fill("99999");
  await page.keyboard.press("Enter");
  await shows(page, ".toast.bad", "must be from 0 to 5000");
  await boxHas(page, "1");
});

consoleTest("bots come and go without the others reconnecting, and a kicked one is replaced", async ({ api, open }) => {
  const page = await openBar(open);
  await api("bots", { count: 2 });
  await statusHas(api, "players", 2);
  await boxHas(page, "2");
  const before = await unitIds(api);
  const fewest = { count: Infinity, isWatched: true };
  const watching = (async () => {
    while (fewest.isWatched) fewest.count = Math.min(fewest.count, (await api("clients")).length);
  })();

  await page.getByRole("button", { name: "+5" }).click();
  await statusHas(api, "players", 7);
  await api("bots", { count: 2 });
  await statusHas(api, "players", 2);
  fewest.isWatched = false;
  await watching;
  assert.deepEqual([fewest.count, await unitIds(api)], [2, before]);

  await api("kick", { name: "house-bot-1" });
  await eventually("it is back", async () => (await unitIds(api))["house-bot-1"] > before["house-bot-1"]);
});

consoleTest("choosing a pace in a pause does not resume", async ({ api, open }) => {
  const page = await openBar(open);
  await page.getByRole("button", { name: "Pause" }).click();
  await statusHas(api, "pace", 0);
  await shows(page, "#pause", "Resume");
  await page.locator("#pace").selectOption("0.25");
  await sleep(700);
  assert.equal((await api("status")).pace, 0);
  await page.getByRole("button", { name: "Resume" }).click();
  await statusHas(api, "pace", 0.25);
});

consoleTest("no quick press is lost", async ({ api, open }) => {
  const page = await openBar(open);
  const release = await holdActions(page);
  await page.getByRole("button", { name: "+5" }).click();
  await sleep(700);
  await page.getByRole("button", { name: "+5" }).click();
  const paces = [];
  page.on("request", (request) => request.url().endsWith("/pace") && paces.push(request.postDataJSON().pace));
  for (let count = 0; count < 3; count++) await page.keyboard.press("p");
  release();
  await eventually("all are sent", () => paces.length === 3);
  assert.deepEqual(paces, [0, 1, 0]);
  await statusHas(api, "bots", 10);
  await statusHas(api, "pace", 0);

  await shows(page, "#pause", "Resume");
  await api("units");
  const pausedAt = (await api("status")).tick;
  for (let count = 0; count < 8; count++) await page.keyboard.press(".");
  await eventually("it has stepped", async () => (await tickOf(page)) === pausedAt + 8);
});

consoleTest("a tab that was hidden shows what was changed meanwhile", async ({ api, open }) => {
  const page = await openBar(open);
  await page.locator("#bots").focus();
  await setHidden(page, true);
  await api("bots", { count: 1 });
  await api("pace", { pace: 0.5 });
  await setHidden(page, false);
  await boxHas(page, "1");
  assert.equal(await page.locator("#pace").inputValue(), "0.5");
});

consoleTest("a hung server is shown as hung before any request times out", async ({ open, server }) => {
  const page = await openBar(open);
  let failedCount = 0;
  page.on("requestfailed", () => failedCount++);
  server.process.kill("SIGSTOP");
  await shows(page, "#banner", "The server is not answering");
  assert.equal(failedCount, 0);
  server.process.kill("SIGCONT");
  await page.locator("#banner li", { hasText: "not answering" }).waitFor({ state: "detached" });
});

consoleTest(
  "a stuck tick is shown as stuck, though the server answers",
  async ({ api, open }) => {
    const page = await open("#world");
    await shows(page, '[data-field="count"]', "0 units");
    // The example's system takes longer for every unit.
    const banner = page.locator("#banner li", { hasText: "The tick has been stuck" });
    for (let count = 1; !(await banner.count()); count *= 2) {
      assert.ok(count < 5000, "the page never said so");
      await api("spawn", { space_id: 1, unit: "duellist", count: Math.min(count, 1000) });
      await api("spaces");
    }
  },
  { program: "slow_system" },
);
