"""Fixtures for tests of the Python package. IMGFILTER_BUILD names the build folder that has it."""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("IMGFILTER_BUILD", ROOT / "build")).resolve()
NUCLEI, LAKE = (ROOT / "samples" / "images" / name for name in ("nuclei.tif", "lake.png"))

# Neither the tests nor the programs that they start see the user's plugins or settings.
HOME = tempfile.TemporaryDirectory()
USERS_ENVIRONMENT = dict(os.environ)
for setting in "IMGFILTER_DEVICE", "IMGFILTER_PLUGIN_PATH", "XDG_CACHE_HOME":
    os.environ.pop(setting, None)
os.environ["HOME"] = HOME.name
sys.path.insert(0, str(BUILD / "host" / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join([sys.path[0], *filter(None, [os.getenv("PYTHONPATH")])])


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(*words, **options):
    """Runs a program, which must succeed, and returns what it printed."""
    words = [*map(str, words)]
    options = {"capture_output": True, "text": True, "timeout": 600} | options
    done = subprocess.run(words, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def command(*words):
    return start(BUILD / "host" / "imgfilter", *words)


def python(*words, **options):
    return start(sys.executable, *words, **options)


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return {name: [row[i] for row in rows] for i, name in enumerate(header)}


def noise(shape, dtype="uint16", seed=0):
    top = 256 if np.dtype(dtype).itemsize == 1 else 30000
    values = np.random.default_rng(seed).random(shape) * top
    return values.astype(dtype)


def discs(shape, centers, radius=8, level=1000):
    """A gray16 image of bright discs, each at its (y, x)."""
    y, x = np.indices(shape)
    inside = [(y - cy) ** 2 + (x - cx) ** 2 <= radius**2 for cy, cx in centers]
    return np.where(np.any(inside, axis=0), level, 0).astype("uint16")


def assert_same(found, expected):
    np.testing.assert_array_equal(np.asarray(found), np.asarray(expected), strict=True)


def assert_same_table(found, expected):
    assert list(found) == list(expected)
    for name in expected:
        assert_same(found[name], expected[name])
