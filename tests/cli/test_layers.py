"""Includes point one way, as docs/architecture.md draws them."""

import re

import pytest
from conftest import ROOT

BELOW = {
    "base": [],
    "image": ["base"],
    "device": ["image"],
    "codec": ["device"],
    "plugin": ["device"],
    "graph": ["plugin", "codec"],
    "files": ["graph"],
    "api": ["files"],
    "check": ["files"],
    "batch": ["api"],
    "cli": ["batch", "check"],
}


def reach(layer):
    return {layer}.union(*map(reach, BELOW[layer]))


def includes_in(folder):
    sources = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".cu")]
    assert sources
    for path in sources:
        for name in re.findall(r'^#include ["<](.+)[">]', path.read_text(), re.MULTILINE):
            yield str(path.relative_to(ROOT)), name


@pytest.mark.parametrize("folder", [*(f"host/{layer}" for layer in BELOW), "plugins", "kernels"])
def test_a_folder_sees_only_the_layers_below_it(folder):
    allowed = reach(folder.removeprefix("host/")) if folder.startswith("host/") else set()
    for path, name in includes_in(folder):
        assert name.partition("/")[0] not in BELOW.keys() - allowed, (path, name)
        assert not name.startswith(("cuda", "nvrtc")) or "/device/cuda/" in path, (path, name)
