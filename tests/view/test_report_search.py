"""Finding things in the report's tables, flame graph and matrix."""

# ruff: noqa: RUF001 (the page has real dashes)

from support import mpi_calls
from support.archives import Archive
from support.report_page import MS, shown_rows
from support.traces import real_trace

PROFILE = "[data-table=profile]"


def callers(page):
    return [tuple(text for text, _ in row.values()) for row in shown_rows(page, "callers")]


def test_a_search_for_mpi_finds_no_compiled_code_and_counts(show):
    archive = Archive()
    thread = archive.location()
    for place, (name, paradigm) in enumerate([("MPI_Send", "mpi"), ("solve", "compiler"), ("barrier", "mpi")]):
        thread.leaf(archive.region(name, paradigm=paradigm), 10 * place, 10 * place + 9 - place)
    page = show(archive)
    page.type(f"{PROFILE} input", "MPI")
    assert page.each(f"{PROFILE} td:first-child") == ["MPI_Send", "barrier"]
    assert page.text(f"{PROFILE} .controls span") == "Found in 2 of 4 rows"
    page.clear(f"{PROFILE} input")
    page.type(f"{PROFILE} input", "compiled")
    assert page.each(f"{PROFILE} td:first-child") == ["solve"]


def test_a_table_that_was_cut_warns_when_sorted_or_searched(show, late_rank):
    def warns():
        return page.each(f"{PROFILE} .warning", "e.checkVisibility()")[0]

    page = show(late_rank)
    page.click(f"{PROFILE} [data-column=calls] button")
    assert not warns()

    archive = Archive()
    thread = archive.location()
    for index in range(5000):
        thread.leaf(f"slow {index}", 100 * index, 100 * index + 50)
    for index in range(2):
        thread.leaf("frequent", MS + index, MS + index + 1)
    page = show(archive)
    assert not warns()
    page.click(f"{PROFILE} [data-column=calls] button")
    assert warns()
    assert "of 5,002 rows, the page holds only the 5,000 with the largest “Self”" in page.text(f"{PROFILE} .warning")
    page.click(f"{PROFILE} [data-column=self_ns] button")
    assert not warns()
    page.type(f"{PROFILE} input", "frequent")
    assert warns()


def test_a_narrow_frame_is_found_and_reached(show):
    page = show(real_trace("scorep1.4-mpi-cuda-jacobi"))
    page.type("#flame input", "cuMemcpyHtoD_v2")
    assert callers(page)[0] == ("cuMemcpyHtoD_v2", "jacobi", "4,000", "98.6 ms", "98.6 ms")
    page.click(".frames .narrow:not(.unmatched)")
    assert {"jacobi (86.6 s)", "cuMemcpyHtoD_v2 (98.6 ms)"} <= set(page.each(".frames button", "e.ariaLabel"))


def test_every_frame_can_be_reached_however_narrow(show):
    archive = Archive()
    thread = archive.location()
    with thread.call("main", 0, 100 * MS):
        for index in range(600):
            thread.leaf(f"tiny {index}", 100 * index, 100 * index + 50)
    page = show(archive)
    seen = set()
    for keys in (["down", "down", "enter"], ["up", "enter", "down", "right", "enter"]):
        page.type(".frames button[tabindex='0']", *keys)
        seen |= set(page.each(".frames button", "e.ariaLabel"))
    assert seen >= {f"tiny {index} (50 ns)" for index in range(600)}


def test_the_search_sums_by_caller_and_counts_a_recursion_once(show):
    archive = Archive()
    thread = archive.location()
    for start, outer in ((0, "read"), (100, "write")):
        calls = [(outer, 0, 90), ("parse", 0, 80), ("walk", 10, 70), ("walk", 20, 60), ("walk", 30, 35)]
        for name, enter, _ in calls:
            thread.enter(start + enter, name)
        for name, _, leave in reversed(calls):
            thread.leave(start + leave, name)
    thread.leaf("walk", 300, 301)
    page = show(archive)
    page.type("#flame input", "WALK")
    assert callers(page) == [
        ("walk", "parse", "2", "120 ns", "40 ns"),
        ("walk", "walk", "4", "80 ns", "80 ns"),
        ("walk", "–", "1", "1 ns", "1 ns"),
    ]
    assert {label.split()[0] for label in page.each(".frames button:not(.unmatched)", "e.ariaLabel")} == {"walk"}


def ring(ranks, neighbours):
    """Each rank sends its number of bytes to each of the next few."""
    archive = Archive()
    for rank, thread in enumerate(archive.ranks(ranks)):
        for step in range(1, neighbours + 1):
            mpi_calls.send(thread, 100 * step, 100 * step + 10, (rank + step) % ranks, size=rank)
            mpi_calls.receive(
                thread, 100 * step + 20, 100 * step + 30, (rank - step) % ranks, size=(rank - step) % ranks
            )
    return archive


def test_the_matrix_zooms_down_to_single_ranks(show):
    page = show(ring(300, 1))
    assert page.text(".heat-map h3") == "Matrix, in blocks of 3 ranks"
    page.type(".heat-map canvas", *["down", "right"] * 50)
    assert page.text("#tooltip") == "From ranks 150–152 to ranks 150–152\n2 messages, 301 B"
    page.type(".heat-map canvas", "enter", "right")
    assert page.text("#tooltip") == "From rank 151 to rank 152\n1 message, 151 B"
    page.click(".heat-map button")
    assert page.text(".heat-map h3") == "Matrix, in blocks of 3 ranks"
    left, top, width, _ = page.corner(".heat-map canvas")
    # The first senders and the last receivers.
    page.mouse((left + width - 2, top + 40), "down", "up", (left + width - 3, top + 40))
    assert page.text("#tooltip") == "From rank 0 to rank 299\n0 messages, 0 B"


def test_a_matrix_without_all_pairs_says_why_it_does_not_zoom(show):
    page = show(ring(300, 4))
    page.type(".heat-map canvas", "enter")
    assert page.text(".heat-map h3") == "Matrix, in blocks of 3 ranks"
    assert "cannot zoom" in page.text(".heat-map .hint")
