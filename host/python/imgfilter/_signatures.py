"""A filter's name, signature and docstring in Python, made from its tables."""

from __future__ import annotations

import inspect
import keyword
import math
import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._core import FilterInfo, ParamInfo

_REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Keyword:
    """A keyword parameter of a filter's function."""

    name: str
    annotation: str
    default: object
    help: str


# What every function takes. A filter's own parameter of the same name goes first.
_SHARED = [
    Keyword("roi", "Any", None, "The selection: (x, y, width, height), a mask or a file."),
    Keyword("axes", "str | None", None, 'A letter for each dimension, such as "TCYX".'),
    Keyword("pixel_size", "PixelSize | None", None, "One number, (y, x) or (z, y, x)."),
    Keyword("unit", "str | None", None, "The unit of pixel_size."),
    Keyword("device", "str | None", None, 'Where to work: "cpu", "cuda" or "cuda:N".'),
]
RETURN_TABLE = Keyword("return_table", "bool", False, "Return the image and the table.")

_ANNOTATIONS = {
    "int": "int",
    "float": "float",
    "bool": "bool",
    "text": "str | ArrayLike",
    "image": "Any",
    "table": "Any",
}


def python_name(name: str) -> str:
    """fill-holes is fill_holes, and `with` is with_."""
    name = name.replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def _choices(param: ParamInfo) -> list[str | int]:
    words = (param["choices"] or "").split("|")
    return [int(word) if word.removeprefix("-").isdecimal() else word for word in words]


def _default(param: ParamInfo) -> object:
    if param["required"]:
        return _REQUIRED
    if param["optional"]:
        return None
    initial = param["initial"]
    match param["kind"]:
        case "int":
            return int(initial)
        case "float":
            return initial
        case "bool":
            return bool(initial)
        case "choice":
            return _choices(param)[int(initial)]
    return param["initial_text"]


def _help(param: ParamInfo) -> str:
    low, high = param["min"], param["max"]
    limits = []
    if param["kind"] in ("int", "float") and (low or high):
        limits += [f"from {low:.15g}"] if math.isfinite(low) else []
        limits += [f"up to {high:.15g}"] if math.isfinite(high) else []
    limits += [f"in {param['unit']}"] if param["unit"] else []
    return f"{param['help']} ({' '.join(limits)})." if limits else f"{param['help']}."


def _keyword(param: ParamInfo) -> Keyword:
    default = _default(param)
    annotation = _ANNOTATIONS.get(param["kind"]) or f"Literal{_choices(param)}"
    if default is None and annotation != "Any":
        annotation += " | None"
    return Keyword(python_name(param["name"]), annotation, default, _help(param))


def keywords_of(info: FilterInfo) -> list[Keyword]:
    own = [_keyword(param) for param in info["params"]]
    taken = {each.name for each in own}
    shared = [*_SHARED, RETURN_TABLE] if info["columns"] else _SHARED
    return own + [each for each in shared if each.name not in taken]


class _Source(str):
    """An annotation that is shown as it is written, without quotes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def signature_of(keywords: list[Keyword], returns: str) -> inspect.Signature:
    image = "image_" if any(each.name == "image" for each in keywords) else "image"
    parameters = [
        inspect.Parameter(image, inspect.Parameter.POSITIONAL_ONLY, annotation=_Source("ImageT"))
    ]
    parameters += [
        inspect.Parameter(
            each.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=each.default,
            annotation=_Source(each.annotation),
        )
        for each in keywords
    ]
    return inspect.Signature(parameters, return_annotation=_Source(returns))


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.indent(textwrap.fill(text, 80 - len(indent), break_on_hyphens=False), indent)


def _section(title: str, entries: dict[str, str]) -> str:
    lines = [title, "-" * len(title)]
    for name, text in entries.items():
        lines += [name, _wrap(text, "    ")]
    return "\n".join(lines)


def docstring_of(info: FilterInfo) -> str:
    paragraphs = [f"{info['summary']}.", *(info["description"] or "").split("\n")]
    paragraphs += [f"In ImageJ: {info['imagej']}."] if info["imagej"] else []
    parts = [_wrap(paragraph) for paragraph in paragraphs if paragraph]
    parts.append(_section("Parameters", {each.name: each.help for each in keywords_of(info)}))
    parts += [_section("Columns", info["columns"])] if info["columns"] else []
    return "\n\n".join(parts)
