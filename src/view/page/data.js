// The JSON that report/*_json.cpp write into the page. Times on the timeline are nanoseconds since `originNs`.

/**
 * @typedef {object} Facts
 * @property {number} processes
 * @property {number} threads
 * @property {number} streams
 * @property {number} series
 * @property {number} hosts
 * @property {number} events
 * @property {number} calls
 * @property {string} creator
 * @property {string} originNs As text, since it may be beyond 2^53.
 * @property {number} durationNs
 */

/**
 * @typedef {object} TimelineRow
 * @property {string} process
 * @property {string} thread
 * @property {string} host
 * @property {string[]} arguments They select this row on the command line.
 * @property {[first: number, last: number]} [threads] If several share the row: the viewer asks for them by these.
 * @property {number[]} [calls] Four numbers for each: start less the one before, duration, depth, function.
 * @property {number[][]} [shares] In a summary: percentages by function and bin. Empty where all are 0.
 * @property {number[]} [starts] In a summary: how many calls start in each bin.
 */

/** @typedef {[fromRow: number, start: number, toRow: number, end: number, bytes?: number, tag?: number]} Line */

/**
 * @typedef {object} Timeline
 * @property {{name: string | null, paradigm: string}[]} functions Most time first. Null stands for all the others.
 * @property {TimelineRow[]} rows
 * @property {number} binNs 0 unless the timeline is a summary.
 * @property {number} firstBinNs Where the bins start.
 * @property {number} mostCalls
 * @property {number} mostThreads
 * @property {Line[]} messages
 * @property {number} messagesLeftOut Not 0 if they are too many to draw.
 * @property {Line[]} criticalPath
 * @property {number} criticalPathLeftOut Not 0 if its parts are too many to draw.
 */

/** @typedef {{label: string, times: number[], values: number[]}} Curve */
/**
 * @typedef {object} Chart
 * @property {number} member Tells charts of one name apart.
 * @property {string} name
 * @property {string} unit
 * @property {boolean} isRate
 * @property {boolean} hasSteps Whether a value holds all the way from the time before.
 * @property {boolean} isSensor
 * @property {number} series
 * @property {Curve[]} curves
 */
/** @typedef {{firstRank: number, lastRank: number, ranksPerCell: number, messages: number[][], bytes: number[][]}} HeatMap */

/**
 * @typedef {object} SectionTable
 * @property {string} name In `tables`.
 * @property {string} title
 * @property {string} main The column that tells which rows matter most.
 * @property {[key: string, title: string, kind: keyof typeof import("./table.js").CELL][]} columns
 */
/** @typedef {{name: string, title: string, lead: string, tables: SectionTable[], notes: string[]}} Section */
/** @typedef {{values: (number | null)[], texts?: string[]}} StoredColumn With `texts`, the values are places in them. */
/** @typedef {{rows: number, rowsOfWhole: number, columns: Record<string, StoredColumn>}} StoredTable */
/** @typedef {Record<string, any>} Row It has the columns of the command that gives the same table. */

/**
 * @typedef {object} Report
 * @property {boolean} [isServed] By `otfmill view`. Then viewer.js replaces parts of it.
 * @property {string} trace
 * @property {string[]} placeArguments
 * @property {string[]} otherArguments
 * @property {boolean} isWindow
 * @property {Facts} facts
 * @property {Timeline} timeline
 * @property {Chart[]} charts
 * @property {number} chartsLeftOut
 * @property {Partial<Record<string, StoredTable>>} tables
 * @property {Record<string, HeatMap>} heatMaps
 * @property {Record<string, number>} totals By "table.column".
 * @property {Section[]} sections
 * @property {{topic: string, text: string, section: string, command: string}[]} findings
 * @property {string[]} cautions What is missing, or may mislead.
 * @property {{name: string, meaning: string, count: number}[]} anomalies
 * @property {string[]} damage
 */

/** @type {Report} */
export const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

// Long lists of numbers are stored as text, with commas between them.
const unpack = (/** @type {unknown} */ text) => JSON.parse(`[${text}]`);

/** @param {Timeline} timeline */
export function unpackTimeline(timeline) {
  for (const row of timeline.rows) {
    if (row.shares) Object.assign(row, { shares: row.shares.map(unpack), starts: unpack(row.starts) });
    else row.calls = unpack(row.calls);
  }
  return timeline;
}

/** @param {Chart[]} charts */
export function unpackCharts(charts) {
  for (const curve of charts.flatMap(({ curves }) => curves)) {
    Object.assign(curve, { times: unpack(curve.times), values: unpack(curve.values) });
  }
  return charts;
}

unpackTimeline(report.timeline);
unpackCharts(report.charts);

/**
 * @param {string} name
 * @returns {Row[]}
 */
export function rowsOf(name) {
  const columns = Object.entries(report.tables[name]?.columns ?? {});
  return Array.from({ length: report.tables[name]?.rows ?? 0 }, (_, row) =>
    Object.fromEntries(
      columns.map(([column, { values, texts }]) => {
        const value = values[row];
        return [column, texts && value !== null ? texts[value] : value];
      }),
    ),
  );
}

/**
 * The first index below `length` at which `isBefore` no longer holds.
 * @param {number} length
 * @param {(index: number) => boolean} isBefore
 */
export function partitionPoint(length, isBefore) {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
