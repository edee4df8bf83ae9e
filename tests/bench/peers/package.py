"""imgfilter's own Python package, timed as a peer is."""

from functools import partial
from importlib import import_module

from peers.gpu import CuPy, PyTorch


class Calls:
    """Goes before a peer, whose arrays it hands to the package."""

    processes = 1

    def __init__(self):
        super().__init__()
        self.imgfilter = import_module("imgfilter")
        self.version = self.imgfilter.__version__

    def bind(self, task, pixels):
        image = pixels if task.is_on_host else self.upload(pixels)
        params = {name: float(value) for name, value in task.params}
        return partial(getattr(self.imgfilter, task.operation), image, **params)


class Package(Calls, CuPy):
    name = "the Python package"


class PackageOnPyTorch(Calls, PyTorch):
    name = "the Python package on PyTorch"

    def upload(self, pixels):
        return self.torch.from_numpy(pixels).cuda()

    def download(self, result):
        return result.cpu().numpy()
