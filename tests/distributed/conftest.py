"""Traces whose locations get split between ranks."""

import random

import pytest

from support.archives import Archive
from support.handmade import write_by_hand
from support.traces import make_trace


def wander(archive, location, seed, events):
    """A random walk up and down the stack, with every oddity that could be lost at the edge of a share."""
    draw = random.Random(seed)
    power = archive.metric(f"power {seed}")
    stack, time = [], 1000
    for _ in range(events):
        time += draw.randint(1, 50) if draw.random() > 0.05 else -draw.randint(1, 5)
        choice = draw.random()
        if choice < 0.1:
            location.sample(time, power, float(draw.randint(0, 2)))
        elif choice < 0.56:
            # The numbers are ids that have no definition.
            stack.append(draw.choice(["solve", "MPI_Wait", "step", draw.randint(5000, 5200)]))
            location.enter(time, stack[-1])
        else:
            region = stack.pop() if stack else "stray"
            location.leave(time, region if draw.random() > 0.02 else "other", attributes={"note": time})
    location.enter(time + 1, "never ends")


@pytest.fixture(scope="session")
def odd_archive():
    archive = Archive()
    first, second = archive.ranks(2)
    long_thread = archive.location("worker", process=first.group, declared_events=7)
    first.leave(5, "stray")
    for seed, (location, events) in enumerate([(first, 700), (long_thread, 4000), (second, 700)]):
        wander(archive, location, seed, events)
    for time, offset in [(0, 0), (10**6, 500), (10**6, 600)]:
        long_thread.clock_offset(time, offset)
    return archive


@pytest.fixture
def odd_trace(odd_archive, tmp_path):
    """In chunks of 512 bytes. Location 2 has three quarters of them, between the other two."""
    return write_by_hand(odd_archive, tmp_path / "odd", event_chunk_bytes=512)


@pytest.fixture(scope="session")
def single_trace(tmp_path_factory):
    """One location, of seven chunks."""
    return make_trace("single", "5e5", tmp_path_factory.mktemp("single") / "trace")
