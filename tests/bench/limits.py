"""The tables of peak memory, and of how time grows with the image."""

from statistics import median

import tifffile
from filters import NUCLEI, label
from tables import Table, figure, met, times


def memory(bench):
    table = Table("Work", "Peak, MB", "Limit, MB", "")
    out = bench.folder / "out.tif"

    def add(work, chain, path, limit, *options):
        used = bench.product.peak_megabytes("run", chain, path, out, "--device=cpu", *options)[
            "host"
        ]
        table.add(work, figure(used), figure(limit), met(used <= limit))

    for chain, image in [
        ("kmeans", "photo"),
        ("kmeans distance-weight=1", "photo"),
        ("gaussian sigma=10", "photo"),
        ("median radius=10", "gray32"),
        ("subtract-background", "photo"),
        ("watershed", "mask"),
        ("particles", "mask"),
    ]:
        pixels = bench.work.pixels(image)
        limit = 100 + (24 * pixels.size if image == "mask" else 4 * pixels.nbytes) / 1e6
        add(f"`run {chain}`, {image}", chain, bench.work.file(image), limit)

    limit = 100 + 24 * bench.work.pixels("dots").size / 1e6
    dots = bench.work.file("dots")
    chain = f"particles type=gray32 redirect={bench.work.file('gray32')}"
    add("`run particles redirect=` gray32, dots", chain, dots, limit, "--table=/dev/null")

    stack, plane = bench.folder / "long.tif", bench.work.pixels("gray16")
    tifffile.imwrite(
        stack, (plane for _ in range(60)), shape=(60, *plane.shape), dtype=plane.dtype, imagej=True
    )
    add("`run gaussian`, a stack of 2 GB", "gaussian", stack, 500)
    assert out.stat().st_size > 60 * plane.nbytes
    stack.unlink()

    print()
    batch_memory(bench)


def median_peaks(bench, repeats, *words):
    runs = [bench.product.peak_megabytes("batch", *words) for _ in range(repeats)]
    return {place: median(run[place] for run in runs) for place in runs[0]}


def batch_memory(bench):
    table = Table("Batch", "Memory", "1,000 files, MB", "10,000 files, MB", "Within 10%")
    batches = [("measure", "gray8@64x64", "cpu")]
    batches += [(NUCLEI, "nuclei@1024x1024", "cuda")] if bench.product.gpu else []
    for chain, image, device in batches:
        options = ("--table", bench.folder / "t.csv", "--device", device, "-q")
        folders = [bench.work.copies(image, "tif", count) for count in (1000, 10000)]
        # A small process's peak varies by a twentieth with where its libraries are mapped.
        repeats = 5 if device == "cpu" else 1
        few, many = (median_peaks(bench, repeats, chain, at, *options) for at in folders)
        for place in few:
            table.add(
                f"{label(chain)}, {image.replace('@', ' ')}, on {device}",
                place,
                figure(few[place]),
                figure(many[place]),
                met(many[place] <= 1.1 * few[place]),
            )


def scaling(bench):
    table = Table("Work", "Device", "Time for ten times the pixels", "At most 12×")
    work = [
        ("gaussian sigma=2", "gray16"),
        ("median radius=5", "gray16"),
        ("watershed", "mask"),
        ("watershed", "noise"),
        ("find-maxima", "gray16"),
        ("skeletonize", "mask"),
    ]
    for device in ["cpu", "cuda"] if bench.product.gpu else ["cpu"]:
        for chain, image in work:
            small, large = (
                bench.product.filter_ms(chain, bench.work.file(name), device)
                for name in (f"{image}@1296x1295", image)
            )
            table.add(f"`{chain}`, {image}", device, times(large / small), met(large <= 12 * small))
