"""The process's one context, which holds the plugins and the devices, and its settings."""

import os
import re
from collections.abc import Callable, Iterable
from typing import TypeAlias

from . import _core

FilePath: TypeAlias = str | os.PathLike[str]

_context: _core.Context | None = None

# `configure` calls these, to drop whatever was made from the context that it replaces.
on_replacing: list[Callable[[], object]] = []


def context() -> _core.Context:
    global _context  # noqa: PLW0603
    if _context is None:
        _context = _core.open_context([], 0, False)
    return _context


def configure(
    *,
    plugin_folders: Iterable[FilePath] = (),
    threads: int | None = None,
    gpu_memory: int | None = None,
    verbose: bool = False,
) -> None:
    """Replace this process's settings. Call it while no other thread is filtering.

    Parameters
    ----------
    plugin_folders
        Searched for filters before IMGFILTER_PLUGIN_PATH and the standard folders.
    threads
        The most threads that work on one image. Default: every CPU that the process may use.
    gpu_memory
        The most bytes to take on each GPU, results that are still held included.
    verbose
        Also log which device and module each step uses, and why, at the level INFO.
    """
    global _context  # noqa: PLW0603
    if isinstance(plugin_folders, str | os.PathLike):
        raise TypeError("plugin_folders is a list of folders, not one")
    thread_count = positive("threads", threads)
    _context = _core.open_context(list(plugin_folders), positive("gpu_memory", gpu_memory), verbose)
    _core.set_threads(thread_count)
    for forget in on_replacing:
        forget()


def free_memory() -> None:
    """Give back the memory that is kept for later calls, on the host and on every GPU."""
    context().trim()


def positive(name: str, value: int | None) -> int:
    """An optional count, as the library takes it: 0 is the default."""
    if value is not None and value < 1:
        raise ValueError(f"{name} must be at least 1, not {value}")
    return value or 0


def options_for(device: str | None) -> _core.Options:
    """Options that choose a device, which is named as on the command line."""
    options = _core.Options()
    options.flags = _core.COLOR_PLANES
    if device is None:
        return options
    name = str(device).lower()  # It may be a torch.device.
    if name == "cpu":
        options.on = _core.ON_CPU
    elif found := re.fullmatch(r"cuda(?::([0-9]{1,4}))?", name):
        options.on = _core.ON_CUDA
        options.gpu = int(found[1] or 0)
    elif name != "auto":
        raise ValueError(f"device must be auto, cpu, cuda or cuda:N, not {name!r}")
    return options
