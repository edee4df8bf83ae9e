"""Compiling a plugin's source with NVRTC, and the cache. `check` does both without a GPU."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from pictures import load, save_noise
from program import Imgfilter


def check_source(imgfilter, plugin, status=0, **options):
    (found,) = imgfilter.json("check", plugin, status=status, **options)["filters"]
    return found


def why_source_is_untried(found):
    return next((gap["why"] for gap in found["untried"] if gap["what"] == "source"), None)


@pytest.fixture(scope="module")
def nvrtc(tmp_path_factory):
    program = Imgfilter(tmp_path_factory.mktemp("nvrtc"))
    why = why_source_is_untried(check_source(program, program.test_plugin("without_nvcc")))
    if why:
        pytest.skip(why)


@pytest.fixture
def cache(imgfilter, nvrtc):
    return imgfilter.folder / ".home" / ".cache" / "imgfilter" / "cubins"


def compile_source(imgfilter, plugin=None, **options):
    """The identity of each file in the cache afterwards: it changes if the file is rewritten."""
    found = check_source(imgfilter, plugin or imgfilter.test_plugin("without_nvcc"), **options)
    assert (found["status"], why_source_is_untried(found)) == ("passed", None)
    entries = imgfilter.folder.glob("**/imgfilter/cubins/*")
    return {entry: (entry.stat().st_ino, entry.stat().st_mtime_ns) for entry in entries}


def test_compiles_once(imgfilter, cache):
    first = compile_source(imgfilter)
    (entry,) = first
    assert entry.parent == cache
    key = entry.read_bytes().split(b"\x7fELF")[0]
    assert all(part in key for part in (b"NVRTC 1", b"=sm_", b"--fmad=false", b"KERNEL(invert"))
    assert compile_source(imgfilter) == first


def test_other_source_is_another_entry(imgfilter, cache):
    original = imgfilter.test_plugin("without_nvcc").read_bytes()
    edited = imgfilter.folder / "edited.so"
    edited.write_bytes(original.replace(b"For kernel authors", b"For KERNEL authors"))
    compile_source(imgfilter)
    assert len(compile_source(imgfilter, edited)) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-100],
        lambda data: data + b"more",
        lambda data: data[:-50] + bytes([data[-50] ^ 1]) + data[-49:],
        lambda data: data.replace(b"cubin 1", b"cubin 9"),
        lambda data: data.replace(b"--fmad=false", b"--fmad=true "),
        lambda data: data[:32] + b"\xff" * 8 + data[40:],
    ],
    ids=["empty", "short", "long", "one bit", "later format", "other key", "wild size"],
)
def test_damaged_entry_is_replaced(imgfilter, cache, damage):
    (entry,) = compile_source(imgfilter)
    good = entry.read_bytes()
    entry.write_bytes(damage(good))
    compile_source(imgfilter)
    assert entry.read_bytes() == good


def test_concurrent_runs_leave_one_sound_entry(imgfilter, cache):
    plugin = imgfilter.test_plugin("without_nvcc")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: check_source(imgfilter, plugin), range(4)))
    assert [why_source_is_untried(found) for found in results] == [None] * 4
    (entry,) = cache.iterdir()
    written = entry.stat()
    assert compile_source(imgfilter) == {entry: (written.st_ino, written.st_mtime_ns)}


@pytest.mark.parametrize("home", ["", os.devnull], ids=["none", "unwritable"])
def test_needs_no_home(imgfilter, cache, home):
    assert compile_source(imgfilter, env={"HOME": home}) == {}


def test_obeys_xdg_cache_home(imgfilter, cache):
    (entry,) = compile_source(imgfilter, env={"XDG_CACHE_HOME": str(imgfilter.folder / "xdg")})
    assert entry.parent == imgfilter.folder / "xdg" / "imgfilter" / "cubins"


def test_error_names_the_authors_file_and_line(imgfilter, cache):
    found = check_source(imgfilter, imgfilter.test_plugin("check/wrong_source"), status=1)
    (finding,) = found["findings"]
    assert finding["kind"] == "source"
    assert "wrong_source_kernels.c(6): error: " in finding["message"]
    assert not cache.exists()


def test_missing_library_is_named_and_no_failure(imgfilter):
    env = {"IMGFILTER_NVRTC": str(imgfilter.folder / "libnvrtc.so")}
    found = check_source(imgfilter, imgfilter.test_plugin("without_nvcc"), env=env)
    assert "libnvrtc.so is not an NVRTC library" in why_source_is_untried(found)


def test_every_shipped_plugin_compiles(imgfilter, nvrtc):
    if imgfilter.is_sanitized():
        pytest.skip("the source is the same as without sanitizers, and slow to compile")
    one_of_each = {entry["plugin"]: entry["name"] for entry in imgfilter.json("list")["filters"]}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda f: check_source(imgfilter, f, timeout=1800), one_of_each.values())
    assert [why_source_is_untried(found) for found in results] == [None] * len(one_of_each)


@pytest.mark.usefixtures("gpu")
def test_runs_from_source_like_the_cpu(imgfilter, cache):
    save_noise(imgfilter.folder / "in.png")
    plugin = imgfilter.test_plugin("without_nvcc")
    imgfilter("run", plugin, "in.png", "cpu.png", "--device", "cpu")
    for compiles in (True, False):
        told = imgfilter("run", plugin, "in.png", "gpu.png", "--device", "cuda", "-v").stderr
        assert "source" in told
        assert ("NVRTC" in told) == compiles
        assert (load(imgfilter.folder / "gpu.png") == load(imgfilter.folder / "cpu.png")).all()
