"""What a file's samples mean: palettes, lookup tables, calibrations, alpha, and what EXIF shows."""

import struct
import zlib

import numpy as np
import pytest
import tifffile
from csv_tables import numbers_in
from PIL import Image, ImageCms

STEPS = np.arange(256)
RAMPS = {
    "gray": np.stack([STEPS] * 3, 1),
    "inverted": np.stack([255 - STEPS] * 3, 1),
    "green": np.stack([0 * STEPS, STEPS, 0 * STEPS], 1),
    "orange": np.stack([STEPS, STEPS * 165 // 255, 0 * STEPS], 1),
}
LABEL_COLOURS = np.array([[0, 0, 0], [128, 0, 0], [0, 128, 0]])
PALETTE_FILES = ["in.png", "interlaced.png", "in.tif"]


def objects(first=1, second=2):
    """Two squares, of 9 and of 16 pixels, among 160."""
    pixels = np.zeros((10, 16), "u1")
    pixels[1:4, 1:4] = first
    pixels[5:9, 9:13] = second
    return pixels


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def save_with_palette(path, indices, palette, alphas=b""):
    if path.suffix == ".tif":
        colormap = np.zeros((3, 256), "u2")
        colormap[:, : len(palette)] = palette.T * 257
        tifffile.imwrite(path, indices, colormap=colormap, metadata=None)
        return
    interlaced = path.stem == "interlaced"
    adam7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
    passes = [*adam7, (0, 1, 1, 2)] if interlaced else [(0, 0, 1, 1)]
    rows = b"".join(
        b"\0" + row.tobytes() for x, y, dx, dy in passes for row in indices[y::dy, x::dx]
    )
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + png_chunk(b"IHDR", struct.pack(">II5B", *indices.shape[::-1], 8, 3, 0, 0, interlaced))
        + png_chunk(b"PLTE", palette.astype("u1").tobytes())
        + (png_chunk(b"tRNS", alphas) if alphas else b"")
        + png_chunk(b"IDAT", zlib.compress(rows))
        + png_chunk(b"IEND", b"")
    )


def samples(imgfilter, *words):
    imgfilter("run", *words, "out.tif")
    return tifffile.imread(imgfilter.folder / "out.tif")


def column(imgfilter, name, command):
    table = imgfilter("run", *command.split(), "-", "--format", "csv").stdout
    return numbers_in(table, name)


def looks(path):
    return np.asarray(Image.open(path).convert("RGB"))


@pytest.mark.parametrize("name", PALETTE_FILES)
@pytest.mark.parametrize("ramp", RAMPS)
def test_a_ramp_is_a_lookup_table(imgfilter, tmp_path, ramp, name):
    stored = objects(200, 255)
    save_with_palette(tmp_path / name, stored, RAMPS[ramp])
    assert column(imgfilter, "Mean", f"measure {name}") == [pytest.approx(stored.mean())]

    imgfilter("run", "copy", name, "out.png")
    np.testing.assert_array_equal(Image.open(tmp_path / "out.png"), stored)
    np.testing.assert_array_equal(looks(tmp_path / "out.png"), RAMPS[ramp][stored])
    imgfilter("run", "copy", name, "out.jpg", "--quality", 100)
    np.testing.assert_allclose(looks(tmp_path / "out.jpg"), RAMPS[ramp][stored], atol=4)


@pytest.mark.parametrize("name", PALETTE_FILES)
def test_a_palette_of_grays_is_gray(imgfilter, tmp_path, name):
    levels = np.array([255, 10, 90])
    save_with_palette(tmp_path / name, objects(), np.stack([levels] * 3, 1))
    np.testing.assert_array_equal(samples(imgfilter, "copy", name), levels[objects()])
    indices = samples(imgfilter, "--palette", "indices", "copy", name)
    np.testing.assert_array_equal(indices, objects())


@pytest.mark.parametrize("name", PALETTE_FILES[:2])
def test_a_ramp_keeps_its_transparency(imgfilter, tmp_path, name):
    save_with_palette(tmp_path / name, objects(200, 255), RAMPS["green"], alphas=b"\0")
    imgfilter("run", "copy", name, "out.png")
    expected = np.dstack([RAMPS["green"][objects(200, 255)], objects(255, 255)])
    np.testing.assert_array_equal(Image.open(tmp_path / "out.png"), expected)


@pytest.mark.parametrize("name", PALETTE_FILES)
def test_any_other_palette_is_measured_only_once_it_is_explained(imgfilter, tmp_path, name):
    save_with_palette(tmp_path / name, objects(), LABEL_COLOURS)
    np.testing.assert_array_equal(samples(imgfilter, "copy", name), LABEL_COLOURS[objects()])
    for chain in ("measure", "threshold + particles", "convert type=gray8 + threshold + measure"):
        refusal = imgfilter.refusal("run", *chain.split(), name, "out.csv", status=2)
        assert "--palette indices" in refusal or "option 'palette', which is indices" in refusal

    assert column(imgfilter, "Max", f"--palette colors measure {name}") == [43]
    assert column(imgfilter, "Max", f"--palette indices measure {name}") == [2]


@pytest.mark.parametrize("palette", [LABEL_COLOURS, np.array([[9] * 3, [0] * 3, [0] * 3])])
def test_a_selection_takes_a_palettes_indices_unless_it_is_gray(imgfilter, tmp_path, palette):
    Image.fromarray(objects()).save(tmp_path / "in.png")
    is_gray = palette is not LABEL_COLOURS
    save_with_palette(tmp_path / "roi.png", objects(), palette if is_gray else palette[::-1])
    assert column(imgfilter, "Area", "--roi roi.png measure in.png") == [135 if is_gray else 25]


@pytest.mark.parametrize("name", PALETTE_FILES)
def test_one_chain_takes_a_palette_as_labels_and_as_a_picture(imgfilter, tmp_path, name):
    Image.fromarray(objects()).save(tmp_path / "gray.png")
    save_with_palette(tmp_path / name, objects(), LABEL_COLOURS)
    chain = f"regions labels={name} + save to=areas.csv + use image={name} gray.png"
    np.testing.assert_array_equal(samples(imgfilter, *chain.split()), LABEL_COLOURS[objects()])
    assert numbers_in((tmp_path / "areas.csv").read_text(), "Area") == [9, 16]


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_min_is_white_keeps_its_values_and_its_look(imgfilter, tmp_path, dtype):
    stored = objects(200, 200).astype(dtype)
    tifffile.imwrite(tmp_path / "in.tif", stored, photometric="miniswhite")
    np.testing.assert_array_equal(samples(imgfilter, "--strip", "copy", "in.tif"), stored)
    (tmp_path / "out.tif").rename(tmp_path / "copy.tif")
    assert column(imgfilter, "Area", "threshold method=mean dark=false + particles copy.tif") == [
        9,
        16,
    ]


def test_a_16_bit_png_says_that_it_loses_an_inverting_table(imgfilter, tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", objects().astype("u2"), photometric="miniswhite")
    assert "negative" in imgfilter("run", "copy", "in.tif", "out.png").stderr


def test_a_channel_keeps_its_own_lookup_table(imgfilter, tmp_path):
    luts = [RAMPS[name].T.astype("u1") for name in ("green", "orange")]
    metadata = {"axes": "CYX", "mode": "composite", "LUTs": luts}
    stack = np.stack([objects(), objects(99, 200)])
    tifffile.imwrite(tmp_path / "in.tif", stack, imagej=True, metadata=metadata)
    imgfilter("run", "channel", "index=2", "in.tif", "out.png")
    np.testing.assert_array_equal(looks(tmp_path / "out.png"), RAMPS["orange"][stack[1]])


def test_tables_give_calibrated_values(imgfilter, tmp_path):
    description = "ImageJ=1.53t\ncf=0\nc0=100\nc1=-0.5\nvunit=HU\n"
    stored = objects(20, 60).astype("u2")
    tifffile.imwrite(tmp_path / "in.tif", stored, description=description, metadata=None)
    assert column(imgfilter, "Min", "measure in.tif") == [70]
    assert column(imgfilter, "Max", "convert type=gray32 + measure in.tif") == [100]
    assert column(imgfilter, "Mean", "threshold lower=1 + particles redirect=@input in.tif") == [
        90,
        70,
    ]


@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_deep_colour_is_measured_by_channel(imgfilter, tmp_path, dtype):
    dyes = objects(1, 1)[..., None] * np.array([100, 400, 1600], dtype)
    tifffile.imwrite(tmp_path / "in.tif", dyes, photometric="rgb")
    objects_of_blue = "channel index=3 + threshold + particles"
    for chain in ("measure", "threshold + measure", f"{objects_of_blue} redirect=@input"):
        assert "channel" in imgfilter.refusal("run", *chain.split(), "in.tif", "o.csv", status=2)
    assert column(imgfilter, "Mean", f"{objects_of_blue} redirect=@input:2 in.tif") == [400, 400]


@pytest.mark.parametrize("arrangement", ["contig", "separate"])
def test_an_unspecified_sample_is_not_alpha(imgfilter, tmp_path, arrangement):
    planes = np.stack([objects(i, 9 * i) for i in (1, 2, 3, 4)])
    stored = planes if arrangement == "separate" else planes.transpose(1, 2, 0)
    options = {"photometric": "rgb", "extrasamples": ["unspecified"], "planarconfig": arrangement}
    tifffile.imwrite(tmp_path / "in.tif", stored, **options)
    assert "left out" in imgfilter("run", "copy", "in.tif", "out.png").stderr
    np.testing.assert_array_equal(Image.open(tmp_path / "out.png"), np.dstack(planes[:3]))

    tifffile.imwrite(tmp_path / "in.tif", stored.astype("u2"), **options)
    np.testing.assert_array_equal(samples(imgfilter, "copy", "in.tif"), planes)


@pytest.mark.parametrize(("dtype", "scale"), [("u1", 1), ("u2", 257)])
def test_premultiplied_colour_is_divided_for_png(imgfilter, tmp_path, dtype, scale):
    stored = np.array([[[17, 51, 0, 51], [0, 0, 0, 0], [9, 8, 7, 255]]], dtype) * scale
    tifffile.imwrite(tmp_path / "in.tif", stored, photometric="rgb", extrasamples=["assocalpha"])
    imgfilter("run", "copy", "in.tif", "out.png")
    stored[0, 0] = np.array([85, 255, 0, 51]) * scale
    np.testing.assert_array_equal(np.atleast_3d(samples(imgfilter, "copy", "out.png")), stored)


def test_resizing_an_opaque_image_does_not_depend_on_its_alpha(imgfilter, tmp_path):
    picture = Image.fromarray(np.random.default_rng(1).integers(0, 256, (30, 41, 3), "u1"))
    picture.save(tmp_path / "rgb.png")
    picture.convert("RGBA").save(tmp_path / "rgba.png")
    for width in ("width=17", "width=60"):
        expected = samples(imgfilter, "resize", width, "rgb.png")
        np.testing.assert_array_equal(
            samples(imgfilter, "resize", width, "rgba.png")[..., :3], expected
        )


def test_code_points_survive_beside_a_profile(imgfilter, tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.new("RGB", (3, 2)).save(tmp_path / "in.png", icc_profile=profile)
    plain, code_points = (tmp_path / "in.png").read_bytes(), png_chunk(b"cICP", b"\x09\x10\0\1")
    (tmp_path / "in.png").write_bytes(plain[:33] + code_points + plain[33:])
    imgfilter("run", "invert", "in.png", "out.png")
    assert code_points in (tmp_path / "out.png").read_bytes()
    assert Image.open(tmp_path / "out.png").info["icc_profile"] == profile


@pytest.mark.parametrize(("dtype", "sample"), [("u4", 2**24 + 1), ("i4", -(2**30)), ("i8", 2**40)])
def test_integers_that_a_float_may_round_get_one_notice(imgfilter, tmp_path, dtype, sample):
    tifffile.imwrite(tmp_path / "in.tif", np.full((2, 5, 6), sample, dtype))
    assert imgfilter("run", "copy", "in.tif", "out.tif").stderr.count("round") == 1
    tifffile.imwrite(tmp_path / "in.tif", np.full((2, 5, 6), 2**24 - 1, dtype))
    assert imgfilter("run", "copy", "in.tif", "out.tif").stderr == ""


@pytest.mark.parametrize(
    ("pixels", "advice"),
    [
        (objects(), "it looks like labels, which 'regions' measures"),
        (objects().astype("i4"), "it looks like labels, which 'regions' measures"),
        (objects().astype("u2"), "if it holds labels, measure them with 'regions'"),
        (objects(1, 1), "add 'threshold lower=1'"),
        (STEPS.astype("u1").reshape(16, 16), "add 'threshold' before"),
    ],
)
def test_what_is_no_mask_gets_the_advice_that_suits_it(imgfilter, tmp_path, pixels, advice):
    tifffile.imwrite(tmp_path / "in.tif", pixels)
    line = imgfilter.refusal("run", "particles", "in.tif", "out.csv", status=2)
    assert advice in line
    assert "looks like labels" not in line or "threshold" not in line


def camera_exif():
    """EXIF with something to keep in each directory, and a secret wherever a preview can be."""
    exif = Image.Exif()
    exif.update({271: "Maker", 50341: b"secret" * 40, 700: b"secret"})
    exif[34665] = {37500: b"secret", 33434: 0.25, 37510: b"ASCII\0\0\0" + b"note " * 60}
    exif[34853] = {1: "N"}
    return exif.tobytes() + b"a secret that no tag owns"


@pytest.mark.parametrize("out", ["out.jpg", "out.png"])
def test_exif_keeps_its_tags_and_no_preview(imgfilter, tmp_path, out):
    Image.fromarray(objects()).save(tmp_path / "in.jpg", exif=camera_exif())
    imgfilter("run", "crop", "width=8", "in.jpg", out)
    assert b"secret" not in (tmp_path / out).read_bytes()
    exif = Image.open(tmp_path / out).getexif()
    assert exif[271] == "Maker"
    assert exif.get_ifd(34665) == {33434: 0.25, 37510: b"ASCII\0\0\0" + b"note " * 60}
    assert exif.get_ifd(34853) == {1: "N"}


@pytest.mark.parametrize(
    ("chain", "keeps"),
    [
        ("smooth", True),
        ("threshold + invert", False),
        ("threshold + particles", False),
        ("threshold + distance-map", False),
    ],
)
def test_masks_and_values_carry_no_exif_and_no_notes(imgfilter, tmp_path, chain, keeps):
    Image.fromarray(objects(200, 200)).save(tmp_path / "in.jpg", exif=camera_exif())
    imgfilter("run", *chain.split(), "in.jpg", "out.png")
    assert (b"Maker" in (tmp_path / "out.png").read_bytes()) == keeps

    metadata = {"Info": "Patient", "Labels": ["scan\nPatient"]}
    tifffile.imwrite(tmp_path / "in.tif", objects(200, 200), imagej=True, metadata=metadata)
    imgfilter("run", *chain.split(), "in.tif", "out.tif")
    assert ("Patient".encode("utf-16-le") in (tmp_path / "out.tif").read_bytes()) == keeps
