// The tooltip. It tells of what is under the pointer, or at the keyboard's place, also when that moves beneath it.

import { element, find } from "./dom.js";

/** @import { Content } from "./dom.js" */

/** @typedef {(x: number, y: number) => Content[][]} Describe The lines for a point in an element; the first is the title. */

/** @type {WeakMap<Element, Describe>} */
const describers = new WeakMap();
/** @type {(() => {target: Element | null, x: number, y: number}) | undefined} The point is in the window. */
let locateTooltip;

/**
 * @param {Element} target
 * @param {Describe} describe
 */
export function describeWith(target, describe) {
  describers.set(target, describe);
}

export function refreshTooltip() {
  const tooltip = find("#tooltip");
  tooltip.hidden = true;
  tooltip.replaceChildren();
  const { target, x, y } = locateTooltip?.() ?? { target: null, x: 0, y: 0 };
  if (!target || y < 0 || y > innerHeight) return;
  const { left, top } = target.getBoundingClientRect();
  const lines = describers.get(target)?.(x - left, y - top) ?? [];
  if (lines.length === 0) return;

  tooltip.append(...lines.map((line) => element("div", {}, ...line)));
  tooltip.hidden = false;
  tooltip.style.left = "0";
  const { width, height } = tooltip.getBoundingClientRect();
  tooltip.style.left = `${Math.max(0, x + width + 32 < innerWidth ? x + 14 : x - width - 14)}px`;
  tooltip.style.top = `${Math.max(0, y + height + 24 < innerHeight ? y + 16 : y - height - 8)}px`;
}

/**
 * For the keyboard.
 * @param {Element} target
 * @param {number} x In the target, as is `y`.
 * @param {number} y
 */
export function showTooltipAt(target, x, y) {
  locateTooltip = () => {
    const { left, top } = target.getBoundingClientRect();
    return { target, x: left + x, y: top + y };
  };
  refreshTooltip();
}

function hideTooltip() {
  locateTooltip = undefined;
  refreshTooltip();
}

/** @param {PointerEvent} event */
function followPointer({ clientX: x, clientY: y, buttons }) {
  if (buttons !== 0) return hideTooltip();
  locateTooltip = () => ({ target: document.elementFromPoint(x, y), x, y });
  refreshTooltip();
}

export function setUpTooltip() {
  addEventListener("pointermove", followPointer);
  addEventListener("pointerup", followPointer);
  // Firefox warns of a page that moves anything in a handler of scrolling.
  addEventListener("scroll", () => requestAnimationFrame(refreshTooltip));
  addEventListener("focusout", hideTooltip);
  addEventListener("keydown", ({ key }) => key === "Escape" && hideTooltip());
  document.documentElement.addEventListener("mouseleave", hideTooltip);
}
