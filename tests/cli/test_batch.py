"""The pipeline and its supervisor. This file also runs under ThreadSanitizer."""

import os
import pty
import re
import signal
import time
from contextlib import suppress

import numpy as np
import pytest
import tifffile
from batches import (
    being_written,
    files_in,
    inputs_with,
    leftovers,
    living_members,
    mishap,
    read_report,
    save_named,
    save_numbered,
    started,
    wait_until,
)
from csv_tables import read_table
from pictures import load, save_noise
from PIL import Image

MANY = ("--threads=4", "--device=cpu")


@pytest.fixture(autouse=True)
def prompt_exits(imgfilter):
    """ThreadSanitizer would sleep for a second as each worker ends."""
    imgfilter.env["TSAN_OPTIONS"] = imgfilter.env.get("TSAN_OPTIONS", "") + " atexit_sleep_ms=0"


def save_mixture(folder):
    """Some are large enough for the codecs to spread them over threads."""
    folder.mkdir()
    for number, side in enumerate([700, 5, 40, 600, 1, 90]):
        pixels = save_noise(folder / f"{number}.png", (side, side + 3, 3), number)
        Image.fromarray(pixels).save(folder / f"{number}.jpg")
        tifffile.imwrite(folder / f"{number}.tif", pixels[..., 0], compression="zlib")
    stack = np.arange(5 * 30 * 40, dtype=np.uint16).reshape(5, 30, 40)
    tifffile.imwrite(folder / "stack.tif", stack, imagej=True)


@pytest.mark.parametrize(
    ("workers", "option"), [(1, "--device=cpu"), (3, "--device=cpu"), (1, "--gpu-memory=9M")]
)
def test_every_file_is_what_run_would_write(imgfilter, tmp_path, workers, option):
    save_mixture(tmp_path / "in")
    (tmp_path / "right").mkdir()
    for name in os.listdir(tmp_path / "in"):
        imgfilter("run", "invert", f"in/{name}", f"right/{name}", "--threads=1", "--device=cpu")

    env = {"IMGFILTER_WORKERS": str(workers)}
    done = imgfilter("batch", "invert", "in", "-o", "out", "--threads=4", option, env=env)
    assert (done.stdout, done.stderr) == ("", "")
    assert files_in(tmp_path / "out") == files_in(tmp_path / "right")
    assert leftovers(tmp_path) == []


def test_the_table_is_in_input_order_whatever_the_timing(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 30)[::-1]
    save_noise(tmp_path / names[0], (1500, 1500))
    chain = ("threshold", "+", "measure")
    imgfilter("batch", *chain, *names, "--table", "all.csv", *MANY)

    rows = read_table(tmp_path / "all.csv")
    assert [row["File"] for row in rows] == names
    imgfilter("run", *chain, names[7], "one.csv")
    assert [rows[7]] == read_table(tmp_path / "one.csv")
    piped = imgfilter("batch", *chain, *names, "--table", "-", *MANY, text=False).stdout
    assert piped == (tmp_path / "all.csv").read_bytes()


def test_a_stack_has_a_row_for_each_slice_and_each_input_may_have_a_table(imgfilter, tmp_path):
    save_named(tmp_path, "in/a.png")
    stack = np.repeat(np.arange(3, dtype=np.uint8), 30).reshape(3, 5, 6)
    tifffile.imwrite(tmp_path / "in/b.tif", stack, imagej=True)
    imgfilter("batch", "measure", "in", "-o", "out", "--format=csv", "--table", "all.csv", *MANY)

    assert set(files_in(tmp_path / "out")) == {"a.csv", "b.csv"}
    a, b = read_table(tmp_path / "out/a.csv"), read_table(tmp_path / "out/b.csv")
    assert [(row["Slice"], row["Mean"]) for row in b] == [("1", "0"), ("2", "1"), ("3", "2")]
    assert read_table(tmp_path / "all.csv") == a + b


@pytest.mark.parametrize(
    ("folder", "made"),
    [
        ("out", ["a-level1.png", "a-level2.png", "{level}-level1.png", "{level}-level2.png"]),
        ("out/{level}", ["1/a.png", "2/a.png", "1/{level}.png", "2/{level}.png"]),
    ],
)
def test_a_sweep_names_files_or_folders(imgfilter, tmp_path, folder, made):
    save_named(tmp_path / "in", "a.png", "{level}.png")
    words = ("batch", mishap(imgfilter), "level=1..2", "in", "-o", folder, "--table", "t.csv")
    imgfilter(*words, "--report", "r.json", *MANY)
    assert set(files_in(tmp_path / "out")) == set(made)
    assert [row["level"] for row in read_table(tmp_path / "t.csv")] == ["1", "2", "1", "2"]

    imgfilter(*words, "--report", "again.json", "--resume")
    for name in ("r.json", "again.json"):
        outputs = [path for entry in read_report(tmp_path / name) for path in entry["outputs"]]
        assert outputs == [f"out/{name}" for name in made]
    assert len(inputs_with("skipped", tmp_path / "again.json")) == 2


def test_a_selection_applies_to_every_file(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 6)
    mask = np.tri(8, 20, dtype=np.uint8)
    Image.fromarray(mask).save(tmp_path / "mask.png")
    imgfilter("batch", "invert", "in", "-o", "out", "--roi", "mask.png", *MANY)
    for name in names:
        before = load(tmp_path / name)
        after = load(tmp_path / name.replace("in/", "out/"))
        assert np.array_equal(after, np.where(mask, 255 - before, before))


def test_a_bad_file_is_one_failure(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 8)
    (tmp_path / names[2]).write_bytes((tmp_path / names[2]).read_bytes()[:100])
    (tmp_path / names[5]).write_text("not an image")
    os.mkfifo(tmp_path / "pipe.png")
    words = ("batch", "measure", "in", "gone.png", "pipe.png", "-o", "out", "--table", "t.csv")
    done = imgfilter(*words, "--report", "r.json", *MANY, status=1)

    bad = [names[2], names[5], "gone.png", "pipe.png"]
    good = [name for name in names if name not in bad]
    report = read_report(tmp_path / "r.json")
    assert [entry["input"] for entry in report] == [*names, "gone.png", "pipe.png"]
    assert inputs_with("failed", tmp_path / "r.json") == bad
    assert [row["File"] for row in read_table(tmp_path / "t.csv")] == good
    assert sorted(files_in(tmp_path / "out")) == [name[3:] for name in good]

    *failures, summary = done.stderr.splitlines()
    errors = [f"imgfilter: {entry['error']}" for entry in report if entry["input"] in bad]
    assert sorted(failures) == sorted(errors)
    assert [error.split(": ")[1] for error in errors] == bad
    assert re.fullmatch(r"imgfilter: 6 of 10 files done in .*, 4 failed", summary)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("fail", "mishap: an unlucky width"),
        ("crash", "mishap: the filter crashed: a bad memory access"),
        ("abort", "mishap: the filter crashed: it called abort"),
        ("exit", "a filter ended the process, with status 0"),
        ("kill", "the worker was killed, perhaps for lack of memory"),
    ],
)
def test_a_plugin_that_dies_costs_only_that_file(imgfilter, tmp_path, kind, cause, workers):
    unlucky = (0, 9, 10, 23)
    names = save_numbered(tmp_path / "in", 24, unlucky)
    words = ("batch", mishap(imgfilter), f"kind={kind}", "pause=3", "in", "-o", "out")
    env = {"IMGFILTER_WORKERS": str(workers)}
    done = imgfilter(*words, "--table", "t.csv", "--report", "r.json", *MANY, status=1, env=env)

    errors = [entry["error"] for entry in read_report(tmp_path / "r.json") if "error" in entry]
    assert errors == [f"{names[number]}: {cause}" for number in unlucky]
    assert len(done.stderr.splitlines()) == len(unlucky) + 1, done.stderr
    good = [name for number, name in enumerate(names) if number not in unlucky]
    assert [row["File"] for row in read_table(tmp_path / "t.csv")] == good
    assert len(files_in(tmp_path / "out")) == len(good)
    for name in good:
        assert np.array_equal(load(tmp_path / "out" / name[3:]), 255 - load(tmp_path / name))
    assert leftovers(tmp_path) == []


def test_a_file_that_hangs_is_timed_out(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 12, unlucky=[3])
    words = ("batch", mishap(imgfilter), "kind=hang", "in", "-o", "out", "--report", "r.json")
    done = imgfilter(*words, "--timeout=2", *MANY, status=1)
    assert f"{names[3]}: timed out: it took longer than --timeout 2\n" in done.stderr
    assert inputs_with("ok", tmp_path / "r.json") == names[:3] + names[4:]
    assert leftovers(tmp_path) == []


def test_time_spent_suspended_does_not_count(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 1, unlucky=[0])
    words = ("batch", mishap(imgfilter), "kind=hang", "in", "-o", "out", "--timeout=1.5")
    with started(imgfilter, *words) as batch:
        wait_until(lambda: being_written(tmp_path, batch))
        os.killpg(batch.pid, signal.SIGSTOP)
        time.sleep(1.6)
        woken = time.monotonic()
        os.killpg(batch.pid, signal.SIGCONT)
        assert "timed out" in batch.communicate()[1]
        assert time.monotonic() - woken >= 1.5


def test_a_worker_killed_from_outside_costs_no_file(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 40)
    words = ("batch", mishap(imgfilter), "pause=40", "in", "-o", "out", *MANY)
    with started(imgfilter, *words) as batch:
        wait_until(lambda: being_written(tmp_path, batch))
        for worker in set(living_members(batch.pid)) - {batch.pid}:
            os.kill(worker, signal.SIGKILL)
        assert (batch.communicate()[1], batch.returncode) == ("", 0)
    assert len(files_in(tmp_path / "out")) == 40


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_supervisor(imgfilter, tmp_path, how):
    save_numbered(tmp_path / "in", 4, unlucky=range(4))
    words = ("batch", mishap(imgfilter), "kind=hang", "in", "-o", "out", "--table", "t.csv")
    with started(imgfilter, *words, *MANY) as batch:
        wait_until(lambda: len(being_written(tmp_path, batch)) == 4)
        batch.send_signal(how)
        message = batch.communicate()[1]
        wait_until(lambda: not living_members(batch.pid))
    assert files_in(tmp_path / "out") == {}
    assert not (tmp_path / "t.csv").exists()
    if how != signal.SIGKILL:
        assert batch.returncode == 128 + how
        assert message.endswith(", 4 left for --resume\n")
        assert leftovers(tmp_path) == []


def test_a_file_that_runs_out_of_memory_in_company_is_tried_alone(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 8, unlucky=range(6))
    imgfilter("batch", mishap(imgfilter), "kind=crowded", "pause=20", "in", "-o", "out", *MANY)
    assert len(files_in(tmp_path / "out")) == 8


@pytest.mark.parametrize("kind", ["fail", "crash"])
def test_fail_fast_stops_and_writes_no_table(imgfilter, tmp_path, kind):
    names = save_numbered(tmp_path / "in", 6, unlucky=[2, 4])
    words = ("batch", mishap(imgfilter), f"kind={kind}", "in", "-o", "out", "--table", "t.csv")
    imgfilter(*words, "--report", "r.json", "--fail-fast", "--threads=1", status=1)
    statuses = [entry["status"] for entry in read_report(tmp_path / "r.json")]
    assert statuses == ["ok", "ok", "failed", "skipped", "skipped", "skipped"]
    assert sorted(files_in(tmp_path / "out")) == [name[3:] for name in names[:2]]
    assert not (tmp_path / "t.csv").exists()


def test_more_workers_start_once_a_gpu_is_wanted(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 12)
    words = ("batch", mishap(imgfilter), "work=1e11", "in", "--table", "t.csv", "--threads=4", "-v")
    done = imgfilter(*words, env={"IMGFILTER_WORKERS": "2"})
    starts = re.findall(r"worker (\d): (\d) at a time", done.stderr)
    assert starts == [("0", "4"), ("0", "2"), ("1", "2")]
    assert [row["File"] for row in read_table(tmp_path / "t.csv")] == names


def test_a_gpu_that_is_not_there_stops_the_batch(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 5)
    words = ("batch", "invert", "in", "-o", "out", "--device=cuda:999", "--threads=4")
    assert "cannot use a GPU" in imgfilter.refusal(*words, status=6)
    assert files_in(tmp_path / "out") == {}


def on_terminal(imgfilter, *words, status, stream="stderr"):
    ours, theirs = pty.openpty()
    imgfilter(*words, status=status, **{stream: theirs})
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # which is how a terminal ends
        while piece := os.read(ours, 65536):
            shown += piece
    os.close(ours)
    return shown.decode()


def test_a_terminal_shows_progress_and_is_left_with_failures_and_a_summary(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 4, unlucky=[1])
    words = ("batch", mishap(imgfilter), "pause=200", "in", "-o", "out", "--threads=1")
    shown = on_terminal(imgfilter, *words, status=1)
    assert re.search(r"\[#{10}-{10}\] 2/4, [\d.]+ files/s, [\d.]+ s left, 1 failed", shown)
    failure, summary, last = (line.rpartition("\r")[2] for line in shown.split("\r\n"))
    assert failure == "imgfilter: in/001.png: mishap: an unlucky width"
    assert summary.startswith("imgfilter: 3 of 4 files done in")
    assert last == ""
    assert on_terminal(imgfilter, "batch", "copy", "in", "-o", "out", "-q", status=0) == ""


def test_a_long_run_shows_progress_and_leaves_nothing_on_the_terminal(imgfilter, tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", np.zeros((4, 8, 20), np.uint8), imagej=True)
    words = ("run", mishap(imgfilter), "pause=200", "in.tif", "out.tif", "--threads=1")
    shown = on_terminal(imgfilter, *words, status=0)
    assert re.search(r"\[#+-*\] \d+%, [\d.]+ s left", shown)
    assert re.search(r"\r +\r$", shown)
    assert "\n" not in shown


def test_only_a_table_on_a_terminal_has_escapes_even_when_resumed(imgfilter, tmp_path):
    save_named(tmp_path, "in/red\x1b[31m.png")
    words = ("batch", "measure", "in", "-o", "out", "--resume", "--table", "-")
    for _ in range(2):
        assert "red\x1b[31m" in imgfilter(*words).stdout
        assert "red\\x1b[31m" in on_terminal(imgfilter, *words, status=0, stream="stdout")


def test_a_log_has_no_control_characters(imgfilter, tmp_path):
    name = os.fsdecode(b"red\x1b[31m\r\n\x07\xff.png")
    save_named(tmp_path / "in", name, width=13)
    save_named(tmp_path / "in", "good" + name)
    words = ("batch", mishap(imgfilter), "kind=crash", "in", "-o", "out", "--report", "r.json")
    done = imgfilter(*words, "-v", status=1, text=False)
    plan = imgfilter(*words, "--dry-run", text=False)
    for log in (done.stderr, plan.stdout):
        assert rb"in/red\x1b[31m\x0d\x0a\x07\xff.png" in log
        assert re.fullmatch(rb"[ -~\n]*", log)
    assert inputs_with("failed", tmp_path / "r.json") == [f"in/{name}"]
    assert list(files_in(tmp_path / "out")) == ["good" + name]
