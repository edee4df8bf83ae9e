"""Runs and times a build of imgfilter."""

import filecmp
import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import tifffile

USAGE_STATUS = 2

# As `imgfilter run` has. It is enough for one image, and CUDA starts and ends sooner.
ONE_CONNECTION = {"CUDA_DEVICE_MAX_CONNECTIONS": "1"}


class LacksFeature(Exception):
    """The build refused the command, as an earlier one does a newer filter."""


def execute(command, settings=None):
    environment = os.environ | (settings or {})
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
    if done.returncode:
        kind = LacksFeature if done.returncode == USAGE_STATUS else RuntimeError
        raise kind(f"status {done.returncode}: {done.stderr}")
    return done


def wall_ms(command, repeats=1):
    """The median time of a process, from start to exit."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        execute(command)
        times.append((time.perf_counter() - start) * 1e3)
    return median(times)


def host_peak_megabytes(command):
    """GNU time measures it, since a child inherits the peak of the process that forks it."""
    return int(execute(["time", "-f", "%M", *command]).stderr.split()[-1]) * 1024 / 1e6


@contextmanager
def watching_gpu_memory():
    """Gives a list, which afterwards holds the megabytes in use before, and then every 10 ms."""
    query = ["--query-gpu=memory.used", "--format=csv,noheader,nounits", "--id=0", "--loop-ms=10"]
    samples = []
    with subprocess.Popen(["nvidia-smi", *query], stdout=subprocess.PIPE) as watcher:
        before = watcher.stdout.readline()
        try:
            yield samples
        finally:
            watcher.terminate()
        samples += [int(line) * 2**20 / 1e6 for line in (before, *watcher.stdout)]


@dataclass
class Output:
    pixels: np.ndarray
    row_count: int  # of its table


class Product:
    def __init__(self, program, folder):
        self.program = program.resolve()
        self.folder = folder
        self.machine = json.loads(execute([self.program, "doctor", "--json"]).stdout)
        self.gpu = next((gpu["model"] for gpu in self.machine["gpus"] if "model" in gpu), None)

    def command(self, verb, words, *rest):
        """`words` is a chain, as text or already split."""
        words = words.split() if isinstance(words, str) else words
        return [self.program, verb, *words, *map(str, rest)]

    @contextmanager
    def scratch(self):
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            yield Path(folder)

    def output(self, words, path, device="cpu", has_table=False):
        """What the CPU makes of a file, having seen that `device` makes the very same."""
        with self.scratch() as scratch:
            for each in dict.fromkeys(["cpu", device]):
                table = ["--table", scratch / f"{each}.csv"] if has_table else []
                image = scratch / f"{each}.tif"
                execute(self.command("run", words, path, image, *table, "--device", each))
            for made in scratch.glob("cpu.*"):
                same = filecmp.cmp(made, made.with_stem(device), shallow=False)
                assert same, f"the CPU and {device} write different {made.suffix} files"
            rows = (scratch / "cpu.csv").read_text().count("\n") - 1 if has_table else 0
            return Output(tifffile.imread(scratch / "cpu.tif"), rows)

    def filter_ms(self, words, path, device, repeats, *options, settings=ONE_CONNECTION):
        options = ["--device", device, "--repeats", repeats, "--json", *options]
        done = execute(self.command("bench", words, path, *options), settings)
        return json.loads(done.stdout)["median_ms"]
