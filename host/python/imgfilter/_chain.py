"""Chains of filters, given as text."""

from collections.abc import Mapping
from typing import Any

from . import _core
from ._context import context
from ._execute import ImageT, Result, apply, execute
from ._image import Image, PixelSize, describe


def _parse(text: str) -> _core.Chain:
    if not isinstance(text, str):
        raise TypeError(f"a chain is text, such as 'gaussian sigma=2', not {type(text).__name__}")
    return context().parse_text(text)


class Chain:
    """Steps as on the command line or in a chain file, checked at once.

    A chain can be pickled, and used from several threads. Calling it gives the last image.

    >>> blur = imgfilter.Chain("median radius=1 + gaussian sigma=2")
    >>> blurred = blur(image)
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._cache = context(), _parse(text)

    @property
    def _parsed(self) -> _core.Chain:
        """A parsed chain belongs to a context, which `configure` may have replaced since."""
        if self._cache[0] is not context():
            self._cache = context(), _parse(self._text)
        return self._cache[1]

    def __call__(
        self,
        image: ImageT,
        /,
        *,
        images: Mapping[str, Any] | None = None,
        axes: str | None = None,
        pixel_size: PixelSize | None = None,
        unit: str | None = None,
        device: str | None = None,
    ) -> ImageT:
        last: ImageT = apply(self._parsed, image, images, axes, pixel_size, unit, device)
        return last

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"imgfilter.Chain({self._text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Chain) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __reduce__(self) -> tuple[type["Chain"], tuple[str]]:
        return Chain, (self._text,)


def run(
    chain: str | Chain,
    image: ImageT,
    *,
    images: Mapping[str, Any] | None = None,
    axes: str | None = None,
    pixel_size: PixelSize | None = None,
    unit: str | None = None,
    device: str | None = None,
    tables_only: bool = False,
) -> Result[ImageT]:
    """Run a chain of filters on an image.

    Parameters
    ----------
    chain
        Steps as on the command line: "gaussian sigma=2 + threshold + particles".
    image
        An array of NumPy, CuPy or PyTorch, or an Image. It is never written to.
    images
        The arrays, Images or files that the chain calls @NAME.
    axes
        A letter for each dimension, such as "TCYX". Default: YX or ZYX, and a last axis of 3 or 4
        is colour, and of 1 gray.
    pixel_size, unit
        One number, (height, width) or (depth, height, width); and their unit.
    device
        Where to work: "cpu", "cuda" or "cuda:N". Default: on the GPU that has the image, or else
        wherever is faster. The pixels are the same, and come back to the image's device.
    tables_only
        Make no images, but for those that the chain saves.
    """
    return execute(
        chain._parsed if isinstance(chain, Chain) else _parse(chain),
        describe(image, axes, pixel_size, unit),
        images or {},
        device,
        flags=_core.NO_IMAGE | _core.NO_KEPT if tables_only else 0,
        gives_arrays=not isinstance(image, Image),
        wants_report=True,
    )
