"""What a user would pick instead of imgfilter.

Each peer's `prepare` takes a filter's name, its parameters and the pixels, and returns a function
that does the nearest thing the peer has, or None. Images are already on the peer's device.
"""

import ctypes
import importlib
import math
import subprocess
import time

import cv2
import numpy as np


def installed(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def disk(radius):
    """ImageJ's neighbourhood."""
    offsets = np.arange(-radius, radius + 1) ** 2
    return offsets[:, None] + offsets <= radius * radius + 1


class Peer:
    def wait(self):
        pass

    def to_host(self, result):
        return result

    def time(self, call):
        """The median time and the result, after a warm-up unless one call takes seconds."""
        times = []
        while len(times) < 21 and (sum(times[1:]) < 300 and sum(times) < 2000):
            start = time.perf_counter()
            result = call()
            self.wait()
            times.append((time.perf_counter() - start) * 1e3)
        return float(np.median(times[1:] or times)), self.to_host(result)


class CuPy(Peer):
    name = "CuPy"

    def __init__(self):
        self.cupy = installed("cupy")
        self.version = self.cupy and self.cupy.is_available() and self.cupy.__version__

    def wait(self):
        self.cupy.cuda.runtime.deviceSynchronize()

    def to_host(self, result):
        return result.get()

    def time(self, call):
        call()  # compiles, which can take seconds
        return super().time(call)

    def copy_ms(self, pixels):
        source = self.cupy.asarray(pixels)
        target = self.cupy.empty_like(source)
        return self.time(lambda: self.cupy.copyto(target, source) or target)[0]

    def prepare(self, name, params, pixels):
        nd = importlib.import_module("cupyx.scipy.ndimage")
        image = self.cupy.asarray(pixels)
        shape = self.cupy.asarray(disk(int(params.get("radius", 1))))
        return {
            "gaussian": lambda: nd.gaussian_filter(image, float(params["sigma"]), mode="nearest"),
            "median": lambda: nd.median_filter(image, footprint=shape, mode="nearest"),
            "max": lambda: nd.maximum_filter(image, footprint=shape, mode="nearest"),
            "distance-map": lambda: nd.distance_transform_edt(image),
            "particles": lambda: nd.label(image, shape)[0],
        }.get(name)


class Pair(ctypes.Structure):
    """NppiSize or NppiPoint."""

    _fields_ = [("x", ctypes.c_int), ("y", ctypes.c_int)]


class StreamContext(ctypes.Structure):
    _fields_ = [
        ("stream", ctypes.c_void_p),
        *[(name, ctypes.c_int) for name in ("device", "processors", "threads", "block")],
        ("shared", ctypes.c_size_t),
        *[(name, ctypes.c_int) for name in ("major", "minor", "flags", "reserved")],
    ]


class Npp(CuPy):
    """Called through ctypes, on CuPy's memory. Its median is over a square."""

    name = "NPP"
    REPLICATE, EIGHT_CONNECTED = 2, 0

    def __init__(self):
        super().__init__()
        if not self.version:
            return
        major = self.cupy.cuda.runtime.runtimeGetVersion() // 1000
        try:
            self.libraries = [ctypes.CDLL(f"libnpp{part}.so.{major}") for part in ("if", "im")]
        except OSError:
            self.version = None
            return
        self.version = str(major)
        gpu = self.cupy.cuda.runtime.getDeviceProperties(0)
        keys = (
            "multiProcessorCount maxThreadsPerMultiProcessor maxThreadsPerBlock sharedMemPerBlock"
        )
        self.context = StreamContext(
            None, 0, *[gpu[key] for key in keys.split()], gpu["major"], gpu["minor"]
        )

    def bind(self, function, result, *arguments):
        """An array becomes its address; the closure keeps it alive."""
        entry = next(getattr(lib, function) for lib in self.libraries if hasattr(lib, function))

        def call():
            values = [ctypes.c_void_p(a.data.ptr) if hasattr(a, "data") else a for a in arguments]
            status = entry(*values, self.context)
            assert status >= 0, f"{function} gave {status}"
            return result

        return call

    def prepare(self, name, params, pixels):
        cupy, (height, width) = self.cupy, pixels.shape[:2]
        kind = {"uint8": "8u", "uint16": "16u", "float32": "32f"}[pixels.dtype.name]
        src, size, step = cupy.asarray(pixels), Pair(width, height), pixels.strides[0]
        dst = src.copy()
        bordered = (src, step, size, Pair(0, 0), dst, step, size)
        r = int(params.get("radius", 0))
        window = (Pair(2 * r + 1, 2 * r + 1), Pair(r, r))

        if name == "gaussian":
            sigma = float(params["sigma"])
            taps = cv2.getGaussianKernel(2 * math.ceil(4 * sigma) + 1, sigma, cv2.CV_32F)
            function = f"nppiFilterGaussAdvancedBorder_{kind}_C1R_Ctx"
            # Its time grows with the square of sigma, to seconds.
            return sigma <= 10 and self.bind(
                function, dst, *bordered, len(taps), cupy.asarray(taps), self.REPLICATE
            )
        if name == "max":
            shape = cupy.asarray(disk(r).astype(np.uint8))
            return self.bind(
                f"nppiDilateBorder_{kind}_C1R_Ctx", dst, *bordered, shape, *window, self.REPLICATE
            )
        if name == "median":
            inner, needed = Pair(width - 2 * r, height - 2 * r), ctypes.c_uint32()
            self.bind(
                f"nppiFilterMedianGetBufferSize_{kind}_C1R_Ctx",
                None,
                inner,
                window[0],
                ctypes.byref(needed),
            )()
            # The size it gives has 32 bits, so also allow a window of samples for each pixel.
            scratch = cupy.empty(max(needed.value, pixels.nbytes * (2 * r + 1) ** 2), np.uint8)
            function = f"nppiFilterMedian_{kind}_C1R_Ctx"
            return self.bind(
                function, dst, src[r:, r:], step, dst[r:, r:], step, inner, *window, scratch
            )
        if name == "distance-map":
            scratch, out = (
                cupy.empty(pixels.size * 64, np.uint8),
                cupy.empty(pixels.shape, np.float32),
            )
            unwanted = (None, 0) * 3
            function = "nppiDistanceTransformPBA_8u32f_C1R_Ctx"
            return self.bind(
                function, out, src, step, 0, 0, *unwanted, out, 4 * width, size, scratch
            )
        return None


class PyTorch(Peer):
    """Lloyd's steps from random pixels, by colour alone."""

    name = "PyTorch"

    def __init__(self):
        self.torch = installed("torch")
        self.version = self.torch and self.torch.cuda.is_available() and self.torch.__version__

    def wait(self):
        self.torch.cuda.synchronize()

    def to_host(self, result):
        centres, labels = result
        return centres[labels].cpu().numpy()

    def prepare(self, name, params, pixels):
        if name != "kmeans":
            return None
        torch, k = self.torch, int(params["k"])
        points = torch.from_numpy(pixels).cuda().reshape(-1, 3).float()
        start = points[torch.from_numpy(np.random.default_rng(0).choice(len(points), k)).cuda()]
        numbers = torch.arange(k, device="cuda")

        def lloyd():
            centres = start
            for _ in range(int(params["iterations"])):
                labels = torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2).argmin(1)
                members = labels[:, None].eq(numbers).float()
                centres = members.T.mm(points) / members.sum(0).clamp_min(1)[:, None]
            return centres, labels

        return lloyd


class OpenCV(Peer):
    name = "OpenCV"
    version = cv2.__version__

    def prepare(self, name, params, pixels):
        r = int(params.get("radius", 0))
        if name == "median" and r > 2 and pixels.dtype != np.uint8:
            return None
        points = pixels.reshape(-1, 3).astype(np.float32) if name == "kmeans" else None

        def kmeans():
            stop = (cv2.TERM_CRITERIA_MAX_ITER, int(params["iterations"]), 0)
            _, labels, centres = cv2.kmeans(
                points, int(params["k"]), None, stop, 1, cv2.KMEANS_PP_CENTERS
            )
            return centres, labels.ravel()

        return {
            "gaussian": lambda: cv2.GaussianBlur(pixels, (0, 0), float(params["sigma"])),
            "median": lambda: cv2.medianBlur(pixels, 2 * r + 1),
            "max": lambda: cv2.dilate(pixels, disk(r).astype(np.uint8)),
            "distance-map": lambda: cv2.distanceTransform(
                pixels, cv2.DIST_L2, cv2.DIST_MASK_PRECISE
            ),
            "particles": lambda: cv2.connectedComponentsWithStats(pixels)[1],
            "kmeans": kmeans,
        }.get(name)

    def to_host(self, result):
        return result[0][result[1]] if isinstance(result, tuple) else result


class ScikitLearn(Peer):
    name = "scikit-learn"

    def __init__(self):
        self.version = getattr(installed("sklearn"), "__version__", None)

    def to_host(self, result):
        return result.cluster_centers_[result.labels_]

    def prepare(self, name, params, pixels):
        if name != "kmeans":
            return None
        points = pixels.reshape(-1, 3).astype(np.float32)
        settings = {"n_init": 1, "max_iter": int(params["iterations"]), "tol": 0, "random_state": 0}
        model = importlib.import_module("sklearn.cluster").KMeans(int(params["k"]), **settings)
        return lambda: model.fit(points)


class ImageJ:
    """Through the oracle, a program that runs imgfilter's chains in ImageJ."""

    name = "ImageJ"

    def __init__(self, oracle):
        self.oracle = oracle
        self.times = {}

    def ms(self, chain, path):
        """Warm, on every core, and without files; None where it has no such filter."""
        if not self.oracle or chain.startswith("kmeans"):
            return None
        if (chain, path) not in self.times:
            command = [self.oracle, "--time", "1", chain, path]
            done = subprocess.run(command, check=True, capture_output=True, text=True)
            self.times[chain, path] = float(done.stdout.split()[0])
        return self.times[chain, path]
