"""Random calls against a model that goes through them one nanosecond at a time.

The times are small, so that calls often begin and end on the edges of bins and windows.
"""

import bisect
import collections
import json
import random

import pytest

from support.archives import Archive
from support.programs import otfmill

NAMES = "abcd"
LENGTH = 60
COLUMNS = ("calls", "inclusive_ns", "self_ns", "count_inclusive", "count_self", "joules_inclusive", "joules_self")


def random_events(draw, largest_step):
    """Each is a time, the call stack after it, and how much the two counters have risen before it."""
    events, stack = [], ()
    for time in sorted([0, LENGTH, *draw.choices(range(LENGTH + 1), k=50)]):
        stack = stack[:-1] if stack and draw.random() < 0.45 else (*stack, draw.choice(NAMES))
        events.append((time, stack))
    events += [(LENGTH, stack[:depth]) for depth in reversed(range(len(stack)))]
    rises = [(0, 0)] + [(draw.randint(-largest_step, largest_step), draw.randrange(8) / 4) for _ in events[1:]]
    return [(*event, *rise) for event, rise in zip(events, rises, strict=True)]


def write(threads, folder):
    archive = Archive()
    counter = {"mode": "accumulated_start", "occurrence": "synchronous_strict"}
    counts, joules = archive.metric("count", type="uint64", **counter), archive.metric("joules", **counter)
    for location, events in zip(archive.ranks(len(threads)), threads, strict=True):
        before, count, energy = (), 0, 0.0
        for time, stack, more_count, more_energy in events:
            count, energy = (count + more_count) % 2**64, energy + more_energy
            location.sample(time, counts, count)
            location.sample(time, joules, energy)
            location.event(*(("enter", time, stack[-1]) if len(stack) > len(before) else ("leave", time, before[-1])))
            before = stack
    return archive.write(folder)


def model(threads, edges, by_path, dropped):
    rows = collections.defaultdict(lambda: dict.fromkeys(COLUMNS, 0))

    def bin_at(time):
        return bisect.bisect_right(edges[1:-1], time)

    def key_of(stack):
        return tuple(name for name in stack if name != dropped) if by_path else stack[-1:]

    def add(time, stack, inclusive, own, amount):
        for key in {key_of(stack[: depth + 1]) for depth, name in enumerate(stack) if name != dropped}:
            rows[bin_at(time), key][inclusive] += amount
        if stack and stack[-1] != dropped:
            rows[bin_at(time), key_of(stack)][own] += amount

    for events in threads:
        now, before, starts = 0, (), []
        for time, stack, count, energy in events:
            for moment in range(max(now, edges[0]), min(time, edges[-1])):
                add(moment, before, "inclusive_ns", "self_ns", 1)
            if edges[0] <= time <= edges[-1]:
                add(time, before, "count_inclusive", "count_self", count)
                add(time, before, "joules_inclusive", "joules_self", energy)
            if len(stack) > len(before):
                starts.append(time)
            elif (start := starts.pop()) <= edges[-1] and time >= edges[0] and before[-1] != dropped:
                rows[bin_at(max(start, edges[0])), key_of(before)]["calls"] += 1
            now, before = time, stack
    saturated = {key: tuple(min(max(cell, -(2**63)), 2**63 - 1) for cell in row.values()) for key, row in rows.items()}
    return {key: row for key, row in saturated.items() if any(row)}


@pytest.mark.parametrize("seed", range(40))
def test_a_profile_equals_the_model(seed, tmp_path):
    draw = random.Random(seed)
    threads = [random_events(draw, draw.choice([1000, 2**57, 2**62])) for _ in range(3)]
    trace = write(threads, tmp_path)
    for by in ("name", "path"):
        first, last = sorted(draw.sample(range(LENGTH + 1), 2)) if draw.random() < 0.7 else (0, LENGTH)
        bins, dropped = draw.choice([1, 2, 7, 30, 100]), draw.choice([None, "a"])
        options = ["--by", by, "--bins", bins, "--from", f"{first}ns", "--to", f"{last}ns", "-j", 2]
        options += ["--exclude-region", dropped] if dropped else []
        found, paths = {}, {None: ()}
        for row in json.loads(otfmill("profile", trace, "--format", "json", *options).stdout):
            path = paths[row.get("node", "")] = (*paths[row.get("parent")], row["name"])
            found[row["bin"], path] = tuple(row[column] for column in COLUMNS)
        edges = [first + (last - first) * place // bins for place in range(bins + 1)]
        assert {key: row for key, row in found.items() if any(row)} == model(threads, edges, by == "path", dropped)
