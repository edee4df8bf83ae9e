#!/usr/bin/env python3
"""Times imgfilter and its peers in one run, and prints the tables of docs/performance.md.

It needs NumPy, OpenCV and tifffile, and also times CuPy, NPP, PyTorch, torchvision,
nvImageCodec and scikit-learn where they are installed.
"""

import argparse
import sys
import tempfile
import time
import traceback
from functools import cached_property
from pathlib import Path

import batch_peers
import batches
import filters
import jobs
import limits
import objects
import peers
import shapes
from product import Product
from workloads import Workloads

# Each section, and whether it needs a GPU.
SECTIONS = {
    "gpu": (filters.gpu_targets, True),
    "between": (filters.gpu_between, True),
    "objects": (objects.gpu_objects, True),
    "movies": (objects.movies, False),
    "shapes": (shapes.gpu_shapes, True),
    "points": (filters.gpu_points, True),
    "run": (jobs.single_files, False),
    "batch": (batches.batches, False),
    "auto": (jobs.choice_of_device, True),
    "cpu": (filters.cpu_targets, False),
    "cpu-others": (filters.cpu_others, False),
    "codecs": (jobs.codecs, False),
    "memory": (limits.memory, False),
    "scaling": (limits.scaling, False),
}


class Bench:
    def __init__(self, options, folder):
        self.build, self.folder, self.without = options.build, folder, options.without
        self.work = Workloads(options.photograph, folder)
        self.product = Product(options.build / "host" / "imgfilter", folder)
        self.imagej = peers.ImageJ(options.oracle)
        self.release = options.release and Product(options.release, folder)
        self.peer_times = {}

    def present(self, *kinds):
        found = [kind() for kind in kinds if kind.name not in self.without]
        print(
            ", ".join(f"{peer.name} {peer.version or 'is missing'}" for peer in found),
            file=sys.stderr,
        )
        return [peer for peer in found if peer.version]

    @cached_property
    def gpu_peers(self):
        return self.present(peers.CuPy, peers.Npp, peers.PyTorch)

    @cached_property
    def cpu_peers(self):
        return self.present(peers.OpenCV, peers.ScikitLearn)

    @cached_property
    def batch_peers(self):
        return self.present(batch_peers.OpenCV, batch_peers.Torchvision, batch_peers.NvImageCodec)

    def copy_ms(self, image):
        """The floor for a filter: a copy of the image on the GPU, launched and waited for."""
        cupy = next((peer for peer in self.gpu_peers if peer.name == "CuPy"), None)
        return cupy and cupy.copy_ms(self.work.pixels(image))


def run_section(bench, name):
    """Returns whether every output was right."""
    section, needs_gpu = SECTIONS[name]
    print(f"\n## {name}\n", flush=True)
    if needs_gpu and not bench.product.gpu:
        print("Skipped: there is no GPU.")
        return True
    start = time.perf_counter()
    try:
        section(bench)
    except Exception:
        traceback.print_exc()
        return False
    print(f"\n({time.perf_counter() - start:.0f} s)")
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph", type=Path, help="a large one, from which the images are made")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--oracle", help="the program that times a chain in ImageJ")
    parser.add_argument("--release", type=Path, help="the program of version 0.1.0, as a peer")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--without", nargs="+", default=[], metavar="PEER")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        print(f"{bench.product.gpu or 'No GPU'}; {bench.product.machine['threads']} threads")
        if not options.oracle:
            print("ImageJ is missing: give --oracle")
        results = [run_section(bench, name) for name in options.only]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
