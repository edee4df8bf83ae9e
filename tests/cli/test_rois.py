"""ImageJ's ROI files as selections, and objects written as a RoiSet."""

import struct
import zipfile

import numpy as np
import pytest
import tifffile
from csv_tables import parse_table
from in_imagej import run_in_imagej

MEASURED = ["Area", "Mean", "Min", "Max", "X", "Y", "Perim.", "Width", "Feret", "Median"]
EXTRA = "extra=centroid,perimeter,bounds,feret,median"
SIZE = (40, 50)


def noise(shape, top, seed=0):
    return np.random.default_rng(seed).integers(0, top, shape)


def blocks(shape, top, side):
    """Labels that touch, enclose each other and come in several parts."""
    coarse = noise((*shape[:-2], shape[-2] // side, shape[-1] // side), top)
    return coarse.repeat(side, -2).repeat(side, -1)


def shapes():
    labels = np.zeros(SIZE, "u2")
    y, x = np.indices(SIZE)
    distance = np.hypot(x - 30, y - 20)
    labels[distance < 14] = 7
    labels[distance < 8] = 0
    labels[distance < 4] = 60000
    labels[0:9, 0:6] = 2
    labels[12:14, 2:4] = 3
    labels[-1, -1] = 4
    labels[(x == y - 28) & (x < 8)] = 5
    return labels


LABELS = {
    "shapes": (shapes(), "YX"),
    "noise": (noise(SIZE, 6).astype("u1"), "YX"),
    "mask": ((blocks(SIZE, 2, 2) * 255).astype("u1"), "YX"),
    "floats": ((blocks(SIZE, 90, 5) * 100000).astype("f4"), "YX"),
    "stack": (blocks((3, *SIZE), 30, 5).astype("u2"), "ZYX"),
    "hyperstack": (blocks((2, 3, 2, *SIZE), 40, 10).astype("u1"), "TZCYX"),
}


def write_labels(imgfilter, name):
    """Writes NAME.zip and an image to measure, NAME.tif. Returns the rows of `regions`."""
    labels, axes = LABELS[name]
    options = {"imagej": True, "metadata": {"axes": axes}}
    tifffile.imwrite(imgfilter.folder / "labels.tif", labels, **options)
    values = noise(labels.shape, 4000, seed=1).astype("u2")
    tifffile.imwrite(imgfilter.folder / f"{name}.tif", values, **options)
    imgfilter("run", "copy", "labels.tif", f"{name}.zip")
    if name == "mask":  # Each of its parts is an ROI.
        imgfilter("run", "particles", "labels.tif", "labels.tif", "--table", "particles.csv")
    return parse_table(
        imgfilter("run", "regions", "labels=labels.tif", EXTRA, f"{name}.tif").stdout
    )


def assert_same_measurements(rows, expected):
    assert len(rows) == len(expected) > 0
    for column in ["Slice", *MEASURED]:
        wanted = [float(row[column]) for row in expected]
        assert [float(row[column]) for row in rows] == pytest.approx(wanted, abs=1e-8), column


def test_imagej_measures_our_roi_sets_to_our_numbers(imgfilter):
    expected = {name: write_labels(imgfilter, name) for name in LABELS}
    files = [imgfilter.folder / f"{name}.{kind}" for name in LABELS for kind in ("tif", "zip")]
    run_in_imagej("MeasureRois", *files)
    for name, regions in expected.items():
        rows = parse_table((imgfilter.folder / f"{name}.zip.csv").read_text())
        assert_same_measurements(rows, regions)
        assert [row["Name"].split("-")[-1] for row in rows] == [row["Region"] for row in regions]


@pytest.mark.parametrize("name", LABELS)
def test_a_roi_set_reads_back_as_its_labels(imgfilter, name):
    regions = write_labels(imgfilter, name)
    measured = imgfilter("run", "measure", EXTRA, f"{name}.tif", "--roi", f"{name}.zip")
    assert_same_measurements(parse_table(measured.stdout), regions)


def test_a_chain_saves_its_particles_and_a_batch_does_for_each_input(imgfilter):
    (imgfilter.folder / "in").mkdir()
    mask = np.zeros(SIZE, "u1")
    tifffile.imwrite(imgfilter.folder / "in/empty.tif", mask)
    mask[3:9, 3:9] = mask[20:25, 30:33] = 255
    tifffile.imwrite(imgfilter.folder / "in/two.tif", mask)
    imgfilter("batch", "particles", "+", "save", "to={name}.zip", "in", "-o", "out")
    assert zipfile.ZipFile(imgfilter.folder / "out/two.zip").namelist() == ["1.roi", "2.roi"]
    assert zipfile.ZipFile(imgfilter.folder / "out/empty.zip").namelist() == []
    measured = imgfilter("run", "measure", "in/empty.tif", "--roi", "out/empty.zip")
    assert parse_table(measured.stdout) == []


def roi(kind=1, subtype=0, flags=0, corners=0, left=2):
    """The content of a .roi file whose box is 8 by 6."""
    content = bytearray(64)
    struct.pack_into(">4shBx4h", content, 0, b"Iout", 228, kind, 1, left, 7, left + 8)
    struct.pack_into(">2h2xh", content, 48, subtype, flags, corners)
    return bytes(content)


def write_zip(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)


@pytest.fixture
def image(imgfilter):
    tifffile.imwrite(imgfilter.folder / "in.tif", noise(SIZE, 256).astype("u1"))
    return "in.tif"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (roi(kind=3), "a straight line"),
        (roi(kind=9), "an angle"),
        (roi(kind=10), "a set of points"),
        (roi(subtype=1), "text"),
        (roi(kind=7, subtype=3), "an ellipse"),
        (roi(kind=7, subtype=5), "a rotated rectangle"),
        (roi(kind=0, flags=1), "a spline"),
        (roi(corners=4), "a rounded rectangle"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_kind_that_is_not_filled_is_refused_by_name(imgfilter, image, content, kind):
    (imgfilter.folder / "a.roi").write_bytes(content)
    write_zip(imgfilter.folder / "set.zip", {"box.roi": roi(), "a.roi": content})
    for path in ("a.roi", "set.zip"):
        refusal = imgfilter.refusal("run", "measure", image, "--roi", path, status=2)
        assert path in refusal and f"a.roi: the ROI is {kind}," in refusal


def test_a_set_that_was_zipped_again_on_a_mac_gives_the_same_rows(imgfilter, image):
    write_zip(imgfilter.folder / "clean.zip", {"=é.roi": roi()})
    entries = {"set/": b"", "set/=é.ROI": roi(), "__MACOSX/set/._=é.ROI": b"\0\5\26\7"}
    write_zip(imgfilter.folder / "MAC.ZIP", entries)
    clean = imgfilter("run", "measure", image, "--roi", "clean.zip").stdout
    assert imgfilter("run", "measure", image, "--roi", "MAC.ZIP").stdout == clean
    assert [(row["RoiName"], row["Area"]) for row in parse_table(clean)] == [("'=é", "48")]


def test_damaged_and_oversized_sets_are_refused(imgfilter, image):
    path = imgfilter.folder / "set.zip"

    def refusal():
        return imgfilter.refusal("run", "measure", image, "--roi", path.name, status=3)

    def with_stated_size(size):
        changed = bytearray(whole)
        struct.pack_into("<I", changed, whole.index(b"PK\1\2") + 24, size)
        return changed

    write_zip(path, {"a.roi": roi()})
    whole = path.read_bytes()
    path.write_bytes(whole[:-30])
    assert "set.zip: cannot read it as a zip" in refusal()
    path.write_bytes(with_stated_size(600 << 20))
    assert "set.zip: it holds more than the 512 MiB" in refusal()
    path.write_bytes(with_stated_size(10))
    assert "set.zip: a.roi: " in refusal()
    write_zip(path, {"a.roi": roi()[:40]})
    assert "a.roi: the ROI is cut short" in refusal()
    write_zip(path, {"notes.txt": b"text"})
    assert "holds no .roi file" in refusal()


def test_a_roi_outside_the_image_is_refused(imgfilter, image):
    (imgfilter.folder / "far.roi").write_bytes(roi(left=300))
    refusal = imgfilter.refusal("run", "measure", image, "--roi", "far.roi", status=2)
    assert "far.roi: the ROI far has no area in the image, which is 50 x 40" in refusal


@pytest.mark.parametrize(
    "picture",
    [noise((*SIZE, 3), 256).astype("u1"), noise(SIZE, 60).astype("u2"), np.full(SIZE, 0.5, "f4")],
    ids=["colour", "gray", "fractions"],
)
def test_a_picture_is_not_written_as_a_roi_set(imgfilter, picture):
    tifffile.imwrite(imgfilter.folder / "picture.tif", picture)
    refusal = imgfilter.refusal("run", "copy", "picture.tif", "out.zip", status=2)
    assert "out.zip: a RoiSet is made from labels or a mask" in refusal
    assert not (imgfilter.folder / "out.zip").exists()


@pytest.fixture
def placed(imgfilter, tmp_path):
    """Five slices of two channels, and placed.zip with an ROI on each slice's only object."""
    labels = np.zeros((5, 8, 8), np.uint8)
    for z, plane in enumerate(labels):
        plane[z : z + 2, 1:4] = z + 1
    tifffile.imwrite(tmp_path / "labels.tif", labels, imagej=True, metadata={"axes": "ZYX"})
    both = np.stack([labels, 10 * labels], axis=1)
    tifffile.imwrite(tmp_path / "in.tif", both, imagej=True, metadata={"axes": "ZCYX"})
    imgfilter("run", "copy", "labels.tif", "placed.zip")
    return ("+", "measure", "in.tif", "--roi", "placed.zip")


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("substack slices=3-5", "slices that substack has moved"),
        ("substack slices=5,4,3,2,1 + invert", "slices that substack has moved"),
        ("bin x=1 y=1 z=2", "slices that bin has moved"),
        ("substack slices=2-5 + keep as=a + use image=@a", "slices that substack has moved"),
        ("substack slices=1-3", "s4-4 belongs on a slice that the image at this step does not"),
    ],
)
def test_rois_are_not_measured_on_other_slices(imgfilter, placed, steps, cause):
    assert cause in imgfilter.refusal("run", *steps.split(), *placed, status=2)


@pytest.mark.parametrize(
    ("steps", "means"),
    [
        ("channel index=2", [10, 20, 30, 40, 50]),
        ("channel index=1 + concatenate with=@input:2", [1, 2, 3, 4, 5]),
        ("channel index=1 + z-project method=max", [1.5, 2.5, 3.5, 4.5, 5]),
        ("substack channels=1 slices=1-5,1 + select roi=placed.zip", [1, 2, 3, 4, 5]),
    ],
)
def test_rois_hold_while_their_slices_stay(imgfilter, placed, steps, means):
    table = imgfilter("run", *steps.split(), *placed).stdout
    assert [float(row["Mean"]) for row in parse_table(table)] == means
