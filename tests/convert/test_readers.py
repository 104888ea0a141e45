"""pyarrow, pandas, fastparquet, Polars and DuckDB read every table, and read it alike."""

import re

import duckdb
import pandas
import polars
import pyarrow as pa
import pyarrow.compute
import pyarrow.dataset
import pyarrow.ipc
import pyarrow.parquet
import pytest

from support.archives import Archive
from support.programs import SAMPLE
from support.tables import convert, in_order, plain, read_files, read_table, read_with_fastparquet, table_names
from support.traces import make_trace, real_trace


@pytest.fixture(scope="module", params=["specimen", "sample", "cluster", "scorep3.0-tracer-stencil64"])
def trace(request, specimen_trace, tmp_path_factory):
    if request.param == "sample":
        return SAMPLE
    if request.param == "cluster":
        return make_trace("cluster", "450e3", tmp_path_factory.mktemp("cluster") / "trace")
    return specimen_trace if request.param == "specimen" else real_trace(request.param)


def assert_read_alike(path, pattern):
    expected = plain(pyarrow.parquet.read_table(path))
    expected.validate(full=True)
    readings = {
        "pandas": pa.Table.from_pandas(pandas.read_parquet(path, dtype_backend="pyarrow")),
        "fastparquet": read_with_fastparquet(path),
        "Polars": polars.read_parquet(pattern).to_arrow(),
        "DuckDB": duckdb.read_parquet(str(pattern)).to_arrow_table(),
    }
    for reader, table in readings.items():
        assert in_order(table.cast(expected.schema)).equals(in_order(expected)), (reader, path.name)
    assert len(pandas.read_parquet(path)) == expected.num_rows


@pytest.mark.parametrize("options", [[], ["--encoding", "plain", "--compression", "zstd"]], ids=["default", "zstd"])
def test_parquet_tables_read_alike(trace, options, tmp_path):
    out = convert(trace, tmp_path / "out", *options)
    for name in table_names(out):
        assert_read_alike(out / name, out / name / "*.parquet")


def test_parquet_files_of_the_fastotf2_layout_read_alike(trace, tmp_path):
    files = sorted(convert(trace, tmp_path / "out", "--layout", "fastotf2").iterdir())
    for file in [files[0], files[-1], max(files, key=lambda file: file.stat().st_size)]:
        # Brackets in a name would be taken for a glob.
        copy = tmp_path / "copy.parquet"
        copy.write_bytes(file.read_bytes())
        assert_read_alike(copy, copy)


def read_as_a_stream(path):
    """Without the footer, a reader knows only the dictionaries that came before a batch."""
    return pyarrow.ipc.open_stream(path.read_bytes()[8:]).read_all()


@pytest.mark.parametrize("late_texts", [3, 3000])
def test_an_arrow_dictionary_that_grows_while_its_file_is_written(late_texts, tmp_path):
    archive = Archive()
    thread = archive.location()
    thread.leaf("first", 0, 0)
    # The first megabyte of events is written before the names of the undefined regions are known.
    for time in range(1, 110_000):
        thread.leaf(0, time, time)
    for region in range(1, late_texts + 1):
        thread.leaf(region, 110_000, 110_000)
    out = convert(archive.write(tmp_path / "trace"), tmp_path / "out", "--format", "arrow", "-j1")
    expected = ["first"] * 110_000 + [f"<undefined region {region}>" for region in range(1, late_texts + 1)]
    for table in (read_table(out, "calls"), read_as_a_stream(out / "calls/part-00000.arrow")):
        assert table["name"].to_pylist() == expected


def test_arrow_files_are_valid_and_hold_the_rows_of_the_parquet_files(trace, tmp_path):
    arrow, parquet = (convert(trace, tmp_path / name, "--format", name) for name in ("arrow", "parquet"))
    assert table_names(arrow) == table_names(parquet)
    for name in table_names(arrow):
        expected = in_order(read_table(parquet, name))
        for part in (arrow / name).iterdir():
            table = pyarrow.ipc.open_file(part).read_all()
            table.validate(full=True)
            assert read_as_a_stream(part).equals(table)
            # pandas refuses a dictionary that holds a value twice.
            assert len(pandas.read_feather(part)) == table.num_rows
        assert in_order(read_table(arrow, name)).equals(expected), name
        assert in_order(polars.read_ipc(arrow / name / "*.arrow").to_arrow().cast(expected.schema)).equals(expected)


def test_columns_are_named_for_sql_and_tables_carry_a_version(specimen_trace, tmp_path):
    query = "select keyword_name from duckdb_keywords() where keyword_category in ('reserved', 'type_function')"
    keywords = {word for (word,) in duckdb.sql(query).fetchall()}
    out = convert(specimen_trace, tmp_path / "out")
    extra = convert(specimen_trace, tmp_path / "extra", "--tables", "mapping_tables,clock_offsets,messages")
    for part in [*out.glob("*/part-*"), *extra.glob("*/part-*")]:
        schema = pyarrow.parquet.read_schema(part)
        assert re.fullmatch(r"part-\d{5}\.parquet", part.name)
        assert any(b"version" in key for key in schema.metadata), part
        assert len(set(schema.names)) == len(schema.names), part
        for field in schema:
            assert re.fullmatch(r"[a-z][a-z0-9_]*", field.name) and field.name not in keywords, part
            assert field.type == pa.int64() or not field.name.endswith("_ns"), part


def test_text_is_dictionary_encoded(specimen_trace, tmp_path):
    calls = pandas.read_parquet(convert(specimen_trace, tmp_path / "out") / "calls")
    assert list(calls.select_dtypes("category")) == ["process", "thread", "name"]


def test_a_query_by_time_skips_row_groups(tmp_path):
    out = convert(make_trace("single", "5e6", tmp_path / "trace"), tmp_path / "out")
    starts = read_table(out, "calls")["start_ns"]
    end = pyarrow.compute.max(starts).as_py()
    late = pyarrow.dataset.field("start_ns") >= end - end // 100
    dataset = pyarrow.dataset.dataset(out / "calls")
    groups, needed = (sum(len(part.split_by_row_group(f)) for part in dataset.get_fragments()) for f in (None, late))
    assert 1 <= needed <= groups / 2
    expected = pyarrow.compute.sum(pyarrow.compute.greater_equal(starts, end - end // 100)).as_py()
    assert dataset.count_rows(filter=late) == expected
    query = f"select count(*) from '{out}/calls/*.parquet' where start_ns >= {end - end // 100}"
    assert duckdb.sql(query).fetchone() == (expected,)


def test_statistics_bound_their_row_groups(trace, tmp_path):
    checked = 0
    for path in convert(trace, tmp_path / "out").glob("*/part-*"):
        file = pyarrow.parquet.ParquetFile(path)
        for group in range(file.num_row_groups):
            table, metadata = plain(file.read_row_group(group)), file.metadata.row_group(group)
            for column in map(metadata.column, range(metadata.num_columns)):
                if (
                    column.is_stats_set
                    and column.statistics.has_min_max
                    and column.path_in_schema in table.schema.names
                ):
                    values = table[column.path_in_schema]
                    extremes = pyarrow.compute.min_max(values).as_py()
                    assert column.statistics.null_count == values.null_count
                    if extremes["min"] is not None:
                        assert column.statistics.min <= extremes["min"] <= extremes["max"] <= column.statistics.max
                        checked += 1
    assert checked > 0


def test_many_locations_give_few_parts(tmp_path):
    out = convert(real_trace("scorep3.0-tracer-stencil64"), tmp_path / "out", "-j", 2)
    parts = list((out / "calls").iterdir())
    assert len(parts) <= 2 < len(read_files(parts)["location"].unique())
