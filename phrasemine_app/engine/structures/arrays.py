"""Array types, and the few whole-array idioms that several algorithms share."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Sparse = Any
"""A `scipy.sparse.csr_matrix`."""

_FEW_KEYS = 1000


def no_ints() -> Ints:
    return np.zeros(0, np.int32)


def sample(items: Sequence[int], most: int) -> Sequence[int]:
    """Pick at most `most` of the items, evenly spaced."""
    return items if len(items) <= most else [items[i * len(items) // most] for i in range(most)]


def joined(arrays: Iterable[NDArray[Any]], dtype: type) -> NDArray[Any]:
    """Concatenate arrays, of which there may be none."""
    return np.concatenate([*arrays] or [np.zeros(0, dtype)])


def grown(values: NDArray[Any], size: int) -> NDArray[Any]:
    """Return the array, or a longer copy padded with zeros if it has less than this size."""
    if size <= len(values):
        return values
    larger = np.zeros(size + size // 16, values.dtype)
    larger[: len(values)] = values
    return larger


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """Concatenate the ranges of indices that have these starts and sizes.

    >>> ranges(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    indices: Ints = (starts + sizes - sizes.cumsum(dtype=sizes.dtype)).repeat(sizes)
    indices += np.arange(len(indices), dtype=indices.dtype)
    return indices


def bounds_of(sizes: Ints | Bools) -> Ints:
    """Return the n + 1 bounds of n rows of these sizes that lie end to end."""
    bounds = np.zeros(len(sizes) + 1, np.intp)
    sizes.cumsum(out=bounds[1:])
    return bounds


def row_ids(sizes: Ints) -> Ints:
    """Return the row of each element, for rows of these sizes that lie end to end."""
    return np.arange(len(sizes), dtype=np.int64).repeat(sizes)


def run_starts(values: NDArray[Any]) -> Ints:
    """Return the index at which each run of equal values begins."""
    return opens_run(values).nonzero()[0]


def run_sizes(starts: Ints, length: int) -> Ints:
    """The lengths of the runs that begin at `starts` and fill an array."""
    sizes = -starts
    sizes[:-1] += starts[1:]
    sizes[-1:] += length
    return sizes


def opens_run(values: NDArray[Any]) -> Bools:
    """Mark the values that differ from the one before."""
    changed = np.empty(len(values), bool)
    changed[:1] = True
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed


def stable_order(keys: Ints) -> Ints:
    """Return the indices that sort keys, none of them negative, with equal ones in their order."""
    bits = len(keys).bit_length()
    if len(keys) < _FEW_KEYS or int(keys.max()).bit_length() + bits > 63:
        return keys.argsort(kind="stable")
    # NumPy sorts numbers ten times as fast as it sorts their indices, so each carries its own.
    packed: Ints = np.left_shift(keys, bits, dtype=np.int64)
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def numbered(keys: Ints) -> tuple[Ints, Ints]:
    """Return the distinct keys in order, and the index of each key among them.

    >>> [each.tolist() for each in numbered(np.array([7, 3, 7]))]
    [[3, 7], [1, 0, 1]]
    """
    order = stable_order(keys) if keys.min(initial=0) >= 0 else keys.argsort()
    in_order = keys.take(order)
    starts = run_starts(in_order)
    numbers = np.empty(len(keys), np.intp)
    numbers[order] = row_ids(run_sizes(starts, len(keys)))
    return in_order[starts], numbers


def falling_order(groups: Ints, values: Floats) -> Ints:
    """Return the indices that sort by group, then by falling value. No value is negative."""
    # Such floats sort as their bits do.
    order = stable_order(~values.astype(np.float32, copy=False).view(np.uint32))
    return order.take(stable_order(groups.take(order)))


def best_of_each(groups: Ints, values: Floats, most: int) -> Ints:
    """Return the indices of the `most` highest values of each group, in `falling_order`.

    >>> best_of_each(np.array([7, 3, 7, 7]), np.array([0.2, 0.1, 0.5, 0.3]), 2).tolist()
    [1, 2, 3]
    """
    order = falling_order(groups, values)
    starts = run_starts(groups[order])
    return order[ranges(starts, np.minimum(run_sizes(starts, len(order)), most))]


def mix(hashes: Ints, values: Ints) -> Ints:
    """Fold one more value into each 64-bit hash, by SplitMix64's finaliser."""
    mixed: Ints = np.add(hashes, values, dtype=np.int64).view(np.uint64)
    mixed += np.uint64(1)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(32)
    return mixed.view(np.int64)
