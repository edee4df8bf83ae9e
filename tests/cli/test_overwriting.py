"""Which files an output may replace, and what a replaced file keeps."""

import os
import re
import shutil
import signal
import struct
import subprocess

import pytest
from batches import (
    being_written,
    files_in,
    living_members,
    mishap,
    redone,
    save_named,
    save_numbered,
    started,
    wait_until,
)

LOG = "out/.imgfilter/0-of-1.outputs"
ACCESS_ACL, DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def refused_whole(imgfilter, *words):
    """The refusal of a command that leaves every file as it was."""
    before = (files_in(imgfilter.folder), set(imgfilter.folder.rglob("*")))
    line = imgfilter.refusal(*words, status=2)
    assert (files_in(imgfilter.folder), set(imgfilter.folder.rglob("*"))) == before
    return line


@pytest.mark.parametrize("option", ["--fail-fast", "--resume", "--dry-run"])
def test_a_batch_leaves_files_that_no_batch_wrote(imgfilter, tmp_path, option):
    save_named(tmp_path, "plates/a.png", "plates/b.png", "plates/p2/a.png", "plates/p2/b.png")
    words = ("batch", "invert", "plates", "-r", "-o", "plates/p2")
    assert refused_whole(imgfilter, *words, option) == (
        "imgfilter: plates/p2/a.png: the output would replace this file, and no batch wrote it "
        "(2 files are in the way); move it, or give --overwrite"
    )
    raw = files_in(tmp_path / "plates/p2")
    imgfilter(*words, "--overwrite")
    assert all(content != raw[name] for name, content in files_in(tmp_path / "plates/p2").items())
    imgfilter(*words)


def test_overwrite_does_not_reach_inputs(imgfilter, tmp_path):
    save_named(tmp_path, "in/a.png")
    line = refused_whole(imgfilter, "batch", "invert", "in", "-o", "in", "--overwrite")
    assert "would replace the input" in line


def test_a_batch_leaves_the_outputs_of_another_input(imgfilter, tmp_path):
    save_named(tmp_path, "monday/a.png", "tuesday/a.png")
    imgfilter("batch", "copy", "a.png", "-o", "../out", cwd=tmp_path / "monday")
    words = ("batch", "copy", "a.png", "-o", "../out")
    line = imgfilter.refusal(*words, cwd=tmp_path / "tuesday", status=2)
    assert "a batch wrote it for another input" in line


@pytest.mark.parametrize("width", [2, 200])
def test_a_batch_leaves_an_output_that_was_edited(imgfilter, tmp_path, width):
    save_named(tmp_path, "in/a.png")
    imgfilter("batch", "copy", "in", "-o", "out")
    save_named(tmp_path, "out/a.png", width=width)
    line = refused_whole(imgfilter, "batch", "copy", "in", "-o", "out", "--resume")
    assert "it has changed since a batch wrote it" in line


@pytest.mark.parametrize("kept", [0, 10, 150])
def test_an_output_that_was_cut_short_is_redone(imgfilter, tmp_path, kept):
    save_named(tmp_path, "in/a.png")
    imgfilter("batch", "copy", "in", "-o", "out")
    os.truncate(tmp_path / "out/a.png", kept)
    assert redone(imgfilter, "copy", "in", "-o", "out") == ["in/a.png"]


def test_a_batch_knows_its_outputs_whatever_else_changes(imgfilter, tmp_path):
    save_named(tmp_path, "work/in/a.png")
    imgfilter("batch", "copy", "work/in", "-o", "work/out")
    imgfilter("batch", "invert", tmp_path / "work/in/a.png", "-o", "./work/out/", "--shard=2/3")
    imgfilter("batch", "copy", "work/in", "-o", "work/out", "--format=tiff")
    save_named(tmp_path, "work/in/a.png", width=30)
    shutil.copytree(tmp_path / "work", tmp_path / "copy")
    imgfilter("batch", "copy", "copy/in", "-o", "copy/out")
    (tmp_path / "copy/out").rename(tmp_path / "moved")
    imgfilter("batch", "invert", "copy/in", "-o", "moved")


def test_the_log_of_outputs_does_not_pile_up(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 3)
    lines = []
    for _ in range(3):
        imgfilter("batch", "copy", "in", "-o", "out")
        lines.append(len((tmp_path / LOG).read_text().splitlines()))
    assert lines[1] == lines[2]


def test_a_file_that_appears_during_a_batch_is_left(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 2, unlucky=[0])
    words = ("batch", mishap(imgfilter), "kind=hang", "in", "-o", "out", "--threads=1")
    with started(imgfilter, *words) as batch:
        wait_until(lambda: being_written(tmp_path, batch))
        (tmp_path / "out/001.png").write_text("mine")
        save_named(tmp_path, names[0])  # so that the next worker does not hang
        for worker in set(living_members(batch.pid)) - {batch.pid}:
            os.kill(worker, signal.SIGKILL)
        assert "out/001.png: the output would replace this file" in batch.communicate()[1]
    assert (tmp_path / "out/001.png").read_text() == "mine"


def test_outputs_without_records_are_redone(imgfilter, tmp_path):
    """A kill can come between an output and its record."""
    names = save_numbered(tmp_path / "in", 2)
    imgfilter("batch", "copy", "in", "-o", "out")
    (tmp_path / "out/.imgfilter/0-of-1.resume").unlink()
    assert redone(imgfilter, "copy", "in", "-o", "out") == names


def test_a_lease_covers_the_entries_that_a_power_cut_took(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 2)
    words = ("batch", "copy", "in", "-o", "out")
    imgfilter(*words)
    log = tmp_path / LOG
    up_to_lease = re.match(r"(?s).*?lease \d+ \d+", log.read_text())[0]
    log.write_text(up_to_lease)
    assert "no batch wrote it" in refused_whole(imgfilter, *words)

    log.write_text(re.sub(r"boot \w{8}", "boot 00000000", up_to_lease))
    os.utime(tmp_path / "out/001.png", (1_700_000_000, 1_700_000_000))
    assert refused_whole(imgfilter, *words).startswith("imgfilter: out/001.png")
    (tmp_path / "out/001.png").unlink()
    imgfilter(*words)


@pytest.mark.parametrize(
    "words",
    [
        "batch measure --table OTHER in.png",
        "batch measure --table OTHER in.png -o out --overwrite",
        "batch measure --table t.csv --report OTHER in.png",
        "run measure in.png out.png --table OTHER",
        "run measure in.png out.csv --report OTHER",
        "run measure in.png OTHER --format csv",
    ],
)
@pytest.mark.parametrize("other", ["png", "czi.dat"])
def test_a_table_or_report_never_replaces_an_image(imgfilter, tmp_path, words, other):
    save_named(tmp_path, "in.png", "png")
    (tmp_path / "czi.dat").write_bytes(b"ZISRAWFILE".ljust(100, b"\0"))
    before = (tmp_path / other).read_bytes()
    line = imgfilter.refusal(*words.replace("OTHER", other).split(), status=2)
    assert f"{other}: it is an image" in line
    assert (tmp_path / other).read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_table_replaces_one_that_a_spreadsheet_saved(imgfilter, tmp_path, encoding):
    save_named(tmp_path, "in.png")
    (tmp_path / "t.csv").write_text("Área,µm\r\n", encoding=encoding)
    imgfilter("run", "measure", "in.png", "t.csv")
    assert (tmp_path / "t.csv").read_text().startswith("File,")


def give_acl(path, kind):
    """Lets the owner and user 1234 in, and nobody else."""
    anybody = 2**32 - 1
    entries = [(1, 7, anybody), (2, 6, 1234), (4, 0, anybody), (16, 6, anybody), (32, 0, anybody)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(path, kind, acl)
    except OSError:
        pytest.skip("this file system has no ACLs")


def access_to(path):
    status = path.stat()
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_uid, status.st_gid, status.st_mode, attributes


WRITERS = ["run invert in/sub/a.png out/sub/a.png", "batch invert in -r -o out --overwrite"]


@pytest.mark.parametrize("has_acl", [True, False])
@pytest.mark.parametrize("words", WRITERS)
def test_a_replaced_file_keeps_who_may_use_it(imgfilter, tmp_path, words, has_acl):
    save_named(tmp_path, "in/sub/a.png", "out/sub/a.png")
    output = tmp_path / "out/sub/a.png"
    output.chmod(0o640)
    if has_acl:
        give_acl(output, ACCESS_ACL)
    else:
        give_acl(output.parent, DEFAULT_ACL)
    if os.geteuid() == 0:
        os.chown(output, 1000, 4321)
    before, content = access_to(output), output.read_bytes()
    imgfilter(*words.split())
    assert output.read_bytes() != content
    assert access_to(output) == before


@pytest.mark.parametrize("words", WRITERS)
def test_a_new_file_gets_what_its_own_folder_gives(imgfilter, tmp_path, words):
    save_named(tmp_path, "in/sub/a.png")
    folder = tmp_path / "out/sub"
    folder.mkdir(parents=True)
    if os.geteuid() == 0:
        os.chown(folder, -1, 4321)
    folder.chmod(0o2775)
    give_acl(folder, DEFAULT_ACL)
    imgfilter(*words.split())
    (folder / "plain").touch()
    assert access_to(folder / "a.png") == access_to(folder / "plain")


@needs_root
def test_a_group_that_cannot_be_kept_passes_its_rights_to_no_other(imgfilter, tmp_path):
    without_chown = ["setpriv", "--bounding-set=-chown", "--inh-caps=-chown"]
    if not shutil.which("setpriv") or subprocess.call([*without_chown, "true"]) != 0:
        pytest.skip("root cannot give up its right to give files away here")
    save_named(tmp_path, "in.png", "out.png")
    os.chown(tmp_path / "out.png", 0, 4321)
    (tmp_path / "out.png").chmod(0o660)
    command = [*without_chown, imgfilter.path, "run", "copy", "in.png", "out.png"]
    subprocess.run(command, cwd=tmp_path, env=imgfilter.env, check=True)
    assert (tmp_path / "out.png").stat().st_mode & 0o777 == 0o600
