"""One call's keys and weights, and the library's work on them, on their device and the caller's stream."""

from ctypes import c_uint32
from typing import Any, final

from smemhist import _driver, _library
from smemhist._frameworks import framework_of, type_name
from smemhist._view import View

# The library sums float32 and float64. Other weights are first copied as one of those; these fit float32 exactly.
_FIT_FLOAT32 = frozenset(("bool", "int8", "uint8", "int16", "uint16", "float16", "bfloat16", "float32"))
# This is enough to find the extremes and to count in up to 65,536 bins, so that most calls allocate scratch once.
_USUAL_SCRATCH_BYTES = 320 << 10
TOTAL_BYTES = 8
# Of calls that are remembered.
MOST_KINDS = 256

# The GPU is idle until a call is queued, so a repeated one does not ask the library for this again.
_scratch_sizes: dict[tuple[object, ...], int] = {}
# For verdicts. There are as many as there have been calls at once.
_free_words: list[c_uint32] = []


@final
class Job:
    """The memory comes from the caller's framework.

    PyTorch and CuPy reuse freed memory only in the order of its stream, so ours may be freed once its work is queued.
    """

    def __init__(self, keys: object, name: str) -> None:
        self.framework = framework_of(keys, name)
        self._name = name
        self.weights: View | None = None
        self._scratch_bytes = 0

    def __enter__(self) -> "Job":
        self._settings = self.framework.enter()
        try:
            self.keys = self.framework.view(self.framework.plain(self.framework.keys, self._name), self._name)
            self._stream = self.framework.stream()
            _driver.push_device(self.keys.device)
        except BaseException:
            self._undo_settings()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            _driver.pop_device()
        finally:
            self._undo_settings()

    def _undo_settings(self) -> None:
        if self._settings is not None:
            self._settings.close()

    def take_weights(self, weights: object) -> str:
        """Returns the type that they came in."""
        framework = self.framework
        if not framework.owns(weights):
            raise TypeError(
                f"weights must be a {framework.module_name}.{framework.class_name}, as {self._name} is, "
                f"not {type_name(weights)}"
            )
        framework.check_weights(weights)
        weights = framework.plain(weights, "weights")
        given = framework.view(weights, "weights")
        if given.device != self.keys.device:
            raise ValueError(f"{self._name} is on GPU {self.keys.device}, but weights is on GPU {given.device}")
        if given.shape != self.keys.shape:
            raise ValueError(
                f"weights should have the same shape as {self._name}, {self.keys.shape}, not {given.shape}"
            )
        dtype = "float32" if given.dtype in _FIT_FLOAT32 else "float64"
        self.weights = given
        if dtype != given.dtype:
            self.weights = framework.view(framework.cast(weights, dtype), "weights")
        return given.dtype

    def refuse_capture(self, reason: str) -> None:
        if _driver.is_capturing(self._stream):
            raise RuntimeError(f"a CUDA graph cannot capture {reason}")

    def _scratch(self, size: int = 0) -> int:
        size = max(size, _USUAL_SCRATCH_BYTES)
        if size > self._scratch_bytes:
            self._scratch_array = self.framework.empty(size, "uint8")
            self._scratch_address, self._scratch_bytes = self.framework.address(self._scratch_array), size
        return self._scratch_address

    def read(self, address: int, size: int) -> bytes:
        return _driver.read(address, size, self._stream)

    def extremes(self, skipped_bytes: int = 0) -> tuple[float, float]:
        """The least and the greatest key after those bytes."""
        keys = self.keys
        count = keys.size - skipped_bytes // keys.itemsize
        return _library.find_extremes(keys.dtype, keys.address + skipped_bytes, count, self._scratch(), self._stream)

    def _scratch_needed(self, bins: int, edges: int) -> int:
        keys, weights = self.keys, self.weights
        kind = keys.device, keys.dtype, keys.size, weights and weights.dtype, bins, not edges
        size = _scratch_sizes.get(kind)
        if size is None:
            if len(_scratch_sizes) >= MOST_KINDS:
                _scratch_sizes.clear()
            size = _scratch_sizes[kind] = _library.scratch_bytes(_library.request(keys, weights, bins, edges, 0, 0, 0))
        return size

    def run(self, bins: int, *, counts: int = 0, sums: int = 0, ignored: int = 0, edges: int = 0) -> None:
        """Takes addresses, with 0 for none. Without edges, each key is its own bin."""
        size = self._scratch_needed(bins, edges)
        request = _library.request(self.keys, self.weights, bins, edges, counts, sums, ignored)
        _library.run(request, self._scratch(size), size, self._stream)
        if not self.framework.shares_stream:
            _driver.wait(self._stream)

    def _new_totals(self, bins: int) -> tuple[Any, int, int]:
        """The array, and the addresses of the counts and of the sums, one of which is 0."""
        if self.weights is None:
            counts = self.framework.empty(bins, "int64")
            return counts, self.framework.address(counts), 0
        sums = self.framework.empty(bins, "float64")
        return sums, 0, self.framework.address(sums)

    def totals(self, bins: int, edges: int = 0) -> Any:
        """Each bin's count as int64, or with weights its sum as float64."""
        totals, counts, sums = self._new_totals(bins)
        if bins:
            self.run(bins, counts=counts, sums=sums, edges=edges)
        return totals

    def guessed_totals(self, bins: int) -> tuple[Any, int]:
        """The same, and the library's verdict on that number of bins."""
        totals, counts, sums = self._new_totals(bins)
        size = self._scratch_needed(bins, 0)
        # The number of ignored keys comes first in the scratch.
        start = self._scratch(TOTAL_BYTES + size)
        request = _library.request(self.keys, self.weights, bins, 0, counts, sums, start)
        try:
            word = _free_words.pop()
        except IndexError:
            word = _driver.mapped_word()
        _library.run_with_guess(request, start + TOTAL_BYTES, size, self._stream, word)
        verdict = word.value
        # After an error a kernel may still write to it, so only here is it free again.
        _free_words.append(word)
        if not self.framework.shares_stream:
            _driver.wait(self._stream)
        return totals, verdict


def check_bins(bins: int, cause: str) -> None:
    if bins > _library.MAX_BINS:
        raise ValueError(f"{cause} asks for {bins} bins, and the limit is {_library.MAX_BINS}")
