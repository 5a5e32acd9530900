"""Stores items' sparse unit vectors, and searches them for an item's nearest neighbours."""

from collections.abc import Collection, Iterable, Sequence
from itertools import count, pairwise

import msgspec
import numpy as np
from scipy import sparse

from phrasemine_app.engine.structures.arrays import Floats, Sparse, bounds_of, row_ids
from phrasemine_app.engine.structures.matrices import best_products, compact
from phrasemine_app.engine.structures.ragged_array import RaggedArray

Nearest = dict[int, float]
"""Items by falling similarity."""

_MOST_CHANGES = 64
_LONGEST_POSTINGS = 1200
"""A feature that more items share adds little to a similarity and much to the cost of a search."""


def _no_vectors() -> RaggedArray:
    """Return an empty array with a column for features and one for their weights."""
    return RaggedArray.of(np.int32, np.float32)


class Vectors(msgspec.Struct, dict=True):
    """An inverted index that is rebuilt now and then, and a few recent items searched directly."""

    rows: RaggedArray = msgspec.field(default_factory=_no_vectors)
    width: int = 1
    indexed: list[int] = []
    """The item in each column of the inverted index."""
    withdrawn: RaggedArray = msgspec.field(default_factory=_no_vectors)
    """Indexed items that must no longer be found, with the vectors that the index holds."""
    recent: list[int] = []

    def __post_init__(self) -> None:
        self._postings: Sparse | None = None

    def learn(self, items: Sequence[int], matrix: Sparse) -> None:
        """Keep a row for each new item. They are not found until they are offered."""
        self.width = max(self.width, matrix.shape[1])
        self.rows.put(items, matrix.indptr, matrix.indices, matrix.data)

    def forget(self, items: Iterable[int]) -> None:
        self.rows.drop(items)

    def offer(self, items: Iterable[int]) -> None:
        """Let searches find these items."""
        self.recent += items
        self._reindex()

    def withdraw(self, items: Iterable[int]) -> None:
        """Stop searches from finding these items."""
        gone = set(items)
        if indexed := sorted(gone.difference(self.recent)):
            sizes, *columns = self.rows.gather(indexed)
            self.withdrawn.put(indexed, bounds_of(sizes), *columns)
        self.recent = [item for item in self.recent if item not in gone]
        self._reindex()

    def matrix(self, items: Collection[int]) -> Sparse:
        return self._stack(self.rows, items)

    def between(self, items: Sequence[int]) -> Floats:
        """Return the (items, items) matrix of dot products."""
        rows = compact(self.matrix(items))
        return np.asarray((rows @ rows.T).toarray())

    def nearest(self, queries: Sparse, most: int, floor: float) -> list[Nearest]:
        """Return, for each row, the most similar offered items that are above the floor."""
        found = self._search_index(queries, most + len(self.withdrawn), floor)
        if self.recent or self.withdrawn:
            recent = self.matrix(self.recent)
            for row, nearest in enumerate(found):
                query = np.zeros(max(self.width, queries.shape[1]), np.float32)
                span = slice(*queries.indptr[row : row + 2])
                query[queries.indices[span]] = queries.data[span]
                pairs = [pair for pair in nearest.items() if pair[0] not in self.withdrawn]
                pairs += zip(self.recent, (recent @ query[: self.width]).tolist(), strict=True)
                pairs.sort(key=lambda pair: -pair[1])
                found[row] = {item: value for item, value in pairs[:most] if value > floor}
        return found

    def _reindex(self) -> None:
        if len(self.recent) + len(self.withdrawn) > _MOST_CHANGES:
            self.indexed = [item for item in self.indexed if item not in self.withdrawn]
            self.indexed += self.recent
            self.recent, self.withdrawn, self._postings = [], _no_vectors(), None

    def _search_index(self, queries: Sparse, most: int, floor: float) -> list[Nearest]:
        if not self.indexed:
            return [{} for _ in range(queries.shape[0])]
        if self._postings is None:
            self._postings = self._as_indexed().T.tocsr()
        postings = self._postings
        queries = queries.copy()
        queries.resize(queries.shape[0], postings.shape[0])
        lengths = postings.indptr[queries.indices + 1] - postings.indptr[queries.indices]
        rows = row_ids(np.diff(queries.indptr))
        # A common feature stays if it is much of the query, as for a learner with one interest.
        common = lengths > _LONGEST_POSTINGS
        share = np.bincount(rows, queries.data**2 * common, queries.shape[0])
        queries.data[(lengths == 0) | common & (share[rows] < 0.25)] = 0
        queries.eliminate_zeros()
        best = best_products(queries, postings, most, floor)
        items, values = [*map(self.indexed.__getitem__, best.indices.tolist())], best.data.tolist()
        return [
            dict(zip(items[start:end], values[start:end], strict=True))
            for start, end in pairwise(best.indptr.tolist())
        ]

    def _as_indexed(self) -> Sparse:
        """Return the vectors as they were indexed, so that a restored index searches the same."""
        if not self.withdrawn:
            return self.matrix(self.indexed)
        kept = [item for item in self.indexed if item not in self.withdrawn]
        both = sparse.vstack([self.matrix(kept), self._stack(self.withdrawn, self.withdrawn)])
        row_of = dict(zip([*kept, *self.withdrawn], count()))
        return both[[row_of[item] for item in self.indexed]]

    def _stack(self, array: RaggedArray, items: Collection[int]) -> Sparse:
        sizes, features, weights = array.gather(items)
        bounds = bounds_of(sizes).astype(np.int32)
        return sparse.csr_matrix((weights, features, bounds), (len(items), self.width))
