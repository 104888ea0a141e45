"""Several ranks write the rows that one process does, and that libotf2 reads."""

import re
import struct

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.compare import compare, reference
from support.programs import SAMPLE, mpirun, otfmill, program, run
from support.traces import PARTIAL_TRACE, real_trace

RANKS = [1, 2, 3, 5]


def table_rows(folder):
    """With the text of dictionaries spelled out, as each rank has its own."""
    table = pa.concat_tables(pq.read_table(part) for part in sorted(folder.iterdir()))
    plain = [(f.name, f.type.value_type if pa.types.is_dictionary(f.type) else f.type) for f in table.schema]
    return table.cast(pa.schema(plain))


def contents(folder):
    return {path.name: table_rows(path) if path.is_dir() else path.read_bytes() for path in folder.iterdir()}


def assert_same(folder, expected_folder):
    """The same files or tables, with the same rows in the same order."""
    got, expected = contents(folder), contents(expected_folder)
    assert expected and sorted(got) == sorted(expected)
    assert [name for name in expected if got[name] != expected[name]] == []


def convert_both_ways(ranks, trace, folder, *options):
    """Checks the rows and the warnings, and returns the bytes that each rank read."""
    alone = otfmill("convert", trace, "-o", folder / "alone", *options)
    shared = mpirun(ranks, "otfmill-mpi", "convert", trace, "-o", folder / "shared", "--timings", *options)
    assert_same(folder / "shared", folder / "alone")
    assert shared.stderr.replace("otfmill-mpi:", "otfmill:") == alone.stderr
    assert re.findall(r"Read .* rows", shared.stdout) == re.findall(r"Read .* rows", alone.stdout)
    lines = shared.stdout.partition("\nRank")[2].splitlines()[1 : ranks + 1]
    return [int(line.split()[-1].replace(",", "")) for line in lines]


@pytest.mark.parametrize("ranks", RANKS)
def test_tables_of_a_trace_full_of_oddities(odd_trace, tmp_path, ranks):
    shares = convert_both_ways(ranks, odd_trace, tmp_path, "-j", 2)
    assert sum(shares) == sum(file.stat().st_size for file in odd_trace.parent.glob("traces/*.evt"))
    assert max(shares) < 1.1 * sum(shares) / ranks
    kinds = set(table_rows(tmp_path / "shared/anomalies")["kind"].to_pylist())
    assert kinds >= {"mismatched_leave", "stray_leave", "unfinished_call", "time_backwards", "undefined_id"}
    assert kinds >= {"wrong_event_count", "misplaced_clock_offset"}


@pytest.mark.parametrize("ranks", RANKS)
def test_fastotf2_files_are_the_same_bytes(tmp_path, ranks):
    convert_both_ways(ranks, real_trace("scorep9.0-hip-mi300"), tmp_path, "--layout", "fastotf2", "--format", "csv")


@pytest.mark.parametrize("layout", ["tables", "fastotf2"])
@pytest.mark.parametrize("ranks", [3, 5])
def test_the_sample_agrees_with_libotf2_also_on_more_ranks_than_locations(tmp_path, layout, ranks):
    shares = convert_both_ways(ranks, SAMPLE, tmp_path, "--layout", layout)
    assert shares.count(0) == max(0, ranks - 4)
    calls, _ = compare(reference(SAMPLE, tmp_path / "reference"), tmp_path / "shared")
    assert calls > 0


def test_one_huge_location_is_split(single_trace, tmp_path):
    shares = convert_both_ways(3, single_trace, tmp_path)
    assert max(shares) < sum(shares) / 3 + 2**20
    assert len(list((tmp_path / "shared/calls").iterdir())) == 3
    calls, _ = compare(reference(single_trace, tmp_path / "reference"), tmp_path / "shared")
    assert calls > 200_000


@pytest.mark.parametrize(
    "options",
    [
        ["--from", "20000ns", "--to", "70000ns", "--exclude-region", "step"],
        ["--location", "worker", "--tables", "metrics"],
        ["--tables", "regions,clock_offsets"],
    ],
    ids=["window", "no calls", "no events"],
)
def test_a_selection(odd_trace, tmp_path, options):
    convert_both_ways(3, odd_trace, tmp_path, *options)


def test_a_window_in_the_later_share(single_trace, tmp_path):
    otfmill("convert", single_trace, "-o", tmp_path / "all", "--tables", "calls")
    middle = table_rows(tmp_path / "all/calls")["end_ns"][-1].as_py() // 2
    shares = convert_both_ways(2, single_trace, tmp_path, "--tables", "metrics", "--from", f"{middle}ns")
    assert min(shares) > 0
    assert table_rows(tmp_path / "shared/metrics")["call"].null_count == 0


def overwrite(path, chunk, offset, data):
    with path.open("r+b") as file:
        file.seek(512 * chunk + offset)
        file.write(data)


def repeat_a_chunk(events, chunks):
    overwrite(events, chunks // 2, 0, events.read_bytes()[512:1024])


def swap_the_first_chunks(events, chunks):
    data = events.read_bytes()
    overwrite(events, 0, 0, data[512:1024] + data[:512])


DAMAGE = {
    "near the start": lambda events, chunks: overwrite(events, 2, 100, bytes(300)),
    "in the middle": lambda events, chunks: overwrite(events, chunks // 2, 100, bytes(300)),
    "truncated": lambda events, chunks: events.write_bytes(events.read_bytes()[: 512 * (chunks - 1) - 200]),
    "a repeated chunk": repeat_a_chunk,
    "swapped first chunks": swap_the_first_chunks,
    "a header without a count": lambda events, chunks: overwrite(events, chunks // 2, 10, struct.pack("<Q", 0)),
    "local definitions": lambda events, chunks: events.with_suffix(".def").write_bytes(b"\3\x42"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_split_location_is_salvaged_as_by_one_process(odd_trace, tmp_path, damage):
    events = odd_trace.parent / "traces/2.evt"
    DAMAGE[damage](events, events.stat().st_size // 512)
    convert_both_ways(5, odd_trace, tmp_path, "--salvage")
    otfmill("convert", odd_trace, "-o", tmp_path / "strict", status=0 if damage == "a header without a count" else 1)


def test_missing_files_are_reported_once(tmp_path):
    convert_both_ways(3, real_trace(PARTIAL_TRACE), tmp_path, "--salvage")


@pytest.mark.parametrize("strategy", [[], ["--strategy=locgroup_dist_block"]], ids=["by default", "on request"])
def test_fastotf2converter_shares_the_work_under_a_launcher(odd_trace, strategy, tmp_path):
    options = [odd_trace, *strategy, "--excludeMPI", "--sortCallgraph"]
    run("FastOTF2Converter", *options, "--outputDir", tmp_path / "alone")
    options += ["--outputDir", tmp_path / "shared", "--timings-csv", tmp_path / "timings"]
    shared = mpirun(3, "FastOTF2Converter", *options)
    assert_same(tmp_path / "shared", tmp_path / "alone")
    assert shared.stdout.count("wrote") == 1
    (summary,) = (tmp_path / "timings").glob("run_*.csv")
    assert ",locgroup_dist_block,3," in summary.read_text()
    (tasks,) = (tmp_path / "timings").glob("tasks_*.csv")
    rows = [line.split(",") for line in tasks.read_text().splitlines()[1:]]
    assert {locale for _, locale, _, events, *_ in rows if int(events) > 0} == {"0", "1"}


@pytest.mark.parametrize("name", ["otfmill", "FastOTF2Converter", "otfmill-mpi"])
def test_only_the_mpi_programs_link_mpi(name):
    assert ("libmpi" in run("ldd", program(name)).stdout) == name.endswith("-mpi")


def test_matched_messages_are_the_same(tmp_path):
    """Each rank writes those that it matched, so only their order differs."""
    otfmill("convert", SAMPLE, "-o", tmp_path / "alone", "--tables", "messages")
    mpirun(3, "otfmill-mpi", "convert", SAMPLE, "-o", tmp_path / "shared", "--tables", "messages")
    order = [("send_location", "ascending"), ("send_event", "ascending")]
    shared, alone = (table_rows(tmp_path / name / "messages").sort_by(order) for name in ("shared", "alone"))
    assert shared == alone
    assert shared.num_rows > 0
