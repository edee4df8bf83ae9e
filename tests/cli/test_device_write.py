"""The encoders' kernels against the host's writers, on the public photographs."""

import subprocess

import pytest

PHOTOGRAPHS = ["cell.png", "coffee.png", "ihc.png", "kodim05.png", "worms-brightfield-16bit.tif"]


@pytest.mark.parametrize("name", PHOTOGRAPHS)
def test_kernels_write_a_photograph_as_the_host_does(imgfilter, shared, name):
    suite = imgfilter.build / "tests" / "test_device_write"
    done = subprocess.run(
        [suite, shared / "photos" / name], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout
