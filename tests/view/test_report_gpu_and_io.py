"""The report's sections on GPUs and I/O, its names, and the time outside any call."""

from support.archives import Archive
from support.offloading import Files, leaf_operation, with_gpus
from support.programs import otfmill
from support.report_page import MS, shown_rows


def texts(page, table, *columns):
    return [tuple(row[column][0] for column in columns) for row in shown_rows(page, table)]


def test_gpus_and_files_have_their_sections(show):
    archive, (rank,) = with_gpus(["CUDA[0:7]"])
    rank.launch(0, rank.streams[0])
    leaf_operation(rank.host, Files(archive).handle("POSIX I/O", "/out"), "write", 80 * MS, 100 * MS, 4000)
    rank.kernel(rank.streams[0], "_Z5solvei", 5 * MS, 30 * MS)
    rank.copy(rank.streams[0], "out", 30 * MS, 40 * MS, 2000)
    page = show(archive)
    assert texts(page, "gpu_devices", "device", "busy_ns", "idle_ns") == [("CUDA[0]", "25.0 ms", "75.0 ms")]
    assert texts(page, "gpu_kernels", "name", "mean_delay_ns") == [("solve(int)", "5.00 ms")]
    assert texts(page, "gpu_transfers", "direction", "bytes_per_second") == [("device to host", "200 kB/s")]
    assert texts(page, "io_files", "file", "layer", "time_ns") == [("/out", "POSIX I/O", "20.0 ms")]
    assert texts(page, "profile", "name", "self_ns")[0] == ("(outside any call)", "90.0 ms")
    assert "(outside any call) (90.0 ms)" in page.each("#flame button", "e.ariaLabel")


def test_shortened_names_stay_distinct_as_in_text(show, tmp_path):
    archive = Archive()
    thread = archive.location()
    for index in range(3):
        thread.leaf(f"{'head' * 15}é{index}{'tail' * 15}", index * MS, (index + 1) * MS)
    trace = archive.write(tmp_path / "names")
    tags = {name.split(" #")[1] for (name,) in texts(show(trace), "profile", "name")}
    assert tags == {line.split(" #")[1][:6] for line in otfmill("profile", trace).stdout.splitlines()[1:]}
    assert len(tags) == 3
