"""Fails the allocations of each command in turn, those of the libraries too.

Under AddressSanitizer this also finds what a failure leaks.
"""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from pictures import save_noise
from PIL import Image, ImageCms
from planes import save_pages

# Every allocation of these is failed.
IN_FULL = {
    "png": "run kmeans k=2..3 restarts=2 rgb.png out.png --table out.csv --report out.json",
    "jpeg": "run gaussian + resize width=9 rgb.jpg out.jpg",
    "tiff": "run median + z-project method=median stack.tif out.tif --compression small",
    "objects": "run threshold + watershed + particles redirect=gray.png gray.png o.tif "
    "--roi gray.png",
    "palette": "run copy palette.tif out.png",
}

# Of these, only the first allocation that is reached by the same calls.
BY_CALLER = {
    "list": "list --json --plugin-path broken",
    "help": "help gamma",
    "info": "info stack.tif rgb.jpg",
    "doctor": "doctor gamma faults.so",
    "new": "new made/here",
    "check": "check faults.so:picky",
    "bench": "bench crop x=0..1 + measure stack.tif --repeats=1 --json",
    "batch": "batch channel index=1..2 + measure rgb.png rgb.jpg -o out "
    "--table t.csv --report out.json",
    "resumed batch": "batch invert in --files-from names.txt -r -o done --resume --shard 0/1",
    "saving batch": "batch convert type=gray8 + save to={name}-gray.tif + threshold rgb.jpg -o out "
    "--roi {dir}/gray.png",
    "long table": "batch particles dots.png --table t.csv",
    "threads": "run gaussian + invert stack.tif out.tif --threads=2",
    "linear": "run unsharp + gaussian sigma=9 + smooth + convolve kernel=1,2,1/2,4,2/1,2,1 "
    "alpha.png out.png --roi gray.png",
    "rank": "run mean + max + variance + median radius=8 + remove-outliers gray.png out.png",
    "background": "run subtract-background radius=12 + kmeans k=2 distance-weight=1 "
    "restarts=1 output=boundaries space=lab rgb.png out.png",
    "binary": "run threshold + open + fill-holes + particles show=overlay + channel index=1 + "
    "threshold + distance-map gray.png out.tif --table out.csv",
    "point": "run calculate op=add with=rgb.jpg + gamma + enhance-contrast equalize=true + "
    "convert type=gray32 + enhance-contrast normalize=true + measure rgb.png out.csv --roi 1,1,9,9",
    "geometry": "run flip + rotate + resize width=30 height=4 + z-project method=std "
    "stack.tif out.tif",
    "centers": "run kmeans centers=centers.csv output=labels rgb.png out.png",
    "turned": "run copy turned.jpg out.png",
    "keyed": "run copy keyed.png out.tif --compression fast",
    "ome set": "run copy second.ome.tif out.ome.tif -q",
    "ycbcr": "run copy ycbcr.tif out.png",
    "jpeg in tiff": "run copy jpeg.tif out.png",
}

REPEATS = dict.fromkeys(IN_FULL, 1_000_000) | dict.fromkeys(BY_CALLER, 1)
TAKES_DEVICE = ("run", "batch", "bench", "check")


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    """Of the failures so far. The tests share it, so that none repeats another's."""
    path = tmp_path_factory.mktemp("failures") / "record"
    path.touch()
    return path


@pytest.fixture
def words(name):
    command, *rest = (IN_FULL | BY_CALLER)[name].split()
    return [command, *["--threads=1", "--device=cpu"] * (command in TAKES_DEVICE), *rest]


def save_unusual_kinds(rgb, folder):
    exif = Image.Exif()
    exif[274] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    rgb.save(folder / "turned.jpg", progressive=True, exif=exif, icc_profile=profile)
    rgb.save(folder / "keyed.png", transparency=(1, 2, 3), exif=exif, icc_profile=profile)
    rgb.convert("P").save(folder / "palette.tif")
    rgb.convert("YCbCr").save(folder / "ycbcr.tif", compression="tiff_lzw")
    rgb.save(folder / "jpeg.tif", compression="jpeg")


def save_ome_set(stack, folder):
    data = '<TiffData FirstT="{}" PlaneCount="3"><UUID FileName="{}.ome.tif">id{}</UUID></TiffData>'
    pixels = f'<Pixels SizeZ="3" SizeT="2" PhysicalSizeX="2" PhysicalSizeXUnit="ly">{data * 2}'
    image = f'<Image Name="a">{pixels.format(0, "first", 0, 1, "second", 1)}</Pixels></Image>'
    save_pages(folder / "first.ome.tif", stack, f"<OME>{image}</OME>")
    pointer = '<OME><BinaryOnly MetadataFile="first.ome.tif"/></OME>'
    save_pages(folder / "second.ome.tif", stack, pointer)


@pytest.fixture
def inputs(imgfilter, tmp_path):
    """The content of each, by its path."""
    save_noise(tmp_path / "gray.png")
    save_noise(tmp_path / "alpha.png", (20, 30, 4))
    Image.fromarray(save_noise(tmp_path / "rgb.png", (20, 30, 3))).save(tmp_path / "rgb.jpg")
    save_unusual_kinds(Image.open(tmp_path / "rgb.png"), tmp_path)
    Image.fromarray(np.tile(np.uint8([[255, 0], [0, 0]]), (25, 25))).save(tmp_path / "dots.png")
    stack = np.arange(3 * 8 * 9, dtype=np.uint16).reshape(3, 8, 9)
    tifffile.imwrite(tmp_path / "stack.tif", stack, imagej=True, compression="zlib")
    save_ome_set(stack, tmp_path)
    for folder in ("broken", "in/deep"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "broken/text.so").write_text("no plugin")
    shutil.copy(imgfilter.test_plugin("check/faults"), tmp_path)
    shutil.copy(tmp_path / "gray.png", tmp_path / "in/deep")
    (tmp_path / "names.txt").write_text("rgb.png\n")
    imgfilter("run", "kmeans", "k=2", "restarts=1", "rgb.png", "centers.csv")
    imgfilter("batch", "invert", "--files-from", "names.txt", "-o", "done")
    return files_in(tmp_path)


@pytest.fixture
def few_plugins(imgfilter, tmp_path_factory, inputs, words):
    """Moves the program beside only the plugins it needs, since each takes time to load."""
    prefix = tmp_path_factory.mktemp("prefix")
    (prefix / "bin").mkdir()
    (prefix / "lib/imgfilter/plugins").mkdir(parents=True)
    for entry in imgfilter.json("list")["filters"]:
        if entry["name"] in words and entry["plugin"] != "built-in":
            shutil.copy(entry["plugin"], prefix / "lib/imgfilter/plugins")
    imgfilter.path = shutil.copy(imgfilter.path, prefix / "bin")


def files_in(folder):
    paths = (os.path.join(above, name) for above, _, names in os.walk(folder) for name in names)
    return {path: Path(path).read_bytes() for path in paths}


def take_outputs(folder, inputs):
    """Puts the folder back as it was. Records and reports hold times, and are not returned."""
    made = {path: data for path, data in files_in(folder).items() if inputs.get(path) != data}
    # A batch's log of outputs stays, since it vouches for the times of those that were rewritten.
    made = {path: data for path, data in made.items() if not path.endswith(".outputs")}
    for path in made:
        if path in inputs:
            Path(path).write_bytes(inputs[path])
        else:
            os.unlink(path)
    return {path: data for path, data in made.items() if not path.endswith((".json", ".resume"))}


def drop_short_tables(made, right):
    """The table of a batch lacks the rows of the file that failed."""
    for path in [path for path in made if path.endswith(".csv")]:
        assert set(made.pop(path).splitlines()) < set(right[path].splitlines())


def without_figures(printed):
    """Those of `bench` are times, and `check` makes up for lack of memory with a smaller image."""
    return re.sub(r'_ms": [\d.e-]+|; \d+ of them on smaller images', "", printed)


@pytest.mark.usefixtures("few_plugins")
@pytest.mark.parametrize("name", REPEATS)
def test_a_failed_allocation_is_a_clear_error(imgfilter, inputs, record, words, name):
    if name == "threads" and imgfilter.is_sanitized():
        pytest.skip("the sanitizer's own start of a thread does not survive a failure")
    if name == "check" and imgfilter.is_sanitized():
        pytest.skip("it takes minutes under a sanitizer")
    if name == "doctor" and imgfilter.json("doctor")["cuda_driver"]:
        pytest.skip("it would fail the allocations of NVIDIA's driver")
    printed = without_figures(imgfilter(*words).stdout)
    right = take_outputs(imgfilter.folder, inputs)

    env = {"FAILURE_RECORD": str(record), "FAILURE_REPEATS": str(REPEATS[name])}
    env["LD_PRELOAD"] = str(imgfilter.test_plugin("failing_malloc"))
    env["ASAN_OPTIONS"] = "verify_asan_link_order=0:exitcode=99"
    failures = 0
    while True:
        done = imgfilter(*words, status=None, env=env, timeout=60)
        made = take_outputs(imgfilter.folder, inputs)
        context = f"failure {failures}: {done.stderr}"
        if done.returncode == 0:
            assert (made, without_figures(done.stdout)) == (right, printed), context
        else:
            assert "memory" in done.stderr, context
            if words[0] == "batch" and done.returncode == 1:
                drop_short_tables(made, right)
            else:
                assert done.returncode == 6, context
            assert made.items() <= right.items(), context
        if not record.read_bytes()[0]:
            break
        failures += 1
    assert failures > 0
