"""The commands that pip puts on the PATH. Each becomes the program of that name in the package.

This module is outside the package so that starting a command does not import NumPy.
"""

import os
import signal
import sys


def _become(name: str) -> None:
    # Python ignores these, and the program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "imgfilter", "bin", name)
    os.execv(program, [program, *sys.argv[1:]])


def imgfilter() -> None:
    _become("imgfilter")


def embed() -> None:
    _become("imgfilter-embed")


def complete() -> None:
    _become("imgfilter-complete")
