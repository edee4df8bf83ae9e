#!/usr/bin/env python3
"""Makes random cases of the filters on channels, stacks, geometry and drawing, for test_imagej.

    tests/imagej/random_figures.py --oracle PROGRAM /tmp/cases
    build/tests/test_imagej --cases /tmp/cases/cases.tsv

Each maker saves a case's images, and returns its chain and the macro that does the same in ImageJ.
They steer clear of the differences listed in docs/imagej.md.
"""

import random

import case_folder
import numpy as np
import tifffile
from case_folder import Row
from random_cases import Picture, make_plane, number

GRAY = ("gray8", "gray16", "gray32")
ANY = (*GRAY, "rgb")
LUTS = "red green blue grays cyan magenta yellow fire ice spectrum".split()
PROJECTIONS = {
    "max": "Max Intensity",
    "min": "Min Intensity",
    "sum": "Sum Slices",
    "std": "Standard Deviation",
    "median": "Median",
}


class Case:
    def __init__(self, name, folder, rng):
        self.name, self.folder, self.rng = name, folder, rng
        self.width, self.height = random.randint(4, 120), random.randint(4, 120)
        self.kind, self.roi, self.files = None, "-", []
        self.has_nan = random.random() < 0.3

    def image(self, kinds=ANY, shape=(1, 1, 1), size=None):
        """Saves an image of (frames, slices, channels). All of a case's are of the first's type."""
        self.kind = self.kind or random.choice(kinds)
        picture = Picture(self.kind, *(size or (self.width, self.height)), 1)
        planes = np.stack([make_plane(self.rng, picture) for _ in range(np.prod(shape))])
        planes = planes.reshape(*shape, picture.height, picture.width, -1)
        if self.kind == "gray32" and self.has_nan:
            planes[self.rng.random(planes.shape) < 0.03] = np.nan
        self.files.append(f"inputs/{self.name}-{len(self.files)}.tif")
        path = self.folder / self.files[-1]
        tifffile.imwrite(path, planes, imagej=True, metadata={"axes": "TZCYXS"})
        return self.files[-1]

    def select(self, chance=0.3):
        if random.random() < chance:
            x, y = random.randrange(self.width - 2), random.randrange(self.height - 2)
            width, height = random.randint(2, self.width - x), random.randint(2, self.height - y)
            self.roi = f"{x},{y},{width},{height}"

    def limits(self):
        top = {"gray16": 5000, "gray32": 300}.get(self.kind, 255)
        low = number(0, top / 2)
        return low, round(low + number(2, top / 2), 2)

    def paint(self, ground):
        """A value, and the macro that makes it the "Foreground" or the "Background"."""
        value = random.randint(0, 255)
        if self.kind == "rgb":
            return value, f"set{ground}Color({value}, {value}, {value});"
        return value, f"Color.set{ground}Value({value});"


def opened(path, title):
    return f'open(dir + "{path}"); rename("{title}");'


def switch(word):
    """The value of a boolean parameter, and the word that turns it on in a macro."""
    return random.choice([("true", word), ("false", "")])


def interpolation():
    return random.choice(["none", "bilinear", "bicubic"])


def depth(least=1):
    return 1, random.randint(least, 6), 1


def rotate_by(case):
    case.image(shape=depth())
    angle, how = random.choice([number(-400, 400), 45 * random.randint(-8, 8)]), interpolation()
    enlarge, word = switch("enlarge")
    case.select(0 if word else 0.3)
    return (
        f"rotate-by angle={angle} interpolation={how} enlarge={enlarge}",
        f'run("Rotate... ", "angle={angle} grid=0 interpolation={how.title()} {word} stack");',
    )


def translate(case):
    case.image(shape=depth())
    case.select()
    x, y, how = number(-30, 30), number(-30, 30), interpolation()
    return (
        f"translate x={x} y={y} interpolation={how}",
        f'run("Translate...", "x={x} y={y} interpolation={how.title()} stack");',
    )


def scale(case):
    case.has_nan = False
    case.image()
    case.select()
    x, y, how = number(0.3, 3), number(0.3, 3), interpolation()
    average, word = switch("average")
    return (
        f"scale x={x} y={y} interpolation={how} average={average}",
        f'run("Scale...", "x={x} y={y} interpolation={how.title()} {word} create");',
    )


def binning(case):
    z = random.choice([1, 1, 3])
    case.image(shape=depth(z))
    x, y = random.randint(2, 4), random.randint(2, 4)
    method = random.choice(
        ["mean", "median", "min", "max"] + ["sum"] * (case.kind != "rgb" or z == 1)
    )
    word = "Average" if method == "mean" else method.title()
    return (
        f"bin x={x} y={y} z={z} method={method}",
        f'run("Bin...", "x={x} y={y} z={z} bin={word}");',
    )


def canvas_size(case):
    case.image(shape=depth())
    size = f"width={random.randint(1, 150)} height={random.randint(1, 150)}"
    sides = random.choice(["top", "center", "bottom"]), random.choice(["left", "center", "right"])
    position = "-".join(dict.fromkeys(sides))
    value, setting = case.paint("Background")
    return (
        f"canvas-size {size} position={position} value={value}",
        f'{setting} run("Canvas Size...", "{size} position={position.title()}");',
    )


def merge_channels(case):
    slots = random.sample(range(1, 8), random.randint(2, 4))
    files = [case.image(GRAY) for _ in slots]
    others = list(zip(slots[1:], files[1:], strict=True))
    rgb, word = random.choice([("true", ""), ("false", "create")])
    low, high = case.limits()
    return (
        f"display-range min={low} max={high} + merge-channels slot={slots[0]} rgb={rgb} "
        + " ".join(f"c{slot}={file}" for slot, file in others),
        f'setMinAndMax({low}, {high}); rename("c{slots[0]}");'
        + "".join(opened(file, f"c{slot}") for slot, file in others)
        + f'run("Merge Channels...", "{" ".join(f"c{slot}=c{slot}" for slot in slots)} {word}");',
    )


def stack_to_rgb(case):
    channels = random.randint(2, 7)
    case.image(GRAY, (random.randint(1, 2), random.randint(1, 3), channels))
    luts = random.choices(LUTS, k=channels)
    pair = "{:.0f},{:.0f}" if case.kind == "gray8" else "{},{}"
    ranges = [pair.format(*case.limits()) for _ in luts]
    return (
        f"stack-to-rgb luts={','.join(luts)} ranges={'/'.join(ranges)}",
        'Stack.setDisplayMode("composite");'
        + "".join(
            f'Stack.setChannel({c + 1}); run("{luts[c].title()}"); setMinAndMax({ranges[c]});'
            for c in range(channels)
        )
        + 'run("Stack to RGB", "slices frames");',
    )


def lut(case):
    case.image(GRAY)
    name, (low, high) = random.choice(LUTS), case.limits()
    return (
        f"lut name={name} + display-range min={low} max={high} + stack-to-rgb",
        f'run("{name.title()}"); setMinAndMax({low}, {high}); run("RGB Color");',
    )


def display_range(case):
    case.image()
    low, high = case.limits()
    chain, macro = f"display-range min={low} max={high}", f"setMinAndMax({low}, {high});"
    if case.kind == "gray32":
        return f"{chain} + convert type=gray8", f'{macro} run("8-bit");'
    case.select()
    if case.kind == "rgb":
        return chain, macro
    return f"{chain} + apply-lut", f'{macro} run("Apply LUT");'


def color_stack(case):
    case.image(["rgb"])
    space = random.choice(["RGB", "HSB", "Lab"])
    return f"color-stack space={space.lower()}", f'run("{space} Stack");'


def substack(case):
    shape = [random.randint(2, 5) for _ in "tzc"]
    case.image(GRAY, shape)
    lists = []
    for name, count in zip(("frames", "slices", "channels"), shape, strict=True):
        picked = ",".join(str(random.randint(1, count)) for _ in range(random.randint(1, 3)))
        lists.append(f"{name}={random.choice([picked, f'2-{count}', f'1-{count}-2'])}")
    return f"substack {' '.join(lists)}", f'run("Make Substack...", "{" ".join(lists)}");'


def grouped_projection(case):
    group, method = random.randint(2, 4), random.choice(list(PROJECTIONS))
    case.image(shape=(1, group * random.randint(1, 3), 1))
    return (
        f"z-project method={method} group={group}",
        f'run("Grouped Z Project...", "projection=[{PROJECTIONS[method]}] group={group}");',
    )


def concatenate(case):
    case.image(shape=depth(2))
    size = random.choice([None, (random.randint(4, 120), random.randint(4, 120))])
    other = case.image(shape=depth(2), size=size)
    return (
        f"concatenate with={other}",
        f'{opened(other, "other")} run("Concatenate...", "image1=input image2=other");',
    )


def hyperstack(case):
    channels, slices, frames = (random.randint(2, 4) for _ in "czt")
    case.image(GRAY, (1, channels * slices * frames, 1))
    counts = f"channels={channels} slices={slices} frames={frames}"
    order = random.choice(["ctz", "zct", "ztc", "tcz", "tzc"])
    return (
        f"hyperstack {counts} order={order}",
        f'run("Stack to Hyperstack...", "order=xy{order} {counts} display=Color");',
    )


def montage(case):
    case.has_nan = False
    case.image(shape=depth(2))
    grid = f"columns={random.randint(1, 4)} rows={random.randint(1, 3)}"
    grid += f" scale={random.choice([1, number(0.5, 2.5)])} border={random.randint(0, 4)}"
    return f"montage {grid}", f'run("Make Montage...", "{grid}");'


def fill(case):
    case.image(shape=depth())
    case.select(1)
    command = random.choice(["Clear", "Clear Outside", "Fill"])
    value, setting = case.paint("Foreground" if command == "Fill" else "Background")
    return (
        f"{command.lower().replace(' ', '-')} value={value}",
        f'{setting} run("{command}", "stack");',
    )


def paste(case):
    case.image()
    other = case.image(size=(random.randint(1, 60), random.randint(1, 60)))
    x, y = random.randint(-20, case.width), random.randint(-20, case.height)
    return (
        f"paste with={other} x={x} y={y}",
        f'{opened(other, "other")} Image.copy(); selectImage("input"); Image.paste({x}, {y});',
    )


def scale_bar(case):
    case.image(["gray8", "rgb"], size=(random.randint(90, 300), random.randint(60, 300)))
    pixel, color = random.randint(20, 200) / 100, random.choice(["white", "black"])
    bar = f"width={random.randint(2, 15)} thickness={random.randint(1, 9)}"
    corner = random.choice(["upper", "lower"]), random.choice(["left", "right"])
    return (
        f"set-scale pixel-width={pixel} unit=um + "
        f"scale-bar {bar} position={'-'.join(corner)} color={color}",
        f'run("Properties...", "pixel_width={pixel} pixel_height={pixel} unit=um");'
        f'run("Scale Bar...", "{bar} height=1 font=14 color={color.title()} background=None '
        f'location=[{" ".join(corner).title()}] horizontal hide");',
    )


MAKERS = [
    *[rotate_by, translate, scale, binning, canvas_size],
    *[merge_channels, stack_to_rgb, lut, display_range, color_stack],
    *[substack, grouped_projection, concatenate, hyperstack, montage, fill, paste, scale_bar],
]


def make_case(rng, index, folder):
    maker = MAKERS[index % len(MAKERS)]
    case = Case(f"{maker.__name__}-{index:04}", folder, rng)
    chain, macro = maker(case)
    return case.name, case.files[0], chain, case.roi, f"expected/{case.name}.tif", macro


def main():
    options = case_folder.option_parser(__doc__, count=540).parse_args()
    rng = case_folder.start(options)
    rows = [Row(*make_case(rng, index, options.folder)) for index in range(options.count)]
    case_folder.ask_imagej(options, rows, check=False)
    case_folder.write_cases(options, rows)


if __name__ == "__main__":
    main()
