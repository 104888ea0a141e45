"""The columns of `calls`, `metrics` and `locations`, on archives small enough to work out on paper."""

import math
from fractions import Fraction

import pytest

from support.archives import Archive
from support.read_back import read_back
from support.tables import convert, read_table, rows, table_names

CALL = ("event", "name", "depth", "start_ns", "end_ns", "duration_ns", "self_ns")


def tables_of(archive, folder, *options):
    return convert(archive.write(folder / "trace"), folder / "out", *options)


def test_nested_calls_have_their_positions_depths_and_times(tmp_path):
    archive = Archive(global_offset=1000)
    thread = archive.location()
    with thread.call("main", 1000, 1100):
        thread.mpi_collective_begin(1005)
        with thread.call("solve", 1010, 1060):
            thread.leaf("dot", 1020, 1025)
        thread.leaf("dot", 1070, 1070)
    out = tables_of(archive, tmp_path)
    assert rows(out, "calls", *CALL) == [
        (1, "main", 1, 0, 100, 100, 50),
        (3, "solve", 2, 10, 60, 50, 45),
        (4, "dot", 3, 20, 25, 5, 5),
        (7, "dot", 2, 70, 70, 0, 0),
    ]
    assert read_table(out, "calls").column_names == [
        "location",
        "event",
        "process",
        "thread",
        "depth",
        "region",
        "name",
        *CALL[3:],
        "parent",
        "end_event",
        "rank",
    ]


def test_a_leave_that_names_no_open_call_ends_the_innermost(tmp_path):
    archive = Archive()
    thread = archive.location()
    thread.leave(1, "stray")
    thread.enter(10, "never ends")
    thread.enter(20, "inner")
    thread.leave(30, "another name")
    assert rows(tables_of(archive, tmp_path), "calls", *CALL) == [
        (2, "never ends", 1, 10, None, None, None),
        (3, "inner", 2, 20, 30, 10, 10),
    ]


def test_calling_contexts_count_as_calls_of_their_regions(tmp_path):
    archive = Archive()
    thread = archive.location()
    outer = archive.define("calling_context", "main")
    inner = archive.define("calling_context", "work", parent=outer)
    thread.calling_context_enter(0, outer, 2)
    thread.calling_context_enter(10, inner, 2)
    thread.calling_context_leave(30, inner)
    thread.calling_context_leave(50, outer)
    expected = [(1, "main", 1, 0, 50, 50, 30), (2, "work", 2, 10, 30, 20, 20)]
    assert rows(tables_of(archive, tmp_path), "calls", *CALL) == expected


def test_a_stream_belongs_to_the_process_that_made_its_context(tmp_path):
    archive = Archive()
    _, second = archive.ranks(2, hosts=["alpha", "beta"])
    context = archive.process("HIP Context", "beta", creator=second.group)
    archive.location("HIP[0:0]", context, "accelerator_stream", id=2**40).leaf("kernel", 1, 2)
    out = tables_of(archive, tmp_path)
    assert rows(out, "calls", "location", "process", "thread") == [(2**40, "MPI Rank 1", "HIP[0:0]")]
    assert rows(out, "locations", "location", "process", "thread", "rank", "host") == [
        (0, "MPI Rank 0", "Master thread", 0, "alpha"),
        (1, "MPI Rank 1", "Master thread", 1, "beta"),
        (2**40, "MPI Rank 1", "HIP[0:0]", 1, "beta"),
    ]


def test_sparse_ids_and_mapping_tables(tmp_path):
    archive = Archive()
    far = archive.define("region", "far", id=1_600_000_000)
    near = archive.define("region", "near", id=3)
    dense, sparse = archive.location(), archive.location()
    dense.mapping("region", [near, far])
    dense.leaf(1, 0, 1)
    sparse.mapping("region", {4_000_000_000: near})
    sparse.leaf(4_000_000_000, 0, 1)
    sparse.leaf(far, 2, 3)
    expected = [(0, far, "far"), (1, near, "near"), (1, far, "far")]
    assert rows(tables_of(archive, tmp_path), "calls", "location", "region", "name") == expected


def test_samples_keep_every_member_and_their_exact_values(tmp_path):
    archive = Archive()
    thread = archive.location()
    unsigned = archive.metric("cycles", "misses", type="uint64", exponent=-6)
    thread.sample(1, unsigned, 2**64 - 1, 0)
    thread.sample(2, unsigned, 2**53 + 1, 0)
    thread.sample(3, archive.metric("balance", type="int64"), -(2**63))
    thread.sample(4, archive.metric("power"), -math.inf)
    out = tables_of(archive, tmp_path)
    assert rows(out, "metrics", "time_ns", "metric", "member", "name", "value", "int_value", "uint_value") == [
        (1, 0, 0, "cycles", 2.0**64, None, 2**64 - 1),
        (1, 0, 1, "misses", 0.0, None, 0),
        (2, 0, 0, "cycles", 2.0**53, None, 2**53 + 1),
        (2, 0, 1, "misses", 0.0, None, 0),
        (3, 1, 2, "balance", -(2.0**63), -(2**63), None),
        (4, 2, 3, "power", -math.inf, None, None),
    ]
    assert rows(out, "metric_members", "member", "name", "exponent")[:2] == [(0, "cycles", -6), (1, "misses", -6)]


@pytest.mark.parametrize("ticks_per_second", [1, 1000, 10**9, 2_445_410_000, 10**12 + 39])
def test_times_are_right_to_a_nanosecond_after_years(ticks_per_second, tmp_path):
    origin, span = 6_127_384_835_033_798, min(ticks_per_second * 10**8, 2**62)
    ticks = [origin - 5, *(origin + span * step // 997 + step for step in range(998))]
    archive = Archive(ticks_per_second, origin)
    thread = archive.location()
    for tick in ticks:
        thread.mpi_collective_begin(tick)
    times = rows(tables_of(archive, tmp_path), "mpi_collective_begin", "event", "time_ns")
    for (_, time), tick in zip(times, ticks, strict=True):
        assert abs(time - Fraction((tick - origin) * 10**9, ticks_per_second)) <= 1


def test_corrected_times_are_those_of_libotf2_to_the_tick(tmp_path):
    far = 45_000_000_000_000_001  # Beyond what a double holds exactly.
    archive = Archive(global_offset=far)
    thread = archive.location()
    for time, offset in ((1000, far), (70_001, far + 12_345), (900_000, far - 777)):
        thread.clock_offset(time, offset)
    for time in range(0, 1_000_000, 997):
        thread.mpi_collective_begin(time)
    out = tables_of(archive, tmp_path)
    expected = [event[2] - far for event in read_back(tmp_path / "trace/traces.otf2").locations[0].events]
    assert [time for _, time in rows(out, "mpi_collective_begin", "event", "time_ns")] == expected


@pytest.mark.parametrize("file_format", ["parquet", "arrow"])
def test_five_tables_are_written_even_without_rows(file_format, tmp_path):
    out = tables_of(Archive(), tmp_path, "--format", file_format)
    always = ["anomalies", "calls", "locations", "metrics", "regions"]
    assert set(always) <= set(table_names(out))
    assert [read_table(out, name).num_rows for name in always] == [0] * 5
