"""What all analyses share: the table of text, the other formats, and -o."""

import csv
import io
import json

import pyarrow.parquet
import pytest

from support.archives import Archive
from support.programs import otfmill

AWKWARD = 'a "quoted", \x1b[31mred\nname'
LONG = "void kernel<" + "é" * 200 + ", 42>()"


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    archive = Archive()
    thread = archive.location()
    with thread.call(LONG, 0, 4 * 10**9):
        thread.leaf(AWKWARD, 0, 1_500_000)
        for i in range(28):
            thread.leaf(f"f{i}", 10**9 + 100 * i, 10**9 + 101 * i + 1)
    return archive.write(tmp_path_factory.mktemp("formats"))


def test_text_is_short_and_has_units(trace):
    lines = otfmill("profile", trace).stdout.splitlines()
    assert lines[0].split() == ["name", "calls", "inclusive", "self", "min", "mean", "max", "imbalance"]
    assert "4.00 s" in lines[1] and "é...é" in lines[1] and ", 42>()" in lines[1]
    assert "1.50 ms" in lines[2] and r"\x1b[31mred\x0aname" in lines[2]
    assert {len(line) for line in lines[:21]} == {len(lines[0])} and len(lines[0]) <= 120
    assert lines[21:] == ["... and 10 more rows; --top 0 shows all"]


def test_top(trace):
    assert "27 more rows" in otfmill("profile", trace, "--top", "3").stdout
    everything = otfmill("profile", trace, "--top", "0").stdout
    assert len(everything.splitlines()) == 31 and LONG in everything


def test_a_tree_is_indented(trace):
    lines = otfmill("profile", trace, "--by", "path", "--top", "3").stdout.splitlines()
    assert lines[1].startswith("void") and lines[3].startswith("  f27")


def test_the_other_formats_give_the_same_rows(trace, tmp_path):
    rows = json.loads(otfmill("profile", trace, "--format", "json").stdout)
    assert len(rows) == 30 and [row["name"] for row in rows[:2]] == [LONG, AWKWARD]
    otfmill("profile", trace, "-o", tmp_path / "rows.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "rows.parquet").to_pylist() == rows
    text = otfmill("profile", trace, "--format", "CSV").stdout
    from_csv = [(row["name"], int(row["self_ns"])) for row in csv.DictReader(io.StringIO(text))]
    assert from_csv == [(row["name"], row["self_ns"]) for row in rows]


def test_parquet_needs_a_file(trace):
    assert "needs -o" in otfmill("profile", trace, "--format", "parquet", status=2).stderr


def test_a_failure_leaves_the_file_as_it_was(trace, tmp_path):
    file = tmp_path / "rows.csv"
    file.write_text("before")
    otfmill("profile", trace, "-o", file, "--region", "no such region", status=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]
    assert otfmill("profile", trace, "-o", file).stdout == ""
    assert file.read_text().startswith("name,")
