"""How a peer's filters are timed.

A peer has a method for each filter that it can match. The method takes the image, already on the
peer's device, and the filter's parameters as text. It returns a function that does the nearest
thing that the peer has, or None. A peer imports its library when it is made.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import tifffile

# The first call is not counted, unless it is so slow that it is the only one.
MOST_CALLS, ENOUGH_MS, TIMED_ONCE_MS = 21, 40, 800


@dataclass(frozen=True)
class Task:
    operation: str
    params: tuple
    path: Path
    digest: Callable
    threads: int = 0
    is_on_host: bool = False  # the time then includes both transfers


def disk(radius):
    """ImageJ's neighbourhood in a plane."""
    offsets = np.arange(-radius, radius + 1) ** 2
    return offsets[:, None] + offsets <= radius * radius + 1


def ball(radius):
    """ImageJ's neighbourhood in a volume."""
    offsets = np.arange(-radius, radius + 1) ** 2
    return offsets[:, None, None] + offsets[:, None] + offsets <= radius * radius


class Peer:
    name = version = ""
    compiles = False  # its kernels, at the first call
    processes = 1

    @classmethod
    def share_of(cls, tasks, number):
        """The tasks of one of its processes. Compiling is slow, so several may divide it."""
        return tasks[number :: cls.processes]

    def upload(self, pixels):
        return pixels

    def download(self, result):
        return result

    def wait(self):
        pass

    def release_memory(self):
        pass

    def bind(self, task, pixels):
        params = dict(task.params)
        if "redirect" in params:
            corner = tuple(map(slice, pixels.shape))
            params["redirect"] = self.upload(tifffile.imread(params["redirect"])[corner])
        method = getattr(self, task.operation)
        if task.is_on_host:
            return lambda: self.download(method(self.upload(pixels), **params)())
        return method(self.upload(pixels), **params)

    def warming_pixels(self, task):
        return tifffile.imread(task.path)

    def warm_up(self, tasks):
        for task in tasks if self.compiles else []:
            with suppress(Exception):  # it comes again, and is reported, when the task is timed
                self.bind(task, self.warming_pixels(task))()
                self.wait()
            self.release_memory()
        return self.version

    def time(self, task):
        """The median time in ms and a digest of the output, or None."""
        pixels = tifffile.imread(task.path)
        call = self.bind(task, pixels)
        if not call:
            return None
        times = []
        while len(times) < MOST_CALLS and sum(times[1:]) < ENOUGH_MS:
            start = time.perf_counter()
            result = call()
            self.wait()
            times.append((time.perf_counter() - start) * 1e3)
            if times[0] > TIMED_ONCE_MS:
                break
        output = result if task.is_on_host else self.download(result)
        del call, result
        self.release_memory()
        return median(times[1:] or times), task.digest(output, pixels)
