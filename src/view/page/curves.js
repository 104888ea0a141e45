// Sensors and counters, on the timeline's axis.

import { partitionPoint, report, rowsOf } from "./data.js";
import { element, find, nameElement, swatch, visibleBand } from "./dom.js";
import { countText, quantityText, roundStep, shortName } from "./format.js";
import { CURVE_COLOURS } from "./palette.js";
import { freshContext, themeColour } from "./theme.js";
import { describeWith } from "./tooltip.js";
import { GUTTER } from "./viewport.js";

/** @import { Chart, Curve } from "./data.js" */
/** @import { Viewport } from "./viewport.js" */

const CHART_HEIGHT = 84;
const CHART_MARGIN = 7;
const FIRST_CHARTS = 3;

/**
 * A lone curve has the colour of text, so that it is not taken for a function's.
 * @param {Chart} chart
 * @param {number} index
 */
function curveColour({ curves }, index) {
  return curves.length === 1 ? themeColour("text") : CURVE_COLOURS[index % CURVE_COLOURS.length];
}

/**
 * Once the colours are used up, they come again as dashed lines.
 * @param {number} index
 */
function isDashed(index) {
  return index >= CURVE_COLOURS.length;
}

/**
 * @param {Chart} chart
 * @param {number} index
 */
function curveSwatch(chart, index) {
  const made = swatch(curveColour(chart, index));
  made.classList.toggle("dashed", isDashed(index));
  return made;
}

/**
 * Numbers the texts that are alike.
 * @param {string[]} texts
 */
function toldApart(texts) {
  return texts.map((text, index) => {
    const alike = texts.flatMap((other, place) => (other === text ? [place] : []));
    return alike.length === 1 ? text : `${text} #${alike.indexOf(index) + 1}`;
  });
}

function chartTitles() {
  return toldApart(report.charts.map(({ name }) => name));
}

/**
 * @param {Curve} curve
 * @param {number} time
 */
function pointAt({ times }, time) {
  return partitionPoint(times.length, (index) => times[index] < time);
}

class ChartView {
  /**
   * @param {Chart} chart
   * @param {Viewport} view
   * @param {() => void} hide
   */
  constructor(chart, view, hide) {
    this.chart = chart;
    this.view = view;
    this.title = chartTitles()[report.charts.indexOf(chart)];
    this.labels = toldApart(chart.curves.map(({ label }) => label));
    /** Whether it shows an earlier window, since it was out of sight. */
    this.isStale = true;
    this.canvas = element("canvas", { role: "img", ariaLabel: `${this.title} over time` });
    const { curves, series, isRate, isSensor } = chart;
    const rate = isSensor ? "as power" : "per second";
    const part = series > curves.length ? `${curves.length} of ${countText(series)} series` : "";
    const hint = element(
      "p",
      { className: "hint" },
      [isRate ? rate : "", part, this.title === chart.name ? "" : curves[0].label].filter(Boolean).join(", "),
    );
    const button = element("button", { type: "button", ariaLabel: `Hide ${this.title}`, onclick: hide }, "Hide");
    const heading = element(
      "div",
      { className: "heading" },
      element("div", {}, nameElement(this.title, 48)),
      hint,
      button,
    );
    const items = this.labels.map((text, index) => element("li", {}, curveSwatch(chart, index), nameElement(text, 44)));
    const legend = element("ul", { className: "legend", hidden: curves.length === 1 }, ...items);
    this.element = element("div", { className: "chart" }, this.canvas, heading, legend);
    describeWith(this.canvas, (x) => (x < GUTTER ? [] : this.describe(view.timeAt(x))));
  }

  /** @param {number} time */
  describe(time) {
    const lines = this.chart.curves.flatMap((curve, index) => {
      const value = curve.values[pointAt(curve, time)];
      if (value === undefined || time < curve.times[0]) return [];
      return [[curveSwatch(this.chart, index), `${quantityText(value, this.chart.unit)} · ${this.labels[index]}`]];
    });
    return [[`${this.title} at ${this.view.textOf(time)}`], ...lines];
  }

  draw() {
    const { chart, view } = this;
    this.isStale = false;
    const context = freshContext(this.canvas, CHART_HEIGHT);
    const visible = chart.curves.map((curve) => {
      const [first, end] = [Math.max(0, pointAt(curve, view.from) - 1), pointAt(curve, view.to) + 1];
      return { times: curve.times.slice(first, end), values: curve.values.slice(first, end) };
    });
    const least = Math.min(...visible.map(({ values }) => Math.min(0, ...values)));
    const most = Math.max(...visible.map(({ values }) => Math.max(0, ...values)));
    const step = roundStep((most - least) / 3 || 1);
    const [lowest, highest] = [Math.floor(least / step), Math.max(Math.ceil(most / step), Number(least === 0))];
    const yOf = (/** @type {number} */ value) =>
      CHART_MARGIN + ((highest - value / step) / (highest - lowest)) * (CHART_HEIGHT - 2 * CHART_MARGIN);

    context.textAlign = "right";
    for (let line = lowest; line <= highest; line++) {
      context.fillStyle = themeColour("line");
      context.fillRect(GUTTER, Math.round(yOf(line * step)), view.width, 1);
      context.fillStyle = themeColour("muted");
      context.fillText(quantityText(line * step || 0, chart.unit), GUTTER - 6, yOf(line * step), 62);
    }
    context.rect(GUTTER, 0, view.width, CHART_HEIGHT);
    context.clip();
    context.lineWidth = 1.2;
    context.lineJoin = "round";
    visible.forEach(({ times, values }, index) => {
      context.strokeStyle = curveColour(chart, index);
      context.setLineDash(isDashed(index) ? [5, 3] : []);
      context.beginPath();
      values.forEach((value, point) => {
        if (chart.hasSteps && point > 0) context.lineTo(view.xOf(times[point - 1]), yOf(value));
        context.lineTo(view.xOf(times[point]), yOf(value));
      });
      if (values.length === 1) context.arc(view.xOf(times[0]), yOf(values[0]), 1.5, 0, 2 * Math.PI);
      context.stroke();
    });
  }
}

/** The sensors of the calls that use the most energy, or else whatever comes first. */
function firstCharts() {
  const busy = rowsOf("energy").filter(({ calls }) => calls > 0);
  const names = new Set(busy.sort((a, b) => b.joules - a.joules).map(({ sensor }) => sensor));
  const preferred = [...names].flatMap((sensor) => report.charts.filter(({ name }) => name === sensor));
  return (preferred.length > 0 ? preferred : report.charts).slice(0, FIRST_CHARTS);
}

export class CurvePanel {
  /** @param {Viewport} view */
  constructor(view) {
    this.view = view;
    /** @type {Map<Chart, ChartView>} */
    this.shown = new Map();
    this.menu = find("#add-chart", HTMLSelectElement);
    this.menu.addEventListener("change", () => this.add(report.charts[Number(this.menu.value)]).draw());
    /** @type {Set<number> | undefined} The members whose charts are shown, wherever they have any. */
    this.wanted = undefined;
    this.reload();
  }

  /** Takes the report's charts anew. */
  reload() {
    if (report.charts.length > 0) this.wanted ??= new Set(firstCharts().map(({ member }) => member));
    this.shown.clear();
    find("#curves").replaceChildren();
    for (const member of this.wanted ?? []) {
      const chart = report.charts.find((chart) => chart.member === member);
      if (chart) this.add(chart);
    }
    this.fillMenu();
    // A chart has no height until it is drawn, and the page below it would jump.
    if (report.isServed) this.draw(true);
  }

  /** @param {Chart} chart */
  add(chart) {
    const added = new ChartView(chart, this.view, () => {
      added.element.remove();
      this.shown.delete(chart);
      this.wanted?.delete(chart.member);
      this.fillMenu();
    });
    this.shown.set(chart, added);
    this.wanted?.add(chart.member);
    find("#curves").append(added.element);
    this.fillMenu();
    return added;
  }

  fillMenu() {
    const titles = chartTitles();
    const options = report.charts.flatMap((chart, index) =>
      this.shown.has(chart) ? [] : [new Option(shortName(titles[index]), String(index))],
    );
    if (report.chartsLeftOut > 0) {
      options.push(element("option", { disabled: true }, `${report.chartsLeftOut} more: choose them with --metric`));
    }
    this.menu.replaceChildren(new Option("Add a sensor or a counter", ""), ...options);
    this.menu.hidden = options.length === 0;
  }

  /** @param {boolean} all Or else only those in sight. */
  draw(all) {
    for (const chart of this.shown.values()) chart.isStale = true;
    this.drawStale(all);
  }

  /** @param {boolean} all */
  drawStale(all) {
    for (const chart of this.shown.values()) {
      const { top, bottom } = visibleBand(chart.canvas);
      if (chart.isStale && (all || top < bottom)) chart.draw();
    }
  }
}
