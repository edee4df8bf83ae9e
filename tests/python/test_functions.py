"""The function that each filter gets: its pixels, signature, stub and errors."""

import inspect
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import BUILD, LAKE, NUCLEI, ROOT, assert_same, command, discs, noise, python

import imgfilter

FILTERS = [
    entry["name"]
    for entry in json.loads(command("list", "--json"))["filters"]
    if entry["category"] != "Branches"
]


def python_name(name):
    return {"with": "with_", "from": "from_"}.get(name, name.replace("-", "_"))


@pytest.mark.parametrize("name", FILTERS)
def test_signature_and_docstring_are_those_of_help(name):
    described = json.loads(command("help", name, "--json"))
    function = getattr(imgfilter, python_name(name))
    parameters = inspect.signature(function).parameters
    text = " ".join(function.__doc__.split())
    assert text.startswith(described["summary"])
    for param in described["params"]:
        default = parameters[python_name(param["name"])].default
        if param["required"]:
            assert default is inspect.Parameter.empty
        else:
            assert default == param["default"] or str(default) == param["default"]
        assert param["help"] in text
    assert all(column["help"] in text for column in described["columns"])
    assert ("return_table" in parameters) == bool(described["columns"])
    assert function.__name__ in dir(imgfilter)


@pytest.mark.parametrize(
    ("path", "name", "params", "words"),
    [
        (NUCLEI, "gaussian", {}, ""),
        (NUCLEI, "gaussian", {"sigma": np.float32(1.5)}, "sigma=1.5"),
        (NUCLEI, "subtract-background", {"radius": 20, "light": np.True_}, "radius=20 light=yes"),
        (NUCLEI, "threshold", {"lower": 500, "upper": np.inf}, "lower=500 upper=inf"),
        (NUCLEI, "resize", {"width": np.int64(100), "height": None}, "width=100"),
        (NUCLEI, "convolve", {"kernel": np.tri(3)}, "kernel=1,0,0/1,1,0/1,1,1"),
        (NUCLEI, "calculate", {"op": "add", "with_": NUCLEI}, "op=add with=@input"),
        (NUCLEI, "calculate", {"op": "add", "with_": "@input"}, "op=add with=@input"),
        (NUCLEI, "median", {"roi": (10, 20, 30, 40)}, "--roi 10,20,30,40"),
        (LAKE, "rotate", {"angle": -90}, "angle=270"),
        (LAKE, "kmeans", {"k": 5, "distance_weight": 0.3}, "k=5 distance-weight=0.3"),
    ],
)
def test_pixels_are_the_commands(path, name, params, words):
    command("run", name, *words.split(), path, "out.tif")
    found = getattr(imgfilter, python_name(name))(imgfilter.read(path).array, **params)
    assert type(found) is np.ndarray
    assert_same(found, imgfilter.read("out.tif"))


def as_python(text):
    try:
        return json.loads(text)
    except ValueError:
        return text


@pytest.mark.parametrize("name", FILTERS)
def test_example_gives_the_commands_pixels(name):
    """The first of a few images that the command takes is the one that is compared."""
    words = (json.loads(command("help", name, "--json"))["example"] or "").split()
    words = [re.sub(r"=\w+\.(tif|png)$", "=in.tif", word) for word in words]
    params = {python_name(key): as_python(text) for key, text in (w.split("=", 1) for w in words)}
    stack = imgfilter.read(NUCLEI)[:240, :240] // np.arange(1, 13, dtype="uint16")[:, None, None]
    masks = (stack > stack.mean()).astype("uint8") * 255
    images = [(stack, "ZYX"), (masks, "ZYX"), (stack[0], "YX"), (stack[:3], "CYX")]
    images += [(stack.astype("float32"), "ZYX"), (imgfilter.read(LAKE).array, "YXS")]
    for image, axes in images:
        imgfilter.write("in.tif", image, axes=axes)
        line = [BUILD / "host" / "imgfilter", "run", name, *words, "in.tif", "out.tif"]
        if subprocess.run(line, capture_output=True, check=False).returncode == 0:
            found = getattr(imgfilter, python_name(name))(image, axes=axes, **params)
            assert_same(np.squeeze(found), imgfilter.read("out.tif"))
            return
    pytest.fail("the command takes none of the images")


def test_second_image_and_selection_may_be_arrays():
    a, b = noise((30, 40), seed=1), noise((30, 40), seed=2)
    assert_same(imgfilter.calculate(a, op="max", with_=b), np.maximum(a, b))
    assert_same(imgfilter.math(a, op="set", value=7, roi=b > 9000), np.where(b > 9000, 7, a))


def test_table_is_returned_on_request():
    mask = discs((60, 80), [(15, 15), (40, 60)]) > 0
    labels, table = imgfilter.particles(mask, extra=["feret", "std"], return_table=True)
    assert_same(labels, imgfilter.particles(mask))
    assert table["Area"].tolist() == [mask.sum() / 2] * 2
    assert {"Feret", "StdDev"} <= table.keys()


@pytest.mark.parametrize("kind", [dict, pd.DataFrame])
def test_table_serves_as_a_parameter(kind):
    lake = imgfilter.read(LAKE).array
    labels, table = imgfilter.kmeans(lake, k=4, output="labels", return_table=True)
    assert_same(imgfilter.kmeans(lake[:50], centers=kind(table), output="labels"), labels[:50])


@pytest.mark.parametrize(
    ("name", "params", "words"),
    [
        ("gaussian", {"sigma": -1}, "sigma=-1"),
        ("gaussian", {"sigma": "wide"}, "sigma=wide"),
        ("gaussian", {"sigam": 2}, "sigam=2"),
        ("threshold", {"method": "otsy"}, "method=otsy"),
        ("kmeans", {"k": 2.5}, "k=2.5"),
        ("math", {}, ""),
    ],
)
def test_wrong_parameter_is_refused_in_the_commands_words(name, params, words):
    with pytest.raises(ValueError, match=name) as raised:
        getattr(imgfilter, name)(noise((8, 8)), **params)
    line = [BUILD / "host" / "imgfilter", "run", name, *words.split(), NUCLEI, "out.tif"]
    assert (
        str(raised.value) in subprocess.run(line, capture_output=True, check=False).stderr.decode()
    )


@pytest.mark.parametrize("sigma", [[1, 2], np.array([1.0, 2.0]), "1.0,2", "2 + invert", "2\0"])
def test_a_value_is_one_value(sigma):
    with pytest.raises(ValueError, match="sigma|null byte"):
        imgfilter.gaussian(noise((8, 8)), sigma=sigma)


def test_functions_can_be_pickled():
    assert pickle.loads(pickle.dumps(imgfilter.fill_holes)) is imgfilter.fill_holes


def test_importing_everything_hides_no_builtin():
    names = {}
    exec("from imgfilter import *", names)
    assert "run" in names
    assert not {"min", "max", "open"} & names.keys()


def test_repeated_calls_tell_equal_values_apart():
    ones = np.ones((4, 4), "float32")
    for value in 0.0, -0.0, 0.0:
        assert_same(
            np.signbit(imgfilter.math(ones, op="multiply", value=value)), np.signbit(ones * value)
        )


def test_repeated_call_reads_a_file_again():
    image = noise((9, 9), "uint8")
    for k in 2, 3:
        _, table = imgfilter.kmeans(image, k=k, return_table=True)
        pd.DataFrame(table).to_csv("centers.csv", index=False)
        assert len(np.unique(imgfilter.kmeans(image, centers="centers.csv"))) == k


@pytest.fixture
def third_party(tmp_path):
    """A folder with a plugin whose one filter, negate, inverts."""
    (tmp_path / "plugins").mkdir()
    shutil.copy(BUILD / "tests" / "plugins" / "without_nvcc.so", tmp_path / "plugins")
    yield tmp_path / "plugins"
    imgfilter.configure()


def test_third_partys_filter_is_a_function(third_party):
    assert not hasattr(imgfilter, "negate")
    imgfilter.configure(plugin_folders=[third_party])
    image = noise((9, 9), "uint8")
    assert_same(imgfilter.negate(image), 255 - image)
    negate = imgfilter.negate
    imgfilter.configure()
    assert not hasattr(imgfilter, "negate")
    with pytest.raises(ValueError, match="negate"):
        negate(image)


def test_third_partys_filter_gets_a_stub(third_party):
    env = os.environ | {"IMGFILTER_PLUGIN_PATH": str(third_party)}
    assert "def negate(image: ImageT, /, *," in python("-m", "imgfilter.stubs", env=env)


def test_chain_compiles_a_plugin_from_source():
    lake = imgfilter.read(LAKE)
    shutil.copytree(ROOT / "samples" / "plugins" / "sepia", "sepia")
    found = imgfilter.run("./sepia", lake, device="cpu").image
    command("run", "./sepia", LAKE, "out.tif", "--device", "cpu")
    assert_same(found, imgfilter.read("out.tif"))


def test_stub_lets_mypy_check_calls():
    Path("use.py").write_text(
        "import imgfilter\n"
        "image = imgfilter.read('a.tif')\n"
        "mask: imgfilter.Image = imgfilter.threshold(image, method='otsu')\n"
        "area = imgfilter.particles(mask, return_table=True)[1]['Area'].sum()\n"
        "last: imgfilter.Image = imgfilter.run('invert', mask).image\n"
        "imgfilter.threshold(image, method='otsy')\n"
        "imgfilter.gaussian(image, sigam=2)\n"
        "imgfilter.gaussain(image)\n"
    )
    line = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        f"--cache-dir={BUILD / 'mypy-cache'}",
        "use.py",
    ]
    # On MYPYPATH, the stub's own faults are reported too.
    env = os.environ | {"MYPYPATH": str(BUILD / "host" / "python"), "PYTHONPATH": ""}
    told = subprocess.run(line, capture_output=True, text=True, env=env, check=False).stdout
    faulted = [line.split(":")[1] for line in told.splitlines() if ": error:" in line]
    assert faulted == ["6", "7", "8"], told
