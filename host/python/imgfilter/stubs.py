"""Prints the package's type stub, with a function for every filter that can be found now.

The installed stub has the filters that come with imgfilter. To add a third party's:

    python -m imgfilter.stubs > "$(python -c 'import imgfilter; print(imgfilter.__file__)')i"
"""

from __future__ import annotations

import inspect
import textwrap
from typing import TYPE_CHECKING

import imgfilter

from ._functions import filters
from ._signatures import RETURN_TABLE, Keyword, docstring_of, keywords_of, signature_of

if TYPE_CHECKING:
    from ._core import FilterInfo

_HEAD = f'''\
"""{imgfilter.__doc__}"""

# Written by `python -m imgfilter.stubs`, from the filters' own tables.

from math import inf
from typing import Any, Literal, overload

from numpy.typing import ArrayLike

from ._chain import Chain, run
from ._context import configure, free_memory
from ._execute import ImageT, Result
from ._files import read, write
from ._image import Image, PixelSize, Table

__all__ = {imgfilter.__all__}
__version__: str
'''


def _definition(name: str, info: FilterInfo, keywords: list[Keyword], returns: str) -> str:
    escaped = docstring_of(info).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    body = textwrap.indent(f'"""{escaped}\n"""', "    ")
    return f"def {name}{signature_of(keywords, returns)}:\n{body}\n"


def _definitions(name: str, info: FilterInfo) -> list[str]:
    keywords = keywords_of(info)
    if RETURN_TABLE not in keywords:
        return [_definition(name, info, keywords, "ImageT")]
    others = [each for each in keywords if each != RETURN_TABLE]
    without = Keyword(RETURN_TABLE.name, "Literal[False]", False, "")
    with_table = Keyword(RETURN_TABLE.name, "Literal[True]", inspect.Parameter.empty, "")
    return [
        "@overload\n" + _definition(name, info, [*others, without], "ImageT"),
        "@overload\n" + _definition(name, info, [*others, with_table], "tuple[ImageT, Table]"),
    ]


def stub() -> str:
    parts = [
        definition
        for name, info in sorted(filters().items())
        if name not in imgfilter.__all__
        for definition in _definitions(name, info)
    ]
    return "\n".join([_HEAD, *parts])


if __name__ == "__main__":
    print(stub(), end="")
