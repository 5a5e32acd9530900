"""Builds the tree of broader clusters above the flat ones, and keeps it up to date."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence, Set
from itertools import compress

import numpy as np
from scipy import sparse

from phrasemine_app.engine.clustering.agglomeration import WIDEST, ClusterSums, divide
from phrasemine_app.engine.clustering.knn_graph import KnnGraph
from phrasemine_app.engine.clustering.protocols import Batch
from phrasemine_app.engine.structures.arrays import Floats, Ints, Sparse, sample
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.matrices import compact, gram

_LEFT_FLAT_AT_TOP, _LEFT_FLAT_BELOW = 6, 5
_CENTROID_SAMPLE = 200
_NEARLY_ONE = 0.02
_UNLINKED, _UNLINKED_PAIR = 0.04, 0.1
"""As a share of the link weight that sibling clusters would have between them by chance."""
_SMALL = 64
_GROWTH_IF_SMALL, _GROWTH = 1.5, 3.0
_FOREIGN = 0.25
"""The share of items that may have no link to those that the tree was built from."""


def is_outgrown(built_from: Set[int], batch: Batch) -> bool:
    """Whether a tree was built from far fewer items, or before many unrelated ones arrived."""
    size = len(batch.vectors.rows)
    if size > (_GROWTH_IF_SMALL if size < _SMALL else _GROWTH) * len(built_from):
        return True
    if not batch.refit:
        return False
    later = [links for item, links in batch.graph.weights.items() if item not in built_from]
    foreign = sum(bool(links) and built_from.isdisjoint(links) for links in later)
    return foreign > max(_SMALL, _FOREIGN * size)


class Tree:
    """Sets the parents in a hierarchy whose homes are already set."""

    def __init__(
        self,
        hierarchy: Hierarchy,
        graph: KnnGraph,
        word_vectors: Callable[[Sequence[int]], Sparse],
        more_links: Callable[[Sequence[Sequence[int]]], Floats | float],
        more_products: Callable[[Sequence[Sequence[int]]], Floats | float],
        new_id: Callable[[], int],
    ) -> None:
        self._hierarchy, self._graph, self._new_id = hierarchy, graph, new_id
        self._word_vectors = word_vectors
        self._more_links, self._more_products = more_links, more_products

    def build(self) -> None:
        """Build the whole tree, from the top down."""
        hierarchy = self._hierarchy
        hierarchy.parent = dict.fromkeys(hierarchy.home.values())
        if len(hierarchy.parent) > _LEFT_FLAT_AT_TOP:
            sums = self._sums(list(hierarchy.members().values()))
            leaves = list(hierarchy.parent)
            links = sums.links - self._more_links(list(hierarchy.members().values()))
            topics, sums = self._pair(np.array(leaves), sums)
            self._branch(None, topics, sums, deep=True)
            self._lift_unlinked(leaves, links)

    def update(self) -> None:
        """Put each new cluster beside its nearest, drop what is empty, and divide what is wide."""
        hierarchy = self._hierarchy
        if new := set(hierarchy.home.values()).difference(hierarchy.parent):
            attractions: dict[int, dict[int | None, float]] = {
                c: defaultdict(float) for c in sorted(new)
            }
            for item in compress(hierarchy.home, map(new.__contains__, hierarchy.home.values())):
                for other, weight in self._graph.weights.get(item, {}).items():
                    if (neighbour := hierarchy.home.get(other)) in hierarchy.parent:
                        attractions[hierarchy.home[item]][hierarchy.parent[neighbour]] += weight
            for cluster, attraction in attractions.items():
                hierarchy.parent[cluster] = max(
                    attraction, key=attraction.__getitem__, default=None
                )
        hierarchy.prune()
        while wide := [
            p for p, width in Counter(hierarchy.parent.values()).items() if width > WIDEST
        ]:
            members, children = hierarchy.members(), hierarchy.children()
            for parent in wide:
                below = children[parent]
                sums = self._sums([members[topic] for topic in below])
                self._branch(parent, np.array(below), sums, deep=False)

    def _pair(self, topics: Ints, sums: ClusterSums) -> tuple[Ints, ClusterSums]:
        """Give a parent to each two clusters that are each other's nearest, and nearly one."""
        ratios = sums.links / np.outer(sums.sizes, sums.sizes)
        np.fill_diagonal(ratios, 0)
        rows, nearest = np.arange(len(topics)), ratios.argmax(axis=1)
        close = ratios[rows, nearest] > _NEARLY_ONE
        first = np.flatnonzero((nearest[nearest] == rows) & (rows < nearest) & close)
        if len(topics) - len(first) <= _LEFT_FLAT_AT_TOP:
            return topics, sums
        second = nearest[first]
        for a, b in zip(first.tolist(), second.tolist(), strict=True):
            branch = self._new_id()
            self._hierarchy.parent.update(dict.fromkeys(topics[[a, b]].tolist(), branch))
            topics[a] = branch
        for matrix in (sums.products, sums.links):
            matrix[first] += matrix[second]
            matrix[:, first] += matrix[:, second]
        sums.sizes[first] += sums.sizes[second]
        kept = np.delete(rows, second)
        return topics[kept], sums.only(kept)

    def _lift_unlinked(self, leaves: list[int], links: Floats) -> None:
        """Dissolve each parent whose children have it only for being unlike the rest."""
        hierarchy = self._hierarchy
        children, members = hierarchy.children(), hierarchy.members()
        below = Hierarchy(hierarchy.parent, dict(enumerate(leaves))).members()

        def inside(topic: int) -> float:
            return float(links[below[topic]][:, below[topic]].sum(dtype=float))

        for topic in filter(children.get, hierarchy.top_down()):
            own, parent = children[topic], hierarchy.parent[topic]
            chance = 1 - sum((len(members[c]) / len(members[topic])) ** 2 for c in own)
            across = max(0, inside(topic) - sum(map(inside, own)))
            least = (_UNLINKED_PAIR if len(own) == 2 else _UNLINKED) * chance * inside(topic)
            if across < least and len(children[parent]) + len(own) - 1 <= WIDEST:
                hierarchy.dissolve(topic, children)

    def _branch(self, parent: int | None, topics: Ints, sums: ClusterSums, *, deep: bool) -> None:
        """Group topics under new children of a parent and, if `deep`, divide those in turn."""
        groups = divide(sums, top=parent is None or not deep)
        for group in range(groups.max() + 1):
            at = np.flatnonzero(groups == group)
            if len(at) == 1:
                self._hierarchy.parent[int(topics[at[0]])] = parent
                continue
            branch = self._new_id()
            self._hierarchy.parent[branch] = parent
            if deep and len(at) > _LEFT_FLAT_BELOW:
                self._branch(branch, topics[at], sums.only(at), deep=True)
            else:
                self._hierarchy.parent.update(dict.fromkeys(topics[at].tolist(), branch))

    def _sums(self, groups: Sequence[Sequence[int]]) -> ClusterSums:
        """Sum the word vectors and links of groups of items, from a sample of each."""
        weights = self._graph.weights
        groups = [[item for item in group if item in weights] for group in groups]
        samples = [sample(group, _CENTROID_SAMPLE) for group in groups]
        sizes = np.array([len(group) for group in groups], np.float32)
        counts = [len(items) for items in samples]
        items = [item for some in samples for item in some]
        group_at = np.repeat(np.arange(len(groups)), counts)
        scale = (sizes / np.array(counts, np.float32))[group_at]
        membership = sparse.csr_matrix((scale, (group_at, np.arange(len(items)))))

        group_of = {item: at for at, group in enumerate(groups) for item in group}
        links = np.zeros((len(groups), len(groups)), np.float32)
        for item, row, factor in zip(items, group_at.tolist(), scale.tolist(), strict=True):
            for other, weight in weights[item].items():
                if other in group_of:
                    links[row, group_of[other]] += weight * factor
        links[:] = (links + links.T) / 2 + self._more_links(groups)
        products = gram(compact(membership @ self._word_vectors(items)))
        products += self._more_products(groups)
        return ClusterSums(products, links, sizes)
