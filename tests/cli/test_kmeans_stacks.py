"""kmeans stack=true, and the colours in the table."""

import numpy as np
import pytest
import tifffile
from csv_tables import read_table
from kmeans_scenes import IMAGES, labels_of, save, scene


def movie(frames=3):
    """Each frame is brighter than the last, so it lacks some of the stack's classes."""
    return np.stack([scene(n) * 100 + 70 * n for n in range(frames)]).astype("u1")


def center_of(row):
    return [float(word.split("=")[1]) for word in row["Center"].split()]


@pytest.mark.parametrize("kind", IMAGES)
def test_a_stack_is_fitted_as_its_slices_in_one_image(imgfilter, tmp_path, kind):
    save(tmp_path / "tall.tif", IMAGES[kind])
    save(tmp_path / "stack.tif", np.stack(np.split(IMAGES[kind], 5)))
    for name in "tall", "stack":
        imgfilter("run", "kmeans", "stack=true", "restarts=2", f"{name}.tif", f"{name}-out.tif")
    tall, stack = (tifffile.imread(tmp_path / f"{name}-out.tif") for name in ("tall", "stack"))
    assert np.array_equal(stack.reshape(tall.shape), tall)


@pytest.mark.parametrize("roi", [[], ["--roi", "oval:20,9,60,41"]])
def test_centers_are_the_means_of_all_slices(imgfilter, tmp_path, roi):
    pixels = movie()
    save(tmp_path / "in.tif", pixels)
    settings = ["k=6", "distance-weight=0.3", "tolerance=0", "iterations=999", "stack=true"]
    labels = labels_of(imgfilter, *settings, *roi, "--table", "fit.csv")
    rows = read_table(tmp_path / "fit.csv")
    _, y, x = (np.indices(labels.shape) + 0.5) / 90
    points = np.concatenate([pixels, x[..., None], y[..., None]], axis=-1)
    assert [row["Cluster"] for row in rows] == list("123456") * 3
    assert any(row["Pixels"] == "0" for row in rows)
    for row in rows:
        members = labels == int(row["Cluster"])
        assert center_of(row) == pytest.approx(points[members].mean(0), rel=1e-5)
        assert int(row["Pixels"]) == members[int(row["Slice"]) - 1].sum()
        assert row["Hex"] == "#" + (pixels[members].mean(0) + 0.5).astype("u1").tobytes().hex()
    assert np.array_equal(labels_of(imgfilter, "centers=fit.csv", *roi), labels)


def test_a_folder_shares_one_set_of_classes(imgfilter, tmp_path):
    (tmp_path / "frames").mkdir()
    for n, frame in enumerate(movie()):
        save(tmp_path / f"frames/t{n}.tif", frame)
    save(tmp_path / "in.tif", movie())
    labels = labels_of(imgfilter, "stack=true", "--sequence", source="frames")
    assert np.array_equal(labels, labels_of(imgfilter, "stack=true"))


def test_pixels_that_do_not_count_stay_out_of_the_fit(imgfilter, tmp_path):
    pixels = np.array([[[1, 90, np.nan, 11]], [[3, 5, 13, np.inf]], [[7, 7, 7, 7]]], "f4")
    tifffile.imwrite(tmp_path / "in.tif", pixels, photometric="minisblack")
    mask = np.array([[[1, 0, 1, 1]], [[1, 0, 1, 1]], [[0, 0, 0, 0]]], "u1")
    tifffile.imwrite(tmp_path / "mask.tif", mask, photometric="minisblack")
    chain = "use image=mask.tif + keep as=m + use image=@input + select roi=@m + kmeans stack=true"
    imgfilter("run", *chain.split(), "k=2", "in.tif", "out.tif")
    expected = [[[2, 90, np.nan, 12]], [[2, 5, 12, np.inf]], [[7, 7, 7, 7]]]
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "out.tif"), expected)


def thin_stack():
    """Its rows count as 64 pixels each, so that the fit has room for two of the three slices."""
    return np.array([0, 30, 240], "u1").repeat(1 << 18).reshape(3, -1, 2)


def test_every_slice_weighs_the_same_in_a_sample(imgfilter, tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", thin_stack(), imagej=True, metadata={"axes": "ZYX"})
    imgfilter("run", "kmeans", "k=1", "restarts=1", "stack=true", "in.tif", "fit.csv")
    rows = read_table(tmp_path / "fit.csv")
    assert [(row["Pixels"], row["Gray"]) for row in rows] == [
        ("262144", gray) for gray in ("0", "30", "240")
    ]
    (center,) = center_of(rows[0])
    assert center != 90 and center == pytest.approx(90, abs=1)


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("settings", ["k=9", "space=lab distance-weight=0.2 --roi=oval:9,9,70,40"])
@pytest.mark.parametrize("make", [movie, thin_stack])
def test_a_gpu_fits_a_stack_alike(imgfilter, tmp_path, make, settings):
    pixels = make()
    axes = "ZYXS"[: pixels.ndim]
    tifffile.imwrite(tmp_path / "in.tif", pixels, imagej=True, metadata={"axes": axes})
    words = ["run", "kmeans", "stack=true", *settings.split()[: pixels.ndim - 1], "in.tif"]
    for device in "cpu", "cuda":
        imgfilter(*words, f"{device}.tif", "--table", f"{device}.csv", "--device", device)
    for kind in "tif", "csv":
        assert (tmp_path / f"cpu.{kind}").read_bytes() == (tmp_path / f"cuda.{kind}").read_bytes()


@pytest.mark.parametrize(
    ("pixels", "colors"),
    [
        (np.array([[[255, 128, 0], [1, 2, 3]]], "u1"), ["#010203", "#ff8000"]),
        (np.array([[257 * 16, 65535]], "u2"), ["#101010", "#ffffff"]),
        (np.array([[[-1, 0.2, 7], [0, 0, 0]]], "f4"), ["#000000", "#0033ff"]),
    ],
)
def test_the_table_has_each_colour_as_hex(imgfilter, tmp_path, pixels, colors):
    imgfilter("run", "kmeans", "k=2", save(tmp_path / "in.tif", pixels), "fit.csv")
    assert [row["Hex"] for row in read_table(tmp_path / "fit.csv")] == colors
