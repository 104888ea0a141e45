import collections
import csv
import json
import math

import pytest

from support.archives import Archive
from support.programs import otfmill, run
from support.traces import make_trace, real_trace


def profile(trace, *options):
    return json.loads(otfmill("profile", trace, "--format", "json", *options).stdout)


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def times(rows):
    return {row["name"]: (row["calls"], row["inclusive_ns"], row["self_ns"]) for row in rows}


@pytest.fixture(scope="module")
def two_ranks(tmp_path_factory):
    """Rank 0 recurses through `solve`. Rank 1 has a second thread, and never calls `MPI_Send`."""
    archive = Archive()
    first, second = archive.ranks(2)
    with first.call("main", 0, 100):
        with first.call("solve", 10, 70), first.call("step", 20, 60):
            first.leaf("solve", 30, 45)
        first.leaf("MPI_Send", 80, 90)
    with second.call("main", 0, 100):
        second.leaf("solve", 40, 50)
    archive.location("Worker", second.group).leaf("solve", 45, 50)
    return archive.write(tmp_path_factory.mktemp("two_ranks"))


def test_recursion_counts_every_call_but_only_the_outermost_time(two_ranks):
    assert cells(profile(two_ranks), "name", "calls", "inclusive_ns", "self_ns") == [
        ("main", 2, 200, 120),
        ("solve", 4, 75, 50),
        ("step", 1, 40, 25),
        ("MPI_Send", 1, 10, 10),
    ]


def test_spread_is_over_processes_and_counts_those_without_calls(two_ranks):
    assert cells(profile(two_ranks), "name", "min_ns", "mean_ns", "max_ns", "imbalance") == [
        ("main", 30, 60, 90, 1.5),
        ("solve", 15, 25, 35, 1.4),
        ("step", 0, 12.5, 25, 2),
        ("MPI_Send", 0, 5, 10, 2),
    ]
    assert cells(profile(two_ranks, "--ranks", "1"), "name", "min_ns", "imbalance") == [
        ("main", 90, 1),
        ("solve", 15, 1),
    ]


def test_by_process_and_by_thread(two_ranks):
    by_process = profile(two_ranks, "--by", "process", "--region", "solve")
    assert cells(by_process, "process", "rank", "calls", "self_ns") == [
        ("MPI Rank 0", 0, 2, 35),
        ("MPI Rank 1", 1, 2, 15),
    ]
    by_thread = profile(two_ranks, "--by", "THREAD", "--region", "solve")
    assert cells(by_thread, "location", "thread", "self_ns") == [
        (0, "Master thread", 35),
        (1, "Master thread", 10),
        (2, "Worker", 5),
    ]


def test_call_tree(two_ranks):
    assert cells(profile(two_ranks, "--by", "path"), "node", "parent", "depth", "name", "inclusive_ns", "self_ns") == [
        (0, None, 1, "main", 200, 120),
        (1, 0, 2, "solve", 70, 30),
        (2, 1, 3, "step", 40, 25),
        (3, 2, 4, "solve", 15, 15),
        (4, 0, 2, "MPI_Send", 10, 10),
        (5, None, 1, "solve", 5, 5),
    ]


def test_excluded_regions_leave_the_others_their_self_time(two_ranks):
    rows = profile(two_ranks, "--exclude-region", "step", "--exclude-paradigm", "mpi", "--ranks", "0", "--by", "path")
    assert cells(rows, "parent", "name", "self_ns") == [(None, "main", 30), (0, "solve", 20), (1, "solve", 15)]


def test_window_counts_the_part_inside(two_ranks):
    rows = profile(two_ranks, "--ranks", "0", "--from", "40ns", "--to", "85ns")
    assert times(rows) == {"main": (1, 45, 10), "solve": (2, 30, 15), "step": (1, 20, 15), "MPI_Send": (1, 5, 5)}
    assert times(profile(two_ranks, "--ranks", "0", "--from", "92ns", "--to", "95ns")) == {"main": (1, 3, 3)}
    assert profile(two_ranks, "--from", "101ns") == []


def test_bins_cut_times_and_count_a_call_where_it_starts(two_ranks):
    rows = profile(two_ranks, "--ranks", "0", "--bins", "2")
    assert cells(rows, "bin", "start_ns", "end_ns", "name", "calls", "inclusive_ns", "self_ns") == [
        (0, 0, 50, "solve", 2, 40, 25),
        (0, 0, 50, "step", 1, 30, 15),
        (0, 0, 50, "main", 1, 50, 10),
        (1, 50, 100, "main", 0, 50, 20),
        (1, 50, 100, "MPI_Send", 1, 10, 10),
        (1, 50, 100, "solve", 0, 20, 10),
        (1, 50, 100, "step", 0, 10, 10),
    ]


def test_odd_calls(tmp_path):
    archive = Archive()
    thread = archive.location()
    thread.leave(5, "stray")
    thread.enter(10, "never ends")
    twin = archive.define("region", name="twin")
    with thread.call("twin", 20, 50):
        thread.leaf(twin, 30, 40)
    thread.leaf(999, 50, 70)
    trace = archive.write(tmp_path)
    expected = {"never ends": (1, 60, 10), "twin": (2, 30, 30), "<undefined region 999>": (1, 20, 20)}
    assert times(profile(trace)) == times(profile(trace, "--from", "0ns")) == expected
    assert "1 call without an end" in otfmill("profile", trace).stdout


def test_counters(tmp_path):
    archive = Archive()
    thread = archive.location()
    cycles = archive.metric("cycles", type="uint64", mode="accumulated_start", occurrence="synchronous_strict")
    archive.metric("never recorded", mode="accumulated_start", occurrence="synchronous_strict")
    events = [("enter", "f", 1000), ("enter", "g", 1010), ("enter", "f", 1030), ("leave", "f", 1070)]
    for time, (kind, region, count) in enumerate([*events, ("leave", "g", 1150), ("leave", "f", 1310)]):
        thread.sample(10 * time, cycles, 2**60 + count)
        thread.event(kind, 10 * time, region)
    trace = archive.write(tmp_path)
    rows = profile(trace)
    assert cells(rows, "name", "cycles_inclusive", "cycles_self") == [("f", 310, 210), ("g", 140, 100)]
    assert times(rows) == {"f": (2, 50, 30), "g": (1, 30, 20)} and "never recorded_self" not in rows[0]
    assert cells(profile(trace, "--from", "35ns"), "name", "cycles_self") == [("f", 160), ("g", 80)]


def test_against_another_run(two_ranks, tmp_path):
    archive = Archive()
    (thread,) = archive.ranks(1)
    with thread.call("main", 0, 300):
        thread.leaf("new", 0, 7)
        thread.leaf("solve", 50, 250)
    after = archive.write(tmp_path)
    rows = profile(after, "--against", two_ranks)
    assert cells(rows, "name", "calls", "other_calls", "self_ns", "other_self_ns", "change_ns", "ratio") == [
        ("solve", 1, 4, 200, 50, 150, 4),
        ("main", 1, 2, 93, 120, -27, 0.775),
        ("step", 0, 1, 0, 25, -25, 0),
        ("MPI_Send", 0, 1, 0, 10, -10, 0),
        ("new", 1, 0, 7, 0, 7, None),
    ]
    tree = profile(after, "--against", two_ranks, "--by", "path")
    assert cells(tree[:3], "parent", "name", "change_ns") == [(None, "main", -27), (0, "solve", 170), (1, "step", -25)]
    by_process = profile(after, "--against", two_ranks, "--by", "process", "--region", "solve")
    assert cells(by_process, "process", "change_ns") == [("MPI Rank 0", 165), ("MPI Rank 1", -15)]
    assert "bin" in otfmill("profile", after, "--against", two_ranks, "--bins", "2", status=2).stderr


def test_too_many_bins_are_refused(two_ranks):
    assert "100,000 bins" in otfmill("profile", two_ranks, "--bins", "100001", status=2).stderr


def test_pingpong():
    calls, inclusive, _ = times(profile(real_trace("scorep7.1-pingpong")))["MPI_Init"]
    assert (calls, inclusive) == (2, pytest.approx(386_900_630, abs=3))


def reference_calls(trace, folder):
    """The calls that libotf2 reads, in the order of their Leaves."""
    run("reference_tables", trace, folder)

    def rows(table):
        with (folder / f"{table}.tsv").open() as file:
            return list(csv.DictReader(file, delimiter="\t"))

    names = {row["region"]: bytes.fromhex(row["name"][1:]).decode() for row in rows("regions")}
    return [row | {"name": names[row["region"]]} for row in rows("calls")]


def reference_profile(calls):
    sums = collections.defaultdict(lambda: [0, 0, 0])
    callers = []
    for call in reversed(calls):
        del callers[int(call["depth"]) - 1 :]
        sums[call["name"]][0] += 1
        sums[call["name"]][1] += 0 if call["name"] in callers else int(call["end_ns"]) - int(call["start_ns"])
        sums[call["name"]][2] += int(call["self_ns"])
        callers.append(call["name"])
    return {name: tuple(figures) for name, figures in sums.items()}


@pytest.mark.parametrize("name", ["scorep1.4-mpi-cuda-jacobi", "scorep1.3-xeonphi-jacobi", "scorep1.4-cuda-simple"])
def test_real_traces_agree_with_libotf2(name, tmp_path):
    trace = real_trace(name)
    assert times(profile(trace)) == reference_profile(reference_calls(trace, tmp_path))


@pytest.mark.threads
def test_a_location_of_many_chunks(tmp_path):
    trace = make_trace("single", "3e5", tmp_path / "trace")
    calls = reference_calls(trace, tmp_path)
    expected = reference_profile(calls)
    assert times(profile(trace, "-j", "3")) == expected

    summed = collections.defaultdict(lambda: (0, 0, 0))
    for row in profile(trace, "-j", "3", "--bins", "7"):
        summed[row["name"]] = tuple(map(sum, zip(summed[row["name"]], times([row])[row["name"]], strict=True)))
    assert summed == expected

    self_by_name = collections.Counter()
    for row in profile(trace, "-j", "3", "--by", "path"):
        self_by_name[row["name"]] += row["self_ns"]
    assert self_by_name == {name: figures[2] for name, figures in expected.items()}

    middle = int(calls[len(calls) // 2]["end_ns"])
    rows = profile(trace, "--from", f"{middle}ns", "--to", f"{middle + 10**6}ns")
    assert sum(row["self_ns"] for row in rows) == 10**6


@pytest.mark.threads
def test_counters_across_chunks(tmp_path):
    trace = make_trace("counters", "1e6", tmp_path)
    # make_trace's cycles are the ticks of a 2.44541 GHz clock. They stand still inside the MPI calls.
    for window in ([], ["--from", "1.5s"]):
        rows = profile(trace, "--ranks", "0", "--region", "solver*", *window)
        cycles, nanoseconds = (sum(row[column] for row in rows) for column in ("PAPI_TOT_CYC_self", "self_ns"))
        assert cycles == pytest.approx(2.44541 * nanoseconds, rel=1e-4) and cycles > 0
    rows = profile(trace, "-j", "3")
    (main,) = (row for row in rows if row["name"] == "main")
    assert main["PAPI_TOT_INS_inclusive"] == sum(row["PAPI_TOT_INS_self"] for row in rows)
    assert rows == profile(trace, "-j", "1")


def test_salvaging_gives_the_calls_that_convert_keeps(tmp_path):
    trace = make_trace("single", "3e5", tmp_path / "trace")
    with (tmp_path / "trace/traces/0.evt").open("r+b") as events:
        events.seek(2**20)
        events.write(bytes(64))
    assert "--salvage" in otfmill("profile", trace, status=1).stderr
    otfmill("convert", trace, "--salvage", "--format", "csv", "-o", tmp_path / "tables")
    calls, self_ns = collections.Counter(), collections.Counter()
    for part in (tmp_path / "tables/calls").iterdir():
        for call in csv.DictReader(part.read_text().splitlines()):
            calls[call["name"]] += 1
            self_ns[call["name"]] += int(call["self_ns"]) if call["self_ns"] else math.nan
    rows = profile(trace, "--salvage", "--bins", "1")
    assert {row["name"]: row["calls"] for row in rows} == calls
    finished = {row["name"]: row["self_ns"] for row in rows if not math.isnan(self_ns[row["name"]])}
    assert len(finished) > 100 and finished.items() <= self_ns.items()
