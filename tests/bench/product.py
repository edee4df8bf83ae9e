"""Runs and times imgfilter. Each measurement first checks the output that it stands for."""

import filecmp
import json
import subprocess
import time
from contextlib import contextmanager

import tifffile


def wall_ms(command, repeats=1):
    """The median time of a process, from start to exit."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append((time.perf_counter() - start) * 1e3)
    return sorted(times)[repeats // 2]


def host_peak_megabytes(command):
    """GNU time measures it, since a child inherits the peak of the process that forks it."""
    done = subprocess.run(["time", "-f", "%M", *command], check=True, stderr=subprocess.PIPE)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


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


class Product:
    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.machine = json.loads(subprocess.check_output([program, "doctor", "--json"]))
        self.gpu = next((gpu["model"] for gpu in self.machine["gpus"] if "model" in gpu), None)

    def command(self, verb, chain, *rest):
        return [self.program, verb, *chain.split(), *map(str, rest)]

    def output(self, chain, path):
        """The chain's pixels, having seen that the GPU, if any, gives the CPU's very file."""
        on_cpu, on_gpu = self.folder / "cpu.tif", self.folder / "cuda.tif"
        outputs = [on_cpu, on_gpu] if self.gpu else [on_cpu]
        runs = [
            subprocess.Popen(self.command("run", chain, path, out, "--device", out.stem))
            for out in outputs
        ]
        assert not any([run.wait() for run in runs]), chain  # noqa: C419 (waits for both)
        assert filecmp.cmp(on_cpu, outputs[-1], shallow=False), f"{chain}: GPU and CPU differ"
        return tifffile.imread(on_cpu)

    def table(self, chain, path):
        """The chain's table, having seen that the GPU, if any, gives the same text."""
        tables = [
            subprocess.check_output(self.command("run", chain, path, "--device", device), text=True)
            for device in (["cpu", "cuda"] if self.gpu else ["cpu"])
        ]
        assert tables[0] == tables[-1], f"{chain}: GPU and CPU differ"
        return tables[0]

    def filter_ms(self, chain, path, device):
        command = self.command("bench", chain, path, "--device", device, "--json")
        return json.loads(subprocess.check_output(command))["median_ms"]

    def peak_megabytes(self, verb, chain, *rest):
        """The most that the process, or any worker of it, held on the host and on the GPU."""
        command = self.command(verb, chain, *rest)
        if "cuda" not in command:
            return {"host": host_peak_megabytes(command)}
        with watching_gpu_memory() as samples:
            host = host_peak_megabytes(command)
        return {"host": host, "GPU": max(samples) - samples[0]}
