"""Matching sends with receives: `convert --tables messages`."""

import os
import random
import re
from collections import defaultdict

import pytest

from support.archives import Archive
from support.mpi_calls import complete, converted, envelope, post_receive, post_send, receive, rows_of, send
from support.programs import otfmill, run
from support.traces import make_trace, real_trace


@pytest.fixture
def messages(tmp_path):
    def convert(archive, columns, *options):
        table, _ = converted("messages", archive.write(tmp_path / "trace"), tmp_path / "out", *options)
        return sorted(rows_of(table, columns))

    return convert


def test_a_message_has_both_its_ends(messages):
    archive = Archive()
    first, second = archive.ranks(2)
    second.leaf("work", 0, 5)
    send(second, 10, 20, to=0, tag=7, size=512)
    receive(first, 15, 30, source=1, tag=7, size=512)
    columns = "sender receiver send_location send_event receive_location receive_event communicator tag bytes"
    assert messages(archive, columns + " send_ns receive_ns") == [(1, 0, 1, 4, 0, 2, archive.world, 7, 512, 10, 30)]


def test_other_tags_and_communicators_may_overtake(messages):
    archive = Archive()
    first, second = archive.ranks(2)
    duplicate = archive.communicator("duplicate", [0, 1])
    send(first, 10, 11, to=1, tag=1)
    send(first, 20, 21, to=1, tag=2)
    send(first, 30, 31, to=1, tag=1, communicator=duplicate)
    send(first, 40, 41, to=1, tag=1)
    receive(second, 50, 51, source=0, tag=1, communicator=duplicate)
    receive(second, 60, 61, source=0, tag=2)
    receive(second, 70, 71, source=0, tag=1)
    receive(second, 80, 81, source=0, tag=1)
    assert messages(archive, "send_ns receive_ns") == [(10, 71), (20, 61), (30, 51), (40, 81)]


def test_receives_match_in_the_order_of_posting_and_not_of_completion(messages):
    archive = Archive()
    first, second = archive.ranks(2)
    post_send(first, 10, 11, to=1, request=1)
    send(first, 20, 21, to=1)
    send(first, 30, 31, to=1)
    complete(first, 40, 41, sends=[1])
    post_receive(second, 1, 2, request=8)
    post_receive(second, 3, 4, request=9)
    receive(second, 5, 50, source=0)
    complete(second, 55, 60, {9: 0})
    complete(second, 65, 70, {8: 0})
    assert messages(archive, "send_ns receive_ns") == [(10, 70), (20, 60), (30, 50)]


def test_cancelled_requests_take_no_place_in_the_order(messages):
    archive = Archive()
    first, second = archive.ranks(2)
    post_send(first, 10, 11, to=1, request=1)
    first.mpi_request_cancelled(12, 1)
    post_send(first, 20, 21, to=1, request=1)
    post_receive(second, 1, 2, request=1)
    second.mpi_request_cancelled(3, 1)
    receive(second, 5, 50, source=0)
    assert messages(archive, "send_ns receive_ns") == [(20, 50)]


def test_ranks_of_a_sub_communicator_become_world_ranks(messages):
    archive = Archive()
    ranks = archive.ranks(4)
    odd_reversed = archive.communicator("odd", [3, 1])
    send(ranks[3], 10, 11, to=1, communicator=odd_reversed)
    receive(ranks[1], 10, 12, source=0, communicator=odd_reversed)
    assert messages(archive, "sender receiver") == [(3, 1)]


def test_ranks_of_an_inter_communicator_are_in_the_other_group(messages):
    archive = Archive()
    ranks = archive.ranks(4)
    bridge = archive.define("inter_comm", "bridge", archive.rank_group([0, 1]), archive.rank_group([2, 3]))
    send(ranks[0], 10, 11, to=1, communicator=bridge)
    receive(ranks[3], 10, 12, source=0, communicator=bridge)
    send(ranks[2], 20, 21, to=1, communicator=bridge)
    receive(ranks[1], 20, 22, source=0, communicator=bridge)
    assert messages(archive, "sender receiver") == [(0, 3), (2, 1)]


def test_the_threads_of_a_rank_share_its_order_and_its_requests(messages):
    archive = Archive()
    first, second = archive.ranks(2)
    sender, receiver = archive.location("worker", first.group), archive.location("worker", second.group)
    send(sender, 10, 11, to=1)
    send(first, 20, 21, to=1)
    post_receive(second, 1, 2, request=5)
    receive(second, 3, 30, source=0)
    complete(receiver, 35, 40, {5: 0})
    expected = [(10, sender.id, 40, receiver.id), (20, first.id, 30, second.id)]
    assert messages(archive, "send_ns send_location receive_ns receive_location") == expected


def test_threads_may_number_their_requests_alike(messages):
    archive = Archive()
    first, second = archive.ranks(2)
    worker = archive.location("worker", second.group)
    send(first, 10, 11, to=1)
    send(first, 20, 21, to=1)
    post_receive(second, 1, 2, request=1)
    post_receive(worker, 3, 4, request=1)
    complete(second, 25, 30, {1: 0})
    complete(worker, 35, 40, {1: 0})
    assert messages(archive, "send_ns receive_ns") == [(10, 30), (20, 40)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--from", "55ns", "--to", "58ns"], [(20, 60)]),
        (["--ranks", "1"], [(10, 50), (20, 60)]),
        (["--ranks", "2"], [(70, 80)]),
    ],
)
def test_a_selection_does_not_change_who_matches_whom(messages, options, expected):
    archive = Archive()
    first, second, third = archive.ranks(3)
    for start, receiver in ((10, 1), (20, 1), (70, 2)):
        send(first, start, start + 1, to=receiver)
    receive(second, 45, 50, source=0)
    receive(second, 55, 60, source=0)
    receive(third, 75, 80, source=0)
    assert messages(archive, "send_ns receive_ns", *options) == expected


def test_what_does_not_match_is_counted(tmp_path):
    archive = Archive()
    first, second = archive.ranks(2)
    send(first, 10, 11, to=1, tag=1)
    send(first, 12, 13, to=99)
    send(first, 50, 51, to=1, tag=3)
    receive(second, 10, 20, source=0, tag=2)
    receive(second, 30, 40, source=0, tag=3)
    post_receive(second, 41, 42, request=1)
    table, errors = converted("messages", archive.write(tmp_path / "trace"), tmp_path / "out")
    assert rows_of(table, "send_ns receive_ns") == [(50, 40)]
    assert "2 sends without a receive" in errors
    assert "1 receive without a send" in errors
    assert "1 message received before being sent" in errors
    assert "1 non-blocking request never completed" in errors


@pytest.mark.threads
def test_requests_that_span_chunks_match_on_any_number_of_threads(tmp_path):
    """Each message has its number as its length, on both sides."""
    draw = random.Random(1)
    archive = Archive()
    first, second = archive.ranks(2)
    count = 12_000
    tags = [draw.randrange(3) for _ in range(count)]
    for number, tag in enumerate(tags):
        first.mpi_send(number, receiver=1, **envelope(first, tag, size=number))
        second.mpi_irecv_request(number, number)
    order = draw.sample(range(count), count)
    with second.call("MPI_Waitall", count, 3 * count):
        for time, number in enumerate(order, 2 * count):
            second.mpi_irecv(time, sender=0, request_id=number, **envelope(second, tags[number], size=number))
    trace = archive.write(tmp_path / "trace")
    assert (tmp_path / "trace/traces/1.evt").stat().st_size > archive.chunk_bytes
    for threads in (1, 3):
        table, _ = converted("messages", trace, tmp_path / f"out{threads}", "-j", threads)
        assert list(table.sort_values("receive_ns").bytes) == order


def lengths_by_otf2_print(trace):
    """By sender, receiver and tag: the lengths that were sent."""
    send_line = r"^MPI_I?SEND +(\d+) +\d+ +Receiver: \d+ \(.*?<(\d+)>\).*Tag: (\d+), Length: (\d+)"
    lengths = defaultdict(list)
    for *channel, length in re.findall(send_line, run("otf2-print", trace).stdout, re.MULTILINE):
        lengths[tuple(map(int, channel))].append(int(length))
    return lengths


@pytest.mark.parametrize(
    "name",
    ["scorep7.1-pingpong", "scorep2.0-mpi-sstmacro", "scorep3.0-tracer-stencil64", "scorep4.0-openacc-cuda-cloverleaf"],
)
def test_every_send_of_a_real_trace_is_matched_once(tmp_path, name):
    table, _ = converted("messages", real_trace(name), tmp_path / "out")
    channels = table.sort_values("send_event").groupby(["send_location", "receive_location", "tag"]).bytes
    assert {channel: list(lengths) for channel, lengths in channels} == lengths_by_otf2_print(real_trace(name))
    assert len(table) > 0 and not table.duplicated(["receive_location", "receive_event"]).any()


def test_salvaging_names_the_damage_once_and_counts_the_events(tmp_path):
    trace = make_trace("cluster", "1e5", tmp_path / "trace")
    os.truncate(tmp_path / "trace/traces/3.evt", 5000)
    for tables in ("messages", "messages,calls,hops"):
        result = otfmill("convert", trace, "-o", tmp_path / tables, "--tables", tables, "--salvage")
        assert result.stderr.count("/3.evt") == 1
        assert "Read 0 events" not in result.stdout
