"""New items' nearest neighbours, without their copies and without matches that are only chance."""

from statistics import median

from phrasemine_app.engine.clustering.duplicates import exact_duplicates, find_copies
from phrasemine_app.engine.clustering.knn_graph import KEPT, KnnGraph
from phrasemine_app.engine.clustering.vectors import Nearest, Vectors

_FLOOR, _FLOOR_IF_FEW = 0.004, 0.2
_FLOOR_SHARE, _STRANGER_SHARE = 0.2, 0.35
"""Of the usual similarity of an item to its nearest neighbour."""
_STRANGER_AT_MOST = 0.06
_BY_CHANCE = 3
_FEW_NEWCOMERS = 200


def find(
    vectors: Vectors, links: KnnGraph, items: list[int], copy_from: float, *, refit: bool
) -> tuple[dict[int, Nearest], dict[int, int]]:
    """The neighbours of the items that are no copies, and the original of each that is one.

    A re-fit brings every item, and so also sets what counts as chance in `links`.
    """
    # In a small collection, words of everyday use still look rare, and so alike.
    floor = max(links.floor, _FLOOR + _FLOOR_IF_FEW / (len(vectors.rows) + 3))
    # A newcomer may be among the nearest of an item that is not among its own.
    count = KEPT + 1 if refit or len(items) > _FEW_NEWCOMERS else 3 * KEPT
    found, copies = _search(vectors, items, count, floor, copy_from)
    if refit:
        usual = median([*map(_best, found.values())] or [0])
        links.floor = floor = max(floor, _FLOOR_SHARE * usual)
        links.outlier_below = min(_STRANGER_SHARE * usual, _STRANGER_AT_MOST)
    strangers = {item for item, nearest in found.items() if is_outlier(nearest, links)}
    for item, nearest in found.items():
        if item in strangers:
            found[item] = {}
        elif min(nearest.values(), default=1) <= floor or not strangers.isdisjoint(nearest):
            found[item] = {k: v for k, v in nearest.items() if v > floor and k not in strangers}
    return found, copies


def is_outlier(nearest: Nearest, links: KnnGraph) -> bool:
    """Whether an item shares only a chance word with two or three others."""
    return _best(nearest) < links.outlier_below and (
        sum(value > links.floor for value in nearest.values()) <= _BY_CHANCE
    )


def _search(
    vectors: Vectors, items: list[int], count: int, floor: float, copy_from: float
) -> tuple[dict[int, Nearest], dict[int, int]]:
    """An item whose list was crowded with copies is searched for again once they are out."""
    original_of = exact_duplicates(items, vectors.matrix(items)) if len(items) > 1 else {}
    items = [item for item in items if item not in original_of]
    vectors.offer(items)
    found: dict[int, Nearest] = {}
    while items:
        found.update(zip(items, vectors.nearest(vectors.matrix(items), count, floor), strict=True))
        copies = find_copies(items, found, copy_from)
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
