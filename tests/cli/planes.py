"""Hyperstacks whose every plane can be told from the others."""

import numpy as np
import tifffile


def hyperstack(frames=4, depth=3, channels=2):
    """Planes of 4 x 2 pixels with the axes TZCYX, numbered in that order."""
    shape = (frames, depth, channels, 2, 4)
    return np.arange(np.prod(shape), dtype="u2").reshape(shape)


def save_pages(path, planes, description="", **options):
    """Writes a page for each plane, with no description but the one given."""
    pages = planes.reshape(-1, *planes.shape[-2:])
    options |= {"photometric": "minisblack", "metadata": None, "ome": False}
    tifffile.imwrite(path, pages, description=description.encode() or None, **options)


def planes_of(imgfilter, path, *options):
    """The gray planes that imgfilter reads, with the axes TZCYX. It must have nothing to say."""
    assert imgfilter("run", "copy", path, "planes.tif", *options).stderr == ""
    with tifffile.TiffFile(imgfilter.folder / "planes.tif") as tiff:
        sizes = [tiff.imagej_metadata.get(key, 1) for key in ("frames", "slices", "channels")]
        return np.stack([page.asarray() for page in tiff.pages]).reshape(
            *sizes, *tiff.pages[0].shape
        )
