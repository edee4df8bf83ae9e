"""The rows of the Python package, which is timed where it can be imported."""

from dataclasses import replace

from filters import Filter
from peers.gpu import CuPy
from peers.package import Package, PackageOnPyTorch
from rows import Target

ALLOWED, AIMED_FOR = "1.2× bench + 50 µs", "1.2× bench + 15 µs"


class Call(Filter):
    has_baseline = False
    package, framework = Package, "CuPy"

    @property
    def input(self):
        return f"{super().input}, in {self.framework}"

    def announce_peers(self, bench):
        for peer in (self.package, *self.peers):
            bench.peers.announce(peer, self.task(bench))

    def measure(self, bench, product):
        return self.peer_ms(bench, self.package)


class CallOnGpuArray(Call):
    def compare(self, bench, result):
        result.add("bench", Filter.measure, self, bench, bench.product)
        if ms := result.others.get("bench"):
            result.others |= {ALLOWED: 1.2 * ms + 0.05, AIMED_FOR: 1.2 * ms + 0.015}


class CallOnTensor(CallOnGpuArray):
    package, framework = PackageOnPyTorch, "PyTorch"


class CallOnHostArray(Call):
    """Both times include the transfers."""

    framework = "NumPy"

    def task(self, bench, operation=""):
        return replace(super().task(bench, operation), is_on_host=True)


CALLS = [
    *[
        row(chain, image, Target(1, ALLOWED), Target(1, AIMED_FOR))
        for row, chain, image in [
            (CallOnGpuArray, "gaussian sigma=2", "gray16"),
            (CallOnGpuArray, "gaussian sigma=2", "gray16@512x512"),
            (CallOnTensor, "gaussian sigma=2", "gray16@512x512"),
            (CallOnGpuArray, "median radius=5", "gray16"),
            # Filters work on planes with aligned rows, so these are copied in, and gray out too.
            (CallOnGpuArray, "gaussian sigma=2", "gray16@4001x4001"),
            (CallOnTensor, "gaussian sigma=2", "gray16@4001x4001"),
            (CallOnGpuArray, "gaussian sigma=2", "photo"),
        ]
    ],
    CallOnHostArray("gaussian sigma=2", must=1, peers=(CuPy,)),
    CallOnHostArray("median radius=2", must=1, peers=(CuPy,)),
]
