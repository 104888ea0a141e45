"""The specimen, followed by a run in which records match each other, so that every table and analysis has rows.

As a program it writes the fuzzers' archive and seeds: python3 -m support.busy_specimen FOLDER
"""

import itertools
import shutil
import sys
from pathlib import Path

from support import mpi_calls
from support.handmade import Encoder, Raw, write_by_hand
from support.specimen import specimen

STEP_NS = 1000


def active_message_attributes(archive, **values):
    def typed(name, value):
        if name == "handler":
            return "region", archive.region(value)
        return "uint32" if name in ("destination", "next") else "uint64", value

    return {f"active_message.{name}": typed(name, value) for name, value in values.items()}


def _communicate(location, peer, start):
    """Rank 1 comes late to everything."""
    late = 0 if peer == 1 else 30
    mpi_calls.post_receive(location, start, start + 5, request=1)
    mpi_calls.post_send(location, start + 10 + late, start + 15 + late, peer, request=2)
    mpi_calls.complete(location, start + 20 + late, start + 60, receives={1: peer}, sends=[2])
    (mpi_calls.send if late else mpi_calls.receive)(location, start + 70 + late, start + 110, peer, tag=1)
    mpi_calls.collective(location, "allreduce", start + 120 + late, start + 160, sent=8, received=8)
    mpi_calls.collective(location, "bcast", start + 170 + late, start + 210, root=1, sent=8, received=8)


def _exchange_active_messages(location, peer, start, parameters):
    def attributes(**values):
        return active_message_attributes(location.archive, **values)

    def note(time, name, value, **values):
        location.parameter_unsigned_int(time, parameters[name], value, attributes=attributes(**values))

    own, other = start + peer, start + 1 - peer
    note(start, "issued", own, handler="visit", bytes=16, destination=peer)
    note(start + 5, "flushed", 16, destination=peer, messages=1)
    note(start + 10, "forwarded", other, next=1 - peer)
    counts = attributes(sent=1, handled=0, pending_bytes=0)
    location.enter(start + 20, "active_message.barrier", attributes=counts)
    location.enter(start + 30, "visit", attributes=attributes(id=other))
    location.leave(start + 40, "visit")
    location.leave(start + 50, "active_message.barrier", attributes=counts)


def _compute(location, start, counter):
    location.sample(start, counter, start)
    location.enter(start, "solve")
    location.thread_task_create(start + 10, 0, 0, start)
    location.thread_task_switch(start + 20, 0, 0, start)
    location.leaf("task", start + 30, start + 40)
    location.thread_task_complete(start + 50, 0, 0, start)
    location.thread_task_switch(start + 60, 0, 0, 0)
    location.calling_context_sample(start + 70, 0, 2, 0)
    location.buffer_flush(start + 80, start + 90)
    location.sample(start + 100, counter, start + 77)
    location.leave(start + 100, "solve")
    with location.call("write", start + 110, start + 140):
        location.io_operation_begin(start + 120, 0, "write", 0, 4096, 1)
        location.io_operation_complete(start + 130, 0, 4096, 1)


def _use_the_gpu(stream, start):
    kernel = stream.archive.region("kernel", paradigm="cuda")
    stream.rma_get(start, 0, 0, 1024, start)
    stream.rma_op_complete_blocking(start + 50, 0, start)
    stream.leaf(kernel, start + 60, start + 300)


def busy_specimen():
    archive = specimen()
    first, second = archive.locations
    stream = archive.location("CUDA[0:7]", archive.process("GPU", creator=first.group), "accelerator_stream")
    counter = archive.metric("instructions", type="uint64", mode="accumulated_start", occurrence="synchronous_strict")
    meter = archive.metric("energy", type="uint64", unit="J", mode="accumulated_start")
    names = ("issued", "forwarded", "flushed")
    parameters = {name: archive.define("parameter", f"active_message.{name}", "uint64") for name in names}
    for start in range(5 * STEP_NS, 8 * STEP_NS, STEP_NS):
        _use_the_gpu(stream, start)
        for location, peer in ((first, 1), (second, 0)):
            location.sample(start, meter, start // 10)
            with location.call("step", start, start + 900):
                _compute(location, start + 10, counter)
                _communicate(location, peer, start + 300)
                _exchange_active_messages(location, peer, start + 600, parameters)
    # An anomaly.
    first.enter(8 * STEP_NS, "never left")
    return archive


def write_with_probes(archive, folder):
    """Adds the records of OTF2 3.2, which the installed libotf2 cannot write: rank 0 probes for two messages."""
    first, second = archive.locations[:2]
    start = 9 * STEP_NS
    for offset in (0, 100):
        mpi_calls.send(second, start + offset + 10, start + offset + 15, 0, tag=7)
    probe, mrecv, imrecv_request, imrecv = 89, 90, 91, 92
    calls = [
        (0, "MPI_Mprobe", probe, (1, archive.world, 7, 1)),
        (50, "MPI_Mrecv", mrecv, (1, 8)),
        (100, "MPI_Mprobe", probe, (1, archive.world, 7, 2)),
        (150, "MPI_Imrecv", imrecv_request, (2, 3)),
        (200, "MPI_Wait", imrecv, (3, 8)),
    ]
    for offset, name, code, fields in calls:
        with first.call(name, start + offset, start + offset + 20):
            first.events.append((Raw(code, b"".join(map(Encoder().packed, fields))), [], start + offset + 20, None))
    return write_by_hand(archive, folder, version=(3, 2, 0))


def write_for_fuzzers(folder):
    """FOLDER/archive has several chunks in each file. FOLDER/seeds has a folder for each fuzzer."""
    shutil.rmtree(folder, ignore_errors=True)
    archive = busy_specimen()
    sources = [archive.write(folder / "libotf2").parent]
    archive.chunk_bytes = 512
    sources.append(write_by_hand(archive, folder / "big_endian", "big").parent)
    sources.append(write_with_probes(archive, folder / "archive").parent)
    files = {
        "anchor": ["traces.otf2"],
        "definitions": ["traces.def", "traces/1.def", "traces.marker"],
        "events": ["traces/0.evt", "traces/1.evt", "traces/2.evt"],
    }
    for fuzzer, names in files.items():
        (folder / "seeds" / fuzzer).mkdir(parents=True)
        for index, (source, (choice, name)) in enumerate(itertools.product(sources, enumerate(names))):
            # tests/fuzz/fuzz_target.hpp says what the first three bytes choose.
            seed = bytes([index, 0, choice]) + (source / name).read_bytes()
            (folder / "seeds" / fuzzer / str(index)).write_bytes(seed)


if __name__ == "__main__":
    write_for_fuzzers(Path(sys.argv[1]))
