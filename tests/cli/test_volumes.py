"""Volumes in files: hyperstacks, streaming, and what is too large."""

import io
import os
import resource
import subprocess

import numpy as np
import pytest
import tifffile

SEGMENT = "threshold lower=150 + "
CHAINS = [
    *[f"{name}-3d" for name in ("gaussian", "median", "mean", "min", "max", "variance")],
    "reslice from=left",
    *[f"{SEGMENT}{name}-3d" for name in ("particles", "fill-holes", "distance-map", "watershed")],
]


def save_volume(path, voxels=None, axes="ZYX", **empty):
    """Without voxels, the file is sparse and takes no room."""
    tifffile.imwrite(path, voxels, imagej=True, metadata={"axes": axes}, **empty)


@pytest.fixture
def hyperstack(tmp_path):
    """Two time points of three channels, and the volume of the last of each in a file by itself."""
    voxels = np.random.default_rng(0).integers(0, 180, (2, 5, 3, 9, 11), np.uint16)
    save_volume(tmp_path / "all.tif", voxels, "TZCYX")
    save_volume(tmp_path / "one.tif", voxels[1, :, 2])


@pytest.mark.parametrize("chain", CHAINS)
def test_each_channel_and_time_point_is_filtered_alone(imgfilter, tmp_path, hyperstack, chain):
    for name in ("all", "one"):
        imgfilter("run", *chain.split(), f"{name}.tif", f"{name}-out.tif")
    together, alone = (tifffile.imread(tmp_path / f"{name}-out.tif") for name in ("all", "one"))
    assert np.array_equal(together[1, :, 2], alone)


@pytest.mark.parametrize("last", ["particles-3d", "watershed-3d + regions-3d"])
def test_each_channel_and_time_point_is_measured_alone(imgfilter, hyperstack, last):
    def table(name):
        text = imgfilter("run", *f"{SEGMENT}{last} redirect=@input".split(), name).stdout
        return np.genfromtxt(io.StringIO(text), delimiter=",", names=True, ndmin=1)

    together, alone = table("all.tif"), table("one.tif")
    ours = together[(together["Frame"] == 2) & (together["Channel"] == 3)]
    for name in ("Region", "Voxels", "X", "Y", "Z", "Sum"):
        assert list(ours[name]) == list(alone[name])


def test_a_stack_streams_when_auto_finds_no_gpu(imgfilter, tmp_path):
    if imgfilter.is_sanitized():
        pytest.skip("a sanitizer holds on to freed memory")
    save_volume(tmp_path / "in.tif", shape=(160, 1024, 1024), dtype="u2")
    words = "run invert + max-3d + measure in.tif out.csv --threads 1 -v".split()
    env = imgfilter.env | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        ["time", "-f", "%M", imgfilter.path, *words],
        cwd=tmp_path,
        env=env,
        check=True,
        capture_output=True,
        text=True,
    )
    assert "would not be faster" not in done.stderr
    assert int(done.stderr.split()[-1]) * 1024 < 0.6 * (tmp_path / "in.tif").stat().st_size


@pytest.mark.filterwarnings("ignore:.*truncating ImageJ file")
@pytest.mark.parametrize(
    "name", ["particles-3d", "regions-3d", "fill-holes-3d", "distance-map-3d", "watershed-3d"]
)
def test_too_many_voxels_are_refused_from_the_header(imgfilter, tmp_path, name):
    save_volume(tmp_path / "in.tif", shape=(129, 4096, 4096), dtype="u1")
    said = imgfilter.refusal("run", name, "in.tif", "out.tif", status=2)
    assert "4096 x 4096 x 129 voxels are too many" in said


@pytest.mark.filterwarnings("ignore:.*truncating ImageJ file")
def test_a_volume_larger_than_the_machine_is_refused_from_the_header(imgfilter, tmp_path):
    side, memory = 8192, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    save_volume(tmp_path / "in.tif", shape=(2 * memory // side**2, side, side), dtype="u1")
    said = imgfilter.refusal("run", "reslice", "in.tif", "out.tif", status=6)
    assert said.startswith("imgfilter: in.tif: it needs about ")


def test_a_volume_larger_than_ulimit_allows_is_refused_from_the_header(imgfilter, tmp_path):
    if imgfilter.is_sanitized():
        pytest.skip("a sanitizer cannot run under this limit")
    save_volume(tmp_path / "in.tif", shape=(64, 1024, 1024), dtype="u1")
    said = imgfilter.refusal(
        *"run watershed-3d in.tif out.tif --quiet".split(),  # CUDA cannot start under this limit
        status=6,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
    )
    assert said.endswith("and the limit of ulimit is 1 GiB")
