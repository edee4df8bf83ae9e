"""An array with its axes and calibration."""

import dataclasses
import tempfile
from collections.abc import Iterator
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from . import _core
from ._context import context
from ._frameworks import Framework, framework_of

PixelSize: TypeAlias = float | tuple[float, float] | tuple[float, float, float]
Table: TypeAlias = dict[str, NDArray[Any]]


@dataclasses.dataclass(eq=False)
class Image(NDArrayOperatorsMixin):
    """An array with its axes and calibration. A filter that is given an Image returns one.

    It also stands in for its array. Indexing, arithmetic and the array's methods give plain arrays,
    since the calibration may not hold for their results.

    Attributes
    ----------
    array
        The pixels, in NumPy, CuPy or PyTorch.
    axes
        A letter for each dimension, from T, Z, C, Y, X, and S for a pixel's colours.
    pixel_size
        One number, (height, width) or (depth, height, width), in `unit`.
    y_unit, z_unit
        The units of the height and the depth, in the rare file where they are not `unit`.
    frame_interval
        The time between frames, in `time_unit`, or without one in seconds.
    """

    array: Any
    _: dataclasses.KW_ONLY
    axes: str | None = None
    pixel_size: PixelSize | None = None
    unit: str | None = None
    y_unit: str | None = None
    z_unit: str | None = None
    frame_interval: float | None = None
    time_unit: str | None = None
    # Holds all else that is known: lookup tables, display ranges, the intensity calibration.
    _like: _core.Output | None = dataclasses.field(default=None, repr=False)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "array":
            raise AttributeError(f"an Image has no attribute {name!r}")
        return getattr(self.array, name)

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        yield from self.array

    def __getitem__(self, index: Any) -> Any:
        return self.array[_plain(index)]

    def __setitem__(self, index: Any, value: Any) -> None:
        self.array[_plain(index)] = _plain(value)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return (np.array if copy else np.asarray)(self.array, dtype)

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        return getattr(ufunc, method)(*map(_plain, inputs), **options)

    def __dlpack__(self, **options: Any) -> Any:
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_like": self._like and _to_tiff(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _like=state["_like"] and _from_tiff(state["_like"]))


def _plain(value: Any) -> Any:
    return value.array if isinstance(value, Image) else value


def _to_tiff(image: Image) -> bytes:
    """What the library knows of an image, as a TIFF file with one pixel of each slice."""
    corner = image.array[tuple(slice(1 if axis in "YX" else None) for axis in axes_of(image))]
    pixels = framework_of(corner).to_numpy(corner)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corner.tif")
        context().write(path, to_input(dataclasses.replace(image, array=pixels)), _core.Options())
        return path.read_bytes()


def _from_tiff(data: bytes) -> _core.Output:
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(data)
        return context().read(file.name, _core.Options())


def describe(
    image: object, axes: str | None, pixel_size: PixelSize | None, unit: str | None
) -> Image:
    """An Image for a call's input, whose keywords go before what the input says of itself."""
    if not isinstance(image, Image):
        return Image(image, axes=axes, pixel_size=pixel_size, unit=unit)
    if axes is not None:
        image = dataclasses.replace(image, axes=axes)
    if pixel_size is not None:
        unit = unit or image.unit
        return dataclasses.replace(
            image, pixel_size=pixel_size, unit=unit, y_unit=None, z_unit=None
        )
    if unit not in (None, image.unit):
        raise ValueError("another unit needs a pixel_size in that unit")
    return image


def axes_of(image: Image) -> str:
    """The axes that the library will take an image to have."""
    if image.axes is not None:
        return image.axes.upper()
    shape = np.shape(image.array)
    has_colors = len(shape) > 2 and shape[-1] in (1, 3, 4)
    return ("ZYXS" if has_colors else "ZYX")[-len(shape) :]


def describe_second(name: str, second: Any, first: Image) -> Image:
    """An Image for a second image. A plain array takes the first's axes."""
    if isinstance(second, Image):
        return second
    if first.axes is None:
        return Image(second)
    axes, dimensions = axes_of(first), np.ndim(second)
    for fitting in axes, axes.replace("S", ""), "".join(axis for axis in axes if axis in "YX"):
        if len(fitting) == dimensions:
            return Image(second, axes=fitting)
    if 2 < dimensions < len(axes):
        raise ValueError(
            f"'{name}' has {dimensions} of the axes {axes}; say which, with "
            "imgfilter.Image(array, axes=...)"
        )
    return Image(second)


def _depth_height_width(size: Any) -> tuple[float, ...]:
    sizes = (size, size) if isinstance(size, Real) else tuple(size)
    if len(sizes) not in (2, 3) or not all(each > 0 for each in sizes):
        raise ValueError(
            "pixel_size must be a number above 0, or (height, width) or (depth, height, width), "
            f"not {size!r}"
        )
    return (0.0, *map(float, sizes))[-3:]


def _calibrate(given: _core.Input, image: Image) -> None:
    like = image._like
    if image.pixel_size is not None:
        sizes = _depth_height_width(image.pixel_size)
        given.pixel_depth, given.pixel_height, given.pixel_width = sizes
        given.unit, given.y_unit, given.z_unit = image.unit, image.y_unit, image.z_unit
        # A unit that is left out would be taken from `like`.
        if like and like.y_unit:
            given.y_unit = image.y_unit or image.unit
        if like and like.z_unit:
            given.z_unit = image.z_unit or image.unit
    elif image.unit is not None:
        raise ValueError("a unit needs a pixel_size")
    elif like and not like.unit:
        given.pixel_depth = like.pixel_depth  # A file may have a spacing, and no unit.
    if image.frame_interval is not None:
        given.frame_interval, given.time_unit = image.frame_interval, image.time_unit


def to_input(image: Image, stream: int | None = None) -> _core.Input:
    """An image as the library takes it. `stream` is made to wait for one on another stream."""
    array = image.array
    framework = framework_of(array)
    pixels = framework.export(array)
    if stream is not None and framework.current_stream(array) not in (None, stream):
        pixels = array.__dlpack__(stream=stream or 1)  # 1 is DLPack's name for the default stream.
    given = _core.Input(pixels, image._like)
    given.axes = image.axes
    _calibrate(given, image)
    return given


def from_output(output: _core.Output, framework: Framework) -> Image:
    image = Image(framework.adopt(output.view()), axes=output.axes, _like=output)
    if output.unit and output.pixel_width:
        plane = output.pixel_height, output.pixel_width
        image.pixel_size = (output.pixel_depth, *plane) if output.pixel_depth else plane
        image.unit = output.unit
        image.y_unit = None if output.y_unit == output.unit else output.y_unit
        image.z_unit = None if output.z_unit == output.unit else output.z_unit
    if output.frame_interval:
        image.frame_interval, image.time_unit = output.frame_interval, output.time_unit
    return image
