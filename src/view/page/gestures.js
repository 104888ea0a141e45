// Zooming and panning, by pointer and by key.

import { find } from "./dom.js";
import { GUTTER } from "./viewport.js";

/** @import { Viewport } from "./viewport.js" */

const LEAST_DRAG = 4;
const LEAST_PINCH = 10;

/**
 * Dragging pans. With Shift, or where there is nowhere to pan, it marks a stretch to zoom into.
 * @param {Viewport} view
 * @param {(event: MouseEvent) => number} xOf
 */
function followDrags(view, xOf) {
  const { plot } = view;
  const brush = find("#brush");
  /** @type {{start: number, last: number, marks: boolean} | undefined} */
  let drag;
  const stop = () => {
    drag = undefined;
    brush.hidden = true;
  };
  plot.addEventListener("pointerdown", (event) => {
    const x = xOf(event);
    // A second finger makes it a pinch.
    if (!event.isPrimary) stop();
    else if (event.button === 0 && x >= GUTTER) drag = { start: x, last: x, marks: event.shiftKey || !view.isZoomed };
  });
  plot.addEventListener("pointermove", (event) => {
    if (event.buttons === 0) stop();
    const x = Math.max(GUTTER, Math.min(xOf(event), GUTTER + view.width));
    if (!drag || (drag.last === drag.start && Math.abs(x - drag.start) < LEAST_DRAG)) return;
    plot.setPointerCapture(event.pointerId);
    if (drag.marks) {
      brush.hidden = false;
      brush.style.left = `${Math.min(x, drag.start)}px`;
      brush.style.width = `${Math.abs(x - drag.start)}px`;
    } else {
      view.pan(drag.last - x);
    }
    drag.last = x;
  });
  plot.addEventListener("pointerup", () => {
    if (drag?.marks && Math.abs(drag.last - drag.start) >= LEAST_DRAG) {
      const [a, b] = [view.timeAt(drag.start), view.timeAt(drag.last)];
      view.show(Math.min(a, b), Math.abs(a - b));
    }
    stop();
  });
  plot.addEventListener("pointercancel", stop);
}

/**
 * The times under two fingers stay under them.
 * @param {Viewport} view
 * @param {(event: MouseEvent) => number} xOf
 */
function followPinches(view, xOf) {
  /** @type {Map<number, number>} Where each finger is. */
  const fingers = new Map();
  view.plot.addEventListener("pointerdown", (event) => {
    if (event.isPrimary) fingers.clear();
    if (event.pointerType === "touch") fingers.set(event.pointerId, xOf(event));
  });
  view.plot.addEventListener("pointermove", (event) => {
    const [before, now] = [fingers.get(event.pointerId), xOf(event)];
    if (before === undefined) return;
    fingers.set(event.pointerId, now);
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    if (other === undefined || Math.min(Math.abs(before - other), Math.abs(now - other)) < LEAST_PINCH) return;
    view.zoom(Math.abs((now - other) / (before - other)), view.timeAt(other));
  });
  const lift = (/** @type {PointerEvent} */ event) => fingers.delete(event.pointerId);
  view.plot.addEventListener("pointerup", lift);
  view.plot.addEventListener("pointercancel", lift);
}

/** @param {Viewport} view */
export function followGestures(view) {
  const { plot } = view;
  const xOf = (/** @type {MouseEvent} */ event) => event.clientX - plot.getBoundingClientRect().left;
  followDrags(view, xOf);
  followPinches(view, xOf);

  // A plain wheel is left to scroll the page. A pinch on a touchpad comes as Ctrl with the wheel.
  const turnWheel = (/** @type {WheelEvent} */ event) => {
    if (event.ctrlKey || event.metaKey) {
      view.zoom(2 ** Math.max(-0.6, Math.min(0.6, -event.deltaY / 50)), view.timeAt(Math.max(GUTTER, xOf(event))));
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      view.pan(event.deltaX);
    } else {
      return;
    }
    event.preventDefault();
  };
  plot.addEventListener("wheel", turnWheel, { passive: false });

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    "+": () => view.zoom(2),
    "=": () => view.zoom(2),
    "-": () => view.zoom(0.5),
    0: () => view.reset(),
    ArrowLeft: () => view.pan(-view.width / 5),
    ArrowRight: () => view.pan(view.width / 5),
  };
  plot.addEventListener("keydown", (event) => {
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
  find("#zoom-in").addEventListener("click", () => view.zoom(2));
  find("#zoom-out").addEventListener("click", () => view.zoom(0.5));
  find("#zoom-reset").addEventListener("click", () => view.reset());
}
