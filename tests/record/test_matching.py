"""Any reader that matches by MPI's rule of order gets the right pairs: the cases of programs/matching.c.

Each message has a length of its own.
"""

from collections import defaultdict

import pytest

from support.recordings import MPIS, Recording, last_id, quoted, record

only_mpi_4 = pytest.mark.parametrize("trace", ["mpich"], indirect=True)


@pytest.fixture(scope="module", params=MPIS)
def trace(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("matching")
    record(request.param, 2, folder, f"{request.param}/matching")
    return Recording(folder)


def in_posting_order(trace, rank, case, *kinds):
    """A record that completes a request takes the place of that request."""
    requests = trace.select("MPI_IRECV_REQUEST", "NON_BLOCKING_COLLECTIVE_REQUEST", rank=rank, case=case)
    posted = {event["Request"]: event for event in requests}
    ends = trace.select(*kinds, rank=rank, case=case)
    completes = ("MPI_IRECV", "NON_BLOCKING_COLLECTIVE_COMPLETE")
    return sorted(ends, key=lambda e: trace.events.index(posted[e["Request"]] if e.kind in completes else e))


def matched_lengths(trace, case):
    channels = defaultdict(lambda: ([], []))
    for rank, kinds in enumerate([("MPI_SEND", "MPI_ISEND"), ("MPI_RECV", "MPI_IRECV")]):
        for event in in_posting_order(trace, rank, case, *kinds):
            channels[last_id(event["Communicator"]), event["Tag"]][rank].append(int(event["Length"]))
    return sorted(pair for sends, receives in channels.values() for pair in zip(sends, receives, strict=True))


def test_matched_probes(trace):
    assert matched_lengths(trace, "probes_in_another_order") == [(1, 1), (2, 2)]
    requests = trace.select("MPI_IRECV_REQUEST", case="probes_in_another_order")
    assert [(e.stack[-1], e.attributes) for e in requests] == [("MPI_Mprobe", {"matched_probe": 1})] * 2


def test_receives_posted_while_paused(trace):
    assert matched_lengths(trace, "posted_while_paused") == [(3, 3), (4, 4), (5, 5)]
    requests = trace.select("MPI_IRECV_REQUEST", case="posted_while_paused")
    assert [event.attributes for event in requests] == [{"posted_earlier": 1}] * 2


@only_mpi_4
def test_communicators_from_a_group(trace):
    assert matched_lengths(trace, "communicators_from_a_group") == [(6, 6), (7, 7)]


@only_mpi_4
def test_partitioned_messages(trace):
    assert matched_lengths(trace, "partitioned") == [(8, 8), (9, 9)]


@only_mpi_4
def test_persistent_collectives(trace):
    for rank in (0, 1):
        ends = trace.select("NON_BLOCKING_COLLECTIVE_COMPLETE", rank=rank, case="persistent_collectives")
        assert {quoted(event["Communicator"]): last_id(event["Root"]) for event in ends} == {
            "MPI_COMM_WORLD, persistent collective 1": 0,
            "MPI_COMM_WORLD, persistent collective 2": 1,
        }
