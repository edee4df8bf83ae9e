"""The extension module, whose source is in host/python/core. imgfilter.h explains each field."""

from collections.abc import Callable
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict, type_check_only

from numpy.typing import NDArray

_Path: TypeAlias = str | PathLike[str]
_Table: TypeAlias = dict[str, NDArray[Any]]

VERSION: str
ON_ANY: int
ON_CPU: int
ON_CUDA: int
NO_IMAGE: int
NO_TABLE: int
NO_KEPT: int
TO_GPU: int
COLOR_PLANES: int
PALETTE_COLORS: int
PALETTE_INDICES: int
COMPRESS_FAST: int
COMPRESS_SMALL: int
COMPRESS_NONE: int

@type_check_only
class ParamInfo(TypedDict):
    name: str
    kind: Literal["int", "float", "bool", "choice", "text", "image", "table"]
    required: bool
    optional: bool
    min: float
    max: float
    initial: float
    initial_text: str | None
    choices: str | None
    unit: str | None
    help: str

@type_check_only
class FilterInfo(TypedDict):
    name: str
    summary: str
    description: str | None
    imagej: str | None
    params: list[ParamInfo]
    columns: dict[str, str]

@type_check_only
class _Description:
    axes: str | None
    unit: str | None
    y_unit: str | None
    z_unit: str | None
    time_unit: str | None
    pixel_width: float
    pixel_height: float
    pixel_depth: float
    frame_interval: float

class Output(_Description):
    def view(self) -> Any:
        """The pixels, as an object with __dlpack__."""

class Input(_Description):
    def __init__(self, pixels: Any, like: Output | None) -> None: ...

class Options:
    flags: int
    on: int
    gpu: int
    stream: int
    max_pixels: int
    series: int
    palette: int
    quality: int
    compression: int

class Chain:
    def run(
        self, images: dict[str | None, Input | _Path], options: Options, wants_report: bool, /
    ) -> tuple[list[tuple[str | None, str | None, Output | _Table]], str]:
        """Each result's name, variant and value, and the report. The input's name is None."""
    def apply(
        self,
        pixels: Any,
        axes: str | None,
        options: Options,
        stream: int,
        adopt: Callable[[Any], Any],
    ) -> Any:
        """The last image for one uncalibrated input. `adopt` is given it, with __dlpack__."""

class Context:
    def filters(self) -> list[FilterInfo]: ...
    def parse_text(self, text: str, /) -> Chain: ...
    def parse_words(self, words: list[str], /) -> Chain: ...
    def read(self, path: _Path, options: Options, /) -> Output: ...
    def write(self, path: _Path, image: Input, options: Options, /) -> None: ...
    def trim(self) -> None: ...

def open_context(plugin_folders: list[_Path], gpu_memory: int, is_verbose: bool, /) -> Context: ...
def set_threads(count: int, /) -> None: ...
