"""Similarity Histogram-based Clustering (SHC) as the flat step of `Clustering`.

The paper gives an item no one home, so its home here is the cluster that suited it best on arrival.
An edited item arrives again, and at a re-fit all do, in the order of their ids.
"""

from functools import partial

import msgspec

from phrasemine_app.engine.clustering.knn_graph import KnnGraph
from phrasemine_app.engine.clustering.protocols import Batch, Mode
from phrasemine_app.engine.clustering.vectors import Nearest
from phrasemine_app.engine.printed.shc import Clusters

CANDIDATES = 100
"""An item is compared with this many of its nearest. Any other counts as below the threshold."""
_GRAIN_STEP = 1.3


class SHC(msgspec.Struct, tag=True):
    """A `FlatClustering` by Algorithm 2."""

    clusters: Clusters
    threshold: float
    last_id: int = 0
    grain: int = 0
    cluster_of: dict[int, int] = {}

    def update(self, batch: Batch) -> list[int]:
        homes, clusters, self.grain = self.cluster_of, self.clusters, batch.grain
        leaving = [item for item in homes if item in batch.former or batch.mode is Mode.REGRAIN]
        shed = clusters.forget(leaving)
        former = {**batch.former, **{item: homes[item] for item in shed}}
        for item in (*leaving, *shed):
            del homes[item]
        arrivals = sorted(batch.graph.weights.keys() - homes.keys())
        found = batch.vectors.nearest(batch.vectors.matrix(arrivals), CANDIDATES + 1, 0.0)
        candidates = {
            item: {other: value for other, value in near.items() if other != item}
            for item, near in zip(arrivals, found, strict=True)
        }
        nearest = batch.measure.nearest(candidates, 0.0)

        inherited = [item for item in arrivals if item in former and batch.mode is Mode.INHERIT]
        for item in inherited:
            clusters.introduce(item, self._close(nearest[item]))
            clusters.add(item, former[item])
            homes[item] = former[item]
        for item in inherited:
            clusters.offer(item)
        for item in arrivals:
            if item not in homes:
                was = former.get(item)
                best = clusters.learn(item, self._close(nearest[item]), partial(self._id, was))
                homes[item] = was if was is not None and was in clusters.clusters_of[item] else best
        return [*batch.touched, *shed]

    def homes(self) -> dict[int, int]:
        return self.cluster_of.copy()

    def admission_ratio(self, item: int, cluster: int, graph: KnnGraph) -> float:
        return self.clusters.admission_ratio(item, cluster)

    def overlaps(self, item: int, graph: KnnGraph) -> list[int]:
        return self.clusters.clusters_of[item]

    def predict(self, nearest: Nearest, graph: KnnGraph) -> int | None:
        return next(iter(self.clusters.admitting(self._close(nearest))), None)

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def _close(self, nearest: Nearest) -> list[int]:
        threshold = self.threshold * _GRAIN_STEP**self.grain
        return [item for item, similarity in nearest.items() if similarity >= threshold]

    def _id(self, former: int | None) -> int:
        """Reuse the id of the founder's last cluster if that has gone, so its parent is kept."""
        return self.new_id() if former is None or former in self.clusters.members else former
