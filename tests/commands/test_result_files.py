"""Writing a result with -o destroys nothing else."""

import os
import shutil
import stat
import subprocess

import pytest

from support.programs import SAMPLE, otfmill, program
from support.tables import snapshot

COMMANDS = {
    "report": ["report"],
    "export": ["export", "--format", "json"],
    "profile": ["profile", "--format", "csv"],
    "waits": ["waits", "--format", "parquet"],
}


@pytest.fixture(scope="module", params=COMMANDS)
def command(request):
    return COMMANDS[request.param]


@pytest.fixture(scope="module")
def result(command, tmp_path_factory):
    """The bytes that the command writes to a new file."""
    path = tmp_path_factory.mktemp("result") / "result"
    otfmill(*command, SAMPLE, "-o", path)
    assert [entry.name for entry in path.parent.iterdir()] == ["result"]
    return path.read_bytes()


@pytest.fixture
def stdout_link(tmp_path):
    """What /dev/stdout is, but ours: a fault would replace it."""
    (tmp_path / "stdout").symlink_to("/proc/self/fd/1")
    return tmp_path / "stdout"


def test_no_file_of_a_trace_is_overwritten(command, tmp_path):
    trace = shutil.copytree(SAMPLE.parent, tmp_path / "run")
    (tmp_path / "link").symlink_to(trace / "traces/1.def")
    (tmp_path / "hard link").hardlink_to(trace / "traces/2.evt")
    (trace / "traces/3.evt").write_bytes(b"")
    packed = shutil.make_archive(tmp_path / "packed", "gztar", SAMPLE.parent)
    before = snapshot(tmp_path)
    names = ["traces.otf2", "traces.def", "traces.marker", "traces/0.evt", "traces/3.evt", "traces/../traces.def"]
    for path in [*(trace / name for name in names), tmp_path / "link", tmp_path / "hard link"]:
        refusal = otfmill(*command, trace, "--salvage", "-o", path, status=2).stderr
        assert f"{path}: this is a file of a trace" in refusal
    otfmill(*command, packed, "-o", packed, status=2)
    assert snapshot(tmp_path) == before
    otfmill(*command, trace, "--salvage", "-o", trace / "traces.out")


def test_the_trace_to_compare_with_is_not_overwritten(tmp_path):
    old = shutil.copytree(SAMPLE.parent, tmp_path / "old")
    otfmill("profile", SAMPLE, "--against", old, "-o", old / "traces.def", status=2)
    assert snapshot(old) == snapshot(SAMPLE.parent)


def test_a_dash_is_standard_output(command, result, tmp_path):
    assert otfmill(*command, SAMPLE, "-o", "-", text=False, cwd=tmp_path).stdout == result
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["convert", "cut"])
def test_a_folder_cannot_go_to_standard_output(name, tmp_path):
    assert "./-" in otfmill(name, SAMPLE, "-o", "-", cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("mode", ["ab", "wb"], ids=[">>", ">"])
def test_a_link_to_standard_output_adds_to_the_log(command, result, mode, stdout_link, tmp_path):
    with (tmp_path / "job.log").open(mode, buffering=0) as log:
        log.write(b"before\n")
        otfmill(*command, SAMPLE, "-o", stdout_link, stdout=log)
        log.write(b"after\n")
    assert (tmp_path / "job.log").read_bytes() == b"before\n" + result + b"after\n"


def test_a_closed_standard_output_is_an_error_and_its_link_stays(command, stdout_link):
    failure = otfmill(*command, SAMPLE, "-o", stdout_link, preexec_fn=lambda: os.close(1), status=1)
    assert f"{stdout_link}: cannot write: Bad file descriptor" in failure.stderr
    assert str(stdout_link.readlink()) == "/proc/self/fd/1"


def test_warnings_stay_out_of_the_result_if_standard_error_is_closed(tmp_path):
    arguments = ["energy", SAMPLE, "--format", "csv", "-o"]
    assert otfmill(*arguments, tmp_path / "open").stderr != ""
    otfmill(*arguments, tmp_path / "closed", preexec_fn=lambda: os.close(2))
    assert (tmp_path / "closed").read_bytes() == (tmp_path / "open").read_bytes()


def test_a_named_pipe_is_written_through(command, result, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen([program("otfmill"), *command, SAMPLE, "-o", tmp_path / "pipe"]) as process:
        assert (tmp_path / "pipe").read_bytes() == result
    assert process.returncode == 0 and (tmp_path / "pipe").is_fifo()


def test_a_link_stays_and_its_target_is_written(command, result, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "link").symlink_to("elsewhere/target")
    for _ in ("not there yet", "there"):
        otfmill(*command, SAMPLE, "-o", tmp_path / "link")
        assert (tmp_path / "link").is_symlink() and snapshot(tmp_path / "elsewhere") == {"target": result}


def test_a_missing_folder_or_a_loop_of_links_is_an_error(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert "No such file" in otfmill("report", SAMPLE, "-o", tmp_path / "none/report.html", status=1).stderr
    assert "symbolic links" in otfmill("report", SAMPLE, "-o", tmp_path / "loop", status=1).stderr
    assert [entry.name for entry in tmp_path.iterdir()] == ["loop"]


def test_a_replaced_file_keeps_its_mode_and_owner(command, result, tmp_path):
    path = tmp_path / "private"
    path.write_text("old")
    path.chmod(0o640)
    owner = (4321, 8765) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(path, *owner)
    otfmill(*command, SAMPLE, "-o", path)
    assert path.read_bytes() == result
    assert (stat.S_IMODE(path.stat().st_mode), path.stat().st_uid, path.stat().st_gid) == (0o640, *owner)


@pytest.mark.parametrize("job", [["convert"], ["convert", "--layout", "fastotf2"], ["cut"]], ids=" ".join)
def test_what_force_replaces_keeps_its_mode(job, tmp_path):
    otfmill(*job, SAMPLE, "-o", tmp_path)
    modes = {path: 0o700 if path.is_dir() else 0o600 for path in [*tmp_path.glob("*"), *tmp_path.glob("*/part-*")]}
    for path, mode in modes.items():
        path.chmod(mode)
    otfmill(*job, SAMPLE, "-o", tmp_path, "--force")
    assert {path: stat.S_IMODE(path.stat().st_mode) for path in modes} == modes != {}
