"""read, write and Image."""

import copy
import json
import os
import pickle
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import LAKE, NUCLEI, assert_same, command, noise

import imgfilter

CALIBRATION = {
    "pixel_size": (2.0, 0.25, 0.5),
    "unit": "µm",
    "frame_interval": 3.0,
    "time_unit": "s",
}


def calibration_of(image):
    return {name: getattr(image, name) for name in CALIBRATION}


@pytest.mark.parametrize(
    ("name", "shape", "dtype"),
    [
        ("a.png", (9, 7, 4), "uint8"),
        ("a.png", (9, 7), "uint16"),
        ("a.tif", (5, 9, 7), "int16"),
        ("a.tif", (9, 7, 3), "float32"),
        (os.fsdecode(b"not utf-8 \xff.png"), (9, 7), "uint8"),
    ],
)
def test_pixels_survive_a_file(name, shape, dtype):
    image = noise(shape, dtype)[::-1]
    imgfilter.write(name, image)
    assert_same(imgfilter.read(Path(name)).array, image)


def test_jpeg_is_the_commands():
    command("run", "copy", LAKE, "command.jpg", "--quality", 50)
    imgfilter.write("python.jpg", imgfilter.read(LAKE), quality=50)
    assert Path("python.jpg").read_bytes() == Path("command.jpg").read_bytes()


@pytest.mark.parametrize("name", ["a.tif", "a.ome.tif"])
def test_axes_and_calibration_survive_a_file_and_a_filter(name):
    imgfilter.write(name, imgfilter.Image(noise((2, 3, 4, 8, 8)), axes="TCZYX", **CALIBRATION))
    info = json.loads(command("info", name, "--json"))
    assert [info[key] for key in ("frames", "channels", "depth")] == [2, 3, 4]
    assert [info[f"pixel_{key}"] for key in ("depth", "height", "width")] == [2, 0.25, 0.5]

    image = imgfilter.gaussian(imgfilter.read(name))
    assert (image.axes, image.shape) == ("TZCYX", (2, 4, 3, 8, 8))
    assert calibration_of(image) | {"time_unit": image.time_unit or "s"} == CALIBRATION
    assert imgfilter.resize(image, width=4).pixel_size == (2, 0.5, 1)


def test_depth_keeps_a_unit_of_its_own():
    imgfilter.write("a.tif", imgfilter.Image(noise((5, 8, 8)), z_unit="nm", **CALIBRATION))
    image = imgfilter.read("a.tif")
    assert (image.pixel_size[0], image.z_unit) == (2, "nm")
    assert imgfilter.copy(image, pixel_size=(3, 1, 1)).z_unit is None


def test_calibrated_tiff_is_written_as_the_command_writes_it():
    imgfilter.write("a.tif", imgfilter.Image(noise((5, 8, 8)), **CALIBRATION))
    command("run", "flip", "a.tif", "command.tif")
    imgfilter.write("python.tif", imgfilter.flip(imgfilter.read("a.tif")))
    assert b"zunit" not in Path("a.tif").read_bytes()
    assert Path("python.tif").read_bytes() == Path("command.tif").read_bytes()


def write_with_intensity_calibration(path, pixels):
    """ImageJ's TIFF of gray8, whose values are 10 + 2 × the sample."""
    height, width = pixels.shape
    text = b"ImageJ=1.54f\ncf=0\nc0=10\nc1=2\nvunit=OD\n\0"
    start = 8 + 2 + 8 * 12 + 4
    tags = [
        (256, 4, 1, width),
        (257, 4, 1, height),
        (258, 3, 1, 8),
        (262, 3, 1, 1),
        (270, 2, len(text), start),
        (273, 4, 1, start + len(text)),
        (278, 4, 1, height),
        (279, 4, 1, pixels.size),
    ]
    entries = b"".join(struct.pack("<HHII", *tag) for tag in tags)
    head = struct.pack("<2sHIH", b"II", 42, 8, len(tags))
    Path(path).write_bytes(head + entries + bytes(4) + text + pixels.tobytes())


@pytest.mark.parametrize(
    "carry",
    [lambda x: x, imgfilter.flip, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))],
    ids=["read", "filtered", "copied", "pickled"],
)
def test_intensity_calibration_goes_with_an_image(carry):
    write_with_intensity_calibration("a.tif", np.full((6, 6), 100, "uint8"))
    image = carry(imgfilter.read("a.tif"))
    assert imgfilter.run("measure", image).table["Mean"].tolist() == [210]


def test_image_stands_in_for_its_array():
    image = imgfilter.read(NUCLEI)
    array = image.array
    assert np.shares_memory(np.asarray(image), array)
    assert np.shares_memory(np.from_dlpack(image), array)
    assert (image.shape, image.dtype, image.max()) == (array.shape, array.dtype, array.max())
    assert_same(image[image > 900], array[array > 900])
    assert (image == image).all()
    assert type(image[::2]) is type(image + 1) is np.ndarray


def test_keywords_go_before_an_images_own_calibration():
    image = imgfilter.Image(noise((4, 6)), pixel_size=2, unit="mm")
    assert imgfilter.run("measure", image).table["Area"].tolist() == [96]
    assert imgfilter.run("measure", image, pixel_size=1).table["Area"].tolist() == [24]
    with pytest.raises(ValueError, match="pixel_size"):
        imgfilter.run("measure", image, unit="nm")


def test_bad_files_are_named():
    with pytest.raises(FileNotFoundError, match="gone.png"):
        imgfilter.read("gone.png")
    Path("cut.png").write_bytes(LAKE.read_bytes()[:5000])
    with pytest.raises(OSError, match="cut.png"):
        imgfilter.read("cut.png")
    with pytest.raises(OSError, match="no/such.png"):
        imgfilter.write("no/such.png", noise((4, 4)))


def test_refused_write_leaves_the_old_file():
    Path("a.png").write_text("old")
    with pytest.raises(ValueError, match="PNG"):
        imgfilter.write("a.png", noise((4, 4), "float32"))
    assert Path("a.png").read_text() == "old"


def test_a_limit_that_is_lowered_later_refuses_a_file_from_its_header():
    imgfilter.write("small.tif", noise((4, 4)))
    side = 40000
    tags = {256: side, 257: side, 258: 8, 262: 1, 273: 256, 279: side * side}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    Path("large.tif").write_bytes(b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries)
    os.truncate("large.tif", 256 + side * side)
    script = """
import resource, imgfilter
imgfilter.read("small.tif")
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
imgfilter.read("large.tif")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert b"MemoryError: large.tif: it needs about" in done.stderr
    assert b"the limit of ulimit is 1 GiB" in done.stderr
