"""Includes point one way, as docs/architecture.md draws them, and the library keeps to itself."""

import graphlib
import re
import subprocess

import pytest
from program import BUILD, ROOT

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


def matches_in(pattern, *folders):
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    sources = [path for path in sources if path.suffix in (".c", ".h", ".cu")]
    assert sources
    for path in sources:
        for found in re.findall(pattern, path.read_text(), re.MULTILINE):
            yield str(path.relative_to(ROOT)), found


def includes_in(folder):
    return matches_in(r'^#include ["<](.+)[">]', folder)


@pytest.mark.parametrize("folder", [*(f"host/{layer}" for layer in BELOW), "plugins", "kernels"])
def test_a_folder_sees_only_the_layers_below_it(folder):
    allowed = reach(folder.removeprefix("host/")) if folder.startswith("host/") else set()
    for path, name in includes_in(folder):
        assert name.partition("/")[0] not in BELOW.keys() - allowed, (path, name)
        assert not name.startswith(("cuda", "nvrtc")) or "/device/cuda/" in path, (path, name)


def test_no_files_of_the_host_include_each_other_in_a_circle():
    """A source and its header count as one file, so this also finds most circles of calls."""
    order = graphlib.TopologicalSorter()
    for path, name in includes_in("host"):
        user, used = path.rpartition(".")[0], f"host/{name}".rpartition(".")[0]
        if user != used:
            order.add(user, used)
    files = list(order.static_order())
    assert files.index("host/graph/node") < files.index("host/graph/run")


LIBRARY = [f"host/{layer}" for layer in reach("api")]


def symbols(which):
    command = ["nm", "-D", which, BUILD / "host" / "libimgfilter.so"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return {line.split()[-1].partition("@")[0] for line in lines}


def test_the_library_exports_its_header_and_nothing_else():
    header = (ROOT / "host/include/imgfilter/imgfilter.h").read_text()
    declared = set(re.findall(r"\b(imgfilter_\w+)\(", header))
    assert symbols("--defined-only") == declared | {"IMGFILTER_1"}


def test_the_library_neither_prints_nor_exits_nor_takes_over_the_process():
    calls = "printf|puts|putchar|perror|exit|_exit|abort|signal|sigaction|setlocale|setenv|chdir"
    assert not list(matches_in(rf"\b(?:stderr|(?:{calls})\()", *LIBRARY, "plugins"))


def test_the_library_reads_only_the_environment_that_is_documented():
    read = {name for _, name in matches_in(r'getenv\(("\w+"|)', *LIBRARY, "plugins")}
    page = (ROOT / "docs" / "library.md").read_text()
    assert {name for name in read if name.replace('"', "`") not in page or not name} == set()


def test_no_message_below_the_program_names_one_of_its_flags():
    flags = {flag for _, flag in matches_in(r'\{"(--[\w-]+)"', "host/cli")}
    assert {"--roi", "--series"} <= flags
    for path, text in matches_in(r'"(?:[^"\\\n]|\\.)*"', *LIBRARY, "plugins"):
        assert not flags.intersection(re.findall(r"--[\w-]+", text)), (path, text)


def test_the_program_executes_chains_only_through_the_library():
    calls = set(matches_in(r"\b(?:file_)?run_execute(?=\()", "host/cli", "host/batch", "host/api"))
    assert calls == {("host/api/execute.c", "file_run_execute")}
