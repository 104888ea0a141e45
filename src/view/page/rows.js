// The timeline's rows: their layout, their labels, and the lines that are drawn across them.

import { report } from "./data.js";
import { LanePainter } from "./lane_painter.js";
import { mainLane, stackLanes } from "./lanes.js";
import { fitText, freshContext, themeColour } from "./theme.js";
import { GUTTER } from "./viewport.js";

/** @import { BinLane, CallLane } from "./lanes.js" */
/** @import { Colouring } from "./palette.js" */
/** @import { Viewport } from "./viewport.js" */

/** @typedef {{row: number, lane: CallLane | BinLane, top: number, height: number}} Strip */

const STACK_LANE_HEIGHT = 17;
const LABEL_HEIGHT = 14;

export class TimelineRows {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Viewport} view
   */
  constructor(canvas, view) {
    const { rows, binNs } = report.timeline;
    this.canvas = canvas;
    this.view = view;
    this.lanes = rows.map(mainLane);
    this.rowHeight = Math.max(3, Math.min(binNs > 0 ? 48 : 32, Math.floor(600 / rows.length)));
    /** The row that was clicked: it shows its call stack or, in a summary, narrows the command. */
    this.chosen = -1;
    /** The row that the keyboard is at. */
    this.cursor = -1;
    /** @type {Strip[]} */
    this.strips = [];
    /** @type {number[]} By row. */
    this.middles = [];
    this.height = 0;
    this.choose(rows.length === 1 && binNs === 0 ? 0 : -1);
  }

  /** @param {number} chosen -1, or the row that is chosen already, chooses none. */
  choose(chosen) {
    this.chosen = chosen === this.chosen ? -1 : chosen;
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
      for (const depth of stackLanes(report.timeline.rows[row])) add(row, depth, STACK_LANE_HEIGHT);
    });
  }

  /** @param {number} y */
  stripAt(y) {
    return this.strips.find(({ top, height }) => top <= y && y < top + height);
  }

  /**
   * @param {Colouring} colouring
   * @param {{messages: boolean, criticalPath: boolean}} overlays
   */
  draw(colouring, overlays) {
    const context = freshContext(this.canvas, this.height);
    const painter = new LanePainter(context, this.view, colouring);
    for (const { lane, top, height } of this.strips)
      painter.paint(lane, top, height - (height >= 18 ? 2 : Number(height >= 10)));
    this.drawLabels(context);
    context.beginPath();
    context.rect(GUTTER, 0, this.view.width, this.height);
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
      if (row === this.chosen || row === this.cursor) {
        context.fillStyle = row === this.chosen ? accent : muted;
        context.fillRect(GUTTER - 6, middle - this.rowHeight / 2, 4, this.rowHeight - 1);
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
    for (const [row, start, , end] of report.timeline.criticalPath) {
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
