// Figures and names as people read them.

import { report } from "./data.js";

const threeDigits = new Intl.NumberFormat("en-US", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const upToThreeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const fiveDigits = new Intl.NumberFormat("en-US", { minimumSignificantDigits: 5, maximumSignificantDigits: 5 });
const allDigits = new Intl.NumberFormat("en-US", { maximumFractionDigits: 6 });
const TIME_UNITS = ["ns", "µs", "ms", "s"];

/** @param {number | bigint} number */
export function countText(number) {
  return allDigits.format(number);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${countText(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * @param {number} value
 * @param {string[]} units Each is a thousand times the one before.
 * @param {Intl.NumberFormat} digits
 */
function inUnits(value, units, digits = threeDigits) {
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step < units.length - 1; step++) value /= 1000;
  const whole = Math.abs(value) >= 999.5 || (step === 0 && Number.isInteger(value));
  return `${whole ? countText(Math.round(value)) : digits.format(value)} ${units[step]}`.trim();
}

/** @param {number} ns */
export function durationText(ns) {
  return inUnits(Math.round(ns), TIME_UNITS);
}

/** @param {number} bytes */
export function sizeText(bytes) {
  return inUnits(bytes, ["B", "kB", "MB", "GB", "TB", "PB"]);
}

/**
 * @param {number} value
 * @param {string} unit
 */
export function quantityText(value, unit) {
  const prefixes = ["", "k", "M", "G", "T", "P"];
  const takesPrefix = /^(J|W|Hz|V|A|B|B\/s|\/s|)$/.test(unit);
  const units = prefixes.map((prefix) => (takesPrefix ? prefix + unit : `${prefix} ${unit}`.trim()));
  return inUnits(value, units, upToThreeDigits);
}

/**
 * With enough digits to tell an energy from its bounds.
 * @param {number} joules
 */
export function energyText(joules) {
  return inUnits(joules, ["J", "kJ", "MJ", "GJ"], fiveDigits);
}

/** @param {number} share Of 1. */
export function percentText(share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(share * 100).toFixed(1)}%`;
}

/**
 * A moment, with enough digits to tell it from one that is `resolution` away.
 * @param {number} ns
 * @param {number} resolution
 * @param {number} largest The time that chooses the unit.
 */
export function momentText(ns, resolution, largest = ns) {
  const step = Math.min(3, Math.floor(Math.log10(Math.max(1, Math.abs(largest))) / 3));
  const decimals = Math.max(0, 3 * step - Math.floor(Math.log10(Math.max(1, resolution))));
  return `${(ns / 1000 ** step).toFixed(decimals)} ${TIME_UNITS[step]}`;
}

/**
 * The least of 1, 2, 5, 10, 20 and so on, and of their tenths, that is not below `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * Empties each outermost pair of the two brackets.
 * @param {string} name
 * @param {string} brackets
 */
function foldBrackets(name, [open, close]) {
  let folded = "";
  let depth = 0;
  for (const letter of name) {
    if (letter === close && depth > 0) depth--;
    if (depth === 0) folded += letter;
    else if (!folded.endsWith("…")) folded += "…";
    if (letter === open) depth++;
  }
  return depth === 0 ? folded : name;
}

/**
 * Drops a C++ name's parameters, then its template arguments, and then its middle, until it fits.
 * @param {string} name
 * @param {number} most
 */
function fitted(name, most) {
  for (const brackets of ["()", "<>"]) {
    if (name.length > most) name = foldBrackets(name, brackets);
  }
  const letters = [...name];
  const head = Math.floor(most / 3);
  return letters.length <= most
    ? name
    : `${letters.slice(0, head).join("")}…${letters.slice(head + 1 - most).join("")}`;
}

/** @type {Map<number, Set<string>>} By their most letters. */
const sharedShortNames = new Map();

/**
 * The short names that several of the report's names have.
 * @param {number} most
 */
function findSharedShortNames(most) {
  const columns = Object.values(report.tables).flatMap((table) => Object.values(table?.columns ?? {}));
  const functions = report.timeline.functions.map(({ name }) => name ?? "");
  const [seen, shared] = [new Set(), new Set()];
  for (const name of new Set([...functions, ...columns.flatMap(({ texts }) => texts ?? [])])) {
    const short = fitted(name, most);
    (seen.has(short) ? shared : seen).add(short);
  }
  return shared;
}

/**
 * Names that would read alike end in a hash of the whole, the same as in the commands' text.
 * @param {string} name
 */
export function shortName(name, most = 60) {
  if (name === "") return "(no name)";
  if (name.length <= most) return name;
  if (!sharedShortNames.has(most)) sharedShortNames.set(most, findSharedShortNames(most));
  const short = fitted(name, most);
  if (!sharedShortNames.get(most)?.has(short)) return short;
  const hash = new TextEncoder().encode(name).reduce((sum, byte) => Math.imul(sum ^ byte, 16777619), 2166136261);
  const tag = ` #${(hash & 0xffffff).toString(16).padStart(6, "0")}`;
  return fitted(name, most - tag.length) + tag;
}

/** @type {Record<string, string | undefined>} */
const PARADIGM_NAMES = {
  compiler: "Compiled code",
  user: "User code",
  measurement_system: "Measurement",
  openmp: "OpenMP",
  openacc: "OpenACC",
  opencl: "OpenCL",
  ompss: "OmpSs",
  pthread: "Pthreads",
  kokkos: "Kokkos",
  sampling: "Sampled code",
  hardware: "Hardware",
  none: "No paradigm",
  unknown: "Unknown",
};

/** @param {string} paradigm */
export function paradigmText(paradigm) {
  return PARADIGM_NAMES[paradigm] ?? paradigm.toUpperCase();
}

/** @param {string} identifier Such as "late_sender". */
export function wordsOf(identifier) {
  return identifier.replaceAll("_", " ").replace("nxn", "N×N");
}

/**
 * Quoted for a POSIX shell, where need be.
 * @param {string} word
 */
export function shellWord(word) {
  return /^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
