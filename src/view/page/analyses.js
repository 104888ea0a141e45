// The parts of the page that the analyses fill. The viewer fills them again as it learns more.

import { element, find } from "./dom.js";
import { showFlameGraph } from "./flame.js";
import { showTables } from "./sections.js";
import { showSummary } from "./summary.js";

const [blankSummary, ...blankAnalyses] = ["#summary", "#flame", "#anomalies"].map((id) => find(id).cloneNode(true));

export function fillSummary() {
  find("#summary").replaceWith(blankSummary.cloneNode(true));
  showSummary();
}

/** @param {string} scope What the figures are of, if not of all that the summary is of. */
export function fillAnalyses(scope = "") {
  const sections = () => document.querySelectorAll("section:not(#summary, #timeline)");
  for (const section of sections()) section.remove();
  find("main").append(...blankAnalyses.map((blank) => blank.cloneNode(true)));
  showFlameGraph();
  showTables();
  for (const section of scope ? sections() : []) {
    section.firstElementChild?.after(element("p", { className: "scope" }, scope));
  }
  const links = [...document.querySelectorAll("section")].map(({ id, dataset }) =>
    element("a", { href: `#${id}` }, dataset.title ?? ""),
  );
  find("nav").replaceChildren(...links);
}
