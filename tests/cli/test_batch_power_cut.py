"""Cuts a batch's disk off, losing what was only cached, as a power cut would."""

import fcntl
import os
import re
import struct
import subprocess
import time

import pytest
from batches import files_in, inputs_with, mishap, save_numbered, started, wait_until

SHUT_DOWN, WITHOUT_FLUSHING = 0x8004587D, 2


class Disk:
    """An ext4 file system in a file."""

    def __init__(self, folder):
        self.file, self.place = folder / "disk.img", folder / "disk"
        self.place.mkdir()

    def mount(self):
        subprocess.run(["mount", "-o", "loop", self.file, self.place], check=True)

    def unmount(self):
        subprocess.run(["umount", self.place], check=True)

    def cut_off(self):
        assert self.place.is_mount()
        root = os.open(self.place, os.O_RDONLY)
        fcntl.ioctl(root, SHUT_DOWN, struct.pack("I", WITHOUT_FLUSHING))
        os.close(root)


@pytest.fixture
def disk(tmp_path):
    made = Disk(tmp_path)
    try:
        subprocess.run(["mkfs.ext4", "-q", made.file, "32M"], check=True)
        made.mount()
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this user cannot mount a loop device")
    yield made
    made.unmount()


def has_synced_records(path):
    return path.exists() and int(re.search(r"synced (\d+)", path.read_text())[1]) > 0


@pytest.mark.parametrize("seconds_after_a_sync", [0.05, 0.9])
def test_no_file_counts_that_a_power_cut_took(imgfilter, tmp_path, disk, seconds_after_a_sync):
    save_numbered(tmp_path / "in", 150)
    chain = ("batch", mishap(imgfilter), "pause=15", "in", "--device=cpu")
    imgfilter(*chain, "-o", "right", "--table", "right/t.csv", "--threads=30")
    right = files_in(tmp_path / "right")

    words = (*chain, "-o", "disk/out", "--table", "disk/out/t.csv", "--resume")
    records = disk.place / "out/.imgfilter/0-of-1.resume"
    with started(imgfilter, *words, "--threads=1"):
        wait_until(lambda: has_synced_records(records))
        subprocess.run(["sync", records], check=True)  # as the batch is just doing
        time.sleep(seconds_after_a_sync)
        disk.cut_off()
    disk.unmount()
    disk.mount()
    for state in (records, records.with_suffix(".outputs")):
        state.write_bytes(re.sub(rb"boot \w{8}", b"boot 00000000", state.read_bytes()))

    imgfilter(*words, "--report", "r.json", "--threads=30")
    assert files_in(disk.place / "out") == right
    assert inputs_with("skipped", tmp_path / "r.json")
