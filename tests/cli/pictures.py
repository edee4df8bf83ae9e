"""Small inputs for tests of the command line."""

import numpy as np
from PIL import Image


def save_noise(path, shape=(20, 30), seed=0):
    pixels = np.random.default_rng(seed).integers(0, 256, shape, np.uint8)
    Image.fromarray(pixels).save(path, format="png")
    return pixels


def load(path):
    with Image.open(path) as image:
        return np.asarray(image)
