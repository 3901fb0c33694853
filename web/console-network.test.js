// The console's Network view.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { consoleTest, eventually, shows } from "./console-rig.js";

/** Few ticks and a short view keep a crowd cheap. */
const CROWD_SETTINGS = "tick_hz = 10\n[view]\ncell_m = 8\n";
const FIRST_ROW = "#clients tbody tr:first-child";
const names = (page) => page.locator("#clients tbody td:first-child").allTextContents();

/** A client named bot-0, in a process of its own. */
function connect({ programs, server, t }, ...link) {
  const client = spawn(programs.tickwright, ["bots", server.listen, "--count", "1", "--seconds", "600", ...link]);
  t.after(() => client.kill("SIGKILL"));
  return client;
}

async function cell(page, name, title) {
  const column = (await page.locator("#clients th").allTextContents()).indexOf(title);
  const row = page.locator("#clients tbody tr", { has: page.getByText(name, { exact: true }) });
  return parseFloat((await row.locator("td").nth(column).textContent()).replaceAll(",", ""));
}

consoleTest(
  "a client that goes silent comes first, but no row moves under the pointer",
  async (rig) => {
    const client = connect(rig);
    const page = await rig.open("#network");
    await eventually("all are listed", async () => (await names(page)).length === 5);
    await page.getByRole("button", { name: "Sent a tick" }).click();
    await page.locator(FIRST_ROW).hover();
    const held = await names(page);

    client.kill("SIGSTOP");
    await rig.api("bots", { count: 3 });
    await eventually("its loss is total", async () => (await cell(page, "bot-0", "Loss")) === 100);
    await shows(page, "#clients tr.gone", "house-bot-3");
    assert.deepEqual(await names(page), held);
    await page.getByRole("button", { name: "Link" }).click();
    await shows(page, FIRST_ROW, /^bot-0.*silent for \d+ s/);
    assert.equal((await names(page)).length, 4);
  },
  { options: ["--bots", "4"] },
);

consoleTest("a round trip of over a second is shown as it is", async (rig) => {
  connect(rig, "--rtt", "1400");
  const page = await rig.open("#network");
  await eventually("it is measured", async () => (await cell(page, "bot-0", "Round trip")) > 1300);
  assert.ok((await cell(page, "bot-0", "Loss")) < 50);
});

consoleTest(
  "of more than 200 clients the lossy one is first, and the list says that it is cut",
  async (rig) => {
    await eventually("the crowd is in", async () => (await rig.api("status")).players === 205);
    connect(rig, "--loss", "50");
    const page = await rig.open("#network");
    await shows(page, FIRST_ROW, /^bot-0/);
    await shows(page, "#network-view .note", "the worst 200 of 206");

    const listed = await names(page);
    const crowd = Array.from({ length: 205 }, (_, index) => `house-bot-${index}`);
    const unlisted = crowd.findLast((name) => !listed.includes(name));
    await page.getByLabel("Filter by name").fill(unlisted.toUpperCase());
    await page.locator("#clients").getByText(unlisted, { exact: true }).click();
    await shows(page, "#inspector h2", unlisted);
  },
  { options: ["--bots", "205"], tables: { "units.csv": "id,health\nidler,1\n", "game.toml": CROWD_SETTINGS } },
);
