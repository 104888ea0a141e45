// Under a summary: the command that reports on the zoomed window in full.

import { report } from "./data.js";
import { find } from "./dom.js";
import { countText, shellWord } from "./format.js";

/** @import { TimelineRow } from "./data.js" */
/** @import { Viewport } from "./viewport.js" */

/**
 * @param {Viewport} view
 * @param {TimelineRow[]} rows
 */
function callsInView(view, rows) {
  const [from, to] = [view.from, view.to].map(
    (time) => Math.max(0, time - report.timeline.firstBinNs) / report.timeline.binNs,
  );
  let calls = 0;
  for (const { starts = [] } of rows) {
    for (let bin = Math.floor(from); bin < Math.min(to, starts.length); bin++) {
      calls += starts[bin] * (Math.min(to, bin + 1) - Math.max(from, bin));
    }
  }
  return Number(Math.ceil(calls).toPrecision(2));
}

/**
 * @param {Viewport} view
 * @param {TimelineRow | undefined} chosen
 */
function adviceFor(view, chosen) {
  const { rows, mostCalls, mostThreads } = report.timeline;
  const selected = rows.filter((row) => !chosen || String(row.arguments) === String(chosen.arguments));
  const calls = callsInView(view, selected);
  const holds = `This window${chosen ? ` of ${chosen.process}` : ""} holds about ${countText(calls)} calls.`;
  if (!chosen && report.facts.threads + report.facts.streams > mostThreads) {
    return `${holds} Click a row to get down to ${mostThreads} threads, and this command will show every call:`;
  }
  if (calls > mostCalls) {
    return `${holds} Zoom in or click a row to get below ${countText(mostCalls)}, and this command will show every call:`;
  }
  return `${holds} This command shows every one:`;
}

/**
 * @param {Viewport} view
 * @param {TimelineRow | undefined} chosen
 */
export function showCommand(view, chosen) {
  const origin = BigInt(report.facts.originNs);
  const words = [
    ...["otfmill", "report", report.trace, "-o", "window.html"],
    `--from=${origin + BigInt(Math.floor(view.from))}ns`,
    `--to=${origin + BigInt(Math.ceil(view.to))}ns`,
    ...(chosen?.arguments ?? report.placeArguments),
    ...report.otherArguments,
  ];
  find("#in-full p").textContent = adviceFor(view, chosen);
  find("#in-full code").textContent = words.map(shellWord).join(" ");
}
