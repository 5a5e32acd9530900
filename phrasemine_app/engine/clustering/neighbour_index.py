"""The first step of clustering: every item's vector, nearest neighbours and duplicates."""

from collections.abc import Collection

import msgspec

from phrasemine_app.engine.clustering import leads, neighbours
from phrasemine_app.engine.clustering.duplicates import DuplicateTest, identical_items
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
        before: leads.Before,
        *,
        refit: bool,
    ) -> list[int]:
        """Add items that have vectors to the graph, and return those whose links have changed."""
        others = [item for item in items if item not in supporting]
        found, copies = neighbours.find(self.vectors, self.graph, others, test, refit=refit)
        self.original_of |= copies
        self.lead_of |= copies
        if followers := [item for item in items if item in supporting]:
            nearest = self.vectors.nearest(self.vectors.matrix(followers), leads.CANDIDATES, 0)
            self.lead_of |= leads.choose_leads(
                dict(zip(followers, nearest, strict=True)), [*self.graph.nearest, *found], before
            )
            for copy, original in self._copies_among(followers, test).items():
                self.original_of[copy] = original
                if not (before.is_binding and self.lead_of.keys() >= {copy, original}):
                    self.lead_of[copy] = self.stand_in(original)
            unled = [item for item in followers if item not in self.lead_of]
            self.vectors.offer(unled)
            found |= {item: {} for item in unled}
        return self.graph.learn(measure.nearest(found, self.graph.floor))

    def _copies_among(self, followers: list[int], test: DuplicateTest) -> dict[int, int]:
        """Map each of these supporting items to an earlier one that is identical, if any."""
        new = set(followers)
        copies = identical_items(new | (self.lead_of.keys() - self.original_of.keys()), test)
        return {copy: original for copy, original in copies.items() if copy in new}
