"""The package on PyTorch and a GPU."""

import math
import unittest
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import like_numpy
import numpy as np
import smemhist
import torch
from like_numpy import keys, normal, weights
from smemhist import _bincount


class Tests(like_numpy.Tests):
    def to_device(self, values: Any) -> Any:
        return torch.from_numpy(values).cuda()

    def to_host(self, array: Any) -> Any:
        self.assertTrue(array.is_cuda)
        return array.cpu().numpy()

    def test_a_side_stream(self) -> None:
        values, masses = self.to_device(keys(100)), self.to_device(weights())
        for call, expected in (
            (smemhist.bincount, np.bincount(keys(100))),
            (lambda x: smemhist.bincount(x, masses, length=100), np.bincount(keys(100), weights())),
            (lambda x: smemhist.histogram(x, range=(0, 50))[0], np.histogram(keys(100), range=(0, 50))[0]),
        ):
            # A kernel's first launch can wait for every stream.
            call(values)
            late = torch.zeros_like(values)
            torch.cuda.synchronize()
            with torch.cuda.stream(torch.cuda.Stream()):
                torch.cuda._sleep(20_000_000)
                late.copy_(values)
                self.same(call(late), expected)

    def test_a_graph(self) -> None:
        values = self.to_device(np.zeros_like(keys(100)))
        smemhist.bincount(values, length=100)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            counts = smemhist.bincount(values, length=100)
            self.assertRaisesRegex(RuntimeError, "pass length", smemhist.bincount, values)
        values.copy_(self.to_device(keys(100)))
        graph.replay()
        self.same(counts, np.bincount(keys(100)))

    def test_new_threads(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            for counts in pool.map(smemhist.bincount, [self.to_device(keys(100))] * 8):
                self.same(counts, np.bincount(keys(100)))

    def test_long_inputs_are_not_copied(self) -> None:
        values = torch.ones((1 << 32) + 5, dtype=torch.uint8, device="cuda")
        values[-2] = 3
        torch.cuda.reset_peak_memory_stats()
        self.same(smemhist.bincount(values), np.array([0, (1 << 32) + 4, 0, 1]))
        self.same(smemhist.histogram(values, 2)[0], np.array([(1 << 32) + 4, 1]))
        self.assertLess(torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated(), 1 << 20)

    def test_an_extreme_is_found_wherever_it_lies(self) -> None:
        for dtype in (torch.int8, torch.float16, torch.float32, torch.int64):
            size = (40 << 20) // dtype.itemsize + 3
            values = torch.zeros(size + 1, dtype=dtype, device="cuda")[1:]
            for place in (0, *range(1000, 1016), size // 2, size - 5000, size - 2):
                values[place], values[place + 1] = 9, -7
                self.assertEqual(smemhist.histogram(values, 1)[1].tolist(), [-7, 9], (dtype, place))
                values[place : place + 2] = 0

    def test_guesses_at_many_bins(self) -> None:
        """The verdict comes from an exchange, the first or a later sort, the first of two passes, or the counts."""
        for bins, size, dtype in (
            (1 << 20, 100_000, "float32"),
            (1 << 20, 5_000_001, "float32"),
            (1 << 20, 5_000_000, "float64"),
            (1_200_000, 100_000, "float64"),
            (1 << 20, 5_000_000, None),
        ):
            values = keys(bins - 1, size=size)
            masses = weights(dtype, size) if dtype else None
            for place in (0, -1):
                for key in (bins - 1, bins - 2, bins, 7):
                    values[place] = key
                    _bincount._recent_bins["int32", size, 0] = bins, bins
                    self.agree("bincount", values, weights=masses)

    def test_guesses_when_an_exchange_stops(self) -> None:
        """An exchange and the sorts after it each see some of the keys. Past 86 million there are two sorts."""
        bins = 1 << 20
        for size in (12_000_001, 100_000_003):
            values = torch.randint(bins - 2, (size,), device="cuda")
            for stop in (0, size // 16, size // 2, size - 2_000_000):
                masses = torch.ones(size, device="cuda")
                masses[stop] = 2.0**30
                for place in (0, -1):
                    for key in (bins - 1, bins, 7):
                        values[place] = key
                        _bincount._recent_bins["int64", size, 0] = bins, bins
                        expected = torch.bincount(values, masses.double())
                        self.assertTrue(torch.equal(smemhist.bincount(values, masses), expected), (stop, place, key))

    def test_sums_are_exact(self) -> None:
        masses = np.ldexp(normal("float64"), keys(200) - 100)
        expected = np.array([math.fsum(masses[keys(5) == key]) for key in range(5)])
        self.same(smemhist.bincount(self.to_device(keys(5)), self.to_device(masses)), expected)

    def test_bfloat16(self) -> None:
        values = self.to_device(normal()).bfloat16()
        for ours, theirs in zip(smemhist.histogram(values), np.histogram(self.to_host(values.float()))):
            self.same(ours, theirs)
        self.assertEqual(smemhist.histogram(values, weights=values)[0].dtype, torch.bfloat16)

    def test_gradients(self) -> None:
        values = torch.nn.Parameter(self.to_device(weights()))
        self.same(smemhist.histogram(values)[0], np.histogram(weights())[0])
        self.assertRaisesRegex(ValueError, "detach", smemhist.histogram, values, weights=values)
        with torch.no_grad():
            self.same(smemhist.histogram(values, weights=values)[0], np.histogram(weights(), weights=weights())[0])

    def test_tensors_that_are_not_what_their_memory_holds(self) -> None:
        negated = self.to_device(np.array([2j], "complex64")).conj().imag
        self.same(smemhist.histogram(negated, 1)[1], np.float32([-2.5, -1.5]))
        self.same(smemhist.bincount(self.to_device(np.array([1])).expand(5)), np.array([0, 5]))
        self.assertRaisesRegex(TypeError, "dense", smemhist.histogram, torch.ones(3).to_sparse())

    def test_tensors_on_the_cpu(self) -> None:
        on_cpu = torch.from_numpy(keys(100))
        self.assertRaisesRegex(ValueError, "x is not on a CUDA GPU", smemhist.bincount, on_cpu)
        self.assertRaisesRegex(ValueError, "weights is not on", smemhist.bincount, on_cpu.cuda(), on_cpu)


if __name__ == "__main__":
    unittest.main()
