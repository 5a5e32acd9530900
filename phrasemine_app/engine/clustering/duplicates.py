"""Finds duplicates, which would otherwise be each other's only neighbours.

Similarity only proposes candidates. The caller's test decides.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.clustering.vectors import Nearest
from phrasemine_app.engine.structures.arrays import Sparse, mix

_CANDIDATES = 3


class DuplicateTest(NamedTuple):
    """An item's few nearest neighbours are candidates if they are similar enough."""

    least_similarity: float = 0.98
    confirms: Callable[[int, int], bool] = lambda first, second: True
    digest: Callable[[int], str] = lambda item: ""
    """Of all that an item holds, if it is known. Supporting items must agree in it."""


def exact_duplicates(items: Sequence[int], rows: Sparse, test: DuplicateTest) -> dict[int, int]:
    """Map each item to the lowest one with exactly the same row, if the test confirms it.

    Many of these would cost a search the square of their number.
    """
    filled = np.diff(rows.indptr).nonzero()[0]
    entries = mix(rows.indices.astype(np.int64) << 32, rows.data.astype(np.float32).view(np.int32))
    digests = np.add.reduceat(entries, rows.indptr[filled]).tolist()
    first: dict[int, int] = {}
    return {
        item: first[key]
        for item, key in sorted(zip([items[at] for at in filled.tolist()], digests, strict=True))
        if first.setdefault(key, item) != item and test.confirms(first[key], item)
    }


def identical_items(items: Iterable[int], test: DuplicateTest) -> dict[int, int]:
    """Map each item to the lowest one with the same digest, if the test confirms it."""
    first: dict[str, int] = {}
    return {
        item: original
        for item in sorted(items)
        if (digest := test.digest(item))
        and (original := first.setdefault(digest, item)) != item
        and test.confirms(original, item)
    }


def near_duplicates(
    items: Sequence[int], found: Mapping[int, Nearest], test: DuplicateTest
) -> dict[int, int]:
    """Map each duplicate to its original: an item from before `found`, or else the lowest."""
    original: dict[int, int] = {}

    def root(item: int) -> int:
        while item in original:
            original[item] = original.get(original[item], original[item])
            item = original[item]
        return item

    for item in sorted(items):
        others = (other for other in found[item] if other != item)
        for other in islice(others, _CANDIDATES):
            if found[item][other] >= test.least_similarity:
                senior, junior = sorted((root(item), root(other)), key=lambda i: (i in found, i))
                if junior != senior and junior in found and test.confirms(senior, junior):
                    original[junior] = senior
    # A duplicate of a duplicate need not be one of the original.
    return {copy: root(copy) for copy in list(original) if test.confirms(root(copy), copy)}
