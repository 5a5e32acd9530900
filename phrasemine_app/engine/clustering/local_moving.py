"""The default flat clustering: local moving under the constant Potts model.

The model (Traag, Van Dooren and Nesterov, 2011) scores a clustering by the link weight inside its
clusters, less `admission` for each pair of items that share one. So a cluster admits an item whose
link weight per member reaches `admission`. Items near a change move, and clusters near it merge or
split, whenever that raises the score by enough to be worth disturbing settled items.

The model caps a cluster at about 1/`admission` members, so clusters also merge by `average_link`.
docs/papers.md compares this with the paper's SHC.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, partial
from itertools import chain, islice

import msgspec

from phrasemine_app.engine.clustering.average_link import are_one_group
from phrasemine_app.engine.clustering.knn_graph import KEPT, KnnGraph
from phrasemine_app.engine.clustering.neighbours import is_outlier
from phrasemine_app.engine.clustering.protocols import Batch, Mode
from phrasemine_app.engine.clustering.vectors import Nearest

_ADMISSION, _ADMISSION_AMONG_FEW = 0.06, 0.2
_STRICTEST = 0.24
"""With a higher admission, even close pairs would fall apart."""
_STRICTER_IF_GROWING = 1.07
"""Clusters that fill up an item at a time should leave room for the items to come."""
_LARGE_COLLECTION = 2000
"""In a collection of more items than this, clusters grow with the square root of its size."""
_FINER_STEP, _BROADER_STEP = 2.0, 2.5
_SMALL_CLUSTER, _LARGE_CLUSTER = 0.13, 0.45
"""As shares of the size at which a cluster stops admitting."""
_MOVE_COST, _GROUP_MOVE_COST = 0.16, 0.07
"""What a settled item must gain by moving alone, and by moving in a merge or a split."""
_INERTIA_IF_YOUNG = 0.1
"""While a small collection is filling up, a re-fit may undo early mistakes freely."""
_LOOSEST_MEMBER = 0.25
"""The share of the usual link weight that keeps an item in a large cluster."""
_FORMER_HOST = 2.0
_OVERLAP = 0.8
_ROUNDS = 12


class LocalMoving(msgspec.Struct, tag=True):
    """A `FlatClustering` of the neighbour graph."""

    admission: float = _ADMISSION
    """The link weight per member that an item needs with a cluster: the model's resolution."""
    grain: int = 0
    inertia: float = 1.0
    """Scales what a move must gain."""
    smallest: int = 2
    """A cluster with fewer members is shown inside another, which is its host."""
    cluster_of: dict[int, int] = {}
    members: dict[int, list[int]] = {}
    admissions: dict[int, float] = {}
    """Lower admissions, for large clusters that were inherited or merged by average link."""
    hosts: dict[int, int] = {}
    """For each item of a cluster that is too small, the cluster that comes closest."""
    last_id: int = 0

    def update(self, batch: Batch) -> list[int]:
        graph, touched, former = batch.graph, batch.touched, batch.former
        if batch.mode is Mode.REGRAIN:
            self.cluster_of, self.members, self.admissions, self.hosts = {}, {}, {}, {}
        self._tune(batch)
        for item in [item for item in former if item in self.cluster_of]:
            self._remove(item)
            if not batch.refit or item not in graph.weights:
                self.hosts.pop(item, None)
        arrivals = [item for item in touched if item not in self.cluster_of]
        for item in arrivals:
            self._add(item, former.get(item))
        new = dict.fromkeys(item for item in arrivals if item not in former)
        if batch.mode is Mode.INHERIT:
            for cluster in self.members:
                self._lower_admission(cluster, graph)
            self._reassign(list(new), new, graph, spread=False)
            self._absorb_small(new, new, graph)
        else:
            self._absorb_small(self._optimise(batch, new), new, graph)
        return touched

    def homes(self) -> dict[int, int]:
        return self.cluster_of | self.hosts

    def admission_ratio(self, item: int, cluster: int, graph: KnnGraph) -> float:
        return self._ratio(item, cluster, self._weights_from([item], graph).get(cluster, 0.0))

    def overlaps(self, item: int, graph: KnnGraph) -> list[int]:
        """Return the clusters of several items that would admit an item, or nearly, best first."""
        ratios = {
            cluster: self._ratio(item, cluster, weight)
            for cluster, weight in self._by_cluster(graph.weights[item].items()).items()
            if self._size(cluster) > 1 and self.members[cluster][0] not in self.hosts
        }
        return sorted((c for c in ratios if ratios[c] >= _OVERLAP), key=lambda c: -ratios[c])

    def predict(self, nearest: Nearest, graph: KnnGraph) -> int | None:
        nearest = dict(islice(nearest.items(), KEPT))
        if not nearest or is_outlier(nearest, graph):
            return None
        host = self._host(self._by_cluster(graph.out_weights_for(nearest).items()), ())
        return self.cluster_of[next(iter(nearest))] if host is None else host

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def _ratio(self, item: int, cluster: int, weight: float) -> float:
        """Return an item's link weight per other member of a cluster, divided by its admission."""
        others = self._size(cluster) - (self.cluster_of[item] == cluster)
        return weight / (max(1, others) * self.admissions.get(cluster, self.admission))

    def _tune(self, batch: Batch) -> None:
        """Set the parameters for the collection's size and the granularity that is asked for."""
        size, self.grain = max(1, len(batch.graph.nearest)), batch.grain
        admission = _ADMISSION * min(1.0, (_LARGE_COLLECTION / size) ** 0.5)
        # Among a few items each one has few others to share its weight with, so links are heavier.
        admission = max(admission, min(_ADMISSION_AMONG_FEW, 1 / size))
        admission *= (_FINER_STEP if self.grain > 0 else _BROADER_STEP) ** self.grain
        self.smallest = max(2, round(_SMALL_CLUSTER / admission))
        if batch.mode not in (Mode.BULK, Mode.REGRAIN):
            admission *= _STRICTER_IF_GROWING
        self.admission = min(admission, _STRICTEST)
        self.inertia = _INERTIA_IF_YOUNG if batch.young else 1.0

    def _add(self, item: int, cluster: int | None = None) -> None:
        self.cluster_of[item] = cluster = self.new_id() if cluster is None else cluster
        self.members.setdefault(cluster, []).append(item)

    def _remove(self, item: int) -> None:
        cluster = self.cluster_of.pop(item)
        self.members[cluster].remove(item)
        if not self.members[cluster]:
            del self.members[cluster]
            self.admissions.pop(cluster, None)

    def _optimise(self, batch: Batch, new: Collection[int]) -> Iterable[int]:
        """Move, merge and split until nothing gains. Returns the items that were affected."""
        queue, seen = batch.touched, dict.fromkeys(batch.touched)
        # Most pairs of clusters come up again in each round, just as they were.
        graph, belong_together = batch.graph, cache(partial(are_one_group, batch=batch))
        for _ in range(_ROUNDS):
            moved = self._reassign(queue, new, graph)
            clusters = list(dict.fromkeys(self.cluster_of[item] for item in (*queue, *moved)))
            merged = self._merge(clusters, new, graph, belong_together)
            queue = merged or self._split(clusters, new, graph)
            seen.update(dict.fromkeys([*moved, *queue]))
            if not queue:
                break
        return seen

    def _absorb_small(self, items: Iterable[int], new: Collection[int], graph: KnnGraph) -> None:
        """Find hosts for the items' clusters if they are too small, or if their host now is."""
        hosts = self.hosts
        lost = {h for h in set(hosts.values()) if len(self.members.get(h, ())) < self.smallest}
        unhosted = [item for item, host in hosts.items() if host in lost] if lost else []
        for cluster in dict.fromkeys(map(self.cluster_of.__getitem__, [*items, *unhosted])):
            members = self.members[cluster]
            former = [hosts.pop(item) for item in members if item in hosts]
            # A topic that shrinks is kept while it has two members.
            settled = len(members) > 1 and not former and not all(item in new for item in members)
            if len(members) < self.smallest and not settled:
                weights = self._weights_from(members, graph)
                weights.pop(cluster, None)
                if (host := self._host(weights, former)) is not None:
                    hosts.update(dict.fromkeys(members, host))

    def _host(self, weights: Mapping[int, float], former: Collection[int]) -> int | None:
        """Return the most strongly linked cluster, of those that are large enough to be hosts."""
        fits = {
            cluster: weight / size**0.5 * (_FORMER_HOST if cluster in former else 1)
            for cluster, weight in weights.items()
            if (size := self._size(cluster)) >= self.smallest
        }
        return max(fits, key=fits.__getitem__, default=None)

    def _lower_admission(self, cluster: int, graph: KnnGraph) -> None:
        """Lower a large cluster's admission to match its own links, so that it holds together."""
        members = self.members[cluster]
        if len(members) * self.admission > _LARGE_CLUSTER:
            ratio = self._weights_from(members, graph).get(cluster, 0) / len(members) ** 2
            if ratio > 0:  # an inherited cluster may have no link inside
                self.admissions[cluster] = min(self.admission, _LOOSEST_MEMBER * ratio)

    def _size(self, cluster: int) -> int:
        return len(self.members.get(cluster, ()))

    def _weights_from(self, items: Iterable[int], graph: KnnGraph) -> dict[int, float]:
        return self._by_cluster(
            chain.from_iterable([graph.weights[item].items() for item in items])
        )

    def _by_cluster(self, weights: Iterable[tuple[int, float]]) -> dict[int, float]:
        totals: dict[int, float] = defaultdict(float)
        cluster_of = self.cluster_of
        for other, weight in weights:
            totals[cluster_of[other]] += weight
        return totals

    def _move(self, items: Iterable[int], cluster: int) -> None:
        for item in list(items):
            self._remove(item)
            self._add(item, cluster)

    def _reassign(
        self, items: list[int], new: Collection[int], graph: KnnGraph, *, spread: bool = True
    ) -> list[int]:
        """Move each item to the cluster with the largest surplus. Returns those affected."""
        queue, waiting, affected = deque(items), set(items), []
        members, admissions, admission = self.members, self.admissions, self.admission
        while queue:
            item = queue.popleft()
            waiting.remove(item)
            home = self.cluster_of[item]
            totals = self._by_cluster(graph.weights[item].items())
            others = len(members[home]) - 1
            stay = totals.pop(home, 0.0) - admissions.get(home, admission) * others
            if item not in new:
                stay += _MOVE_COST * self.inertia if others else 0.0
            best, surplus = (home, stay + 1e-9) if stay >= 0 else (None, 0.0)
            for cluster, weight in totals.items():
                offer = weight - admissions.get(cluster, admission) * len(members[cluster])
                if offer > surplus:
                    best, surplus = cluster, offer
            if best != home:
                self._move([item], self.new_id() if best is None else best)
                affected += [item, *members.get(home, ())[:1]]
                for other in graph.weights[item] if spread else ():
                    if other not in waiting and self.cluster_of[other] != best:
                        waiting.add(other)
                        queue.append(other)
        return affected

    def _merge(
        self,
        clusters: list[int],
        new: Collection[int],
        graph: KnnGraph,
        belong_together: Callable[[tuple[int, ...], tuple[int, ...]], bool],
    ) -> list[int]:
        """Merge each cluster with its best match, if it has one. Returns the items affected."""
        affected: list[int] = []
        widened: dict[int, None] = {}
        for cluster in clusters:
            totals = self._weights_from(self.members.get(cluster, ()), graph)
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
                if not belong_together(tuple(self.members[smaller]), tuple(self.members[larger])):
                    continue
            affected += self.members[smaller]
            self._move(self.members[smaller], larger)
            if gains[best] <= 0:
                widened[larger] = None
        # Once for each, since a large cluster may take in thousands of small ones.
        for cluster in (each for each in widened if each in self.members):
            self._lower_admission(cluster, graph)
            # It is now looser inside, so the clusters around it may pass the average-link test.
            around = self._weights_from(self.members[cluster], graph)
            affected += [self.members[other][0] for other in around]
        return list(dict.fromkeys(affected))

    def _by_size(self, a: int, b: int) -> list[int]:
        return sorted((a, b), key=lambda cluster: (self._size(cluster), -cluster))

    def _split(self, clusters: list[int], new: Collection[int], graph: KnnGraph) -> list[int]:
        """Cluster each cluster's members afresh, and keep the result if it is better."""
        moved: list[int] = []
        for cluster in clusters:
            mine = self.members.get(cluster, [])
            if len(mine) < 4 or cluster in self.admissions:
                continue
            inside = set(mine)
            weights = {i: {k: w for k, w in graph.weights[i].items() if k in inside} for i in mine}
            trial, local = LocalMoving(self.admission), KnnGraph(weights=weights)
            for item in mine:
                trial._add(item)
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
        return 1e-9 + _GROUP_MOVE_COST * self.inertia * sum(item not in new for item in items)
