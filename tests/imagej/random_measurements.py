#!/usr/bin/env python3
"""Makes random cases for measure, particles and regions, and has ImageJ answer them.

tests/imagej/random_measurements.py --oracle PROGRAM /tmp/cases
build/tests/test_imagej --cases /tmp/cases/cases.tsv
"""

import case_folder
import numpy as np
import tifffile
from case_folder import Row
from random_cases import Picture, blobs, make_plane

EVERYTHING = (
    "area mean standard modal min centroid center perimeter bounding fit shape feret's integrated"
    " median skewness kurtosis area_fraction"
)
# Without a window, ImageJ keeps only the last row of Measure unless a column has been deleted.
MEASURE = 'run("Measure"); setResult("keep", 0, 0); Table.deleteColumn("keep");'


def set_measurements(options="redirect=None"):
    return f'run("Set Measurements...", "{EVERYTHING} {options}");'


class Case:
    """A random image, and the means to add more files and steps to it."""

    def __init__(self, rng, folder, name):
        self.resolution = [None, None, (4, 4), (2, 5)][rng.integers(4)]
        self.rng, self.folder, self.name = rng, folder, name
        self.size = tuple(int(side) for side in rng.integers(8, 60, 2))
        self.kind = rng.choice(["gray8", "gray16", "gray32", "rgb"])
        self.pixels = make_plane(rng, Picture(self.kind, *self.size[::-1], 1))
        if self.kind == "gray32" and rng.random() < 0.5:
            self.pixels[rng.random(self.size) < 0.01] = np.nan
        values = {}
        if self.kind in ("gray8", "gray16") and rng.random() < 0.3:
            values = {"cf": 0, "c0": -20.5, "c1": 0.25, "vunit": "HU"}  # a straight line
        self.input = self.save("input", self.pixels, values)
        self.has_values = bool(values)

    def save(self, role, pixels, metadata=None):
        """A case's files share a spatial calibration, since ImageJ would mix two."""
        path = f"inputs/{self.name}-{role}.tif"
        resolution = self.resolution
        metadata = (metadata or {}) | ({"unit": "mm"} if resolution else {})
        tifffile.imwrite(
            self.folder / path, pixels, imagej=True, resolution=resolution, metadata=metadata
        )
        return path

    def shapes(self, levels):
        """Numbers from 0 to levels - 1: smooth patches, with some or much noise."""
        noise = self.rng.choice([0, 0.3, 1.5]) * (self.rng.random(self.size) - 0.5)
        return np.clip((blobs(self.rng, *self.size) + noise) * levels, 0, levels - 1).astype("u1")

    def select_label(self, path, label):
        return (
            f'open(dir + "{path}"); setThreshold({label}, {label}); run("Create Selection");'
            ' selectImage("input"); run("Restore Selection");'
        )


def particles(case):
    rng = case.rng
    mask = case.save("mask", 255 * case.shapes(2))
    holes, edges = rng.random(2) < 0.3
    size, roundness = rng.choice([0, 3, 8]), rng.choice([0, 0, 0.45])
    chain = (
        f"particles extra=all redirect={case.input} min-size={size} min-circularity={roundness}"
        f" include-holes={holes:d} exclude-edges={edges:d}"
    )
    options = f"size={size}-Infinity pixel circularity={roundness}-1"
    options += " include" * int(holes) + " exclude" * int(edges)
    macro = f'open(dir + "{case.input}"); rename("values"); selectImage("input");'
    macro += set_measurements("redirect=values")
    if rng.random() < 0.2:
        macro += f'run("Analyze Particles...", "{options} show=[Bare Outlines] in_situ");'
        return mask, f"{chain} show=outlines", "-", "png", macro
    macro += f'run("Analyze Particles...", "{options} display clear");'
    return mask, chain, "-", "csv", macro


def regions(case):
    labels = case.shapes(4)
    path = case.save("labels", labels)
    macro = set_measurements()
    for label in np.unique(labels[labels > 0]):
        macro += case.select_label(path, label) + MEASURE
    return case.input, f"regions labels={path} extra=all", "-", "csv", macro


def selection(case):
    """Returns --roi, and the macro that makes the same selection."""
    rng, (height, width) = case.rng, case.size
    kind = rng.choice(["none", "rectangle", "mask", "oval", "polygon"])
    if kind == "none":
        return "-", ""
    if kind == "mask":
        shape = case.shapes(2)
        shape[3, 3], shape[3, 4] = 1, 0
        path = case.save("selection", shape)
        return path, case.select_label(path, 1)
    if kind == "polygon":
        corners = rng.integers(0, (width, height), (rng.integers(5, 9), 2)).flat
        numbers = ",".join(map(str, corners))
        return f"polygon:{numbers}", f"makePolygon({numbers});"
    x, y = rng.integers(0, (width - 3, height - 3))
    numbers = f"{x},{y},{rng.integers(3, width - x + 1)},{rng.integers(3, height - y + 1)}"
    if kind == "oval":
        return f"oval:{numbers}", f"makeOval({numbers});"
    return numbers, f"makeRectangle({numbers});"


def measure(case):
    roi, macro = selection(case)
    if case.kind == "rgb" or case.has_values or case.rng.random() < 0.5:
        return case.input, "measure extra=all", roi, "csv", set_measurements() + macro + MEASURE
    lower, upper = np.round(np.nanpercentile(case.pixels, [10, 90]))
    macro += set_measurements("limit redirect=None") + f"setThreshold({lower}, {upper});" + MEASURE
    macro += 'Table.deleteColumn("MinThr", "Results"); Table.deleteColumn("MaxThr", "Results");'
    return case.input, f"measure extra=all lower={lower} upper={upper}", roi, "csv", macro


def main():
    options = case_folder.option_parser(__doc__, count=300).parse_args()
    rng = case_folder.start(options)
    rows = []
    for index in range(options.count):
        make = (particles, regions, measure)[index % 3]
        name = f"{make.__name__}-{index:04}"
        source, chain, roi, suffix, macro = make(Case(rng, options.folder, name))
        rows.append(Row(name, source, chain, roi, f"expected/{name}.{suffix}", macro))
    # For ImageJ it is the macro that makes the selection.
    case_folder.ask_imagej(options, [row._replace(roi="-") for row in rows])
    case_folder.write_cases(options, rows)


if __name__ == "__main__":
    main()
