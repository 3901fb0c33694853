// The console's Profiler view.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { consoleTest, eventually, field, shows, tickOf } from "./console-rig.js";

const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const column = async (page, table, index) =>
  (await page.locator(`${table} td:nth-child(${index})`).allTextContents()).map(parseFloat);

consoleTest(
  "a game's own slow system is at the top, and an opened tick names its space",
  async ({ open }) => {
    const page = await open("");
    await shows(page, "#systems tbody tr:first-child", "count_neighbours");
    const slow = page.locator("#slowest td", { hasText: "count_neighbours in " }).first();
    const [, space] = /in (\w+)/.exec(await slow.textContent());
    await slow.click();
    await shows(page, "#specimen tbody tr:first-child", `count_neighbours${space}`);
  },
  { program: "slow_system", options: ["--bots", "3"] },
);

consoleTest("an opened tick's parts add up to its time, with what no system took", async ({ api, open }) => {
  const page = await open("");
  await shows(page, "#specimen td", "unaccounted");
  await api("pace", { pace: 0 });
  const { ticks } = await api("timeline");
  for (const { ms, systems } of ticks) assert.ok(Math.abs(total(systems) - ms) < 0.01, `${total(systems)} of ${ms} ms`);
});

// One list serves every period up to ten minutes, so the shortest shows in seconds how the longest ages.
consoleTest("the slowest ticks are the true ones after a burst has aged out", async ({ api, open }) => {
  const page = await open("");
  await page.getByLabel("Period of the slowest ticks").selectOption("10");
  for (let count = 0; count < 25; count++) {
    await api("spawn", { space_id: 1, unit: "duellist", count: 150 });
    await api("remove-spawned", { space_id: 1 });
  }
  const burstEndMs = Date.now();
  const burstEnd = (await api("status")).tick + 2;
  // Only ticks from well after the burst, and well within the period, are left in it.
  await api("pace", { pace: 0 });
  await sleep(5000);
  await api("pace", { pace: 1 });
  await eventually("more have run", async () => (await api("status")).tick > burstEnd + 45);
  await api("pace", { pace: 0 });
  await sleep(burstEndMs + 11_000 - Date.now());

  const { ticks } = await api("timeline");
  const calm = ticks.filter(({ ended_at_ms }) => ended_at_ms > burstEndMs + 2500).sort((a, b) => b.ms - a.ms);
  const listed = async (seconds) => (await api(`slowest?seconds=${seconds}`)).ticks.map(({ ms }) => ms);
  const slowestMs = (some) => some.slice(0, 20).map(({ ms }) => ms);
  assert.deepEqual(await listed(10), slowestMs(calm));
  assert.deepEqual(await listed(600), slowestMs(ticks.toSorted((a, b) => b.ms - a.ms)));
  await eventually("the page lists them", async () => {
    const shownMs = await column(page, "#slowest", 1);
    return shownMs.length === 20 && shownMs.every((ms, index) => Math.abs(ms / calm[index].ms - 1) < 0.02);
  });
});

consoleTest("in slow motion, the timeline's seconds are real ones", async ({ api, open }) => {
  const page = await open("");
  await page.getByLabel("Period", { exact: true }).selectOption("10");
  await api("pace", { pace: 0.1 });
  const slowedAt = (await api("status")).tick;
  await eventually("4 s have passed", async () => (await api("status")).tick >= slowedAt + 12);
  await api("pace", { pace: 0 });
  const last = (await api("status")).tick;
  assert.ok((await api("profile?seconds=2")).ticks <= 7);

  // A fifth of the way back is 2 s ago, which is 6 ticks.
  await eventually("the page has the last tick", async () => (await tickOf(page)) === last);
  await sleep(1200);
  const { width } = await page.locator("#timeline").boundingBox();
  await page.locator("#timeline").hover({ position: { x: width - 18 - (width - 76) / 5, y: 60 } });
  await eventually("that tick is opened", async () => {
    const opened = Number((await field(page, "specimen").textContent()).replace(/\D/g, ""));
    const isPointedAt = !(await field(page, "specimen-ms").textContent()).includes("slowest");
    return isPointedAt && opened >= last - 8 && opened <= last - 2;
  });
});

consoleTest("no name is cut in a window of 1024 px", async ({ open }) => {
  const page = await open("");
  await page.setViewportSize({ width: 1024, height: 700 });
  for (const table of ["#systems", "#specimen", "#slowest"]) await shows(page, `${table} td`, /\w/);
  const cut = await page
    .locator("#profiler-view :is(td, h2, header p, .scroll)")
    .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.textContent));
  assert.deepEqual(cut, []);
});
