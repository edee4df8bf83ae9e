#!/usr/bin/env python3
"""Makes random cases for the thresholds, backgrounds and clahe.

    tests/imagej/random_levels.py --oracle PROGRAM /tmp/cases
    build/tests/test_imagej --cases /tmp/cases/cases.tsv

ImageJ answers its own commands, and fiji_filters.py those of Fiji's plugins.
"""

import random

import case_folder
import fiji_filters
import fiji_methods
import numpy as np
import tifffile
from case_folder import Row
from random_cases import METHODS, Picture, make_plane, number

ANY = ["gray8", "gray16", "gray32", "rgb"]


def coin():
    return random.random() < 0.5


def words(**settings):
    return " ".join(f"{key.replace('_', '-')}={value}".lower() for key, value in settings.items())


def save(path, planes):
    tifffile.imwrite(
        path, planes.reshape(*planes.shape[:3], -1), imagej=True, metadata={"axes": "ZYXS"}
    )


class Case:
    """A random image. A maker returns its chain, and a macro or the answer."""

    def __init__(self, rng):
        self.rng, self.roi = rng, "-"

    def image(self, kinds, sides=(2, 90), slices=1):
        picture = Picture(random.choice(kinds), *(random.randint(*sides) for _ in "wh"), slices)
        self.planes = np.stack([make_plane(self.rng, picture) for _ in range(slices)])
        if picture.kind != "gray32" and coin():  # flat patches, and few values
            ends = np.percentile(self.planes, [random.uniform(0, 50), random.uniform(50, 100)])
            self.planes = np.clip(self.planes, *ends).astype(self.planes.dtype)
        return self.planes[0]

    def select(self):
        """Returns the selection as an index into the planes."""
        height, width = self.planes.shape[1:3]
        if random.random() < 0.7:
            return np.s_[:]
        x, y = random.randrange(width), random.randrange(height)
        w, h = random.randint(1, width - x), random.randint(1, height - y)
        self.roi = f"{x},{y},{w},{h}"
        return np.s_[:, y : y + h, x : x + w]


def then_8_bit(case, chain, macro):
    """Sometimes shows the display range."""
    if case.planes.dtype == np.uint8 or coin():
        return chain, macro
    return f"{chain} + convert type=gray8", f'{macro} run("8-bit");'


def top_hat(case):
    case.image(ANY)
    case.select()
    radius, light, subtract = number(0.1, random.choice([3, 15])), coin(), coin()
    options = f"radius={radius}" + " light" * light + " don't" * (not subtract)
    chain = f"top-hat {words(radius=radius, light=light, subtract=subtract)}"
    return then_8_bit(case, chain, f'run("Top Hat...", "{options}");')


def subtract_background(case):
    is_rgb = case.image(ANY, (9, 150)).ndim == 3
    radius = number(0.1, random.choice([3, 30, 200]))
    ticks = {name: coin() for name in ("light", "create", "sliding", "disable")}
    ticks["separate"] = is_rgb and coin()
    options = " ".join(name for name, is_on in ticks.items() if is_on)
    ticks |= {"paraboloid": ticks["sliding"], "smooth": not ticks["disable"]}
    del ticks["sliding"], ticks["disable"]
    chain = f"subtract-background {words(radius=radius, **ticks)}"
    return then_8_bit(case, chain, f'run("Subtract Background...", "rolling={radius} {options}");')


def nan_background(case):
    plane = case.image(["gray32"], (5, 90))
    if coin():
        lower, upper = np.round(np.percentile(plane, sorted(random.sample(range(100), 2))), 2)
        limits, setting = words(lower=lower, upper=upper), f"setThreshold({lower}, {upper});"
    else:
        index, dark = random.randrange(len(METHODS)), coin()
        limits = words(method=METHODS[index], dark=dark)
        setting = (
            f'm = getList("threshold.methods"); setAutoThreshold(m[{index}] + "{" dark" * dark}");'
        )
    return then_8_bit(case, f"nan-background {limits}", f'{setting} run("NaN Background");')


def mask(above, dark):
    return np.uint8(255) * (above == dark)


def auto_threshold(case):
    case.image(["gray8", "gray16"], (8, 40), slices=random.choice([1, 1, 3]))
    selected = case.planes[case.select()]
    method, dark, is_shared = random.choice(fiji_methods.METHODS), coin(), coin()
    ignored = {"ignore_black": coin(), "ignore_white": coin()}
    samples = [selected] if is_shared else selected
    levels = [fiji_filters.auto_level(some, method, **ignored) for some in samples]
    settings = words(method=method.__name__, dark=dark, stack_histogram=is_shared, **ignored)
    return f"auto-threshold {settings}", mask(case.planes > np.reshape(levels, (-1, 1, 1)), dark)


def local_threshold(case):
    case.image(["gray8"], (2, 50), slices=random.choice([1, 1, 2]))
    offset, k = random.randint(-9, 9), round(random.uniform(-0.6, 0.6), 2)
    choices = {
        "bernsen": {"contrast": random.randint(1, 90)},
        "niblack": {"k": k, "offset": offset},
        "sauvola": {"k": k, "r": number(20, 200)},
        "phansalkar": {"k": k, "r": number(0.1, 1)},
        **{name: {"offset": offset} for name in ("mean", "median", "midgrey")},
        **{name: {} for name in ("contrast", "otsu")},
    }
    method, given = random.choice(list(choices.items()))
    radius, dark = random.randint(1, random.choice([4, 20])), coin()
    above = [fiji_filters.above_local_level(v, method, radius, given) for v in case.planes]
    settings = words(method=method, radius=radius, dark=dark, **given)
    return f"local-threshold {settings}", mask(np.array(above), dark)


def clahe(case):
    fast = random.random() < 0.7
    plane = case.image(ANY, (2, 90 if fast else 30))
    settings = {
        "block": random.randint(3, random.choice([12, 70])),
        "bins": random.choice([256, random.randint(2, 256), random.randint(257, 1024)]),
        "slope": number(0.5, random.choice([5, 100])),
        "fast": fast,
    }
    answer, selected = case.planes.copy(), case.select()
    answer[selected] = fiji_filters.clahe(plane, **settings)[None][selected]
    return f"clahe {words(**settings)}", answer


MAKERS = [top_hat, subtract_background, nan_background, auto_threshold, local_threshold, clahe]


def main():
    options = case_folder.option_parser(__doc__, count=900).parse_args()
    rng = case_folder.start(options)
    np.seterr(all="ignore")  # the plugins divide by zero, and so must their answers
    rows = []
    for index in range(options.count):
        maker, case = MAKERS[index % len(MAKERS)], Case(rng)
        name = f"{maker.__name__}-{index:04}"
        chain, answer = maker(case)
        row = Row(name, f"inputs/{name}.tif", chain, case.roi, f"expected/{name}.tif")
        save(options.folder / row.input, case.planes)
        if isinstance(answer, str):
            row = row._replace(macro=answer)
        else:
            save(options.folder / row.expected, answer)
        rows.append(row)
    case_folder.ask_imagej(options, [row for row in rows if row.macro])
    case_folder.write_cases(options, rows)


if __name__ == "__main__":
    main()
