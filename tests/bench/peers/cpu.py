"""The libraries that filter on the CPU."""

from importlib import import_module

import cv2
import numpy as np

from peers.base import Peer, disk

SQUARE = np.ones((3, 3), np.uint8)


class OpenCV(Peer):
    """Each function writes to an array that it has written before, as `imgfilter bench` does."""

    name, version = "OpenCV", cv2.__version__

    @classmethod
    def has(cls, chain):
        return " + " not in chain and hasattr(cls, chain.split()[0].replace("-", "_"))

    def time(self, task):
        cv2.setNumThreads(task.threads or -1)
        return super().time(task)

    def download(self, result):
        return result[0][result[1]] if isinstance(result, tuple) else result

    @staticmethod
    def function(function, *arguments, **settings):
        out = function(*arguments, **settings)
        return lambda: function(*arguments, dst=out, **settings)

    def kmeans(self, image, k, iterations, **_):
        points = image.reshape(-1, 3).astype(np.float32)
        stop = (cv2.TERM_CRITERIA_MAX_ITER, int(iterations), 0)

        def fit():
            _, labels, centres = cv2.kmeans(points, int(k), None, stop, 1, cv2.KMEANS_PP_CENTERS)
            return centres, labels.ravel()

        return fit

    def gaussian(self, image, sigma):
        return self.function(cv2.GaussianBlur, image, (0, 0), float(sigma))

    def median(self, image, radius):
        """Over a square, which for 16 bits is 5 pixels wide at most."""
        if int(radius) > 2 and image.dtype != np.uint8:
            return None
        return self.function(cv2.medianBlur, image, 2 * int(radius) + 1)

    def max(self, image, radius):
        return self.function(cv2.dilate, image, disk(int(radius)).astype(np.uint8))

    def min(self, image):
        return self.function(cv2.erode, image, disk(2).astype(np.uint8))

    def mean(self, image, radius):
        """Over a square."""
        return self.function(cv2.blur, image, (2 * int(radius) + 1,) * 2)

    def smooth(self, image):
        return self.mean(image, 1)

    def sharpen(self, image):
        weights = np.float32([[-1, -1, -1], [-1, 12, -1], [-1, -1, -1]]) / 4
        return self.function(cv2.filter2D, image, -1, weights)

    def unsharp(self, image):
        blur = self.gaussian(image, 1)
        add = self.function(cv2.addWeighted, image, 2.5, blur(), -1.5, 0)
        return lambda: (blur(), add())[1]

    def edges(self, image):
        across = self.function(cv2.Sobel, image, cv2.CV_32F, 1, 0)
        down = self.function(cv2.Sobel, image, cv2.CV_32F, 0, 1)
        out = np.empty(image.shape, np.float32)
        return lambda: cv2.magnitude(across(), down(), out)

    def convolve(self, image, kernel):
        weights = np.float32([row.split(",") for row in kernel.split(";")])
        return self.function(cv2.filter2D, image, -1, weights / weights.sum())

    def bilateral(self, image, radius):
        return self.function(cv2.bilateralFilter, image, 2 * int(radius) + 1, 25, 3)

    def invert(self, image):
        return self.function(cv2.bitwise_not, image)

    def measure(self, image):
        return lambda: (cv2.meanStdDev(image), cv2.minMaxLoc(image), image)[2]

    def threshold(self, image):
        """By Otsu's method."""
        out = np.empty_like(image)
        return lambda: cv2.threshold(image, 0, 255, cv2.THRESH_OTSU, out)[1]

    def clahe(self, image):
        equaliser = cv2.createCLAHE(3, tuple(side // 127 for side in image.shape))
        return self.function(equaliser.apply, image)

    def math(self, image, value, **_):
        return self.function(cv2.multiply, image, float(value))

    def calculate(self, image, **_):
        return self.function(cv2.add, image, image)

    def convert(self, image, **_):
        out = np.empty(image.shape, np.uint8)
        return lambda: cv2.normalize(image, out, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)

    def resize(self, image, width, height, interpolation=None):
        method = cv2.INTER_CUBIC if interpolation == "bicubic" else cv2.INTER_AREA
        return self.function(cv2.resize, image, (int(width), int(height)), interpolation=method)

    def flip(self, image, **_):
        return self.function(cv2.flip, image, 1)

    def rotate(self, image, **_):
        return self.function(cv2.rotate, image, cv2.ROTATE_90_CLOCKWISE)

    def rotate_by(self, image, angle):
        height, width = image.shape
        matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -float(angle), 1)
        return self.function(cv2.warpAffine, image, matrix, (width, height))

    def channel(self, image, index):
        return self.function(cv2.extractChannel, image, int(index) - 1)

    def erode(self, mask):
        return self.function(cv2.erode, mask, SQUARE)

    def dilate(self, mask):
        return self.function(cv2.dilate, mask, SQUARE)

    def open(self, mask):
        return self.function(cv2.morphologyEx, mask, cv2.MORPH_OPEN, SQUARE)

    def close(self, mask):
        return self.function(cv2.morphologyEx, mask, cv2.MORPH_CLOSE, SQUARE)

    def distance_map(self, mask):
        return self.function(cv2.distanceTransform, mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)

    def particles(self, mask):
        return lambda: cv2.connectedComponentsWithStats(mask)[0] - 1


class ScikitImage(Peer):
    name = "scikit-image"

    def __init__(self):
        self.version = import_module("skimage").__version__
        self.ndimage = import_module("scipy.ndimage")
        self.morphology = import_module("skimage.morphology")
        self.segmentation = import_module("skimage.segmentation")

    def watershed_3d(self, mask):
        def split():
            distances = self.ndimage.distance_transform_edt(mask)
            summits = self.morphology.h_maxima(distances, 0.5)
            seeds = self.ndimage.label(summits, np.ones((3, 3, 3)))[0]
            return self.segmentation.watershed(-distances, seeds, mask=mask > 0)

        return split
