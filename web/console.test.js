// Uses the console of a real server in a real browser. `web/check` runs it.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { buildPrograms, launchBrowser, serve } from "./rig.js";

const MARKUP = "<script>alert(1)</script><xmp>";
/** A game on the open field, in which anyone in view can be zapped. */
const TABLES = {
  "units.csv": `id,health,mana,skills,client.name\nduellist,1000,100,zap focus,${MARKUP}\n`,
  "skills.csv": `id,aim,range_m,cast_ms,cooldown_ms,cost,client.name
zap,enemy,100,,,,${MARKUP}
focus,self,,1500,60000,40,Focus
`,
  "effects.csv": effects(7),
  "buffs.csv": `id,duration_ms,client.name\nfocused,60000,${MARKUP}\n`,
};

const directory = mkdtempSync(join(tmpdir(), "tickwright-console-"));
let programs;
let browser;

before(async () => {
  programs = buildPrograms();
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  rmSync(directory, { recursive: true });
});

function effects(damage) {
  return `group,do,amount,buff\nzap,damage,${damage},\nfocus,buff,,focused\n`;
}

/** A test with a server of its own. It also fails if a page throws, breaks its policy, or turns text into markup. */
function consoleTest(name, body, { program = "tickwright", options = [], console } = {}) {
  test(name, async (t) => {
    const cwd = mkdtempSync(join(directory, "run-"));
    const save = (file, text) => writeFileSync(join(cwd, "game", file), text);
    mkdirSync(join(cwd, "game"));
    Object.entries(TABLES).forEach(([file, text]) => save(file, text));
    const start = async (console) => {
      const server = await serve(programs[program], ["game", ...options], { cwd, console });
      t.after(server.stop);
      return server;
    };
    const server = await start(console);
    const origin = `http://${server.address.replace("0.0.0.0", "127.0.0.1")}`;
    const context = await browser.newContext({ viewport: { width: 1100, height: 700 } });
    t.after(() => context.close());
    const errors = [];
    context.on("weberror", (error) => errors.push(error.error().stack));
    context.on("dialog", (dialog) => errors.push(`a dialog: ${dialog.message()}`));
    context.on("console", (message) => /Security Policy|Trusted/.test(message.text()) && errors.push(message.text()));
    context.on("request", (request) => request.url().startsWith(origin) || errors.push(request.url()));
    const open = async (path) => {
      const page = await context.newPage();
      await page.goto(`${origin}/${path}`);
      return page;
    };
    await body({ open, save, server, start });
    for (const page of context.pages()) assert.equal(await page.locator("body script, xmp").count(), 0);
    assert.deepEqual(errors, []);
  });
}

const field = (page, name) => page.locator(`[data-field="${name}"]:visible`);
const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const go = (page, view) => page.getByRole("link", { name: view }).click();
const place = async (page) => (await field(page, "position").textContent()).split(", ").map(Number);
const tick = async (page) => Number((await field(page, "tick").first().textContent()).replaceAll(",", ""));

/** The deadline only keeps a failure from hanging. */
async function eventually(what, holds) {
  for (const deadline = Date.now() + 30_000; !(await holds()); await sleep(50)) {
    assert.ok(Date.now() < deadline, `it never happened that ${what}`);
  }
}

async function joinAs(open, name) {
  const page = await open("#playtest");
  await page.locator("#join-unit option").first().waitFor({ state: "attached" });
  await page.getByLabel("Name").fill(name);
  await page.getByRole("button", { name: "Join" }).click();
  await shows(page, "#health", "1,000 / 1,000");

  // Players appear anywhere, perhaps at an edge or out of each other's view.
  const api = (path) => new URL(`/api/${path}`, page.url()).href;
  const clients = await (await page.request.get(api("clients"))).json();
  const { space_id, unit } = clients.find((client) => client.name === name);
  await page.request.post(api("teleport"), { data: { space_id, unit, at: [100, 100] }, failOnStatusCode: true });
  await eventually("they are in the middle", async () => (await place(page)).every((m) => Math.abs(m - 100) < 2));
  return page;
}

/** Presses the first skill until the log has some text. */
function zapUntil(page, hasText) {
  return eventually(`the log says ${hasText}`, async () => {
    await page.keyboard.press("1");
    await sleep(150);
    return page.locator("#combat-log li", { hasText }).count();
  });
}

consoleTest("a player joins, walks by key and by click, casts, and is told of a refusal", async ({ open }) => {
  const page = await joinAs(open, "ada");
  const [x, y] = await place(page);
  await page.keyboard.down("d");
  await eventually("she walks right", async () => (await place(page))[0] > x + 1);
  await page.keyboard.up("d");
  await page.locator("#stage").click({ position: { x: 380, y: 100 } });
  await eventually("she walks up", async () => (await place(page))[1] < y - 2);

  await zapUntil(page, "there is no such target");
  await page.keyboard.press("2");
  await shows(page, "#cast", "Focus");
  await shows(page, "#own-buffs li", MARKUP);
  await shows(page, "#mana", "60 / 100");
  await shows(page, ".skill b", /^[1-6]\d$/);

  await page.getByRole("button", { name: "Bad" }).click();
  await eventually("the link is slow", async () => parseInt(await field(page, "rtt").textContent()) > 120);
});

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

consoleTest("two tabs chat, and the newest line is by the box", async ({ open }) => {
  const [ada, bob] = [await joinAs(open, "ada"), await joinAs(open, "bob")];
  const say = async (page, text) => {
    await page.keyboard.press("Enter");
    await page.keyboard.type(text);
    await page.keyboard.press("Enter");
  };
  await say(ada, MARKUP);
  await shows(bob, "#combat-log li", `ada: ${MARKUP}`);
  await say(bob, "/whisper ada 1 sword");
  await shows(ada, "#combat-log li", "[to ada] bob: 1 sword");

  // Had the 1 been taken for a skill's key, there would be a hit too.
  const lines = ada.locator("#combat-log li");
  assert.deepEqual(await lines.allTextContents(), [`ada: ${MARKUP}`, "[to ada] bob: 1 sword"]);
  const [older, newer] = [await lines.first().boundingBox(), await lines.last().boundingBox()];
  const box = await ada.getByLabel("Chat").boundingBox();
  assert.ok(older.y < newer.y && box.y - newer.y < 2 * newer.height);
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

  // A headless browser's tabs are never hidden.
  const setHidden = (isHidden) =>
    page.locator("html").evaluate(({ ownerDocument }, value) => {
      Object.defineProperty(ownerDocument, "hidden", { value, configurable: true });
      ownerDocument.dispatchEvent(new Event("visibilitychange"));
    }, isHidden);
  await setHidden(true);
  const countWhenHidden = paths.length;
  await sleep(1600);
  assert.ok(paths.length <= countWhenHidden + 1, "only a request under way may follow");
  await setHidden(false);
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
  async ({ open, server }) => {
    await shows(await open(""), "body", "send the console's token");
    const token = readFileSync(join(server.state, "console.token"), "utf8").trim();
    assert.ok(!(await open(`?token=${token}`)).url().includes(token));
    await joinAs(open, "ada");
  },
  { console: "0.0.0.0:0" },
);
