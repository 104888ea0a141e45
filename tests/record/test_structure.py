"""Regions, counters, notes, switches and options: the cases of programs/structure.c."""

import datetime
import socket

import pytest

from support.programs import program
from support.recordings import MPIS, Recording, launch, quoted, record


@pytest.fixture(scope="module", params=MPIS)
def trace(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("structure")
    assert not record(request.param, 2, folder, f"{request.param}/structure", "one", "two words").stderr
    return Recording(folder)


def with_options(folder, *flags, **options):
    record("openmpi", 2, folder, "openmpi/structure", flags=flags, **options)
    return Recording(folder)


def outline(trace, case):
    signs = {"ENTER": "+", "LEAVE": "-"}
    events = trace.select("ENTER", "LEAVE", "MEASUREMENT_ON_OFF", "PARAMETER_STRING", rank=0, case=case)
    return [signs[event.kind] + event.region if event.kind in signs else event.text for event in events][1:-1]


def test_the_program_runs_without_a_recorder():
    assert not launch("openmpi", (2, [program("openmpi/structure")])).stderr


def test_definitions(trace):
    assert [quoted(fields["Name"]) for _, fields in trace.defined("SYSTEM_TREE_NODE")][1:] == [socket.gethostname()]
    assert [quoted(fields["Name"]) for _, fields in trace.defined("LOCATION_GROUP")] == ["MPI Rank 0", "MPI Rank 1"]
    assert len(trace.defined("PARADIGM")) == 1
    date = trace.defined("CLOCK_PROPERTIES")[0][1]["Date"]
    began = datetime.datetime.strptime(date[:19] + date[-6:], "%Y-%m-%d %H:%M:%S %z").timestamp()
    assert 0 <= trace.anchor.stat().st_mtime - began < 120


def test_the_program_begins_and_ends(trace):
    events = trace.select(rank=1)
    assert (events[0].kind, events[-1].kind) == ("PROGRAM_BEGIN", "PROGRAM_END")
    assert events[0].text.split('"')[1::2][1:] == ["one", "two words"]
    assert trace.calls(1)[:3] == ["main", "MPI_Initialized", "MPI_Init"]
    assert trace.calls(1)[-1] == "MPI_Finalize"
    assert not any(trace.open_calls.values())


def test_regions_counters_and_notes(trace):
    nesting = [line for line in outline(trace, "regions") if line[0] in "+-"]
    assert nesting == ["+outer", "+inner", "-inner", "+left open", "-left open", "-outer"]
    for rank, value, note in [(0, "0.25", "back\\slash\ttab"), (1, "1.25", "second rank")]:
        [sample] = trace.select("METRIC", rank=rank, case="inner")
        assert '"residual"' in sample.text
        assert sample.text.endswith(f"DOUBLE; {value})")
        assert [quoted(event["Value"]) for event in trace.select("PARAMETER_STRING", rank=rank)] == [note]


def test_switching_keeps_the_nesting(trace):
    assert outline(trace, "switching") == [
        "+begun while on",
        "Mode: OFF",
        "-begun while on",
        "Mode: ON",
        "+MPI_Barrier",
        "-MPI_Barrier",
        "+MPI_Pcontrol",
        "-MPI_Pcontrol",
        "Mode: OFF",
        "Mode: ON",
    ]


def test_no_request_ends_that_did_not_start(trace):
    assert trace.traffic(0, "requests_across_switches") == [
        "Irecv: irecv_request (a)",
        "Wait: irecv_request (b)",
        "Wait: irecv from 0 on [MPI_COMM_SELF] tag 2 bytes 4 (b)",
    ]


def test_calls_inside_a_call_and_the_clock_are_left_out(trace):
    names = ["create_keyval", "set_attr", "dup", "free", "delete_attr"]
    assert trace.calls(0, "nested_calls") == [f"MPI_Comm_{name}" for name in names]


def test_internal_calls_are_marked(trace):
    marks = [(event.region, event.attributes) for event in trace.select("ENTER", rank=0, case="runtime_scopes")[1:]]
    internal = {"internal": 1}
    assert marks == [("MPI_Comm_rank", {}), ("MPI_Barrier", internal), ("MPI_Comm_size", {}), ("MPI_Bcast", internal)]


def test_polls_are_kept_apart_unless_asked(trace):
    assert len(trace.calls(0, "polls")) == 1003


def test_external_calls_and_folded_polls(tmp_path):
    trace = with_options(tmp_path, "--mpi", "External", "--fold-polls")
    assert trace.calls(0, "runtime_scopes") == ["MPI_Comm_rank", "MPI_Comm_size"]
    runs = [event for event in trace.select("LEAVE", rank=0, case="polls") if event.attributes]
    assert sum(event.attributes["failed_polls"] for event in runs) == 1000
    # The sleep ends a run, and so may any interruption.
    assert 2 <= len(runs) < 100
    assert trace.traffic(0, "polls")[-1] == "Test: irecv from 0 on [MPI_COMM_SELF] tag 1 bytes 0 (a)"


def test_internal_calls_by_the_environment(tmp_path):
    assert [name for name in with_options(tmp_path, env={"OTFMILL_MPI": "internal"}).calls(0) if "MPI" in name] == [
        "MPI_Barrier",
        "MPI_Bcast",
    ]


def test_families_are_left_out(tmp_path):
    trace = with_options(tmp_path, "--exclude", "request,communicator,environment")
    names = {name for name in trace.calls(0) if name.startswith("MPI_")}
    assert names == {"MPI_Barrier", "MPI_Bcast", "MPI_Irecv", "MPI_Iprobe", "MPI_Send"}
    assert trace.traffic(0, "polls")[-1] == "polls: irecv from 0 on [MPI_COMM_SELF] tag 1 bytes 0 (a)"


def test_a_paused_start(tmp_path):
    assert with_options(tmp_path, "--paused").calls(0)[:3] == [
        "MPI_Barrier",
        "MPI_Pcontrol",
        "requests_across_switches",
    ]
