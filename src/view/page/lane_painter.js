// Paints a lane. Each column of pixels is split among the colours by their shares of its time, so that a function
// which is short but frequent stays visible.

import { report } from "./data.js";
import { shortName } from "./format.js";
import { channelsOf, inkOn } from "./palette.js";
import { fitText, themeColour } from "./theme.js";
import { GUTTER } from "./viewport.js";

/** @import { BinLane, CallLane } from "./lanes.js" */

/** However little time a column holds, it is at least this many pixels high. */
const LOWEST_COLUMN = 2;
const HATCH_PERIOD = 6;

export class LanePainter {
  /**
   * @param {CanvasRenderingContext2D} context
   * @param {import("./viewport.js").Viewport} view
   * @param {import("./palette.js").Colouring} colouring
   */
  constructor(context, view, colouring) {
    this.context = context;
    this.view = view;
    this.colouring = colouring;
    this.columns = Math.ceil(view.width * devicePixelRatio);
    this.colours = colouring.entries.map(({ colour }) => channelsOf(colour));
    this.hatchColours = this.colours.map((channels) => channels.map((channel) => (channel + 255) / 2));
    this.hatchPeriod = Math.round(HATCH_PERIOD * devicePixelRatio);
    this.background = channelsOf(themeColour("well"));
    this.border = themeColour("card");
  }

  /**
   * By column, and then by colour.
   * @param {CallLane | BinLane} lane
   */
  sharesOf(lane) {
    const { columns, view } = this;
    const colours = this.colours.length;
    const shares = new Float32Array(columns * colours);
    const scale = columns / view.length;
    lane.each(view, (start, end, what, share) => {
      const left = Math.max(0, (start - view.from) * scale);
      const right = Math.min(columns, Math.max(left + 1e-6, (end - view.from) * scale));
      const entry = this.colouring.entryOf[what];
      for (let column = Math.floor(left); column < right; column++) {
        shares[column * colours + entry] += share * (Math.min(right, column + 1) - Math.max(left, column));
      }
    });
    return shares;
  }

  /**
   * @param {number} entry In the colouring.
   * @param {number} x In the screen's pixels, as is `y`.
   * @param {number} y
   */
  colourAt(entry, x, y) {
    const { slant } = this.colouring.entries[entry];
    const isStripe = slant !== 0 && Math.abs(x + slant * y) % this.hatchPeriod < this.hatchPeriod / 3;
    return (isStripe ? this.hatchColours : this.colours)[entry];
  }

  /**
   * @param {ImageData} image
   * @param {number} column
   * @param {Float32Array} shares By colour.
   */
  paintColumn({ data, width, height }, column, shares) {
    const total = shares.reduce((sum, share) => sum + share, 0);
    const scale = total > 0 ? Math.max(height, Math.min(height / 2, LOWEST_COLUMN * devicePixelRatio) / total) : 0;
    let entry = 0;
    let left = shares[0] * scale;
    for (let y = height - 1; y >= 0; y--) {
      let [red, green, blue] = [0, 0, 0];
      for (let room = 1; room > 0;) {
        while (left <= 0) left = ++entry < shares.length ? shares[entry] * scale : Infinity;
        const colour = entry < shares.length ? this.colourAt(entry, column, y) : this.background;
        const part = Math.min(room, left);
        red += part * colour[0];
        green += part * colour[1];
        blue += part * colour[2];
        room -= part;
        left -= part;
      }
      const place = 4 * (y * width + column);
      data[place] = red;
      data[place + 1] = green;
      data[place + 2] = blue;
      data[place + 3] = 255;
    }
  }

  /**
   * @param {CallLane | BinLane} lane
   * @param {number} top
   * @param {number} height
   */
  paint(lane, top, height) {
    const shares = this.sharesOf(lane);
    const colours = this.colours.length;
    const image = new ImageData(this.columns, Math.max(1, Math.round(height * devicePixelRatio)));
    for (let column = 0; column < this.columns; column++) {
      this.paintColumn(image, column, shares.subarray(column * colours, (column + 1) * colours));
    }
    this.context.putImageData(image, Math.round(GUTTER * devicePixelRatio), Math.round(top * devicePixelRatio));
    if (report.timeline.binNs === 0) this.labelCalls(lane, top, height);
  }

  /**
   * @param {CallLane | BinLane} lane
   * @param {number} top
   * @param {number} height
   */
  labelCalls(lane, top, height) {
    const { context, view } = this;
    lane.each(view, (start, end, what) => {
      const left = Math.max(GUTTER, view.xOf(start));
      const width = Math.min(GUTTER + view.width, view.xOf(end)) - left;
      if (width < 8) return;
      context.fillStyle = this.border;
      if (left > GUTTER) context.fillRect(left, top, 0.5, height);
      if (width < 44 || height < 13) return;
      const described = report.timeline.functions[what];
      const [name, { colour, slant }] = [shortName(described.name ?? ""), this.colouring.lookOf(described)];
      // Text is hard to read on hatching.
      context.fillStyle = colour;
      if (slant !== 0) {
        context.fillRect(
          left + 2,
          top + height / 2 - 6.5,
          Math.min(width - 4, context.measureText(name).width + 4),
          13,
        );
      }
      context.fillStyle = inkOn(colour);
      fitText(context, name, left + 4, top + height / 2 + 0.5, width - 8);
    });
  }
}
