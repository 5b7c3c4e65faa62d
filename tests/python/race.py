"""Times smemhist.bincount beside torch.bincount, and fails unless it is at least twice as fast on every input.

A call is repeated, as in a loop, so smemhist knows what size to expect. first_us is for calls where it does not.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import smemhist
import torch
from smemhist import _bincount

LEAST_SPEEDUP = 2
TURNS, SECONDS_PER_TURN = 8, 0.005


def seconds_of_a_turn(call: Callable[[], object]) -> list[float]:
    """The times from the call until its result is ready."""
    times: list[float] = []
    while sum(times) < SECONDS_PER_TURN:
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return times


def microseconds(*calls: Callable[[], object]) -> list[float]:
    """Each call's median time. They take turns, so that a busy spell of the host falls on all alike."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(TURNS):
        for call, own in zip(calls, times):
            own += seconds_of_a_turn(call)
    return [1e6 * statistics.median(own) for own in times]


def without_memory(call: Callable[[], object]) -> None:
    _bincount._recent_bins.clear()
    call()


def inputs(mib: int) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """Uniform keys are PyTorch's best case, as they contend least."""
    for dtype, all_bins in (("int64", (256, 4096, 50257, 1 << 20)), ("int32", (256, 50257)), ("uint8", (256,))):
        kind = getattr(torch, dtype)
        for bins in all_bins:
            keys = torch.randint(bins, ((mib << 20) // kind.itemsize,), dtype=kind, device="cuda")
            yield f"{dtype} {bins} uniform", keys, {}
            if dtype == "int64":
                yield f"{dtype} {bins} minlength", keys, {"minlength": bins}
                yield f"{dtype} {bins} weights", keys, {"weights": torch.ones_like(keys, dtype=torch.float32)}
            if (dtype, bins) == ("int64", 50257):
                yield f"{dtype} {bins} skewed", (bins ** torch.rand(len(keys), device="cuda")).long(), {}


def main() -> int:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print(f"{'MiB':>5} {'keys, bins and case':24} {'smemhist_us':>11} {'torch_us':>9} {'speedup':>7} {'first_us':>8}")
    misses = 0
    for mib in (64, 256, 1024):
        for name, keys, options in inputs(mib):
            ours, theirs = (partial(function, keys, **options) for function in (smemhist.bincount, torch.bincount))
            right = torch.equal(ours().double(), theirs().double())
            our_time, their_time = microseconds(ours, theirs)
            first = 1e6 * statistics.median(seconds_of_a_turn(partial(without_memory, ours)))
            speedup = their_time / our_time
            verdict = "WRONG" if not right else "MISSED" if speedup < LEAST_SPEEDUP else ""
            row = f"{mib:5} {name:24} {our_time:11.0f} {their_time:9.0f} {speedup:7.2f} {first:8.0f} {verdict}"
            print(row.rstrip())
            misses += bool(verdict)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
