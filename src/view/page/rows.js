// The timeline's rows: their layout, their labels, and the lines that are drawn across them.

import { report } from "./data.js";
import { LanePainter } from "./lane_painter.js";
import { mainLane, stackLanes } from "./lanes.js";
import { fitText, freshContext, themeColour } from "./theme.js";
import { GUTTER } from "./viewport.js";

/** @import { Line } from "./data.js" */
/** @import { BinLane, CallLane } from "./lanes.js" */
/** @import { Colouring } from "./palette.js" */
/** @import { Viewport } from "./viewport.js" */

/** @typedef {{row: number, lane: CallLane | BinLane, top: number, height: number}} Strip */
/** @typedef {{top: number, bottom: number}} Band Of heights in the canvas. */

const STACK_LANE_HEIGHT = 17;
/** Browsers limit the height of a canvas. */
const MOST_STACK_LANES = 100;
const LABEL_HEIGHT = 14;
const REACH_OF_A_MESSAGE = 3;

export class TimelineRows {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Viewport} view
   */
  constructor(canvas, view) {
    this.canvas = canvas;
    this.view = view;
    /** @type {Strip["lane"][]} By row. */
    this.lanes = [];
    /** @type {string[]} By row: what tells it from the others, in any window. */
    this.identities = [];
    this.rowHeight = 0;
    /** The row that was clicked: it shows its call stack or, in a summary, narrows the command. */
    this.chosen = -1;
    /** How many depths of its call stack are not shown. */
    this.depthsLeftOut = 0;
    /** @type {Strip[]} */
    this.strips = [];
    /** @type {number[]} By row. */
    this.middles = [];
    this.height = 0;
    this.reload();
  }

  /** Takes the timeline's rows anew. The chosen one stays so. */
  reload() {
    const { rows, binNs } = report.timeline;
    const chosen = this.identities[this.chosen];
    this.identities = rows.map(({ process, thread, arguments: words }) => JSON.stringify([process, thread, words]));
    this.lanes = rows.map(mainLane);
    // The viewer's rows keep their height while it zooms.
    const tallest = binNs > 0 || report.isServed ? 48 : 32;
    this.rowHeight = Math.max(3, Math.min(tallest, Math.floor(600 / rows.length)));
    this.chosen = -1;
    this.choose(rows.length === 1 && binNs === 0 ? 0 : this.identities.indexOf(chosen));
  }

  /** @param {number} chosen -1, or the row that is chosen already, chooses none. */
  choose(chosen) {
    this.chosen = chosen === this.chosen ? -1 : chosen;
    this.depthsLeftOut = 0;
    this.strips = [];
    this.height = 0;
    const add = (/** @type {number} */ row, /** @type {Strip["lane"]} */ lane, /** @type {number} */ height) => {
      this.strips.push({ row, lane, top: this.height, height });
      this.height += height;
    };
    this.lanes.forEach((lane, row) => {
      this.middles[row] = this.height + this.rowHeight / 2;
      add(row, lane, this.rowHeight);
      if (row !== this.chosen) return;
      const stack = stackLanes(report.timeline.rows[row]);
      for (const depth of stack.slice(0, MOST_STACK_LANES)) add(row, depth, STACK_LANE_HEIGHT);
      this.depthsLeftOut = Math.max(0, stack.length - MOST_STACK_LANES);
    });
    this.canvas.style.height = `${this.height}px`;
  }

  /** @param {number} y */
  stripAt(y) {
    return this.strips.find(({ top, height }) => top <= y && y < top + height);
  }

  /**
   * The nearest message whose line passes this point.
   * @param {number} x
   * @param {number} y
   */
  messageAt(x, y) {
    /** @type {Line | undefined} */
    let nearest;
    let least = REACH_OF_A_MESSAGE;
    for (const message of report.timeline.messages) {
      const [left, top] = [this.view.xOf(message[1]), this.middles[message[0]]];
      const [across, down] = [this.view.xOf(message[3]) - left, this.middles[message[2]] - top];
      const along = ((x - left) * across + (y - top) * down) / (across ** 2 + down ** 2 || 1);
      const share = Math.max(0, Math.min(1, along));
      const distance = Math.hypot(left + share * across - x, top + share * down - y);
      if (distance < least) [nearest, least] = [message, distance];
    }
    return nearest;
  }

  /**
   * @param {Colouring} colouring
   * @param {{messages: boolean, criticalPath: boolean}} overlays
   * @param {Band} band Rows outside it stay blank.
   */
  draw(colouring, overlays, band) {
    const context = freshContext(this.canvas, this.height);
    const painter = new LanePainter(context, this.view, colouring);
    for (const { lane, top, height } of this.strips) {
      if (top > band.bottom || top + height < band.top) continue;
      painter.paint(lane, top, height - (height >= 18 ? 2 : Number(height >= 10)));
    }
    this.drawLabels(context);
    context.beginPath();
    context.rect(GUTTER, band.top, this.view.width, band.bottom - band.top);
    context.clip();
    if (overlays.messages) this.drawMessages(context);
    if (overlays.criticalPath) this.drawCriticalPath(context);
  }

  /** @param {CanvasRenderingContext2D} context */
  drawLabels(context) {
    const { rows, binNs } = report.timeline;
    const every = Math.ceil(LABEL_HEIGHT / this.rowHeight);
    const [text, muted, accent] = [themeColour("text"), themeColour("muted"), themeColour("accent")];
    let previous = "";
    rows.forEach(({ process, thread }, row) => {
      const middle = this.middles[row];
      if (row === this.chosen) {
        context.fillStyle = accent;
        context.fillRect(GUTTER - 8, middle - this.rowHeight / 2, 3, this.rowHeight - 1);
      }
      if (row % every !== 0) return;
      const y = Math.min(Math.max(middle, LABEL_HEIGHT / 2), this.height - LABEL_HEIGHT / 2);
      context.fillStyle = text;
      if (process !== previous) fitText(context, process, 0, y, 112);
      previous = process;
      context.fillStyle = muted;
      fitText(context, thread, 120, y, GUTTER - 140);
      if (binNs === 0 && every === 1) context.fillText(row === this.chosen ? "▾" : "▸", GUTTER - 17, y);
    });
  }

  /** @param {CanvasRenderingContext2D} context */
  drawMessages(context) {
    const { view, middles } = this;
    const visible = report.timeline.messages.filter(
      ([, start, , end]) => Math.min(start, end) <= view.to && Math.max(start, end) >= view.from,
    );
    context.strokeStyle = context.fillStyle = themeColour("text");
    context.globalAlpha = Math.max(0.1, Math.min(0.9, 150 / visible.length));
    for (const [from, start, to, end] of visible) {
      context.beginPath();
      context.moveTo(view.xOf(start), middles[from]);
      context.lineTo(view.xOf(end), middles[to]);
      context.stroke();
      context.fillRect(view.xOf(end) - 2, middles[to] - 2, 4, 4);
    }
    context.globalAlpha = 1;
  }

  /** @param {CanvasRenderingContext2D} context */
  drawCriticalPath(context) {
    const inReach = (/** @type {number} */ time) =>
      Math.max(0, Math.min(this.view.xOf(time), 2 * GUTTER + this.view.width));
    context.beginPath();
    let reached = NaN;
    for (const [row, start, , end] of report.timeline.criticalPath) {
      // In a gap, the path is on a thread that the selection leaves out.
      if (start !== reached) context.moveTo(inReach(start), this.middles[row]);
      reached = end;
      context.lineTo(inReach(start), this.middles[row]);
      context.lineTo(inReach(end), this.middles[row]);
    }
    context.lineJoin = "round";
    context.strokeStyle = themeColour("card");
    context.lineWidth = 4;
    context.stroke();
    context.strokeStyle = themeColour("text");
    context.lineWidth = 2;
    context.stroke();
  }
}
