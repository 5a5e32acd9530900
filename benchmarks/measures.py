"""The two papers' measures. A document is its index in the list of classes."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence, Set
from math import log
from statistics import fmean

Classes = Sequence[Hashable]
Clusters = Iterable[Collection[int]]


def f_measure(classes: Classes, clusters: Clusters) -> float:
    """Each class's best F-measure with any cluster, weighted by the size of the class.

    Over all the nodes of a hierarchy, this is the FScore of Marcacini and Rezende.
    """
    sizes = Counter(classes)
    best = dict.fromkeys(sizes, 0.0)
    for cluster in clusters:
        for name, hits in Counter([classes[document] for document in cluster]).items():
            best[name] = max(best[name], 2 * hits / (sizes[name] + len(cluster)))
    return sum(best[name] * size for name, size in sizes.items()) / len(classes)


def entropy(classes: Classes, clusters: Clusters) -> float:
    """The entropy of the classes in each cluster, weighted by its size: 0 if pure, at most 1."""
    total, documents = 0.0, 0
    for cluster in clusters:
        counts = Counter([classes[document] for document in cluster]).values()
        total += sum(count * log(len(cluster) / count) for count in counts)
        documents += len(cluster)
    return total / documents / log(len(set(classes))) if total else 0.0


def overlap(phrase: Set[str], topic: Set[str]) -> float:
    """Equation 13, over sets of stems."""
    return len(phrase & topic) / max(1, len(phrase | topic))


def mean_overlap(ranked: Sequence[Set[str]], topic: Set[str], k: int) -> float:
    return fmean([overlap(phrase, topic) for phrase in ranked[:k]] or [0])


def precision(ranked: Sequence[Set[str]], topic: Set[str], k: int) -> float:
    """Equation 14: the best overlap among the top k, less for each phrase that ranks above it."""
    overlaps = [overlap(phrase, topic) for phrase in ranked[:k]] or [0]
    return max(overlaps) * (1 - overlaps.index(max(overlaps)) / k)


def key_term_precision(phrases: Sequence[Hashable], key_terms: Collection[Hashable]) -> float:
    """The share of the phrases that are key terms."""
    return fmean([phrase in key_terms for phrase in phrases] or [0])
