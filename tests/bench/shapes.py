"""The table of filters that find maxima and thin masks, with the image already on the device."""

import importlib

from peers import CuPy, installed
from tables import Table, figure, times, verdict


def cucim_maxima(image):
    """cuCIM has no prominence, so it takes the local maxima above a threshold."""
    ndimage = importlib.import_module("cupyx.scipy.ndimage")
    feature = importlib.import_module("cucim.skimage.feature")
    return feature.peak_local_max(ndimage.gaussian_filter(image.astype("f4"), 2), 3, 600)


def cucim_thinning(mask):
    """cuCIM thins by Guo and Hall's rules, which leave slightly different lines."""
    return importlib.import_module("cucim.skimage.morphology").thin(mask > 0)


def time_cucim(work, pixels):
    peer = CuPy()
    if not (peer.version and installed("cucim")):
        return None
    on_gpu = peer.cupy.asarray(pixels)
    ms, result = peer.time(lambda: work(on_gpu))
    assert result.any(), f"{work.__name__} finds nothing"
    return ms


def gpu_shapes(bench):
    table = Table("Work", "Image", "imgfilter, ms", "cuCIM, ms", "Faster by", "Must", "Goal")
    for chain, image, work, must, goal in [
        ("gaussian sigma=2 + find-maxima prominence=100", "nuclei", cucim_maxima, 50, 300),
        ("skeletonize", "mask", cucim_thinning, 10, 40),
    ]:
        path = bench.work.file(image)
        assert bench.product.output(chain, path).any()
        ours = bench.product.filter_ms(chain, path, "cuda")
        theirs = time_cucim(work, bench.work.pixels(image))
        lead = theirs and theirs / ours
        marks = verdict(lead, must), verdict(lead, goal)
        table.add(f"`{chain}`", image, figure(ours), figure(theirs), times(lead), *marks)
