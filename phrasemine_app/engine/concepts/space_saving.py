"""Space-Saving: the frequent elements of a stream in bounded memory (IHTC, section 3.1).

A new element that finds no free counter takes over the lowest, F_min, and starts from there, so a
count is never too low. What it took over is kept as its error, so count less error is never too
high. The paper replaces one counter at a time. Here a batch is counted in one step, and the table
may overflow a little before the lowest counters go together, oldest first: the bounds are the same,
and the work is a few whole-array operations.

>>> counters = SpaceSaving(capacity=2)
>>> counters.add(np.array([7, 8, 7, 9, 7, 9]), least=2).tolist()
[7, 9]
>>> counters.keys.tolist(), counters.counts.tolist()
([7, 9], [3, 2])
"""

import msgspec
import numpy as np

from phrasemine_app.engine.structures.arrays import Bools, Ints, no_ints

_OVERFLOW = 1.2


class SpaceSaving(msgspec.Struct):
    """The arrays have an element for each counter, in the order of the keys."""

    capacity: int
    keys: Ints = msgspec.field(default_factory=lambda: np.zeros(0, np.int64))
    counts: Ints = msgspec.field(default_factory=no_ints)
    errors: Ints = msgspec.field(default_factory=no_ints)
    started: Ints = msgspec.field(default_factory=no_ints)
    """The step at which the counter was given to its key."""
    step: int = 0
    floor: int = 0
    """F_min: no element without a counter has occurred more often."""

    def add(self, elements: Ints, least: int) -> Ints:
        """Count elements. Returns those of them that have surely occurred `least` times by now."""
        self.step += 1
        keys, times = np.unique(elements, return_counts=True)
        at, monitored = self._find(keys)
        self.counts[at[monitored]] += times[monitored]
        sure = times.copy()
        sure[monitored] = self.counts[at[monitored]] - self.errors[at[monitored]]
        new = ~monitored
        if len(keys) > _OVERFLOW * self.capacity + monitored.sum():  # the rest would go at once
            new = strongest((times * new).astype(np.int32), self.capacity)
        lost = times[~new & ~monitored].max(initial=0)
        self._start(keys[new], times[new])
        self.floor += int(lost)
        if len(self.keys) > _OVERFLOW * self.capacity:
            self._evict()
        frequent: Ints = keys[sure >= least]
        return frequent[self._find(frequent)[1]]

    def remove(self, elements: Ints) -> None:
        """Take back elements that were counted."""
        keys, times = np.unique(elements, return_counts=True)
        at, monitored = self._find(keys)
        self.counts[at[monitored]] -= times[monitored]

    def _find(self, keys: Ints) -> tuple[Ints, Bools]:
        if not len(self.keys):
            return np.zeros(len(keys), np.intp), np.zeros(len(keys), bool)
        at = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return at, self.keys[at] == keys

    def _start(self, keys: Ints, times: Ints) -> None:
        order = np.append(self.keys, keys).argsort(kind="stable")  # a merge of two sorted runs
        ones = np.ones(len(keys), np.int32)
        self.keys = np.append(self.keys, keys)[order]
        self.counts = np.append(self.counts, times.astype(np.int32) + self.floor)[order]
        self.errors = np.append(self.errors, ones * self.floor)[order]
        self.started = np.append(self.started, ones * self.step)[order]

    def _evict(self) -> None:
        worth = self.counts.astype(np.int64) << 32 | self.started
        kept = strongest(worth, self.capacity)
        self.floor = max(self.floor, int(self.counts[~kept].max()))
        self.keys, self.counts = self.keys[kept], self.counts[kept]
        self.errors, self.started = self.errors[kept], self.started[kept]


def strongest(values: Ints, most: int) -> Bools:
    """Marks the `most` highest of more values than that. Of equals, the first are taken."""
    lowest = np.sort(values)[-most]  # a partition is slow on values that are mostly equal
    marked: Bools = values > lowest
    marked[np.flatnonzero(values == lowest)[: most - marked.sum()]] = True
    return marked
