"""The rows of filters, timed by `imgfilter bench` with the image already on the device."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from agreement import Clusters, Count, Coverage, Found, Pattern, Pixels, SpatialClusters
from peers.base import Task
from peers.cpu import OpenCV, ScikitImage
from peers.gpu import ClEsperanto, CuCim, CuPy, FlashKmeans, PyTorch
from peers.npp import Npp
from rows import BASELINE, Row, Target

NUCLEI = (
    "subtract-background radius=50 + gaussian sigma=2 + threshold method=otsu + watershed"
    " + particles"
)
LLOYD = "iterations=20 tolerance=0"
BINOMIAL = "1,4,6,4,1;4,16,24,16,4;6,24,36,24,6;4,16,24,16,4;1,4,6,4,1"
SAMPLES = Path(__file__).resolve().parents[2] / "samples" / "plugins"
TABLE_FILTERS = ("measure", "particles", "particles-3d", "regions")
REPEATS = {"cuda": 31, "cpu": 9}
COPY, LABELS_ONLY = "a device copy", "CuPy's labels alone"


def label(chain):
    return "the nuclei chain" if chain == NUCLEI else chain.replace(f" kernel={BINOMIAL}", "")


def has_table(chain):
    return chain.split(" + ")[-1].split()[0] in TABLE_FILTERS


@dataclass
class Filter(Row):
    """In the chain, $NAME stands for the file of another image."""

    peers: tuple = ()
    agreement: type = Pixels
    operation: str = ""  # the peers' method, if it is not named after the filter
    peer_image: str = ""  # if it is smaller, the peer's time is scaled up by the pixels
    repeats: int = 0
    threads: int = 0

    @property
    def work(self):
        return label(self.chain).replace("$", "") + (" --threads 1" if self.threads == 1 else "")

    def words(self, bench):
        def with_paths(word):
            if word.startswith("samples/"):
                return str(SAMPLES / Path(word).name)
            return re.sub(r"\$(\w+)", lambda name: str(bench.work.file(name[1])), word)

        return [with_paths(word) for word in self.chain.split()]

    def prepare(self, bench):
        path = bench.work.file(self.image)
        output = bench.product.output(self.words(bench), path, self.device, has_table(self.chain))
        made = output.row_count if self.agreement is Count else output.pixels
        self.expected = self.agreement.digest(made, bench.work.pixels(self.image))
        bench.work.file(self.peer_image or self.image)

    def measure(self, bench, product):
        options = ["--threads", self.threads] if self.threads else []
        repeats = self.repeats or REPEATS[self.device]
        path = bench.work.file(self.image)
        return product.filter_ms(self.words(bench), path, self.device, repeats, *options)

    def task(self, bench, operation=""):
        name, *words = self.words(bench)
        params = dict(word.split("=") for word in words if "=" in word)
        params.pop("distance-weight", None)  # the peers cluster by colour alone
        return Task(
            operation or self.operation or Path(name).name.replace("-", "_"),
            tuple(params.items()),
            bench.work.file(self.peer_image or self.image),
            self.agreement.digest,
            self.threads,
        )

    def announce_peers(self, bench):
        for peer in self.peers:
            bench.peers.announce(peer, self.task(bench))

    def peer_ms(self, bench, peer, operation=""):
        timed = bench.peers.time(peer, self.task(bench, operation))
        if not timed:
            return None
        ms, digest = timed
        self.agreement.check(self.expected, digest)
        pixels = bench.work.pixels
        return ms * pixels(self.image).size / pixels(self.peer_image or self.image).size

    def compare(self, bench, result):
        for peer in self.peers:
            result.add_peer(peer.name, self.peer_ms, bench, peer)
        result.add("ImageJ", bench.imagej.ms, self.words(bench), bench.work.file(self.image))


class Labelling(Filter):
    """CuPy makes no table, so it is shown but is not a peer."""

    def announce_peers(self, bench):
        super().announce_peers(bench)
        bench.peers.announce(CuPy, self.task(bench, "label"))

    def compare(self, bench, result):
        super().compare(bench, result)
        result.add(LABELS_ONLY, self.peer_ms, bench, CuPy, "label")


class PointFilter(Filter):
    """The floor that memory sets is a copy, launched and waited for, that moves as many bytes as
    the filter's images and its output hold. A filter that reads its input twice gets no more."""

    def prepare(self, bench):
        path = bench.work.file(self.image)
        output = bench.product.output(self.words(bench), path, self.device)
        read = map(bench.work.pixels, [self.image, *re.findall(r"\$(\w+)", self.chain)])
        self.moved_bytes = output.pixels.nbytes + sum(image.nbytes for image in read)

    def announce_peers(self, bench):
        bench.peers.announce(CuPy)

    def copy_ms(self, bench):
        size = (("size", self.moved_bytes // 2),)
        timed = bench.peers.time(CuPy, Task("copy", size, bench.work.file("gray8"), Pixels.digest))
        return timed and timed[0]

    def compare(self, bench, result):
        result.add(COPY, self.copy_ms, bench)


class Movie(Filter):
    """Beside as many pixels in eight large images."""

    STILLS = "eight stills"

    def prepare(self, bench):
        super().prepare(bench)
        bench.work.file("stills")

    def measure(self, bench, product):
        repeats = 1 if product is bench.baseline else 5
        movie = bench.work.file(self.image)
        return product.filter_ms(self.chain, movie, self.device, repeats, settings={})

    def compare(self, bench, result):
        stills = bench.work.file("stills")
        result.add(self.STILLS, bench.product.filter_ms, self.chain, stills, self.device, 3)


def over_imagej(lead):
    return Target(lead, "ImageJ")


def kmeans(words, image="photo", must=None, goal=None, device="cuda"):
    return Filter(
        f"kmeans {words} {LLOYD}",
        image,
        must,
        goal,
        device,
        peers=(FlashKmeans, PyTorch) if device == "cuda" else (OpenCV,),
        agreement=SpatialClusters if "distance-weight" in words else Clusters,
        repeats=7,
    )


MOVIES = [
    Movie(chain, "movie", Target(lead, BASELINE), Target(0.5, Movie.STILLS), device)
    for chain, leads in [
        ("gaussian sigma=2 + median radius=2", {"cuda": 4, "cpu": 3}),
        ("gaussian sigma=2 + threshold + particles", {"cuda": 8, "cpu": 6}),
    ]
    for device, lead in leads.items()
]

NEIGHBOURHOOD = {"peers": (CuPy, Npp, ClEsperanto)}
CUCIM = {"peers": (CuCim,)}

ON_GPU = [
    kmeans("k=8", must=Target(30, "PyTorch"), goal=80),
    kmeans("k=8 distance-weight=1", must=Target(20, "PyTorch")),
    Filter("gaussian sigma=2", must=5, goal=12, **NEIGHBOURHOOD),
    Filter("gaussian sigma=10", must=5, goal=20, **NEIGHBOURHOOD),
    Filter("median radius=2", must=3, goal=8, **NEIGHBOURHOOD),
    Filter("median radius=5", must=15, goal=40, **NEIGHBOURHOOD),
    Filter("max radius=5", must=8, goal=25, **NEIGHBOURHOOD),
    Filter("subtract-background radius=50", must=over_imagej(2000), goal=over_imagej(10000)),
    Filter("distance-map", "mask", 1, 4, peers=(CuPy, Npp)),
    Filter("watershed", "mask", over_imagej(50), over_imagej(500)),
    Filter(NUCLEI, "nuclei", over_imagej(60), over_imagej(400)),
    Labelling(
        "particles", "mask", over_imagej(100), 100, peers=(ClEsperanto, CuCim), agreement=Count
    ),
    Filter(
        "particles extra=all redirect=$gray16",
        "mask",
        must=1000,
        goal=4000,
        agreement=Count,
        operation="shapes",
        **CUCIM,
    ),
    Filter(
        "regions redirect=$gray16",
        "labels",
        must=15,
        goal=50,
        peers=(ClEsperanto,),
        agreement=Count,
        operation="particles",
        peer_image="mask",
    ),
    Filter(
        "gaussian sigma=2 + find-maxima prominence=100",
        "nuclei",
        must=50,
        goal=300,
        agreement=Found,
        operation="blurred_maxima",
        **CUCIM,
    ),
    Filter("skeletonize", "mask", 10, 40, agreement=Coverage, **CUCIM),
    Filter("clahe", must=100, goal=400, agreement=Pattern, **CUCIM),
    Filter("local-threshold method=sauvola", "gray8", 10, 50, **CUCIM),
    Filter("formula value=a/b*mean(b) b=$gray32"),
    Filter("rotate-by angle=17", must=3, goal=10, peers=(CuPy,)),
]

VOLUMES = [
    Filter("gaussian-3d sigma=2", "volume", 3, 6, peers=(CuPy, ClEsperanto)),
    Filter("median-3d radius=2", "volume", 5, 15, peers=(CuPy, ClEsperanto)),
    Filter("max-3d radius=3", "volume", 10, 30, peers=(CuPy, ClEsperanto)),
    Labelling("particles-3d redirect=$volume", "blobs", 10, 30, agreement=Count, **CUCIM),
    Filter("distance-map-3d", "blobs", 3, 10, peers=(CuPy,)),
    Filter(
        "watershed-3d",
        "blobs",
        must=100,
        goal=1000,
        peers=(ScikitImage,),
        agreement=Coverage,
        peer_image="blobs@256x256x32",
        repeats=3,
    ),
]


def other_parameters():
    for words in ("k=2", "k=64", "k=256", "k=256 distance-weight=1"):
        yield kmeans(words, "photo@3000x2000")
    work = [(f"gaussian sigma={sigma}", "gray16") for sigma in (0.7, 5, 8.5, 30, 100)]
    work += [
        ("median radius=1", "gray16"),
        ("median radius=3", "gray16"),
        ("median radius=6", "gray16@2048x2048"),
        ("median radius=10", "gray16@2048x2048"),
        ("median radius=50", "gray16@512x512"),
        ("max radius=1", "gray16"),
        ("max radius=15", "gray16"),
        ("max radius=50", "gray16@2048x2048"),
    ]
    for image in ("gray8", "gray32", "gray16@3001x2999"):
        chains = ("gaussian sigma=2", "median radius=2", "median radius=5", "max radius=5")
        work += [(chain, image) for chain in chains]
    for chain, image in work:
        yield Filter(chain, image, peers=(CuPy, Npp))
    yield Filter("top-hat radius=15", peers=(CuPy,))
    for chain in ("clahe block=15", "subtract-background paraboloid=true", "auto-threshold"):
        yield Filter(chain)
    for chain in ("clahe block=3", "clahe block=4095", "subtract-background radius=10"):
        yield Filter(chain, repeats=5)
    for image in ("gray16@2048x2048", "gray32@2048x2048"):
        yield Filter("variance radius=100", image, repeats=5)
    for method in ("sauvola", "phansalkar"):
        yield Filter(f"local-threshold method={method} radius=200", "gray8@2048x2048", repeats=5)
    for method in ("bernsen", "phansalkar"):
        yield Filter(f"local-threshold method={method}", "gray8")
    for chain in ("local-threshold method=otsu", "clahe fast=false"):
        yield Filter(chain, "gray8@2048x2048", repeats=5)
    for chain in ("gamma", "clahe", "auto-threshold", "stack-to-rgb", "bleach-correction"):
        yield Filter(chain, "movie", repeats=5)
    for chain in ("subtract-background", "z-project method=max", "montage"):
        yield Filter(chain, "movie", repeats=5)
    for chain in ("rotate-by angle=90", "scale x=0.05", "bin x=128 y=128 method=median"):
        yield Filter(chain, "gray32")


OTHER_PARAMETERS = list(other_parameters())

GRAYS = ("gray8", "gray16", "gray32")

ONE_IN_ONE_OUT = [
    PointFilter(chain, image, Target(0.5, COPY))
    for chain, images in [
        ("invert", (*GRAYS, "gray32@3001x2999")),
        ("gamma", GRAYS),
        ("math op=multiply value=1.5", ["gray16"]),
        ("math op=log", ["gray16", "gray32"]),
        ("formula value=2*a+1", ["gray32"]),
        ("formula value=a>900?a:nan", ["gray32"]),
        ("convert type=gray8", ["gray16", "gray32"]),
        ("threshold lower=900", ["gray16"]),
        ("nan-background lower=900", ["gray32"]),
        ("flip axis=horizontal", ["gray16"]),
        ("rotate angle=90", ["gray16"]),
        ("translate x=15 y=15", ["gray8", "gray16"]),
        ("canvas-size width=4201 height=4201", ["gray16"]),
        ("clear with=$mask", ["gray8"]),
        ("clear-outside with=$mask", ["gray16"]),
        ("fill with=$mask", ["gray16"]),
        ("paste with=@input x=101 y=100", ["gray16"]),
        ("scale-bar width=100 text=true", ["gray16"]),
        ("display-range min=20 max=150", ["photo"]),
        ("display-range min=200 max=1500 + apply-lut", ["gray16"]),
        ("stack-to-rgb luts=fire", ["gray8", "gray16"]),
        ("merge-channels c2=$gray16 rgb=true", ["labels"]),
        ("color-stack space=rgb", ["photo"]),
        ("color-stack space=hsb", ["photo"]),
        ("color-stack space=lab", ["photo"]),
        ("color-deconvolution", ["photo"]),
        ("montage scale=1 columns=4 rows=2", ["stills"]),
        ("bleach-correction", ["stills"]),
    ]
    for image in images
]


def on_cpu(chain, image="gray16", over_imagej_by=2, **settings):
    """The goal is to be ahead of OpenCV wherever it has the filter."""
    row = Filter(chain, image, over_imagej(over_imagej_by), device="cpu", **settings)
    return replace(row, peers=(OpenCV,), goal=1) if OpenCV.has(chain) else row


ON_CPU = [
    kmeans("k=8", must=10, device="cpu"),
    kmeans("k=8 distance-weight=1", must=1, device="cpu"),
    *[on_cpu(f"gaussian sigma={sigma}", over_imagej_by=4) for sigma in (0.7, 2, 10)],
    *[on_cpu(f"median radius={radius}", over_imagej_by=4) for radius in (1, 2, 5)],
    on_cpu("median radius=20", "gray8@2048x2048", 4, repeats=3),
    *[on_cpu(f"max radius={radius}", over_imagej_by=4) for radius in (1, 5)],
    *[on_cpu(f"mean radius={radius}", over_imagej_by=4) for radius in (2, 20)],
    *[on_cpu(chain, over_imagej_by=4) for chain in ("min", "variance", "remove-outliers")],
    on_cpu("subtract-background radius=50", over_imagej_by=4),
    on_cpu("distance-map", "mask", repeats=3),
    on_cpu("particles", "mask", agreement=Count),
    on_cpu("watershed", "mask", repeats=3),
    on_cpu(NUCLEI, "nuclei", repeats=5),
    *map(on_cpu, "unsharp smooth sharpen edges invert gamma measure".split()),
    on_cpu("threshold", agreement=Pattern),
    *[on_cpu(f"convolve kernel={BINOMIAL}", image) for image in ("gray16", "gray32")],
    on_cpu("enhance-contrast normalize=true"),
    on_cpu("math op=multiply value=1.5"),
    on_cpu("calculate op=add with=@input"),
    Filter("formula value=a/b*mean(b) b=$gray32", device="cpu"),
    on_cpu("convert type=gray8"),
    on_cpu("resize width=1500 height=1500"),
    on_cpu("resize width=6000 height=6000 interpolation=bicubic"),
    on_cpu("crop x=100 y=100 width=3000 height=3000"),
    on_cpu("flip axis=horizontal"),
    on_cpu("rotate angle=90"),
    on_cpu("rotate-by angle=17"),
    on_cpu("translate x=2.5 y=1.2 interpolation=bilinear"),
    on_cpu("bin"),
    on_cpu("bin x=3 y=3 method=median"),
    on_cpu("display-range min=20 max=150", "photo"),
    on_cpu("stack-to-rgb luts=fire ranges=200,1500"),
    on_cpu("color-stack space=lab", "photo", repeats=3),
    on_cpu("montage scale=0.5 border=2", "stack"),
    on_cpu("clahe", "gray8", agreement=Pattern, repeats=3),
    on_cpu("channel index=2", "photo"),
    on_cpu("z-project method=max", "stack"),
    on_cpu("z-project method=median", "stack"),
    *[on_cpu(chain, "mask") for chain in "erode dilate open close fill-holes".split()],
    *[
        on_cpu(chain, "volume@512x512x64", 10, repeats=3)
        for chain in ("median-3d radius=2", "max-3d radius=3")
    ],
    Filter(
        "samples/plugins/bilateral radius=5",
        "gray8@2048x2048",
        must=1 / 3,
        goal=1,
        device="cpu",
        peers=(OpenCV,),
        repeats=1,
        threads=1,
    ),
]
