// Plays in the console's playtest, on a real server in a real browser. `web/check` runs it.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { MARKUP, consoleTest, eventually, field, joinAs, place, setHidden, shows, zapUntil } from "./console-rig.js";

const room = (sideM) => `type octile\nheight ${sideM}\nwidth ${sideM}\nmap\n${`${".".repeat(sideM)}\n`.repeat(sideM)}`;
const effects = (zapAmount) => `group,do,who,area,amount,chance,else,buff,speed_mps,distance_m,then
zap,damage,,,"${zapAmount}",,,,,,
hop,blink,,,,,,,,,
focus,buff,,,,,,focused,,,
bomb,projectile,,,,,,,20,,blast
blast,damage,,circle 3,45,25%,fizzle,,,,
fizzle,buff,,,,,,burning,,,
burn,damage,,,5,,,,,,
burn,buff,,,,,,burning,,,
burn,heal,self,,0.5 * dealt,,,,,,
fall,damage,self,,5000,,,,,,
`;
/** Two classes and two spaces, and a skill for each way of aiming. */
const tables = {
  "game.toml": 'first_space = "field"\nplayer_unit = "duellist"\n[points]\npower = 2\n',
  "maps/field.map": room(200),
  "maps/cellar.map": room(20),
  "units.csv": `id,health,mana,skills,respawn_ms,experience,attr.power,attr.armour,client.name
duellist,1000,100,zap hop focus bomb fall,4000,100,10,5,Duellist
mage,700,100,hop fall,,,,,Mage
`,
  "levels.csv": "level,experience,points\n1,0,\n2,100,2\n",
  "skills.csv": `id,aim,range_m,cast_ms,cooldown_ms,cost,client.name,client.description
zap,enemy,100,,,,Zap,${MARKUP}
hop,point,50,1000,,,Hop,
focus,self,,,60000,40,Focus,
bomb,point,20,700,3000,25,Bomb,
fall,self,,,,,Fall,
`,
  "effects.csv": effects("30 + 2 * caster.power - target.armour"),
  "buffs.csv": `id,duration_ms,speed,attr.power,every_ms,on_tick,client.name
focused,60000,,15,,,Focused
burning,3000,50%,,1000,burn,Burning
`,
};

const skill = (page, name) => page.locator(".skill", { hasText: name });
const chatBox = (page) => page.getByLabel("Chat");
const isChatting = (page) => chatBox(page).evaluate((input) => input.matches(":focus"));
const logs = (page, text) => shows(page, "#combat-log li", text);
const isNear = async (page, at) => (await place(page)).every((metres, axis) => Math.abs(metres - at[axis]) < 0.5);

async function say(page, text) {
  await page.keyboard.press("Enter");
  await page.keyboard.insertText(text);
  await page.keyboard.press("Enter");
}

async function join(page, name, choices = {}) {
  await page.getByLabel("Name", { exact: true }).fill(name);
  for (const [menu, label] of Object.entries(choices)) await page.locator(`#join-${menu}`).selectOption({ label });
  await page.getByRole("button", { name: "Join" }).click();
  await page.locator("#health").waitFor();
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

consoleTest(
  "a tooltip says what a skill does, and follows the player's buffs and the tables",
  async ({ open, save }) => {
    const page = await joinAs(open, "ada");
    const tooltip = (text) => shows(page, "#tooltip", text);
    await skill(page, "Bomb").hover();
    await tooltip("Bomb");
    const facts = ["at a place", "20 m range", "25 mana", "0.7 s to cast", "3 s cooldown"];
    assert.deepEqual(await page.locator("#tooltip ul li").allTextContents(), facts);
    assert.deepEqual(await page.locator("#tooltip ol li").allInnerTexts(), [
      "Fires a projectile, at 20 m/s",
      "Then:",
      "25% chance: deals 45 damage to enemies within 3 m",
      "Otherwise:",
      "Applies Burning to the unit hit for 3 s: 50% speed",
      "Every 1 s:",
      "Deals 5 damage to the bearer",
      "Applies Burning to the bearer for 3 s: 50% speed",
      "Heals you by (0.5 * dealt)\ndealt: the health that the hit took",
    ]);

    await skill(page, "Zap").hover();
    await tooltip("Deals 50 damage to the target30 + 2 * caster.power - target.armour, against 0 armour");
    await tooltip(MARKUP);
    await page.keyboard.press("3");
    await tooltip("Deals 80 damage");
    save("effects.csv", effects("caster.power + random(40, 60)"));
    await tooltip("Deals 65 to 85 damage");
    save("effects.csv", effects("0.1 * target.max_health"));
    await tooltip("Deals (0.1 * target.max_health) damage");
  },
  { tables },
);

/** Each group runs the next from ten rows, which comes to a million rows in all. */
const branches = [0, 1, 2, 3, 4, 5].map((depth) => `g${depth},heal,1,${depth < 5 ? `g${depth + 1}` : ""}\n`.repeat(10));
consoleTest(
  "the tooltip of a skill with a million effects is cut short, and says so",
  async ({ open }) => {
    const page = await joinAs(open, "ada");
    await skill(page, "g0").hover();
    await shows(page, "#tooltip ol li:last-child", "And more");
    assert.equal(await page.locator("#tooltip ol li").count(), 25);
  },
  {
    tables: {
      "units.csv": "id,health,skills\nhealer,1000,g0\n",
      "skills.csv": "id\ng0\n",
      "effects.csv": `group,do,amount,then\n${branches.join("")}`,
    },
  },
);

consoleTest(
  "joining by name alone plays a character as it was saved",
  async ({ open }) => {
    const first = await open("#playtest");
    await join(first, "ada", { unit: "Mage", space: "cellar" });
    await shows(first, "#health", "700 / 700");
    const at = await place(first);
    await first.getByRole("button", { name: "Leave" }).click();

    const second = await open("#playtest");
    await second.locator("#join-unit option").first().waitFor({ state: "attached" });
    await join(second, "ada");
    assert.equal(await second.locator("#health").textContent(), "700 / 700");
    assert.equal(await field(second, "space").textContent(), "cellar");
    assert.ok(await isNear(second, at));

    // What was chosen for ada is not for bob.
    await join(first, "bob");
    assert.equal(await first.locator("#health").textContent(), "1,000 / 1,000");
    assert.equal(await field(first, "space").textContent(), "field");
  },
  { tables },
);

consoleTest(
  "where guests can play, none of them can take a character that a playtest has made",
  async ({ open, server, token }) => {
    await open(`?token=${token()}`);
    await join(await open("#playtest"), "designer");
    const logIn = async (name) => {
      const body = JSON.stringify({ name, secret: "a secret that is long enough" });
      return (await fetch(`http://${server.listen}/login`, { method: "POST", body })).status;
    };
    assert.deepEqual([await logIn("designer"), await logIn("guest")], [403, 200]);
  },
  { options: ["--guests"] },
);

consoleTest(
  "Enter opens the chat whatever was clicked last, and Esc leaves it",
  async ({ open, api }) => {
    const page = await joinAs(open, "ada");
    const clicked = [page.getByRole("button", { name: "Perfect" }), page.getByLabel("Loss"), skill(page, "Focus")];
    for (const [index, control] of [...clicked, page.getByRole("link", { name: "Playtest" })].entries()) {
      await control.click({ position: { x: 3, y: 8 } });
      await page.keyboard.press("Enter");
      await page.keyboard.type(`up. [${index}]`);
      await page.keyboard.press("Enter");
      await logs(page, `ada: up. [${index}]`);
    }

    await page.keyboard.press("Enter");
    await page.keyboard.type("half a");
    await page.keyboard.press("Escape");
    await page.keyboard.press("1");
    await logs(page, "there is no such target");
    assert.equal(await chatBox(page).inputValue(), "half a");

    // The keys stay in the box even if the game ends in the middle of a word.
    await page.keyboard.press("Enter");
    await api("kick", { name: "ada" });
    await page.locator("#join").waitFor();
    await page.keyboard.type(" plan.");
    assert.equal(await chatBox(page).inputValue(), "half a plan.");
    assert.equal((await api("status")).pace, 1);
  },
  { tables },
);

consoleTest(
  "a click on an aimed skill waits for a click on the stage",
  async ({ open }) => {
    const page = await joinAs(open, "ada");
    const [x, y] = await place(page);
    const { width, height } = await page.locator("#stage").boundingBox();
    await page.locator("#stage").hover({ position: { x: width / 2, y: height - 200 } });
    await skill(page, "Hop").click();
    await shows(page, ".hint", "Click to aim Hop");
    await page.keyboard.press("Escape");
    await field(page, "aiming").waitFor({ state: "hidden" });

    await skill(page, "Hop").click();
    await page.locator("#stage").click({ position: { x: width / 2 - 5 * 26, y: height / 2 } });
    // Going back to the bar during the wind-up does not take the aim along.
    await page.locator("#stage").hover({ position: { x: width / 2, y: height - 200 } });
    await eventually("she is 5 m to the left", () => isNear(page, [x - 5, y]));
  },
  { tables },
);

consoleTest("two tabs chat, both see a whisper, and the newest line is by the box", async ({ open }) => {
  const [ada, bob] = [await joinAs(open, "ada"), await joinAs(open, "bob")];
  await say(ada, MARKUP);
  await logs(bob, `ada: ${MARKUP}`);
  await bob.keyboard.press("Enter");
  await bob.keyboard.type("/whisper ada 1 sword");
  await bob.keyboard.press("Enter");
  for (const page of [ada, bob]) await logs(page, "[to ada] bob: 1 sword");

  // Had the 1 been taken for a skill's key, there would be a hit too.
  const lines = ada.locator("#combat-log li");
  assert.deepEqual(await lines.allTextContents(), [`ada: ${MARKUP}`, "[to ada] bob: 1 sword"]);
  const [older, newer] = [await lines.first().boundingBox(), await lines.last().boundingBox()];
  const box = await chatBox(ada).boundingBox();
  assert.ok(older.y < newer.y && box.y - newer.y < 2 * newer.height);
});

consoleTest("a line that is refused comes back to the box, whole", async ({ open }) => {
  const page = await joinAs(open, "ada");
  for (const [line, why] of [
    ["long ".repeat(50), "say at most 200 characters"],
    ["longer ".repeat(500), "that is too long to say"],
    ["/whisper nobody hello", "nobody of that name is playing"],
    ["/wisper bob hello", "try /party TEXT"],
  ]) {
    await say(page, line);
    await logs(page, why);
    assert.equal(await chatBox(page).inputValue(), line);
    assert.equal(await isChatting(page), false);
    await chatBox(page).evaluate((input) => (input.value = ""));
  }
  await page.keyboard.press("Enter");
  for (const key of ["ArrowUp", "ArrowUp"]) await page.keyboard.press(key);
  assert.equal(await chatBox(page).inputValue(), "/whisper nobody hello");
});

consoleTest("an invitation shows to both, and the party's list has each member's health", async ({ open, api }) => {
  const [ada, bob] = [await joinAs(open, "ada"), await joinAs(open, MARKUP)];
  await zapUntil(ada, "for 7");
  await say(ada, `/invite ${MARKUP}`);
  await logs(ada, `You have invited ${MARKUP}`);
  await bob.getByRole("button", { name: "Accept" }).click();
  for (const page of [ada, bob]) {
    await shows(page, "#party li:first-child", "★ ada1,000");
    await shows(page, "#party li:last-child", `${MARKUP}9`);
  }
  assert.equal(await bob.getByRole("button", { name: "Expel" }).count(), 0);

  const { space_id, unit } = (await api("clients")).find((client) => client.name === MARKUP);
  await api("teleport", { space_id, unit, at: [5, 5] });
  await shows(ada, "#party li:last-child", "out of view");
  await ada.getByRole("button", { name: "Expel" }).click();
  await bob.locator("#party").waitFor({ state: "hidden" });
});

consoleTest(
  "attributes follow buffs, and take the points of a new level",
  async ({ open, save }) => {
    const [ada] = [await joinAs(open, "ada"), await joinAs(open, "bob")];
    await shows(ada, "#attributes li", /^armour5/);
    await shows(ada, "#attributes li", /^power10/);
    await ada.keyboard.press("3");
    await shows(ada, "#attributes .good", "25");

    save("effects.csv", effects("5000"));
    await zapUntil(ada, "ada killed bob");
    await shows(ada, "#attributes", "2 points to spend");
    await ada.getByRole("button", { name: "Spend a point: +2 power" }).click();
    await shows(ada, "#attributes", "1 point to spend");
    await shows(ada, "#attributes li", /^power27/);
  },
  { tables },
);

consoleTest(
  "the dead see how long they have to wait, after joining again too",
  async ({ open, save }) => {
    const page = await joinAs(open, "ada");
    await page.keyboard.press("5");
    await shows(page, "#death", /Back in [34] s/);
    await shows(page, "#death", /Back in [12] s/);
    await shows(page, "#health", "1,000 / 1,000");
    assert.equal(await page.locator("#death").isVisible(), false);

    save("units.csv", tables["units.csv"].replace("4000", "300000"));
    await shows(page, ".toast", "Tables reloaded");
    await page.keyboard.press("5");
    await shows(page, "#death", /Back in 4 min 5\d s/);
    await page.getByRole("button", { name: "Leave" }).click();
    await join(page, "ada");
    await shows(page, "#death", /Back in 4 min \d+ s/);

    await page.getByRole("button", { name: "Leave" }).click();
    await join(page, "bob", { unit: "Mage" });
    await page.keyboard.press("2");
    await shows(page, "#death", "no respawn time");
  },
  { tables },
);

consoleTest(
  "the minimap marks the player and an enemy, and a click on it walks there",
  async ({ open }) => {
    const [ada] = [await joinAs(open, "ada", [50, 150]), await joinAs(open, "bob", [70, 150])];
    const marks = (colour, atM) =>
      ada.locator("#minimap").evaluate((canvas, { colour, atM }) => {
        const [x, y] = atM.map((metres) => (metres / 200) * canvas.width);
        const pixel = canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3);
        const hex = [...pixel].map((byte) => byte.toString(16).padStart(2, "0")).join("");
        return globalThis.getComputedStyle(canvas).getPropertyValue(`--${colour}`) === `#${hex}`;
      }, { colour, atM });
    await eventually("both are marked", async () => (await marks("ink", [50, 150])) && marks("bad", [70, 150]));

    const { width } = await ada.locator("#minimap").boundingBox();
    await ada.locator("#minimap").click({ position: { x: width / 4, y: width / 4 } });
    await eventually("she walks up", async () => (await place(ada))[1] < 147);
    assert.ok(Math.abs((await place(ada))[0] - 50) < 1);
  },
  { tables },
);

consoleTest(
  "a hidden tab stops walking, stays in the game, and keeps what was said through a long fight",
  async ({ open, api }) => {
    const [ada, bob] = [await joinAs(open, "ada"), await joinAs(open, "bob")];
    await ada.keyboard.down("d");
    await setHidden(ada, true);
    // A hidden tab gets no animation frames either.
    await ada.evaluate(() => {
      const request = globalThis.requestAnimationFrame;
      globalThis.requestAnimationFrame = (draw) => {
        globalThis.resume = () => (globalThis.requestAnimationFrame = request).call(globalThis, draw);
      };
    });
    await say(bob, "/whisper ada come back");
    await zapUntil(bob, "bob hit ada");
    // Longer than a tab may go without taking a frame.
    await sleep(11_000);
    const { at } = (await api("units")).find((unit) => unit.name === "ada");
    assert.ok(at[0] < 115, `she walked on to ${at}`);

    await ada.evaluate(() => globalThis.resume());
    await setHidden(ada, false);
    await shows(ada, "#health", /^[1-8]\d\d /);
    assert.equal(await ada.locator("#combat-log li", { hasText: "bob hit ada" }).count(), 100);
    await ada.getByLabel("Hits").uncheck();
    assert.deepEqual(await ada.locator("#combat-log li:visible").allTextContents(), ["[to ada] bob: come back"]);
  },
  {
    tables: {
      "units.csv": "id,health,skills\nduellist,1000,zap\n",
      "skills.csv": "id,aim,range_m,cooldown_ms\nzap,enemy,100,60000\n",
      "effects.csv": "group,do,amount,every_ms,duration_ms\nzap,damage,1,40,8000\n",
    },
  },
);
