"""The commands of the tour and of the guide run as they are printed.

`OTFMILL_UPDATE_DOCS=1 ./dev test tests/docs` rewrites the tour's output.
"""

import os
import platform
import re
import shlex

import pytest

from support.programs import ROOT, mpirun, otfmill
from support.results import analysed

COMMAND_AND_OUTPUT = re.compile(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)


def run_in(folder, command):
    words = shlex.split(command)
    if words[0] == "mpirun":
        return mpirun(int(words[2]), *words[3:], cwd=folder, env={"OMPI_MCA_mpi_yield_when_idle": 1})
    assert words[0] == "otfmill"
    return otfmill(*words[1:], cwd=folder)


def without_file_sizes_and_timings(text):
    return re.sub(r"\([\d.]+ [kM]?B\)| in [\d.]+ s$", "", text, flags=re.MULTILINE)


def test_the_tour_shows_what_its_commands_print(tmp_path):
    (tmp_path / "sample").symlink_to(ROOT / "sample")
    page = ROOT / "docs/tour.md"
    current, commands = COMMAND_AND_OUTPUT.subn(
        lambda found: f"$ {found[1]}\n{run_in(tmp_path, found[1]).stdout}", page.read_text()
    )
    if os.environ.get("OTFMILL_UPDATE_DOCS"):
        page.write_text(current)
    assert commands > 10
    assert without_file_sizes_and_timings(page.read_text()) == without_file_sizes_and_timings(current)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="--stacks needs x86-64")
def test_the_guide_finds_the_overloaded_rank(tmp_path):
    """One rank has no atoms at all, which no load on the machine can hide."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for command, _ in COMMAND_AND_OUTPUT.findall((ROOT / "docs/tuning.md").read_text()):
        run_in(tmp_path, command)
    uneven, balanced = analysed("efficiency", tmp_path / "two", tmp_path / "balanced")
    assert uneven["load_balance"] < balanced["load_balance"]
    assert analysed("efficiency", tmp_path / "two", "--by", "process")[0]["rank"] == 0
    causes = [row for row in analysed("waits", tmp_path / "two", "--by", "cause") if "PairLJCut" in row["name"]]
    assert causes[0]["rank"] == 0
