// The stretch of time that the timeline and its curves show, and its axis.

import { report } from "./data.js";
import { momentText, roundStep } from "./format.js";
import { freshContext, themeColour } from "./theme.js";

/** The room for labels, left of the times. */
export const GUTTER = 230;
const SHORTEST_WINDOW_NS = 10;

export class Viewport {
  /**
   * @param {HTMLElement} plot
   * @param {() => void} changed
   */
  constructor(plot, changed) {
    this.plot = plot;
    this.changed = changed;
    this.whole = Math.max(1, report.facts.durationNs);
    this.from = 0;
    this.length = this.whole;
    this.width = 1;
  }

  get to() {
    return this.from + this.length;
  }

  get isZoomed() {
    return this.length < this.whole;
  }

  measure() {
    this.width = Math.max(1, this.plot.clientWidth - GUTTER);
  }

  /** @param {number} time */
  xOf(time) {
    return GUTTER + ((time - this.from) / this.length) * this.width;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + ((x - GUTTER) / this.width) * this.length;
  }

  /**
   * The time in the trace, to a pixel.
   * @param {number} time
   */
  textOf(time, resolution = this.length / this.width) {
    const origin = Number(report.facts.originNs);
    return momentText(origin + time, resolution, Math.max(-(origin + this.from), origin + this.to));
  }

  /**
   * @param {number} from
   * @param {number} length
   */
  place(from, length) {
    this.length = Math.min(this.whole, Math.max(SHORTEST_WINDOW_NS, length));
    this.from = Math.max(0, Math.min(from, this.whole - this.length));
  }

  /**
   * @param {number} from
   * @param {number} length
   */
  show(from, length) {
    this.place(from, length);
    this.changed();
  }

  /**
   * @param {number} factor Above 1 zooms in.
   * @param {number} time It stays where it is.
   */
  zoom(factor, time = this.from + this.length / 2) {
    const length = Math.max(SHORTEST_WINDOW_NS, this.length / factor);
    this.show(time - ((time - this.from) * length) / this.length, length);
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.show(this.from + (pixels / this.width) * this.length, this.length);
  }

  reset() {
    this.show(0, this.whole);
  }

  /** @param {HTMLCanvasElement} canvas */
  drawAxis(canvas) {
    const context = freshContext(canvas, 26);
    const labelWidth = context.measureText(this.textOf(this.to)).width + 32;
    const step = roundStep(Math.max(1, (this.length * labelWidth) / this.width));
    const first = this.from + ((step - ((Number(report.facts.originNs) + this.from) % step)) % step);
    context.fillStyle = themeColour("muted");
    for (let time = first; time <= this.to; time += step) {
      const x = Math.round(this.xOf(time));
      const label = this.textOf(time, step);
      context.fillRect(x, 18, 1, 6);
      const half = context.measureText(label).width / 2;
      context.fillText(label, Math.min(x - half, GUTTER + this.width - 2 * half), 9);
    }
    context.fillRect(GUTTER, 23, this.width, 1);
  }
}
