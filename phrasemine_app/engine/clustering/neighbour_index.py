"""The first step of clustering: every item's vector, nearest neighbours and duplicates."""

from collections.abc import Collection

import msgspec

from phrasemine_app.engine.clustering import neighbours
from phrasemine_app.engine.clustering.duplicates import DuplicateTest
from phrasemine_app.engine.clustering.knn_graph import KnnGraph
from phrasemine_app.engine.clustering.protocols import Measure
from phrasemine_app.engine.clustering.vectors import Nearest, Vectors


class NeighbourIndex(msgspec.Struct):
    """Keeps the neighbour graph in step with the vectors."""

    vectors: Vectors = msgspec.field(default_factory=Vectors)
    graph: KnnGraph = msgspec.field(default_factory=KnnGraph)
    original_of: dict[int, int] = {}
    """Duplicates are left out of the graph. They go wherever their original goes."""

    def original(self, item: int) -> int:
        """Return the item that stands for this one in the graph, which is usually itself."""
        return self.original_of.get(item, item)

    def nearest(self, item: int) -> Nearest:
        return self.graph.nearest[self.original(item)]

    def weights(self, item: int) -> dict[int, float]:
        return self.graph.weights[self.original(item)]

    def duplicates_of(self, originals: Collection[int]) -> list[int]:
        return [copy for copy, original in self.original_of.items() if original in originals]

    def forget(self, items: Collection[int]) -> list[int]:
        """Remove items, and return those that lose a link. Their duplicates need `link`."""
        originals = [item for item in items if item not in self.original_of]
        for item in (*items, *self.duplicates_of(set(items))):
            self.original_of.pop(item, None)
        if len(items) == len(self.vectors.rows):
            self.vectors, self.graph = Vectors(), KnnGraph()
            return []
        self.vectors.withdraw(originals)
        self.vectors.forget(items)
        return self.graph.forget(originals)

    def link(
        self, items: list[int], measure: Measure, test: DuplicateTest, *, refit: bool
    ) -> list[int]:
        """Add items that have vectors to the graph, and return those whose links have changed."""
        found, copies = neighbours.find(self.vectors, self.graph, items, test, refit=refit)
        self.original_of |= copies
        return self.graph.learn(measure.nearest(found, self.graph.floor))
