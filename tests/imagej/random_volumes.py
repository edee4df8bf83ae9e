#!/usr/bin/env python3
"""Makes random cases for the filters on volumes. ImageJ answers those that it has a command for,
and a reference program, which takes CHAIN INPUT OUTPUT, the rest.

tests/imagej/random_volumes.py --oracle PROGRAM --reference PROGRAM /tmp/cases
build/tests/test_imagej --cases /tmp/cases/cases.tsv
"""

import subprocess

import case_folder
import numpy as np
import tifffile
from case_folder import Row

RANKS = {
    "median": "Median",
    "mean": "Mean",
    "min": "Minimum",
    "max": "Maximum",
    "variance": "Variance",
}


def blobs(rng, size):
    """Smooth noise from 0 to 1."""
    field = rng.standard_normal(size)
    for axis in [0, 1, 2] * rng.integers(1, 8):
        field = field + np.roll(field, 1, axis) + np.roll(field, -1, axis)
    return (field - field.min()) / (np.ptp(field) or 1)


def make_volume(rng, path, dtype, channels):
    size = tuple(rng.integers((2, 1, 2), (30, 40, 70)))
    noise = rng.choice([0, 0.05, 0.5])
    planes = [blobs(rng, size) * (1 - noise) + noise * rng.random(size) for _ in range(channels)]
    voxels = (np.stack(planes, 1) * (255 if dtype == "u1" else 60000)).astype(dtype)
    if dtype == "f4" and rng.random() < 0.4:
        voxels[rng.random(voxels.shape) < 0.003] = np.nan
    metadata, resolution = {"axes": "ZCYX"}, None
    if rng.random() < 0.5:
        metadata |= {"unit": "um", "spacing": rng.choice([0.1, 0.25, 0.7, 1.3])}
        resolution = (4, rng.choice([4, 5]))
    tifffile.imwrite(
        path,
        voxels,
        imagej=True,
        photometric="minisblack",
        resolution=resolution,
        metadata=metadata,
    )
    return voxels


def imagej_case(rng):
    """Returns a chain and its macro."""
    name = rng.choice([*RANKS, "gaussian", "gaussian", "gaussian", "reslice"])
    if name == "reslice":
        side = rng.choice(["top", "left"])
        return f"reslice from={side}", f'run("Reslice [/]...", "start={side.title()} avoid");'
    most = rng.choice([3, 9, 30]) if name == "gaussian" else 4
    x, y, z = np.round(rng.uniform(0, most, 3), rng.integers(3))
    y = rng.choice([x, y])
    word, command = ("sigma", "Gaussian Blur") if name == "gaussian" else ("radius", RANKS[name])
    chain = f"{name}-3d {word}-x={x} {word}-y={y} {word}-z={z}"
    # Given the very text that its dialog shows, ImageJ takes the last case's unrounded value.
    return chain, f'run("{command} 3D...", "x={x:.3f} y={y:.3f} z={z:.3f}");'


def reference_case(rng, voxels):
    """Returns a chain and the extension of its answer."""
    level = round(np.nanpercentile(voxels, rng.uniform(2, 85)))
    particles = (
        f"particles-3d connectivity={rng.choice([6, 26])} min-size={rng.choice([0, 3])}"
        f" exclude-edges={rng.choice(['false', 'false', 'true'])}"
    )
    watershed = f"watershed-3d tolerance={rng.choice([0, 0.1, 0.5, 1, 3])}"
    steps = [
        (particles, "tif"),
        (f"{particles} redirect=@input", "csv"),
        ("fill-holes-3d", "tif"),
        ("distance-map-3d", "tif"),
        (watershed, "tif"),
        (f"fill-holes-3d + {watershed} + regions-3d redirect=@input", "csv"),
    ]
    chain, extension = steps[rng.integers(len(steps))]
    return f"threshold lower={level} + {chain}", extension


def main():
    parser = case_folder.option_parser(__doc__, count=200)
    parser.add_argument("--reference", required=True, help="the program for the other filters")
    options = parser.parse_args()
    rng, folder = case_folder.start(options), options.folder
    rows = []
    for index in range(options.count):
        name = f"volume-{index:04}"
        source = f"inputs/{name}.tif"
        voxels = make_volume(
            rng, folder / source, rng.choice(["u1", "u2", "f4"]), rng.integers(1, 3)
        )
        if index % 3:
            chain, macro = imagej_case(rng)
            rows.append(Row(name, source, chain, "-", f"expected/{name}.tif", macro))
        else:
            chain, extension = reference_case(rng, voxels)
            answer = f"expected/{name}.{extension}"
            subprocess.run([options.reference, chain, folder / source, folder / answer], check=True)
            rows.append(Row(name, source, chain, "-", answer))
    case_folder.ask_imagej(options, [row for row in rows if row.macro])
    case_folder.write_cases(options, rows)


if __name__ == "__main__":
    main()
