"""How well a resource fits a concept, judged by all of its keywords.

>>> profiles = Profiles.of([7, 8], sparse.csr_matrix([[0.6, 0.8, 0], [0, 0, 1]]))
>>> terms, every = np.arange(3), np.ones(3, bool)
>>> keywords = Keywords(np.array([5, 5, 5]), terms, terms, every * 1.0, every, every)
>>> profiles.fit(keywords, keywords.strength, concepts=np.array([7, 7, 8])).round(2).tolist()
[1.0, 1.0, 0.71]
"""

from collections.abc import Sequence

import msgspec
import numpy as np
from scipy import sparse

from phrasemine_app.engine.concepts.keywords import Keywords
from phrasemine_app.engine.structures.arrays import (
    Floats,
    Ints,
    Sparse,
    ranges,
    run_sizes,
    run_starts,
)

_END = np.iinfo(np.int64).max


class Profiles(msgspec.Struct):
    """For each narrow concept, the keywords that are usual in its resources."""

    keys: Ints = msgspec.field(default_factory=lambda: np.array([_END]))
    """The concept times 2**32, plus the term, in order. The last is higher than any."""
    weights: Floats = msgspec.field(default_factory=lambda: np.zeros(1, np.float32))

    @classmethod
    def of(cls, concepts: Sequence[int], matrix: Sparse) -> "Profiles":
        """Build the profiles from a (concepts, terms) matrix."""
        entries = sparse.coo_matrix(matrix)
        keys = np.append(np.array(concepts, np.int64)[entries.row] << 32 | entries.col, _END)
        order = keys.argsort()
        return cls(keys[order], np.append(entries.data, 0).astype(np.float32)[order])

    def add(self, concept: int, terms: Ints, weights: Floats) -> None:
        """Give a profile to a concept with a higher number than any so far."""
        order = terms.argsort()
        self.keys = np.insert(self.keys, -1, concept << 32 | terms[order].astype(np.int64))
        self.weights = np.insert(self.weights, -1, weights[order] / np.linalg.norm(weights))

    def fit(self, keywords: Keywords, weights: Floats, concepts: Ints) -> Floats:
        """Score how well each keyword's resource fits its concept, where the best fit is 1.

        The keywords are those of whole resources. One that is in no concept has concept 0.
        """
        rows, placed = keywords.rows(), np.flatnonzero(concepts)
        fits = np.zeros(len(rows))
        if not len(placed):
            return fits
        pairs, pair_of = np.unique(concepts[placed] << 32 | rows[placed], return_inverse=True)
        # Each pair of a resource and a concept is spread over all the keywords of the resource.
        starts = run_starts(rows)
        lengths = run_sizes(starts, len(rows))
        row = pairs & 0xFFFFFFFF
        sizes = lengths[row]
        at = ranges(starts[row], sizes)
        wanted = (pairs - row).repeat(sizes) | keywords.term[at]
        found = self.keys.searchsorted(wanted)
        products = weights[at] * self.weights[found] * (self.keys[found] == wanted)
        fits[placed] = np.add.reduceat(products, sizes.cumsum() - sizes)[pair_of] + 1e-9
        return np.asarray(fits / np.maximum.reduceat(fits, starts).clip(1e-9)[rows])
