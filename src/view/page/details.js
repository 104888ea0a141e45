// What the timeline says of a row, a message and the messages of a call.

import { report } from "./data.js";
import { counted, countText } from "./format.js";

/** @import { Line } from "./data.js" */
/** @import { Call } from "./lanes.js" */

const MOST_MESSAGES_OF_A_CALL = 6;

/** @param {number} row */
export function placeText(row) {
  const { process, thread, host } = report.timeline.rows[row];
  return [process, thread, host].filter(Boolean).join(" · ");
}

/**
 * To the nanosecond, with the times of the tables.
 * @param {number} start
 * @param {number} end
 */
export function exactSpanText(start, end) {
  const [from, to] = [start, end].map((time) => countText(BigInt(report.facts.originNs) + BigInt(time)));
  return `${from} to ${to} ns (${countText(end - start)} ns)`;
}

/** @param {Line} message */
function envelopeText([, , , , bytes = 0, tag]) {
  return `${counted(bytes, "byte")}${tag === undefined ? "" : `, tag ${tag}`}`;
}

/** @param {Line} message */
export function describeMessage(message) {
  const [from, start, to, end] = message;
  return [
    [`Message of ${envelopeText(message)}`],
    [`From ${placeText(from)}`],
    [`To ${placeText(to)}`],
    [exactSpanText(start, end)],
  ];
}

/**
 * Where one call ends just as the next begins, a send belongs to the later and a receive to the earlier.
 * @param {Call} call
 * @param {number} row
 */
export function describeMessagesOf(call, row) {
  const { functions, messages, rows } = report.timeline;
  if (functions[call.what].paradigm !== "mpi") return [];
  const holds = (/** @type {number} */ time, /** @type {number} */ notAt) =>
    call.start <= time && time <= call.end && (time !== notAt || call.start === call.end);
  const lines = messages.flatMap((message) => {
    const [from, start, to, end] = message;
    const line = (/** @type {string} */ peer) => [`${peer}, ${envelopeText(message)}: ${exactSpanText(start, end)}`];
    return [
      ...(from === row && holds(start, call.end) ? [line(`To ${rows[to].process}`)] : []),
      ...(to === row && holds(end, call.start) ? [line(`From ${rows[from].process}`)] : []),
    ];
  });
  if (lines.length === 0) return [];
  const isSelection = report.isWindow || report.placeArguments.length + report.otherArguments.length > 0;
  const scope = report.isServed ? " in sight" : isSelection ? " within the selection" : "";
  const title = `${counted(lines.length, "message")}${scope}`;
  const first = lines.length > MOST_MESSAGES_OF_A_CALL ? `; the first ${MOST_MESSAGES_OF_A_CALL}` : "";
  return [[`${title}${first}:`], ...lines.slice(0, MOST_MESSAGES_OF_A_CALL)];
}
