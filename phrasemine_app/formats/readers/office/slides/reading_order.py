"""Puts the shapes of a slide in the order that the eye takes them, by a recursive XY-cut.

Boxes that stand edge to edge in rows are found first, since they are a table drawn by hand.
"""

from collections.abc import Sequence
from typing import NamedTuple

_INSETS = (0, 0.1, 0.25, 0.4)
"""Boxes are often larger than their text, so those that overlap are shrunk by these shares."""
_DEEPEST = 30
_SLACK = 0.3
"""The share of its size by which a box may be out of line in a grid."""
_FEWEST_COLUMNS = 3
_MOST_GRIDS_ABREAST = 20


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def span(self, vertical: bool, inset: float) -> tuple[float, float]:
        start, length = (self.top, self.height) if vertical else (self.left, self.width)
        return start + inset * length, start + (1 - inset) * length


def enclosing(boxes: Sequence[Box]) -> Box:
    left, top = min(box.left for box in boxes), min(box.top for box in boxes)
    right, bottom = (max(box.span(vertical, 0)[1] for box in boxes) for vertical in (False, True))
    return Box(left, top, right - left, bottom - top)


def grids(boxes: Sequence[Box]) -> list[list[list[int]]]:
    """Return the grids that some of the boxes form, each as rows of the boxes' indexes."""
    found: list[list[list[int]]] = []
    for row in _rows(boxes):
        for grid in found[-_MOST_GRIDS_ABREAST:]:
            pairs = ((boxes[a], boxes[b]) for a, b in zip(grid[-1], row, strict=True))
            if len(grid[-1]) == len(row) and all(_adjoin(*pair, True) for pair in pairs):
                grid.append(row)
                break
        else:
            found.append([row])
    return found


def _rows(boxes: Sequence[Box]) -> list[list[int]]:
    lines: list[list[int]] = []
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].top):
        if not lines or boxes[index].top - boxes[lines[-1][0]].top > _SLACK * boxes[index].height:
            lines.append([])
        lines[-1].append(index)
    rows: list[list[int]] = []
    for line in lines:
        for position, index in enumerate(sorted(line, key=lambda index: boxes[index].left)):
            if not (position and _adjoin(boxes[rows[-1][-1]], boxes[index], False)):
                rows.append([])
            rows[-1].append(index)
    return [row for row in rows if len(row) >= _FEWEST_COLUMNS]


def _adjoin(first: Box, second: Box, vertical: bool) -> bool:
    """Whether the second box starts where the first ends, and is in line with it."""
    gap = second.span(vertical, 0)[0] - first.span(vertical, 0)[1]
    shift = second.span(not vertical, 0)[0] - first.span(not vertical, 0)[0]
    return max(abs(gap), abs(shift)) < _SLACK * min(first.width, first.height)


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
