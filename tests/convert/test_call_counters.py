"""The table `call_counters`, and the manual's recipes."""

import json
import re
from collections import Counter

import duckdb
import pytest

from support import mpi_calls as mpi
from support.archives import Archive
from support.compare import reference
from support.handmade import write_by_hand
from support.programs import ROOT, mpirun, otfmill
from support.tables import convert, rows, table_names
from support.traces import make_trace, real_trace

COLUMNS = ["location", "call", "name", "inclusive", "self"]


def counter(archive, *names, **declared):
    usual = {"type": "uint64", "mode": "accumulated_start", "occurrence": "synchronous_strict"}
    return archive.metric(*names, **usual | declared)


def counters_in(trace, folder, *options):
    return rows(convert(trace, folder, "--tables", "call_counters", *options), "call_counters", *COLUMNS)


def record(thread, metric, *events):
    """Each event is its kind, time and region, and the readings that are taken with it."""
    for kind, time, region, *readings in events:
        if readings:
            thread.sample(time, metric, *readings)
        thread.event(kind, time, region)


@pytest.fixture(params=[64, 100, 4096])
def write(request, tmp_path):
    return lambda archive: write_by_hand(archive, tmp_path / "trace", event_chunk_bytes=request.param)


@pytest.fixture
def nested(write):
    """The Enters are the events 2, 4, 6 and 12. A double could not tell these readings of `cycles` apart."""
    archive = Archive()
    base = 2**63
    record(
        archive.location(),
        counter(archive, "cycles", "misses"),
        ("enter", 0, "main", base, 0),
        ("enter", 10, "solve", base + 1, 1),
        ("enter", 20, "solve", base + 11, 1),
        ("leave", 30, "solve", base + 111, 4),
        ("leave", 30, "solve", base + 113, 4),
        ("enter", 50, "write", base + 117, 5),
        ("leave", 60, "write", base + 124, 5),
        ("leave", 70, "main", base + 125, 9),
    )
    return write(archive)


NESTED = [
    (0, 2, "cycles", 125, 6),
    (0, 2, "misses", 9, 6),
    (0, 4, "cycles", 112, 12),
    (0, 4, "misses", 3, 0),
    (0, 6, "cycles", 100, 100),
    (0, 6, "misses", 3, 3),
    (0, 12, "cycles", 7, 7),
    (0, 12, "misses", 0, 0),
]


@pytest.mark.threads
def test_each_call_has_its_increases(nested, tmp_path):
    assert counters_in(nested, tmp_path / "out", "-j3") == NESTED
    assert "call_counters" not in table_names(convert(nested, tmp_path / "default"))


def test_on_several_mpi_ranks(nested, tmp_path):
    mpirun(3, "otfmill-mpi", "convert", nested, "-o", tmp_path / "out", "--tables", "call_counters")
    assert rows(tmp_path / "out", "call_counters", *COLUMNS) == NESTED


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        (["--from", "55ns", "--to", "56ns"], [0, 1, 6, 7]),
        (["--exclude-region", "solve"], [0, 1, 6, 7]),
        (["--metric", "misses"], [1, 3, 5, 7]),
    ],
)
def test_a_selection_changes_no_row(nested, options, kept, tmp_path):
    assert counters_in(nested, tmp_path / "out", *options) == [NESTED[index] for index in kept]


def test_a_call_without_both_readings_has_no_row(write, tmp_path):
    archive = Archive()
    thread = archive.location()
    thread.sample(0, archive.metric("sensor", mode="accumulated_start"), 5)
    record(
        thread,
        counter(archive, "seconds", type="double"),
        ("enter", 0, "never ends", 0),
        ("enter", 10, "failed", 1),
        ("leave", 20, "failed", float("nan")),
        ("enter", 30, "unread"),
        ("leave", 40, "unread", 4),
        ("enter", 50, "sound", 5),
        ("leave", 60, "sound", 5.5),
    )
    assert counters_in(write(archive), tmp_path / "out") == [(0, 12, "seconds", 0.5, 0.5)]


def test_calls_that_overlap_and_readings_that_are_increases(write, tmp_path):
    archive = Archive()
    record(
        archive.location(),
        counter(archive, "bytes", mode="accumulated_last"),
        ("enter", 0, "first", 1000),
        ("enter", 10, "second", 1),
        ("leave", 20, "first", 10),
        ("leave", 30, "second", 100),
    )
    assert counters_in(write(archive), tmp_path / "out") == [(0, 2, "bytes", 11, 1), (0, 4, "bytes", 110, 110)]


@pytest.mark.threads
@pytest.mark.parametrize("name", ["scorep7.1-pingpong-papi", "counters"])
def test_they_are_the_differences_that_libotf2_reads_and_add_up_to_the_profile(name, tmp_path):
    trace = make_trace(name, "100e3", tmp_path / "trace") if name == "counters" else real_trace(name)
    found = counters_in(trace, tmp_path / "out", "-j4")
    calls = {
        row[:2]: row[2:]
        for row in rows(convert(trace, tmp_path / "calls"), "calls", "location", "event", "name", "start_ns", "end_ns")
    }
    samples = reference(trace, tmp_path / "reference")[1]
    readings = dict(zip(zip(samples.location, samples.name, samples.time_ns, strict=True), samples.value, strict=True))
    own = Counter()
    for location, call, member, inclusive, self in found:
        region, start, end = calls[location, call]
        assert inclusive == readings[location, member, end] - readings[location, member, start]
        own[region, member] += self
    members = {row[2] for row in found}
    assert len(found) == len(calls) * len(members) > 0
    profile = json.loads(otfmill("profile", trace, "--format", "json").stdout)
    assert own == {(row["name"], member): row[f"{member}_self"] for row in profile for member in members}


def test_the_recipes_of_the_manual(tmp_path, monkeypatch):
    archive = Archive()
    first, second = archive.ranks(2)
    papi = counter(archive, "PAPI_TOT_INS", "PAPI_TOT_CYC")
    record(first, papi, ("enter", 0, "solve", 0, 0), ("enter", 10, "halo", 30, 10))
    # The second and the third send have the same time, but not the same caller.
    mpi.send(first, 11, 40, to=1, size=100)
    mpi.send(first, 40, 40, to=1, size=300)
    record(first, papi, ("leave", 40, "halo", 45, 40))
    mpi.send(first, 40, 45, to=1, size=7)
    record(first, papi, ("leave", 50, "solve", 55, 50))
    with second.call("solve", 0, 50):
        for start, end in ((2, 20), (20, 41), (41, 46)):
            mpi.receive(second, start, end, source=0)
    mpi.collective(second, "barrier", 60, 70)
    recipes = (ROOT / "docs/tables.md").read_text().split("## Recipes")[1].split("<!--")[0]
    tables = re.search(r"--tables ([\w,]+)", recipes)[1]
    monkeypatch.chdir(convert(archive.write(tmp_path / "trace"), tmp_path / "out", "--tables", tables))
    assert [duckdb.sql(query).fetchall() for query in re.findall(r"```sql\n(.*?)```", recipes, re.DOTALL)] == [
        [("halo", 2, 400, 300), ("solve", 1, 7, 7)],
        [
            ("solve", "MPI_Recv", 3, 44),
            ("solve", "halo", 1, 30),
            ("halo", "MPI_Send", 2, 29),
            ("solve", "MPI_Send", 1, 5),
        ],
        [(0, 34), (1, 44)],
        [(1, 0, 20, 20), (1, 0, 2, 9)],
        [("halo", 0.5), ("solve", 2)],
    ]
