"""One-sided calls and MPI-IO: the cases of programs/windows_and_files.c, on two ranks."""

import re
from collections import defaultdict

import pytest

from support.recordings import FIELD, MPIS, Recording, last_id, quoted, record
from support.results import analysed, cells


@pytest.fixture(scope="module", params=MPIS)
def trace(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows_and_files")
    record(request.param, 2, folder / "trace", f"{request.param}/windows_and_files", cwd=folder)
    return Recording(folder / "trace")


def records(trace, rank, case, prefix):
    """As `CALL: RECORD VALUES`, without the window or handle. A matching id is shown as a letter."""
    letters = defaultdict(lambda: chr(ord("a") + len(letters)))
    members = {int(line.split()[1]): re.findall(r'(\d+) \("Master', line) for line, _ in trace.defined("GROUP")}

    def show(name, value):
        if name.startswith("Matching"):
            return f"({letters[value]})"
        if name == "Group":
            return f"with {' '.join(members[last_id(value)])}"
        if name == "File":
            return quoted(value).split("/")[-1]
        return re.sub(r' \(".*', "", value).lower()

    lines = []
    for event in trace.select(rank=rank, case=case):
        if event.kind.startswith(prefix):
            # A set of flags is printed as {A, B}.
            fields = FIELD.findall(re.sub(r"\{(.*?)\}", lambda flags: flags[1].replace(", ", "+"), event.text))
            values = [show(*field) for field in fields if field[0] not in ("Window", "Handle", "Root", "O Paradigm")]
            lines.append(" ".join([f"{event.stack[-1][4:]}:", event.kind.removeprefix(prefix).lower(), *values]))
    return lines


def test_fences(trace):
    assert records(trace, 0, "fences", "RMA_") == [
        "Win_create: collective_begin",
        "Win_create: win_create",
        "Win_create: collective_end create_handle process 0 0",
        "Win_fence: collective_begin",
        "Win_fence: collective_end barrier process+memory 0 0",
        "Put: put 1 12 (a)",
        "Get: get 1 8 (b)",
        "Accumulate: atomic 1 accumulate 20 0 (c)",
        "Win_fence: collective_begin",
        "Win_fence: op_complete_non_blocking (a)",
        "Win_fence: op_complete_non_blocking (b)",
        "Win_fence: op_complete_non_blocking (c)",
        "Win_fence: collective_end barrier process+memory 0 0",
        "Win_free: collective_begin",
        "Win_free: win_destroy",
        "Win_free: collective_end destroy_handle process 0 0",
    ]


def test_locks(trace):
    assert records(trace, 0, "locks", "RMA_")[2:] == [
        "Win_allocate: collective_end create_handle_and_allocate process 0 0",
        "Win_lock: request_lock 1 0 exclusive",
        "Fetch_and_op: atomic 1 fetch_and_accumulate 0 4 (a)",
        "Win_flush_local: op_complete_non_blocking (a)",
        "Compare_and_swap: atomic 1 compare_and_swap 8 4 (b)",
        "Win_unlock: op_complete_non_blocking (b)",
        "Win_unlock: release_lock 1 0",
        "Win_lock_all: request_lock undefined 0 shared",
        "Get_accumulate: atomic 0 fetch_and_accumulate 8 8 (c)",
        "Put: put 1 4 (d)",
        "Win_flush: op_complete_non_blocking (d)",
        "Rget: get 1 16 (e)",
        "Wait: op_complete_non_blocking (e)",
        "Win_sync: sync 0 memory",
        "Win_unlock_all: op_complete_non_blocking (c)",
        "Win_unlock_all: release_lock undefined 0",
        "Win_free: collective_begin",
        "Win_free: win_destroy",
        "Win_free: collective_end destroy_handle_and_deallocate process 0 0",
    ]


def test_epochs(trace):
    assert [records(trace, rank, "epochs", "RMA_")[3:-3] for rank in (0, 1)] == [
        [
            "Win_start: group_sync process with 1",
            "Put: put 1 4 (a)",
            "Win_complete: op_complete_non_blocking (a)",
            "Win_complete: group_sync process+memory with 1",
        ],
        ["Win_post: group_sync process with 0", "Win_wait: group_sync process+memory with 0"],
    ]


def test_the_ranks_share_each_window(trace):
    assert len(trace.defined("RMA_WIN")) == 3
    for rank in (0, 1):
        assert [quoted(e["Window"]) for e in trace.select("RMA_WIN_CREATE", rank=rank)] == ["", "locked", "exposed"]


def test_a_shared_file(trace):
    assert records(trace, 1, "shared_file", "IO_") == [
        "File_open: create_handle read_write create none",
        "File_write_at_all: operation_begin write collective 20 (a)",
        "File_write_at_all: operation_complete 20 (a)",
        "File_iwrite_at: operation_begin write non_blocking 12 (b)",
        "File_iwrite_at: operation_issued (b)",
        "Wait: operation_complete 12 (b)",
        "File_write_at_all_begin: operation_begin write non_blocking+collective 8 (c)",
        "File_write_at_all_begin: operation_issued (c)",
        "File_write_at_all_end: operation_complete 8 (c)",
        "File_sync: operation_begin flush collective 0 (d)",
        "File_sync: operation_complete 0 (d)",
        "File_read: operation_begin read none 400 (e)",
        "File_read: operation_complete 80 (e)",
        "File_close: destroy_handle",
        "File_delete: delete_file shared.dat",
    ]
    collectives = [line for line in trace.traffic(1, "shared_file") if line.startswith("File")]
    assert collectives == ["File_open: create_handle 0/0", "File_close: destroy_handle 0/0"]


def test_io_sums_what_the_program_moved(trace):
    operations = [row for row in analysed("io", trace.anchor, "--ranks", "1") if row["file"].endswith("shared.dat")]
    assert sorted(cells(operations, "mode", "operations", "bytes")) == [
        ("flush", 1, 0),
        ("read", 1, 80),
        ("write", 3, 40),
    ]


def test_calls_that_fail_leave_no_record(trace):
    assert records(trace, 1, "own_files", "IO_") == [
        "File_open: create_handle write_only create delete_on_close",
        "File_write: operation_begin write none 7 (a)",
        "File_write: operation_complete 7 (a)",
        "File_close: destroy_handle",
        "File_close: delete_file one.dat",
    ]


def test_files_have_their_paths_and_handles_their_communicators(trace):
    folder = f"file://{trace.anchor.parents[1]}"
    handles = [(quoted(fields["File"]), quoted(fields["Communicator"])) for _, fields in trace.defined("IO_HANDLE")]
    assert sorted(handles) == [
        (f"{folder}/one.dat", "MPI_COMM_SELF"),
        (f"{folder}/shared.dat", "MPI_COMM_WORLD"),
        (f"{folder}/zero.dat", "MPI_COMM_SELF"),
    ]
    assert len({event["Handle"] for event in trace.select("IO_OPERATION_BEGIN", case="shared_file")}) == 1
