"""The tree of broader topics above the clusters: planted at once, then tended as they change."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, compress, repeat

import numpy as np
from scipy import sparse

from phrasemine_app.engine.clustering.agglomeration import WIDEST, Units, divide
from phrasemine_app.engine.clustering.knn_graph import KnnGraph
from phrasemine_app.engine.structures.arrays import Floats, Ints, Sparse, sample
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.matrices import compact, gram

_LEFT_FLAT_AT_TOP, _LEFT_FLAT_BELOW = 6, 5
_CENTROID_SAMPLE = 200
_NEARLY_ONE = 0.02
_STRANGERS = 0.04
"""Of the link weight that subtopics would share by chance."""


class Tree:
    """Works on an outline whose homes are already set."""

    def __init__(
        self,
        hierarchy: Hierarchy,
        links: KnnGraph,
        word_vectors: Callable[[Sequence[int]], Sparse],
        new_id: Callable[[], int],
    ) -> None:
        self._hierarchy, self._links = hierarchy, links
        self._word_vectors, self._new_id = word_vectors, new_id

    def build(self) -> None:
        """Build the whole tree, from the top down."""
        hierarchy = self._hierarchy
        hierarchy.parent = dict.fromkeys(hierarchy.home.values())
        if len(hierarchy.parent) > _LEFT_FLAT_AT_TOP:
            units = self._units(list(hierarchy.members().values()))
            leaves, links = list(hierarchy.parent), units.links.copy()
            topics, units = self._pair(np.array(leaves), units)
            self._branch(None, topics, units, deep=True)
            self._part_strangers(leaves, links)

    def update(self) -> None:
        """Put each new cluster beside its nearest, drop what is empty, and divide what is wide."""
        hierarchy = self._hierarchy
        if new := set(hierarchy.home.values()).difference(hierarchy.parent):
            pulls: dict[int, dict[int | None, float]] = {c: defaultdict(float) for c in sorted(new)}
            for item in compress(hierarchy.home, map(new.__contains__, hierarchy.home.values())):
                for other, weight in self._links.weights.get(item, {}).items():
                    if (neighbour := hierarchy.home.get(other)) in hierarchy.parent:
                        pulls[hierarchy.home[item]][hierarchy.parent[neighbour]] += weight
            for cluster, pull in pulls.items():
                hierarchy.parent[cluster] = max(pull, key=pull.__getitem__, default=None)
        hierarchy.prune()
        while wide := [
            p for p, width in Counter(hierarchy.parent.values()).items() if width > WIDEST
        ]:
            members, children = hierarchy.members(), hierarchy.children()
            for parent in wide:
                below = children[parent]
                units = self._units([members[topic] for topic in below])
                self._branch(parent, np.array(below), units, deep=False)

    def _pair(self, topics: Ints, units: Units) -> tuple[Ints, Units]:
        """Give a parent to each two clusters that are each other's nearest, and nearly one."""
        ratios = units.links / np.outer(units.sizes, units.sizes)
        np.fill_diagonal(ratios, 0)
        places, nearest = np.arange(len(topics)), ratios.argmax(axis=1)
        close = ratios[places, nearest] > _NEARLY_ONE
        first = np.flatnonzero((nearest[nearest] == places) & (places < nearest) & close)
        if len(topics) - len(first) <= _LEFT_FLAT_AT_TOP:
            return topics, units
        second = nearest[first]
        for a, b in zip(first.tolist(), second.tolist(), strict=True):
            branch = self._new_id()
            self._hierarchy.parent.update(dict.fromkeys(topics[[a, b]].tolist(), branch))
            topics[a] = branch
        for matrix in (units.products, units.links):
            matrix[first] += matrix[second]
            matrix[:, first] += matrix[:, second]
        units.sizes[first] += units.sizes[second]
        kept = np.delete(places, second)
        return topics[kept], units.only(kept)

    def _part_strangers(self, leaves: list[int], links: Floats) -> None:
        """Lift to the top those subjects that share a parent only for being unlike the rest."""
        hierarchy = self._hierarchy
        children, members = hierarchy.children(), hierarchy.members()
        below = Hierarchy(hierarchy.parent, dict(enumerate(leaves))).members()

        def inside(topic: int) -> float:
            return float(links[below[topic]][:, below[topic]].sum(dtype=float))

        tops, width = children[None], len(children[None])
        for top in filter(children.get, tops):
            chance = 1 - sum((len(members[c]) / len(members[top])) ** 2 for c in children[top])
            expected = chance * inside(top)
            across = max(0, inside(top) - sum(map(inside, children[top])))
            if across < _STRANGERS * expected and width + len(children[top]) - 1 <= WIDEST:
                width += len(children[top]) - 1
                tops += children[top]
                del hierarchy.parent[top]
                hierarchy.parent.update(dict.fromkeys(children[top]))

    def _branch(self, parent: int | None, topics: Ints, units: Units, *, deep: bool) -> None:
        subjects = divide(units, top=parent is None or not deep)
        for subject in range(subjects.max() + 1):
            at = np.flatnonzero(subjects == subject)
            if len(at) == 1:
                self._hierarchy.parent[int(topics[at[0]])] = parent
                continue
            branch = self._new_id()
            self._hierarchy.parent[branch] = parent
            if deep and len(at) > _LEFT_FLAT_BELOW:
                self._branch(branch, topics[at], units.only(at), deep=True)
            else:
                self._hierarchy.parent.update(dict.fromkeys(topics[at].tolist(), branch))

    def _units(self, groups: Sequence[Sequence[int]]) -> Units:
        weights = self._links.weights
        groups = [[item for item in group if item in weights] for group in groups]
        samples = [sample(group, _CENTROID_SAMPLE) for group in groups]
        sizes = np.array([len(group) for group in groups], np.float32)
        counts = [len(items) for items in samples]
        items = [item for some in samples for item in some]
        unit = np.repeat(np.arange(len(groups)), counts)
        scale = (sizes / np.array(counts, np.float32))[unit]
        sums = sparse.csr_matrix((scale, (unit, np.arange(len(items))))) @ self._word_vectors(items)

        unit_of = {item: at for at, group in enumerate(groups) for item in group}
        rows = [weights[item] for item in items]
        ends = np.fromiter(map(unit_of.get, chain.from_iterable(rows), repeat(-1)), np.intp)
        values = np.fromiter(chain.from_iterable(map(dict.values, rows)), float)
        degrees = [*map(len, rows)]
        links = np.zeros((len(groups), len(groups) + 1), np.float32)  # the last is for outsiders
        cells = np.repeat(unit, degrees) * links.shape[1] + ends % links.shape[1]
        np.add.at(links.reshape(-1), cells, (values * np.repeat(scale, degrees)).astype(np.float32))
        links = links[:, :-1]
        return Units(gram(compact(sums)), (links + links.T) / 2, sizes)
