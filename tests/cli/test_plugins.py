"""Finding and loading plugins."""

import os
import re
import shutil

import numpy as np
import pytest
import tifffile
from pictures import load, save_noise


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "more").mkdir()
    return tmp_path / "more"


def plugins_of(listing, name):
    return [entry for entry in listing["filters"] if entry["name"] == name]


def test_bad_files_are_named_and_do_not_stop_the_others(imgfilter, folder):
    for name in ("future_abi", "not_a_plugin", "without_nvcc"):
        shutil.copy(imgfilter.test_plugin(name), folder)
    (folder / "text.so").write_text("hello")
    (folder / "cut.so").write_bytes(imgfilter.test_plugin("without_nvcc").read_bytes()[:5000])
    (folder / "notes.txt").write_text("not looked at")

    done = imgfilter("list", "--plugin-path", folder)
    assert [line.split("/")[-1] for line in done.stderr.splitlines()] == [
        "cut.so: cannot load the plugin: the file is cut short",
        "future_abi.so: cannot load the plugin: it needs plugin ABI 3, and this imgfilter has 2; "
        "update imgfilter",
        "not_a_plugin.so: cannot load the plugin: it is not an imgfilter plugin: "
        "it has no IMF_PLUGIN",
        "text.so: cannot load the plugin: it is not a shared object",
    ]
    assert "  negate " in done.stdout
    assert "  invert " in done.stdout
    assert len(imgfilter.json("list", "--plugin-path", folder)["rejected"]) == 4
    assert "needs plugin ABI 3" in imgfilter.refusal("help", "more/future_abi.so", status=5)


MISDECLARED = {
    "no-filters": "it has no filters",
    "filter-name": "'3d blur' cannot name a filter: a name is a letter, then letters, digits",
    "param-name": "filter amplify: '' cannot name a parameter",
    "kind": "filter amplify: parameter gain: its kind is unknown",
    "field": "parameter gain: its field cannot hold a value of kind text",
    "choices": "parameter gain: it has no choices",
    "default": "parameter gain: its initial value must be a number from 1 to 2",
    "twice": "parameter gain: it is declared twice",
    "column": "filter amplify: column 1 has no name",
}


@pytest.mark.parametrize("fault", MISDECLARED)
def test_a_wrong_declaration_is_refused_on_loading(imgfilter, fault):
    plugin = imgfilter.test_plugin("misdeclared")
    line = imgfilter.refusal("help", plugin, status=5, env={"MISDECLARE": fault})
    assert line.startswith(f"imgfilter: {plugin}: cannot load the plugin: ")
    assert MISDECLARED[fault] in line


def test_a_number_without_a_range_must_still_fit_its_field(imgfilter):
    words = ("run", imgfilter.test_plugin("misdeclared"), "offset=1e39", "in.png", "out.png")
    assert imgfilter.refusal(*words, status=2).endswith("it must be a number; that is too large")


MISUSES = {
    "unknown-layout": "its setup() planned a value that the ABI does not have",
    "two-colors": "its setup() planned an output that is not u8, u16 or f32, in 1 or 3 colours",
    "no-width": "its setup() planned an empty output",
    "more-slices": "its setup() planned another number of slices, without whole_stack",
    "idle-split": "its setup() planned to split, without several new channels for each",
    "dense-split": "its setup() planned to split, with whole_stack, volumes, a layout or alpha",
    "changed-after-all": "its setup() planned an unchanged output that differs from the input",
    "deep-mask": "its setup() planned a mask that is not gray8",
    "no-run": "its setup() planned an output, and the filter has no run()",
    "early-alloc": "imf_alloc may be called only from run()",
    "empty-alloc": "imf_alloc: the buffer is empty or of no type: 0 x 1 x 1",
    "absent-buffer": "imf_fill: the buffer has no data: this job does not have it",
    "empty-view": "imf_fill: the buffer is empty or of no type: 0 x 1 x 1",
    "upside-down-view": "imf_fill: the buffer's pitch or stride is negative",
    "unaligned-view": "imf_fill: the buffer is not aligned for u16",
    "unlike-copy": "imf_copy: the buffers differ: 30 x 20 x 1 of u8 into 1 x 1 x 1 of u8",
    "foreign-fetch": "imf_fetch: the image is not one of this job's",
    "missing-slice": "imf_fetch: there is no slice 7 among 2",
    "undeclared-needs": "imf_fetch_needed: it is for a whole_stack filter's run(), with needs()",
    "undeclared-rows": "imf_add_rows: the filter declares no columns",
    "long-note": "imf_note: a slice has at most 16 notes, with keys of at most 39 bytes",
    "empty-palette": "imf_set_palette: a palette has 1 to 256 colours",
    "silent-failure": "it failed without saying why",
    "false-cancel": "it failed without saying why",
}


@pytest.fixture
def misuse(imgfilter):
    """The line for a step of the plugin that misuses the host, after one that does not."""

    def refusal(name, status):
        tifffile.imwrite(imgfilter.folder / "in.tif", np.zeros((2, 20, 30), np.uint8), imagej=True)
        step = f"{imgfilter.test_plugin('misuses')}:{name}"
        line = imgfilter.refusal("run", "invert", "+", step, "in.tif", "out.tif", status=status)
        assert os.listdir(imgfilter.folder) == ["in.tif"]
        return line

    return refusal


@pytest.mark.parametrize("name", MISUSES)
def test_a_wrong_plan_or_call_names_the_file_the_filter_and_the_cause(misuse, name):
    assert misuse(name, 5) == f"imgfilter: in.tif: {name}: {MISUSES[name]}"


def test_a_request_for_more_memory_than_there_can_be_is_refused(misuse):
    assert misuse("endless-memory", 6).endswith("no machine has that much")


def test_a_crash_is_not_blamed_on_the_step_that_made_a_fetched_slice(misuse):
    cause = "the filter crashed: an integer division by zero"
    assert misuse("crash-after-fetch", 5) == f"imgfilter: crash-after-fetch: {cause}"


def test_the_earlier_on_the_path_wins_and_list_shows_it(imgfilter, tmp_path):
    places = [
        tmp_path / name for name in ("option", "variable", ".home/.local/lib/imgfilter/plugins")
    ]
    for place in places:
        place.mkdir(parents=True)
        shutil.copy(imgfilter.test_plugin("second_invert"), place)

    words, env = (
        ["list", "--plugin-path", places[0]],
        {"IMGFILTER_PLUGIN_PATH": f"missing:{places[1]}"},
    )
    winner, *hidden = plugins_of(imgfilter.json(*words, env=env), "invert")
    paths = [str(place / "second_invert.so") for place in places]
    assert (winner["plugin"], winner["hidden_by"]) == (paths[0], None)
    assert [entry["plugin"] for entry in hidden[:2]] == paths[1:]
    assert [entry["hidden_by"] for entry in hidden] == [paths[0]] * 3
    assert f"hidden by {paths[0]}" in imgfilter(*words, env=env).stdout


def test_the_current_folder_is_never_searched(imgfilter, tmp_path):
    shutil.copy(imgfilter.test_plugin("without_nvcc"), tmp_path)
    assert not plugins_of(imgfilter.json("list", env={"IMGFILTER_PLUGIN_PATH": ":"}), "negate")

    picture = save_noise(tmp_path / "in.png")
    imgfilter("run", "without_nvcc.so", "in.png", "out.png")
    assert (load(tmp_path / "out.png") == 255 - picture).all()


def test_a_plugin_of_several_filters_needs_a_name(imgfilter):
    probes = imgfilter.test_plugin("probes/probes")
    cure = f"; write {probes}:NAME with one of churn, ramp, tell-range, last-slice, look-up"
    assert "has several filters" + cure in imgfilter.refusal("help", probes, status=2)
    assert "no such filter" + cure in imgfilter.refusal("help", f"{probes}:x", status=2)


def test_every_shipped_filter_is_documented_and_carries_its_code(imgfilter):
    for entry in imgfilter.json("list")["filters"]:
        manual = imgfilter.json("help", entry["name"])
        assert manual["summary"]
        assert all(item["help"] for item in manual["params"] + manual["columns"]), entry["name"]
        assert f"imgfilter run {entry['name']}" in imgfilter("help", entry["name"]).stdout

    found = imgfilter.json("doctor", env={"CUDA_VISIBLE_DEVICES": ""})
    wanted = {"cpu", "source", "ptx"} if found["cuda_runtime"] else {"cpu", "source"}
    for plugin in found["plugins"]:
        kinds = {module.split(":")[0] for module in plugin["modules"]}
        assert kinds >= wanted or plugin["plugin"].endswith("/copy.so")


def test_doctor_takes_filters_and_paths_and_shows_each_plugin_once(imgfilter):
    found = imgfilter.json("doctor", "gamma", imgfilter.test_plugin("misuses"), "math", "copy")
    names = [os.path.basename(entry["plugin"]) for entry in found["plugins"]]
    assert names == ["point.so", "misuses.so", "copy.so"]


def objects_loaded_by(imgfilter, *words):
    log = imgfilter(*words, env={"LD_DEBUG": "files"}).stderr
    return {os.path.basename(path) for path in re.findall(r"calling init: (\S+)", log)}


def test_a_run_loads_only_the_plugins_it_names_and_libzip_only_for_a_set(imgfilter, tmp_path):
    save_noise(tmp_path / "in.png", (20, 30))
    shipped = {os.path.basename(entry["plugin"]) for entry in imgfilter.json("list")["filters"]}
    for output, needs_zip in ("out.png", False), ("out.zip", True):
        loaded = objects_loaded_by(imgfilter, "run", "Gaussian", "+", "threshold", "in.png", output)
        assert loaded & shipped == {"linear.so", "intensity.so"}
        assert any(name.startswith("libzip") for name in loaded) == needs_zip


def test_a_stale_index_loses_no_filter(imgfilter, tmp_path):
    folder = tmp_path / "lib" / "imgfilter" / "plugins"
    folder.mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    for name in "copy.so", "invert.so":
        shutil.copy(imgfilter.build / "plugins" / name, folder)
    (folder / "index").write_text("copy.so invert\n\ngone.so copy\ninvert.so old-name\n")
    imgfilter.path = shutil.copy(imgfilter.path, tmp_path / "bin")

    picture = save_noise(tmp_path / "in.png")
    imgfilter("run", "invert", "+", "copy", "in.png", "out.png")
    assert (load(tmp_path / "out.png") == 255 - picture).all()
    assert "no filter 'old-name'" in imgfilter.refusal(
        "run", "old-name", "in.png", "x.png", status=2
    )
    assert "zip module cannot be loaded" in imgfilter.refusal(
        "run", "copy", "in.png", "out.zip", status=5
    )
