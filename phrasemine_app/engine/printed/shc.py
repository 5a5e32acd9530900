"""Algorithm 2 of Hammouda and Kamel: overlapping clusters, each kept at a high histogram ratio.

Equation 10 reads a histogram only as the bins below the threshold and those from it up, so a
cluster keeps just its count of close pairs. Two things are not in the paper: a cluster of one has
the ratio 1 (with 0 it would admit everything), and items can be forgotten.

>>> clusters = Clusters(min_ratio=0.5, epsilon=0.2)
>>> ids = iter(range(1, 10))
>>> arrivals = {10: [], 11: [], 12: [10, 11]}
>>> [clusters.learn(item, close, lambda: next(ids)) for item, close in arrivals.items()]
[1, 2, 1]
>>> clusters.members
{1: [10, 12], 2: [11, 12]}
"""

from collections import Counter
from collections.abc import Callable, Iterable
from math import floor

import msgspec


def lowest_close(threshold: float, bins: int) -> float:
    """Return where the bin of the threshold starts (equation 10b)."""
    return floor(round(threshold * bins, 9)) / bins


def ratio(close_pairs: int, size: int) -> float:
    """Return the histogram ratio (equation 10a), over n(n - 1)/2 pairs."""
    return 2 * close_pairs / (size * (size - 1)) if size > 1 else 1.0


class Clusters(msgspec.Struct):
    """The clusters of Algorithm 2, with each one's count of close pairs."""

    min_ratio: float = 0.0
    epsilon: float = 0.0
    members: dict[int, list[int]] = {}
    close_pairs: dict[int, int] = {}
    clusters_of: dict[int, list[int]] = {}
    close: dict[int, set[int]] = {}
    """For each item, those whose similarity to it reaches the threshold. Symmetric."""

    def learn(self, item: int, close: Iterable[int], new_id: Callable[[], int]) -> int:
        """Add an item to every cluster that admits it (lines 3 to 16), and return the best."""
        self.introduce(item, close)
        clusters = self.offer(item)
        if not clusters:
            clusters = [new_id()]
            self.add(item, clusters[0])
        return clusters[0]

    def introduce(self, item: int, close: Iterable[int]) -> None:
        """Note which of the known items a new one is close to. It is in no cluster yet."""
        self.close[item] = {other for other in close if other in self.close}
        self.clusters_of[item] = []
        for other in self.close[item]:
            self.close[other].add(item)

    def admitting(self, close: Iterable[int]) -> list[int]:
        """Return the clusters that admit an item close to these (lines 4 to 7), best first."""
        gains = Counter(cluster for other in close for cluster in self.clusters_of[other])
        admitting = []
        for cluster, members in self.members.items():
            pairs, size = self.close_pairs[cluster], len(members)
            old, new = ratio(pairs, size), ratio(pairs + gains.get(cluster, 0), size + 1)
            if new >= old or (new > self.min_ratio and old - new < self.epsilon):
                admitting.append(cluster)
        return sorted(admitting, key=lambda c: -(gains[c] ** 2) / len(self.members[c]))

    def admission_ratio(self, item: int, cluster: int) -> float:
        """Return a cluster's histogram ratio with an item, over the lowest that line 6 allows."""
        members, gain = self.members[cluster], self._close_in(item, cluster)
        is_member = cluster in self.clusters_of[item]
        pairs, size = self.close_pairs[cluster] - gain * is_member, len(members) - is_member
        old = ratio(pairs, size)
        lowest = min(old, max(self.min_ratio, old - self.epsilon))
        return ratio(pairs + gain, size + 1) / lowest if lowest else 1.0

    def offer(self, item: int) -> list[int]:
        """Add an item to each further cluster that admits it, and return those."""
        clusters = [c for c in self.admitting(self.close[item]) if c not in self.clusters_of[item]]
        for cluster in clusters:
            self.add(item, cluster)
        return clusters

    def add(self, item: int, cluster: int) -> None:
        gain = self._close_in(item, cluster)
        self.close_pairs[cluster] = self.close_pairs.get(cluster, 0) + gain
        self.members.setdefault(cluster, []).append(item)
        self.clusters_of[item].append(cluster)

    def forget(self, items: Iterable[int]) -> list[int]:
        """Remove items, and return the others that had to go too and should be learned again.

        A cluster left at or under the minimum ratio would admit almost anything, so it sheds its
        least attached members until it is above it.
        """
        shaken = [cluster for item in items for cluster in self._remove(item)]
        shed = []
        for cluster in shaken:
            while len(members := self.members.get(cluster, [])) > 1 and self._is_loose(cluster):
                _, weakest = min((self._close_in(item, cluster), item) for item in members)
                shed.append(weakest)
                shaken += self._remove(weakest)
        return shed

    def _is_loose(self, cluster: int) -> bool:
        now = ratio(self.close_pairs[cluster], len(self.members[cluster]))
        return now <= self.min_ratio and now < 1

    def _close_in(self, item: int, cluster: int) -> int:
        return len(self.close[item].intersection(self.members.get(cluster, ())))

    def _remove(self, item: int) -> list[int]:
        for cluster in self.clusters_of[item]:
            self.members[cluster].remove(item)
            self.close_pairs[cluster] -= self._close_in(item, cluster)
            if not self.members[cluster]:
                del self.members[cluster], self.close_pairs[cluster]
        for other in self.close.pop(item):
            self.close[other].remove(item)
        return self.clusters_of.pop(item)
