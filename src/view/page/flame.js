// The call tree as a flame graph, with the outermost calls on top.

import { report, rowsOf } from "./data.js";
import { element, find, legendItems } from "./dom.js";
import { tableByCaller } from "./flame_search.js";
import { counted, durationText, percentText, shortName } from "./format.js";
import { Colouring, inkOn } from "./palette.js";
import { describeWith, showTooltipAt } from "./tooltip.js";

/**
 * @typedef {object} Frame
 * @property {import("./data.js").Row} row
 * @property {Frame} [parent]
 * @property {Frame[]} children Widest first.
 * @property {boolean} [isBundle] It stands for callees of `parent` that are too narrow to draw, and has them as children.
 */

const FRAME_HEIGHT = 21;
/** As a share of the width. */
const NARROWEST_FRAME = 0.002;
/** So few that a widened bundle shows at least its first. */
const MOST_IN_A_BUNDLE = 400;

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
  return { root, frames: [...frames.values()].slice(1) };
}

/**
 * @param {Frame[]} narrow Callees of one frame.
 * @returns {Frame[]}
 */
function bundlesOf(narrow) {
  return Array.from({ length: Math.ceil(narrow.length / MOST_IN_A_BUNDLE) }, (_, index) => {
    const children = narrow.slice(index * MOST_IN_A_BUNDLE, (index + 1) * MOST_IN_A_BUNDLE);
    const inclusive_ns = children.reduce((sum, { row }) => sum + row.inclusive_ns, 0);
    const name = counted(children.length, "narrow frame");
    return { row: { name, inclusive_ns }, parent: children[0].parent, children, isBundle: true };
  });
}

/** @param {Frame} frame */
function frameLabel({ row }) {
  return `${shortName(row.name, 100)} (${durationText(row.inclusive_ns)})`;
}

function cutWarning() {
  const { rows = 0, rowsOfWhole = 0 } = report.tables.paths ?? {};
  const text = "Calls on the paths that the page does not hold are missing here. The profile counts them.";
  return rows < rowsOfWhole ? [element("p", { className: "warning" }, text)] : [];
}

class FlameGraph {
  /**
   * @param {Frame} root
   * @param {Frame[]} frames All others.
   */
  constructor(root, frames) {
    this.root = root;
    this.frames = frames;
    this.colouring = new Colouring("function");
    this.container = find("#flame .frames");
    /** @type {Map<Frame | undefined, HTMLElement>} */
    this.buttons = new Map();
    /** @type {Map<Frame | undefined, Frame[]>} The frames that are drawn below each. */
    this.below = new Map();
    this.search = find("#flame input", HTMLInputElement);
    this.search.addEventListener("input", () => this.showFound());
    find("#flame .legend").append(...legendItems(this.colouring.legend));
    this.widen(root);
  }

  /** @param {Frame} widest */
  widen(widest) {
    this.buttons.clear();
    this.below.clear();
    this.container.replaceChildren();
    const callers = [];
    for (let frame = widest; frame.parent; frame = frame.parent) {
      callers.unshift(frame.parent);
      this.below.set(frame.parent, [frame]);
    }
    callers.forEach((frame, depth) => this.add(frame, depth, 0, 1));

    const shareOf = (/** @type {Frame} */ frame) => frame.row.inclusive_ns / widest.row.inclusive_ns;
    let deepest = 0;
    const pending = [{ frame: widest, depth: callers.length, left: 0 }];
    for (const { frame, depth, left } of pending) {
      this.add(frame, depth, left, shareOf(frame));
      deepest = depth;
      if (frame.isBundle && frame !== widest) continue;
      const wide = frame.children.filter((child) => shareOf(child) >= NARROWEST_FRAME);
      const drawn = [...wide, ...bundlesOf(frame.children.slice(wide.length))];
      this.below.set(frame, drawn);
      let next = left;
      for (const child of drawn) {
        pending.push({ frame: child, depth: depth + 1, left: next });
        next += shareOf(child);
      }
    }
    this.container.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
    this.buttons.get(widest)?.setAttribute("tabindex", "0");
    this.showFound();
  }

  showFound() {
    const wanted = this.search.value.toLowerCase();
    const found = wanted === "" ? [] : this.frames.filter(({ row }) => row.name.toLowerCase().includes(wanted));
    const [matches, onTheWay] = [new Set(found), new Set()];
    for (let frame of found) {
      for (; frame.parent && !onTheWay.has(frame); frame = frame.parent) onTheWay.add(frame);
    }
    for (const [frame, button] of this.buttons) {
      const isLit = frame?.isBundle ? frame.children.some((child) => onTheWay.has(child)) : frame && matches.has(frame);
      button.classList.toggle("unmatched", wanted !== "" && !isLit);
    }
    const result = found.length > 0 ? [tableByCaller(found, this.root)] : ["No function here has such a name."];
    find("#flame .found").replaceChildren(...(wanted === "" ? [] : [...cutWarning(), ...result]));
  }

  /**
   * @param {Frame} frame
   * @param {number} depth
   * @param {number} left As a share of the whole width, as is `width`.
   * @param {number} width
   */
  add(frame, depth, left, width) {
    const { name, paradigm } = frame.row;
    const label = frameLabel(frame);
    const text = element("span", {}, width > 0.025 ? label : "");
    const button = element("button", { type: "button", tabIndex: -1, ariaLabel: label }, text);
    const { colour, background } = this.colouring.lookOf({ name, paradigm });
    const look = frame === this.root ? { background: "var(--well)" } : { background, color: inkOn(colour) };
    button.classList.toggle("narrow", frame.isBundle === true);
    Object.assign(button.style, frame.isBundle ? {} : look, {
      top: `${depth * FRAME_HEIGHT}px`,
      left: `${left * 100}%`,
      width: `${width * 100}%`,
    });

    button.addEventListener("click", () => {
      this.widen(frame);
      this.buttons.get(frame)?.focus();
    });
    button.addEventListener("keydown", (event) => this.moveFocus(frame, event));
    button.addEventListener("focus", () => button.matches(":focus-visible") && showTooltipAt(button, 0, 8));
    describeWith(button, () => this.describe(frame));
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
    const [above, siblings] = [...this.below].find(([, drawn]) => drawn.includes(frame)) ?? [undefined, [frame]];
    const target = {
      ArrowUp: above,
      ArrowDown: this.below.get(frame)?.[0],
      ArrowLeft: siblings[siblings.indexOf(frame) - 1],
      ArrowRight: siblings[siblings.indexOf(frame) + 1],
    }[event.key];
    this.buttons.get(target)?.focus();
  }

  /** @param {Frame} frame */
  describe({ row, parent, children, isBundle }) {
    const share = percentText(row.inclusive_ns / this.root.row.inclusive_ns);
    const lines = [[row.name], [`${durationText(row.inclusive_ns)} inclusive, ${share} of all`]];
    if (isBundle) lines.push(...children.slice(0, 6).map((child) => [frameLabel(child)]), ["Click to see them all."]);
    else if (parent) lines.push([`${durationText(row.self_ns)} self, ${counted(row.calls, "call")}`]);
    return lines;
  }
}

export function showFlameGraph() {
  const { root, frames } = callTree();
  const paths = report.tables.paths;
  if (!paths || root.row.inclusive_ns <= 0) return find("#flame").remove();
  new FlameGraph(root, frames);
  if (paths.rowsOfWhole > paths.rows) {
    const note = `Of ${counted(paths.rowsOfWhole, "call path")}, the page holds the widest ${counted(paths.rows, "path")}.`;
    find("#flame").append(element("p", { className: "hint" }, note));
  }
}
