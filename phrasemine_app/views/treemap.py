"""Lay topics out as a squarified treemap (Bruls, Huizing and van Wijk, 2000)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Generic, TypeVar

import squarify
from django.utils.html import format_html

from phrasemine_app.models import Topic
from phrasemine_app.services.selectors.topics import Branch

T = TypeVar("T")

ASPECT = 1.4
"""Between the map's shape on a phone and on a desktop, since one layout is stretched to both."""
SMALLEST_SHARE = 0.035
"""A topic is drawn no smaller than about this share of its map, so that its label can be read."""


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


def topic_map(branches: Sequence[Branch]) -> list[tuple[Tile[Branch], list[Tile[Topic]]]]:
    """Lay out a tile for each topic, with the tiles of its subtopics inside it."""
    return [
        (tile, tiles(tile.item.subtopics, attrgetter("count"), ASPECT * tile.width / tile.height))
        for tile in tiles(branches, attrgetter("topic.count"), ASPECT)
    ]


def tiles(items: Sequence[T], size: Callable[[T], int], aspect: float) -> list[Tile[T]]:
    """Lay out near-square tiles, largest first, on a map `aspect` times as wide as high."""
    ordered = sorted(items, key=size, reverse=True)
    if not ordered:
        return []
    smallest = max(1, sum(map(size, ordered))) * SMALLEST_SHARE
    areas = squarify.normalize_sizes([max(size(item), smallest) for item in ordered], aspect, 1)
    return [
        Tile(item, 100 * at["x"] / aspect, 100 * at["y"], 100 * at["dx"] / aspect, 100 * at["dy"])
        for item, at in zip(ordered, squarify.squarify(areas, 0, 0, aspect, 1), strict=True)
    ]
