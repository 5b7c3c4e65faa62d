"""Reads where an array lies, and what it holds, from its DLPack capsule."""

import ctypes
import struct
from typing import Any, Protocol, TypeVar

from smemhist._view import View


class SupportsDLPack(Protocol):
    @property
    def __dlpack__(self) -> Any: ...


Array = TypeVar("Array", bound=SupportsDLPack)

# DLTensor: data, device type and number, ndim, the type's code, bits and lanes, shape, strides, byte offset.
_TENSOR = struct.Struct("PiiiBBHPPQ")
_TensorBytes = ctypes.c_char * _TENSOR.size
_CUDA, _CUDA_MANAGED = 2, 13
_TYPE_NAMES = {
    (code, bits): f"{name}{bits}"
    for code, name in ((0, "int"), (1, "uint"), (2, "float"), (4, "bfloat"))
    for bits in (8, 16, 32, 64)
} | {(6, 8): "bool"}

# A prototype of our own, because other packages set the types of ctypes.pythonapi's shared one.
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _integers(address: int, count: int) -> tuple[int, ...]:
    if count == 1:
        return (ctypes.c_int64.from_address(address).value,)
    return tuple((ctypes.c_int64 * count).from_address(address)[:]) if count else ()


def _is_row_major(shape: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    if strides == (1,):
        return True
    expected = 1
    for length, stride in zip(reversed(shape), reversed(strides)):
        if length > 1 and stride != expected:
            return False
        expected *= length
    return True


def view_of(capsule: object, name: str) -> View:
    """It never consumes the capsule."""
    tensor = _TensorBytes.from_address(_capsule_pointer(capsule, b"dltensor"))
    data, place, device, ndim, code, bits, lanes, shape, strides, offset = _TENSOR.unpack(tensor)
    gpu = device if place in (_CUDA, _CUDA_MANAGED) else None
    dtype = _TYPE_NAMES.get((code, bits), "") if lanes == 1 else ""
    view = View(capsule, name, data + offset, gpu, dtype, _integers(shape, ndim))
    if strides and view.size and not _is_row_major(view.shape, _integers(strides, ndim)):
        raise ValueError(f"{name} is not laid out in row-major order")
    return view
