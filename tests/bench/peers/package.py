"""imgfilter's own Python package, timed as a peer is."""

from functools import partial
from importlib import import_module

from peers.gpu import CuPy


class Package(CuPy):
    name, processes = "the Python package", 1

    def __init__(self):
        super().__init__()
        self.imgfilter = import_module("imgfilter")
        self.version = self.imgfilter.__version__

    def bind(self, task, pixels):
        image = pixels if task.is_on_host else self.upload(pixels)
        params = {name: float(value) for name, value in task.params}
        return partial(getattr(self.imgfilter, task.operation), image, **params)
