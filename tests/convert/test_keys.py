"""The keys that tie rows to their calls, against a plain replay of what otf2-print shows."""

import re
from types import SimpleNamespace

import pytest

from support.archives import SMALLEST_CHUNK
from support.handmade import write_by_hand
from support.programs import mpirun, run
from support.read_back import read_back
from support.replay import printed_events_by_location, replay
from support.tables import convert, read_table, rows, table_names
from support.traces import COMPLETE_TRACES, real_trace

TABLES = ["--tables", "default,messages"]
CALL_COLUMNS = ["event", "name", "depth", "start_ns", "end_ns", "self_ns", "parent", "end_event"]
# Python would take too long to write a larger trace again. Those have several chunks as they are.
MOST_EVENTS_TO_REWRITE = 25_000


def printed_ranks(anchor):
    """By location, the rank of its process or of the process that made its context."""
    text = run("otf2-print", "-G", anchor).stdout
    groups = dict(re.findall(r"^LOCATION +(\d+) .*Group: .*<(\d+)>$", text, flags=re.MULTILINE))
    creators = dict(re.findall(r"^LOCATION_GROUP +(\d+) .*Creator: .*<(\d+)>$", text, flags=re.MULTILINE))
    listed = re.search(r'Type: COMM_LOCATIONS, Paradigm: "?MPI\b.* Members?: (.*)', text)
    ranks = {
        groups[location]: rank for rank, location in enumerate(re.findall(r"<(\d+)>", listed[1] if listed else ""))
    }
    return {int(location): ranks.get(creators.get(group, group)) for location, group in groups.items()}


@pytest.fixture(scope="module", params=[*COMPLETE_TRACES, "lo2s1.2-rome"])
def trace(request):
    return real_trace(request.param)


@pytest.fixture(scope="module")
def replayed(trace):
    ranks = printed_ranks(trace)
    expected = SimpleNamespace(calls=[], call_of={}, others=0)
    for location, events in sorted(printed_events_by_location(trace).items()):
        calls, call_of = replay(events)
        expected.calls += [(location, *(getattr(call, c) for c in CALL_COLUMNS), ranks[location]) for call in calls]
        expected.call_of |= {(location, position): call for position, call in call_of.items()}
        expected.others += sum(event.kind not in ("enter", "leave") for event in events)
    return expected


def distinct(table, *columns):
    return list(zip(*table.group_by(columns).aggregate([]).select(columns).to_pydict().values(), strict=True))


def assert_keys(out, expected):
    assert rows(out, "calls", "location", *CALL_COLUMNS, "rank") == expected.calls
    keys, others = [], 0
    for name in table_names(out):
        table = read_table(out, name)
        if "call" in table.column_names:
            found = distinct(table, "location", "event", "call")
            keys += found
            others += len(found) * (name not in ("attribute_values", "calling_context_enter", "calling_context_leave"))
    for end in ("send", "receive"):
        keys += distinct(read_table(out, "messages"), f"{end}_location", f"{end}_event", f"{end}_call")
    assert others == expected.others
    assert [key for key in keys if expected.call_of[key[:2]] != key[2]] == []


@pytest.fixture(scope="module")
def in_many_chunks(trace, replayed, tmp_path_factory):
    if len(replayed.call_of) > MOST_EVENTS_TO_REWRITE:
        return trace
    archive = read_back(trace)
    archive.chunk_bytes, archive.creator = 4 * SMALLEST_CHUNK, "test"
    for location in archive.locations:
        location.definitions, location.mappings = [], []
    return write_by_hand(archive, tmp_path_factory.mktemp("chunks") / "trace", event_chunk_bytes=256)


def test_on_one_thread(trace, replayed, tmp_path):
    assert_keys(convert(trace, tmp_path / "out", *TABLES, "-j1"), replayed)


@pytest.mark.threads
def test_across_chunks_and_threads(in_many_chunks, replayed, tmp_path):
    assert_keys(convert(in_many_chunks, tmp_path / "out", *TABLES, "-j7"), replayed)


def test_across_mpi_ranks(in_many_chunks, replayed, tmp_path):
    # Ranks share locations only where they match no messages.
    mpirun(5, "otfmill-mpi", "convert", in_many_chunks, "-o", tmp_path / "out")
    mpirun(3, "otfmill-mpi", "convert", in_many_chunks, "-o", tmp_path / "matched", "--tables", "messages")
    (tmp_path / "matched/messages").rename(tmp_path / "out/messages")
    assert_keys(tmp_path / "out", replayed)
