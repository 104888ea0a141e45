// The timeline section: joins the axis, the rows and the curves to their controls.

import { CurvePanel } from "./curves.js";
import { report } from "./data.js";
import { find, hideTooltip, legendItems, showTooltip } from "./dom.js";
import { counted, durationText } from "./format.js";
import { followGestures } from "./gestures.js";
import { showCommand } from "./in_full.js";
import { Colouring } from "./palette.js";
import { TimelineRows } from "./rows.js";
import { keepDrawn } from "./theme.js";
import { GUTTER, Viewport } from "./viewport.js";

const MOST_MESSAGES_AT_FIRST = 100;

function detailText() {
  const { rows, binNs } = report.timeline;
  const { calls, threads, streams } = report.facts;
  if (rows.length === 0) return "";
  if (binNs === 0) return "Every call is here. A row shows the innermost one; click it for the whole call stack.";
  const shared =
    rows.length < threads + streams ? `, and ${counted(threads + streams, "thread")} in ${rows.length} rows` : "";
  return `A summary: ${counted(calls, "call")} in bins of ${durationText(binNs)}${shared}. Heights are shares of a bin's time.`;
}

class TimelineSection {
  constructor() {
    const { messages, criticalPath, rows, binNs } = report.timeline;
    this.isDue = false;
    this.plot = find("#plot");
    this.view = new Viewport(this.plot, () => this.drawSoon());
    this.rows = new TimelineRows(find("#lanes", HTMLCanvasElement), this.view);
    this.curves = new CurvePanel(this.view);
    this.colourBy = find("#colour-by select", HTMLSelectElement);
    this.showMessages = find("#show-messages input", HTMLInputElement);
    this.showPath = find("#show-path input", HTMLInputElement);
    this.showMessages.checked = messages.length <= MOST_MESSAGES_AT_FIRST;
    this.colouring = this.recolour();

    find("#timeline-detail").textContent = detailText();
    find("#show-messages").hidden = messages.length === 0;
    find("#show-path").hidden = criticalPath.length === 0;
    find("#colour-by").hidden = rows.length === 0;
    find("#in-full").hidden = binNs === 0;
    this.listen();
  }

  listen() {
    const { plot, rows } = this;
    followGestures(this.view);
    keepDrawn(() => this.draw());
    this.colourBy.addEventListener("change", () => (this.colouring = this.recolour()));
    for (const control of [this.colourBy, this.showMessages, this.showPath]) {
      control.addEventListener("change", () => this.draw());
    }
    rows.canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => this.describe(offsetX, offsetY));
    rows.canvas.addEventListener("click", ({ offsetY }) => this.choose(rows.stripAt(offsetY)?.row ?? -1));
    plot.addEventListener("keydown", (event) => this.followKey(event));
    for (const type of ["pointerout", "blur"]) plot.addEventListener(type, hideTooltip);
  }

  recolour() {
    const colouring = new Colouring(this.colourBy.value);
    const entries = [...colouring.legend, { label: "outside any call", colour: "var(--well)" }];
    find("#timeline-legend").replaceChildren(...legendItems(report.timeline.rows.length > 0 ? entries : []));
    return colouring;
  }

  /** @param {number} row */
  choose(row) {
    this.rows.choose(row);
    this.draw();
  }

  /**
   * The keyboard reads its row in the middle of the window.
   * @param {KeyboardEvent} event
   */
  followKey(event) {
    const { rows } = this;
    if (event.target !== this.plot) return;
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) {
      event.preventDefault();
      rows.cursor = Math.min(Math.max(0, rows.cursor + step), rows.lanes.length - 1);
      this.draw();
    } else if (event.key === "Enter") {
      this.choose(rows.cursor);
    }
    if (event.key === "Escape") hideTooltip();
    else if (rows.cursor >= 0) this.describe(GUTTER + this.view.width / 2, rows.middles[rows.cursor]);
  }

  /**
   * @param {number} x In the rows' canvas, as is `y`.
   * @param {number} y
   */
  describe(x, y) {
    const strip = this.rows.stripAt(y);
    if (!strip) return hideTooltip();
    const { process, thread, host } = report.timeline.rows[strip.row];
    const lines = x < GUTTER ? [] : strip.lane.describe(this.view.timeAt(x), this.view, this.colouring);
    const { left, top } = this.rows.canvas.getBoundingClientRect();
    showTooltip(left + x, top + y, [...lines, [[process, thread, host].filter(Boolean).join(" · ")]]);
  }

  drawSoon() {
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  draw() {
    const { view, rows } = this;
    this.isDue = false;
    view.measure();
    view.drawAxis(find("#axis", HTMLCanvasElement));
    rows.draw(this.colouring, { messages: this.showMessages.checked, criticalPath: this.showPath.checked });
    this.curves.draw();
    find("#window").textContent = `${view.textOf(view.from)} to ${view.textOf(view.to)} (${durationText(view.length)})`;
    if (report.timeline.binNs > 0) showCommand(view, report.timeline.rows[rows.chosen]);
  }
}

export function showTimeline() {
  if (report.timeline.rows.length === 0 && report.charts.length === 0) find("#timeline").remove();
  else new TimelineSection();
}
