"""One selection, the same for every command."""

import pyarrow.compute
import pytest

from support.archives import Archive
from support.programs import otfmill
from support.tables import convert, in_order, read_table, rows

KERNEL = "gemm<double, 8>[2]"


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    """Four ranks do the same, in milliseconds; the last has a GPU stream too."""
    archive = Archive(ticks_per_second=1000)
    metric = archive.metric("power", "energy")
    for thread in archive.ranks(4):
        with thread.call("main", 0, 4000):
            thread.leaf("setup", 100, 1000)
            with thread.call("MPI_Send", 1500, 2500):
                thread.mpi_send(1600, 0, archive.world)
                thread.sample(1700, metric, 1.0, 2.0)
                thread.leaf("pack", 2000, 2100)
            thread.sample(3000, metric, 3.0, 4.0)
    stream = archive.location("HIP[0:0]", archive.process("context", creator=thread.group), "accelerator_stream")
    stream.leaf(KERNEL, 10, 20)
    stream.leaf("gemm<double, 8>2", 30, 40)
    return archive.write(tmp_path_factory.mktemp("selection") / "trace")


def distinct(folder, table, column):
    return sorted({value for (value,) in rows(folder, table, column)})


@pytest.mark.parametrize(
    ("options", "locations"),
    [
        (["--ranks", "0-1,3"], [0, 1, 3, 4]),
        (["--process", "MPI Rank 2"], [2]),
        (["--process", "*[02]", "--process", "MPI Rank 1"], [0, 1, 2]),
        (["--location", "HIP[0:0]"], [4]),
        (["--location", "Master*", "--ranks", "3"], [3]),
    ],
)
def test_locations(trace, options, locations, tmp_path):
    assert distinct(convert(trace, tmp_path / "out", *options), "calls", "location") == locations


@pytest.mark.parametrize(
    ("options", "names"),
    [
        (["--region", KERNEL], [KERNEL]),
        (["--region", "gemm*", "--region", "pack"], ["gemm<double, 8>2", KERNEL, "pack"]),
        (["--exclude-region", "gemm*", "--exclude-region", "main"], ["MPI_Send", "pack", "setup"]),
        (["--exclude-paradigm", "user"], ["MPI_Send"]),
        (["--region", "[mM]*", "--exclude-paradigm", "MPI"], ["main"]),
    ],
)
def test_regions_by_exact_name_or_else_by_glob(trace, options, names, tmp_path):
    assert distinct(convert(trace, tmp_path / "out", *options), "calls", "name") == names


def test_calls_that_a_filter_keeps_have_their_true_depths_and_self_times(trace, tmp_path):
    out = convert(trace, tmp_path / "out", "--ranks", "0", "--exclude-paradigm", "mpi")
    expected = [("main", 1, 2100 * 10**6), ("pack", 3, 100 * 10**6), ("setup", 2, 900 * 10**6)]
    assert rows(out, "calls", "name", "depth", "self_ns") == expected


def test_metrics(trace, tmp_path):
    out = convert(trace, tmp_path / "out", "--metric", "en*", "--ranks", "1")
    assert rows(out, "metrics", "name", "value") == [("energy", 2.0), ("energy", 4.0)]


@pytest.mark.parametrize(
    ("window", "calls", "samples", "sends"),
    [
        (["--from", "1.6s", "--to", "1700ms"], ["MPI_Send", "main"], 2, 1),
        (["--from", "1600000001ns", "--to", "1699999us"], ["MPI_Send", "main"], 0, 0),
        (["--from", "1s", "--to", "1s"], ["main", "setup"], 0, 0),
        (["--from", "2100ms"], ["MPI_Send", "main", "pack"], 2, 0),
        (["--to", "100ms"], ["main", "setup"], 0, 0),
        (["--from", "5s"], [], 0, 0),
    ],
)
def test_a_window_is_closed_and_keeps_the_calls_that_overlap_it(trace, window, calls, samples, sends, tmp_path):
    out = convert(trace, tmp_path / "out", "--ranks", "0", *window)
    assert distinct(out, "calls", "name") == calls
    assert read_table(out, "metrics").num_rows == samples
    assert (read_table(out, "mpi_send").num_rows if (out / "mpi_send").exists() else 0) == sends


@pytest.mark.threads
@pytest.mark.parametrize("percent", [0, 47, 99])
def test_a_window_of_a_long_trace_has_the_rows_of_the_whole(long_trace, percent, tmp_path):
    whole = read_table(convert(long_trace, tmp_path / "whole"), "calls")
    length = pyarrow.compute.max(whole["end_ns"]).as_py()
    start, end = length * percent // 100, length * (percent + 1) // 100
    part = convert(long_trace, tmp_path / "part", "--from", f"{start}ns", "--to", f"{end}ns", "-j", 3)
    overlapping = (pyarrow.compute.field("start_ns") <= end) & (pyarrow.compute.field("end_ns") >= start)
    assert read_table(part, "calls").num_rows > 1000
    assert in_order(read_table(part, "calls")).equals(in_order(whole.filter(overlapping)))


@pytest.mark.parametrize("command", ["convert", "cut", "info", "check", "print"])
@pytest.mark.parametrize(
    ("option", "wrong", "nearest"),
    [
        ("--process", "MPI Rnak 1", "MPI Rank 1"),
        ("--location", "Master", "Master thread"),
        ("--metric", "Power", "power"),
        ("--region", "MPI_Sned", "MPI_Send"),
        ("--exclude-region", "setpu", "setup"),
        ("--exclude-paradigm", "mpj", "mpi"),
        ("--ranks", "9", "0 to 3"),
    ],
)
def test_a_name_that_matches_nothing_is_an_error_with_the_nearest(trace, command, option, wrong, nearest, tmp_path):
    output = ["-o", tmp_path / "out"] if command in ("convert", "cut") else []
    result = otfmill(command, trace, *output, option, wrong, status=1)
    assert wrong in result.stderr and nearest in result.stderr
    assert not result.stdout and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "options",
    [
        ["--from", "soon"],
        ["--to", "3"],
        ["--from", "2s", "--to", "1s"],
        ["--ranks", "3-1"],
        ["--ranks", "a"],
        ["-j", "x"],
    ],
)
def test_a_malformed_selection_is_a_usage_error(trace, options, tmp_path):
    assert otfmill("convert", trace, "-o", tmp_path / "out", *options, status=2).stderr
