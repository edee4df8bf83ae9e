"""Batches on a GPU."""

import os

import numpy as np
import pytest
from batches import files_in, mishap, read_report, save_numbered
from PIL import Image


@pytest.mark.parametrize("workers", [1, 2])
def test_a_kernel_that_faults_costs_only_its_file(imgfilter, tmp_path, gpu, workers):
    names = save_numbered(tmp_path / "in", 100, unlucky=[57])
    words = ("batch", mishap(imgfilter), "in", "--report", "r.json", "--threads=8")
    imgfilter(*words, "-o", "right", "--device=cpu", status=1)
    env = {"IMGFILTER_WORKERS": str(workers)}
    imgfilter(*words, "kind=fault", "pause=2", "-o", "out", "--device=cuda", status=1, env=env)

    report = read_report(tmp_path / "r.json")
    failure = report.pop(57)
    assert failure["error"].startswith(f"{names[57]}: fault on cuda:")
    assert "kernel negate of mishap" in failure["error"]
    assert {(entry["status"], entry["steps"][0]["device"][:4]) for entry in report} == {
        ("ok", "cuda")
    }
    assert files_in(tmp_path / "out") == files_in(tmp_path / "right")


def test_files_take_turns_within_a_limit_on_gpu_memory(imgfilter, tmp_path, gpu):
    save_numbered(tmp_path / "in", 40)
    words = ("batch", mishap(imgfilter), "pause=2", "in", "--threads=8")
    imgfilter(*words, "-o", "right", "--device=cpu")
    imgfilter(*words, "-o", "out", "--device=cuda", "--gpu-memory=2K")
    assert files_in(tmp_path / "out") == files_in(tmp_path / "right")


def test_a_png_batch_with_more_files_than_threads_loses_none(imgfilter, tmp_path, gpu):
    (tmp_path / "in").mkdir()
    for number in range(3 * os.cpu_count()):
        noise = np.random.default_rng(number).integers(0, 256, (700, 700), np.uint8)
        Image.fromarray(noise).save(tmp_path / "in" / f"{number}.png", compress_level=1)
    words = ("batch", "invert", "in", "--format=tiff")
    imgfilter(*words, "-o", "right", "--device=cpu")
    imgfilter(*words, "-o", "out", "--device=cuda")
    assert files_in(tmp_path / "out") == files_in(tmp_path / "right")
