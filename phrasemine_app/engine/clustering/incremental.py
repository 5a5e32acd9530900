"""Any items, as vectors, kept in a tree of overlapping clusters with lasting numbers.

>>> from scipy import sparse
>>> clustering = Clustering()
>>> rows = [[0.8, 0.6, 0, 0], [0, 0, 0.8, 0.6], [1, 0, 0, 0], [0, 0, 1, 0]]
>>> _ = clustering.update([1, 2, 3, 4], sparse.csr_matrix(rows, dtype="float32"))
>>> sorted(map(sorted, clustering.hierarchy.members().values()))
[[1, 3], [2, 4]]
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Protocol, Self

import msgspec

from phrasemine_app.engine.clustering import granularity, neighbours
from phrasemine_app.engine.clustering.agglomeration import WIDEST
from phrasemine_app.engine.clustering.duplicates import IDENTICAL
from phrasemine_app.engine.clustering.knn_graph import KEPT, KnnGraph
from phrasemine_app.engine.clustering.local_moving import LocalMoving
from phrasemine_app.engine.clustering.tree import Tree
from phrasemine_app.engine.clustering.vectors import Nearest, Vectors
from phrasemine_app.engine.structures.arrays import Floats, Sparse
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.identity import Identities

_REFIT_AFTER = 0.25
_YOUNG, _INERTIA_IF_YOUNG = 100, 0.1
"""While a small collection is filling up, a re-fit may undo early mistakes freely."""
_SMALL = 64
_REPLANT_SMALL, _REPLANT = 1.5, 3.0
_FOREIGN = 0.25
"""The share of items that may have no link to those that the tree was drawn from."""
_MANY_COPIES = 2


class Measure(Protocol):
    """A similarity that is no dot product. The vectors still find its candidates, and copies."""

    def nearest(self, found: Mapping[int, Nearest], floor: float) -> dict[int, Nearest]: ...

    def between(self, vectors: Vectors, items: Sequence[int]) -> Floats: ...


class Clustering(msgspec.Struct, tag=True):
    hierarchy: Hierarchy = msgspec.field(default_factory=Hierarchy)
    """The result."""
    original_of: dict[int, int] = {}
    """Copies and near copies are not clustered. They go wherever their original goes."""
    vectors: Vectors = msgspec.field(default_factory=Vectors)
    links: KnnGraph = msgspec.field(default_factory=KnnGraph)
    moving: LocalMoving = msgspec.field(default_factory=LocalMoving)
    nodes: Hierarchy = msgspec.field(default_factory=Hierarchy)
    """The result, by SHC's cluster ids."""
    identities: Identities = msgspec.field(default_factory=Identities)
    size_at_refit: int = 0
    changes_since_refit: int = 0
    built_from: set[int] = set()
    """The items that the tree was last drawn from."""
    inherited: bool = False

    @classmethod
    def inheriting(cls, hierarchy: Hierarchy, last_number: int) -> Self:
        """One whose first update leaves the items of this outline where they are."""
        return cls(
            hierarchy=hierarchy,
            nodes=hierarchy.copy(),
            moving=LocalMoving(last_id=last_number),
            identities=Identities(last_number, {number: number for number in hierarchy.parent}),
            built_from=set(hierarchy.home),
            inherited=bool(hierarchy.home),
        )

    def detach(self, leaves: Iterable[int]) -> None:
        """Let the first update find new parents for these inherited clusters."""
        for leaf in leaves:
            del self.nodes.parent[leaf]

    def needs_refit(self, changes: int) -> bool:
        """Whether so much will have changed that the next update should bring every item anew."""
        return self.changes_since_refit + changes > _REFIT_AFTER * self.size_at_refit

    def update(
        self,
        items: Sequence[int],
        matrix: Sparse,
        removed: Collection[int] = (),
        *,
        copy_from: float = IDENTICAL,
        grain: int = 0,
        broad: Callable[[Sparse], Sparse] = lambda rows: rows,
        measure: Measure | None = None,
        stands_alone: Callable[[int], bool] | None = None,
        anchors: Mapping[int, Collection[int]] | None = None,
    ) -> list[int]:
        """Add or replace items, a unit row of the matrix each, and remove others.

        An update that brings every item is a re-fit: all neighbours are found again, though items
        still move only for a clear gain. Items at least as similar as `copy_from` are copies.
        Each step of `grain` up from 0 gives finer clusters. `broad` turns rows into those by
        which whole clusters are compared. An item that is like no other is a cluster only if it
        has copies or, where `stands_alone` is given and allows it, while the clusters are few.
        When a cluster divides, its number goes with most of its `anchors`. Returns the items
        whose neighbours may have changed.
        """
        rows = self.vectors.rows
        leaving = [item for item in dict.fromkeys([*removed, *items]) if item in rows]
        arrivals = sum(item not in rows for item in items)
        refit = len(leaving) == len(rows)
        self.changes_since_refit += len(items) + len(removed)
        touched, orphans, former = self._forget(leaving, refit=refit)
        self.vectors.learn(items, matrix)
        size = len(self.vectors.rows)
        grown = refit and size > (1 + _REFIT_AFTER) * self.size_at_refit
        if refit:
            self.size_at_refit, self.changes_since_refit = size, 0
        originals, copies = neighbours.find(
            self.vectors, self.links, [*orphans, *items], copy_from, refit=refit
        )
        self.original_of |= copies
        if measure:
            originals = measure.nearest(originals, self.links.floor)
        self.links.set_k(granularity.reach(grain))
        touched = [*self.links.learn(originals), *touched]

        regrained = grain != self.moving.grain and not self.inherited
        if self.inherited:
            former = self.nodes.home
        if regrained:
            self.moving = LocalMoving(last_id=self.moving.last_id)
            former, touched = {}, list(self.links.nearest)
        bulk = not self.inherited and arrivals > max(WIDEST, size // 4)
        granularity.tune(self.moving, len(self.links.nearest), grain, bulk=bulk or regrained)
        self.moving.inertia = _INERTIA_IF_YOUNG if grown and size < _YOUNG else 1.0
        touched = self._cluster(touched, former, measure)

        rebuild = regrained or bulk or self._outgrown(refit=refit)
        self._arrange(broad, stands_alone, rebuild=rebuild)
        self.hierarchy = self.identities.name(self.nodes, self.hierarchy, anchors)
        self.inherited = False
        return [*touched, *orphans]

    def also(self, item: int) -> list[int]:
        """The clusters that would admit an item, which may include its home."""
        clusters = self.moving.overlaps(self.original_of.get(item, item), self.links)
        return [self.identities.number_of[cluster] for cluster in clusters]

    def neighbours(self, item: int) -> Nearest:
        return self.links.nearest[self.original_of.get(item, item)]

    def weights(self, item: int) -> dict[int, float]:
        return self.links.weights[self.original_of.get(item, item)]

    def preview(self, row: Sparse, copy_from: float = IDENTICAL) -> int | None:
        """The item nearest to a newcomer in the cluster that the newcomer would join."""
        [nearest] = self.vectors.nearest(row, KEPT, self.links.floor)
        if neighbours.is_outlier(nearest, self.links):
            return None
        cluster = self.moving.closest(self.links.out_weights_for(nearest))
        for item, similarity in nearest.items():
            if similarity >= copy_from or cluster in (None, self.moving.cluster_of[item]):
                return item
        return None

    def _forget(
        self, items: list[int], *, refit: bool
    ) -> tuple[list[int], list[int], dict[int, int]]:
        """Returns the items that lose a link, those that lose their original, and who was where."""
        gone = set(items)
        originals = [item for item in items if item not in self.original_of]
        orphans = [c for c, o in self.original_of.items() if o in gone and c not in gone]
        hosts = dict(self.moving.hosts) if refit else {}
        former = {item: self.moving.forget(item) for item in originals}
        former |= {copy: former[o] for copy, o in self.original_of.items() if o in former}
        self.moving.hosts |= hosts
        for item in (*items, *orphans):
            self.original_of.pop(item, None)
        if refit:
            self.vectors, self.links = Vectors(), KnnGraph()
            return [], [], former
        self.vectors.withdraw(originals)
        self.vectors.forget(items)
        return self.links.forget(originals), orphans, former

    def _cluster(
        self, touched: Iterable[int], former: dict[int, int], measure: Measure | None
    ) -> list[int]:
        moving, links = self.moving, self.links
        touched = [item for item in dict.fromkeys(touched) if item in links.weights]
        for item in former:
            if item not in links.weights:
                moving.hosts.pop(item, None)
        new = [item for item in touched if item not in moving.cluster_of and item not in former]
        for item in touched:
            if item not in moving.cluster_of:
                moving.learn(item, former.get(item))
        if self.inherited:
            for cluster in moving.members:
                moving.accept(cluster, links)
            moving.place(new, links)
        else:
            between = partial(measure.between, self.vectors) if measure else self.vectors.between
            moving.settle(touched, set(new), links, between)
        return touched

    def _outgrown(self, *, refit: bool) -> bool:
        """Whether the tree was drawn for far fewer items, or before whole subjects arrived."""
        size, built_from = len(self.vectors.rows), self.built_from
        if size > (_REPLANT_SMALL if size < _SMALL else _REPLANT) * len(built_from):
            return True
        later = (
            [w for item, w in self.links.weights.items() if item not in built_from] if refit else []
        )
        foreign = sum(bool(weights) and built_from.isdisjoint(weights) for weights in later)
        return foreign > max(_SMALL, _FOREIGN * size)

    def _arrange(
        self,
        broad: Callable[[Sparse], Sparse],
        stands_alone: Callable[[int], bool] | None,
        *,
        rebuild: bool,
    ) -> None:
        moving, nodes = self.moving, self.nodes
        nodes.home = moving.cluster_of | moving.hosts
        copies = Counter(self.original_of.values())
        few = len(set(nodes.home.values())) <= WIDEST
        for cluster, members in moving.members.items():
            if len(members) == 1 and (item := members[0]) not in moving.hosts:
                settled = cluster in nodes.parent and not rebuild
                stays = copies[item] >= _MANY_COPIES
                if stands_alone:
                    stays = (stays or few or settled) and stands_alone(item)
                if not stays:
                    del nodes.home[item]
        nodes.home |= {c: nodes.home[o] for c, o in self.original_of.items() if o in nodes.home}
        tree = Tree(
            nodes, self.links, lambda items: broad(self.vectors.matrix(items)), moving.new_id
        )
        if rebuild:
            tree.build()
            self.built_from = set(self.vectors.rows)
        else:
            tree.update()
