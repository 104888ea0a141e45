"""Runs every linter on the files that it knows: those given as arguments, or all that git does not ignore.

Start it through `./dev lint`, whose environment holds clang-tidy, ruff and mypy.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(sys.executable).parent
SOURCES = {".c", ".cpp"}
HEADERS = {".h", ".hpp"}


def passes(*command: str | Path, folder: Path = ROOT) -> bool:
    """Shows the output only of a command that fails, and in one piece."""
    result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def project_files() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [Path(name) for name in names if (ROOT / name).is_file()]


def is_shell_script(path: Path) -> bool:
    with (ROOT / path).open("rb") as file:
        first_line = file.readline(100).rstrip()
    return path.suffix == ".sh" or (first_line.startswith(b"#!") and first_line.endswith(b"sh"))


def sources_of(compiled: str) -> list[str]:
    """The file itself or, if it is one of a unity build, those that it includes."""
    if Path(compiled).parent.name != "Unity":
        return [compiled]
    return re.findall(r'^#include "(.+)"', Path(compiled).read_text(), re.MULTILINE)


def write_compilation_database() -> Path:
    """One command for each source: clang-tidy would check a file once for every MPI that it is built with."""
    commands = {
        source: entry | {"file": source, "command": entry["command"].replace(entry["file"], source)}
        for entry in json.loads((ROOT / "build/compile_commands.json").read_text())
        for source in sources_of(entry["file"])
    }
    folder = ROOT / "build/lint"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    return folder


def clang_tidy(files: Sequence[Path]) -> bool:
    options = ["--gcc-toolchain=/usr", "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"]
    # libstdc++ 12's own stable_sort trips this one. The compiler still reports ours.
    options.append("-Wno-deprecated-declarations")
    command = [str(TOOLS / "clang-tidy"), "--quiet", f"-p={write_compilation_database()}"]
    command += [f"--extra-arg={option}" for option in options]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda file: passes(*command, file), files))
    return all(results)


def ruff(files: Sequence[Path]) -> bool:
    return passes(TOOLS / "ruff", "check", *files) & passes(TOOLS / "ruff", "format", "--diff", *files)


def npm_lint(packages: Sequence[Path]) -> bool:
    install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"]
    folders = [ROOT / package.parent for package in packages]
    return all(passes(*install, folder=f) and passes("npm", "run", "lint", folder=f) for f in folders)


def main(arguments: list[str]) -> int:
    files = [Path(os.path.relpath(Path(name).resolve(), ROOT)) for name in arguments] or project_files()

    def ending_in(suffixes: set[str]) -> list[Path]:
        return [file for file in files if file.suffix in suffixes]

    python = ending_in({".py", ".pyi"})
    linters: list[tuple[str, Callable[[Sequence[Path]], bool], list[Path]]] = [
        ("clang-format", lambda f: passes("clang-format", "--dry-run", "--Werror", *f), ending_in(SOURCES | HEADERS)),
        ("shellcheck", lambda f: passes("shellcheck", *f), [file for file in files if is_shell_script(file)]),
        ("ruff", ruff, python),
        ("mypy", lambda f: passes(TOOLS / "mypy", *f), [file for file in python if file.parts[0] != "tests"]),
        ("npm run lint", npm_lint, [file for file in files if file.name == "package.json"]),
        # Headers are checked where they are included.
        ("clang-tidy", clang_tidy, ending_in(SOURCES)),
    ]
    failed = False
    for name, linter, its_files in linters:
        if its_files:
            start = time.monotonic()
            verdict = "clean" if linter(its_files) else "FAILED"
            print(f"{name}: {verdict} ({len(its_files)} files, {time.monotonic() - start:.0f} s)", flush=True)
            failed |= verdict != "clean"
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
