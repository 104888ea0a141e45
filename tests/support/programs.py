"""Running the built programs."""

import os
import re
import resource
import shutil
import signal
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
SAMPLE = ROOT / "sample/traces.otf2"
# pytest's --programs puts another build's folder in front.
SEARCH_PATH = [BUILD / "bin", BUILD / "tools"]
# A sanitizer's usual status, 1, would pass for a refusal.
SANITIZER_STATUS = 86


def program(name):
    """The path of a built program, such as `otfmill` or `examples/count_events`, or else of an installed one."""
    for folder in SEARCH_PATH:
        if (folder / name).is_file():
            return folder / name
    found = shutil.which(name)
    assert found, f"{name} is neither built nor installed: ./dev test does both"
    return Path(found)


def run(name, *arguments, status=0, timeout=300, env=None, text=True, **options):
    """Runs a program to its end, checks its exit status (unless `status` is None), and returns the result.

    `env` adds to the environment. The other options are those of `subprocess.Popen`.
    """
    command = [str(program(name)), *map(str, arguments)]
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    environment = os.environ | {key: str(value) for key, value in (env or {}).items()}
    decoding = {"encoding": "utf-8", "errors": "surrogateescape"} if text else {}
    with subprocess.Popen(command, env=environment, start_new_session=True, **decoding, **options) as process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except BaseException:
            # With its children, which would keep the pipes open.
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode != SANITIZER_STATUS, f"a sanitizer stopped {command}:\n{errors}"
    assert status in (None, process.returncode), f"{command} exited with {process.returncode}:\n{errors}"
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def otfmill(*arguments, **options):
    return run("otfmill", *arguments, **options)


def is_sanitized():
    return re.search(rb"__[at]san_init", program("otfmill").read_bytes()) is not None


def limit(kind, most):
    """For `preexec_fn`: lowers a resource limit such as "NOFILE", as `ulimit` does."""
    if kind in ("AS", "DATA") and is_sanitized():
        # A sanitizer reserves terabytes. The test still runs, and the plain build checks the limit.
        return None
    return lambda: resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (most, most))


def mpirun_options(ranks):
    """Open MPI with more ranks than cores, on shared memory and loopback alone."""
    options = ["-np", str(ranks), "--oversubscribe", "--bind-to", "none"]
    for name, value in {"pml": "ob1", "btl": "self,vader", "oob_tcp_if_include": "lo"}.items():
        options += ["--mca", name, value]
    return [*options, "--allow-run-as-root"] if os.geteuid() == 0 else options


def mpirun(ranks, name, *arguments, **options):
    """Like `run`, on `ranks` ranks of Open MPI."""
    return run("mpirun.openmpi", *mpirun_options(ranks), program(name), *arguments, **options)
