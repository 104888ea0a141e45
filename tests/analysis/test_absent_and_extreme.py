"""What is absent is not zero, a selection reads what it needs, and sums are exact."""

import json
import os

import pytest

from support import mpi_calls as mpi
from support.archives import Archive
from support.handmade import write_by_hand
from support.programs import otfmill, run

ANALYSES = ["profile", "comm", "waits", "critical-path", "energy"]


def result(command, trace, *options):
    done = otfmill(command, trace, "--format", "json", *options)
    return json.loads(done.stdout), done.stderr


def row_of(name, rows):
    (row,) = [row for row in rows if row["name"] == name]
    return row


@pytest.fixture
def four_ranks(tmp_path):
    """Each works for 100 s on a host of 8 W; rank 3 alone goes on for 50. Rank 0 waits 5 s for rank 1, and 10 for 3."""
    archive = Archive(ticks_per_second=1)
    threads = archive.ranks(4)
    for thread in threads:
        thread.leaf("work", 0, 100)
    threads[3].leaf("alone", 100, 150)
    for sender, start in ((1, 135), (3, 150)):
        mpi.send(threads[sender], start, start, to=0)
    mpi.receive(threads[0], 130, 135, source=1)
    mpi.receive(threads[0], 140, 150, source=3)
    meter = archive.metric("craypm:power", unit="W")
    sensor = archive.location("", threads[0].group, "metric")
    for time in (0, 150):
        sensor.sample(time, meter, 8)
    return archive.write(tmp_path / "trace")


@pytest.fixture
def without_rank_3(four_ranks):
    (four_ranks.with_suffix("") / "3.evt").unlink()
    return four_ranks


@pytest.fixture(params=["cut", "salvage"])
def three_ranks(request, four_ranks, tmp_path):
    if request.param == "cut":
        otfmill("cut", four_ranks, "-o", tmp_path / "cut", "--ranks", "0-2")
        return [tmp_path / "cut"]
    return [request.getfixturevalue("without_rank_3"), "--salvage"]


def test_an_absent_rank_makes_no_imbalance(three_ranks):
    work = row_of("work", result("profile", *three_ranks)[0])
    assert (work["min_ns"], work["mean_ns"], work["imbalance"]) == (10**11, 10**11, 1)
    work = row_of("work", result("critical-path", *three_ranks)[0])
    assert (work["mean_ns"], work["excess_ns"]) == (10**11, 0)


@pytest.mark.parametrize("repaired", [False, True])
def test_a_rank_that_is_cut_short_makes_no_imbalance(repaired, tmp_path):
    """Each rank works for 90 of every 100, ten times. The file of the last ends about halfway."""
    archive = Archive()
    for thread in archive.ranks(3):
        for start in range(0, 1000, 100):
            thread.leaf("work", start, start + 90)
            mpi.collective(thread, "barrier", start + 90, start + 100)
    trace = archive.write(tmp_path)
    events = trace.with_suffix("") / "2.evt"
    os.truncate(events, events.stat().st_size // 2)
    if repaired:
        otfmill("cut", trace, "--salvage", "-o", tmp_path / "repaired")
        trace = tmp_path / "repaired/traces.otf2"
        run("otf2-print", "--silent", trace)
    rows, notes = result("profile", trace, "--salvage")
    work = row_of("work", rows)
    assert (work["min_ns"], work["mean_ns"], work["imbalance"]) == (900, 900, 1)
    assert 2 * 900 < work["self_ns"] < 3 * 900 and "but not in means" in notes and "incomplete: rank 2" in notes
    (factors,), _ = result("efficiency", trace, "--salvage")
    assert (factors["load_balance"], factors["parallel_efficiency"], factors["transfer_efficiency"]) == (1, 0.9, None)
    assert row_of("work", result("critical-path", trace, "--salvage")[0])["mean_ns"] == 900


def test_the_energy_of_an_absent_rank_is_not_called_idle(three_ranks):
    rows, notes = result("energy", *three_ranks)
    assert "(idle)" not in [row["name"] for row in rows] and "absent" in notes
    assert row_of("(idle or absent)", rows)["joules"] == pytest.approx(8 * 35)


@pytest.mark.parametrize("command", [*ANALYSES, "info", "convert", "cut", "export", "report"])
def test_every_result_of_a_salvaged_trace_first_says_what_is_missing(without_rank_3, command, tmp_path):
    """The ranks have 8, 5, 2 and 7 events, and the sensor 2. Rank 1 loses its last."""
    events = without_rank_3.with_suffix("") / "1.evt"
    os.truncate(events, events.stat().st_size - 3)
    output = {"convert": "out", "cut": "out", "export": "out.json", "report": "out.html"}.get(command)
    done = otfmill(command, without_rank_3, "--salvage", *(["-o", tmp_path / output] if output else []))
    assert done.stderr.splitlines()[0].endswith(
        "missing: rank 3; incomplete: rank 1; 33.3% of the trace's events are lost"
    )


@pytest.mark.parametrize("command", [*ANALYSES, "export", "report"])
def test_a_selection_does_without_the_files_of_other_ranks(without_rank_3, command, tmp_path):
    output = {"export": ["-o", tmp_path / "out.json"], "report": ["-o", tmp_path / "out.html"]}.get(command, [])
    warnings = otfmill(command, without_rank_3, "--ranks", "0", *output).stderr
    # Only the profile needs no peers.
    assert ("missing: rank 3" in warnings) == (command != "profile")
    assert "3.evt" in otfmill(command, without_rank_3, "--ranks", "0,3", *output, status=1).stderr


def test_a_selection_uses_the_peers_that_are_there(without_rank_3):
    waits, _ = result("waits", without_rank_3, "--ranks", "0")
    assert [(row["peer"], row["wait_ns"]) for row in waits] == [(1, 5 * 10**9)]


@pytest.mark.parametrize("command", [*ANALYSES, "info", "convert", "cut", "export", "report"])
@pytest.mark.parametrize("window", [["--from", "1h"], ["--to=-5s"]], ids=["after", "before"])
def test_a_window_outside_the_trace_says_where_the_trace_lies(four_ranks, command, window, tmp_path):
    output = {"convert": "out", "cut": "out", "export": "out.json", "report": "out.html"}.get(command)
    done = otfmill(command, four_ranks, *window, *(["-o", tmp_path / output] if output else []))
    assert "from 0.000000000 s to 150.000000000 s" in done.stderr


@pytest.mark.parametrize("chunk_bytes", [64, 4096])
def test_integer_counters_are_summed_exactly(chunk_bytes, tmp_path):
    """A double has no odd numbers beyond 2^53."""
    archive = Archive()
    cycles = archive.metric("cycles", type="uint64", mode="accumulated_start", occurrence="synchronous_strict")
    for thread in archive.ranks(3):
        thread.sample(0, cycles, 2**63 + 1)
        with thread.call("solve", 0, 10):
            thread.sample(10, cycles, 2**63 + 2**60 + 2)
    (row,), _ = result("profile", write_by_hand(archive, tmp_path, event_chunk_bytes=chunk_bytes))
    assert (row["cycles_inclusive"], row["cycles_self"]) == (3 * 2**60 + 3, 3 * 2**60 + 3)


def test_a_counter_that_is_no_number_once_keeps_its_other_readings(tmp_path):
    archive = Archive()
    ticks = archive.metric("ticks", mode="accumulated_start", occurrence="synchronous_strict")
    thread = archive.location()
    for name, start, readings in [("serve", 0, (0, 20)), ("odd", 10, (20, float("nan"))), ("serve", 20, (30, 60))]:
        thread.sample(start, ticks, readings[0])
        with thread.call(name, start, start + 5):
            thread.sample(start + 5, ticks, readings[1])
    rows, notes = result("profile", archive.write(tmp_path))
    assert row_of("serve", rows)["ticks_self"] == 50 and "1 " in notes


def test_a_counter_that_falls_gets_a_note(tmp_path):
    archive = Archive()
    thread = archive.location()
    cycles = archive.metric("cycles", type="uint64", mode="accumulated_start", occurrence="synchronous_strict")
    thread.sample(0, cycles, 1200)
    with thread.call("work", 0, 50):
        thread.sample(50, cycles, 0)
    assert "1 reading of counters below the one before" in otfmill("profile", archive.write(tmp_path)).stdout


def test_time_beyond_int64_is_never_negative(tmp_path):
    """Four ranks of 100 years."""
    century = 100 * 365 * 86400
    archive = Archive(ticks_per_second=1)
    for thread in archive.ranks(4):
        thread.leaf("main", 0, century)
    trace = archive.write(tmp_path)
    (row,), notes = result("profile", trace)
    assert (row["self_ns"], row["inclusive_ns"]) == (2**63 - 1, 2**63 - 1) and "int64" in notes
    assert (row["mean_ns"], row["imbalance"]) == (century * 10**9, 1)
    assert row_of("main", result("critical-path", trace)[0])["mean_ns"] == century * 10**9


def test_a_call_tree_of_great_depth(tmp_path):
    depth = 100_000
    archive = Archive()
    thread = archive.location()
    thread.leaf("descend", 0, 0)
    (enter, leave), thread.events = thread.events, []
    thread.events += [(*enter[:2], time, enter[3]) for time in range(depth)]
    thread.events += [(*leave[:2], time, leave[3]) for time in range(depth, 2 * depth)]
    nodes, _ = result("profile", archive.write(tmp_path), "--by", "path")
    assert [(node["depth"], node["inclusive_ns"]) for node in nodes] == [
        (level + 1, 2 * (depth - level) - 1) for level in range(depth)
    ]
