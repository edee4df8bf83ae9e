"""The table of batches. imgfilter is timed from start to exit, and its peers once they are warm."""

import csv
import filecmp
import shutil
from dataclasses import dataclass

import cv2
from filters import NUCLEI, assert_agrees
from product import wall_ms
from tables import Table, figure, times, verdict

REPEATS = 3


@dataclass
class Batch:
    chain: str
    image: str
    formats: tuple[str, str]
    count: int
    must: float
    goal: float
    has_peers: bool = True  # otherwise the lead is over version 0.1.0

    def inputs(self, bench):
        return bench.work.copies(self.image, self.formats[0], self.count)

    def on_cpu(self, bench):
        """What every output must equal."""
        path = bench.folder / f"{self.chain.split()[0]}-{self.image}.{self.formats[1]}"
        if not path.exists():
            source = bench.work.file(self.image, self.formats[0])
            wall_ms(bench.product.command("run", self.chain, source, path, "--device", "cpu"))
        return path


BATCHES = [
    Batch("gaussian sigma=2", "photo", ("jpg", "jpg"), 256, 2, 5),
    Batch("resize width=600", "photo", ("jpg", "jpg"), 256, 1.5, 4),
    Batch("gaussian sigma=2", "small", ("jpg", "jpg"), 3000, 2.5, 8),
    Batch("gaussian sigma=2", "photo", ("png", "png"), 48, 9, 15),
    Batch("kmeans", "photo", ("jpg", "png"), 256, 2.5, 6, has_peers=False),
]


def assert_same_outputs(folder, expected, count):
    """A JPEG has the CPU's bytes. A PNG has its pixels, in a file at most a tenth larger."""
    outputs = list(folder.glob("0*"))
    assert len(outputs) == count
    equal_files = [expected]
    for path in outputs:
        if not any(filecmp.cmp(path, known, shallow=False) for known in equal_files):
            assert path.suffix == ".png", f"{path} differs from the CPU's"
            assert (cv2.imread(str(path)) == cv2.imread(str(expected))).all(), path
            assert path.stat().st_size <= 1.1 * expected.stat().st_size, path
            equal_files.append(path)


def per_second(bench, product, batch):
    out = bench.folder / "batch"
    options = ["-o", out, "--format", batch.formats[1], "-q"]
    command = product.command("batch", batch.chain, batch.inputs(bench), *options)
    found = []
    for _ in range(REPEATS):
        shutil.rmtree(out, ignore_errors=True)
        found.append(wall_ms(command))
    assert_same_outputs(out, batch.on_cpu(bench), batch.count)
    return 1e3 * batch.count / sorted(found)[REPEATS // 2]


def peer_rates(bench, batch):
    if not batch.has_peers:
        return {"0.1.0": per_second(bench, bench.release, batch)} if bench.release else {}
    name, out = batch.chain.split()[0], bench.folder / "batch"
    paths, rates = sorted(batch.inputs(bench).iterdir()), {}
    expected = cv2.imread(str(batch.on_cpu(bench)))
    for peer in bench.batch_peers:
        if batch.formats[0] in peer.formats:
            rates[peer.name] = peer.per_second(name, paths, out, bench.product.machine["threads"])
            theirs = cv2.imread(str(out / paths[-1].name))
            assert_agrees(name, expected, theirs, None, peer.name)
    return rates


def nuclei_per_second(bench, product, count):
    results = bench.folder / "nuclei.csv"
    objects = int(bench.product.output(NUCLEI, bench.work.file("nuclei")).max())
    inputs = bench.work.copies("nuclei", "tif", count)
    ms = wall_ms(product.command("batch", NUCLEI, inputs, "--table", results, "-q"), REPEATS)
    with results.open(newline="") as rows:
        assert sum(1 for _ in csv.reader(rows)) == 1 + objects * count
    results.unlink()
    return 1e3 * count / ms


def add_row(table, work, ours, rates, must, goal):
    ratio = ours / max(rates.values()) if rates else None
    peers = ", ".join(
        f"{name} {figure(rates[name])}" for name in sorted(rates, key=rates.get)[::-1]
    )
    table.add(work, figure(ours), peers, times(ratio), verdict(ratio, must), verdict(ratio, goal))


def batches(bench):
    # All of ours come first: a process starts sooner on a GPU that a peer already keeps awake.
    ours = [per_second(bench, bench.product, batch) for batch in BATCHES]
    nuclei = nuclei_per_second(bench, bench.product, 1000)
    before = {"0.1.0": nuclei_per_second(bench, bench.release, 1000)} if bench.release else {}

    table = Table("Work", "imgfilter, files/s", "Peers, files/s", "Faster by", "Must", "Goal")
    for batch, rate in zip(BATCHES, ours, strict=True):
        work = f"`{batch.chain}`, {batch.count:,} × {batch.image}, {' to '.join(batch.formats)}"
        add_row(table, work, rate, peer_rates(bench, batch), batch.must, batch.goal)
    add_row(table, "the nuclei chain, 1,000 TIFFs to one table", nuclei, before, 1, 2)
