// The run's facts, and the few findings that matter.

import { largestRow, report, rowsOf } from "./data.js";
import { element, find, nameElement, noteList } from "./dom.js";
import {
  counted,
  countText,
  durationText,
  momentText,
  percentText,
  quantityText,
  rankText,
  shellWord,
  wordsOf,
} from "./format.js";

/** @import { Content } from "./dom.js" */

/**
 * A template whose values may be elements.
 * @param {TemplateStringsArray} texts
 * @param {Content[]} values
 * @returns {Content[]}
 */
function sentence(texts, ...values) {
  return texts.flatMap((text, index) => [text, values[index] ?? ""]);
}

/** @param {number} ns */
function boldDuration(ns) {
  return element("b", { title: `${countText(Math.round(ns))} ns` }, durationText(ns));
}

function largestCost() {
  const row = largestRow(rowsOf("profile"), ({ self_ns }) => self_ns);
  if (!row || row.self_ns <= 0) return [];
  const share = percentText(row.self_ns / report.totals["profile.self_ns"]);
  return sentence`${nameElement(row.name)} takes ${boldDuration(row.self_ns)} of self time in ${counted(row.calls, "call")},
    ${share} of the time in all calls.`;
}

/** Uneven time in MPI or in a barrier is the result of an imbalance, so it counts only if nothing else was recorded. */
function worstImbalance() {
  const rows = rowsOf("profile");
  const work = rows.filter(({ paradigm, name }) => paradigm !== "mpi" && !/barrier/i.test(name));
  const uneven = (work.length > 0 ? work : rows).filter(({ imbalance }) => imbalance >= 1.05);
  const row = largestRow(uneven, ({ max_ns, mean_ns }) => max_ns - mean_ns);
  if (!row || row.max_ns - row.mean_ns < report.facts.durationNs / 1000) return [];
  return sentence`${nameElement(row.name)} takes ${boldDuration(row.max_ns)} in the slowest process,
    ${row.imbalance.toFixed(2)} times the mean of ${durationText(row.mean_ns)}.`;
}

function longestWaits() {
  const row = largestRow(rowsOf("waits"), ({ wait_ns }) => wait_ns);
  const cause = largestRow(rowsOf("wait_causes"), ({ wait_ns }) => wait_ns);
  if (!row || !cause) return [];
  const total = report.totals["waits.wait_ns"];
  return sentence`Ranks wait ${boldDuration(total)} in all, ${percentText(cause.wait_ns / total)} of it for
    ${rankText(cause.peer)}. The longest: ${rankText(row.rank)} waits ${boldDuration(row.wait_ns)} for ${rankText(row.peer)} in
    ${nameElement(row.name)} (${wordsOf(row.pattern)}).`;
}

function pathShare() {
  const row = largestRow(rowsOf("critical_path"), ({ path_ns }) => path_ns);
  if (!row) return [];
  const excess = row.excess_ns > 0 ? `, ${durationText(row.excess_ns)} more than in the mean process` : "";
  return sentence`${nameElement(row.name)} makes up ${percentText(row.path_percent / 100)} of the critical path:
    ${boldDuration(row.path_ns)}${excess}.`;
}

function largestEnergy() {
  const calls = rowsOf("energy").filter(({ name }) => !["(idle)", "(not selected)"].includes(name));
  const row = largestRow(calls, ({ joules }) => joules);
  if (!row) return [];
  return sentence`${nameElement(row.name)} uses the most: ${element("b", {}, quantityText(row.joules, "J"))} at a mean of
    ${quantityText(row.watts, "W")} per thread, by the sensor ${nameElement(row.sensor)}.`;
}

function anomalyCounts() {
  const parts = report.anomalies.map(({ name, count }) => `${wordsOf(name)} (${countText(count)})`);
  return parts.length > 0 ? [`The trace has oddities: ${parts.join(", ")}.`] : [];
}

/** What is missing or may mislead stands above all figures. */
function showCautions() {
  const box = find("#damage");
  if (report.damage.length + report.cautions.length === 0) return box.remove();
  const warning = `This trace is damaged in ${counted(report.damage.length, "place")}.`;
  const effect = " Every figure and picture below lacks what was lost:";
  if (report.damage.length > 0) box.append(element("p", {}, element("b", {}, warning), effect));
  box.append(...noteList([...report.cautions, ...report.damage], report.cautions.length + 4));
}

function showOrigin() {
  const { creator, originNs, durationNs } = report.facts;
  const names = report.trace.split("/").filter((name) => !["", ".", "traces.otf2"].includes(name));
  const title = names.at(-1) ?? report.trace;
  document.title = `${title} – otfmill report`;
  find("h1").textContent = title;

  const selection = [...report.placeArguments, ...report.otherArguments].map(shellWord);
  const [from, to] = [0, durationNs].map((time) => momentText(Number(originNs) + time, durationNs / 1000));
  if (report.isWindow) selection.unshift(`from ${from} to ${to}`);
  const parts = [
    report.trace,
    creator && `recorded by ${creator}`,
    selection.length > 0 && `selected: ${selection.join(" ")}`,
  ];
  find(".origin").textContent = parts.filter(Boolean).join(" · ");
}

export function showSummary() {
  showOrigin();
  showCautions();
  const { durationNs, hosts, processes, threads, streams, series, calls, events } = report.facts;
  const counts = {
    Hosts: hosts,
    Processes: processes,
    Threads: threads,
    "GPU streams": streams,
    "Sensors and counters": series,
    Calls: calls,
    [report.isWindow ? "Events read" : "Events"]: events,
  };
  const facts = Object.entries(counts).flatMap(([name, count]) => (count > 0 ? [[name, countText(count)]] : []));
  for (const [name, text] of [["Duration", durationText(durationNs)], ...facts]) {
    find(".facts").append(element("div", {}, element("dt", {}, name), element("dd", {}, text)));
  }

  /** @type {[title: string, section: string, text: Content[]][]} */
  const findings = [
    ["Largest cost", "profile", largestCost()],
    ["Worst imbalance", "profile", worstImbalance()],
    ["Waiting", "waits", longestWaits()],
    ["Critical path", "critical_path", pathShare()],
    ["Energy", "energy", largestEnergy()],
    ["Anomalies", "anomalies", anomalyCounts()],
    ["No calls", "summary", calls === 0 ? ["What was selected of this trace holds no calls."] : []],
  ];
  for (const [title, section, text] of findings) {
    if (text.length === 0) continue;
    find(".findings").append(
      element("dt", {}, element("a", { href: `#${section}` }, title)),
      element("dd", {}, ...text),
    );
  }
}
