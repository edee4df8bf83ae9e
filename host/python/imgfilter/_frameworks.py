"""What differs between the arrays of NumPy, CuPy and PyTorch.

CuPy and PyTorch are imported only by those who ask for their arrays.
"""

import importlib
import importlib.util
import sys
from functools import cache
from typing import Any

import numpy as np

_IMAGE_TYPES = (
    "bool uint8 uint16 uint32 uint64 int8 int16 int32 int64 float16 bfloat16 float32".split()
)


class Framework:
    """NumPy, which also takes whatever numpy.asarray does."""

    TO_FLOAT32 = "image.astype('float32')"

    def __init__(self, module: Any) -> None:
        self.module = module
        self.types = {np.dtype(name) for name in _IMAGE_TYPES if name != "bfloat16"}

    def check_type(self, array: Any) -> None:
        if array.dtype not in self.types:
            raise ValueError(
                f"an image of {array.dtype} would lose values, since filters work on float32 at "
                f"most; convert it with {self.TO_FLOAT32}"
            )

    def current_stream(self, array: Any) -> int | None:
        """The cudaStream_t on which the caller now works, or None for an array on the host."""
        return None

    def export(self, array: Any) -> Any:
        """The array, for DLPack to take. What is queued on the current stream is not waited for."""
        if type(array) is not np.ndarray:
            if isinstance(array, np.ma.MaskedArray):
                raise ValueError("a masked array would lose its mask; give image.filled(value)")
            array = np.asarray(array)
            if array.dtype.kind in "OSU":
                raise TypeError("an image is an array of numbers; imgfilter.read opens a file")
        if not (array.dtype.isnative and array.flags.aligned):
            array = array.astype(array.dtype.newbyteorder("="))
        self.check_type(array)
        return array

    def adopt(self, view: Any) -> Any:
        """One of this framework's arrays, on the memory of an object with __dlpack__."""
        return np.asarray(view)

    def to_numpy(self, array: Any) -> Any:
        return np.asarray(array)


class CuPy(Framework):
    def current_stream(self, array: Any) -> int | None:
        return int(self.module.cuda.get_current_stream(array.device.id).ptr)

    def export(self, array: Any) -> Any:
        self.check_type(array)
        return array.__dlpack__(stream=-1)

    def adopt(self, view: Any) -> Any:
        return self.module.from_dlpack(view)

    def to_numpy(self, array: Any) -> Any:
        return array.get()


class PyTorch(Framework):
    TO_FLOAT32 = "image.float()"

    def __init__(self, module: Any) -> None:
        self.module = module
        self.types = {getattr(module, name) for name in _IMAGE_TYPES}

    def current_stream(self, array: Any) -> int | None:
        if not array.is_cuda:
            return None
        return int(self.module.cuda.current_stream(array.get_device()).cuda_stream)

    def export(self, array: Any) -> Any:
        self.check_type(array)
        if array.requires_grad and self.module.is_grad_enabled():
            raise ValueError("filters have no gradient; give image.detach()")
        # Tensor.__dlpack__ is written in Python, and takes ten times as long.
        return self.module.to_dlpack(array.resolve_neg())

    def adopt(self, view: Any) -> Any:
        return self.module.from_dlpack(view.__dlpack__())

    def to_numpy(self, array: Any) -> Any:
        return array.numpy(force=True)


_FRAMEWORKS = {"numpy": Framework, "cupy": CuPy, "torch": PyTorch}


@cache
def framework_named(name: str) -> Framework:
    if name not in _FRAMEWORKS:
        raise ValueError(f"framework must be numpy, cupy or torch, not {name!r}")
    return _FRAMEWORKS[name](importlib.import_module(name))


_by_class: dict[type, Framework] = {}


def framework_of(array: object) -> Framework:
    if known := _by_class.get(type(array)):
        return known
    for name, array_class in ("cupy", "ndarray"), ("torch", "Tensor"), ("numpy", "ndarray"):
        if isinstance(array, getattr(sys.modules.get(name), array_class, ())):
            return _by_class.setdefault(type(array), framework_named(name))
    return framework_named("numpy")


def gpu_framework() -> Framework:
    """CuPy or PyTorch: the one that is in use, or else the one that is installed."""
    for is_there in sys.modules.get, importlib.util.find_spec:
        for name in "cupy", "torch":
            if is_there(name):
                return framework_named(name)
    raise ImportError("an array on the GPU needs CuPy or PyTorch, and neither is installed")
