"""Every result agrees on who owns a thread's time, however odd its events, and wherever its chunks end."""

import csv
import json
import re
from collections import Counter

import pytest

from support.archives import Archive
from support.exports import Export
from support.odd_threads import MS, ODD_THREADS, WATTS
from support.programs import mpirun, otfmill, run
from support.sampling import Contexts
from support.tables import convert, rows


def result(command, trace, *options):
    return json.loads(otfmill(command, trace, "--format", "json", "-j3", *options).stdout)


@pytest.fixture(scope="module", params=ODD_THREADS)
def odd(request):
    return ODD_THREADS[request.param]


@pytest.fixture(scope="module", params=[None, 0, 1, 2], ids=["one chunk", "tiny chunks", "shifted", "shifted twice"])
def trace(request, odd, tmp_path_factory):
    return odd.write(tmp_path_factory.mktemp("odd") / "trace", request.param)


def by_path(nodes):
    paths = {}
    for node in nodes:
        paths[node["node"]] = "/".join(filter(None, [paths.get(node["parent"]), node["name"]]))
    return {paths[node["node"]]: (node["calls"], node["inclusive_ns"] / MS, node["self_ns"] / MS) for node in nodes}


def calls_in(out):
    calls = rows(out, "calls", "event", "name", "depth", "start_ns", "end_ns", "self_ns")
    return [(name, depth, *(time / MS for time in times)) for _, name, depth, *times in calls]


def positive(found, column):
    return {row["name"]: row[column] for row in found if row[column] > 0}


@pytest.mark.threads
def test_calls_and_anomalies(odd, trace, tmp_path):
    out = convert(trace, tmp_path / "out", "-j3")
    assert calls_in(out) == odd.calls
    assert dict(rows(out, "anomalies", "kind", "count")) == odd.anomalies
    found = json.loads(otfmill("check", trace, "--json").stdout)["anomalies"]
    assert {entry["kind"]: entry["count"] for entry in found} == odd.anomalies
    assert json.loads(otfmill("info", trace, "--json").stdout)["duration_ns"] == odd.length * MS


@pytest.mark.threads
def test_profile(odd, trace):
    assert by_path(result("profile", trace, "--by", "path")) == odd.paths
    assert positive(result("profile", trace), "self_ns") == odd.self_times()
    binned = Counter()
    for row in result("profile", trace, "--bins", 7):
        binned[row["name"]] += row["self_ns"]
    assert +binned == odd.self_times()


def test_energy(odd, trace):
    joules = {name: WATTS * time / 1e9 for name, time in odd.self_times().items()}
    assert positive(result("energy", trace), "joules") == pytest.approx(joules)


def test_critical_path(odd, trace):
    assert positive(result("critical-path", trace), "path_ns") == odd.self_times()


def test_flame_graph(odd, trace, tmp_path):
    otfmill("report", trace, "-o", tmp_path / "report.html")
    data = re.search(
        r'<script[^>]*type="application/json"[^>]*>(.*?)</script>', (tmp_path / "report.html").read_text(), re.DOTALL
    )
    columns = {
        name: [column["texts"][value] for value in column["values"]] if "texts" in column else column["values"]
        for name, column in json.loads(data[1])["tables"]["paths"]["columns"].items()
    }
    nodes = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    assert by_path(nodes) == {path: figures for path, figures in odd.paths.items() if figures[1] > 0}


def test_export(odd, trace, tmp_path):
    otfmill("export", trace, "-o", tmp_path / "out.json")
    inclusive, callers = Counter(), {}
    for one in sorted(Export(tmp_path / "out.json").slices, key=lambda one: (one.start, one.depth)):
        if one.end > one.start:
            callers[one.depth] = one.name
            inclusive["/".join(callers[depth] for depth in range(1, one.depth + 1))] += (one.end - one.start) / MS
    assert inclusive == {path: figures[1] for path, figures in odd.paths.items() if figures[1] > 0}


@pytest.mark.parametrize("percent", [(2, 50), (12, 26), (30, 97), (92, 96)], ids=str)
def test_a_cut_has_the_times_of_its_window(odd, percent, tmp_path):
    trace = odd.write(tmp_path / "trace", shift=1)
    window = ["--from", f"{odd.length * percent[0] // 100}ms", "--to", f"{odd.length * percent[1] // 100}ms"]
    otfmill("cut", trace, "-o", tmp_path / "cut", *window)
    run("otf2-print", "--silent", tmp_path / "cut/traces.otf2")
    got, expected = (
        {path: times[1:] for path, times in by_path(result("profile", *source, "--by", "path")).items() if times[1] > 0}
        for source in ([tmp_path / "cut"], [trace, *window])
    )
    if odd is ODD_THREADS["a sample before a sleep"] and percent == (12, 26):
        # Moved to the edge, the sample of 100 ms has all its four periods again.
        assert expected == {"main": (140, 120), "main/brief": (20, 20)}
        expected = {"main": (140, 100), "main/brief": (40, 40)}
    assert got == expected != {}
    anomalies = json.loads(otfmill("check", tmp_path / "cut", "--json").stdout)["anomalies"]
    assert {entry["kind"] for entry in anomalies} <= set(odd.anomalies)


def test_mpi_ranks_that_share_the_thread(odd, tmp_path):
    trace = odd.write(tmp_path / "trace", shift=1)
    mpirun(3, "otfmill-mpi", "convert", trace, "-o", tmp_path / "out")
    assert calls_in(tmp_path / "out") == odd.calls
    assert dict(rows(tmp_path / "out", "anomalies", "kind", "count")) == odd.anomalies
    profile = mpirun(3, "otfmill-mpi", "profile", trace, "--by", "path", "--format", "json").stdout
    assert by_path(json.loads(profile)) == odd.paths


def test_samples_are_counted_in_their_innermost_frames(tmp_path):
    profile = result("profile", ODD_THREADS["samples"].write(tmp_path / "trace", shift=0))
    assert positive(profile, "samples") == {"hot": 15, "cold": 5}


def test_a_sample_goes_on_after_calls_that_are_more_frequent(tmp_path):
    """Ending it at the next event would give `crunch` 5 of its 900."""
    archive = Archive()
    thread, contexts = archive.location(), Contexts(archive, period_ns=1000)
    contexts.sample(thread, 0, "main crunch")
    for start in range(5, 1000, 10):
        contexts.leaf(thread, "main crunch MPI_Test", start, start + 1)
    contexts.sample(thread, 1000, "main tidy")
    assert positive(result("profile", archive.write(tmp_path)), "self_ns") == {"crunch": 900, "MPI_Test": 100}


@pytest.mark.parametrize("command", ["profile", "energy", "critical-path"])
def test_only_a_large_share_of_flushes_gets_a_note(command, tmp_path):
    assert "83.3% of the time" in otfmill(command, ODD_THREADS["flush"].write(tmp_path / "large")).stdout
    archive = Archive()
    thread = archive.location()
    with thread.call("main", 0, 1000):
        thread.buffer_flush(100, 109)
    done = otfmill(command, archive.write(tmp_path / "small"))
    assert "tracer" not in done.stdout + done.stderr


def test_the_layout_of_fastotf2_ends_the_innermost_call(tmp_path):
    out = convert(
        ODD_THREADS["overlap"].write(tmp_path / "trace"), tmp_path / "out", "--layout=fastotf2", "--format=csv"
    )
    (calls,) = out.glob("*_callgraph.csv")
    ends = {line[3]: float(line[5]) for line in csv.reader(calls.read_text().splitlines()[1:])}
    assert (ends["first"], ends["second"]) == (0.11, 0.1)


def test_beyond_the_limit_the_oldest_call_that_is_set_aside_counts_as_lost(tmp_path):
    archive = Archive()
    thread = archive.location()
    with thread.call("outer", 0, 1000):
        for number in range(257):
            thread.enter(1 + number, f"kernel {number}")
    for number in reversed(range(257)):
        thread.leave(2000 - number, f"kernel {number}")
    out = convert(archive.write(tmp_path / "trace"), tmp_path / "out")
    assert [end for _, end in rows(out, "calls", "event", "end_ns")] == [1000, 1000, *range(1999, 1743, -1)]
    assert dict(rows(out, "anomalies", "kind", "count")) == {"lost_leave": 1, "overlapping_call": 256, "stray_leave": 1}


def test_a_last_event_far_beyond_a_length_that_the_others_bear_out_is_wild(tmp_path):
    archive = Archive(ticks_per_second=1000)
    thread = archive.location()
    for start in range(0, 1000, 100):
        thread.leaf("work", start, start + 90 if start < 900 else 108_000_000)
    definitions = archive.global_definitions()
    definitions[0][1][2] = 1000
    archive.global_definitions = lambda: definitions
    trace = archive.write(tmp_path)
    assert "wild_time" in otfmill("check", trace).stdout
    assert positive(result("profile", trace), "self_ns")["work"] == 9 * 90 * 10**6


@pytest.mark.parametrize("zeros", [1, 6])
def test_a_zero_among_times_since_1970_is_wild_though_the_run_is_declared_from_it(zeros, tmp_path):
    now = 1_700_000_000 * 10**9
    archive = Archive()
    sound, odd = archive.ranks(2)
    sound.leaf("work", now, now + 100)
    for _ in range(zeros - 1):
        odd.mpi_request_test(0, 1)
    odd.leaf("load", 0, now + 10)
    odd.leaf("work", now + 10, now + 100)
    trace = archive.write(tmp_path)
    found = json.loads(otfmill("check", trace, "--json").stdout)["anomalies"]
    assert [(entry["kind"], entry["count"]) for entry in found] == [("wild_time", zeros)]
    assert json.loads(otfmill("info", trace, "--json").stdout)["duration_ns"] == 100
    assert positive(result("profile", trace), "self_ns") == {"work": 190}


def test_ten_hours_in_one_call_are_not_wild(tmp_path):
    archive = Archive(ticks_per_second=1)
    thread = archive.location()
    thread.leaf("solve", 0, 36_000)
    for start in range(36_000, 36_060, 3):
        thread.leaf("write", start, start + 3)
    assert positive(result("profile", archive.write(tmp_path)), "self_ns")["solve"] == 36_000 * 10**9


def test_long_calls_that_all_begin_at_zero_are_not_wild(tmp_path):
    archive = Archive(ticks_per_second=1)
    for thread in archive.ranks(2):
        with thread.call("main", 0, 100_000):
            thread.leaf("save", 99_998, 99_999)
    assert positive(result("profile", archive.write(tmp_path)), "self_ns")["main"] == 2 * 99_999 * 10**9


def test_a_declared_length_that_is_too_short_makes_no_time_wild(tmp_path):
    archive = Archive(ticks_per_second=1)
    archive.location().leaf("days", 0, 500_000)
    definitions = archive.global_definitions()
    definitions[0][1][2] = 1
    archive.global_definitions = lambda: definitions
    trace = archive.write(tmp_path)
    otfmill("check", trace, "--strict")
    assert positive(result("profile", trace), "self_ns") == {"days": 500_000 * 10**9}
