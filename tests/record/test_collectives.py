"""Collective operations and communicators: the cases of programs/collectives.c, on three ranks.

`8/24` means that the rank put in 8 bytes and got out 24.
"""

import re

import pytest

from support.recordings import MPIS, Recording, quoted, record

# For each call: the record, and the bytes of ranks 0, 1 and 2.
VOLUMES = {
    "rooted": [
        ("Barrier: barrier", "0/0", "0/0", "0/0"),
        ("Bcast: bcast root 1", "0/20", "20/0", "0/20"),
        ("Reduce: reduce root 2", "8/0", "8/0", "8/8"),
        ("Gather: gather root 0", "8/24", "8/0", "8/0"),
        ("Gatherv: gatherv root 0", "4/24", "8/0", "12/0"),
        ("Scatter: scatter root 0", "24/8", "0/8", "0/8"),
        ("Scatterv: scatterv root 0", "24/4", "0/8", "0/12"),
    ],
    "all_to_all": [
        ("Allreduce: allreduce", "12/12", "12/12", "12/12"),
        ("Allgather: allgather", "8/24", "8/24", "8/24"),
        ("Allgatherv: allgatherv", "4/24", "8/24", "12/24"),
        ("Alltoall: alltoall", "24/24", "24/24", "24/24"),
        ("Alltoallv: alltoallv", "24/12", "24/24", "24/36"),
        ("Alltoallw: alltoallw", "13/3", "13/12", "13/24"),
        ("Reduce_scatter: reduce_scatter", "24/4", "24/8", "24/12"),
        ("Reduce_scatter_block: reduce_scatter_block", "24/8", "24/8", "24/8"),
        ("Scan: scan", "4/4", "4/4", "4/4"),
        ("Exscan: exscan", "4/0", "4/4", "4/4"),
    ],
    "in_place": [
        ("Allreduce: allreduce", "4/4", "4/4", "4/4"),
        ("Allgatherv: allgatherv", "4/24", "8/24", "12/24"),
        ("Alltoall: alltoall", "24/24", "24/24", "24/24"),
        ("Gather: gather root 1", "8/0", "8/24", "8/0"),
        ("Scatter: scatter root 1", "0/8", "24/8", "0/8"),
    ],
}


@pytest.fixture(scope="module", params=MPIS)
def trace(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("collectives")
    record(request.param, 3, folder, f"{request.param}/collectives")
    return Recording(folder)


def without_creation(lines):
    return [line for line in lines if "_handle" not in line and not line.startswith("Comm_idup")]


@pytest.mark.parametrize("case", VOLUMES)
def test_volumes(trace, case):
    for rank in range(3):
        assert trace.traffic(rank, case) == [f"{call} {volumes[rank]}" for call, *volumes in VOLUMES[case]]


def test_every_end_has_its_begin(trace):
    for rank in range(3):
        kinds = [event.kind for event in trace.select("MPI_COLLECTIVE_BEGIN", "MPI_COLLECTIVE_END", rank=rank)]
        assert kinds == ["MPI_COLLECTIVE_BEGIN", "MPI_COLLECTIVE_END"] * (len(kinds) // 2)


def test_nonblocking(trace):
    assert trace.traffic(2, "nonblocking") == [
        "Ibarrier: request (a)",
        "Ibcast: request (b)",
        "Iallreduce: request (c)",
        "Waitall: barrier 0/0 (a)",
        "Waitall: bcast root 2 20/0 (b)",
        "Waitall: allreduce 12/12 (c)",
    ]


@pytest.mark.parametrize("trace", ["mpich"], indirect=True)
def test_persistent(trace):
    """Open MPI 4 does not have them."""
    assert trace.traffic(2, "persistent") == [
        "Start: request (a)",
        "Wait: allreduce on [MPI_COMM_WORLD, persistent collective 1] 8/8 (a)",
    ]


def test_neighbourhoods(trace):
    volumes = [("8/8", "4/8", "24/0"), ("8/16", "16/16", "0/12"), ("8/8", "12/8", "0/12")]
    sources = [(["1"], []), (["0", "2"], ["0"]), (["1"], ["0"])]
    groups = {int(line.split()[1]): re.findall(r'(\d+) \("Master', line) for line, _ in trace.defined("GROUP")}
    for rank in range(3):
        assert without_creation(trace.traffic(rank, "neighbourhoods")) == [
            f"Neighbor_allgather: allgather on [line] {volumes[rank][0]}",
            f"Neighbor_alltoallv: alltoallv on [line] {volumes[rank][1]}",
            "Ineighbor_alltoall: request (a)",
            f"Wait: alltoall on [star] {volumes[rank][2]} (a)",
        ]
        in_line, in_star = sources[rank]
        ends = [e for e in trace.select(rank=rank, case="neighbourhoods") if e.attributes]
        assert [groups[end.attribute_ids["neighbour_sources"]] for end in ends] == [in_line, in_line, in_star]


def test_communicators_are_made_and_freed_in_collectives(trace):
    for rank in range(3):
        made, freed = (trace.select(kind, rank=rank) for kind in ("COMM_CREATE", "COMM_DESTROY"))
        assert len(made) == [10, 11, 10][rank]
        assert sorted(event["Communicator"] for event in made) == sorted(event["Communicator"] for event in freed)
    kinds = [e.kind for e in trace.select(rank=0, case="intercommunicator") if "MPI_Intercomm_create" in e.stack]
    assert kinds == ["ENTER", "MPI_COLLECTIVE_BEGIN", "COMM_CREATE", "MPI_COLLECTIVE_END", "LEAVE"]
    assert "Comm_free: destroy_handle on [inter] 0/0" in trace.traffic(0, "intercommunicator")


def test_communicators(trace):
    """Only the sender names a communicator, so a receiver that shows the name has the same one."""
    routes = [
        ("even, reversed", 2, 0),
        ("odd", 1, 1),
        ("without 0", 1, 2),
        ("idup", 0, 2),
        ("dup", 0, 2),
        ("group", 1, 0),
        ("ring", 0, 2),
    ]
    for rank in range(3):
        expected = []
        for name, sender, receiver in [*routes, ("MPI_COMM_SELF", rank, rank)]:
            expected += [f"Sendrecv: send to {receiver} on [{name}] tag 0 bytes 4"] * (rank == sender)
            expected += [f"Sendrecv: recv from {sender} on [{name}] tag 0 bytes 4"] * (rank == receiver)
        assert without_creation(trace.traffic(rank, "communicators")) == expected


def test_an_intercommunicator(trace):
    assert [without_creation(trace.traffic(rank, "intercommunicator")) for rank in range(3)] == [
        ["Bcast: bcast root this_group on [inter] 0/0", "Allgather: allgather on [inter] 4/4"],
        [
            "Send: send to 2 on [inter] tag 3 bytes 8",
            "Bcast: bcast root self on [inter] 16/0",
            "Allgather: allgather on [inter] 4/4",
            "Sendrecv: recv from 2 on [merged] tag 0 bytes 4",
        ],
        [
            "Recv: recv from 1 on [inter] tag 3 bytes 8",
            "Bcast: bcast root 1 on [inter] 0/16",
            "Allgather: allgather on [inter] 4/8",
            "Sendrecv: send to 1 on [merged] tag 0 bytes 4",
        ],
    ]


def test_each_communicator_is_defined_once(trace):
    parents = [(quoted(fields["Name"]), fields["Parent"].split(" <")[0]) for _, fields in trace.defined("COMM")]
    of_world = ["even, reversed", "odd", "without 0", "idup", "dup", "group", "ring", "", "", "line", "star"]
    expected = [("MPI_COMM_WORLD", "UNDEFINED"), ("MPI_COMM_SELF", "UNDEFINED"), ("merged", '"inter"')]
    parents = [(name, parent) for name, parent in parents if "persistent" not in name]
    assert sorted(parents) == sorted(expected + [(name, '"MPI_COMM_WORLD"') for name in of_world])
    assert len(trace.defined("INTER_COMM")) == 1


def test_regions_have_roles(trace):
    roles = {fields["Name"].split('"')[1]: fields["Role"] for _, fields in trace.defined("REGION")}
    expected = {
        "MPI_Barrier": "BARRIER",
        "MPI_Ibcast": "COLL_ONE2ALL",
        "MPI_Gatherv": "COLL_ALL2ONE",
        "MPI_Alltoall": "COLL_ALL2ALL",
        "MPI_Scan": "COLL_OTHER",
        "MPI_Send": "POINT2POINT",
        "MPI_Comm_rank": "FUNCTION",
        "rooted": "CODE",
    }
    assert {name: roles[name] for name in expected} == expected
