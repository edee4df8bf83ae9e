"""Holds the manual to the program."""

import re
import shlex
import shutil
import subprocess

import pytest


def pages(root):
    return [root / "README.md", *sorted((root / "docs").glob("*.md"))]


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere(imgfilter):
    root = imgfilter.root
    for page in [*pages(root), root / "CHANGELOG.md", *root.glob("samples/*/README.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors_in(target), f"{page.name}: {path}#{anchor}"


def test_every_option_is_described(imgfilter):
    manual = "".join(page.read_text() for page in pages(imgfilter.root))
    for command in imgfilter.json("help")["commands"]:
        for option in command["options"]:
            assert f"`{option['short'] or option['name']}" in manual


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_of, value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


@pytest.mark.parametrize(
    "words",
    [
        "list",
        "help",
        "help particles",
        "info lake.png",
        "doctor copy",
        "check faults.so:skips-pixel --device cpu",
        "bench copy lake.png --device cpu --repeats 1",
    ],
)
def test_every_json_key_is_described(imgfilter, words):
    shutil.copy(imgfilter.root / "samples/images/lake.png", imgfilter.folder)
    shutil.copy(imgfilter.test_plugin("check/faults"), imgfilter.folder)
    manual = (imgfilter.root / "docs/command-line.md").read_text()
    described = set(re.findall(r'[`"](\w+)[`"]', manual))
    assert keys_of(imgfilter.json(*words.split(), status=None)) <= described


def test_every_cuda_error_that_is_explained_has_a_cure(imgfilter):
    explained = (imgfilter.root / "host/device/cuda/errors.c").read_text()
    cures = (imgfilter.root / "docs/troubleshooting.md").read_text()
    for name in re.findall(r"\{(cudaError\w+),", explained):
        assert f"`{name}`" in cures


def test_every_filter_has_its_imagej_command(imgfilter):
    mapping = (imgfilter.root / "docs/imagej.md").read_text()
    for entry in imgfilter.json("list")["filters"]:
        assert f"`{entry['name']}" in mapping


def test_the_readmes_examples_run(imgfilter):
    shutil.copytree(imgfilter.root / "samples", imgfilter.folder / "samples")
    readme = (imgfilter.root / "README.md").read_text().replace("\\\n", "")
    examples = re.findall(r"^\./dev ((?:run|batch|new) .*)", readme, re.MULTILINE)
    assert len(examples) >= 3
    for example in examples:
        imgfilter(*shlex.split(example, comments=True))


def test_the_filter_reference_is_known_to_be_stale(installed):
    if installed.is_sanitized():
        pytest.skip("it tests a script, which starts the program hundreds of times")

    def tool(*options):
        command = [installed.root / "tools" / "filter-reference", *options, installed.path, page]
        return subprocess.run(command, capture_output=True, check=False).returncode

    page = installed.folder / "filters.md"
    assert (tool(), tool("--check")) == (0, 0)
    assert "\n### gaussian\n" in page.read_text()
    page.write_text(page.read_text().replace("`sigma`", "`width`"))
    assert tool("--check") == 1
