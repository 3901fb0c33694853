// Plays a scene with the real command, and uses its page in a real browser. `web/check` runs it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { buildPrograms, launchBrowser } from "./rig.js";

const MARKUP_NAME = "</script><b>x";
const SCENE = `
seconds = 5

[[actor]]
name = "${MARKUP_NAME}"
unit = "mage"
at = [100, 100]
do = [{ ms = 300, cast = "frostbolt", target = "runner" }]

[[actor]]
name = "runner"
unit = "warrior"
at = [104, 102]
do = [{ ms = 1000, walk = [1, 0] }, { ms = 2800, outage_ms = 1200 }, { ms = 4600, walk = [0, 0] }]
`;

/** A hero who hexes the second of two ogres, and then tries again too soon. A far scout makes the scene wide. */
const OGRES = {
  "ogres.toml": `seconds = 2
game = "game"
map = "field"

[[actor]]
name = "hero"
at = [20, 20]
do = [{ ms = 100, cast = "hex", target = "ogre#2" }, { ms = 500, cast = "hex", target = "ogre#1" }]

[[actor]]
name = "scout"
at = [90, 20]

[[actor]]
name = "squire"
at = [21, 20]
`,
  "game/units.csv": "id,health,radius_m,skills\nhero,100,0.4,hex\nogre,1000,0.8,\n",
  "game/skills.csv": "id,aim,range_m,cooldown_ms\nhex,enemy,20,9000\n",
  "game/effects.csv": "group,do,buff\nhex,buff,cursed\n",
  "game/buffs.csv": "id,duration_ms\ncursed,5000\n",
  "game/game.toml": 'player_unit = "hero"\n',
  "game/maps/field.tmx": `<map orientation="orthogonal" width="100" height="100" tilewidth="10" tileheight="10">
<objectgroup><object id="1" type="camp" x="240" y="180" width="40" height="40"><properties>
<property name="unit" value="ogre"/><property name="count" value="2"/>
</properties></object></objectgroup></map>`,
};

const directory = mkdtempSync(join(tmpdir(), "tickwright-lab-"));
let programs;
let browser;

before(async () => {
  mkdirSync(join(directory, "game/maps"), { recursive: true });
  const files = { "runner.toml": SCENE, ...OGRES };
  Object.entries(files).forEach(([file, text]) => writeFileSync(join(directory, file), text));
  programs = buildPrograms();
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  rmSync(directory, { recursive: true });
});

/** A test on a scene's page, opened as a file. It also fails if the page reports an error or requests anything. */
function pageTest(name, body, { scene = "runner" } = {}) {
  test(name, async () => {
    const pageFile = join(directory, `${scene}.html`);
    const options = ["lab", join(directory, `${scene}.toml`), "--rtt", "150", "--html", pageFile];
    if (!existsSync(pageFile)) execFileSync(programs.tickwright, options, { stdio: "pipe" });
    const url = pathToFileURL(pageFile).href;
    const page = await browser.newPage({ offline: true, deviceScaleFactor: 2 });
    const errors = [];
    const requests = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(url);
    await body(page);
    await page.close();
    assert.deepEqual({ errors, requests }, { errors: [], requests: [url] });
  });
}

const scrubber = (page) => page.getByRole("slider", { name: "Time" });
const shownTick = async (page) => Number(await scrubber(page).inputValue());
const lastTick = async (page) => Number(await scrubber(page).getAttribute("max"));
const panel = (page, name) => page.locator(".panel", { has: page.getByRole("heading", { name, exact: true }) });
const picture = (within) => within.locator("canvas").evaluate((canvas) => canvas.toDataURL());

/** Whether any pixel of the canvas has the colour that only corrections are drawn in. */
function marksCorrection(within) {
  return within.locator("canvas").evaluate((canvas) => {
    const colour = globalThis.getComputedStyle(canvas).getPropertyValue("--correction");
    const rgba = Number.parseInt(`${colour.slice(1)}ff`, 16);
    const pixels = new DataView(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    for (let offset = 0; offset < pixels.byteLength; offset += 4) {
      if (pixels.getUint32(offset) === rgba) return true;
    }
    return false;
  });
}

pageTest("each view has a panel and a lane, with its name as text", async (page) => {
  const names = ["server", MARKUP_NAME, "runner"];
  assert.deepEqual(await page.locator(".panel h2").allTextContents(), names);
  assert.deepEqual(await page.locator(".lanes li").allTextContents(), names);
  assert.equal(await page.locator("b").count(), 0);
  assert.match(await page.locator(".link").textContent(), /^150 ms round trip/);
});

pageTest("playing moves the picture, and stops at the end", async (page) => {
  const atStart = await picture(panel(page, "server"));
  await page.getByLabel("Speed").selectOption("2");
  await page.getByRole("button", { name: "Play" }).click();
  await page.getByRole("button", { name: "Play" }).waitFor();
  assert.equal(await shownTick(page), await lastTick(page));
  assert.notEqual(await picture(panel(page, "server")), atStart);
});

pageTest("the keyboard steps, changes speed, plays and pauses", async (page) => {
  for (const key of ["Shift+ArrowRight", "ArrowLeft", "-"]) await page.keyboard.press(key);
  assert.equal(await shownTick(page), 9);
  assert.equal(await page.getByLabel("Speed").inputValue(), "0.5");
  for (const label of ["Pause", "Play"]) {
    await page.keyboard.press("Space");
    assert.equal(await page.locator(".play").textContent(), label);
  }
});

pageTest("scrubbing shows the moment under the pointer, with its recent events", async (page) => {
  const { width, height } = await scrubber(page).boundingBox();
  await scrubber(page).click({ position: { x: width / 4, y: height - 5 } });
  assert.ok(Math.abs((await shownTick(page)) - (await lastTick(page)) / 4) <= 1);
  const events = await panel(page, "server").locator(".events").textContent();
  assert.ok(events.includes(`damage frostbolt 82 · ${MARKUP_NAME}`), events);
});

pageTest("a correction is marked on its player's panel and on the timeline", async (page) => {
  const runner = panel(page, "runner");
  assert.equal(await marksCorrection(runner), false);
  await runner.getByRole("button", { name: /^largest correction [\d.]+ c?m$/ }).click();
  assert.equal(await marksCorrection(runner), true);
  assert.equal(await marksCorrection(panel(page, "server")), false);
  assert.equal(await marksCorrection(page.locator(".timeline")), true);
});

/** The labels that a canvas writes as it is next drawn, each with its place. */
function labelsOf(within) {
  return within.locator("canvas").evaluate((canvas) => {
    const labels = {};
    canvas.getContext("2d").fillText = (text, x, y) => (labels[text.split(" · ")[0]] = { x, y });
    canvas.ownerDocument.dispatchEvent(new globalThis.KeyboardEvent("keydown", { key: "Home" }));
    return labels;
  });
}

pageTest("an event names the buff that it applied", async (page) => {
  for (let tens = 0; tens < 4; tens++) await page.keyboard.press("Shift+ArrowRight");
  assert.match(await panel(page, "server").locator(".events").textContent(), /buff frozen · .* → runner/);
});

pageTest(
  "a monster can be targeted, and a refusal gives its reason",
  async (page) => {
    for (let tens = 0; tens < 4; tens++) await page.keyboard.press("Shift+ArrowRight");
    const events = await panel(page, "hero").locator(".events").textContent();
    assert.match(events, /buff cursed · hero → ogre#2/);
    assert.match(events, /refused hex · hero · \w+/);
  },
  { scene: "ogres" },
);

pageTest(
  "in a crowd names do not overlap, and zooming in one panel parts them in all",
  async (page) => {
    const [server, squire] = [panel(page, "server"), panel(page, "squire")];
    const atFirst = await labelsOf(squire);
    assert.ok(atFirst.squire && !atFirst.hero);

    const onHero = { x: atFirst.squire.x - 6, y: atFirst.squire.y + 22 };
    await server.locator("canvas").hover({ position: onHero });
    await page.evaluate(() => void (globalThis.onwheel = () => (globalThis.hasZoomed = true)));
    await page.mouse.wheel(0, -3000);
    await page.waitForFunction(() => globalThis.hasZoomed);
    const zoomed = await labelsOf(squire);
    assert.ok(zoomed.squire.x - zoomed.hero.x > 60);

    await page.mouse.down();
    const { x, y } = await server.locator("canvas").boundingBox();
    await page.mouse.move(x + onHero.x + 40, y + onHero.y);
    await page.mouse.up();
    assert.ok(Math.abs((await labelsOf(squire)).hero.x - zoomed.hero.x - 40) < 2);

    await page.getByRole("button", { name: "Fit" }).click();
    assert.deepEqual(await labelsOf(squire), atFirst);
    const { width } = await squire.boundingBox();
    await squire.getByRole("button", { name: "Enlarge" }).click();
    assert.ok((await squire.boundingBox()).width > 1.9 * width);
  },
  { scene: "ogres" },
);
