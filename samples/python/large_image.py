"""Filters a gray Zarr array of any size in overlapping tiles, one for each of its chunks.

The result is that of the whole image if the margin is as wide as docs/dask.md says.
"""

import argparse
from pathlib import Path

import dask.array as da
import numpy as np
import zarr
from distributed import Client

import imgfilter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path, help="an array of Y and X, or of Z, Y and X")
    parser.add_argument("output", type=Path, help="the array to make")
    parser.add_argument("chain", type=imgfilter.Chain, help="such as 'median radius=2'")
    parser.add_argument("--margin", type=int, required=True, help="the sum of the steps' margins")
    parser.add_argument("--scheduler", help="a cluster's address; default: start one here")
    options = parser.parse_args()

    # The workers have a current folder of their own.
    source, destination = str(options.input.resolve()), str(options.output.resolve())
    image = da.from_zarr(source)
    # Without its axes, the width of a very narrow tile would be taken for colours.
    axes = "ZYX"[-image.ndim :]
    # A small trial tells Dask the result's type, which it would try to learn from an empty array.
    trial = options.chain(np.zeros((8,) * image.ndim, image.dtype), axes=axes)
    # With no padding by Dask, each filter treats the image's real border in its own way.
    filtered = image.map_overlap(
        options.chain, depth=options.margin, boundary="none", meta=trial, axes=axes
    )
    with Client(options.scheduler) as client:
        # A worker that cannot see the files would read zeros. This fails instead.
        client.run(zarr.open_array, source, mode="r")
        filtered.to_zarr(destination)


if __name__ == "__main__":
    main()
