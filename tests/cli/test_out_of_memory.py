"""Fails each allocation of a run in turn, those of the libraries too."""

import itertools
import os
import shutil

import numpy as np
import pytest
import tifffile
from pictures import save_noise
from PIL import Image

RUNS = {
    "png": "kmeans k=2..3 rgb.png out.png --table out.csv --report out.json",
    "jpeg": "gaussian + resize width=9 rgb.jpg out.jpg",
    "tiff": "median + z-project method=median stack.tif out.tif --compression small",
    "objects": "threshold + watershed + particles redirect=gray.png gray.png o.tif --roi gray.png",
}


@pytest.fixture
def inputs(tmp_path):
    save_noise(tmp_path / "gray.png")
    Image.fromarray(save_noise(tmp_path / "rgb.png", (20, 30, 3))).save(tmp_path / "rgb.jpg")
    stack = np.arange(3 * 8 * 9, dtype=np.uint16).reshape(3, 8, 9)
    tifffile.imwrite(tmp_path / "stack.tif", stack, imagej=True, compression="zlib")
    return set(os.listdir(tmp_path))


@pytest.fixture
def few_plugins(imgfilter, tmp_path_factory, name):
    """Moves the program beside only the plugins it needs, since each adds allocations."""
    prefix = tmp_path_factory.mktemp("prefix")
    (prefix / "bin").mkdir()
    (prefix / "lib/imgfilter/plugins").mkdir(parents=True)
    for entry in imgfilter.json("list")["filters"]:
        if entry["name"] in RUNS[name].split():
            shutil.copy(entry["plugin"], prefix / "lib/imgfilter/plugins")
    imgfilter.path = shutil.copy(imgfilter.path, prefix / "bin")


def take_outputs(folder, inputs):
    made = {name: (folder / name).read_bytes() for name in set(os.listdir(folder)) - inputs}
    for name in made:
        (folder / name).unlink()
    made.pop("out.json", None)  # it holds times
    return made


@pytest.mark.parametrize("name", RUNS)
def test_a_failed_allocation_is_a_clear_error(imgfilter, inputs, few_plugins, name):
    words = ["run", *RUNS[name].split(), "--threads=1", "--device=cpu"]
    imgfilter(*words)
    right = take_outputs(imgfilter.folder, inputs)

    env = {"LD_PRELOAD": str(imgfilter.test_plugin("failing_malloc")), "FAILED_MARK": "mark"}
    env["ASAN_OPTIONS"] = "verify_asan_link_order=0:exitcode=99"
    for number in itertools.count(1):
        done = imgfilter(*words, status=None, env=env | {"FAIL_ALLOCATION": str(number)})
        made = take_outputs(imgfilter.folder, inputs)
        if made.pop("mark", None) is None:
            break
        context = f"allocation {number}: {done.stderr}"
        if done.returncode == 0:
            assert made == right, context
        else:
            assert done.returncode == 6, context
            assert "memory" in done.stderr, context
            assert made.items() <= right.items(), context
    assert number > 50
