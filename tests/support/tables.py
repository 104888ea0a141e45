"""Converting a trace, and reading the tables back with pyarrow."""

import fastparquet
import pyarrow as pa
import pyarrow.dataset

from support.programs import otfmill


def convert(trace, folder, *options, **run_options):
    otfmill("convert", trace, "-o", folder, *options, **run_options)
    return folder


def table_names(folder):
    return sorted(path.name for path in folder.iterdir() if path.is_dir())


def plain(table):
    """The table with its dictionary-encoded columns as plain text."""
    types = [field.type.value_type if pa.types.is_dictionary(field.type) else field.type for field in table.schema]
    return table.cast(pa.schema(zip(table.column_names, types, strict=True)))


def read_files(paths):
    """Parquet or Arrow IPC files of one schema, as one table."""
    paths = sorted(map(str, paths))
    assert paths, "there are no such files"
    return plain(pyarrow.dataset.dataset(paths, format=paths[0].rpartition(".")[2]).to_table())


def read_table(folder, name):
    return read_files((folder / name).glob("part-*"))


def read_with_fastparquet(path):
    """Not through pandas, which would make floats of integers that have nulls."""
    return pa.Table.from_pandas(fastparquet.ParquetFile(str(path)).to_pandas())


def in_order(table):
    """Sorted by every column that can be, since the order of rows is not promised."""
    return table.sort_by([(field.name, "ascending") for field in table.schema if not pa.types.is_nested(field.type)])


def rows(folder, name, *columns):
    """These columns of a table as tuples, sorted by the first, then the second, and so on."""
    return [tuple(row.values()) for row in in_order(read_table(folder, name).select(columns)).to_pylist()]


def assert_same_tables(folder, expected_folder, without=()):
    names, expected_names = ([n for n in table_names(f) if n not in without] for f in (folder, expected_folder))
    assert names == expected_names
    for name in names:
        got, expected = (in_order(read_table(f, name)) for f in (folder, expected_folder))
        # Only lists give a readable difference, but they are slow.
        assert got.equals(expected) or got.to_pylist() == expected.to_pylist(), name


def snapshot(folder):
    """Every file below the folder, hidden ones too, with its contents."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
