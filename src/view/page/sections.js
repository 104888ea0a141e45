// The sections that are made of tables. Each stays empty, and is then left out, if the trace has nothing for it.

import { report, rowsOf } from "./data.js";
import { element, find, noteList } from "./dom.js";
import { counted, paradigmText, sizeText } from "./format.js";
import { HeatMapView } from "./heat_map.js";
import { CELL, SortableTable } from "./table.js";

/** @import { TableName } from "./data.js" */
/** @import { Column } from "./table.js" */

/**
 * @param {TableName} name
 * @param {string} main
 * @param {Column[]} columns
 * @param {{title?: string, searchable?: boolean}} options
 * @returns {HTMLElement[]} The table, if it has rows.
 */
function tableOf(name, main, columns, { title, searchable } = {}) {
  const stored = report.tables[name];
  if (!stored) return [];
  const table = new SortableTable(rowsOf(name), columns, main, stored.rowsOfWhole);
  table.element.dataset.table = name;
  table.search.hidden = !searchable;
  if (title) table.element.prepend(element("h3", {}, title));
  return [table.element];
}

/** @param {HTMLElement[]} parts */
function beside(...parts) {
  return parts.length === 0 ? [] : [element("div", { className: "beside" }, ...parts)];
}

function profileParts() {
  /** @type {Column[]} */
  const columns = [
    ["name", "Function", CELL.name],
    ["paradigm", "Paradigm", { show: paradigmText }],
    ["calls", "Calls", CELL.count],
    ["inclusive_ns", "Inclusive", CELL.duration],
    ["self_ns", "Self", CELL.duration],
  ];
  if (report.facts.processes > 1) {
    columns.push(
      ["min_ns", "Min", CELL.duration],
      ["mean_ns", "Mean", CELL.duration],
      ["max_ns", "Max", CELL.duration],
      ["imbalance", "Imbalance", CELL.ratio],
    );
  } else {
    find("#profile .lead").textContent = "Times are summed over all threads.";
  }
  return tableOf("profile", "self_ns", columns, { searchable: true });
}

/** @param {"messages" | "active_messages"} name */
function matrixParts(name) {
  if (!report.tables[name]) return [];
  const messages = counted(
    report.totals[`${name}.messages`],
    name === "messages" ? "point-to-point message" : "message",
  );
  /** @type {Column[]} */
  const columns = [
    ["sender", "Sender", CELL.rank],
    ["receiver", "Receiver", CELL.rank],
    ["messages", "Messages", CELL.count],
    ["bytes", "Volume", CELL.size],
  ];
  const map = report.heatMaps[name];
  return [
    element("p", { className: "lead" }, `${messages} with ${sizeText(report.totals[`${name}.bytes`])} in all.`),
    ...beside(
      ...(map.messages.length > 0 ? [new HeatMapView(name).element] : []),
      ...tableOf(name, "bytes", columns, { title: "Pairs of ranks" }),
    ),
  ];
}

function collectiveParts() {
  /** @type {Column[]} */
  const columns = [
    ["operation", "Operation", CELL.words],
    ["operations", "Operations", CELL.count],
    ["calls", "Calls", CELL.count],
    ["bytes_sent", "Sent", CELL.size],
    ["bytes_received", "Received", CELL.size],
    ["time_ns", "Time", CELL.duration],
  ];
  return tableOf("collectives", "time_ns", columns, { title: "Collectives" });
}

function handlerParts() {
  /** @type {Column[]} */
  const columns = [
    ["handler", "Handler", CELL.name],
    ["messages", "Messages", CELL.count],
    ["bytes", "Volume", CELL.size],
    ["run_ns", "Run time", CELL.duration],
    ["median_latency_ns", "Median latency", CELL.duration],
    ["p99_latency_ns", "99th percentile", CELL.duration],
    ["max_latency_ns", "Max", CELL.duration],
  ];
  return tableOf("handlers", "messages", columns, { title: "Handlers" });
}

function waitParts() {
  /** @type {Column[]} */
  const where = [
    ["pattern", "Pattern", CELL.words],
    ["name", "Function", CELL.name],
  ];
  /** @type {Column[]} */
  const sums = [
    ["count", "Waits", CELL.count],
    ["wait_ns", "Time", CELL.duration],
  ];
  /** @type {Column} */
  const peer = ["peer", "Rank waited for", CELL.rank];
  return [
    ...beside(
      ...tableOf("wait_patterns", "wait_ns", [...where, ...sums], { title: "By pattern" }),
      ...tableOf("wait_causes", "wait_ns", [peer, ...sums], { title: "By cause" }),
    ),
    ...tableOf("waits", "wait_ns", [...where, ["rank", "Waiting rank", CELL.rank], peer, ...sums], {
      title: "Who waits for whom",
    }),
  ];
}

function criticalPathParts() {
  return tableOf("critical_path", "path_ns", [
    ["name", "Function", CELL.name],
    ["path_ns", "On the path", CELL.duration],
    ["path_percent", "Share", CELL.percent],
    ["mean_ns", "In the mean process", CELL.duration],
    ["excess_ns", "Excess", CELL.duration],
  ]);
}

function energyParts() {
  /** @type {Column[]} */
  const columns = [
    ["name", "Function", CELL.name],
    ["sensor", "Sensor", CELL.name],
    ["host", "Host", CELL.name],
    ["calls", "Calls", CELL.count],
    ["seconds", "Time", CELL.seconds],
    ["joules", "Energy", CELL.joules],
    ["low_joules", "At least", CELL.joules],
    ["high_joules", "At most", CELL.joules],
    ["watts", "Mean power per thread", CELL.watts],
  ];
  return tableOf("energy", "joules", columns, { searchable: true });
}

function anomalyParts() {
  /** @type {Column[]} */
  const columns = [
    ["name", "Kind", CELL.words],
    ["meaning", "Meaning", CELL.prose],
    ["count", "Count", CELL.count],
  ];
  return report.anomalies.length > 0 ? [new SortableTable(report.anomalies, columns, "count").element] : [];
}

export function showTables() {
  const sections = {
    profile: profileParts(),
    messages: [...matrixParts("messages"), ...collectiveParts()],
    active_messages: [...matrixParts("active_messages"), ...handlerParts()],
    waits: waitParts(),
    critical_path: criticalPathParts(),
    energy: energyParts(),
    anomalies: anomalyParts(),
  };
  for (const [name, parts] of Object.entries(sections)) {
    if (parts.length === 0) find(`#${name}`).remove();
    else find(`#${name}`).append(...parts, ...noteList(report.notes[name] ?? []));
  }
}
