"""Array types, and the few whole-array idioms that several algorithms share."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Sparse = Any
"""A `scipy.sparse.csr_matrix`."""

_LONG = 2000


def no_ints() -> Ints:
    return np.zeros(0, np.int32)


def joined(arrays: Iterable[NDArray[Any]], dtype: type) -> NDArray[Any]:
    """Concatenate arrays, of which there may be none."""
    return np.concatenate([*arrays] or [np.zeros(0, dtype)])


def pieces(values: NDArray[Any], bounds: Ints) -> list[NDArray[Any]]:
    """Cut an array at the given bounds, which include both ends."""
    return [values[start:end] for start, end in pairwise(bounds.tolist())]


def spans(starts: Ints, sizes: Ints) -> Ints:
    """The places in several stretches of an array, one stretch after another.

    >>> spans(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    places: Ints = (starts + sizes - sizes.cumsum(dtype=sizes.dtype)).repeat(sizes)
    places += np.arange(len(places), dtype=places.dtype)
    return places


def run_starts(values: NDArray[Any]) -> Ints:
    """Where each run of equal values begins."""
    return np.flatnonzero(_opens_run(values))


def _opens_run(values: NDArray[Any]) -> Bools:
    changed = np.ones(len(values), bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def sorting_order(keys: Ints) -> Ints:
    """A stable `argsort` of integers, several times as fast on long arrays.

    NumPy sorts values far faster than it orders places, so each place rides in the low bits of its
    key. Keys too wide for that take two passes, as in a radix sort.

    >>> sorting_order(np.repeat([2**62, -5, 7], 1000))[::1000].tolist()
    [1000, 2000, 0]
    """
    if len(keys) < _LONG:
        return keys.argsort(kind="stable")
    places, bits = np.arange(len(keys), dtype=np.uint64), len(keys).bit_length()
    unsigned = np.subtract(keys, keys.min(), dtype=np.int64).view(np.uint64)
    order = places.view(np.int64)
    for shift in range(0, int(unsigned.max()).bit_length(), 64 - bits):
        packed = (unsigned[order] >> shift if shift else unsigned) << bits
        packed |= places
        packed.sort()
        packed &= (1 << bits) - 1
        order = order[packed.view(np.int64)] if shift else packed.view(np.int64)
    return order


def numbered(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them."""
    order = sorting_order(keys)
    ordered = keys[order]
    first = _opens_run(ordered)
    places = np.empty(len(keys), np.int32)
    places[order] = np.cumsum(first, dtype=np.int32) - 1
    return ordered[first], places


def mix(hashes: Ints, values: Ints) -> Ints:
    """Fold one more value into each 64-bit hash, by SplitMix64's finaliser."""
    mixed = (hashes.astype(np.uint64) + values.astype(np.uint64) + np.uint64(1)) * np.uint64(
        0xBF58476D1CE4E5B9
    )
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(32)
    return mixed.view(np.int64)
