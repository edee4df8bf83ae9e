"""The rows of batches. imgfilter is timed from start to exit, and its peers once they are warm."""

import filecmp
from dataclasses import dataclass
from statistics import median

import cv2
from agreement import Pixels
from filters import NUCLEI, label
from peers.batch import NvImageCodec, OpenCVBatch, Torchvision
from product import execute, wall_ms
from rows import BASELINE, Row, Target

REPEATS = 3


def assert_same_outputs(folder, expected, count):
    """A JPEG has the CPU's bytes. A PNG has its pixels, in a file at most a tenth larger."""
    outputs = list(folder.glob("0*"))
    assert len(outputs) == count, f"there are {len(outputs)} outputs"
    equal_files = [expected]
    for path in outputs:
        if not any(filecmp.cmp(path, known, shallow=False) for known in equal_files):
            assert path.suffix == ".png", f"{path.name} differs from the CPU's"
            same = (cv2.imread(str(path)) == cv2.imread(str(expected))).all()
            assert same, f"{path.name} has other pixels than the CPU's"
            assert path.stat().st_size <= 1.1 * expected.stat().st_size, f"{path.name} is too large"
            equal_files.append(path)


@dataclass
class Batch(Row):
    device: str = "auto"
    count: int = 0
    formats: tuple = ("jpg", "jpg")
    peers: tuple = ()

    unit = "files/s"

    @property
    def work(self):
        return f"batch {label(self.chain)}"

    @property
    def input(self):
        return f"{self.count:,} × {self.image}, {' to '.join(self.formats)}"

    def inputs(self, bench):
        return bench.work.copies(self.image, self.formats[0], self.count)

    def prepare(self, bench):
        """Every output must equal the CPU's."""
        name = f"{self.chain.split()[0]}-{self.image}.{self.formats[1]}"
        self.expected = bench.work.folder / name
        source = next(self.inputs(bench).iterdir())
        execute(bench.product.command("run", self.chain, source, self.expected, "--device", "cpu"))

    def output_options(self, folder):
        return ["-o", folder, "--format", self.formats[1]]

    def check(self, folder):
        assert_same_outputs(folder, self.expected, self.count)

    def measure(self, bench, product):
        is_ours, times = product is bench.product, []
        repeats = REPEATS if is_ours else 1
        for repeat in range(1, repeats + 1):
            with product.scratch() as scratch:
                options = [self.inputs(bench), *self.output_options(scratch), "-q"]
                times.append(wall_ms(product.command("batch", self.chain, *options)))
                if is_ours and repeat == repeats:
                    self.check(scratch)
        return 1e3 * self.count / median(times)

    def announce_peers(self, bench):
        for peer in self.peers:
            task = self.chain.split()[0], bench.work.file(self.image, self.formats[0])
            bench.peers.announce(peer, task)

    def peer_rate(self, bench, peer):
        processes = bench.peers.running(peer)
        if not processes:
            return None
        paths = sorted(self.inputs(bench).iterdir())[: peer.files_timed(self.count, bench.cores)]
        with bench.product.scratch() as scratch:
            seconds = peer.time_on(processes, self.chain.split()[0], paths, scratch)
            assert len(list(scratch.iterdir())) == len(paths), "outputs are missing"
            outputs = [cv2.imread(str(file)) for file in (self.expected, scratch / paths[-1].name)]
        Pixels.check(*[Pixels.digest(output, None) for output in outputs])
        return len(paths) / seconds

    def compare(self, bench, result):
        for peer in self.peers:
            result.add_peer(peer.name, self.peer_rate, bench, peer)


class TableBatch(Batch):
    def prepare(self, bench):
        source = next(self.inputs(bench).iterdir())
        table = execute(bench.product.command("run", self.chain, source, "--device", "cpu"))
        self.expected = self.without_files(table.stdout)

    @staticmethod
    def without_files(table):
        return [line.partition(",")[2] for line in table.splitlines()[1:]]

    def output_options(self, folder):
        return ["--table", folder / "table.csv"]

    def check(self, folder):
        rows = self.without_files((folder / "table.csv").read_text())
        assert rows == self.expected * self.count, "the table differs from the CPU's"


def over_baseline(lead):
    return Target(lead, BASELINE)


JPEG_PEERS = (NvImageCodec, Torchvision, OpenCVBatch)

BATCHES = [
    Batch("gaussian sigma=2", "photo", 2, 5, count=256, peers=JPEG_PEERS),
    Batch("resize width=600", "photo", 1.5, 4, count=256, peers=JPEG_PEERS),
    Batch("gaussian sigma=2", "small", 2.5, 8, count=3000, peers=JPEG_PEERS),
    Batch("gaussian sigma=2", "photo", 9, 15, count=48, formats=("png",) * 2, peers=(OpenCVBatch,)),
    Batch(
        "kmeans", "photo", over_baseline(2.5), over_baseline(6), count=256, formats=("jpg", "png")
    ),
    TableBatch(
        NUCLEI, "nuclei", over_baseline(1), over_baseline(2), count=1000, formats=("tif", "csv")
    ),
]
