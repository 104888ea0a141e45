// The matrix of messages: a row for each sender and a column for each receiver.

import { element, hideTooltip, showTooltip } from "./dom.js";
import { counted, roundStep, sizeText } from "./format.js";
import { HEAT_RAMP, heatColour } from "./palette.js";
import { freshContext, keepDrawn, themeColour } from "./theme.js";

const MATRIX_LEFT = 64;
const MATRIX_TOP = 38;

export class HeatMapView {
  /** @param {import("./data.js").HeatMap} map */
  constructor(map) {
    this.map = map;
    this.across = map.messages.length;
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
    const title = map.ranksPerCell > 1 ? `Matrix, in blocks of ${map.ranksPerCell} ranks` : "Matrix";
    const heading = element("div", { className: "heading" }, element("h3", {}, title), this.measure);
    this.element = element("div", { className: "heat-map" }, heading, this.canvas, this.scale);

    this.measure.addEventListener("change", () => this.draw());
    this.canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
      this.describe(
        Math.floor((offsetY - MATRIX_TOP) / this.cellSize),
        Math.floor((offsetX - MATRIX_LEFT) / this.cellSize),
      );
    });
    this.canvas.addEventListener("keydown", (event) => this.moveCursor(event));
    for (const type of ["pointerleave", "blur"]) this.canvas.addEventListener(type, hideTooltip);
    keepDrawn(() => this.draw());
  }

  get cellSize() {
    return Math.min(72, (this.canvas.clientWidth - MATRIX_LEFT) / this.across);
  }

  /** @param {KeyboardEvent} event */
  moveCursor(event) {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!step) return;
    event.preventDefault();
    const sender = (this.cursor.sender + step[0] + this.across) % this.across;
    const receiver = (this.cursor.receiver + step[1] + this.across) % this.across;
    this.cursor = { sender, receiver };
    this.describe(sender, receiver);
  }

  /** @param {number} cell */
  ranksText(cell) {
    const first = this.map.firstRank + cell * this.map.ranksPerCell;
    const last = Math.min(first + this.map.ranksPerCell - 1, this.map.lastRank);
    return first === last ? `rank ${first}` : `ranks ${first}–${last}`;
  }

  /**
   * @param {number} sender
   * @param {number} receiver
   */
  describe(sender, receiver) {
    const messages = this.map.messages[sender]?.[receiver];
    if (messages === undefined) return hideTooltip();
    const { left, top } = this.canvas.getBoundingClientRect();
    showTooltip(
      left + MATRIX_LEFT + (receiver + 0.5) * this.cellSize,
      top + MATRIX_TOP + (sender + 0.5) * this.cellSize,
      [
        [`From ${this.ranksText(sender)} to ${this.ranksText(receiver)}`],
        [`${counted(messages, "message")}, ${sizeText(this.map.bytes[sender][receiver])}`],
      ],
    );
  }

  /** @param {CanvasRenderingContext2D} context */
  drawAxes(context) {
    const { firstRank, lastRank, ranksPerCell } = this.map;
    const size = this.cellSize;
    context.fillStyle = themeColour("muted");
    const step = roundStep(Math.max(1, ((12 + 8 * String(lastRank).length) * ranksPerCell) / size));
    for (let rank = Math.ceil(firstRank / step) * step; rank <= lastRank; rank += step) {
      const place = ((rank - firstRank + 0.5) / ranksPerCell) * size;
      context.textAlign = "center";
      context.fillText(String(rank), MATRIX_LEFT + place, MATRIX_TOP - 9);
      context.textAlign = "right";
      context.fillText(String(rank), MATRIX_LEFT - 6, MATRIX_TOP + place);
    }
    const middle = (size * this.across) / 2;
    context.textAlign = "center";
    context.fillText("receiving rank", MATRIX_LEFT + middle, 9);
    context.rotate(-Math.PI / 2);
    context.fillText("sending rank", -MATRIX_TOP - middle, 8);
  }

  draw() {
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
