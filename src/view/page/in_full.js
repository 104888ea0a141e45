// Under a summary: the command that reports on the zoomed window in full.

import { report, rowsOf } from "./data.js";
import { find } from "./dom.js";
import { countText, shellWord } from "./format.js";

/** @import { TimelineRow } from "./data.js" */
/** @import { Viewport } from "./viewport.js" */

/** Of the call paths that the page holds. */
function deepestStack() {
  const depths = new Map([[0, 0]]);
  for (const { node, parent } of rowsOf("paths")) depths.set(node, (depths.get(parent) ?? 0) + 1);
  return Math.max(...depths.values());
}

const DEEPEST_STACK = deepestStack();

/**
 * The calls that start in the window: an estimate, and all those of the bins that it touches.
 * @param {Viewport} view
 * @param {TimelineRow[]} rows
 */
function startsInView(view, rows) {
  const [from, to] = [Math.floor(view.from), Math.ceil(view.to)].map(
    (time) => Math.max(0, time - report.timeline.firstBinNs) / report.timeline.binNs,
  );
  let [about, most] = [0, 0];
  for (const { starts = [] } of rows) {
    for (let bin = Math.floor(from); bin <= to && bin < starts.length; bin++) {
      about += starts[bin] * (Math.min(to, bin + 1) - Math.max(from, bin));
      most += starts[bin];
    }
  }
  return { about: Number(Math.ceil(about).toPrecision(2)), most };
}

/**
 * The rows that have threads of what a row's arguments select. A rank's threads may be in several rows.
 * @param {TimelineRow} chosen
 */
function rowsSelectedWith(chosen) {
  const ranksOf = (/** @type {TimelineRow} */ row) => {
    const [, first, last = first] = /^--ranks=(\d+)(?:-(\d+))?$/.exec(row.arguments[0]) ?? [];
    return [Number(first), Number(last)];
  };
  const [first, last] = ranksOf(chosen);
  return report.timeline.rows.filter((row) => row === chosen || (ranksOf(row)[0] <= last && ranksOf(row)[1] >= first));
}

/**
 * @param {Viewport} view
 * @param {TimelineRow | undefined} chosen
 */
function adviceFor(view, chosen) {
  const { rows, mostCalls, mostThreads } = report.timeline;
  const selected = chosen ? rowsSelectedWith(chosen) : rows;
  const threads = Math.ceil(((report.facts.threads + report.facts.streams) * selected.length) / rows.length);
  const { about, most } = startsInView(view, selected);
  const holds = `This window${chosen ? ` of ${chosen.process}` : ""} holds about ${countText(about)} calls.`;
  if (threads > mostThreads) {
    const how = chosen ? "Select fewer, with --ranks or --location," : "Click a row";
    return `${holds} ${how} to get down to ${mostThreads} threads, and this command will show every call:`;
  }
  // The calls that are open at the window's start count too.
  if (most + threads * DEEPEST_STACK > mostCalls) {
    return `${holds} Zoom in or click a row to get well below ${countText(mostCalls)}, and this command will show every call:`;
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
