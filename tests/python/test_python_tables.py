"""Tables in Python: their rows, their schemas, and the libraries that take them."""

import gc
from datetime import timedelta

import duckdb
import numpy
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest

import otfmill
from support import compare
from support.archives import Archive
from support.handmade import write_by_hand
from support.programs import SAMPLE, run
from support.traces import make_trace, real_trace

pytestmark = pytest.mark.filterwarnings("ignore::otfmill.TraceWarning")


@pytest.fixture(scope="module")
def many_batches(tmp_path_factory):
    return make_trace("cluster", "1e6", tmp_path_factory.mktemp("many") / "trace")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    archive = Archive()
    for rank, thread in enumerate(archive.ranks(3)):
        with thread.call("main", 0, 9000):
            thread.leaf(f"work, {rank}", 1000, 2000)
            thread.leaf("MPI_Barrier", 5000, 6000)
    return otfmill.open(archive.write(tmp_path_factory.mktemp("small") / "trace"))


@pytest.mark.parametrize("name", ["scorep7.1-pingpong-papi", "scorep9.0-hip-mi300"])
def test_calls_and_metrics_are_those_that_libotf2_reads(name, tmp_path):
    trace = otfmill.open(real_trace(name))
    for table in ("calls", "metrics", "locations"):
        (tmp_path / "out" / table).mkdir(parents=True)
        pyarrow.parquet.write_table(pyarrow.table(trace.table(table)), tmp_path / "out" / table / "part-0.parquet")
    calls, _ = compare.compare(compare.reference(trace.path, tmp_path / "reference"), tmp_path / "out")
    assert calls > 0


@pytest.mark.parametrize("name", ["scorep7.1-pingpong-papi", "scorep4.0-openacc-cuda-cloverleaf"])
def test_every_table_equals_its_arrow_file(name, tmp_path):
    trace = otfmill.open(real_trace(name))
    run("otfmill", "convert", trace.path, "-o", tmp_path, "--format=arrow", "--tables", ",".join(otfmill.table_names()))
    for table in otfmill.table_names():
        parts = sorted((tmp_path / table).iterdir())
        stored = pyarrow.concat_tables(pyarrow.ipc.open_file(part).read_all() for part in parts)
        streamed = pyarrow.table(trace.table(table))
        streamed.validate(full=True)
        assert streamed.schema.equals(stored.schema, check_metadata=True), table
        plain = [
            (field.name, field.type.value_type if pyarrow.types.is_dictionary(field.type) else field.type)
            for field in stored.schema
        ]
        assert streamed.cast(pyarrow.schema(plain)).equals(stored.cast(pyarrow.schema(plain))), table


def test_each_library_gets_all_batches(many_batches, tmp_path):
    expected, _ = compare.reference(many_batches, tmp_path / "reference")
    want = {name: (len(rows), rows.depth.sum()) for name, rows in expected.groupby("name")}
    calls = otfmill.open(many_batches).table("calls")

    def summary(rows):
        return {name: (count, depths) for name, count, depths in rows}

    assert summary(duckdb.sql("SELECT name, count(*), sum(depth) FROM calls GROUP BY name").fetchall()) == want
    assert summary(polars.DataFrame(calls).group_by("name").agg(polars.len(), polars.sum("depth")).rows()) == want
    assert summary(calls.to_pandas().groupby("name").depth.agg(["size", "sum"]).itertuples()) == want
    sizes = [batch.num_rows for batch in pyarrow.RecordBatchReader.from_stream(calls)]
    assert len(sizes) > 5
    assert sum(sizes) == len(expected)


def test_pyarrow_makes_no_copy(many_batches):
    before = pyarrow.total_allocated_bytes()
    table = pyarrow.table(otfmill.open(many_batches).table("calls"))
    assert table.nbytes >= 68 * table.num_rows > 1e7
    assert pyarrow.total_allocated_bytes() - before < 1e5


def test_rows_do_not_depend_on_threads_and_outlive_their_reader(many_batches):
    batches = otfmill.open(many_batches).table("calls", threads=4).batches()
    kept = [next(batches) for _ in range(3)]
    del batches
    gc.collect()
    whole = otfmill.open(many_batches).table("calls", threads=1).to_arrow()
    assert kept == whole.to_batches()[:3]


def test_a_dictionary_may_grow_from_batch_to_batch(tmp_path):
    archive = Archive()
    parameter, process = archive.define("parameter", "p", "string"), archive.process("Process")
    texts = [f"text {index // 2}" for index in range(2000)]
    for text in texts:
        archive.location(process=process).parameter_string(1, parameter, text)
    table = otfmill.open(write_by_hand(archive, tmp_path / "trace")).table("parameter_string", threads=1).to_arrow()
    table.validate(full=True)
    assert len(table["value"].chunks[0].dictionary) < len(table["value"].chunks[-1].dictionary)
    assert table["value"].to_pylist() == texts


def test_nulls_odd_text_and_no_rows(tmp_path):
    archive = Archive()
    thread = archive.location()
    thread.enter(5, b"caf\xe9")
    thread.leaf("", 6, 8)
    trace = otfmill.open(archive.write(tmp_path / "trace"))
    calls = trace.table("calls").to_arrow()
    assert calls.select(["name", "end_ns"]).to_pydict() == {"name": ["", "caf\ufffd"], "end_ns": [8, None]}
    empty = trace.table("mpi_send")
    assert list(empty.to_pandas()) == polars.DataFrame(empty).columns == empty.columns
    assert duckdb.sql("SELECT count(*) FROM empty").fetchall() == [(0,)]


@pytest.mark.parametrize(
    ("selection", "count"),
    [
        ({"ranks": None, "exclude_region": []}, 9),
        ({"ranks": 1}, 3),
        ({"ranks": range(2)}, 6),
        ({"ranks": numpy.array([0, 2])}, 6),
        ({"ranks": "0-1,2"}, 9),
        ({"process": "MPI Rank 2"}, 3),
        ({"location": [0, "1"]}, 6),
        ({"region": "work, 1"}, 1),
        ({"region": ["work*", "main"]}, 6),
        ({"exclude_region": "work, 0"}, 8),
        ({"exclude_paradigm": "mpi"}, 6),
        ({"start": "3us"}, 6),
        ({"start": 3000, "end": numpy.int64(4000)}, 3),
        ({"start": timedelta(microseconds=7)}, 3),
        ({"start": pandas.Timedelta(nanoseconds=2001)}, 6),
    ],
)
def test_selection(small, selection, count):
    assert small.table("calls", **selection).to_arrow().num_rows == count


def test_a_metric_is_selected():
    metrics = otfmill.open(real_trace("scorep7.1-pingpong-papi")).table("metrics", metric="PAPI_TOT_CYC")
    assert set(metrics.to_pandas().name) == {"PAPI_TOT_CYC"}


def test_a_trace_stays_readable_in_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(SAMPLE.parent)
    trace = otfmill.open("traces.otf2")
    monkeypatch.chdir(tmp_path)
    assert trace.table("calls").to_arrow().num_rows == run("otf2-print", SAMPLE).stdout.count("\nENTER ")


def test_reprs(small):
    assert repr(small) == f"<otfmill.Trace '{small.path}', 3 locations, by 'test'>"
    heading, *lines = repr(small.table("calls")).splitlines()
    assert heading == "<otfmill.Table 'calls', read on demand>"
    assert lines[4].split(maxsplit=2) == ["depth", "int32", "1 is outermost"]
    assert repr(small.profile()).startswith("<otfmill.Table 'profile', 5 rows>")


@pytest.mark.parametrize("layout", ["tables", "fastotf2"])
@pytest.mark.parametrize("file_format", ["parquet", "csv", "arrow"])
def test_convert_writes_what_libotf2_reads(file_format, layout, tmp_path):
    result = otfmill.convert(SAMPLE, tmp_path / "out", format=file_format, layout=layout)
    compare.compare(compare.reference(SAMPLE, tmp_path / "reference"), tmp_path / "out")
    files = list((tmp_path / "out").rglob(f"*.{file_format}"))
    assert (result.files, result.bytes) == (len(files), sum(file.stat().st_size for file in files))


def test_convert_takes_a_compression_and_an_encoding(tmp_path):
    otfmill.convert(SAMPLE, tmp_path, compression="zstd", encoding="plain")
    group = pyarrow.parquet.read_metadata(tmp_path / "calls/part-00000.parquet").row_group(0)
    columns = [group.column(index) for index in range(group.num_columns)]
    assert all(column.compression == "ZSTD" and "DELTA_BINARY_PACKED" not in column.encodings for column in columns)
    with pytest.raises(otfmill.Error, match="none and zstd"):
        otfmill.convert(SAMPLE, tmp_path / "other", compression="gzip")


def test_convert_takes_a_selection_and_replaces_only_by_force(small, tmp_path):
    otfmill.convert(small, tmp_path, tables="calls")
    with pytest.raises(otfmill.Error, match="force"):
        otfmill.convert(small, tmp_path, tables="calls", ranks=0)
    assert otfmill.convert(small, tmp_path, tables="calls", ranks=0, force=True).rows == 3
    assert len(pandas.read_parquet(tmp_path / "calls")) == 3
