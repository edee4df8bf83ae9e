"""Plugins that run from their source, with no build step."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pictures import load, save_noise
from PIL import Image, ImageSequence
from program import ROOT

SAMPLES = ROOT / "samples" / "plugins"
ONE_FILE = """\
#include <imgfilter/kernel.h>
#include <imgfilter/plugin.h>
#include <stdlib.h>

#include "../step.h"

IMF_KERNEL(add, (imf_src_u8, src), (imf_dst_u8, dst))
{
    IMF_AT(dst, x, y, z) = IMF_AT(src, x, y, z) + STEP; /* } */
}

static imf_status run(const imf_job *job)
{
    return imf_launch(job, "add", imf_over(job->dst), job->src, job->dst);
}

static const imf_filter add = {.name = "add", .accepts = IMF_GRAY8, .run = run};
IMF_PLUGIN("1", &add);
"""


class Author:
    """Has a plugin of one file, add/add.c, which includes a header from outside its folder."""

    def __init__(self, imgfilter, name="add"):
        self.imgfilter = imgfilter
        self.name = name
        self.source = imgfilter.folder / name / "add.c"
        self.source.parent.mkdir()
        self.source.write_text(ONE_FILE)
        self.header = imgfilter.folder / "step.h"
        self.header.write_text("#define STEP 1\n")
        self.pixels = save_noise(imgfilter.folder / "in.png", (5, 7))
        self.cache = imgfilter.folder / ".home" / ".cache" / "imgfilter" / "plugins"

    def run(self, word=None, out="out.png", **options):
        """The step that the filter added, and whether it was compiled."""
        told = self.imgfilter("run", word or f"./{self.name}", "in.png", out, "-v", **options)
        (step,) = np.unique(load(self.imgfilter.folder / out) - self.pixels)
        return step, "compiled in" in told.stderr

    def refusal(self, **options):
        return self.imgfilter.refusal("run", "./add", "in.png", "out.png", status=5, **options)


@pytest.fixture
def author(imgfilter):
    return Author(imgfilter)


def test_new_runs_with_no_build(imgfilter):
    pixels = save_noise(imgfilter.folder / "in.png", (20, 30, 3)).astype(np.float32)
    assert "imgfilter run ./tint in.png out.png" in imgfilter("new", "tint").stderr
    assert imgfilter("run", "./tint", "in.png", "out.png").stderr == ""
    expected = (pixels @ [0.299, 0.587, 0.114])[..., None] * [1.15, 0.98, 0.72]
    assert abs(load(imgfilter.folder / "out.png") - expected.clip(0, 255)).max() < 0.501

    no_compiler = {"PATH": os.devnull}
    assert "tint: passed" in imgfilter("check", "tint/", env=no_compiler).stdout
    assert imgfilter.json("help", "./tint:tint", env=no_compiler)["params"][0]["name"] == "amount"
    imgfilter("bench", "./tint", "in.png", "--repeats=1", env=no_compiler)
    assert len(list((imgfilter.folder / "tint").iterdir())) == 3
    assert "written with ./" in imgfilter.refusal("run", "tint", "in.png", "out.png", status=2)


def test_compiles_only_when_the_content_changes(author):
    assert author.run() == (1, True)
    author.source.touch()
    assert author.run("add/add.c") == (1, False)

    dates = author.header.stat()
    author.header.write_text("#define STEP 2\n")
    os.utime(author.header, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert author.run() == (2, True)
    author.header.write_text("#define STEP 1\n")
    assert author.run() == (1, False)

    author.source.write_text(ONE_FILE.replace("+ STEP", "+ 3 * STEP"))
    assert author.run() == (3, True)


def test_one_file_gives_the_gpu_its_kernel_alone(author):
    (found,) = author.imgfilter.json("check", "add/add.c")["filters"]
    assert found["status"] == "passed"
    (carried,) = author.imgfilter.json("doctor", "add/add.c")["plugins"]
    assert carried["modules"] == ["source", "cpu"]


def test_a_resumed_batch_notices_an_edit(author):
    def batch():
        author.imgfilter("batch", "./add", "in.png", "-o", "out", "--resume")
        return np.unique(load(author.imgfilter.folder / "out" / "in.png") - author.pixels)

    assert batch() == 1
    author.header.write_text("#define STEP 2\n")
    assert batch() == 2


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        ("+ STEP;", "+ STEPS;", "./add/add.c:9:"),
        ("(imf_dst_u8, dst)", "(imf_dst_u7, dst)", "./add/add.c:7:"),
        ("imf_over(", "imf_under(", "./add/add.c:14:"),
        ("../step.h", "gone.h", "./add/add.c:5:"),
        ('IMF_PLUGIN("1", &add);', "const void *used = &add;", "it has no IMF_PLUGIN"),
    ],
)
def test_an_error_names_the_file_and_line(author, right, wrong, told):
    author.source.write_text(ONE_FILE.replace(right, wrong))
    assert told in author.refusal()
    assert not list(author.cache.glob("*.tmp"))


def test_a_missing_compiler_is_named(author):
    said = author.refusal(env={"CC": "no-such-cc -O1"})
    assert "cannot run no-such-cc: No such file" in said
    assert "install gcc" in said


def test_a_folders_name_is_only_a_name(imgfilter):
    author = Author(imgfilter, "-o a;b $(c) #'é")
    ignoring = {"preexec_fn": lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)}
    assert [author.run(**ignoring), author.run()] == [(1, True), (1, False)]


def test_only_a_path_is_compiled(author):
    author.imgfilter.refusal("run", "add", "--plugin-path=add", "in.png", "out.png", status=2)
    author.imgfilter("run", "invert", "in.png", "add/out.png")
    assert not author.cache.exists()
    (author.imgfilter.folder / "photos").mkdir()
    assert "no C files" in author.imgfilter.refusal("batch", "photos/", "-o", "out", status=2)


def test_runs_at_once_and_after_damage(author):
    with ThreadPoolExecutor(2) as pool:
        steps = [step for step, _ in pool.map(lambda n: author.run(out=f"{n}.png"), range(2))]
    assert steps == [1, 1]
    assert sorted(file.suffix for file in author.cache.iterdir()) == [".d", ".so"]
    (library,) = author.cache.glob("*.so")
    library.write_bytes(library.read_bytes()[:5000])
    assert author.run() == (1, True)


def test_needs_no_cache(author):
    assert author.run(env={"HOME": os.devnull}) == (1, True)


def test_the_cache_drops_what_was_used_longest_ago(author):
    author.cache.mkdir(parents=True)
    for name, used in {"old": 1000, "older": 500, "recent": 2000}.items():
        with open(author.cache / name, "wb") as file:
            file.truncate(100 << 20)
        os.utime(author.cache / name, (used, 0))
    author.run()
    assert {file.suffix or file.name for file in author.cache.iterdir()} == {
        *("old", "recent", ".d", ".so")
    }


def test_a_cpp_host_side(imgfilter):
    if not shutil.which("c++"):
        pytest.skip("there is no C++ compiler")
    imgfilter("new", "tint")
    folder = imgfilter.folder / "tint"
    text = (folder / "filter.c").read_text().replace("given->amount", "std::vector{0.f}.at(0)")
    text = text.replace("job->params", "static_cast<const settings *>(job->params)")
    (folder / "filter.c").unlink()
    (folder / "filter.cpp").write_text("#include <vector>\n" + text)
    pixels = save_noise(imgfilter.folder / "in.png", (5, 7, 3))
    imgfilter("run", "./tint", "in.png", "out.png")
    assert (load(imgfilter.folder / "out.png") == pixels).all()


def test_new_says_when_a_name_is_taken(imgfilter):
    assert "one will hide the other" in imgfilter("new", "median").stderr


def test_verbose_says_what_a_plugin_hides(imgfilter):
    (imgfilter.folder / "mine").mkdir()
    shutil.copy(imgfilter.test_plugin("second_invert"), imgfilter.folder / "mine")
    save_noise(imgfilter.folder / "in.png", (5, 7))
    told = imgfilter("run", "invert", "in.png", "out.png", "--plugin-path=mine", "-v").stderr
    assert "second_invert.so, which hides the one in" in told


def test_bilateral_weighs_by_distance_and_value(imgfilter):
    pixels = save_noise(imgfilter.folder / "in.png", (40, 300)).astype(float)
    imgfilter("run", SAMPLES / "bilateral", "radius=3", "sigma-value=60", "in.png", "out.png")
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(pixels, 3, "edge"), (7, 7))
    distances = (np.mgrid[-3:4, -3:4] ** 2).sum(axis=0)
    steps = windows - pixels[..., None, None]
    weights = np.exp(-distances / 18 - steps**2 / 7200) * (distances <= 9)
    expected = (weights * windows).sum(axis=(2, 3)) / weights.sum(axis=(2, 3))
    assert abs(load(imgfilter.folder / "out.png") - expected).max() < 0.501
    assert "bilateral: passed" in imgfilter("check", SAMPLES / "bilateral").stdout


def test_temporal_median_reads_the_neighbouring_frames(imgfilter):
    frames = np.random.default_rng(0).integers(0, 65536, (7, 5, 9), np.uint16)
    first, *rest = map(Image.fromarray, frames)
    first.save(imgfilter.folder / "in.tif", save_all=True, append_images=rest)
    imgfilter("run", SAMPLES / "temporal-median.c", "reach=2", "in.tif", "out.tif")
    padded = np.pad(frames, [(2, 2), (0, 0), (0, 0)], "edge")
    with Image.open(imgfilter.folder / "out.tif") as made:
        pages = [np.array(page) for page in ImageSequence.Iterator(made)]
    assert np.array_equal(pages, [np.median(padded[t : t + 5], axis=0) for t in range(7)])


@pytest.mark.usefixtures("gpu")
def test_a_gpu_gives_what_the_cpu_does(imgfilter):
    imgfilter("new", "tint")
    save_noise(imgfilter.folder / "in.png", (70, 300, 3))
    for device in ("cpu", "cuda"):
        chain = ["./tint", "+", SAMPLES / "bilateral"]
        imgfilter("run", *chain, "in.png", f"{device}.png", "--device", device)
    assert (load(imgfilter.folder / "cuda.png") == load(imgfilter.folder / "cpu.png")).all()
