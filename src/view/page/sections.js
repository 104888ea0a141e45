// The sections that the analyses declare, and that of the anomalies.

import { report, rowsOf } from "./data.js";
import { element, find, noteList } from "./dom.js";
import { counted, paradigmText, sizeText } from "./format.js";
import { HeatMapView } from "./heat_map.js";
import { CELL, SortableTable } from "./table.js";

/** @import { Section, SectionTable } from "./data.js" */
/** @import { Column } from "./table.js" */

/** @param {SectionTable} declared */
function tableOf({ name, title, main, columns }) {
  /** @type {Column[]} */
  const shown = columns.map(([key, heading, kind]) => [
    key,
    heading,
    key === "paradigm" ? { show: paradigmText } : CELL[kind],
  ]);
  const table = new SortableTable(rowsOf(name), shown, main, report.tables[name]?.rowsOfWhole);
  table.element.dataset.table = name;
  table.search.hidden = columns[0][2] !== "name";
  if (title) table.element.prepend(element("h3", {}, title));
  return table.element;
}

/** @param {HTMLElement[]} parts */
function beside(...parts) {
  return element("div", { className: "beside" }, ...parts);
}

/** @param {SectionTable} declared */
function matrixParts(declared) {
  const { name } = declared;
  const messages = counted(
    report.totals[`${name}.messages`],
    name === "messages" ? "point-to-point message" : "message",
  );
  return [
    element("p", { className: "lead" }, `${messages} with ${sizeText(report.totals[`${name}.bytes`])} in all.`),
    beside(...(report.heatMaps[name].messages.length > 0 ? [new HeatMapView(name).element] : []), tableOf(declared)),
  ];
}

/** Narrow tables stand in pairs. @param {Section} section */
function sectionOf({ name, title, lead, tables, notes }) {
  const section = element("section", { id: name }, element("h2", {}, title));
  section.dataset.title = title;
  if (lead) section.append(element("p", { className: "lead" }, lead));
  const isNarrow = (/** @type {SectionTable | undefined} */ table) => table && table.columns.length <= 5;
  for (let index = 0; index < tables.length; ++index) {
    const table = tables[index];
    if (table.name in report.heatMaps) section.append(...matrixParts(table));
    else if (isNarrow(table) && isNarrow(tables[index + 1]))
      section.append(beside(tableOf(table), tableOf(tables[++index])));
    else section.append(tableOf(table));
  }
  section.append(...noteList(notes));
  return section;
}

export function showTables() {
  const anomalies = find("#anomalies");
  anomalies.before(...report.sections.map(sectionOf));
  /** @type {Column[]} */
  const columns = [
    ["name", "Kind", CELL.words],
    ["meaning", "Meaning", CELL.prose],
    ["count", "Count", CELL.count],
  ];
  if (report.anomalies.length === 0) anomalies.remove();
  else anomalies.append(new SortableTable(report.anomalies, columns, "count").element);
}
