// The colours of data: Okabe and Ito's palette for colour-blind readers, with two of Paul Tol's, and viridis.

import { report } from "./data.js";
import { paradigmText } from "./format.js";

const COOL = ["#0072b2", "#009e73", "#56b4e9", "#999933"];
const WARM = ["#d55e00", "#e69f00", "#cc79a7", "#882255"];
const YELLOW = "#f0e442";
const GREY = "#a9b0bc";
export const CURVE_COLOURS = COOL.flatMap((cool, index) => [cool, WARM[index]]);
export const HEAT_RAMP = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"];

/** @param {string} colour Such as "#0072b2". */
export function channelsOf(colour) {
  return [1, 3, 5].map((place) => parseInt(colour.slice(place, place + 2), 16));
}

/** @param {string} background */
export function inkOn(background) {
  const [red, green, blue] = channelsOf(background);
  return 0.2 * red + 0.7 * green + 0.1 * blue > 115 ? "#000000" : "#ffffff";
}

/** @param {number} level From 0 to 1. */
export function heatColour(level) {
  const place = level * (HEAT_RAMP.length - 1);
  const step = Math.min(Math.floor(place), HEAT_RAMP.length - 2);
  const [from, to] = [channelsOf(HEAT_RAMP[step]), channelsOf(HEAT_RAMP[step + 1])];
  return `rgb(${from.map((channel, index) => Math.round(channel + (to[index] - channel) * (place - step)))})`;
}

/** Gives the first few functions, or paradigms, a colour each and all others grey. MPI gets the warm ones. */
export class Colouring {
  /** @param {string} by "function" or "paradigm". */
  constructor(by) {
    this.byFunction = by === "function";
    /** @type {{label: string, colour: string}[]} */
    this.entries = [];
    /** @type {Map<string | null, number>} */
    this.places = new Map();
    const [cool, warm, spare] = [[...COOL], [...WARM], [YELLOW]];
    let needsGrey = false;
    for (const { name, paradigm } of report.timeline.functions) {
      const key = this.byFunction ? name : paradigm;
      if (this.places.has(key)) continue;
      const choices = paradigm === "mpi" ? [warm, spare, cool] : [cool, spare, warm];
      const left = choices.find((colours) => colours.length > 0);
      const colour = left === choices[0] ? left.shift() : left?.pop();
      if (key === null || colour === undefined) {
        needsGrey = true;
        continue;
      }
      this.places.set(key, this.entries.length);
      this.entries.push({ label: this.byFunction ? key : paradigmText(key), colour });
    }
    this.entries.push({ label: `other ${by}s`, colour: GREY });
    this.legend = needsGrey ? this.entries : this.entries.slice(0, -1);
    /** By function of the timeline: its place in `entries`. */
    this.entryOf = report.timeline.functions.map((described) => this.placeOf(described));
  }

  /** @param {{name: string | null, paradigm: string}} described */
  placeOf({ name, paradigm }) {
    return this.places.get(this.byFunction ? name : paradigm) ?? this.entries.length - 1;
  }

  /** @param {{name: string | null, paradigm: string}} described */
  colourOf(described) {
    return this.entries[this.placeOf(described)].colour;
  }
}
