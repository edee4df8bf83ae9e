"""NVIDIA Performance Primitives, called through ctypes on CuPy's memory."""

import ctypes
import math

import cv2
import numpy as np

from peers.base import disk
from peers.gpu import CuPy

REPLICATE = 2
KINDS = {"uint8": "8u", "uint16": "16u", "float32": "32f"}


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


def size_of(image):
    return Pair(image.shape[1], image.shape[0])


def window(radius):
    """Its size, and its middle."""
    return Pair(2 * radius + 1, 2 * radius + 1), Pair(radius, radius)


class Npp(CuPy):
    name, compiles, processes = "NPP", False, 1

    def __init__(self):
        super().__init__()
        runtime = self.cupy.cuda.runtime
        self.version = str(runtime.runtimeGetVersion() // 1000)
        self.libraries = [ctypes.CDLL(f"libnpp{part}.so.{self.version}") for part in ("if", "im")]
        gpu = runtime.getDeviceProperties(0)
        keys = (
            "multiProcessorCount maxThreadsPerMultiProcessor maxThreadsPerBlock sharedMemPerBlock"
        )
        self.context = StreamContext(
            None, 0, *[gpu[key] for key in keys.split()], gpu["major"], gpu["minor"]
        )

    def function(self, name, result, *arguments):
        """An array becomes its address; the closure keeps it alive."""
        entry = next(getattr(lib, name) for lib in self.libraries if hasattr(lib, name))
        values = [ctypes.c_void_p(a.data.ptr) if hasattr(a, "data") else a for a in arguments]

        def call(_kept=arguments):
            status = entry(*values, self.context)
            assert status >= 0, f"{name} gave {status}"
            return result

        return call

    def bordered(self, stem, image, *arguments):
        out, step, size = image.copy(), image.strides[0], size_of(image)
        name = f"nppi{stem}Border_{KINDS[image.dtype.name]}_C1R_Ctx"
        planes = (image, step, size, Pair(0, 0), out, step, size)
        return self.function(name, out, *planes, *arguments, REPLICATE)

    def gaussian(self, image, sigma):
        sigma = float(sigma)
        if sigma > 10:  # its time grows with the square of sigma, to seconds
            return None
        taps = cv2.getGaussianKernel(2 * math.ceil(4 * sigma) + 1, sigma, cv2.CV_32F)
        return self.bordered("FilterGaussAdvanced", image, len(taps), self.upload(taps))

    def max(self, image, radius):
        shape = self.upload(disk(int(radius)).astype(np.uint8))
        return self.bordered("Dilate", image, shape, *window(int(radius)))

    def median(self, image, radius):
        """Over a square."""
        r, kind, step = int(radius), KINDS[image.dtype.name], image.strides[0]
        out, inner, needed = image.copy(), size_of(image[r:-r, r:-r]), ctypes.c_uint32()
        size_function = f"nppiFilterMedianGetBufferSize_{kind}_C1R_Ctx"
        self.function(size_function, None, inner, window(r)[0], ctypes.byref(needed))()
        # The size that it gives has 32 bits, so also allow a window of samples for each pixel.
        scratch = self.cupy.empty(max(needed.value, image.nbytes * (2 * r + 1) ** 2), np.uint8)
        planes = (image[r:, r:], step, out[r:, r:], step, inner)
        return self.function(f"nppiFilterMedian_{kind}_C1R_Ctx", out, *planes, *window(r), scratch)

    def distance_map(self, mask):
        scratch = self.cupy.empty(mask.size * 64, np.uint8)
        out = self.cupy.empty(mask.shape, np.float32)
        source, unwanted = (mask, mask.strides[0], 0, 0), (None, 0) * 3
        target = (out, out.strides[0], size_of(mask), scratch)
        name = "nppiDistanceTransformPBA_8u32f_C1R_Ctx"
        return self.function(name, out, *source, *unwanted, *target)
