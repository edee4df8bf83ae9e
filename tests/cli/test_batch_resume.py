"""What --resume skips, what it redoes, and what it clears."""

import os
import random
import re
import shutil
import signal
import time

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
    redone,
    save_named,
    save_numbered,
    started,
    wait_until,
)

RECORDS = "out/.imgfilter/0-of-1.resume"


def nudge_time(path):
    status = path.stat()
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + 1_000_000_000))


def rewrite_unseen(path, content):
    """Changes a file, but neither its size nor its modification time."""
    status = path.stat()
    assert len(content) == status.st_size
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_run_killed_at_random_moments_ends_like_an_unbroken_one(imgfilter, tmp_path, how, send):
    save_numbered(tmp_path / "in", 120)
    chain = ("batch", mishap(imgfilter), "pause=6", "in", "--threads=3", "--device=cpu")
    imgfilter(*chain, "-o", "right", "--table", "right/t.csv")
    right = files_in(tmp_path / "right")

    words = (*chain, "-o", "out", "--table", "out/t.csv", "--resume")
    moments = random.Random(how)
    for _ in range(6):
        with started(imgfilter, *words) as batch:
            time.sleep(moments.uniform(0, 0.08))
            send(batch.pid, how)
            assert "failed" not in batch.communicate()[1]
            assert batch.returncode in (0, 128 + how, -how)
            wait_until(lambda: not living_members(batch.pid))
        assert files_in(tmp_path / "out").items() <= right.items()
        assert how == signal.SIGKILL or leftovers(tmp_path) == []

    imgfilter(*words)
    assert files_in(tmp_path / "out") == right
    assert leftovers(tmp_path) == []


def test_what_was_finished_before_a_kill_is_not_redone(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 8, unlucky=[5])
    words = (mishap(imgfilter), "kind=hang", "in", "-o", "out", "--threads=1")
    with started(imgfilter, "batch", *words) as batch:
        records = tmp_path / RECORDS
        wait_until(lambda: records.exists() and names[4] in records.read_text())
        wait_until(lambda: being_written(tmp_path, batch))
    save_named(tmp_path, names[5])
    assert redone(imgfilter, *words) == names[5:]
    assert leftovers(tmp_path) == []


def test_changed_inputs_and_outputs_are_redone(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 8)
    words = ("measure", "in", "-o", "out", "--table", "out/t.csv")
    assert redone(imgfilter, *words) == names
    assert redone(imgfilter, *words, "--threads=3", "--device=cpu", "--timeout=100") == []

    nudge_time(tmp_path / names[1])
    save_named(tmp_path, names[2], "in/new.png", width=30)
    (tmp_path / "out/003.png").unlink()
    os.truncate(tmp_path / "out/004.png", 10)
    (tmp_path / names[5]).unlink()
    (tmp_path / "out/005.png").unlink()
    plan = imgfilter("batch", *words, "--resume", "--dry-run").stdout
    assert re.findall(r"(\S+) -> \S+ \(finished\)", plan) == [names[0], *names[6:]]
    assert redone(imgfilter, *words) == [*names[1:5], "in/new.png"]

    imgfilter("batch", "measure", "in", "-o", "right", "--table", "right/t.csv")
    assert files_in(tmp_path / "out") == files_in(tmp_path / "right")


@pytest.mark.parametrize(
    ("added", "matters"),
    [
        ("LEVEL=00 kind=fail", False),
        ("level=1", True),
        ("+ copy", True),
        ("--strip", True),
        ("--quality=50", True),
        ("--compression=none", True),
        ("--format=tiff", True),
        ("--roi=0,0,2,2", True),
        ("--table=t.csv", True),
    ],
)
def test_other_settings_mean_other_results(imgfilter, tmp_path, added, matters):
    names = save_numbered(tmp_path / "in", 2)
    words = (mishap(imgfilter), "in", "-o", "out")
    imgfilter("batch", *words)
    assert redone(imgfilter, *words, *added.split()) == (names if matters else [])


def test_a_new_version_of_a_plugin_redoes_everything(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 2)
    imgfilter("batch", mishap(imgfilter), "in", "-o", "out")
    assert redone(imgfilter, shutil.copy(mishap(imgfilter), tmp_path), "in", "-o", "out") == []
    assert redone(imgfilter, mishap(imgfilter, "mishap_revised"), "in", "-o", "out") == names


def test_a_rebuilt_plugin_redoes_everything(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 2)
    plugin = tmp_path / "mine.so"
    shutil.copy(mishap(imgfilter), plugin)
    imgfilter("batch", plugin, "in", "-o", "out")
    rewrite_unseen(plugin, plugin.read_bytes().replace(b"unlucky width", b"unlucky WIDTH"))
    assert redone(imgfilter, plugin, "in", "-o", "out") == names


@pytest.mark.parametrize("how", ["rewritten", "swapped", "folder swapped"])
def test_another_file_of_the_same_size_and_time_is_redone(imgfilter, tmp_path, how):
    for value, folder in enumerate([tmp_path / "in", tmp_path / "other"]):
        folder.mkdir()
        tifffile.imwrite(folder / "a.tif", np.full((4, 4), value, np.uint8))
        os.utime(folder / "a.tif", (1_700_000_000, 1_700_000_000))
    imgfilter("batch", "copy", "in", "-o", "out")
    if how == "rewritten":
        rewrite_unseen(tmp_path / "in/a.tif", (tmp_path / "other/a.tif").read_bytes())
    elif how == "swapped":
        (tmp_path / "other/a.tif").rename(tmp_path / "in/a.tif")
    else:
        (tmp_path / "in").rename(tmp_path / "old")
        (tmp_path / "other").rename(tmp_path / "in")
    assert redone(imgfilter, "copy", "in", "-o", "out") == ["in/a.tif"]
    assert tifffile.imread(tmp_path / "out/a.tif")[0, 0] == 1


def test_an_output_that_has_a_new_place_is_redone(imgfilter, tmp_path):
    save_named(tmp_path, "plates/p1/a.png", "plates/p2/b.png")
    imgfilter("batch", "copy", "plates/p1", "-o", "out")
    assert len(redone(imgfilter, "copy", "plates/p1", "plates/p2", "-o", "out")) == 2
    assert (tmp_path / "out/p1/a.png").exists()


@pytest.mark.parametrize("naming", ["with=side.png", "--roi=side.png"])
def test_a_changed_side_file_redoes_everything(imgfilter, tmp_path, naming):
    names = save_numbered(tmp_path / "in", 2)
    save_named(tmp_path, "side.png")
    words = (mishap(imgfilter), naming, "in", "-o", "out")
    imgfilter("batch", *words)
    assert redone(imgfilter, *words) == []
    nudge_time(tmp_path / "side.png")
    assert redone(imgfilter, *words) == names


def test_without_resume_all_is_redone_and_records_do_not_pile_up(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 3)
    sizes = set()
    for _ in range(2):
        imgfilter("batch", "copy", "in", "-o", "out", "--report", "r.json")
        assert inputs_with("ok", tmp_path / "r.json") == names
        sizes.add((tmp_path / RECORDS).stat().st_size)
    assert len(sizes) == 1


def test_a_failed_file_is_tried_again(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 3, unlucky=[1])
    for _ in range(2):
        redone(imgfilter, mishap(imgfilter), "in", "-o", "out", status=1)
        assert inputs_with("failed", tmp_path / "r.json") == ["in/001.png"]


def test_other_batches_in_the_same_folder_keep_their_records(imgfilter, tmp_path):
    save_named(tmp_path, "a/a.png", "b/b.png")
    imgfilter("batch", "copy", "a", "-o", "out")
    imgfilter("batch", "invert", "b", "-o", "out")
    assert redone(imgfilter, "copy", "a", "-o", "out") == []


def test_a_table_alone_is_resumed_from_beside_it(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 3)
    (tmp_path / "results").mkdir()
    words = ("measure", "in", "--table", "results/t.csv")
    imgfilter("batch", *words)
    right = files_in(tmp_path / "results")
    (tmp_path / "results/t.csv").unlink()
    assert redone(imgfilter, *words) == []
    assert files_in(tmp_path / "results") == right
    assert (tmp_path / "results/.imgfilter/t.csv.0-of-1.resume").exists()


def test_shards_share_a_folder_and_an_unsharded_run_joins_them(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 20)
    chain = (mishap(imgfilter), "pause=10", "in")
    imgfilter("batch", *chain, "-o", "right", "--table", "right/t.csv")
    with (
        started(imgfilter, "batch", *chain, "-o", "out", "--shard=0/2", "--table=0.csv") as first,
        started(imgfilter, "batch", *chain, "-o", "out", "--shard=1/2", "--table=1.csv") as second,
    ):
        assert (first.wait(), second.wait()) == (0, 0)
    assert redone(imgfilter, *chain, "-o", "out", "--table", "out/t.csv") == []
    assert files_in(tmp_path / "out") == files_in(tmp_path / "right")


@pytest.mark.parametrize(
    ("shard", "waits"),
    [("0/2", True), ("0/1", True), ("1/3", True), ("1/2", False), ("2/3", False)],
)
def test_a_batch_waits_for_one_on_the_same_inputs(imgfilter, tmp_path, shard, waits):
    save_numbered(tmp_path / "in", 6, unlucky=[0])
    hanging = ("batch", mishap(imgfilter), "kind=hang", "in", "-o", "out", "--shard=0/2")
    with started(imgfilter, *hanging) as first:
        wait_until(lambda: being_written(tmp_path, first))
        with started(imgfilter, "batch", "copy", "in", "-o", "out", f"--shard={shard}") as second:
            assert ("out: waiting for another batch" in second.stderr.readline()) == waits
            assert (second.poll() is None) or not waits
            first.kill()
            assert second.wait() == 0
    assert redone(imgfilter, "copy", "in", "-o", "out", f"--shard={shard}") == []


def synced_bytes(records):
    return int(records.read_bytes().split(b"\n")[1].split()[1])


def test_after_a_restart_only_what_reached_the_disk_counts(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 5)
    words = ("copy", "in", "-o", "out", "--threads=1")
    imgfilter("batch", *words)
    records = tmp_path / RECORDS
    text = records.read_text()
    assert synced_bytes(records) == len(text)

    third_end = text.rindex("\n", 0, text.index(f"\ninput 10\n{names[3]}")) + 1
    unsynced = re.sub(r"synced \d+", f"synced {third_end:020}", text)
    records.write_text(unsynced)
    assert redone(imgfilter, *words) == []
    records.write_text(re.sub(r"boot \w{8}", "boot 00000000", unsynced))
    assert redone(imgfilter, *words) == names[3:]


def test_records_reach_the_disk_while_the_batch_runs(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 3, unlucky=[2])
    records = tmp_path / RECORDS
    with started(imgfilter, "batch", mishap(imgfilter), "kind=hang", "in", "-o", "out"):
        wait_until(lambda: records.exists() and records.read_text().count("wrote") == 2)
        wait_until(lambda: synced_bytes(records) == records.stat().st_size)


def test_damaged_records_only_cost_work(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 3)
    words = ("measure", "in", "-o", "out", "--table", "out/t.csv", "--threads=1")
    imgfilter("batch", *words)
    right, records = files_in(tmp_path / "out"), tmp_path / RECORDS
    for damage, lost in [
        (lambda text: text[:-5], names[2:]),
        (lambda text: text.replace(b"in/001.png,1,1", b"in/001.png,1,7"), names[1:]),
        (lambda text: text + b"0 0 0 9223372036854775807\n" + bytes(99), []),
        (lambda text: text.replace(b"resume 2", b"resume 999"), names),
        (lambda text: b"", names),
    ]:
        records.write_bytes(damage(records.read_bytes()))
        assert redone(imgfilter, *words) == lost
        assert files_in(tmp_path / "out") == right
