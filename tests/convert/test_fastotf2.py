"""FastOTF2Converter takes FastOTF2's flags and writes its files."""

import csv
import math

import pyarrow as pa
import pyarrow.parquet
import pytest

from support.archives import Archive
from support.programs import run
from support.tables import convert, snapshot

FIRST = "MPI Rank 0_Master_thread_callgraph"
FILES = [FIRST, "MPI Rank 0_metrics", "MPI Rank 1_UnknownLocation_callgraph"]


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    """A tick is a quarter of a second, which decimals show exactly."""
    archive = Archive(ticks_per_second=4, global_offset=100)
    first = archive.location("Master thread", archive.process("MPI Rank 0"))
    first.enter(100, "main")
    with first.call("MPI_Allreduce", 101, 106):
        first.leaf('sum<"a", 2>', 102, 103)
    first.leaf("HipMalloc", 107, 108)
    sensor = archive.location("", first.group, "metric")
    power, energy = archive.metric("power"), archive.metric("energy", type="uint64")
    for time, watts in enumerate([1.5, 1.5, 2.0, 1.5], start=100):
        sensor.sample(time, power, watts)
        sensor.sample(time, energy, 7)
    second = archive.process("MPI Rank 1")
    archive.location("", second).leaf("", 104, 105)
    archive.location("idle", second)
    return archive.write(tmp_path_factory.mktemp("fastotf2") / "trace")


def converter(trace, folder, *flags, **options):
    return run("FastOTF2Converter", trace, "--outputDir", folder, *flags, **options)


def csv_rows(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))[1:]


def depths_and_names(folder):
    return [(int(row[2]), row[3]) for row in csv_rows(folder / f"{FIRST}.csv")]


def test_by_default_it_writes_csv_into_the_current_folder(trace, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    run("FastOTF2Converter", trace, cwd=tmp_path)
    files = {name: contents.decode().splitlines() for name, contents in snapshot(tmp_path).items()}
    assert files.pop("notes.txt") == ["mine"]
    assert sorted(files) == [f"{name}.csv" for name in FILES]
    assert files[f"{FIRST}.csv"] == [
        "Thread,Group,Depth,Name,Start Time,End Time,Duration",
        'Master thread,MPI Rank 0,3,"sum<""a"", 2>",0.500000000000000,0.750000000000000,0.250000000000000',
        'Master thread,MPI Rank 0,2,"MPI_Allreduce",0.250000000000000,1.500000000000000,1.250000000000000',
        'Master thread,MPI Rank 0,2,"HipMalloc",1.750000000000000,2.000000000000000,0.250000000000000',
        'Master thread,MPI Rank 0,1,"main",0.000000000000000,inf,inf',
    ]
    assert files[f"{FILES[2]}.csv"][1].startswith('UnknownLocation,MPI Rank 1,1,"UnknownRegion",1.0000')
    header, *samples = files["MPI Rank 0_metrics.csv"]
    assert header == "Group,Metric Name,Time,Value"
    assert sorted(samples, key=lambda line: line.split(",")[1]) == [
        "MPI Rank 0,energy,0.000000000000000,7",
        "MPI Rank 0,power,0.000000000000000,1.500000000000000",
        "MPI Rank 0,power,0.500000000000000,2.000000000000000",
        "MPI Rank 0,power,0.750000000000000,1.500000000000000",
    ]


@pytest.mark.parametrize("flags", [["--format=PARQUET"], ["--format", "parquet"]])
def test_parquet_has_plain_strings_and_seconds(trace, flags, tmp_path):
    converter(trace, tmp_path / "new", *flags)
    calls, samples = (pyarrow.parquet.read_table(tmp_path / f"new/{name}.parquet") for name in FILES[:2])
    text, integer, real = pa.string(), pa.int64(), pa.float64()
    assert calls.column_names == ["thread", "group", "depth", "name", "start_time", "end_time", "duration"]
    assert calls.schema.types == [text, text, integer, text, real, real, real]
    assert list(calls.to_pylist()[-1].values()) == ["Master thread", "MPI Rank 0", 1, "main", 0, math.inf, math.inf]
    assert samples.column_names == ["group", "metric_name", "time", "value_int", "value_real"]
    assert samples.schema.types == [text, text, real, integer, real]
    first_samples = sorted(tuple(row.values()) for row in samples.to_pylist())[:2]
    assert first_samples == [("MPI Rank 0", "energy", 0, 7, 0), ("MPI Rank 0", "power", 0, 0, 1.5)]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--excludeMPI"], [(2, 'sum<"a", 2>'), (2, "HipMalloc"), (1, "main")]),
        (["--excludeHIP"], [(3, 'sum<"a", 2>'), (2, "MPI_Allreduce"), (1, "main")]),
        (["--excludeMPI", "--excludeHIP", "--sortCallgraph"], [(1, "main"), (2, 'sum<"a", 2>')]),
        (["--sortCallgraph"], [(1, "main"), (2, "MPI_Allreduce"), (3, 'sum<"a", 2>'), (2, "HipMalloc")]),
    ],
)
def test_excluded_calls_add_no_depth_and_rows_can_be_sorted(trace, flags, expected, tmp_path):
    converter(trace, tmp_path, *flags)
    assert depths_and_names(tmp_path) == expected


@pytest.mark.threads
@pytest.mark.parametrize("flags", [[], ["--sortCallgraph"]])
def test_rows_keep_their_order_across_chunks(long_trace, flags, tmp_path):
    converter(long_trace, tmp_path, "--format=parquet", *flags)
    calls = pyarrow.parquet.read_table(tmp_path / f"{FIRST}.parquet")
    order = ["start_time", "end_time", "depth"] if flags else ["end_time"]
    assert calls.num_rows > 250_000
    assert calls.equals(calls.sort_by([(column, "ascending") for column in order]))


def test_lists_of_metrics_and_processes_are_trimmed(trace, tmp_path):
    converter(trace, tmp_path / "a", "--metrics= energy ,", "--processes", " MPI Rank 0 ")
    assert sorted(snapshot(tmp_path / "a")) == [f"{name}.csv" for name in FILES[:2]]
    assert [row[1] for row in csv_rows(tmp_path / "a/MPI Rank 0_metrics.csv")] == ["energy"]
    converter(trace, tmp_path / "b", "--metrics=power, energy", "--processes=MPI Rank 1, MPI Rank 0")
    converter(trace, tmp_path / "c", "--metrics=", "--processes=")
    assert snapshot(tmp_path / "b") == snapshot(tmp_path / "c")
    assert len(snapshot(tmp_path / "c")) == 3


@pytest.mark.parametrize("strategy", ["serial", "loc_block", "locgroup_block", "locgroup_dist_block"])
def test_every_strategy_gives_the_files_of_otfmill_convert(trace, strategy, tmp_path):
    converter(trace, tmp_path / "theirs", f"--strategy={strategy}")
    ours = convert(trace, tmp_path / "ours", "--layout", "fastotf2", "--format", "csv")
    assert snapshot(tmp_path / "theirs") == snapshot(ours)


@pytest.mark.parametrize("level", ["NONE", "ERROR", "WARN", "INFO", "DEBUG", "TRACE"])
def test_the_log_level_decides_what_is_said(trace, level, tmp_path):
    result = converter(trace, tmp_path, "--log", level)
    assert ("unfinished_call" in result.stderr) == (level not in ("NONE", "ERROR"))
    assert ("events" in result.stdout) == (level not in ("NONE", "ERROR", "WARN"))


def test_timings_are_printed_and_saved(trace, tmp_path):
    plain = converter(trace, tmp_path / "out")
    timed = converter(trace, tmp_path / "out", "--timings", "--timings-csv", tmp_path / "timings")
    assert len((timed.stdout + timed.stderr).splitlines()) > len((plain.stdout + plain.stderr).splitlines()) + 2
    files = sorted((tmp_path / "timings").rglob("*.csv"))
    assert [file.name.split("_")[0] for file in files] == ["phases", "run", "tasks"]
    assert all(csv_rows(file) for file in files)


@pytest.mark.parametrize("flag", ["--format=xml", "--strategy=guess", "--log=LOUD", "--nonsense"])
def test_a_wrong_flag_is_a_usage_error(trace, flag, tmp_path):
    assert converter(trace, tmp_path / "out", flag, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_it_overwrites_its_own_files(trace, tmp_path):
    converter(trace, tmp_path)
    converter(trace, tmp_path, "--excludeMPI", "--excludeHIP")
    assert depths_and_names(tmp_path) == [(2, 'sum<"a", 2>'), (1, "main")]


def test_two_locations_of_one_name_get_a_file_each(tmp_path):
    archive = Archive()
    process = archive.process("")
    for id in (7, 42):
        archive.location("worker", process, id=id).leaf(f"task {id}", 0, 1)
    converter(archive.write(tmp_path / "trace"), tmp_path / "out")
    names = {csv_rows(file)[0][3]: file.name for file in (tmp_path / "out").iterdir()}
    assert names["task 7"] == "UnknownGroup_worker_callgraph.csv"
    assert "42" in names["task 42"] and names["task 42"].endswith("_callgraph.csv")
