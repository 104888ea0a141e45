// The run's facts, and the findings that `otfmill summary` prints too.

import { report } from "./data.js";
import { element, find, noteList } from "./dom.js";
import { counted, countText, durationText, momentText, shellWord } from "./format.js";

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

  // The box above has the rest.
  const findings = report.findings.filter(({ topic, text }) => topic !== "Damage" && !report.cautions.includes(text));
  if (calls === 0) {
    const text = "What was selected of this trace holds no calls.";
    findings.push({ topic: "No calls", text, section: "summary", command: "" });
  }
  for (const { topic, text, section, command } of findings) {
    find(".findings").append(
      element("dt", {}, element("a", { href: `#${section}`, title: command }, topic)),
      element("dd", {}, text),
    );
  }
}
