"""The cluster similarity histogram (Hammouda and Kamel, section 4.1)."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.structures.arrays import Floats, sample

Between = Callable[[Sequence[int]], Floats]
"""Gives the similarity of each of some items to each other."""

BINS = 50
_ALIKE, _ALIKE_IF_LARGE, _ALIKE_STEP = 0.8, 0.7, 0.1
_SAMPLE = 24
_FRAGMENT = 4


class Histogram(NamedTuple):
    """Equation 9: how many pairs of items have a similarity in each equal part of [0, 1]."""

    counts: tuple[int, ...]
    mean: float

    @classmethod
    def of(cls, similarities: Floats) -> "Histogram":
        values = similarities.ravel()
        bins = np.minimum(values * BINS, BINS - 1).astype(np.intp)
        counts = np.bincount(bins, minlength=BINS)
        return cls(tuple(counts.tolist()), float(values.sum()) / max(1, len(values)))

    @classmethod
    def within(cls, similarities: Floats) -> "Histogram":
        """From a cluster's square matrix: n(n - 1)/2 pairs, for the paper's n + 1 is a slip."""
        places = np.arange(len(similarities))
        return cls.of(similarities[places[:, None] < places])


def alike(
    smaller: Sequence[int],
    larger: Sequence[int],
    nearest: Mapping[int, dict[int, float]],
    between: Between,
    grain: int,
) -> bool:
    """Whether the histogram between two clusters is nearly as high as inside the tighter one.

    Comparing with the looser one would snowball, so that is done only for a fragment of a large
    cluster: a few items chosen for being close are always tighter than the group around them.
    """
    fragment = len(smaller) <= _FRAGMENT and len(larger) > _SAMPLE
    share = (_ALIKE_IF_LARGE if 2 * len(larger) > _SAMPLE else _ALIKE) + _ALIKE_STEP * grain
    a, b = sample(smaller, _SAMPLE), sample(larger, _SAMPLE)

    def three_nearest(item: int) -> float:
        return sum(list(nearest[item].values())[:3]) / max(1, min(3, len(nearest[item])))

    def at_most(rows: Sequence[int], columns: Sequence[int]) -> float:
        """A mean similarity, taking any that is not remembered to equal the last that is."""
        total, pairs = 0.0, 0
        for row in rows[:6]:
            last = next(reversed(nearest[row].values()), 0.0)
            total += sum([nearest[row].get(column, last) for column in columns if column != row])
            pairs += len(columns) - (rows is columns)
        return total / pairs if pairs else three_nearest(rows[0])

    # Remembered neighbours rule out nearly all pairs of clusters, at a small part of the cost.
    if not fragment:
        across = at_most(a, b)
        if across < share * at_most(a, a) or min(across, at_most(b, a)) < share * at_most(b, b):
            return False
    matrix = between([*a, *b])
    first, second = (
        Histogram.within(matrix[span, span]).mean if len(items) > 1 else three_nearest(items[0])
        for items, span in ((a, np.s_[: len(a)]), (b, np.s_[len(a) :]))
    )
    inside = second if fragment else max(first, second)
    return Histogram.of(matrix[: len(a), len(a) :]).mean >= share * inside
