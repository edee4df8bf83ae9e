"""What a user sees when a plugin makes one of the classic CUDA mistakes, or a GPU is missing."""

import json
from pathlib import Path

import pytest
from pictures import load, save_noise

SCALE = "cannot launch scale(imf_src src, imf_dst dst, const float * gains, float offset): "
NO_HOST_POINTERS = "a kernel cannot follow host pointers or tables of rows"

CAUGHT_ANYWHERE = {
    "eight-for-four": SCALE + "it takes 4 arguments, and was given 8",
    "int-for-pointer": SCALE + "argument 3 (const float * gains): was given an integer of 4 bytes",
    "double-for-float": SCALE + "argument 4 (float offset): was given a double",
    "wrong-elements": "was given a buffer of i32, not of f32",
    "mixed-types": "argument 2 (imf_dst dst): was given a buffer of f32 after one of u8",
    "wrong-name": "there is no kernel 'scael'; the plugin declares ",
    "empty-extent": SCALE + "its extent is 30 x 0 x 1, so nothing would run",
    "zero-block": "its block is 256 x 0 x 0; an unused side is 1, not 0",
    "huge-block": "its block is 64 x 64 x 1; a block has at most 1024 threads",
    "huge-grid": "its grid is 1 x 70000 x 1; a grid is at most 2147483647 x 65535 x 65535",
    "plain-offset": "a plain kernel's extent must start at (0, 0)",
    "negative-extent": "its extent, from (-1, 0), leaves the range 0 to 2^31",
    "handmade-extent": "its extent must come from imf_over or its kin",
    "negative-scratch": "it asks for a negative amount of memory",
    "needless-block": "only a plain kernel is launched with a block or a grid",
    "buffer-for-float": "argument 4 (float offset): was given a buffer",
    "struct-for-float": "argument 4 (float offset): was given a struct of 16 bytes",
    "no-samples": "was given a buffer of f64, not of u8, u16 or f32",
    "host-pointer": NO_HOST_POINTERS,
    "row-table": NO_HOST_POINTERS,
    "host-buffer": "the buffer points to host memory, or was released",
    "released-buffer": "the buffer points to host memory, or was released",
    "view-too-large": "the buffer, 30 x 20 x 1, reaches past the end of its memory",
    "writes-input": "the buffer is an input, which must not be written",
    "ignores-failure": "there is no kernel 'scael'",
    "crashes": "the filter crashed: a bad memory access",
}

CAUGHT_ON_A_GPU = {
    "declares-too-few": "it has 4 parameters there, not 2",
    "declares-wrong-size": "parameter 2 (int count) has 8 bytes there, not 4",
    "lacks-extern-c": '_Z13plain_mangledPhi (which lacks extern "C")',
    "faults": "a kernel read or wrote outside its buffers (cudaErrorIllegalAddress); "
    "launched since the last wait: kernel plain_wild of faults",
}


@pytest.fixture(autouse=True)
def picture(tmp_path):
    return save_noise(tmp_path / "in.png")


def assert_refused(imgfilter, name, device, cause):
    plugin = f"{imgfilter.test_plugin('mistakes')}:{name}"
    line = imgfilter.refusal("run", plugin, "in.png", "out.png", "--device", device, status=5)
    assert cause in line
    assert name in line
    assert {path.name for path in imgfilter.folder.iterdir()} <= {"in.png", ".home"}


@pytest.mark.parametrize("name", CAUGHT_ANYWHERE)
def test_a_wrong_launch_is_refused_on_the_cpu(imgfilter, name):
    assert_refused(imgfilter, name, "cpu", CAUGHT_ANYWHERE[name])


@pytest.mark.parametrize("name", ["eight-for-four", "zero-block", "host-buffer", *CAUGHT_ON_A_GPU])
def test_a_wrong_launch_is_refused_on_a_gpu(imgfilter, gpu, name):
    assert_refused(imgfilter, name, "cuda", (CAUGHT_ANYWHERE | CAUGHT_ON_A_GPU)[name])


def negate(imgfilter, picture, plugin, *options, env=None):
    """Returns the module that ran, and what was said."""
    words = [imgfilter.test_plugin(plugin), "in.png", "out.png", "--report", "-", *options]
    done = imgfilter("run", *words, env=env)
    assert (load(imgfilter.folder / "out.png") == 255 - picture).all()
    return json.loads(done.stdout)["steps"][0]["module"], done.stderr


@pytest.mark.parametrize("plugin", ["other_cubin", "damaged_modules", "without_nvcc"])
def test_a_plugin_runs_whatever_its_modules_and_with_no_compiler(imgfilter, picture, plugin):
    assert negate(imgfilter, picture, plugin, env={"PATH": ""}) == ("cpu", "")


def test_a_plugin_built_without_nvcc_gets_the_gpu_with_no_compiler(imgfilter, picture, gpu):
    module, _ = negate(imgfilter, picture, "without_nvcc", "--device=cuda", env={"PATH": ""})
    assert module == "source"


@pytest.fixture
def not_ampere(gpu):
    if gpu["architecture"].startswith("sm_8"):
        pytest.skip("the test plugin's cubin is for this very GPU")


def test_a_cubin_for_another_gpu_gives_way_to_ptx(imgfilter, picture, not_ampere):
    module, said = negate(imgfilter, picture, "other_cubin_and_ptx", "--device=cuda", "-v")
    assert module.startswith("ptx:")
    assert "passed over cubin:sm_80: it is for a" in said


def test_no_module_means_the_cpu_and_a_line_or_else_a_refusal(imgfilter, not_ampere):
    plugin = imgfilter.test_plugin("other_cubin")
    done = imgfilter("bench", plugin, "in.png", "--repeats=3")
    assert done.stdout.startswith("cpu:")
    assert done.stderr.count("\n") == 1
    assert "negate runs on the CPU: other_cubin.so has no code that cuda:0" in done.stderr
    line = imgfilter.refusal("run", plugin, "in.png", "out.png", "--device=cuda", status=6)
    assert "cubin:sm_80: it is for a" in line


def test_the_drivers_reasons_are_put_in_words(imgfilter, gpu):
    (plugin,) = imgfilter.json("doctor", imgfilter.test_plugin("damaged_modules"))["gpus"][0][
        "plugins"
    ]
    bad, future = (rung["reason"] for rung in plugin["passed_over"])
    assert plugin["module"] == "cpu"
    assert "the driver cannot compile it (cudaErrorInvalidPtx): ptxas" in bad
    assert "from a newer toolkit than the driver" in future


def test_the_toolkits_stub_is_told_from_a_missing_driver(imgfilter, tmp_path):
    stub = Path("/usr/local/cuda/lib64/stubs/libcuda.so")
    if not stub.exists() or "without CUDA" in imgfilter("doctor").stdout:
        pytest.skip("this needs a build with CUDA, and the toolkit in /usr/local/cuda")
    (tmp_path / "libcuda.so.1").symlink_to(stub)
    folders = [str(tmp_path), *filter(None, [imgfilter.env.get("LD_LIBRARY_PATH")])]
    found = imgfilter.json("doctor", env={"LD_LIBRARY_PATH": ":".join(folders)})
    assert "take 'stubs' out of LD_LIBRARY_PATH" in found["why_no_gpu"]


def test_too_little_gpu_memory_means_the_cpu_or_else_a_refusal(imgfilter, gpu):
    words = ["invert", "in.png", "--gpu-memory=1K"]
    assert "invert runs on the CPU: it needs" in imgfilter("bench", *words, "--repeats=3").stderr
    line = imgfilter.refusal("run", *words, "out.png", "--device=cuda", status=6)
    assert "the limit that was set is 1 KiB" in line


@pytest.mark.parametrize("option", ["--device=cuda", "--device=cuda:3", "--module=ptx"])
@pytest.mark.parametrize("name", ["invert", "copy"])
def test_a_gpu_that_is_not_there_is_refused(imgfilter, name, option):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    line = imgfilter.refusal("run", name, "in.png", "out.png", option, status=6, env=hidden)
    assert "cannot use a GPU: " in line
    assert not (imgfilter.folder / "out.png").exists()
