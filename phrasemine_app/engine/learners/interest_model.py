"""Finds the co-reading cluster that is each learner's main interest.

A few clicks, some of them stray, are weak evidence. So each cluster's popularity, and how many
stray clicks it draws, are fitted to the whole class, and a learner gets the likeliest cluster.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import msgspec
import numpy as np
from scipy import sparse

from phrasemine_app.engine.clustering.agglomeration import ClusterSums, divide
from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.dig.similarity import blended, word_features
from phrasemine_app.engine.learners import co_reading
from phrasemine_app.engine.learners.interests import Weights
from phrasemine_app.engine.structures.arrays import Floats, Ints, Sparse, sample
from phrasemine_app.engine.structures.matrices import best_products, compact, gram, unit_rows
from phrasemine_app.engine.text.analysis import Analysis

_RESOURCE_FEATURES, _PROFILE_FEATURES, _CLUSTER_FEATURES = 96, 24, 400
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
        return cls(found.documents, vectors, word_features(dig, vectors), topics)


class InterestModel(msgspec.Struct):
    """What is fitted to a class's reading. Only a re-fit changes it."""

    column: dict[int, int]
    """By resource id."""
    vectors: tuple[Floats, Ints, Ints]
    """The data, indices and bounds of a sparse row of words and phrases for each resource."""
    cluster: Ints
    """For each resource."""
    broad: Ints
    """For each cluster, the broad group that it is in."""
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
        log_odds, prior = _odds((weights @ inside).toarray(), np.bincount(cluster))
        popularity = np.asarray(unit_rows(weights).sum(axis=0)).ravel() + 0.01
        words = _heaviest(inside.T.multiply(popularity), resources.words, _CLUSTER_FEATURES)
        rows = compact(_heaviest(sparse.eye(len(column)), resources.vectors, _RESOURCE_FEATURES))
        vectors = rows.data, rows.indices, rows.indptr
        return cls(column, vectors, cluster, _broad(words, np.exp(prior)), log_odds, prior)

    def main_clusters(self, learners: Sequence[Weights]) -> list[int]:
        """Return each learner's likeliest cluster, among those that they have any weight in."""
        evidence = _matrix(learners, self.column) @ co_reading.membership(self.cluster)
        at = evidence.indices
        evidence.data = evidence.data * self.log_odds[at] + (self.prior[at] - self.prior.min())
        return list(map(int, np.ravel(evidence.argmax(axis=1))))

    def profiles(self, learners: Sequence[Weights]) -> Sparse:
        """Return a unit row of the heaviest words and phrases of each learner's resources."""
        width = self.vectors[1].max(initial=0) + 1
        vectors = sparse.csr_matrix(self.vectors, (len(self.column), width))
        return _heaviest(_matrix(learners, self.column), vectors, _PROFILE_FEATURES)


def _broad(words: Sparse, learners: Floats) -> Ints:
    """Gather clusters into broad groups, given each one's words and number of learners.

    One that has hardly any learners yet goes with the most similar of the others.
    """
    read = np.flatnonzero(learners >= min(1, learners.max()))
    sizes, cosines = learners[read], gram(compact(words))[:, read]
    products = cosines[read] * np.outer(sizes, sizes)
    groups = divide(ClusterSums(products, np.zeros_like(products), sizes), top=True)
    return np.asarray(groups[cosines.argmax(axis=1)])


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
    return unit_rows(best_products(sparse.csr_matrix(weights, dtype=np.float32), vectors, count))
