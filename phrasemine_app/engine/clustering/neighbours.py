"""Finds new items' nearest neighbours, leaving out duplicates and chance matches."""

from statistics import median

from phrasemine_app.engine.clustering.duplicates import (
    DuplicateTest,
    exact_duplicates,
    near_duplicates,
)
from phrasemine_app.engine.clustering.knn_graph import KEPT, KnnGraph
from phrasemine_app.engine.clustering.vectors import Nearest, Vectors

_FLOOR, _FLOOR_IF_FEW = 0.004, 0.2
_FLOOR_SHARE, _OUTLIER_SHARE = 0.2, 0.35
"""Of the usual similarity of an item to its nearest neighbour."""
_OUTLIER_AT_MOST = 0.06
_BY_CHANCE = 3
_FEW_NEW_ITEMS = 200


def find(
    vectors: Vectors, graph: KnnGraph, items: list[int], test: DuplicateTest, *, refit: bool
) -> tuple[dict[int, Nearest], dict[int, int]]:
    """Return the neighbours of the items that are not duplicates, and each duplicate's original.

    A re-fit brings every item, and so also sets what counts as chance in `graph`.
    """
    # In a small collection, words of everyday use still look rare, and so alike.
    floor = max(graph.floor, _FLOOR + _FLOOR_IF_FEW / (len(vectors.rows) + 3))
    # A new item may be among the nearest of an item that is not among its own.
    count = KEPT + 1 if refit or len(items) > _FEW_NEW_ITEMS else 3 * KEPT
    found, copies = _search(vectors, items, count, floor, test)
    if refit:
        usual = median([*map(_best, found.values())] or [0])
        graph.floor = floor = max(floor, _FLOOR_SHARE * usual)
        graph.outlier_below = min(_OUTLIER_SHARE * usual, _OUTLIER_AT_MOST)
    outliers = {item for item, nearest in found.items() if is_outlier(nearest, graph)}
    for item, nearest in found.items():
        if item in outliers:
            found[item] = {}
        elif min(nearest.values(), default=1) <= floor or not outliers.isdisjoint(nearest):
            found[item] = {k: v for k, v in nearest.items() if v > floor and k not in outliers}
    return found, copies


def is_outlier(nearest: Nearest, graph: KnnGraph) -> bool:
    """Whether an item shares only a chance word with two or three others."""
    return _best(nearest) < graph.outlier_below and (
        sum(value > graph.floor for value in nearest.values()) <= _BY_CHANCE
    )


def _search(
    vectors: Vectors, items: list[int], count: int, floor: float, test: DuplicateTest
) -> tuple[dict[int, Nearest], dict[int, int]]:
    """Search for neighbours, and again for items whose lists were crowded with duplicates."""
    original_of = exact_duplicates(items, vectors.matrix(items), test) if len(items) > 1 else {}
    items = [item for item in items if item not in original_of]
    vectors.offer(items)
    found: dict[int, Nearest] = {}
    while items:
        found.update(zip(items, vectors.nearest(vectors.matrix(items), count, floor), strict=True))
        copies = near_duplicates(items, found, test)
        original_of = {copy: copies.get(o, o) for copy, o in original_of.items()} | copies
        vectors.withdraw(copies)
        items = []
        for item in copies:
            del found[item]
        for item, nearest in found.items():
            nearest.pop(item, None)
            if copies and not nearest.keys().isdisjoint(copies.keys()):
                found[item] = {k: v for k, v in nearest.items() if k not in copies}
                if len(nearest) >= count - 1 and len(found[item]) < 0.75 * KEPT:
                    items.append(item)
    return found, original_of


def _best(nearest: Nearest) -> float:
    return next(iter(nearest.values()), 0.0)
