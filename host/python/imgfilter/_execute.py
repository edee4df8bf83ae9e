"""Running a parsed chain on Python's arrays, and what comes of it."""

import dataclasses
import json
import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Generic, TypeVar

from . import _core
from ._context import FilePath, options_for
from ._frameworks import framework_of
from ._image import Image, PixelSize, Table, describe, describe_second, from_output, to_input

ImageT = TypeVar("ImageT")

_DEFAULT_DEVICE = os.environ.get("IMGFILTER_DEVICE") or None
_ONLY_IMAGE = _core.NO_TABLE | _core.NO_KEPT


@dataclasses.dataclass(eq=False)
class Result(Generic[ImageT]):
    """What a chain made. Images are of the input's kind, and on its device.

    Attributes
    ----------
    table
        That of the last step that makes one, as a NumPy array for each column; or else empty.
    images, tables
        What the chain kept and saved, by the names in `keep as=` and `save to=`. A sweep gives an
        image for each value, under names such as "k=3" and "mask k=3".
    """

    table: Table = dataclasses.field(default_factory=dict)
    images: dict[str, ImageT] = dataclasses.field(default_factory=dict)
    tables: dict[str, Table] = dataclasses.field(default_factory=dict)
    _image: ImageT | None = dataclasses.field(default=None, repr=False)
    _is_sweep: bool = dataclasses.field(default=False, repr=False)
    _report: str = dataclasses.field(default="", repr=False)

    @property
    def image(self) -> ImageT:
        """The chain's last image."""
        if self._image is not None:
            return self._image
        if self._is_sweep:
            raise ValueError(f"a sweep has no one image; see images[{next(iter(self.images))!r}]")
        raise ValueError("no image was made, because of tables_only=True")

    @property
    def report(self) -> dict[str, Any]:
        """Each step's parameters, device and findings, such as a threshold's level."""
        return dict(json.loads(self._report))


def execute(
    chain: _core.Chain,
    first: Image,
    seconds: Mapping[str, Any],
    device: str | None,
    *,
    flags: int,
    gives_arrays: bool,
    wants_report: bool = False,
) -> Result[Any]:
    """Runs a chain on `first`. Each of `seconds` is an array, an Image or a path."""
    framework = framework_of(first.array)
    stream = framework.current_stream(first.array)
    inputs: dict[str | None, _core.Input | FilePath] = {None: to_input(first)}
    for name, second in seconds.items():
        if isinstance(second, (str, os.PathLike)):
            inputs[name] = second
            continue
        described = describe_second(name, second, first)
        inputs[name] = to_input(described, stream)
        if stream is None:
            stream = framework_of(described.array).current_stream(described.array)

    options = options_for(_DEFAULT_DEVICE if device is None and stream is None else device)
    options.flags |= flags
    options.stream = stream or 0
    outputs, report = chain.run(inputs, options, wants_report)

    result: Result[Any] = Result(_report=report)
    for output_name, variant, output in outputs:
        key = f"{output_name} {variant}" if output_name and variant else output_name or variant
        if isinstance(output, dict):
            if key:
                result.tables[key] = output
            else:
                result.table = output
            continue
        image = framework.adopt(output.view()) if gives_arrays else from_output(output, framework)
        result._is_sweep |= bool(variant and not output_name)
        if key:
            result.images[key] = image
        else:
            result._image = image
    return result


@lru_cache(maxsize=32)
def _options_for_image(device: str | None) -> _core.Options:
    options = options_for(device)
    options.flags |= _ONLY_IMAGE
    return options


def apply(
    chain: _core.Chain,
    image: Any,
    seconds: Mapping[str, Any] | None,
    axes: str | None,
    pixel_size: PixelSize | None,
    unit: str | None,
    device: str | None,
) -> Any:
    """A chain's last image."""
    is_described = isinstance(image, Image)
    if seconds or is_described or pixel_size is not None or unit is not None:
        first = describe(image, axes, pixel_size, unit)
        return execute(
            chain, first, seconds or {}, device, flags=_ONLY_IMAGE, gives_arrays=not is_described
        ).image

    # One plain array is the usual case, and on a GPU each microsecond here shows.
    framework = framework_of(image)
    stream = framework.current_stream(image)
    options = _options_for_image(_DEFAULT_DEVICE if device is None and stream is None else device)
    return chain.apply(framework.export(image), axes, options, stream or 0, framework.adopt)
