"""Lay topics out in order as a strip treemap (Bederson, Shneiderman and Wattenberg, 2002)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log
from operator import attrgetter
from typing import Generic, TypeVar

from django.utils.html import format_html

from phrasemine_app.models import Topic
from phrasemine_app.services.selectors.topics import Branch

T = TypeVar("T")

SMALLEST_SHARE = 0.035
"""A topic is drawn no smaller than about this share of its map, so that its label can be read."""
LONGEST_ROW = 12
FEW = 6
"""A map of more topics than this has a layout of its own for a phone."""
WIDTHS = {"any": 43, "wide": 30, "narrow": 12}
"""In rem. Less than a map is drawn at, which makes tiles wider than high, as their labels are."""


@dataclass(frozen=True)
class Tile(Generic[T]):
    """An item's rectangle, in per cent of the map's width and height."""

    item: T
    x: float
    y: float
    width: float
    height: float

    @property
    def attributes(self) -> str:
        """The rectangle as SVG attributes. A template would localise the decimal point."""
        numbers = (f"{number:.2f}" for number in (self.x, self.y, self.width, self.height))
        return format_html('x="{}%" y="{}%" width="{}%" height="{}%"', *numbers)


@dataclass(frozen=True)
class Map:
    """The map for one width of page, which is `height` rem high."""

    width: str
    height: int
    tiles: list[tuple[Tile[Branch], list[Tile[Topic]]]]
    """A tile for each topic, with the tiles of its subtopics inside it."""


def topic_maps(branches: Sequence[Branch]) -> list[Map]:
    """Lay out the map for each width of page that needs its own. More topics make it taller."""
    count = len(branches)
    heights = (
        {"wide": max(31, 16 + count), "narrow": 10 + 2 * count} if count > FEW else {"any": 33}
    )
    maps = []
    for width, height in heights.items():
        aspect = WIDTHS[width] / height
        laid = [
            (t, tiles(t.item.subtopics, attrgetter("count"), aspect * t.width / t.height))
            for t in tiles(branches, attrgetter("topic.count"), aspect)
        ]
        maps.append(Map(width, height, laid))
    return maps


def tiles(items: Sequence[T], size: Callable[[T], int], aspect: float) -> list[Tile[T]]:
    """Lay out tiles in rows that read in order, on a map `aspect` times as wide as high."""
    if not items:
        return []
    smallest = max(1, sum(map(size, items))) * min(SMALLEST_SHARE, 1 / len(items))
    sizes = [max(size(item), smallest) for item in items]
    total, laid, y = sum(sizes), list[Tile[T]](), 0.0
    for row in _rows([each / total for each in sizes], aspect):
        x, height = 0.0, sum(row)
        for share in row:
            laid.append(Tile(items[len(laid)], x, y, 100 * share / height, 100 * height))
            x += 100 * share / height
        y += 100 * height
    return laid


def _rows(shares: list[float], aspect: float) -> list[list[float]]:
    """Break the tiles into the rows that leave them nearest to square, as lines of text are."""

    def cost(row: list[float]) -> float:
        squared_height = sum(row) ** 2
        return sum(log(aspect * share / squared_height) ** 2 for share in row)

    best: list[tuple[float, list[list[float]]]] = [(0, [])]
    for end in range(1, len(shares) + 1):
        starts = range(max(0, end - LONGEST_ROW), end)
        total, start = min((best[at][0] + cost(shares[at:end]), at) for at in starts)
        best.append((total, [*best[start][1], shares[start:end]]))
    return best[-1][1]
