"""The tables of measuring objects, and of movies, timed with the images already on the device."""

import importlib

import numpy as np
from peers import CuPy, installed
from tables import Table, figure, met, times, verdict


def cucim_shapes(cupy, mask, values):
    """cuCIM finds only a Feret diameter, the solidity and one axis."""
    measure = importlib.import_module("cucim.skimage.measure")
    on_gpu, properties = cupy.asarray(mask), ("feret_diameter_max", "solidity", "axis_major_length")
    return lambda: measure.regionprops_table(measure.label(on_gpu), properties=properties)[
        "solidity"
    ]


def clesperanto_statistics(cupy, mask, values):
    """clEsperanto's time includes labelling."""
    cle = importlib.import_module("pyclesperanto")
    on_gpu, image = cle.push(mask), cle.push(values)
    return lambda: cupy.asarray(
        cle.labels_statistics(cle.connected_component_labeling(on_gpu), image)["area"]
    )


def time_peer(bench, module, prepare, count):
    peer = CuPy()
    if not (peer.version and installed(module)):
        return None
    call = prepare(peer.cupy, bench.work.pixels("mask"), bench.work.pixels("gray16"))
    ms, column = peer.time(call)
    assert len(column) == count, f"{module} finds {len(column)} objects, not {count}"
    return ms


def gpu_objects(bench):
    mask, values = bench.work.file("mask"), bench.work.file("gray16")
    labels = bench.folder / "labels.tif"
    numbers = bench.product.output("particles", mask)
    (bench.folder / "cpu.tif").rename(labels)

    table = Table("Work", "imgfilter, ms", "Peer, ms", "Faster by", "Must", "Goal")
    for work, path, (name, module, prepare), must, goal in [
        ("particles extra=all", mask, ("cuCIM", "cucim", cucim_shapes), 1000, 4000),
        ("regions", labels, ("clEsperanto", "pyclesperanto", clesperanto_statistics), 15, 50),
    ]:
        chain = f"{work} redirect={values}"
        assert bench.product.table(chain, path).count("\n") == 1 + np.max(numbers)
        ours = bench.product.filter_ms(chain, path, "cuda")
        theirs = time_peer(bench, module, prepare, np.max(numbers))
        lead = theirs and theirs / ours
        table.add(
            f"`{work} redirect=` gray16",
            figure(ours),
            f"{name} {figure(theirs)}" if theirs else "",
            times(lead),
            verdict(lead, must),
            verdict(lead, goal),
        )


def movies(bench):
    """Small frames should cost at most twice what the same pixels do as large images."""
    table = Table("Work", "Device", "Movie, ms", "Eight stills, ms", "Ratio", "Goal: at most 2")
    movie, stills = bench.work.file("movie"), bench.work.file("stills")
    for last in ("median radius=2", "threshold + particles"):
        chain = f"gaussian sigma=2 + {last}"
        bench.product.output(chain, movie)
        for device in ["cuda", "cpu"] if bench.product.gpu else ["cpu"]:
            small, large = (
                bench.product.filter_ms(chain, path, device) for path in (movie, stills)
            )
            ratio = small / large
            table.add(
                f"`{chain}`", device, figure(small), figure(large), times(ratio), met(ratio <= 2)
            )
