// The colours of data: Okabe and Ito's palette for colour-blind readers, with more that show in both themes, and viridis.

import { report } from "./data.js";
import { paradigmText } from "./format.js";

const COOL = ["#0072b2", "#009e73", "#56b4e9", "#999933", "#7766cc", "#bbcc33", "#337733", "#77dddd", "#aaddaa"];
const WARM = ["#d55e00", "#e69f00", "#cc79a7", "#882255", "#f0e442", "#ffaabb", "#9c6644"];
const GREY = "#a9b0bc";
const MOST_COLOURS = 9;
export const CURVE_COLOURS = COOL.slice(0, 4).flatMap((cool, index) => [cool, WARM[index]]);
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

/**
 * @typedef {object} Look
 * @property {string} colour
 * @property {number} slant Of its hatching: 1 or -1, or 0 for none.
 * @property {string} background Both, for CSS.
 */

/**
 * It depends on nothing else, so it is the same in every report. MPI gets the warm ones.
 * @param {string} name
 * @param {string} paradigm
 */
function colourFor(name, paradigm) {
  // FNV-1a.
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  const colours = paradigm === "mpi" ? WARM : COOL;
  return colours[(hash >>> 0) % colours.length];
}

/**
 * @param {string} colour
 * @param {number} slant
 * @returns {Look}
 */
function lookWith(colour, slant) {
  const stripes = `repeating-linear-gradient(${-45 * slant}deg, #ffffff80 0 1.5px, transparent 0 4px)`;
  return { colour, slant, background: slant === 0 ? colour : `${stripes} ${colour}` };
}

/**
 * Gives the first few functions, or paradigms, their colours and all others grey. Of those that have the same colour,
 * the later ones are hatched.
 */
export class Colouring {
  /** @param {string} by "function" or "paradigm". */
  constructor(by) {
    this.byFunction = by === "function";
    /** @type {(Look & {label: string})[]} */
    this.entries = [];
    /** @type {Map<string | null, number>} */
    this.places = new Map();
    let needsGrey = false;
    for (const { name, paradigm } of report.timeline.functions) {
      const key = this.byFunction ? name : paradigm;
      if (this.places.has(key)) continue;
      const colour = colourFor(key ?? "", paradigm);
      const slant = [0, 1, -1][this.entries.filter((entry) => entry.colour === colour).length];
      if (key === null || slant === undefined || this.entries.length === MOST_COLOURS) {
        needsGrey = true;
        continue;
      }
      this.places.set(key, this.entries.length);
      this.entries.push({ label: this.byFunction ? key : paradigmText(key), ...lookWith(colour, slant) });
    }
    this.entries.push({ label: `other ${by}s`, ...lookWith(GREY, 0) });
    this.legend = needsGrey ? this.entries : this.entries.slice(0, -1);
    /** By function of the timeline: its place in `entries`. */
    this.entryOf = report.timeline.functions.map((described) => this.placeOf(described));
  }

  /** @param {{name: string | null, paradigm: string}} described */
  placeOf({ name, paradigm }) {
    return this.places.get(this.byFunction ? name : paradigm) ?? this.entries.length - 1;
  }

  /** @param {{name: string | null, paradigm: string}} described */
  lookOf(described) {
    return this.entries[this.placeOf(described)];
  }
}
