"""Clusters the resources that the same learners read, which decides how wide a group is.

Words cannot say how wide an interest is. In one course learners keep to a chapter, and in another
they read a whole book, so that two who share an interest may share no resource and few words. The
class's own reading can say. Take each click to fall either anywhere, by popularity, or in the
cluster of one of that learner's earlier clicks (a Pólya urn). Starting from the course's topics,
clusters merge and resources move while that makes the clicks likelier. Likeness counts too,
so with little activity the topics stand.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from phrasemine_app.engine.clustering.agglomeration import centred
from phrasemine_app.engine.structures.arrays import Floats, Ints, Sparse

_CONCENTRATION = 2.0
"""The urn's weight for a click that falls anywhere, where each earlier click weighs 1.

It is higher in a busy class, whose many stray clicks would else be put down to wide clusters.
"""
_MOST_REPEATS = 64
_MERGE_COST, _MERGE_LIKENESS, _MOVE_LIKENESS = 8.0, 24.0, 24.0
"""In nats: the odds against a merge by chance, and the odds for one of resources that are alike."""
_BOLD_LIKENESS = 60.0
_PARTNERS = 5
_PASSES = 3


class Likeness(NamedTuple):
    """What makes resources alike. A resource's two rows together have a length of 1."""

    words: Sparse
    """Its words, or whatever else it has a few of."""
    meaning: Floats
    """Its embedding. With no sentence model, there are no columns."""

    def products(self, sums: Sparse, of: Sparse | None = None) -> Floats:
        """Return dot products with sums of resources: of each resource, or `of` other sums."""
        words, meaning = self if of is None else (of @ self.words, of @ self.meaning)
        return np.asarray(
            (words @ (sums @ self.words).T).toarray() + meaning @ (sums @ self.meaning).T
        )


def find(clicks: Sparse, likeness: Likeness, topics: Ints) -> Ints:
    """Return each resource's cluster, numbered from 0.

    `clicks` is (learners, resources), of 0 and 1.
    """
    clicks = sparse.csc_matrix(clicks)
    popularity = np.diff(clicks.indptr) + 0.5
    usual = float(np.median(clicks.getnnz(axis=1)))
    popularity *= max(_CONCENTRATION, usual / 2) / popularity.sum()
    narrow = _optimise(_Clusters.of(topics, clicks, popularity, likeness), _MERGE_LIKENESS)
    # A small class's clicks cannot prove each merge of a wide interest, only all together.
    wide = _optimise(narrow, _BOLD_LIKENESS)
    return (wide if wide.log_likelihood() > narrow.log_likelihood() else narrow).cluster


def membership(cluster: Ints) -> Sparse:
    """Return the (resources, clusters) matrix with a 1 for each resource."""
    ones = np.ones(len(cluster), np.float32)
    return sparse.csr_matrix((ones, (np.arange(len(cluster)), cluster)))


@dataclass(frozen=True)
class _Clusters:
    """A clustering of the resources, with the sums that its likelihood needs."""

    cluster: Ints
    clicks: Sparse
    popularity: Floats
    likeness: Likeness
    counts: Sparse
    """(clusters, learners): how many clicks."""
    mass: Floats
    products: Floats
    """(clusters, clusters): the dot products of their summed `likeness`."""

    @classmethod
    def of(cls, cluster: Ints, clicks: Sparse, popularity: Floats, likeness: Likeness) -> Self:
        inside = sparse.csr_matrix(membership(cluster).T)
        counts, products = sparse.csr_matrix(inside @ clicks.T), likeness.products(inside, inside)
        return cls(cluster, clicks, popularity, likeness, counts, inside @ popularity, products)

    def merged(self, into: Ints) -> Self:
        """Merge clusters from their own sums, which is far quicker than from their resources."""
        inside = sparse.csr_matrix(membership(into).T)
        return replace(
            self,
            cluster=into[self.cluster],
            counts=inside @ self.counts,
            mass=inside @ self.mass,
            products=inside @ (inside @ self.products).T,
        )

    def log_likelihood(self) -> float:
        return float(_fit(_repeats(self.counts), self.mass).sum())


def _optimise(state: _Clusters, word_weight: float) -> _Clusters:
    """Merge clusters and move resources until neither gains."""
    for _ in range(_PASSES):
        while (into := _merge(state, word_weight)) is not None:
            state = state.merged(into)
        if np.array_equal(moved := _move(state), state.cluster):
            break
        state = _Clusters.of(moved, state.clicks, state.popularity, state.likeness)
    return state


def _merge(state: _Clusters, word_weight: float) -> Ints | None:
    """Return each cluster's number after at most one merge each, or None if no pair gains."""
    counts, mass, count = state.counts, state.mass, len(state.mass)
    likeness = _centred_cosines(state.products)
    together = (counts @ counts.T).toarray()
    expected = np.outer(mass, mass) * together.sum() / mass.sum() ** 2
    priority = (together - expected) / np.sqrt(expected + 1) + word_weight * likeness
    np.fill_diagonal(priority, -np.inf)
    each = min(_PARTNERS, count - 1)
    partners = np.argpartition(-priority, each, axis=1)[:, :each].ravel()
    one, two = np.unique(np.sort([np.arange(count).repeat(each), partners], axis=0), axis=1)
    alone = _fit(_repeats(counts), mass)
    gains = _fit(_repeats(counts[one] + counts[two]), mass[one] + mass[two])
    gains += word_weight * likeness[one, two] - alone[one] - alone[two] - _MERGE_COST
    into = np.arange(count)
    seen: set[int] = set()
    for gain, a, b in sorted(zip(gains.tolist(), one.tolist(), two.tolist(), strict=True))[::-1]:
        if gain > 0 and not {a, b} & seen:
            into[b] = a
        seen |= {a, b}
    return None if (into == np.arange(count)).all() else np.unique(into, return_inverse=True)[1]


def _move(state: _Clusters) -> Ints:
    """Give each resource in turn to the cluster that gains most by it."""
    cluster, mass, clicks = state.cluster.copy(), state.mass.copy(), state.clicks
    counts, repeats = state.counts.astype(np.int32).toarray(), _repeats(state.counts)
    likeness = _likeness_to_others(state)
    for resource in range(len(cluster)):
        readers = clicks.indices[clicks.indptr[resource] : clicks.indptr[resource + 1]]
        home, own = cluster[resource], state.popularity[resource]
        if not len(readers):
            continue
        counts[home, readers] -= 1
        repeats[home] -= _added_repeats(counts[home, readers])
        mass[home] = max(mass[home] - own, 1e-9)
        theirs = counts[:, readers]
        near = np.union1d(np.flatnonzero(theirs.any(axis=1)), home)
        gains = np.log1p(theirs[near] / (mass[near, None] + own)).sum(axis=1)
        gains += _fit(repeats[near], mass[near] + own) - _fit(repeats[near], mass[near])
        gains += _MOVE_LIKENESS * likeness[resource, near] + _MERGE_COST * (near == home) / 2
        cluster[resource] = best = near[gains.argmax()]
        repeats[best] += _added_repeats(counts[best, readers])
        counts[best, readers] += 1
        mass[best] += own
    return np.unique(cluster, return_inverse=True)[1]


def _repeats(counts: Sparse) -> Ints:
    """Count, for each cluster and each j, the learners who came back after j clicks in it."""
    rows, width = counts.shape[0], _MOST_REPEATS + 1
    starts = np.repeat(width * np.arange(rows), np.diff(counts.indptr))
    cells = starts + np.minimum(counts.data, _MOST_REPEATS).astype(np.intp)
    tally = np.bincount(cells, minlength=rows * width).reshape(rows, width)
    return np.cumsum(tally[:, :0:-1], axis=1)[:, ::-1]


def _added_repeats(earlier: Ints) -> Ints:
    """Return what one more click adds to `_repeats`, given each reader's earlier clicks."""
    return np.bincount(earlier, minlength=_MOST_REPEATS)[:_MOST_REPEATS]


def _fit(repeats: Ints, mass: Floats) -> Floats:
    """Return the log-likelihood ratio of each cluster's clicks, against popularity alone."""
    earlier = np.arange(_MOST_REPEATS)
    return np.asarray((repeats * np.log1p(earlier / mass[:, None])).sum(axis=1))


def _centred_cosines(products: Floats) -> Floats:
    products = centred(products)
    lengths = np.sqrt(products.diagonal().clip(1e-9))
    return np.asarray(products / np.outer(lengths, lengths))


def _likeness_to_others(state: _Clusters) -> Floats:
    """Return (resources, clusters) cosines with centroids that leave the resource out."""
    products = state.likeness.products(sparse.csr_matrix(membership(state.cluster).T))
    homes = np.arange(len(products)), state.cluster
    own = products[homes]
    squares = np.bincount(state.cluster, own)
    products /= np.sqrt(squares.clip(1))
    products[homes] = (own - 1).clip(0) / np.sqrt((squares[state.cluster] - 2 * own + 1).clip(1))
    return np.asarray(products)
