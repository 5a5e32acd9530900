"""Lays each document out for matching against many others."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from phrasemine_app.engine.dig.graph import DIG, LEVEL_WEIGHTS
from phrasemine_app.engine.dig.matches import maximal_matches
from phrasemine_app.engine.dig.token_table import TokenTable

Stems = tuple[int, ...]

_MOST_CACHED = 1000
_MOST_REPEATS = 200
"""Of one edge in one document. Matching two texts that repeat themselves is quadratic."""


class Paths:
    """One document's subgraph: its content words, and where it passes along each edge."""

    def __init__(self, tokens: TokenTable) -> None:
        self.tokens = tokens
        self.stems: Stems = tuple(tokens.stem.tolist())
        self.weights: list[float] = LEVEL_WEIGHTS[tokens.level].tolist()
        self.weight = sum(self.weights)
        _, sentence, lengths = np.unique(tokens.sentence, return_inverse=True, return_counts=True)
        self.sentence_lengths: list[int] = lengths[sentence].tolist()
        self._clauses: list[int] = np.cumsum(~tokens.follows).tolist()
        self._passes: dict[Stems, list[int]] = defaultdict(list)
        for end in np.flatnonzero(tokens.follows).tolist():
            starts = self._passes[self.stems[end - 1 : end + 1]]
            if len(starts) < _MOST_REPEATS:
                starts.append(end - 1)

    def shared_with(self, other: "Paths") -> list[Stems]:
        """Equation 2: the distinct maximal matches, found from the shared edges alone."""
        edges = self._passes.keys() & other._passes.keys()
        if not edges:
            return []
        stems, follows = self._along(edges)
        matches = maximal_matches(stems, follows, *other._along(edges))
        return sorted({stems[match.first : match.first + match.length] for match in matches})

    def occurrences(self, phrase: Stems) -> list[int]:
        """Return each position at which a phrase of two words or more starts."""
        starts, size = self._passes.get(phrase[:2], []), len(phrase)
        if size == 2:
            return starts
        clauses = self._clauses
        return [
            at
            for at in starts
            if self.stems[at : at + size] == phrase and clauses[at] == clauses[at + size - 1]
        ]

    def _along(self, edges: set[Stems]) -> tuple[Stems, list[bool]]:
        """Return the words on some edges, and whether one of those edges leads to each."""
        starts = {at for edge in edges for at in self._passes[edge]}
        positions = sorted(starts.union([at + 1 for at in starts]))
        return tuple([self.stems[at] for at in positions]), [at - 1 in starts for at in positions]


def paths_in(dig: DIG) -> Callable[[int], Paths]:
    """Return a cached lookup of documents' paths, which is valid until the graph changes."""
    return lru_cache(_MOST_CACHED)(lambda document: Paths(dig.paths(document)))
