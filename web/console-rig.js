// What the console's browser tests share: a real server and a browser for each test, and ways to wait for the page.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { buildPrograms, launchBrowser, serve } from "./rig.js";

export const MARKUP = "<script>alert(1)</script><xmp>";
/** A game on the open field, in which anyone in view can be zapped. */
export const TABLES = {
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

export function effects(damage) {
  return `group,do,amount,buff\nzap,damage,${damage},\nfocus,buff,,focused\n`;
}

/**
 * A test with a server of its own. It also fails if a page throws, breaks its policy, or turns text into markup.
 * `tables` are all of the game's files, by their paths in its folder.
 */
export function consoleTest(name, body, { program = "tickwright", options = [], console, tables = TABLES } = {}) {
  test(name, async (t) => {
    const cwd = mkdtempSync(join(directory, "run-"));
    const save = (file, text) => {
      mkdirSync(dirname(join(cwd, "game", file)), { recursive: true });
      writeFileSync(join(cwd, "game", file), text);
    };
    Object.entries(tables).forEach(([file, text]) => save(file, text));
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

    const token = () => readFileSync(join(server.state, "console.token"), "utf8").trim();
    /** Gets, or posts if there is a body, and gives the answer. */
    const api = async (path, body) => {
      const headers = console ? { authorization: `Bearer ${token()}` } : {};
      const request = { headers, method: body && "POST", body: JSON.stringify(body) };
      const response = await fetch(`${origin}/api/${path}`, request);
      assert.ok(response.ok, `${path}: ${await response.clone().text()}`);
      return response.json();
    };
    const open = async (path) => {
      const page = await context.newPage();
      await page.goto(`${origin}/${path}`);
      return Object.assign(page, { api });
    };
    await body({ api, open, save, server, start, token, programs, t });
    for (const page of context.pages()) assert.equal(await page.locator("body script, xmp").count(), 0);
    assert.deepEqual(errors, []);
  });
}

export const field = (page, name) => page.locator(`[data-field="${name}"]:visible`);
export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
export const go = (page, view) => page.getByRole("link", { name: view }).click();
export const place = async (page) => (await field(page, "position").textContent()).split(", ").map(Number);
export const tickOf = async (page) => Number((await field(page, "tick").first().textContent()).replaceAll(",", ""));

/** The deadline only keeps a failure from hanging. */
export async function eventually(what, holds) {
  for (const deadline = Date.now() + 30_000; !(await holds()); await sleep(50)) {
    assert.ok(Date.now() < deadline, `it never happened that ${what}`);
  }
}

/** Opens a playtest, and puts its player at a place in metres. */
export async function joinAs(open, name, at = [100, 100]) {
  const page = await open("#playtest");
  await page.locator("#join-unit option").first().waitFor({ state: "attached" });
  await page.getByLabel("Name", { exact: true }).fill(name);
  await page.getByRole("button", { name: "Join" }).click();
  await shows(page, "#health", "1,000 / 1,000");

  // Players appear anywhere, perhaps at an edge or out of each other's view.
  const { space_id, unit } = (await page.api("clients")).find((client) => client.name === name);
  await page.api("teleport", { space_id, unit, at });
  await eventually("they are in place", async () => (await place(page)).every((m, axis) => Math.abs(m - at[axis]) < 2));
  return page;
}

/** Presses the first skill until the log has some text. */
export function zapUntil(page, hasText) {
  return eventually(`the log says ${hasText}`, async () => {
    await page.keyboard.press("1");
    await sleep(150);
    return page.locator("#combat-log li", { hasText }).count();
  });
}

/** A headless browser's tabs are never hidden, so this tells the page what the browser would. */
export function setHidden(page, isHidden) {
  return page.locator("html").evaluate(({ ownerDocument }, value) => {
    Object.defineProperty(ownerDocument, "hidden", { value, configurable: true });
    ownerDocument.dispatchEvent(new Event("visibilitychange"));
  }, isHidden);
}
