"""`otfmill waits`, on traces whose answers are worked out on paper."""

import pytest

from support.archives import Archive
from support.mpi_calls import (
    NO_ROOT,
    ROOT_IN_THIS_GROUP,
    ROOT_IS_SELF,
    analyse,
    collective,
    complete,
    envelope,
    post_receive,
    post_send,
    receive,
    rows_of,
    send,
)
from support.traces import real_trace


@pytest.fixture
def waits(tmp_path):
    def run(archive, *options):
        table, _ = analyse("waits", archive.write(tmp_path / "trace"), *options)
        return rows_of(table, "pattern location name count wait_ns peer")

    return run


def test_late_senders_add_up(waits):
    archive = Archive()
    first, second = archive.ranks(2)
    for receive_at, send_at in ((10, 40), (100, 105), (210, 200)):
        receive(first, receive_at, receive_at + 50, source=1)
        send(second, send_at, send_at + 1, to=0)
    assert waits(archive) == [("late_sender", 0, "MPI_Recv", 2, 30 + 5, 1)]


def test_a_wait_ends_with_its_call_even_if_the_clocks_put_the_send_later(waits):
    archive = Archive()
    first, second = archive.ranks(2)
    receive(first, 10, 30, source=1)
    send(second, 500, 501, to=0)
    assert waits(archive) == [("late_sender", 0, "MPI_Recv", 1, 20, 1)]


def test_in_a_waitall_only_the_longest_counts(waits):
    archive = Archive()
    ranks = archive.ranks(4)
    post_receive(ranks[0], 0, 1, request=1)
    post_receive(ranks[0], 2, 3, request=2)
    post_send(ranks[0], 4, 5, to=3, request=3)
    complete(ranks[0], 10, 100, {1: 1, 2: 2}, sends=[3])
    send(ranks[1], 70, 71, to=0)
    send(ranks[2], 40, 41, to=0)
    receive(ranks[3], 50, 60, source=0)
    assert waits(archive) == [("late_sender", 0, "MPI_Waitall", 1, 60, 1)]


@pytest.mark.parametrize("name", ["MPI_Test", "MPI_Testall", "mpi_testany_"])
def test_a_test_never_waits(waits, name):
    archive = Archive()
    first, second = archive.ranks(2)
    post_receive(first, 0, 1, request=1)
    complete(first, 10, 50, {1: 1}, name=name)
    send(second, 40, 41, to=0)
    assert waits(archive) == []


def test_a_receiver_is_late_only_while_the_send_has_not_returned(waits):
    archive = Archive()
    first, second = archive.ranks(2)
    send(first, 10, 60, to=1)
    receive(second, 50, 61, source=0)
    send(first, 100, 110, to=1)
    receive(second, 110, 120, source=0)
    assert waits(archive) == [("late_receiver", 0, "MPI_Send", 1, 40, 1)]


def test_a_non_blocking_send_waits_from_its_wait_until_the_receive_is_posted(waits):
    archive = Archive()
    first, second = archive.ranks(2)
    post_send(first, 0, 1, to=1, request=1)
    complete(first, 20, 90, sends=[1], name="MPI_Wait")
    post_receive(second, 50, 51, request=1)
    complete(second, 80, 95, {1: 0}, name="MPI_Wait")
    assert waits(archive) == [("late_receiver", 0, "MPI_Wait", 1, 30, 1)]


def test_an_exchange_waits_once(waits):
    archive = Archive()
    for rank, location in enumerate(archive.ranks(2)):
        with location.call("MPI_Sendrecv", 10 + 25 * rank, 50):
            location.mpi_send(10 + 25 * rank, receiver=1 - rank, **envelope(location))
            location.mpi_recv(50, sender=1 - rank, **envelope(location))
    assert waits(archive) == [("late_sender", 0, "MPI_Sendrecv", 1, 25, 1)]


def test_a_record_outside_any_mpi_call_has_no_wait(waits):
    archive = Archive()
    first, second = archive.ranks(2)
    with first.call("main", 0, 100):
        first.mpi_recv(60, sender=1, **envelope(first))
    send(second, 50, 51, to=0)
    assert waits(archive) == []


@pytest.mark.parametrize(
    ("operation", "pattern"),
    [("barrier", "wait_at_barrier"), ("allreduce", "wait_at_nxn"), ("alltoallv", "wait_at_nxn")],
)
def test_all_wait_for_the_latest(waits, operation, pattern):
    archive = Archive()
    for location, start, end in zip(archive.ranks(4), (10, 70, 30, 60), (80, 80, 80, 65), strict=True):
        collective(location, operation, start, end)
    name = "MPI_" + operation.capitalize()
    # Rank 3 returned before rank 1 entered, so it cannot have waited for it.
    assert waits(archive) == [(pattern, 0, name, 1, 60, 1), (pattern, 2, name, 1, 40, 1)]


@pytest.mark.parametrize("operation", ["bcast", "scatter"])
def test_a_broadcast_waits_for_its_root_alone(waits, operation):
    archive = Archive()
    for location, start in zip(archive.ranks(3), (10, 40, 70), strict=True):
        collective(location, operation, start, 80, root=1)
    assert waits(archive) == [("late_broadcast", 0, "MPI_" + operation.capitalize(), 1, 30, 1)]


@pytest.mark.parametrize("operation", ["reduce", "gatherv"])
def test_in_a_reduction_the_root_alone_waits(waits, operation):
    archive = Archive()
    for location, start in zip(archive.ranks(3), (10, 40, 75), strict=True):
        collective(location, operation, start, 80, root=1)
    assert waits(archive) == [("early_reduce", 1, "MPI_" + operation.capitalize(), 1, 35, 2)]


def test_sub_communicators_wait_apart_and_number_their_roots_themselves(waits):
    archive = Archive()
    ranks = archive.ranks(4)
    even, odd = archive.communicator("even", [0, 2]), archive.communicator("odd", [3, 1])
    collective(ranks[0], "barrier", 10, 100, communicator=even)
    collective(ranks[2], "barrier", 30, 100, communicator=even)
    collective(ranks[1], "barrier", 95, 100, communicator=odd)
    collective(ranks[3], "barrier", 90, 100, communicator=odd)
    collective(ranks[1], "bcast", 110, 200, root=0, communicator=odd)
    collective(ranks[3], "bcast", 150, 200, root=0, communicator=odd)
    assert waits(archive) == [
        ("late_broadcast", 1, "MPI_Bcast", 1, 40, 3),
        ("wait_at_barrier", 0, "MPI_Barrier", 1, 20, 2),
        ("wait_at_barrier", 3, "MPI_Barrier", 1, 5, 1),
    ]


def test_nobody_waits_on_the_self_communicator(waits):
    archive = Archive()
    ranks = archive.ranks(2)
    alone = archive.define("comm", "self", archive.define("group", group_type="comm_self", paradigm="mpi"))
    collective(ranks[0], "barrier", 10, 100, communicator=alone)
    collective(ranks[1], "barrier", 50, 100, communicator=alone)
    assert waits(archive) == []


@pytest.mark.parametrize(
    ("operation", "roots", "expected"),
    [
        ("barrier", [NO_ROOT] * 4, [(2, 65, 1), (3, 40, 1), (0, 10, 3)]),
        ("bcast", [ROOT_IS_SELF, ROOT_IN_THIS_GROUP, 0, 0], [(2, 15, 0)]),
        ("bcast", [ROOT_IN_THIS_GROUP, ROOT_IS_SELF, 1, 1], [(2, 65, 1), (3, 40, 1)]),
        ("reduce", [ROOT_IS_SELF, ROOT_IN_THIS_GROUP, 0, 0], [(0, 10, 3)]),
    ],
)
def test_in_an_inter_communicator_each_group_waits_for_the_other(waits, operation, roots, expected):
    archive = Archive()
    ranks = archive.ranks(4)
    bridge = archive.define("inter_comm", "bridge", archive.rank_group([0, 1]), archive.rank_group([2, 3]))
    for location, start, root in zip(ranks, (20, 70, 5, 30), roots, strict=True):
        collective(location, operation, start, 100, root=root, communicator=bridge)
    assert [(row[1], row[4], row[5]) for row in waits(archive)] == expected


def test_a_non_blocking_collective_waits_for_the_latest_posting(waits):
    archive = Archive()
    for location, posted, waited in zip(archive.ranks(2), (0, 50), (20, 90), strict=True):
        with location.call("MPI_Iallreduce", posted, posted + 1):
            location.non_blocking_collective_request(posted, 1)
        with location.call("MPI_Wait", waited, 100):
            location.non_blocking_collective_complete(100, "allreduce", archive.world, NO_ROOT, 8, 8, 1)
    assert waits(archive) == [("wait_at_nxn", 0, "MPI_Wait", 1, 30, 1)]


def test_a_collective_that_a_rank_lacks_is_reported(tmp_path):
    archive = Archive()
    ranks = archive.ranks(3)
    collective(ranks[0], "barrier", 10, 100)
    collective(ranks[1], "barrier", 50, 100)
    table, errors = analyse("waits", archive.write(tmp_path / "trace"))
    assert rows_of(table, "location wait_ns") == [(0, 40)]
    assert "1 collective not recorded on every rank" in errors


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--ranks", "0"], [(0, 80)]),
        (["--from", "60ns", "--to", "120ns"], [(0, 30), (1, 10)]),
        (["--region", "MPI_Barrier"], [(1, 50)]),
    ],
)
def test_a_selection_counts_its_part_of_each_wait(waits, options, expected):
    archive = Archive()
    first, second = archive.ranks(2)
    receive(first, 10, 100, source=1)
    send(second, 90, 91, to=0)
    collective(first, "barrier", 160, 170)
    collective(second, "barrier", 110, 170)
    assert [(row[1], row[4]) for row in waits(archive, *options)] == expected


def test_ping_pong():
    table, _ = analyse("waits", real_trace("scorep7.1-pingpong"))
    assert table.groupby(["pattern", "rank"]).wait_ns.sum().to_dict() == {
        ("late_sender", 0): pytest.approx(11_836, abs=4),
        ("late_sender", 1): pytest.approx(33_288, abs=4),
        ("late_receiver", 0): pytest.approx(602_735, abs=4),
        ("late_receiver", 1): pytest.approx(17_826, abs=4),
    }


@pytest.mark.threads
def test_a_call_that_spans_chunks_has_its_true_times(waits):
    archive = Archive()
    first, second = archive.ranks(2)
    with first.call("main", 0, 90_000), first.call("MPI_Recv", 10, 80_000):
        first.mpi_recv(11, sender=1, **envelope(first))
        for time in range(12, 40_000, 2):
            first.leaf("progress", time, time + 1)
    send(second, 70_000, 70_001, to=0)
    assert waits(archive, "-j", "2") == [("late_sender", 0, "MPI_Recv", 1, 69_990, 1)]
