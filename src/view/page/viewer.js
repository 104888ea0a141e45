// Under `otfmill view`: fetches what the window needs, and keeps the view in the address.

import { fillAnalyses, fillSummary } from "./analyses.js";
import { report, unpackCharts, unpackTimeline } from "./data.js";
import { find } from "./dom.js";
import { cancelRequest, request } from "./server.js";

/** @import { Report } from "./data.js" */
/** @import { TimelineSection } from "./timeline.js" */

const GESTURE_MS = 40;
const TABLES_DELAY_MS = 400;
/** Changes that follow each other sooner than this are one step for Back. */
const HISTORY_STEP_MS = 500;

/** @param {Report} whole */
function tablesOf({ tables, heatMaps, totals, sections }) {
  return { tables, heatMaps, totals, sections };
}

export class Viewer {
  /** @param {TimelineSection | undefined} timeline */
  constructor(timeline) {
    /** @type {ReturnType<typeof tablesOf> | undefined} Those of the whole run. */
    this.tables = undefined;
    /** Whether the page shows others. */
    this.showsPart = false;
    /** @type {Record<string, string>} The threads in sight: `ranks`, and `first` and `last` of a shared row. */
    this.threads = {};
    this.changedAt = -Infinity;
    /** The timer for the address. */
    this.rewriting = 0;
    this.timeline = timeline;
    this.ranks = find("#ranks", HTMLInputElement);
    this.follow = find("#follow input", HTMLInputElement);
    request("analyses", {}, (answer) => this.takeAnalyses(answer));
    if (!timeline) return;

    find("#served").hidden = false;
    this.readAddress(timeline);
    this.fetchSight(timeline);
    const change = () => {
      this.writeAddress(timeline);
      this.fetchSight(timeline);
    };
    const showThreads = (/** @type {Record<string, string>} */ threads) => {
      this.threads = threads;
      change();
    };
    timeline.moved = change;
    timeline.opensSharedRow = ([first, last]) => showThreads({ ...this.threads, first: `${first}`, last: `${last}` });
    this.ranks.addEventListener("change", () => showThreads(this.ranks.value ? { ranks: this.ranks.value } : {}));
    find("#all-rows").addEventListener("click", () => showThreads({}));
    this.follow.addEventListener("change", change);
    addEventListener("popstate", () => this.readAddress(timeline) && this.fetchSight(timeline));
  }

  /**
   * Times are those of the tables.
   * @param {TimelineSection} timeline
   * @returns {Record<string, string>}
   */
  sight({ view }) {
    const [from, to] = [Math.floor(view.from), Math.ceil(view.to)].map(
      (time) => `${BigInt(report.facts.originNs) + BigInt(time)}`,
    );
    return { ...(view.isZoomed ? { from, to } : {}), ...this.threads };
  }

  /**
   * @param {TimelineSection} timeline
   * @returns {string}
   */
  query(timeline) {
    return `${new URLSearchParams({ ...this.sight(timeline), ...(this.follow.checked ? { follow: "1" } : {}) })}`;
  }

  /** @param {TimelineSection} timeline */
  writeAddress(timeline) {
    const query = this.query(timeline);
    if (query === location.search.slice(1)) return;
    const isNewStep = performance.now() - this.changedAt > HISTORY_STEP_MS;
    this.changedAt = performance.now();
    // Browsers refuse to rewrite the address as often as a drag would.
    clearTimeout(this.rewriting);
    const address = location.pathname + (query ? `?${query}` : "");
    if (isNewStep) history.pushState(null, "", address);
    else this.rewriting = setTimeout(() => history.replaceState(null, "", address), GESTURE_MS);
  }

  /**
   * Returns whether the view has changed.
   * @param {TimelineSection} timeline
   */
  readAddress(timeline) {
    clearTimeout(this.rewriting);
    const before = this.query(timeline);
    const { from, to, follow, ...threads } = Object.fromEntries(new URLSearchParams(location.search));
    const [start = 0, end = timeline.view.whole] = [from, to].map((text) =>
      /^-?\d+$/.test(text) ? Number(BigInt(text) - BigInt(report.facts.originNs)) : undefined,
    );
    this.threads = threads;
    this.follow.checked = follow !== undefined;
    this.changedAt = -Infinity;
    timeline.view.place(start, end - start);
    timeline.drawSoon();
    return this.query(timeline) !== before;
  }

  /** @param {TimelineSection} timeline */
  fetchSight(timeline) {
    const sight = this.sight(timeline);
    this.ranks.value = this.threads.ranks ?? "";
    find("#all-rows").hidden = Object.keys(this.threads).length === 0;
    timeline.plot.ariaBusy = "true";
    cancelRequest("overlays");
    const takeTimeline = (/** @type {Report["timeline"]} */ answer) => {
      report.timeline = unpackTimeline(answer);
      timeline.plot.ariaBusy = null;
      timeline.reload();
      request("overlays", { ...sight, ...(answer.binNs === 0 ? { messages: "1" } : {}) }, (overlays) => {
        Object.assign(report.timeline, overlays);
        timeline.reloadOverlays();
      });
    };
    request("timeline", sight, takeTimeline, GESTURE_MS);
    const takeCharts = (/** @type {Report} */ { charts, chartsLeftOut }) => {
      Object.assign(report, { charts: unpackCharts(charts), chartsLeftOut });
      timeline.curves.reload();
    };
    if (report.facts.series > 0) request("charts", sight, takeCharts, GESTURE_MS);
    this.fetchTables(timeline, sight);
  }

  /**
   * @param {TimelineSection} timeline
   * @param {Record<string, string>} sight
   */
  fetchTables({ view }, sight) {
    if (this.follow.checked && Object.keys(sight).length > 0) {
      const rows = Object.keys(this.threads).length > 0 ? ", on the timeline's threads" : "";
      const scope = `From ${view.textOf(view.from)} to ${view.textOf(view.to)}${rows}.`;
      request("tables", sight, (answer) => this.showTables(tablesOf(answer), scope), TABLES_DELAY_MS);
    } else {
      cancelRequest("tables");
      if (this.showsPart && this.tables) this.showTables(this.tables, "");
    }
  }

  /** @param {Report} answer */
  takeAnalyses(answer) {
    const shown = tablesOf(report);
    this.tables = tablesOf(answer);
    Object.assign(report, answer);
    fillSummary();
    if (this.showsPart) Object.assign(report, shown);
    else this.showTables(this.tables, "");
    this.timeline?.reloadOverlays();
  }

  /**
   * @param {ReturnType<typeof tablesOf>} tables
   * @param {string} scope
   */
  showTables(tables, scope) {
    this.showsPart = scope !== "";
    Object.assign(report, tables);
    fillAnalyses(scope);
    // This has the new canvases drawn.
    dispatchEvent(new Event("resize"));
  }
}
