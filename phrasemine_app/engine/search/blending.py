"""Blends what a query's words found with how near each resource's best passage is in meaning."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phrasemine_app.engine.search.index import Index
from phrasemine_app.engine.search.passages import Passage, Span
from phrasemine_app.engine.search.query import Query
from phrasemine_app.engine.search.ranking import Matches
from phrasemine_app.engine.search.segments import MOST_RESOURCES
from phrasemine_app.engine.structures.arrays import Floats, bounds_of

WORDS_IN_A_QUESTION, WORDS_IN_A_NAME = 0.1, 0.5
"""What the best match by words adds to a cosine."""
SECOND_BEST = 0.25
"""The share of a resource's next best passage, which tells a subject from a passing mention."""
ABOUT_IT = 0.35
"""The least cosine at which a resource is found with none of the query's words."""

_VERSION_BITS = 24


class Embedded(NamedTuple):
    """The passages of one version of a resource, as they are stored."""

    id: int
    version: int
    spans: bytes  # uint32, (passages, 4)
    vectors: bytes  # int8, (passages, dimensions)

    @property
    def nbytes(self) -> int:
        """What it takes in a `PassageTable`, with its entry, its size and its norms."""
        return 16 + len(self.spans) * 5 // 4 + len(self.vectors)


def pack_vectors(vectors: Floats) -> list[bytes]:
    """Keep a byte for each dimension. Only a vector's direction matters, so its scale is lost."""
    scaled = 127 * vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9)
    return [row.tobytes() for row in scaled.round().astype(np.int8)]


def pack_spans(spans: Sequence[Span]) -> bytes:
    return np.array(spans, "<u4").tobytes()


class PassageTable(NamedTuple):
    """The passages of many resources. Entry `n` has `sizes[n]` of them, after those before it."""

    entries: NDArray[np.int64]
    """Each is an id and a version."""
    sizes: NDArray[np.int64]
    spans: NDArray[np.uint32]  # (passages, 4)
    vectors: NDArray[np.int8]  # (passages, dimensions)
    norms: Floats

    @classmethod
    def of(cls, rows: Iterable[Embedded], dimensions: int) -> Self:
        whole = [r for r in rows if r.spans and len(r.spans) * dimensions == len(r.vectors) * 16]
        vectors = np.frombuffer(b"".join(r.vectors for r in whole), np.int8).reshape(-1, dimensions)
        return cls(
            np.array([r.id << _VERSION_BITS | r.version for r in whole], np.int64),
            np.array([len(r.vectors) // dimensions for r in whole], np.int64),
            np.frombuffer(b"".join(r.spans for r in whole), "<u4").reshape(-1, 4),
            vectors,
            np.sqrt(np.einsum("pd,pd->p", vectors, vectors, dtype=np.float32)).clip(1),
        )

    def followed_by(self, other: "PassageTable") -> "PassageTable":
        pairs: Iterable[Any] = zip(self, other, strict=True)
        return PassageTable._make(map(np.concatenate, pairs))

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)


class Nearness:
    """The cosine of a query with each passage of a table, which must not be empty."""

    def __init__(self, table: PassageTable, query: Floats) -> None:
        self._table, self._bounds = table, bounds_of(table.sizes)
        # Not a matrix product, which would copy the table as floats and wake BLAS's threads.
        self._cosines = np.einsum("pd,d->p", table.vectors, query) / table.norms
        self._order = np.argsort(table.entries, kind="stable")
        self._sorted = table.entries[self._order]

    def best(self, ids: NDArray[np.int64], versions: NDArray[np.uint32]) -> NDArray[Any]:
        """Return the (2, entries) cosines of each one's best two passages, or else NaN."""
        rows = self._rows(ids << _VERSION_BITS | versions)
        best = np.maximum.reduceat(self._cosines, self._bounds[:-1])
        others = np.where(self._cosines < best.repeat(self._table.sizes), self._cosines, -np.inf)
        second = np.maximum.reduceat(others, self._bounds[:-1])
        both = np.stack([best, np.where(np.isinf(second), best, second)])
        return np.where(rows < 0, np.nan, both[:, rows])

    def passages(self, resource: int, version: int) -> list[Passage]:
        [row] = self._rows(np.array([resource << _VERSION_BITS | version]))
        own = slice(*self._bounds[row : row + 2]) if row >= 0 else slice(0)
        return list(map(Passage, self._table.spans[own].tolist(), self._cosines[own].tolist()))

    def _rows(self, entries: NDArray[np.int64]) -> NDArray[np.int64]:
        """Find the last row of each entry, or -1."""
        places = self._sorted.searchsorted(entries, "right") - 1
        return np.where(self._sorted[places] == entries, self._order[places], -1)


def blend(index: Index, query: Query, matches: Matches, nearness: Nearness) -> dict[int, float]:
    """Score what the words found and, unless the query has quotes, what is near in meaning."""
    contents = [segment.contents for segment in index.segments]
    keys = np.concatenate(
        [at * MOST_RESOURCES + np.arange(len(c.language_numbers)) for at, c in enumerate(contents)]
    )
    ids = np.frombuffer(b"".join(each.ids for each in contents), np.int64)
    versions = np.frombuffer(b"".join(each.versions for each in contents), np.uint32)

    def rows(of: Iterable[int]) -> NDArray[np.intp]:
        return np.searchsorted(keys, np.fromiter(of, np.int64))

    best, second = nearness.best(ids, versions)
    best[rows(index.withheld)] = np.nan
    meaning = (1 - SECOND_BEST) * best + SECOND_BEST * second
    embedded = ~np.isnan(meaning)
    if not embedded.any():
        return matches.scores
    words = np.zeros(len(keys))
    words[rows(matches.scores)] = list(matches.scores.values())
    words /= words.max() or 1
    found = words > 0
    if not any(each.required for each in query.wanted):
        found |= best >= ABOUT_IT

    # One that waits for its vectors is taken to be as near in meaning as it is in words.
    usual, nearest = meaning[embedded].mean(), meaning[embedded].max()
    meaning = np.where(embedded, meaning, usual + words * (max(nearest, ABOUT_IT) - usual))
    weight = WORDS_IN_A_NAME if query.is_name else WORDS_IN_A_QUESTION
    scores = meaning.clip(0) + weight * words
    scores[rows(matches.named)] += 1
    return dict(zip(keys[found].tolist(), scores[found].tolist(), strict=True))
