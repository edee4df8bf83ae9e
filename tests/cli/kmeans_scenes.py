"""What the tests of kmeans share: images to cluster, and their labels."""

import numpy as np
import tifffile


def scene(seed=0, shape=(60, 90, 3)):
    """Smooth waves with noise, from 0 to 1."""
    rng = np.random.default_rng(seed)
    y, x, color = np.indices(shape)
    waves = 0.45 + 0.4 * np.sin(x / (9 + 5 * color) + y / (23 - 6 * color) + seed)
    return (waves + 0.05 * rng.random(shape)).squeeze()


IMAGES = {
    "rgb8": (scene() * 255).astype(np.uint8),
    "rgb16": (scene() * 65535).astype(np.uint16),
    "rgb32": scene().astype(np.float32),
    "gray8": (scene()[..., 0] * 24).astype(np.uint8),
    "gray16-signed": (scene()[..., 0] * 3000 - 32768).astype(np.int16),
    "gray32": (scene()[..., 0] * 1e-7 - 4e-8).astype(np.float32),
}


def save(path, pixels):
    photometric = "rgb" if pixels.shape[-1] == 3 else "minisblack"
    tifffile.imwrite(path, pixels, photometric=photometric)
    return path


def labels_of(imgfilter, *words, source="in.tif"):
    imgfilter("run", "kmeans", "output=labels", "restarts=1", *words, source, "labels.tif")
    return tifffile.imread(imgfilter.folder / "labels.tif")
