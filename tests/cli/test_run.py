"""The grammar, outputs and exit statuses of `run`, and the small commands."""

import json
import os
import shlex
import shutil

import numpy as np
import pytest
import tifffile
from csv_tables import read_table
from pictures import load, save_noise
from PIL import Image


@pytest.fixture(autouse=True)
def picture(tmp_path):
    save_noise(tmp_path / "rgb.png", (20, 30, 3))
    return save_noise(tmp_path / "in.png")


def test_success_is_silent_and_out_may_be_in(imgfilter, picture):
    done = imgfilter("run", "invert", "in.png", "in.png")
    assert (done.stdout, done.stderr) == ("", "")
    assert (load(imgfilter.folder / "in.png") == 255 - picture).all()


def test_words_may_come_in_any_order_and_spelling(imgfilter, picture):
    os.rename(imgfilter.folder / "in.png", imgfilter.folder / "-a=b.png")
    imgfilter(
        "--threads=3", "run", "Math", "OP=Set", "--format", "PNG", "value=7", "--", "-a=b.png", "+"
    )
    assert (load(imgfilter.folder / "+") == 7).all()
    imgfilter("run", "enhance_contrast", "./-a=b.png", "normalize=YES", "out.PNG")


def test_files_that_cannot_be_read_or_written(imgfilter):
    assert "no.png" in imgfilter.refusal("run", "invert", "no.png", "out.png", status=3)
    line = imgfilter.refusal("run", "invert", "in.png", "no/out.png", status=4)
    assert line == "imgfilter: no/out.png: cannot write: its folder does not exist"
    assert "a\\x1b[2Jb" in imgfilter.refusal("run", "invert", "a\x1b[2Jb", "out.png", status=3)


@pytest.mark.parametrize(
    ("out", "made"), [("c{index}/{INDEX}.png", "c{0}/{0}.png"), ("c.png", "c-index{}.png")]
)
def test_a_sweep_names_its_outputs_and_adds_a_column(imgfilter, tmp_path, out, made):
    for index in (2, 3):
        (tmp_path / f"c{index}").mkdir()
    imgfilter("run", "channel", "index=2..3", "+", "measure", "rgb.png", out, "--table", "t.csv")

    rgb = load(tmp_path / "rgb.png")
    rows = read_table(tmp_path / "t.csv")
    assert list(rows[0])[:5] == ["File", "Slice", "index", "N", "Area"]
    for index, row in zip((2, 3), rows, strict=True):
        assert (load(tmp_path / made.format(index)) == rgb[..., index - 1]).all()
        assert (row["index"], row["N"], float(row["Mean"])) == (
            str(index),
            "1",
            rgb[..., index - 1].mean(),
        )


@pytest.mark.parametrize(
    ("name", "cell"), [("=1+1.png", "./=1+1.png"), ('a,"b"\n.png', 'a,"b"\n.png')]
)
def test_a_file_name_stays_text_in_a_table(imgfilter, tmp_path, name, cell):
    os.rename(tmp_path / "in.png", tmp_path / name)
    imgfilter("run", "measure", name, "t.csv")
    assert [row["File"] for row in read_table(tmp_path / "t.csv")] == [cell]


def test_only_a_run_that_succeeds_prints_a_table_of_no_objects(imgfilter):
    for words in (["particles", "in.png"], ["measure", "missing.png"]):
        failed = imgfilter("run", *words, status=None)
        assert failed.returncode != 0
        assert failed.stdout == ""
    done = imgfilter("run", "threshold", "+", "particles", "min-size=1000000", "in.png")
    assert [line.split(",")[0] for line in done.stdout.splitlines()] == ["File"]


def test_the_report_and_verbose_say_what_happened(imgfilter):
    words = ["gamma", "gamma=0.7", "+", "threshold", "method=mean", "in.png", "out.png"]
    done = imgfilter("run", *words, "--report", "-", "-v")
    report = json.loads(done.stdout)
    gamma, threshold = report["steps"]
    assert (report["input"], report["outputs"], report["status"]) == ("in.png", ["out.png"], "ok")
    assert report["version"] == imgfilter("--version").stdout.split()[1]
    assert set(report["ms"]) == {"read", "filter", "write"}
    assert (gamma["params"], gamma["device"], gamma["module"]) == ({"gamma": 0.7}, "cpu", "cpu")
    assert f"threshold: level {threshold['results'][0]['level']}" in done.stderr
    assert "gamma: device cpu, module cpu, because a GPU would not be faster" in done.stderr

    failed = json.loads(
        imgfilter("run", "invert", "no.png", "o.png", "--report=-", status=3).stdout
    )
    assert (failed["status"], failed["outputs"]) == ("failed", [])
    assert "no.png" in failed["error"]


def test_the_device_comes_from_the_environment_unless_given(imgfilter):
    env = {"IMGFILTER_DEVICE": "cuda", "CUDA_VISIBLE_DEVICES": ""}
    imgfilter("run", "invert", "in.png", "out.png", status=6, env=env)
    imgfilter("run", "invert", "in.png", "out.png", "--device", "cpu", env=env)


def test_a_stack_goes_through_with_any_number_of_threads(imgfilter, tmp_path):
    stack = np.random.default_rng(1).integers(0, 65536, (9, 3, 17, 21), np.uint16)
    tifffile.imwrite(tmp_path / "stack.tif", stack, imagej=True, metadata={"axes": "ZCYX"})
    for threads in (1, 4):
        imgfilter(
            "run", "invert", "+", "channel", "index=2", "stack.tif", "out.tif", "--threads", threads
        )
        assert (tifffile.imread(tmp_path / "out.tif") == 65535 - stack[:, 1]).all()


def test_info_goes_on_past_a_bad_file(imgfilter):
    done = imgfilter("info", "in.png", "no.png", "rgb.png", status=3)
    assert done.stdout == "in.png: png, 30 x 20, gray8\nrgb.png: png, 30 x 20, rgb8\n"
    described = imgfilter.json("info", "rgb.png")
    assert [described[key] for key in ("width", "type", "slices", "unit")] == [30, "rgb8", 1, None]


def test_info_shows_both_axes_where_they_differ(imgfilter, tmp_path):
    metadata = {"unit": "um", "yunit": "s"}
    pixels = np.zeros((4, 5), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", pixels, imagej=True, resolution=(2, 4), metadata=metadata)
    assert "pixels of 0.5 um x 0.25 s" in imgfilter("info", "a.tif").stdout
    assert imgfilter.json("info", "a.tif")["y_unit"] == "s"
    Image.fromarray(pixels).save(tmp_path / "a.jpg", dpi=(300, 150))
    assert "300 x 150 dpi" in imgfilter("info", "a.jpg").stdout


def test_a_full_standard_output_is_reported(imgfilter):
    with open("/dev/full", "w") as full:
        assert "standard output: cannot write" in imgfilter.refusal("list", status=4, stdout=full)


def test_the_example_in_a_filters_help_runs_as_shown(imgfilter, tmp_path):
    shutil.copy(imgfilter.test_plugin("without_nvcc"), tmp_path / "it's $here.so")
    os.rename(tmp_path / "in.png", tmp_path / "in.tif")
    for name in ("it's $here.so", "convolve"):
        example = imgfilter("help", name).stdout.splitlines()[-1]
        imgfilter(*shlex.split(example)[1:])


def test_bench_gives_its_figures(imgfilter):
    figures = imgfilter.json(
        "bench", "invert", "+", "measure", "in.png", "--device=cpu", "--repeats=4"
    )
    assert (figures["device"], figures["repeats"]) == ("cpu", 4)
    assert 0 < figures["min_ms"] <= figures["median_ms"]


def test_help_is_given_however_it_is_asked_for(imgfilter):
    assert imgfilter("--help").stdout == imgfilter("help").stdout
    assert imgfilter("run", "--help").stdout == imgfilter("help", "run").stdout
    assert imgfilter("run", "gamma", "-h").stdout == imgfilter("help", "gamma").stdout
    assert "--roi" in imgfilter("help", "run").stdout
    (gamma,) = imgfilter.json("help", "gamma")["params"]
    assert (gamma["default"], gamma["min"], gamma["max"]) == (0.5, 0.05, 5)
