"""Batches on a full disk, over several file systems, and within bounded memory."""

import os
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import tifffile
from batches import files_in, inputs_with, leftovers, mishap, read_report, save_numbered
from csv_tables import read_table
from pictures import save_noise

needs_plain_build = pytest.mark.skipif(
    "IMGFILTER_NO_POOL" in os.environ, reason="a memory checker changes what memory is used"
)


def on_small_disk(imgfilter, kilobytes, script):
    """Runs a script with a disk of its own at out, and keeps a copy of that in kept."""
    (imgfilter.folder / "out").mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size={kilobytes}k small out"
    options = {"cwd": imgfilter.folder, "env": imgfilter.env, "capture_output": True, "text": True}
    if subprocess.run([*private, mount], check=False, **options).returncode:
        pytest.skip("this user cannot mount a file system in a namespace")
    whole = f"{mount}; {script}; cp -a out kept"
    return subprocess.run([*private, whole, imgfilter.path], check=True, **options)


def test_a_full_disk_fails_files_whole_and_resume_finishes_them(imgfilter, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(30):
        save_noise(tmp_path / f"in/{number:02}.png", (100, 100), number)
    imgfilter("batch", "invert", "+", "measure", "in", "-o", "right", "--table", "right/t.csv")
    right = files_in(tmp_path / "right")

    batch = '"$0" batch invert + measure in -o out --table out/t.csv --resume'
    script = f"{batch} --report r.json; echo $?; cp -a out full"
    done = on_small_disk(
        imgfilter, 160, f"{script}; mount -o remount,size=9m out; {batch}; echo $?"
    )
    assert done.stdout.split() in (["1", "0"], ["4", "0"])  # 4 if the table does not fit either
    assert "No space left on device" in done.stderr

    full = files_in(tmp_path / "full")
    full.pop("t.csv", None)
    assert full.items() < right.items()
    finished = {name[3:] for name in inputs_with("ok", tmp_path / "r.json")}
    assert set() < finished <= set(full)
    assert files_in(tmp_path / "kept") == right
    assert leftovers(tmp_path) == []


def test_a_file_whose_record_cannot_be_written_is_not_counted(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 40)
    words = ("batch", mishap(imgfilter), "in", "--table", "t.csv", "--resume", "--threads=1")
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))}
    done = imgfilter(*words, status=1, **limit)
    recorded = [row["File"] for row in read_table(tmp_path / "t.csv")]
    assert recorded == names[: len(recorded)]
    assert done.stderr.count(".resume: cannot write: File too large") == 40 - len(recorded) < 40

    imgfilter(*words, "--report", "r.json")
    assert inputs_with("skipped", tmp_path / "r.json") == recorded


def test_outputs_may_be_on_another_file_system(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 2)
    shutil.copytree(tmp_path / "in", tmp_path / "in/far")
    (tmp_path / "right/far").mkdir(parents=True)
    imgfilter("batch", "measure", "in", "-r", "-o", "right", "--table", "right/far/t.csv")

    with tempfile.TemporaryDirectory(dir="/dev/shm") as far:
        if os.stat(far).st_dev == tmp_path.stat().st_dev:
            pytest.skip("/dev/shm is not another file system")
        (tmp_path / "out").mkdir()
        (tmp_path / "out/far").symlink_to(far)
        imgfilter("batch", "measure", "in", "-r", "-o", "out", "--table", "out/far/t.csv")
        assert files_in(Path(far)) == files_in(tmp_path / "right/far")
    assert leftovers(tmp_path) == []


def peak_kilobytes(imgfilter, *words, limit="", prefix=""):
    """Of the hungriest process. GNU time measures it, as a fork of pytest would count its own."""
    script = f'{limit}\nexec {prefix} time -f %M "$0" batch --device=cpu "$@"'
    command = ["sh", "-c", script, imgfilter.path, *words]
    options = {"cwd": imgfilter.folder, "env": imgfilter.env, "capture_output": True}
    return int(subprocess.run(command, check=True, **options).stderr)


def link_copies(source, folder, count):
    folder.mkdir()
    for number in range(count):
        os.link(source, folder / f"image-{number:05}.png")


@needs_plain_build
def test_a_file_costs_little_more_memory_than_its_name(imgfilter, tmp_path):
    # Where the libraries are mapped changes the peak by as much as 9,000 files do.
    fixed_addresses = "setarch --addr-no-randomize"
    if subprocess.run([*fixed_addresses.split(), "true"], check=False).returncode:
        pytest.skip("this user cannot turn address randomisation off")
    save_noise(tmp_path / "one.png", (64, 64))
    peaks = []
    for count in (1000, 10000):
        folder = f"{'a long name ' * 20}{count}"
        link_copies(tmp_path / "one.png", tmp_path / folder, count)
        words = ("measure", folder, "-o", f"out{count}", "--table=t.csv", "--report=r.json")
        peaks.append(peak_kilobytes(imgfilter, *words, "--threads=2", prefix=fixed_addresses))
        assert len(read_table(tmp_path / "t.csv")) == count
    assert (peaks[1] - peaks[0]) * 1024 / 9000 < len("image-00000.png") + 80


@needs_plain_build
def test_large_files_take_turns_when_memory_is_short(imgfilter, tmp_path):
    """Each file counts as 384 MB, and the batch may take half of the limit."""
    tifffile.imwrite(tmp_path / "one.tif", shape=(4000, 4000), dtype="u1")
    link_copies(tmp_path / "one.tif", tmp_path / "in", 6)
    words = (mishap(imgfilter), "pause=100", "in", "--table=t.csv", "--report=r.json")
    peak = peak_kilobytes(imgfilter, *words, "--threads=6", limit="ulimit -d 1000000")
    assert len(read_table(tmp_path / "t.csv")) == 6
    # The filter notes it when another image is being filtered at the same time.
    assert [entry["steps"][0]["results"] for entry in read_report(tmp_path / "r.json")] == [[]] * 6
    # One file holds two images, and the pool may keep as many again; all at once would be twelve.
    program_kilobytes = 16_000
    assert peak < 4 * 4000 * 4000 / 1024 + program_kilobytes
