"""`otfmill view` in a browser: what is on screen after zooming equals the tables."""

import os
import time
from urllib.parse import parse_qsl, urlsplit

import pyarrow.parquet as pq
import pytest

from support.archives import Archive
from support.browser import KEYS
from support.firefox import firefox
from support.programs import SAMPLE, otfmill
from support.report_page import MS, findings, hover, point, shown_rows, window
from support.traces import make_trace
from support.viewer import calls_of, settled, viewing


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A viewer of millions of calls, and the folder of their tables."""
    folder = tmp_path_factory.mktemp("large")
    anchor = make_trace("cluster", 8e6, folder / "trace")
    otfmill("convert", anchor, "-o", folder / "tables", "--tables", "calls,messages")
    assert pq.read_table(folder / "tables/calls", columns=["depth"]).num_rows > 2e6
    with viewing(anchor) as viewer:
        yield viewer, folder / "tables"


@pytest.fixture
def visit(browser):
    """Whatever the test then does must write nothing to the console, and fetch only from the viewer."""
    addresses = []

    def visited(viewer, query=""):
        addresses.append(viewer.address)
        browser.open(viewer.address + query)
        return settled(browser)

    yield visited
    assert browser.console() == []
    assert all(url.startswith(("data:", addresses[-1])) for url in browser.requests())


def sight(page):
    """What the address says, once it has caught up."""
    page.evaluate("new Promise((go) => setTimeout(go, 100))")
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


def zoom_to_every_call(page):
    for _ in range(30):
        if page.text("#timeline-detail").startswith("Every call is here"):
            return
        page.type("#plot", "++")
        settled(page)
    pytest.fail("it stays a summary")


def calls_in(tables, start, end):
    return pq.read_table(tables / "calls", filters=[("start_ns", "<=", end), ("end_ns", ">=", start)]).to_pandas()


@pytest.mark.large
def test_zooming_reaches_the_calls_of_the_table(visit, large):
    viewer, tables = large
    page = visit(viewer)
    assert page.text("#timeline-detail").startswith("A summary")
    page.mouse(point(page, 0.70, 0.5), "down", point(page, 0.74, 0.5), "up")
    zoom_to_every_call(settled(page))
    page.type("#plot", "++")
    start, end = (int(sight(settled(page))[edge]) for edge in ("from", "to"))
    calls = calls_in(tables, start, end)
    places = {}
    for down in (0.01, 0.2, 0.37, 0.55, 0.8, 0.99):
        for across in (0.1, 0.3, 0.5, 0.7, 0.9):
            lines = hover(page, across, down).splitlines()
            if lines[0].startswith(("Message of ", "Outside any call")):
                continue
            name, facts, place, times, *_ = lines
            first, _, last, *_ = times.replace(",", "").split()
            process, thread, _ = place.split(" · ")
            own = calls[(calls.process == process) & (calls.thread == thread)]
            (call,) = own[(own.start_ns == int(first)) & (own.end_ns == int(last)) & (own.name == name)].itertuples()
            assert f"depth {call.depth}" in facts
            pointed, slack = start + across * (end - start), (end - start) / 200
            assert call.start_ns - slack <= pointed <= call.end_ns + slack
            assert not (
                (own.depth > call.depth) & (own.start_ns < pointed - slack) & (own.end_ns > pointed + slack)
            ).any()
            places[place, first] = call
    assert len(places) >= 6


def test_any_window_has_the_calls_and_the_messages_of_the_tables(large):
    viewer, tables = large
    run = pq.read_table(tables / "calls", columns=["start_ns", "end_ns"], filters=[("depth", "=", 1)]).to_pandas()
    origin, end = int(run.start_ns.min()), int(run.end_ns.max())
    messages = pq.read_table(tables / "messages").to_pandas().dropna(subset=["send_ns", "receive_ns"])
    for share in (0, 0.31, 0.62, 0.995):
        start = origin + int(share * (end - origin))
        asked = {"from": start, "to": start + (end - origin) // 200}
        timeline = viewer.data("timeline", asked)
        shown = [
            (row["process"], row["thread"], *call)
            for row, calls in zip(timeline["rows"], calls_of(timeline, origin), strict=True)
            for call in calls
        ]
        expected = calls_in(tables, *asked.values())[["process", "thread", "start_ns", "end_ns", "depth", "name"]]
        assert len(shown) > 1000 and sorted(shown) == sorted(expected.itertuples(index=False, name=None))

        lines = viewer.data("overlays", asked | {"messages": 1})["messages"]
        flying = messages[(messages.send_ns <= asked["to"]) & (messages.receive_ns >= asked["from"])]
        flights = sorted(zip(flying.send_ns - origin, flying.receive_ns - origin, strict=True))
        assert lines and sorted((line[1], line[3]) for line in lines) == flights


def test_summaries_at_any_zoom_have_the_true_shares(visit, tmp_path):
    """The first half is 75% `work`, and the second 25%. The index gives the wide windows, and the trace the narrow."""
    archive = Archive()
    thread = archive.location()
    for step in range(50_000):
        thread.leaf("work", 4 * step + 4000 * MS, 4 * step + 4000 * MS + (3 if step < 25_000 else 1))
    thread.leaf("late", 4004 * MS, 4100 * MS)
    with viewing(archive.write(tmp_path / "trace")) as viewer:
        for length, across in ((200_000, 0.25), (3 * MS, 0.015)):
            page = visit(viewer, f"?from={4000 * MS}&to={4000 * MS + length}")
            shares = [int(hover(page, x, 0.5).splitlines()[1].removesuffix("% work")) for x in (across, 3 * across)]
            assert shares == pytest.approx([75, 25], abs=1)


def test_the_address_keeps_the_view_for_reload_and_back(visit, late_rank):
    with viewing(late_rank) as viewer:
        page = visit(viewer)
        assert findings(page)["Waiting"].endswith("is caused by the time in solve on rank 0.")
        page.type("#plot", "+")
        time.sleep(0.6)
        page.type("#ranks", "1", "enter")
        assert sight(settled(page)) == {"from": "25000000", "to": "75000001", "ranks": "1"}
        page.send("/refresh")
        assert window(settled(page)) == [25, 75] and "MPI Rank 1" in hover(page, 0.5, 0.1)
        page.send("/back")
        assert window(settled(page)) == [25, 75] and "MPI Rank 0" in hover(page, 0.5, 0.1)
        page.send("/back")
        assert window(settled(page)) == [0, 100]


def test_messages_curves_and_the_analyses_follow_the_window(visit, late_rank):
    def self_times(page):
        return {row["name"][0]: row["self_ns"][1] for row in shown_rows(page, "profile")}

    with viewing(late_rank) as viewer:
        page = visit(viewer, f"?from={80 * MS + 500_000}&to={81 * MS + 500_000}")
        assert hover(page, 0.5, 0.5).splitlines()[0] == "Message of 4,000 bytes, tag 7"
        assert hover(page, 0.5, 0.5, ".chart canvas").splitlines()[1].startswith("200 W")
        whole = self_times(page)
        assert whole["solve"] == "100,000,000 ns" and page.each("[data-table=messages]")
        page.click("#follow input")
        assert self_times(settled(page)) == {"MPI_Recv": "1,000,000 ns", "MPI_Send": "500,000 ns", "main": "500,000 ns"}
        assert page.text("#flame .scope").startswith("From 80.5") and "solve" not in page.text("#flame .frames")
        assert page.each("[data-table=messages]") == []
        page.click("#follow input")
        assert self_times(settled(page)) == whole and page.each(".scope") == []


def test_any_rank_of_thousands_can_be_reached(visit, tmp_path):
    archive = Archive()
    for rank, thread in enumerate(archive.ranks(2000)):
        thread.leaf("solve", 0, MS + rank)
    with viewing(archive.write(tmp_path / "trace")) as viewer:
        page = visit(viewer)
        page.mouse(point(page, 0.5, 0.615), "down", "up")
        name, _, place, times = hover(settled(page), 0.5, 0.225).splitlines()
        assert (name, place.split(" · ")[0], times) == ("solve", "MPI Rank 1224", "0 to 1,001,224 ns (1,001,224 ns)")
        page.click("#all-rows")
        assert "Click a row" in settled(page).text("#timeline-detail")


def test_the_page_tells_of_a_changed_trace_and_of_an_ended_server(browser, tmp_path):
    with viewing(make_trace("single", 4000, tmp_path / "trace")) as viewer:
        browser.open(viewer.address)
        settled(browser)
        os.truncate(tmp_path / "trace/traces/0.evt", 100)
        browser.type("#plot", "+")
        assert "0.evt has changed" in settled(browser).text("#status")
    browser.type("#plot", "+")
    assert "does not answer" in settled(browser).text("#status")


def test_it_opens_and_zooms_in_firefox(large, tmp_path):
    with firefox(tmp_path) as page, viewing(SAMPLE) as small:
        for viewer in (small, large[0]):
            page.open(viewer.address)
            assert settled(page).each("nav a")[:4] == ["Summary", "Timeline", "Flame graph", "Profile"]
            page.type("#plot", "+" * 10)
            assert settled(page).each("#timeline-detail")[0].startswith("Every call is here")
            page.type("#plot", KEYS["down"] + KEYS["enter"])
            assert page.each("#tooltip") == page.each("#picked") != [""]
            assert page.errors(viewer.address) == []
