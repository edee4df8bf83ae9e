"""Draws the images that the protocols run on. The tests take the right answers from here.

usage: python3 tests/cli/protocol_images.py samples/protocols/images
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image

Plane = NDArray[np.float64]
Mask = NDArray[np.bool_]

WIDTH, HEIGHT = 240, 160
PIXEL_SIZE = 0.5  # µm
OFFSET = 100  # what the camera reads in the dark
NOISE = 4
DNA = 1500
CYTOPLASM_WIDTH = 9
Y, X = np.mgrid[:HEIGHT, :WIDTH].astype(np.float64)


@dataclass(frozen=True)
class Cell:
    x: int
    y: int
    radius: int  # of the nucleus
    reporter: int  # its level in the nucleus
    foci: int

    def disc(self, margin: int = 0) -> Mask:
        return disc(self.x, self.y, self.radius + margin)


# In the order in which a scan from the top meets them. The fourth and fifth touch.
CELLS = [
    Cell(34, 30, 14, 400, 3),
    Cell(112, 32, 13, 900, 0),
    Cell(196, 37, 15, 650, 5),
    Cell(70, 80, 14, 1200, 2),
    Cell(96, 85, 13, 300, 1),
    Cell(164, 92, 14, 800, 4),
    Cell(30, 124, 13, 550, 0),
    Cell(212, 127, 13, 1000, 2),
    Cell(122, 133, 14, 700, 6),
]

# The nuclear level over the cytoplasmic one in each well. The last well has no cells.
WELLS = {"A1": 0.5, "A2": 3.0, "A3": None}

# Vesicles of one size and brightness: (x, y, in the first channel, in the second).
VESICLES = [
    (20 + 40 * (n % 6) + n * 7 % 11, 18 + 30 * (n // 6) + n * 5 % 7, n % 5 < 4, n % 5 > 1)
    for n in range(30)
]

# The numbers that a segmentation program might leave after some objects were deleted.
LABELS = [3, 4, 9, 17, 18, 40, 41, 300, 1000]

# The nuclei of a Z stack, in µm and from the top down: (x, y, z, radius). Two pairs touch, and one
# of them lies partly above the other.
BALLS = [
    (12, 12, 9.5, 7.5),
    (56, 12, 10.5, 7),
    (31, 34, 11.5, 7),
    (44.5, 35, 13.5, 7.5),
    (65, 18, 21.5, 7.5),
    (11, 36, 22.5, 7),
]
STACK_SHAPE = (34, 96, 152)
SLICE_SPACING = 1.0  # µm
NUCLEOLUS_RADIUS = 3.2


def disc(x: float, y: float, radius: float) -> Mask:
    return np.asarray((X - x) ** 2 + (Y - y) ** 2 <= radius**2)


def nuclei() -> NDArray[np.uint16]:
    """The number of each cell, from 1, on its nucleus."""
    numbers = np.zeros((HEIGHT, WIDTH), np.uint16)
    for number, cell in enumerate(CELLS, 1):
        numbers[cell.disc()] = number
    return numbers


def painted(levels: list[float], cytoplasm: float = 0) -> Plane:
    """A level for each nucleus, and one for all the cytoplasm."""
    bodies = np.any([cell.disc(CYTOPLASM_WIDTH) for cell in CELLS], axis=0)
    return np.where(nuclei() > 0, np.array([0.0, *levels])[nuclei()], bodies * cytoplasm)


def foci() -> Plane:
    """Spots on a circle within each nucleus, and two outside them all."""
    places = [(150.0, 20.0), (70.0, 140.0)]
    for cell in CELLS:
        angles = cell.x + 2 * np.pi * np.arange(cell.foci) / max(cell.foci, 1)
        places += zip(cell.x + 8 * np.cos(angles), cell.y + 8 * np.sin(angles), strict=True)
    return np.asarray(sum(1200 * np.exp(-((X - x) ** 2 + (Y - y) ** 2) / 3) for x, y in places))


def vesicles() -> list[Plane]:
    return [
        np.sum([800.0 * disc(x, y, 5) for x, y, *is_in in VESICLES if is_in[channel]], axis=0)
        for channel in (0, 1)
    ]


def illumination() -> Plane:
    return np.exp(-((X - 100) ** 2 + (Y - 70) ** 2) / 130**2)


def stained() -> Mask:
    """Where the section has DAB."""
    return np.asarray(np.sin(X / 19 + 2 * np.sin(Y / 27)) + np.cos(Y / 14 - X / 45) > 0.7)


def section() -> NDArray[np.uint8]:
    """Haematoxylin and DAB, by Beer and Lambert's law. The nuclei are darker than the DAB."""
    haematoxylin = 0.15 + 1.6 * np.any(
        [disc(n * 67 % WIDTH, n * 41 % HEIGHT, 4) for n in range(70)], axis=0
    )
    dab = stained() * (0.9 + 0.2 * np.sin(X / 5) * np.sin(Y / 7))
    density = np.multiply.outer(haematoxylin, [0.65, 0.704, 0.286])
    density += np.multiply.outer(dab, [0.268, 0.57, 0.776])
    return np.asarray(np.round(255 * np.exp(-density)), np.uint8)


def ball(x: float, y: float, z: float, radius: float) -> Mask:
    slices, rows, columns = np.indices(STACK_SHAPE) + 0.5
    offsets = columns * PIXEL_SIZE - x, rows * PIXEL_SIZE - y, slices * SLICE_SPACING - z
    return np.asarray(np.linalg.norm(offsets, axis=0) <= radius)


def stack() -> list[Plane]:
    """The first nucleus has a dark nucleolus."""
    is_bright = np.any([ball(*where) for where in BALLS], axis=0)
    return list(DNA * (is_bright & ~ball(*BALLS[0][:3], NUCLEOLUS_RADIUS)))


def photograph(path: Path, planes: list[Plane], axes: str = "CYX") -> None:
    """Saves what a 16-bit camera would record of this light."""
    noise = np.random.default_rng(list(path.name.encode())).normal(0, NOISE, np.shape(planes))
    spacing = {"spacing": SLICE_SPACING} if "Z" in axes else {}
    tifffile.imwrite(
        path,
        np.round(np.add(planes, noise) + OFFSET).astype(np.uint16),
        imagej=True,
        compression="zlib",
        resolution=(1 / PIXEL_SIZE, 1 / PIXEL_SIZE),
        metadata={"axes": axes, "unit": "um", **spacing},
    )


def main(folder: Path) -> None:
    (folder / "plate").mkdir(parents=True, exist_ok=True)
    dna = painted([DNA] * len(CELLS))
    reporter = painted([cell.reporter for cell in CELLS], cytoplasm=150)
    photograph(folder / "cells.tif", [dna, reporter, foci() + painted([120] * len(CELLS))])
    photograph(folder / "vesicles.tif", vesicles())
    photograph(folder / "stack.tif", stack(), "ZYX")
    photograph(folder / "flat.tif", [3000 * illumination()])
    photograph(folder / "shaded.tif", [painted([DNA] * len(CELLS), 500) * illumination()])
    for well, ratio in WELLS.items():
        gfp = painted([400 * ratio] * len(CELLS), cytoplasm=400) if ratio else 0 * dna
        photograph(folder / "plate" / f"{well}_dapi.tif", [dna if ratio else 0 * dna])
        photograph(folder / "plate" / f"{well}_gfp.tif", [gfp])
    Image.fromarray(np.array([0, *LABELS], np.uint16)[nuclei()]).save(folder / "cells_masks.png")
    Image.fromarray(section()).save(folder / "section.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
