// Where the bytes go, and how each client's link is doing.

import { api } from "./api.js";
import { select, setFields } from "./dom.js";
import { formatBytes, formatCount } from "./format.js";
import { Table } from "./table.js";

/** @import { Client, Status, Traffic } from "./api.js" */

const WINDOW_S = 10;

export class NetworkView {
  jobs = [
    { everyMs: 1000, run: async () => this.#clients.show(await api.clients()) },
    { everyMs: 1000, run: () => this.#readTraffic() },
  ];
  #showComponents = trafficTable("#components", "Component");
  #showEvents = trafficTable("#events", "Event");
  /** @type {Table<Client>} */
  #clients = new Table(
    select("#clients", HTMLTableElement),
    [
      { title: "Name", value: (client) => client.name },
      { title: "Space", value: (client) => client.space },
      { title: "Round trip", value: (client) => client.rtt_ms, format: (ms) => `${ms.toFixed(0)} ms` },
      { title: "Loss", value: (client) => client.loss_percent, format: (percent) => `${percent.toFixed(1)}%` },
      { title: "Inputs waiting", value: (client) => client.buffered_inputs, format: formatCount },
      { title: "Sent a tick", value: (client) => client.bytes_per_tick, format: formatBytes },
    ],
    { sortBy: "Round trip", onPick: ({ space_id, unit }) => (location.hash = `world?space=${space_id}&unit=${unit}`) },
  );
  /** @type {Table<[string, number]>} */
  #rejected = new Table(select("#rejected", HTMLTableElement), [
    { title: "Cause", value: ([cause]) => cause.replaceAll("_", " ") },
    { title: "Datagrams", value: ([, count]) => count, format: formatCount },
  ]);

  /** @param {Status} status */
  showStatus({ players, datagrams: { received, sent, dropped_by_kernel, rejected } }) {
    const causes = Object.entries(rejected).filter(([, count]) => count > 0);
    this.#rejected.show(causes);
    setFields(select("#network-view", HTMLElement), {
      players: formatCount(players),
      received: formatCount(received),
      sent: formatCount(sent),
      dropped: dropped_by_kernel === null ? "unknown" : formatCount(dropped_by_kernel),
      rejected: formatCount(causes.reduce((sum, [, count]) => sum + count, 0)),
    });
  }

  async #readTraffic() {
    const { components, events } = await api.profile(WINDOW_S);
    this.#showComponents(components);
    this.#showEvents(events);
  }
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
    { sortBy: "A tick" },
  );
  return (rows) => {
    largest = Math.max(...rows.map((row) => row.bytes_per_tick));
    table.show(rows.filter((row) => row.bytes_per_tick > 0));
  };
}
