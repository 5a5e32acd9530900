"""Similarity Histogram-based Clustering (Hammouda and Kamel, section 4), for any items.

It departs from Algorithm 2 in four ways.

- A histogram ratio (equation 10) is link weight per pair, not a count above a threshold. See
  `links` for why.
- Admission tests the newcomer's own ratio against a cluster. The cluster's ratio barely moves when
  one item joins many, so as printed a large cluster admits anything.
- Items near a change are tested again, and clusters near it may merge or split, since as printed
  early mistakes stay. Each such step raises the sum over clusters of link weight less `admission`
  per pair (the constant Potts model), by enough to pay for the items that it moves.
- That rule caps a cluster at about 1/`admission` members, so two clusters also merge when the
  histogram between them is nearly as high as that inside the tighter one.
"""

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

import msgspec

from phrasemine_app.engine.clustering.histogram import Between, alike
from phrasemine_app.engine.clustering.knn_graph import KnnGraph

STAY = 0.16
"""What moving a settled item must gain, so that clusters hold still."""
STAY_TOGETHER = 0.07
"""The same for each item that moves in a merge or a split."""
_LARGE = 0.45
_LOOSEST_MEMBER = 0.25
"""The share of the usual link weight that keeps an item in a large cluster."""
_FORMER_HOST = 2.0
_OVERLAP = 0.8
_ROUNDS = 12


class LocalMoving(msgspec.Struct):
    admission: float = 0.05
    """The link weight per member that an item needs with a cluster."""
    grain: int = 0
    """With each step up from 0, histograms must be more alike to merge."""
    inertia: float = 1.0
    """Scales what a move must gain."""
    smallest: int = 2
    """A cluster with fewer members is shown inside another."""
    cluster_of: dict[int, int] = {}
    members: dict[int, list[int]] = {}
    admissions: dict[int, float] = {}
    """Lower ones, for large clusters whose histograms have shown them to be of one piece."""
    hosts: dict[int, int] = {}
    """For each item of a cluster that is too small, the cluster that comes closest."""
    last_id: int = 0

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def learn(self, item: int, cluster: int | None = None) -> None:
        """Put an item in a cluster, or in one of its own. `settle` finds its true place."""
        self.cluster_of[item] = cluster = self.new_id() if cluster is None else cluster
        self.members.setdefault(cluster, []).append(item)

    def forget(self, item: int) -> int:
        """Remove an item, and say which cluster it was in."""
        cluster = self.cluster_of.pop(item)
        self.hosts.pop(item, None)
        self.members[cluster].remove(item)
        if not self.members[cluster]:
            del self.members[cluster]
            self.admissions.pop(cluster, None)
        return cluster

    def settle(
        self, touched: Iterable[int], new: Collection[int], links: KnnGraph, between: Between
    ) -> None:
        """Test items whose links have changed, and whatever their moves disturb."""
        queue = list(touched)
        seen = dict.fromkeys(queue)
        for _ in range(_ROUNDS):
            moved = self._reassign(queue, new, links)
            clusters = list(dict.fromkeys(self.cluster_of[item] for item in (*queue, *moved)))
            queue = self._merge(clusters, new, links, between)
            queue = queue or self._split(clusters, new, links)
            seen.update(dict.fromkeys([*moved, *queue]))
            if not queue:
                break
        self._absorb_small(seen, new, links)

    def place(self, new: Sequence[int], links: KnnGraph) -> None:
        """Find clusters for new items, and move no other."""
        self._reassign(list(new), set(new), links, spread=False)
        self._absorb_small(new, set(new), links)

    def _absorb_small(self, items: Iterable[int], new: Collection[int], links: KnnGraph) -> None:
        """Find hosts for the items' clusters if they are too small, or if their host now is."""
        hosts = self.hosts
        lost = {h for h in set(hosts.values()) if len(self.members.get(h, ())) < self.smallest}
        homeless = [item for item, host in hosts.items() if host in lost] if lost else []
        for cluster in dict.fromkeys(map(self.cluster_of.__getitem__, [*items, *homeless])):
            members = self.members[cluster]
            former = [hosts.pop(item) for item in members if item in hosts]
            # A topic that shrinks is kept while it has two members.
            settled = len(members) > 1 and not former and not all(item in new for item in members)
            if len(members) < self.smallest and not settled:
                weights = self._weights_from(members, links)
                weights.pop(cluster, None)
                if (host := self._host(weights, former)) is not None:
                    hosts.update(dict.fromkeys(members, host))

    def closest(self, weights: Mapping[int, float]) -> int | None:
        """The cluster that suits an item with these links best, of those that can be hosts."""
        return self._host(self._total(weights.items()), ())

    def _host(self, weights: Mapping[int, float], former: Collection[int]) -> int | None:
        fits = {
            cluster: weight / size**0.5 * (_FORMER_HOST if cluster in former else 1)
            for cluster, weight in weights.items()
            if (size := self._size(cluster)) >= self.smallest
        }
        return max(fits, key=fits.__getitem__, default=None)

    def overlaps(self, item: int, links: KnnGraph) -> list[int]:
        """The clusters of several items that would admit an item, or very nearly, best first."""
        ratios = {}
        for cluster, weight in self._total(links.weights[item].items()).items():
            members = self.members[cluster]
            ratio = weight / (len(members) * self.admissions.get(cluster, self.admission))
            if ratio >= _OVERLAP and len(members) > 1 and members[0] not in self.hosts:
                ratios[cluster] = ratio
        return sorted(ratios, key=ratios.__getitem__, reverse=True)

    def accept(self, cluster: int, links: KnnGraph) -> None:
        """Take a cluster as being of one piece: if it is large, lower its admission to match."""
        members = self.members[cluster]
        if len(members) * self.admission > _LARGE:
            ratio = self._weights_from(members, links).get(cluster, 0) / len(members) ** 2
            if ratio > 0:  # an inherited cluster may have no link inside
                self.admissions[cluster] = min(self.admission, _LOOSEST_MEMBER * ratio)

    def _size(self, cluster: int) -> int:
        return len(self.members.get(cluster, ()))

    def _weights_from(self, items: Iterable[int], links: KnnGraph) -> dict[int, float]:
        return self._total(chain.from_iterable([links.weights[item].items() for item in items]))

    def _total(self, weights: Iterable[tuple[int, float]]) -> dict[int, float]:
        totals: dict[int, float] = {}
        cluster_of = self.cluster_of
        for other, weight in weights:
            cluster = cluster_of[other]
            totals[cluster] = totals[cluster] + weight if cluster in totals else weight
        return totals

    def _move(self, items: Iterable[int], cluster: int) -> None:
        for item in list(items):
            host = self.hosts.get(item)
            self.forget(item)
            self.learn(item, cluster)
            if host is not None:
                self.hosts[item] = host

    def _reassign(
        self, items: list[int], new: Collection[int], links: KnnGraph, *, spread: bool = True
    ) -> list[int]:
        """Move each item to the cluster with the largest surplus. Returns those affected."""
        queue, waiting, affected = deque(items), set(items), []
        members, admissions, admission = self.members, self.admissions, self.admission
        while queue:
            item = queue.popleft()
            waiting.remove(item)
            home = self.cluster_of[item]
            totals = self._total(links.weights[item].items())
            others = len(members[home]) - 1
            stay = totals.pop(home, 0.0) - admissions.get(home, admission) * others
            if item not in new:
                stay += STAY * self.inertia if others else 0.0
            best, surplus = (home, stay + 1e-9) if stay >= 0 else (None, 0.0)
            for cluster, weight in totals.items():
                if weight > surplus:
                    offer = weight - admissions.get(cluster, admission) * len(members[cluster])
                    if offer > surplus:
                        best, surplus = cluster, offer
            if best != home:
                self._move([item], self.new_id() if best is None else best)
                affected += [item, *members.get(home, ())[:1]]
                for other in links.weights[item] if spread else ():
                    if other not in waiting and self.cluster_of[other] != best:
                        waiting.add(other)
                        queue.append(other)
        return affected

    def _merge(
        self, clusters: list[int], new: Collection[int], links: KnnGraph, between: Between
    ) -> list[int]:
        """Merge each cluster with its best match, if it has one. Returns the items affected."""
        affected: list[int] = []
        widened: dict[int, None] = {}
        for cluster in clusters:
            totals = self._weights_from(self.members.get(cluster, ()), links)
            totals.pop(cluster, None)
            if not totals:
                continue
            size = self._size(cluster)
            sizes = {other: len(self.members[other]) for other in totals}
            gains = {
                other: totals[other] - self.admission * size * sizes[other] for other in totals
            }
            best = max(gains, key=gains.__getitem__)
            closest = max(totals, key=lambda other: totals[other] / sizes[other] ** 0.5)
            smaller, larger = self._by_size(cluster, best)
            if gains[best] <= self._cost(self.members[smaller], new):
                smaller, larger = self._by_size(cluster, closest)
                if not alike(
                    self.members[smaller], self.members[larger], links.nearest, between, self.grain
                ):
                    continue
            affected += self.members[smaller]
            self._move(self.members[smaller], larger)
            if gains[best] <= 0:
                widened[larger] = None
        # Once for each, since a large cluster may take in thousands of small ones.
        for cluster in (each for each in widened if each in self.members):
            self.accept(cluster, links)
            # Its histogram is now a wider one, which the clusters around it may match.
            around = self._weights_from(self.members[cluster], links)
            affected += [self.members[other][0] for other in around]
        return list(dict.fromkeys(affected))

    def _by_size(self, a: int, b: int) -> list[int]:
        return sorted((a, b), key=lambda cluster: (self._size(cluster), -cluster))

    def _split(self, clusters: list[int], new: Collection[int], links: KnnGraph) -> list[int]:
        """Cluster each cluster's members afresh, and keep the result if it is better."""
        moved: list[int] = []
        for cluster in clusters:
            mine = self.members.get(cluster, [])
            if len(mine) < 4 or cluster in self.admissions:
                continue
            inside = set(mine)
            weights = {i: {k: w for k, w in links.weights[i].items() if k in inside} for i in mine}
            trial, local = LocalMoving(self.admission), KnnGraph(weights=weights)
            for item in mine:
                trial.learn(item)
            trial._reassign(mine, inside, local)
            part = min(trial.members.values(), key=lambda part: (len(part) < 2, len(part)))
            if 1 < len(part) <= len(mine) / 2:
                cut = sum(w for item in part for k, w in weights[item].items() if k not in part)
                if self.admission * len(part) * (len(mine) - len(part)) - cut > self._cost(
                    part, new
                ):
                    self._move(part, self.new_id())
                    moved += [*part, *self.members[cluster]]
        return moved

    def _cost(self, items: Iterable[int], new: Collection[int]) -> float:
        return 1e-9 + STAY_TOGETHER * self.inertia * sum(item not in new for item in items)
