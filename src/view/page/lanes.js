// What one strip of the timeline holds: calls that do not overlap, or a summary's bins.

import { partitionPoint, report } from "./data.js";
import { describeMessagesOf, exactSpanText, placeText } from "./details.js";
import { swatch } from "./dom.js";
import { durationText, paradigmText, shortName } from "./format.js";

/** @import { Content } from "./dom.js" */
/** @import { Colouring } from "./palette.js" */
/** @import { Viewport } from "./viewport.js" */

/** @typedef {{start: number, end: number, depth: number, what: number}} Call `what` is in the timeline's functions. */
/** @typedef {(start: number, end: number, what: number, share: number) => void} VisitStretch */

export class CallLane {
  /** @param {string} vacancy What a time without a call means here. */
  constructor(vacancy) {
    this.vacancy = vacancy;
    /** @type {{start: number, end: number, call: Call}[]} */
    this.stretches = [];
  }

  /**
   * @param {number} start
   * @param {number} end
   * @param {Call} call
   */
  add(start, end, call) {
    start = Math.max(start, this.stretches.at(-1)?.end ?? start);
    if (end > start || call.end === call.start) this.stretches.push({ start, end: Math.max(start, end), call });
  }

  /** @param {number} time */
  firstReaching(time) {
    return partitionPoint(this.stretches.length, (index) => this.stretches[index].end < time);
  }

  /**
   * @param {Viewport} view
   * @param {VisitStretch} visit
   */
  each(view, visit) {
    const to = view.to;
    for (let index = this.firstReaching(view.from); index < this.stretches.length; index++) {
      const { start, end, call } = this.stretches[index];
      if (start > to) break;
      visit(start, end, call.what, 1);
    }
  }

  /**
   * @param {number} time
   * @param {Viewport} view
   * @param {Colouring} colouring
   * @param {number} row
   * @returns {Content[][]}
   */
  describe(time, view, colouring, row) {
    const slack = (2 * view.length) / view.width;
    const next = this.firstReaching(time);
    const near = [this.stretches[next], this.stretches[next - 1]];
    const call = near.find((stretch) => stretch && stretch.start - slack <= time && time <= stretch.end + slack)?.call;
    if (!call) return [[this.vacancy], [placeText(row)]];
    const described = report.timeline.functions[call.what];
    const duration = call.end - call.start;
    const start = view.textOf(call.start, Math.min(duration / 100, slack));
    return [
      [swatch(colouring.lookOf(described).background), described.name ?? ""],
      [`${durationText(duration)} from ${start} · depth ${call.depth} · ${paradigmText(described.paradigm)}`],
      [placeText(row)],
      [exactSpanText(call.start, call.end)],
      ...describeMessagesOf(call, row),
    ];
  }
}

/** @param {number} time */
function binAt(time) {
  return Math.floor((time - report.timeline.firstBinNs) / report.timeline.binNs);
}

/** @param {number} bin */
function binStart(bin) {
  return report.timeline.firstBinNs + bin * report.timeline.binNs;
}

export class BinLane {
  /** @param {number[][]} shares */
  constructor(shares) {
    this.shares = shares;
  }

  /**
   * @param {Viewport} view
   * @param {VisitStretch} visit
   */
  each(view, visit) {
    const [first, last] = [Math.max(0, binAt(view.from)), binAt(view.to)];
    this.shares.forEach((percents, what) => {
      for (let bin = first; bin <= Math.min(last, percents.length - 1); bin++) {
        if (percents[bin] > 0) visit(binStart(bin), binStart(bin + 1), what, percents[bin] / 100);
      }
    });
  }

  /**
   * @param {number} time
   * @param {Viewport} view
   * @param {Colouring} colouring
   * @param {number} row
   * @returns {Content[][]}
   */
  describe(time, view, colouring, row) {
    const { binNs, functions } = report.timeline;
    const bin = binAt(time);
    const lines = functions
      .map((described, what) => ({ described, percent: this.shares[what][bin] }))
      .filter(({ percent }) => percent > 0)
      .sort((a, b) => b.percent - a.percent)
      .map(({ described, percent }) => {
        const name = described.name === null ? `other functions (${paradigmText(described.paradigm)})` : described.name;
        return [
          swatch(colouring.lookOf(described).background),
          `${percent === 1 ? "≤1" : percent}% ${shortName(name, 80)}`,
        ];
      });
    const title = `${durationText(binNs)} from ${view.textOf(binStart(bin), binNs / 10)}`;
    return [[title], ...(lines.length > 0 ? lines : [["Outside any call"]]), [placeText(row)]];
  }
}

/** @param {number[]} numbers */
function decodeCalls(numbers) {
  /** @type {Call[]} */
  const calls = [];
  for (let index = 0, start = 0; index < numbers.length; index += 4) {
    start += numbers[index];
    calls.push({ start, end: start + numbers[index + 1], depth: numbers[index + 2], what: numbers[index + 3] });
  }
  return calls;
}

/**
 * The innermost call at each moment.
 * @param {import("./data.js").TimelineRow} row
 */
export function mainLane(row) {
  if (row.shares) return new BinLane(row.shares);
  const lane = new CallLane("Outside any call");
  /** @type {Call[]} */
  const stack = [];
  const leaveFrom = (/** @type {number} */ depth) => {
    for (let top = stack.at(-1); top && top.depth >= depth; top = stack.at(-1)) {
      lane.add(top.start, top.end, top);
      stack.pop();
    }
  };
  for (const call of decodeCalls(row.calls ?? [])) {
    leaveFrom(call.depth);
    const caller = stack.at(-1);
    if (caller) lane.add(caller.start, call.start, caller);
    stack.push(call);
  }
  leaveFrom(0);
  return lane;
}

/**
 * A lane for each depth, outermost first.
 * @param {import("./data.js").TimelineRow} row
 */
export function stackLanes(row) {
  /** @type {CallLane[]} */
  const lanes = [];
  for (const call of decodeCalls(row.calls ?? []))
    (lanes[call.depth] ??= new CallLane(`No call at depth ${call.depth}`)).add(call.start, call.end, call);
  return lanes.filter(Boolean);
}
