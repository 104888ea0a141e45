// Builds the page's elements. Strings only ever become text nodes, so no name from a trace can be markup.

import { countText, shortName } from "./format.js";

/** @typedef {Node | string} Content */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[NoInfer<Tag>]>} properties
 * @param {Content[]} children
 * @returns {NoInfer<HTMLElementTagNameMap[Tag]>}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * An element of report.html.
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} selector
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function find(selector, kind) {
  const found = document.querySelector(selector);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page has no ${selector}`);
  return /** @type {Kind} */ (found);
}

/**
 * Shortened, with the whole on hover.
 * @param {string} name
 * @param {number} [most]
 */
export function nameElement(name, most) {
  return element("span", { className: "name", title: name }, shortName(name, most));
}

/** @param {string} background */
export function swatch(background) {
  const made = element("span", { className: "swatch" });
  made.style.background = background;
  return made;
}

/** @param {{label: string, background: string}[]} entries */
export function legendItems(entries) {
  return entries.map(({ label, background }) => element("li", {}, swatch(background), nameElement(label, 44)));
}

/**
 * The first few, and the others behind a line that opens.
 * @param {string[]} notes
 */
export function noteList(notes, most = 8) {
  const list = (/** @type {string[]} */ some) =>
    element("ul", { className: "notes" }, ...some.map((note) => element("li", {}, note)));
  if (notes.length <= most) return notes.length === 0 ? [] : [list(notes)];
  const summary = element("summary", {}, `and ${countText(notes.length - most)} more`);
  return [list(notes.slice(0, most)), element("details", {}, summary, list(notes.slice(most)))];
}

/**
 * The heights in an element between which the window shows it.
 * @param {Element} target
 */
export function visibleBand(target) {
  const { top, height } = target.getBoundingClientRect();
  return { top: Math.max(0, -top), bottom: Math.min(height, innerHeight - top) };
}
