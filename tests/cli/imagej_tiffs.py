"""ImageJ's TIFFs in a test's folder, and running a chain on them."""

import tifffile


def write(imgfilter, name, image, axes="YX", resolution=None, **metadata):
    options = {"resolution": resolution} if resolution else {}
    metadata["axes"] = axes
    path = imgfilter.folder / name
    path.parent.mkdir(exist_ok=True)
    tifffile.imwrite(path, image, imagej=True, metadata=metadata, **options)


def read(imgfilter, name):
    return tifffile.imread(imgfilter.folder / name)


def run(imgfilter, words, **options):
    return imgfilter("run", *words.split(), **options).stdout
