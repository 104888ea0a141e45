"""`print` shows events in time order, or definitions, as lines."""

import re
import signal
import subprocess

import pytest

from support.archives import Archive
from support.handmade import write_by_hand
from support.printed import printed_events
from support.programs import limit, otfmill, program, run
from support.traces import real_trace


def events_of(text):
    """The time in nanoseconds, the location and the kind of each line."""
    found = [re.match(r" *(-?\d+)\.(\d{9})  .*?<(\d+)> +(\w+)", line).groups() for line in text.splitlines()]
    return [(int(seconds + fraction), int(location), kind) for seconds, fraction, location, kind in found]


@pytest.mark.parametrize("name", ["scorep1.3-xeonphi-jacobi", "scorep2.0-mpi-sstmacro", "scorep9.0-hip-mi300"])
def test_each_location_has_the_events_of_otf2_print_and_all_are_in_time_order(name):
    ours = events_of(otfmill("print", real_trace(name)).stdout)
    assert [event[0] for event in ours] == sorted(event[0] for event in ours)
    theirs = [(location, kind) for kind, location, _ in printed_events(run("otf2-print", real_trace(name)).stdout)]
    assert sorted((event[1:] for event in ours), key=lambda e: e[0]) == sorted(theirs, key=lambda e: e[0])


def test_a_line_shows_fields_by_name_with_ids_resolved(specimen_trace):
    lines = otfmill("print", specimen_trace, "--to", "132ns").stdout.splitlines()
    assert len(lines) == 7
    assert lines[1].split("  ")[1:] == [
        " 0.000000100",
        "MPI Rank 0/Master thread<0>",
        'enter region="main"<0> +"reason"="start" +"size"=300 +"share"=0.25',
    ]
    assert 'mpi_send receiver=1 communicator="MPI_COMM_WORLD"<0> msg_tag=' in lines[3]
    assert lines[6].endswith('["cycles": 200000, "misses": 0]')


def test_definitions_of_every_kind(specimen_trace):
    lines = otfmill("print", specimen_trace, "--definitions").stdout.splitlines()
    kinds = [line.split()[0] for line in lines if not line.startswith(("in location", "marker"))]
    reference = run("otf2-print", "-G", specimen_trace).stdout
    assert kinds == [kind.lower() for kind in re.findall(r"^([A-Z_]+)  ", reference, flags=re.MULTILINE)]
    assert all(any(word in line for line in lines) for word in ("mapping_table", "clock_offset", '"look here"'))


def test_many_locations_of_many_chunks_are_merged_with_few_files(tmp_path):
    archive = Archive()
    for rank, thread in enumerate(archive.ranks(100)):
        for time in range(rank, 2000, 100):
            thread.mpi_collective_begin(time)
    anchor = write_by_hand(archive, tmp_path / "trace", event_chunk_bytes=64)
    expected = [(time, time % 100, "mpi_collective_begin") for time in range(2000)]
    assert events_of(otfmill("print", anchor, preexec_fn=limit("NOFILE", 64)).stdout) == expected
    window = otfmill("print", anchor, "--from", "950ns", "--to", "1405ns", "--ranks", "5").stdout
    assert events_of(window) == expected[1005:1406:100]


@pytest.mark.parametrize("inherited", [signal.SIG_DFL, signal.SIG_IGN])
def test_it_is_quiet_when_its_pipe_closes(long_trace, inherited):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [program("otfmill"), "print", long_trace]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGPIPE, inherited), **pipes) as process:
        assert b"main" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode in (0, -signal.SIGPIPE)
