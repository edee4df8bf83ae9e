"""Holds the margins in docs/dask.md to the filters."""

import re

import dask.array as da
import numpy as np
import pytest
from conftest import ROOT, noise

import imgfilter

INTEGERS = "gray8 gray16 signed rgb"
IMAGES = f"{INTEGERS} float"

# A step, its margin by the page's rule, and the images for which the page says that it is exact.
EXACT = [
    ("calculate op=multiply with=@input", 0, IMAGES),
    ("channel index=2", 0, "rgb"),
    ("color-deconvolution stains=h-e + channel index=1", 0, "rgb"),
    ("convert type=gray32", 0, IMAGES),
    ("threshold lower=50", 0, "gray8 gray16 signed float"),
    ("formula value=sqrt(a)*3", 0, IMAGES),
    ("math op=multiply value=1.5", 0, IMAGES),
    ("math op=log", 0, "gray8 rgb float"),
    ("gamma", 0, "gray8 rgb float"),
    ("invert", 0, INTEGERS),
    *[(name, 1, IMAGES) for name in ("smooth", "sharpen", "edges")],
    ("outline", 1, "mask"),
    ("convolve kernel=1,2,3,4,5/6,7,8,9,1/2,3,4,5,6", 2, IMAGES),
    ("median radius=1.5", 2, IMAGES),
    ("min radius=2.5", 3, IMAGES),
    ("max radius=0", 1, IMAGES),
    ("remove-outliers radius=3", 3, IMAGES),
    *[(f"{name} radius=3", 3, f"{INTEGERS} mask") for name in ("mean", "variance")],
    *[
        (f"local-threshold method={method} radius=5", 5, "gray8")
        for method in "bernsen contrast mean median midgrey niblack otsu sauvola".split()
    ],
    ("top-hat radius=2.5", 6, IMAGES),
    ("gaussian sigma=0.5", 3, IMAGES),
    ("gaussian sigma=8.5", 36, IMAGES),
    ("gaussian-3d sigma=1", 5, IMAGES),
    ("unsharp sigma=2", 7, IMAGES),
    ("unsharp sigma=8.5", 26, IMAGES),
    *[(f"{name} iterations=3", 3, "mask") for name in ("erode", "dilate")],
    *[(f"{name} iterations=2", 4, "mask") for name in ("open", "close")],
    ("enlarge distance=-4", 4, "mask"),
    ("expand-labels distance=3", 3, "labels"),
    *[(f"{name}-3d radius=2", 2, IMAGES) for name in ("median", "mean", "min", "max")],
    ("variance-3d radius=2", 2, "gray8 gray16 float"),
]

NOT_EXACT = [
    ("threshold method=mean", "gray16"),
    ("gamma", "gray16"),
    ("invert range=image", "gray16"),
    ("local-threshold method=phansalkar radius=5", "gray8"),
    ("subtract-background radius=20", "gray16"),
    ("gaussian sigma=9", "float"),
    ("mean radius=3", "float"),
]


def make_image(kind, shape):
    """Its brightness rises from top to bottom, so that the tiles' histograms differ."""
    values = noise(shape, "float32") / 30000
    if kind in ("mask", "labels"):
        mask = imgfilter.gaussian(values, sigma=2) > 0.51
        return mask if kind == "mask" else imgfilter.particles(mask)
    if kind == "float":
        return np.random.default_rng(0).lognormal(0, 6, shape).astype("float32")
    values *= np.linspace(0.3, 1, shape[-2], dtype="float32")[:, np.newaxis]
    if kind == "rgb":
        return (np.stack([values, values**2, 1 - values], -1) * 255).astype("uint8")
    dtype = {"gray8": "uint8", "gray16": "uint16", "signed": "int16"}[kind]
    return (values * np.iinfo(dtype).max).astype(dtype)


def tiles_equal_the_whole(step, kind, margin):
    shape, tile = ((14, 30, 40), (7, 17, 23)) if "-3d" in step else ((260, 300), (131, 163))
    image, chain = make_image(kind, shape), imgfilter.Chain(step)
    whole = chain(image)
    colours = [len(shape)] if image.ndim > whole.ndim else []
    tiled = da.from_array(image, (*tile, -1)[: image.ndim]).map_overlap(
        chain,
        depth=dict.fromkeys(range(len(shape)), margin),
        boundary="none",
        meta=whole,
        drop_axis=colours,
    )
    return np.array_equal(tiled.compute(scheduler="synchronous"), whole, equal_nan=True)


@pytest.mark.parametrize(("step", "margin", "kinds"), EXACT)
def test_margin_is_exact_and_no_wider_than_needed(step, margin, kinds):
    assert all(tiles_equal_the_whole(step, kind, margin) for kind in kinds.split())
    if margin > 0:
        assert not all(tiles_equal_the_whole(step, kind, margin - 1) for kind in kinds.split())


@pytest.mark.parametrize(("step", "kind"), NOT_EXACT)
def test_wide_margin_is_not_exact(step, kind):
    assert not tiles_equal_the_whole(step, kind, 60)


def test_every_filter_with_a_margin_is_tried():
    table = (ROOT / "docs" / "dask.md").read_text().split("## Margins")[1].split("\n\n")[2]
    named = {name for row in table.splitlines() for name in re.findall(r"`([\w-]+)", row)}
    filters = {name for name in named if hasattr(imgfilter, name.replace("-", "_"))}
    assert filters == {step.split()[0] for step, _, _ in EXACT}
