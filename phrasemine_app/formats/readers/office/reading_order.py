"""Puts the shapes of a slide in the order that the eye takes them, by a recursive XY-cut."""

from collections.abc import Sequence
from typing import NamedTuple

_INSETS = (0, 0.1, 0.25, 0.4)
"""Boxes are often larger than their text, so those that overlap are shrunk by these shares."""
_DEEPEST = 30


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def span(self, vertical: bool, inset: float) -> tuple[float, float]:
        start, length = (self.top, self.height) if vertical else (self.left, self.width)
        return start + inset * length, start + (1 - inset) * length


def reading_order(boxes: Sequence[Box], right_to_left: bool = False) -> list[int]:
    """Return the boxes' indexes, so that what stands close together is read together."""
    if right_to_left:
        boxes = [box._replace(left=-box.left - box.width) for box in boxes]
    return _ordered(boxes, list(range(len(boxes))), _DEEPEST)


def _ordered(boxes: Sequence[Box], indexes: list[int], depth: int) -> list[int]:
    for inset in _INSETS if len(indexes) > 1 and depth else ():
        rows, columns = (_bands(boxes, indexes, vertical, inset) for vertical in (True, False))
        cut = columns if columns.gap > rows.gap else rows
        if len(cut.bands) > 1:
            return [index for band in cut.bands for index in _ordered(boxes, band, depth - 1)]
    return sorted(indexes, key=lambda index: (boxes[index].top, boxes[index].left))


class _Cut(NamedTuple):
    gap: float
    """The widest gap, or -1 if there is none."""
    bands: list[list[int]]


def _bands(boxes: Sequence[Box], indexes: list[int], vertical: bool, inset: float) -> _Cut:
    """Divide boxes along one axis, at the widest gap and at those nearly as wide."""
    spans = sorted((boxes[index].span(vertical, inset), index) for index in indexes)
    gaps, reach = [], spans[0][0][1]
    for (start, end), _ in spans[1:]:
        gaps.append(start - reach)
        reach = max(reach, end)
    widest = max(gaps)
    if widest < 0:
        return _Cut(-1, [indexes])
    bands = [[spans[0][1]]]
    for gap, (_, index) in zip(gaps, spans[1:], strict=True):
        if gap >= 0.8 * widest:
            bands.append([])
        bands[-1].append(index)
    return _Cut(widest, bands)
