"""A real run on four ranks, in which rank 2 sleeps for 0.2 s in each of three steps.

A busy machine holds up other ranks too, so the expected values are worked out from the times that otf2-print shows.
"""

import re
from collections import Counter, defaultdict, namedtuple

import pytest

from support.mpi_calls import analyse, rows_of
from support.programs import BUILD, mpirun, program, run

RANKS, STEPS, SLOW_RANK = 4, 3, 2
# Each time is rounded to a nanosecond.
ROUNDING_NS = 2 * STEPS

Call = namedtuple("Call", "start end")


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted") / "trace"
    # A build with sanitizers has no recorder.
    mpirun(RANKS, BUILD / "bin/otfmill", "record", "-o", folder, "--", program("planted_delay"))
    return folder / "traces.otf2"


@pytest.fixture(scope="module")
def steps(trace):
    """For each step, its calls by rank and name."""
    clock = re.search(r"Ticks per Seconds: (\d+), Global Offset: (\d+)", run("otf2-print", "-G", trace).stdout)
    ticks_per_second, origin = map(int, clock.groups())
    edges = re.findall(r'^(?:ENTER|LEAVE) +(\d+) +(\d+) +Region: "(\w+)"', run("otf2-print", trace).stdout, re.M)
    times = defaultdict(list)
    for rank, ticks, name in edges:
        times[int(rank), name].append((int(ticks) - origin) * 1e9 / ticks_per_second)
    in_steps = {key: found for key, found in times.items() if len(found) == 2 * STEPS}
    return [{key: Call(*found[2 * step : 2 * step + 2]) for key, found in in_steps.items()} for step in range(STEPS)]


def last_at_barrier(calls):
    return max(range(RANKS), key=lambda rank: calls[rank, "MPI_Barrier"].start)


def waits_of(calls, rank):
    def until(call, time):
        return max(0, min(time, call.end) - call.start)

    send, posted = calls[rank, "MPI_Send"], calls[(rank + 1) % RANKS, "MPI_Irecv"].start
    return {
        "late_receiver": until(send, posted) if posted < send.end else 0,
        "late_sender": until(calls[rank, "MPI_Wait"], calls[(rank - 1) % RANKS, "MPI_Send"].start),
        "wait_at_barrier": until(calls[rank, "MPI_Barrier"], calls[last_at_barrier(calls), "MPI_Barrier"].start),
    }


def worker_on_the_path(calls):
    """Back from the barrier, the path is on the rank that came last, unless that one waited for a neighbour."""
    rank = last_at_barrier(calls)
    if waits_of(calls, rank)["late_sender"] > 0:
        return (rank - 1) % RANKS
    return None if waits_of(calls, rank)["late_receiver"] > 0 else rank


def test_the_ring_is_matched_whole(trace):
    table, errors = analyse("comm", trace)
    assert rows_of(table, "sender receiver messages bytes") == [(rank, (rank + 1) % 4, 3, 12) for rank in range(4)]
    assert errors == ""


def test_the_waits_are_those_of_the_recorded_times(trace, steps):
    expected, found = Counter(), Counter()
    for calls in steps:
        for rank in range(RANKS):
            expected.update({(pattern, rank): wait for pattern, wait in waits_of(calls, rank).items()})
    for pattern, rank, peer, wait in rows_of(analyse("waits", trace)[0], "pattern rank peer wait_ns"):
        found[pattern, rank] += wait
        assert pattern != "late_sender" or peer == (rank - 1) % RANKS
    assert found and dict.fromkeys(expected, 0) | found == pytest.approx(dict(expected), abs=ROUNDING_NS)


def test_the_critical_path_runs_through_each_delay_that_held_up_the_barrier(trace, steps):
    delays = [calls[SLOW_RANK, "planted_delay"].end - calls[SLOW_RANK, "planted_delay"].start for calls in steps]
    on_path = sum(delay for delay, calls in zip(delays, steps, strict=True) if worker_on_the_path(calls) == SLOW_RANK)
    row = analyse("critical-path", trace)[0].set_index("name").reindex(["planted_delay"], fill_value=0).iloc[0]
    assert row.path_ns == pytest.approx(on_path, abs=ROUNDING_NS)
    assert row.excess_ns == pytest.approx(max(0, on_path - sum(delays) / RANKS), abs=ROUNDING_NS)
