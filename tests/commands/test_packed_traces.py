"""TRACE may be a tar or zip file."""

import io
import os
import shutil
import subprocess
import tarfile
import zipfile

import pyarrow as pa
import pytest

from support.programs import SAMPLE, limit, mpirun, otfmill, program
from support.tables import assert_same_tables, convert, snapshot

KINDS = ["tar", "tar.gz", "tar.xz", "tar.bz2", "tar.zst", "zip"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The temporary folder, which every test must leave empty."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert [path for path in folder.iterdir() if not path.name.startswith("ompi")] == []


def files_of(anchor, prefix="run/"):
    return {prefix + name: data for name, data in sorted(snapshot(anchor.parent).items())}


def pack(files, path):
    """`files` maps names to bytes, or to the type and the target of a link."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, data in files.items():
                packed.writestr(name, data)
        return path
    with tarfile.open(path, "w" if path.suffix in (".tar", ".zst") else "w:" + path.suffix[1:]) as packed:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, bytes):
                member.size = len(data)
                packed.addfile(member, io.BytesIO(data))
            else:
                member.type, member.linkname = data
                packed.addfile(member)
    if path.suffix == ".zst":
        path.write_bytes(pa.compress(path.read_bytes(), "zstd", asbytes=True))
    return path


def refusal(trace, **options):
    (line,) = otfmill("check", trace, status=1, **options).stderr.splitlines()
    return line


@pytest.mark.parametrize("kind", KINDS)
def test_it_gives_the_tables_of_the_unpacked_trace(specimen_trace, kind, tmp_path):
    others = {"README": b"mine", "__MACOSX/größe/._traces.otf2": b"from a Mac"}
    packed = pack(others | files_of(specimen_trace, "größe/"), tmp_path / f"run.{kind}")
    assert snapshot(convert(packed, tmp_path / "got")) == snapshot(convert(specimen_trace, tmp_path / "expected"))


@pytest.mark.threads
def test_chunks_are_read_on_several_threads_and_skipped_by_a_window(long_trace, tmp_path):
    packed = pack(files_of(long_trace, "./"), tmp_path / "run.tar")
    assert_same_tables(convert(packed, tmp_path / "got", "-j3"), convert(long_trace, tmp_path / "expected"))
    window = ["--from", "150ms", "--to", "160ms"]
    assert otfmill("print", packed, *window).stdout == otfmill("print", long_trace, *window).stdout != ""


def test_mpi_ranks_share_it(tmp_path):
    mpirun(3, "otfmill-mpi", "convert", pack(files_of(SAMPLE), tmp_path / "run.tar.gz"), "-o", tmp_path / "got")
    assert_same_tables(tmp_path / "got", convert(SAMPLE, tmp_path / "expected"))


def test_of_two_anchors_one_must_be_named(specimen_trace, tmp_path):
    packed = pack(files_of(SAMPLE, "a/") | files_of(specimen_trace, "b/c/"), tmp_path / "runs.zip")
    assert f"2 anchor files; give one, such as {packed}/a/traces.otf2 or {packed}/b/c/traces.otf2" in refusal(packed)
    assert otfmill("print", packed / "a/traces.otf2").stdout == otfmill("print", SAMPLE).stdout
    assert otfmill("print", packed / "b").stdout == otfmill("print", specimen_trace).stdout
    assert f"{packed}/c: it holds no OTF2 anchor" in refusal(packed / "c")


def test_an_anchor_of_any_name_is_found(tmp_path):
    files = {name.replace(".otf2", ".anchor"): data for name, data in files_of(SAMPLE).items()}
    assert otfmill("print", pack(files, tmp_path / "run.tar")).stdout == otfmill("print", SAMPLE).stdout


@pytest.mark.parametrize("kind", KINDS)
def test_one_that_is_cut_off(kind, tmp_path):
    packed = pack(files_of(SAMPLE), tmp_path / f"run.{kind}")
    os.truncate(packed, packed.stat().st_size // 2)
    assert f"{packed}: cannot unpack: it is cut off" in refusal(packed)


def test_a_tar_file_that_is_cut_off_between_two_members(specimen_trace, tmp_path):
    files = files_of(specimen_trace)
    files["run/traces.marker"] = files.pop("run/traces.marker")
    packed = pack(files, tmp_path / "run.tar")
    with tarfile.open(packed) as listing:
        os.truncate(packed, listing.getmember("run/traces.marker").offset)
    assert f"{packed}: cannot unpack: it is cut off" in refusal(packed)


def test_a_compressed_file_that_is_no_tar_file(tmp_path):
    (tmp_path / "traces.otf2.gz").write_bytes(pa.compress(SAMPLE.read_bytes(), "gzip", asbytes=True))
    assert "neither a tar nor a zip file" in refusal(tmp_path / "traces.otf2.gz")


def test_damage_names_the_member(tmp_path):
    files = files_of(SAMPLE)
    files["run/traces/1.evt"] = files["run/traces/1.evt"][:1000]
    packed = pack(files, tmp_path / "run.tar.gz")
    result = otfmill("convert", packed, "-o", tmp_path / "out", status=1)
    assert f"{packed}/run/traces/1.evt: truncated at byte" in result.stderr


def test_members_write_nowhere_and_links_do_not_lead_out(tmp_path):
    outside = shutil.copytree(SAMPLE.parent, tmp_path / "outside")
    files = {"door": (tarfile.SYMTYPE, str(outside)), "door/traces.def": b"new", "../up.def": b"new"}
    files |= {f"{outside}/traces/0.evt": b"new"} | files_of(SAMPLE)
    files["run/traces/1.evt"] = (tarfile.SYMTYPE, f"{outside}/traces/1.evt")
    packed = pack(files, tmp_path / "run.tar")
    before = snapshot(tmp_path)
    result = otfmill("profile", packed, status=1, cwd=outside)
    assert f"{packed}/run/traces/1.evt" in result.stderr and "missing" in result.stderr
    assert snapshot(tmp_path) == before


def test_links_between_members_are_followed(tmp_path):
    files = files_of(SAMPLE)
    files["kept/0.evt"], files["kept/1.evt"] = files.pop("run/traces/0.evt"), files.pop("run/traces/1.evt")
    files["run/traces/0.evt"] = (tarfile.LNKTYPE, "kept/0.evt")
    files["run/traces/1.evt"] = (tarfile.SYMTYPE, "../../kept/1.evt")
    assert otfmill("print", pack(files, tmp_path / "run.tar")).stdout == otfmill("print", SAMPLE).stdout


def test_a_member_beyond_the_limit_is_refused_before_it_is_unpacked(tmp_path):
    member = tarfile.TarInfo("run/traces/0.evt")
    member.size = 2**31
    (tmp_path / "run.tar").write_bytes(member.tobuf() + bytes(9728))
    assert f"more than the limit of {2**30 + 100 * 10240} bytes" in refusal(tmp_path / "run.tar")


def test_a_temporary_folder_that_is_full_or_missing(scratch, tmp_path):
    packed = pack(files_of(SAMPLE), tmp_path / "run.tar.gz")
    line = refusal(packed, preexec_fn=limit("FSIZE", 10_000))
    assert str(scratch) in line and "File too large" in line
    assert f"{tmp_path}/none" in refusal(packed, env={"TMPDIR": tmp_path / "none"})


def test_a_kill_leaves_nothing(long_trace, tmp_path):
    packed = pack(files_of(long_trace), tmp_path / "run.tar")
    with subprocess.Popen([program("otfmill"), "print", packed], stdout=subprocess.PIPE) as process:
        assert b"enter" in process.stdout.read(1000)
        process.kill()
