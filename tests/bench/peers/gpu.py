"""The libraries that filter on a GPU."""

from importlib import import_module

import numpy as np

from peers.base import Peer, ball, disk


class CuPy(Peer):
    name, compiles, processes = "CuPy", True, 6

    def __init__(self):
        self.cupy, self.ndimage = import_module("cupy"), import_module("cupyx.scipy.ndimage")
        self.version = self.cupy.__version__
        self.wait()

    def upload(self, pixels):
        return self.cupy.asarray(pixels)

    def download(self, result):
        return self.cupy.asnumpy(result)

    def wait(self):
        self.cupy.cuda.runtime.deviceSynchronize()

    def release_memory(self):
        self.cupy.get_default_memory_pool().free_all_blocks()

    def copy(self, image, size):
        """Of `size` bytes, which repeat the image's."""
        source = self.upload(np.resize(self.download(image).view(np.uint8), size))
        target = self.cupy.empty_like(source)
        return lambda: self.cupy.copyto(target, source) or target[:1]

    def footprint(self, image, radius):
        return self.upload((ball if image.ndim == 3 else disk)(int(radius)))

    def gaussian(self, image, sigma):
        return lambda: self.ndimage.gaussian_filter(image, float(sigma), mode="nearest")

    def median(self, image, radius):
        shape = self.footprint(image, radius)
        return lambda: self.ndimage.median_filter(image, footprint=shape, mode="nearest")

    def max(self, image, radius):
        shape = self.footprint(image, radius)
        return lambda: self.ndimage.maximum_filter(image, footprint=shape, mode="nearest")

    def top_hat(self, image, radius):
        shape = self.footprint(image, radius)
        return lambda: self.ndimage.white_tophat(image, footprint=shape, mode="nearest")

    def distance_map(self, mask):
        return lambda: self.ndimage.distance_transform_edt(mask, float64_distances=False)

    gaussian_3d, median_3d, max_3d, distance_map_3d = gaussian, median, max, distance_map

    def label(self, mask, **_):
        neighbours = np.ones((3,) * mask.ndim)
        return lambda: self.ndimage.label(mask, self.upload(neighbours))[1]

    def rotate_by(self, image, angle):
        return lambda: self.ndimage.rotate(image, -float(angle), reshape=False, order=1)


class CuCim(CuPy):
    name, processes = "cuCIM", 7
    BOXES = ("area", "centroid", "bbox", "intensity_mean", "intensity_min", "intensity_max")

    def __init__(self):
        super().__init__()
        self.version = import_module("cucim").__version__
        for part in ("exposure", "feature", "filters", "measure", "morphology"):
            setattr(self, part, import_module(f"cucim.skimage.{part}"))

    def warming_pixels(self, task):
        pixels = super().warming_pixels(task)
        return pixels[:512, :512] if task.operation == "shapes" else pixels

    def table(self, mask, values, properties):
        mask = mask > 0

        def count_objects():
            labels = self.measure.label(mask)
            columns = self.measure.regionprops_table(labels, values, properties=properties)
            return len(columns[properties[0]])

        return count_objects

    def particles(self, mask):
        return self.table(mask, mask, (*self.BOXES, "perimeter"))

    def particles_3d(self, mask, redirect):
        return self.table(mask, redirect, self.BOXES)

    def shapes(self, mask, **_):
        """Only a Feret diameter, the solidity and one axis."""
        return self.table(mask, None, ("feret_diameter_max", "solidity", "axis_major_length"))

    def blurred_maxima(self, image, sigma, **_):
        """It has no prominence, so it takes the local maxima above a threshold."""

        def find():
            blurred = self.ndimage.gaussian_filter(image.astype("f4"), float(sigma))
            return self.feature.peak_local_max(blurred, min_distance=3, threshold_abs=600)

        return find

    def skeletonize(self, mask):
        """By Guo and Hall's rules, which leave slightly different lines."""
        mask = mask > 0
        return lambda: self.morphology.thin(mask)

    def clahe(self, image):
        return lambda: self.exposure.equalize_adapthist(image, 127)

    def local_threshold(self, image, **_):
        """Sauvola's, over a square."""
        white = np.uint8(255)
        return lambda: (image > self.filters.threshold_sauvola(image, 31, k=0.5, r=128)) * white


class ClEsperanto(Peer):
    name, compiles = "clEsperanto", True

    def __init__(self):
        self.cle = import_module("pyclesperanto")
        self.version = self.cle.__version__
        self.cle.select_device("", "gpu")
        self.cle.wait_for_kernel_to_finish(True)

    def upload(self, pixels):
        return self.cle.push(pixels)

    def download(self, result):
        return result if isinstance(result, int) else self.cle.pull(result)

    @staticmethod
    def each_axis(image, size):
        return size, size, size if image.ndim == 3 else 0

    def gaussian(self, image, sigma):
        out = self.cle.create(image.shape, dtype=np.float32)
        return lambda: self.cle.gaussian_blur(image, out, *self.each_axis(image, float(sigma)))

    def median(self, image, radius):
        out, radii = self.cle.create_like(image), self.each_axis(image, int(radius))
        return lambda: self.cle.median(image, out, *radii, "sphere")

    def max(self, image, radius):
        out, radii = self.cle.create_like(image), self.each_axis(image, int(radius))
        return lambda: self.cle.maximum_filter(image, out, *radii, "sphere")

    gaussian_3d, median_3d, max_3d = gaussian, median, max

    def particles(self, mask, redirect=None):
        values = mask if redirect is None else redirect

        def count_objects():
            labels = self.cle.connected_component_labeling(mask)
            return len(self.cle.labels_statistics(labels, values)["area"])

        return count_objects


class PyTorch(Peer):
    """Lloyd's steps from random pixels."""

    name, compiles = "PyTorch", True

    def __init__(self):
        self.torch = import_module("torch")
        self.version = self.torch.__version__
        self.wait()

    def upload(self, pixels):
        return self.torch.from_numpy(pixels).cuda().reshape(-1, 3).float()

    def download(self, result):
        centres, labels = result
        return centres[labels].float().cpu().numpy()

    def wait(self):
        self.torch.cuda.synchronize()

    def release_memory(self):
        self.torch.cuda.empty_cache()

    def first_centres(self, points, k):
        chosen = np.random.default_rng(0).choice(len(points), int(k))
        return points[self.torch.from_numpy(chosen).cuda()]

    def kmeans(self, points, k, iterations, **_):
        torch, start = self.torch, self.first_centres(points, k)
        numbers = torch.arange(int(k), device="cuda")

        def lloyd():
            centres = start
            for _ in range(int(iterations)):
                labels = torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2).argmin(1)
                members = labels[:, None].eq(numbers).float()
                centres = members.T.mm(points) / members.sum(0).clamp_min(1)[:, None]
            return centres, labels

        return lloyd


class FlashKmeans(PyTorch):
    """In half floats, which hold squared distances only if the samples are scaled down."""

    name = "flash-kmeans"
    LEAST_DIMENSIONS, SCALE = 16, 256

    def __init__(self):
        super().__init__()
        self.flash = import_module("flash_kmeans")
        self.version = import_module("importlib.metadata").version("flash-kmeans")

    def download(self, result):
        labels, centres, _ = result
        return super().download((centres[0, :, :3], labels[0].long())) * self.SCALE

    def kmeans(self, points, k, iterations, **_):
        padding = (0, self.LEAST_DIMENSIONS - points.shape[1])
        points = self.torch.nn.functional.pad(points / self.SCALE, padding).half()
        start = self.first_centres(points, k)[None]
        return lambda: self.flash.batch_kmeans_Euclid(
            points[None], int(k), int(iterations), init_centroids=start.clone()
        )
