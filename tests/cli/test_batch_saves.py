"""Batches that write several images and tables for each input, or read other files beside it."""

import os
import shutil

import numpy as np
import pytest
import tifffile
from batches import (
    being_written,
    files_in,
    inputs_with,
    mishap,
    read_report,
    redone,
    save_named,
    save_numbered,
    started,
    wait_until,
)
from csv_tables import read_table
from pictures import load, save_noise
from PIL import Image

CHAIN = """
threshold + particles + save to={name}-nuclei.png + save to=nuclei.csv
use image={path/_dapi/_gfp}
measure + save to=tables/{name}.csv + save to=all/gfp.csv
"""
WELLS = ["A1", "A2", "p2/A1"]
INPUTS = [f"plate/{well}_dapi.tif" for well in WELLS]
WORDS = ("--chain", "ratio.chain", "plate", "-r", "--include", "*_dapi.tif", "-o", "out")


@pytest.fixture
def plate(tmp_path):
    names = [f"{well}_{dye}.tif" for well in WELLS for dye in ("dapi", "gfp")]
    save_named(tmp_path / "plate", *names)
    (tmp_path / "ratio.chain").write_text(CHAIN)


def own_outputs(well):
    folder, slash, name = well.rpartition("/")
    return [f"{well}_dapi-nuclei.png", f"{folder}{slash}tables/{name}_dapi.csv"]


@pytest.mark.usefixtures("plate")
def test_saves_are_mirrored_and_are_what_run_would_write(imgfilter, tmp_path):
    plan = imgfilter("batch", *WORDS, "--dry-run").stdout
    imgfilter("batch", *WORDS, "--report", "r.json")
    made = files_in(tmp_path / "out")
    own = [name for well in WELLS for name in own_outputs(well)]
    assert set(made) == {*own, "nuclei.csv", "all/gfp.csv"}
    listed = [path for entry in read_report(tmp_path / "r.json") for path in entry["outputs"]]
    assert listed == [f"out/{name}" for name in own]
    assert [line.split(" -> ")[1] for line in plan.splitlines()] == listed

    (tmp_path / "tables").mkdir()
    (tmp_path / "all").mkdir()
    rows = {"nuclei.csv": [], "all/gfp.csv": []}
    for well, given in zip(WELLS, INPUTS, strict=True):
        imgfilter("run", "--chain", "ratio.chain", given)
        for name in own_outputs(well):
            assert made[name] == (tmp_path / name.removeprefix("p2/")).read_bytes()
        for name, so_far in rows.items():
            so_far.extend(read_table(tmp_path / name))
    assert {name: read_table(tmp_path / "out" / name) for name in rows} == rows


@pytest.mark.usefixtures("plate")
def test_resume_watches_each_companion_and_each_output(imgfilter, tmp_path):
    assert redone(imgfilter, *WORDS) == INPUTS
    assert redone(imgfilter, *WORDS) == []
    save_noise(tmp_path / "plate/A2_gfp.tif", (8, 20), 99)
    (tmp_path / "out/p2/tables/A1_dapi.csv").unlink()
    (tmp_path / "out/nuclei.csv").unlink()
    assert redone(imgfilter, *WORDS) == INPUTS[1:]
    imgfilter("batch", *WORDS[:-1], "right")
    assert files_in(tmp_path / "out") == files_in(tmp_path / "right")


@pytest.mark.usefixtures("plate")
def test_a_missing_companion_fails_one_input(imgfilter, tmp_path):
    (tmp_path / "plate/A2_gfp.tif").unlink()
    save_named(tmp_path, "odd.tif")
    done = imgfilter("batch", *WORDS, "odd.tif", "--report", "r.json", status=1)
    assert "plate/A2_dapi.tif: plate/A2_gfp.tif: cannot read" in done.stderr
    assert "odd.tif: its name has no '_dapi'" in done.stderr
    assert [row["File"] for row in read_table(tmp_path / "out/all/gfp.csv")] == INPUTS[::2]


@pytest.mark.usefixtures("plate")
def test_each_shard_saves_its_own_tables_and_resume_joins_them(imgfilter, tmp_path):
    for shard in range(2):
        imgfilter("batch", *WORDS, f"--shard={shard}/2")
    parts = [read_table(tmp_path / f"out/nuclei-{shard}-of-2.csv") for shard in range(2)]
    assert all(parts)
    assert redone(imgfilter, *WORDS) == []
    assert read_table(tmp_path / "out/nuclei.csv") == parts[0] + parts[1]


def test_a_saved_table_is_replaced_only_for_the_same_folder(imgfilter, tmp_path):
    save_named(tmp_path, "monday/a.png", "tuesday/b.png")
    chain = ("batch", "measure", "+", "save", "to=t.csv", "-o", "out")
    imgfilter(*chain, "monday")
    save_named(tmp_path, "monday/c.png")
    imgfilter(*chain, "monday/c.png", "monday/a.png")
    assert "a batch wrote it for another input" in imgfilter.refusal(*chain, "tuesday", status=2)
    assert list(files_in(tmp_path / "out")) == ["t.csv"]
    assert len(read_table(tmp_path / "out/t.csv")) == 2


def test_a_chain_that_goes_on_after_a_save_also_writes_its_image(imgfilter, tmp_path):
    save_named(tmp_path, "in/a.png", "in/{level}.png")
    saves = ("save", "to={level}/{name}.tif", "+", "save", "to={dir}/{name}.csv")
    chain = (mishap(imgfilter), "level=1..2", "+", *saves, "+", "copy")
    imgfilter("batch", *chain, "in", "-o", "out")
    made = ["1/NAME.tif", "2/NAME.tif", "NAME.csv", "NAME-level1.png", "NAME-level2.png"]
    right = {path.replace("NAME", name) for path in made for name in ("a", "{level}")}
    assert set(files_in(tmp_path / "out")) == right
    assert [row["level"] for row in read_table(tmp_path / "out/a.csv")] == ["1", "2"]


def test_a_fixed_second_image_is_read_once(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 3)
    save_named(tmp_path, "flat.png")
    flat = load(tmp_path / "flat.png")
    chain = ("calculate", "op=max", "with=flat.png", "+", mishap(imgfilter), "pause=100")
    with started(imgfilter, "batch", *chain, "in", "-o", "out", "--threads=1") as batch:
        wait_until(lambda: being_written(tmp_path, batch) or batch.poll() is not None)
        (tmp_path / "flat.png").unlink()
        assert (batch.communicate()[1], batch.returncode) == ("", 0)
    last = load(tmp_path / "out/002.png")
    assert np.array_equal(last, 255 - np.maximum(load(tmp_path / names[2]), flat))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("save to={name}.png in", "a batch saves under -o, so give that"),
        ("save to=mask.png in -o out", "put {name} in the path"),
        ("save to=../{name}.png in -o out", "cannot start with / or hold .."),
        ("save to=/{name}.png in -o out", "cannot start with / or hold .."),
        ("measure + save to={dir}/t.csv in -o out", "one table for the whole batch has no {dir}"),
        ("save to={name}.png in -o out --format tiff", "--format has nothing to apply to"),
        ("save to={name}.tif + copy in -o out", ".tif: two outputs would go to the same"),
        ("save to={name}.png + save to=./{name}.png in -o out", "two outputs would go to the same"),
        ("measure + save to=t.csv + save to=t.csv in -o out", "two outputs would go to the same"),
        ("measure + save to=t.csv in -o out --table out/t.csv", "two outputs would go to the same"),
        ("measure + save to=a_1.csv + save to={name}.csv in -o out", "two outputs would go to"),
        ("save to={path/_1/_2} + copy in -o out", "in/a_1.tif and in/a_2.tif would both be"),
        ("save to={path/_1/_2} in -o in --overwrite", "would replace the input in/a_2.tif"),
        ("save to={path/_1/_2} in/a_1.tif -o in", "no batch wrote it"),
        (
            "use image={path/_1/_2} + save to={path/_1/_2} in/a_1.tif -o in --overwrite",
            "would replace the input in/a_2.tif",
        ),
        ("--chain steps in --table steps", "would replace the input steps"),
    ],
)
def test_saves_that_would_lose_something_are_refused(imgfilter, tmp_path, words, message):
    save_named(tmp_path, "in/a_1.tif", "in/a_2.tif")
    (tmp_path / "steps").write_text("measure")
    before = (files_in(tmp_path), set(tmp_path.rglob("*")))
    assert message in imgfilter.refusal("batch", *words.split(), status=2)
    assert (files_in(tmp_path), set(tmp_path.rglob("*"))) == before


def save_jpeg(path, shape):
    path.parent.mkdir()
    Image.fromarray(save_noise(path, shape)).save(path, "JPEG")


@pytest.mark.parametrize(
    ("chain", "made"),
    [
        ("kmeans k=4 output=labels", "a.png"),
        ("convert type=gray8 + threshold + median", "a.png"),
        ("convert type=gray8 + threshold + convert type=gray32", "a.tif"),
        ("convert type=gray8 + threshold + save to={path/a/b}", "b.png"),
        ("kmeans k=4", "a.jpg"),
        ("kmeans k=4 output=labels --format=jpeg", "a.jpg"),
    ],
)
def test_masks_and_labels_are_not_written_as_jpeg_unasked(imgfilter, tmp_path, chain, made):
    save_jpeg(tmp_path / "in/a.jpg", (32, 32, 3))
    (tmp_path / "in/0a.jpg").write_text("damaged")
    words = (*chain.split(), "in", "-o", "out")
    assert f"in/a.jpg -> out/{made}\n" in imgfilter("batch", *words, "--dry-run").stdout
    assert redone(imgfilter, *words, status=1) == ["in/a.jpg"]
    assert redone(imgfilter, *words, status=1) == []
    imgfilter("run", *chain.split(" + save")[0].split(), "in/a.jpg", made)
    assert files_in(tmp_path / "out") == {made: (tmp_path / made).read_bytes()}


@pytest.mark.parametrize("chain", ["convert type=gray32", "concatenate with=@input"])
def test_an_image_that_png_cannot_hold_names_the_flag_that_helps(imgfilter, tmp_path, chain):
    (tmp_path / "in").mkdir()
    save_noise(tmp_path / "in/a.png", (8, 8))
    words = ("batch", *chain.split(), "in", "-o", "out")
    assert "a batch writes .tif with --format tiff" in imgfilter(*words, status=1).stderr
    imgfilter(*words, "--format", "tiff")
    assert list(files_in(tmp_path / "out")) == ["a.tif"]


def test_a_mask_is_a_png_whatever_a_jpeg_is_called(imgfilter, tmp_path):
    save_jpeg(tmp_path / "in/a.jpg", (8, 8))
    shutil.copy(tmp_path / "in/a.jpg", tmp_path / "in/b.png")
    imgfilter("batch", "threshold", "in", "-o", "out")
    made = files_in(tmp_path / "out")
    assert made["a.png"] == made["b.png"]
    assert made["b.png"].startswith(b"\x89PNG")

    save_named(tmp_path, "in/b.jpg")
    line = imgfilter.refusal("batch", "threshold", "in", "-o", "out", status=2)
    assert "in/b.jpg and in/b.png would both be written to out/b.png" in line


def save_series(path, *values):
    path.parent.mkdir(exist_ok=True)
    with tifffile.TiffWriter(path, ome=True) as writer:
        for value in values:
            writer.write(np.full((4, 5), value, np.uint8))


@pytest.mark.parametrize(
    ("folder", "pattern"), [(".", "{0}-series{1}.ome.tif"), ("{series}", "{1}/{0}.ome.tif")]
)
def test_series_all_takes_each_image_of_each_file(imgfilter, tmp_path, folder, pattern):
    save_series(tmp_path / "in/a.ome.tif", 1, 2, 3)
    save_series(tmp_path / "in/b.ome.tif", 4)
    words = ("measure", "in", "-o", f"out/{folder}", "--series=all", "--table=t.csv")
    imgfilter("batch", *words)
    images = [("a", 1), ("a", 2), ("a", 3), ("b", 1)]
    made = [tmp_path / "out" / pattern.format(*image) for image in images]
    assert [tifffile.imread(path)[0, 0] for path in made] == [1, 2, 3, 4]
    assert len(files_in(tmp_path / "out")) == 4

    made[2].unlink()
    assert redone(imgfilter, *words) == ["in/a.ome.tif"]
    rows = [(row["Series"], row["Mean"]) for row in read_table(tmp_path / "t.csv")]
    assert rows == [("1", "1"), ("2", "2"), ("3", "3"), ("1", "4")]


@pytest.mark.parametrize("options", [(), ("--overwrite",)])
def test_a_later_series_replaces_no_input(imgfilter, tmp_path, options):
    save_series(tmp_path / "in/a.ome.tif", 1, 2)
    save_series(tmp_path / "in/a-series2.ome.tif", 9)
    done = imgfilter("batch", "copy", "in", "-o", "in", "--series=all", *options, status=1)
    assert "would replace the input in/a-series2.ome.tif" in done.stderr
    assert tifffile.imread(tmp_path / "in/a-series2.ome.tif")[0, 0] == 9


def test_an_image_in_several_files_is_filtered_once(imgfilter, tmp_path, shared):
    shutil.copytree(shared / "reported/ome-set", tmp_path / "in")
    first, second = "in/c1.ome.tif", "in/c2.ome.tif"
    words = ("measure", "-o", "out", "--table=t.csv")
    imgfilter("run", "measure", first, "right.csv")
    assert redone(imgfilter, *words, "in") == [first]
    assert inputs_with("skipped", tmp_path / "r.json") == [second]
    assert read_table(tmp_path / "t.csv") == read_table(tmp_path / "right.csv")
    assert list(files_in(tmp_path / "out")) == ["c1.ome.tif"]

    assert redone(imgfilter, *words, "in") == []
    os.utime(tmp_path / second)
    assert redone(imgfilter, *words, "in") == [first]
    assert redone(imgfilter, *words, second) == [second]
