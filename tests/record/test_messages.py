"""Point-to-point messages: the cases of programs/messages.c, on two ranks."""

from collections import Counter

import pytest

from support.recordings import MPIS, Recording, quoted, record

EXPECTED = {
    "blocking": [
        ["Send: send to 1 tag 1 bytes 12", "Ssend: send to 1 tag 2 bytes 0", "Bsend: send to 1 tag 3 bytes 16"],
        ["Recv: recv from 0 tag 1 bytes 12", "Recv: recv from 0 tag 2 bytes 0", "Recv: recv from 0 tag 3 bytes 16"],
    ],
    "wildcards": [
        ["Recv: recv from 1 tag 41 bytes 20", "Irecv: irecv_request (a)", "Wait: irecv from 1 tag 42 bytes 24 (a)"],
        ["Send: send to 0 tag 41 bytes 20", "Send: send to 0 tag 42 bytes 24"],
    ],
    "waits": [
        [f"Send: send to 1 tag {tag} bytes {4 * tag}" for tag in (1, 2, 3, 4)],
        [
            "Irecv: irecv_request (a)",
            "Irecv: irecv_request (b)",
            "Waitall: irecv from 0 tag 1 bytes 4 (a)",
            "Waitall: irecv from 0 tag 2 bytes 8 (b)",
            "Irecv: irecv_request (c)",
            "Waitany: irecv from 0 tag 3 bytes 12 (c)",
            "Irecv: irecv_request (d)",
            "Waitsome: irecv from 0 tag 4 bytes 16 (d)",
        ],
    ],
    "tests": [
        ["Recv: recv from 1 tag 9 bytes 0", *(f"Send: send to 1 tag {tag} bytes {4 * tag}" for tag in range(1, 6))],
        [
            "Irecv: irecv_request (a)",
            "Send: send to 0 tag 9 bytes 0",
            "Test: irecv from 0 tag 1 bytes 4 (a)",
            "Irecv: irecv_request (b)",
            "Irecv: irecv_request (c)",
            "Testall: irecv from 0 tag 2 bytes 8 (b)",
            "Testall: irecv from 0 tag 3 bytes 12 (c)",
            "Irecv: irecv_request (d)",
            "Testany: irecv from 0 tag 4 bytes 16 (d)",
            "Irecv: irecv_request (e)",
            "Testsome: irecv from 0 tag 5 bytes 20 (e)",
        ],
    ],
    "shared_handle": [
        [
            "Isend: isend to 1 tag 0 bytes 4 (a)",
            "Isend: isend to 1 tag 1 bytes 4 (b)",
            "Isend: isend to 1 tag 2 bytes 4 (c)",
            "Wait: isend_complete (b)",
            "Waitall: isend_complete (a)",
            "Waitall: isend_complete (c)",
        ],
        [f"Recv: recv from 0 tag {tag} bytes 4" for tag in range(3)],
    ],
    "persistent": [
        [
            "Start: isend to 1 tag 8 bytes 28 (a)",
            "Wait: isend_complete (a)",
            "Startall: isend to 1 tag 8 bytes 28 (b)",
            "Waitall: isend_complete (b)",
        ],
        [
            "Start: irecv_request (a)",
            "Wait: irecv from 0 tag 8 bytes 28 (a)",
            "Startall: irecv_request (b)",
            "Waitall: irecv from 0 tag 8 bytes 28 (b)",
        ],
    ],
    "cancelled_and_freed": [
        ["Isend: isend to 1 tag 5 bytes 4 (a)", "Request_free: isend_complete (a)"],
        ["Irecv: irecv_request (a)", "Wait: request_cancelled (a)", "Recv: recv from 0 tag 5 bytes 4"],
    ],
    "matched_probes": [
        ["Send: send to 1 tag 1 bytes 8", "Send: send to 1 tag 2 bytes 12"],
        [
            "Mprobe: irecv_request (a)",
            "Mrecv: irecv from 0 tag 1 bytes 8 (a)",
            "Improbe: irecv_request (b)",
            "Wait: irecv from 0 tag 2 bytes 12 (b)",
        ],
    ],
    "sendrecv": [
        [
            "Sendrecv: send to 1 tag 0 bytes 4",
            "Sendrecv: recv from 1 tag 1 bytes 8",
            "Sendrecv_replace: send to 1 tag 6 bytes 12",
        ],
        [
            "Sendrecv: send to 0 tag 1 bytes 8",
            "Sendrecv: recv from 0 tag 0 bytes 4",
            "Sendrecv_replace: recv from 0 tag 6 bytes 12",
        ],
    ],
    "proc_null": [[], []],
    "derived_type": [
        ["Send: send to 1 tag 1 bytes 48"],
        ["Irecv: irecv_request (a)", "Wait: irecv from 0 tag 1 bytes 48 (a)"],
    ],
    "failed_calls": [[], []],
}


@pytest.fixture(scope="module", params=MPIS)
def mpi(request):
    return request.param


@pytest.fixture(scope="module")
def trace(mpi, tmp_path_factory):
    folder = tmp_path_factory.mktemp("messages")
    # Folded, or a rank that waits for a core would write a million polls.
    record(mpi, 2, folder, f"{mpi}/messages", flags=["--fold-polls"])
    return Recording(folder)


@pytest.mark.parametrize("case", EXPECTED)
def test_messages(trace, case):
    assert trace.calls(0, case)
    assert [trace.traffic(rank, case) for rank in (0, 1)] == EXPECTED[case]


def test_a_failed_collective_leaves_no_begin(trace):
    assert not trace.select("MPI_COLLECTIVE_BEGIN", case="failed_calls")


def test_a_blocking_probe_names_its_message(trace):
    [probe] = trace.select("PARAMETER_UINT64", case="matched_probes")
    assert (probe.stack[-1], quoted(probe["Parameter"]), probe["Value"]) == ("MPI_Probe", "mpi_probe", "1")
    assert probe.attributes == {"probe_sender": 0, "probe_communicator": "MPI_COMM_WORLD"}


def test_the_forms_of_mpi_4(trace, mpi):
    if mpi == "openmpi":
        pytest.skip("Open MPI 4 implements MPI 3.1")
    assert trace.traffic(1, "mpi_4") == [
        "Recv_c: recv from 0 tag 1 bytes 8",
        "Isendrecv: send to 0 tag 2 bytes 12",
        "Isendrecv: irecv_request (a)",
        "Wait: irecv from 0 tag 2 bytes 12 (a)",
    ]


@pytest.mark.parametrize("rank", [0, 1])
def test_every_request_ends_once(trace, rank):
    started = [event["Request"] for event in trace.select("MPI_ISEND", "MPI_IRECV_REQUEST", rank=rank)]
    ends = trace.select("MPI_ISEND_COMPLETE", "MPI_IRECV", "MPI_REQUEST_CANCELLED", rank=rank)
    assert len(set(started)) == len(started) > 200
    assert sorted(event["Request"] for event in ends) == sorted(started)


def test_each_thread_is_a_location(trace):
    names = [quoted(fields["Name"]) for _, fields in trace.defined("LOCATION")]
    assert names == ["Master thread", "Thread 1", "Thread 2", "Thread 3"] * 2
    received = Counter((e.location, e["Tag"], e["Length"]) for e in trace.select("MPI_IRECV", rank=1) if e.location > 1)
    assert len({location for location, _, _ in received}) == 3
    assert {key[1:]: n for key, n in received.items()} == {("0", "4"): 20, ("1", "8"): 20, ("2", "12"): 20}


def test_a_request_is_completed_by_another_thread(trace):
    assert trace.traffic(0, "threads")[3:] == [
        "Waitall: irecv from 1 tag 10 bytes 4 (a)",
        "Waitall: irecv from 1 tag 11 bytes 4 (b)",
        "Waitall: irecv from 1 tag 12 bytes 4 (c)",
    ]
