"""`record --stacks`, on the optimised programs/stacks.c."""

import csv
import platform
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from support.programs import BUILD, otfmill, program, run
from support.recordings import MPIS, Recording, quoted, record, warnings_in
from support.results import analysed
from support.tables import convert, rows

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="--stacks needs x86-64")

SOURCE = Path(__file__).parent / "programs/stacks.c"
PLUGINS = [BUILD / f"tools/lib{name}_plugin.so" for name in ("first", "second")]
UNKNOWN = "(unknown code)"


def with_stacks(folder, *arguments, mpi="openmpi", ranks=1, name="stacks", flags=(), **options):
    name = name if isinstance(name, Path) else f"{mpi}/{name}"
    return record(mpi, ranks, folder, name, *arguments, flags=["--stacks", *flags], **options)


def line_of(text):
    [number] = [number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line]
    return number


def sampled(trace, function):
    """The paths of the samples that were taken in the function itself."""
    return {event.path for event in trace.select("SAMPLE") if event.region == function}


@pytest.mark.parametrize(("mpi", "turns", "calls_for_each_sample"), [("openmpi", 15_000, 100), ("mpich", 3_000_000, 0)])
def test_shares_and_callers(mpi, turns, calls_for_each_sample, tmp_path):
    steps = int(with_stacks(tmp_path, "shares", turns, mpi=mpi).stdout)
    trace = Recording(tmp_path)
    samples = Counter(event.path for event in trace.select("SAMPLE"))
    heavy, light = (samples["main", "shares", function] for function in ("heavy", "light"))
    # Of at least 200 samples, a share of 3/4 has a standard deviation of 0.03.
    assert heavy + light > max(150, 0.85 * samples.total())
    assert heavy / (heavy + light) == pytest.approx(0.75, abs=0.1)
    assert 3 * steps > calls_for_each_sample * samples.total()
    assert Counter(event.path for event in trace.select("ENTER") if event.region == "MPI_Barrier") == {
        ("main", "shares", "from_left", "MPI_Barrier"): steps,
        ("main", "shares", "from_right", "MPI_Barrier"): 2 * steps,
    }

    profile = list(csv.DictReader(otfmill("profile", tmp_path, "--by", "path", "--format", "csv").stdout.splitlines()))
    heavy, light = (sum(int(row["self_ns"]) for row in profile if row["name"] == name) for name in ("heavy", "light"))
    assert heavy / (heavy + light) == pytest.approx(0.75, abs=0.1)
    names = {row["node"]: row["name"] for row in profile}
    callers = {names[row["parent"]]: int(row["calls"]) for row in profile if row["name"] == "MPI_Barrier"}
    assert callers == {"from_left": steps, "from_right": 2 * steps}


@pytest.fixture(scope="module")
def structure(tmp_path_factory):
    folder = tmp_path_factory.mktemp("structure")
    assert not warnings_in(with_stacks(folder, "structure", flags=["--fold-polls"]))
    return Recording(folder)


def test_frames_have_files_and_lines(structure):
    [barrier] = [event for event in structure.select("ENTER") if event.region == "MPI_Barrier"]
    assert barrier.frames[-2].line == f"{SOURCE}:{line_of('the left call')}"
    [function] = [fields for _, fields in structure.defined("REGION") if '"from_left"' in fields["Name"]]
    assert (quoted(function["File"]), function["Paradigm"]) == (str(SOURCE), "SAMPLING")
    assert int(function["Begin"]) == line_of("void from_left(")


def test_an_open_region_is_in_every_context(structure):
    assert sampled(structure, "in_region") == {("main", "structure", "phase", "in_region")}
    assert ("main", "structure", "phase", "from_left", "MPI_Barrier") in {event.path for event in structure.events}


def test_polls_from_two_places_fold(structure):
    runs = [event.attributes["failed_polls"] for event in structure.select("LEAVE") if event.region == "MPI_Iprobe"]
    assert sum(runs) == 2000
    assert len(runs) < 500


def test_nothing_is_sampled_while_paused(structure):
    assert not sampled(structure, "while_paused")


def test_the_tables_have_the_calls_and_the_samples(structure, tmp_path):
    convert(structure.anchor, tmp_path / "tables")
    assert [name for (name,) in rows(tmp_path / "tables", "calls", "name")].count("MPI_Barrier") == 1
    assert len(rows(tmp_path / "tables", "calling_context_sample", "event")) == len(structure.select("SAMPLE"))


def test_the_rate(tmp_path):
    cpu_seconds = float(with_stacks(tmp_path / "slow", "threads", flags=["--stack-rate", 25]).stdout)
    trace = Recording(tmp_path / "slow")
    assert [fields["Period"] for _, fields in trace.defined("INTERRUPT_GENERATOR")] == ["40000000"]
    # Each of the four threads may have one more or less, and one more while it is blocked.
    assert len(trace.select("SAMPLE")) == pytest.approx(25 * cpu_seconds, abs=8)
    [warning] = warnings_in(with_stacks(tmp_path / "fast", "structure", ranks=2, flags=["--stack-rate", 100_000]))
    [(_, timer)] = Recording(tmp_path / "fast").defined("INTERRUPT_GENERATOR")
    assert f"only {10**9 // int(timer['Period'])} times a second" in warning
    assert "needs --stacks" in otfmill("record", "-o", tmp_path, "--stack-rate", 9, "--", "true", status=2).stderr


def test_a_long_sleep_belongs_to_the_function_that_sleeps(tmp_path):
    with_stacks(tmp_path, "asleep")
    assert any("asleep" in event.path for event in Recording(tmp_path).select("SAMPLE"))
    (row,) = analysed("profile", tmp_path, "--region", "asleep")
    # It is noticed within a second of the three. A timer's sample would own 16 ms.
    assert row["inclusive_ns"] > 0.5e9


@pytest.mark.parametrize("mpi", MPIS)
def test_every_busy_thread_is_sampled(mpi, tmp_path):
    with_stacks(tmp_path, "threads", mpi=mpi, ranks=2)
    trace = Recording(tmp_path)
    assert len(trace.defined("LOCATION")) == 8
    for rank in (0, 1):
        samples = Counter((event.location, event.region) for event in trace.select("SAMPLE", rank=rank))
        busy = sorted(function for (_, function), count in samples.items() if count > 25)
        assert [name for name in busy if "gomp" not in name] == ["early_and_deaf", "in_team", "in_team", "in_team"]
    assert sampled(trace, "early_and_deaf") == {("early_and_deaf",)}
    assert any(path[0] == "main" for path in sampled(trace, "in_team"))


@pytest.mark.parametrize("mpi", MPIS)
def test_the_program_keeps_its_signals_sleeps_and_children(mpi, tmp_path):
    """It checks that itself."""
    with_stacks(tmp_path, "undisturbed", mpi=mpi)
    trace = Recording(tmp_path)
    assert sum("undisturbed" in event.path for event in trace.select("SAMPLE")) > 50
    assert sampled(trace, "in_region") == {("main", "undisturbed", "in_region")}


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    with_stacks(folder, "odd")
    return Recording(folder)


@pytest.mark.parametrize("function", ["without_rules", "with_wrong_offset", "with_wrong_register"])
def test_a_failed_unwinding_gives_a_shorter_stack(odd, function):
    assert (UNKNOWN, function) in sampled(odd, function)


def test_generated_code_and_deep_recursion(odd):
    assert sampled(odd, UNKNOWN) == {(UNKNOWN,)}
    assert sampled(odd, "at_the_bottom") == {(UNKNOWN, *["descend"] * 255, "at_the_bottom")}


def test_realigned_frames_signal_handlers_and_coroutines(odd):
    assert sampled(odd, "in_realigned") == {("main", "odd_stacks", "realigned", "in_realigned")}
    assert {path[:2] for path in sampled(odd, "in_handler")} == {("main", "odd_stacks")}
    assert sampled(odd, "in_coroutine")
    assert ("in_coroutine", "from_left", "MPI_Barrier") in {event.path[-3:] for event in odd.select("ENTER")}


def test_libraries_that_come_and_go(tmp_path):
    with_stacks(tmp_path, "plugins", *PLUGINS)
    trace = Recording(tmp_path)
    rounds = [set()]
    for event in trace.select("SAMPLE", "ENTER"):
        if event.region == "MPI_Barrier":
            rounds.append(set())
        elif event.region.endswith("_plugin"):
            rounds[-1].add(event.path)
    assert rounds[:10] == [{("main", "plugins", "run", f"in_{name}_plugin")} for name in ("first", "second")] * 5


def test_without_debug_information_or_symbols(tmp_path):
    symbols = run("nm", program("openmpi/stacks")).stdout
    offset = int(re.search(r"(\w+) t in_region", symbols)[1], 16)
    for option, name in [("--strip-debug", "in_region"), ("--strip-all", f"app+{offset:#x}")]:
        run("strip", option, "-o", tmp_path / "app", program("openmpi/stacks"))
        with_stacks(tmp_path / option, "structure", name=tmp_path / "app")
        frames = {event.frames[-1] for event in Recording(tmp_path / option).select("SAMPLE")}
        assert {frame.line for frame in frames if frame.name == name} == {""}


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("binding", ["mpifh", "f08"])
def test_fortran_calls_come_from_the_program(mpi, binding, tmp_path):
    with_stacks(tmp_path, mpi=mpi, ranks=2, name=f"fortran_{binding}")
    # The main program may be inlined.
    assert {event.path[:-1] for event in Recording(tmp_path).select("ENTER")} in ({("main", "MAIN__")}, {("main",)})


@pytest.mark.parametrize("name", ["messages", "structure", "windows_and_files"])
def test_the_other_records_stay_the_same(name, tmp_path):
    traces = []
    for flags in (["--fold-polls"], ["--fold-polls", "--stacks"]):
        record("mpich", 2, tmp_path / flags[-1], f"mpich/{name}", flags=flags, cwd=tmp_path)
        events = Recording(tmp_path / flags[-1]).select()
        traces.append({(event.rank, event.kind, event.stack) for event in events if event.kind != "SAMPLE"})
    # How often a poll fails varies.
    assert {difference[2][-1][:8] for difference in traces[0] ^ traces[1]} <= {"MPI_Test", "MPI_Impr"}


@pytest.mark.parametrize("mpi", MPIS)
def test_recovery_prints_where_each_rank_hung(mpi, tmp_path):
    app = Path(shutil.copy(program(f"{mpi}/stacks"), tmp_path))
    with_stacks(tmp_path / "run", "hang", mpi=mpi, ranks=3, name=app, status=None)
    shutil.copytree(tmp_path / "run", tmp_path / "later")

    output = otfmill("recover", tmp_path / "run").stdout
    assert f"MPI_Recv\n  from wait_for_message at {SOURCE}:{line_of('the call that hangs')}\n" in output
    assert re.sub(r" at \S+", "", output).replace("\n  from", " <").splitlines()[1:] == [
        "rank 0 was in MPI_Recv < wait_for_message < hang < main",
        "rank 1 was last sampled in spin_for_ever < hang < main",
        "rank 2 was last sampled in pause < wait_for_signal < hang < main",
    ]
    assert Recording(tmp_path / "run").open_calls[0] == ("MPI_Recv",)

    shutil.copy(program(f"{mpi}/lifecycle"), app)
    result = otfmill("recover", tmp_path / "later")
    assert warnings_in(result) == [
        f"otfmill: warning: {app}: it is not the file that ran; offsets stand for the names of functions"
    ]
    assert "rank 1 was last sampled in stacks+0x" in result.stdout
