"""What the tests of batches share."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from pictures import save_noise

UNLUCKY_WIDTH = 13  # on which the test plugin goes wrong


def mishap(imgfilter, name="mishap"):
    return imgfilter.test_plugin(f"batch/{name}")


def save_named(folder, *names, width=20):
    """Each image differs from the others."""
    for seed, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        save_noise(folder / name, (8, width), seed)


def save_numbered(folder, count, unlucky=()):
    """Returns their paths as seen from the folder above."""
    names = [f"{number:03}.png" for number in range(count)]
    save_named(folder, *names)
    save_named(folder, *(names[number] for number in unlucky), width=UNLUCKY_WIDTH)
    return [f"{folder.name}/{name}" for name in names]


def files_in(folder):
    """The content of each, by name, apart from the batch's own."""
    paths = (path for path in folder.rglob("*") if ".imgfilter" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def leftovers(folder):
    return sorted(path.name for path in folder.rglob("*.tmp"))


def open_outputs(process, folder):
    """The files below a folder that a process is writing, and that have not their names yet."""
    found = []
    descriptors = []
    with suppress(OSError):
        descriptors = list(Path(f"/proc/{process}/fd").iterdir())
    for descriptor in descriptors:
        with suppress(OSError):
            path = os.readlink(descriptor)
            is_unfinished = path.endswith((" (deleted)", ".tmp")) and "/.imgfilter/" not in path
            if is_unfinished and path.startswith(f"{folder.resolve()}/"):
                found.append(path)
    return found


def being_written(folder, batch):
    """The outputs that a batch's workers have begun."""
    workers = set(living_members(batch.pid)) - {batch.pid}
    return [path for worker in workers for path in open_outputs(worker, folder)]


def read_report(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def inputs_with(status, report):
    return [entry["input"] for entry in read_report(report) if entry["status"] == status]


def redone(imgfilter, *words, **options):
    """Resumes a batch, and returns the inputs that it filtered."""
    imgfilter("batch", *words, "--resume", "--report", "r.json", **options)
    return inputs_with("ok", imgfilter.folder / "r.json")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)


def living_members(group):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, its_group = stat.read_text().rpartition(")")[2].split()[:3]
            if int(its_group) == group and state != "Z":
                found.append(int(stat.parent.name))
    return found


@contextmanager
def started(imgfilter, *words):
    """The running program, as the leader of a process group that does not outlast the block."""
    with subprocess.Popen(
        [imgfilter.path, *map(str, words)],
        cwd=imgfilter.folder,
        env=imgfilter.env,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        try:
            yield process
        finally:
            if living_members(process.pid):
                os.killpg(process.pid, signal.SIGKILL)
            wait_until(lambda: not living_members(process.pid))


def env_with_program(imgfilter):
    return imgfilter.env | {"PATH": f"{imgfilter.path.parent}:{imgfilter.env['PATH']}"}
