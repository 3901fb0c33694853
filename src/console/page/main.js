// Puts the page together: it shows one view at a time, and keeps track of whether the server is there.

import { Refusal, Silence, api } from "./api.js";
import { isSpokenFor, select, setItems } from "./dom.js";
import { Header } from "./header.js";
import { NetworkView } from "./network.js";
import { PlayView } from "./play/view.js";
import { Poller } from "./poller.js";
import { ProfilerView } from "./profiler/view.js";
import { TablesView, announceSave } from "./tables.js";
import { toast } from "./toast.js";
import { WorldView } from "./world/view.js";

/** @import { Status, Tables } from "./api.js" */

/**
 * @typedef {object} View
 * @property {import("./poller.js").Job[]} jobs Run only while it is shown.
 * @property {(parameters: URLSearchParams) => void} [enter] It is shown, or the server has come back.
 * @property {() => void} [leave]
 * @property {(nowMs: number) => void} [draw] Called in every frame while it is shown.
 * @property {(status: Status) => void} [showStatus]
 * @property {(tables: Tables) => void} [showTables] Called at the start, and after each save.
 *
 * @typedef {object} Shell What a view can ask of the page.
 * @property {() => void} hurry Polls now.
 * @property {(...request: Parameters<typeof api.post>) => Promise<boolean>} act Posts, and shows any refusal.
 *   It answers whether the action was done.
 */

const STATUS_EVERY_MS = 500;
const UNAUTHORIZED = 401;

const poller = new Poller(noteFailure);

/** @type {Shell} */
const shell = {
  hurry: () => poller.hurry(),
  async act(action, body) {
    const answer = await api.post(action, body).catch((error) => toast("bad", "That was not done", [error.message]));
    poller.hurry();
    return answer !== undefined;
  },
};

const header = new Header(shell);
/** @type {Record<string, View>} */
const views = {
  profiler: new ProfilerView(shell),
  world: new WorldView(shell),
  playtest: new PlayView(),
  network: new NetworkView(),
  tables: new TablesView(),
};
const names = Object.keys(views);
const statusJob = { everyMs: STATUS_EVERY_MS, run: readStatus };
let shown = names[0];
/** Absent while the server is. @type {Status | undefined} */
let lastStatus;

async function readStatus() {
  const status = await api.status();
  const before = lastStatus && lastStatus.tick <= status.tick ? lastStatus : undefined;
  if (!before || saveOf(before) !== saveOf(status)) {
    const tables = await api.tables();
    if (before && shown !== "tables") announceSave(tables, before.data_version !== status.data_version);
    for (const view of Object.values(views)) view.showTables?.(tables);
  }
  lastStatus = status;
  header.show(status);
  views[shown].showStatus?.(status);
  showBanner(status.warnings, { isOffline: false });
  if (!before) route();
}

/** @param {Status} status */
function saveOf({ data_version, data_errors }) {
  return [data_version, ...data_errors].join("\n");
}

/** @param {unknown} error */
function noteFailure(error) {
  const isLockedOut = error instanceof Refusal && error.status === UNAUTHORIZED;
  if (error instanceof Silence || isLockedOut) {
    const advice = isLockedOut
      ? "The server wants its token. Open the link that it printed when it started."
      : "The server is not answering. This is what it last said; the page will carry on when it is back.";
    showBanner([advice], { isOffline: true });
    if (lastStatus) poller.schedule([statusJob]);
    lastStatus = undefined;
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

/** Shows the view that the address names, as in `#world?space=0&unit=7`. */
function route() {
  const [name, query] = location.hash.slice(1).split("?");
  views[shown].leave?.();
  shown = names.includes(name) ? name : names[0];
  for (const other of names) {
    select(`#${other}-view`, HTMLElement).hidden = other !== shown;
    select(`nav [href="#${other}"]`, HTMLElement).ariaCurrent = other === shown ? "page" : null;
  }
  views[shown].enter?.(new URLSearchParams(query));
  poller.schedule(lastStatus ? [...views[shown].jobs, statusJob] : [statusJob]);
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
route();
requestAnimationFrame(draw);
