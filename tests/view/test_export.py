"""`otfmill export`, in both formats."""

import os

import pytest

from support import compare
from support.archives import Archive
from support.exports import Anchor, Export, Sample, Slice
from support.offloading import with_gpus
from support.programs import SAMPLE, otfmill
from support.traces import make_trace, real_trace

MAIN = "Master thread"


@pytest.fixture(params=["pftrace", "json"])
def export(request, tmp_path):
    def exported(trace, *options):
        anchor = trace.write(tmp_path / "trace") if isinstance(trace, Archive) else trace
        path = tmp_path / f"out.{request.param}"
        result = otfmill("export", anchor, "-o", path, *options)
        read = Export(path)
        read.output, read.warnings = result.stdout, result.stderr
        return read

    return exported


def slices_by_libotf2(anchor, folder):
    calls, _ = compare.reference(anchor, folder / "reference")
    return [Slice(*row) for row in calls[["process", "thread", "depth", "name", "start_ns", "end_ns"]].to_numpy()]


def send(archive, rank, start, end, receiver):
    with rank.call("MPI_Send", start, end):
        rank.mpi_send(start + 1, receiver=receiver, communicator=archive.world, msg_length=8)


def receive(archive, rank, start, end, sender):
    with rank.call("MPI_Recv", start, end):
        rank.mpi_recv(end - 1, sender=sender, communicator=archive.world, msg_length=8)


def test_device_copies_are_slices_in_lanes_of_their_own(export, tmp_path):
    archive, (gpus,) = with_gpus(["CUDA[0:1]"])
    (stream,) = gpus.streams
    gpus.copy(stream, "in", 10, None, 4096, id=1)
    gpus.copy(stream, "out", 20, None, 64, id=2)
    stream.rma_op_complete_blocking(30, gpus.window, 1)
    stream.rma_op_complete_blocking(45, gpus.window, 2)
    gpus.kernel(stream, "kernel", 50, 60)
    gpus.copy(stream, "within", 70, 72, 8)
    anchor = archive.write(tmp_path / "gpus")
    read = export(anchor)
    assert sorted((*one[1:], read.arguments.get(one)) for one in read.slices) == [
        ("CUDA[0:1]", 1, "kernel", 50, 60, None),
        ("CUDA[0:1] copies", 1, "device_to_device", 70, 72, {"bytes": 8}),
        ("CUDA[0:1] copies", 1, "host_to_device", 10, 30, {"bytes": 4096}),
        ("CUDA[0:1] copies #2", 1, "device_to_host", 20, 45, {"bytes": 64}),
    ]
    assert [one.name for one in export(anchor, "--no-copies").slices] == ["kernel"]
    assert [one.name for one in export(anchor, "--min-duration", "21ns").slices] == ["device_to_host"]


def test_pingpong_has_42_slices_and_16_flows(export, tmp_path):
    anchor = real_trace("scorep7.1-pingpong")
    read = export(anchor)
    assert (len(read.slices), len(read.flows)) == (42, 16)
    assert "42 slices, 0 counter samples and 16 flows" in read.output
    assert sorted(read.slices) == sorted(slices_by_libotf2(anchor, tmp_path))
    assert {start.name for start, _ in read.flows} == {"MPI_Send"}
    assert [start.process for start, _ in read.flows] == ["MPI Rank 0"] * 8 + ["MPI Rank 1"] * 8
    assert read.categories["MPI_Send"] == "mpi"


def test_the_sample_has_every_call(export, tmp_path):
    assert sorted(export(SAMPLE).slices) == sorted(slices_by_libotf2(SAMPLE, tmp_path))


def test_arrows_point_from_send_to_receive_whichever_call_began_first(export):
    archive = Archive()
    first, second = archive.ranks(2)
    send(archive, first, 10, 20, receiver=1)
    receive(archive, second, 30, 40, sender=0)
    receive(archive, first, 50, 90, sender=1)
    send(archive, second, 70, 80, receiver=0)
    send(archive, first, 100, 110, receiver=1)
    assert export(archive).flows == [
        (Anchor("MPI Rank 0", "MPI_Send", 10), Anchor("MPI Rank 1", "MPI_Recv", 30)),
        (Anchor("MPI Rank 1", "MPI_Send", 70), Anchor("MPI Rank 0", "message received", 89)),
    ]


def test_a_receive_before_its_send_keeps_its_flow(export):
    archive = Archive()
    first, second = archive.ranks(2)
    send(archive, first, 50, 60, receiver=1)
    receive(archive, second, 10, 20, sender=0)
    assert len(export(archive).flows) == 1


@pytest.mark.parametrize("options", [["--ranks", "0"], ["--min-duration", "15ns"], ["--to", "25ns"], ["--no-flows"]])
def test_a_flow_goes_with_either_of_its_ends(export, options):
    archive = Archive()
    first, second = archive.ranks(2)
    send(archive, first, 0, 20, receiver=1)
    receive(archive, second, 30, 40, sender=0)
    read = export(archive, *options)
    assert read.slices[0].name == "MPI_Send"
    assert read.flows == []


def test_an_active_message_flows_from_its_issue_to_each_run_of_its_handler(export):
    archive = Archive()
    origin, *others = archive.ranks(3)
    issued = archive.define("parameter", "active_message.issued", "uint64")
    described = {"active_message.handler": ("region", archive.region("greet")), "active_message.bytes": ("uint64", 8)}
    origin.parameter_unsigned_int(10, issued, 7, attributes=described)
    for time, rank in zip((20, 30), others, strict=True):
        rank.enter(time, "greet", attributes={"active_message.id": ("uint64", 7)})
        rank.leave(time + 5, "greet")
    issue = Anchor("MPI Rank 0", "message sent", 10)
    expected = [(issue, Anchor("MPI Rank 1", "greet", 20)), (issue, Anchor("MPI Rank 2", "greet", 30))]
    assert export(archive).flows == expected


def test_tracks_are_in_rank_order_with_streams_in_their_processes(export):
    archive = Archive()
    groups = [archive.process(name) for name in ("of rank 1", "of rank 0")]
    stream = archive.location("stream", archive.process("context", creator=groups[1]), type="accelerator_stream")
    threads = [archive.location("main", group) for group in groups]
    archive.define("group", group_type="comm_locations", paradigm="mpi", members=threads[::-1])
    for location in (stream, *threads):
        location.leaf("work", 0, 1)
    read = export(archive)
    assert list(read.processes.values()) == ["of rank 0", "of rank 1"]
    assert list(read.threads.values()) == [("of rank 0", "main"), ("of rank 0", "stream"), ("of rank 1", "main")]


def test_counters_are_scaled_and_have_units(export, tmp_path):
    archive = Archive()
    (rank,) = archive.ranks(1)
    sensor = archive.location("", rank.group, type="metric")
    power = archive.metric("power", unit="W", exponent=3)
    sensor.sample(5, power, 1.5)
    sensor.sample(6, power, float("nan"))
    rank.sample(7, archive.metric("cycles", type="uint64", unit="#"), 12)
    anchor = archive.write(tmp_path / "counters")
    expected = [Sample("MPI Rank 0", "power", "W", 5, 1500), Sample("MPI Rank 0", f"cycles ({MAIN})", "", 7, 12)]
    assert export(anchor).samples == expected
    assert export(anchor, "--metric", "power").samples == expected[:1]
    assert export(anchor, "--no-counters").samples == []


def points_of(read):
    return [(sample.time, sample.value) for sample in read.samples]


@pytest.mark.parametrize(
    ("mode", "whole", "between_samples"),
    [
        ("absolute_last", [(0, 100), (1000, 300), (2000, 300)], [(1000, 300)]),
        ("absolute_next", [(0, 0), (1000, 100), (2000, 300)], [(1000, 100)]),
        ("absolute_point", [(0, 0), (1000, 100), (2000, 300)], []),
    ],
)
def test_a_counter_changes_where_its_interval_starts(export, tmp_path, mode, whole, between_samples):
    archive = Archive()
    (rank,) = archive.ranks(1)
    power = archive.metric("power", unit="W", mode=mode)
    for time, watts in ((0, 0.0), (1000, 100.0), (2000, 300.0)):
        rank.sample(time, power, watts)
    anchor = archive.write(tmp_path / "power")
    assert points_of(export(anchor)) == whole
    assert points_of(export(anchor, "--from", "1400ns", "--to", "1600ns")) == between_samples


def test_a_counter_stands_with_what_it_measures(export):
    archive = Archive()
    first, second = archive.ranks(2)
    recorder = archive.location("sensors", first.group, type="metric")
    metric = archive.metric("heat")
    scopes = [("location_group", first.group), ("location_group", second.group), ("location", second.id)]
    for time, scope in enumerate([*scopes, ("system_tree_node", archive.host())]):
        instance = archive.define("metric_instance", metric, recorder, *scope)
        archive.metric_types[instance] = ["double"]
        recorder.sample(time, instance, 10.0 * time)
    assert [(sample.process, sample.name, sample.value) for sample in export(archive).samples] == [
        ("MPI Rank 0", "heat", 0),
        ("MPI Rank 1", "heat", 10),
        ("MPI Rank 1", f"heat ({MAIN})", 20),
        ("MPI Rank 0", "heat (node)", 30),
    ]


def test_attributes_become_the_arguments_of_their_own_call(export, tmp_path):
    """`outer` begins and ends in chunks that lie outside the window."""
    archive = Archive()
    (rank,) = archive.ranks(1)
    given = {"size": ("uint64", 2**64 - 1), "offset": -3, "share": 0.25, 'a "file"': "é\n"}
    rank.enter(0, "outer", attributes=given | {"kernel": ("region", archive.region("gemm"))})
    for start in range(10, 400_000, 10):
        rank.enter(start, "inner")
        rank.leave(start + 4, "inner", attributes={"step": 7} if start == 200_000 else {})
    rank.leave(400_000, "outer", attributes={"status": 1})
    anchor = archive.write(tmp_path / "attributes")
    window = ["--from", "199990ns", "--to", "200010ns"]
    assert {piece[3:]: arguments for piece, arguments in export(anchor, *window).arguments.items()} == {
        ("outer", 0, 400_000): given | {"size": 2**64 - 1, "kernel": "gemm", "status": 1},
        ("inner", 200_000, 200_004): {"step": 7},
    }
    assert export(anchor, *window, "--no-attributes").arguments == {}


def test_names_ties_late_times_and_open_calls_survive(export):
    name, late = 'a "b" \\ </script>\n\x01 é' + "x" * 1000, 10**15 + 1
    archive = Archive()
    (rank,) = archive.ranks(1)
    rank.leave(0, "stray")
    rank.enter(late, "never ends")
    with rank.call(name, late, late + 2):
        rank.leaf("instant", late, late)
        rank.leaf("same span", late, late + 2)
    assert [piece[2:] for piece in export(archive).slices] == [
        (3, "instant", late, late),
        (3, "same span", late, late + 2),
        (2, name, late, late + 2),
        (1, "never ends", late, late + 2),
    ]


def test_times_before_zero_are_shifted(export):
    archive = Archive(global_offset=100)
    archive.ranks(1)[0].leaf("early", 60, 110)
    read = export(archive)
    assert read.slices == [Slice("MPI Rank 0", MAIN, 1, "early", 0, 50)]
    assert "40 ns later" in read.warnings


@pytest.fixture(scope="module")
def several_chunks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chunks")
    anchor = make_trace("single", 300_000, folder / "trace")
    assert (folder / "trace/traces/0.evt").stat().st_size > 3 << 20
    return anchor, slices_by_libotf2(anchor, folder)


@pytest.mark.threads
def test_min_duration_and_a_window_keep_exactly_their_calls(export, several_chunks):
    anchor, calls = several_chunks
    start, end = (max(call.end for call in calls) * quarter // 4 for quarter in (1, 3))
    expected = [call for call in calls if call.end - call.start >= 10_000 and call.end >= start and call.start <= end]
    read = export(anchor, "--min-duration", "10us", "--from", f"{start}ns", "--to", f"{end}ns", "-j", 3)
    assert len(expected) > 1000
    assert sorted(read.slices) == sorted(expected)


@pytest.mark.threads
def test_threads_do_not_change_the_bytes(several_chunks, tmp_path):
    for threads in (1, 4):
        otfmill("export", several_chunks[0], "-o", tmp_path / f"{threads}.pftrace", "-j", threads)
    assert (tmp_path / "1.pftrace").read_bytes() == (tmp_path / "4.pftrace").read_bytes()


def test_a_damaged_trace_leaves_no_file_unless_it_is_salvaged(export, tmp_path):
    anchor = make_trace("single", 4000, tmp_path / "cut")
    os.truncate(anchor.parent / "traces/0.evt", 20_000)
    assert "0.evt" in otfmill("export", anchor, "-o", tmp_path / "out.json", status=1).stderr
    assert list(tmp_path.iterdir()) == [anchor.parent]
    read = export(anchor, "--salvage")
    assert "0.evt" in read.warnings
    assert read.slices[-1].name == "main"


@pytest.mark.large
def test_too_large_a_result_names_the_options_that_shrink_it(tmp_path):
    arguments = ["export", make_trace("counters", 3.6e6, tmp_path / "large"), "-o", os.devnull, "--format", "pftrace"]
    assert "too large for a browser; shrink it with --min-duration" in otfmill(*arguments).stderr
    assert "too large" not in otfmill(*arguments, "--no-counters").stderr


def test_an_unknown_ending_is_wrong_usage(tmp_path):
    assert ".pftrace or .json" in otfmill("export", SAMPLE, "-o", tmp_path / "out.txt", status=2).stderr
