// Plays through the npm package, in a real browser, on real servers. `web/check` builds what it needs and runs it.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { buildPrograms, launchBrowser, serve, servePages } from "./rig.js";

const ROOT = join(import.meta.dirname, "..");
const YARD = join(ROOT, "client/ffi/tests/yard");
/** It only keeps a failure from hanging. */
const DEADLINE_MS = 180_000;

const directory = mkdtempSync(join(tmpdir(), "tickwright-client-"));
let programs;
let browser;
let pages;

before(async () => {
  programs = buildPrograms();
  [browser, pages] = await Promise.all([launchBrowser(), servePages()]);
});

after(async () => {
  pages?.stop();
  await browser?.close();
  rmSync(directory, { recursive: true });
});

/** A test with a server and a page of its own. `play` runs a function in the page. */
function pageTest(name, body, { program = "tickwright", game = () => YARD } = {}) {
  test(name, { timeout: DEADLINE_MS }, async (t) => {
    const folder = game();
    const server = await serve(programs[program], [folder], { cwd: directory });
    const page = await browser.newPage();
    t.after(() => Promise.all([page.close(), server.stop()]));
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(`${pages.url}/web/pages/blank.html`);
    const Player = await page.evaluateHandle(async () => (await import("./player.js")).Player);
    const play = (script, more) => page.evaluate(script, { Player, server: server.listen, ...more });
    await body({ play, page, server, folder, signal: t.signal });
    assert.deepEqual(errors, []);
  });
}

pageTest("a page, C and C# each walk along a wall with no correction, and freeze one another", async (it) => {
  const run = (program, ...words) => promisify(execFile)(program, words, { signal: it.signal });
  const [c, csharp] = await Promise.all([
    run(process.env.C_DUEL, it.server.listen, "c", "0", "csharp"),
    run("dotnet", process.env.CSHARP_DUEL, it.server.listen, "csharp", "1", "page"),
    it.play(async ({ Player, server }) => {
      const player = await Player.join(server, "page");
      await player.walkAlongWall(2);
      await player.freeze("c");
      await player.beFrozen();
    }),
  ]);
  assert.match(c.stdout, /no correction\nc froze csharp, and was frozen/);
  assert.match(csharp.stdout, /no correction\r?\ncsharp froze page, and was frozen/);
});

function copyOf(game) {
  const folder = mkdtempSync(join(directory, "game-"));
  cpSync(game, folder, { recursive: true });
  return folder;
}

/** The yard, with a charge. */
function tiltyard() {
  const folder = copyOf(YARD);
  const tables = {
    units: "id,health,speed_mps,radius_m,skills\nmage,800,6,0.4,frostbolt charge\n",
    skills: "id,aim,range_m,cast_ms,cooldown_ms\nfrostbolt,enemy,30,100,2000\ncharge,enemy,30,,2000\n",
    effects: "group,do,buff,speed_mps,then\nfrostbolt,projectile,,25,ice\nice,buff,frozen,,\ncharge,charge,,20,\n",
    buffs: "id,duration_ms,control\nfrozen,500,stun\n",
  };
  for (const [name, text] of Object.entries(tables)) writeFileSync(join(folder, `${name}.csv`), text);
  writeFileSync(join(folder, "game.toml"), 'first_space = "yard"\nplayer_unit = "mage"\n');
  return folder;
}

pageTest(
  "the same inputs give bit-identical predictions natively and in WebAssembly",
  async ({ play }) => {
    const recording = await play(async ({ Player, server }) => {
      const { recordNextInstance } = await import("./recorder.js");
      const recording = recordNextInstance([server, "ada", (await import("./player.js")).SECRET]);
      const ada = await Player.join(server, "ada");
      const bob = await Player.join(server, "bob");
      const gapM = ({ x, y }) => Math.hypot(ada.own.confirmedM.x - x, ada.own.confirmedM.y - y);

      await ada.walkAlongWall(0);
      await ada.castUntil("charge", "bob", "charge");
      await ada.until(() => gapM(bob.own.confirmedM) < 2);
      // Both head for one spot, and jostle there, until she is frozen in her stride.
      const spotM = { x: 3.3, y: 9.7 };
      for (const player of [ada, bob]) player.game.walkTo(spotM);
      await ada.until(() => {
        ada.game.face(ada.own.predictedM.x);
        return gapM(spotM) < 1 && gapM(bob.own.confirmedM) < 0.85;
      });
      ada.game.walk({ x: 0.3, y: -0.7 });
      await Promise.all([bob.freeze("ada"), ada.beFrozen()]);
      await ada.until(() => ada.own.confirmedM.y < 1.45 && ada.game.buffsOf(ada.own.unit).length === 0);
      return JSON.stringify(recording);
    });
    const { calls, frames } = JSON.parse(recording);
    const options = { input: JSON.stringify(calls), encoding: "utf8", maxBuffer: Infinity };
    const native = execFileSync(programs.replay_calls, options).trim().split("\n").map(JSON.parse);
    assert.equal(native.length, frames.length);
    frames.forEach((frame, index) => assert.deepEqual(frame, native[index]));
    assert.ok(frames.some(({ units, sent }) => units.length === 2 && sent.length > 0));
  },
  { game: tiltyard },
);

pageTest("a page holds a skill, releases it, and pays in its resource", async ({ play }) => {
  const seen = await play(async ({ Player, server }) => {
    const ada = await Player.join(server, "ada");
    const { game } = ada;
    game.cast("bow");
    await ada.hear("cast");
    const [held] = game.pools();
    game.release("bow");
    const paid = await ada.until(() => game.pools().find(({ points }) => points < 30));
    return [game.row("resource", held.resource).id, held.points, paid.points, paid.maxPoints];
  });
  assert.deepEqual(seen, ["focus", 30, 20, 30]);
});

pageTest("a page reads the map, tables, skills and buffs, and talks and makes a party", async ({ play }) => {
  const seen = await play(async ({ Player, server }) => {
    const [ada, bob] = await Promise.all(["ada", "鲍勃"].map((name) => Player.join(server, name)));
    const { game } = ada;
    const [own] = game.units();
    game.cast("ice_wall", { pointM: { x: 3, y: 4 } });
    const barrier = await ada.until(() => game.barriers()[0]);
    game.cast("meteor", { pointM: { x: 3, y: 4 } });
    const refusal = await ada.hear("castRefused");
    game.cast("snail", { direction: { x: 0, y: -1 } });
    const projectile = await ada.until(() => game.projectiles()[0]);
    game.say("<b>hello</b> 世界", "whisper", "鲍勃");
    const { channel, from, text } = await bob.hear("chat");
    game.ask("invite", "鲍勃");
    bob.game.ask("accept", (await bob.hear("invited")).from);
    await ada.until(() => game.party().length === 2);
    const wall = game.skills().find(({ id }) => id === game.find("skill", "ice_wall"));
    return {
      own: [own.isOwn, own.health, game.nameOf(own.id), game.row("kind", own.kind).client.name],
      first: ada.heard.find(({ type }) => type === "entered").unit === own.id,
      map: [game.space("name"), game.map().columns, game.tiles().filter(Boolean).length, game.walls().length > 0],
      buffs: game.buffsOf(own.id).map(({ id, shield, leftMs }) => [game.row("buff", id).id, shield, leftMs]),
      wall: [(barrier.fromM.x + barrier.toM.x) / 2, wall.charges, wall.waitMs > 0, ada.own.maxMana],
      refusal: [refusal.why, refusal.text.length > 0],
      style: game.row("group", projectile.effect.group).rows[0].client.style,
      chat: [channel, from, text],
      party: game.party(),
      link: [game.link().transport, game.link().tickHz, game.rules("settings.tick_hz")],
      absent: [game.unit(1e9), game.find("skill", "nothing"), game.buffsOf(1e9)],
    };
  });
  assert.deepEqual(seen, {
    own: [true, 800, "ada", "Mäge"],
    first: true,
    map: ["yard", 16, 16, true],
    buffs: [["warded", 50, Infinity]],
    wall: [3, 0, true, 400],
    refusal: ["locked", true],
    style: "slime",
    chat: ["whisper", "ada", "<b>hello</b> 世界"],
    party: ["ada", "鲍勃"],
    link: ["webSocket", 30, 30],
    absent: [undefined, undefined, []],
  });
});

pageTest(
  "a game's own messages, events, components and tables cross by the server's schema",
  async ({ play }) => {
    const deposit = { coins: -7, motto: "på vakt", keys: [3, 2 ** 40], charm: { luck: 0.5, is_cursed: true } };
    const seen = await play(
      async ({ Player, server, deposit }) => {
        const ada = await Player.join(server, "ada");
        const [game, { unit }] = [ada.game, ada.own];
        game.send("Deposit", deposit);
        const { name, value } = await ada.hear("custom");
        const satchel = await ada.until(() => game.componentOf(unit, "Satchel"));
        const parts = [game.componentOf(unit, "Satchel.keys.0"), game.rules("tables.bridges.north.toll")];
        return [name, value.coins, value.unit === unit, satchel, parts];
      },
      { deposit },
    );
    assert.deepEqual(seen, ["Receipt", -7, true, deposit, [3, 3]]);
  },
  { program: "yard" },
);

pageTest(
  "a call is answered after the private data that it changed",
  async ({ play }) => {
    const seen = await play(async ({ Player, server }) => {
      const ada = await Player.join(server, "ada");
      const mine = async (count) => {
        const call = ada.game.send("Mine", { count });
        const { value } = await ada.hear("custom", (event) => event.value.call === call);
        return value.answer ?? value.error;
      };
      return [await mine(0), await mine(500), ada.game.componentOf(ada.own.unit, "Vault.gems.499")];
    });
    assert.deepEqual(seen, ["mine at least one gem", 500, "gem 499"]);
  },
  { program: "yard" },
);

pageTest(
  "a page reads a large map whole, and its rows follow a reload",
  async ({ play, page, folder }) => {
    const path = join(folder, "skills.csv");
    const rename = () => writeFileSync(path, readFileSync(path, "utf8").replace("Frostbolt", "Icicle"));
    await page.exposeFunction("rename", rename);
    const [tileCount, { columns, rows }] = await play(async ({ Player, server }) => {
      const ada = await Player.join(server, "ada");
      const shownName = () => ada.game.row("skill", ada.game.find("skill", "frostbolt")).client.name;
      await ada.until(() => shownName() === "Frostbolt");
      await globalThis.rename();
      await ada.until(() => shownName() === "Icicle");
      return [ada.game.tiles().length, ada.game.map()];
    });
    assert.ok(tileCount === columns * rows && tileCount >= 16 << 10, `${tileCount} tiles`);
  },
  { game: () => copyOf(join(ROOT, "assets/game")) },
);

pageTest("a page gets back in when its socket is cut, and stays in while it draws no frames", async ({ play }) => {
  const outcome = await play(async ({ Player, server }) => {
    const sockets = [];
    globalThis.WebSocket = class extends WebSocket {
      constructor(url) {
        sockets.push(super(url));
      }
    };
    const ada = await Player.join(server, "ada");
    const { unit } = ada.own;
    await ada.until(() => ada.game.link().roundTripMs > 0);
    sockets[0].close();
    await ada.until(() => sockets.length > 1);

    // From here on nothing updates ada but the package itself.
    const bob = await Player.join(server, "bob");
    bob.game.say("are you there?");
    await bob.hear("chat");
    ada.game.say("yes");
    await bob.hear("chat", ({ from }) => from === "ada");
    return [(await ada.hear("chat")).text, ada.own.unit === unit];
  });
  assert.deepEqual(outcome, ["are you there?", true]);
});

pageTest("a hidden tab gets back in though its timers run once a minute", async ({ play }) => {
  const outcomes = await play(async ({ server }) => {
    const { join } = await import("../../client/js/src/index.js");
    const { throttleTimers, sleep } = await import("./throttle.js");
    const sockets = [];
    globalThis.WebSocket = class extends WebSocket {
      constructor(url) {
        sockets.push(super(url));
      }
    };
    let refusalCount = 0;
    const realFetch = fetch;
    globalThis.fetch = (...request) => (refusalCount-- > 0 ? Promise.reject(new TypeError()) : realFetch(...request));

    const setChainMax = throttleTimers();
    const game = await join({ server, name: "ada", secret: "a long enough secret" });
    const { unit } = game.player();
    const outcomes = [];
    // First as Chromium does it, with a server that is away for a while; then with no timer running at all.
    for (const [chainMax, refusals] of [[5, 4], [0, 0]]) {
      setChainMax(chainMax);
      await sleep(2000);
      refusalCount = refusals;
      const lost = sockets.at(-1);
      lost.close();
      const isBack = () => sockets.at(-1) !== lost && game.link().roundTripMs > 0 && game.player()?.unit === unit;
      for (let waitedMs = 0; !isBack() && waitedMs < 25_000; waitedMs += 100) await sleep(100);
      outcomes.push(isBack() && game.update());
    }
    return outcomes;
  });
  assert.deepEqual(outcomes, ["playing", "playing"]);
});

pageTest("mistakes and endings are exceptions that name their cause", async ({ play, server }) => {
  const minted = await fetch(`http://${server.address}/api/tokens`, { method: "POST", body: '{"name":"eve"}' });
  const failures = await play(
    async ({ server, token, elsewhere }) => {
      const { join } = await import("../../client/js/src/index.js");
      const failure = async (action) => (async () => action())().then(String, (it) => `${it.code}: ${it.message}`);
      const login = { server, name: "ada", secret: "a long enough secret" };
      const [game, eve] = [await join(login), await join({ token })];
      eve.leave();
      eve.leave();
      const waitForEnding = async () => {
        for (await join(login); ; await new Promise(requestAnimationFrame)) game.update();
      };
      const failures = [];
      for (const action of [
        () => join({ ...login, secret: "another long secret" }),
        () => join({ ...login, server: elsewhere }),
        () => join({ token: "nonsense" }),
        () => join({ server }),
        () => join(login, { signal: AbortSignal.abort({ code: "own", message: "reason" }) }),
        () => game.cast("fireball"),
        () => game.cast(game.skills()[0]),
        () => game.walk({ x: 1 }),
        () => game.say("hello", "shout"),
        () => eve.units(),
        () => eve.update(),
        waitForEnding,
      ]) {
        failures.push(await failure(action));
      }
      return failures;
    },
    { token: (await minted.json()).token, elsewhere: server.address },
  );
  [
    /^refused: the name `ada` is someone else's/,
    /^unreachable: cannot reach http:.* origin http:..localhost/,
    /^unreadable: that is not a connect token/,
    /^badArgument: `name` is null/,
    /^own: reason/,
    /^badArgument: no skill is called `fireball`/,
    /^badArgument: an id is a whole number/,
    /^badArgument: \(1, NaN\) is not finite/,
    /^badArgument: `shout` is not one of nearby, party/,
    /^badHandle: /,
    /^badHandle: the player has left/,
    /^refused: /,
  ].forEach((pattern, index) => assert.match(failures[index], pattern));
});

pageTest("a page that is offline is told so", async ({ play, page }) => {
  await play(({ Player, server }) => Player.join(server, "ada").then(() => {}));
  await page.context().setOffline(true);
  await assert.rejects(play(({ Player, server }) => Player.join(server, "bob")), /this device is offline/);
});

pageTest("the example is played with keys", async ({ page, server }) => {
  await page.goto(`${pages.url}/client/js/example/index.html`);
  await page.getByLabel("Server").fill(server.listen);
  await page.getByLabel("Name").fill("ada");
  await page.getByRole("button", { name: "Join" }).click();
  await page.getByText("Frostbolt").waitFor();
  await page.keyboard.down("w");
  const y = async () => (await (await fetch(`http://${server.address}/api/units`)).json())[0].at[1];
  while ((await y()) > 1.45) await page.waitForTimeout(50);
  const { width, height } = page.viewportSize();
  await page.mouse.move(width / 2, height / 2 + 100);
  await page.keyboard.press("2");
  // A refused cast shows its cooldown only for a round trip.
  await page.getByText(/Ice Wall 5\d\d s/).waitFor();
});

test("the packed package's types hold in a new project", () => {
  const cwd = join(directory, "user");
  mkdirSync(cwd);
  const run = (program, ...words) => execFileSync(program, words, { cwd, encoding: "utf8" });
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--offline", "--no-audit", "--install-links", join(ROOT, "client/js"));
  writeFileSync(
    join(cwd, "main.ts"),
    `import { join, type Unit } from "tickwright";
    const game = await join({ token: "" });
    export const units: Unit[] = game.units();
    export const amounts: number[] = game.events().map((event) => (event.type === "hit" ? event.amount : 0));
    // @ts-expect-error There is no such channel.
    game.say("hello", "shout");`,
  );
  run(join(ROOT, "web/node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "nodenext", "main.ts");
  const script = 'import "tickwright"; console.log(import.meta.resolve("tickwright/tickwright.wasm"))';
  assert.ok(readFileSync(new URL(run("node", "--input-type=module", "--eval", script).trim())).length > 0);
});
