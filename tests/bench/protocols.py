"""The rows of the sample protocols, each over a plate that is tiled from its sample images."""

import os
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import cv2
import numpy as np
import tifffile
from product import execute, wall_ms
from rows import Row

SAMPLES = Path(__file__).resolve().parents[2] / "samples" / "protocols"
REPEATS = 3


def read(path):
    return tifffile.imread(path) if path.suffix == ".tif" else cv2.imread(str(path), -1)


def write_tiled(sample, path, tiles):
    """Keeps a TIFF's axes and calibration, and gives each tile of a label image its own labels."""
    pixels = read(sample)
    if sample.suffix == ".tif":
        with tifffile.TiffFile(sample) as tiff:
            given, scale = tiff.imagej_metadata, tiff.pages[0].resolution
            metadata = {key: given[key] for key in ("unit", "spacing") if key in given}
            metadata["axes"] = tiff.series[0].axes
        tiled = np.tile(pixels, tiles)
        tifffile.imwrite(path, tiled, imagej=True, resolution=scale, metadata=metadata)
    elif pixels.ndim == 3:
        cv2.imwrite(str(path), np.tile(pixels, (*tiles, 1)))
    else:
        firsts = np.arange(np.prod(tiles)).reshape(tiles) * int(pixels.max())
        offsets = np.kron(firsts, pixels > 0)
        cv2.imwrite(str(path), (np.tile(pixels, tiles) + offsets).astype(np.uint16))


def contents(path):
    return path.read_text() if path.suffix == ".csv" else read(path).tobytes()


@dataclass
class Protocol(Row):
    """`files` pairs a name in the plate, where {} is the well, with a sample: the input first."""

    device: str = "auto"
    files: tuple = (("{}_cells.tif", "cells.tif"),)
    tiles: tuple = (12, 8)
    wells: int = 96

    unit = "files/s"
    has_baseline = False

    @property
    def work(self):
        return f"batch --chain {self.chain}.chain"

    @property
    def input(self):
        return f"{self.wells} × {self.image}"

    def command(self, bench, wells, folder, device):
        chain = ["--chain", SAMPLES / f"{self.chain}.chain"]
        options = ["--include", self.files[0][0].format(wells), "-o", folder, "--device", device]
        return bench.product.command("batch", chain, self.plate, *options, "-q")

    def make_plate(self, bench):
        self.plate = bench.work.folder / f"plate-{self.chain}"
        self.plate.mkdir()
        for pattern, sample in self.files:
            names = dict.fromkeys(pattern.format(f"{well:03}") for well in range(self.wells))
            first, *rest = (self.plate / name for name in names)
            write_tiled(SAMPLES / "images" / sample, first, self.tiles)
            for path in rest:
                os.link(first, path)

    def prepare(self, bench):
        """The first ten wells must give the CPU's pixels and tables."""
        self.make_plate(bench)
        with bench.product.scratch() as scratch:
            for device in ["cpu", "cuda"] if bench.product.gpu else []:
                execute(self.command(bench, "00?", scratch / device, device))
            for made in scratch.glob("cpu/*"):
                if made.suffix in (".csv", ".png", ".tif"):
                    same = contents(made) == contents(scratch / "cuda" / made.name)
                    assert same, f"the CPU and the GPU differ in {made.name}"

    def rate(self, bench, device, repeats):
        times = []
        for _ in range(repeats):
            with bench.product.scratch() as scratch:
                times.append(wall_ms(self.command(bench, "???", scratch, device)))
        return 1e3 * self.wells / median(times)

    def measure(self, bench, _product):
        return self.rate(bench, self.device, REPEATS)

    def compare(self, bench, result):
        for device in ["cpu", "cuda"] if bench.product.gpu else []:
            result.add(device, self.rate, bench, device, 1)


CELLS = "3 channels of 1920²"

PROTOCOLS = [
    Protocol("nuclei", CELLS),
    Protocol("foci", CELLS),
    Protocol("figure", CELLS),
    Protocol(
        "labels",
        CELLS,
        files=(("{}_cells.tif", "cells.tif"), ("{}_cells_masks.png", "cells_masks.png")),
    ),
    Protocol(
        "ratio",
        "2 files of 1920²",
        files=(("{}_dapi.tif", "plate/A1_dapi.tif"), ("{}_gfp.tif", "plate/A1_gfp.tif")),
    ),
    Protocol("colocalization", "2 channels of 1920²", files=(("{}_two.tif", "vesicles.tif"),)),
    Protocol("stained-area", "RGB of 1920²", files=(("{}_dab.png", "section.png"),)),
    Protocol(
        "flat-field", "1920²", files=(("{}_field.tif", "shaded.tif"), ("flat.tif", "flat.tif"))
    ),
    Protocol("volume", "608 × 576 × 34", files=(("{}_z.tif", "stack.tif"),), tiles=(6, 4)),
]
