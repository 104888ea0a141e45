"""The recorder under AddressSanitizer and UndefinedBehaviorSanitizer, which end the program at a finding."""

import platform

import pytest

from support.programs import BUILD, program, run
from support.recordings import MPIS, Recording, launch

PLUGINS = [BUILD / f"tools/lib{name}_plugin.so" for name in ("first", "second")]
PLAIN_RUNS = [(2, "messages"), (3, "collectives"), (2, "matching"), (2, "windows_and_files"), (2, "structure")]
SAMPLED_RUNS = [
    (2, "messages"),
    (2, "stacks", "threads"),
    (1, "stacks", "undisturbed"),
    (1, "stacks", "odd"),
    (1, "stacks", "plugins", *PLUGINS),
]


def record_sanitized(folder, ranks, name, *arguments, stacks):
    [recorder] = [path for mpi in MPIS for path in BUILD.glob(f"tools/{mpi}/libotfmill_record_sanitized.so")]
    mpi = recorder.parent.name
    [runtime] = [word for word in run("ldd", recorder).stdout.split() if "/libasan.so" in word]
    settings = {
        "LD_PRELOAD": f"{runtime}:{recorder}",
        # MPI leaks.
        "ASAN_OPTIONS": "detect_leaks=0",
        "OTFMILL_OUTPUT": folder / "trace",
        "OTFMILL_FOLD_POLLS": 1,
        "OTFMILL_STACKS": int(stacks),
    }
    command = ["env", *(f"{key}={value}" for key, value in settings.items()), program(f"{mpi}/{name}"), *arguments]
    launch(mpi, (ranks, command), cwd=folder)
    return Recording(folder / "trace")


@pytest.mark.parametrize("job", PLAIN_RUNS, ids=lambda job: job[1])
def test_recording(job, tmp_path):
    assert record_sanitized(tmp_path, *job, stacks=False).calls(0)[-1] == "MPI_Finalize"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="--stacks needs x86-64")
@pytest.mark.parametrize("job", SAMPLED_RUNS, ids=lambda job: "-".join(job[1:3]))
def test_recording_with_stacks(job, tmp_path):
    assert record_sanitized(tmp_path, *job, stacks=True).select("ENTER")[-1].path == ("main", "MPI_Finalize")
