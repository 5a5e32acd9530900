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

ASPECT = 1.4
"""Between the map's shape on a phone and on a desktop, since one layout is stretched to both."""
SMALLEST_SHARE = 0.035
"""A topic is drawn no smaller than about this share of its map, so that its label can be read."""
LONGEST_ROW = 12
CROWDED = 14
"""A map of more topics than this is taller, and has a layout of its own for a phone."""
CROWDED_ASPECTS = {"wide": 0.6, "narrow": 0.17}
"""Narrower than those maps are drawn, which makes tiles wide, as their labels are."""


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


Layout = list[tuple[Tile[Branch], list[Tile[Topic]]]]
"""A tile for each topic, with the tiles of its subtopics inside it."""


def topic_maps(branches: Sequence[Branch]) -> dict[str, Layout]:
    """Lay out the map for each width of page that needs its own."""
    aspects = CROWDED_ASPECTS if len(branches) > CROWDED else {"any": ASPECT}
    return {
        width: [
            (t, tiles(t.item.subtopics, attrgetter("count"), aspect * t.width / t.height))
            for t in tiles(branches, attrgetter("topic.count"), aspect)
        ]
        for width, aspect in aspects.items()
    }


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
