"""Short arrays for many items, kept end to end in long ones, which are quick to gather and store.

>>> array = RaggedArray.of(np.int32)
>>> array.put([7, 3], np.array([0, 2, 3]), np.array([10, 11, 12]))
>>> [column.tolist() for column in array.gather([3, 7])]
[[1, 2], [12, 10, 11]]
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from phrasemine_app.engine.structures.arrays import Ints, grown, ranges

_MOST_UNUSED = 0.25


class RaggedArray(msgspec.Struct):
    """A row of any length for each item, in one or more parallel columns."""

    columns: list[NDArray[Any]]
    starts: dict[int, int] = {}
    sizes: dict[int, int] = {}
    end: int = 0
    unused: int = 0
    """How much of what is before the end was dropped."""

    @classmethod
    def of(cls, *dtypes: type) -> Self:
        return cls([np.zeros(0, dtype) for dtype in dtypes])

    def __contains__(self, item: object) -> bool:
        return item in self.starts

    def __iter__(self) -> Iterator[int]:
        return iter(self.starts)

    def __len__(self) -> int:
        return len(self.starts)

    def put(self, items: Sequence[int], bounds: Ints, *columns: NDArray[Any]) -> None:
        """Add new items. The bounds of their stretches in the columns include both ends."""
        if self.unused > _MOST_UNUSED * self.end:
            self._close_gaps()
        self.starts.update(zip(items, (bounds[:-1] + self.end).tolist(), strict=True))
        self.sizes.update(zip(items, (bounds[1:] - bounds[:-1]).tolist(), strict=True))
        start, self.end = self.end, self.end + int(bounds[-1])
        self.columns = [grown(column, self.end) for column in self.columns]
        for column, values in zip(self.columns, columns, strict=True):
            column[start : self.end] = values

    def drop(self, items: Iterable[int]) -> None:
        """Remove items and zero their values, so that no snapshot keeps them."""
        for item in items:
            start, size = self.starts.pop(item), self.sizes.pop(item)
            self.unused += size
            for column in self.columns:
                column[start : start + size] = 0

    def row(self, item: int) -> list[NDArray[Any]]:
        """Return views of an item's values in each column, valid until the next change."""
        start = self.starts[item]
        return [column[start : start + self.sizes[item]] for column in self.columns]

    def gather(self, items: Collection[int], most: int | None = None) -> list[NDArray[Any]]:
        """Return the items' sizes, and then each column with their rows end to end.

        A row is cut short after `most` values.
        """
        sizes = np.fromiter(map(self.sizes.__getitem__, items), np.intp, len(items))
        sizes = sizes if most is None else np.minimum(sizes, most)
        at = ranges(np.fromiter(map(self.starts.__getitem__, items), np.intp, len(items)), sizes)
        return [sizes, *[column.take(at) for column in self.columns]]

    def _close_gaps(self) -> None:
        sizes, *self.columns = self.gather(self.starts)
        self.starts = dict(zip(self.starts, (sizes.cumsum() - sizes).tolist(), strict=True))
        self.end, self.unused = self.end - self.unused, 0
