"""smemhist.h and guess.h in ctypes. The package carries its own copy of the library."""

import ctypes
import struct
from ctypes import addressof, byref, c_char_p, c_double, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from importlib.resources import files

from smemhist._view import View

MAX_BINS = 1 << 25
GUESS_RIGHT, GUESS_TOO_FEW = 1, 2
_CLOSED, _COUNTS_64 = 2, 4
_TYPES = {
    "bool": 0,
    "uint8": 0,
    "uint16": 1,
    "uint32": 2,
    "int64": 3,
    "float32": 4,
    "int8": 5,
    "int16": 6,
    "int32": 7,
    "uint64": 8,
    "float16": 9,
    "bfloat16": 10,
    "float64": 11,
}

# The statuses that blame an argument are those for its pointer, type, bins, range, count and weights.
_BAD_ARGUMENTS = (1, 2, 3, 4, 5, 15)

# smemhist_request as far as `sums`, with zeros for the range, seven channels and the stride. The library takes the
# fields past `size` as 0. Packing this takes a fraction of the time that filling a ctypes.Structure does.
_REQUEST = struct.Struct("NIiPNI20xPPPIiP64xP")
# GuessArguments as far as the request.
_GUESS_ARGUMENTS = struct.Struct("PNPP")

# In an editable install it does not lie beside this file.
_library = ctypes.CDLL(str(files("smemhist") / "libsmemhist.so"))
_library.smemhist_status_string.restype = c_char_p


def _check(status: int) -> None:
    if status:
        kind = ValueError if status in _BAD_ARGUMENTS else RuntimeError
        raise kind(f"libsmemhist: {_library.smemhist_status_string(status).decode()}")


def request(keys: View, weights: View | None, bins: int, edges: int, counts: int, sums: int, ignored: int) -> bytes:
    """Takes addresses, with 0 for none. Without edges, each key is its own bin."""
    flags = _COUNTS_64 | _CLOSED if edges else _COUNTS_64
    channel = (0, 0, 0) if weights is None else (1, _TYPES[weights.dtype], weights.address)
    return _REQUEST.pack(
        _REQUEST.size, flags, _TYPES[keys.dtype], keys.address, keys.size, bins, edges, counts, ignored, *channel, sums
    )


def scratch_bytes(request: bytes) -> int:
    size = c_size_t()
    _check(_library.smemhist_request_scratch(request, byref(size)))
    return size.value


def run(request: bytes, scratch: int, size: int, stream: int) -> None:
    _check(_library.smemhist_run(request, c_void_p(scratch), c_size_t(size), c_void_p(stream)))


def run_with_guess(request: bytes, scratch: int, size: int, stream: int, verdict: c_uint32) -> None:
    _check(_library.smemhist_run_with_guess(_GUESS_ARGUMENTS.pack(scratch, size, stream, addressof(verdict)) + request))


def find_extremes(dtype: str, keys: int, count: int, scratch: int, stream: int) -> tuple[float, float]:
    """The least and the greatest key. Those of integers are exact, as Python's ints."""
    member = c_double if "float" in dtype else c_int64 if dtype.startswith("int") else c_uint64
    found = (member * 2)()
    _check(
        _library.smemhist_find_extremes(
            _TYPES[dtype], c_void_p(keys), c_size_t(count), found, c_void_p(scratch), c_void_p(stream)
        )
    )
    return found[0], found[1]
