"""The grammar, outputs and exit statuses of `run`, and the small commands."""

import csv
import json
import os

import numpy as np
import pytest
import tifffile
from pictures import load, save_noise


@pytest.fixture(autouse=True)
def picture(tmp_path):
    save_noise(tmp_path / "rgb.png", (20, 30, 3))
    return save_noise(tmp_path / "in.png")


WRONG_USAGE = {
    "": "name a command",
    "rnu": "there is no command 'rnu'; did you mean 'run'?",
    "invert no.png o.png": "a filter is run by 'imgfilter run FILTER IN OUT'",
    "run": "name a filter",
    "run invret no.png o.png": "there is no filter 'invret'; did you mean 'invert'?",
    "run invert no.png": "an input and an output are needed",
    "run invert gamma no.png o.png": "steps are joined by ' + '",
    "run invert no.png o.png +": "a filter must follow '+'",
    "run invert + gamma=1 no.png o.png": "a filter's name must come before 'gamma=1'",
    "run invert k=1 no.png o.png": "invert: there is no parameter 'k'; it takes none",
    "run gamma gama=1 no.png o.png": "did you mean 'gamma'?",
    "run gamma gamma=1 no.png GAMMA=2 o.png": "gamma is given twice",
    "run gamma gamma=9 no.png o.png": "gamma=9: it must be a number from 0.05 to 5",
    "run gamma gamma=nan no.png o.png": "it must be a number",
    "run gamma gamma= no.png o.png": "it must be a number",
    "run gamma gamma=0,5 no.png o.png": "write a decimal point, not a comma",
    "run gamma gamma=1..2 no.png o.png": "only a whole-number parameter can be swept",
    "run threshold method=ostu no.png o.png": "did you mean 'otsu'?",
    "run threshold dark=maybe no.png o.png": "it must be true or false",
    "run channel no.png o.png": "channel: it needs index=",
    "run channel index=1.5 no.png o.png": "it must be a whole number",
    "run channel index=3..1 no.png o.png": "a sweep goes upward",
    "run channel index=1..2 + channel index=1..2 no.png o.png": "only one parameter can be swept",
    "run channel index=1..2 no.png - --format png": "cannot go to standard output",
    "run invert no.png o.gif": "o.gif: cannot tell the format",
    "run invert no.png o.csv": "no step makes a table",
    "run measure no.png o.png --table o.png": "two outputs would go to the same place",
    "run measure in.png o.png --table ./in.png": "the table would replace the input",
    "run invert no.png o.png --devic cpu": "did you mean '--device'?",
    "run invert no.png o.png --device gpu": "it must be auto, cpu, cuda or cuda:N",
    "run invert no.png o.png --device": "--device needs a value",
    "run invert no.png o.png --device cpu --module ptx": "cannot go with --device cpu",
    "run invert no.png o.png --threads 0": "--threads 0: it must be a whole number from 1",
    "run invert no.png o.png --gpu-memory lots": "a size such as 512M or 2G",
    "run invert no.png o.png --resume": "run does not take --resume",
    "run invert no.png o.png --strip=yes": "--strip takes no value",
    "run invert no.png o.png --plugin-path nowhere": "--plugin-path nowhere: No such file",
    "run invert -dash.png o.png": "put -- before a file whose name starts with -",
    "run invert no.png o.png --roi 1,2,3": "a rectangle is X,Y,W,H",
    "run invert in.png o.png --roi 10,0,21,5": "leaves the image, which is 30 x 20",
    "run invert in.png o.png --roi rgb.png": "rgb.png: a selection must be one gray image",
    "run threshold rgb.png o.png": "rgb.png: threshold: it takes gray8, gray16, gray32, not rgb8; "
    "add 'convert type=gray8' before it",
}


@pytest.mark.parametrize("words", WRONG_USAGE)
def test_wrong_usage_is_found_before_any_file_is_read_or_written(imgfilter, words):
    assert WRONG_USAGE[words] in imgfilter.refusal(*words.split(), status=2)
    assert sorted(os.listdir(imgfilter.folder)) == ["in.png", "rgb.png"]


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
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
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
    with open(tmp_path / "t.csv", newline="", encoding="utf-8") as table:
        assert [row["File"] for row in csv.DictReader(table)] == [cell]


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
