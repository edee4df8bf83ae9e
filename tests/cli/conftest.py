"""Fixtures for tests of the built program."""

import signal
import subprocess

import pytest

# Or a failed assertion in these would not show its values.
pytest.register_assert_rewrite("installation", "program")
from installation import Installed  # noqa: E402
from program import BUILD, ROOT, Imgfilter  # noqa: E402

# A background job ignores these, and so would the program. A handler is not inherited.
for ignored in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
    if signal.getsignal(ignored) == signal.SIG_IGN:
        signal.signal(ignored, lambda *_: None)


@pytest.fixture
def imgfilter(tmp_path):
    return Imgfilter(tmp_path)


@pytest.fixture(scope="module")
def shared():
    """The folder of public test files beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "formats").is_dir():
        pytest.skip("the public test files are not in ../shared")
    return folder


@pytest.fixture(scope="module")
def gpu(tmp_path_factory):
    """The first GPU, as `doctor` describes it."""
    invert = BUILD / "plugins" / "invert.so"
    found = Imgfilter(tmp_path_factory.mktemp("doctor")).json("doctor", invert)
    if not found["gpus"]:
        pytest.skip(found["why_no_gpu"])
    return found["gpus"][0]


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installed tree, moved from where it was meant to be."""
    folder = tmp_path_factory.mktemp("installed")
    command = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet"]
    subprocess.run([*command, "--destdir", folder / "staged"], check=True)
    (program,) = folder.glob("staged/**/bin/imgfilter")
    return program.parents[1].rename(folder / "moved")


@pytest.fixture
def installed(tmp_path, prefix):
    return Installed(tmp_path, prefix)


@pytest.fixture
def plain(installed):
    """With a C compiler alone."""
    installed.hide_nvcc()
    return installed
