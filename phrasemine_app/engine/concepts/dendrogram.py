"""The dendrogram of terms, updated in place (IHTC, section 3.2).

It is kept without inner nodes: each term records the similarity at which it stops being the
lowest-numbered term of its cluster, and a lower-numbered term of the cluster that it then joins.
The paper's four scenarios and its correction (figure 4) are then one loop, in `link`, and the
result is exactly single-link over the best similarity seen for each pair, in any order of arrival.

The paper's figure 5, where raising the similarity of B and C pulls B away from A:

>>> A, B, C, D, E = range(5)
>>> tree = Dendrogram()
>>> for link in [(A, B, 0.6), (C, D, 0.8), (A, C, 0.4), (A, E, 0.2), (B, C, 0.7)]:
...     tree.link(*link)
>>> tree.clusters(lambda left, right, similarity: similarity > 0.6)
[[0], [1, 2, 3], [4]]
"""

import math
from collections.abc import Callable

import msgspec
import numpy as np

from phrasemine_app.engine.structures.arrays import Floats, Ints


class Dendrogram(msgspec.Struct):
    joins: dict[int, tuple[float, int]] = {}
    """(similarity, term joined). The lowest-numbered term of each tree has no entry."""

    def link(self, first: int, second: int, similarity: float) -> None:
        """Make two terms meet at this similarity, which is above zero, unless they meet sooner."""
        while True:
            first, second = self._leader(first, similarity), self._leader(second, similarity)
            if first == second:
                return
            first, second = min(first, second), max(first, second)
            displaced = self.joins.get(second)
            self.joins[second] = (similarity, first)
            if displaced is None:
                return
            similarity, second = displaced  # figure 4's reinsertion

    def link_all(self, firsts: Ints, seconds: Ints, similarities: Floats) -> None:
        """Link many pairs, the most similar first, so that few links are displaced."""
        order = np.argsort(-similarities, kind="stable")
        for link in zip(*(a[order].tolist() for a in (firsts, seconds, similarities)), strict=True):
            self.link(*link)

    def clusters(self, may_merge: Callable[[int, int, float], bool]) -> list[list[int]]:
        """The largest subtrees whose every merge passes, given its two sizes and its similarity."""
        members: dict[int, list[int]] = {}
        overgrown: set[int] = set()
        found = []
        for term, (similarity, other) in sorted(
            self.joins.items(), key=lambda j: (-j[1][0], -j[0])
        ):
            leader = self._leader(other, math.nextafter(similarity, 2))
            sides = [members.pop(t, [t]) for t in (leader, term) if t not in overgrown]
            if len(sides) == 2 and may_merge(len(sides[0]), len(sides[1]), similarity):
                members[leader] = sides[0] + sides[1]
            else:
                found += sides
                overgrown.add(leader)
        return [*found, *members.values()]

    def _leader(self, term: int, similarity: float) -> int:
        """The lowest-numbered term of the cluster that holds this one at this similarity."""
        joins = self.joins
        while (join := joins.get(term)) and join[0] >= similarity:
            term = join[1]
        return term
