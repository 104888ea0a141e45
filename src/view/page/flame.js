// The call tree as a flame graph, with the outermost calls on top.

import { report, rowsOf } from "./data.js";
import { element, find, hideTooltip, legendItems, showTooltip } from "./dom.js";
import { counted, durationText, percentText, shortName } from "./format.js";
import { Colouring, inkOn } from "./palette.js";

/**
 * @typedef {object} Frame
 * @property {import("./data.js").Row} row
 * @property {Frame} [parent]
 * @property {Frame[]} children Widest first.
 */

const FRAME_HEIGHT = 21;
/** Narrower frames, as a share of the width, appear once their caller is widened. */
const NARROWEST_FRAME = 0.002;

function callTree() {
  /** @type {Frame} */
  const root = { row: { name: "all calls", inclusive_ns: 0 }, children: [] };
  /** @type {Map<number, Frame>} */
  const frames = new Map([[0, root]]);
  for (const row of rowsOf("paths")) {
    const frame = { row, parent: frames.get(row.parent), children: [] };
    frames.set(row.node, frame);
    frame.parent?.children.push(frame);
    if (frame.parent === root) root.row.inclusive_ns += row.inclusive_ns;
  }
  for (const { children } of frames.values()) children.sort((a, b) => b.row.inclusive_ns - a.row.inclusive_ns);
  return root;
}

class FlameGraph {
  /** @param {Frame} root */
  constructor(root) {
    this.root = root;
    this.colouring = new Colouring("function");
    this.container = find("#flame .frames");
    /** @type {Map<Frame | undefined, HTMLElement>} */
    this.buttons = new Map();
    find("#flame .legend").append(...legendItems(this.colouring.legend));
    this.widen(root);
  }

  /** @param {Frame} widest */
  widen(widest) {
    this.buttons.clear();
    this.container.replaceChildren();
    const callers = [];
    for (let frame = widest.parent; frame; frame = frame.parent) callers.unshift(frame);
    callers.forEach((frame, depth) => this.add(frame, depth, 0, 1));

    let deepest = 0;
    const pending = [{ frame: widest, depth: callers.length, left: 0, width: 1 }];
    for (const { frame, depth, left, width } of pending) {
      this.add(frame, depth, left, width);
      deepest = depth;
      let next = left;
      for (const child of frame.children) {
        const share = child.row.inclusive_ns / widest.row.inclusive_ns;
        if (share >= NARROWEST_FRAME) pending.push({ frame: child, depth: depth + 1, left: next, width: share });
        next += share;
      }
    }
    this.container.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
    this.buttons.get(widest)?.setAttribute("tabindex", "0");
  }

  /**
   * @param {Frame} frame
   * @param {number} depth
   * @param {number} left As a share of the whole width, as is `width`.
   * @param {number} width
   */
  add(frame, depth, left, width) {
    const { name, paradigm, inclusive_ns } = frame.row;
    const label = `${shortName(name, 100)} (${durationText(inclusive_ns)})`;
    const button = element("button", { type: "button", tabIndex: -1, ariaLabel: label }, width > 0.025 ? label : "");
    const colour = this.colouring.colourOf({ name, paradigm });
    const look = frame === this.root ? { background: "var(--well)" } : { background: colour, color: inkOn(colour) };
    Object.assign(button.style, look, {
      top: `${depth * FRAME_HEIGHT}px`,
      left: `${left * 100}%`,
      width: `${width * 100}%`,
    });

    button.addEventListener("click", () => {
      this.widen(frame);
      this.buttons.get(frame)?.focus();
    });
    button.addEventListener("keydown", (event) => this.moveFocus(frame, event));
    button.addEventListener("pointermove", ({ clientX, clientY }) => this.describe(frame, clientX, clientY));
    button.addEventListener("focus", () => {
      const box = button.getBoundingClientRect();
      if (button.matches(":focus-visible")) this.describe(frame, box.left, box.bottom - 12);
    });
    for (const type of ["pointerleave", "blur"]) button.addEventListener(type, hideTooltip);
    this.buttons.set(frame, button);
    this.container.append(button);
  }

  /**
   * @param {Frame} frame
   * @param {KeyboardEvent} event
   */
  moveFocus(frame, event) {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const siblings = frame.parent?.children ?? [];
    const target = {
      ArrowUp: frame.parent,
      ArrowDown: frame.children.find((child) => this.buttons.has(child)),
      ArrowLeft: siblings[siblings.indexOf(frame) - 1],
      ArrowRight: siblings[siblings.indexOf(frame) + 1],
    }[event.key];
    this.buttons.get(target)?.focus();
  }

  /**
   * @param {Frame} frame
   * @param {number} x
   * @param {number} y
   */
  describe({ row, parent }, x, y) {
    const share = percentText(row.inclusive_ns / this.root.row.inclusive_ns);
    const lines = [[row.name], [`${durationText(row.inclusive_ns)} inclusive, ${share} of all`]];
    if (parent) lines.push([`${durationText(row.self_ns)} self, ${counted(row.calls, "call")}`]);
    showTooltip(x, y, lines);
  }
}

export function showFlameGraph() {
  const root = callTree();
  const paths = report.tables.paths;
  if (!paths || root.row.inclusive_ns <= 0) return find("#flame").remove();
  new FlameGraph(root);
  if (paths.rowsOfWhole > paths.rows) {
    const note = `Of ${counted(paths.rowsOfWhole, "call path")}, the page holds the widest ${counted(paths.rows, "path")}.`;
    find("#flame").append(element("p", { className: "hint" }, note));
  }
}
