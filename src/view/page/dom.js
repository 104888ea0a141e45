// Builds the page's elements. Strings only ever become text nodes, so no name from a trace can be markup.

import { shortName } from "./format.js";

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

/** @param {string} colour */
export function swatch(colour) {
  const made = element("span", { className: "swatch" });
  made.style.background = colour;
  return made;
}

/** @param {{label: string, colour: string}[]} entries */
export function legendItems(entries) {
  return entries.map(({ label, colour }) => element("li", {}, swatch(colour), nameElement(label, 44)));
}

/**
 * @param {number} x In the window, as is `y`.
 * @param {number} y
 * @param {Content[][]} lines The first is the title. Without any, the tooltip goes away.
 */
export function showTooltip(x, y, lines) {
  const tooltip = find("#tooltip");
  tooltip.replaceChildren(...lines.map((line) => element("div", {}, ...line)));
  tooltip.hidden = lines.length === 0;
  tooltip.style.left = "0";
  const { width, height } = tooltip.getBoundingClientRect();
  tooltip.style.left = `${Math.max(0, x + width + 32 < innerWidth ? x + 14 : x - width - 14)}px`;
  tooltip.style.top = `${Math.max(0, y + height + 24 < innerHeight ? y + 16 : y - height - 8)}px`;
}

export function hideTooltip() {
  find("#tooltip").hidden = true;
}
