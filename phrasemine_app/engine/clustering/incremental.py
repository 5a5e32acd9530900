"""Keeps items, given as vectors, in a tree of overlapping clusters with lasting numbers.

>>> from scipy import sparse
>>> from phrasemine_app.engine.clustering.local_moving import LocalMoving
>>> clustering = Clustering(LocalMoving())
>>> rows = [[0.8, 0.6, 0, 0], [0, 0, 0.8, 0.6], [1, 0, 0, 0], [0, 0, 1, 0]]
>>> _ = clustering.update([1, 2, 3, 4], sparse.csr_matrix(rows, dtype="float32"))
>>> sorted(map(sorted, clustering.hierarchy.members().values()))
[[1, 3], [2, 4]]
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import compress
from typing import Generic, NamedTuple, Self, TypeVar

import msgspec

from phrasemine_app.engine.clustering.agglomeration import WIDEST
from phrasemine_app.engine.clustering.duplicates import DuplicateTest
from phrasemine_app.engine.clustering.folding import choose_folded, fold, largest_folded, unfold
from phrasemine_app.engine.clustering.leads import Before, with_topics_of_their_own
from phrasemine_app.engine.clustering.neighbour_index import NeighbourIndex
from phrasemine_app.engine.clustering.protocols import (
    Batch,
    DotProduct,
    FlatClustering,
    Measure,
    Mode,
)
from phrasemine_app.engine.clustering.tree import Tree, is_outgrown
from phrasemine_app.engine.structures.arrays import Floats, Sparse
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.identity import Identities

Flat = TypeVar("Flat", bound=FlatClustering)

_REFIT_AFTER = 0.25
_YOUNG = 100
_MANY_COPIES = 2
_PREVIEW_NEIGHBOURS = 100


class Options(NamedTuple):
    """What the caller knows about its items."""

    measure: Measure = DotProduct()
    duplicates: DuplicateTest = DuplicateTest()
    supporting: Callable[[Sequence[int]], Collection[int]] = lambda items: ()
    """Picks the items that only go with another, and so take no part in forming clusters."""
    corrected: Mapping[int, int] = {}
    """Each item's home as it was last shown, with any corrections."""
    grain: int = 0
    """Each step up from 0 gives finer clusters, and each step down broader ones."""
    broad: Callable[[Sparse], Sparse] = lambda rows: rows
    """Turns items' vectors into those by which the tree compares whole clusters."""
    stands_alone: Callable[[int], bool] | None = None
    """Whether an item may be a cluster by itself. By default, only one with duplicates may."""
    anchors: Mapping[int, Collection[int]] = {}
    """For some cluster numbers, the items that the number follows when its cluster divides."""
    more_links: Callable[[Sequence[Sequence[int]]], Floats | float] = lambda groups: 0
    """Gives (groups, groups) link weights that the tree adds to those of the neighbour graph."""
    more_products: Callable[[Sequence[Sequence[int]]], Floats | float] = lambda groups: 0
    """Gives (groups, groups) dot products that the tree adds to those of their summed vectors."""
    overlay: Callable[[Hierarchy, Batch], Hierarchy] = lambda mined, batch: mined
    """Turns the mined tree into the one that is shown. New nodes take `FlatClustering.new_id`."""


_DEFAULTS = Options()


class Clustering(msgspec.Struct, Generic[Flat]):
    """The state of the four steps of clustering."""

    flat: Flat
    index: NeighbourIndex = msgspec.field(default_factory=NeighbourIndex)
    nodes: Hierarchy = msgspec.field(default_factory=Hierarchy)
    """The tree, by the flat clustering's ids."""
    folded: set[int] = set()
    """The nodes that are shown without their subtopics."""
    identities: Identities = msgspec.field(default_factory=Identities)
    hierarchy: Hierarchy = msgspec.field(default_factory=Hierarchy)
    """The result: that tree with any overlay, by lasting numbers."""
    built_from: set[int] = set()
    """The items that the tree was last built from."""
    size_at_refit: int = 0
    changes_since_refit: int = 0

    @classmethod
    def inheriting(cls, flat: Flat, hierarchy: Hierarchy, last_number: int) -> Self:
        """Return a clustering whose first update leaves this hierarchy's items where they are."""
        return cls(
            flat,
            nodes=hierarchy.copy(),
            identities=Identities(last_number, {number: number for number in hierarchy.parent}),
            hierarchy=hierarchy,
            built_from=set(hierarchy.home),
        )

    def needs_refit(self, changes: int) -> bool:
        """Whether so much will have changed that the next update should bring every item anew."""
        return self.changes_since_refit + changes > _REFIT_AFTER * self.size_at_refit

    def update(
        self,
        items: Sequence[int],
        matrix: Sparse,
        removed: Collection[int] = (),
        options: Options = _DEFAULTS,
    ) -> list[int]:
        """Add or replace items and remove others. Returns those whose neighbours may have changed.

        `matrix` has a unit row for each item. An update that brings every item is a re-fit: all
        neighbours are found again, though items still move only for a clear gain.
        """
        batch, orphans = self._find_neighbours(items, matrix, removed, options)
        largest = largest_folded(len(batch.vectors.rows), batch.grain)
        if batch.mode is Mode.INHERIT and largest:
            self.folded = unfold(self.nodes, batch, largest, self.flat.new_id)
            batch = batch._replace(former=self.nodes.home)
        touched = self.flat.update(batch)
        self._arrange_tree(batch, options, largest)
        shown = options.overlay(fold(self.nodes, self.folded), batch)
        self.hierarchy = self.identities.name(shown, self.hierarchy, options.anchors)
        return [*touched, *orphans]

    def also(self, item: int) -> list[int]:
        """Return the numbers of the clusters that may list an item. Its home may be among them."""
        stand_in, home = self.index.stand_in(item), self.hierarchy.home
        links = self.index.graph.weights[stand_in]
        # An overlay may show a cluster's members in several places, so the closest one decides.
        closest = {
            self.flat.cluster_of[other]: other for other in sorted(links, key=links.__getitem__)
        }
        clusters = self.flat.overlaps(stand_in, self.index.graph)
        return [home[closest[c]] for c in clusters if c in closest and closest[c] in home]

    def flat_ids(self) -> dict[int, int]:
        """Return the id of each flat cluster that is shown as a node, by its lasting number."""
        number_of = self.identities.number_of
        return {number_of[each]: each for each in set(self.nodes.home.values()) & number_of.keys()}

    def admission_ratio(self, item: int, cluster: int) -> float:
        """Return an item's score with a flat cluster, divided by the score that admits it."""
        return self.flat.admission_ratio(self.index.stand_in(item), cluster, self.index.graph)

    def preview(self, row: Sparse, copy_from: float) -> int | None:
        """Return a new item's nearest neighbour in the cluster that it would join."""
        [nearest] = self.index.vectors.nearest(row, _PREVIEW_NEIGHBOURS, self.index.graph.floor)
        cluster = self.flat.predict(nearest, self.index.graph)
        for item, similarity in nearest.items():
            if similarity >= copy_from or self.flat.cluster_of[item] == cluster:
                return item
        return None

    def _find_neighbours(
        self, items: Sequence[int], matrix: Sparse, removed: Collection[int], options: Options
    ) -> tuple[Batch, list[int]]:
        """Update the index. Also returns the followers whose lead has left or been edited."""
        index, known = self.index, self.index.vectors.rows
        leaving = dict.fromkeys(item for item in (*removed, *items) if item in known)
        arrivals = sum(item not in known for item in items)
        size = len(known) - len(leaving) + len(items)
        mode = self._mode(arrivals, size, options.grain)
        refit = len(leaving) == len(known)
        young = refit and (1 + _REFIT_AFTER) * self.size_at_refit < size < _YOUNG
        self.changes_since_refit += len(items) + len(removed)
        if refit:
            self.size_at_refit, self.changes_since_refit = size, 0

        followers = index.followers_of(leaving)
        orphans = [item for item in followers if item not in leaving]
        unsettled = [*(item for item in leaving if item not in index.lead_of), *followers]
        former = {item: self.flat.cluster_of[index.stand_in(item)] for item in unsettled}
        unlinked = index.forget(list(leaving))
        index.vectors.learn(items, matrix)
        index.graph.set_grain(options.grain)
        due = [*orphans, *items]
        supporting = set(options.supporting(due))
        if mode is Mode.INHERIT:
            supporting -= with_topics_of_their_own(supporting, self.hierarchy)
        before = Before(self.hierarchy.home, mode is Mode.INHERIT, options.corrected)
        linked = index.link(
            due, supporting, options.measure, options.duplicates, before, refit=refit
        )
        graph = index.graph
        touched = [item for item in dict.fromkeys([*linked, *unlinked]) if item in graph.weights]
        if mode is Mode.INHERIT:
            former = self.nodes.home
        elif mode is Mode.REGRAIN:
            former, touched = {}, list(graph.nearest)
        found = index.vectors, graph, options.measure
        return Batch(mode, options.grain, touched, former, refit, young, *found), orphans

    def _mode(self, arrivals: int, size: int, grain: int) -> Mode:
        if self.nodes.home and not self.index.vectors.rows:
            return Mode.INHERIT
        if grain != self.flat.grain:
            return Mode.REGRAIN
        return Mode.BULK if arrivals > max(WIDEST, size // 4) else Mode.INCREMENTAL

    def _arrange_tree(self, batch: Batch, options: Options, largest: float) -> None:
        rebuild = batch.mode in (Mode.BULK, Mode.REGRAIN) or is_outgrown(self.built_from, batch)
        self.nodes.home = self._homes(options, () if rebuild else self.nodes.parent)
        tree = Tree(
            self.nodes,
            batch.graph,
            lambda items: options.broad(batch.vectors.matrix(items)),
            options.more_links,
            options.more_products,
            self.flat.new_id,
        )
        if rebuild:
            tree.build()
            self.built_from = set(batch.vectors.rows)
        else:
            tree.update()
        self.folded = choose_folded(self.nodes, None if rebuild else self.folded, largest)

    def _homes(self, options: Options, established: Collection[int]) -> dict[int, int]:
        """Return the flat homes, with followers and without the singletons that are not shown."""
        homes, original_of = self.flat.homes(), self.index.original_of
        sizes, copies = Counter(homes.values()), Counter(original_of.values())
        lone = {cluster for cluster, size in sizes.items() if size == 1}
        for item in [*compress(homes, map(lone.__contains__, homes.values()))]:
            shown = copies[item] >= _MANY_COPIES
            if options.stands_alone:
                has_room = len(sizes) <= WIDEST or homes[item] in established
                shown = (shown or has_room) and options.stands_alone(item)
            if not shown:
                del homes[item]
        homes |= {i: homes[lead] for i, lead in self.index.lead_of.items() if lead in homes}
        return homes
