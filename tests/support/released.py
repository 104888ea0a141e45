"""What a release promises: its flags, columns and keys, and the rows of the recordings that it stored.

tests/released/VERSION holds `recordings.tar.xz`, with a `finished` and an `unfinished` recording, and `surface.json`.
As a program this prints that file for a release's own build: python -m support.released BIN_FOLDER VERSION
"""

import hashlib
import json
import os
import re
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest

from support import programs
from support.busy_specimen import busy_specimen
from support.programs import ROOT, SAMPLE, otfmill, run
from support.tables import convert, read_files, read_table, table_names

FOLDER = ROOT / "tests/released"
COMMITS = {"0.1": "1a6f5d0"}
ANALYSES = [
    *("profile", "profile --by process", "profile --by thread", "profile --by path", "profile --bins 2"),
    *("comm", "comm --by size", "comm --by operation", "comm --level async --by handler"),
    *("waits", "critical-path", "critical-path --by segment", "energy", "energy --mapping"),
]
STORED_COLUMNS = {
    "calls": ["location", "event", "depth", "name", "start_ns", "end_ns"],
    "active_messages": ["id", "handler", "origin", "destination", "sent_ns", "start_ns", "hops"],
}


def source_text(version, path):
    """A file as it was in a release, or as it is now if `version` is "current"."""
    if version == "current":
        return (ROOT / path).read_text()
    shown = run("git", "show", f"{COMMITS[version]}:{path}", cwd=ROOT, status=None)
    if shown.returncode != 0:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"this needs the project's history: {shown.stderr}")
    return shown.stdout


def flags():
    commands = re.findall(r"^  ([a-z][a-z-]+)  ", otfmill("--help").stdout, re.MULTILINE)
    for command in [["FastOTF2Converter"], *(["otfmill", name] for name in commands)]:
        found = re.findall(r"(?:^  |,)(--?[A-Za-z][\w-]*)", run(*command, "--help").stdout, re.MULTILINE)
        yield f"flags of {' '.join(command)}", sorted(set(found))


def columns(table):
    """With their positions, so that new ones may only follow."""
    return [f"{index} {field.name} {field.type}" for index, field in enumerate(table.schema)]


def results(scratch):
    trace = busy_specimen().write(scratch / "specimen")
    tables = convert(trace, scratch / "tables", "--tables", "*")
    for name in table_names(tables):
        yield f"columns of {name}", columns(read_table(tables, name))
    for analysis in ANALYSES:
        # The sample has no sensors. Nor has it counters, whose columns in a profile have no fixed places.
        otfmill(*analysis.split(), trace if analysis.startswith("energy") else SAMPLE, "-o", scratch / "result.parquet")
        yield f"columns of the analysis {analysis}", columns(read_files([scratch / "result.parquet"]))
    for command in ("info", "check"):
        yield f"keys of {command} --json", sorted(json.loads(otfmill(command, trace, "--json").stdout))


def stored_rows(version, scratch):
    with tarfile.open(FOLDER / version / "recordings.tar.xz") as recordings:
        recordings.extractall(scratch, filter="data")
    otfmill("recover", scratch / "unfinished")
    for recording in ("finished", "unfinished"):
        tables = convert(scratch / recording, scratch / f"{recording}-tables", "--tables", ",".join(STORED_COLUMNS))
        for name, chosen in STORED_COLUMNS.items():
            rows = sorted(map(str, read_table(tables, name).select(chosen).to_pylist()))
            digest = hashlib.sha256(str(rows).encode()).hexdigest()[:16]
            yield f"{name} stored in {recording}", [f"{len(rows)} rows {digest}"]


def surface(version, scratch):
    return dict([*flags(), *results(scratch), *stored_rows(version, scratch)])


if __name__ == "__main__":
    programs.SEARCH_PATH.insert(0, Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        promises = surface(sys.argv[2], Path(folder))
    print("{", ",\n".join(f"{json.dumps(key)}: {json.dumps(items)}" for key, items in promises.items()), "}", sep="\n")
