"""`profile --outside`, `--each` and `--fail-above`, and what all analyses share: `--merge`, names, no data."""

import re

import pytest

from support.archives import Archive
from support.programs import otfmill
from support.results import analysed, cells
from support.sampling import Contexts
from support.tables import convert, rows
from support.traces import PARTIAL_TRACE, real_trace

OUTSIDE = "(outside any call)"


def write_run(folder, work, init=100):
    """Two ranks start MPI, compute outside any call, and end it. The runtime is `work`."""
    archive = Archive()
    for rank, thread in enumerate(archive.ranks(2)):
        thread.leaf("MPI_Init", 0, init - 10 * rank)
        thread.leaf("MPI_Finalize", init + work - 20 * rank, init + work + 5)
    return archive.write(folder)


def test_time_outside_calls_is_a_row_for_people_and_on_request(tmp_path):
    trace = write_run(tmp_path, 1000)
    assert cells(analysed("profile", trace, "--outside"), "name", "calls", "inclusive_ns", "self_ns", "min_ns")[0] == (
        OUTSIDE,
        0,
        1990,
        1990,
        990,
    )
    assert OUTSIDE not in otfmill("profile", trace, "--format", "csv").stdout
    assert otfmill("profile", trace).stdout.splitlines()[1].startswith(OUTSIDE)
    assert OUTSIDE not in otfmill("profile", trace, "--region", "MPI_Init").stdout
    window = analysed("profile", trace, "--outside", "--by", "process", "--from", "95ns", "--to", "195ns")
    assert [(row["rank"], row["self_ns"]) for row in window if row["name"] == OUTSIDE] == [(0, 95), (1, 100)]


def test_a_comparison_starts_with_both_runtimes(tmp_path):
    before, after = write_run(tmp_path / "before", 200, init=300), write_run(tmp_path / "after", 500)
    lines = otfmill("profile", after, "--against", before).stdout.splitlines()
    assert lines[0] == "Runtime: 500 ns against 200 ns (+150.0%)"
    assert lines[3].startswith(OUTSIDE)
    result = otfmill("profile", after, "--against", before, "--format", "csv")
    assert lines[0] in result.stderr
    assert OUTSIDE not in result.stdout
    windowed = otfmill("profile", after, "--against", before, "--from", "405ns").stdout
    assert windowed.startswith("Runtime: 200 ns against 100 ns")


@pytest.mark.parametrize(
    ("work", "limit", "status"), [(1050, "5%", 0), (1051, "5%", 3), (900, "0%", 0), (1001, "0.05%", 3)]
)
def test_the_gate(tmp_path, work, limit, status):
    before, after = write_run(tmp_path / "before", 1000), write_run(tmp_path / "after", work, init=900)
    output = tmp_path / "changes.csv"
    result = otfmill("profile", after, "--against", before, "--fail-above", limit, "-o", output, status=status)
    assert ("grew by more than" in result.stderr) == (status == 3)
    assert "MPI_Init" in output.read_text()


def test_a_gate_refuses_a_window_that_hides_the_growth(tmp_path):
    before, after = write_run(tmp_path / "before", 1000), write_run(tmp_path / "after", 2000)
    refusal = otfmill("profile", after, "--against", before, "--fail-above=5%", "--to=800ns", status=2).stderr
    assert "window ends before the run" in refusal


def test_each_says_that_a_sampled_function_has_no_calls(tmp_path):
    archive = Archive()
    Contexts(archive, 10).sample(archive.location(), 5, "main solve")
    assert "only sampled" in otfmill("profile", archive.write(tmp_path), "--each", "solve").stdout


def test_a_gate_with_nothing_to_compare_does_not_pass(tmp_path):
    trace = write_run(tmp_path, 1000)
    assert (
        "no runtime" in otfmill("profile", trace, "--against", trace, "--fail-above=5%", "--from=1s", status=1).stderr
    )


@pytest.mark.parametrize(
    "options",
    [
        "--fail-above=5%",
        "--against=x --fail-above=5",
        "--against=x --fail-above=-1%",
        "--against=x --fail-above=nan%",
        "--each=x --bins=2",
        "--each=x --by=path",
    ],
)
def test_wrong_usage(options):
    assert "--" in otfmill("profile", "nowhere", *options.split(), status=2).stderr


def test_each_call_across_processes(tmp_path):
    archive = Archive()
    first, second = archive.ranks(2)
    with first.call("step", 0, 30):
        first.leaf("step", 5, 10)
    first.leaf("step", 40, 50)
    first.leaf("step", 90, 95)
    second.leaf("step", 2, 12)
    second.leaf("step", 35, 55)
    archive.location("Worker", second.group).leaf("step", 3, 9)
    trace = archive.write(tmp_path)
    assert [tuple(row.values()) for row in analysed("profile", trace, "--each", "step")] == [
        (1, 0, 30, 2, 10, 20, 30, 1.5, "MPI Rank 0", 0),
        (2, 35, 55, 2, 10, 15, 20, 20 / 15, "MPI Rank 1", 1),
        (3, 90, 95, 1, 5, 5, 5, 1, "MPI Rank 0", 0),
    ]
    assert "different numbers" in otfmill("profile", trace, "--each", "step").stdout
    window = analysed("profile", trace, "--each", "st*", "--from", "52ns", "--to", "60ns")
    assert cells(window, "iteration", "min_ns") == [(2, 10)]
    assert "the nearest are 'step'" in otfmill("profile", trace, "--each", "stop", status=1).stderr


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    archive = Archive()
    meter = archive.metric("package", unit="J", mode="accumulated_start")
    for rank, thread in enumerate(archive.ranks(2)):
        with thread.call(f"worker {rank}", 0, 100):
            thread.leaf("worker helper", 10, 30)
            thread.leaf("other", 50, 60)
    sensor = archive.location("", archive.locations[0].group, type="metric")
    sensor.sample(0, meter, 0.0)
    sensor.sample(100, meter, 200.0)
    return archive.write(tmp_path_factory.mktemp("workers"))


def test_merged_regions_count_as_one(workers):
    columns = "name", "paradigm", "calls", "inclusive_ns", "self_ns", "imbalance"
    assert cells(analysed("profile", workers, "--merge", "worker*"), *columns) == [
        ("worker*", "user", 4, 200, 180, 1),
        ("other", "user", 2, 20, 20, 1),
    ]
    first_wins = analysed("profile", workers, "--merge", "worker ?", "--merge", "*", "--exclude-region", "other")
    assert cells(first_wins, "name", "self_ns") == [("worker ?", 140), ("*", 40)]
    assert "no region matches 'nobody*'" in otfmill("profile", workers, "--merge", "nobody*", status=1).stderr


def test_energy_and_views_merge_too_and_tables_do_not(workers, tmp_path):
    energy = analysed("energy", workers, "--merge", "worker*")
    assert cells(energy, "name", "joules")[:2] == [("worker*", pytest.approx(180)), ("other", pytest.approx(20))]
    for command, file in (("export", "out.json"), ("report", "out.html")):
        otfmill(command, workers, "--merge", "worker*", "-o", tmp_path / file)
        assert set(re.findall(r'"(worker ?[^" ]?)[" ]', (tmp_path / file).read_text())) == {"worker*"}
    otfmill("convert", workers, "--merge", "worker*", "-o", tmp_path / "tables", status=2)


def test_the_even_load_of_a_real_trace():
    first = analysed("profile", real_trace("lo2s1.2-rome"), "--merge", "LoadWorker*")[0]
    assert (first["name"], first["imbalance"]) == ("LoadWorker*", pytest.approx(1, abs=0.01))


def write_names(folder, names):
    archive = Archive()
    thread = archive.location()
    for index, name in enumerate(names):
        thread.leaf(name, 10 * index, 10 * index + 10)
    return archive.write(folder)


def shown_names(*arguments):
    table = otfmill("profile", *arguments).stdout.split("\n\n")[0]
    return [line.split("  ")[0] for line in table.splitlines()[1:] if not line.startswith("...")]


def test_people_read_and_select_demangled_names_and_tables_keep_the_recorded(tmp_path):
    symbol, spelled = "_Z11copy_kernelPfPKfii", "copy_kernel(float*, float const*, int, int)"
    trace = write_names(tmp_path / "trace", [symbol, "_Znot a symbol", "i"])
    assert shown_names(trace) == [spelled, "_Znot a symbol", "i"]
    for name in (symbol, spelled, "copy_kernel(*"):
        assert cells(analysed("profile", trace, "--region", name), "name") == [(symbol,)]
    assert rows(convert(trace, tmp_path / "out", "--region", spelled), "calls", "name") == [(symbol,)]
    assert spelled not in shown_names(trace, "--exclude-region", spelled)


def test_symbols_with_one_spelling_stay_distinct(tmp_path):
    assert shown_names(write_names(tmp_path, ["_ZN4GridC1Ev", "_ZN4GridC2Ev"])) == ["_ZN4GridC1Ev", "_ZN4GridC2Ev"]


def test_a_symbol_that_would_spell_out_to_gigabytes_stays_as_it_is(tmp_path):
    doubling = "".join(f"S_IS{digit}_S{digit}_E" for digit in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")
    symbol = f"_Z1f1AIiiE{doubling}"
    assert shown_names(write_names(tmp_path, [symbol]), "--top", "0") == [symbol]


def test_shortened_names_stay_distinct():
    arguments = real_trace(PARTIAL_TRACE), "--salvage"
    names = shown_names(*arguments, "--top", "1000")
    assert len(set(names)) == len(analysed("profile", *arguments, "--outside"))
    assert max(map(len, names)) == 52


def test_every_analysis_says_in_one_line_that_it_has_no_data(tmp_path):
    archive = Archive()
    archive.location()
    trace = archive.write(tmp_path)
    commands = re.findall(r"^  (\S+)  ", otfmill("--help").stdout.split("Commands:")[1], re.MULTILINE)
    analyses = [command for command in commands if "--top" in otfmill(command, "--help", status=None).stdout]
    assert {"profile", "waits", "energy", "gpu", "io"} <= set(analyses)
    for command in analyses:
        result = otfmill(command, trace)
        assert (command, result.stdout.count("\n"), result.stdout[:3], result.stderr) == (command, 1, "No ", "")
        as_json = otfmill(command, trace, "--format", "json")
        assert (as_json.stdout.strip(), result.stdout in as_json.stderr) == ("[]", True)
