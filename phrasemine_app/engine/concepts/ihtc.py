"""Incremental Hierarchical Term Clustering (Marcacini and Rezende, figure 3).

Pairs of keywords are counted by Space-Saving. A pair that recurs is an edge of the co-occurrence
graph, its terms' shared neighbours give their similarity (equation 2), and that goes into the
dendrogram. The departures from the paper:

- There are far more than its 1,000 counters, which would leave a textbook about 100 terms.
- A pair of stressed keywords counts twice, so a term need be defined in only one resource.
- The resources of one update are one step, so a pair's similarity is worked out once for them all.
- A term is its own neighbour. Otherwise two terms that occur only together would share nothing.
- The paper never forgets. Here an edge lasts while some public resource has both its terms, and a
  graph that outgrows the counters keeps its best supported edges.

>>> terms, every = np.array([0, 1, 2, 0, 1, 3], np.int32), np.ones(6, bool)
>>> resources = np.array([1, 1, 1, 2, 2, 2])
>>> ihtc = IHTC()
>>> _ = ihtc.update(Keywords(resources, terms, terms, every * 1.0, every * 1, every), [])
>>> ihtc.dendrogram().clusters(lambda *_: True)
[[0, 1]]
"""

from collections import defaultdict
from collections.abc import Iterable, KeysView, Sequence
from functools import cached_property
from itertools import filterfalse, permutations

import msgspec
import numpy as np

from phrasemine_app.engine.concepts.dendrogram import Dendrogram
from phrasemine_app.engine.concepts.keywords import Keywords
from phrasemine_app.engine.concepts.space_saving import SpaceSaving, strongest
from phrasemine_app.engine.structures.arrays import Ints

_COUNTERS = 40_000
_EDGES_PER_COUNTER = 1.5
_LOW = 0xFFFFFFFF


class _Neighbours:
    def __init__(self, pairs: Iterable[int]) -> None:
        self.of: dict[int, set[int]] = defaultdict(set)
        """Each term's, without itself."""
        self.add(pairs)

    def add(self, pairs: Iterable[int]) -> None:
        of = self.of
        for pair in pairs:
            first, second = pair >> 32, pair & _LOW
            of[first].add(second)
            of[second].add(first)

    def drop(self, pair: int) -> None:
        for term, other in permutations([pair >> 32, pair & _LOW]):
            self.of[term].remove(other)
            if not self.of[term]:
                del self.of[term]

    def snn(self, pair: int) -> float:
        """Return an edge's shared-nearest-neighbour similarity (equation 2)."""
        first, second = self.of[pair >> 32], self.of[pair & _LOW]
        shared = len(first & second)
        return (shared + 2) / (len(first) + len(second) - shared)


class IHTC(msgspec.Struct, dict=True):
    keywords: Keywords = msgspec.field(default_factory=Keywords)
    counters: SpaceSaving = msgspec.field(default_factory=lambda: SpaceSaving(_COUNTERS))
    edges: dict[int, float] = {}
    """The best similarity seen for each pair. An edge outlives its counter."""
    least: int = 2
    """The count at which a pair is an edge. It rises when the graph is full."""
    merges: Dendrogram = msgspec.field(default_factory=Dendrogram)
    stale: bool = False
    """The merges may rest on an edge that has gone."""

    @cached_property
    def _neighbours(self) -> _Neighbours:
        return _Neighbours(self.edges)

    @property
    def terms(self) -> KeysView[int]:
        """The vertices of the graph, in no set order."""
        return self._neighbours.of.keys()

    def dendrogram(self) -> Dendrogram:
        """Return the dendrogram, first rebuilding it if edges have been deleted."""
        if self.stale:
            pairs = np.fromiter(self.edges, np.int64)
            self.merges, self.stale = Dendrogram(), False
            self.merges.link_all(pairs >> 32, pairs & _LOW, np.fromiter(self.edges.values(), float))
        return self.merges

    def update(self, new: Keywords, withdrawn: Sequence[int]) -> tuple[Keywords, set[int]]:
        """Forget the withdrawn resources and learn new keywords.

        Returns the keywords that went, and the terms that lost an edge.
        """
        old, self.keywords = self.keywords.replacing(withdrawn, new)
        weakened: set[int] = set()
        if withdrawn:
            pairs = old.pairs()
            self.counters.remove(pairs)
            doubtful = [pair for pair in np.unique(pairs).tolist() if pair in self.edges]
            weakened |= self._drop(np.array(doubtful, np.int64)[self._support(doubtful) == 0])
        self._strengthen(self.counters.add(new.pairs(), self.least))
        if len(self.edges) > _EDGES_PER_COUNTER * self.counters.capacity:
            pairs = np.fromiter(self.edges, np.int64)
            support = self._support(list(self.edges))
            kept = strongest(support, self.counters.capacity)
            self.least = max(2, int(support[kept].min()))
            weakened |= self._drop(pairs[~kept])
        return old, weakened

    def _strengthen(self, pairs: Ints) -> None:
        """Figure 3's `updateGraph` and `updateDendrogram`."""
        listed, edges, neighbours = pairs.tolist(), self.edges, self._neighbours
        neighbours.add(filterfalse(edges.__contains__, listed))
        similarities = np.fromiter(map(neighbours.snn, listed), float)
        risen = similarities > [edges.get(pair, 0.0) for pair in listed]
        pairs, similarities = pairs[risen], similarities[risen]
        edges.update(zip(pairs.tolist(), similarities.tolist(), strict=True))
        self.merges.link_all(pairs >> 32, pairs & _LOW, similarities)

    def _drop(self, pairs: Ints) -> set[int]:
        """Remove edges, and return their terms."""
        for pair in pairs.tolist():
            self._neighbours.drop(pair)
            del self.edges[pair]
            self.stale = True
        return {*(pairs >> 32).tolist(), *(pairs & _LOW).tolist()}

    def _support(self, pairs: list[int]) -> Ints:
        """How many public resources have both terms of each pair."""
        rows = self.keywords.of_terms({t for pair in pairs for t in (pair >> 32, pair & _LOW)})
        paired = rows.public & (rows.counts > 0)
        holders = defaultdict(set)
        for term, resource in zip(
            rows.term[paired].tolist(), rows.resource[paired].tolist(), strict=True
        ):
            holders[term].add(resource)
        return np.array([len(holders[p >> 32] & holders[p & _LOW]) for p in pairs], np.int64)
