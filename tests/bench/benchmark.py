#!/usr/bin/env python3
"""Times imgfilter beside its peers and an earlier build, and holds each figure to its targets.

It needs NumPy, OpenCV and tifffile. It also times CuPy, NPP, cuCIM, clEsperanto, PyTorch,
flash-kmeans, torchvision, nvImageCodec and scikit-image where they are installed, and names those
that are not. The exit status is 1 if imgfilter failed or wrote a wrong output.
"""

import argparse
import math
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import batches
import cv2
import filters
import limits
import protocols
import python_calls
import runs
from peers.imagej import ImageJ
from peers.process import Peers
from product import LacksFeature, Product
from report import Report
from rows import BASELINE, NO_SLOWER, Result
from workloads import Workloads

# In order of what users wait for, since a time limit costs the last.
SECTIONS = {
    "batch": batches.BATCHES,
    "protocols": protocols.PROTOCOLS,
    "movies": filters.MOVIES,
    "gpu": filters.ON_GPU,
    "volumes": filters.VOLUMES,
    "python": python_calls.CALLS,
    "cpu": filters.ON_CPU,
    "points": filters.ONE_IN_ONE_OUT,
    "run": runs.SINGLE_FILES,
    "png": runs.PNG,
    "memory": limits.MEMORY,
    "scaling": limits.SCALING,
    "auto": runs.CHOICE_OF_DEVICE,
    "parameters": filters.OTHER_PARAMETERS,
}


class Bench:
    """What the rows are measured with."""

    def __init__(self, options, folder):
        self.work = Workloads(options.photograph, folder)
        self.product = Product(options.program, folder)
        self.baseline = options.baseline and Product(options.baseline, folder)
        self.cores = self.product.machine["threads"]
        self.imagej = ImageJ(options.oracle)
        self.peers = Peers(options.without)


def select_rows(options, has_gpu):
    results = []
    for section, rows in SECTIONS.items():
        for row in rows if section in options.only else []:
            result = Result(section, row)
            if options.matching in result.title:
                result.why_skipped = "no GPU" if row.needs_gpu and not has_gpu else None
                results.append(result)
    return results


def measure_baseline(bench, result):
    try:
        return result.row.measure(bench, bench.baseline)
    except LacksFeature:
        return None


def measure(bench, result):
    row = result.row
    result.figure = result.attempt("imgfilter", row.measure, bench, bench.product)
    if not (result.figure and bench.baseline and row.has_baseline):
        return
    result.add(BASELINE, measure_baseline, bench, result)
    # A seeming loss is often noise, so both builds get a second try and keep their better figure.
    if row.needs_quiet and result.verdict(NO_SLOWER) is False:
        again = result.attempt("imgfilter", row.measure, bench, bench.product)
        result.figure = result.better(result.figure, again)
        again = result.attempt(BASELINE, measure_baseline, bench, result)
        result.others[BASELINE] = result.better(result.others[BASELINE], again)


def prepare(bench, result):
    result.attempt("imgfilter", result.row.prepare, bench)
    if result.is_sound and not result.row.needs_quiet:
        measure(bench, result)


def prepare_all(bench, results):
    """Nothing is timed yet, so everything happens at once."""
    sound = [result for result in results if result.is_sound]
    with ThreadPoolExecutor(bench.cores) as pool:
        announced = pool.map(lambda result: result.row.announce_peers(bench), sound)
        prepared = pool.map(lambda result: prepare(bench, result), sound)
        list(announced)
        bench.peers.warm_up()
        list(prepared)
    os.sync()  # or a batch would wait for the inputs to reach the disk


def finish(bench, result, deadline):
    if result.is_sound and result.row.needs_quiet:
        if time.monotonic() < deadline:
            measure(bench, result)
        else:
            result.why_skipped = "out of time"
    if result.figure:
        result.row.compare(bench, result)


def run(bench, results, report, deadline):
    with report.timing("inputs, checks and warming up"):
        prepare_all(bench, results)
    for section, some in groupby(results, lambda result: result.section):
        with report.timing(section):
            for result in some:
                finish(bench, result, deadline)
                report.add(result)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("photograph", type=Path, help="a large one, from which the images are made")
    add("--program", type=Path, default=Path("build/host/imgfilter"), help="the build to time")
    add("--baseline", type=Path, help="an earlier build, than which nothing may be slower")
    add("--oracle", help="a program that times a chain in ImageJ")
    add("--json", type=Path, help="where to keep the results, rewritten after every row")
    add("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="sections")
    add("--matching", default="", metavar="TEXT", help="only the rows that have this in them")
    add("--without", nargs="+", default=[], metavar="PEER", help="peers to leave out")
    add("--time-limit", type=float, default=math.inf, metavar="SECONDS", help="skip rows after it")
    options = parser.parse_args()
    for path in (options.photograph, options.program, options.baseline):
        if path and not path.is_file():
            parser.error(f"{path}: there is no such file")
    if not cv2.haveImageReader(str(options.photograph)):
        parser.error(f"{options.photograph}: OpenCV cannot read it")
    return options


def main():
    options, start = parse_options(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        results = select_rows(options, has_gpu=bool(bench.product.gpu))
        report = Report(bench, options.json)
        try:
            run(bench, results, report, start + options.time_limit)
        finally:
            bench.peers.close()
        report.sum_up(time.monotonic() - start)
    sys.exit(1 if any("imgfilter" in result.problems for result in results) else 0)


if __name__ == "__main__":
    main()
