"""The first step of clustering: every item's vector, nearest neighbours and duplicates."""

from collections.abc import Collection

import msgspec

from phrasemine_app.engine.clustering import neighbours
from phrasemine_app.engine.clustering.duplicates import DuplicateTest, exact_duplicates
from phrasemine_app.engine.clustering.knn_graph import KnnGraph
from phrasemine_app.engine.clustering.protocols import Measure
from phrasemine_app.engine.clustering.vectors import Nearest, Vectors


class NeighbourIndex(msgspec.Struct):
    """Keeps the neighbour graph in step with the vectors."""

    vectors: Vectors = msgspec.field(default_factory=Vectors)
    graph: KnnGraph = msgspec.field(default_factory=KnnGraph)
    lead_of: dict[int, int] = {}
    """Followers are left out of the graph, and go wherever their leads go.

    A duplicate follows its original, and a supporting item the item that is most like it.
    """
    original_of: dict[int, int] = {}
    """For those of the followers that are duplicates."""

    def stand_in(self, item: int) -> int:
        """Return the item that stands for this one in the graph, which is usually itself."""
        return self.lead_of.get(item, item)

    def nearest(self, item: int) -> Nearest:
        return self.graph.nearest[self.stand_in(item)]

    def weights(self, item: int) -> dict[int, float]:
        return self.graph.weights[self.stand_in(item)]

    def is_supporting(self, item: int) -> bool:
        """Whether an item follows one that is not the same text."""
        return self.original_of.get(item, item) in self.lead_of

    def followers_of(self, items: Collection[int]) -> list[int]:
        return [
            follower
            for follower, lead in self.lead_of.items()
            if lead in items or self.original_of.get(follower) in items
        ]

    def forget(self, items: Collection[int]) -> list[int]:
        """Remove items, and return those that lose a link. Their followers need `link`."""
        in_graph = [item for item in items if item not in self.lead_of]
        for item in (*items, *self.followers_of(set(items))):
            self.lead_of.pop(item, None)
            self.original_of.pop(item, None)
        if len(items) == len(self.vectors.rows):
            self.vectors, self.graph = Vectors(), KnnGraph()
            return []
        self.vectors.withdraw(in_graph)
        self.vectors.forget(items)
        return self.graph.forget(in_graph)

    def link(
        self,
        items: list[int],
        supporting: Collection[int],
        measure: Measure,
        test: DuplicateTest,
        *,
        refit: bool,
    ) -> list[int]:
        """Add items that have vectors to the graph, and return those whose links have changed."""
        others = [item for item in items if item not in supporting]
        found, copies = neighbours.find(self.vectors, self.graph, others, test, refit=refit)
        self.original_of |= copies
        self.lead_of |= copies
        if len(others) < len(items):
            unled = self._find_leads([item for item in items if item in supporting], test)
            self.vectors.offer(unled)
            found |= {item: {} for item in unled}
        return self.graph.learn(measure.nearest(found, self.graph.floor))

    def _find_leads(self, items: list[int], test: DuplicateTest) -> list[int]:
        """Have each of these items follow its nearest. Returns those that are left with no lead.

        One that is like no item, such as a table of numbers, goes with the one that it came after.
        """
        rows = self.vectors.matrix(items)
        found = self.vectors.nearest(rows, 1, 0)
        latest = next(filter(None, found), {})
        for item, nearest in zip(items, found, strict=True):
            if latest := nearest or latest:
                [self.lead_of[item]] = latest
        for copy, original in exact_duplicates(items, rows, test).items():
            self.original_of[copy], self.lead_of[copy] = original, self.stand_in(original)
        return [item for item in items if item not in self.lead_of]
