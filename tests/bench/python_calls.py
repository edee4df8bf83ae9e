"""The rows of the Python package, which is timed where it can be imported."""

from dataclasses import replace

from filters import Filter
from peers.gpu import CuPy
from peers.package import Package
from rows import Target

ALLOWED, AIMED_FOR = "1.2× bench + 50 µs", "1.2× bench + 15 µs"


class Call(Filter):
    has_baseline = False

    def announce_peers(self, bench):
        for peer in (Package, *self.peers):
            bench.peers.announce(peer, self.task(bench))

    def measure(self, bench, product):
        return self.peer_ms(bench, Package)


class CallOnGpuArray(Call):
    @property
    def input(self):
        return f"{super().input}, in CuPy"

    def compare(self, bench, result):
        result.add("bench", Filter.measure, self, bench, bench.product)
        if ms := result.others.get("bench"):
            result.others |= {ALLOWED: 1.2 * ms + 0.05, AIMED_FOR: 1.2 * ms + 0.015}


class CallOnHostArray(Call):
    """Both times include the transfers."""

    @property
    def input(self):
        return f"{super().input}, in NumPy"

    def task(self, bench, operation=""):
        return replace(super().task(bench, operation), is_on_host=True)


CALLS = [
    *[
        CallOnGpuArray(chain, image, Target(1, ALLOWED), Target(1, AIMED_FOR))
        for chain, image in [
            ("gaussian sigma=2", "gray16"),
            ("gaussian sigma=2", "gray16@512x512"),
            ("median radius=5", "gray16"),
        ]
    ],
    CallOnHostArray("gaussian sigma=2", must=1, peers=(CuPy,)),
    CallOnHostArray("median radius=2", must=1, peers=(CuPy,)),
]
