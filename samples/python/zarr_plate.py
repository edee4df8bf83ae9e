"""Runs a chain on every field and time point of an OME-Zarr plate, and writes one table."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import zarr
from distributed import Client

import imgfilter

# Finds nuclei in the first channel, and measures them in every channel.
CHAIN = """
channel index=1 + gaussian sigma=2 + threshold method=otsu + watershed + particles + keep as=nuclei
use image=@input + regions labels=@nuclei
"""


def ome(group: Any) -> Any:
    """The metadata, which OME-Zarr 0.5 keeps under a key of its own and 0.4 does not."""
    return group.attrs.get("ome", group.attrs)


def fields_of(plate: Any) -> Iterator[tuple[str, str]]:
    for well in ome(plate)["plate"]["wells"]:
        for field in ome(plate[well["path"]])["well"]["images"]:
            yield well["path"], field["path"]


class Field:
    """The full resolution of one field."""

    def __init__(self, path: Path) -> None:
        group = zarr.open_group(path, mode="r")
        pyramid = ome(group)["multiscales"][0]
        finest = pyramid["datasets"][0]
        self.pixels = group[finest["path"]]
        self.axes = "".join(axis["name"] for axis in pyramid["axes"]).upper()
        self.time_points = self.pixels.shape[0] if self.axes[0] == "T" else 1

        # A pixel's size is the product of the level's scale and the pyramid's.
        scale = dict.fromkeys(self.axes, 1.0)
        for owner in finest, pyramid:
            for step in owner.get("coordinateTransformations", []):
                for axis, factor in zip(self.axes, step.get("scale", []), strict=False):
                    scale[axis] *= factor
        self.unit = pyramid["axes"][-1].get("unit")
        self.pixel_size = tuple(scale[axis] for axis in "ZYX" if axis in scale)

    def read(self, time: int) -> imgfilter.Image:
        pixels = self.pixels[time] if self.axes[0] == "T" else self.pixels[...]
        size: Any = self.pixel_size if self.unit else None
        return imgfilter.Image(
            pixels, axes=self.axes.removeprefix("T"), pixel_size=size, unit=self.unit
        )


def measure(chain: imgfilter.Chain, path: Path, time: int) -> imgfilter.Table:
    """Runs on a worker, which reads the pixels itself and sends back only the rows.

    It opens the field anew: to a worker that cannot see the files, an open array is all zeros.
    """
    return imgfilter.run(chain, Field(path).read(time), tables_only=True).table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plate", type=Path, help="such as plate.ome.zarr")
    parser.add_argument("table", help="the CSV file to write")
    parser.add_argument("--chain", type=imgfilter.Chain, default=CHAIN)
    parser.add_argument("--scheduler", help="a cluster's address; default: start one here")
    options = parser.parse_args()

    plate = options.plate.resolve()  # The workers have a current folder of their own.
    with Client(options.scheduler) as client:
        tasks = {}
        for well, name in fields_of(zarr.open_group(plate, mode="r")):
            path = plate / well / name
            for time in range(Field(path).time_points):
                tasks[well, name, time + 1] = client.submit(measure, options.chain, path, time)
        tables = {place: pd.DataFrame(task.result()) for place, task in tasks.items()}
    pd.concat(tables, names=["Well", "Field", "Time"]).droplevel(-1).to_csv(options.table)


if __name__ == "__main__":
    main()
