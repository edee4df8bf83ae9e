"""The tables of single runs, from process start to exit."""

import filecmp
import subprocess
import sys

import cv2
import numpy as np
from filters import assert_agrees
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
