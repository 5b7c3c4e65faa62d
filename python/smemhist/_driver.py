"""The few calls of the CUDA driver that choose a device, wait for a stream and read results.

Unlike the runtime's cudaSetDevice, pushing a context leaves the thread as it was, with none if it had none.
"""

import ctypes
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache


@cache
def _driver() -> ctypes.CDLL:
    # Not on import, which must work on a machine with no driver.
    return ctypes.CDLL("libcuda.so.1")


def _check(status: int) -> None:
    if status:
        words = c_char_p()
        _driver().cuGetErrorString(status, byref(words))
        raise RuntimeError(f"CUDA error {status}: {(words.value or b'unknown error').decode()}")


@cache
def _primary_context(number: int) -> c_void_p:
    device, context = c_int(), c_void_p()
    _check(_driver().cuDeviceGet(byref(device), number))
    _check(_driver().cuDevicePrimaryCtxRetain(byref(context), device))
    return context


def push_device(number: int) -> None:
    _check(_driver().cuCtxPushCurrent_v2(_primary_context(number)))


def pop_device() -> None:
    _check(_driver().cuCtxPopCurrent_v2(byref(c_void_p())))


def is_capturing(stream: int) -> bool:
    status = c_int()
    _check(_driver().cuStreamIsCapturing(c_void_p(stream), byref(status)))
    return status.value != 0


def wait(stream: int) -> None:
    _check(_driver().cuStreamSynchronize(c_void_p(stream)))


def read(address: int, size: int, stream: int) -> bytes:
    """Bytes of device memory, as the stream's work leaves them."""
    buffer = (ctypes.c_char * size)()
    _check(_driver().cuMemcpyDtoHAsync_v2(buffer, c_uint64(address), c_size_t(size), c_void_p(stream)))
    wait(stream)
    return buffer.raw


def mapped_word() -> c_uint32:
    """Host memory that every GPU can write to. It is never freed, which would wait for them all."""
    portable, mapped = 1, 2
    address = c_void_p()
    _check(_driver().cuMemHostAlloc(byref(address), c_size_t(ctypes.sizeof(c_uint32)), portable | mapped))
    return c_uint32.from_address(address.value or 0)
