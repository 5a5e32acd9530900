"""The clustering methods that the papers compare themselves with, over a matrix of similarities.

Each flat method yields its clusters under every setting in a grid, for the caller to pick the best.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import count, product

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from phrasemine_app.engine.printed.shc import Clusters
from phrasemine_app.engine.structures.arrays import Floats

Clustering = list[list[int]]


def grouped(labels: Iterable[Hashable]) -> Clustering:
    """The documents that have each label."""
    groups = defaultdict(list)
    for document, label in enumerate(labels):
        groups[label].append(document)
    return list(groups.values())


def dendrogram(similarities: Floats, method: str) -> Clustering:
    """Every node of the "single", "complete" or "average" link hierarchy."""
    nodes = [[document] for document in range(len(similarities))]
    for left, right in _merges(similarities, method)[:, :2].astype(int).tolist():
        nodes.append(nodes[left] + nodes[right])
    return nodes


def hac(similarities: Floats, method: str = "average") -> Iterator[Clustering]:
    """The hierarchy, cut into each of many numbers of clusters."""
    merges = _merges(similarities, method)
    for clusters in np.unique(np.geomspace(2, len(similarities), 60).round()):
        yield grouped(fcluster(merges, clusters, "maxclust").tolist())


def single_pass(similarities: Floats) -> Iterator[Clustering]:
    """Each document joins the cluster most similar to it on average, if over a threshold."""
    for threshold in _thresholds(similarities):
        labels = np.zeros(len(similarities), int)
        for document in range(1, len(labels)):
            earlier = labels[:document]
            means = np.bincount(earlier, similarities[document, :document]) / np.bincount(earlier)
            labels[document] = means.argmax() if means.max() > threshold else len(means)
        yield grouped(labels.tolist())


def nearest_neighbours(similarities: Floats) -> Iterator[Clustering]:
    """Each document joins most of its k nearest forerunners, of those over a threshold."""
    nearest = [np.argsort(-row[:at], kind="stable")[:9] for at, row in enumerate(similarities)]
    ranked = [
        list(zip(others.tolist(), row[others].tolist(), strict=True))
        for row, others in zip(similarities, nearest, strict=True)
    ]
    for threshold, k in product(_thresholds(similarities), (1, 3, 5, 9)):
        labels: list[int] = []
        for document, others in enumerate(ranked):
            votes = Counter(labels[other] for other, value in others[:k] if value > threshold)
            labels.append(max(votes, key=votes.__getitem__, default=document))
        yield grouped(labels)


def algorithm_2(similarities: Floats) -> Iterator[Clustering]:
    """The product's Algorithm 2, with every pair compared, and its overlaps kept."""
    for threshold in _thresholds(similarities):
        close = [np.flatnonzero(row > threshold).tolist() for row in np.tril(similarities, -1)]
        for min_ratio, epsilon in product((0.4, 0.6, 0.8), (0.05, 0.2, 0.4)):
            clusters, ids = Clusters(min_ratio, epsilon), count()
            for document, others in enumerate(close):
                clusters.learn(document, others, ids.__next__)
            yield list(clusters.members.values())


def _merges(similarities: Floats, method: str) -> Floats:
    distances = squareform(similarities.max() - similarities.astype(float), checks=False)
    return np.asarray(linkage(distances, method))


def _thresholds(similarities: Floats) -> list[float]:
    """From one that half of all pairs pass to one that about a pair for each document does."""
    shares = np.geomspace(0.5, min(0.5, 1 / len(similarities)), 10)
    return list(np.quantile(squareform(similarities, checks=False), 1 - shares))
