"""Similarities calibrated item by item, so that one admission rule suits every course.

SHC as printed counts the similarities above one threshold, and no threshold suits two corpora.
Here each item shares out a weight of 1 among its nearest neighbours, by their margin over the
twelfth. A link is the mean of what two items give each other.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import filterfalse, islice

import msgspec

from phrasemine_app.engine.clustering.vectors import Nearest

KEPT = 20
"""How many neighbours an item remembers."""
REACH = 12
_SCALE_FROM = 10
_SOFTENING = 0.7


class KnnGraph(msgspec.Struct, dict=True):
    floor: float = 0.0
    """Items that are no more alike than this are strangers, however they rank."""
    outlier_below: float = 0.0
    """See `neighbours.is_outlier`."""
    reach: int = REACH
    """The rank of the neighbour whose margin is nil."""
    nearest: dict[int, Nearest] = {}
    scales: dict[int, float] = {}
    """A similarity to an item that is near to everything counts for less: it is divided by this."""
    shares: dict[int, dict[int, float]] = {}
    weights: dict[int, dict[int, float]] = {}
    """Symmetric."""

    def __post_init__(self) -> None:
        self._known_by: dict[int, list[int]] | None = None
        """The items that have, or once had, each item among their nearest. Made when needed."""

    def learn(self, found: Mapping[int, Nearest]) -> list[int]:
        """Add items with their nearest neighbours. Returns the items whose links have changed."""
        changed = dict.fromkeys(found)
        for item, nearest in found.items():
            self.nearest[item] = dict(
                islice(nearest.items(), KEPT) if len(nearest) > KEPT else nearest
            )
            self.shares[item], self.weights[item] = {}, {}
        if len(self.nearest) > len(found):
            for item, nearest in found.items():
                for other, similarity in nearest.items():
                    if other not in found and self._introduce(item, other, similarity):
                        changed[other] = None
        self._note(changed)
        return self._calibrate(changed)

    def forget(self, items: Collection[int]) -> list[int]:
        """Remove items. Returns the items whose links have changed."""
        gone = set(items)
        if not gone:
            return []
        if self._known_by is None:
            self._known_by = defaultdict(list)
            self._note(self.nearest)
        for item in items:
            del self.nearest[item], self.scales[item]
            self._share(item, {})
        suspects = {other for item in items for other in self._known_by.pop(item, ())} - gone
        changed = [o for o in sorted(suspects) if not gone.isdisjoint(self.nearest.get(o, ()))]
        for item in changed:
            self.nearest[item] = {k: v for k, v in self.nearest[item].items() if k not in gone}
        touched = self._calibrate(changed)
        for item in items:
            del self.shares[item], self.weights[item]
        return touched

    def set_k(self, reach: int) -> None:
        if reach != self.reach:
            self.reach = reach
            self._calibrate(self.nearest)

    def out_weights_for(self, nearest: Nearest) -> dict[int, float]:
        """How an item with these neighbours shares out its weight."""
        scales = self.scales
        scaled = {other: value / scales[other] for other, value in nearest.items()}
        rank = min(self.reach, max(4, len(self.nearest) // 2))
        if len(scaled) >= rank:
            # Just below that neighbour, so that equals still have a margin.
            cut = 0.98 * sorted(scaled.values())[-rank]
            margins = {k: (v - cut) ** _SOFTENING for k, v in scaled.items() if v > cut}
        else:
            margins = {k: ((v - self.floor) / scales[k]) ** _SOFTENING for k, v in nearest.items()}
        total = sum(margins.values())
        return {other: margin / total for other, margin in margins.items()}

    def _note(self, items: Iterable[int]) -> None:
        if (known_by := self._known_by) is not None:
            for item in items:
                for other in self.nearest[item]:
                    known_by[other].append(item)

    def _introduce(self, item: int, other: int, similarity: float) -> bool:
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
            self._share(item, self.out_weights_for(self.nearest[item]))
        return items

    def _share(self, item: int, shares: dict[int, float]) -> None:
        weights, all_shares = self.weights, self.shares
        mine, before = weights[item], all_shares[item]
        for other, share in shares.items():
            mine[other] = weights[other][item] = (share + all_shares[other].get(item, 0.0)) / 2
        for other in filterfalse(shares.__contains__, before):
            if back := all_shares[other].get(item):
                mine[other] = weights[other][item] = back / 2
            else:
                del mine[other], weights[other][item]
        all_shares[item] = shares
