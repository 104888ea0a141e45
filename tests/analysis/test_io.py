"""`otfmill io` and the table `io_operations`."""

import pytest

from support.archives import Archive
from support.handmade import write_by_hand
from support.offloading import Files, leaf_operation, operation, random_io
from support.programs import otfmill
from support.results import analysed, cells, database
from support.tables import convert, rows

FIGURES = "layer", "mode", "operations", "bytes", "time_ns"
UNKNOWN_SIZE = 2**64 - 1


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    """Each rank writes 1,000 bytes through MPI-IO, and so through POSIX. Rank 0 also reads, flushes and prints."""
    archive = Archive()
    files = Files(archive)
    shared = files.handle("MPI-IO", "/out")
    for rank, thread in enumerate(archive.ranks(2)):
        below = files.handle("POSIX I/O", "/out")
        with operation(thread, shared, "write", 0, 100 + 50 * rank, 1000):
            leaf_operation(thread, below, "write", 10, 30, 600)
            leaf_operation(thread, below, "write", 40, 70, 400)
    first = archive.locations[0]
    leaf_operation(first, files.handle("POSIX I/O", "/in"), "read", 200, 240, 80, asked=4096)
    leaf_operation(first, files.handle("POSIX I/O", "/out", parent=shared), "flush", 300, 330, UNKNOWN_SIZE)
    leaf_operation(first, files.handle("POSIX I/O", name="STDOUT_FILENO"), "write", 400, 410, 5)
    return archive.write(tmp_path_factory.mktemp("io"))


def test_by_file(trace):
    assert cells(analysed("io", trace), "file", *FIGURES, "bytes_per_second", "serving_bytes", "serving_ns") == [
        ("/out", "MPI-IO", "write", 2, 2000, 250, 8e9, 0, 0),
        ("/out", "POSIX I/O", "write", 4, 2000, 100, 2e10, 2000, 100),
        ("/in", "POSIX I/O", "read", 1, 80, 40, 2e9, 0, 0),
        ("/out", "POSIX I/O", "flush", 1, 0, 30, None, 0, 30),
        ("STDOUT_FILENO", "POSIX I/O", "write", 1, 5, 10, 5e8, 0, 0),
    ]
    assert otfmill("io", trace).stdout.split("\n\n")[1].startswith("Do not add layers up")


def test_by_layer_and_by_rank(trace):
    assert cells(analysed("io", trace, "--by", "layer"), *FIGURES, "serving_bytes")[:2] == [
        ("MPI-IO", "write", 2, 2000, 250, 0),
        ("POSIX I/O", "write", 5, 2005, 110, 2000),
    ]
    assert cells(analysed("io", trace, "--by", "rank"), "process", "rank", *FIGURES)[:4] == [
        ("MPI Rank 1", 1, "MPI-IO", "write", 1, 1000, 150),
        ("MPI Rank 0", 0, "MPI-IO", "write", 1, 1000, 100),
        ("MPI Rank 0", 0, "POSIX I/O", "write", 3, 1005, 60),
        ("MPI Rank 1", 1, "POSIX I/O", "write", 2, 1000, 50),
    ]


def test_a_window_has_its_part_of_time_and_bytes(trace):
    assert cells(analysed("io", trace, "--ranks", "0", "--from", "20ns", "--to", "35ns"), *FIGURES) == [
        ("MPI-IO", "write", 1, 150, 15),
        ("POSIX I/O", "write", 1, 300, 10),
    ]


def test_the_table(trace, tmp_path):
    folder = convert(trace, tmp_path, "--tables", "io_operations", "--ranks", "0")
    columns = "start_ns end_ns location event call file layer mode bytes bytes_requested serves_higher_layer handle"
    assert rows(folder, "io_operations", *columns.split()) == [
        (0, 100, 0, 2, 1, "/out", "MPI-IO", "write", 1000, 1000, 0, 0),
        (10, 30, 0, 4, 3, "/out", "POSIX I/O", "write", 600, 600, 1, 1),
        (40, 70, 0, 8, 7, "/out", "POSIX I/O", "write", 400, 400, 1, 1),
        (200, 240, 0, 14, 13, "/in", "POSIX I/O", "read", 80, 4096, 0, 3),
        (300, 330, 0, 18, 17, "/out", "POSIX I/O", "flush", None, None, 1, 4),
        (400, 410, 0, 22, 21, "STDOUT_FILENO", "POSIX I/O", "write", 5, 5, 0, 5),
    ]


def test_odd_operations_are_told(tmp_path):
    archive = Archive()
    thread, files = archive.location(), Files(archive)
    upper, lower = files.handle("MPI-IO", "/a"), files.handle("POSIX I/O", "/b")
    thread.io_operation_complete(1, lower, 77, 9)
    thread.io_operation_begin(10, upper, "write", "non_blocking", 8, 1)
    thread.io_operation_begin(11, upper, "write", "non_blocking", 16, 2)
    thread.io_operation_begin(12, lower, "read", 0, 32, 1)
    thread.io_operation_begin(20, lower, "read", 0, 64, 1)
    thread.io_operation_complete(25, lower, UNKNOWN_SIZE, 1)
    thread.io_operation_cancelled(30, upper, 2)
    thread.io_operation_complete(40, upper, 8, 1)
    trace = archive.write(tmp_path / "trace")
    folder = convert(trace, tmp_path / "out", "--tables", "io_operations")
    assert rows(folder, "io_operations", "start_ns", "end_ns", "bytes", "serves_higher_layer") == [
        (10, 40, 8, 0),
        (11, 30, 0, 0),
        (12, None, None, 0),
        (20, 25, None, 0),
    ]
    assert cells(analysed("io", trace), *FIGURES) == [("MPI-IO", "write", 2, 8, 49), ("POSIX I/O", "read", 2, 0, 5)]
    text = otfmill("io", trace).stdout
    for note in (
        "operation without a completion",
        "completion without a begin",
        "operation with no known",
        "operation began while",
    ):
        assert f"\n1 {note}" in text


def test_many_open_operations_and_a_window_far_from_both_ends(tmp_path):
    archive = Archive()
    thread, handle = archive.location(), Files(archive).handle("MPI-IO", "/a")
    for id in range(100):
        thread.io_operation_begin(id, handle, "read", "non_blocking", id, id)
    for time in range(100, 900):
        thread.leaf("work", time, time)
    for id in range(100):
        thread.io_operation_complete(1000 + id, handle, 99 - id, 99 - id)
    trace = write_by_hand(archive, tmp_path / "trace", event_chunk_bytes=256)
    folder = convert(trace, tmp_path / "out", "--tables", "io_operations", "--from", "500ns", "--to", "501ns")
    assert rows(folder, "io_operations", "start_ns", "end_ns", "bytes") == [(id, 1099 - id, id) for id in range(100)]


@pytest.mark.threads
@pytest.mark.parametrize("seed", range(2))
def test_three_layers_with_one_id_against_plain_sql(tmp_path, seed):
    trace = write_by_hand(random_io(seed), tmp_path / "trace", event_chunk_bytes=256)
    tables = database(convert(trace, tmp_path / "out", "--tables", "default,io_operations", "-j", "4"))
    tables.sql("""
        CREATE TABLE plain AS
        SELECT b.location, b.call, f.name AS file, p.name AS layer, b.mode, c.bytes_result AS bytes,
          b.time_ns AS start_ns, c.time_ns AS end_ns, (calls.depth > 1)::int AS serves_higher_layer
        FROM io_operation_begin b
        ASOF JOIN io_operation_complete c ON b.location = c.location AND b.handle = c.handle AND b.event < c.event
        JOIN io_handles h ON h.handle = b.handle
        JOIN io_regular_files f ON f.file = h.file JOIN io_paradigms p ON p.io_paradigm = h.io_paradigm
        JOIN calls ON calls.location = b.location AND calls.event = b.call
    """)
    joined = tables.sql(f"SELECT {', '.join(tables.table('plain').columns)} FROM io_operations ORDER BY ALL")
    assert joined.fetchall() == tables.sql("FROM plain ORDER BY ALL").fetchall() != []
    for by, keys, columns in [("file", "file,", ["file"]), ("rank", "location,", ["rank"]), ("layer", "", [])]:
        sums = "count(*), sum(bytes), sum(end_ns - start_ns), sum(bytes * serves_higher_layer)"
        expected = tables.sql(f"SELECT {keys} layer, mode, {sums} FROM plain GROUP BY ALL ORDER BY ALL").fetchall()
        assert (
            sorted(cells(analysed("io", trace, "--by", by, "-j", "4"), *columns, *FIGURES, "serving_bytes")) == expected
        )
