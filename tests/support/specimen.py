"""A small, sound archive that holds every kind of record.

As a program it writes the archive for the C++ tests: python3 -m support.specimen FOLDER
"""

import itertools
import shutil
import sys
from pathlib import Path

from support import libotf2
from support.archives import Archive
from support.handmade import write_by_hand

RANKS = ("receiver", "sender", "root", "remote", "rank", "creating_thread")
# These need more than any value of the right type.
SPECIAL_EVENTS = {"enter", "leave", "metric", "calling_context_enter", "calling_context_leave", "buffer_flush"}
SPECIAL_DEFINITIONS = {"clock_properties", "string", "location", "location_group", "group", "comm", "inter_comm"}
SPECIAL_DEFINITIONS |= {"metric_member", "metric_class", "metric_instance", "io_paradigm", "attribute"}
SPECIAL_DEFINITIONS |= {"paradigm", "paradigm_property"}


def _arguments(function, numbers):
    """Every number and string differs from the others, so that fields which are mixed up show."""
    arguments = {}
    for kind, name in libotf2.record_parameters(function):
        if name in ("self", "parent", "type") and kind != "OTF2_RmaAtomicType":
            continue
        if kind.startswith("OTF2_StringRef") or kind == "OTF2_AttributeValue":
            arguments[name] = ["first", "second"] if kind.endswith("*") else f"text {next(numbers)}"
        elif kind.endswith(("Ref", "*")):
            arguments[name] = [0] if kind.endswith("*") else 0
        elif kind.startswith("OTF2_"):
            values = list(libotf2.enumeration(kind).values())
            arguments[name] = values[next(numbers) % len(values)]
        else:
            arguments[name] = 1 if name in RANKS else next(numbers) * (-1 if kind == "int64_t" else 1)
    return arguments


def _define_the_rest(archive, numbers):
    archive.define("io_paradigm", "POSIX", "POSIX I/O", "serial", "os")
    archive.define("inter_comm", "bridge", archive.rank_group([0]), archive.rank_group([1]), archive.world)
    archive.define("paradigm", "mpi", "MPI", "process")
    archive.define("paradigm_property", "mpi", "comm_name_template", value="Comm ${id}")
    functions = libotf2.functions("OTF2_GlobalDefWriter_Write")
    for kind in sorted(functions, key=lambda kind: kind.endswith("_property")):
        if kind not in SPECIAL_DEFINITIONS:
            archive.define(kind, **_arguments(functions[kind], numbers))


def specimen():
    numbers = itertools.count(1000)
    archive = Archive(ticks_per_second=10**9, global_offset=100)
    first, second = archive.ranks(2)
    main, work = archive.region("main"), archive.region("work")
    counters = archive.metric("cycles", "misses", type="uint64")
    power = archive.define("metric_instance", archive.metric("power", unit="W"), second, "location", first.id)
    archive.metric_types[power] = ["double"]
    _define_the_rest(archive, numbers)
    archive.marker(300, "look here", duration=5)

    times = itertools.count(200, 10)
    first.enter(next(times), "main", attributes={"reason": "start", "size": ("uint16", 300), "share": 0.25})
    for kind in libotf2.event_kinds():
        if kind not in SPECIAL_EVENTS:
            first.event(kind, next(times), **_arguments(libotf2.functions("OTF2_EvtWriter_")[kind], numbers))
    first.buffer_flush(time := next(times), time + 5)
    first.calling_context_enter(next(times), 0, 2)
    first.calling_context_leave(next(times), 0)
    first.leave(next(times), "main", attributes={"code": -1})

    # Its regions have ids of its own, and its clock drifts.
    second.mapping("region", [work, main])
    second.mapping("metric", {7: power})
    archive.metric_types[7] = ["double"]
    second.clock_offset(100, 20)
    second.clock_offset(5000, 90)
    with second.call(1, 150, 4000):
        for start in range(200, 3200, 100):
            with second.call(0, start, start + 90):
                second.sample(start + 10, counters, start * 1000, start // 300)
                second.sample(start + 20, 7, start / 8)
    return archive


def write_for_cpp(folder):
    """FOLDER/archive has several chunks in each file."""
    shutil.rmtree(folder, ignore_errors=True)
    archive = specimen()
    archive.chunk_bytes = 512
    write_by_hand(archive, folder / "archive")


if __name__ == "__main__":
    write_for_cpp(Path(sys.argv[1]))
