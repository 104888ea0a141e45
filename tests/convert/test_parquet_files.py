"""The bytes of Parquet files: encodings, compression and the footer, against parquet.thrift and Encodings.md."""

import io
import math
import random
import re

import fastparquet
import pyarrow.parquet
import pytest
from fastparquet.cencoding import NumpyIO, ThriftObject

from support.archives import Archive
from support.programs import SAMPLE, otfmill, run
from support.tables import assert_same_tables, convert, read_with_fastparquet, rows, snapshot

WAYS = {
    "default": [],
    "plain": ["--encoding", "plain"],
    "zstd": ["--compression", "zstd"],
    "plain zstd": ["--encoding", "plain", "--compression", "zstd"],
}


def column_chunks(folder):
    for path in folder.rglob("*.parquet"):
        metadata = pyarrow.parquet.read_metadata(path)
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            yield from map(group.column, range(group.num_columns))


def encodings(folder):
    return {encoding for chunk in column_chunks(folder) for encoding in chunk.encodings}


def wandering(generator, count, bits, nulls):
    """Numbers below 2**bits, in stretches whose steps have any width. The highest is OTF2's "undefined"."""
    numbers, value = [], generator.getrandbits(bits)
    while len(numbers) < count:
        width = generator.choice([0, 1, 7, 20, 27, 28, 29, 31, bits])
        null_share = generator.choice([0, 0, 0.1, 1]) if nulls else 0
        for _ in range(generator.choice([1, 2, 32, 33, 64, 65, 256, 257, 258, 513, 700])):
            value = (value + generator.getrandbits(width)) % (2**bits - 1)
            numbers.append(None if generator.random() < null_share else value)
    return numbers[:count]


@pytest.mark.parametrize("seed", range(6))
def test_pyarrow_and_fastparquet_read_integers_with_steps_of_any_width(seed, tmp_path):
    generator = random.Random(seed)
    count = generator.choice([257, 1025, 6000])
    columns = {
        # A 32-bit column has deltas only if its range is narrow.
        "receiver": [None if n is None else n + 2**31 - 2**28 for n in wandering(generator, count, 29, nulls=True)],
        "msg_tag": wandering(generator, count, 32, nulls=False),
        "msg_length": wandering(generator, count, 64, nulls=False),
        "request_id": wandering(generator, count, 64, nulls=True),
    }
    archive = Archive()
    thread = archive.location()
    for time, values in enumerate(zip(*columns.values(), strict=True)):
        thread.mpi_isend(time, **{name: -1 if n is None else n for name, n in zip(columns, values, strict=True)})
    trace = archive.write(tmp_path / "trace")
    for way, options in WAYS.items():
        part = convert(trace, tmp_path / way, "--tables", "mpi_isend", *options) / "mpi_isend/part-00000.parquet"
        for table in (pyarrow.parquet.read_table(part), read_with_fastparquet(part)):
            assert table.select(list(columns)).to_pydict() == columns, way


def test_only_the_default_of_the_tables_layout_has_deltas(long_trace, tmp_path):
    plain = {"PLAIN", "RLE", "RLE_DICTIONARY"}
    assert encodings(convert(long_trace, tmp_path / "default")) == plain | {"DELTA_BINARY_PACKED"}
    assert encodings(convert(long_trace, tmp_path / "plain", "--encoding", "plain")) == plain
    assert_same_tables(tmp_path / "plain", tmp_path / "default")
    run("FastOTF2Converter", long_trace, "--format=PARQUET", "--outputDir", tmp_path / "fastotf2")
    assert encodings(tmp_path / "fastotf2") == plain


@pytest.mark.threads
def test_zstd_gives_the_same_rows_in_fewer_bytes_on_any_number_of_threads(long_trace, tmp_path):
    usual = convert(long_trace, tmp_path / "none")
    one, three = (convert(long_trace, tmp_path / str(j), "--compression", "zstd", "-j", j) for j in (1, 3))
    assert snapshot(one) == snapshot(three)
    assert_same_tables(three, usual)
    assert {chunk.compression for chunk in column_chunks(three)} == {"ZSTD"}
    assert sum(map(len, snapshot(three).values())) < sum(map(len, snapshot(usual).values()))
    # A header is longer where it holds a larger size, by a byte or two for each page.
    for packed, unpacked in zip(column_chunks(three / "calls"), column_chunks(usual / "calls"), strict=True):
        assert packed.total_uncompressed_size == pytest.approx(unpacked.total_compressed_size, rel=0.01, abs=4)


def test_only_parquet_is_compressed(tmp_path):
    result = otfmill("convert", SAMPLE, "-o", tmp_path / "out", "--format", "csv", "--compression", "zstd", status=2)
    assert "only Parquet" in result.stderr and not (tmp_path / "out").exists()


def test_a_plain_conversion_loads_neither_zstd_nor_libarchive(tmp_path):
    def loaded(*options):
        log = otfmill("convert", SAMPLE, "-o", tmp_path, "--force", *options, env={"LD_DEBUG": "files"}).stderr
        return set(re.findall(r"file=(libzstd|libarchive)", log))

    assert loaded() == set()
    assert loaded("--compression", "zstd") == {"libzstd"}


def test_the_footer_has_its_version_its_writer_and_the_number_of_nans(tmp_path):
    archive = Archive()
    thread, power = archive.location(), archive.metric("power")
    for time, watts in enumerate([5.0, math.nan, 7.0, -math.nan]):
        thread.sample(time, power, watts)
    trace = archive.write(tmp_path / "trace")
    nan_count, max_value = 9, 5  # Fields of Statistics; fastparquet has no name for the first.
    for options, nans in [([], 2), (["--to", "0ns"], 0)]:
        out = convert(trace, tmp_path / str(nans), *options)
        footer = fastparquet.ParquetFile(out / "metrics/part-00000.parquet").fmd
        assert footer.version == 1
        assert re.fullmatch(rb"otfmill version [\d.]+ \(build \S+\)", footer.created_by)
        (doubles,) = (c.meta_data for c in footer.row_groups[0].columns if c.meta_data.type == 5)
        assert doubles.statistics.contents[nan_count] == nans
        assert (max_value in doubles.statistics.contents) == (nans == 0)


def varint(stream):
    (byte,) = stream.read(1)
    return byte if byte < 128 else byte - 128 + (varint(stream) << 7)


def test_miniblocks_without_values_have_the_width_zero(tmp_path):
    archive = Archive()
    thread = archive.location()
    for step in range(71):
        thread.mpi_request_test(step * step, 0)
    part = convert(archive.write(tmp_path / "trace"), tmp_path / "out") / "mpi_request_test/part-00000.parquet"
    columns = fastparquet.ParquetFile(part).row_groups[0].columns
    (times,) = (column.meta_data for column in columns if column.meta_data.path_in_schema == ["time_ns"])
    chunk = NumpyIO(part.read_bytes()[times.data_page_offset :][: times.total_compressed_size])
    ThriftObject.from_buffer(chunk, "PageHeader")
    page = io.BytesIO(bytes(chunk.read()))
    block_size, miniblocks, values, _first, _least_delta = (varint(page) for _ in range(5))
    assert (block_size, miniblocks, values) == (256, 8, 71)
    # The 70 deltas are 1, 3, 5 and so on: up to 62, 126 and 138 above the least.
    assert list(page.read(miniblocks)) == [6, 7, 8, 0, 0, 0, 0, 0]
    assert len(page.read()) == (6 + 7 + 8) * 32 // 8


def test_the_threads_of_a_process_do_not_get_a_row_group_each(tmp_path):
    archive = Archive()
    process, power = archive.process("many"), archive.metric("power")
    for number in range(200):
        archive.location(f"thread {number}", process).sample(number, power, float(number))
    out = convert(archive.write(tmp_path / "trace"), tmp_path / "out", "--layout", "fastotf2")
    file = pyarrow.parquet.ParquetFile(out / "many_metrics.parquet")
    assert file.read()["value_real"].to_pylist() == list(range(200))
    assert file.num_row_groups < 20


def test_an_undefined_value_stays_null_when_compressed(specimen_trace, tmp_path):
    usual, packed = (convert(specimen_trace, tmp_path / way, *WAYS[way]) for way in ("default", "plain zstd"))
    assert_same_tables(packed, usual)
    assert (None,) in rows(packed, "system_tree_nodes", "parent")
