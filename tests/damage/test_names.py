"""Names from a trace stay text: in a path, in a CSV row, in a spreadsheet and on a terminal."""

import csv
import json
import os
import re

import duckdb
import pandas
import polars
import pytest

from support.archives import Archive
from support.programs import otfmill
from support.tables import convert, read_files, read_table, rows, snapshot, table_names
from support.terminal import on_terminal

PATHS = ["../up", "/absolute", "a/b", "a_b", "a b", "..", ".", ".hidden", "-rf", "é" * 200, "é" * 200 + "!", "A_B"]
SEPARATORS = ['say "hi"', "a,b", "two\nlines", "carriage\rreturn", '"', " padded ", "tab\there"]
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", '=HYPERLINK("a","b")']
CONTROL_CODES = ["\x1b[31mred", "\x1b]0;title\x07", "\x9b2J", "back\bspace"]
NOT_UTF8 = [b"caf\xe9", b"caf\xe8", b"\xc0\xaf", b"\xed\xa0\x80", b"cut \xe2\x82"]


def archive_named(names, folder):
    """For each name, a process, a thread, a region, a metric, a unit and an attribute that bear it."""
    archive = Archive(creator=names[0])
    for name in names:
        thread = archive.location(name, archive.process(name, host=name))
        thread.enter(0, name, attributes={name: name})
        thread.sample(1, archive.metric(name, unit=name), -1.5)
        thread.program_begin(1, name, program_arguments=[name, name])
        thread.leave(2, name)
    return archive.write(folder / "trace")


def csv_rows(*files):
    found = []
    for path in files:
        with path.open(newline="", encoding="utf-8") as file:
            header, *lines = csv.reader(file, strict=True)
        found += [dict(zip(header, line, strict=True)) for line in lines]
    return found


def test_names_cannot_steer_a_path(tmp_path):
    names = PATHS + SEPARATORS + CONTROL_CODES + NOT_UTF8
    anchor = archive_named(names, tmp_path)
    before = snapshot(tmp_path)
    out = convert(anchor, tmp_path / "deep/out", "--layout", "fastotf2")
    files = list(out.iterdir())
    assert snapshot(tmp_path).keys() - before.keys() == {f"deep/out/{file.name}" for file in files}
    for file in files:
        assert file.name[0] not in "-." and file.name.isprintable() and len(os.fsencode(file.name)) <= 255
    assert len({file.name.lower() for file in files}) == len(files), "they would clash where letter case does not count"
    for kind, column in (("callgraph", "name"), ("metrics", "metric_name")):
        found = read_files(out.glob(f"*_{kind}.parquet"))[column].to_pylist()
        assert len(found) == len(names) and set(found) >= set(PATHS + SEPARATORS + CONTROL_CODES)


def test_the_names_of_files_cannot_clash(tmp_path):
    archive = Archive()
    for id, (process, thread) in enumerate([("a", "b_c"), ("a_b", "c"), ("a", "b c"), ("a", "b_c_1"), ("a", "b_c_2")]):
        archive.location(thread, archive.process(process)).leaf(f"call {id}", 0, 1)
    out = convert(archive.write(tmp_path / "trace"), tmp_path / "out", "--layout", "fastotf2")
    assert sorted(read_files([file])["name"].to_pylist() for file in out.iterdir()) == [[f"call {i}"] for i in range(5)]


@pytest.mark.parametrize("raw", [False, True])
def test_names_break_no_csv_row_and_start_no_formula(raw, tmp_path):
    anchor = archive_named(SEPARATORS + FORMULAS, tmp_path)
    expected = sorted(SEPARATORS + [name if raw else "'" + name for name in FORMULAS])
    options = ["--format", "csv", *(["--raw-text"] if raw else [])]
    tables = convert(anchor, tmp_path / "tables", *options)
    flat = convert(anchor, tmp_path / "flat", "--layout", "fastotf2", *options)
    columns = [
        (tables.glob("calls/*"), ["process", "thread", "name"]),
        (tables.glob("metrics/*"), ["process", "name"]),
        (tables.glob("locations/*"), ["name", "host"]),
        (tables.glob("metric_members/*"), ["unit"]),
        (tables.glob("attribute_values/*"), ["name"]),
        (tables.glob("program_begin/*"), ["program_name"]),
        (flat.glob("*_callgraph.csv"), ["Thread", "Group", "Name"]),
        (flat.glob("*_metrics.csv"), ["Group", "Metric Name"]),
    ]
    for files, names in columns:
        found = csv_rows(*files)
        for name in names:
            assert sorted(row[name] for row in found) == expected, name
    lists = [json.loads(row["program_arguments"]) for row in csv_rows(*tables.glob("program_begin/*"))]
    assert sorted(lists) == [[name, name] for name in sorted(SEPARATORS + FORMULAS)]
    assert {row["value"] for row in csv_rows(*tables.glob("metrics/*"))} == {"-1.5"}


def test_parquet_keeps_names_as_they_are(tmp_path):
    names = PATHS + SEPARATORS + FORMULAS + CONTROL_CODES
    out = convert(archive_named(names, tmp_path), tmp_path / "out")
    assert rows(out, "calls", "location", "name") == list(enumerate(names))


def test_invalid_utf8_gives_files_that_open(tmp_path):
    anchor = archive_named(NOT_UTF8, tmp_path)
    parquet, arrow, text = (convert(anchor, tmp_path / f, "--format", f) for f in ("parquet", "arrow", "csv"))
    for name in table_names(parquet):
        for folder in (parquet, arrow):
            read_table(folder, name).validate(full=True)
        count = len(csv_rows(*text.glob(f"{name}/*")))
        assert len(pandas.read_parquet(parquet / name)) == count
        assert sum(len(pandas.read_feather(part)) for part in arrow.glob(f"{name}/*")) == count
        assert len(polars.read_parquet(parquet / name / "*")) == count
        assert len(duckdb.read_parquet(f"{parquet}/{name}/*").fetchall()) == count
    assert rows(parquet, "calls", "location", "name")[0] == (0, "caf\N{REPLACEMENT CHARACTER}")
    json.loads(otfmill("info", anchor, "--json", text=False).stdout.decode())


def test_names_send_no_control_codes_to_a_terminal(tmp_path):
    anchor = archive_named([*CONTROL_CODES, *NOT_UTF8, "two\nlines"], tmp_path)
    shown = [on_terminal(*command, anchor) for command in (["info"], ["print"], ["print", "--definitions"])]
    shown.append(otfmill("info", anchor, "--region", "red", status=1, text=False).stderr.decode())
    for text in shown:
        assert "31mred" in text
        # Line ends, and the codes with which the progress bar redraws its line, are otfmill's own.
        rest = re.sub(r"\r\[[#.]+\][\w %./]*\x1b\[K|\r\x1b\[K|\r(?=\n)", "", text)
        assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]|^lines", rest, flags=re.MULTILINE)
