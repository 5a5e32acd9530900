"""Says how much likelier each learner's activity is if a cluster of resources is their interest.

There are two kinds of evidence, each a log-likelihood ratio against a learner with no interest.
Their own choices may gather in the cluster. And of the coursework that they have come to, they may
open or bookmark more there than their own diligence and the class's reading predict.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from phrasemine_app.engine.learners.coursework import Coursework
from phrasemine_app.engine.learners.opens import Opens
from phrasemine_app.engine.structures.arrays import Floats, Ints, Sparse

_ON_INTEREST = (0.15, 0.5, 0.8)
"""The shares of a learner's choices that may be owed to their interest, all as likely."""
_KEEN = 10.0
"""How many times the odds of opening a piece of coursework are, if it is in one's interest."""
_NEARLY_ALL = 0.95
_NOTABLE = 1.5
"""In standard deviations: a surplus that may be an interest."""
_WIDEST = 3
"""A learner's surplus in so many clusters may be one interest."""
_ROUNDS = 5


class Choices(NamedTuple):
    """One entry for each resource that a learner chose, and for each share of a stated interest."""

    learner: Ints
    resource: Ints
    weight: Floats
    shape: tuple[int, int]

    def matrix(self) -> Sparse:
        entries = self.weight, (self.learner, self.resource)
        return sparse.csr_matrix(entries, self.shape, np.float32)

    def log_ratios(self, cluster: Ints, by_chance: Floats) -> Floats:
        """Return a ratio for each of (learners, clusters).

        `by_chance` has, for each choice, how likely it was to fall in its cluster with no interest.
        """
        shape, cells = (self.shape[0], cluster.max() + 1), (self.learner, cluster[self.resource])
        made = np.bincount(self.learner, self.weight, shape[0])
        ratios = np.full(shape, -np.inf)
        for share in _ON_INTEREST:
            gains = self.weight * np.log1p(share / (1 - share) / by_chance)
            ratio = sparse.coo_matrix((gains, cells), shape).toarray()
            ratios = np.logaddexp(ratios, ratio + made[:, None] * np.log1p(-share))
        return np.asarray(ratios - np.log(len(_ON_INTEREST)))


class Diligence:
    """Expects each learner to open their own share of what the class does, as far as they came."""

    def __init__(self, done: Opens, coursework: Coursework) -> None:
        """Fit each learner's rate and each resource's appeal, by turns."""
        self._place, self._first = coursework.place, coursework.first
        self._end = np.maximum(coursework.last + 1, coursework.first)
        self._done = done.only(coursework.covers(done) & done.firsts())
        learners, resources = done.shape
        readers = np.bincount(self._place[self._done.resource], minlength=resources)
        opened = np.bincount(self._done.learner, minlength=learners)
        self._rate = (opened > 0).astype(float)
        for _ in range(_ROUNDS):
            arriving = np.bincount(self._first, self._rate, resources + 1)
            leaving = np.bincount(self._end, self._rate, resources + 1)
            self._appeal = readers / (arriving - leaving).cumsum()[:-1].clip(1e-9)
            sums = np.concatenate([[0], self._appeal.cumsum()])
            self._rate = opened / (sums[self._end] - sums[self._first]).clip(1e-9)

    def notable(self, cluster: Ints) -> Opens:
        """Return the opens that lie in a cluster where their learner has a notable surplus."""
        above, done = self._counts(cluster).deviations(), self._done
        return done.only(above[done.learner, cluster[done.resource]] > _NOTABLE)

    def log_ratios(self, cluster: Ints) -> Floats:
        """Return a ratio for each of (learners, clusters). An interest need not show in this way.

        Learners work in fits and starts, which makes more of a surplus than chance would. So the
        ratios are divided by the dispersion that is left beside each learner's best clusters.
        """
        counts = self._counts(cluster)
        above = counts.deviations()
        others = np.sort(above, axis=1)[:, :-_WIDEST]
        others = others[others > 0]
        dispersion = max(1.0, float(others @ others) / max(1, len(others)))
        ratios = counts.opened * np.log(_KEEN) - counts.offered * np.log1p(
            (_KEEN - 1) * counts.rate
        )
        return np.asarray(np.logaddexp(ratios / dispersion, 0) - np.log(2))

    def _counts(self, cluster: Ints) -> "_Counts":
        count, resources = cluster.max() + 1, len(cluster)
        cells = self._done.learner * count + cluster[self._done.resource]
        opened = np.bincount(cells, minlength=len(self._rate) * count).reshape(-1, count)
        keys = np.sort(cluster * resources + self._place)
        sums = np.concatenate([[0], self._appeal[keys % resources].cumsum()])
        low, high = (
            np.searchsorted(keys, np.arange(count) * resources + bound[:, None])
            for bound in (self._first, self._end)
        )
        rate = self._rate[:, None] * (sums[high] - sums[low]) / (high - low).clip(1)
        return _Counts(high - low, opened, rate.clip(1e-9, _NEARLY_ALL))


class _Counts(NamedTuple):
    """For (learners, clusters): the resources come to, those opened, and the share expected."""

    offered: Ints
    opened: Ints
    rate: Floats

    def deviations(self) -> Floats:
        expected = self.offered * self.rate
        return np.asarray((self.opened - expected) / np.sqrt(expected * (1 - self.rate) + 0.1))
