"""run and Chain: results, threads, processes and Ctrl-C."""

import logging
import multiprocessing
import pickle
import re
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import (
    NUCLEI,
    ROOT,
    assert_same,
    assert_same_table,
    command,
    noise,
    python,
    read_csv,
)

import imgfilter


def test_image_and_table_are_the_commands():
    dapi = imgfilter.read(NUCLEI)
    gfp = imgfilter.Image(noise(dapi.shape), pixel_size=dapi.pixel_size, unit=dapi.unit)
    imgfilter.write("gfp.tif", gfp)
    chain = "threshold + watershed + particles redirect=@gfp"
    command("run", *chain.replace("@gfp", "gfp.tif").split(), NUCLEI, "out.tif", "--table", "t.csv")
    expected = read_csv("t.csv")
    del expected["File"]

    for second in gfp, gfp.array, "gfp.tif", Path("gfp.tif"):
        result = imgfilter.run(chain, dapi, images={"gfp": second})
        assert_same(result.image, imgfilter.read("out.tif"))
        assert list(result.table) == list(expected)
        for name, cells in result.table.items():
            assert_same(cells, np.array(expected[name]).astype(cells.dtype))
    table = pd.DataFrame(result.table)
    assert len(table) > 10
    assert (table["N"].dtype, table["Area"].dtype) == ("int64", "float64")


def test_what_is_kept_and_saved_comes_back_and_makes_no_file(tmp_path):
    image = imgfilter.read(NUCLEI).array
    chain = """
        gaussian + keep as=blurred  # as in a chain file
        threshold + save to=mask.png
        particles + save to=objects.csv
        measure
    """
    result = imgfilter.run(chain, image)
    assert list(result.images) == ["blurred", "mask.png"]
    assert_same(result.images["blurred"], imgfilter.gaussian(image))
    _, objects = imgfilter.particles(result.images["mask.png"], return_table=True)
    assert_same_table(result.tables["objects.csv"], objects)
    assert result.table["Max"].tolist() == [len(objects["N"])]
    assert not list(tmp_path.iterdir())


def test_missing_image_says_why():
    image = noise((20, 20))
    with pytest.raises(ValueError, match="tables_only"):
        _ = imgfilter.run("save to=a.png + measure", image, tables_only=True).image
    with pytest.raises(ValueError, match="radius=1"):
        _ = imgfilter.run("keep as=a + median radius=1,2,3", image, device="CPU").image


def test_calling_a_sweep_is_refused():
    with pytest.raises(ValueError, match="imgfilter.run gives them all"):
        imgfilter.Chain("median radius=1,2,3")(noise((20, 20)))


def test_sweep_gives_an_image_for_each_value():
    image = noise((20, 20))
    result = imgfilter.run("median radius=1,2,3 + keep as=m + measure", image)
    assert_same(result.images["radius=2"], imgfilter.median(image, radius=2))
    assert_same(result.images["m radius=1"], imgfilter.median(image, radius=1))
    assert len(result.table["Mean"]) == 3
    with pytest.raises(ValueError, match="radius=1"):
        _ = result.image


def test_table_may_have_no_rows():
    table = imgfilter.run("particles", np.zeros((8, 8), bool)).table
    assert pd.DataFrame(table).shape == (0, len(table))
    assert "Area" in table


def test_tables_only_counts_more_objects_than_an_image_could_number():
    dots = np.zeros((600, 600), bool)
    dots[::2, ::2] = True
    result = imgfilter.run("particles", dots, tables_only=True)
    assert len(result.table["N"]) == 90_000
    with pytest.raises(ValueError, match="tables_only"):
        _ = result.image


def test_report_has_each_steps_findings():
    image = noise((20, 20), "uint8")
    result = imgfilter.run("threshold method=otsu", image, device="cpu")
    (step,) = result.report["steps"]
    assert step["device"] == "cpu"
    assert_same(result.image > 0, image >= step["results"][0]["lower"])


def test_wrong_chain_is_refused_when_it_is_made():
    with pytest.raises(ValueError, match="gaussain.*gaussian"):
        imgfilter.Chain("gaussain sigma=2")


def test_image_in_the_chains_place_is_refused():
    with pytest.raises(TypeError, match="a chain is text"):
        imgfilter.run(noise((8, 8)), "gaussian")


def test_image_that_is_not_given_is_named():
    with pytest.raises((OSError, ValueError), match="@gfp"):
        imgfilter.run("calculate op=add with=@gfp", noise((8, 8)))


def test_new_settings_reach_an_older_chain_and_lines_go_to_logging(caplog):
    chain = imgfilter.Chain("gaussian")
    imgfilter.configure(verbose=True, threads=1)
    with caplog.at_level(logging.INFO, "imgfilter"):
        chain(noise((8, 8)), device="cpu")
    imgfilter.configure()
    assert "gaussian" in caplog.text


def test_chain_and_result_can_be_pickled():
    chain, image = imgfilter.Chain("threshold + particles"), imgfilter.read(NUCLEI)
    assert pickle.loads(pickle.dumps(chain)) == chain
    result = imgfilter.run(chain, image)
    copy = pickle.loads(pickle.dumps(result))
    assert_same(copy.image, result.image)
    assert_same_table(copy.table, result.table)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("workers", ["threads", "fork", "spawn"])
def test_workers_share_a_chain(workers):
    chain = imgfilter.Chain("median radius=2 + gaussian")
    images = [noise((300, 300), seed=seed) for seed in range(12)]
    expected = [chain(image) for image in images]
    if workers == "threads":
        pool = ThreadPoolExecutor(4)
    else:
        pool = ProcessPoolExecutor(2, multiprocessing.get_context(workers))
    with pool:
        assert_same(list(pool.map(chain, images)), expected)


# The chain would take hours. Only a thread that gets the GIL during the call can send the signal.
INTERRUPTED = """
import os, signal, sys, threading, time
import numpy as np
import imgfilter

def interrupt_during_the_call():
    while sys._current_frames()[threading.main_thread().ident].f_code.co_name != "execute":
        time.sleep(0.01)
    time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
image = np.random.default_rng(0).random((1024, 1024), "float32")
threading.Thread(target=interrupt_during_the_call).start()
try:
    movie = np.broadcast_to(image, (1_000_000, *image.shape))
    imgfilter.run("median radius=5 + measure", movie, tables_only=True, device="cpu")
except KeyboardInterrupt:
    print("interrupted", imgfilter.invert(np.zeros((2, 2), "uint8")).sum())
"""


def test_ctrl_c_cancels_and_the_next_call_works():
    assert python("-c", INTERRUPTED, timeout=120) == "interrupted 1020\n"


def test_ctrl_c_cancels_a_function_that_was_quick_on_a_small_image():
    warm_up = "for _ in range(9): imgfilter.z_project(np.ones((2, 9, 9), 'f4'), method='max')\n"
    script = INTERRUPTED.replace("threading.Thread(", warm_up + "threading.Thread(")
    script = re.sub(r"imgfilter.run\(.*", "imgfilter.z_project(movie, method='max')", script)
    script = script.replace('"execute"', '"apply"')
    assert python("-c", script, timeout=120) == "interrupted 1020\n"


def test_handler_that_raises_nothing_lets_the_call_finish():
    script = INTERRUPTED.replace("signal.default_int_handler", "lambda *_: print('handled')")
    script = script.replace("1_000_000", "20").replace("time.sleep(0.2)", "time.sleep(0.02)")
    script = script.replace("    imgfilter.run(", "    result = imgfilter.run(")
    assert python("-c", script + "print(len(result.table['N']))") == "handled\n20\n"


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_examples_in_the_docs_run(page):
    Path("samples").symlink_to(ROOT / "samples")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    names = {}
    for example in examples:
        if "cuda" not in example:
            exec(example, names)
    assert "imgfilter" in names
