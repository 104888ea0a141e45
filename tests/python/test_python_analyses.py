"""The analyses and their options reach Python. The figures are worked out by hand."""

import pytest

import otfmill
from support.archives import Archive
from support.offloading import Files, leaf_operation, with_gpus


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    """Rank 1 waits 60 ns for rank 0's message, and then works for 30."""
    archive = Archive()
    sender, receiver = archive.ranks(2)
    sender.leaf("prepare", 0, 60)
    with sender.call("MPI_Send", 60, 62):
        sender.mpi_send(60, 1, archive.world, 7, 1000)
    with receiver.call("MPI_Recv", 0, 70):
        receiver.mpi_recv(70, 0, archive.world, 7, 1000)
    receiver.leaf("finish", 70, 100)
    return otfmill.open(archive.write(tmp_path_factory.mktemp("pair") / "trace"))


def rows(table, *columns):
    return [tuple(row.values()) for row in table.to_arrow().select(columns).to_pylist()]


def test_info(trace):
    assert (trace.info()["events"], trace.info()["duration_ns"]) == (10, 100)
    assert trace.info(ranks=1)["events_by_kind"] == {"enter": 2, "leave": 2, "mpi_recv": 1}


def test_profile(trace):
    assert rows(trace.profile(), "name", "self_ns") == [
        ("MPI_Recv", 70),
        ("prepare", 60),
        ("finish", 30),
        ("MPI_Send", 2),
    ]
    assert rows(trace.profile(by="process", region="finish"), "rank", "self_ns") == [(1, 30)]
    assert rows(trace.profile(by="thread", region="finish"), "location", "self_ns") == [(1, 30)]
    assert rows(trace.profile(by="path"), "depth") == [(1,)] * 4
    assert rows(trace.profile(bins=2, region="prepare"), "bin", "self_ns") == [(0, 50), (1, 10)]


def test_profile_against_another_run(trace, tmp_path):
    archive = Archive()
    archive.location().leaf("prepare", 0, 1000)
    (largest_change, *_) = trace.profile(compare=otfmill.open(archive.write(tmp_path / "other"))).to_arrow().to_pylist()
    assert largest_change["name"] == "prepare"
    assert {60, 1000} <= set(largest_change.values())


def test_comm(trace):
    assert rows(trace.comm(), "sender", "receiver", "messages", "bytes") == [(0, 1, 1, 1000)]
    assert rows(trace.comm(by="size"), "min_bytes", "max_bytes") == [(512, 1023)]
    assert rows(trace.comm(by="operation"), "operation") == []
    assert rows(trace.comm(level="async", by="handler"), "handler") == []


def test_waits(trace):
    assert rows(trace.waits(), "pattern", "rank", "peer", "wait_ns") == [("late_sender", 1, 0, 60)]


def test_critical_path(trace):
    assert rows(trace.critical_path(), "name", "path_ns")[:2] == [("prepare", 60), ("finish", 30)]
    assert rows(trace.critical_path(by="segment"), "rank", "start_ns", "end_ns") == [(0, 0, 60), (1, 60, 100)]


def test_energy(tmp_path):
    archive = Archive()
    thread = archive.location()
    meter = archive.metric("meter", unit="J", mode="accumulated_start")
    thread.sample(0, meter, 100.0)
    thread.leaf("work", 0, 10**9)
    thread.sample(10**9, meter, 150.0)
    trace = otfmill.open(archive.write(tmp_path / "trace"))

    def joules(**options):
        return dict(rows(trace.energy(**options), "name", "joules"))["work"]

    assert joules() == joules(sensors="met*") == pytest.approx(50)
    assert joules(sensors=[otfmill.Sensor("meter", scale=2, covers=0)]) == pytest.approx(100)
    assert joules(sensors=otfmill.Sensor("meter", kind="power", scale=1)) == pytest.approx(125)
    assert rows(trace.energy_sensors(), "sensor", "kind") == [("meter", "counter")]
    assert any("meter" in note for note in trace.energy().notes)


def test_merging_and_iterations(trace):
    assert rows(trace.profile(merge="MPI_*"), "name", "self_ns")[0] == ("MPI_*", 72)
    assert rows(trace.profile(each="MPI_*"), "iteration", "min_ns", "max_ns") == [(1, 2, 70)]
    with pytest.raises(otfmill.UsageError, match="only analyses"):
        trace.table("calls", merge="MPI_*")


def test_gpu_and_io(tmp_path):
    archive, (rank,) = with_gpus(["CUDA[0:7]"])
    rank.launch(0)
    leaf_operation(rank.host, Files(archive).handle("POSIX I/O", "/out"), "write", 80, 100, 4000)
    rank.kernel(rank.streams[0], "solve", 5, 30)
    rank.copy(rank.streams[0], "out", 30, 40, 2000)
    trace = otfmill.open(archive.write(tmp_path))
    assert rows(trace.gpu(), "busy_ns", "idle_ns") == [(25, 75)]
    assert rows(trace.gpu(by="kernel"), "name", "mean_delay_ns") == [("solve", 5)]
    assert rows(trace.io(by="layer"), "layer", "bytes") == [("POSIX I/O", 4000)]
    assert rows(trace.table("transfers"), "direction", "end_ns") == [("device_to_host", 40)]
    assert rows(trace.table("io_operations"), "file", "end_ns") == [("/out", 100)]
    assert rows(trace.profile(outside=True), "name", "self_ns")[0] == ("(outside any call)", 88)
