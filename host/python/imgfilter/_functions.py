"""A function for each filter."""

from __future__ import annotations

import csv
import os
import tempfile
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ._context import context, on_replacing
from ._execute import apply, execute
from ._image import Image, describe
from ._signatures import RETURN_TABLE, docstring_of, keywords_of, python_name, signature_of

if TYPE_CHECKING:
    from ._core import FilterInfo

# These steps only mean something inside a chain.
_BRANCH_STEPS = {"keep", "use", "select", "save"}

# Each parameter's name on the command line, and its kind, by its name in Python.
_Params = Mapping[str, tuple[str, str]]

# Calls are kept for reuse, by the repr of their keywords, if it says all about them.
_KEPT_CALLS = 64
_LITERAL_TYPES = frozenset({int, float, bool, str, type(None)})


@cache
def filters() -> dict[str, FilterInfo]:
    """By their names in Python. The first plugin with a name wins."""
    found: dict[str, FilterInfo] = {}
    for info in context().filters():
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
    """The chain and the settings that a function's keywords stand for."""

    def __init__(self, name: str, params: _Params, shared: set[str], given: dict[str, Any]) -> None:
        self.words: list[str] = []
        self.images: dict[str, Any] = {}
        self.files: list[Any] = []  # temporary, and gone with this object
        self.may_read_files = False

        settings = {key: given.pop(key) for key in shared & given.keys()}
        self.axes, self.pixel_size = settings.get("axes"), settings.get("pixel_size")
        self.unit, self.device = settings.get("unit"), settings.get("device")
        self.wants_table = settings.get(RETURN_TABLE.name)
        if (roi := settings.get("roi")) is not None:
            self.add_selection(roi)
        self.words.append(name)
        for key, value in given.items():
            # The library refuses an unknown name, and knows which one was meant.
            if value is not None or key not in params:
                spelling, kind = params.get(key, (key, None))
                self.add(spelling, kind, value)
        self.chain = context().parse_words(self.words)

    def add_selection(self, roi: Any) -> None:
        self.words.append("select")
        self.may_read_files = True
        if isinstance(roi, str | os.PathLike) or np.ndim(roi) == 1:
            self.words.append(f"roi={_text(roi)}")
        else:
            self.words.append("roi=@roi")
            self.images["roi"] = roi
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
        self.may_read_files |= kind == "table"
        if kind == "table" and not isinstance(value, str | os.PathLike):
            self.add_table(name, value)
        else:
            text = _text(value)
            if kind in ("int", "float", "bool", "choice") and ("," in text or ".." in text):
                raise ValueError(f"{name} takes one value, not {text}; imgfilter.run can sweep")
            self.words.append(f"{name}={text}")


def _cell(value: object) -> object:
    return "" if isinstance(value, float) and np.isnan(value) else value


def _take_images(given: dict[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """Returns the second images among the keywords, and puts @NAME in their places."""
    images = {}
    for key, name in names.items():
        value = given.get(key)
        if value is not None and not (isinstance(value, str) and value.startswith("@input")):
            images[name], given[key] = value, f"@{name}"
    return images


def make_function(name: str, info: FilterInfo) -> Callable[..., Any]:
    keywords = keywords_of(info)
    params = {python_name(each["name"]): (each["name"], each["kind"]) for each in info["params"]}
    shared = {each.name for each in keywords} - params.keys()
    image_names = {key: spelling for key, (spelling, kind) in params.items() if kind == "image"}
    kept: dict[str | None, _Call] = {}
    on_replacing.append(kept.clear)

    def function(image: Any, /, **given: Any) -> Any:
        images = _take_images(given, image_names) if image_names else {}
        key = repr(given) if _LITERAL_TYPES.issuperset(map(type, given.values())) else None
        if not (call := kept.get(key)):
            call = _Call(info["name"], params, shared, given)
            if len(kept) >= _KEPT_CALLS:
                kept.clear()
            if key and not call.may_read_files:  # A file may have changed by the next call.
                kept[key] = call
        images |= call.images
        if not call.wants_table:
            return apply(
                call.chain, image, images, call.axes, call.pixel_size, call.unit, call.device
            )
        first = describe(image, call.axes, call.pixel_size, call.unit)
        gives_arrays = not isinstance(image, Image)
        result = execute(call.chain, first, images, call.device, flags=0, gives_arrays=gives_arrays)
        return result.image, result.table

    returns = "ImageT | tuple[ImageT, Table]" if RETURN_TABLE in keywords else "ImageT"
    function.__name__ = function.__qualname__ = name
    function.__module__ = __package__
    function.__doc__ = docstring_of(info)
    vars(function)["__signature__"] = signature_of(keywords, returns)
    return function


_functions: dict[str, Callable[..., Any]] = {}
on_replacing += [filters.cache_clear, _functions.clear]


def function_named(name: str) -> Callable[..., Any] | None:
    """Returns the same object each time, which lets it be pickled by its name."""
    if name not in _functions and (info := filters().get(name)):
        _functions.setdefault(name, make_function(name, info))
    return _functions.get(name)
