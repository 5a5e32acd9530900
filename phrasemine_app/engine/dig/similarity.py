"""Documents as unit vectors whose dot product blends word and phrase similarity.

Equation 8 of Hammouda and Kamel blends the two. Their phrase similarity (equation 5) is a hundred
times smaller than the cosine on textbooks and counts common phrases like rare ones, so here it is
the cosine of two documents' DIG edges, weighted by IDF: a longer match is more shared edges.
"""

import numpy as np
from scipy import sparse

from phrasemine_app.engine.dig.graph import DIG, Subgraphs
from phrasemine_app.engine.structures.arrays import Sparse, row_ids
from phrasemine_app.engine.structures.matrices import unit_rows

PHRASE_SCALE = 16.0
"""Between long, related texts, the cosine of words runs about this many times that of edges."""

_HALF_LONG = 1000
"""In features. The longer a text, the more its repeats and its phrases tell against chance."""
_WORD_POWER_IF_SHORT, _WORD_POWER_IF_LONG = 0.5, 1.1
_EDGE_POWER = 0.25
"""How often a phrase occurs matters little beside whether it does."""
_BROAD_POWER = 0.5


def blended(dig: DIG, found: Subgraphs, blend: float) -> Sparse:
    """One row for each document. `blend` is the share of phrases: 0 gives equation 7 alone."""
    counts = found.counts
    sizes = np.diff(counts.indptr)
    rows = row_ids(sizes)
    length = (sizes / (sizes + _HALF_LONG)).astype(np.float32)
    powers = _WORD_POWER_IF_SHORT + (_WORD_POWER_IF_LONG - _WORD_POWER_IF_SHORT) * length
    weights = counts.data ** np.where(found.is_edge, np.float32(_EDGE_POWER), powers[rows])
    weights *= dig.idf(counts.indices)
    parts = 2 * rows + found.is_edge  # each document's words, then its edges
    squares = np.bincount(parts, weights**2, 2 * counts.shape[0]).reshape(-1, 2)
    shares = np.array([1 - blend, blend * PHRASE_SCALE]) * (squares > 0)
    shares[:, 1] *= length
    shares /= shares.sum(axis=1, keepdims=True).clip(1e-9)
    weights *= np.sqrt(shares / squares.clip(1e-9)).ravel()[parts]
    vectors = (weights.astype(np.float32), counts.indices, counts.indptr)
    return sparse.csr_matrix(vectors, counts.shape)


def word_features(dig: DIG, vectors: Sparse) -> Sparse:
    """Unit rows over the words that documents share, which compare broad topics best."""
    words = vectors.copy()
    words.data[dig.is_edge[words.indices] | (dig.features.at(words.indices) < 2)] = 0
    words.eliminate_zeros()
    idf = dig.idf(words.indices)
    words.data = (words.data / idf) ** _BROAD_POWER * idf
    return unit_rows(words)
