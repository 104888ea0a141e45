"""A real run on four ranks, in which rank 2 sleeps for 0.2 s in each of three steps."""

import pytest

from support.mpi_calls import analyse, rows_of
from support.programs import mpirun, program

DELAY_NS = 3 * 200_000_000


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted") / "trace"
    mpirun(4, "otfmill", "record", "-o", folder, "--", program("planted_delay"))
    return folder


def test_the_ring_is_matched_whole(trace):
    table, errors = analyse("comm", trace)
    assert rows_of(table, "sender receiver messages bytes") == [(rank, (rank + 1) % 4, 3, 12) for rank in range(4)]
    assert errors == ""


def test_the_waits_lead_to_the_slow_rank(trace):
    table, _ = analyse("waits", trace)
    assert ("late_sender", 3, "MPI_Wait", 2) in rows_of(table.head(5), "pattern rank name peer")
    assert table.groupby("pattern").wait_ns.sum().idxmax() == "wait_at_barrier"
    # In the barrier, the last to come is the slow rank or the neighbour that it held up.
    assert table[table.peer.isin([2, 3])].wait_ns.sum() > 2 * DELAY_NS > 4 * table[table["rank"] == 2].wait_ns.sum()


def test_the_critical_path_runs_through_the_delay(trace):
    table, _ = analyse("critical-path", trace)
    worst = table.loc[table.excess_ns.idxmax()]
    assert worst["name"] == "planted_delay"
    assert worst.path_ns > 0.9 * DELAY_NS
    assert worst.excess_ns == pytest.approx(0.75 * worst.path_ns, rel=0.1)
