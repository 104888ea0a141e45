"""`otfmill gpu` and the table `transfers`."""

import pytest

from support.archives import Archive
from support.handmade import write_by_hand
from support.offloading import random_gpus, with_gpus
from support.programs import otfmill
from support.results import analysed, cells, database
from support.tables import convert, rows
from support.traces import PARTIAL_TRACE, real_trace

DEVICE = "device", "kernels", "busy_ns", "idle_ns", "transfers", "bytes", "copy_ns", "overlap_ns"
DELAYS = "name", "linked", "mean_delay_ns", "max_delay_ns"


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    """The run lasts 1,000 ns. Device 0 runs kernels in 100-400 and 600-700, and copies in 50-150 and 380-450."""
    archive, (rank,) = with_gpus(["CUDA[0:7]", "CUDA[0:8]", "CUDA[1:7]", "CUDA[2:7]"])
    first, second, other, _ = rank.streams
    with rank.host.call("main", 0, 1000):
        for time, stream in [(90, first), (160, second), (570, first), (795, other)]:
            rank.launch(time, stream)
    first.leaf("COMPUTE IDLE", 0, 100)
    rank.kernel(first, "solve", 100, 300)
    rank.copy(first, "out", 380, 420, 400)
    rank.kernel(first, "solve", 600, 700)
    rank.copy(second, "in", 50, 150, 1000)
    rank.kernel(second, "pack", 200, 400)
    rank.copy(second, "out", 410, 450, 200)
    rank.kernel(other, "pack", 800, 850)
    rank.copy(other, "within", 850, 860, 5000)
    return archive.write(tmp_path_factory.mktemp("gpus"))


def test_devices(trace):
    devices = analysed("gpu", trace)
    assert cells(devices, *DEVICE) == [
        ("CUDA[0]", 3, 400, 600, 3, 1600, 170, 70),
        ("CUDA[1]", 1, 50, 950, 1, 5000, 10, 0),
    ]
    assert cells(devices, "process", "rank", "utilisation_percent") == [("MPI Rank 0", 0, 40), ("MPI Rank 0", 0, 5)]


def test_kernels(trace):
    kernels = analysed("gpu", trace, "--by", "kernel")
    assert cells(kernels, "calls", "time_ns", "min_ns", "mean_ns", "max_ns", *DELAYS) == [
        (2, 300, 100, 150, 200, "solve", 2, 20, 30),
        (2, 250, 50, 125, 200, "pack", 2, 22.5, 40),
    ]
    assert "inferred" in otfmill("gpu", trace, "--by", "kernel").stdout


def test_copies(trace):
    assert [tuple(row.values()) for row in analysed("gpu", trace, "--by", "transfer")] == [
        ("host_to_device", 1, 1000, 100, 1e10, 50),
        ("device_to_host", 2, 600, 80, 7.5e9, 20),
        ("device_to_device", 1, 5000, 10, 5e11, 0),
    ]


def test_a_window_counts_the_part_inside(trace):
    window = "--from", "125ns", "--to", "225ns"
    assert cells(analysed("gpu", trace, *window), *DEVICE) == [
        ("CUDA[0]", 2, 100, 0, 1, 250, 25, 25),
        ("CUDA[1]", 0, 0, 100, 0, 0, 0, 0),
    ]
    kernels = analysed("gpu", trace, "--by", "kernel", *window)
    assert cells(kernels, "time_ns", *DELAYS) == [(100, "solve", 0, None, None), (25, "pack", 1, 40, 40)]


def test_selections(trace):
    assert cells(analysed("gpu", trace, "--region", "pack"), "kernels", "busy_ns") == [(1, 200), (1, 50)]
    assert cells(analysed("gpu", trace, "--by", "kernel", "--location", "CUDA[0:8]"), *DELAYS) == [("pack", 1, 40, 40)]
    assert cells(analysed("gpu", trace, "--by", "kernel", "--merge", "[sp]*"), *DELAYS) == [("[sp]*", 4, 21.25, 40)]


def delays_of(archive, folder):
    return sorted(cells(analysed("gpu", archive.write(folder), "--by", "kernel"), *DELAYS))


def test_call_sites_link_kernels_that_overtake_each_other(tmp_path):
    archive, (rank,) = with_gpus(["HIP[0:1]", "HIP[0:2]"])
    rank.launch(10, site=7, name="hipLaunchKernel")
    rank.launch(20, site=8, name="hipModuleLaunchKernel")
    rank.kernel(rank.streams[0], "slow", 100, 110, site=7)
    rank.kernel(rank.streams[1], "quick", 25, 30, site=8)
    assert delays_of(archive, tmp_path) == [("quick", 1, 5, 5), ("slow", 1, 90, 90)]


def test_one_stream_needs_only_the_order_and_nested_launches_are_one(tmp_path):
    archive, (rank,) = with_gpus(["CUDA[0:7]", "CUDA[0:8]"])
    for start in (10, 20):
        with rank.host.call("cudaLaunchKernel", start, start + 5):
            rank.launch(start + 1)
    rank.kernel(rank.streams[0], "a", 30, 50)
    rank.kernel(rank.streams[0], "b", 50, 60)
    assert delays_of(archive, tmp_path) == [("a", 1, 20, 20), ("b", 1, 30, 30)]


@pytest.mark.parametrize(
    ("launches", "second_stream"),
    [([10, 20], 1), ([10], 0), ([10, 20, 25], 0), ([10, 55], 0)],
    ids=["two streams", "a launch is missing", "a kernel is missing", "a kernel is too early"],
)
def test_a_doubtful_link_gives_no_delay(tmp_path, launches, second_stream):
    archive, (rank,) = with_gpus(["CUDA[0:7]", "CUDA[0:8]"])
    for start in launches:
        rank.launch(start)
    rank.kernel(rank.streams[0], "a", 30, 50)
    rank.kernel(rank.streams[second_stream], "a", 50, 60)
    assert delays_of(archive, tmp_path) == [("a", 0, None, None)]
    assert "No delay is known for 2 of 2" in otfmill("gpu", tmp_path, "--by", "kernel").stdout


def test_overlapping_kernels_of_a_context_and_what_is_no_kernel(tmp_path):
    archive = Archive()
    host = archive.location()
    context = archive.process("GPU 0", creator=host.group)
    queue, other = (archive.location(name, context, "accelerator_stream") for name in ("queue 0", "queue 1"))
    host.leaf("main", 0, 200)
    queue.enter(0, "long")
    queue.enter(99, "short")
    queue.leave(100, "long")
    queue.leave(110, "short")
    with other.call("target", 150, 170):
        other.leaf(archive.region("!$omp parallel", region_role="parallel"), 155, 165)
    assert cells(analysed("gpu", archive.write(tmp_path)), *DEVICE[:4]) == [("GPU 0", 3, 130, 70)]


def test_the_table_has_copies_and_one_sided_operations(tmp_path):
    archive, (first, second) = with_gpus(["CUDA[0:7]"], [])
    host, (stream,), peer = first.host, first.streams, second.host
    window = archive.define("rma_win", "MPI", archive.world)
    with host.call("MPI_Put", 1, 5):
        host.rma_put(2, window, 1, 8, 42)
    host.rma_get(6, window, 1, 16, 42)
    host.rma_atomic(7, window, 1, "accumulate", 4, 2, 43)
    host.rma_put(8, first.window, 1, 64, 42)
    host.rma_op_complete_blocking(12, first.window, 42)
    host.rma_op_complete_non_blocking(20, window, 42)
    host.rma_op_complete_remote(25, window, 42)
    host.rma_op_complete_remote(26, window, 43)
    first.copy(stream, "out", 30, 40, 128)
    first.copy(stream, "in", 50, None, 256)
    trace = archive.write(tmp_path / "trace")
    folder = convert(trace, tmp_path / "out", "--tables", "transfers")
    columns = "start_ns", "end_ns", "location", "event", "call", "direction", "bytes", "peer_location"
    assert rows(folder, "transfers", *columns) == [
        (2, 20, host.id, 2, 1, "put", 8, peer.id),
        (6, 20, host.id, 4, None, "get", 16, peer.id),
        (7, 26, host.id, 5, None, "atomic", 6, peer.id),
        (8, 12, host.id, 6, None, "host_to_device", 64, stream.id),
        (30, 40, stream.id, 1, None, "device_to_host", 128, host.id),
        (50, None, stream.id, 3, None, "host_to_device", 256, host.id),
    ]
    assert cells(analysed("gpu", trace), "transfers", "bytes", "copy_ns") == [(3, 448, 14)]
    assert "1 transfer without a completion" in otfmill("gpu", trace).stdout


# The same figures from the tables of single events. Each copy ends at the next completion of its location.
PLAIN_SQL = """
CREATE TABLE streams AS SELECT location, process, regexp_replace(name, ':.*', ']') AS device
  FROM locations WHERE location_type = 'accelerator_stream';
CREATE TABLE kernels AS SELECT name, location, start_ns, end_ns FROM calls JOIN streams USING (location);
CREATE TABLE copies AS
  SELECT begins.location, begins.event, bytes, begins.time_ns AS start_ns, ends.time_ns AS end_ns,
    if(peer_location = begins.location, 'device_to_device', direction) AS direction
  FROM (SELECT *, 'host_to_device' AS direction FROM rma_get UNION ALL SELECT *, 'device_to_host' FROM rma_put) begins
  ASOF JOIN rma_op_complete_blocking ends ON begins.location = ends.location AND begins.event < ends.event;
CREATE TABLE stretches AS
  WITH edges AS (
    SELECT location, unnest([start_ns, end_ns]) AS time, unnest([1, -1]) AS kernel, 0 AS copy FROM kernels
    UNION ALL SELECT location, unnest([start_ns, end_ns]), 0, unnest([1, -1]) FROM copies)
  SELECT process, device, lead(time) OVER w - time AS ns,
    sum(kernel) OVER w > 0 AS busy, sum(copy) OVER w > 0 AS copying
  FROM edges JOIN streams USING (location) WINDOW w AS (PARTITION BY process, device ORDER BY time, kernel, copy);
"""


def assert_equals_sql(trace, folder, *options):
    tables = database(convert(trace, folder, "--tables", "default,transfers", *options))
    tables.sql(PLAIN_SQL)

    def check(by, columns, query):
        expected = sorted(tables.sql(query).fetchall())
        assert sorted(cells(analysed("gpu", trace, "--by", by, *options), *columns.split())) == expected != []

    check(
        "device",
        "process device busy_ns copy_ns overlap_ns",
        """SELECT process, device, sum(ns * busy::int), sum(ns * copying::int), sum(ns * (busy AND copying)::int)
           FROM stretches GROUP BY ALL""",
    )
    check(
        "kernel",
        "name calls time_ns max_ns",
        "SELECT name, count(*), sum(end_ns - start_ns), max(end_ns - start_ns) FROM kernels GROUP BY ALL",
    )
    check(
        "transfer",
        "direction transfers bytes time_ns",
        "SELECT direction, count(*), sum(bytes), sum(end_ns - start_ns) FROM copies GROUP BY ALL",
    )
    listed = "SELECT location, event, direction, bytes, start_ns, end_ns FROM {} ORDER BY ALL"
    assert tables.sql(listed.format("transfers")).fetchall() == tables.sql(listed.format("copies")).fetchall()
    return tables


@pytest.mark.threads
@pytest.mark.parametrize("seed", range(3))
def test_random_streams_in_small_chunks(tmp_path, seed):
    archive, delays = random_gpus(seed)
    trace = write_by_hand(archive, tmp_path / "trace", event_chunk_bytes=256)
    assert_equals_sql(trace, tmp_path / "out", "-j", "4")
    by_name = {name: [delay for other, delay in delays if other == name] for name in "abc"}
    expected = [(name, len(own), pytest.approx(sum(own) / len(own)), max(own)) for name, own in by_name.items()]
    assert sorted(cells(analysed("gpu", trace, "--by", "kernel"), *DELAYS)) == expected


@pytest.mark.parametrize(
    "name", ["scorep1.4-cuda-simple", "scorep1.4-mpi-cuda-jacobi", "scorep4.0-openacc-cuda-cloverleaf"]
)
def test_real_cuda_traces(tmp_path, name):
    tables = assert_equals_sql(real_trace(name), tmp_path)
    expected = tables.sql("""
        WITH numbered AS (
          SELECT process, name, start_ns, name = 'cuLaunchKernel' AS launches,
            row_number() OVER (PARTITION BY process, name = 'cuLaunchKernel' ORDER BY start_ns) AS n
          FROM calls WHERE name = 'cuLaunchKernel' OR location IN (SELECT location FROM streams))
        SELECT k.name, count(*), avg(k.start_ns - l.start_ns), max(k.start_ns - l.start_ns)
        FROM numbered k JOIN numbered l USING (process, n) WHERE l.launches AND NOT k.launches GROUP BY ALL ORDER BY ALL
    """).fetchall()
    kernels = analysed("gpu", real_trace(name), "--by", "kernel")
    assert sorted(cells(kernels, *DELAYS)) == [
        (n, count, pytest.approx(mean), most) for n, count, mean, most in expected
    ]


def test_a_real_hip_trace_without_its_hosts(tmp_path):
    assert_equals_sql(real_trace(PARTIAL_TRACE), tmp_path, "--salvage")


def test_known_figures_of_real_traces():
    cloverleaf = analysed("gpu", real_trace("scorep4.0-openacc-cuda-cloverleaf"))
    assert [(row["transfers"], round(row["utilisation_percent"])) for row in cloverleaf] == [(1639, 67)] * 2
    # Its host writes the copies, as otf2-print shows.
    xeon_phi = analysed("gpu", real_trace("scorep1.3-xeonphi-jacobi"), "--by", "transfer")
    assert cells(xeon_phi, "direction", "transfers") == [("host_to_device", 404), ("device_to_host", 404)]


def test_regions_that_stand_for_copies_are_no_kernels():
    trace = real_trace("scorep1.3-xeonphi-jacobi")
    assert not any("targetupdate" in row["name"] for row in analysed("gpu", trace, "--by", "kernel"))
    assert "bytes are not known" in otfmill("gpu", trace).stdout
