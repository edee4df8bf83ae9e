"""Reading and writing PNG, JPEG and TIFF."""

import os
from typing import Any, Literal

from . import _core
from ._context import FilePath, context, options_for, positive
from ._frameworks import framework_named, framework_of, gpu_framework
from ._image import Image, PixelSize, describe, from_output, to_input

_PALETTES = {"colors": _core.PALETTE_COLORS, "indices": _core.PALETTE_INDICES}
_COMPRESSIONS = {
    "fast": _core.COMPRESS_FAST,
    "small": _core.COMPRESS_SMALL,
    "none": _core.COMPRESS_NONE,
}


def _choose(name: str, value: str | None, choices: dict[str, int]) -> int:
    if value is not None and value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return 0 if value is None else choices[value]


def read(
    path: FilePath,
    *,
    device: str = "cpu",
    framework: Literal["numpy", "cupy", "torch"] | None = None,
    series: int | None = None,
    palette: Literal["colors", "indices"] | None = None,
    max_pixels: int | None = None,
) -> Image:
    """Read a PNG, JPEG or TIFF file, with its axes and calibration.

    Parameters
    ----------
    device
        Where the array is to be: "cpu", "cuda" or "cuda:N". A GPU decodes a JPEG itself.
    framework
        Whose array it is to be. Default: NumPy's, or on a GPU CuPy's or PyTorch's.
    series
        Which image, from 1, of a file that holds several.
    palette
        What the samples of an image with a palette are.
    max_pixels
        Refuse a larger slice. Default: 2,000,000,000.
    """
    options = options_for(device)
    options.series = positive("series", series)
    options.max_pixels = positive("max_pixels", max_pixels)
    options.palette = _choose("palette", palette, _PALETTES)
    to_gpu = options.on == _core.ON_CUDA
    if framework == ("numpy" if to_gpu else "cupy"):
        raise ValueError(f"an array of {framework} cannot be on the device {device}")
    options.flags |= _core.TO_GPU if to_gpu else 0
    chosen = gpu_framework() if to_gpu and not framework else framework_named(framework or "numpy")
    os.stat(path)  # Callers expect FileNotFoundError, and the library has no errno to give.
    return from_output(context().read(path, options), chosen)


def write(
    path: FilePath,
    image: Any,
    *,
    axes: str | None = None,
    pixel_size: PixelSize | None = None,
    unit: str | None = None,
    quality: int | None = None,
    compression: Literal["fast", "small", "none"] | None = None,
) -> None:
    """Write an array or an Image in the format that the path's extension names.

    The file appears whole or not at all. TIFF keeps the axes and the calibration.

    Parameters
    ----------
    quality
        Of a JPEG, from 1 to 100. Default: 90.
    compression
        Default: "fast" for PNG, and "none" for TIFF.
    """
    described = describe(image, axes, pixel_size, unit)
    options = _core.Options()
    options.quality = positive("quality", quality)
    options.compression = _choose("compression", compression, _COMPRESSIONS)
    options.stream = framework_of(described.array).current_stream(described.array) or 0
    context().write(path, to_input(described), options)
