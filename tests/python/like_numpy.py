"""Tests that hold for every framework: the same call gives NumPy's result, or its kind of error."""

import unittest
import warnings
from typing import Any
from unittest import mock

import numpy as np
import smemhist
from smemhist import _bincount

INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
FLOATS = ("float16", "float32", "float64")
SIZE = 70_001


def keys(bins: int, dtype: str = "int32", size: int = SIZE) -> Any:
    return np.random.default_rng(bins).integers(bins, size=size).astype(dtype)


def normal(dtype: str = "float32") -> Any:
    return np.random.default_rng(1).normal(size=SIZE).astype(dtype)


def weights(dtype: str = "float32", size: int = SIZE) -> Any:
    """NumPy's sums of these are exact too, so that the results must be equal."""
    values = np.random.default_rng(2).integers(-3, 5, size=size)
    return (values / 4 if "float" in dtype else values).astype(dtype)


class Tests(unittest.TestCase):
    """A framework's module derives from this, and says how its arrays are made and read."""

    def to_device(self, values: Any) -> Any:
        raise NotImplementedError

    def to_host(self, array: Any) -> Any:
        """It also checks that this is the framework's array, on a GPU."""
        raise NotImplementedError

    def same(self, array: Any, expected: Any) -> None:
        np.testing.assert_array_equal(self.to_host(array), expected, strict=True)

    def agree(self, function: str, values: Any, error: type[Exception] | None = None, **arguments: Any) -> None:
        shown = {name: getattr(value, "dtype", value) for name, value in arguments.items()}
        with self.subTest(f"{function} of {values.dtype}{values.shape} with {shown}"):
            moved = {k: self.to_device(v) if isinstance(v, np.ndarray) else v for k, v in arguments.items()}
            if error:
                self.assertRaises(error, getattr(np, function), values, **arguments)
                self.assertRaises(error, getattr(smemhist, function), self.to_device(values), **moved)
                return
            expected = getattr(np, function)(values, **arguments)
            given = self.to_device(values)
            result = getattr(smemhist, function)(given, **moved)
            for ours, theirs in zip(result, expected) if function == "histogram" else [(result, expected)]:
                self.same(ours, theirs)
            self.same(given, values)

    def test_bincount_of_each_type(self) -> None:
        for dtype in INTEGERS:
            self.agree("bincount", keys(100, dtype))
        self.agree("bincount", keys(2, "bool"))
        self.agree("bincount", keys(256, "uint8"))

    def test_bincount_sizes(self) -> None:
        for bins in (1, 5000, 1 << 20):
            self.agree("bincount", keys(bins))
        for minlength in (1, 99, 100, 300):
            self.agree("bincount", keys(100), minlength=minlength)
            self.agree("bincount", keys(100), minlength=minlength, weights=weights())
        self.agree("bincount", keys(100, size=1))
        for minlength in (0, 100):
            self.agree("bincount", keys(100, size=0), minlength=minlength)
            self.agree("bincount", keys(100, size=0), minlength=minlength, weights=weights(size=0))

    def test_bincount_that_guesses_from_a_sample(self) -> None:
        with mock.patch.multiple(_bincount, _GUESS_FROM_BYTES=4096, _SAMPLE_BYTES=4096):
            for first in (0, 100, 127, 128, 5000):
                values = keys(100)
                values[0] = first
                _bincount._recent_bins.clear()
                self.agree("bincount", values)
                # A bin that is in use stays, even if its sum is 0.
                self.agree("bincount", values, weights=np.zeros(SIZE))
            values[0] = -1
            _bincount._recent_bins.clear()
            self.agree("bincount", values, ValueError)

    def test_bincount_that_expects_the_size_of_the_calls_before(self) -> None:
        usual = keys(100)
        negative = np.concatenate(([-1], usual[1:]))
        for options in ({}, {"minlength": 70}, {"weights": weights()}, {"weights": np.zeros(SIZE)}):
            for values in (usual, usual // 2, usual * 2, negative):
                for _ in range(2):
                    self.agree("bincount", usual, **options)
                self.agree("bincount", values, ValueError if values is negative else None, **options)

    def test_bincount_weights(self) -> None:
        for dtype in ("bool", "int8", "int32", "int64", *FLOATS):
            self.agree("bincount", keys(100), weights=weights(dtype))
        self.agree("bincount", np.arange(3), weights=np.array([2**24 + 1, -(2**31), 5], "int32"))
        self.agree("bincount", np.array([0, 0, 1, 1, 2]), weights=np.array([np.inf, -np.inf, np.inf, 1, np.nan]))

    def test_length_fixes_the_size(self) -> None:
        values = self.to_device(np.array([-1, 0, 2, 2, 3, 2**31 - 1], "int32"))
        self.same(smemhist.bincount(values, minlength=9, length=3), np.array([1, 0, 2]))
        self.same(smemhist.bincount(values, values, length=3), np.array([0.0, 0.0, 4.0]))
        self.same(smemhist.bincount(values, length=0), np.zeros(0, "int64"))

    def test_bincount_errors(self) -> None:
        for dtype in ("int8", "int16", "int32", "int64"):
            for place in (0, SIZE // 2, SIZE - 1):
                values = keys(100, dtype)
                values[place] = -1
                self.agree("bincount", values, ValueError)
            self.agree("bincount", values, ValueError, minlength=300)
        self.agree("bincount", np.array([2**63], "uint64"), ValueError)
        self.agree("bincount", normal(), TypeError)
        self.agree("bincount", np.zeros((2, 2), "int32"), ValueError)
        self.agree("bincount", np.array(1), ValueError)
        self.agree("bincount", keys(100), ValueError, minlength=-1)
        self.agree("bincount", keys(100), TypeError, minlength=2.0)
        self.agree("bincount", keys(100), ValueError, weights=weights(size=3))
        self.agree("bincount", keys(100), TypeError, weights=weights("complex64"))

    def test_histogram_of_each_type(self) -> None:
        for dtype in INTEGERS:
            limits = np.iinfo(dtype)
            values = np.random.default_rng(3).integers(limits.min, limits.max, SIZE, dtype, endpoint=True)
            self.agree("histogram", values)
        for dtype in FLOATS:
            self.agree("histogram", normal(dtype))
            self.agree("histogram", normal(dtype) - 9)
            self.agree("histogram", normal(dtype), range=(-0.7, 1.3))
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            self.agree("histogram", keys(2, "bool"))
        self.assertEqual(sum("from bool to" in str(warning.message) for warning in warned), 2)

    def test_histogram_on_and_beside_its_edges(self) -> None:
        for dtype in FLOATS[1:]:
            for bins, bounds in ((10, (0, 1)), (1000, (-0.3, 0.7))):
                edges = np.linspace(*bounds, bins + 1).astype(dtype)
                values = np.concatenate([edges, np.nextafter(edges, edges + 1), np.nextafter(edges, edges - 1)])
                self.agree("histogram", values, bins=bins, range=bounds)
        self.agree("histogram", keys(101), range=(0, 100))
        self.agree("histogram", keys(256, "uint8"), bins=256, range=(0, 256))

    def test_histogram_of_odd_inputs(self) -> None:
        for dtype in ("int32", "float32"):
            self.agree("histogram", np.zeros(0, dtype))
            self.agree("histogram", np.full(SIZE, 7, dtype))
        self.agree("histogram", np.array(3.0))
        self.agree("histogram", normal(), range=(1, 1))
        self.agree("histogram", normal()[1:].reshape(7, 100, 100), weights=weights()[1:].reshape(7, 100, 100))
        for odd in (np.nan, -np.nan, np.inf, -np.inf):
            for dtype in FLOATS:
                values = normal(dtype)
                values[SIZE // 2] = odd
                self.agree("histogram", values, ValueError)
            self.agree("histogram", values, range=(-1, 1))
            self.agree("histogram", values, bins=[-np.inf, 0, np.inf])

    def test_histogram_with_given_edges(self) -> None:
        for edges in ([0, 1, 1, 50, 99], [0, 99, 99], [0.5, 2.5, 70], range(10), [3], np.array([1, 5, 25], "float32")):
            self.agree("histogram", keys(100), bins=edges)
        self.agree("histogram", normal(), bins=[-0.1, 0.1, 0.7], range=(5, 6), weights=weights())
        self.same(
            smemhist.histogram(self.to_device(keys(100)), np.arange(9, dtype=">i4")[::2])[1], np.int32([0, 2, 4, 6, 8])
        )

    def test_histogram_weights_and_density(self) -> None:
        for dtype in ("bool", "int16", "int32", "uint8", "int64", "float32", "float64"):
            self.agree("histogram", normal(), weights=abs(weights(dtype)))
        self.agree("histogram", keys(100, size=500), weights=weights("float16", 500))
        self.agree("histogram", normal(), density=True)
        self.agree("histogram", normal(), bins=[-3, 0, 0.5], weights=weights(), density=True)

    def test_bins_and_range_may_be_on_the_device(self) -> None:
        self.agree("histogram", normal(), bins=np.array(10))
        bounds = np.float32(-0.7), np.float32(0.9)
        result = smemhist.histogram(self.to_device(normal()), range=[self.to_device(np.array(b)) for b in bounds])
        for ours, theirs in zip(result, np.histogram(normal(), range=bounds)):
            self.same(ours, theirs)

    def test_histogram_errors(self) -> None:
        for bins in (0, -1, [2, 1], [[1, 2], [3, 4]]):
            self.agree("histogram", normal(), ValueError, bins=bins)
        self.agree("histogram", normal(), TypeError, bins=2.5)
        for bounds in ((1, 0), (0, np.inf), (np.nan, 1), (1, 2, 3)):
            self.agree("histogram", normal(), ValueError, range=bounds)
        self.agree("histogram", normal(), ValueError, weights=weights().reshape(1, -1))

    def test_views(self) -> None:
        values, masses = keys(100, "int16"), weights()
        for part in (slice(1, None), slice(3, None, 2)):
            result = smemhist.bincount(self.to_device(values)[part], self.to_device(masses)[part])
            self.same(result, np.bincount(values[part], masses[part]))
        values, masses = values[1:].reshape(700, 100), masses[1:].reshape(100, 700)
        result = smemhist.histogram(self.to_device(values).T, weights=self.to_device(masses))[0]
        self.same(result, np.histogram(values.T, weights=masses)[0])

    def test_results_do_not_share_memory(self) -> None:
        results = [smemhist.bincount(self.to_device(np.zeros(size, "int32")), length=1) for size in (1, 2, 3)]
        self.assertEqual([self.to_host(result)[0] for result in results], [1, 2, 3])

    def test_what_numpy_takes_and_we_do_not(self) -> None:
        values = self.to_device(keys(100, "int64"))
        for error, words, call in (
            (TypeError, "x must be a PyTorch, CuPy or JAX array .* numpy.ndarray", lambda: smemhist.bincount(keys(9))),
            (TypeError, "a must be a PyTorch, .* not list", lambda: smemhist.histogram([1])),
            (TypeError, "weights must be a .* numpy.ndarray", lambda: smemhist.bincount(values, weights())),
            (TypeError, "no estimators", lambda: smemhist.histogram(values, "auto")),
            (TypeError, "edges must be", lambda: smemhist.histogram(values, ["a", "b"])),
            (ValueError, "no NaN", lambda: smemhist.histogram(values, [0, np.nan])),
            (ValueError, "within", lambda: smemhist.histogram(values, [0, 2**53 + 1])),
            (ValueError, "the limit is 33554432", lambda: smemhist.histogram(values, 10**12)),
            (ValueError, "the limit is 33554432", lambda: smemhist.bincount(values, length=2**32 + 1)),
            (ValueError, "greatest element", lambda: smemhist.bincount(self.to_device(np.array([2**32 + 1])))),
        ):
            with self.subTest(words):
                self.assertRaisesRegex(error, words, call)
