"""What someone with an installed imgfilter, and no checkout, can do."""

import contextlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT, Imgfilter
from csv_tables import read_table
from pictures import load, save_noise

SAMPLES = ROOT / "samples" / "plugins"
BUILD_COMMANDS = {
    "sepia": "meson setup build && meson compile -C build",
    "box": "meson setup build && meson compile -C build",
    "census": "make && mkdir build && mv census.so build",
    "low-pass": "make && mkdir build && mv low-pass.so build",
    "vignette": "cmake -B build && cmake --build build",
}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installed tree, moved from where it was meant to be."""
    folder = tmp_path_factory.mktemp("installed")
    command = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet"]
    subprocess.run([*command, "--destdir", folder / "staged"], check=True)
    (program,) = folder.glob("staged/**/bin/imgfilter")
    return program.parents[1].rename(folder / "moved")


class Installed(Imgfilter):
    def __init__(self, folder, prefix):
        super().__init__(folder)
        self.prefix = prefix
        self.path = prefix / "bin" / "imgfilter"
        self.env["PATH"] = f"{prefix / 'bin'}:{self.env['PATH']}"
        self.env["PKG_CONFIG_PATH"] = str(prefix / "lib" / "pkgconfig")
        self.env["CFLAGS"] = "-O3 -Wall -Wextra -Werror"

    def shell(self, script, folder=".", shell="sh"):
        options = {"cwd": self.folder / folder, "env": self.env, "text": True}
        done = subprocess.run([shell, "-c", script], capture_output=True, check=False, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def hide_nvcc(self):
        """Stands a copy without it in for each folder of the PATH that has nvcc."""
        folders = self.env["PATH"].split(":")
        for index, folder in enumerate(folders):
            if (Path(folder) / "nvcc").exists():
                folders[index] = str(self.folder / f".path{index}")
                os.mkdir(folders[index])
                for tool in set(os.listdir(folder)) - {"nvcc"}:
                    Path(folders[index], tool).symlink_to(Path(folder, tool))
        self.env["PATH"] = ":".join(folders)

    def build_sample(self, name):
        shutil.copytree(SAMPLES / name, self.folder / name)
        self.shell(BUILD_COMMANDS[name], name)
        return self.folder / name / "build" / f"{name}.so"

    def module_kinds(self, plugin):
        (carried,) = self.json("doctor", plugin)["plugins"]
        return [module.split(":")[0] for module in carried["modules"]]


@pytest.fixture
def installed(tmp_path, prefix):
    return Installed(tmp_path, prefix)


@pytest.fixture
def plain(installed):
    """With a C compiler alone."""
    installed.hide_nvcc()
    return installed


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


def test_embed_joins_headers_once_and_leaves_the_systems(plain):
    (plain.prefix / "include" / "math.h").write_text("the system's own\n")
    (plain.folder / "a.h").write_text("#pragma once\nstruct only_once {};\n")
    (plain.folder / "k.cu").write_text('#include <math.h>\n#include "a.h"\n#include "a.h"\n')
    try:
        plain.shell("imgfilter-embed -o modules.c k.cu")
    finally:
        (plain.prefix / "include" / "math.h").unlink()
    text = (plain.folder / "modules.c").read_text()
    assert (text.count("only_once"), text.count("#include <math.h>")) == (1, 1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o out.c no.c", "no.c: No such file or directory"),
        ("-o no/out.c k.c", "no/out.c: No such file or directory"),
        ("-o k.c ./k.c", "k.c: the output would replace an input"),
        ("-o out.c k.ptx", "k.ptx: not PTX: it has no .target line"),
        ("-o out.c k.cubin", "k.cubin: not a cubin"),
        ("-o out.c k.c --nvcc true", "true: not nvcc: it lists no architectures"),
        ("-o out.c k.c --nvcc false", "with --no-nvcc, the plugin carries only its source"),
    ],
)
def test_embed_names_the_file_and_the_cause(tmp_path, words, cause):
    names = ["k.c", "k.cubin", "k.ptx"]
    for name in names:
        (tmp_path / name).write_text("mine")
    command = [ROOT / "tools" / "imgfilter-embed", "--no-nvcc", *words.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.splitlines()[-1].endswith(cause)) == (1, True), done.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == dict.fromkeys(
        names, "mine"
    )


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


def test_the_filter_reference_is_known_to_be_stale(installed):
    if installed.is_sanitized():
        pytest.skip("it tests a script, which starts the program hundreds of times")

    def tool(*options):
        command = [ROOT / "tools" / "filter-reference", *options, installed.path, page]
        return subprocess.run(command, capture_output=True, check=False).returncode

    page = installed.folder / "filters.md"
    assert (tool(), tool("--check")) == (0, 0)
    assert "\n### gaussian\n" in page.read_text()
    page.write_text(page.read_text().replace("`sigma`", "`width`"))
    assert tool("--check") == 1


def test_the_man_page_has_every_command_and_option(installed):
    page = installed.prefix / "share" / "man" / "man1" / "imgfilter.1"
    text = installed.shell(f"groff -ww -man -Tascii -P-cbou -rLL=200n {page} 2>&1")
    assert "warning" not in text
    for command in installed.json("help")["commands"]:
        assert command["summary"] in text
        assert all(option["help"] in text for option in command["options"])


COMPLETIONS = {
    "doc": "doctor",
    "run gaus": "gaussian",
    "run gaussian sig": "sigma=",
    "run gaussian sigma=2 --device cpu + threshold method=ots": "method=otsu",
    "batch median --devi": "--device",
    "run invert --module=cu": "--module=cubin",
    "run invert --format ti": "tiff",
    "run invert pict": "picture.png",
    "run calculate with=pict": "with=picture.png",
    "run keep as=nuclei + calculate with=@n": "with=@nuclei",
}
SHELL_SETUP = {
    "bash --norc": "source {share}/bash-completion/completions/imgfilter",
    "zsh -f": "fpath+={share}/zsh/site-functions; autoload compinit; compinit -uD",
}


@pytest.mark.parametrize("shell", SHELL_SETUP)
def test_completion(installed, shell):
    """Types each line and a tab into a real shell, whose `imgfilter` records its arguments."""
    if not shutil.which(shell.split()[0]):
        pytest.skip(f"{shell.split()[0]} is not installed")
    (installed.folder / "picture.png").touch()
    lines = [
        SHELL_SETUP[shell].format(share=installed.prefix / "share"),
        'imgfilter() { echo "${@: -1}" >>typed; }',
        *(f"imgfilter {typed}\t" for typed in COMPLETIONS),
        "exit\n",
    ]
    keyboard, terminal = os.openpty()
    options = {"cwd": installed.folder, "env": installed.env | {"TERM": "xterm"}}
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(["setsid", "-cw", *shell.split()], **options, **streams):
        os.close(terminal)
        os.write(keyboard, "\n".join(lines).encode())
        with contextlib.suppress(OSError):  # which is how a terminal ends
            while os.read(keyboard, 4096):
                pass
    os.close(keyboard)
    assert (installed.folder / "typed").read_text().split() == list(COMPLETIONS.values())
