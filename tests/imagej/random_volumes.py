#!/usr/bin/env python3
"""Makes random cases for the filters on volumes. ImageJ answers those that it has a command for,
and a reference program, which takes CHAIN INPUT OUTPUT, the rest.

tests/imagej/random_volumes.py --oracle ../shared/commands/macro-oracle \\
    --reference ../shared/volumes/reference.py /tmp/cases
build/tests/test_imagej --cases /tmp/cases/cases.tsv
"""

import argparse
import subprocess
from pathlib import Path

import numpy as np
import tifffile
from random_cases import write_cases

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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--oracle", required=True, help="the program that runs macros in ImageJ")
    parser.add_argument("--reference", required=True, help="the program for the other filters")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    rng, folder = np.random.default_rng(options.seed), options.folder
    for part in ("inputs", "expected"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    cases, macros = [], [("id", "input", "roi", "expected", "macro")]
    for index in range(options.count):
        name = f"volume-{index:04}"
        source = f"inputs/{name}.tif"
        voxels = make_volume(
            rng, folder / source, rng.choice(["u1", "u2", "f4"]), rng.integers(1, 3)
        )
        if index % 3:
            chain, macro = imagej_case(rng)
            answer = f"expected/{name}.tif"
            macros.append((name, source, "-", answer, macro))
        else:
            chain, extension = reference_case(rng, voxels)
            answer = f"expected/{name}.{extension}"
            subprocess.run([options.reference, chain, folder / source, folder / answer], check=True)
        cases.append((name, source, chain, "-", answer))
    write_cases(folder / "cases.tsv", cases)
    (folder / "macros.tsv").write_text("".join("\t".join(row) + "\n" for row in macros))
    subprocess.run([options.oracle, "--cases", folder / "macros.tsv", folder], check=True)


if __name__ == "__main__":
    main()
