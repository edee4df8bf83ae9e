"""OME-TIFF: every plane in its place, in one file or several, read and written."""

import struct
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from csv_tables import parse_table
from planes import hyperstack, planes_of, save_pages

SIZES = {"SizeX": 4, "SizeY": 2, "SizeC": 2, "SizeZ": 3, "SizeT": 4}
ONE_PLANE = {"SizeC": 1, "SizeZ": 1, "SizeT": 1}


def image(content="", name="cells", **pixels):
    attributes = {"DimensionOrder": "XYCZT"} | SIZES | pixels
    text = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    return f'<Image Name="{name}"><Pixels {text}>{content}</Pixels></Image>'


def ome(content, uuid=""):
    uuid = uuid and f' UUID="urn:uuid:{uuid}"'
    return f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"{uuid}>{content}</OME>'


def tiff_data(file=None, uuid="", **attributes):
    text = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    uuid = uuid and f"urn:uuid:{uuid}"
    inside = f'<UUID FileName="{file}">{uuid}</UUID>' if file else ""
    return f"<TiffData {text}>{inside}</TiffData>"


@pytest.mark.parametrize("order", ["CZT", "CTZ", "ZCT", "ZTC", "TCZ", "TZC"])
@pytest.mark.parametrize("content", ["", tiff_data(), tiff_data(IFD=0, PlaneCount=24)])
def test_every_dimension_order(imgfilter, tmp_path, order, content):
    stored = hyperstack().transpose(*("TZC".index(axis) for axis in reversed(order)), 3, 4)
    save_pages(tmp_path / "in.tif", stored, ome(image(content, DimensionOrder="XY" + order)))
    np.testing.assert_array_equal(planes_of(imgfilter, "in.tif"), hyperstack())


def test_tiff_data_overrides_the_order(imgfilter, tmp_path):
    places = np.random.default_rng(1).permutation(list(np.ndindex(4, 3, 2)))
    data = [tiff_data(IFD=i, FirstT=t, FirstZ=z, FirstC=c) for i, (t, z, c) in enumerate(places)]
    stored = hyperstack()[tuple(places.T)]
    save_pages(tmp_path / "in.tif", stored, ome(image("".join(reversed(data)))))
    np.testing.assert_array_equal(planes_of(imgfilter, "in.tif"), hyperstack())


def test_colour_pages_count_as_one_channel(imgfilter, tmp_path):
    colour = np.arange(2 * 3 * 5 * 6 * 3, dtype="u2").reshape(3, 2, 5, 6, 3)
    tifffile.imwrite(tmp_path / "in.ome.tif", colour, photometric="rgb", metadata={"axes": "ZTYXS"})
    imgfilter("run", "copy", "in.ome.tif", "out.ome.tif")
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "out.ome.tif"), colour.swapaxes(0, 1))


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (ome(image(SizeT=5)), "calls for 30, and there are 24"),
        (ome(image(tiff_data(), SizeT=300_000_000)), "planes are missing"),
        (ome(image(tiff_data(IFD=0, PlaneCount=23))), "calls for 24, and there are 23"),
        (ome(image(tiff_data(IFD=1, PlaneCount=24))), "planes are missing"),
        (ome(image(tiff_data() + tiff_data(IFD=3))), "two pages for one plane"),
        (ome(image(tiff_data(FirstC=2))), "FirstC outside"),
        (ome(image(SizeZ="three")), "impossible SizeC, SizeZ or SizeT"),
        (ome(image(DimensionOrder="XYCCT")), "DimensionOrder"),
        (ome(image(SizeX=8)), "of a 8x2 image, and its pixels are 4x2"),
        (ome(image())[:-20], "OME-XML, which says what its pages are, is damaged"),
    ],
    ids=range(10),
)
def test_planes_that_cannot_be_placed_are_refused(imgfilter, tmp_path, xml, cause):
    save_pages(tmp_path / "in.tif", hyperstack(), xml)
    assert cause in imgfilter.refusal("run", "copy", "in.tif", "out.tif", status=3)


@pytest.mark.parametrize("has_tiff_data", [False, True])
def test_several_images_are_kept_apart(imgfilter, tmp_path, has_tiff_data):
    data = [tiff_data(IFD=24 * i, PlaneCount=24) if has_tiff_data else "" for i in range(2)]
    xml = ome(image(data[0], "A1", PhysicalSizeX=1) + image(data[1], "B&amp;2", PhysicalSizeX=2))
    save_pages(tmp_path / "in.tif", np.stack([hyperstack(), hyperstack() + 5000]), xml)

    assert "--series" in imgfilter.refusal("run", "copy", "in.tif", "out.tif", status=3)
    line = imgfilter.refusal("run", "copy", "in.tif", "out.tif", "--series=3", status=3)
    assert "no series 3" in line
    np.testing.assert_array_equal(planes_of(imgfilter, "in.tif", "--series=2"), hyperstack() + 5000)

    listed = imgfilter.json("info", "in.tif")["all_series"]
    assert [(s["series_name"], s["pixel_width"]) for s in listed] == [("A1", 1), ("B&2", 2)]
    assert "series 2, 'B&2': 4 x 2" in imgfilter("info", "in.tif").stdout


def save_set(folder, master="0.ome.tif", second_name="1.ome.tif"):
    """One image with a file for each channel. Only `master` has the XML."""
    data = [
        tiff_data(name, f"id{c}", FirstC=c, PlaneCount=12)
        for c, name in enumerate(["0.ome.tif", second_name])
    ]
    content = image("".join(data), DimensionOrder="XYZTC", PhysicalSizeX=0.325)
    pointer = f'<BinaryOnly MetadataFile="{master}"/>'
    if master.endswith(".ome"):
        (folder / master).write_text(ome(content))
    for c in range(2):
        name = f"{c}.ome.tif"
        xml = ome(content if name == master else pointer, f"id{c}")
        save_pages(folder / name, hyperstack()[:, :, c], xml)


@pytest.mark.parametrize("master", ["0.ome.tif", "1.ome.tif", "set.companion.ome"])
def test_any_file_of_a_set_gives_the_whole_image(imgfilter, tmp_path, master):
    (tmp_path / "set").mkdir()
    save_set(tmp_path / "set", master)
    for name in ("set/0.ome.tif", "set/1.ome.tif"):
        np.testing.assert_array_equal(planes_of(imgfilter, name, "-q"), hyperstack())
    done = imgfilter("info", "set/1.ome.tif")
    assert "pixels of 0.325 x 0.325 µm" in done.stdout
    assert "starts in set/0.ome.tif" in done.stderr
    others = imgfilter.json("info", "set/1.ome.tif")["other_files"]
    assert set(others) == {"set/0.ome.tif", f"set/{master}"} - {"set/1.ome.tif"}


def test_a_sequence_does_not_repeat_a_set(imgfilter, tmp_path):
    save_set(tmp_path)
    words = ("run", "measure", ".", "--sequence")
    assert "0.ome.tif already gives all of its image" in imgfilter(*words, status=2).stderr
    assert len(parse_table(imgfilter(*words, "--include=0.*").stdout)) == 24


def test_a_set_may_have_more_files_than_stay_open(imgfilter, tmp_path):
    places = list(np.ndindex(4, 3, 2))
    data = [
        tiff_data(f"{i}.tif", FirstT=t, FirstZ=z, FirstC=c) for i, (t, z, c) in enumerate(places)
    ]
    for i, place in enumerate(places):
        save_pages(tmp_path / f"{i}.tif", hyperstack()[place], ome(image("".join(data))))
    np.testing.assert_array_equal(planes_of(imgfilter, "0.tif"), hyperstack())


def test_a_set_with_a_missing_foreign_or_distant_file_is_refused(imgfilter, tmp_path):
    def refusal():
        return imgfilter.refusal("run", "copy", "0.ome.tif", "out.tif", status=3)

    save_set(tmp_path)
    with (tmp_path / "0.ome.tif").open() as stream:
        assert "standard input" in imgfilter.refusal("info", "-", stdin=stream, status=3)
    save_pages(tmp_path / "1.ome.tif", hyperstack()[:, :, 1], ome(image(), "other"))
    assert "1.ome.tif: it belongs to another set" in refusal()
    save_pages(tmp_path / "1.ome.tif", hyperstack()[:, :, 1].astype("u1"), "")
    assert "1.ome.tif: its pages are not a stack" in refusal()
    (tmp_path / "1.ome.tif").unlink()
    assert "planes are in 1.ome.tif: cannot read" in refusal()
    save_set(tmp_path, second_name=tmp_path / "1.ome.tif")
    assert "only files in the same folder" in refusal()


@pytest.mark.parametrize("uuid", ["", "id"])
def test_a_renamed_file_reads_its_own_pages(imgfilter, tmp_path, uuid):
    xml = ome(image(tiff_data("old.tif", uuid, PlaneCount=24)), uuid)
    save_pages(tmp_path / "old.tif", hyperstack() * 0, xml)
    save_pages(tmp_path / "new.tif", hyperstack(), xml)
    np.testing.assert_array_equal(planes_of(imgfilter, "new.tif"), hyperstack())


def test_a_file_for_each_position_gives_only_its_own(imgfilter, tmp_path):
    content = "".join(image(tiff_data(f"{i}.tif", f"id{i}", PlaneCount=24)) for i in range(3))
    save_pages(tmp_path / "1.tif", hyperstack(), ome(content, "id1"))
    np.testing.assert_array_equal(planes_of(imgfilter, "1.tif"), hyperstack())


@pytest.mark.parametrize(
    ("units", "expected"),
    [
        (("nm", "&#181;m", "mm"), ("nm", 2, 3000, 4e6)),
        (("&#xC5;", "&#197;", "nm"), ("Å", 2, 3, 40)),
        (("μm", "nm", "µm"), ("µm", 2, 0.003, 4)),
    ],
)
def test_sizes_share_one_unit(imgfilter, tmp_path, units, expected):
    sizes = {"TimeIncrement": 250, "TimeIncrementUnit": "ms"}
    for axis, size, unit in zip("XYZ", (2, 3, 4), units, strict=True):
        sizes |= {f"PhysicalSize{axis}": size, f"PhysicalSize{axis}Unit": unit}
    save_pages(tmp_path / "in.tif", hyperstack()[0, 0, 0], ome(image(**ONE_PLANE, **sizes)))
    info = imgfilter.json("info", "in.tif")
    assert (
        info["unit"],
        info["pixel_width"],
        info["pixel_height"],
        info["pixel_depth"],
    ) == expected
    assert info["y_unit"] == info["z_unit"] == info["unit"]
    assert (info["dialect"], info["frame_interval"], info["time_unit"]) == ("OME", 250, "ms")


def test_a_resized_copy_does_not_keep_the_pixel_size(imgfilter, tmp_path):
    xml = ome(image(**ONE_PLANE, SizeX=400, PhysicalSizeX=2))
    save_pages(tmp_path / "in.tif", hyperstack()[0, 0, 0], xml)
    assert imgfilter.json("info", "in.tif")["unit"] is None
    assert "pixel size is not read" in imgfilter("info", "in.tif").stderr


@pytest.mark.parametrize(
    ("dtype", "compression"), [("u1", "none"), ("u2", "fast"), ("i2", "none"), ("f4", "none")]
)
def test_tifffile_reads_what_we_write(imgfilter, tmp_path, dtype, compression):
    stack = (hyperstack() - 100).astype(dtype)
    metadata = {"axes": "TZCYX", "unit": "micron", "spacing": 2.5, "finterval": 3, "tunit": "min"}
    tifffile.imwrite(tmp_path / "in.tif", stack, imagej=True, resolution=(4, 8), metadata=metadata)
    done = imgfilter("run", "copy", "in.tif", "out.OME.tiff", "--compression", compression)
    assert done.stderr == ""
    with tifffile.TiffFile(tmp_path / "out.OME.tiff") as tiff:
        assert (tiff.series[0].kind, tiff.series[0].axes, len(tiff.pages)) == ("ome", "TZCYX", 24)
        np.testing.assert_array_equal(tiff.asarray(), stack)
        pixels = ElementTree.fromstring(tiff.ome_metadata).find(".//{*}Pixels").attrib
    assert np.dtype(pixels["Type"].replace("float", "float32")) == dtype
    keys = ["PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ", "TimeIncrement"]
    written = [f"{pixels[key]} {pixels[key + 'Unit']}" for key in keys]
    assert written == ["0.25 µm", "0.125 µm", "2.5 µm", "3 min"]
    np.testing.assert_array_equal(planes_of(imgfilter, "out.OME.tiff"), stack)


def test_writing_says_what_ome_cannot_hold(imgfilter, tmp_path):
    metadata = {"unit": "furlong", "cf": 0, "c0": 1, "c1": 2}
    tifffile.imwrite(tmp_path / "in.tif", hyperstack()[0, 0, 0], imagej=True, metadata=metadata)
    notices = imgfilter("run", "copy", "in.tif", "out.ome.tif").stderr
    assert "'furlong'" in notices
    assert "intensity calibration" in notices


@pytest.mark.parametrize(("name", "version"), [("out.tif", 42), ("out.ome.tif", 43)])
def test_a_stack_past_4_gb_is_a_big_tiff_or_gets_a_notice(imgfilter, tmp_path, name, version):
    """The input is a hole, and the output a pipe that is closed after the header."""
    tifffile.memmap(tmp_path / "in.tif", shape=(2100, 1024, 1024), dtype="u2", truncate=True)
    (tmp_path / name).symlink_to("/dev/stdout")
    command = [imgfilter.path, "run", "copy", "in.tif", name, "--device=cpu"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, env=imgfilter.env, **pipes) as process:
        assert struct.unpack("<2sH", process.stdout.read(4)) == (b"II", version)
        process.stdout.close()
        assert (b"only the first of its 2100 slices" in process.stderr.read()) == (version == 42)
