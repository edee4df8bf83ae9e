"""Channels, stacks, geometry and drawing, where ImageJ's answers in tests/imagej say nothing."""

import numpy as np
import pytest
import tifffile
from csv_tables import parse_table
from imagej_tiffs import write
from PIL import Image
from planes import hyperstack

NOISE = np.random.default_rng(0).integers(0, 4000, (3, 24, 32), np.uint16)
MICRONS = {"resolution": (2, 2), "unit": "um", "spacing": 3, "finterval": 10}


def result(imgfilter, chain, source="in.tif", out="out.tif"):
    imgfilter("run", *chain.split(), source, out)
    path = imgfilter.folder / out
    return tifffile.imread(path) if out.endswith(".tif") else np.asarray(Image.open(path))


def described(imgfilter):
    """ImageJ's metadata of the last result, with the size of a pixel."""
    with tifffile.TiffFile(imgfilter.folder / "out.tif") as tiff:
        sizes = [tiff.pages[0].tags[f"{axis}Resolution"].value for axis in "XY"]
        return tiff.imagej_metadata | {"pixel": pytest.approx([b / a for a, b in sizes], 1e-5)}


@pytest.mark.parametrize(
    ("chain", "source", "cause"),
    [
        ("merge-channels c1=gray.tif", "gray", "give it another with slot="),
        ("merge-channels c2=bytes.tif", "gray", "c2= is gray8, but the image at this step is"),
        ("merge-channels c2=signed.tif", "gray", "differ in sign"),
        ("merge-channels c2=@input:1", "hyper", "has 2 channels already"),
        ("stack-to-rgb luts=red", "hyper", "one name for each channel: 2, not 1"),
        ("stack-to-rgb luts=reed", "gray", "'reed' is none of"),
        ("stack-to-rgb ranges=0,9/1", "hyper", "give MIN,MAX"),
        ("stack-to-rgb ranges=9,0", "gray", "9 is above 0"),
        ("hyperstack channels=24 slices=1 frames=1 + stack-to-rgb", "hyper", "choose up to 7"),
        ("convert type=rgb16 + color-stack space=lab", "gray", "defined for rgb8, not rgb16"),
        ("display-range min=3", "gray", "both min and max"),
        ("color-deconvolution vectors=1,2,3/2,4,6", "rgb", "too alike"),
        ("color-deconvolution vectors=0,0,0", "rgb", "too alike"),
        ("color-deconvolution stains=h-e vectors=1,2,3", "rgb", "not both"),
        ("substack slices=2-4", "hyper", "goes up to 4, but the image has channels=2 slices=3"),
        ("substack slices=3-1", "hyper", "rising ranges"),
        ("substack frames=0", "hyper", "numbers from 1"),
        ("substack frames=1,,2", "hyper", "numbers from 1"),
        ("substack frames=1-99999999999", "hyper", "numbers from 1"),
        ("hyperstack slices=5", "hyper", "makes 40 planes, but the image has 24"),
        ("concatenate with=gray.tif", "hyper", "with= has channels=1"),
        ("z-project method=max group=2", "hyper", "does not divide the 3 slices"),
        ("montage", "hyper", "both slices and frames"),
        ("bleach-correction", "gray", "only one time point"),
        (
            "threshold lower=9 + keep as=m + use image=@input + select roi=@m + bleach-correction",
            "hyper",
            "the selection is empty on slice 1",
        ),
        ("set-scale pixel-width=2", "gray", "has no unit yet"),
        ("set-scale unit=um", "gray", "give pixel-width= in um too"),
        ("particles-3d", "hyper", "measure them with 'regions-3d'"),
        ("rotate-by enlarge=true --roi 1,1,5,5", "gray", "cannot go with a selection"),
        ("scale x=0.01", "gray", "would be 0 x 0"),
        ("bin x=33", "gray", "larger than the image"),
        ("bin x=2 y=1 method=median", "gray", "always 0"),
        ("resize width=9 fit=cover", "gray", "both a width and a height"),
        ("canvas-size value=256", "bytes", "holds only 0 to 255"),
        ("fill value=40000", "signed", "holds only -32768 to 32767"),
        ("clear-outside", "gray", "give the region to keep"),
        ("paste with=rgb.tif", "bytes", "with= is rgb8"),
        ("scale-bar width=40", "gray", "the image is only 32 x 24"),
        ("scale-bar width=0.5", "gray", "less than one pixel"),
    ],
)
def test_a_refusal_names_its_cause(imgfilter, chain, source, cause):
    write(imgfilter, "gray.tif", NOISE[0])
    write(imgfilter, "signed.tif", NOISE[0].astype(np.int16))
    write(imgfilter, "bytes.tif", NOISE[0].astype(np.uint8))
    write(imgfilter, "rgb.tif", np.dstack(NOISE).astype(np.uint8), "YXS")
    write(imgfilter, "hyper.tif", hyperstack(), "TZCYX")
    assert cause in imgfilter.refusal("run", *chain.split(), f"{source}.tif", "out.tif", status=2)
    assert not (imgfilter.folder / "out.tif").exists()


def test_a_composite_keeps_each_channels_colour_and_range(imgfilter):
    write(imgfilter, "in.tif", NOISE[0])
    write(imgfilter, "other.tif", NOISE[1] // 2, **MICRONS)
    chain = "display-range min=100 max=900 + merge-channels slot=6 c2=other.tif"
    assert (result(imgfilter, chain) == [NOISE[1] // 2, NOISE[0]]).all()
    file = described(imgfilter)
    assert file["mode"] == "composite" and file["pixel"] == [0.5, 0.5]
    assert file["Ranges"] == (NOISE[1].min() // 2, NOISE[1].max() // 2, 100, 900)
    assert [list(lut[:, 255]) for lut in file["LUTs"]] == [[0, 255, 0], [255, 0, 255]]

    reopened = result(imgfilter, "substack channels=2,1 + stack-to-rgb", "out.tif", "again.tif")
    assert (reopened == result(imgfilter, chain + " + stack-to-rgb")).all()


@pytest.mark.parametrize(
    ("chain", "pixel", "spacing", "interval"),
    [
        ("bin x=2 y=1", [1, 0.5], 3, 10),
        ("scale x=2 y=4", [0.25, 0.125], 3, 10),
        ("substack slices=1-3-2 frames=4,1", [0.5, 0.5], 6, 30),
        ("substack frames=1,2,4", [0.5, 0.5], 3, None),
        ("substack slices=1 + z-project method=max group=2", [0.5, 0.5], 3, 20),
        ("set-scale pixel-height=2 pixel-depth=7", [0.5, 2], 7, 10),
        ("set-scale pixel-width=2 unit=um", [2, 2], 3, 10),
    ],
)
def test_the_calibration_follows_the_pixels(imgfilter, chain, pixel, spacing, interval):
    write(imgfilter, "in.tif", hyperstack(), "TZCYX", **MICRONS)
    result(imgfilter, chain)
    file = described(imgfilter)
    assert (file["pixel"], file.get("finterval")) == (pixel, interval)
    assert file.get("spacing") == spacing or file.get("slices", 1) == 1


@pytest.mark.parametrize("width", [32, 20])
def test_joined_images_share_a_range_that_covers_both(imgfilter, width):
    write(imgfilter, "in.tif", NOISE[0] // 4)
    write(imgfilter, "bright.tif", np.stack([NOISE[1] // 2, NOISE[2]])[..., :width], "ZYX")
    shown = result(imgfilter, "concatenate with=bright.tif + convert type=gray8")
    assert list(shown.max(axis=(1, 2))) == [64, 128, 255]


def test_joined_images_of_two_pixel_sizes_have_neither(imgfilter):
    write(imgfilter, "in.tif", NOISE[0], **MICRONS)
    write(imgfilter, "finer.tif", NOISE[1], **MICRONS | {"resolution": (4, 4)})
    for other, area in (("in.tif", "192"), ("finer.tif", "768")):
        table = imgfilter("run", "concatenate", f"with={other}", "+", "measure", "in.tif").stdout
        assert [row["Area"] for row in parse_table(table)] == [area] * 2


def first_row(imgfilter, chain):
    table = imgfilter("run", *chain.split(), "in.tif").stdout
    return parse_table(table)[0]


@pytest.mark.parametrize(("unit", "area"), [("mm", "768"), ("micron", "192")])
def test_joined_images_keep_only_a_unit_that_they_share(imgfilter, unit, area):
    write(imgfilter, "in.tif", NOISE[0], **MICRONS)
    write(imgfilter, "other.tif", NOISE[1], **MICRONS | {"unit": unit})
    assert first_row(imgfilter, "concatenate with=other.tif + measure")["Area"] == area


@pytest.mark.parametrize(
    ("scale", "pixel"),
    [
        ("unit=micron", [0.5, 0.25]),
        ("unit=micrometer", [0.5, 0.25]),
        ("unit=\u03bcm", [0.5, 0.25]),
        ("pixel-width=3 unit=mm", [3, 1.5]),
        ("pixel-width=3 unit=micron", [3, 0.25]),
        ("pixel-width=3", [3, 0.25]),
    ],
)
def test_a_pixels_height_follows_its_width_into_a_new_unit(imgfilter, scale, pixel):
    write(imgfilter, "in.tif", NOISE[0], **MICRONS | {"resolution": (2, 4)})
    result(imgfilter, f"set-scale {scale}")
    file = described(imgfilter)
    assert file["pixel"] == pixel and "yunit" not in file


def test_two_spellings_of_a_unit_are_one_unit(imgfilter):
    write(imgfilter, "in.tif", np.full((3, 4, 4), 255, np.uint8), "ZYX", zunit="micron", **MICRONS)
    assert first_row(imgfilter, "particles-3d")["Volume"] == "36"


def test_a_new_unit_changes_no_length_that_was_not_given(imgfilter):
    write(imgfilter, "in.tif", np.full((3, 4, 4), 255, np.uint8), "ZYX", **MICRONS)
    said = imgfilter.refusal("run", "set-scale", "unit=mm", "in.tif", "out.tif", status=2)
    assert "a pixel is 0.5 " in said and "give pixel-width= in mm too" in said

    scale = "set-scale pixel-width=2 unit=mm"
    result(imgfilter, scale)
    file = imgfilter.json("info", "out.tif")
    assert (file["unit"], file["pixel_depth"]) == ("mm", 3) and file["z_unit"] in ("um", "µm")
    for steps in ("particles-3d", "reslice + measure"):
        said = imgfilter.refusal("run", *steps.split(), "out.tif", "out.csv", status=2)
        assert "width is in 'mm' and its depth in" in said
    assert first_row(imgfilter, f"{scale} pixel-depth=5 + particles-3d")["Volume"] == "960"


@pytest.mark.parametrize(("mask_scale", "image_scale"), [({}, MICRONS), (MICRONS, {})])
def test_a_particles_row_is_all_in_one_unit(imgfilter, mask_scale, image_scale):
    mask = np.pad(np.full((6, 8), 255, np.uint8), ((9, 9), (12, 12)))
    write(imgfilter, "image.tif", NOISE[0], **image_scale)
    write(imgfilter, "in.tif", mask, **image_scale)
    right = first_row(imgfilter, "particles redirect=image.tif extra=all")
    write(imgfilter, "in.tif", mask, **mask_scale)
    assert first_row(imgfilter, "particles redirect=image.tif extra=all") == right
    assert float(right["Feret"]) == (5 if image_scale else 10)
    assert first_row(imgfilter, "particles redirect=image.tif summarize=true")["%Area"] == "6.25"


@pytest.mark.parametrize("side", ["top", "left"])
def test_a_scale_that_was_just_set_can_be_resliced(imgfilter, side):
    write(imgfilter, "in.tif", NOISE, "ZYX")
    result(imgfilter, f"set-scale pixel-width=2 pixel-depth=5 unit=um + reslice from={side}")
    assert described(imgfilter)["pixel"] == [2, 5]


@pytest.mark.parametrize(
    ("step", "corner"),
    [
        ("copy", ["1.5", "1", "-3"]),
        ("reslice from=top", ["1.5", "-3", "1"]),
        ("reslice from=left", ["1", "-3", "1.5"]),
        ("select roi=2,1,20,20 + reslice from=top", ["1.5", "-3", "1"]),
        ("set-scale unit=pixel", ["7", "5", "1"]),
    ],
)
def test_the_origin_follows_the_axes(imgfilter, step, corner):
    mask = np.zeros((3, 24, 32), np.uint8)
    mask[1, 5, 7] = 255
    write(imgfilter, "in.tif", mask, "ZYX", xorigin=4, yorigin=3, zorigin=2, **MICRONS)
    row = first_row(imgfilter, f"{step} + particles-3d")
    assert [row[name] for name in ("BX", "BY", "BZ")] == corner


def test_a_png_that_loses_its_colours_says_so(imgfilter):
    write(imgfilter, "in.tif", NOISE[0])
    assert "'+ stack-to-rgb'" in imgfilter("run", "lut", "name=fire", "in.tif", "out.png").stderr


def test_slice_labels_never_land_on_other_slices(imgfilter):
    write(imgfilter, "in.tif", NOISE, "ZYX", Labels=["a", "b", "c"], **MICRONS)
    result(imgfilter, "hyperstack slices=1 frames=3")
    assert described(imgfilter)["Labels"] == ["a", "b", "c"]
    result(imgfilter, "substack slices=3,1,2")
    assert "Labels" not in described(imgfilter)


MOVES = [
    "rotate-by angle=20 interpolation=bicubic enlarge=true",
    "translate x=1.5 y=-2.25 interpolation=bilinear",
    "translate x=3 y=2",
    "bin x=3",
    "canvas-size width=41 height=20",
    "clear-outside --roi 3,4,20,10",
    "paste with=@input x=5 y=-3",
    "concatenate with=@input + montage columns=2 scale=0.7",
]


@pytest.mark.parametrize("chain", MOVES)
def test_deep_colour_is_filtered_by_channel(imgfilter, chain):
    tifffile.imwrite(imgfilter.folder / "in.tif", np.dstack(NOISE), photometric="rgb")
    write(imgfilter, "green.tif", NOISE[1])
    assert (result(imgfilter, chain)[..., 1] == result(imgfilter, chain, "green.tif")).all()


@pytest.mark.parametrize("chain", [*MOVES, "bin method=sum"])
def test_signed_samples_are_their_values(imgfilter, chain):
    values = NOISE[0].astype(np.int16) - 2000
    write(imgfilter, "in.tif", values)
    write(imgfilter, "floats.tif", values.astype(np.float32))
    signed = result(imgfilter, f"{chain} + convert type=gray32")
    assert np.abs(signed - result(imgfilter, chain, "floats.tif")).max() <= 0.51


@pytest.mark.parametrize(
    "chain", ["rotate-by", "translate x=0.5 y=0 interpolation=bilinear", "bin", "scale x=0.4"]
)
def test_a_transparent_pixels_colour_never_shows(imgfilter, chain):
    picture = np.full((24, 32, 4), (255, 0, 0, 0), np.uint8)
    picture[5:16, 7:20] = (0, 200, 0, 255)
    Image.fromarray(picture).save(imgfilter.folder / "in.png")
    moved = result(imgfilter, chain, "in.png", "out.png")
    alpha = moved[..., 3]
    assert ((alpha > 0) & (alpha < 255)).any() and alpha[0, 0] == 0
    assert (moved[alpha > 0][:, :3] == (0, 200, 0)).all()


@pytest.mark.parametrize(
    ("box", "size"),
    [
        ("width=16 height=16", (12, 16)),
        ("width=100 height=6", (6, 8)),
        ("height=12", (12, 16)),
        ("width=100 height=100", (24, 32)),
    ],
)
def test_fit_inside_keeps_the_shape_and_never_enlarges(imgfilter, box, size):
    write(imgfilter, "in.tif", NOISE[0])
    stretched = result(imgfilter, f"resize width={size[1]} height={size[0]}")
    assert np.array_equal(result(imgfilter, f"resize {box} fit=inside"), stretched)


def test_fit_cover_cuts_at_the_centre(imgfilter):
    write(imgfilter, "in.tif", NOISE[0], **MICRONS)
    assert (result(imgfilter, "resize width=24 height=24 fit=cover") == NOISE[0, :, 4:28]).all()
    assert (result(imgfilter, "resize width=32 height=8 fit=cover") == NOISE[0, 8:16]).all()
    assert result(imgfilter, "resize width=48 height=48 fit=cover").shape == (48, 48)
    assert described(imgfilter)["pixel"] == [0.25, 0.25]


def test_a_scale_bar_is_labelled_with_its_length(imgfilter):
    write(imgfilter, "in.tif", np.zeros((100, 200), np.uint8), **MICRONS)

    def bar_and_label(words):
        drawn = result(imgfilter, f"scale-bar text=true position=upper-left {words}") > 0
        rows, columns = np.nonzero(drawn[7:])
        return drawn[3].sum(), drawn[7:][rows.min() : rows.max() + 1, columns.min() :]

    length, label = bar_and_label("width=40")
    assert length == 80
    assert ["".join(np.where(row, "#", ".")) for row in label[:7, :11]] == [
        "...#...###.",
        "..##..#...#",
        ".#.#..#..##",
        "#..#..#.#.#",
        "#####.##..#",
        "...#..#...#",
        "...#...###.",
    ]
    _, doubled = bar_and_label("width=40 text-height=14")
    assert np.array_equal(doubled[::2, :60:2], label[:, :30])


def test_bleaching_is_corrected_in_each_channel_by_itself(imgfilter):
    fading = np.array([[8, 8], [4, 8], [2, 1]], np.uint16)
    write(imgfilter, "in.tif", fading[..., None, None] * NOISE[:2], "TCYX")
    assert (result(imgfilter, "bleach-correction") == 8 * NOISE[:2]).all()
