"""kmeans as a user meets it: files, the table's round trip through centers, and its quality."""

import csv
import io
import json

import numpy as np
import pytest
import tifffile
from csv_tables import read_table
from kmeans_scenes import IMAGES, labels_of, save
from pictures import load
from PIL import Image


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0].keys(), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.fixture
def fitted(imgfilter, tmp_path):
    """The labels of in.tif; fit.csv is their table."""
    save(tmp_path / "in.tif", IMAGES["rgb8"])
    return labels_of(imgfilter, "k=5", "distance-weight=0.25", "--table", "fit.csv")


@pytest.mark.parametrize("kind", IMAGES)
@pytest.mark.parametrize(
    "settings",
    [
        "k=7",
        "k=12 iterations=0 init=spaced",  # whole-number centres, and so many ties
        "k=5 space=lab distance-weight=0.1",
        "k=6 color-weight=0.3 distance-weight=1e-3",
        "k=4 color-weight=0 distance-weight=1",
    ],
)
def test_centers_reproduces_a_fit(imgfilter, tmp_path, kind, settings):
    save(tmp_path / "in.tif", IMAGES[kind])
    labels = labels_of(imgfilter, *settings.split(), "--table", "fit.csv")
    assert np.array_equal(labels_of(imgfilter, "centers=fit.csv", "--table", "again.csv"), labels)
    assert read_table(tmp_path / "again.csv") == read_table(tmp_path / "fit.csv")


def test_a_version_1_table_keeps_its_meaning(imgfilter, tmp_path):
    model = "version=1 clusters=3 type=gray8 space=rgb color-weight=1 distance-weight=4"
    centers = ["Gray=200 X=0.125 Y=0.125", "Gray=10 X=0.875 Y=0.125", "Gray=10 X=0.125 Y=0.125"]
    rows = [{"Cluster": i + 1, "Center": text, "Model": model} for i, text in enumerate(centers)]
    (tmp_path / "old.csv").write_text(as_csv(rows))
    save(tmp_path / "in.tif", np.array([[200, 0, 0, 200]], np.uint8))
    assert labels_of(imgfilter, "centers=old.csv").tolist() == [[1, 3, 2, 2]]


def test_a_table_that_0_1_0_wrote_gives_its_labels(imgfilter, tmp_path):
    """Both files are from version 0.1.0's `kmeans k=5 distance-weight=0.25` on lake.png."""
    table = imgfilter.root / "tests/cli/kmeans-version-1.csv"
    lake = imgfilter.root / "samples/images/lake.png"
    labels = labels_of(imgfilter, f"centers={table}", "--table", "again.csv", source=lake)
    assert np.array_equal(labels, load(table.with_suffix(".png")))
    for old, new in zip(read_table(table), read_table(tmp_path / "again.csv"), strict=True):
        assert list(new.items())[1 : len(old)] == list(old.items())[1:]


def rounded_with_commas(rows):
    def local(cell):
        return f"{float(cell):.2f}".replace(".", ",") if cell[:1].isdigit() else cell

    return as_csv([{key: local(cell) for key, cell in row.items()} for row in rows], delimiter=";")


SPREADSHEETS = {
    "rounded with commas": rounded_with_commas,
    "sorted": lambda rows: as_csv(rows[::-1]),
    "titled": lambda rows: "\ufeffMy classes,,,\r\n\r\n" + as_csv(rows, quoting=csv.QUOTE_ALL),
    "columns moved": lambda rows: as_csv([dict(reversed(row.items())) for row in rows]),
    "totalled": lambda rows: as_csv([*rows, {"File": "Total", "Pixels": "5400"}]),
    "annotated": lambda rows: as_csv([*rows, {"Center": "checked"}, {"Model": "from plate 3"}]),
    "respaced": lambda rows: as_csv(rows).replace(" type=", "  type=", 1),
    "pasted twice": lambda rows: as_csv(rows) * 2,
}


@pytest.mark.parametrize("change", SPREADSHEETS)
def test_centers_survives_a_spreadsheet(imgfilter, tmp_path, fitted, change):
    text = SPREADSHEETS[change](read_table(tmp_path / "fit.csv"))
    (tmp_path / "saved.csv").write_text(text, encoding="utf-8", newline="")
    assert np.array_equal(labels_of(imgfilter, "centers=saved.csv"), fitted)


DAMAGE = {
    "has no Center column": lambda text: text.replace("Center", "Middle"),
    "holds no clusters": lambda text: text.splitlines()[0],
    "has no row for cluster 5 of its 5": lambda text: "\n".join(text.splitlines()[:-1]),
    "needs a newer imgfilter": lambda text: text.replace("version=1", "version=2"),
    'the Center cell "R=x': lambda text: text.replace("R=", "R=x", 1),
    'the Model cell "version=1': lambda text: text.replace("space=rgb", "space=hsv"),
    'the Cluster "9" is not a number from 1 to 5': lambda text: text.replace(",1,R=", ",9,R="),
}


@pytest.mark.usefixtures("fitted")
@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_table_is_refused_before_the_image_is_read(imgfilter, tmp_path, cause):
    (tmp_path / "bad.csv").write_text(DAMAGE[cause]((tmp_path / "fit.csv").read_text()))
    message = imgfilter.refusal("run", "kmeans", "centers=bad.csv", "no.tif", "out.tif", status=3)
    assert "bad.csv" in message
    assert cause in message


@pytest.mark.parametrize(("k", "slices"), [("2..4", 1), ("3", 2)])
def test_a_table_of_several_fits_is_ambiguous(imgfilter, tmp_path, k, slices):
    save(tmp_path / "in.tif", np.stack([IMAGES["gray8"] * (i + 1) for i in range(slices)]))
    imgfilter("run", "kmeans", f"k={k}", "in.tif", "all.csv")
    message = imgfilter.refusal("run", "kmeans", "centers=all.csv", "in.tif", "out.tif", status=3)
    assert "all.csv holds several fits" in message


@pytest.mark.usefixtures("fitted")
def test_classes_keep_their_numbers_in_an_image_that_lacks_some(imgfilter, tmp_path):
    imgfilter("run", "kmeans", "k=5", "in.tif", "fit.csv")
    save(tmp_path / "white.tif", np.full((4, 5, 3), 255, np.uint8))
    labels = labels_of(imgfilter, "centers=fit.csv", "--table", "white.csv", source="white.tif")
    rows = read_table(tmp_path / "white.csv")
    assert [row["Cluster"] for row in rows] == list("12345")
    assert [(row["Pixels"], row["Red"]) for row in rows] == [
        ("20", "255") if number == labels[0, 0] else ("0", "") for number in range(1, 6)
    ]


def test_positions_carry_over_to_another_size(imgfilter, tmp_path, fitted):
    save(tmp_path / "big.tif", IMAGES["rgb8"].repeat(3, 0).repeat(3, 1))
    labels = labels_of(imgfilter, "centers=fit.csv", source="big.tif")
    assert np.array_equal(labels[1::3, 1::3], fitted)


@pytest.mark.usefixtures("fitted")
@pytest.mark.parametrize("kind", ["rgb16", "gray8"])
def test_centers_refuses_another_type(imgfilter, tmp_path, kind):
    save(tmp_path / "other.tif", IMAGES[kind])
    message = imgfilter.refusal("run", "kmeans", "centers=fit.csv", "other.tif", "o.tif", status=2)
    assert f"fit.csv are for rgb8 images, and this one is {kind}" in message


def test_lab_centers_serve_any_depth(imgfilter, tmp_path):
    save(tmp_path / "in.tif", IMAGES["rgb8"])
    save(tmp_path / "deep.tif", IMAGES["rgb8"] * np.uint16(257))
    labels = labels_of(imgfilter, "space=lab", "--table", "fit.csv")
    assert np.array_equal(labels_of(imgfilter, "centers=fit.csv", source="deep.tif"), labels)


def test_signed_samples_are_measured_as_signed(imgfilter, tmp_path):
    pixels = np.array([[-30000, -30002, 5, 7]], np.int16)
    imgfilter(
        "run", "kmeans", "k=2", save(tmp_path / "in.tif", pixels), "o.tif", "--table", "t.csv"
    )
    assert tifffile.imread(tmp_path / "o.tif").tolist() == [[-30001, -30001, 6, 6]]
    assert [row["Gray"] for row in read_table(tmp_path / "t.csv")] == ["-30001", "6"]
    labels = labels_of(imgfilter, "k=256")
    assert (labels.dtype, labels.tolist()) == (np.uint16, [[2, 1, 3, 4]])


def test_only_a_shaped_selection_is_fitted(imgfilter, tmp_path):
    pixels = np.array([[0, 10, 20, 250], [12, 99, 22, 99]], np.uint8)
    save(tmp_path / "in.tif", pixels)
    save(tmp_path / "roi.tif", np.array([[0, 1, 1, 0], [1, 0, 1, 0]], np.uint8))
    assert labels_of(imgfilter, "k=2", "--roi", "roi.tif").tolist() == [[0, 1, 2, 0], [1, 0, 2, 0]]
    imgfilter("run", "kmeans", "k=2", "--roi", "roi.tif", "in.tif", "out.tif")
    assert tifffile.imread(tmp_path / "out.tif").tolist() == [[0, 11, 21, 250], [11, 99, 21, 99]]


def test_float_boundaries_are_drawn_in_the_brightest_value(imgfilter, tmp_path):
    save(tmp_path / "in.tif", np.array([[-1, -2, 40, 41]], np.float32))
    imgfilter("run", "kmeans", "k=2", "output=boundaries", "in.tif", "out.tif")
    assert tifffile.imread(tmp_path / "out.tif").tolist() == [[-1, 41, 40, 41]]


@pytest.mark.parametrize(
    ("words", "mode"), [("k=6", "P"), ("k=257", "RGB"), ("--roi=3,3,9,9", "RGB")]
)
def test_png_has_a_palette_only_when_it_holds_every_color(imgfilter, tmp_path, words, mode):
    save(tmp_path / "in.tif", IMAGES["rgb8"])
    for out in ("out.png", "out.tif"):
        imgfilter("run", "kmeans", "init=spaced", "iterations=2", words, "in.tif", out)
    with Image.open(tmp_path / "out.png") as png:
        assert png.mode == mode
        assert np.array_equal(png.convert("RGB"), tifffile.imread(tmp_path / "out.tif"))


def test_both_weights_cannot_be_zero(imgfilter):
    message = imgfilter.refusal("run", "kmeans", "color-weight=0", "no.png", "out.png", status=2)
    assert "cannot both be 0" in message


def notes_of(imgfilter, *words):
    imgfilter("run", "kmeans", *words, "out.csv", "--report", "report.json")
    report = imgfilter.folder / "report.json"
    step = json.loads(report.read_text())["steps"][0]
    report.unlink()
    return step["results"][0]


def test_iterations_and_tolerance_end_the_fit(imgfilter, tmp_path):
    save(tmp_path / "in.tif", IMAGES["rgb16"])

    def fit(*words):
        return notes_of(imgfilter, "init=spaced", *words, "in.tif")

    errors = [fit("tolerance=0", f"iterations={n}")["mean-squared-error"] for n in range(12)]
    assert errors == sorted(errors, reverse=True)
    assert fit("tolerance=0", "iterations=9")["steps"] == 9
    # A step measures the error that the one before it left.
    settled = next(n for n in range(1, 12) if errors[n - 1] - errors[n] < 0.03 * errors[n])
    assert fit("tolerance=0.03")["steps"] == settled + 1


def outputs(imgfilter, *words, env=None):
    imgfilter("run", "kmeans", *words, "in.tif", "out.tif", "--table", "out.csv", env=env)
    return [(imgfilter.folder / name).read_bytes() for name in ("out.tif", "out.csv")]


SETTINGS = [("rgb8", "k=9"), ("rgb16", "space=lab"), ("rgb32", "k=20 distance-weight=0.5")]


@pytest.mark.parametrize(("kind", "settings"), SETTINGS)
def test_threads_and_instruction_set_change_nothing(imgfilter, tmp_path, kind, settings):
    save(tmp_path / "in.tif", IMAGES[kind])
    words = [*settings.split(), "restarts=3", "--device=cpu"]
    expected = outputs(imgfilter, *words, "--threads=1")
    assert outputs(imgfilter, *words, "--threads=5") == expected
    assert outputs(imgfilter, *words, env={"IMGFILTER_NO_AVX2": "1"}) == expected
    assert outputs(imgfilter, *words, "seed=1") != expected


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("module", ["cubin", "ptx"])
@pytest.mark.parametrize(("kind", "settings"), SETTINGS)
def test_a_gpu_writes_the_same_files(imgfilter, tmp_path, kind, settings, module):
    save(tmp_path / "in.tif", IMAGES[kind])
    expected = outputs(imgfilter, *settings.split(), "--device=cpu")
    assert outputs(imgfilter, *settings.split(), "--device=cuda", "--module", module) == expected


@pytest.mark.parametrize("space", ["rgb", "lab"])
def test_a_large_image_of_few_colors_comes_back_unchanged(imgfilter, tmp_path, space):
    """Large enough to be fitted through its list of colours, with and without a table."""
    pixels = np.full((400, 400, 3), 77, np.uint8)
    pixels[200, :200] = np.random.default_rng(0).integers(0, 256, (200, 3))
    save(tmp_path / "in.tif", pixels)
    for table in ([], ["--table=out.csv"]):
        imgfilter(
            "run", "kmeans", "k=256", "init=spaced", f"space={space}", "in.tif", "o.tif", *table
        )
        assert np.array_equal(tifffile.imread(tmp_path / "o.tif"), pixels)
    assert len(read_table(tmp_path / "out.csv")) == 201


def test_error_on_photographs_matches_scikit_learn(imgfilter, tmp_path, shared):
    if imgfilter.is_sanitized():
        pytest.skip("these fits take a hundred times as long under a sanitizer")
    photos = shared / "photos"
    with (photos / "kmeans.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    to_one_start = []
    for row in rows:
        imgfilter("run", "kmeans", f"k={row['k']}", photos / row["file"], "out.tif")
        with Image.open(photos / row["file"]) as photo:
            pixels = np.asarray(photo.convert("RGB"), float)
        error = ((tifffile.imread(tmp_path / "out.tif") - pixels) ** 2).sum(axis=2).mean()
        assert error <= 1.05 * float(row["best_of_ten"]), row
        to_one_start.append(error / float(row["mean_of_ten"]))
    assert np.mean(to_one_start) <= 1
