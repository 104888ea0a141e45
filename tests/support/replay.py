"""The manual's rules for which call a Leave ends, written plainly and slowly, to judge the scan by.

It first finds each call's end, and then works out all else from the calls that are open at each event.
"""

import re
from collections import defaultdict, namedtuple
from dataclasses import dataclass

from support import libotf2
from support.programs import run

MOST_SET_ASIDE = 256

# `subject` is a region's name, or a task. The thread's own task is None.
Event = namedtuple("Event", "kind time subject", defaults=[None])


@dataclass(eq=False)
class Call:
    event: int
    name: str
    start_ns: int
    task: object
    end_event: int | None = None
    end_ns: int | None = None
    parent: int | None = None
    depth: int = 0
    self_ns: int | None = 0
    set_aside_at: int | None = None


def events_of(location):
    """Those of a location of an `Archive`, with ids for names. Its regions must have distinct names."""
    kinds = [libotf2.kind_of(event[0])[1] for event in location.events]
    return [Event(kind, e[2], e[3][0] if e[3] else None) for kind, e in zip(kinds, location.events, strict=True)]


def _printed_event(kind, time, fields):
    if kind.endswith(("enter", "leave")):
        return Event(kind[-5:], time, re.search(r': "(.*?)" <\d+>', fields)[1])
    if kind == "thread_task_switch":
        return Event("task_switch", time, None if fields.endswith("Generation Number: 0") else fields)
    # The tracers of the real traces write no switch back to the thread's own task.
    return Event("task_switch", time) if kind == "thread_task_complete" else Event(kind, time)


def printed_events_by_location(anchor):
    """The events that otf2-print shows, with times in nanoseconds."""
    clock = re.search(r"Ticks per Seconds: (\d+), Global Offset: (\d+)", run("otf2-print", "-G", anchor).stdout)
    rate, origin = map(int, clock.groups())
    events = defaultdict(list)
    lines = re.findall(r"^([A-Z][A-Z0-9_]+) +(\d+) +(\d+) *(.*)", run("otf2-print", anchor).stdout, flags=re.MULTILINE)
    for kind, location, ticks, fields in lines:
        time = (2 * (int(ticks) - origin) * 10**9 + rate) // (2 * rate)
        events[int(location)].append(_printed_event(kind.lower(), time, fields))
    return events


class Stacks:
    """A stack for each task. That of the running task stands on the thread's own."""

    def __init__(self):
        self.by_task, self.task = defaultdict(list), None

    def open_calls(self):
        return self.by_task[None] + (self.by_task[self.task] if self.task is not None else [])

    def remove(self, call):
        self.by_task[call.task].remove(call)


def _own_enter(events, leave, claimed):
    for position in range(leave + 1, len(events) + 1):
        if events[position - 1].time != events[leave - 1].time:
            return None
        if events[position - 1] == events[leave - 1]._replace(kind="enter") and position not in claimed:
            return position
    return None


def _find_ends(events):
    calls, stacks, early_leaves = {}, Stacks(), {}
    for position, (kind, time, subject) in enumerate(events, 1):
        if kind == "task_switch":
            stacks.task = subject
        elif kind == "enter":
            calls[position] = Call(position, subject, time, stacks.task, end_event=early_leaves.get(position))
            if position not in early_leaves:
                stacks.by_task[stacks.task].append(calls[position])
        elif kind == "leave":
            stack = stacks.open_calls()
            candidates = [call for call in stack if call.name == subject]
            if not candidates and (enter := _own_enter(events, position, early_leaves)):
                early_leaves[enter] = position
                continue
            candidates = candidates or [call for call in stacks.by_task[stacks.task] if not call.set_aside_at]
            if candidates:
                for inner in stack[stack.index(candidates[-1]) + 1 :]:
                    inner.set_aside_at = inner.set_aside_at or position
                candidates[-1].end_event = position
                stacks.remove(candidates[-1])
            for lost in [call for call in stacks.open_calls() if call.set_aside_at][:-MOST_SET_ASIDE]:
                stacks.remove(lost)
    return calls


def replay(events):
    """The calls in the order of their Enters, and by position the `call` that each event is in, or None."""
    calls = _find_ends(events)
    ending = defaultdict(list)
    for call in calls.values():
        call.end_event = call.end_event or call.set_aside_at
        ending[call.end_event].append(call)
    stacks, call_of = Stacks(), {}
    for position, (kind, time, subject) in enumerate(events, 1):
        stack = stacks.open_calls()
        call_of[position] = stack[-1].event if stack else None
        if stack:
            stack[-1].self_ns += time - events[position - 2].time
        if kind == "task_switch":
            stacks.task = subject
        elif kind == "enter":
            call = calls[position]
            call.parent, call.depth, call_of[position] = call_of[position], len(stack) + 1, position
            if call.end_event is None or call.end_event > position:
                stacks.by_task[call.task].append(call)
        for call in ending[position]:
            call.end_ns = time
            if call.event < position:
                stacks.remove(call)
            if call.set_aside_at != position:
                call_of[position] = call.event
    for call in ending[None]:
        call.self_ns = None
    _give_samples_to_their_enters(events, call_of)
    return list(calls.values()), call_of


def _give_samples_to_their_enters(events, call_of):
    enter = None
    for position, (kind, time, _) in reversed(list(enumerate(events, 1))):
        if kind != "metric":
            enter = position if kind == "enter" else None
        elif enter and events[enter - 1].time == time:
            call_of[position] = enter
