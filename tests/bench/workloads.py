"""The images that the benchmark runs on, each made when it is first asked for."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import cv2
import numpy as np
import tifffile

PHOTO_SIZE = (6000, 4000)
SIDE = 4096
VOLUME_SHAPE = (128, 1024, 1024)


def make_slices(make):
    """A volume of make(z, random generator), on all the cores."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        depths = range(VOLUME_SHAPE[0])
        return np.stack(list(pool.map(lambda z: make(z, np.random.default_rng(z)), depths)))


def blur_volume(volume, sigma, sigma_z):
    volume = make_slices(lambda z, _: cv2.GaussianBlur(volume[z], (0, 0), sigma))
    lines = volume.reshape(len(volume), -1)
    return cv2.GaussianBlur(lines, (1, 0), 0, sigmaY=sigma_z).reshape(volume.shape)


class Workloads:
    def __init__(self, photograph, folder):
        self.photograph = photograph
        self.folder = folder

    @cache  # noqa: B019 (there is one instance, for the whole run)
    def pixels(self, name):
        """RGB or gray pixels. "gray16@1001x999" is a corner of gray16, and
        "volume@256x256x32" one of the volume."""
        whole, _, size = name.partition("@")
        if not size:
            return getattr(self, f"_{name}")()
        corner = tuple(slice(int(side)) for side in reversed(size.split("x")))
        return np.ascontiguousarray(self.pixels(whole)[corner])

    def file(self, name, extension="tif"):
        path = self.folder / f"{name}.{extension}"
        if path.exists():
            return path
        pixels = self.pixels(name)
        if extension == "tif":
            is_stack = pixels.ndim == 3 and pixels.shape[2] > 3
            as_slices = {"imagej": True, "metadata": {"axes": "ZYX"}}
            tifffile.imwrite(path, pixels, **(as_slices if is_stack else {}))
        else:
            settings = {
                "png": [cv2.IMWRITE_PNG_COMPRESSION, 6],
                "jpg": [cv2.IMWRITE_JPEG_QUALITY, 90],
            }
            cv2.imwrite(str(path), pixels[..., ::-1], settings[extension])
        return path

    def copies(self, name, extension, count):
        """A folder of so many links to one file."""
        folder = self.folder / f"{name}-{extension}-{count}"
        if not folder.exists():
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

    def _blobs(self):
        """The mask of a volume, with about 7,400 objects."""
        noise = make_slices(lambda _, rng: rng.standard_normal(VOLUME_SHAPE[1:], np.float32))
        field = blur_volume(noise, 4, 2)
        return (field > field[:, ::8].std()) * np.uint8(255)

    def _volume(self):
        """As a microscope would see the blobs."""
        light = blur_volume(self.pixels("blobs").astype(np.float32), 1, 1)
        return make_slices(lambda z, rng: rng.poisson(light[z] * 3.53 + 100).astype(np.uint16))

    def _movie(self):
        """2,048 small frames, which have as many pixels as eight of gray16."""
        return np.tile(self.pixels("nuclei")[:256, :256], (2048, 1, 1))

    def _stills(self):
        """The movie's frames side by side, as eight large images."""
        return np.tile(self.pixels("nuclei")[:256, :256], (8, SIDE // 256, SIDE // 256))

    def _noise(self):
        """An empty field after a threshold: most of the foreground is one object."""
        return np.random.default_rng(0).choice(np.uint8([0, 255]), (SIDE, SIDE))

    def _dots(self):
        """As many objects as a mask can hold."""
        return np.tile(np.uint8([[255, 0], [0, 0]]), (SIDE // 2, SIDE // 2))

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
