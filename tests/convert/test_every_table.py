"""Every table of the manual, in every format, with rows and without."""

import csv
import json
import re

import pyarrow.ipc
import pytest

from support.archives import Archive
from support.busy_specimen import busy_specimen, write_with_probes
from support.programs import ROOT
from support.tables import convert, in_order, read_table, table_names

REFERENCE = (ROOT / "docs/tables.md").read_text().split("<!-- The rest is generated")[1]
# A table has a section of its own, or a row that lists its columns.
TABLES = sorted(re.findall(r"^(?:## |\| (?=`\w+` \| [` ]))`(\w+)`", REFERENCE, flags=re.MULTILINE))


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """By trace and format. A table that is named is written even if it has no rows."""
    empty = Archive()
    empty.location()
    folder = tmp_path_factory.mktemp("tables")
    traces = {"busy": write_with_probes(busy_specimen(), folder / "busy"), "empty": empty.write(folder / "empty")}
    converted = {}
    for name, trace in traces.items():
        for file_format in ("parquet", "arrow", "csv"):
            options = "--format", file_format, "--tables", ",".join(["*", *TABLES]), "--raw-text", "-j1"
            converted[name, file_format] = convert(trace, folder / f"{name}-{file_format}", *options)
    return converted


def test_these_are_all_tables_and_each_has_rows(folders):
    assert {key: table_names(folder) for key, folder in folders.items()} == dict.fromkeys(folders, TABLES)
    assert [name for name in TABLES if read_table(folders["busy", "parquet"], name).num_rows == 0] == []


@pytest.mark.parametrize("name", TABLES)
def test_arrow_holds_the_rows_of_parquet(folders, name):
    for trace in ("busy", "empty"):
        for part in (folders[trace, "arrow"] / name).iterdir():
            pyarrow.ipc.open_file(part).read_all().validate(full=True)
        got, expected = (read_table(folders[trace, file_format], name) for file_format in ("arrow", "parquet"))
        expected.validate(full=True)
        assert in_order(got).equals(in_order(expected))


@pytest.mark.parametrize("name", TABLES)
def test_csv_holds_the_rows_of_parquet(folders, name):
    def parsed(cell, like):
        if cell == "" or isinstance(like, str):
            return cell or like
        return json.loads(cell)

    for trace in ("busy", "empty"):
        table = read_table(folders[trace, "parquet"], name)
        with (folders[trace, "csv"] / name / "part-00000.csv").open(newline="") as file:
            header, *lines = csv.reader(file)
        assert header == table.column_names
        for line, row in zip(lines, table.to_pylist(), strict=True):
            assert [cell == "" for cell in line] == [value in (None, "") for value in row.values()]
            assert list(map(parsed, line, row.values())) == list(row.values())
