"""A class's openings of resources, as arrays, and counts of what a learner's classmates did."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from phrasemine_app.engine.structures.arrays import Bools, Floats, Ints, Sparse


class Opens(NamedTuple):
    """One entry for each day on which a learner opened a resource, by learner and then by day.

    Learners are numbered from 0, and resources from 0 in the order of the outline.
    """

    learner: Ints
    day: Ints
    resource: Ints
    shape: tuple[int, int]
    """How many learners and resources there are."""

    def only(self, kept: Bools | Ints) -> "Opens":
        return Opens(self.learner[kept], self.day[kept], self.resource[kept], self.shape)

    def firsts(self) -> Bools:
        """Mark each learner's first opening of each resource."""
        first = np.zeros(len(self.day), bool)
        first[np.unique(self.learner * self.shape[1] + self.resource, return_index=True)[1]] = True
        return first

    def counts(self) -> Sparse:
        """Return the (learners, resources) matrix of how often each was opened."""
        ones = np.ones(len(self.day), np.float32)
        return sparse.csr_matrix((ones, (self.learner, self.resource)), self.shape)

    def progress(self) -> Ints:
        """Return the log of how much each one's learner had opened by the middle of its day."""
        keys = pair(self.learner, self.day)
        _, day, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        so_far = np.cumsum(sizes)[day] - sizes[day] / 2
        return np.log2(1 + so_far - np.searchsorted(self.learner, self.learner)).astype(np.int64)

    def share_of_others(self, when: Ints, where: Ints, usual: Floats, doubt: float) -> Floats:
        """Return the share of other learners' opens at the same `when` that had the same `where`.

        It is drawn towards `usual` as if by `doubt` more opens, so that a handful prove nothing.
        """
        there = self.others(pair(when, where)) + doubt * usual
        return np.asarray(there / (self.others(when) + doubt))

    def others(self, key: Ints) -> Ints:
        """Count, for each open, the other learners' opens that have the same key."""
        return alike(key) - alike(pair(key, self.learner))


def pair(one: Ints, other: Ints) -> Ints:
    """Combine two arrays of whole numbers, of which none is negative, into one of keys."""
    return np.asarray(one * (other.max(initial=0) + 1) + other)


def alike(key: Ints) -> Ints:
    """Count, for each key, how many are the same."""
    _, at, counts = np.unique(key, return_inverse=True, return_counts=True)
    return counts[at]
