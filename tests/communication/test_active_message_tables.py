"""The tables of active messages, and `otfmill comm --level async`, on a trace that libotf2 wrote."""

import pandas
import pytest

from support.archives import Archive
from support.busy_specimen import active_message_attributes as attributes
from support.mpi_calls import analyse, converted, rows_of
from support.programs import otfmill

LARGE_ID = 2**53 - 1


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    archive = Archive()
    first, second, third = archive.ranks(3)
    names = ("issued", "forwarded", "flushed")
    parameters = {name: archive.define("parameter", f"active_message.{name}", "uint64") for name in names}

    def note(location, time, name, value, **values):
        location.parameter_unsigned_int(time, parameters[name], value, attributes=attributes(archive, **values))

    def begin(location, time, region, **values):
        location.enter(time, region, attributes=attributes(archive, **values))

    note(first, 10, "issued", 1, handler="visit", bytes=16, destination=2)
    note(first, 11, "issued", 3, handler="stop", bytes=4)
    note(first, 12, "issued", 4, handler="visit", bytes=32, destination=1)
    note(first, 13, "flushed", 52, destination=1, messages=3)
    begin(first, 14, "active_message.barrier", sent=3, handled=0, pending_bytes=7)
    begin(first, 70, "visit", id=LARGE_ID)
    first.leave(75, "visit")
    first.leave(90, "active_message.barrier", attributes=attributes(archive, sent=3, handled=1, pending_bytes=0))

    note(second, 20, "forwarded", 1, next=2)
    begin(second, 21, "stop", id=3)
    second.leave(23, "stop")
    begin(second, 24, "stop", id=9)
    second.leave(25, "stop")
    begin(second, 26, "active_message.barrier", sent=0, handled=2, pending_bytes=0)

    begin(third, 40, "visit", id=1)
    third.leaf("visit", 41, 42)
    note(third, 50, "issued", LARGE_ID, handler="visit", bytes=8, destination=0, parent=1)
    third.leave(60, "visit")
    begin(third, 61, "stop", id=3)
    return archive.write(tmp_path_factory.mktemp("active") / "trace")


def test_each_run_of_a_handler_is_joined_with_its_issue(trace, tmp_path):
    table, errors = converted("active_messages", trace, tmp_path / "out")
    assert rows_of(table, "id parent handler origin destination bytes sent_ns start_ns end_ns hops") == [
        (1, None, "visit", 0, 2, 16, 10, 40, 60, 1),
        (3, None, "stop", 0, 1, 4, 11, 21, 23, 0),
        (3, None, "stop", 0, 2, 4, 11, 61, None, 0),
        (4, None, "visit", 0, 1, 32, 12, None, None, 0),
        (9, None, "stop", None, 1, None, None, 24, 25, 0),
        (LARGE_ID, 1, "visit", 2, 0, 8, 50, 70, 75, 0),
    ]
    assert "1 active message never handled" in errors and "1 handler run without an issue" in errors


def test_hops_flushes_and_barriers(trace, tmp_path):
    otfmill("convert", trace, "-o", tmp_path / "out", "--tables", "hops,flushes,barriers")

    def read(table, columns):
        return rows_of(pandas.read_parquet(tmp_path / "out" / table), columns)

    assert read("hops", "id location next time_ns") == [(1, 1, 2, 20)]
    assert read("flushes", "location destination messages bytes time_ns") == [(0, 1, 3, 52, 13)]
    counts = "sent_at_start handled_at_start pending_bytes_at_start sent handled pending_bytes"
    assert read("barriers", "location start_ns end_ns " + counts) == [
        (0, 14, 90, 3, 0, 7, 3, 1, 0),
        (1, 26, None, 0, 2, 0, None, None, None),
    ]


def test_a_selection_keeps_both_ends_of_what_it_touches(trace, tmp_path):
    table, _ = converted("active_messages", trace, tmp_path / "out", "--ranks", "2", "--from", "62ns")
    assert rows_of(table, "id sent_ns start_ns") == [(LARGE_ID, 50, 70)]


def test_the_matrix_runs_from_origin_to_destination(trace):
    table, _ = analyse("comm", trace, "--level", "async")
    assert rows_of(table, "sender receiver messages bytes") == [(0, 1, 2, 36), (0, 2, 2, 20), (2, 0, 1, 8)]


def test_latency_by_handler(trace):
    table, _ = analyse("comm", trace, "--level", "async", "--by", "handler")
    latencies = " ".join(f"{name}_latency_ns" for name in ("min", "median", "mean", "p99", "max"))
    assert rows_of(table, "handler messages handled bytes run_ns " + latencies) == [
        ("visit", 3, 2, 56, 25, 20, 20, 25, 30, 30),
        ("stop", 2, 2, 8, 2, 10, 10, 30, 50, 50),
    ]
