"""The images that the benchmark runs on, each made when it is first asked for."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import wraps

import cv2
import numpy as np
import tifffile

PHOTO_SIZE = (6000, 4000)
SIDE = 4096
VOLUME_SHAPE = (128, 1024, 1024)
SETTINGS = {"png": [cv2.IMWRITE_PNG_COMPRESSION, 6], "jpg": [cv2.IMWRITE_JPEG_QUALITY, 90]}


def made_once(make):
    """Caches a function. Threads that want the same result wait for the first."""
    locks, results = {}, {}

    @wraps(make)
    def get(*arguments):
        with locks.setdefault(arguments, threading.Lock()):
            if arguments not in results:
                results[arguments] = make(*arguments)
        return results[arguments]

    return get


def by_slice(make, seed):
    """A volume from `make(z, generator)`, made on every core."""
    with ThreadPoolExecutor() as pool:
        depths = range(VOLUME_SHAPE[0])
        return np.stack(list(pool.map(lambda z: make(z, np.random.default_rng([seed, z])), depths)))


def blur_in_depth(volume, sigma):
    columns = volume.reshape(len(volume), -1)
    return cv2.GaussianBlur(columns, (1, 8 * sigma + 1), sigma).reshape(volume.shape)


class Workloads:
    def __init__(self, photograph, folder):
        self.photograph = photograph
        self.folder = folder
        self.writing_ms = {}  # the processor time that each file took

    @made_once
    def pixels(self, name):
        """RGB or gray pixels. "gray16@1001x999" is a corner of gray16."""
        whole, _, size = name.partition("@")
        if not size:
            return getattr(self, "_" + name.replace(" ", "_"))()
        corner = tuple(slice(int(side)) for side in reversed(size.split("x")))
        return np.ascontiguousarray(self.pixels(whole)[corner])

    def file(self, name, extension="tif"):
        return self._write(name, extension)

    @made_once
    def _write(self, name, extension):
        path, pixels = self.folder / f"{name}.{extension}", self.pixels(name)
        start = time.thread_time()
        if extension != "tif":
            cv2.imwrite(str(path), pixels[..., ::-1], SETTINGS[extension])
        elif pixels.ndim == 3 and pixels.shape[2] > 3:
            layout = {"shape": pixels.shape, "dtype": pixels.dtype, "metadata": {"axes": "ZYX"}}
            tifffile.imwrite(path, iter(pixels), imagej=True, **layout)
        else:
            tifffile.imwrite(path, pixels)
        self.writing_ms[path] = (time.thread_time() - start) * 1e3
        return path

    @made_once
    def copies(self, name, extension, count):
        """A folder of so many links to one file."""
        folder = self.folder / f"{name}-{extension}-{count}"
        folder.mkdir()
        for index in range(count):
            os.link(self.file(name, extension), folder / f"{index:05}.{extension}")
        return folder

    def _photo(self):
        bgr = cv2.resize(
            cv2.imread(str(self.photograph)), PHOTO_SIZE, interpolation=cv2.INTER_CUBIC
        )
        return np.ascontiguousarray(bgr[..., ::-1])

    def _snapshot(self):
        return cv2.resize(self.pixels("photo"), (768, 512), interpolation=cv2.INTER_AREA)

    def _small(self):
        return cv2.resize(self.pixels("photo"), (1200, 800), interpolation=cv2.INTER_AREA)

    def _gray8(self):
        return np.ascontiguousarray(cv2.resize(self.pixels("photo"), (SIDE, SIDE))[..., 1])

    def _gray16(self):
        """As a camera with shot noise would see gray8."""
        return np.random.default_rng(0).poisson(self.pixels("gray8") * 8.0 + 100).astype(np.uint16)

    def _gray32(self):
        return self.pixels("gray16").astype(np.float32)

    def _stack(self):
        return self.pixels("gray16").reshape(16, SIDE // 4, SIDE // 4)

    def _mask(self):
        noise = np.random.default_rng(0).standard_normal((SIDE, SIDE), np.float32)
        return np.where(cv2.GaussianBlur(noise, (0, 0), 6) > 0.04, 255, 0).astype(np.uint8)

    def _movie(self):
        """2,048 small frames, which have as many pixels as eight of gray16."""
        return np.tile(self.pixels("nuclei")[:256, :256], (2048, 1, 1))

    def _stills(self):
        """The movie's frames side by side, as eight large images."""
        return np.tile(self.pixels("nuclei")[:256, :256], (8, SIDE // 256, SIDE // 256))

    def _labels(self):
        return cv2.connectedComponents(self.pixels("mask"), ltype=cv2.CV_16U)[1]

    def _blobs(self):
        """A mask of about 7,400 objects in three dimensions."""

        def noise(_z, rng):
            return cv2.GaussianBlur(rng.standard_normal(VOLUME_SHAPE[1:], np.float32), (0, 0), 4)

        field = blur_in_depth(by_slice(noise, seed=2), 2)
        return (field > field[::8].std()) * np.uint8(255)

    def _volume(self):
        """The blobs, as a microscope with shot noise would see them."""
        blobs = blur_in_depth(self.pixels("blobs"), 1)

        def photons(z, rng):
            light = cv2.GaussianBlur(blobs[z], (0, 0), 1) * (900 / 255) + 100
            return rng.poisson(light).astype(np.uint16)

        return by_slice(photons, seed=3)

    def _stack_of_2_GB(self):
        return np.broadcast_to(self.pixels("gray16"), (60, SIDE, SIDE))

    def _volume_of_2_GB(self):
        return np.broadcast_to(self.pixels("volume")[0], (1000, *VOLUME_SHAPE[1:]))

    def _dots(self):
        """As many objects as a mask can hold."""
        return np.tile(np.uint8([[255, 0], [0, 0]]), (SIDE // 2, SIDE // 2))

    def _ripples(self):
        """As many peaks as an image can hold, all within a small prominence of each other."""
        ripples = self.pixels("dots") // 51 + 250
        ripples[-1, -1] = 0
        return ripples

    def _spiral(self):
        """One object, a pixel wide and half the image long."""
        y, x = np.ogrid[:SIDE, :SIDE]
        ring = np.minimum(np.minimum(x, SIDE - 2 - x), np.minimum(y, SIDE - 2 - y))
        is_gate = (y == x + 1) & (y < SIDE // 2)
        return ((ring % 2 == 0) != is_gate) * np.uint8(255)

    def _nuclei(self):
        """1,500 ellipses, some touching, on a sloping background."""
        rng, side = np.random.default_rng(1), SIDE // 2
        field = np.zeros((side, side), np.float32)
        centres, radii = rng.integers(0, side, (1500, 2)), rng.integers(9, 17, (1500, 2))
        for centre, axes in zip(centres.tolist(), radii.tolist(), strict=True):
            cv2.ellipse(
                field, centre, axes, rng.uniform(0, 180), 0, 360, rng.uniform(800, 1600), -1
            )
        light = cv2.GaussianBlur(field, (0, 0), 1.5) + np.linspace(200, 900, side)
        return rng.poisson(light).astype(np.uint16)
