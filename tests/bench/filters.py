"""The tables of filters timed with the image already on the device."""

from dataclasses import dataclass

import numpy as np
from tables import Table, figure, met, times, verdict

NUCLEI = (
    "subtract-background radius=50 + gaussian sigma=2 + threshold method=otsu + watershed"
    " + particles"
)
LLOYD = "iterations=20 tolerance=0"


@dataclass
class Row:
    chain: str
    image: str = "gray16"
    must: float = 1
    goal: float | None = None
    must_over: str = "GPU"  # the fastest peer there, or ImageJ
    goal_over: str = "GPU"
    must_on_cpu: float = 1


OVER_IMAGEJ = {"must_over": "ImageJ", "goal_over": "ImageJ"}

TARGETS = [
    Row(f"kmeans k=8 {LLOYD}", "photo", 30, 100, must_on_cpu=10),
    Row(f"kmeans k=8 {LLOYD} distance-weight=1", "photo", 20, 60),
    Row("gaussian sigma=2", must=5, goal=12, must_on_cpu=4),
    Row("gaussian sigma=10", must=5, goal=20, must_on_cpu=4),
    Row("median radius=2", must=3, goal=8, must_on_cpu=4),
    Row("median radius=5", must=15, goal=40, must_on_cpu=4),
    Row("max radius=5", must=8, goal=25, must_on_cpu=4),
    Row("subtract-background radius=50", must=2000, goal=10000, must_on_cpu=4, **OVER_IMAGEJ),
    Row("distance-map", "mask", 1, 4),
    Row("particles", "mask", 100, 2, must_over="ImageJ"),
    Row("watershed", "mask", 50, 500, **OVER_IMAGEJ),
    Row(NUCLEI, "nuclei", 60, 400, **OVER_IMAGEJ),
]

BETWEEN = [
    *[Row(f"kmeans k={k} {LLOYD}", "photo@3000x2000") for k in (2, 64, 256)],
    Row(f"kmeans k=256 {LLOYD} distance-weight=1", "photo@3000x2000"),
    *[Row(f"gaussian sigma={sigma}") for sigma in (0.7, 5, 8.5, 30, 100)],
    *[Row(f"median radius={radius}") for radius in (1, 3)],
    Row("median radius=6", "gray16@2048x2048"),
    Row("median radius=10", "gray16@2048x2048"),
    Row("median radius=50", "gray16@512x512"),
    *[Row(f"max radius={radius}") for radius in (1, 15)],
    Row("max radius=50", "gray16@2048x2048"),
    *[
        Row(chain, image)
        for image in ("gray8", "gray32", "gray16@3001x2999")
        for chain in ("gaussian sigma=2", "median radius=2", "median radius=5", "max radius=5")
    ],
]

ONE_IN_ONE_OUT = [
    *[Row("invert", image) for image in ("gray8", "gray16", "gray32")],
    *[Row("gamma", image) for image in ("gray8", "gray16", "gray32")],
    *[Row(f"math op={op}") for op in ("multiply value=1.5", "log")],
    Row("convert type=gray8"),
    Row("threshold lower=900"),
    Row("flip axis=horizontal"),
    Row("rotate angle=90"),
]

EVERY_OTHER = [
    *map(Row, "unsharp smooth sharpen edges invert gamma measure threshold".split()),
    *[Row(chain, must_on_cpu=4) for chain in ("mean", "min", "variance", "remove-outliers")],
    Row("convolve kernel=1,4,6,4,1;4,16,24,16,4;6,24,36,24,6;4,16,24,16,4;1,4,6,4,1"),
    Row("enhance-contrast normalize=true"),
    Row("math op=multiply value=1.5"),
    Row("calculate op=add with=@input"),
    Row("convert type=gray8"),
    Row("resize width=1500 height=1500"),
    Row("resize width=6000 height=6000 interpolation=bicubic"),
    Row("crop x=100 y=100 width=3000 height=3000"),
    Row("flip axis=horizontal"),
    Row("rotate angle=90"),
    Row("channel index=2", "photo"),
    Row("z-project method=max", "stack"),
    Row("z-project method=median", "stack"),
    *[Row(chain, "mask") for chain in "erode dilate open close fill-holes".split()],
]


def assert_square_median(theirs, pixels, radius, what):
    for y, x in np.random.default_rng(0).integers(radius, min(pixels.shape) - radius, (50, 2)):
        window = pixels[y - radius : y + radius + 1, x - radius : x + radius + 1]
        assert theirs[y, x] == np.median(window), f"{what}: it is wrong at ({x}, {y})"


def assert_agrees(name, ours, theirs, pixels, what):
    """A peer's borders and rounding differ a little, but it must do the same job."""
    if name == "kmeans":
        errors = [
            np.square(out.reshape(pixels.shape)[::7].astype(np.float32) - pixels[::7]).mean()
            for out in (ours, theirs)
        ]
        assert errors[0] <= 1.05 * errors[1] + 1 < 10 * errors[0] + 1, f"{what}: errors {errors}"
    elif name == "particles":
        assert ours.max() == theirs.max(), f"{what}: {theirs.max()} objects, not {ours.max()}"
    else:
        inner = (slice(64, -64, 3),) * 2
        difference = np.abs(ours[inner].astype(np.float32) - theirs[inner]).mean()
        assert difference < 0.02 * ours.max(), f"{what}: it differs by {difference} on average"


def time_peer(peer, chain, pixels, ours):
    """None if it has no such filter."""
    name, *words = chain.split()
    params = dict(word.split("=") for word in words)
    call = peer.prepare(name, params, pixels)
    if not call:
        return None
    ms, theirs = peer.time(call)
    if name == "median" and peer.name in ("NPP", "OpenCV"):
        assert_square_median(theirs, pixels, int(params["radius"]), f"{peer.name} on {chain}")
    else:
        assert_agrees(name, ours, theirs, pixels, f"{peer.name} on {chain}")
    return ms


def time_peers(bench, row, peers):
    """Checks imgfilter's output and each peer's, and returns the peers' times by name."""
    ours = bench.product.output(row.chain, bench.work.file(row.image))
    # The peers cluster by colour alone; such a row follows the one without position.
    chain, found = row.chain.replace(" distance-weight=1", ""), {}
    for peer in peers if " + " not in chain else []:
        key = (peer.name, chain, row.image)
        if key not in bench.peer_times:
            bench.peer_times[key] = time_peer(peer, chain, bench.work.pixels(row.image), ours)
        if bench.peer_times[key]:
            found[peer.name] = bench.peer_times[key]
    return found


def label(chain):
    return "the nuclei chain" if chain == NUCLEI else f"`{chain.split(' kernel=')[0]}`"


def listing(peer_times):
    return ", ".join(
        f"{name} {figure(ms)}" for name, ms in sorted(peer_times.items(), key=lambda item: item[1])
    )


def on_gpu(bench, rows, with_imagej):
    table = Table(
        "Work", "Image", "imgfilter, ms", "Peers, ms", "Faster by", "Must", "Goal", "Copies"
    )
    for row in rows:
        path = bench.work.file(row.image)
        peers = time_peers(bench, row, bench.gpu_peers)
        fastest = min(peers.values(), default=None)
        ours = bench.product.filter_ms(row.chain, path, "cuda")
        imagej = bench.imagej.ms(row.chain, path) if with_imagej else None
        peers |= {"ImageJ": imagej} if imagej else {}
        leads = {"GPU": fastest and fastest / ours, "ImageJ": imagej and imagej / ours}
        shown = [
            times(leads[over]) + (" ImageJ" if over == "ImageJ" else "")
            for over in dict.fromkeys([row.must_over, row.goal_over])
            if leads[over]
        ]
        marks = verdict(leads[row.must_over], row.must), verdict(leads[row.goal_over], row.goal)
        copy = bench.copy_ms(row.image)
        table.add(
            label(row.chain),
            row.image,
            figure(ours),
            listing(peers),
            ", ".join(shown),
            *marks,
            figure(copy and ours / copy),
        )


def gpu_targets(bench):
    on_gpu(bench, TARGETS, with_imagej=True)


def gpu_between(bench):
    on_gpu(bench, BETWEEN, with_imagej=False)


def gpu_points(bench):
    table = Table("Work", "Image", "imgfilter, ms", "Device copy, ms", "Copies", "At most 2")
    for row in ONE_IN_ONE_OUT:
        time_peers(bench, row, [])
        ours = bench.product.filter_ms(row.chain, bench.work.file(row.image), "cuda")
        copy = bench.copy_ms(row.image)
        table.add(
            label(row.chain),
            row.image,
            figure(ours),
            figure(copy),
            figure(copy and ours / copy),
            met(ours <= 2 * copy) if copy else "",
        )


def on_cpu(bench, rows):
    table = Table(
        "Work", "Image", "imgfilter, ms", "Peers, ms", "Over ImageJ", "Over OpenCV", "Must"
    )
    for row in rows:
        path = bench.work.file(row.image)
        peers = time_peers(bench, row, bench.cpu_peers)
        ours = bench.product.filter_ms(row.chain, path, "cpu")
        imagej = bench.imagej.ms(row.chain, path)
        peers |= {"ImageJ": imagej} if imagej else {}
        ratios = [peers[name] / ours if name in peers else None for name in ("ImageJ", "OpenCV")]
        mark = verdict(ratios[row.chain.startswith("kmeans")], row.must_on_cpu)
        table.add(
            label(row.chain), row.image, figure(ours), listing(peers), *map(times, ratios), mark
        )


def cpu_targets(bench):
    on_cpu(bench, TARGETS)


def cpu_others(bench):
    on_cpu(bench, EVERY_OTHER)
