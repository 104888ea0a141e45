"""Python gives what the commands give."""

import html
import json
import shutil
import sys

import pyarrow
import pytest

import otfmill
from support import programs
from support.archives import Archive
from support.programs import BUILD, SAMPLE, run
from support.results import analysed


@pytest.fixture(scope="module")
def trace():
    return otfmill.open(SAMPLE)


def test_check_lists_damage_and_anomalies_without_raising(tmp_path):
    archive = Archive()
    first, second = archive.ranks(2)
    first.enter(5, "never left")
    second.leaf("work", 0, 10)
    anchor = archive.write(tmp_path / "trace")
    (tmp_path / "trace/traces/1.evt").unlink()
    found = otfmill.open(anchor).check()
    assert [(one["kind"], one["location"], one["count"]) for one in found["anomalies"]] == [("unfinished_call", 0, 1)]
    assert [one["file"] for one in found["damage"]] == [str(tmp_path / "trace/traces/1.evt")]
    assert found == json.loads(programs.otfmill("check", anchor, "--json", status=1).stdout)


def test_cut(trace, tmp_path):
    result = otfmill.cut(trace, tmp_path / "piece", ranks=0)
    events = run("otf2-print", "-L", "0", SAMPLE).stdout.splitlines()
    assert run("otf2-print", "-L", "0", tmp_path / "piece/traces.otf2").stdout.splitlines() == events
    assert (result.locations, result.events) == (1, sum(line[:1].isupper() and line[1].isupper() for line in events))
    with pytest.raises(otfmill.Error, match="force"):
        otfmill.cut(SAMPLE, tmp_path / "piece")
    assert otfmill.cut(SAMPLE, tmp_path / "piece", force=True).locations == 4


@pytest.mark.parametrize("name", ["out.json", "out.pftrace"])
def test_export(trace, tmp_path, name):
    result = otfmill.export(trace, tmp_path / name, min_duration="10us", flows=False)
    programs.otfmill("export", SAMPLE, "-o", tmp_path / f"command-{name}", "--min-duration", "10us", "--no-flows")
    assert (tmp_path / name).read_bytes() == (tmp_path / f"command-{name}").read_bytes()
    assert (result.bytes, result.flows) == ((tmp_path / name).stat().st_size, 0)
    with pytest.raises(otfmill.UsageError, match="must end in"):
        otfmill.export(trace, tmp_path / "out.txt")


def test_a_report_is_saved_and_shown_apart_from_the_notebook(trace, tmp_path):
    report = trace.report(ranks=[0, 1])
    report.save(tmp_path / "python.html")
    programs.otfmill("report", SAMPLE, "-o", tmp_path / "command.html", "--ranks", "0,1")
    assert (tmp_path / "python.html").read_bytes() == (tmp_path / "command.html").read_bytes()
    frame, page = report._repr_html_().removesuffix('"></iframe>').split(' srcdoc="')
    assert 'sandbox="allow-scripts"' in frame
    assert '"' not in page
    assert html.unescape(page) == report.html


def test_a_report_is_not_saved_over_its_trace(tmp_path):
    anchor = shutil.copytree(SAMPLE.parent, tmp_path / "trace") / SAMPLE.name
    with pytest.raises(otfmill.Error):
        otfmill.open(anchor).report().save(anchor)
    assert anchor.read_bytes() == SAMPLE.read_bytes()


def test_summary_and_efficiency(trace):
    assert trace.summary().to_arrow().to_pylist() == analysed("summary", SAMPLE)
    rows = trace.efficiency(trace, weak=True).to_arrow().to_pylist()
    assert rows == analysed("efficiency", SAMPLE, SAMPLE, "--weak")
    assert trace.waits(by="cause").to_arrow().to_pylist() == analysed("waits", SAMPLE, "--by", "cause")
    with pytest.raises(otfmill.UsageError, match="must be a Trace"):
        trace.efficiency(str(SAMPLE))


def test_a_notebook_shows_names_as_text(tmp_path):
    archive = Archive()
    archive.location().leaf("<img src=x>", 0, 10)
    opened = otfmill.open(archive.write(tmp_path / "trace"))
    assert "&lt;img src=x&gt;" in opened.profile()._repr_html_()
    assert "<img" not in opened.profile()._repr_html_()
    assert "duration_ns" in opened.table("calls")._repr_html_()


def test_columns_are_chosen_and_ordered(trace):
    wanted = ["self_ns", "name", "parent"]
    assert pyarrow.table(trace.table("calls", columns=wanted)) == pyarrow.table(trace.table("calls")).select(wanted)
    assert trace.table("messages", columns="bytes").to_arrow().column_names == ["bytes"]
    for wrong in (["colour"], [], ["name", "name"]):
        with pytest.raises(otfmill.UsageError):
            trace.table("calls", columns=wrong)


@pytest.mark.parametrize("progress", [True, False, None])
def test_long_work_shows_a_bar_if_it_is_wanted(progress):
    script = f"""
import time, otfmill
batches = otfmill.open({str(SAMPLE)!r}).table("calls", progress={progress}).batches()
for batch in batches:
    time.sleep(0.7)
"""
    errors = run(sys.executable, "-c", script, env={"PYTHONPATH": BUILD / "python"}, text=False).stderr
    assert (b"events/s" in errors) == bool(progress)
    assert errors.endswith(b" \r") == bool(progress)
