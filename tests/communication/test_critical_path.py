"""`otfmill critical-path`, on traces whose answers are worked out on paper."""

import os

import pytest

from support.archives import Archive
from support.mpi_calls import analyse, collective, receive, rows_of, send
from support.programs import otfmill, run
from support.traces import make_trace, real_trace


def segments(trace, *options):
    return rows_of(analyse("critical-path", trace, "--by", "segment", *options)[0], "location start_ns end_ns")


def times(trace, *options):
    return rows_of(analyse("critical-path", trace, *options)[0], "name path_ns mean_ns excess_ns")


@pytest.fixture(scope="module")
def relay(tmp_path_factory):
    """Rank 1 holds up rank 0 with a message; rank 0 holds up the barrier; rank 2 ends last."""
    archive = Archive()
    first, second, third = archive.ranks(3)
    with first.call("main", 0, 210):
        first.leaf("read", 0, 30)
        receive(first, 30, 96, source=1)
        first.leaf("solve", 96, 186)
        collective(first, "barrier", 186, 189)
    with second.call("main", 0, 210):
        second.leaf("read", 0, 90)
        send(second, 90, 93, to=0)
        second.leaf("solve", 93, 123)
        collective(second, "barrier", 123, 189)
    with third.call("main", 0, 240):
        third.leaf("solve", 0, 60)
        collective(third, "barrier", 60, 189)
        third.leaf("write", 189, 228)
    return archive.write(tmp_path_factory.mktemp("relay") / "trace")


def test_the_path_changes_rank_where_a_wait_ends(relay):
    assert segments(relay) == [(1, 0, 90), (0, 90, 186), (2, 186, 240)]


def test_each_region_has_its_time_on_the_path_and_its_excess_over_the_mean(relay):
    assert times(relay) == [
        ("read", 90, (30 + 90) // 3, 50),
        ("solve", 90, (90 + 30 + 60) // 3, 30),
        ("write", 39, 39 // 3, 26),
        ("main", 12, (21 + 21 + 12) // 3, 0),
        ("MPI_Recv", 6, 6 // 3, 4),
        ("MPI_Barrier", 3, 3, 0),
    ]
    assert analyse("critical-path", relay)[0].path_percent[0] == pytest.approx(100 * 90 / 240)


def test_a_selection_shows_its_part_of_the_whole_path(relay):
    window = ["--from", "60ns", "--to", "120ns"]
    assert segments(relay, *window) == [(1, 60, 90), (0, 90, 120)]
    assert times(relay, *window) == [("read", 30, 10, 20), ("solve", 24, (24 + 27) // 3, 7), ("MPI_Recv", 6, 2, 4)]
    assert [row[:2] for row in times(relay, "--ranks", "0")] == [("solve", 90), ("MPI_Recv", 6)]
    assert [row[:2] for row in times(relay, "--region", "write")] == [("write", 39)]


def test_the_library_gives_the_same_answers(relay):
    assert [line.strip() for line in run("print_analyses", relay).stdout.splitlines()] == [
        "1 0 1 8",
        "8 15 1 8",
        "late_sender 0 0 MPI_Recv 1 60 1 1",
        "read 90 75 40 50",
        "1 1 0 90",
    ]


def test_a_late_receiver_is_on_the_path(tmp_path):
    archive = Archive()
    first, second = archive.ranks(2)
    send(first, 0, 60, to=1)
    first.leaf("after", 60, 100)
    second.leaf("before", 0, 50)
    receive(second, 50, 60, source=0)
    assert segments(archive.write(tmp_path / "trace")) == [(1, 0, 50), (0, 50, 100)]


def test_the_path_leads_through_the_last_rank_to_reach_finalize(tmp_path):
    archive = Archive()
    for location, work, end in zip(archive.ranks(2), (10, 80), (100, 90), strict=True):
        location.leaf("work", 0, work)
        location.leaf("MPI_Finalize", work, end)
    trace = archive.write(tmp_path / "trace")
    assert times(trace) == [("work", 80, 45, 35), ("MPI_Finalize", 20, 15, 5)]
    assert analyse("waits", trace)[0].empty


def test_a_thread_leads_back_to_its_main_thread_and_a_stream_is_no_part(tmp_path):
    archive = Archive()
    first, second = archive.ranks(2)
    worker = archive.location("worker", second.group)
    archive.location("stream", first.group, type="accelerator_stream").leaf("kernel", 0, 500)
    receive(first, 0, 100, source=1)
    second.leaf("setup", 0, 40)
    worker.leaf("pack", 30, 90)
    send(worker, 90, 91, to=0)
    assert segments(archive.write(tmp_path / "trace")) == [(1, 0, 30), (worker.id, 30, 90), (0, 90, 100)]


def test_ranks_that_seem_to_wait_for_each_other_in_a_circle_still_give_a_whole_path(tmp_path):
    archive = Archive()
    for rank, location in enumerate(archive.ranks(3)):
        for start in (0, 100):
            receive(location, start, start + 50, source=(rank + 1) % 3)
            send(location, start + 60, start + 70, to=(rank - 1) % 3)
    table, errors = analyse("critical-path", archive.write(tmp_path / "trace"))
    assert table.path_ns.sum() == 170
    assert "6 messages received before being sent" in errors


def test_without_mpi_the_path_is_the_thread_with_its_gaps_and_unfinished_calls(tmp_path):
    archive = Archive()
    thread = archive.location()
    thread.leave(0, "never entered")
    thread.enter(5, "main")
    thread.leaf(99, 10, 40)
    expected = [("<undefined region 99>", 30), ("(outside any call)", 5), ("main", 5)]
    assert [row[:2] for row in times(archive.write(tmp_path / "trace"))] == expected


def test_a_trace_without_events_has_no_path(tmp_path):
    archive = Archive()
    archive.ranks(2)
    assert times(archive.write(tmp_path / "trace")) == []


@pytest.mark.threads
def test_the_regions_add_up_to_the_path_across_chunks_and_threads(tmp_path):
    trace = make_trace("cluster", "2e6", tmp_path / "trace")
    path = segments(trace)
    assert [end for _, _, end in path[:-1]] == [start for _, start, _ in path[1:]]
    on_one_thread = times(trace, "-j", "1")
    assert sum(row[1] for row in on_one_thread) == path[-1][2] - path[0][1]
    assert times(trace, "-j", "4") == on_one_thread


def test_the_real_late_sender_is_the_path():
    """Rank 0 computes for long before its send, and again before the barrier."""
    trace = real_trace("scorep1.3-mpi-late-sender")
    assert max(segments(trace), key=lambda segment: segment[2] - segment[1])[0] == 0
    assert times(trace)[0][0] == "foo"


def test_without_waits_no_excess_is_known():
    path, notes = analyse("critical-path", real_trace("lo2s1.2-rome"))
    assert len(path) > 0 and path.excess_ns.isna().all()
    assert "nothing to follow" in notes


@pytest.mark.parametrize("command", ["comm", "waits", "critical-path"])
def test_a_truncated_rank_is_refused_unless_it_is_salvaged(tmp_path, command):
    trace = make_trace("cluster", "1e5", tmp_path / "trace")
    damaged = tmp_path / "trace/traces/3.evt"
    os.truncate(damaged, damaged.stat().st_size // 2)
    assert "3.evt" in otfmill(command, trace, status=1).stderr
    table, errors = analyse(command, trace, "--salvage")
    assert len(table) > 0
    assert "3.evt" in errors and "without a receive" in errors
    # The text of comm has the collectives too.
    assert "not recorded on every rank" in otfmill(command, trace, "--salvage").stdout
