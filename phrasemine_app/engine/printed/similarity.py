"""Equations 5 to 8 of Hammouda and Kamel: phrase similarity, the cosine, and their blend.

Equation 5 is no dot product, so no index can search by it. The cosine finds the candidates, and
only those pairs are matched.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations
from math import hypot

import numpy as np
from scipy import sparse

from phrasemine_app.engine.clustering.vectors import Nearest, Vectors
from phrasemine_app.engine.contract.methods import Printed
from phrasemine_app.engine.dig.graph import DIG, Subgraphs
from phrasemine_app.engine.printed.paths import Paths, paths_in
from phrasemine_app.engine.structures.arrays import Floats, Sparse
from phrasemine_app.engine.structures.matrices import unit_rows


def phrase_similarity(first: Paths, second: Paths, gamma: float) -> float:
    """Return equation 5. |s| in equation 6 is the mean length of a phrase's sentences."""
    terms = []
    for phrase in first.shared_with(second):
        found = [(paths, at) for paths in (first, second) for at in paths.occurrences(phrase)]
        sentence = sum([paths.sentence_lengths[at] for paths, at in found]) / len(found)
        weighted_frequency = sum([paths.weights[at] for paths, at in found])
        terms.append((len(phrase) / sentence) ** gamma * weighted_frequency)
    return hypot(*terms) / (first.weight + second.weight) if terms else 0.0


def tf_idf(dig: DIG, found: Subgraphs) -> Sparse:
    """Return unit rows of tf × log(N / df), whose dot product is equation 7."""
    ones = np.ones(len(found.nodes), np.float32)
    rows = sparse.csr_matrix((ones, (found.tokens.row, found.nodes)), found.counts.shape)
    rows.data *= np.log(max(1, len(dig.texts)) / dig.features.at(rows.indices).clip(1))
    rows.eliminate_zeros()
    return unit_rows(rows)


def blend(phrases: Floats, terms: Floats, alpha: float) -> Floats:
    """Blend phrase similarity with the cosine (equation 8)."""
    return alpha * phrases + (1 - alpha) * terms


def scale(alpha: float) -> float:
    """Return about how large equation 8 is beside the cosine, since equation 5 adds so little."""
    return max(1 - alpha, 0.01)


class Blend:
    """Equation 8 as a `choices.Similarity`, for as long as the graph stays as it is.

    It is divided by `scale`, which changes no rank, so that the neighbour graph's floor holds for
    it as for the cosine.
    """

    def __init__(self, dig: DIG, printed: Printed) -> None:
        self._dig, self._alpha = dig, printed.alpha
        paths = paths_in(dig)
        self._phrases = cache(lambda a, b: phrase_similarity(paths(a), paths(b), printed.gamma))

    def vectors(self, found: Subgraphs) -> Sparse:
        return tf_idf(self._dig, found)

    def nearest(self, found: Mapping[int, Nearest], floor: float) -> dict[int, Nearest]:
        rescored = {}
        for item, cosines in found.items():
            phrases = np.array([self._phrases(*sorted((item, other))) for other in cosines])
            values = self._scaled(phrases, np.array(list(cosines.values()))).tolist()
            ranked = sorted(zip(cosines, values, strict=True), key=lambda pair: -pair[1])
            rescored[item] = {other: value for other, value in ranked if value > floor}
        return rescored

    def between(self, vectors: Vectors, items: Sequence[int]) -> Floats:
        phrases = np.zeros((len(items), len(items)))
        for (row, a), (column, b) in combinations(enumerate(items), 2):
            phrases[row, column] = self._phrases(*sorted((a, b)))
        return self._scaled(phrases + phrases.T, vectors.between(items))

    def _scaled(self, phrases: Floats, terms: Floats) -> Floats:
        return blend(phrases, terms, self._alpha) / scale(self._alpha)
