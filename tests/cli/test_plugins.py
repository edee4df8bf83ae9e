"""Finding and loading plugins."""

import shutil

import pytest
from pictures import load, save_noise


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "more").mkdir()
    return tmp_path / "more"


def plugins_of(listing, name):
    return [entry for entry in listing["filters"] if entry["name"] == name]


def test_bad_files_are_named_and_do_not_stop_the_others(imgfilter, folder):
    for name in ("future_abi", "not_a_plugin", "bad_default", "without_nvcc"):
        shutil.copy(imgfilter.test_plugin(name), folder)
    (folder / "text.so").write_text("hello")
    (folder / "cut.so").write_bytes(imgfilter.test_plugin("without_nvcc").read_bytes()[:5000])
    (folder / "notes.txt").write_text("not looked at")

    done = imgfilter("list", "--plugin-path", folder)
    assert [line.split("/")[-1] for line in done.stderr.splitlines()] == [
        "bad_default.so: cannot load the plugin: filter amplify: parameter gain: "
        "its initial value must be a number from 1 to 2",
        "cut.so: cannot load the plugin: the file is cut short",
        "future_abi.so: cannot load the plugin: it needs plugin ABI 2, and this imgfilter has 1; "
        "update imgfilter",
        "not_a_plugin.so: cannot load the plugin: it is not an imgfilter plugin: "
        "it has no IMF_PLUGIN",
        "text.so: cannot load the plugin: it is not a shared object",
    ]
    assert "  negate " in done.stdout
    assert "  invert " in done.stdout
    assert len(imgfilter.json("list", "--plugin-path", folder)["rejected"]) == 5
    assert "needs plugin ABI 2" in imgfilter.refusal("help", "more/future_abi.so", status=5)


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
    line = imgfilter.refusal("help", imgfilter.test_plugin("probes/probes"), status=2)
    assert line.endswith("probes.so:NAME: ramp, tell-range, last-slice")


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
