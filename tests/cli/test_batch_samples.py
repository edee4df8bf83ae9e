"""Runs the scripts in samples/batch."""

import shutil
import subprocess

import pytest
from batches import env_with_program, files_in, save_named, save_numbered
from csv_tables import read_table

CHAIN = ("threshold", "method=otsu", "+", "measure")


def run_sample(imgfilter, name, *words):
    command = [imgfilter.root / "samples/batch" / name, *words]
    env = env_with_program(imgfilter)
    return subprocess.run(command, cwd=imgfilter.folder, env=env, check=False).returncode


def test_each_plate(imgfilter, tmp_path):
    save_named(tmp_path / "plates", "day 1/a.png", "day 1/b.png", "day 2/a.png")
    (tmp_path / "plates/day 1/bad.png").touch()
    assert run_sample(imgfilter, "each-plate.sh", "plates", "results", *CHAIN) == 1
    assert len(read_table(tmp_path / "results/day 1.csv")) == 2
    assert read_table(tmp_path / "results/day 2.csv")[0]["File"] == "plates/day 2/a.png"
    assert run_sample(imgfilter, "each-plate.sh", "plates", "results", "no-such-filter") == 2


def test_matching(imgfilter, tmp_path):
    wanted = {"p1/a_DAPI.png", "p2/two\nlines_DAPI.png"}
    save_named(tmp_path / "in", *wanted, "p1/a_GFP.png", "p1/._a_DAPI.png")
    assert run_sample(imgfilter, "matching.sh", "*_DAPI.png", "in", "out", "invert") == 0
    assert set(files_in(tmp_path / "out")) == wanted


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_parallel_shards(imgfilter, tmp_path):
    save_numbered(tmp_path / "my images", 10)
    imgfilter("batch", *CHAIN, "my images", "-o", "right", "--table", "right/table.csv")
    assert run_sample(imgfilter, "parallel-shards.sh", "3", "my images", "my masks", *CHAIN) == 0
    shutil.rmtree(tmp_path / "my masks/parts")
    assert files_in(tmp_path / "my masks") == files_in(tmp_path / "right")
