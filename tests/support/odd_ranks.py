"""MPI runs of which the trace lacks something."""

from support.archives import Archive
from support.mpi_calls import collective


def with_lost_barrier():
    """Rank 2 is 10, 20, 30, 40 and 50 late for five barriers. Its second is not recorded."""
    archive = Archive()
    *early, late = archive.ranks(3)
    for turn in range(5):
        start = 100 * turn
        for location in early:
            collective(location, "barrier", start, start + 90)
        if turn != 1:
            collective(late, "barrier", start + 10 * (turn + 1), start + 90)
    return archive
