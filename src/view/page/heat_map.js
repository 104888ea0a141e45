// The matrix of messages: a row for each sender and a column for each receiver.

import { report, rowsOf } from "./data.js";
import { element } from "./dom.js";
import { counted, roundStep, sizeText } from "./format.js";
import { HEAT_RAMP, heatColour } from "./palette.js";
import { freshContext, keepDrawn, themeColour } from "./theme.js";
import { describeWith, refreshTooltip, showTooltipAt } from "./tooltip.js";

/** @import { HeatMap, Row } from "./data.js" */

/** @typedef {{first: number, last: number}} Ranks */
/** @typedef {{senders: Ranks, receivers: Ranks} & Pick<HeatMap, "ranksPerCell" | "messages" | "bytes">} Grid */

const MATRIX_LEFT = 64;
const MATRIX_TOP = 38;
const ZOOM_FACTOR = 4;
const FEWEST_CELLS = 16;

/**
 * The part of a grid around one cell, in finer cells.
 * @param {Grid} grid
 * @param {{sender: number, receiver: number}} cell
 * @param {Row[]} pairs
 * @returns {Grid}
 */
function zoomedGrid(grid, cell, pairs) {
  const ranks = Math.max(FEWEST_CELLS, Math.ceil((grid.senders.last - grid.senders.first + 1) / ZOOM_FACTOR));
  const ranksPerCell = Math.ceil(ranks / grid.messages.length);
  const around = (/** @type {Ranks} */ { first, last }, /** @type {number} */ place) => {
    const wanted = first + Math.floor((place + 0.5) * grid.ranksPerCell - ranks / 2);
    const start = Math.max(first, Math.min(wanted, last + 1 - ranks));
    return { first: start, last: start + ranks - 1 };
  };
  const [senders, receivers] = [around(grid.senders, cell.sender), around(grid.receivers, cell.receiver)];
  const across = Math.ceil(ranks / ranksPerCell);
  const [messages, bytes] = [0, 1].map(() => Array.from({ length: across }, () => new Array(across).fill(0)));
  const cellOf = (/** @type {Ranks} */ { first, last }, /** @type {number | null} */ rank) =>
    rank !== null && first <= rank && rank <= last ? Math.floor((rank - first) / ranksPerCell) : -1;
  for (const pair of pairs) {
    const [row, column] = [cellOf(senders, pair.sender), cellOf(receivers, pair.receiver)];
    if (row < 0 || column < 0) continue;
    messages[row][column] += pair.messages;
    bytes[row][column] += pair.bytes;
  }
  return { senders, receivers, ranksPerCell, messages, bytes };
}

export class HeatMapView {
  /** @param {string} name */
  constructor(name) {
    const map = report.heatMaps[name];
    const ranks = { first: map.firstRank, last: map.lastRank };
    /** @type {Grid[]} The whole, and then each step of zooming. */
    this.grids = [{ ...map, senders: ranks, receivers: ranks }];
    this.pairs = rowsOf(name);
    this.hasEveryPair = this.pairs.length === report.tables[name]?.rowsOfWhole;
    /** The cell that the keyboard is at. */
    this.cursor = { sender: 0, receiver: 0 };
    this.measure = element(
      "select",
      { ariaLabel: "What the colour shows" },
      new Option("volume"),
      new Option("messages"),
    );
    this.canvas = element("canvas", {
      tabIndex: 0,
      role: "application",
      ariaLabel: "Matrix; arrow keys read its cells",
    });
    this.scale = element("div", { className: "scale" });
    this.title = element("h3");
    this.hint = element("p", { className: "hint" });
    this.back = element("button", { type: "button", onclick: () => this.show(this.grids.slice(0, -1)) }, "Zoom out");
    const controls = element("div", { className: "controls" }, this.back, this.measure);
    const heading = element("div", { className: "heading" }, this.title, controls);
    this.element = element("div", { className: "heat-map" }, heading, this.canvas, this.scale, this.hint);

    this.measure.addEventListener("change", () => this.draw());
    this.canvas.addEventListener("click", ({ offsetX, offsetY }) => this.zoomInto(this.cellAt(offsetX, offsetY)));
    this.canvas.addEventListener("keydown", (event) => this.followKey(event));
    describeWith(this.canvas, (x, y) => this.describe(this.cellAt(x, y)));
    keepDrawn(() => this.canvas.isConnected && this.draw());
  }

  get map() {
    return this.grids[this.grids.length - 1];
  }

  get across() {
    return this.map.messages.length;
  }

  get cellSize() {
    return Math.min(72, (this.canvas.clientWidth - MATRIX_LEFT) / this.across);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  cellAt(x, y) {
    const size = this.cellSize;
    return { sender: Math.floor((y - MATRIX_TOP) / size), receiver: Math.floor((x - MATRIX_LEFT) / size) };
  }

  /** @param {Grid[]} grids */
  show(grids) {
    this.grids = grids;
    this.cursor = { sender: this.across >> 1, receiver: this.across >> 1 };
    this.draw();
    refreshTooltip();
  }

  /** @param {{sender: number, receiver: number}} cell */
  zoomInto(cell) {
    const isCell = this.map.messages[cell.sender]?.[cell.receiver] !== undefined;
    if (isCell && this.hasEveryPair && this.across > FEWEST_CELLS) {
      this.show([...this.grids, zoomedGrid(this.map, cell, this.pairs)]);
    }
  }

  /** @param {KeyboardEvent} event */
  followKey(event) {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (step) {
      const sender = (this.cursor.sender + step[0] + this.across) % this.across;
      const receiver = (this.cursor.receiver + step[1] + this.across) % this.across;
      this.cursor = { sender, receiver };
    } else if (event.key === "Enter") {
      this.zoomInto(this.cursor);
    } else if (event.key === "-" && !event.ctrlKey && this.grids.length > 1) {
      this.show(this.grids.slice(0, -1));
    } else {
      return;
    }
    event.preventDefault();
    const [x, y] = [this.cursor.receiver, this.cursor.sender].map((cell) => (cell + 0.5) * this.cellSize);
    showTooltipAt(this.canvas, MATRIX_LEFT + x, MATRIX_TOP + y);
  }

  /**
   * @param {Ranks} ranks
   * @param {number} cell
   */
  ranksText(ranks, cell) {
    const first = ranks.first + cell * this.map.ranksPerCell;
    const last = Math.min(first + this.map.ranksPerCell - 1, ranks.last);
    return first === last ? `rank ${first}` : `ranks ${first}–${last}`;
  }

  /** @param {{sender: number, receiver: number}} cell */
  describe({ sender, receiver }) {
    const { messages, bytes, senders, receivers } = this.map;
    if (messages[sender]?.[receiver] === undefined) return [];
    return [
      [`From ${this.ranksText(senders, sender)} to ${this.ranksText(receivers, receiver)}`],
      [`${counted(messages[sender][receiver], "message")}, ${sizeText(bytes[sender][receiver])}`],
    ];
  }

  showControls() {
    const { ranksPerCell } = this.map;
    this.title.textContent = ranksPerCell > 1 ? `Matrix, in blocks of ${ranksPerCell} ranks` : "Matrix";
    this.back.hidden = !this.hasEveryPair || this.grids[0].messages.length <= FEWEST_CELLS;
    this.back.disabled = this.grids.length === 1;
    this.hint.hidden = this.across <= FEWEST_CELLS;
    this.hint.textContent = this.hasEveryPair
      ? "Click, or press Enter, to zoom in."
      : "It cannot zoom, since the page does not hold every pair. Choose some ranks with --ranks.";
  }

  /** @param {CanvasRenderingContext2D} context */
  drawAxes(context) {
    const { senders, receivers, ranksPerCell } = this.map;
    const size = this.cellSize;
    context.fillStyle = themeColour("muted");
    const digits = String(Math.max(senders.last, receivers.last)).length;
    const step = roundStep(Math.max(1, ((12 + 8 * digits) * ranksPerCell) / size));
    const eachTick = (/** @type {Ranks} */ ranks, /** @type {(text: string, place: number) => void} */ draw) => {
      for (let rank = Math.ceil(ranks.first / step) * step; rank <= ranks.last; rank += step) {
        draw(String(rank), ((rank - ranks.first + 0.5) / ranksPerCell) * size);
      }
    };
    context.textAlign = "center";
    eachTick(receivers, (text, place) => context.fillText(text, MATRIX_LEFT + place, MATRIX_TOP - 9));
    context.textAlign = "right";
    eachTick(senders, (text, place) => context.fillText(text, MATRIX_LEFT - 6, MATRIX_TOP + place));
    const middle = (size * this.across) / 2;
    context.textAlign = "center";
    context.fillText("receiving rank", MATRIX_LEFT + middle, 9);
    context.rotate(-Math.PI / 2);
    context.fillText("sending rank", -MATRIX_TOP - middle, 8);
  }

  draw() {
    this.showControls();
    const size = this.cellSize;
    const context = freshContext(this.canvas, MATRIX_TOP + size * this.across);
    const showsVolume = this.measure.value === "volume";
    const values = showsVolume ? this.map.bytes : this.map.messages;
    const positive = values.flat().filter((value) => value > 0);
    const most = Math.max(1, ...positive);
    const least = Math.min(most, ...positive);
    const logarithmic = most > 100 * least;
    const levelOf = (/** @type {number} */ value) =>
      logarithmic ? Math.log(Math.max(1, value / least)) / Math.log(most / least) : value / most;

    const gap = size >= 8 ? 1 : 0;
    const edge = (/** @type {number} */ cell) => Math.round(cell * size);
    const empty = themeColour("well");
    values.forEach((row, sender) => {
      row.forEach((value, receiver) => {
        context.fillStyle = this.map.messages[sender][receiver] === 0 ? empty : heatColour(levelOf(value));
        const [x, y] = [edge(receiver), edge(sender)];
        context.fillRect(MATRIX_LEFT + x, MATRIX_TOP + y, edge(receiver + 1) - x - gap, edge(sender + 1) - y - gap);
      });
    });
    this.drawAxes(context);

    const text = (/** @type {number} */ value) => (showsVolume ? sizeText(value) : counted(value, "message"));
    const ramp = element("span", { className: "ramp" });
    ramp.style.background = `linear-gradient(to right, ${HEAT_RAMP})`;
    this.scale.style.maxWidth = `${Math.max(240, size * this.across)}px`;
    this.scale.replaceChildren(text(logarithmic ? least : 0), ramp, text(most) + (logarithmic ? " (log scale)" : ""));
  }
}
