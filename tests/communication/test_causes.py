"""`waits --by cause`, the totals, and the levels, on traces whose answers are worked out on paper."""

import pytest

from support.archives import Archive
from support.mpi_calls import analyse, collective, envelope, receive, rows_of, send
from support.odd_ranks import with_lost_barrier
from support.offloading import with_gpus
from support.programs import otfmill
from support.threads import team, with_device
from support.traces import real_trace


@pytest.fixture
def rows(tmp_path_factory):
    def run(archive, columns, *options, command="waits"):
        return rows_of(analyse(command, archive.write(tmp_path_factory.mktemp("trace")), *options)[0], columns)

    return run


def relay():
    """Rank 0 reads for 90 more than the others. Rank 1 waits for it, and then packs for 10 while rank 2 still waits."""
    archive = Archive()
    first, second, third = archive.ranks(3)
    first.leaf("read", 0, 100)
    send(first, 100, 100, to=1)
    second.leaf("read", 0, 10)
    with second.call("relay", 10, 110):
        receive(second, 10, 100, source=0)
        second.leaf("pack", 100, 110)
        send(second, 110, 110, to=2)
    third.leaf("read", 0, 10)
    receive(third, 10, 120, source=1)
    return archive


def test_a_delay_that_is_passed_on_is_charged_to_its_origin(rows):
    assert rows(relay(), "rank name wait_ns", "--by", "cause") == [(0, "read", 90 + 90), (1, "pack", 10)]


def test_a_delay_that_goes_round_a_ring_does_not_cause_the_wait_of_its_origin(rows):
    """Rank 0 waits 20 for its token, which is the two steps, however long it has loaded before."""
    archive = Archive()
    ranks = archive.ranks(3)
    ranks[0].leaf("load", 0, 100)
    send(ranks[0], 100, 100, to=1)
    for rank, arrival in ((1, 100), (2, 110)):
        receive(ranks[rank], 0, arrival, source=rank - 1)
        ranks[rank].leaf("step", arrival, arrival + 10)
        send(ranks[rank], arrival + 10, arrival + 10, to=(rank + 1) % 3)
    receive(ranks[0], 100, 120, source=2)
    assert rows(archive, "rank name wait_ns", "--by", "cause") == [(0, "load", 200), (1, "step", 20), (2, "step", 10)]


def test_a_selection_chooses_the_waits_but_not_their_causes(rows):
    assert rows(relay(), "rank name wait_ns", "--by", "cause", "--ranks", 2) == [(0, "read", 90), (1, "pack", 10)]


def test_totals_have_their_share_of_the_run(rows):
    assert rows(relay(), "rank wait_ns share_percent", "--by", "rank") == [
        (2, 100, pytest.approx(100 * 100 / 120)),
        (1, 90, 75),
    ]
    assert rows(relay(), "pattern wait_ns share_percent", "--by", "pattern") == [
        ("late_sender", 190, pytest.approx(100 * 190 / 360))
    ]
    assert rows(relay(), "path wait_ns", "--by", "path") == [("MPI_Recv", 100), ("relay > MPI_Recv", 90)]


def test_text_ends_with_the_sum(tmp_path):
    text = otfmill("waits", relay().write(tmp_path / "trace")).stdout
    assert text.endswith("In all 190 ns of waiting: 52.8% of the run on 3 threads.\n")


def test_only_work_since_the_last_meeting_counts(rows):
    archive = Archive()
    for location, (first, second) in zip(archive.ranks(3), ((50, 10), (10, 30), (10, 10)), strict=True):
        location.leaf("one", 0, first)
        collective(location, "barrier", first, 50)
        location.leaf("two", 50, 50 + second)
        collective(location, "barrier", 50 + second, 80)
    assert rows(archive, "rank name wait_ns", "--by", "cause") == [(0, "one", 2 * 40), (1, "two", 2 * 20)]


def test_a_late_start_is_a_cause_and_a_part_of_the_path(rows):
    archive = Archive()
    early, late = archive.ranks(2)
    receive(early, 0, 80, source=1)
    late.leaf("work", 50, 70)
    send(late, 70, 71, to=0)
    assert rows(archive, "rank name wait_ns", "--by", "cause") == [(1, "(late start)", 50), (1, "work", 20)]
    path = rows(archive, "name path_ns", command="critical-path")
    assert path == [("(late start)", 50), ("work", 20), ("MPI_Recv", 10)]


def test_a_blocking_probe_waits_in_place_of_the_receive(rows):
    archive = Archive()
    first, second = archive.ranks(2)
    probed = archive.define("parameter", "mpi_probe", "uint64")
    with first.call("MPI_Probe", 10, 60):
        found = {"probe_sender": ("uint32", 1), "probe_communicator": ("comm", archive.world)}
        first.parameter_unsigned_int(60, probed, 0, attributes=found)
    receive(first, 60, 62, source=1)
    send(second, 50, 51, to=0)
    assert rows(archive, "pattern name wait_ns peer") == [("late_sender", "MPI_Probe", 40, 1)]


def test_a_broadcast_that_returned_before_its_root_came_did_not_wait(rows):
    archive = Archive()
    root, other = archive.ranks(2)
    collective(other, "bcast", 10, 13, root=0)
    collective(root, "bcast", 400, 403, root=0)
    assert rows(archive, "wait_ns") == []


def test_a_lost_receive_does_not_shift_the_later_pairs(tmp_path):
    archive = Archive()
    first, second = archive.ranks(2)
    for turn, size in enumerate((8, 16, 24, 32)):
        send(first, 100 * turn + 20, 100 * turn + 21, to=1, size=size)
        with second.call("MPI_Recv", 100 * turn, 100 * turn + 30):
            if turn != 1:
                second.mpi_recv(100 * turn + 30, sender=0, **envelope(second, size=size))
    table, notes = analyse("waits", archive.write(tmp_path / "trace"))
    assert rows_of(table, "count wait_ns") == [(3, 60)]
    assert "1 send without a receive" in notes
    assert "clocks" not in notes


@pytest.mark.parametrize("lost", [{3}, {3, 4}, {0, 1, 2, 7}], ids=str)
def test_times_tell_which_of_equal_messages_lost_their_receives(lost, rows):
    archive = Archive()
    first, second = archive.ranks(2)
    for turn in range(12):
        send(first, 100 * turn + 90, 100 * turn + 91, to=1)
        if turn not in lost:
            receive(second, 100 * turn + 50, 100 * turn + 92, source=0)
    assert rows(archive, "count wait_ns") == [(12 - len(lost), 40 * (12 - len(lost)))]


@pytest.mark.parametrize(("operation", "root"), [("bcast", 1), ("reduce", 0)])
@pytest.mark.parametrize("size", [0, 8])
def test_data_that_arrives_before_it_is_sent_shows_skewed_clocks(operation, root, size, tmp_path):
    archive = Archive()
    for location, start in zip(archive.ranks(2), (10, 400), strict=True):
        collective(location, operation, start, start + 3, root=root, sent=size, received=size)
    assert ("clocks" in analyse("waits", archive.write(tmp_path))[1]) == (size > 0)


def test_a_worker_that_wakes_late_is_not_taken_for_computation(rows):
    archive = Archive()
    team(archive, setup=20, solving=(10, 30), end=100, waking=(0, 40))
    assert rows(archive, "name path_ns", command="critical-path")[:2] == [("(OpenMP fork and join)", 40), ("solve", 30)]


def test_the_path_of_a_real_run_with_workers_and_devices_is_whole():
    path, _ = analyse("critical-path", real_trace("scorep1.4-mpi-cuda-jacobi"))
    assert path.path_percent.sum() == pytest.approx(100)
    causes, _ = analyse("waits", real_trace("scorep1.4-mpi-cuda-jacobi"), "--by", "cause", "--level", "threads")
    assert "(OpenMP fork and join)" in set(causes.name)


def test_a_lost_send_and_a_lost_receive_do_not_cancel_out(tmp_path):
    archive = Archive()
    first, second = archive.ranks(2)
    for turn in range(6):
        time, size = 100 * turn, 8 * (turn + 1)
        if turn != 1:
            send(first, time + 10, time + 11, to=1, tag=1, size=size)
        send(first, time + 50, time + 51, to=1, tag=2, size=size)
        receive(second, time, time + 12, source=0, tag=1, size=size)
        if turn != 2:
            receive(second, time + 40, time + 52, source=0, tag=2, size=size)
    table, notes = analyse("waits", archive.write(tmp_path / "trace"))
    assert rows_of(table, "count wait_ns") == [(10, 100)]
    assert "clocks" not in notes


def test_a_lost_barrier_does_not_shift_the_later_ones(tmp_path):
    table, notes = analyse("waits", with_lost_barrier().write(tmp_path), "--by", "peer")
    assert rows_of(table, "peer count wait_ns") == [(2, 8, 2 * (10 + 30 + 40 + 50))]
    assert "1 collective" in notes
    assert "clocks" not in notes


def test_ranks_that_reach_a_barrier_at_once_have_met(rows):
    archive = Archive()
    ranks = archive.ranks(2)
    for location, name in zip(ranks, "ab", strict=True):
        location.leaf(name, 0, 1000)
        collective(location, "barrier", 1000, 1001)
    ranks[0].leaf("late", 1001, 1101)
    for location, start in zip(ranks, (1101, 1001), strict=True):
        collective(location, "barrier", start, 1102)
    assert rows(archive, "rank name wait_ns", "--by", "cause") == [(0, "late", 100)]


def test_a_copy_that_blocks_waits_for_the_kernel_before_it(rows):
    archive, (gpus,) = with_gpus(["CUDA[0:1]"])
    for name in ("cudaLaunchKernel", "cudaMemcpy"):
        archive.region(name, paradigm="cuda")
    gpus.host.leaf("prepare", 0, 100_000)
    gpus.host.leaf("cudaLaunchKernel", 100_000, 101_000)
    gpus.host.leaf("cudaMemcpy", 101_000, 1_000_000)
    gpus.kernel(gpus.streams[0], "kernel", 101_000, 990_000)
    gpus.copy(gpus.streams[0], "out", 991_000, 999_000, 64)
    assert rows(archive, "name path_ns", command="critical-path")[:2] == [("kernel", 889_000), ("prepare", 100_000)]
    assert rows(archive, "name wait_ns", "--level", "gpu", "--by", "cause")[0] == ("kernel", 889_000)


def test_a_long_wait_at_a_barrier_outlasts_the_other_threads_barriers():
    waits, _ = analyse("waits", real_trace("scorep1.3-xeonphi-jacobi"), "--level", "threads", "--by", "pattern")
    # otf2-print has the worker in this barrier from 0.007 s to 10.015 s.
    assert waits.name[0].endswith("jacobi_target.c:412")
    assert waits.wait_ns[0] == pytest.approx(10e9, rel=0.01)


def hybrid():
    """The master sets up alone for 20. In the team it solves for 10 and the worker for 70."""
    archive = Archive()
    team(archive, setup=20, solving=(10, 70), end=100)
    return archive


def test_threads_wait_in_barriers_and_between_teams(rows):
    columns = "pattern location wait_ns"
    assert rows(hybrid(), columns) == []
    assert rows(hybrid(), columns, "--level", "threads") == [
        ("wait_at_thread_barrier", 0, 60),
        ("idle_thread", 1, 20 + 10),
    ]


def test_the_path_goes_through_the_slowest_thread(rows):
    path = rows(hybrid(), "name path_ns excess_ns", command="critical-path")
    assert path == [("solve", 70, 70 - 40), ("setup", 20, 0), ("finish", 10, 0)]


def test_a_thread_waits_for_a_lock_until_it_is_released(rows):
    archive = Archive()
    process = archive.process("one")
    holder, waiter = archive.location("holder", process), archive.location("waiter", process)
    for order, (thread, asks, gets, releases) in enumerate(((holder, 0, 1, 50), (waiter, 10, 52, 60))):
        with thread.call("pthread_mutex_lock", asks, gets):
            thread.thread_acquire_lock(gets, "pthread", 7, order)
        thread.thread_release_lock(releases, "pthread", 7, order)
    assert rows(archive, "pattern location wait_ns peer_location", "--level", "threads") == [
        ("lock_contention", 1, 40, 0)
    ]


def test_a_host_waits_for_its_kernel_and_the_path_runs_through_that(rows):
    archive = Archive()
    host, stream = with_device(archive)
    host.leaf("cudaLaunchKernel", 0, 10_000)
    host.leaf("cudaDeviceSynchronize", 20_000, 101_000)
    stream.leaf("kernel", 10_000, 100_000)
    assert rows(archive, "pattern name wait_ns", "--level", "gpu") == [
        ("wait_for_device", "cudaDeviceSynchronize", 80_000)
    ]
    path = rows(archive, "name path_ns", command="critical-path")
    assert path == [("kernel", 90_000), ("cudaLaunchKernel", 10_000), ("cudaDeviceSynchronize", 1_000)]


@pytest.mark.parametrize("name", ["scorep2.0-mpi-sstmacro", "scorep1.4-mpi-cuda-jacobi"])
def test_all_groupings_of_a_real_trace_add_up_alike(name):
    sums = {
        by: analyse("waits", real_trace(name), "--by", by, "--level", "all")[0].wait_ns.sum()
        for by in ("pair", "rank", "pattern", "peer", "path", "cause")
    }
    assert len(set(sums.values())) == 1 and sums["pair"] > 0, sums


def test_the_path_of_a_real_gpu_run_lies_in_its_kernel():
    path, _ = analyse("critical-path", real_trace("scorep9.0-hip-mi300"))
    assert path.name[0].startswith("heavy_kernel")
