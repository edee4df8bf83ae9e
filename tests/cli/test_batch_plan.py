"""Which files a batch takes, where their outputs go, and what it refuses to start."""

import os
import shutil

import pytest
from batches import files_in, inputs_with, mishap, save_named, save_numbered
from csv_tables import read_table


def plan(imgfilter, *words, **options):
    lines = imgfilter("batch", "copy", "-o", "out", "--dry-run", *words, **options).stdout
    return [tuple(line.split(" -> ")) for line in lines.splitlines()]


def outputs(imgfilter, *words, **options):
    return [output for _, output in plan(imgfilter, *words, **options)]


def test_folders_are_searched_for_images(imgfilter, tmp_path):
    wanted = ["B.JPG", "a.png", "c.Tiff", "d.jpeg"]
    unwanted = [".hidden.png", "._a.png", ".cache/x.png", "notes.txt", "t.csv", "png"]
    save_named(tmp_path / "in", *wanted, *unwanted, "sub.png/deep/e.tif")
    os.mkfifo(tmp_path / "in/pipe.png")
    assert plan(imgfilter, "in") == [(f"in/{name}", f"out/{name}") for name in wanted]
    assert outputs(imgfilter, "in/", "-r")[4:] == ["out/sub.png/deep/e.tif"]
    assert not (tmp_path / "out").exists()


def test_include_chooses_among_the_names_in_folders(imgfilter, tmp_path):
    save_named(tmp_path, "in/a_dapi.tif", "in/a_gfp.tif", "in/p/b_dapi.tif", "in/c.png", "d.png")
    (tmp_path / "in/raw.czi").touch()
    (tmp_path / "in/notes_dapi.txt").touch()
    words = ("in", "-r", "d.png", "--include", "*_dapi.*")
    assert outputs(imgfilter, *words) == ["out/a_dapi.tif", "out/p/b_dapi.tif", "out/d.png"]
    assert "out/c.png" in outputs(imgfilter, *words, "--include=[c-d].png")
    assert imgfilter("batch", "copy", *words, "-o", "out").stderr == ""


def test_the_output_folder_is_passed_over(imgfilter, tmp_path):
    save_named(tmp_path, "a.png", "sub/b.png")
    for _ in range(2):
        imgfilter("batch", "copy", ".", "-r", "-o", "out")
        assert set(files_in(tmp_path / "out")) == {"a.png", "sub/b.png"}


def test_links_are_followed_and_loops_end(imgfilter, tmp_path):
    save_named(tmp_path, "in/real/a.png", "elsewhere/b.png", "beside.png")
    links = {
        "in/alias": "real",
        "in/far": "../elsewhere",
        "in/up": "..",
        "in/real/back": "..",
        "in/self": "self",
        "in/c.png": "real/a.png",
        "elsewhere/home": "../in",
    }
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    assert outputs(imgfilter, "in", "-r") == ["out/c.png", "out/far/b.png", "out/real/a.png"]


def test_outputs_mirror_folders_and_lists_but_not_single_files(imgfilter, tmp_path):
    save_named(tmp_path, "data/p1/a.png", "data/p2/a.png", "data/p2/b.png")
    mirrored = ["out/p1/a.png", "out/p2/a.png", "out/p2/b.png"]
    assert outputs(imgfilter, "data/p1", "./data//p2/") == mirrored
    listed = "data/p1/a.png\ndata/p2/a.png\ndata/p2/b.png\n"
    assert outputs(imgfilter, "--files-from=-", input=listed) == mirrored
    assert (
        outputs(imgfilter, "--files-from=-", input="data\ndata/p1\ndata/p2\n" + listed) == mirrored
    )
    assert outputs(imgfilter, "data/p2/b.png", "data/p1/a.png") == ["out/b.png", "out/a.png"]


def test_no_listed_path_leads_out_of_the_output_folder(imgfilter, tmp_path):
    save_named(tmp_path, "a.png", "work/in/b.png", "c.png", "other/d.png")
    before = files_in(tmp_path)
    listed = f"../a.png\nin/b.png\nin/../../c.png\n{tmp_path}/other/d.png\n"
    imgfilter("batch", "invert", "--files-from=-", "-o", "out", input=listed, cwd=tmp_path / "work")
    made = {"a.png", "in/b.png", "c.png", f"{tmp_path}/other/d.png"[1:]}
    assert set(files_in(tmp_path / "work/out")) == made
    shutil.rmtree(tmp_path / "work/out")
    assert files_in(tmp_path) == before


def test_format_sets_the_extension(imgfilter, tmp_path):
    save_named(tmp_path, "a.v1.JPG", "b", "c.d")
    made = outputs(imgfilter, "a.v1.JPG", "b", "c.d", "--format=tiff")
    assert made == ["out/a.v1.tif", "out/b.tif", "out/c.d.tif"]


def test_a_file_given_twice_is_done_once(imgfilter, tmp_path):
    save_named(tmp_path / "in", "a.png", "b.png")
    assert outputs(imgfilter, "in/b.png", "in", "in") == ["out/b.png", "out/a.png"]


@pytest.mark.parametrize(
    "saved",
    [
        b"in/a b.png\nin/\xc2\xb5.png",
        b"\xef\xbb\xbfin/a b.png\r\nin/\xc2\xb5.png\r\n",
        b"\n\nin/a b.png\r \r\t\rin/\xc2\xb5.png\r",
        b'"in/a b.png"\n  in/\xc2\xb5.png \t\n',
    ],
)
def test_lists_as_people_save_them(imgfilter, tmp_path, saved):
    save_named(tmp_path / "in", "a b.png", "µ.png")
    (tmp_path / "list.txt").write_bytes(saved)
    right = [("in/a b.png", "out/a b.png"), ("in/µ.png", "out/µ.png")]
    assert plan(imgfilter, "--files-from", "list.txt") == right


def test_listed_names_may_hold_anything(imgfilter, tmp_path):
    names = [" padded.png ", '"quoted.png"', "two\nlines.png"]
    save_named(tmp_path, *names)
    imgfilter("batch", "copy", "--files-from=-", "-0", "-o", "nul", input="\0".join(names))
    assert set(files_in(tmp_path / "nul")) == set(names)
    imgfilter("batch", "copy", "--files-from=-", "-o", "lines", input="\n".join(names[:2]))
    assert set(files_in(tmp_path / "lines")) == set(names[:2])


def test_a_title_in_a_list_fails_alone_and_moves_no_output(imgfilter, tmp_path):
    save_named(tmp_path, "in/a.png")
    words = ("batch", "copy", "--files-from=-", "-o", "out")
    assert "File: cannot read" in imgfilter(*words, input="File\nin/a.png\n", status=1).stderr
    assert list(files_in(tmp_path / "out")) == ["a.png"]


def test_awkward_names(imgfilter, tmp_path, shared):
    shutil.copytree(shared / "formats/names", tmp_path / "in")
    names = sorted(os.listdir(tmp_path / "in"))
    words = ("batch", "invert", "+", "measure", "-o", "../out", "--table", "../t.csv")
    imgfilter(*words, "--", *names, cwd=tmp_path / "in")
    made = files_in(tmp_path / "out")
    assert sorted(made) == names
    assert made["really-jpeg.png"].startswith(b"\xff\xd8")
    listed = {row["File"] for row in read_table(tmp_path / "t.csv")}
    assert listed == {"./" + name if name.startswith("-") else name for name in names}


def test_every_broken_file_fails_alone(imgfilter, tmp_path, shared):
    good = save_numbered(tmp_path / "in", 3)
    rows = (line.split("\t") for line in (shared / "formats/expected.tsv").read_text().splitlines())
    broken = [str(shared / "formats" / row[0]) for row in rows if row[1] == "refuse"]
    words = ("batch", "measure", *broken, "in", "--table", "t.csv", "--report", "r.json")
    imgfilter(*words, status=1)
    assert inputs_with("failed", tmp_path / "r.json") == broken
    assert inputs_with("ok", tmp_path / "r.json") == good


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("copy -o out", 2, "name files or folders, or give --files-from"),
        ("copy in", 2, "give -o for the images, --table for the table, or both"),
        ("copy in -o out -0", 2, "-0 goes with --files-from"),
        ("copy in -o -", 2, "cannot be standard output"),
        ("copy - -o out", 2, "cannot read an image from standard input"),
        ("copy in --table t.csv", 2, "t.csv: no step makes a table"),
        ("copy in -o out --format csv", 2, "--format csv: no step makes a table"),
        ("measure in --table - --resume", 2, "--resume needs -o"),
        ("copy in -o out --format png", 2, "in/a.jpg and in/a.png would both be written to out/a"),
        ("copy in -o out --format png --shard 0/9", 2, "would both be written"),
        ("copy in/a.png nested/in/a.png -o out", 2, "would both be written to out/a.png"),
        ("copy in -o in", 2, "in/a.jpg: the output would replace the input in/a.jpg"),
        ("copy in -o alias", 2, "alias/a.jpg: the output would replace the input in/a.jpg"),
        ("copy in/a.png -o nested/in --roi nested/in/a.png", 2, "would replace the input"),
        ("measure list --table ./list", 2, "would replace the input"),
        ("measure --files-from list --table list", 2, "would replace the input list"),
        ("measure in --table t --report ./t", 2, "two outputs would go to the same place"),
        (
            "measure in/a.png -o out --format csv --table out/a.csv",
            2,
            "two outputs would go to the same place",
        ),
        ("copy in -o out --include in/*", 2, "a file's name, which has no /"),
        ("copy in -o out --include *.tif", 3, "TIFF files that match --include"),
        ("copy typo -o out", 3, "typo: cannot read: No such file"),
        ("copy nested -o out", 3, "nested: the folder has no PNG, JPEG or TIFF files; -r looks"),
        ("copy --files-from typo -o out", 3, "typo: cannot read the list: No such file"),
        ("copy --files-from in -o out", 3, "in: cannot read the list: Is a directory"),
        ("copy --files-from /dev/null -o out", 3, "/dev/null: the list has no names"),
        ("copy --files-from utf-16 -o out", 3, "save a UTF-16 list as UTF-8"),
        ("copy --files-from long -o out", 3, "long: a name is longer than a path can be"),
        ("copy in -o out --roi typo.png", 3, "typo.png: cannot read: No such file"),
        ("MISHAP with=typo.png in -o out", 3, "typo.png: cannot read: No such file"),
        ("copy in -o list", 4, "list: cannot make the folder: Not a directory"),
        ("copy in -o new/../in --overwrite", 4, "new/../in: the folder before .. does not exist"),
        ("measure in --table typo/t.csv", 4, "typo/t.csv: cannot write: its folder does not exist"),
        ("measure in --table t.csv --report in", 4, "in: cannot write: Is a directory"),
    ],
)
def test_refusals_come_before_any_work(imgfilter, tmp_path, words, status, message):
    save_named(tmp_path, "in/a.png", "in/a.jpg", "nested/in/a.png")
    (tmp_path / "alias").symlink_to("in")
    (tmp_path / "list").write_text("in/a.png\n")
    (tmp_path / "utf-16").write_text("in/a.png\n", encoding="utf-16")
    (tmp_path / "long").write_text("x" * 10000)
    before = (files_in(tmp_path), set(tmp_path.rglob("*")))
    words = [mishap(imgfilter) if word == "MISHAP" else word for word in words.split()]
    assert message in imgfilter.refusal("batch", *words, status=status)
    assert (files_in(tmp_path), set(tmp_path.rglob("*"))) == before


@pytest.mark.parametrize("shards", [1, 3, 9])
def test_shards_are_contiguous_parts_of_the_sorted_inputs(imgfilter, tmp_path, shards):
    names = ["é.png", "b.png", "a/z.png", "a.png", "B.png", "10.png", "9.png"]
    save_named(tmp_path, *names)
    parts = []
    for shard in range(shards):
        imgfilter("batch", "measure", *names, "--shard", f"{shard}/{shards}", "--table", "t.csv")
        assert (tmp_path / "t.csv").read_text().startswith("File,Slice,N,")
        parts.append([row["File"] for row in read_table(tmp_path / "t.csv")])
    assert sum(parts, []) == sorted(names, key=os.fsencode)
    assert max(map(len, parts)) - min(map(len, parts)) <= 1
