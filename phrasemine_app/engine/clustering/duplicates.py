"""Copies and near copies, which would otherwise be each other's only neighbours."""

from collections.abc import Mapping, Sequence

import numpy as np

from phrasemine_app.engine.clustering.vectors import Nearest
from phrasemine_app.engine.structures.arrays import Sparse, mix

IDENTICAL = 0.98


def exact_duplicates(items: Sequence[int], rows: Sparse) -> dict[int, int]:
    """For each item whose row is exactly another's, the lowest such item.

    Many of these would cost a search the square of their number.
    """
    filled = np.diff(rows.indptr).nonzero()[0]
    entries = mix(rows.indices.astype(np.int64) << 32, rows.data.astype(np.float32).view(np.int32))
    digests = np.add.reduceat(entries, rows.indptr[filled]).tolist()
    first: dict[int, int] = {}
    pairs = sorted(zip([items[at] for at in filled.tolist()], digests, strict=True))
    return {item: first[key] for item, key in pairs if first.setdefault(key, item) != item}


def find_copies(
    items: Sequence[int], found: Mapping[int, Nearest], copy_from: float
) -> dict[int, int]:
    """The original of each item that is a copy: one from before `found`, or else the first."""
    original: dict[int, int] = {}

    def root(item: int) -> int:
        while item in original:
            original[item] = original.get(original[item], original[item])
            item = original[item]
        return item

    def seniority(item: int) -> tuple[bool, int]:
        return item in found, item

    for item in items:
        for other, similarity in found[item].items():
            if similarity < max(IDENTICAL, copy_from):
                break
            senior, junior = sorted((root(item), root(other)), key=seniority)
            if junior != senior and junior in found:
                original[junior] = senior
    # A near copy of a near copy need not be like the original, so these form no chains.
    for item in sorted(set(items).difference(original)):
        for other, similarity in found[item].items():
            if similarity < copy_from:
                break
            if other not in original and seniority(other) < seniority(item):
                original[item] = other
                break
    return {copy: root(copy) for copy in list(original)}
