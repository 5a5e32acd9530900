"""Agglomerates clusters into a few broader groups, which make one level of the topic tree.

Two groups are alike by the cosine of their centroids, once what the whole set has in common is
taken out, plus their link weight per pair. Links decide among small groups and words among large
ones. Groups merge until all that are left are unlike each other, and then clusters are
reassigned between them.
"""

from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.structures.arrays import Floats, Ints

WIDEST = 12
"""The most subtopics that a topic, or the top of the tree, may have."""

_LINK_WEIGHT = 20.0
_SMALL_FIRST = 0.3
"""Favours small groups, so that a large one does not gather them up one at a time."""
_UNLIKE_AT_TOP, _UNLIKE_BELOW = -0.05, -0.3
_FEWEST_AT_TOP = 3
_REASSIGNMENT_ROUNDS = 4


class ClusterSums(NamedTuple):
    """The sums by which n clusters are compared."""

    products: Floats
    """(n, n): dot products of the sums of their members' word vectors."""
    links: Floats
    """(n, n): total link weight."""
    sizes: Floats
    """(n,): how many members each has."""

    def only(self, kept: Ints) -> "ClusterSums":
        square = np.ix_(kept, kept)
        return ClusterSums(self.products[square], self.links[square], self.sizes[kept])


def centred(products: Floats) -> Floats:
    """Project the direction of their total out of some vectors, given their (n, n) dot products."""
    totals = products.sum(axis=1)
    return np.asarray(products - np.outer(totals, totals) / max(totals.sum(), 1e-9))


def divide(sums: ClusterSums, *, top: bool) -> Ints:
    """Return each cluster's group, numbered from 0. There are 2 to `WIDEST` groups."""
    sums = sums._replace(products=centred(sums.products))
    fewest, unlike = (_FEWEST_AT_TOP, _UNLIKE_AT_TOP) if top else (2, _UNLIKE_BELOW)
    return _reassign(sums, _agglomerate(sums, fewest, unlike))


def _agglomerate(sums: ClusterSums, fewest: int, unlike: float) -> Ints:
    """Merge the most similar pair of groups until few are left, or all cosines are `unlike`."""
    sizes, count = sums.sizes.copy(), len(sums.sizes)
    products, links = both = np.stack([sums.products, _LINK_WEIGHT * sums.links])
    lengths = np.sqrt(products.diagonal().clip(1e-9))
    merged = np.zeros(count, np.float32)  # -inf for a group that has joined another
    joined = np.arange(count)

    def similarity(at: int | Ints) -> Floats:
        pairs = sizes[at, None] * sizes
        cosine = products[at] / (lengths[at, None] * lengths)
        row = cosine * ((sizes[at, None] + sizes) / pairs) ** _SMALL_FIRST
        return np.asarray(row + (links[at] / pairs + merged))

    scores = similarity(joined)
    np.fill_diagonal(scores, -np.inf)
    at_most = scores.max(axis=1)  # each pair's score is within that of one of its two rows
    for left in range(count, fewest, -1):
        if left <= min(WIDEST, count - 1):
            alive = (merged == 0).nonzero()[0]
            cosines = products[alive][:, alive] / (lengths[alive, None] * lengths[alive])
            if cosines[alive[:, None] < alive].max() < unlike:
                break
        while True:
            a = int(at_most.argmax())
            row = scores[a] + merged
            b = int(row.argmax())
            if row[b] >= at_most[a]:
                break
            at_most[a] = row[b]
        a, b = min(a, b), max(a, b)
        both[:, a] += both[:, b]
        both[:, a, a] += both[:, a, b]
        both[:, :, a] = both[:, a]
        lengths[a] = max(products[a, a], 1e-9) ** 0.5
        sizes[a] += sizes[b]
        joined[joined == b], merged[b], at_most[b] = a, -np.inf, -np.inf
        row = similarity(a)
        row[a] = -np.inf
        scores[a] = scores[:, a] = row
        at_most[a] = row.max()
    return np.unique(joined, return_inverse=True)[1]


def _reassign(sums: ClusterSums, group: Ints) -> Ints:
    """Move each cluster to the group whose other clusters it is most like."""
    own = sums.products.diagonal()
    for _ in range(_REASSIGNMENT_ROUNDS):
        member = np.eye(group.max() + 1, dtype=own.dtype)[group].T  # (groups, clusters)
        products = member @ sums.products - member * own
        squares = (products * member).sum(axis=1, keepdims=True) + (member @ own)[:, None]
        squares = squares - member * (2 * products + own)
        sizes = (member @ sums.sizes)[:, None] - member * sums.sizes
        links = member @ sums.links - member * sums.links.diagonal()
        scores = products / np.sqrt(squares.clip(1e-6) * own.clip(1e-6))
        scores += _LINK_WEIGHT * links / (sizes * sums.sizes).clip(1)
        scores[sizes == 0] = np.inf
        moved = np.unique(scores.argmax(axis=0), return_inverse=True)[1]
        if moved.max() == 0 or (moved == group).all():
            break
        group = moved
    return group
