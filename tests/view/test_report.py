"""`otfmill report`, as headless Chromium shows it."""

# ruff: noqa: RUF001 (the page has real dashes and multiplication signs)

import contextlib
import re
import shlex
import shutil
from time import monotonic, sleep

import pyarrow.parquet
import pytest

from support.archives import Archive
from support.programs import SAMPLE, otfmill
from support.report_page import MS, colour_at, facts, figure, findings, hover, legend, point, shown_rows, window
from support.results import analysed, cells
from support.traces import PARTIAL_TRACE, make_trace, real_trace

AWKWARD = [
    "</script><script>document.title='broken'</script>",
    "<!--<script><img src=x onerror=\"document.title='broken'\">",
    'it\'s "quoted" \\ & `more` ${0} \u2028 é 🙂',
    "solver::apply<" + "std::pair<int, long>, " * 43 + "int>(double const*, unsigned long, bool)",
    "__proto__",
    '"REPORT DATA"',
]


def assert_equals_command(page, table, folder, *command, keys):
    shown_unasked = ["--outside"] if table == "profile" else []
    otfmill(*command, *shown_unasked, "--format", "parquet", "-o", folder / "table.parquet")
    expected = pyarrow.parquet.read_table(folder / "table.parquet").to_pylist()
    more = f"[data-table={table}] .controls button"
    while not page.each(more, "e.hidden")[0]:
        page.click(more)
    shown = {
        tuple(row[key][1] or row[key][0].replace(" ", "_") for key in keys): row for row in shown_rows(page, table)
    }
    assert len(shown) == len(expected) > 0
    for row in expected:
        for column, (text, exact) in shown[tuple(str(row[key]).replace("nxn", "N×N") for key in keys)].items():
            if column == "seconds":
                assert figure(text) == pytest.approx(row[column] * 1e9, rel=0.005)
            elif isinstance(row[column], int | float) and column != "watts":
                rounding = {"imbalance": 0.005, "path_percent": 0.1}.get(column, 0.5)
                assert figure(text) == pytest.approx(row[column], rel=0.005, abs=rounding), column
                assert figure((exact or text).split(" ")[0]) == pytest.approx(row[column], rel=0, abs=1e-6), column


@pytest.mark.parametrize("selection", [[], ["--ranks", "1-2", "--from", "1ms"]])
def test_the_samples_figures_equal_the_commands(show, tmp_path, selection):
    page = show(SAMPLE, *selection)
    for table, command, keys in [
        ("profile", "profile", ["name"]),
        ("messages", "comm", ["sender", "receiver"]),
        ("waits", "waits", ["pattern", "name", "rank", "peer"]),
        ("critical_path", "critical-path", ["name"]),
    ]:
        assert_equals_command(page, table, tmp_path, command, SAMPLE, *selection, keys=keys)
    assert figure(facts(page)["Calls"]) == sum(figure(row["calls"][0]) for row in shown_rows(page, "profile"))


def stored(page, member):
    return page.evaluate(f"JSON.parse(document.getElementById('data').textContent).{member}")


def by_path(rows):
    paths = {}
    for row in rows:
        paths[row["node"]] = (*paths.get(row["parent"], ()), row["name"])
    return {paths[row["node"]]: (row["calls"], row["inclusive_ns"], row["self_ns"]) for row in rows}


def flame_sums(page):
    packed = stored(page, "tables.paths.columns")
    columns = {key: column["values"] for key, column in packed.items()}
    columns["name"] = [packed["name"]["texts"][place] for place in columns["name"]]
    return by_path(pyarrow.table(columns).to_pylist())


@pytest.mark.threads
@pytest.mark.parametrize("window", [[], ["--from", "40ms", "--to", "90ms"]])
def test_the_flame_graph_equals_the_profile_by_path(show, tmp_path, window):
    anchor = make_trace("single", 300_000, tmp_path / "several chunks")
    page = show(anchor, "-j", 3, *window)
    otfmill("profile", anchor, "--by", "path", *window, "--format", "parquet", "-o", tmp_path / "paths.parquet")
    expected = pyarrow.parquet.read_table(tmp_path / "paths.parquet").to_pylist()
    shown = flame_sums(page)
    narrowest = min(inclusive for _, inclusive, _ in shown.values())
    assert len(shown) > 1000
    assert shown == {path: sums for path, sums in by_path(expected).items() if sums[1] >= narrowest}


def test_in_the_flame_graph_an_excluded_region_gives_its_time_to_its_caller(show):
    archive = Archive()
    thread = archive.location()
    with thread.call("main", 0, 100), thread.call("wrapper", 10, 60):
        thread.leaf("solve", 20, 50)
    with thread.call("wrapper", 110, 130):
        thread.leaf("solve", 115, 120)
    assert flame_sums(show(archive, "--exclude-region", "wrapper")) == {
        ("main",): (1, 100, 70),
        ("main", "solve"): (1, 30, 30),
        ("solve",): (1, 5, 5),
        ("(outside any call)",): (0, 25, 25),
    }


def test_a_summary_counts_each_call_in_the_bin_where_it_starts(show):
    """600 threads share 100 rows. The run has 1,200 bins of 10 ns, and calls start on their edges and beside them."""
    archive = Archive()
    starts = [0, 9, 10, 11, 5000, 11_990, 12_000]
    for thread in archive.ranks(600):
        for start in starts:
            thread.leaf("work", start, start)
    timeline = stored(show(archive), "timeline")
    assert (timeline["binNs"], len(timeline["rows"])) == (10, 100)
    for row in timeline["rows"]:
        counts = enumerate(map(int, row["starts"].split(",")))
        assert {place: count for place, count in counts if count} == {0: 12, 1: 12, 500: 6, 1199: 12}


def test_energy_equals_the_commands(show, tmp_path):
    anchor = real_trace("scorep9.0-hip-mi300")
    page = show(anchor)
    assert_equals_command(page, "energy", tmp_path, "energy", anchor, keys=["name", "sensor"])
    assert re.match(r"heavy_kernel.* 1.84 kJ", findings(page)["Energy"])
    assert "Communication" not in page.each("h2")


def test_pingpongs_known_figures_are_shown(show):
    page = show(real_trace("scorep7.1-pingpong"))
    assert findings(page)["Largest cost"].endswith("97% is MPI's start or end.")
    assert re.search(r"MPI_Init.*387 ms", page.text("#profile"))
    assert page.text("#messages .lead") == "16 point-to-point messages with 8.36 MB in all."


def test_findings_name_the_late_rank(show, late_rank):
    page = show(late_rank)
    found = findings(page)
    assert found["Largest cost"] == "solve takes 100 ms of self time in 2 calls, 50% of the profile."
    assert found["Efficiency"].endswith("load balance, 69%: rank 0 works for 99.0 ms, 1.45 times the mean.")
    assert found["Waiting"].endswith("60.0 ms in all. 100% of that is caused by the time in solve on rank 0.")
    assert found["Critical path"].startswith("solve takes 80.0 ms on the critical path, 30.0 ms more")
    assert list(found.items()) == cells(analysed("summary", late_rank), "topic", "finding")
    assert "Anomalies" not in found
    assert (facts(page)["Duration"], facts(page)["Processes"], facts(page)["Calls"]) == ("100 ms", "2", "6")


def test_the_timeline_draws_and_describes_each_call(show, late_rank):
    page = show(late_rank)
    assert [colour_at(page, x, 0.6) for x in (0.1, 0.5, 0.95)] == [
        legend(page)[n] for n in ("solve", "MPI_Recv", "main")
    ]
    assert hover(page, 0.5, 0.75).startswith("MPI_Recv\n62.0 ms from 20.0 ms · depth 2 · MPI\nMPI Rank 1")
    assert [hover(page, x, 0.5, ".chart canvas").splitlines()[1][:5] for x in (0.3, 0.7)] == ["100 W", "200 W"]

    page.type("#colour-by select", "paradigm")
    assert list(legend(page)) == ["User code", "MPI", "outside any call"]
    assert colour_at(page, 0.1, 0.6) == colour_at(page, 0.95, 0.6) == legend(page)["User code"]

    page.mouse(point(page, 0.5, 0.75), "down", "up")
    assert [hover(page, 0.5, y).splitlines()[0] for y in (0.75, 0.92)] == ["main", "MPI_Recv"]


def test_zoom_and_pan_by_mouse_and_keys(show, late_rank):
    page = show(late_rank)
    near = lambda *edges: pytest.approx(edges, abs=0.2)  # noqa: E731
    page.mouse(point(page, 0.1, 0.5), "down", point(page, 0.3, 0.5), "up")
    assert window(page) == near(10, 30)
    assert [colour_at(page, x, 0.6) for x in (0.45, 0.55)] == [legend(page)[name] for name in ("solve", "MPI_Recv")]
    page.mouse(point(page, 0.75, 0.5), "down", point(page, 0.25, 0.5), "up")
    assert window(page) == near(20, 40)
    page.click("#zoom-reset")
    page.click("#zoom-in")
    assert window(page) == near(25, 75)
    page.type("#plot", "+", "right")
    assert window(page) == near(42.5, 67.5)
    page.type("#plot", "down", "down")
    assert page.text("#tooltip").startswith("MPI_Recv")
    page.type("#plot", "0")
    x, y = point(page, 0, 0.5)
    page.devtools("Input.dispatchMouseEvent", type="mouseWheel", x=x, y=y, deltaX=0, deltaY=-25, modifiers=2)
    assert window(page) == near(0, 100 / 2**0.5)


def test_the_profile_sorts_and_searches(show, late_rank):
    page = show(late_rank)
    names = "[data-table=profile] td:first-child"
    assert page.each(names) == ["solve", "MPI_Recv", "main", "MPI_Send"]
    page.click("[data-table=profile] [data-column=inclusive_ns] button")
    assert page.each(names) == ["main", "solve", "MPI_Recv", "MPI_Send"]
    page.type("[data-table=profile] [data-column=inclusive_ns] button", "enter")
    assert page.each(names) == ["MPI_Send", "MPI_Recv", "solve", "main"]
    page.type("[data-table=profile] input", "_rec")
    assert page.each(names) == ["MPI_Recv"]


def test_the_flame_graph_and_the_matrix_work_by_keyboard(show, late_rank):
    page = show(late_rank)

    def widths():
        return dict(page.each(".frames button", "[e.ariaLabel, Math.round(parseFloat(e.style.width))]"))

    assert (widths()["solve (100 ms)"], widths()["MPI_Recv (62.0 ms)"]) == (50, 31)
    page.type(".frames button[tabindex='0']", "down", "down", "right", "enter")
    assert widths() == {"all calls (200 ms)": 100, "main (200 ms)": 100, "MPI_Recv (62.0 ms)": 100}
    page.type(".heat-map canvas", "right")
    assert page.text("#tooltip") == "From rank 0 to rank 1\n1 message, 4.00 kB"


def test_the_theme_follows_the_system_and_its_button(show, late_rank):
    page = show(late_rank)

    def is_dark():
        return int(re.search(r"\d+", page.each("body", "getComputedStyle(e).backgroundColor")[0])[0]) < 128

    assert not is_dark()
    page.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
    # The browser tells the page at its next frame.
    deadline = monotonic() + 10
    while not is_dark() and monotonic() < deadline:
        sleep(0.02)
    assert is_dark()
    page.click("#theme")
    assert not is_dark()
    page.devtools("Emulation.setEmulatedMedia", features=[])


def test_awkward_names_stay_text(show, tmp_path):
    archive = Archive(creator=AWKWARD[1])
    thread = archive.location(AWKWARD[1], archive.process(AWKWARD[0], host=AWKWARD[2]))
    thread.sample(0, archive.metric(AWKWARD[0], unit=AWKWARD[1]), 1.0)
    for place, name in enumerate(AWKWARD):
        thread.leaf(name, place * MS, (place + 1) * MS - place)
    anchor = archive.write(tmp_path / "<b>'trace")
    page = show(anchor)
    assert page.evaluate("document.title") == "<b>'trace – otfmill report"
    assert len(page.each("script, img")) == 2
    assert_equals_command(page, "profile", tmp_path, "profile", anchor, keys=["name"])
    assert findings(page)["Largest cost"].startswith(AWKWARD[0])
    assert len(AWKWARD[3]) == 1000
    assert ["solver::apply<…>(…)", AWKWARD[3]] in [row["name"] for row in shown_rows(page, "profile")]
    for place, name in enumerate(AWKWARD):
        hover(page, (place + 0.5) / len(AWKWARD), 0.3)
        assert page.each("#tooltip > div", "e.textContent")[0] == name
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.click("#zoom-in")
    assert window(page) == pytest.approx([1.5, 4.5], abs=0.01)


def test_active_messages_get_a_section(show):
    archive = Archive()
    origin, target = archive.ranks(2)
    issued = archive.define("parameter", "active_message.issued", "uint64")
    described = {"active_message.handler": ("region", archive.region("greet")), "active_message.bytes": ("uint64", 8)}
    with origin.call("main", 0, 50):
        origin.parameter_unsigned_int(10, issued, 7, attributes=described)
    target.enter(30, "greet", attributes={"active_message.id": ("uint64", 7)})
    target.leave(35, "greet")
    page = show(archive)
    assert page.text("#active_messages .lead") == "1 message with 8 B in all."
    assert page.each("[data-table=handlers] td") == ["greet", "1", "8 B", "5 ns", "20 ns", "20 ns", "20 ns"]


def test_sections_without_data_are_left_out(show, tmp_path):
    archive = Archive()
    archive.location().leaf("work", 0, 10)
    anchor = archive.write(tmp_path / "small")
    assert show(anchor).each("nav a") == ["Summary", "Timeline", "Flame graph", "Profile"]
    page = show(anchor, "--from", "1s")
    assert page.each("section", "e.id") == ["summary"]
    assert list(findings(page)) == ["No calls"]


def test_anomalies_are_told(show):
    assert "2 lost_leave, 1 overlapping_call" in findings(show(real_trace("scorep3.0-tracer-stencil64")))["Anomalies"]


def test_damage_is_told_above_all_figures(show):
    page = show(real_trace(PARTIAL_TRACE), "--salvage")
    assert page.text("#damage p").startswith("This trace is damaged in 8 places.")
    assert page.corner("#damage")[1] < page.corner(".facts")[1]
    assert re.findall(r"(\d).evt: the file is missing", page.text("#damage")) == list("0123")
    page.click("#damage summary")
    assert "and 4 more" in page.text("#damage")
    assert re.findall(r"(\d).evt: the file is missing", page.text("#damage")) == list("01234567")


def test_a_salvaged_timeline_does_not_claim_every_call(show, late_rank, tmp_path):
    damaged = shutil.copytree(late_rank.parent, tmp_path / "damaged")
    (damaged / "traces/1.evt").unlink()
    assert show(damaged, "--salvage").text("#timeline-detail").startswith("Only the calls that could be salvaged")
    assert show(late_rank).each("#damage") == []


def test_every_real_trace_opens(show, complete_trace):
    assert "Every call is here" in show(complete_trace).text("#timeline-detail")


def follow_command(page, show):
    program, command, anchor, flag, _, *options = shlex.split(page.text("#in-full code"))
    assert (program, command, flag) == ("otfmill", "report", "-o")
    promised = figure(re.search(r"about (\S+) calls. This command shows every one", page.text("#in-full p"))[1])
    page = show(anchor, *options)
    assert "Every call is here" in page.text("#timeline-detail")
    assert figure(facts(page)["Calls"]) == pytest.approx(promised, rel=0.1)
    return page


@pytest.mark.threads
def test_a_large_trace_is_summarised_and_its_command_shows_a_window_in_full(show, tmp_path):
    page = show(make_trace("cluster", 700_000, tmp_path / "it's large"), "--exclude-region", "hipCall*", "-j", 3)
    assert re.match(r"A summary: [\d,]+ calls in bins of", page.text("#timeline-detail"))
    assert "Zoom in" in page.text("#in-full p")
    page.type("#plot", "++")
    zoomed = window(page)
    page = follow_command(page, show)
    assert window(page) == pytest.approx(zoomed, abs=0.2)
    assert "--exclude-region=hipCall*" in page.text(".origin")


@pytest.mark.large
@pytest.mark.parametrize("calls", [249_000, 250_001, 254_000])
def test_near_the_limit_the_command_keeps_its_promise(show, calls):
    """The middle half of the run has `calls`, of which 30 start before it."""
    archive = Archive()
    thread = archive.location()
    with contextlib.ExitStack() as stack:
        for depth in range(30):
            stack.enter_context(thread.call(f"level {depth}", 0, 800 * MS))
        for start in [*range(250 * MS, 550 * MS, 1000)[: calls - 30], *range(700 * MS, 710 * MS, 1000)]:
            thread.leaf("short", start, start + 500)
    page = show(archive)
    page.click("#zoom-in")
    assert window(page) == [200, 600]
    if calls <= 250_000:
        assert figure(facts(follow_command(page, show))["Calls"]) == calls
    else:
        assert "Zoom in" in page.text("#in-full p")


@pytest.mark.threads
def test_many_threads_share_rows_by_their_shares_of_time(show):
    archive = Archive()
    for rank, thread in enumerate(archive.ranks(600)):
        with thread.call("main", 20 * MS, 120 * MS):
            thread.leaf("even" if rank % 2 == 0 else "odd", 20 * MS, 60 * MS)
            if rank % 3 == 0:
                thread.leaf("third", 90 * MS, 120 * MS)
    archive.location("", thread.group, type="metric").sample(0, archive.metric("earlier than any call"), 1.0)
    page = show(archive)
    assert hover(page, 0.15, 0.015).splitlines()[1] == "Outside any call"
    assert "600 threads in 100 rows" in page.text("#timeline-detail")
    lines = [hover(page, x, 0.015).splitlines()[1:] for x in (0.25, 0.6, 0.9)]
    row = "Ranks 6–11 · 6 threads · node"
    assert lines == [["50% even", "50% odd", row], ["100% main", row], ["67% main", "33% third", row]]
    page.mouse("down", "up")
    assert "--ranks=6-11" in page.text("#in-full code")
    assert facts(follow_command(page, show))["Calls"] == "14"


def test_a_failure_leaves_the_old_file(tmp_path):
    (tmp_path / "report.html").write_text("old")
    otfmill("report", real_trace(PARTIAL_TRACE), "-o", tmp_path / "report.html", status=1)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("report.html", "old")]
