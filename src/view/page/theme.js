// Light and dark, and canvases that follow them.

import { find } from "./dom.js";

export function setUpTheme() {
  const button = find("#theme");
  const preference = matchMedia("(prefers-color-scheme: dark)");
  const choose = (/** @type {boolean} */ dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    button.textContent = dark ? "Light theme" : "Dark theme";
    dispatchEvent(new Event("themechange"));
  };
  preference.addEventListener("change", () => choose(preference.matches));
  button.addEventListener("click", () => choose(document.documentElement.dataset.theme !== "dark"));
  choose(preference.matches);
}

/** @param {"card" | "text" | "muted" | "line" | "well" | "accent"} name */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * Calls `draw` whenever the theme or the window's size changes.
 * @param {() => void} draw
 */
export function keepDrawn(draw) {
  addEventListener("resize", draw);
  addEventListener("themechange", draw);
}

/**
 * Clears a canvas and sizes it for the screen. The context counts CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} height
 */
export function freshContext(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  return context;
}

/**
 * Writes as much of the text as fits.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
export function fitText(context, text, x, y, room) {
  const width = context.measureText(text).width;
  const kept = Math.max(0, Math.floor((text.length * room) / width) - 2);
  context.fillText(width <= room ? text : `${text.slice(0, kept)}…`, x, y, room);
}
