// Fills report.html from the data inside it.

import { element, find } from "./dom.js";
import { showFlameGraph } from "./flame.js";
import { showTables } from "./sections.js";
import { showSummary } from "./summary.js";
import { setUpTheme } from "./theme.js";
import { showTimeline } from "./timeline.js";
import { setUpTooltip } from "./tooltip.js";

showSummary();
showTimeline();
showFlameGraph();
showTables();
for (const section of document.querySelectorAll("section")) {
  find("nav").append(element("a", { href: `#${section.id}` }, section.dataset.title ?? ""));
}
// The links wrap in a narrow window, and the time axis stays below them.
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--header-height", `${find("header").offsetHeight}px`);
}).observe(find("header"));
setUpTooltip();
// Last, since it has the canvases drawn.
setUpTheme();
