"""Running the built program. IMGFILTER_BUILD names its build folder."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

BUILD = Path(os.environ.get("IMGFILTER_BUILD", ROOT / "build")).resolve()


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
