"""The k-nearest-neighbour graph, with link weights that are comparable between collections.

No threshold on raw similarities suits two corpora. So each item shares out a weight of 1 among
its nearest neighbours, by their margin over the k-th. A link's weight is the mean of what its two
items give each other.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import filterfalse, islice

import msgspec

from phrasemine_app.engine.clustering.vectors import Nearest

KEPT = 20
"""How many neighbours an item remembers."""
_K, _LEAST_K = 12, 4
_SCALE_FROM = 10
_SOFTENING = 0.7


class KnnGraph(msgspec.Struct):
    """Each item's nearest neighbours, and the weights of the links between them."""

    floor: float = 0.0
    """Items that are no more similar than this are not linked, however they rank."""
    outlier_below: float = 0.0
    """See `neighbours.is_outlier`."""
    k: int = _K
    """The rank of the neighbour whose margin is nil."""
    nearest: dict[int, Nearest] = {}
    scales: dict[int, float] = {}
    """A similarity to an item that is near to everything counts for less: it is divided by this."""
    out_weights: dict[int, dict[int, float]] = {}
    weights: dict[int, dict[int, float]] = {}
    """The mean of the two `out_weights` between items, and so symmetric."""

    def learn(self, found: Mapping[int, Nearest]) -> list[int]:
        """Add items with their nearest neighbours. Returns the items whose links have changed."""
        changed = dict.fromkeys(found)
        for item, nearest in found.items():
            self.nearest[item] = dict(islice(nearest.items(), KEPT))
            self.out_weights[item], self.weights[item] = {}, {}
        for item, nearest in found.items():
            for other, similarity in nearest.items():
                if other not in found and self._offer(item, other, similarity):
                    changed[other] = None
        return self._calibrate(changed)

    def forget(self, items: Collection[int]) -> list[int]:
        """Remove items. Returns the items whose links have changed."""
        gone = set(items)
        if not gone:
            return []
        for item in items:
            del self.nearest[item], self.scales[item]
            self._set_out_weights(item, {})
        # A dict's keys look up the smaller side in the larger, where a set would read the dict.
        changed = sorted(i for i, near in self.nearest.items() if not near.keys().isdisjoint(gone))
        for item in changed:
            self.nearest[item] = {k: v for k, v in self.nearest[item].items() if k not in gone}
        touched = self._calibrate(changed)
        for item in items:
            del self.out_weights[item], self.weights[item]
        return touched

    def set_grain(self, grain: int) -> None:
        """Halve k for each step towards finer clusters, and double it for each step back."""
        k = min(KEPT, max(_LEAST_K, round(_K / 2**grain)))
        if k != self.k:
            self.k = k
            self._calibrate(self.nearest)

    def out_weights_for(self, nearest: Nearest) -> dict[int, float]:
        """Return how an item with these neighbours shares out its weight."""
        scales = self.scales
        scaled = {other: value / scales[other] for other, value in nearest.items()}
        rank = min(self.k, max(4, len(self.nearest) // 2))
        if len(scaled) >= rank:
            # Just below that neighbour, so that equals still have a margin.
            cut = 0.98 * sorted(scaled.values())[-rank]
            margins = {k: (v - cut) ** _SOFTENING for k, v in scaled.items() if v > cut}
        else:
            margins = {k: ((v - self.floor) / scales[k]) ** _SOFTENING for k, v in nearest.items()}
        total = sum(margins.values())
        return {other: margin / total for other, margin in margins.items()}

    def _offer(self, item: int, other: int, similarity: float) -> bool:
        """Add an item to another's nearest if it is near enough, and say whether it was."""
        nearest = self.nearest[other]
        if len(nearest) == KEPT and similarity <= next(reversed(nearest.values())):
            return False
        ranked = sorted([*nearest.items(), (item, similarity)], key=lambda pair: -pair[1])
        self.nearest[other] = dict(ranked[:KEPT])
        return True

    def _calibrate(self, items: Iterable[int]) -> list[int]:
        items = list(items)
        for item in items:
            top = list(islice(self.nearest[item].values(), _SCALE_FROM))
            total = sum(top) + self.floor * (_SCALE_FROM - len(top))
            self.scales[item] = total**0.5
        for item in items:
            self._set_out_weights(item, self.out_weights_for(self.nearest[item]))
        return items

    def _set_out_weights(self, item: int, shares: dict[int, float]) -> None:
        weights, all_shares = self.weights, self.out_weights
        mine, before = weights[item], all_shares[item]
        for other, share in shares.items():
            mine[other] = weights[other][item] = (share + all_shares[other].get(item, 0.0)) / 2
        for other in filterfalse(shares.__contains__, before):
            if back := all_shares[other].get(item):
                mine[other] = weights[other][item] = back / 2
            else:
                del mine[other], weights[other][item]
        all_shares[item] = shares
