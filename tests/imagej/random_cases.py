#!/usr/bin/env python3
"""Makes random chains and images, and has ImageJ answer them, as cases for test_imagej.

    tests/imagej/random_cases.py --oracle PROGRAM --count 300 /tmp/cases
    build/tests/test_imagej --cases /tmp/cases/cases.tsv

It steers clear of the differences listed in docs/imagej.md, and drops what ImageJ refuses.
"""

import random
import shutil
from dataclasses import dataclass
from pathlib import Path

import case_folder
import numpy as np
import tifffile
from case_folder import Row
from PIL import Image

GRAY = ("gray8", "gray16", "gray32", "mask")
ANY = (*GRAY, "rgb")
METHODS = """default huang intermodes isodata ij_isodata li maxentropy mean minerror minimum moments
otsu percentile renyientropy shanbhag triangle yen""".split()
# Their results may differ from ImageJ's in the last place, so no step may build on them.
INEXACT = ("gamma", "op=log", "op=exp")


@dataclass
class Picture:
    """What is known of the image as it passes along a chain."""

    kind: str
    width: int
    height: int
    slices: int
    roi: str = "-"


def number(low, high):
    return round(random.uniform(low, high), random.choice([0, 1, 2])) or high


def flag():
    return random.choice(["true", "false"])


def sigma():
    return random.choice([number(0.3, 3), number(3, 9), number(9, 40)])


def radius():
    return f"radius={random.choice([number(0.1, 3), number(1, 6), number(5, 14)])}"


def kernel():
    width, height = random.choice([1, 3, 3, 5, 7]), random.choice([1, 3, 3, 5])
    rows = [",".join(str(number(-2, 4)) for _ in range(width)) for _ in range(height)]
    return f"kernel={';'.join(rows)} normalize={flag()}"


def morphology(_):
    return f"iterations={random.randint(1, 4)} count={random.randint(1, 8)}"


def convert(picture):
    picture.kind = random.choice(["gray8", "gray16", "gray32", "rgb"])
    return f"type={picture.kind}"


def contrast(picture):
    equalize = flag() if picture.kind != "gray32" else "false"
    return f"saturated={number(0, 8)} normalize={flag()} equalize={equalize}"


def math(picture):
    plain = ["log", "exp", "square", "sqrt"] + ["abs", "reciprocal"] * (picture.kind == "gray32")
    op = random.choice([*plain, *"add subtract multiply divide min max set and or xor".split()])
    if op in plain:
        return f"op={op}"
    value = random.randint(0, 70000) if op in ("and", "or", "xor") else number(-20, 300)
    return f"op={op} value={value}"


def calculate(picture):
    op = random.choice("add subtract multiply divide and or xor min max average difference".split())
    to_float = flag()
    picture.kind = "gray32" if to_float == "true" else picture.kind
    return f"op={op} with=@input float={to_float}"


def resize(picture):
    picture.width, picture.height = random.randint(2, 150), random.randint(2, 150)
    how = random.choice(["none", "bilinear", "bicubic"])
    return f"width={picture.width} height={picture.height} interpolation={how} average={flag()}"


def crop(picture):
    x, y = random.randrange(picture.width), random.randrange(picture.height)
    picture.width = random.randint(1, picture.width - x)
    picture.height = random.randint(1, picture.height - y)
    return f"x={x} y={y} width={picture.width} height={picture.height}"


def rotate(picture):
    angle = random.choice([90, 180, 270])
    if angle != 180:
        picture.width, picture.height = picture.height, picture.width
    return f"angle={angle}"


def channel(picture):
    picture.kind = "gray8"
    return f"index={random.randint(1, 3)}"


def project(picture):
    methods = ["max", "min", "sum", "std", "median"] + ["mean"] * (picture.kind != "gray32")
    method = random.choice(methods)
    widens = method in ("sum", "std") or (method == "median" and picture.kind == "gray16")
    picture.kind = "gray32" if widens and picture.kind != "rgb" else picture.kind
    picture.slices = 1
    return f"method={method}"


def particles(_):
    redirect = random.choice(["", " redirect=@input"])
    return f"min-size={random.randint(0, 12)} max-size=inf exclude-edges={flag()}{redirect}"


# For each filter, the images it takes and a maker of its parameters.
FILTERS = {
    "gamma": (ANY, lambda _: f"gamma={number(0.1, 4)}"),
    "convert": (ANY, convert),
    "enhance-contrast": (ANY, contrast),
    "math": (ANY, math),
    "calculate": (ANY, calculate),
    "gaussian": (ANY, lambda _: f"sigma={sigma()}"),
    "unsharp": (ANY, lambda _: f"sigma={sigma()} weight={random.randint(1, 95) / 100}"),
    "convolve": (ANY, lambda _: kernel()),
    "remove-outliers": (
        ANY,
        lambda _: f"{radius()} threshold={number(0, 60)} which={random.choice(['bright', 'dark'])}",
    ),
    "subtract-background": (ANY, lambda _: f"radius={number(1, 130)} light={flag()}"),
    "resize": (ANY, resize),
    "crop": (ANY, crop),
    "flip": (ANY, lambda _: f"axis={random.choice(['horizontal', 'vertical'])}"),
    "rotate": (ANY, rotate),
    "channel": (("rgb",), channel),
    "z-project": (ANY, project),
    "threshold": (GRAY, lambda _: f"method={random.choice(METHODS)} dark={flag()}"),
    "particles": (("mask",), particles),
    **dict.fromkeys(["invert", "smooth", "sharpen", "edges", "measure"], (ANY, lambda _: "")),
    **dict.fromkeys(["mean", "median", "min", "max", "variance"], (ANY, lambda _: radius())),
    **dict.fromkeys(["erode", "dilate", "open", "close"], (("mask",), morphology)),
    **dict.fromkeys(["fill-holes", "distance-map", "watershed"], (("mask",), lambda _: "")),
}


def suits(name, picture):
    if picture.roi != "-" and name in ("gaussian", "unsharp"):
        return False  # ImageJ writes past a selection near the left or top
    return picture.kind in FILTERS[name][0] and (name != "z-project" or picture.slices > 1)


def make_chain(picture, names):
    steps = []
    for _ in range(random.choice([1, 1, 2, 3, 4])):
        suitable = [name for name in names if suits(name, picture)]
        if not suitable:
            break
        name = random.choice(suitable)
        steps.append(f"{name} {FILTERS[name][1](picture)}".strip())
        if name == "threshold":
            picture.kind = "mask"
        elif picture.kind == "mask" and (FILTERS[name][0] == ANY or name == "distance-map"):
            picture.kind = "gray8"
        if name in ("particles", "measure") or any(word in steps[-1] for word in INEXACT):
            break
    return " + ".join(steps)


def blobs(rng, height, width):
    """A smooth field from 0 to 1."""
    scale = rng.uniform(2, 12)
    coarse = rng.random((int(height / scale) + 2, int(width / scale) + 2), np.float32)
    return np.clip(Image.fromarray(coarse).resize((width, height), Image.BICUBIC), 0, 1)


def make_plane(rng, picture):
    size = picture.height, picture.width
    if picture.kind == "mask":
        return 255 * (blobs(rng, *size) > rng.uniform(0.25, 0.65)).astype(np.uint8)
    planes = [blobs(rng, *size) for _ in range(3 if picture.kind == "rgb" else 1)]
    field = np.dstack(planes) if picture.kind == "rgb" else planes[0]
    field = 0.85 * field + 0.15 * rng.random(field.shape)
    if picture.kind == "gray32":
        return (field * rng.uniform(1, 500) - rng.uniform(0, 20)).astype(np.float32)
    if picture.kind == "gray16":
        return (field * rng.choice([900, 4095, 65535])).astype(np.uint16)
    return (field * 255).astype(np.uint8)


def make_roi(rng, picture, folder, name):
    if min(picture.width, picture.height) < 6 or random.random() < 0.7:
        return "-"
    # Never one pixel short of the border, where ImageJ's erosion leaves the selection.
    x, y = random.randrange(picture.width - 3), random.randrange(picture.height - 3)
    width = random.choice([picture.width - x, random.randint(1, picture.width - x - 2)])
    height = random.choice([picture.height - y, random.randint(1, picture.height - y - 2)])
    if random.random() < 0.5:
        return f"{x},{y},{width},{height}"
    shape = np.zeros((picture.height, picture.width), np.uint8)
    shape[y : y + height, x : x + width] = blobs(rng, height, width) > 0.4
    shape[y, x] = shape[y + height - 1, x + width - 1] = 255
    Image.fromarray(shape).save(folder / f"inputs/{name}-roi.png")
    return f"inputs/{name}-roi.png"


def make_case(rng, index, options):
    name, chain = f"random-{index:04}", ""
    while not chain:
        sides = [
            random.choice([random.randint(1, 9), *random.sample(range(10, 200), 4)]) for _ in "wh"
        ]
        picture = Picture(random.choice(ANY), *sides, random.choice([1, 1, 1, 1, 3, 4]))
        stack = np.stack([make_plane(rng, picture) for _ in range(picture.slices)])
        source = f"inputs/{name}.tif"
        stack = stack.reshape(picture.slices, picture.height, picture.width, -1)
        if options.images:
            photo = random.choice(options.images)
            picture, source = describe(photo), f"inputs/{photo.name}"
            shutil.copyfile(photo, options.folder / source)
        else:
            tifffile.imwrite(options.folder / source, stack, imagej=True, metadata={"axes": "ZYXS"})
        picture.roi = make_roi(rng, picture, options.folder, name)
        chain = make_chain(picture, options.filters)
    last = chain.split(" + ")[-1].split()[0]
    is_table = last == "measure" or (last == "particles" and random.random() < 0.7)
    return name, source, chain, picture.roi, f"expected/{name}.{'csv' if is_table else 'tif'}"


def describe(path):
    with Image.open(path) as image:
        return Picture({"L": "gray8", "RGB": "rgb"}.get(image.mode, "gray16"), *image.size, 1)


def main():
    parser = case_folder.option_parser(__doc__, count=300)
    parser.add_argument("--filters", type=lambda names: names.split(","), default=list(FILTERS))
    parser.add_argument("--images", type=Path, nargs="+", help="use these instead of random ones")
    options = parser.parse_args()
    rng = case_folder.start(options)
    rows = [Row(*make_case(rng, index, options)) for index in range(options.count)]
    case_folder.ask_imagej(options, rows, check=False)
    case_folder.write_cases(options, rows)


if __name__ == "__main__":
    main()
