"""Holds `formula` to NumPy, on the CPU and on a GPU if there is one."""

import operator
import random

import numpy as np
import pytest
import tifffile
from csv_tables import parse_table

SHAPE = (7, 301)  # more than a CPU's run, and no whole number of a GPU's
Y, X = np.indices(SHAPE).astype(float)


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def images(imgfilter):
    """An image of each type as a.tif to d.tif, and their values."""
    rng = np.random.default_rng(0)
    floats = rng.normal(0, 3, SHAPE).astype("f4")
    floats.flat[:9] = [np.nan, np.inf, -np.inf, 0, -0.0, 1e-42, 3e38, 0.5, -2.5]
    made = {
        "a": rng.integers(0, 65536, SHAPE).astype("u2"),
        "b": floats,
        "c": rng.integers(0, 4, SHAPE).astype("u1"),
        "d": rng.integers(-32768, 32768, SHAPE).astype("i2"),
    }
    for name, pixels in made.items():
        tifffile.imwrite(imgfilter.folder / f"{name}.tif", pixels)
    return {name: pixels.astype(float) for name, pixels in made.items()}


def compute(imgfilter, device, formulas, more="b=b.tif c=c.tif d=d.tif", words=("a.tif",)):
    """Each formula's result, from one run."""
    steps = (
        f"use image=@input + formula value='{text}' {more} + save to={n}.tif\n"
        for n, text in enumerate(formulas)
    )
    (imgfilter.folder / "all.chain").write_text("".join(steps))
    imgfilter("run", "--chain", "all.chain", *words, "--device", device)
    return [tifffile.imread(imgfilter.folder / f"{n}.tif") for n in range(len(formulas))]


def assert_gives(imgfilter, device, cases, ulps=0, **options):
    results = compute(imgfilter, device, cases, **options)
    for (text, value), result in zip(cases.items(), results, strict=True):
        expected = np.broadcast_to(value, result.shape).astype("f4")
        assert result.dtype == "f4"
        np.testing.assert_allclose(result, expected, rtol=ulps * 2**-23, err_msg=text)


def truth(function):
    return lambda u, v: function(u, v) * 1.0


EXACT = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} / {})": np.divide,
    "({} % {})": np.fmod,
    "({} < {})": truth(np.less),
    "({} <= {})": truth(np.less_equal),
    "({} > {})": truth(np.greater),
    "({} >= {})": truth(np.greater_equal),
    "({} == {})": truth(np.equal),
    "({} != {})": truth(np.not_equal),
    "({} && {})": truth(np.logical_and),
    "({} || {})": truth(np.logical_or),
    "({} ? {} : {})": np.where,
    "min({}, {})": lambda u, v: np.where((v < u) | np.isnan(v), v, u),
    "max({}, {})": lambda u, v: np.where((v > u) | np.isnan(v), v, u),
    "-{}": operator.neg,
    "!{}": lambda u: np.logical_not(u) * 1.0,
    "isnan({})": lambda u: np.isnan(u) * 1.0,
    "abs({})": np.abs,
    "sqrt({})": np.sqrt,
    "floor({})": np.floor,
    "ceil({})": np.ceil,
    "(({}) ^ 2)": np.square,
}


def random_formula(rng, leaves, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(list(leaves.items()))
    pattern = rng.choice(list(EXACT) + list(EXACT)[:4] * 5)
    operands = [random_formula(rng, leaves, depth - 1) for _ in range(pattern.count("{}"))]
    texts, values = zip(*operands, strict=True)
    return pattern.format(*texts), EXACT[pattern](*values)


@pytest.mark.parametrize("seed", range(2))
def test_random_formulas_equal_numpys_doubles(imgfilter, device, images, seed):
    rng = random.Random(seed)
    leaves = images | {"x": X, "y": Y} | {text: np.float64(text) for text in ("0", ".1", "3e2")}
    cases = dict(random_formula(rng, leaves, 1 + n % 5) for n in range(80))
    assert_gives(imgfilter, device, cases)


def test_operators_bind_as_in_mathematics(imgfilter, device, images):
    a, b, c, d = images.values()
    cases = {
        "a - d - c * 2 / 4 + 1": a - d - c * 2 / 4 + 1,
        "-c^2": -(c**2),
        "2^c**2": 2 ** (c**2),
        "2^-c * 3": 2**-c * 3,
        "c == 0 || c > 1 && d < 0": (c == 0) | ((c > 1) & (d < 0)),
        "c < 2 == d < 0": (c < 2) == (d < 0),
        "c < 1 ? nan : c < 2 ? d : c - 2 ? b : -inf": np.choose(
            c.astype(int), [np.nan, d, -np.inf, b]
        ),
        "a * a - (a - 1) * (a + 1)": 1,
        "clamp(b, -1, c)": np.clip(b, -1, c),
        "(x - 150) / 10 % 0.1": np.fmod((X - 150) / 10, 0.1),
        "d % b": np.fmod(d, b),
        "round(b)": np.floor(b + 0.5),
        "\u00a0W * h\t+ +PI": SHAPE[0] * SHAPE[1] + np.pi,
        "floor(log10(10^(x % 23))) + floor(log2(2^x))": X % 23 + X,
    }
    assert_gives(imgfilter, device, cases)


def elementary(b, c):
    names = {"asin": "arcsin", "acos": "arccos", "atan": "arctan"}
    names |= {name: name for name in ("exp", "log", "log2", "log10", "sin", "cos", "tan")}
    cases = {f"{ours}(min(b, 9))": getattr(np, f)(np.minimum(b, 9)) for ours, f in names.items()}
    return cases | {"pow(b, c - 1.5)": b ** (c - 1.5), "b^c": b**c, "atan2(c, b)": np.arctan2(c, b)}


def test_functions_are_within_a_floats_last_place(imgfilter, device, images):
    assert_gives(imgfilter, device, elementary(images["b"], images["c"]), ulps=1)


def test_a_gpu_gives_the_same_doubles(imgfilter, gpu, images):
    """The remainder brings out the bits that rounding to a float would hide."""
    formulas = [*elementary(images["b"], images["c"]), "std(b)", "mean(b)", "b / d", "sqrt(a)"]
    formulas += [f"({text}) * 2^36 % 1" for text in formulas]
    on_cpu, on_gpu = (compute(imgfilter, device, formulas) for device in ("cpu", "cuda"))
    for text, ours, theirs in zip(formulas, on_cpu, on_gpu, strict=True):
        assert ours.tobytes() == theirs.tobytes(), text


@pytest.mark.parametrize(("name", "most"), [("gray8", 255), ("gray16", 65535)])
def test_integer_results_are_rounded_and_clamped(imgfilter, device, images, name, most):
    (result,) = compute(imgfilter, device, ["a * b"], f"b=b.tif type={name}", ["d.tif"])
    expected = np.clip(np.floor(np.nan_to_num(images["d"] * images["b"]) + 0.5), 0, most)
    assert np.iinfo(result.dtype).max == most
    np.testing.assert_array_equal(result, expected)


@pytest.mark.parametrize("roi", [None, "3,1,200,4", "c.tif"])
def test_statistics_are_of_the_selection(imgfilter, device, images, roi):
    rectangle = (X >= 3) & (X < 203) & (Y >= 1) & (Y < 5)
    inside = {None: X >= 0, "3,1,200,4": rectangle, "c.tif": images["c"] > 0}[roi]
    cases = {"selected": inside}
    for name, pixels in images.items():
        counted = np.sort(pixels[inside & np.isfinite(pixels)])
        median = np.median(counted) if name == "b" else counted[counted.size // 2]
        cases |= {
            f"{name} - mean({name})": pixels - counted.mean(),
            f"std({name})": counted.std(ddof=1),
            f"median({name})": median,
            f"min({name})": counted[0],
            f"max({name})": counted[-1],
        }
    assert_gives(imgfilter, device, cases, ulps=1, words=["a.tif", *["--roi", roi] * bool(roi)])


@pytest.mark.parametrize(
    ("samples", "median", "std"),
    [([-1, np.nan, 4, np.inf], 1.5, 12.5**0.5), ([0.1] * 999, 0.1, 0), ([np.nan], np.nan, np.nan)],
)
def test_statistics_leave_out_what_is_not_finite(imgfilter, samples, median, std):
    tifffile.imwrite(imgfilter.folder / "a.tif", np.array([samples], "f4"))
    assert_gives(imgfilter, "cpu", {"median(a)": median, "std(a)": std}, more="")


def test_calibrated_samples_are_their_values(imgfilter, device):
    samples = np.arange(15, dtype="u1").reshape(3, 5)
    line = {"cf": 0, "c0": -7, "c1": 0.5, "vunit": "K"}
    tifffile.imwrite(imgfilter.folder / "a.tif", samples, imagej=True, metadata=line)
    values = samples * 0.5 - 7
    assert_gives(imgfilter, device, {"a": values, "a - mean(a)": values + 3.5}, more="")

    # The result's samples are not calibrated a second time.
    table = imgfilter("run", "formula", "value=-a", "type=gray8", "+", "measure", "a.tif").stdout
    assert parse_table(table)[0]["Max"] == "7"


def test_a_stack_is_computed_slice_by_slice(imgfilter, device):
    rng = np.random.default_rng(2)
    a = rng.integers(0, 999, (3, 4, 2, 5, 9)).astype("u2")
    b = rng.integers(1, 99, (2, 5, 9)).astype("u1")
    tifffile.imwrite(imgfilter.folder / "a.tif", a, imagej=True)
    tifffile.imwrite(imgfilter.folder / "b.tif", b, imagej=True, metadata={"axes": "CYX"})
    t, z, _, y, x = np.indices(a.shape)
    cases = {
        "x + 10 * y + 100 * z + 1000 * t": x + 10 * y + 100 * z + 1000 * t,
        "a / b * mean(b)": a / b * b.mean((1, 2), keepdims=True),
        "a - max(a)": 1.0 * a - a.max((3, 4), keepdims=True),
    }
    assert_gives(imgfilter, device, cases, more="b=b.tif")
    assert_gives(imgfilter, device, {"a * 2 + y": a * 2 + y}, more="")

    tifffile.imwrite(imgfilter.folder / "c.tif", b[0])
    tifffile.imwrite(imgfilter.folder / "d.tif", a[::-1], imagej=True)
    assert_gives(imgfilter, device, {"a / b": a / b}, more="b=b.tif")
    assert_gives(imgfilter, device, {"a / c - d": a / b[0] - a[::-1]}, more="c=c.tif d=d.tif")


def test_gray_and_colour_stacks_mix(imgfilter, device):
    rng = np.random.default_rng(4)
    rgb, gray = rng.integers(1, 256, (4, 5, 9, 3), "u1"), rng.integers(1, 256, (4, 5, 9), "u1")
    tifffile.imwrite(imgfilter.folder / "a.tif", gray, photometric="minisblack")
    tifffile.imwrite(imgfilter.folder / "rgb.tif", rgb, photometric="rgb")
    ratio = gray[..., None] / rgb
    assert_gives(imgfilter, device, {"a / b": ratio}, more="b=rgb.tif")
    assert_gives(imgfilter, device, {"b / a": ratio}, more="b=a.tif", words=["rgb.tif"])
    assert_gives(imgfilter, device, {"b + x": gray + X[:5, :9]}, more="b=a.tif", words=["rgb.tif"])


def test_colour_is_computed_colour_by_colour(imgfilter, device, images):
    rgb = np.random.default_rng(3).integers(1, 256, (*SHAPE, 3)).astype("u1")
    tifffile.imwrite(imgfilter.folder / "rgb.tif", rgb)
    a = images["a"][..., None]
    cases = {"a / b": a / rgb, "b / mean(b) + max(a)": rgb / rgb.mean((0, 1)) + a.max()}
    assert_gives(imgfilter, device, cases, more="b=rgb.tif")
    assert_gives(
        imgfilter,
        device,
        {"b / c": rgb[..., 0] / rgb[..., 2]},
        more="b=@input:1 c=@input:3 type=gray32",
        words=["rgb.tif"],
    )
    (gray,) = compute(imgfilter, device, ["a"], "type=rgb16")
    np.testing.assert_array_equal(gray, np.repeat(a, 3, axis=2))
    words = ["run", "formula", "value=a", "type=gray8", "rgb.tif", "out.tif"]
    assert "a is in colour" in imgfilter.refusal(*words, status=2)


def test_the_largest_formulas_work(imgfilter, device, images):
    c, balanced = images["c"], "-c"
    for _ in range(9):
        balanced = f"({balanced}+{balanced})"
    cases = {
        "+".join("c" * 2048): c * 2048,
        "(" * 99 + "c" + ")" * 99: c,
        "".join(f"x=={n}?c*{n}:" for n in range(90)) + "0": np.where(X < 90, c * X, 0),
        balanced: c * -512,
    }
    assert_gives(imgfilter, device, cases)


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("[here]", "expected a number, a name or '('"),
        ("a + [here]* 2", "character 5"),
        ("2[here]a", "expected an operator"),
        ("(a + 1[here]", "')'"),
        ("a + 1[here])", "no bracket is open"),
        ("[here]v + 1", "the image is a"),
        ("a / [here]b", "b=other.tif"),
        ("mean([here]c)", "c=other.tif"),
        ("[here]sine(a)", "unknown function"),
        ("[here]ln(a)", "is log"),
        ("[here]c1 / c2", "b=@input:2"),
        ("[here]a(x + 1)", "multiply with *"),
        ("[here]sqrt a", "brackets"),
        ("pow(a[here])", "pow takes 2 arguments"),
        ("max(a, 0[here],5)", "max takes 2 arguments"),
        ("max(a + 1[here])", "or only an image's name"),
        ("mean([here]a * 2)", "only an image's name"),
        ("a * 0[here],5", "has a point"),
        ("a [here]= 1", "=="),
        ("a > 1 ? 2[here]", "':'"),
        ("1 < a [here]< 5", "do not chain"),
        ("[here]1e999", "too large"),
        ("a\u00a0[here]\u2212 1", "character 3"),
    ],
)
def test_a_mistake_is_shown_at_its_place(imgfilter, marked, cause):
    words = ["run", "formula", "value=" + marked.replace("[here]", ""), "absent.tif", "out.tif"]
    message = imgfilter.refusal(*words, status=2)
    assert f"'{marked}'" in message and cause in message


@pytest.mark.parametrize(
    ("text", "limit"),
    [("(" * 100 + "a", "100 deep"), ("-" * 4000 + "a", "100 deep"), ("a+" * 2048 + "a", "4096")],
    ids=["brackets", "signs", "length"],
)
def test_length_and_nesting_are_limited(imgfilter, text, limit):
    words = ["run", "formula", f"value={text}", "absent.tif", "out.tif"]
    assert limit in imgfilter.refusal(*words, status=2)
