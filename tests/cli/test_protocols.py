"""Runs the commands of docs/protocols.md. The right answers come from how the images were drawn."""

import re
import shlex
import zipfile

import numpy as np
import protocol_images as drawn
import pytest
import tifffile
from csv_tables import read_table
from pictures import load
from program import ROOT, Imgfilter

PROTOCOLS = ROOT / "samples/protocols"

PAGE = (ROOT / "docs/protocols.md").read_text().replace("\\\n", "")
COMMANDS = {
    name: shlex.split(words)
    for words, name in re.findall(r"^imgfilter (.* --chain \S*?([\w-]+)\.chain .*)", PAGE, re.M)
}
PIXEL_AREA = drawn.PIXEL_SIZE**2
AREAS = [cell.disc().sum() * PIXEL_AREA for cell in drawn.CELLS]


def run_protocol(folder, name, device="cpu"):
    folder.mkdir(exist_ok=True)
    (folder / "samples").symlink_to(ROOT / "samples")
    return Imgfilter(folder)(*COMMANDS[name], "--device", device)


def files_in(folder):
    found = (path for pattern in ("[!.]*.*", "results/[!.]*") for path in folder.glob(pattern))
    return sorted(path.relative_to(folder) for path in found)


def content_of(path):
    """An image's pixels, since two devices may compress them differently; otherwise the bytes."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    if path.suffix in (".png", ".tif"):
        pixels = load(path) if path.suffix == ".png" else tifffile.imread(path)
        return pixels.shape, pixels.tobytes()
    return path.read_bytes()


@pytest.fixture
def protocol(tmp_path):
    """Runs a protocol, and holds its pictures to those in the manual."""

    def run(name):
        said = run_protocol(tmp_path, name).stderr
        assert COMMANDS[name][0] == "batch" or said == ""
        for path in files_in(tmp_path):
            if (shown := ROOT / "docs/images" / path.name).exists():
                assert content_of(tmp_path / path) == content_of(shown), path
        return tmp_path

    return run


def column(path, name, **wanted):
    """The numbers in a column, from the rows whose cells end in the wanted texts."""
    rows = read_table(path)
    kept = (row for row in rows if all(row[key].endswith(end) for key, end in wanted.items()))
    return np.array([float(row[name]) for row in kept])


def test_every_chain_is_in_the_manual():
    assert set(COMMANDS) == {path.stem for path in PROTOCOLS.glob("*.chain")}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_gpu_writes_the_same_files(gpu, tmp_path, name):
    on_cpu, on_gpu = tmp_path / "cpu", tmp_path / "gpu"
    run_protocol(on_cpu, name, "cpu")
    run_protocol(on_gpu, name, "cuda")
    assert files_in(on_cpu) and files_in(on_gpu) == files_in(on_cpu)
    for path in files_in(on_cpu):
        assert content_of(on_gpu / path) == content_of(on_cpu / path), path


def test_nuclei_are_measured_in_every_channel(protocol):
    table = protocol("nuclei") / "nuclei.csv"
    assert list(column(table, "Channel")) == [1] * 9 + [2] * 9 + [3] * 9
    for axis in "XY":
        middles = [(getattr(cell, axis.lower()) + 0.5) * drawn.PIXEL_SIZE for cell in drawn.CELLS]
        assert column(table, axis, Channel="3") == pytest.approx(middles, abs=0.2)
    assert column(table, "Area", Channel="1") == pytest.approx(AREAS, rel=0.03)
    dna, reporter = (column(table, "Mean", Channel=channel) - drawn.OFFSET for channel in "12")
    assert dna == pytest.approx(drawn.DNA, rel=0.01)
    assert reporter == pytest.approx([cell.reporter for cell in drawn.CELLS], rel=0.01)


def test_the_ratio_is_found_in_every_well(protocol):
    results = protocol("ratio") / "results"
    for well, ratio in drawn.WELLS.items():
        file = f"{well}_dapi.tif"
        count = len(drawn.CELLS) if ratio else 0
        assert list(column(results / "wells.csv", "Count", File=file)) == [count]
        nuclei, rings = (results / "nuclei.csv", results / "cytoplasm.csv")
        for table in nuclei, rings:
            assert list(column(table, "Region", File=file)) == list(range(1, count + 1))
        ratios = column(nuclei, "Mean", File=file) / column(rings, "Mean", File=file)
        assert list(ratios) == pytest.approx([ratio] * count, rel=0.01)


def test_foci_are_counted_in_each_nucleus(protocol):
    counts = column(protocol("foci") / "foci.csv", "Count")
    assert list(counts) == [cell.foci for cell in drawn.CELLS]


def test_colocalization_finds_the_shared_vesicles(protocol):
    table = protocol("colocalization") / "colocalization.csv"
    first, second = np.array(drawn.VESICLES)[:, 2:].T
    assert column(table, "M1") == pytest.approx((first & second).sum() / first.sum(), abs=0.002)
    assert column(table, "M2") == pytest.approx((first & second).sum() / second.sum(), abs=0.002)
    pearson = np.corrcoef(np.reshape(drawn.vesicles(), (2, -1)))[0, 1]
    assert column(table, "Pearson") == pytest.approx(pearson, abs=0.002)


def test_the_stained_area_leaves_out_the_nuclei(protocol):
    share = column(protocol("stained-area") / "stained.csv", "%Area")
    assert share == pytest.approx(100 * drawn.stained().mean())


def test_labels_keep_their_numbers(protocol):
    folder = protocol("labels")
    table, labels = folder / "labels.csv", drawn.nuclei()
    assert list(column(table, "Region")) == drawn.LABELS * 3
    channels = tifffile.imread(PROTOCOLS / "images/cells.tif")
    objects = [plane[labels == n] for plane in channels for n in range(1, 10)]
    assert list(column(table, "Area")) == [pixels.size * PIXEL_AREA for pixels in objects]
    assert column(table, "Mean") == pytest.approx([pixels.mean() for pixels in objects], rel=1e-12)
    assert len(content_of(folder / "cells-RoiSet.zip")) == len(drawn.LABELS)

    # The picture is gray but for the outlines, which also run between labels that touch.
    around = np.pad(labels, 1)
    sides = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
    outlines = (labels > 0) & np.any(np.not_equal(sides, labels), axis=0)
    in_colour = np.ptp(load(folder / "cells-labels.png"), axis=2) > 0
    under_the_long_number = drawn.CELLS[-1].disc()
    assert np.all((in_colour == outlines) | (under_the_long_number & ~in_colour))


def test_each_nucleus_of_a_volume_gives_one_row(protocol):
    folder = protocol("volume")
    table, labels = folder / "nuclei.csv", tifffile.imread(folder / "stack-labels.tif")
    *centres, radii = np.transpose(drawn.BALLS)
    for axis, expected in zip("XYZ", centres, strict=True):
        assert column(table, axis) == pytest.approx(expected, abs=0.2)
    assert column(table, "Volume") == pytest.approx(4 / 3 * np.pi * radii**3, rel=0.05)
    assert list(column(table, "Voxels")) == list(np.bincount(labels.ravel())[1:])
    light = tifffile.imread(PROTOCOLS / "images/stack.tif")
    assert list(column(table, "Sum")) == list(np.bincount(labels.ravel(), light.ravel())[1:])


def test_a_flat_field_evens_the_cells(protocol):
    corrected = tifffile.imread(protocol("flat-field") / "shaded-corrected.tif")
    levels = [corrected[cell.disc()].mean() for cell in drawn.CELLS]
    assert np.ptp([drawn.illumination()[cell.y, cell.x] for cell in drawn.CELLS]) > 0.4
    assert levels == pytest.approx([drawn.DNA * drawn.illumination().mean()] * 9, rel=0.002)


def test_a_figure_shows_each_channel_and_their_merge(protocol):
    figure = load(protocol("figure") / "cells-figure.png")
    height, width, border = drawn.HEIGHT, drawn.WIDTH, 4
    rows, columns = slice(height + border, None), slice(width + border, None)
    panels = figure[:height, :width], figure[:height, columns], figure[rows, :width]
    channels = tifffile.imread(PROTOCOLS / "images/cells.tif")
    for panel, channel, white in zip(panels, channels, (1700, 1400, 900), strict=True):
        shown = np.interp(channel, (120, white), (0, 255))
        assert np.abs(panel - shown[..., None]).max() < 1.5

    dna, reporter, foci = (panel[..., 0].astype(int) for panel in panels)
    merge = np.dstack([foci, reporter, np.minimum(dna + foci, 255)])
    painted = (figure[rows, columns] != merge).any(axis=2)
    assert (figure[rows, columns][painted] == 255).all()
    assert painted.sum(axis=1).max() == 20 / drawn.PIXEL_SIZE
