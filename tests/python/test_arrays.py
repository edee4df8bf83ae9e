"""Arrays on the host: strides, types, axes and calibration."""

import gc
import weakref

import numpy as np
import pytest
from conftest import assert_same, discs, noise

import imgfilter

VIEWS = {
    "transposed": lambda a: a.T,
    "reversed": lambda a: a[::-1, ::-1],
    "stepped": lambda a: a[1::2, 3::3],
    "broadcast": lambda a: np.broadcast_to(a[0], a.shape),
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "unaligned": lambda a: np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
    "field": lambda a: np.rec.fromarrays([a.astype("uint8"), a])["f1"],
}


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "float32"])
@pytest.mark.parametrize("view", VIEWS)
def test_any_strides_give_the_same_pixels(view, dtype):
    image = VIEWS[view](noise((48, 64), dtype))
    found = imgfilter.gaussian(image)
    assert_same(found, imgfilter.gaussian(np.array(image, dtype, order="C")))
    assert found.dtype == dtype
    assert found.flags.c_contiguous
    assert found.flags.writeable


@pytest.mark.parametrize("chain", ["copy", "invert", "measure", "gaussian sigma=0", "keep as=a"])
def test_input_is_neither_written_nor_shared_nor_held(chain):
    image = noise((64, 64))
    found = imgfilter.run(chain, image).image
    found += 1
    assert_same(image, noise((64, 64)))
    reference = weakref.ref(image)
    del image
    assert reference() is None


def test_result_outlives_later_calls_and_its_context():
    image = noise((64, 64), "uint8")
    rows = imgfilter.invert(image)[10:20]
    imgfilter.configure()
    imgfilter.free_memory()
    gc.collect()
    for _ in range(5):
        imgfilter.copy(image)
    assert_same(rows, 255 - image[10:20])


def test_bool_is_a_mask():
    mask = discs((40, 40), [(20, 20)]) > 0
    assert_same(imgfilter.erode(mask), imgfilter.erode(mask.astype("uint8") * 255))


@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64", "uint64"])
def test_wide_integers_are_labels(dtype):
    labels = np.zeros((20, 20), dtype)
    labels[:5, :4], labels[10:, 10:] = 3, 100_000
    image = noise((20, 20))
    _, table = imgfilter.regions(image, labels=labels, return_table=True)
    assert table["Area"].tolist() == [20, 100]
    assert table["Max"].tolist() == [image[:5, :4].max(), image[10:, 10:].max()]


@pytest.mark.parametrize(
    "image", [np.ones((8, 8)), np.ones((8, 8), "longdouble"), np.full((8, 8), 2**24 + 1)]
)
def test_type_that_would_lose_values_is_refused(image):
    with pytest.raises(ValueError, match="float32"):
        imgfilter.gaussian(image)


@pytest.mark.parametrize(
    ("image", "error", "words"),
    [
        ("in.tif", TypeError, "imgfilter.read"),
        (None, TypeError, "array of numbers"),
        (np.ones((8, 8), "complex64"), ValueError, "complex64"),
        (np.ma.masked_less(noise((8, 8)), 9000), ValueError, "mask"),
        (noise(8), ValueError, "dimensions"),
        (noise((0, 8)), ValueError, "0 long"),
        (noise((2, 2, 8, 8)), ValueError, "axes"),
        (noise((8, 8, 2)), ValueError, "'YXC' for two channels"),
    ],
)
def test_what_is_no_image_is_refused(image, error, words):
    with pytest.raises(error, match=words):
        imgfilter.gaussian(image)


def test_last_axis_of_three_is_colour_unless_axes_say_otherwise():
    image = noise((10, 12, 3), "uint8")
    assert_same(imgfilter.flip(image), image[:, ::-1])
    assert_same(imgfilter.flip(image, axes="ZYX"), image[:, :, ::-1])
    assert_same(imgfilter.channel(image, index=2), image[..., 1])


@pytest.mark.parametrize("shape", [(10, 12), (5, 10, 12)], ids=str)
def test_last_axis_of_one_is_gray(shape):
    image = noise(shape)
    assert_same(imgfilter.gaussian(image[..., None]), imgfilter.gaussian(image)[..., None])


@pytest.mark.parametrize("axes", ["TCZYX", "YXCZT", "ZXTYC"])
def test_axes_may_come_in_any_order(axes):
    image = noise([{"T": 2, "C": 3, "Z": 4, "Y": 9, "X": 7}[axis] for axis in axes])
    assert_same(imgfilter.z_project(image, method="max", axes=axes), image.max(axes.index("Z")))
    assert_same(imgfilter.channel(image, index=2, axes=axes), image.take(1, axes.index("C")))


def test_rearranged_slices_land_in_their_places():
    image = noise((3, 101, 9, 7))
    merged = imgfilter.run("keep as=a + flip + merge-channels c2=@a", image[0], axes="TYX").image
    assert_same(merged, np.stack([image[0, ..., ::-1], image[0]], 1))
    reordered = imgfilter.hyperstack(image.reshape(-1, 9, 7), channels=3, slices=101, order="zct")
    assert_same(reordered, image.swapaxes(0, 1))
    assert_same(imgfilter.channel(reordered, index=2, axes="ZCYX"), image[1])


@pytest.mark.parametrize(("size", "area"), [(0.5, 0.25), ((0.5, 4), 2), ((9, 0.5, 4), 2)])
def test_calibration_holds_for_second_arrays_too(size, area):
    image = discs((40, 40), [(20, 20)])
    options = {"pixel_size": size, "unit": "µm", "return_table": True}
    for redirect in None, image:
        _, table = imgfilter.particles(image > 0, redirect=redirect, **options)
        assert table["Area"].tolist() == [np.count_nonzero(image) * area]
        assert table["Unit"].tolist() == ["µm"]


def test_pixel_size_is_in_the_order_of_the_axes():
    mask = np.zeros((9, 9), bool)
    mask[2:4, 2:5] = True
    _, table = imgfilter.particles(mask, pixel_size=(10, 100), unit="nm", return_table=True)
    assert (table["Height"][0], table["Width"][0]) == (20, 300)


@pytest.mark.parametrize(
    "options",
    [
        {"pixel_size": 0.5},
        {"unit": "µm"},
        {"pixel_size": 0, "unit": "µm"},
        {"pixel_size": np.nan, "unit": "µm"},
        {"pixel_size": (1, 2, 3, 4), "unit": "µm"},
        {"axes": "YXZ"},
        {"device": "gpu"},
    ],
)
def test_wrong_description_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options)).split("_")[0]):
        imgfilter.measure(noise((8, 8)), **options)


def test_second_array_takes_the_inputs_axes():
    movie, other = noise((2, 3, 8, 8), seed=1), noise((2, 3, 8, 8), seed=2)

    def larger(second):
        return imgfilter.calculate(movie, op="max", with_=second, axes="TCYX")

    assert_same(larger(other), np.maximum(movie, other))
    assert_same(larger(other[0, 0]), np.maximum(movie, other[0, 0]))
    assert_same(larger(imgfilter.Image(other[:, 0], axes="TYX")), np.maximum(movie, other[:, :1]))
    with pytest.raises(ValueError, match="3 of the axes TCYX"):
        larger(other[:, 0])
