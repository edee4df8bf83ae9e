"""The scripts of samples/python, on files that are made here."""

import numpy as np
import pandas as pd
import pytest
import zarr
from conftest import ROOT, discs, noise, python
from distributed import LocalCluster
from pylibCZIrw import czi

import imgfilter

SAMPLES = ROOT / "samples" / "python"
WORKERS, WORKER_MEMORY = 2, 400_000_000


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Worker processes, which are ended if they go over their memory limit."""
    with LocalCluster(
        host="127.0.0.1",
        n_workers=WORKERS,
        threads_per_worker=1,
        memory_limit=WORKER_MEMORY,
        dashboard_address="127.0.0.1:0",
        local_directory=tmp_path_factory.mktemp("dask"),
    ) as started:
        yield started


def cells(count, level):
    """Two channels: `count` nuclei, and a flat one at `level`."""
    nuclei = discs((64, 256), [(32, 20 + 30 * i) for i in range(count)])
    return np.stack([nuclei, np.full_like(nuclei, level)])


def nuclear_area():
    mask = imgfilter.run("gaussian sigma=2 + threshold method=otsu", cells(1, 0)[0]).image
    return np.count_nonzero(mask)


def write_plate(path, version, counts):
    def describe(group, **metadata):
        group.attrs.update(
            {"ome": {"version": version, **metadata}} if version == "0.5" else metadata
        )

    plate = zarr.open_group(path, mode="w", zarr_format=3 if version == "0.5" else 2)
    wells = sorted({well for well, _ in counts})
    describe(plate, plate={"wells": [{"path": well} for well in wells]})
    axes = [{"name": "t", "type": "time"}, {"name": "c", "type": "channel"}]
    axes += [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]
    level = {
        "path": "0",
        "coordinateTransformations": [{"type": "scale", "scale": [1, 1, 2, 0.5, 0.5]}],
    }
    for well in wells:
        fields = [{"path": field} for each, field in counts if each == well]
        describe(plate.require_group(well), well={"images": fields})
    for (well, field), in_time in counts.items():
        group = plate.require_group(f"{well}/{field}")
        describe(group, multiscales=[{"version": version, "axes": axes, "datasets": [level]}])
        movie = np.stack([cells(count, 100 * count) for count in in_time])[:, :, np.newaxis]
        group.create_array("0", data=movie, chunks=(1, 1, 1, 64, 128))


@pytest.mark.parametrize("version", ["0.4", "0.5"])
def test_plate_gives_one_table(cluster, version):
    counts = {("A/1", "0"): [1, 2, 3], ("A/1", "1"): [4, 5, 6], ("B/2", "0"): [7, 2, 1]}
    write_plate("plate.zarr", version, counts)
    python(
        SAMPLES / "zarr_plate.py", "plate.zarr", "t.csv", "--scheduler", cluster.scheduler_address
    )

    table = pd.read_csv("t.csv", dtype={"Field": str})
    marker = table[table["Channel"] == 2].groupby(["Well", "Field", "Time"])["Mean"]
    assert marker.apply(list).to_dict() == {
        (*place, time): [100 * count] * count
        for place, in_time in counts.items()
        for time, count in enumerate(in_time, 1)
    }
    assert set(table["Unit"]) == {"micrometer"}
    assert table["Area"][0] == nuclear_area() * 0.25


def test_image_larger_than_the_workers_memory_equals_the_whole(cluster):
    # The pattern's size shares no factor with the chunks', so that no two seams are alike.
    image = np.tile(noise((997, 1021)), (52, 8))
    assert image.nbytes > WORKERS * WORKER_MEMORY
    zarr.create_array("in.zarr", data=image, chunks=(2048, 2048), compressors=None)
    chain = "median radius=1 + gaussian sigma=2"
    workers = set(cluster.scheduler.workers)
    options = "--margin", 11, "--scheduler", cluster.scheduler_address
    python(SAMPLES / "large_image.py", "in.zarr", "out.zarr", chain, *options)
    assert set(cluster.scheduler.workers) == workers
    assert np.array_equal(zarr.open_array("out.zarr")[...], imgfilter.Chain(chain)(image))


@pytest.mark.parametrize("depth", [1, 3])
def test_czi_scenes_are_measured_in_micrometres(depth):
    with czi.create_czi("cells.czi") as file:
        for scene, count in enumerate([2, 5]):
            for z in range(depth):
                for channel, plane in enumerate(cells(count, 100 * count) // (depth - z)):
                    place = {"T": 0, "Z": z, "C": channel}
                    file.write(
                        plane[..., None], location=(300 * scene, 0), plane=place, scene=scene
                    )
        file.write_metadata(scale_x=0.5e-6, scale_y=0.5e-6)
    python(SAMPLES / "czi_cells.py", "cells.czi", "t.csv")

    table = pd.read_csv("t.csv")
    marker = table[table["Channel"] == 2]
    assert marker.groupby("Scene")["Mean"].apply(list).to_dict() == {1: [200] * 2, 2: [500] * 5}
    assert set(table["Unit"]) == {"µm"}
    assert table["Area"][0] == pytest.approx(nuclear_area() * 0.25)
