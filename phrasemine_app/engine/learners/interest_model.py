"""Represents learners as unit vectors in the resources' own space of words and phrases.

A profile is the sum of a learner's resources. From a few clicks, some of them stray, that is a poor
guess at their interest, so it is drawn towards the words of the co-reading cluster that they read
most in. That part is much the larger, so the learners of one cluster end up in one group.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import msgspec
import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.dig.similarity import blended, words_only
from phrasemine_app.engine.learners import co_reading
from phrasemine_app.engine.learners.interests import Weights
from phrasemine_app.engine.structures.arrays import Floats, Ints, Sparse, sample
from phrasemine_app.engine.structures.matrices import compact, unit_rows
from phrasemine_app.engine.text.analysis import Analysis

_RESOURCE_FEATURES, _OWN_FEATURES, _CLUSTER_FEATURES = 96, 24, 16
_BROAD_FEATURES = 400
_OWN = 0.35
"""The length of a learner's own words in a profile, where their cluster's have length 1."""
_CLICK = 0.25
"""A lighter weight is a share of a followed topic or of a book, and no choice of that resource."""
_SAMPLE = 3000
_ROUNDS = 12
_BY_CHANCE, _HARDLY_ANYONE = 1.0, 0.02
"""In learners: how many a cluster may seem to have by chance, and what then stands for none."""
_ON_INTEREST = 2.0
"""The odds that a click falls in the learner's main cluster, and not anywhere."""


class Resources(NamedTuple):
    """A course's resources. Each field has an entry or a row for each."""

    ids: list[int]
    vectors: Sparse
    words: Sparse
    topics: Ints

    @classmethod
    def of(
        cls, analyses: Mapping[int, Analysis], homes: Mapping[int, int | None], blend: float
    ) -> "Resources":
        """Weigh resources as the course's engine does. One with no home is a topic by itself."""
        dig = DIG()
        found = dig.learn(analyses, afresh=True)
        vectors = blended(dig, found, blend)
        topics = np.array([homes[pk] or -pk for pk in found.documents])
        return cls(found.documents, vectors, words_only(dig, vectors), topics)


class _Rows(msgspec.Struct, array_like=True):
    """A sparse matrix in a form that can be stored."""

    data: Floats
    indices: Ints
    indptr: Ints
    width: int

    @classmethod
    def of(cls, matrix: Sparse) -> Self:
        return cls(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1])

    @property
    def matrix(self) -> Sparse:
        shape = len(self.indptr) - 1, self.width
        return sparse.csr_matrix((self.data, self.indices, self.indptr), shape)


class Space(msgspec.Struct):
    """The model that turns weights over resources into a profile. Only a re-fit changes it."""

    column: dict[int, int]
    """By resource id."""
    vectors: _Rows
    cluster: Ints
    cluster_vectors: _Rows
    cluster_words: _Rows
    """With the many lighter words that tell which broad group a cluster is in."""
    log_odds: Floats
    """For each cluster, what one click there says for its being the learner's main one, in nats."""
    prior: Floats
    """For each cluster, the log of the number of learners whose main one it is."""

    @classmethod
    def fit(cls, resources: Resources, learners: Sequence[Weights]) -> Self:
        column = {pk: at for at, pk in enumerate(resources.ids)}
        weights = _matrix([learners[at] for at in sample(range(len(learners)), _SAMPLE)], column)
        clicks = (weights >= _CLICK).astype(np.float32)
        cluster = co_reading.find(clicks, compact(resources.words), resources.topics)
        inside = co_reading.membership(cluster)
        popularity = np.asarray(_unit(weights).sum(axis=0)).ravel() + 0.01
        every = sparse.identity(len(column), np.float32, "csr")
        vectors = compact(_heaviest(every, resources.vectors, _RESOURCE_FEATURES))
        centroids = _heaviest(inside.T.multiply(popularity), vectors, _CLUSTER_FEATURES)
        log_odds, prior = _odds((weights @ inside).toarray(), np.bincount(cluster))
        words = _heaviest(inside.T.multiply(popularity), resources.words, _BROAD_FEATURES)
        rows = _Rows.of(centroids), _Rows.of(words)
        return cls(column, _Rows.of(vectors), cluster, *rows, log_odds, prior)

    def own(self, learners: Sequence[Weights]) -> Sparse:
        """Return the heaviest words and phrases of each learner's own resources."""
        return _heaviest(_matrix(learners, self.column), self.vectors.matrix, _OWN_FEATURES)

    def profiles(self, learners: Sequence[Weights]) -> Sparse:
        """Return a unit row for each learner. Each must have weight on a resource in `column`."""
        if not learners:
            return self.cluster_vectors.matrix[:0]
        by_cluster = sparse.csr_matrix(
            _matrix(learners, self.column) @ co_reading.membership(self.cluster)
        )
        at = by_cluster.indices
        by_cluster.data = by_cluster.data * self.log_odds[at] + (self.prior[at] - self.prior.min())
        main = np.asarray(by_cluster.argmax(axis=1)).ravel()
        return _unit(self.cluster_vectors.matrix[main] + _OWN * self.own(learners))

    def broad(self, profiles: Sparse) -> Sparse:
        """Return the words of each profile's cluster, by which whole groups are compared."""
        nearest = (profiles @ self.cluster_vectors.matrix.T).argmax(axis=1)
        return self.cluster_words.matrix[np.asarray(nearest).ravel()]


def _odds(weights: Floats, sizes: Ints) -> tuple[Floats, Floats]:
    """Fit each cluster's `log_odds` and `prior` to (learners, clusters) weights, by EM.

    One that gets only stray clicks, or has only one learner, ends up as hardly anyone's.
    """
    main, prior = np.zeros(weights.shape), np.zeros(len(sizes))
    for _ in range(_ROUNDS):
        stray = (weights * (1 - main)).sum(axis=0) + sizes
        log_odds = np.log1p(_ON_INTEREST * stray.sum() / stray)
        evidence = weights * log_odds + prior
        main = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        main /= main.sum(axis=1, keepdims=True)
        prior = np.log((main.sum(axis=0) - _BY_CHANCE).clip(_HARDLY_ANYONE))
    return log_odds, prior


def _matrix(learners: Sequence[Weights], column: dict[int, int]) -> Sparse:
    """Return the (learners, resources) matrix of weights."""
    rows = np.repeat(np.arange(len(learners)), [len(weights) for weights in learners])
    columns = np.array([column.get(pk, -1) for weights in learners for pk in weights], np.int32)
    values = np.array([w for weights in learners for w in weights.values()], np.float32)
    known = columns >= 0
    entries = values[known], (rows[known], columns[known])
    return sparse.csr_matrix(entries, (len(learners), len(column)))


def _heaviest(weights: Sparse, vectors: Sparse, count: int) -> Sparse:
    """Return weighted sums of the vectors as unit rows, cut to their heaviest features."""
    return _unit(sp_matmul_topn(sparse.csr_matrix(weights, dtype=np.float32), vectors, count))


def _unit(rows: Sparse) -> Sparse:
    return unit_rows(sparse.csr_matrix(rows, dtype=np.float32, copy=True))
