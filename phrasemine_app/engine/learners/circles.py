"""Circles: sets of resources that the same learners read.

Words cannot say how wide an interest is. In one course learners keep to a chapter, and in another
they roam a whole book, so that two who share an interest may share no resource and few words. The
class's own reading can say. Take each click to fall either anywhere, by popularity, or in the
circle of one of that learner's earlier clicks (a Pólya urn). Starting from the course's topics,
circles merge and resources move while that makes the clicks likelier. Like words count in favour,
so with little activity the topics stand.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from phrasemine_app.engine.structures.arrays import Floats, Ints, Sparse

_ROAMING = 2.0
"""The urn's weight for a click that falls anywhere, where each earlier click weighs 1.

It is higher in a busy class, whose many stray clicks would else be put down to wide circles.
"""
_MOST_REPEATS = 64
_MERGE_COST, _MERGE_LIKENESS, _MOVE_LIKENESS = 8.0, 24.0, 24.0
"""In nats: the odds against a merge by chance, and the odds for one of resources that are alike."""
_BOLD_LIKENESS = 60.0
_PARTNERS = 5
_PASSES = 3


def find(clicks: Sparse, words: Sparse, topics: Ints) -> Ints:
    """Each resource's circle, numbered from 0.

    `clicks` is learners by resources, of 0 and 1. `words` has a unit row for each resource.
    """
    clicks = sparse.csc_matrix(clicks)
    popularity = np.diff(clicks.indptr) + 0.5
    usual = float(np.median(clicks.getnnz(axis=1)))
    popularity *= max(_ROAMING, usual / 2) / popularity.sum()
    narrow = _settle(_Circles.of(_renumbered(topics), clicks, popularity, words), _MERGE_LIKENESS)
    # A small class's clicks cannot prove each merge of a wide interest, only all together.
    wide = _settle(narrow, _BOLD_LIKENESS)
    return (wide if wide.fit() > narrow.fit() else narrow).circle


def membership(circle: Ints) -> Sparse:
    """Resources by circles."""
    ones = np.ones(len(circle), np.float32)
    return sparse.csr_matrix((ones, (np.arange(len(circle)), circle)))


@dataclass(frozen=True)
class _Circles:
    circle: Ints
    clicks: Sparse
    popularity: Floats
    words: Sparse
    counts: Sparse
    """Circles by learners."""
    mass: Floats
    products: Floats
    """Of each two circles' summed words."""

    @classmethod
    def of(cls, circle: Ints, clicks: Sparse, popularity: Floats, words: Sparse) -> Self:
        inside = sparse.csr_matrix(membership(circle).T)
        counts, sums = sparse.csr_matrix(inside @ clicks.T), inside @ words
        products = (sums @ sums.T).toarray()
        return cls(circle, clicks, popularity, words, counts, inside @ popularity, products)

    def merged(self, into: Ints) -> Self:
        """From the circles' own sums, which is far quicker than from their resources'."""
        inside = sparse.csr_matrix(membership(into).T)
        return replace(
            self,
            circle=into[self.circle],
            counts=inside @ self.counts,
            mass=inside @ self.mass,
            products=inside @ (inside @ self.products).T,
        )

    def fit(self) -> float:
        return float(_fit(_repeats(self.counts), self.mass).sum())


def _settle(state: _Circles, trust: float) -> _Circles:
    """`trust` is what like words count for in a merge."""
    for _ in range(_PASSES):
        while (into := _merge(state, trust)) is not None:
            state = state.merged(into)
        if np.array_equal(moved := _move(state), state.circle):
            break
        state = _Circles.of(moved, state.clicks, state.popularity, state.words)
    return state


def _merge(state: _Circles, trust: float) -> Ints | None:
    """Each circle's new number, after one merge at most, the best first. None if no pair gains."""
    counts, mass, count = state.counts, state.mass, len(state.mass)
    likeness = _centred_cosines(state.products)
    together = (counts @ counts.T).toarray()
    expected = np.outer(mass, mass) * together.sum() / mass.sum() ** 2
    promise = (together - expected) / np.sqrt(expected + 1) + trust * likeness
    np.fill_diagonal(promise, -np.inf)
    each = min(_PARTNERS, count - 1)
    partners = np.argpartition(-promise, each, axis=1)[:, :each].ravel()
    one, two = np.unique(np.sort([np.arange(count).repeat(each), partners], axis=0), axis=1)
    alone = _fit(_repeats(counts), mass)
    gains = _fit(_repeats(counts[one] + counts[two]), mass[one] + mass[two])
    gains += trust * likeness[one, two] - alone[one] - alone[two] - _MERGE_COST
    into = np.arange(count)
    seen: set[int] = set()
    for gain, a, b in sorted(zip(gains.tolist(), one.tolist(), two.tolist(), strict=True))[::-1]:
        if gain > 0 and not {a, b} & seen:
            into[b] = a
        seen |= {a, b}
    return None if (into == np.arange(count)).all() else _renumbered(into)


def _move(state: _Circles) -> Ints:
    """Give each resource in turn to the circle that gains most by it."""
    circle, mass, clicks = state.circle.copy(), state.mass.copy(), state.clicks
    counts, repeats = state.counts.astype(np.int32).toarray(), _repeats(state.counts)
    likeness = _likeness_to_others(state)
    for resource in range(len(circle)):
        readers = clicks.indices[clicks.indptr[resource] : clicks.indptr[resource + 1]]
        home, own = circle[resource], state.popularity[resource]
        if not len(readers):
            continue
        counts[home, readers] -= 1
        repeats[home] -= _tally(counts[home, readers])
        mass[home] = max(mass[home] - own, 1e-9)
        theirs = counts[:, readers]
        near = np.union1d(np.flatnonzero(theirs.any(axis=1)), home)
        gains = np.log1p(theirs[near] / (mass[near, None] + own)).sum(axis=1)
        gains += _fit(repeats[near], mass[near] + own) - _fit(repeats[near], mass[near])
        gains += _MOVE_LIKENESS * likeness[resource, near] + _MERGE_COST * (near == home) / 2
        circle[resource] = best = near[gains.argmax()]
        repeats[best] += _tally(counts[best, readers])
        counts[best, readers] += 1
        mass[best] += own
    return _renumbered(circle)


def _repeats(counts: Sparse) -> Ints:
    """For each row and each j, how many learners came back to that circle after j clicks in it."""
    rows, width = counts.shape[0], _MOST_REPEATS + 1
    starts = np.repeat(width * np.arange(rows), np.diff(counts.indptr))
    cells = starts + np.minimum(counts.data, _MOST_REPEATS).astype(np.intp)
    tally = np.bincount(cells, minlength=rows * width).reshape(rows, width)
    return np.cumsum(tally[:, :0:-1], axis=1)[:, ::-1]


def _tally(earlier: Ints) -> Ints:
    """What one more click adds to a circle's repeats, from learners with so many there already."""
    return np.bincount(earlier, minlength=_MOST_REPEATS)[:_MOST_REPEATS]


def _fit(repeats: Ints, mass: Floats) -> Floats:
    """The log of how much likelier a circle makes its clicks than popularity alone would."""
    earlier = np.arange(_MOST_REPEATS)
    return np.asarray((repeats * np.log1p(earlier / mass[:, None])).sum(axis=1))


def _centred_cosines(products: Floats) -> Floats:
    totals = products.sum(axis=1)
    products = products - np.outer(totals, totals) / max(totals.sum(), 1e-9)
    lengths = np.sqrt(products.diagonal().clip(1e-9))
    return np.asarray(products / np.outer(lengths, lengths))


def _likeness_to_others(state: _Circles) -> Floats:
    """Resources by circles: the cosine with the circle's centroid, the resource itself apart."""
    products = (state.words @ (state.words.T @ membership(state.circle))).toarray()
    homes = np.arange(len(products)), state.circle
    own = products[homes]
    squares = np.bincount(state.circle, own)
    products /= np.sqrt(squares.clip(1))
    products[homes] = (own - 1).clip(0) / np.sqrt((squares[state.circle] - 2 * own + 1).clip(1))
    return np.asarray(products)


def _renumbered(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1]
