"""Counts for millions of 64-bit keys, in arrays."""

import msgspec
import numpy as np

from phrasemine_app.engine.structures.arrays import Floats, Ints, grown, no_ints, numbered

_MOST_RECENT = 20_000


class _Sorted(msgspec.Struct):
    keys: Ints = msgspec.field(default_factory=lambda: np.zeros(0, np.int64))
    ids: Ints = msgspec.field(default_factory=no_ints)

    def find(self, keys: Ints) -> Ints:
        if not len(self.keys):
            return np.full(len(keys), -1, np.int32)
        at = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.ids[at], np.int32(-1))

    def insert(self, keys: Ints, ids: Ints) -> None:
        if len(self.keys):
            at = self.keys.searchsorted(keys)
            keys, ids = np.insert(self.keys, at, keys), np.insert(self.ids, at, ids)
        self.keys, self.ids = keys, ids


class KeyCounts(msgspec.Struct):
    """Gives each key a dense id, and keeps a count for each id.

    New keys go to a small table that joins the large one now and then, so that adding a few does
    not cost a copy of them all.
    """

    size: int = 0
    counts: Floats = msgspec.field(default_factory=lambda: np.zeros(0, np.float32))
    settled: _Sorted = msgspec.field(default_factory=_Sorted)
    recent: _Sorted = msgspec.field(default_factory=_Sorted)

    def ids(self, keys: Ints, *, keep: bool = True) -> Ints:
        """Return each key's id. Unless `keep`, the ids given to new keys are temporary."""
        distinct, inverse = numbered(keys)
        ids = self.find(distinct)
        new = np.flatnonzero(ids < 0)
        ids[new] = np.arange(self.size, self.size + len(new))
        if keep and len(new):
            self._keep(distinct[new], ids[new])
        return ids.take(inverse)

    def add(self, ids: Ints, amounts: Floats | float) -> None:
        np.add.at(self.counts, ids, np.asarray(amounts, np.float32))

    def at(self, ids: Ints) -> Floats:
        """Return the count at each id, which is zero for a temporary id."""
        if not self.size:
            return np.zeros(len(ids), np.float32)
        return self.counts.take(ids, mode="clip") * ((ids >= 0) & (ids < self.size))

    def of(self, keys: Ints) -> Floats:
        """Return the count for each key."""
        distinct, inverse = numbered(keys)  # sorted keys are found faster
        return self.at(self.find(distinct))[inverse]

    def find(self, keys: Ints) -> Ints:
        """Return each key's id, or -1 if it has none."""
        return np.maximum(self.settled.find(keys), self.recent.find(keys))

    def _keep(self, keys: Ints, ids: Ints) -> None:
        self.size += len(keys)
        self.counts = grown(self.counts, self.size)
        self.recent.insert(keys, ids)
        if len(self.recent.keys) > _MOST_RECENT:
            self.settled.insert(self.recent.keys, self.recent.ids)
            self.recent = _Sorted()
