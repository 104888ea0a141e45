"""Recording active messages: the example, switches of level, sampling and the adapter."""

import re
from collections import Counter, deque

import pandas
import pytest

from support.programs import otfmill
from support.recordings import MPIS, Recording, quoted, record

EXAMPLE = "examples/active_messages"
TABLES = ["active_messages", "hops", "flushes", "barriers"]


def tables_of(folder):
    otfmill("convert", folder / "trace", "-o", folder / "tables", "--tables", ",".join(TABLES))
    return {name: pandas.read_parquet(folder / "tables" / name) for name in TABLES}


def run_example(folder, *flags, **options):
    """The program's output, and its own counts by rank."""
    output = record("openmpi", 4, folder / "trace", EXAMPLE, flags=flags, **options).stdout
    rows = [dict(re.findall(r"(\w+) (\d+)", line)) for line in output.splitlines()[1:]]
    return output, pandas.DataFrame(rows).astype(int).set_index("rank")


def marks(trace, name):
    return [
        event for event in trace.select("PARAMETER_UINT64") if quoted(event["Parameter"]) == f"active_message.{name}"
    ]


def handler_runs(trace):
    return [event for event in trace.select("ENTER") if "active_message.id" in event.attributes]


def assert_routed(messages, hops):
    """On the grid of 2 by 2, only a message to the opposite corner has a hop: the other rank of its origin's row."""
    crossing = messages[messages.origin + messages.destination == 3]
    assert list(messages.hops) == list((messages.origin + messages.destination == 3).astype(int))
    joined = crossing.merge(hops, on="id", validate="one_to_one")
    assert len(joined) == len(hops) == len(crossing) > 0
    assert list(joined.location) == [origin ^ 1 for origin in joined.origin]
    assert list(joined.next) == list(joined.destination)
    assert ((joined.sent_ns <= joined.time_ns) & (joined.time_ns <= joined.start_ns)).all()


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    return folder, *run_example(folder)


@pytest.fixture(scope="module")
def tables(example):
    return tables_of(example[0])


def test_the_search_is_right(example):
    distances = {0: 0}
    queue = deque([0])
    while queue:
        vertex = queue.popleft()
        for other in (vertex + 1, 3 * vertex + 2, 5 * vertex + 3, vertex * vertex + 7):
            if other % 1000 not in distances:
                distances[other % 1000] = distances[vertex] + 1
                queue.append(other % 1000)
    assert example[1].startswith(f"sum of distances: {sum(distances.values())}\n")


def test_other_tools_see_every_message_and_undisturbed_mpi(example):
    folder, _, counts = example
    trace = Recording(folder / "trace")
    issued = sorted(int(event["Value"]) for event in marks(trace, "issued"))
    assert issued == sorted(event.attributes["active_message.id"] for event in handler_runs(trace))
    assert len(set(issued)) == counts.sent.sum() > 4000
    assert 0 < issued[0] <= issued[-1] < 2**53
    assert len(trace.select("MPI_ISEND")) == len(trace.select("MPI_IRECV")) == counts.flushes.sum()


def test_every_message_is_handled_once_after_it_was_sent(tables):
    messages = tables["active_messages"]
    assert messages.id.is_unique
    assert ((messages.sent_ns <= messages.start_ns) & (messages.start_ns <= messages.end_ns)).all()
    assert (set(messages.handler), set(messages.bytes)) == ({"visit"}, {8})


def test_a_message_knows_the_handler_that_sent_it(tables):
    messages = tables["active_messages"]
    children = messages.merge(messages, left_on="parent", right_on="id", suffixes=("", "_parent"))
    assert len(children) == len(messages) - 1
    assert (children.origin == children.destination_parent).all()
    assert children.sent_ns.between(children.start_ns_parent, children.end_ns_parent).all()


def test_routes_follow_the_rule(tables):
    assert_routed(tables["active_messages"], tables["hops"])


def test_counts_equal_the_runtimes_own(example, tables):
    counts = example[2]
    assert Counter(tables["active_messages"].origin) == dict(counts.sent)
    assert Counter(tables["active_messages"].destination) == dict(counts.handled)
    assert Counter(tables["hops"].location) == dict(counts.forwarded)
    assert Counter(tables["flushes"].location) == dict(counts.flushes)
    assert tables["flushes"].messages.sum() == counts.sent.sum() + counts.forwarded.sum()
    assert len(tables["barriers"]) == 4


def test_a_sampled_message_is_followed_all_the_way(tmp_path):
    _, counts = run_example(tmp_path, "--sample", "10", env={"OTFMILL_TRACE": "async,hops"})
    assert not [name for name in Recording(tmp_path / "trace").calls(0) if name.startswith("MPI_")]
    tables = tables_of(tmp_path)
    messages = tables["active_messages"]
    for rank, sampled in Counter(messages.origin).items():
        assert abs(sampled - counts.sent[rank] / 10) <= 1
    assert messages.start_ns.notna().all()
    assert_routed(messages, tables["hops"])


def test_mpi_alone(tmp_path):
    run_example(tmp_path, "--trace", "mpi")
    trace = Recording(tmp_path / "trace")
    assert trace.select("MPI_ISEND")
    assert not trace.select("PARAMETER_UINT64")
    assert {name for name in trace.calls(0) if not name.startswith("MPI_")} == {"search"}


def test_levels_are_switched_during_the_run(tmp_path):
    record("openmpi", 4, tmp_path, "levels")
    trace = Recording(tmp_path)
    issues = {int(event["Value"]): event.attributes["active_message.handler"] for event in marks(trace, "issued")}
    assert Counter(issues.values()) == {"all": 10, "handled while off": 10, "without hops": 10, "switches off": 4}
    assert Counter(event.region for event in handler_runs(trace)) == {"all": 10, "without hops": 10, "switches off": 4}
    assert Counter(issues.get(int(event["Value"])) for event in marks(trace, "forwarded")) == {"all": 10, None: 10}
    assert not any(trace.open_calls.values())


@pytest.mark.parametrize("mpi", MPIS)
def test_the_adapter(mpi, tmp_path):
    assert record(mpi, 2, tmp_path, f"{mpi}/adapted").stdout.split() == ["3", "3"]
    trace = Recording(tmp_path)
    issues = marks(trace, "issued")
    ids = [int(event["Value"]) for event in issues]
    columns = [f"active_message.{name}" for name in ("handler", "bytes", "destination", "parent")]
    assert [(event.rank, *map(event.attributes.get, columns)) for event in issues] == [
        (0, "Bounce", 4, 1, None),
        (1, "Bounce", 4, 0, ids[0]),
        (0, "Bounce", 4, 1, ids[1]),
        (1, "Announce", 24, None, None),
    ]
    runs = [(event.rank, event.region, event.attributes["active_message.id"]) for event in handler_runs(trace)]
    bounces = [(1, "Bounce", ids[0]), (0, "Bounce", ids[1]), (1, "Bounce", ids[2])]
    assert runs == [*bounces, (0, "Announce", ids[3]), (1, "Announce", ids[3])]
    assert list(trace.select("LEAVE", rank=1, case="active_message.barrier")[-1].attributes.values()) == [2, 3, 0]
    assert all(event.attributes == {"internal": 1} for event in trace.select("ENTER", case="MPI_Allgather"))
