"""Finds the nuclei in every scene of a Zeiss CZI file, and measures them in every channel.

Any reader that gives an array will do in its place: say which axes it has, and its pixels' size.
"""

import argparse
from typing import Any

import numpy as np
import pandas as pd
from pylibCZIrw import czi

import imgfilter

# A stack is measured in its maximum projection. The nuclei are in the first channel.
PROJECT = "z-project method=max"
CHAIN = """
keep as=channels
channel index=1 + gaussian sigma=2 + threshold method=otsu + watershed + particles + keep as=nuclei
use image=@channels + regions labels=@nuclei
"""


def read_scene(file: Any, scene: int | None) -> imgfilter.Image:
    times, depths, channels = (range(*file.total_bounding_box[axis]) for axis in "TZC")
    planes = [
        [[file.read(plane={"T": t, "Z": z, "C": c}, scene=scene) for c in channels] for z in depths]
        for t in times
    ]
    # The reader gives a gray plane as Y, X and one sample; and colour as blue, green and red.
    image = imgfilter.Image(np.array(planes)[..., ::-1], axes="TZCYXS")

    scaling = file.metadata["ImageDocument"]["Metadata"].get("Scaling") or {}
    distances = (scaling.get("Items") or {}).get("Distance", [])
    metres = {distance["@Id"]: float(distance["Value"]) for distance in distances}
    if metres.get("X") and metres.get("Y"):
        image.pixel_size, image.unit = (metres["Y"] * 1e6, metres["X"] * 1e6), "µm"
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", help="such as cells.czi")
    parser.add_argument("table", help="the CSV file to write")
    options = parser.parse_args()

    tables = {}
    with czi.open_czi(options.image) as file:
        for number, scene in enumerate(file.scenes_bounding_rectangle or [None], 1):
            image = read_scene(file, scene)
            chain = PROJECT + CHAIN if image.shape[1] > 1 else CHAIN
            tables[number] = pd.DataFrame(imgfilter.run(chain, image, tables_only=True).table)
    pd.concat(tables, names=["Scene"]).droplevel(-1).to_csv(options.table)


if __name__ == "__main__":
    main()
