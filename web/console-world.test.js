// The console's World view.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { consoleTest, eventually, field, go, joinAs, setHidden, shows, tickOf } from "./console-rig.js";

const map = (objects = "") => `<map orientation="orthogonal" width="40" height="40" tilewidth="10" tileheight="10">
  <objectgroup id="1" name="Places">
    <object id="1" type="start" x="50" y="50" width="50" height="50"/>${objects}
  </objectgroup>
</map>`;
const tables = {
  "game.toml": 'first_space = "field"\n',
  "units.csv": `id,health,radius_m,skills,ai,client.name
squire,1000,0.4,ride,,Squire
horse,500,0.8,,,Horse
wolf,100,0.4,bite,pack,Wolf
`,
  "skills.csv": "id,aim,range_m,cooldown_ms\nbite,enemy,2,200\nride,unit,50,60000\n",
  "effects.csv": "group,do,amount\nbite,damage,30\nride,mount,\n",
  "ai.csv": "id,aggro_m,leash_m\npack,4,30\n",
  "maps/field.tmx": map(`<object id="2" type="portal" x="340" y="340" width="50" height="50">
    <properties><property name="to" value="cellar"/></properties></object>`),
  "maps/cellar.tmx": map(),
};
const MIDDLE = [20, 20];

const worldTest = (name, body, options) => consoleTest(name, body, { tables, options });
const button = (page, name) => page.getByRole("button", { name, exact: true });
const spawn = async (api, unit, at, more) => (await api("spawn", { space_id: 1, unit, at, ...more })).units;
const unitsOf = async (api, unit) => (await api("units")).filter((it) => it.unit === unit);
const chosenSpace = (page) => page.locator("#world-space option:checked").textContent();

/** Clicks the map until the inspector opens. Without a position, that is in the middle. */
function inspect(page, position) {
  return eventually("a unit is inspected", async () => {
    await page.locator("#map").click({ position });
    // Another click would start the asking over, so this one is given time.
    return page.locator("#inspector").waitFor({ timeout: 2000 }).then(() => true, () => false);
  });
}

worldTest("a unit is spawned, inspected, teleported and removed", async ({ open }) => {
  const page = await open("#world");
  await shows(page, '[data-field="count"]', "0 units");
  await button(page, "Place on the map").click();
  await page.locator("#map").click({ position: { x: 200, y: 300 } });
  await shows(page, '[data-field="count"]', "1 unit");
  await page.keyboard.press("Escape");
  await inspect(page, { x: 200, y: 300 });
  await button(page, "Teleport").click();
  await page.locator("#map").click({ position: { x: 450, y: 400 } });
  await page.keyboard.press("Escape");
  await inspect(page, { x: 450, y: 400 });
  await button(page, "Remove").click();
  await shows(page, ".toast", "squire was removed");
  await shows(page, '[data-field="count"]', "0 units");
});

worldTest("Teleport and Kick act on a rider, and a kick asks first", async ({ api, open }) => {
  const page = await joinAs(open, "ada", MIDDLE);
  const [mount] = await spawn(api, "horse", [21.5, 20]);
  const horse = () => api(`spaces/1/units/${mount}`);
  await eventually("ada rides", async () => {
    await page.keyboard.press("1");
    await sleep(200);
    return "steered" in (await horse()).components;
  });
  await joinAs(open, "horse", [5, 5]);
  await go(page, "World");
  await shows(page, '[data-field="count"]', "3 units");
  const { width, height } = await page.locator("#map").boundingBox();
  await inspect(page, { x: width / 2 + (1.5 * height) / 42.4, y: height / 2 });
  assert.equal(await page.locator("#inspector h2").textContent(), "ada");

  await button(page, "Rides horse").click();
  await button(page, "Ridden by ada").waitFor();
  await button(page, "Kick").click();
  await shows(page, "dialog", "Kick ada?");
  await button(page, "Cancel").click();

  await button(page, "Teleport").click();
  await page.locator("#map").click({ position: { x: width / 2, y: height - 60 } });
  await shows(page, ".toast", "ada was sent");
  const rider = async () => (await unitsOf(api, "squire")).find(({ name }) => name === "ada");
  await eventually("both have moved", async () => (await rider()).at[1] > 30 && (await horse()).at[1] > 30);

  await page.getByLabel("Find a player").fill("ada");
  await page.keyboard.press("Enter");
  await shows(page, "#inspector h2", "ada");
  await button(page, "Kick").click();
  await page.locator("dialog").getByRole("button", { name: "Kick" }).click();
  await shows(page, ".toast", "ada was kicked");
  assert.deepEqual((await api("clients")).map(({ name }) => name), ["horse"]);
});

worldTest("a closed space can be viewed, and a player found by name is followed into it", async ({ api, open }) => {
  await joinAs(open, "Ada & co/1", MIDDLE);
  const page = await open("#world");
  await page.locator("#world-space").selectOption({ label: "cellar · closed" });
  await shows(page, ".hint", "This space is closed");
  assert.ok(await button(page, "Place on the map").isDisabled());

  await page.keyboard.press("/");
  await page.keyboard.type("aDA &");
  await page.locator("#player-search li", { hasText: "Ada & co/1field" }).click();
  await eventually("her space is shown", async () => (await chosenSpace(page)).startsWith("field"));
  const [{ id }] = await unitsOf(api, "squire");
  await api("teleport", { space_id: 1, unit: id, at: [36.5, 36.5] });
  await eventually("the map has followed", async () => (await chosenSpace(page)) === "cellar · 1 player");
  await shows(page, "#inspected-summary", "in cellar");
  assert.equal(await page.locator("#inspector h2").textContent(), "Ada & co/1");
});

worldTest("after a restart behind a hidden tab, the selection is the same player or nobody", async (rig) => {
  const { api, open, server, start } = rig;
  await spawn(api, "horse", MIDDLE);
  const ofHorse = await open("#world");
  await inspect(ofHorse);
  await api("bots", { count: 1 });
  const ofBot = await open("#world?player=house-bot-0");
  const pages = [ofHorse, ofBot];
  await Promise.all(pages.map((page) => setHidden(page, true)));
  const tickBefore = await tickOf(ofHorse);

  await server.stop();
  await start(server.address);
  // The same ids go to other units, and the tick passes the one that the page last saw.
  await spawn(api, "squire", MIDDLE, { count: 3 });
  await api("bots", { count: 1 });
  await eventually("the new run is further on", async () => (await api("status")).tick > tickBefore + 30);
  await Promise.all(pages.map((page) => setHidden(page, false)));
  await shows(ofHorse, '[data-field="count"]', "4 units");
  await sleep(700);
  assert.ok(await ofHorse.locator("#inspector").isHidden());
  await shows(ofBot, "#inspector header", "house-bot-0squire · player 4");
});

worldTest("spawned wolves are one pack, and can all be removed", async ({ api, open }) => {
  // Monsters sleep unless a player is near.
  const page = await joinAs(open, "ada", [5, 5]);
  await go(page, "World");
  await page.locator("#spawn-unit").selectOption("wolf");
  await page.locator("#spawn-count").fill("6");
  await shows(page, '[data-field="count"]', "1 unit");
  await button(page, "Place on the map").click();
  await page.locator("#map").click();
  await shows(page, '[data-field="count"]', "7 units");
  const spawnedAt = (await api("status")).tick;
  await eventually("they have had time to fight", async () => (await api("status")).tick > spawnedAt + 45);
  assert.deepEqual((await unitsOf(api, "wolf")).map(({ health }) => health), Array(6).fill(100));
  await shows(page, "#legend li", "Wolf6");

  await button(page, "Remove spawned").click();
  await shows(page, "#spawner", "Removed 6 units");
  assert.deepEqual((await api("units")).map(({ name }) => name), ["ada"]);
});

worldTest("each team has a colour of its own, and the legend names it", async ({ api, open }) => {
  const teams = Array.from({ length: 12 }, (_, index) => `team-${index}`);
  for (const [index, team] of teams.entries()) await spawn(api, "horse", [3.5 + 3 * index, 20], { team });
  const page = await open("#world");
  await page.getByLabel("Colour").selectOption("side");
  const coloursOnMap = () =>
    page.locator("#map").evaluate((canvas, count) => {
      const pixelAt = (xM) => [canvas.width / 2 + ((xM - 20) * canvas.height) / 42.4, canvas.height / 2 + 2, 1, 1];
      const colourAt = (xM) => canvas.getContext("2d").getImageData(...pixelAt(xM)).data.join();
      return Array.from({ length: count }, (_, index) => colourAt(3.5 + 3 * index));
    }, teams.length);
  await eventually("no two share a colour", async () => new Set(await coloursOnMap()).size === teams.length);
  assert.deepEqual((await page.locator("#legend .swatch").allTextContents()).sort(), teams.sort());
});

worldTest("the inspector leads with health, and names rows", async ({ api, open }) => {
  const page = await joinAs(open, "ada", [5, 5]);
  await spawn(api, "wolf", [7, 5]);
  await eventually("it has bitten", async () => (await unitsOf(api, "squire"))[0].health < 1000);
  await api("pace", { pace: 0 });
  const [wolf] = await unitsOf(api, "wolf");
  await go(page, "World");
  const { width, height } = await page.locator("#map").boundingBox();
  const pixel = (metres, sizePx) => sizePx / 2 + ((metres - 20) * height) / 42.4;
  await inspect(page, { x: pixel(wolf.at[0], width), y: pixel(wolf.at[1], height) });
  assert.equal(await field(page, "name").textContent(), "wolf");
  const text = await page.locator("#inspector .scroll").innerText();
  assert.doesNotMatch(text, /\d{16}|(skill|kind|pressed):?\s\d/);
  assert.match(text, /^Health\s100 \/ 100/);
  assert.match(text, /skill: bite/);
});
