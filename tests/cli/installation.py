"""The program as it is installed, with the tools that build against it."""

import os
import shutil
import subprocess
from pathlib import Path

from program import ROOT, Imgfilter

SAMPLES = ROOT / "samples" / "plugins"

BUILD_COMMANDS = {
    "sepia": "meson setup build && meson compile -C build",
    "box": "meson setup build && meson compile -C build",
    "census": "make && mkdir build && mv census.so build",
    "low-pass": "make && mkdir build && mv low-pass.so build",
    "vignette": "cmake -B build && cmake --build build",
}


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
