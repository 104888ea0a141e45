// A table that can be sorted and searched.

import { element, nameElement } from "./dom.js";
import {
  counted,
  countText,
  durationText,
  energyText,
  percentText,
  quantityText,
  sizeText,
  wordsOf,
} from "./format.js";

/** @import { Row } from "./data.js" */

/**
 * @typedef {object} CellKind
 * @property {(value: any) => import("./dom.js").Content} show
 * @property {string} [unit] Of the exact figure, which hovering shows. Text has none.
 * @property {string} [className]
 */

/** @satisfies {Record<string, CellKind>} */
export const CELL = {
  name: { show: (name) => nameElement(name) },
  words: { show: wordsOf },
  prose: { show: String, className: "prose" },
  rank: { show: String, unit: "" },
  count: { show: countText, unit: "" },
  duration: { show: durationText, unit: "ns" },
  size: { show: sizeText, unit: "bytes" },
  percent: { show: (percent) => percentText(percent / 100), unit: "%" },
  fraction: { show: percentText, unit: "" },
  rate: { show: (bytes) => `${sizeText(bytes)}/s`, unit: "bytes/s" },
  ratio: { show: (ratio) => `${ratio.toFixed(2)}×`, unit: "×" },
  seconds: { show: (seconds) => durationText(seconds * 1e9), unit: "s" },
  joules: { show: energyText, unit: "J" },
  watts: { show: (watts) => quantityText(watts, "W"), unit: "W" },
};

/** @typedef {[key: string, title: string, kind: CellKind]} Column */

const FIRST_ROWS = 12;

export class SortableTable {
  /**
   * @param {Row[]} rows
   * @param {Column[]} columns
   * @param {string} main The column that is sorted by at first, and drawn as bars.
   * @param {number} rowsOfWhole More than there are `rows`, if the page holds only the largest.
   */
  constructor(rows, columns, main, rowsOfWhole = rows.length) {
    this.rows = rows;
    this.columns = columns;
    this.main = main;
    this.rowsOfWhole = rowsOfWhole;
    this.largest = Math.max(...rows.map((row) => row[main]));
    this.order = { key: main, descending: true };
    this.limit = FIRST_ROWS;

    this.headers = columns.map((column) => this.header(column));
    this.body = element("tbody");
    this.search = element("input", {
      type: "search",
      placeholder: "Search",
      ariaLabel: "Search the table",
      hidden: true,
    });
    this.search.addEventListener("input", () => this.update());
    this.warning = element("p", { className: "warning", role: "status" });
    this.status = element("span", { role: "status" });
    this.more = element("button", { type: "button" }, "Show more");
    this.more.addEventListener("click", () => {
      this.limit *= 5;
      this.update();
    });
    const table = element("table", {}, element("thead", {}, element("tr", {}, ...this.headers)), this.body);
    this.element = element(
      "div",
      { className: "table" },
      this.search,
      this.warning,
      element("div", { className: "scroller" }, table),
      element("div", { className: "controls" }, this.status, this.more),
    );
    this.update();
  }

  /** @param {Column} column */
  header([key, title, kind]) {
    const isNumber = kind.unit !== undefined;
    const button = element("button", { type: "button" }, title);
    button.addEventListener("click", () => {
      this.order = { key, descending: this.order.key === key ? !this.order.descending : isNumber };
      this.update();
    });
    const header = element("th", { scope: "col", className: isNumber ? "number" : "" }, button);
    header.dataset.column = key;
    return header;
  }

  /**
   * @param {Row} row
   * @param {Column} column
   */
  cell(row, [key, , { show, unit, className }]) {
    const value = row[key];
    const cell = element("td", { className: unit === undefined ? (className ?? "") : "number" });
    cell.append(value === null ? "–" : show(value));
    if (unit && value !== null) cell.title = `${countText(value)} ${unit}`;
    if (key === this.main && this.largest > 0) {
      cell.classList.add("bar");
      cell.style.setProperty("--share", `${(100 * Math.max(0, value)) / this.largest}%`);
    }
    return cell;
  }

  /**
   * A name may hold the text anywhere. Other cells must show a word that starts with it: "MPI" is not "Compiled code".
   * @param {Row} row
   * @param {string} wanted In lower case.
   */
  holds(row, wanted) {
    return this.columns.some(([key, , kind]) => {
      const value = row[key];
      if (typeof value !== "string") return false;
      if (kind === CELL.name) return value.toLowerCase().includes(wanted);
      return ` ${kind.show(value)}`.toLowerCase().includes(` ${wanted}`);
    });
  }

  matchingRows() {
    const wanted = this.search.value.toLowerCase();
    const { key, descending } = this.order;
    return this.rows
      .filter((row) => wanted === "" || this.holds(row, wanted))
      .sort(({ [key]: a }, { [key]: b }) => {
        if (a === null || b === null) return Number(a === null) - Number(b === null);
        return (typeof a === "string" ? a.localeCompare(b, "en") : a - b) * (descending ? -1 : 1);
      });
  }

  update() {
    const matching = this.matchingRows();
    const shown = matching.slice(0, this.limit);
    this.body.replaceChildren(
      ...shown.map((row) => element("tr", {}, ...this.columns.map((column) => this.cell(row, column)))),
    );
    const direction = this.order.descending ? "descending" : "ascending";
    for (const header of this.headers) header.ariaSort = header.dataset.column === this.order.key ? direction : null;
    this.more.hidden = shown.length === matching.length;
    this.status.textContent = this.statusText(shown.length, matching.length);
    this.warning.textContent = this.warningText();
    this.warning.hidden = this.warning.textContent === "";
  }

  /**
   * @param {number} shown
   * @param {number} matching
   */
  statusText(shown, matching) {
    if (this.search.value !== "") {
      const part = shown < matching ? `; the first ${countText(shown)} are shown` : "";
      return `Found in ${countText(matching)} of ${counted(this.rows.length, "row")}${part}`;
    }
    const cut =
      this.rowsOfWhole > this.rows.length ? ` (the page holds the largest ${countText(this.rows.length)})` : "";
    return shown === this.rowsOfWhole ? "" : `${countText(shown)} of ${counted(this.rowsOfWhole, "row")}${cut}`;
  }

  /** Of a table that was cut, only the first order shows the true top rows. */
  warningText() {
    const isFirstOrder = this.order.key === this.main && this.order.descending;
    if (this.rowsOfWhole === this.rows.length || (isFirstOrder && this.search.value === "")) return "";
    const title = this.columns.find(([key]) => key === this.main)?.[1];
    return (
      `Rows that belong here may be missing: of ${counted(this.rowsOfWhole, "row")}, the page holds only the ` +
      `${countText(this.rows.length)} with the largest “${title}”. The command line gives them all.`
    );
  }
}
