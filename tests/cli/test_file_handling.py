"""Pipes, limits and accidents, none of which may leave a partial file."""

import io
import os
import resource
import shutil
import signal
import stat
import struct
import subprocess
import time
import zlib

import numpy as np
import pytest
import tifffile
from batches import open_outputs
from PIL import Image

FORMATS = ["png", "jpeg", "tiff"]


@pytest.fixture
def picture(tmp_path):
    path = tmp_path / "in.png"
    Image.fromarray(np.random.default_rng(1).integers(0, 256, (400, 500, 3), "u1")).save(path)
    return path


def limited(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


@pytest.fixture
def address_limit(imgfilter):
    if imgfilter.is_sanitized():
        pytest.skip("a sanitizer cannot start under an address-space limit")
    return limited(resource.RLIMIT_AS, 10**9)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def has_unnamed_files(folder):
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_RDWR))
    except OSError:
        return False
    return True


def write_sparse_stack(path, slices):
    tifffile.imwrite(path, shape=(slices, 1024, 1024), dtype="u1", imagej=True, truncate=True)


@pytest.mark.parametrize("compression", ["fast", "none"])
@pytest.mark.parametrize("form", FORMATS)
def test_pipes_carry_the_same_bytes_as_files(imgfilter, tmp_path, picture, form, compression):
    options = ["--format", form, "--compression", compression]
    imgfilter("run", "copy", picture, "first", *options)
    imgfilter("run", "invert", "first", "second", *options)
    first = (tmp_path / "first").read_bytes()
    piped = imgfilter("run", "invert", "-", "-", *options, input=first, text=False)
    assert piped.stdout == (tmp_path / "second").read_bytes()


def test_a_named_pipe_is_written_to_and_stays(imgfilter, tmp_path, picture):
    os.mkfifo(tmp_path / "out.png")
    with (
        (tmp_path / "received.png").open("wb") as received,
        subprocess.Popen(["cat", tmp_path / "out.png"], stdout=received),
    ):
        imgfilter("run", "copy", picture, "out.png")
    assert stat.S_ISFIFO((tmp_path / "out.png").stat().st_mode)
    assert Image.open(tmp_path / "received.png").tobytes() == Image.open(picture).tobytes()


@pytest.mark.parametrize("form", FORMATS)
def test_a_full_disk_is_reported(imgfilter, picture, form):
    with open("/dev/full", "wb") as full:
        line = imgfilter.refusal(
            "run", "copy", picture, "-", "--format", form, status=4, stdout=full
        )
    assert "No space left" in line


@pytest.mark.parametrize("form", FORMATS)
def test_a_write_that_fails_midway_leaves_the_old_file(imgfilter, tmp_path, picture, form):
    old = tmp_path / f"out.{form}"
    old.write_text("untouched")
    quota = limited(resource.RLIMIT_FSIZE, 20000)
    assert old.name in imgfilter.refusal("run", "copy", picture, old, status=4, **quota)
    assert old.read_text() == "untouched"
    assert names_in(tmp_path) == ["in.png", old.name]


def test_a_read_only_folder_is_reported(imgfilter, tmp_path, picture):
    folder = tmp_path / "locked"
    folder.mkdir(mode=0o555)
    command = [imgfilter.path, "run", "copy", picture, folder / "out.png"]
    if os.geteuid() == 0:
        # Root writes anywhere, unless it gives that power up.
        without_override = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        if not shutil.which("setpriv") or subprocess.call([*without_override, "true"]) != 0:
            pytest.skip("root cannot give up its right to write here")
        command = without_override + command
    done = subprocess.run(command, env=imgfilter.env, capture_output=True, text=True, check=False)
    assert done.returncode == 4
    assert "out.png: cannot write: Permission denied" in done.stderr
    assert names_in(folder) == []


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_nothing(imgfilter, tmp_path, signum):
    write_sparse_stack(tmp_path / "in.tif", 4000)
    command = [imgfilter.path, "run", "copy", "in.tif", "out.tif", "--compression", "small"]
    with subprocess.Popen(command, cwd=tmp_path, env=imgfilter.env) as process:
        while not open_outputs(process.pid, tmp_path) and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signum)
    assert process.returncode in (-signum, 128 + signum)
    if signum == signal.SIGKILL and not has_unnamed_files(tmp_path):
        write_sparse_stack(tmp_path / "in.tif", 1)
        imgfilter(*command[1:])
        (tmp_path / "out.tif").unlink()
    assert names_in(tmp_path) == ["in.tif"]


def test_a_stack_larger_than_memory_streams(imgfilter, tmp_path, address_limit):
    write_sparse_stack(tmp_path / "in.tif", 1100)
    options = ["--format", "tiff", "--threads", 2, "--device", "cpu"]
    imgfilter("run", "invert", "in.tif", "-", *options, stdout=subprocess.DEVNULL, **address_limit)


def claiming(form, side):
    """A small file whose header claims side x side pixels."""
    stream = io.BytesIO()
    Image.new("RGB", (16, 16)).save(stream, form)
    stream.seek(0)
    if form == "tiff":
        with tifffile.TiffFile(stream) as tiff:
            for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
                tiff.pages[0].tags[tag].overwrite(side)
    data = bytearray(stream.getvalue())
    if form == "png":
        struct.pack_into(">II", data, 16, side, side)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    elif form == "jpeg":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    return data


@pytest.mark.parametrize(("side", "cause"), [(60000, "--max-pixels"), (30000, "truncated")])
@pytest.mark.parametrize("form", FORMATS)
def test_a_huge_header_takes_no_memory(imgfilter, tmp_path, address_limit, form, side, cause):
    (tmp_path / "huge").write_bytes(claiming(form, side))
    assert cause in imgfilter.refusal("run", "copy", "huge", "out.tif", status=3, **address_limit)


def test_max_pixels_is_exact(imgfilter, picture):
    imgfilter("run", "copy", picture, "out.tif", "--max-pixels", 200000)
    line = imgfilter.refusal("run", "copy", picture, "out.tif", "--max-pixels", 199999, status=3)
    assert "500x400" in line


def test_a_closed_stream_is_not_taken_for_a_file(imgfilter, tmp_path, picture):
    imgfilter("run", "measure", picture, "right.csv")
    imgfilter("run", "measure", picture, "out.csv", "-v", preexec_fn=lambda: os.close(2))
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "right.csv").read_bytes()

    words = ("run", "measure", picture, "-", "--format=png", "--table=t.csv")
    line = imgfilter.refusal(*words, status=4, preexec_fn=lambda: os.close(1))
    assert "standard output: cannot write: Bad file descriptor" in line
    assert not (tmp_path / "t.csv").exists()
