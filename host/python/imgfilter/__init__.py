"""ImageJ's filters on NumPy, CuPy and PyTorch arrays, with the same pixels on every device.

Each filter is a function, and `run` takes a chain of them:

>>> blurred = imgfilter.gaussian(image, sigma=2)
>>> result = imgfilter.run("threshold + watershed + particles", blurred)
>>> result.image, pandas.DataFrame(result.table)
"""

import typing as _typing

from . import _context, _core, _functions
from ._chain import Chain, run
from ._context import configure, free_memory
from ._execute import Result
from ._files import read, write
from ._image import Image, Table

# The filters are left out, since they would hide min, max and open.
__all__ = ["Chain", "Image", "Result", "Table", "configure", "free_memory", "read", "run", "write"]
__version__: str = _core.VERSION

_published: set[str] = set()


def _withdraw_functions() -> None:
    while _published:
        del globals()[_published.pop()]


_context.on_replacing.append(_withdraw_functions)


def __getattr__(name: str) -> _typing.Callable[..., _typing.Any]:
    if function := not name.startswith("_") and _functions.function_named(name):
        # Coming here takes microseconds, so the function becomes an ordinary attribute.
        globals()[name] = function
        _published.add(name)
        return function
    raise AttributeError(f"imgfilter has no filter or attribute '{name}'")


def __dir__() -> list[str]:
    return sorted({*__all__, "__version__", *_functions.filters()})
