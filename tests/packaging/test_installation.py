"""What `cmake --install` and CPack give, after it has been moved."""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from support import released
from support.programs import BUILD, ROOT, SAMPLE, mpirun, program, run
from support.traces import real_trace

EXAMPLES = ["read_definitions", "count_events", "count_events_parallel", "read_metrics", "write_trace"]
USER_PROJECT = f"""
cmake_minimum_required(VERSION 3.25)
project(user CXX)
find_package(otfmill 0.1 REQUIRED)
foreach(name {" ".join(EXAMPLES)})
  add_executable(${{name}} ${{name}}.cpp)
  target_link_libraries(${{name}} PRIVATE otfmill::otfmill)
endforeach()
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installation")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module", params=["current", *released.COMMITS])
def example(request, prefix, tmp_path_factory):
    """Runs one of today's examples or a release's, built as a project of its own, and returns its lines."""
    project = tmp_path_factory.mktemp("user")
    (project / "CMakeLists.txt").write_text(USER_PROJECT)
    for name in EXAMPLES:
        (project / f"{name}.cpp").write_text(released.source_text(request.param, f"examples/{name}.cpp"))
    run("cmake", "-S", project, "-B", project / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", project / "build", "--parallel", 2)
    return lambda name, argument: run(project / "build" / name, argument).stdout.splitlines()


def printed_events(anchor):
    """The kind, the time and the fields of each event, by otf2-print."""
    return re.findall(r"^([A-Z_]+) +\d+ +(\d+) +(.*)$", run("otf2-print", anchor).stdout, flags=re.MULTILINE)


def test_read_definitions(example):
    printed = run("otf2-print", "-G", SAMPLE).stdout
    locations = re.findall(r'^LOCATION +(\d+) +Name: "(.*?)".*Group: "(.*?)"', printed, flags=re.MULTILINE)
    regions = re.findall(r'^REGION +(\d+) +Name: "(.*?)"', printed, flags=re.MULTILINE)
    expected = [f"location {id}: {process}, {thread}" for id, thread, process in locations]
    assert len(expected) == 4
    assert example("read_definitions", SAMPLE) == expected + [f"region {id}: {name}" for id, name in regions]


def test_counting_events(example):
    events = printed_events(SAMPLE)
    sent = sum(
        int(re.search(r"Length: (\d+)", fields)[1]) for kind, _, fields in events if kind in ("MPI_SEND", "MPI_ISEND")
    )
    counts = sorted(Counter(kind.lower() for kind, _, _ in events).items())
    expected = [f"{count} {kind}" for kind, count in counts] + [f"{len(events)} events; {sent} bytes sent"]
    assert example("count_events", SAMPLE) == expected
    assert example("count_events_parallel", SAMPLE) == [f"{len(events)} events"]


def test_read_metrics(example):
    anchor = real_trace("scorep7.1-pingpong-papi")
    series = defaultdict(list)
    samples = " ".join(fields for kind, _, fields in printed_events(anchor) if kind == "METRIC")
    for name, value in re.findall(r'\("(\w+)" <\d+>; UINT64; (\d+)\)', samples):
        series[name].append(int(value))
    expected = [f"{name}: {len(v)} samples from {min(v)} to {max(v)}" for name, v in sorted(series.items())]
    assert expected
    assert example("read_metrics", anchor) == expected


def test_write_trace(example, tmp_path):
    example("write_trace", tmp_path / "trace")
    run("otf2-print", "--silent", "-Werror", tmp_path / "trace/traces.otf2")
    events = [
        (kind, int(time), fields.split('"')[1]) for kind, time, fields in printed_events(tmp_path / "trace/traces.otf2")
    ]
    steps = [event for start in (100, 200, 300) for event in (("ENTER", start, "step"), ("LEAVE", start + 50, "step"))]
    assert events == [("ENTER", 0, "main"), *steps, ("LEAVE", 400, "main")]


@pytest.mark.parametrize("version", released.COMMITS)
def test_the_released_examples_that_use_mpi_still_compile(version, prefix, tmp_path):
    sources = ["heat/heat.c", "distributed_count/distributed_count.cpp"]
    sources += ["active_messages/runtime.hpp", "active_messages/runtime.cpp", "active_messages/graph_search.cpp"]
    for source in sources:
        (tmp_path / Path(source).name).write_text(released.source_text(version, f"examples/{source}"))
    options = "-fsyntax-only", f"-I{prefix}/include"
    run("mpicc.openmpi", *options, *tmp_path.glob("*.c"))
    run("mpicxx.openmpi", *options, "-std=c++20", "-DOMPI_SKIP_MPICXX", *tmp_path.glob("*.cpp"))


def symbols(library, *options):
    """The kind and the name, without its parameters, of all that a library defines."""
    lines = run("nm", "--demangle", "--defined-only", *options, library).stdout
    return set(re.findall(r"^\w+ (\w) (.+?)(?:\[abi:\w+\])?(?:\(.*)?$", lines, flags=re.MULTILINE))


def test_the_library_exports_its_api_and_nothing_else(prefix):
    (library,) = prefix.glob("lib*/**/libotfmill.so")
    exported = {name for _, name in symbols(library, "--dynamic")}
    headers = "".join(path.read_text() for path in (prefix / "include/otfmill").glob("*.hpp"))
    classes = set(re.findall(r"^class (\w+) [:{]", headers, flags=re.MULTILINE))

    def is_public(name):
        found = re.fullmatch(r"otfmill::(?:(\w+)::)?([~\w=]+)", name)
        return found and found[1] in {None, *classes} and f" {found[2]}(" in headers

    defined = symbols(BUILD / "src/library/libotfmill_library.a")
    # Only Writer's own functions call Writer::state.
    functions = {name for kind, name in defined if kind == "T" and is_public(name)} - {"otfmill::Writer::state"}
    errors = {f"typeinfo for otfmill::{name}" for name in classes if name.endswith("Error")}
    assert "otfmill::Trace::scan" in functions and "typeinfo for otfmill::DamageError" in errors
    assert functions | errors <= exported
    assert {name for name in exported - errors if not is_public(name)} == set()


def test_cmake_accepts_the_versions_that_share_the_soname(prefix, tmp_path):
    (library,) = prefix.glob("lib*/**/libotfmill.so")
    major = int(re.search(r"SONAME +libotfmill\.so\.(\d+)$", run("objdump", "-p", library).stdout, re.MULTILINE)[1])
    rule = (library.parent / "cmake/otfmill/otfmillConfigVersion.cmake").read_text()
    version = re.search(r'set\(PACKAGE_VERSION "(.+)"\)', rule)[1]
    # Would a program that asks for this release be given a later one?
    for later, accepted in ((f"{major}.99.0", True), (f"{major + 1}.0.0", False)):
        folder = tmp_path / later
        folder.mkdir()
        (folder / "otfmillConfig.cmake").touch()
        (folder / "otfmillConfigVersion.cmake").write_text(rule.replace(version, later))
        (folder / "CMakeLists.txt").write_text(f"project(user NONE)\nfind_package(otfmill {version} REQUIRED)\n")
        run("cmake", "-S", folder, "-B", folder / "build", f"-Dotfmill_DIR={folder}", status=0 if accepted else 1)


def test_the_installed_program_finds_its_recorder(prefix, tmp_path):
    mpirun(2, prefix / "bin/otfmill", "record", "-o", tmp_path / "run", "--", program("examples/heat"))
    assert "MPI_Allreduce" in run("otf2-print", tmp_path / "run/traces.otf2").stdout


@pytest.mark.parametrize(
    ("shell", "file"),
    [
        ("bash", "bash-completion/completions/otfmill"),
        ("zsh", "zsh/site-functions/_otfmill"),
        ("fish", "fish/vendor_completions.d/otfmill.fish"),
    ],
)
def test_completion_is_installed(prefix, shell, file):
    assert (prefix / "share" / file).read_text() == run(prefix / "bin/otfmill", "completion", shell).stdout


def test_the_archive_converts_the_sample_with_the_build_out_of_reach():
    result = run(ROOT / "packaging/check-install", "archive", env={"PYTHON": sys.executable})
    assert "archive: converted the sample" in result.stdout
