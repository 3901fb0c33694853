// Puts the page together: it shows one view at a time, and keeps track of whether the server is there.

import { Refusal, Silence, api } from "./api.js";
import { isSpokenFor, select, setItems } from "./dom.js";
import { releaseFocusAfterPointer } from "./focus.js";
import { Header } from "./header.js";
import { NetworkView } from "./network.js";
import { PlayView } from "./play/view.js";
import { Poller } from "./poller.js";
import { ProfilerView } from "./profiler/view.js";
import { TablesView, announceSave } from "./tables.js";
import { toast } from "./toast.js";
import { WorldView } from "./world/view.js";

/** @import { Action, Outcome, Status, Tables } from "./api.js" */

/**
 * @typedef {object} View
 * @property {import("./poller.js").Job[]} jobs Run only while it is shown.
 * @property {(parameters: URLSearchParams) => void} [enter] It is shown.
 * @property {() => void} [leave]
 * @property {() => void} [forgetRun] The server has restarted, so its ticks and ids mean other things.
 * @property {(nowMs: number) => void} [draw] Called in every frame while it is shown.
 * @property {(status: Status) => void} [showStatus]
 * @property {(tables: Tables) => void} [showTables] Called at the start, and after each save.
 *
 * @typedef {object} Shell What a view can ask of the page.
 * @property {() => void} hurry Polls now.
 * @property {(action: Action, body: object) => Promise<Outcome | undefined>} act Posts, and shows any refusal.
 *   It gives the answer if the action was done.
 */

const STATUS_EVERY_MS = 500;
/** A server that has not answered, or not ticked, for this long is shown as hung. */
const HUNG_MS = 1500;
const UNAUTHORIZED = 401;
const NOT_ANSWERING = "The server is not answering. This is what it last said; the page will carry on when it is back.";

// The status has a poller of its own, because a view's request waits for the tick, which may be stuck.
const statusPoller = new Poller(noteFailure);
const viewPoller = new Poller(noteFailure);
const actions = { askedCount: 0, answeredCount: 0 };

/** @type {Shell} */
const shell = {
  hurry: () => viewPoller.hurry(),
  async act(action, body) {
    actions.askedCount++;
    const outcome = await api.post(action, body).catch((error) => {
      toast("bad", error instanceof Refusal ? "That was not done" : "That may not have been done", [error.message]);
      return undefined;
    });
    actions.answeredCount++;
    statusPoller.hurry();
    viewPoller.hurry();
    return outcome;
  },
};

const header = new Header(shell);
/** @type {Record<string, View>} */
const views = {
  profiler: new ProfilerView(shell),
  world: new WorldView(shell),
  playtest: new PlayView(),
  network: new NetworkView(shell),
  tables: new TablesView(),
};
const names = Object.keys(views);
let shown = names[0];
/** @type {Status | undefined} */
let lastStatus;
/** After a silence, or a time hidden, no view polls until the status has said which run of the server this is. */
let isInTouch = false;

async function pollStatus() {
  const watchdog = setTimeout(() => showBanner([NOT_ANSWERING], { isOffline: true }), HUNG_MS);
  await readStatus().finally(() => clearTimeout(watchdog));
}

async function readStatus() {
  const answeredBefore = actions.answeredCount;
  const status = await api.status();
  const before = lastStatus?.started_at_ms === status.started_at_ms ? lastStatus : undefined;
  if (lastStatus && !before) for (const view of Object.values(views)) view.forgetRun?.();
  if (!before || saveOf(before) !== saveOf(status)) {
    const tables = await api.tables();
    if (lastStatus && shown !== "tables") announceSave(tables, before);
    for (const view of Object.values(views)) view.showTables?.(tables);
  }
  lastStatus = status;
  header.show(status);
  // A status that an action may have outdated would undo, on the screen, what the user has just asked for.
  if (actions.askedCount === answeredBefore) header.showControls(status);
  views[shown].showStatus?.(status);
  const isStuck = status.stalled_ms > HUNG_MS;
  const stuck = `The tick has been stuck for ${Math.round(status.stalled_ms / 1000)} s. The game is standing still.`;
  showBanner(isStuck ? [stuck, ...status.warnings] : status.warnings, { isOffline: isStuck });
  if (!isInTouch && !document.hidden) setInTouch(true);
}

/** @param {Status} status */
function saveOf({ data_version, data_errors, data_unlisted_errors, data_warnings, needs_restart }) {
  return JSON.stringify([data_version, data_errors, data_unlisted_errors, data_warnings, needs_restart]);
}

/** @param {boolean} value */
function setInTouch(value) {
  isInTouch = value;
  viewPoller.schedule(isInTouch ? views[shown].jobs : []);
}

/** @param {unknown} error */
function noteFailure(error) {
  const isLockedOut = error instanceof Refusal && error.status === UNAUTHORIZED;
  if (error instanceof Silence || isLockedOut) {
    const wantsToken = "The server wants its token. Open the link that it printed when it started.";
    showBanner([isLockedOut ? wantsToken : NOT_ANSWERING], { isOffline: true });
    setInTouch(false);
  } else if (error instanceof Refusal) {
    // What was asked about has gone, or the server is busy. The next round will tell.
    console.warn(error.message);
  } else {
    reportError(error);
  }
}

/** @param {string[]} lines @param {{ isOffline: boolean }} state */
function showBanner(lines, { isOffline }) {
  setItems(select("#banner", HTMLElement), lines);
  document.body.classList.toggle("offline", isOffline);
}

/** Shows the view that the address names, as in `#world?player=ada`. */
function route() {
  const [name, query] = location.hash.slice(1).split("?");
  views[shown].leave?.();
  shown = names.includes(name) ? name : names[0];
  for (const other of names) {
    select(`#${other}-view`, HTMLElement).hidden = other !== shown;
    select(`nav [href="#${other}"]`, HTMLElement).ariaCurrent = other === shown ? "page" : null;
  }
  views[shown].enter?.(new URLSearchParams(query));
  if (lastStatus) views[shown].showStatus?.(lastStatus);
  setInTouch(isInTouch);
}

/** @param {number} nowMs */
function draw(nowMs) {
  requestAnimationFrame(draw);
  views[shown].draw?.(nowMs);
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  const step = { "[": names.length - 1, "]": 1 }[event.key];
  if (step && !isSpokenFor(event)) location.hash = names[(names.indexOf(shown) + step) % names.length];
});
document.addEventListener("visibilitychange", () => {
  setInTouch(false);
  statusPoller.hurry();
});
releaseFocusAfterPointer();
route();
statusPoller.schedule([{ everyMs: STATUS_EVERY_MS, run: pollStatus }]);
requestAnimationFrame(draw);
