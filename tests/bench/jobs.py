"""The tables of whole jobs, from process start to exit."""

import csv
import filecmp
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from filters import NUCLEI, assert_agrees
from product import wall_ms
from tables import Table, figure, met, times, verdict

OPENCV_KMEANS = """
import sys, cv2
image = cv2.imread(sys.argv[1])
stop = (cv2.TERM_CRITERIA_MAX_ITER, 20, 0)
fit = cv2.kmeans(image.reshape(-1, 3).astype("float32"), 8, None, stop, 1, cv2.KMEANS_PP_CENTERS)
cv2.imwrite(sys.argv[2], fit[2].round().astype("uint8")[fit[1].ravel()].reshape(image.shape))
"""


def single_files(bench):
    table = Table("Work", "imgfilter, ms", "OpenCV script, ms", "Faster by", "Must", "Goal")
    ours_out, their_out = bench.folder / "ours.png", bench.folder / "theirs.png"
    for extension, must in (("png", 14), ("jpg", 18)):
        path = bench.work.file("photo", extension)
        ours = wall_ms(bench.product.command("run", "kmeans", path, ours_out), repeats=5)
        theirs = wall_ms([sys.executable, "-c", OPENCV_KMEANS, path, their_out])
        assert_agrees(
            "kmeans", *[cv2.imread(str(file)) for file in (ours_out, their_out, path)], extension
        )
        marks = verdict(theirs / ours, must), verdict(theirs / ours, 35)
        table.add(
            f"`run kmeans in.{extension} out.png`, photo",
            figure(ours),
            figure(theirs),
            times(theirs / ours),
            *marks,
        )

    ours = wall_ms(
        bench.product.command("run", "kmeans", bench.work.file("snapshot", "png"), ours_out),
        repeats=11,
    )
    assert len(np.unique(cv2.imread(str(ours_out)).reshape(-1, 3), axis=0)) == 8
    marks = [f"{limit} ms {met(ours < limit)}" for limit in (60, 20)]
    table.add("`run kmeans`, 768×512 PNG", figure(ours), "", "", *marks)


def opencv_per_second(inputs, out, threads):
    def blur(path):
        blurred = cv2.GaussianBlur(cv2.imread(str(path)), (0, 0), 2)
        settings = [cv2.IMWRITE_JPEG_QUALITY, 90] if path.suffix == ".jpg" else []
        assert cv2.imwrite(str(out / path.name), blurred, settings)

    paths = list(inputs.iterdir())
    out.mkdir()
    cv2.setNumThreads(1)
    start = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(blur, paths))
    seconds = time.perf_counter() - start
    cv2.setNumThreads(-1)
    return len(paths) / seconds


def blur_batch(bench, extension, count):
    """Files a second, for imgfilter and for OpenCV."""
    inputs, out = bench.work.copies("photo", extension, count), bench.folder / "batch"
    ours = (
        1e3
        * count
        / wall_ms(bench.product.command("batch", "gaussian sigma=2", inputs, "-o", out, "-q"))
    )
    alone = bench.folder / f"alone.{extension}"
    wall_ms(
        bench.product.command("run", "gaussian sigma=2", bench.work.file("photo", extension), alone)
    )
    assert sum(filecmp.cmp(path, alone, shallow=False) for path in out.glob("0*")) == count
    shutil.rmtree(out)
    theirs = opencv_per_second(inputs, out, bench.product.machine["threads"])
    shutil.rmtree(out)
    return ours, theirs


def nuclei_batch(bench, count):
    """Files a second, for imgfilter and for ImageJ with the image already read."""
    path, results = bench.work.file("nuclei"), bench.folder / "nuclei.csv"
    objects = int(bench.product.output(NUCLEI, path).max())
    inputs = bench.work.copies("nuclei", "tif", count)
    ours = (
        1e3
        * count
        / wall_ms(bench.product.command("batch", NUCLEI, inputs, "--table", results, "-q"))
    )
    with results.open(newline="") as rows:
        assert sum(1 for _ in csv.reader(rows)) == 1 + objects * count
    imagej = bench.imagej.ms(NUCLEI, path)
    return ours, imagej and 1e3 / imagej


def batches(bench):
    table = Table("Work", "imgfilter, files/s", "Peer, files/s", "Faster by", "Must", "Goal")

    def add(work, peer, rates, must, goal):
        ratio = rates[1] and rates[0] / rates[1]
        table.add(
            work,
            figure(rates[0]),
            f"{peer} {figure(rates[1])}",
            times(ratio),
            verdict(ratio, must),
            verdict(ratio, goal),
        )

    add(
        "`batch gaussian sigma=2`, 128 photos, JPEG",
        "OpenCV",
        blur_batch(bench, "jpg", 128),
        1.5,
        8,
    )
    add("The same, 48 photos, PNG", "OpenCV", blur_batch(bench, "png", 48), 4, 15)
    add("`batch` of the nuclei chain, 1,000 TIFFs", "ImageJ", nuclei_batch(bench, 1000), 120, 600)


AUTO_JOBS = [
    ("invert", "gray16"),
    ("kmeans", "photo"),
    ("kmeans k=64", "photo"),
    ("kmeans distance-weight=1", "photo"),
    ("median radius=5", "gray16"),
    ("median radius=20", "gray16"),
    ("median radius=10", "gray32"),
    ("watershed", "mask"),
]


def choice_of_device(bench):
    table = Table("Work", "Image", "auto, ms", "cpu, ms", "cuda, ms", "Within 15% or 30 ms")
    for chain, image in AUTO_JOBS:
        command = bench.product.command("run", chain, bench.work.file(image))
        outputs = [bench.folder / f"{device}.tif" for device in ("auto", "cpu", "cuda")]
        # In turns, since the time that CUDA takes to start drifts.
        turns = [[wall_ms([*command, o, "--device", o.stem]) for o in outputs] for _ in range(5)]
        found = np.median(turns, axis=0)
        assert all(filecmp.cmp(out, outputs[0], shallow=False) for out in outputs)
        best = min(found[1:])
        allowed = max(1.15 * best, best + 30)
        table.add(f"`{chain}`", image, *map(figure, found), met(found[0] <= allowed))


def codecs(bench):
    program = bench.build / "tests" / "bench" / "bench_codecs"
    print(
        subprocess.check_output([program, bench.work.file("photo", "png"), bench.folder], text=True)
    )
