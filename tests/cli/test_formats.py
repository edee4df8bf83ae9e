"""Files as users bring them: each is read rightly, or refused in one line."""

import csv
import hashlib
import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

EXPECTED = Path(__file__).resolve().parents[3] / "shared" / "formats" / "expected.tsv"
TYPES = {"u8": "u1", "u16": "u2", "i16": "i2", "f32": "f4"}


def expected_rows():
    if not EXPECTED.exists():
        return [pytest.param(None, id="public files")]
    with EXPECTED.open(encoding="utf-8", newline="") as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [pytest.param(row, id=row["file"]) for row in rows]


def noise(shape, dtype="u1", top=256):
    return np.random.default_rng(1).integers(0, top, shape).astype(dtype)


def copy(imgfilter, path):
    """The samples that imgfilter reads, as (slices, rows, columns, samples)."""
    assert imgfilter("run", "copy", path, "out.tif").stderr == ""
    with tifffile.TiffFile(imgfilter.folder / "out.tif") as tiff:
        return np.stack([np.atleast_3d(page.asarray()) for page in tiff.pages])


def assert_copies_as(imgfilter, path, expected):
    read = copy(imgfilter, path)
    assert read.dtype == expected.dtype
    np.testing.assert_array_equal(read.squeeze(), expected)


def assert_refused(imgfilter, path, cause=""):
    old = imgfilter.folder / "out.tif"
    old.write_text("untouched")
    before = set(imgfilter.folder.iterdir())
    line = imgfilter.refusal("run", "copy", path, old, status=3)
    assert Path(path).name in line
    assert cause in line
    assert old.read_text() == "untouched"
    assert set(imgfilter.folder.iterdir()) == before


@pytest.mark.parametrize("row", expected_rows())
def test_public_file(imgfilter, shared, row):
    path = shared / "formats" / row["file"]
    if row["verdict"] == "refuse":
        assert_refused(imgfilter, path)
        return
    read = copy(imgfilter, path)
    assert read.shape == tuple(int(row[key]) for key in ("slices", "height", "width", "channels"))
    assert read.dtype == TYPES[row["type"]]
    if row["sha256"] == "-":
        means = row["note"].split("within 20 of ")[1].split(". ")[0].split(",")
        np.testing.assert_allclose(read.mean(axis=(0, 1, 2)), np.array(means, float), atol=20)
    else:
        assert hashlib.sha256(read.tobytes()).hexdigest() == row["sha256"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html><title>404</title>", "web page"),
        (b"RIFF\x1a\0\0\0WEBPVP8L", "WebP"),
        (b"\0\0\0\x18ftypheic\0\0\0\0", "HEIC"),
        (b"\x89PNG\n\x1a\n\0\0\0\rIHDR", "signature is damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\4CgBI", "Apple"),
        (b"\xff\xd8\xff\xf7\0\x0b", "JPEG-LS"),
        (b"hello", "not a PNG, JPEG or TIFF"),
        (b"II*\0\xff\xff\0\0", "truncated"),
    ],
)
def test_what_is_no_image_is_named(imgfilter, tmp_path, content, cause):
    (tmp_path / "in.png").write_bytes(content)
    assert_refused(imgfilter, "in.png", cause)


def test_a_folder_a_missing_file_and_an_endless_device_are_refused(imgfilter, tmp_path):
    (tmp_path / "folder.png").mkdir()
    assert_refused(imgfilter, "folder.png", "is a folder")
    assert_refused(imgfilter, "missing.png", "No such file")
    assert_refused(imgfilter, "/dev/zero", "not a PNG")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["in.jpg", "in.png"])
def test_exif_orientation_is_applied_and_reset(imgfilter, tmp_path, name, orientation):
    exif = Image.Exif()
    exif.update({274: orientation, 271: "Maker"})
    Image.fromarray(noise((20, 33, 3))).save(tmp_path / name, exif=exif)
    stored = np.asarray(Image.open(tmp_path / name))
    mirrored = stored[:, ::-1] if orientation in (2, 4, 5, 7) else stored
    quarter_turns = {3: 2, 4: 2, 5: 1, 6: 3, 7: 3, 8: 1}.get(orientation, 0)
    assert_copies_as(imgfilter, name, np.rot90(mirrored, quarter_turns))

    imgfilter("run", "invert", name, "out.jpg")
    assert dict(Image.open(tmp_path / "out.jpg").getexif()) == {274: 1, 271: "Maker"}
    imgfilter("run", "invert", name, "out.jpg", "--strip")
    assert not Image.open(tmp_path / "out.jpg").getexif()


def test_png_keeps_its_gamma(imgfilter, tmp_path):
    Image.fromarray(noise((5, 6, 3))).save(tmp_path / "in.png")
    plain = (tmp_path / "in.png").read_bytes()
    gamma = b"gAMA" + struct.pack(">I", 55555)
    chunk = struct.pack(">I8sI", 4, gamma, zlib.crc32(gamma))
    (tmp_path / "in.png").write_bytes(plain[:33] + chunk + plain[33:])
    imgfilter("run", "invert", "in.png", "out.png")
    assert Image.open(tmp_path / "out.png").info["gamma"] == 0.55555


@pytest.mark.parametrize("mode", ["L", "P"])
def test_damaged_transparency_is_refused(imgfilter, tmp_path, mode):
    Image.fromarray(noise((5, 6))).convert(mode).save(tmp_path / "in.png", transparency=2)
    content = bytearray((tmp_path / "in.png").read_bytes())
    content[content.index(b"tRNS") + 5] ^= 1
    (tmp_path / "in.png").write_bytes(content)
    assert_refused(imgfilter, "in.png", "tRNS")


@pytest.mark.parametrize("name", ["in.jpg", "in.tif"])
def test_cmyk_becomes_rgb(imgfilter, tmp_path, name):
    Image.frombytes("CMYK", (300, 9), noise((9, 300, 4)).tobytes()).save(tmp_path / name)
    light = 255.0 - np.asarray(Image.open(tmp_path / name))
    assert_copies_as(imgfilter, name, np.rint(light[..., :3] * light[..., 3:] / 255).astype("u1"))


@pytest.mark.parametrize(
    ("mode", "compression", "read_as"),
    [
        ("1", "raw", "L"),
        ("1", "group4", "L"),
        ("P", "tiff_lzw", "RGB"),
        ("PA", "raw", "RGBA"),
        ("LA", "packbits", "LA"),
        ("RGB", "jpeg", "RGB"),
        ("YCbCr", "jpeg", "RGB"),
        ("YCbCr", "tiff_lzw", "RGB"),
    ],
)
def test_tiff_colour_models(imgfilter, tmp_path, mode, compression, read_as):
    picture = Image.fromarray(noise((37, 301, 3)))
    picture = picture.convert(mode.rstrip("A")).convert(mode)
    picture.save(tmp_path / "in.tif", compression=compression)
    expected = Image.open(tmp_path / "in.tif").convert(read_as)
    assert_copies_as(imgfilter, "in.tif", np.asarray(expected))


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize(
    ("stored", "held"),
    [("i1", "i2"), ("i2", "i2"), *((wide, "f4") for wide in ("u4", "i4", "u8", "i8", "f2", "f8"))],
)
def test_tiff_sample_types(imgfilter, tmp_path, stored, held, compression, order):
    lowest = 0 if stored.startswith("u") else -30000
    samples = ((noise((9, 300), "f8", 60000) + lowest) / 7).astype(stored.replace("u", "i"))
    samples = samples.astype(stored)
    tifffile.imwrite(tmp_path / "in.tif", samples, byteorder=order, compression=compression)
    assert_copies_as(imgfilter, "in.tif", samples.astype(held))


def test_12_bit_tiff_is_not_stretched(imgfilter, tmp_path):
    samples = noise((5, 300), "u2", 4096)
    bits = np.unpackbits(samples.astype(">u2").view("u1").reshape(-1, 2), axis=1)[:, 4:]
    tifffile.imwrite(tmp_path / "in.tif", np.packbits(bits).reshape(5, -1), metadata=None)
    with tifffile.TiffFile(tmp_path / "in.tif", mode="r+b") as tiff:
        tiff.pages[0].tags["BitsPerSample"].overwrite(12)
        tiff.pages[0].tags["ImageWidth"].overwrite(300)
    assert_copies_as(imgfilter, "in.tif", samples)


@pytest.mark.parametrize("arrangement", ["contig", "separate"])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_samples_that_are_not_colours_are_channels(imgfilter, tmp_path, arrangement, compression):
    channels = noise((2, 5, 9, 11), "u2", 65536)
    stored = channels if arrangement == "separate" else channels.transpose(0, 2, 3, 1)
    options = {"photometric": "minisblack", "planarconfig": arrangement, "compression": compression}
    tifffile.imwrite(tmp_path / "in.tif", stored, **options)
    assert_copies_as(imgfilter, "in.tif", channels.reshape(10, 9, 11))
    assert tifffile.imread(tmp_path / "out.tif").shape == channels.shape


@pytest.mark.parametrize("kind", [1, 2])
def test_tiff_alpha_stays_premultiplied_or_not(imgfilter, tmp_path, kind):
    tifffile.imwrite(tmp_path / "in.tif", noise((9, 11, 4)), photometric="rgb", extrasamples=[kind])
    assert_copies_as(imgfilter, "in.tif", noise((9, 11, 4)))
    with tifffile.TiffFile(tmp_path / "out.tif") as tiff:
        assert tiff.pages[0].extrasamples == (kind,)


def test_a_raw_photograph_is_not_taken_for_its_preview(imgfilter, tmp_path):
    with tifffile.TiffWriter(tmp_path / "in.dng") as tiff:
        tiff.write(noise((4, 6, 3)), subfiletype=1, subifds=1)
        tiff.write(noise((40, 60), "u2"))
    assert_refused(imgfilter, "in.dng", "raw")


@pytest.mark.parametrize(
    ("samples", "photometric", "cause"),
    [
        (noise((9, 11), "c8"), "minisblack", "complex numbers"),
        (noise((9, 11, 4), "f4"), "separated", "32-bit float CMYK"),
        (noise((9, 11)), "cfa", "camera raw"),
    ],
)
def test_samples_that_we_do_not_read_are_named(imgfilter, tmp_path, samples, photometric, cause):
    tifffile.imwrite(tmp_path / "in.tif", samples, photometric=photometric)
    assert_refused(imgfilter, "in.tif", cause)


def test_pages_that_differ_are_refused(imgfilter, tmp_path):
    with tifffile.TiffWriter(tmp_path / "in.tif") as tiff:
        tiff.write(noise((9, 11)))
        tiff.write(noise((9, 11), "u2"))
    assert_refused(imgfilter, "in.tif", "differ in type")


@pytest.mark.parametrize(
    ("mode", "compression"), [("RGB", "jpeg"), ("1", "group4"), ("L", "tiff_adobe_deflate")]
)
def test_a_tiff_strip_that_ends_early_is_refused(imgfilter, tmp_path, mode, compression):
    stream = io.BytesIO()
    Image.fromarray(noise((64, 64, 3))).convert(mode).save(stream, "TIFF", compression=compression)
    stream.seek(0)
    with tifffile.TiffFile(stream) as tiff:
        sizes = tiff.pages[0].tags["StripByteCounts"]
        sizes.overwrite(sizes.value[0] // 2)
    (tmp_path / "in.tif").write_bytes(stream.getvalue())
    assert_refused(imgfilter, "in.tif", "damaged")


YCBCR = {"subsampling": (1, 1), "compression": "zlib"}


@pytest.mark.parametrize(
    ("shape", "options", "tag", "cause"),
    [
        ((9, 11), {"colormap": noise((3, 256), "u2", 65536)}, "ColorMap", "palette is lost"),
        ((9, 11, 3), {"photometric": "ycbcr", **YCBCR}, "ReferenceBlackWhite", "ReferenceBlack"),
    ],
)
def test_a_tiff_cut_within_its_colours_is_refused(imgfilter, tmp_path, shape, options, tag, cause):
    path = tmp_path / "in.tif"
    tifffile.imwrite(path, noise(shape), byteorder="<", **options)
    with tifffile.TiffFile(path) as tiff:
        entry = tiff.pages[0].tags[tag]
    # The tag's value moves to the end of the file, wherever the writer put it.
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, entry.offset + 8, len(content))
    content += content[entry.valueoffset :][: entry.valuebytecount]
    path.write_bytes(content)
    assert copy(imgfilter, path).shape == (1, 9, 11, 3)

    path.write_bytes(content[:-1])
    assert_refused(imgfilter, path, cause)


@pytest.mark.parametrize("tag", ["PhotometricInterpretation", "Predictor"])
def test_a_damaged_tag_that_the_pixels_need_is_refused(imgfilter, tmp_path, tag):
    options = {"photometric": "miniswhite", "compression": "zlib", "predictor": True}
    tifffile.imwrite(tmp_path / "in.tif", noise((9, 11)), **options)
    with tifffile.TiffFile(tmp_path / "in.tif", mode="r+b") as tiff:
        tiff.pages[0].tags[tag].overwrite((2, 2))
    assert_refused(imgfilter, "in.tif", tag)
