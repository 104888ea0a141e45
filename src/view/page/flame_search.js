// Finds functions in the call tree, however narrow their frames, and sums their time by caller.

import { CELL, SortableTable } from "./table.js";

/** @import { Row } from "./data.js" */
/** @import { Frame } from "./flame.js" */
/** @import { Column } from "./table.js" */

/** @type {Column[]} */
const CALLER_COLUMNS = [
  ["name", "Function", CELL.name],
  ["caller", "Called by", CELL.name],
  ["calls", "Calls", CELL.count],
  ["inclusive_ns", "Inclusive", CELL.duration],
  ["self_ns", "Self", CELL.duration],
];

/**
 * @param {Frame[]} found
 * @param {Frame} root
 */
export function tableByCaller(found, root) {
  const callerOf = (/** @type {Frame} */ { parent }) => (parent === root ? null : parent?.row.name);
  /** @type {Map<string, Row>} */
  const sums = new Map();
  for (const frame of found) {
    const [name, caller] = [frame.row.name, callerOf(frame)];
    const key = JSON.stringify([name, caller]);
    const sum = sums.get(key) ?? { name, caller, calls: 0, inclusive_ns: 0, self_ns: 0 };
    sums.set(key, sum);
    sum.calls += frame.row.calls;
    sum.self_ns += frame.row.self_ns;
    // In a recursion, the outermost call holds the time of the others.
    let outer = frame.parent;
    while (outer && (outer.row.name !== name || callerOf(outer) !== caller)) outer = outer.parent;
    if (!outer) sum.inclusive_ns += frame.row.inclusive_ns;
  }
  const table = new SortableTable([...sums.values()], CALLER_COLUMNS, "inclusive_ns").element;
  table.dataset.table = "callers";
  return table;
}
