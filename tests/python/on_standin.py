"""The package on the stand-ins for CuPy, the library and the driver."""

import ctypes
import unittest
from typing import Any

import cupy
import like_numpy
import numpy as np
import smemhist
from like_numpy import keys, normal, weights

standin = ctypes.CDLL("libcuda.so.1")


def variable(name: str, kind: Any = ctypes.c_int) -> Any:
    return kind.in_dll(standin, f"standin_{name}")


class Tests(like_numpy.Tests):
    def to_device(self, values: Any) -> Any:
        return cupy.asarray(values)

    def to_host(self, array: Any) -> Any:
        self.assertIsInstance(array, cupy.ndarray)
        return array.get()

    def tearDown(self) -> None:
        self.assertEqual((variable("depth").value, cupy.devices), (0, [0]), "the current device has changed")

    def test_the_work_goes_to_the_stream_of_the_array_s_device(self) -> None:
        cupy.streams[1] = 1 << 40
        with cupy.Device(1):
            values = cupy.asarray(keys(100))
        for result in (
            smemhist.bincount(values),
            smemhist.bincount(values, minlength=100),
            *smemhist.histogram(values),
        ):
            self.assertEqual(result.device.id, 1)
            self.assertEqual(variable("device_used").value, 1)
            self.assertEqual(variable("stream_used", ctypes.c_void_p).value, 1 << 40)
        with self.assertRaisesRegex(ValueError, "x is on GPU 1, but weights is on GPU 0"):
            smemhist.bincount(values, cupy.asarray(weights()))

    def test_passes_and_waits(self) -> None:
        values, wider = cupy.asarray(keys(100, size=2345)), cupy.asarray(keys(200, size=2345))
        for call, expected in (
            (lambda: smemhist.bincount(values), (2, 1)),
            (lambda: smemhist.bincount(values), (2, 1)),
            (lambda: smemhist.bincount(values), (1, 1)),
            (lambda: smemhist.bincount(wider), (3, 2)),
            (lambda: smemhist.bincount(values), (2, 1)),
            (lambda: smemhist.bincount(values, minlength=100), (1, 1)),
            (lambda: smemhist.bincount(values, length=100), (1, 0)),
            (lambda: smemhist.histogram(values), (2, 1)),
            (lambda: smemhist.histogram(values, range=(0, 9)), (1, 0)),
        ):
            variable("passes").value = variable("waits").value = 0
            call()
            self.assertEqual((variable("passes").value, variable("waits").value), expected)

    def test_a_graph_takes_only_a_fixed_length(self) -> None:
        values = cupy.asarray(keys(100))
        variable("capturing").value = 1
        self.addCleanup(setattr, variable("capturing"), "value", 0)
        self.assertRaisesRegex(RuntimeError, "pass length", smemhist.bincount, values)
        self.assertRaisesRegex(RuntimeError, "cannot capture", smemhist.histogram, values, range=(0, 1))
        self.same(smemhist.bincount(values, length=100), np.bincount(keys(100)))

    def test_other_places(self) -> None:
        cpu, rocm, managed = 1, 10, 13
        for place in (cpu, rocm):
            self.assertRaisesRegex(
                ValueError, "a is not on a CUDA GPU", smemhist.histogram, cupy.ndarray(normal(), place)
            )
        self.same(smemhist.bincount(cupy.ndarray(keys(100), managed)), np.bincount(keys(100)))
        with cupy.Device(2):
            self.assertRaisesRegex(RuntimeError, "invalid device ordinal", smemhist.bincount, cupy.asarray(keys(9)))


if __name__ == "__main__":
    unittest.main()
