"""A function for each filter."""

from __future__ import annotations

import csv
import os
import tempfile
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._chain import execute
from ._context import context
from ._image import Image, describe
from ._signatures import RETURN_TABLE, docstring_of, keywords_of, python_name, signature_of

if TYPE_CHECKING:
    from ._core import FilterInfo

# These steps only mean something inside a chain.
_BRANCH_STEPS = {"keep", "use", "select", "save"}


@lru_cache(maxsize=1)
def filters_of(loaded: _core.Context) -> dict[str, FilterInfo]:
    """By their names in Python. The first plugin with a name wins."""
    found: dict[str, FilterInfo] = {}
    for info in loaded.filters():
        if info["name"] not in _BRANCH_STEPS:
            found.setdefault(python_name(info["name"]), info)
    return found


def _text(value: Any) -> str:
    """A value as it is typed: a list has commas, and a matrix semicolons between its rows."""
    if isinstance(value, str | int | float):
        return str(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):
        return _text(value.tolist())
    if isinstance(value, list | tuple):
        is_matrix = any(np.ndim(each) for each in value)
        return (";" if is_matrix else ",").join(map(_text, value))
    return str(value)


class _Call:
    """The words and second images of one call."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.images: dict[str, Any] = {}
        self.files: list[Any] = []  # temporary, and gone with this object

    def add_image(self, name: str, value: Any) -> None:
        if isinstance(value, str) and value.startswith("@input"):
            self.words.append(f"{name}={value}")
        else:
            self.images[name] = value
            self.words.append(f"{name}=@{name}")

    def add_selection(self, roi: Any) -> None:
        self.words.append("select")
        if isinstance(roi, str | os.PathLike) or np.ndim(roi) == 1:
            self.words.append(f"roi={_text(roi)}")
        else:
            self.add_image("roi", roi)
        self.words.append("+")

    def add_table(self, name: str, table: Any) -> None:
        """Takes a mapping of columns, such as a DataFrame. Filters read tables from CSV files."""
        file = tempfile.NamedTemporaryFile("w", suffix=".csv", encoding="utf-8", newline="")
        self.files.append(file)
        columns = ([_cell(cell) for cell in np.asarray(table[key]).tolist()] for key in table)
        csv.writer(file).writerows([list(table), *zip(*columns, strict=True)])
        file.flush()
        self.words.append(f"{name}={file.name}")

    def add(self, name: str, kind: str | None, value: Any) -> None:
        if kind == "image":
            self.add_image(name, value)
        elif kind == "table" and not isinstance(value, str | os.PathLike):
            self.add_table(name, value)
        else:
            text = _text(value)
            if kind in ("int", "float", "bool", "choice") and ("," in text or ".." in text):
                raise ValueError(f"{name} takes one value, not {text}; imgfilter.run can sweep")
            self.words.append(f"{name}={text}")


def _cell(value: object) -> object:
    return "" if isinstance(value, float) and np.isnan(value) else value


def make_function(name: str, info: FilterInfo) -> Callable[..., Any]:
    keywords = keywords_of(info)
    own = {python_name(param["name"]): (param["name"], param["kind"]) for param in info["params"]}
    shared = {each.name for each in keywords} - own.keys()

    def function(image: Any, /, **given: Any) -> Any:
        settings = {key: given.pop(key) for key in shared & given.keys()}
        call = _Call()
        if (roi := settings.get("roi")) is not None:
            call.add_selection(roi)
        call.words.append(info["name"])
        for key, value in given.items():
            # The library refuses an unknown name, and knows which one was meant.
            if value is not None or key not in own:
                spelling, kind = own.get(key, (key, None))
                call.add(spelling, kind, value)

        wants_table = settings.get(RETURN_TABLE.name)
        result = execute(
            context().parse_words(call.words),
            describe(image, settings.get("axes"), settings.get("pixel_size"), settings.get("unit")),
            call.images,
            settings.get("device"),
            flags=0 if wants_table else _core.NO_TABLE,
            gives_arrays=not isinstance(image, Image),
        )
        return (result.image, result.table) if wants_table else result.image

    returns = "ImageT | tuple[ImageT, Table]" if RETURN_TABLE in keywords else "ImageT"
    function.__name__ = function.__qualname__ = name
    function.__module__ = __package__
    function.__doc__ = docstring_of(info)
    vars(function)["__signature__"] = signature_of(keywords, returns)
    return function


@lru_cache(maxsize=1)
def _functions_of(loaded: _core.Context) -> dict[str, Callable[..., Any]]:
    return {}


def function_named(name: str) -> Callable[..., Any] | None:
    """Returns the same object each time, which lets it be pickled by its name."""
    loaded = context()
    made = _functions_of(loaded)
    if name not in made and (info := filters_of(loaded).get(name)):
        made.setdefault(name, make_function(name, info))
    return made.get(name)
