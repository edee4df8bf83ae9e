"""What someone with an installed imgfilter, and no checkout, can build."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from csv_tables import read_table
from installation import BUILD_COMMANDS
from pictures import load, save_noise
from program import ROOT


def test_finds_its_own_plugins(installed):
    plugins = {entry["plugin"] for entry in installed.json("list")["filters"]} - {"built-in"}
    folders = {Path(plugin).parent for plugin in plugins}
    assert folders == {installed.prefix / "lib" / "imgfilter" / "plugins"}
    save_noise(installed.folder / "in.png", (20, 30, 3))
    installed("run", "kmeans", "k=3", "in.png", "out.png")
    assert load(installed.folder / "out.png").shape[:2] == (20, 30)


@pytest.mark.parametrize("with_nvcc", [False, True], ids=["without nvcc", "with nvcc"])
def test_the_four_commands(installed, with_nvcc):
    if not with_nvcc:
        installed.hide_nvcc()
    elif not shutil.which("nvcc"):
        pytest.skip("nvcc is not on the PATH")
    pixels = save_noise(installed.folder / "in.png", (20, 30, 3)).astype(np.float32)
    report = installed.shell(
        "imgfilter new old-look && cd old-look && meson setup build && meson compile -C build && "
        "imgfilter check build/old-look.so && imgfilter run build/old-look.so ../in.png ../out.png"
    )
    assert "old-look: passed" in report
    kinds = installed.module_kinds("old-look/build/old-look.so")
    assert kinds == ["ptx"] * with_nvcc + ["source", "cpu"]
    expected = (pixels @ [0.299, 0.587, 0.114])[..., None] * [1.15, 0.98, 0.72]
    assert abs(load(installed.folder / "out.png") - expected.clip(0, 255)).max() < 0.501


def test_a_plugin_installs_where_it_is_found(plain):
    plain.shell(f"imgfilter new mine && cd mine && {BUILD_COMMANDS['sepia']}")
    plain.shell("meson install -C build", "mine")
    try:
        assert plain.json("help", "mine")["params"][0]["name"] == "amount"
    finally:
        (plain.prefix / "lib" / "imgfilter" / "plugins" / "mine.so").unlink()


def test_box_averages(plain):
    pixels = save_noise(plain.folder / "in.png", (40, 150))
    plain("run", plain.build_sample("box"), "radius=2", "in.png", "out.png")
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(pixels, 2, "edge"), (5, 5))
    assert (load(plain.folder / "out.png") == np.floor(windows.mean(axis=(2, 3)) + 0.5)).all()
    assert "box: passed" in plain("check", "box/build/box.so").stdout


def test_census_counts_and_builds_with_make(plain):
    pixels = save_noise(plain.folder / "in.png", (40, 50, 3))
    plain("run", plain.build_sample("census"), "level=99", "in.png", "out.csv", "--roi=5,6,30,20")
    counts = [int(row["Count"]) for row in read_table(plain.folder / "out.csv")]
    assert counts == list((pixels[6:26, 5:35] > 99).sum(axis=(0, 1)))
    assert "census: passed" in plain("check", "census/build/census.so").stdout


def test_vignette_builds_with_cmake_and_needs_a_gpu(plain):
    plugin = plain.build_sample("vignette")
    assert plain.module_kinds(plugin) == ["source"]
    assert plain.json("check", plugin)["filters"][0]["findings"] == []
    save_noise(plain.folder / "in.png")
    assert "GPU" in plain.refusal("run", plugin, "in.png", "out.png", "--device=cpu", status=6)


@pytest.mark.usefixtures("gpu")
def test_vignette_darkens_on_a_gpu(plain):
    pixels = save_noise(plain.folder / "in.png", (20, 30))
    plain("run", plain.build_sample("vignette"), "strength=1", "in.png", "out.png")
    dy, dx = np.ix_((np.arange(20) + 0.5) / 20 - 0.5, (np.arange(30) + 0.5) / 30 - 0.5)
    expected = pixels * (1 - np.sqrt(2 * (dx * dx + dy * dy)))
    assert abs(load(plain.folder / "out.png") - expected).max() < 0.501


@pytest.fixture
def low_pass(plain):
    if not Path("/usr/local/cuda/include/cufft.h").exists():
        pytest.skip("cuFFT is not in /usr/local/cuda")
    return plain.build_sample("low-pass")


def test_low_pass_builds_and_needs_a_gpu(plain, low_pass):
    save_noise(plain.folder / "in.png")
    assert "GPU" in plain.refusal("run", low_pass, "in.png", "out.png", "--device=cpu", status=6)


@pytest.mark.usefixtures("gpu")
def test_low_pass_calls_cufft_on_a_gpu(plain, low_pass):
    pixels = save_noise(plain.folder / "in.png", (21, 33, 3))
    plain("run", low_pass, "period=8", "in.png", "out.png")
    v, u = np.ix_(np.fft.fftfreq(21), np.fft.fftfreq(33))
    spectrum = np.fft.fft2(pixels, axes=(0, 1)) * np.exp(-32 * (u * u + v * v))[..., None]
    expected = np.fft.ifft2(spectrum, axes=(0, 1)).real
    assert abs(load(plain.folder / "out.png") - expected).max() < 0.501


@pytest.mark.parametrize("name", ["box", "census", "vignette"])
def test_samples_build_with_nvcc(installed, name):
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not on the PATH")
    assert installed.module_kinds(installed.build_sample(name))[:2] == ["ptx", "source"]


@pytest.mark.parametrize("compiler", ["cc -std=c11 -x c", "c++ -std=c++17 -x c++"])
def test_each_public_header_compiles_alone(installed, compiler):
    headers = sorted((installed.prefix / "include" / "imgfilter").glob("*.h"))
    assert {"plugin.h", "kernel.h"} <= {header.name for header in headers}
    for header in headers:
        installed.shell(
            f"echo '#include <imgfilter/{header.name}>' | {compiler} -Wall -Wextra -Wpedantic "
            "-Werror -fsyntax-only $(pkg-config --cflags imgfilter) -"
        )


def test_the_library_sample_counts_as_the_command_does(installed):
    sample = (ROOT / "samples" / "library" / "count.c").read_text()
    (installed.folder / "count.c").write_text(sample)
    shutil.copy(ROOT / "samples" / "images" / "nuclei.tif", installed.folder)
    build, use = re.findall(r"^ \*     (.*?)(?: \*/)?$", sample, re.MULTILINE)
    sanitize = " -fsanitize=address,undefined" * installed.is_sanitized()
    installed.env["LD_LIBRARY_PATH"] = str(installed.prefix / "lib")
    printed = installed.shell(f"{build} $CFLAGS{sanitize} && {use}")
    assert "[libimgfilter.so.1]" in installed.shell("readelf -d count")

    masks = "gaussian sigma=2 + threshold method=otsu + watershed + save to=expected.png"
    table = installed("run", *masks.split(), "+", "particles", "min-size=30", "nuclei.tif").stdout
    assert printed == f"{len(table.splitlines()) - 1} nuclei\n" != "0 nuclei\n"
    assert (load(installed.folder / "mask.png") == load(installed.folder / "expected.png")).all()
