"""Runs and times imgfilter. Each measurement first checks the output that it stands for."""

import filecmp
import json
import subprocess
import time

import tifffile


def wall_ms(command, repeats=1):
    """The median time of a process, from start to exit."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append((time.perf_counter() - start) * 1e3)
    return sorted(times)[repeats // 2]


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

    def filter_ms(self, chain, path, device):
        command = self.command("bench", chain, path, "--device", device, "--json")
        return json.loads(subprocess.check_output(command))["median_ms"]

    def peak_megabytes(self, verb, chain, *rest):
        """The most memory that the process, or any worker of it, held."""
        # From a fresh small parent, since a child inherits the peak of the process that forks it.
        measure = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        command = ["python3", "-S", "-c", measure, *self.command(verb, chain, *rest)]
        return int(subprocess.check_output(command)) * 1024 / 1e6
