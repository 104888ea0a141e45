"""One thread for each kind of oddity, with what it must give, worked out on paper. A tick is a millisecond."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from support.archives import Archive
from support.handmade import write_by_hand
from support.sampling import Contexts

MS = 1_000_000
WATTS = 100


@dataclass
class OddThread:
    record: Callable
    # By call path: the calls, and the inclusive and the self time.
    paths: dict
    # The measured calls in the order of their Enters: name, depth, start, end and self time.
    calls: list
    anomalies: dict = field(default_factory=dict)
    origin: int = 0

    def write(self, folder, shift=None):
        """With a `shift` of 0, 1 or 2, the chunks hold three events or fewer, and their edges lie elsewhere."""
        archive = Archive(ticks_per_second=1000, global_offset=self.origin)
        (thread,) = archive.ranks(1)
        for _ in range(shift or 0):
            thread.mpi_request_test(self.origin, 0)
        self.record(thread)
        meter = archive.metric("meter", unit="W")
        sensor = archive.location("", thread.group, "metric")
        for time in (0, self.length):
            sensor.sample(self.origin + time, meter, WATTS)
        return write_by_hand(archive, folder, event_chunk_bytes=None if shift is None else 64)

    @property
    def length(self):
        return max(call[3] for call in self.calls)

    def self_times(self):
        """By name, in nanoseconds, for those that have any."""
        times = Counter()
        for path, (_, _, own) in self.paths.items():
            times[path.rpartition("/")[2]] += own * MS
        return dict(+times)


def lost_leave(thread):
    with thread.call("outer", 0, 1000):
        with thread.call("setup", 10, 30):
            thread.enter(15, "lost")
        thread.leaf("solve", 50, 950)


def overlap(thread):
    thread.enter(0, "first")
    thread.enter(99, "second")
    thread.leave(100, "first")
    for start in (101, 103, 105):
        thread.leaf("inner", start, start + 1)
    thread.leave(110, "second")


def leave_before_enter(thread):
    with thread.call("outer", 0, 1000):
        thread.leave(10, "blip")
        thread.enter(10, "blip")


def wrong_name(thread):
    with thread.call("main", 0, 100):
        thread.enter(10, "task")
        thread.leave(30, "other")


def two_ids_of_one_name(thread):
    twin = thread.archive.define("region", "solve")
    with thread.call("main", 0, 100):
        thread.enter(10, "solve")
        thread.leave(30, twin)


def tasks(switch):
    def record(thread):
        with thread.call("parallel", 0, 100):
            switch(thread, 10, 1)
            thread.enter(10, "task_a")
            switch(thread, 20, 2)
            thread.enter(20, "task_b")
            switch(thread, 45, 1)
            thread.leave(75, "task_a")
            switch(thread, 75, 2)
            thread.leave(95, "task_b")
            switch(thread, 95, 0)

    paths = {"parallel": (1, 100, 15), "parallel/task_a": (1, 40, 40), "parallel/task_b": (1, 45, 45)}
    return OddThread(record, paths, [("parallel", 1, 0, 100, 15), ("task_a", 2, 10, 75, 40), ("task_b", 2, 20, 95, 45)])


def in_sampled_main(period_ms, record):
    def record_in_main(thread):
        contexts = Contexts(thread.archive, period_ms * MS)
        thread.calling_context_enter(0, contexts["main"], 2)
        record(thread, contexts)
        thread.calling_context_leave(1000, contexts["main"])

    return record_in_main


def samples(thread, contexts):
    for time in range(0, 1000, 50):
        contexts.sample(thread, time, "main driver hot" if time < 750 else "main driver cold")


def samples_and_calls(thread, contexts):
    contexts.sample(thread, 100, "main crunch")
    thread.calling_context_enter(200, contexts["main exchange MPI_Send"], 3)
    contexts.sample(thread, 250, "main exchange MPI_Send poll")
    thread.calling_context_leave(300, contexts["main exchange MPI_Send"])
    contexts.sample(thread, 600, "main tidy")


def flush(thread):
    with thread.call("main", 0, 6000):
        thread.buffer_flush(100, 5100)
        thread.leaf("tiny", 100, 5102)


def wild_time(origin, wild):
    def record(thread):
        with thread.call("main", origin, origin + 1000):
            thread.leaf("wild", origin + 100, wild)
            thread.leaf("sound", origin + 200, origin + 300)

    paths = {"main": (1, 1000, 900), "main/wild": (1, 0, 0), "main/sound": (1, 100, 100)}
    calls = [("main", 1, 0, 1000, 900), ("wild", 2, 100, 100, 0), ("sound", 2, 200, 300, 100)]
    return OddThread(record, paths, calls, {"wild_time": 1}, origin)


ODD_THREADS = {
    "lost leave": OddThread(
        lost_leave,
        {
            "outer": (1, 1000, 80),
            "outer/setup": (1, 20, 5),
            "outer/setup/lost": (1, 15, 15),
            "outer/solve": (1, 900, 900),
        },
        [("outer", 1, 0, 1000, 80), ("setup", 2, 10, 30, 5), ("lost", 3, 15, 30, 15), ("solve", 2, 50, 950, 900)],
        {"lost_leave": 1},
    ),
    "overlap": OddThread(
        overlap,
        {"first": (1, 100, 99), "first/second": (1, 1, 1), "second": (0, 10, 7), "second/inner": (3, 3, 3)},
        [("first", 1, 0, 100, 99), ("second", 2, 99, 110, 8), *(("inner", 2, at, at + 1, 1) for at in (101, 103, 105))],
        {"overlapping_call": 1},
    ),
    "leave before enter": OddThread(
        leave_before_enter,
        {"outer": (1, 1000, 1000), "outer/blip": (1, 0, 0)},
        [("outer", 1, 0, 1000, 1000), ("blip", 2, 10, 10, 0)],
        {"leave_before_enter": 1},
    ),
    "wrong name": OddThread(
        wrong_name,
        {"main": (1, 100, 80), "main/task": (1, 20, 20)},
        [("main", 1, 0, 100, 80), ("task", 2, 10, 30, 20)],
        {"mismatched_leave": 1},
    ),
    "two ids of one name": OddThread(
        two_ids_of_one_name,
        {"main": (1, 100, 80), "main/solve": (1, 20, 20)},
        [("main", 1, 0, 100, 80), ("solve", 2, 10, 30, 20)],
    ),
    "tasks": tasks(lambda thread, time, task: thread.thread_task_switch(time, thread.archive.world, 0, task)),
    "tasks of old versions": tasks(lambda thread, time, task: thread.omp_task_switch(time, task)),
    "samples": OddThread(
        in_sampled_main(50, samples),
        {
            "main": (1, 1000, 0),
            "main/driver": (0, 1000, 0),
            "main/driver/hot": (0, 750, 750),
            "main/driver/cold": (0, 250, 250),
        },
        [("main", 1, 0, 1000, 1000)],
    ),
    "samples and calls": OddThread(
        in_sampled_main(500, samples_and_calls),
        {
            "main": (1, 1000, 100),
            "main/crunch": (0, 400, 400),
            "main/exchange": (0, 100, 0),
            "main/exchange/MPI_Send": (1, 100, 50),
            "main/exchange/MPI_Send/poll": (0, 50, 50),
            "main/tidy": (0, 400, 400),
        },
        [("main", 1, 0, 1000, 900), ("MPI_Send", 2, 200, 300, 100)],
    ),
    "a sample before a sleep": OddThread(
        in_sampled_main(10, lambda thread, contexts: contexts.sample(thread, 100, "main brief")),
        {"main": (1, 1000, 960), "main/brief": (0, 40, 40)},
        [("main", 1, 0, 1000, 1000)],
    ),
    "flush": OddThread(
        flush,
        {"main": (1, 6000, 998), "main/tiny": (1, 5002, 2), "main/tiny/(buffer flush)": (1, 5000, 5000)},
        [("main", 1, 0, 6000, 998), ("tiny", 2, 100, 5102, 5002)],
    ),
    "a time near 2^64": wild_time(0, 2**64 - 5),
    "a time of zero": wild_time(108_000_000, 0),
}
