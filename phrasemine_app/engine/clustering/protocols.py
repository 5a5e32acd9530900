"""The two replaceable parts of clustering: the similarity measure and the flat clustering."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from phrasemine_app.engine.clustering.knn_graph import KnnGraph
from phrasemine_app.engine.clustering.vectors import Nearest, Vectors
from phrasemine_app.engine.structures.arrays import Floats


class Measure(Protocol):
    """The similarity of two items. Dot products of their vectors always pick the candidates."""

    def nearest(self, found: dict[int, Nearest], floor: float) -> dict[int, Nearest]:
        """Score each item's candidates, given their dot products, and keep those above `floor`."""

    def between(self, vectors: Vectors, items: Sequence[int]) -> Floats:
        """Return the (items, items) matrix of similarities. Its diagonal means nothing."""


class DotProduct:
    """The default `Measure`, under which the dot products stand as they are."""

    def nearest(self, found: dict[int, Nearest], floor: float) -> dict[int, Nearest]:
        return found

    def between(self, vectors: Vectors, items: Sequence[int]) -> Floats:
        return vectors.between(items)


class Mode(Enum):
    """How far an update may rearrange the clusters."""

    INHERIT = auto()
    """The first update of an inherited hierarchy leaves its items where they were."""
    INCREMENTAL = auto()
    """Items near the change may move."""
    BULK = auto()
    """So many items have arrived at once that the tree is built again."""
    REGRAIN = auto()
    """The granularity has changed, so every item is clustered anew."""


class Batch(NamedTuple):
    """What a flat clustering is told of one update, once the neighbours have been found."""

    mode: Mode
    grain: int
    touched: list[int]
    """The items that are new or whose links have changed. None is a follower."""
    former: Mapping[int, int]
    """The cluster that each edited, removed or inherited item was in."""
    refit: bool
    """Whether every item's vector has been replaced."""
    young: bool
    """Whether this is a re-fit of a small collection that is still filling up."""
    vectors: Vectors
    graph: KnnGraph
    measure: Measure


class FlatClustering(Protocol):
    """Clusters without a tree above them. `LocalMoving` is the default, and `SHC` the paper's."""

    grain: int
    cluster_of: dict[int, int]

    def update(self, batch: Batch) -> list[int]:
        """Bring the clusters up to date, and return the items that were tested."""

    def homes(self) -> dict[int, int]:
        """Return a new mapping of each item to the one cluster that it is shown in."""

    def admission_ratio(self, item: int, cluster: int, graph: KnnGraph) -> float:
        """Return an item's score with a cluster, divided by the score that admits it."""

    def overlaps(self, item: int, graph: KnnGraph) -> list[int]:
        """Return the clusters that may list an item, best first."""

    def predict(self, nearest: Nearest, graph: KnnGraph) -> int | None:
        """Return the cluster that a new item with these neighbours would join, if any."""

    def new_id(self) -> int:
        """Return a cluster id that has not been used."""
