"""Algorithm 2 in place of the default SHC, under the same tree, numbers and copies.

The paper gives an item no one home, so its home here is the cluster that suited it best on arrival.
An edited item arrives again, and at a re-fit all do, in the order of their ids.
"""

from collections.abc import Iterable
from functools import partial

import msgspec

from phrasemine_app.engine.clustering.duplicates import IDENTICAL
from phrasemine_app.engine.clustering.incremental import Clustering, Measure
from phrasemine_app.engine.clustering.vectors import Nearest
from phrasemine_app.engine.printed.shc import Clusters
from phrasemine_app.engine.structures.arrays import Sparse

CANDIDATES = 100
"""An item is compared with this many of its nearest. Any other counts as below the threshold."""
_GRAIN_STEP = 1.3


class PrintedClustering(Clustering):
    """`moving` only keeps the register of homes."""

    threshold: float = 0.0
    clusters: Clusters = msgspec.field(default_factory=Clusters)

    def also(self, item: int) -> list[int]:
        number_of = self.identities.number_of
        clusters = self.clusters.clusters_of[self.original_of.get(item, item)]
        return [number_of[cluster] for cluster in clusters if cluster in number_of]

    def preview(self, row: Sparse, copy_from: float = IDENTICAL) -> int | None:
        [nearest] = self.vectors.nearest(row, CANDIDATES, 0.0)
        best = self.clusters.admitting(self._close(nearest))[:1]
        for item, similarity in nearest.items():
            if similarity >= copy_from or self.moving.cluster_of[item] in best:
                return item
        return None

    def _cluster(
        self, touched: Iterable[int], former: dict[int, int], measure: Measure | None
    ) -> list[int]:
        homes, clusters = self.moving, self.clusters
        shed = clusters.forget([item for item in clusters.close if item not in homes.cluster_of])
        former = former | {item: homes.forget(item) for item in shed}
        arrivals = sorted(self.links.weights.keys() - homes.cluster_of.keys())
        found = self.vectors.nearest(self.vectors.matrix(arrivals), CANDIDATES + 1, 0.0)
        nearest = {
            item: {other: value for other, value in near.items() if other != item}
            for item, near in zip(arrivals, found, strict=True)
        }
        if measure:
            nearest = measure.nearest(nearest, 0.0)

        settled = [item for item in arrivals if item in former] if self.inherited else []
        for item in settled:
            clusters.introduce(item, self._close(nearest[item]))
            clusters.add(item, former[item])
            homes.learn(item, former[item])
        for item in settled:
            clusters.offer(item)
        for item in arrivals:
            if item not in homes.cluster_of:
                was = former.get(item)
                best = clusters.learn(item, self._close(nearest[item]), partial(self._id, was))
                homes.learn(item, was if was in clusters.clusters_of[item] else best)
        return [*touched, *shed]

    def _close(self, nearest: Nearest) -> list[int]:
        threshold = self.threshold * _GRAIN_STEP**self.moving.grain
        return [item for item, similarity in nearest.items() if similarity >= threshold]

    def _id(self, former: int | None) -> int:
        """A cluster founded by a member of one that has just gone takes its place in the tree."""
        return self.moving.new_id() if former is None or former in self.clusters.members else former
