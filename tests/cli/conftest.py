"""Fixtures for tests of the built program. IMGFILTER_BUILD names its build folder."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("IMGFILTER_BUILD", ROOT / "build")).resolve()

# A background job ignores these, and so would the program. A handler is not inherited.
for ignored in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
    if signal.getsignal(ignored) == signal.SIG_IGN:
        signal.signal(ignored, lambda *_: None)


class Imgfilter:
    """Runs the program in a test's own folder, with none of the user's plugins or settings."""

    root = ROOT
    build = BUILD
    path = BUILD / "host" / "imgfilter"

    def __init__(self, folder):
        self.folder = folder
        unwanted = ("IMGFILTER_DEVICE", "IMGFILTER_PLUGIN_PATH", "XDG_CACHE_HOME")
        self.env = {key: value for key, value in os.environ.items() if key not in unwanted}
        self.env["HOME"] = str(folder / ".home")

    def __call__(self, *words, status=0, env=None, **options):
        """Asserts the exit status, unless it is None. Other options go to subprocess.run."""
        defaults = {"cwd": self.folder, "timeout": 300, "text": True}
        defaults |= {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [self.path, *map(str, words)]
        done = subprocess.run(
            command, check=False, env=self.env | (env or {}), **defaults | options
        )
        assert status is None or done.returncode == status, done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def refusal(self, *words, status, **options):
        """The one line that a failing command prints."""
        lines = self(*words, status=status, **options).stderr.splitlines()
        assert len(lines) == 1, lines
        return lines[0]

    def is_sanitized(self):
        return "b_sanitize" in (self.build / "meson-private" / "cmd_line.txt").read_text()

    def test_plugin(self, name):
        return self.build / "tests" / "plugins" / f"{name}.so"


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
