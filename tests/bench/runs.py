"""The rows of `imgfilter run`, timed from the start of the process to its exit."""

import filecmp
import sys
import time

import cv2
import numpy as np
from agreement import Clusters
from product import execute, wall_ms
from rows import Row, Target

OPENCV_KMEANS = """
import sys, cv2
image = cv2.imread(sys.argv[1])
stop = (cv2.TERM_CRITERIA_MAX_ITER, 20, 0)
fit = cv2.kmeans(image.reshape(-1, 3).astype("float32"), 8, None, stop, 1, cv2.KMEANS_PP_CENTERS)
cv2.imwrite(sys.argv[2], fit[2].round().astype("uint8")[fit[1].ravel()].reshape(image.shape))
"""


class Run(Row):
    def __init__(self, chain, image, must=None, goal=None, formats=("tif", "tif"), device="auto"):
        super().__init__(chain, image, must, goal, device)
        self.formats, self.options, self.repeats = formats, [], 3

    @property
    def work(self):
        return " ".join(["run", self.chain, *self.options])

    @property
    def input(self):
        return f"{super().input}, {' to '.join(self.formats)}"

    def source(self, bench):
        return bench.work.file(self.image, self.formats[0])

    def command(self, bench, product, folder, device):
        out = folder / f"{device}.{self.formats[1]}"
        options = [*self.options, "--device", device]
        return product.command("run", self.chain, self.source(bench), out, *options)

    def pixels(self, bench):
        with bench.product.scratch() as scratch:
            execute(self.command(bench, bench.product, scratch, self.device))
            return cv2.imread(str(scratch / f"{self.device}.{self.formats[1]}"))

    def time(self, bench, product, device, repeats):
        with product.scratch() as scratch:
            return wall_ms(self.command(bench, product, scratch, device), repeats)

    def measure(self, bench, product):
        return self.time(bench, product, self.device, self.repeats)


class Kmeans(Run):
    def error_of(self, bench, bgr):
        return Clusters.digest(bgr[..., ::-1], bench.work.pixels(self.image))

    def prepare(self, bench):
        pixels = self.pixels(bench)
        assert len(np.unique(pixels[::8, ::8].reshape(-1, 3), axis=0)) == 8
        self.expected = self.error_of(bench, pixels)

    def script_ms(self, bench):
        with bench.product.scratch() as scratch:
            out = scratch / "out.png"
            ms = wall_ms([sys.executable, "-c", OPENCV_KMEANS, self.source(bench), out])
            Clusters.check(self.expected, self.error_of(bench, cv2.imread(str(out))))
        return ms

    def compare(self, bench, result):
        if "OpenCV" not in bench.peers.missing:
            result.add_peer("OpenCV", self.script_ms, bench)


class SmallKmeans(Kmeans):
    def compare(self, bench, result):
        result.others |= {"allowed": 60, "aimed for": 20}

    def measure(self, bench, product):
        return self.time(bench, product, self.device, 11)


class Choice(Run):
    """`auto` may take 15% or 30 ms longer than the better device."""

    needs_gpu = True

    def __init__(self, chain, image):
        super().__init__(chain, image, Target(1, "allowed"))

    def prepare(self, bench):
        with bench.product.scratch() as scratch:
            for device in ("cpu", "cuda"):
                execute(self.command(bench, bench.product, scratch, device))
            same = filecmp.cmp(scratch / "cpu.tif", scratch / "cuda.tif", shallow=False)
            assert same, "the CPU and the GPU write different files"

    def compare(self, bench, result):
        result.add("cpu", self.time, bench, bench.product, "cpu", self.repeats)
        result.add("cuda", self.time, bench, bench.product, "cuda", 1)
        if not result.problems:
            best = min(result.others["cpu"], result.others["cuda"])
            result.others["allowed"] = max(1.15 * best, best + 30)


class PngOnOneCore(Run):
    """The peer is OpenCV's libpng at its usual compression, in processor time."""

    def __init__(self, formats):
        super().__init__("copy", "photo", formats=formats, device="cpu")
        self.options = ["--threads", "1"]

    def prepare(self, bench):
        assert (self.pixels(bench)[..., ::-1] == bench.work.pixels(self.image)).all()
        bench.work.file(self.image, "png")

    def libpng_ms(self, bench):
        path = bench.work.file(self.image, "png")
        if self.formats[1] == "png":
            return bench.work.writing_ms[path]
        start = time.thread_time()
        cv2.imread(str(path))
        return (time.thread_time() - start) * 1e3

    def compare(self, bench, result):
        result.add_peer("libpng", self.libpng_ms, bench)


class PngSize(PngOnOneCore):
    unit, needs_quiet = "MB", False

    @property
    def work(self):
        return "the size of a PNG"

    def measure(self, bench, product):
        with product.scratch() as scratch:
            execute(self.command(bench, product, scratch, "cpu"))
            return (scratch / "cpu.png").stat().st_size / 1e6

    def compare(self, bench, result):
        result.others["libpng"] = bench.work.file(self.image, "png").stat().st_size / 1e6


SINGLE_FILES = [
    Kmeans("kmeans", "photo", 14, 35, ("png", "png")),
    Kmeans("kmeans", "photo", 18, 35, ("jpg", "png")),
    SmallKmeans("kmeans", "snapshot", Target(1, "allowed"), Target(1, "aimed for"), ("png", "png")),
]

CHOICE_OF_DEVICE = [
    Choice("invert", "gray16"),
    Choice("kmeans", "photo"),
    Choice("kmeans k=64", "photo"),
    Choice("kmeans distance-weight=1", "photo"),
    Choice("median radius=5", "gray16"),
    Choice("median radius=20", "gray16"),
    Choice("median radius=10", "gray32"),
    Choice("watershed", "mask"),
]

PNG = [PngOnOneCore(("tif", "png")), PngOnOneCore(("png", "tif")), PngSize(("tif", "png"))]
