"""What every command does alike: help, exit statuses, streams, and how TRACE is found."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.programs import SAMPLE, otfmill, run
from support.tables import convert, read_table
from support.terminal import on_terminal
from support.traces import make_trace

COMMANDS = ["convert", "info", "check", "print", "cut"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(command):
    text = otfmill(command, "--help").stdout
    assert re.search(rf"^\s+otfmill {command} \S+", text.partition("Example")[2], flags=re.MULTILINE)
    assert all(option in text for option in ("-j", "--salvage", "--from", "--ranks", "--exclude-paradigm"))
    assert command in otfmill("--help").stdout


@pytest.mark.parametrize(
    "arguments",
    [[], ["convret"], ["convert"], ["convert", SAMPLE], ["convert", SAMPLE, "-o", "out", "--format", "xml"]],
    ids=lambda arguments: str(len(arguments)),
)
def test_wrong_usage_exits_with_2(arguments, tmp_path):
    result = otfmill(*arguments, status=2, cwd=tmp_path)
    assert result.stderr and not result.stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("option", "values"),
    [("--against", [SAMPLE, "other"]), ("--from", ["1s", "2s"]), ("-j", [1, 2]), ("--format", ["csv", "json"])],
)
def test_an_option_that_cannot_be_repeated_refuses_a_second_value(option, values):
    result = otfmill("profile", SAMPLE, option, values[0], option, values[1], status=2)
    assert option in result.stderr and f"one value, but got '{values[0]}' and '{values[1]}'" in result.stderr


def test_a_second_trace_is_refused():
    assert "second.otf2" in otfmill("info", SAMPLE, "second.otf2", status=2).stderr


def test_words_are_taken_in_any_letter_case(specimen_trace, tmp_path):
    out = convert(specimen_trace, tmp_path / "out", "--format", "CSV", "--layout", "FastOTF2")
    assert (out / "MPI Rank 1_metrics.csv").is_file()


def test_the_bundled_sample_is_sound(tmp_path):
    run("otf2-print", "--silent", "-Werror", SAMPLE)
    otfmill("check", SAMPLE, "--strict")
    assert read_table(convert(SAMPLE, tmp_path / "out"), "calls").num_rows > 0


@pytest.mark.parametrize("anchor_name", ["run 7.otf2", "run 7.anchor"])
def test_a_trace_is_an_anchor_of_any_name_or_its_folder(specimen_trace, anchor_name, tmp_path):
    folder = shutil.copytree(specimen_trace.parent, tmp_path / "copy")
    for path in list(folder.iterdir()):
        path.rename(folder / anchor_name if path.suffix == ".otf2" else path.with_stem("run 7"))
    expected = otfmill("print", specimen_trace).stdout
    assert otfmill("print", folder / anchor_name).stdout == expected
    assert otfmill("print", folder).stdout == expected
    assert otfmill("print", anchor_name, cwd=folder).stdout == expected


def test_a_conversion_ends_with_one_line_and_shows_no_bar_in_a_log(specimen_trace, tmp_path):
    result = otfmill("convert", specimen_trace, "-o", tmp_path / "out")
    (line,) = (result.stdout + result.stderr).splitlines()
    files = list((tmp_path / "out").glob("*/part-*"))
    row_count = sum(read_table(tmp_path / "out", name).num_rows for name in {file.parent.name for file in files})
    assert "200 events" in line and f"{row_count:,} rows" in line and f"{len(files)} files" in line
    assert re.search(r"\d ?(s|ms|µs)\b", line)


def test_a_terminal_gets_a_bar_with_rate_and_time_left(tmp_path):
    trace = make_trace("single", "12e6", tmp_path / "trace")
    shown = on_terminal("convert", trace, "-o", tmp_path / "out", "--format", "csv", "-j", 1, columns=80)
    bars = [re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", frame) for frame in shown.split("\r") if "%" in frame]
    assert bars and all("/s" in bar and "left" in bar and len(bar) < 80 for bar in bars)
    assert shown.count("\n") == 1 and "rows" in shown.rstrip().rpartition("\r")[2]


def test_timings_show_phases_and_threads(long_trace, tmp_path):
    lines = otfmill("convert", long_trace, "-o", tmp_path / "out", "--timings", "-j", 3).stdout.lower()
    assert "phase" in lines and "thread" in lines
    assert len(re.findall(r"^\s*[012]\s", lines, flags=re.MULTILINE)) == 3


def test_by_default_it_uses_the_cpus_that_it_may(long_trace, tmp_path):
    def one_cpu():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    lines = otfmill("convert", long_trace, "-o", tmp_path / "out", "--timings", preexec_fn=one_cpu).stdout
    assert len(re.findall(r"^\s*\d+\s", lines, flags=re.MULTILINE)) == 1


@pytest.mark.parametrize("command", ["info", "check", "print"])
def test_a_result_that_cannot_be_written_is_a_failure(specimen_trace, command):
    with Path("/dev/full").open("w") as full:
        assert "No space left" in otfmill(command, specimen_trace, stdout=full, status=1).stderr
