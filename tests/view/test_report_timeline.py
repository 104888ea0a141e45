"""Using the report's timeline: by pointer, by touch and by keyboard."""

import pytest

from support import mpi_calls
from support.archives import Archive
from support.busy_specimen import busy_specimen
from support.programs import SAMPLE
from support.report_page import GUTTER, MS, colour_at, hover, legend, point, window


@pytest.fixture
def small_window(browser):
    browser.devtools("Emulation.setDeviceMetricsOverride", width=800, height=400, deviceScaleFactor=1, mobile=False)
    yield
    browser.devtools("Emulation.clearDeviceMetricsOverride")


@pytest.fixture(scope="module")
def tall(tmp_path_factory):
    """400 rows of 3 pixels, and a chart."""
    archive = Archive()
    for rank, thread in enumerate(archive.ranks(400)):
        with thread.call("main", 0, 100 * MS):
            thread.leaf("solve", 0, (10 + rank // 8) * MS)
    sensor = archive.location("", thread.group, type="metric")
    sensor.sample(0, archive.metric("load"), 7.0)
    return archive.write(tmp_path_factory.mktemp("tall") / "trace")


def box(page, selector):
    return page.each(selector, "e.getBoundingClientRect().toJSON()")[0]


def test_the_critical_path_has_a_gap_while_it_is_on_other_ranks(show, tmp_path):
    """It runs on rank 0 until 30 ms, on rank 1 until 70 ms, and then on rank 2."""
    archive = Archive()
    for rank, (thread, start, end) in enumerate(zip(archive.ranks(3), (0, 30, 70), (30, 70, 100), strict=True)):
        if rank > 0:
            mpi_calls.receive(thread, 0, start * MS, rank - 1)
        thread.leaf("work", start * MS, end * MS)
        if rank < 2:
            mpi_calls.send(thread, end * MS, end * MS, rank + 1)
    page = show(archive, "--ranks", "0,2")
    on_path = [(0.15, 0.25), (0.85, 0.75)]
    in_gap = [(0.3 + 0.4 * share, 0.25 + 0.5 * share) for share in (0.25, 0.5, 0.75)]
    before = {place: colour_at(page, *place) for place in on_path + in_gap}
    page.click("#show-path input")
    assert [place for place, colour in before.items() if colour_at(page, *place) != colour] == on_path


def test_a_window_has_the_messages_that_were_sent_before_it(show, late_rank):
    page = show(late_rank, "--from", "81.5ms", "--to", "90ms")
    assert hover(page, 0.02, 0.95).splitlines()[-1].startswith("From MPI Rank 0, 4,000 bytes, tag 7: 80,000,000 to")


def test_a_message_and_a_call_tell_their_peers_and_exact_times(show, late_rank):
    page = show(late_rank)
    flight = "80,000,000 to 82,000,000 ns (2,000,000 ns)"
    title, sender, receiver, times = hover(page, 0.81, 0.5).splitlines()
    assert title == "Message of 4,000 bytes, tag 7"
    assert (sender[:15], receiver[:13], times) == ("From MPI Rank 0", "To MPI Rank 1", flight)
    page.mouse("down", "up")
    assert page.text("#picked").splitlines() == [title, sender, receiver, times]

    receive = [
        "20,000,000 to 82,000,000 ns (62,000,000 ns)",
        "1 message:",
        f"From MPI Rank 0, 4,000 bytes, tag 7: {flight}",
    ]
    assert hover(page, 0.5, 0.75).splitlines()[3:] == receive
    assert hover(page, 0.807, 0.05).splitlines()[4:] == ["1 message:", f"To MPI Rank 1, 4,000 bytes, tag 7: {flight}"]
    assert hover(page, 0.95, 0.75).splitlines()[3:] == ["0 to 100,000,001 ns (100,000,001 ns)"]
    page.mouse(point(page, 0.5, 0.75), "down", "up")
    assert page.text("#picked").splitlines()[3:] == receive


def test_a_function_keeps_its_colour_and_differs_from_the_others(show):
    def colours(page, selector):
        return dict(page.each(f"{selector} li", "[e.innerText, e.firstChild.style.backgroundColor]"))

    page = show(SAMPLE)
    whole = colours(page, "#timeline-legend")
    assert len(set(whole.values())) < len(set(legend(page).values())) == len(whole)
    assert colours(page, "#flame .legend").items() < whole.items()
    part = colours(show(SAMPLE, "--from", "250ms", "--to", "300ms"), "#timeline-legend")
    shared = [name for name in part if name in whole]
    assert len(shared) > 5 and next(iter(part)) != next(iter(whole))
    assert [part[name] for name in shared] == [whole[name] for name in shared]


def test_functions_of_one_colour_are_painted_differently(show):
    archive = Archive()
    for index in range(9):
        archive.location().leaf(f"MPI_Call{index}", 0, MS)
    page = show(archive)
    assert len(set(page.each("#timeline-legend .swatch", "e.style.backgroundColor")[:9])) < 9
    across = [0.5 + pixel / (box(page, "#lanes")["width"] - GUTTER) for pixel in range(6)]
    patterns = {tuple(colour_at(page, x, (32 * row + 4) / (32 * 9)) for x in across) for row in range(9)}
    assert len(patterns) == 9


def test_withheld_overlays_say_why(show, late_rank):
    page = show(late_rank)
    assert (page.text("#withheld"), page.each("#show-messages input", "e.disabled")) == ("", [False])
    page = show(late_rank, "--ranks", "1")
    assert page.each("#show-messages input", "[e.checkVisibility(), e.disabled]") == [[True, True]]
    assert "none has both ends in the selection" in page.text("#withheld")

    archive = Archive()
    first, second, *others = archive.ranks(513)
    for thread in others:
        thread.leaf("work", 0, 10)
    for turn in range(20_002):
        sender, receiver = (first, second) if turn % 2 == 0 else (second, first)
        mpi_calls.send(sender, 100 * turn + 50, 100 * turn + 60, to=(turn + 1) % 2)
        mpi_calls.receive(receiver, 100 * turn, 100 * turn + 70, source=turn % 2)
    page = show(archive)
    assert "A summary draws no messages" in page.text("#withheld")
    assert "critical path is not drawn: it has too many parts" in page.text("#withheld")


def test_messages_that_are_too_many_are_said_to_be(show):
    archive = Archive()
    sender, receiver = archive.ranks(2)
    for time in range(0, 200_010, 10):
        mpi_calls.send(sender, time, time + 2, to=1)
        mpi_calls.receive(receiver, time + 3, time + 5, source=0)
    assert "The messages are too many to draw" in show(archive).text("#withheld")


def test_a_call_stack_that_is_too_deep_says_so(show):
    archive = Archive()
    thread = archive.location()
    for depth in range(103):
        thread.enter(depth, "recurse")
    for depth in range(103):
        thread.leave(1000 + depth, "recurse")
    assert show(archive).text("#withheld") == "The call stack lacks its 3 deepest levels."


@pytest.mark.usefixtures("small_window")
def test_the_header_never_hides_the_time_axis(show):
    page = show(busy_specimen())
    page.evaluate("scrollBy(0, document.getElementById('axis').getBoundingClientRect().top + 20)")
    assert box(page, "nav")["height"] > 1.5 * box(page, "nav a")["height"]
    assert box(page, "#axis")["top"] == pytest.approx(box(page, "header")["bottom"], abs=1)


def test_the_keyboard_reaches_call_stacks_and_curves(show, late_rank):
    page = show(late_rank)
    page.type("#plot", "down", "down", "enter")
    assert page.text("#picked").startswith("MPI_Recv\n")
    titles = []
    for key in ("down", "down", "down", "down", "up"):
        page.type("#plot", key)
        titles.append(page.text("#tooltip").split()[0])
    assert titles == ["main", "MPI_Recv", "package", "package", "MPI_Recv"]
    page.type("#plot", "++", *["right"] * 8)
    assert page.text("#tooltip").startswith("No call at depth 2")


@pytest.mark.usefixtures("small_window")
def test_the_keyboard_scrolls_its_row_into_view(show, tall):
    page = show(tall)
    for keys, rank in [(["down"] * 300, 299), (["up"] * 200, 99)]:
        page.type("#plot", *keys)
        assert f"MPI Rank {rank} " in page.text("#tooltip")
        row_top = box(page, "#lanes")["top"] + 3 * rank
        assert box(page, "#axis")["bottom"] <= row_top <= 400 - 3


@pytest.mark.usefixtures("small_window")
def test_a_key_paints_only_the_rows_in_sight_and_scrolling_paints_the_others(show, tall):
    page = show(tall)
    page.type("#plot", "down")
    page.evaluate("""{
        const put = CanvasRenderingContext2D.prototype.putImageData;
        CanvasRenderingContext2D.prototype.putImageData = function (...all) { window.rows++; put.apply(this, all); };
    }""")

    def rows_painted_by(key):
        page.evaluate("window.rows = 0")
        page.press(key)
        return page.evaluate("window.rows")

    assert rows_painted_by("down") == 0
    assert 0 < rows_painted_by("+") < 200
    page.evaluate("document.getElementById('lanes').scrollIntoView({block: 'end'})")
    # The last rank works until 59 ms, and the window is now from 25 to 75.
    assert [colour_at(page, x, 0.999) for x in (0.65, 0.71)] == [legend(page)[name] for name in ("solve", "main")]


@pytest.mark.usefixtures("small_window")
def test_the_tooltip_follows_a_scroll(show, tall):
    page = show(tall)
    assert "MPI Rank 200 " in hover(page, 0.9, 200.5 / 400)
    page.evaluate("(scrollBy(0, 30), new Promise(requestAnimationFrame))")
    assert "MPI Rank 210 " in page.text("#tooltip")
    page.evaluate("(scrollTo(0, 0), new Promise(requestAnimationFrame))")
    assert page.each("#tooltip", "e.hidden") == [True]


def test_a_pinch_zooms(show, late_rank):
    page = show(late_rank)

    def touch(kind, *places):
        fingers = [dict(zip("xy", point(page, across, 0.5), strict=True), id=n) for n, across in enumerate(places)]
        page.devtools("Input.dispatchTouchEvent", type=kind, touchPoints=fingers)

    touch("touchStart", 0.4, 0.5)
    for step in range(1, 5):
        touch("touchMove", 0.4 - step / 20, 0.5 + step / 40)
    touch("touchEnd")
    # 40 and 50 ms are now a fifth and three fifths across.
    assert window(page) == pytest.approx([35, 60], abs=0.3)


def test_series_of_one_name_can_be_told_apart(show):
    archive = Archive()
    process = archive.process("Sensors")
    fan = archive.metric("fan")
    for index in range(10):
        sensor = archive.location("", process, type="metric")
        for time in (0, MS):
            sensor.sample(time, fan, float(index))
    twins = [archive.metric("temperature"), archive.metric("temperature")]
    for time in (MS, 2 * MS):
        for twin in twins:
            sensor.sample(time, twin, 20.0)
    page = show(archive)
    assert page.each(".chart .heading .name") == ["fan", "temperature #1", "temperature #2"]
    looks = page.each(".chart:first-child .swatch", "e.style.background + getComputedStyle(e).maskImage")
    assert len(set(looks)) == 10
    page.mouse((page.corner(".chart")[0] + GUTTER + 100, box(page, ".chart")["top"] + 40))
    assert page.text("#tooltip").splitlines()[1:] == [f"{index} · Sensors #{index + 1}" for index in range(10)]
