"""A cgroup's memory limit, which the kernel enforces by killing. The cgroups' files are mocks."""

import subprocess

import pytest
import tifffile

LIMIT = 100 << 20
LIMIT_FILES = ["memory.max", "memory/memory.limit_in_bytes"]


def run_limited(imgfilter, limit_file, words):
    """Runs the program where the root cgroup, which is above any other, shows a limit."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mock = f"""mount -t tmpfs mock /sys/fs/cgroup
        mkdir /sys/fs/cgroup/memory
        echo {LIMIT} >/sys/fs/cgroup/{limit_file}"""
    options = {"cwd": imgfilter.folder, "env": imgfilter.env, "capture_output": True, "text": True}
    if subprocess.run([*private, mock], check=False, **options).returncode:
        pytest.skip("this user cannot mount a file system in a namespace")
    script = f'{mock}\nexec "$0" {words} --device=cpu'
    return subprocess.run([*private, script, imgfilter.path], check=False, **options)


@pytest.mark.parametrize("limit_file", LIMIT_FILES)
@pytest.mark.parametrize(
    ("side", "chain"), [(20000, "copy"), (8000, "invert"), (5000, "convert type=gray32")]
)
def test_what_cannot_fit_is_refused_from_the_header(imgfilter, tmp_path, limit_file, side, chain):
    tifffile.imwrite(tmp_path / "in.tif", shape=(side, side), dtype="u1")
    done = run_limited(imgfilter, limit_file, f"run {chain} in.tif out.tif")
    assert done.returncode == 6
    assert done.stderr.startswith("imgfilter: in.tif: it needs about ")
    assert done.stderr.endswith("the limit of this job's cgroup is 100 MiB\n")
    assert not (tmp_path / "out.tif").exists()


def test_a_stack_larger_than_the_limit_streams(imgfilter, tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", shape=(80, 1000, 1000), dtype="u1", imagej=True)
    words = "run invert + convert type=gray16 + threshold stack-histogram=true + measure"
    done = run_limited(imgfilter, LIMIT_FILES[0], f"{words} in.tif out.csv")
    assert (done.stderr, done.returncode) == ("", 0)


def test_a_batch_loses_only_the_file_that_cannot_fit(imgfilter, tmp_path):
    for name, side in [("large.tif", 8000), ("small.tif", 80)]:
        tifffile.imwrite(tmp_path / name, shape=(side, side), dtype="u1")
    done = run_limited(imgfilter, LIMIT_FILES[0], "batch invert large.tif small.tif -o out")
    assert done.returncode == 1
    assert "large.tif: it needs about" in done.stderr
    assert (tmp_path / "out/small.tif").exists()
