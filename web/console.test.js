// Uses the console of a real server in a real browser: what all of its views share. `web/check` runs it.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { MARKUP, consoleTest, eventually, go, joinAs, setHidden, shows, zapUntil } from "./console-rig.js";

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
  await shows(page, "#legend li", MARKUP);
  await page.getByRole("button", { name: "Kick" }).click();
  await shows(page, "dialog", MARKUP);
  await page.locator("dialog").getByRole("button", { name: "Kick" }).click();
  await shows(page, ".toast", `${MARKUP} was kicked`);
  await go(page, "Playtest");
  await shows(page, '[data-field="ended"]', /\w/);
});

consoleTest("the API refuses in JSON, and in a person's words", async ({ open }) => {
  const page = await open("#tables");
  const refusals = [
    ["POST", "bots", '{"count": 70000}', /^count: must be from 0 to 5000/],
    ["POST", "spawn", '{"space_id": 1, "unit": "duellist", "count": "x"}', /^count: must be a whole number/],
    ["POST", "kick", "{}", /^name: /],
    ["POST", "groups", '{"do": "join", "group": "crew"}', /`name`/],
    ["POST", "groups", '{"do": "say", "group": "crew", "text": "hello"}', /crew/],
    ["POST", "remove", '{"space_id": 1, "unit": 5}', /no unit 5/],
    ["GET", "profile?seconds=soon", undefined, /^seconds: /],
    ["GET", "spaces/first/units", undefined, /first/],
    ["GET", "kick", undefined, /POST|method/],
  ];
  for (const [method, path, body, expected] of refusals) {
    const ask = ([path, options]) => fetch(`/api/${path}`, options).then((response) => response.text());
    const { error } = JSON.parse(await page.evaluate(ask, [path, { method, body }]));
    assert.match(error, expected);
    assert.doesNotMatch(error, /[uif](8|16|32|64)|line \d|deserializ/);
  }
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

consoleTest("the page says when the server is gone, and carries on when it is back", async (rig) => {
  const { open, server, start } = rig;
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
