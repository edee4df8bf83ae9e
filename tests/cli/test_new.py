"""`imgfilter new`, and the tutorial that starts from it."""

import re

import numpy as np
import pytest
from installation import SAMPLES
from pictures import load, save_noise
from program import ROOT


def test_new_writes_the_sample(imgfilter):
    imgfilter("new", "sepia")
    written = {file.name: file.read_text() for file in (imgfilter.folder / "sepia").iterdir()}
    assert written == {file.name: file.read_text() for file in (SAMPLES / "sepia").iterdir()}
    assert sum(text.count("\n") for name, text in written.items() if name.endswith(".c")) <= 60


def test_new_takes_a_path_and_overwrites_nothing(imgfilter):
    (imgfilter.folder / "deep" / "glow").mkdir(parents=True)
    mine = imgfilter.folder / "deep" / "glow" / "meson.build"
    mine.write_text("mine")
    assert "meson.build exists" in imgfilter.refusal("new", "deep/glow/", status=4)
    assert [(file, file.read_text()) for file in mine.parent.iterdir()] == [(mine, "mine")]
    mine.unlink()
    imgfilter("new", "deep/glow/")
    assert "shared_module('glow'" in mine.read_text()


@pytest.mark.parametrize("name", ["3d", "my filter", "it's", ".", "test"])
def test_new_refuses_a_name_that_cannot_work(imgfilter, name):
    assert f"'{name}'" in imgfilter.refusal("new", name, status=2)
    assert list(imgfilter.folder.iterdir()) == []


def test_the_tutorial_shows_the_sample_and_a_fold_that_works(imgfilter):
    tutorial = (ROOT / "docs" / "tutorial.md").read_text()
    shown = re.findall(r"```(?:c|meson)\n(.*?)```", tutorial, re.DOTALL)
    kernel, host_side, fold, launch, build = shown
    names = ["kernels.c", "filter.c", "meson.build"]
    assert [kernel, host_side, build] == [(SAMPLES / "sepia" / name).read_text() for name in names]

    (imgfilter.folder / "mean.c").write_text(
        f"#include <imgfilter/kernel.h>\n#include <imgfilter/window.h>\n{fold}"
        f"static imf_status run(const imf_job *job) {{ {launch} }}\n"
        'IMF_PLUGIN("1", &(const imf_filter){.name = "mean", .run = run});\n'
    )
    pixels = save_noise(imgfilter.folder / "in.png", (20, 30))
    imgfilter("run", "mean.c", "in.png", "out.png")
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(pixels, 2, "edge"), (5, 5))
    assert (load(imgfilter.folder / "out.png") == np.floor(windows.mean(axis=(2, 3)) + 0.5)).all()
