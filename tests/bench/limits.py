"""The rows of peak memory, and of how time grows with the image."""

from dataclasses import dataclass
from statistics import median

from filters import NUCLEI, Filter, has_table, label
from product import host_peak_megabytes, watching_gpu_memory
from rows import Row, Target
from workloads import made_once

ALLOWED, FEWER_FILES, FEWER_PIXELS = "allowed", "1,000 files", "a tenth of the pixels"


@dataclass
class RunMemory(Filter):
    """By default a run may take 100 MB and four times its image."""

    device: str = "cpu"
    must: object = Target(1, ALLOWED)
    bytes_per_pixel: int = 0
    megabytes: int = 0

    unit, needs_quiet = "MB", False

    @property
    def work(self):
        return f"run {super().work}"

    def prepare(self, bench):
        pass

    def measure(self, bench, product):
        table = ["--table", "/dev/null"] if has_table(self.chain) else []
        files = [bench.work.file(self.image), "/dev/null", "--format=tiff", *table]
        command = product.command("run", self.words(bench), *files, "--device=cpu")
        return host_peak_megabytes(command)

    def compare(self, bench, result):
        pixels = bench.work.pixels(self.image)
        usual = 100 + (self.bytes_per_pixel * pixels.size or 4 * pixels.nbytes) / 1e6
        result.others[ALLOWED] = self.megabytes or usual


@made_once
def batch_peaks(bench, chain, image, device, count):
    """The most that a worker holds on the host, and on the GPU with CUDA's own memory."""
    with bench.product.scratch() as scratch:
        options = ("--table", scratch / "table.csv", "--device", device, "-q")
        command = bench.product.command("batch", chain, bench.work.copies(image, "tif", count))
        command += map(str, options)
        if device == "cpu":
            # A small process's peak varies by a twentieth with where its libraries are mapped.
            return {"host": median(host_peak_megabytes(command) for _ in range(5))}
        with watching_gpu_memory() as samples:
            host = host_peak_megabytes(command)
        return {"host": host, "GPU": max(samples) - samples[0]}


@dataclass
class BatchMemory(Row):
    must: object = Target(1 / 1.1, FEWER_FILES)
    place: str = "host"

    unit, has_baseline = "MB", False

    @property
    def needs_quiet(self):
        return self.needs_gpu

    @property
    def work(self):
        return f"batch {label(self.chain)}"

    @property
    def input(self):
        return f"10,000 × {super().input}, {self.place} memory"

    def peak(self, bench, count):
        return batch_peaks(bench, self.chain, self.image, self.device, count)[self.place]

    def prepare(self, bench):
        for count in (1000, 10000):
            bench.work.copies(self.image, "tif", count)

    def measure(self, bench, product):
        return self.peak(bench, 10000)

    def compare(self, bench, result):
        result.add(FEWER_FILES, self.peak, bench, 1000)


@dataclass
class Scaling(Filter):
    must: object = Target(1 / 12, FEWER_PIXELS)
    repeats: int = 3

    has_baseline = False

    def prepare(self, bench):
        super().prepare(bench)
        self.corner = bench.work.file(f"{self.image}@1296x1295")

    def compare(self, bench, result):
        arguments = self.chain, self.corner, self.device, 3 * self.repeats
        result.add(FEWER_PIXELS, bench.product.filter_ms, *arguments)


MEMORY = [
    RunMemory("kmeans", "photo"),
    RunMemory("kmeans distance-weight=1", "photo"),
    RunMemory("gaussian sigma=10", "photo"),
    RunMemory("median radius=10", "gray32"),
    RunMemory("subtract-background", "photo"),
    RunMemory("watershed", "mask", bytes_per_pixel=24),
    RunMemory("particles", "mask", bytes_per_pixel=24),
    RunMemory("particles type=gray32 redirect=$gray32", "dots", bytes_per_pixel=24),
    RunMemory("find-maxima", "dots", bytes_per_pixel=24),
    RunMemory("find-maxima", "ripples", bytes_per_pixel=24),
    RunMemory("watershed", "spiral", bytes_per_pixel=24),
    RunMemory("particles-3d", "blobs", bytes_per_pixel=24),
    RunMemory("watershed-3d", "blobs", bytes_per_pixel=24),
    RunMemory("gaussian", "stack of 2 GB", megabytes=500),
    RunMemory("gaussian + median-3d + max-3d", "volume of 2 GB", megabytes=500),
    BatchMemory("measure", "gray8@64x64", device="cpu"),
    *[BatchMemory(NUCLEI, "nuclei@1024x1024", place=place) for place in ("host", "GPU")],
]

SCALING = [
    Scaling(chain, image, device=device)
    for device in ("cpu", "cuda")
    for chain, image in [
        ("gaussian sigma=2", "gray16"),
        ("median radius=5", "gray16"),
        ("watershed", "mask"),
    ]
]
