// Where the bytes go, and how each client's link is doing.

import { api } from "./api.js";
import { select, setFields } from "./dom.js";
import { formatBytes, formatCount } from "./format.js";
import { Table } from "./table.js";

/** @import { Client, Status, Traffic } from "./api.js" */
/** @typedef {Client & { rankMs: number }} RankedClient */

const WINDOW_S = 10;
const CLIENTS_LISTED_MAX = 200;
/** A link keeps its rank until its penalty has changed by this much, so that rows do not swap at every update. */
const RANK_SLACK = { ms: 25, share: 0.2 };
/** Each is for a penalty below its limit. */
const GRADES = [
  { belowMs: 150, word: "good", tone: "good" },
  { belowMs: 300, word: "poor", tone: "warn" },
  { belowMs: Infinity, word: "bad", tone: "bad" },
];

export class NetworkView {
  jobs = [
    { everyMs: 1000, run: () => this.#readClients() },
    { everyMs: 1000, run: () => this.#readTraffic() },
  ];
  #root = select("#network-view", HTMLElement);
  #search = select("#client-search", HTMLInputElement);
  #playerCount = 0;
  /** By name. @type {Map<string, number>} */
  #ranksMs = new Map();
  #showComponents = trafficTable("#components", "Component");
  #showEvents = trafficTable("#events", "Event");
  /** @type {Table<RankedClient>} */
  #clients = new Table(
    select("#clients", HTMLTableElement),
    [
      { title: "Name", value: (client) => client.name },
      { title: "Space", value: (client) => client.space },
      {
        title: "Link",
        value: (client) => client.rankMs,
        format: (ms, { silent_ms }) => (silent_ms ? `silent for ${Math.round(silent_ms / 1000)} s` : gradeOf(ms).word),
        tone: (client) => gradeOf(client.rankMs).tone,
      },
      { title: "Round trip", value: (client) => client.rtt_ms, format: (ms) => `${formatCount(ms)} ms` },
      { title: "Loss", value: (client) => client.loss_percent, format: (percent) => `${percent.toFixed(1)}%` },
      { title: "Inputs waiting", value: (client) => client.buffered_inputs, format: formatCount },
      { title: "Sent a tick", value: (client) => client.bytes_per_tick, format: formatBytes },
    ],
    {
      sortBy: "Link",
      key: (client) => client.name,
      onPick: ({ name }) => (location.hash = `world?${new URLSearchParams({ player: name })}`),
    },
  );
  /** @type {Table<[string, number]>} */
  #rejected = new Table(select("#rejected", HTMLTableElement), [
    { title: "Cause", value: ([cause]) => cause.replaceAll("_", " ") },
    { title: "Datagrams", value: ([, count]) => count, format: formatCount },
  ]);

  /** @param {import("./main.js").Shell} shell */
  constructor({ hurry }) {
    this.#search.addEventListener("input", hurry);
  }

  /** @param {Status} status */
  showStatus({ players, datagrams: { received, sent, dropped_by_kernel, rejected } }) {
    this.#playerCount = players;
    const causes = Object.entries(rejected).filter(([, count]) => count > 0);
    this.#rejected.show(causes);
    setFields(this.#root, {
      players: formatCount(players),
      received: formatCount(received),
      sent: formatCount(sent),
      dropped: dropped_by_kernel === null ? "unknown" : formatCount(dropped_by_kernel),
      rejected: formatCount(causes.reduce((sum, [, count]) => sum + count, 0)),
    });
  }

  async #readClients() {
    const search = this.#search.value.trim();
    const clients = (await api.clients(search)).map((client) => ({ ...client, rankMs: this.#rankOf(client) }));
    this.#ranksMs = new Map(clients.map(({ name, rankMs }) => [name, rankMs]));
    // Sorting is stable, so equal rows stay in order of name.
    this.#clients.show(clients.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })));
    const isCut = clients.length === CLIENTS_LISTED_MAX && this.#playerCount > CLIENTS_LISTED_MAX;
    const all = search ? "those that match" : formatCount(this.#playerCount);
    setFields(this.#root, { cut: isCut ? `These are the worst ${CLIENTS_LISTED_MAX} of ${all}.` : "" });
  }

  /** @param {Client} client */
  #rankOf({ name, penalty_ms }) {
    const rankMs = this.#ranksMs.get(name) ?? penalty_ms;
    return Math.abs(penalty_ms - rankMs) > Math.max(RANK_SLACK.ms, RANK_SLACK.share * rankMs) ? penalty_ms : rankMs;
  }

  async #readTraffic() {
    const { components, events } = await api.profile(WINDOW_S);
    this.#showComponents(components);
    this.#showEvents(events);
  }
}

/** @param {number} penaltyMs */
function gradeOf(penaltyMs) {
  return GRADES[GRADES.findIndex(({ belowMs }) => penaltyMs < belowMs)];
}

/** @param {string} selector @param {string} title @returns {(rows: Traffic[]) => void} */
function trafficTable(selector, title) {
  let largest = 0;
  /** @type {Table<Traffic>} */
  const table = new Table(
    select(selector, HTMLTableElement),
    [
      { title, value: (row) => row.name },
      {
        title: "A tick",
        value: (row) => row.bytes_per_tick,
        format: formatBytes,
        bar: (row) => row.bytes_per_tick / largest,
      },
    ],
    { sortBy: "A tick", key: (row) => row.name },
  );
  return (rows) => {
    largest = Math.max(...rows.map((row) => row.bytes_per_tick));
    table.show(rows.filter((row) => row.bytes_per_tick > 0));
  };
}
