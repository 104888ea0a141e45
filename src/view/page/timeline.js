// The timeline section: joins the axis, the rows and the curves to their controls.

import { CurvePanel } from "./curves.js";
import { report, rowsOf } from "./data.js";
import { describeMessage, placeText } from "./details.js";
import { element, find, legendItems, visibleBand } from "./dom.js";
import { counted, durationText } from "./format.js";
import { followGestures } from "./gestures.js";
import { showCommand } from "./in_full.js";
import { Colouring } from "./palette.js";
import { TimelineRows } from "./rows.js";
import { keepDrawn } from "./theme.js";
import { describeWith, refreshTooltip, showTooltipAt } from "./tooltip.js";
import { GUTTER, Viewport } from "./viewport.js";

const MOST_MESSAGES_AT_FIRST = 100;
/** Rows this near the window's edges are painted too, so that a short scroll needs no painting. */
const PAINTED_MARGIN = 60;

function detailText() {
  const { rows, binNs } = report.timeline;
  const { calls, threads, streams } = report.facts;
  if (rows.length === 0) return "";
  const what = report.damage.length > 0 ? "Only the calls that could be salvaged are here" : "Every call is here";
  if (binNs === 0) return `${what}. A row shows the innermost one; click it for the whole call stack.`;
  if (report.isServed) {
    const how = rows.some((row) => row.threads) ? "Click a row for its threads, and zoom" : "Zoom";
    return `A summary in bins of ${durationText(binNs)}: heights are shares of a bin's time. ${how} in for every call.`;
  }
  const shared =
    rows.length < threads + streams ? `, and ${counted(threads + streams, "thread")} in ${rows.length} rows` : "";
  return `A summary: ${counted(calls, "call")} in bins of ${durationText(binNs)}${shared}. Heights are shares of a bin's time.`;
}

/**
 * Offers an overlay if it has lines. If the trace has such a thing all the same, returns why it is withheld.
 * @param {string} selector
 * @param {import("./data.js").Line[]} lines
 * @param {unknown} exists
 * @param {string} reason
 */
function offerOverlay(selector, lines, exists, reason) {
  const [label, box] = [find(selector), find(`${selector} input`, HTMLInputElement)];
  box.disabled = lines.length === 0;
  label.hidden = box.disabled && (!exists || report.timeline.rows.length === 0);
  label.title = box.disabled && !label.hidden ? reason : "";
  return label.title;
}

function whyNoMessages() {
  const { binNs, messagesLeftOut } = report.timeline;
  if (binNs > 0) return `A summary draws no messages; ${report.isServed ? "zoom in" : "the command below it does"}.`;
  if (messagesLeftOut > 0) return "The messages are too many to draw.";
  if (report.isServed) return "No message has both ends in sight.";
  return "Messages are not drawn: none has both ends in the selection.";
}

function whyNoPath() {
  if (report.isServed && report.timeline.criticalPathLeftOut === 0) return "The critical path is not in sight.";
  const shorter = report.isServed ? "A shorter window" : "A shorter window (--from, --to)";
  return `The critical path is not drawn: it has too many parts. ${shorter} has fewer.`;
}

function offerOverlays() {
  const { messages, criticalPath } = report.timeline;
  const { tables } = report;
  return [
    offerOverlay("#show-messages", messages, tables.messages ?? tables.active_messages, whyNoMessages()),
    offerOverlay(
      "#show-path",
      criticalPath,
      rowsOf("critical_path").some(({ path_ns }) => path_ns > 0),
      whyNoPath(),
    ),
  ];
}

export class TimelineSection {
  constructor() {
    this.isDue = false;
    /** The viewer listens here. */
    this.moved = () => {};
    /** @type {((threads: [number, number]) => void) | undefined} */
    this.opensSharedRow = undefined;
    /** Until the user decides, messages are drawn where they are few. */
    this.decidesOnMessages = true;
    /** The heights between which the rows show the present window. */
    this.painted = { top: 0, bottom: 0 };
    /** The keyboard's place in `stops`. */
    this.cursor = -1;
    this.plot = find("#plot");
    this.view = new Viewport(this.plot, () => {
      this.drawSoon();
      this.moved();
    });
    this.rows = new TimelineRows(find("#lanes", HTMLCanvasElement), this.view);
    this.curves = new CurvePanel(this.view);
    this.colourBy = find("#colour-by select", HTMLSelectElement);
    this.showMessages = find("#show-messages input", HTMLInputElement);
    this.showPath = find("#show-path input", HTMLInputElement);
    this.colouring = this.recolour();
    this.withheld = offerOverlays();
    this.showControls();
    this.listen();
  }

  showControls() {
    const { messages, rows, binNs } = report.timeline;
    if (this.decidesOnMessages) {
      this.showMessages.checked = messages.length > 0 && messages.length <= MOST_MESSAGES_AT_FIRST;
    }
    find("#timeline-detail").textContent = detailText();
    this.showWithheld();
    find("#colour-by").hidden = rows.length === 0;
    find("#in-full").hidden = binNs === 0 || report.isServed === true;
  }

  /** Takes the report's timeline anew. Its overlays are still to come. */
  reload() {
    this.rows.reload();
    this.colouring = this.recolour();
    this.showControls();
    this.draw();
  }

  reloadOverlays() {
    this.withheld = offerOverlays();
    this.showControls();
    this.draw();
  }

  listen() {
    const { plot, rows } = this;
    followGestures(this.view);
    keepDrawn(() => this.draw(true));
    addEventListener("beforeprint", () => this.draw(true));
    addEventListener("scroll", () => this.drawUncovered());
    // What is hidden or closed above a row also moves it into sight.
    new ResizeObserver(() => this.drawUncovered()).observe(find("main"));
    this.colourBy.addEventListener("change", () => (this.colouring = this.recolour()));
    this.showMessages.addEventListener("change", () => (this.decidesOnMessages = false));
    for (const control of [this.colourBy, this.showMessages, this.showPath]) {
      control.addEventListener("change", () => this.draw());
    }
    describeWith(rows.canvas, (x, y) => this.describe(x, y));
    rows.canvas.addEventListener("click", ({ offsetX, offsetY }) => this.choose(offsetX, offsetY));
    plot.addEventListener("keydown", (event) => this.followKey(event));
  }

  recolour() {
    const colouring = new Colouring(this.colourBy.value);
    const entries = [...colouring.legend, { label: "outside any call", background: "var(--well)" }];
    find("#timeline-legend").replaceChildren(...legendItems(report.timeline.rows.length > 0 ? entries : []));
    return colouring;
  }

  showWithheld() {
    const { depthsLeftOut } = this.rows;
    const stack = depthsLeftOut > 0 ? `The call stack lacks its ${counted(depthsLeftOut, "deepest level")}.` : "";
    find("#withheld").textContent = [...this.withheld, stack].filter(Boolean).join(" ");
  }

  /**
   * Keeps what is at a point below the plot, where it can be copied. On a row itself, it also opens or closes that.
   * @param {number} x In the rows' canvas, as is `y`.
   * @param {number} y
   */
  choose(x, y) {
    const { rows } = this;
    const strip = rows.stripAt(y);
    const lines = x < GUTTER ? [] : this.describe(x, y);
    find("#picked").replaceChildren(...lines.map((line) => element("div", {}, ...line)));
    if (!strip || strip.lane !== rows.lanes[strip.row] || this.messageAt(x, y)) return;
    const { threads } = report.timeline.rows[strip.row];
    if (threads && this.opensSharedRow) return this.opensSharedRow(threads);
    rows.choose(strip.row);
    this.cursor = rows.strips.findIndex(({ lane }) => lane === strip.lane);
    this.showWithheld();
    this.draw();
  }

  /** Where the keyboard stops: at each row, each depth of the open call stack, and each chart. */
  stops() {
    return [
      ...this.rows.strips.map(({ top, height }) => ({ canvas: this.rows.canvas, top, height })),
      ...[...this.curves.shown.values()].map(({ canvas }) => ({ canvas, top: 0, height: canvas.clientHeight })),
    ];
  }

  /**
   * The keyboard reads the middle of the window.
   * @param {KeyboardEvent} event
   */
  followKey(event) {
    if (event.target !== this.plot) return;
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const x = GUTTER + this.view.width / 2;
    const strip = this.rows.strips[this.cursor];
    if (event.key === "Enter" && strip) this.choose(x, strip.top + strip.height / 2);
    if (step) event.preventDefault();
    const stops = this.stops();
    this.cursor = Math.min(step ? Math.max(0, this.cursor + step) : this.cursor, stops.length - 1);
    if (this.cursor < 0) return;

    const { canvas, top, height } = stops[this.cursor];
    const marker = find("#cursor");
    const offset = canvas.getBoundingClientRect().top - this.plot.getBoundingClientRect().top;
    marker.hidden = false;
    Object.assign(marker.style, { top: `${offset + top}px`, height: `${height}px` });
    if (step || event.key === "Enter") marker.scrollIntoView({ block: "nearest" });
    showTooltipAt(canvas, x, top + height / 2);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  messageAt(x, y) {
    return this.showMessages.checked && x >= GUTTER ? this.rows.messageAt(x, y) : undefined;
  }

  /**
   * @param {number} x In the rows' canvas, as is `y`.
   * @param {number} y
   */
  describe(x, y) {
    const [strip, message] = [this.rows.stripAt(y), this.messageAt(x, y)];
    if (message) return describeMessage(message);
    if (!strip) return [];
    if (x < GUTTER) return [[placeText(strip.row)]];
    return strip.lane.describe(this.view.timeAt(x), this.view, this.colouring, strip.row);
  }

  drawSoon() {
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  /** @param {boolean} all Or else only those in sight. */
  drawRows(all) {
    const { top, bottom } = visibleBand(this.rows.canvas);
    this.painted = all
      ? { top: 0, bottom: this.rows.height }
      : { top: top - PAINTED_MARGIN, bottom: bottom + PAINTED_MARGIN };
    const overlays = { messages: this.showMessages.checked, criticalPath: this.showPath.checked };
    this.rows.draw(this.colouring, overlays, this.painted);
  }

  drawUncovered() {
    const { top, bottom } = visibleBand(this.rows.canvas);
    if (top < bottom && (top < this.painted.top || bottom > this.painted.bottom)) this.drawRows(false);
    this.curves.drawStale(false);
  }

  /** @param {boolean} all Or else only what is in sight; scrolling draws the rest. */
  draw(all = false) {
    const { view, rows } = this;
    this.isDue = false;
    view.measure();
    view.drawAxis(find("#axis", HTMLCanvasElement));
    this.drawRows(all);
    this.curves.draw(all);
    refreshTooltip();
    find("#window").textContent = `${view.textOf(view.from)} to ${view.textOf(view.to)} (${durationText(view.length)})`;
    if (report.timeline.binNs > 0 && !report.isServed) showCommand(view, report.timeline.rows[rows.chosen]);
  }
}

export function showTimeline() {
  const hasCharts = report.isServed ? report.facts.series > 0 : report.charts.length > 0;
  if (report.timeline.rows.length > 0 || hasCharts) return new TimelineSection();
  find("#timeline").remove();
}
