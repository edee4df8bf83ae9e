"""keep, use, select and save; chain files and templates; a stack's display range."""

import json
import os
import pty

import numpy as np
import pytest
import tifffile
from csv_tables import numbers_in
from imagej_tiffs import read, run, write

BRIGHTNESSES = [50, 150, 250, 51, 151, 251]  # of the square in each slice of `cells`


@pytest.fixture
def cells(imgfilter):
    """Two frames of three channels, with a square that is elsewhere in the second frame."""
    image = np.zeros((2, 3, 20, 30), np.uint16)
    for frame in range(2):
        for channel in range(3):
            image[frame, channel, 4:10, 5 + 9 * frame : 13 + 9 * frame] = 100 * channel + frame + 50
    write(imgfilter, "in.tif", image, "TCYX")
    write(imgfilter, "one.tif", image[0, 0])
    return image


def test_objects_of_one_channel_are_measured_in_all(imgfilter, cells):
    table = run(
        imgfilter,
        "channel index=1 + threshold lower=1 + particles + keep as=nuclei + use image=@input "
        "+ regions labels=@nuclei in.tif",
    )
    assert numbers_in(table, "Mean") == [50, 150, 250, 51, 151, 251]
    assert numbers_in(table, "Channel") == [1, 2, 3, 1, 2, 3]
    assert numbers_in(table, "Frame") == [1, 1, 1, 2, 2, 2]
    assert table.splitlines()[0].endswith(",Channel,Plane,Frame")


def test_a_chain_saves_images_and_tables_as_it_goes(imgfilter, cells):
    words = (
        "measure + save to=all.csv + use image=@input:3 + save to={name}-third.tif "
        "+ z-project method=max + measure + save to=top.csv + save to=top.tif "
        "in.tif --report r.json"
    )
    assert run(imgfilter, words) == ""
    assert (read(imgfilter, "in-third.tif") == cells[:, 2]).all()
    assert (read(imgfilter, "top.tif") == cells[:, 2].max(0)).all()
    assert numbers_in((imgfilter.folder / "all.csv").read_text(), "Max") == BRIGHTNESSES
    assert numbers_in((imgfilter.folder / "top.csv").read_text(), "Max") == [251]
    report = json.loads((imgfilter.folder / "r.json").read_text())
    assert report["outputs"] == ["in-third.tif", "top.tif", "all.csv", "top.csv"]
    assert [step["filter"] for step in report["steps"]][:3] == ["measure", "save", "use"]
    assert imgfilter.json("bench", *words.split()[:-2], "--repeats", 1)["repeats"] == 1


def test_a_kept_mask_selects_frame_by_frame(imgfilter, cells):
    start = "channel index=1 + threshold lower=1 + keep as=m + use image=@input + select roi=@m"
    assert numbers_in(run(imgfilter, f"{start} + measure in.tif"), "Min") == BRIGHTNESSES
    assert numbers_in(run(imgfilter, f"{start} invert=true + measure in.tif"), "Area") == [552] * 6
    run(
        imgfilter,
        f"{start} + math op=add value=9 + select roi=none + flip axis=vertical in.tif out.tif",
    )
    assert (read(imgfilter, "out.tif") == np.where(cells, cells + 9, 0)[:, :, ::-1]).all()
    assert "select roi=none" in imgfilter.refusal(
        "run", *f"{start} + crop in.tif o.tif".split(), status=2
    )


def test_a_kept_mask_acts_as_its_file_does(imgfilter, cells):
    mask = "gaussian sigma=2 + threshold lower=20"
    run(imgfilter, f"{mask} one.tif mask.tif")
    for last in ("crop", "median radius=3", "resize width=7"):
        run(imgfilter, f"{last} one.tif a.tif --roi mask.tif")
        run(
            imgfilter,
            f"{mask} + keep as=m + use image=@input + select roi=@m + {last} one.tif b.tif",
        )
        assert np.array_equal(read(imgfilter, "a.tif"), read(imgfilter, "b.tif"))


def test_the_roi_holds_again_after_use(imgfilter, cells):
    start = "crop + keep as=small + use image"
    assert numbers_in(
        run(imgfilter, f"{start}=@input + measure one.tif --roi 1,1,4,5"), "Area"
    ) == [20]
    outside = "select roi=1,1,4,5 invert=true + measure one.tif"
    assert numbers_in(run(imgfilter, outside), "Area") == [580]


def test_the_steps_are_listed_like_filters(imgfilter):
    listed = {entry["name"] for entry in imgfilter.json("list")["filters"]}
    assert {"keep", "use", "select", "save"} <= listed
    assert imgfilter.json("help", "select")["params"][1]["name"] == "invert"


REFUSALS = {
    "invert + use image=@input one.tif o.tif": (2, "throw away what invert makes"),
    "keep as=a + keep as=A one.tif o.tif": (2, "@A already names an image"),
    "keep as=input one.tif o.tif": (2, "@input already names an image"),
    "keep as=@a one.tif o.tif": (2, "write as=a"),
    "keep as=cells + use image=@cell one.tif o.tif": (3, "names are @input, @cells"),
    "use image=@input:4 in.tif o.tif": (2, "@input:4: that image has only 3 channels"),
    "use image=@input:0 in.tif o.tif": (2, "a channel is a number from 1"),
    "save to=t.csv + measure one.tif": (2, "no step before it makes a table"),
    "save to=x.gif one.tif": (2, "cannot tell the format"),
    "invert + save to={name}.tif one.tif": (2, "would replace an input"),
    "calculate op=add with=in.tif + save to=in.tif in.tif": (2, "would replace an input"),
    "save to=o.tif + invert one.tif ./o.tif": (2, "two outputs would go to the same place"),
    "measure + save to=t.csv one.tif t.csv": (2, "two outputs would go to the same place"),
    "use image={path/one} one.tif o.tif": (2, "write {path/OLD/NEW}"),
    "use image={path/two/three} one.tif o.tif": (3, "its name has no 'two'"),
    "use image={path/one/gone} one.tif o.tif": (3, "gone.tif"),
    "channel index=1 + calculate op=add with=@input in.tif o.tif": (2, "has 6 slices"),
    "channel index=1 + calculate op=max with=@input in.tif o.tif": (2, "as in @input:2"),
    "use image=@late + keep as=late one.tif o.tif": (3, "put this step after its keep"),
    "keep cells + invert one.tif o.tif": (2, "as in as=cells"),
    "invert + select @input + invert one.tif o.tif": (2, "as in roi=@input"),
    "save as=a.png one.tif": (2, "it has to="),
    "select roi=25,0,9,9 + invert one.tif o.tif": (2, "leaves the image"),
    "gaussian 2 one.tif o.tif": (2, "as in 'gaussian sigma=2'"),
    "gaussian sigma=1,5 one.tif o.tif": (2, "write a decimal point"),
    "gaussian sigma=1,2,1 one.tif o.tif": (2, "in the list twice"),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_slip_is_refused_and_nothing_is_written(imgfilter, cells, words):
    status, cause = REFUSALS[words]
    assert cause in imgfilter.refusal("run", *words.split(), status=status)
    assert sorted(path.name for path in imgfilter.folder.iterdir()) == ["in.tif", "one.tif"]


def test_a_name_is_only_ever_text_for_a_path(imgfilter, cells):
    write(imgfilter, "p/@{dir} + {radius}_a_a.tif", cells[0, 0])
    write(imgfilter, "p/@{dir} + {radius}_a_b.tif", cells[0, 1])
    steps = "use image={path/_a/_b} + min radius=0,0.25 + save to={dir}/{name}.out.tif"
    imgfilter("run", *steps.split(), "p/@{dir} + {radius}_a_a.tif")
    saved = read(imgfilter, "p/@{dir} + {radius}_a_a.out-radius0.25.tif")
    assert saved.max() == 150


def test_a_sweep_may_be_a_list(imgfilter, cells):
    table = run(
        imgfilter,
        "gaussian sigma=1,1.5,3 + measure + save to=s{sigma}.ome.tif one.tif - --format csv",
    )
    assert numbers_in(table, "sigma") == [1, 1.5, 3]
    run(imgfilter, "gaussian sigma=1.5 one.tif alone.tif")
    assert (read(imgfilter, "s1.5.ome.tif") == read(imgfilter, "alone.tif")).all()


def test_every_series_is_taken_in_turn(imgfilter):
    with tifffile.TiffWriter(imgfilter.folder / "wells.ome.tif", ome=True) as file:
        for value in (3, 7):
            file.write(np.full((4, 4 + value), value, np.uint8))
    run(imgfilter, "measure wells.ome.tif o.ome.tif --series all --table t.csv")
    table = (imgfilter.folder / "t.csv").read_text()
    assert (numbers_in(table, "Series"), numbers_in(table, "Mean")) == ([1, 2], [3, 7])
    assert read(imgfilter, "o-series2.ome.tif").shape == (4, 11)


CLEAN = "# two steps\ngaussian sigma=1\nmeasure + save to='my table.csv'\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        '\n\n\tgaussian\tsigma=1   # blur\n\n  \nmeasure\nsave "to=my table.csv"',
        "gaussian \\\r\n  sigma=1 +\nmeasure\n+ save\u00a0to=\u201cmy table.csv\u201d",
    ],
)
def test_a_chain_file_works_as_people_save_it(imgfilter, cells, text):
    tables = []
    for version in (CLEAN, text):
        (imgfilter.folder / "c.chain").write_bytes(version.encode())
        run(imgfilter, "--chain c.chain one.tif")
        tables.append((imgfilter.folder / "my table.csv").read_text())
        (imgfilter.folder / "my table.csv").unlink()
    assert tables[0] == tables[1]
    assert numbers_in(tables[0], "Max")[0] < 51


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"invert\r\n\r\ngausian", "c.chain: line 3: there is no filter 'gausian'"),
        (b"invert\ngaussian sigma=x", "c.chain: line 2: gaussian: sigma=x"),
        (b"invert\ngaussian 2", "c.chain: line 2: gaussian: '2' is not a parameter"),
        (b"invert\nsave to='a.tif", "c.chain: line 2: a quote is not closed"),
        (b"#\ninvert\nuse image=@input", "c.chain: line 3: use: it would throw away"),
        (b"invert\n\nwatershed", "one.tif: c.chain: line 3: watershed: it takes a mask"),
        (b"invert --strip", "options go on the command line"),
        (b"# nothing\n", "c.chain: it holds no steps"),
        ("invert".encode("utf-16"), "save it as UTF-8"),
        (b"#" * (1 << 21), "at most 1 MiB"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_an_error_in_a_chain_file_names_the_line(imgfilter, cells, text, cause):
    (imgfilter.folder / "c.chain").write_bytes(text)
    assert cause in imgfilter.refusal("run", "--chain", "c.chain", "one.tif", "o.tif", status=2)


def test_a_name_made_from_the_inputs_may_change_its_extension(imgfilter, cells):
    chain = "measure + save to={path/.tif/.csv} + save to={path/.tif/_copy.png}"
    run(imgfilter, f"{chain} one.tif")
    imgfilter("batch", *chain.split(), "one.tif", "-o", "out")
    for folder in (imgfilter.folder, imgfilter.folder / "out"):
        assert numbers_in((folder / "one.csv").read_text(), "Max") == [50]
        assert (folder / "one_copy.png").read_bytes().startswith(b"\x89PNG")
    line = imgfilter.refusal("run", "save", "to={path/.tif/.xlsx}", "one.tif", status=2)
    assert "cannot tell the format" in line


@pytest.mark.parametrize(
    ("stored", "peaks"), [({}, [255, 128, 85]), ({"min": 100, "max": 2100}, [128, 64, 43])]
)
def test_the_slices_of_a_stack_stay_comparable(imgfilter, stored, peaks):
    stack = np.full((3, 8, 8), 100, np.uint16)
    stack[:, 2, 2] = [1100, 600, 433]
    write(imgfilter, "in.tif", stack, "ZYX", **stored)
    assert numbers_in(run(imgfilter, "convert type=gray8 + measure in.tif"), "Max") == peaks


def test_each_channel_keeps_its_stored_range(imgfilter):
    ranges = (0.0, 1000.0, 0.0, 200.0)
    write(imgfilter, "in.tif", np.full((2, 4, 4), 100, np.uint16), "CYX", Ranges=ranges)
    run(imgfilter, "flip axis=vertical + save to=both.tif + channel index=2 in.tif second.tif")
    with tifffile.TiffFile(imgfilter.folder / "both.tif") as file:
        assert tuple(file.imagej_metadata["Ranges"]) == ranges
    assert imgfilter.json("info", "second.tif")["range_high"] == 200
    assert numbers_in(run(imgfilter, "convert type=gray8 + measure in.tif"), "Max") == [26, 127]


def test_a_table_on_a_terminal_has_no_control_characters(imgfilter, cells):
    name = "a\x1b]0;x\x07\u009b\n.tif"
    os.rename(imgfilter.folder / "one.tif", imgfilter.folder / name)
    ours, theirs = pty.openpty()
    imgfilter("run", "measure", name, stdout=theirs)
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert r"a\x1b]0;x\x07\xc2\x9b\x0a.tif" in shown
    assert name in imgfilter("run", "measure", name).stdout
