"""What --resume skips, what it redoes, and what it clears."""

import os
import random
import re
import shutil
import signal
import time
from pathlib import Path

import pytest
from batches import (
    being_written,
    files_in,
    inputs_with,
    leftovers,
    living_members,
    mishap,
    save_named,
    save_numbered,
    started,
    wait_until,
)

RECORDS = "out/.imgfilter/0-of-1.resume"


def redone(imgfilter, *words, **options):
    imgfilter("batch", *words, "--resume", "--report", "r.json", **options)
    return inputs_with("ok", imgfilter.folder / "r.json")


def nudge_time(path):
    status = path.stat()
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + 1_000_000_000))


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


def test_a_batch_clears_only_its_own_leftovers(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 2, unlucky=[0])
    hanging = ("batch", mishap(imgfilter), "kind=hang", "in", "-o", "out", "--shard=0/2")
    quick = ("batch", "copy", "in", "-o", "out")
    with started(imgfilter, *hanging) as batch:
        wait_until(lambda: being_written(tmp_path, batch))
        unfinished = leftovers(tmp_path)
        imgfilter(*quick, "--shard=0/2")  # the same shard, while the first is alive
        assert leftovers(tmp_path) == unfinished
    imgfilter(*quick, "--shard=1/2")
    imgfilter(*quick, "--shard=0/20")
    assert leftovers(tmp_path) == unfinished
    imgfilter(*quick, "--shard=0/2")
    assert leftovers(tmp_path) == []


def synced_bytes(records):
    return int(records.read_bytes().split(b"\n")[1].split()[1])


def test_after_a_restart_only_what_reached_the_disk_counts(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 5)
    words = ("copy", "in", "-o", "out", "--threads=1")
    imgfilter("batch", *words)
    records = tmp_path / RECORDS
    text = records.read_text()
    assert synced_bytes(records) == len(text)

    third_end = text.index(names[2]) + len(names[2]) + 1
    unsynced = re.sub(r"synced \d+", f"synced {third_end:020}", text)
    records.write_text(unsynced)
    assert redone(imgfilter, *words) == []
    records.write_text(re.sub(r"boot \w{8}", "boot 00000000", unsynced))
    assert redone(imgfilter, *words) == names[3:]


def test_records_reach_the_disk_while_the_batch_runs(imgfilter, tmp_path):
    save_numbered(tmp_path / "in", 3, unlucky=[2])
    records = tmp_path / RECORDS
    with started(imgfilter, "batch", mishap(imgfilter), "kind=hang", "in", "-o", "out"):
        wait_until(lambda: records.exists() and records.read_text().count(".png") == 2)
        wait_until(lambda: synced_bytes(records) == records.stat().st_size)


def test_damaged_records_only_cost_work(imgfilter, tmp_path):
    names = save_numbered(tmp_path / "in", 3)
    words = ("measure", "in", "-o", "out", "--table", "out/t.csv", "--threads=1")
    imgfilter("batch", *words)
    right, records = files_in(tmp_path / "out"), tmp_path / RECORDS
    for damage, lost in [
        (lambda text: text[:-5], names[2:]),
        (lambda text: text.replace(b"in/001.png,1,1", b"in/001.png,1,7"), names[1:]),
        (lambda text: text + b"0 0 0 5 9223372036854775807\n" + bytes(99), []),
        (lambda text: text.replace(b"resume 1", b"resume 999"), names),
        (lambda text: b"", names),
    ]:
        records.write_bytes(damage(records.read_bytes()))
        assert redone(imgfilter, *words) == lost
        assert files_in(tmp_path / "out") == right


def test_records_of_version_1_are_read(imgfilter, tmp_path):
    """The sample is frozen: when this fails, the reader is wrong."""
    sample = Path(__file__).with_name("version-1.resume")
    # Only sizes and times are compared, so the files need not be images.
    for name, size in {
        "in/a.png": 237,
        "in/b.png": 237,
        "out/a.png": 300,
        "out/b.png": 301,
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(bytes(size))
        os.utime(tmp_path / name, (1_700_000_000, 1_700_000_000))
    (tmp_path / "out/.imgfilter").mkdir()
    shutil.copy(sample, tmp_path / RECORDS)

    assert redone(imgfilter, mishap(imgfilter), "level=7", "in", "-o", "out", "--table=t.csv") == []
    rows = b"File,Slice,N,Width,Level\r\nin/a.png,1,1,20,7\r\nin/b.png,1,1,21,7\r\n"
    assert (tmp_path / "t.csv").read_bytes() == rows
