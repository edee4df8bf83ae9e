"""What we write opens in ImageJ and in tifffile as what we read did."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from in_imagej import run_in_imagej

RAMP = np.arange(256, dtype="u1")
FIRE = np.stack([RAMP, RAMP // 2, RAMP // 4])
MICRONS = {"unit": "micron", "spacing": 2.5, "finterval": 1.5, "tunit": "ms", "xorigin": 3}

# The shape and type of the samples, and how tifffile is to store them.
ORIGINALS = {
    "gray8-lut": ((9, 11), "u1", {"colormap": FIRE.astype("u2") << 8, "metadata": {"max": 99}}),
    "gray16-inverted": ((9, 11), "u2", {"photometric": "miniswhite"}),
    "signed": ((2, 9, 11), "i2", {"metadata": {"axes": "ZYX", "min": 32000, "max": 33000}}),
    "float": ((9, 11), "f4", {"metadata": {"min": -0.5, "max": 70.25, "Info": "notes"}}),
    "density": ((9, 11), "u1", {"metadata": {"cf": 0, "c0": 2, "c1": 0.5, "vunit": "OD"}}),
    "offset": ((9, 11), "u2", {"metadata": {"cf": 0, "c0": -32768, "c1": 1}}),
    "odd-planes": ((3, 9, 11), "u1", {"metadata": {"axes": "TYX", "Labels": list("abc")}}),
    "rgb-stack": ((2, 300, 401, 3), "u1", {"metadata": {"axes": "ZYXS"}}),
    "hyperstack": (
        (2, 3, 2, 9, 11),
        "u2",
        {
            "resolution": (1 / 0.325, 1 / 0.65),
            "metadata": MICRONS
            | {"axes": "TZCYX", "mode": "composite", "min": 1, "max": 50}
            | {"Ranges": (1.0, 50.0, 2.0, 80.0), "LUTs": [FIRE, FIRE[::-1]]},
        },
    ),
}
# Resolutions in files that are not ImageJ's, with TIFF's number for the unit.
RESOLUTIONS = [(300, 2), (72, 2), (999, 3), (1000, 3), (4, 1)]


def noise(shape, dtype):
    return np.random.default_rng(1).integers(-120, 120, shape).astype(dtype)


def open_in_imagej(*paths):
    """For each file, what ImageJ knows of it, and its samples."""
    run_in_imagej("OpenInImageJ", *paths)
    opened = {}
    for path in paths:
        lines = Path(f"{path}.properties").read_text(encoding="utf-8").splitlines()
        properties = dict(line.split("=", 1) for line in lines if not line.startswith("#"))
        opened[path] = properties, np.fromfile(f"{path}.pixels", ">f4")
    return opened


def write_original(folder, name):
    shape, dtype, options = ORIGINALS[name]
    path = folder / f"{name}.tif"
    plain = {"imagej": True, "byteorder": ">", "software": False}
    if "photometric" in options:
        plain |= {"imagej": False, "description": "ImageJ=1.53t\n", "metadata": None}
    tifffile.imwrite(path, noise(shape, dtype), **plain | options)
    return path


def write_copy(imgfilter, path, compression="none"):
    out = path.with_suffix(f".{compression}.tif")
    imgfilter("run", "copy", path, out, "--compression", compression)
    return out


def assert_imagej_sees_no_change(copies):
    """`copies` maps each copy to its original."""
    opened = open_in_imagej(*copies, *set(copies.values()))
    for copy, original in copies.items():
        (properties, samples), (expected, expected_samples) = opened[copy], opened[original]
        # ImageJ makes labels and notes from names and foreign tags, and reads a compressed
        # stack's labels not at all.
        for key in ("label", "notes"):
            if ".tif" in expected[key] or "tifffile" in expected[key] or ".fast" in copy.name:
                properties[key] = expected[key]
        if expected["units"].strip("\\ ") == "":
            expected["units"] = "pixel pixel pixel"
        assert properties == expected, copy.name
        np.testing.assert_array_equal(samples, expected_samples, copy.name)


def test_imagej_opens_a_copy_as_it_opens_the_original(imgfilter, tmp_path):
    originals = [write_original(tmp_path, name) for name in ORIGINALS]
    assert_imagej_sees_no_change(
        {write_copy(imgfilter, path, how): path for path in originals for how in ("none", "fast")}
    )


def test_imagej_opens_copies_of_its_own_files(imgfilter, tmp_path, shared):
    originals = [Path(shutil.copy(path, tmp_path)) for path in shared.glob("formats/imagej/*.tif")]
    assert originals
    assert_imagej_sees_no_change({write_copy(imgfilter, path): path for path in originals})


def test_calibration_is_read_as_imagej_reads_it(imgfilter, tmp_path):
    paths = [tmp_path / f"{per_unit}-{unit}.tif" for per_unit, unit in RESOLUTIONS]
    for path, (per_unit, unit) in zip(paths, RESOLUTIONS, strict=True):
        resolution = {"resolution": (per_unit, per_unit), "resolutionunit": unit}
        tifffile.imwrite(path, noise((9, 11), "u1"), **resolution)
    for path, (properties, _) in open_in_imagej(*paths).items():
        width = float(properties["voxel"].split()[0])
        assert (imgfilter.json("info", path)["pixel_width"] or 1) == width, path.name


def test_imagej_opens_16_bit_colour_as_channels(imgfilter, tmp_path):
    stack = noise((2, 300, 401, 3), "u2")
    tifffile.imwrite(tmp_path / "stack.tif", stack, photometric="rgb")
    tifffile.imwrite(tmp_path / "single.tif", stack[0], photometric="rgb")
    copies = {
        write_copy(imgfilter, tmp_path / "stack.tif"): stack,
        write_copy(imgfilter, tmp_path / "single.tif"): stack[0],
        write_copy(imgfilter, tmp_path / "single.tif", "fast"): stack[0],
    }
    for path, (_, samples) in open_in_imagej(*copies).items():
        np.testing.assert_array_equal(samples, np.moveaxis(copies[path], -1, -3).ravel(), path.name)


@pytest.mark.parametrize("compression", ["none", "fast", "small"])
@pytest.mark.parametrize("name", ORIGINALS)
def test_tifffile_opens_a_copy_as_it_opens_the_original(imgfilter, tmp_path, name, compression):
    path = write_original(tmp_path, name)
    with (
        tifffile.TiffFile(path) as original,
        tifffile.TiffFile(write_copy(imgfilter, path, compression)) as copy,
    ):
        np.testing.assert_array_equal(copy.asarray(), original.asarray())
        assert copy.series[0].axes == original.series[0].axes
        assert copy.pages[0].resolution == pytest.approx(original.pages[0].resolution, rel=1e-15)
        for key in MICRONS.keys() | {"Labels", "Ranges", "Info", "max"}:
            if key in original.imagej_metadata:
                assert copy.imagej_metadata[key] == original.imagej_metadata[key]


def test_imagejs_offset_samples_are_signed(imgfilter, tmp_path):
    path = write_original(tmp_path, "offset")
    assert imgfilter.json("info", path)["signed"]
    imgfilter("run", "copy", path, "out.tif", "--strip")
    stripped = tifffile.imread(tmp_path / "out.tif")
    np.testing.assert_array_equal(stripped, tifffile.imread(path).astype(int) - 32768)


def test_uncompressed_planes_lie_back_to_back_after_one_directory(imgfilter, tmp_path):
    with tifffile.TiffFile(write_copy(imgfilter, write_original(tmp_path, "odd-planes"))) as tiff:
        (start,) = tiff.pages[0].dataoffsets
        assert [page.dataoffsets for page in tiff.pages] == [(start + 99 * i,) for i in range(3)]
        assert tiff.pages[0].offset == 8
        assert tiff.pages[1].offset == start + 3 * 99 + 1
