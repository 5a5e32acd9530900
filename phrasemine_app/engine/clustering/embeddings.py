"""Items' sentence embeddings, and the search for the nearest of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec
import numpy as np

from phrasemine_app.engine.structures.arrays import Floats

_CENTRING = 0.75
"""The share of the items' mean that is taken out, since all of a course is about one field."""
_SETTLED_FROM = 10
"""The mean of few items is mostly those items, so less of it is taken out."""
_SCALE = 1024
"""Vectors are scaled by this and rounded. Their products are then exact on every processor."""
_IN_CENTROIDS = 0.11
"""What an item's embedding weighs in a cluster's centroid, where its words weigh 1."""
_BLOCK = 512


def unpack(embedding: bytes) -> Floats:
    """Return the vector that an `Entry` carries as little-endian 16-bit floats."""
    return np.frombuffer(embedding, "<f2").astype(np.float32)


class Embeddings(msgspec.Struct, dict=True):
    """A dense index, which is searched by brute force."""

    packed: dict[int, bytes] = {}
    mean: Floats = msgspec.field(default_factory=lambda: np.zeros(0, np.float32))
    """What is taken out of every vector, as it was at the last re-fit."""

    def __post_init__(self) -> None:
        self._row_of: dict[int, int] | None = None
        self._matrix = np.zeros((0, 0), np.float32)
        """(rows, dimensions), with rows to spare. That of a forgotten item is all zeros."""
        self._items: list[int] = []

    def update(self, packed: Mapping[int, bytes], removed: Iterable[int]) -> None:
        """Add or replace items and remove others. An item whose bytes are empty has no vector."""
        for item in (*removed, *packed):
            if self.packed.pop(item, None) and self._row_of is not None:
                self._matrix[self._row_of.pop(item)] = 0
        added = {item: vector for item, vector in packed.items() if vector}
        is_first = not self.packed
        self.packed |= added
        if is_first:
            self.recentre()
        elif self._row_of is not None:
            self._append(list(added))

    def recentre(self) -> None:
        """Take the mean again."""
        self._row_of, count = None, len(self.packed)
        total = sum((unpack(vector).astype(float) for vector in self.packed.values()), np.zeros(1))
        self.mean = (total * _CENTRING / (count + _SETTLED_FROM)).astype(np.float32)

    def cosines(self, items: Sequence[int]) -> Iterator[tuple[Sequence[int], Floats]]:
        """Yield some of the items at a time, with their (items, columns) cosines."""
        rows = self.columns()
        matrix = self._matrix[: len(self._items)]
        for start in range(0, len(items), _BLOCK):
            some = items[start : start + _BLOCK]
            yield some, matrix[[rows[item] for item in some]] @ matrix.T / _SCALE**2

    def products(self, groups: Sequence[Sequence[int]]) -> Floats | float:
        """Return the weighted (groups, groups) dot products of the sums of their vectors."""
        if not self.packed:
            return 0
        rows = self.columns()
        known = ([rows[item] for item in group if item in rows] for group in groups)
        sums = np.array([self._matrix[each].sum(axis=0, dtype=float) for each in known])
        return np.asarray(sums @ sums.T * (_IN_CENTROIDS / _SCALE**2))

    def columns(self) -> Mapping[int, int]:
        """Return each item's column in what `cosines` yields."""
        if self._row_of is None:
            self._row_of, self._items = {}, []
            self._matrix = np.zeros((0, len(self.mean)), np.float32)
            self._append(list(self.packed))
        return self._row_of

    def item_at(self, column: int) -> int:
        return self._items[column]

    def _append(self, items: list[int]) -> None:
        if not items or self._row_of is None:
            return
        vectors = np.stack([unpack(self.packed[item]) for item in items]).astype(float) - self.mean
        vectors /= np.sqrt((vectors**2).sum(axis=1, keepdims=True)).clip(1e-9)
        start, end = len(self._items), len(self._items) + len(items)
        if end > len(self._matrix):
            spare = np.zeros((end - len(self._matrix) + end // 4, len(self.mean)), np.float32)
            self._matrix = np.concatenate([self._matrix, spare])
        self._matrix[start:end] = np.round(vectors * _SCALE)
        self._row_of.update(zip(items, range(start, end), strict=True))
        self._items += items
