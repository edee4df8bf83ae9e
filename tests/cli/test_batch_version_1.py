"""Resume records of version 1. The sample is frozen: when these fail, the reader is wrong."""

import os
import shutil
import time
from pathlib import Path

import pytest
from batches import files_in, inputs_with, mishap, redone, save_named
from csv_tables import read_table

SAMPLE = Path(__file__).with_name("version-1.resume")
SIZES = {"in/a.png": 237, "in/b.png": 237, "out/a.png": 300, "out/b.png": 301}


def put_file(path, content):
    path.write_bytes(content)
    os.utime(path, (1_700_000_000, 1_700_000_000))


@pytest.fixture
def words(imgfilter, tmp_path):
    """Lays out the batch that the sample speaks of, and returns its command."""
    save_named(tmp_path, *SIZES, width=4)
    for name, size in SIZES.items():
        put_file(tmp_path / name, (tmp_path / name).read_bytes().ljust(size, b"\0"))
    shutil.copy(mishap(imgfilter), tmp_path / "mishap.so")
    (tmp_path / "out/.imgfilter").mkdir()
    shutil.copy(SAMPLE, tmp_path / "out/.imgfilter/0-of-1.resume")
    time.sleep(0.02)  # files' times advance in ticks
    return ("./mishap.so", "level=7", "in", "-o", "out", "--table=t.csv")


def test_finished_files_are_skipped_and_keep_their_rows(imgfilter, tmp_path, words):
    for _ in range(2):
        assert redone(imgfilter, *words) == []
        rows = [list(row.values())[:5] for row in read_table(tmp_path / "t.csv")]
        assert rows == [["in/a.png", "1", "1", "20", "7"], ["in/b.png", "1", "1", "21", "7"]]


def test_a_half_done_batch_goes_on_with_the_rest(imgfilter, tmp_path, words):
    save_named(tmp_path, "in/c.png", width=22)
    assert redone(imgfilter, *words) == ["in/c.png"]
    names = [row["File"] for row in read_table(tmp_path / "t.csv")]
    assert names == ["in/a.png", "in/b.png", "in/c.png"]


def test_records_outlast_a_batch_on_other_inputs(imgfilter, tmp_path, words):
    save_named(tmp_path, "more/c.png")
    imgfilter("batch", "copy", "more", "-o", "out")
    assert redone(imgfilter, *words) == []


def test_a_plugin_that_is_newer_than_the_records_redoes_everything(imgfilter, tmp_path, words):
    put_file(tmp_path / "mishap.so", mishap(imgfilter).read_bytes())
    assert redone(imgfilter, *words) == ["in/a.png", "in/b.png"]


def test_an_input_that_is_newer_than_the_records_is_redone(imgfilter, tmp_path, words):
    put_file(tmp_path / "in/a.png", (tmp_path / "in/b.png").read_bytes())
    assert redone(imgfilter, *words) == ["in/a.png"]
    save_named(tmp_path, "in/b.png")
    assert redone(imgfilter, *words) == ["in/b.png"]


def test_records_show_which_files_a_batch_wrote(imgfilter, tmp_path, words):
    save_named(tmp_path, "in/a.png", width=30)
    imgfilter("batch", "invert", "in", "-o", "out", "--report=r.json")
    assert inputs_with("ok", tmp_path / "r.json") == ["in/a.png", "in/b.png"]


def test_records_do_not_cover_a_file_that_was_edited(imgfilter, tmp_path, words):
    save_named(tmp_path, "out/b.png")
    before = files_in(tmp_path)
    assert "out/b.png" in imgfilter.refusal("batch", *words, "--resume", status=2)
    assert files_in(tmp_path) == before
