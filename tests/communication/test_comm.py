"""`otfmill comm` on MPI messages."""

import pytest

from support.archives import Archive
from support.handmade import write_by_hand
from support.mpi_calls import analyse, collective, receive, rows_of, send
from support.odd_ranks import with_lost_barrier
from support.programs import otfmill
from support.traces import make_trace, real_trace

MATRIX = "sender receiver messages bytes"


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    archive = Archive()
    ranks = archive.ranks(3)
    messages = [(0, 1, 0), (0, 1, 1), (0, 1, 1023), (1, 0, 1024), (2, 1, 2047)]
    for number, (sender, receiver, size) in enumerate(messages):
        send(ranks[sender], 10 * number, 10 * number + 1, to=receiver, size=size)
        receive(ranks[receiver], 10 * number + 2, 10 * number + 3, source=sender, size=size)
    pair = archive.communicator("pair", [1, 2])
    for rank, location in enumerate(ranks):
        collective(location, "allreduce", 100 + rank, 110, sent=8, received=16)
        if rank > 0:
            collective(location, "allreduce", 120, 125, communicator=pair, sent=1, received=2)
        collective(location, "barrier", 130, 131)
    return archive.write(tmp_path_factory.mktemp("comm") / "trace")


def test_the_matrix_has_the_heaviest_pair_first(trace):
    table, errors = analyse("comm", trace)
    assert rows_of(table, MATRIX) == [(2, 1, 1, 2047), (0, 1, 3, 1024), (1, 0, 1, 1024)]
    assert errors == ""


def test_sizes_are_counted_in_powers_of_two(trace):
    table, _ = analyse("comm", trace, "--by", "size")
    expected = [(0, 0, 1, 0), (1, 1, 1, 1), (512, 1023, 1, 1023), (1024, 2047, 2, 3071)]
    assert rows_of(table, "min_bytes max_bytes messages bytes") == expected


def test_collectives_are_counted_by_operation(trace):
    table, _ = analyse("comm", trace, "--by", "operation")
    expected = [("allreduce", 2, 5, 26, 52, 10 + 9 + 8 + 5 + 5), ("barrier", 1, 3, 0, 0, 3)]
    assert rows_of(table, "operation operations calls bytes_sent bytes_received time_ns") == expected


@pytest.mark.parametrize("options", [[], ["--to", "1s"]], ids=["counted", "matched"])
@pytest.mark.parametrize("chunk_bytes", [64, 80, 4096])
def test_a_collective_counts_once_though_a_rank_lacks_it(chunk_bytes, options, tmp_path):
    trace = write_by_hand(with_lost_barrier(), tmp_path, event_chunk_bytes=chunk_bytes)
    table, notes = analyse("comm", trace, "--by", "operation", *options)
    assert rows_of(table, "operations calls time_ns") == [(5, 14, 10 * 90 + 80 + 60 + 50 + 40)]
    assert "1 collective" in notes


def test_a_selection_keeps_messages_by_either_end_and_by_the_time_of_sending(trace):
    assert rows_of(analyse("comm", trace, "--ranks", "0")[0], MATRIX) == [(0, 1, 3, 1024), (1, 0, 1, 1024)]
    assert rows_of(analyse("comm", trace, "--from", "11ns", "--to", "29ns")[0], MATRIX) == [(0, 1, 1, 1023)]


@pytest.mark.parametrize("options", [["--by", "handler"], ["--level", "async", "--by", "operation"], ["--by", "x"]])
def test_a_grouping_that_the_level_lacks_is_wrong_usage(trace, options):
    assert options[-1] in otfmill("comm", trace, *options, status=2).stderr


def test_garbage_lengths_are_reported_and_not_summed(tmp_path):
    archive = Archive()
    first, _ = archive.ranks(2)
    for number, size in enumerate([8 * 10**18, 8 * 10**18, 8 * 10**18, 100]):
        send(first, number, number, to=1, size=size)
    send(first, 10, 11, to=7, size=5)
    trace = archive.write(tmp_path / "trace")
    table, errors = analyse("comm", trace)
    assert rows_of(table, MATRIX) == [(0, 1, 4, 100), (0, None, 1, 5)]
    assert "3 sends with an impossible length" in errors and "5 sends without a receive" in errors
    assert rows_of(analyse("comm", trace, "--by", "size")[0], "min_bytes messages") == [(4, 1), (64, 1), (None, 3)]


def test_ping_pong():
    trace = real_trace("scorep7.1-pingpong")
    assert rows_of(analyse("comm", trace)[0], MATRIX) == [(0, 1, 8, 4_177_920), (1, 0, 8, 4_177_920)]


def test_a_ring_has_one_row_for_each_rank(tmp_path):
    table, _ = analyse("comm", make_trace("cluster", "1e5", tmp_path / "trace"))
    assert rows_of(table, "sender receiver") == [(rank, (rank + 1) % 16) for rank in range(16)]


@pytest.mark.parametrize("command", [["comm"], ["comm", "--level", "async"], ["waits"], ["critical-path"]])
def test_every_real_trace_gives_a_table(complete_trace, command):
    assert otfmill(*command, complete_trace).stdout.strip()


def test_text_shows_all_the_tables_unless_one_is_chosen(trace):
    def headings(*options):
        return [word for word in ("sender", "min", "operation") if word in otfmill("comm", trace, *options).stdout]

    assert headings() == ["sender", "min", "operation"]
    assert headings("--by", "pair") == ["sender"]
