import operator
from typing import Any, SupportsIndex, cast

from smemhist._dlpack import Array
from smemhist._job import MOST_KINDS, TOTAL_BYTES, Job, check_bins
from smemhist._library import GUESS_RIGHT, GUESS_TOO_FEW

# From this size on, a second pass over the keys costs more than a guess from a sample of them.
_GUESS_FROM_BYTES = 128 << 20
_SAMPLE_BYTES = 4 << 20
# How many bins past the sample's greatest key are counted too.
_SPARE_BINS = 1024

# The sizes of the last two results, by the keys' type and length and the minlength. They decide only the speed.
_recent_bins: dict[tuple[str, int, int], tuple[int, int]] = {}


def bincount(
    x: Array, weights: Array | None = None, minlength: SupportsIndex = 0, *, length: SupportsIndex | None = None
) -> Array:
    """Counts how often each value occurs in `x`, as `numpy.bincount` does.

    Args:
        x: A 1-D array of non-negative integers or booleans, on a CUDA GPU.
        weights: An array like `x`, to be summed in place of the counting. Each sum is exact, and rounded once.
        minlength: The least number of bins.
        length: The exact number of bins, whatever `minlength` is. Keys outside them, negative ones included,
            are left out, and the call does not wait for the GPU.

    Returns:
        The same kind of array as `x`, on its device: int64 counts, or float64 sums.
    """
    least_bins = _number_of_bins(minlength, "minlength")
    fixed_bins = None if length is None else _number_of_bins(length, "length")
    with Job(x, "x") as job:
        if len(job.keys.shape) != 1:
            raise ValueError(f"x must have one dimension, but its shape is {job.keys.shape}")
        if "float" in job.keys.dtype:
            raise TypeError(f"x must hold integers, not {job.keys.dtype}; histogram takes floats")
        if weights is not None:
            job.take_weights(weights)
        totals = _all_totals(job, least_bins) if fixed_bins is None else job.totals(fixed_bins)
        return cast(Array, job.framework.as_result(totals))


def _number_of_bins(value: SupportsIndex, name: str) -> int:
    try:
        bins = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if bins < 0:
        raise ValueError(f"{name} must not be negative")
    check_bins(bins, name)
    return bins


def _all_totals(job: Job, least_bins: int) -> Any:
    """With as many bins as the keys need. A right guess at that number saves the pass that finds it."""
    keys = job.keys
    if not keys.size:
        # NumPy gives integers here, even with weights.
        return job.framework.cast(job.totals(least_bins), "int64")
    job.refuse_capture("a bincount whose size depends on the keys; pass length")
    kind = keys.dtype, keys.size, least_bins
    earlier, latest = _recent_bins.get(kind, (0, 0))
    found = None
    if latest and latest == earlier:
        found = _totals_in_expected_bins(job, least_bins, latest)
    # Callers who give a minlength mostly know their keys, unless it only guards against an empty result.
    elif least_bins > 1:
        found = _totals_in_expected_bins(job, least_bins, least_bins)
    elif keys.size * keys.itemsize >= _GUESS_FROM_BYTES:
        found = _totals_in_sampled_bins(job)
    if found is None:
        bins = max(least_bins, _bins_needed(job))
        found = job.totals(bins), bins
    if len(_recent_bins) >= MOST_KINDS:
        _recent_bins.clear()
    _recent_bins[kind] = latest, found[1]
    return found[0]


def _bins_needed(job: Job, skipped_bytes: int = 0) -> int:
    least, greatest = job.extremes(skipped_bytes)
    if least < 0:
        raise ValueError(f"x must have no negative elements, but has {least}")
    check_bins(int(greatest) + 1, "the greatest element of x")
    return int(greatest) + 1


def _totals_in_expected_bins(job: Job, least_bins: int, bins: int) -> tuple[Any, int] | None:
    """The totals and their number, or None if a key lies outside `bins` bins."""
    totals, verdict = job.guessed_totals(bins)
    if verdict == GUESS_TOO_FEW:
        return None
    if verdict == GUESS_RIGHT or bins == least_bins:
        return totals, bins
    # The last bin has no key.
    bins = max(least_bins, _bins_needed(job))
    return totals[:bins], bins


def _totals_in_sampled_bins(job: Job) -> tuple[Any, int] | None:
    """The same for the bins that the last keys need, and some to spare. Sorted keys have their greatest there."""
    needed = _bins_needed(job, skipped_bytes=job.keys.size * job.keys.itemsize - _SAMPLE_BYTES)
    # The library changes to slower plans just past powers of two.
    bins = min(needed + _SPARE_BINS, 1 << (needed - 1).bit_length())
    if bins == needed:
        return _totals_in_expected_bins(job, needed, needed)
    # Only a count tells whether a spare bin is empty.
    framework = job.framework
    counts = framework.empty(bins + 1, "int64")
    sums = None if job.weights is None else framework.empty(bins, "float64")
    start = framework.address(counts)
    job.run(bins, counts=start, sums=0 if sums is None else framework.address(sums), ignored=start + bins * TOTAL_BYTES)
    end = job.read(start + needed * TOTAL_BYTES, (bins + 1 - needed) * TOTAL_BYTES)
    used = needed + (len(end.rstrip(b"\0")) + TOTAL_BYTES - 1) // TOTAL_BYTES
    return None if used > bins else ((counts if sums is None else sums)[:used], used)
