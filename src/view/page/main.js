// Fills report.html from the data inside it.

import { fillAnalyses, fillSummary } from "./analyses.js";
import { report } from "./data.js";
import { find } from "./dom.js";
import { setUpTheme } from "./theme.js";
import { showTimeline } from "./timeline.js";
import { setUpTooltip } from "./tooltip.js";
import { Viewer } from "./viewer.js";

fillSummary();
const timelineSection = showTimeline();
fillAnalyses();
if (report.isServed) new Viewer(timelineSection);
// The links wrap in a narrow window, and the time axis stays below them.
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--header-height", `${find("header").offsetHeight}px`);
}).observe(find("header"));
setUpTooltip();
// Last, since it has the canvases drawn.
setUpTheme();
