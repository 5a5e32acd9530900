"""Lay topics out in order as a strip treemap (Bederson, Shneiderman and Wattenberg, 2002)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, log
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from django.utils.html import format_html

from phrasemine_app.models import Topic
from phrasemine_app.services.selectors.topics import Branch

T = TypeVar("T")


class Size(NamedTuple):
    """A width and a height, in rem."""

    width: float
    height: float


SMALLEST_SHARE = 0.035
"""A topic is drawn no smaller than about this share of its map."""
LONGEST_ROW = 12
WIDTHS = {"wide": 48, "medium": 33, "narrow": 20}
"""The least width at which `map.css` shows each layout, in rem."""
TOPIC, SUBTOPIC = Size(6.5, 3.25), Size(6.25, 2.5)
"""The smallest tiles that have room for a label."""
HEADING = Size(0.75, 3.75)
"""What a topic's margins and name take of its tile, when it shows subtopics."""
LABEL_ASPECT = 1.5
"""Tiles aim to be this many times as wide as high, as their labels are."""
_ANY = Size(0, 0)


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


class Area(NamedTuple):
    """A topic's tile, with the tiles of its subtopics inside it."""

    tile: Tile[Branch]
    cells: list[Tile[Topic | None]]
    """A last one with no topic stands for those that there is no room for."""
    more: int
    """How many those are."""


@dataclass(frozen=True)
class Map:
    """The map for one width of page, which is `height` rem high."""

    width: str
    height: int
    areas: list[Area]


def topic_maps(branches: Sequence[Branch]) -> list[Map]:
    """Lay out the map for each width of page. More topics make it taller."""
    maps = []
    for name, width in WIDTHS.items():
        area = len(branches) * TOPIC.width * TOPIC.height
        height = max(33, ceil(16 + area / width) + len(branches) // 2, ceil(2 * area / width))
        laid = tiles(branches, attrgetter("topic.count"), Size(width, height), TOPIC)
        maps.append(Map(name, height, [_area(tile, Size(width, height)) for tile in laid]))
    return maps


def tiles(
    items: Sequence[T], size: Callable[[T], int], room: Size, least: Size = _ANY
) -> list[Tile[T]]:
    """Lay out tiles in rows that read in order. None is under `least`, if all of them can fit."""
    if not items:
        return []
    smallest = max(1, sum(map(size, items))) * min(SMALLEST_SHARE, 1 / len(items))
    sizes = [max(size(item), smallest) for item in items]
    total, laid, y = sum(sizes), list[Tile[T]](), 0.0
    rows = _rows([each / total for each in sizes], room, least)
    heights = _divided([sum(row) for row in rows], least.height / room.height)
    for row, height in zip(rows, heights, strict=True):
        x = 0.0
        for width in _divided(row, least.width / room.width):
            laid.append(Tile(items[len(laid)], x, y, 100 * width, 100 * height))
            x += 100 * width
        y += 100 * height
    return laid


def _area(tile: Tile[Branch], whole: Size) -> Area:
    """Fill a topic's tile with its subtopics, or with the largest if not all can be read there."""
    room = Size(
        whole.width * tile.width / 100 - HEADING.width,
        whole.height * tile.height / 100 - HEADING.height,
    )
    across, down = _capacity(room, SUBTOPIC)
    shown = subtopics = tile.item.subtopics
    if len(subtopics) > across * down:
        if across * down < 3:
            return Area(tile, [], 0)
        largest = set(sorted(subtopics, key=lambda topic: -topic.count)[: across * down - 1])
        shown = [*(topic for topic in subtopics if topic in largest), None]
    cells = tiles(shown, lambda topic: topic.count if topic else 0, room, SUBTOPIC)
    return Area(tile, cells, len(subtopics) - len(list(filter(None, shown))))


def _capacity(room: Size, least: Size) -> tuple[int, int]:
    """Count the tiles of the least size that fit across and down."""
    across = room.width / least.width if least.width else LONGEST_ROW
    down = room.height / least.height if least.height else 1000
    return max(0, min(LONGEST_ROW, int(across))), max(0, int(down))


def _rows(shares: list[float], room: Size, least: Size) -> list[list[float]]:
    """Break the tiles into the rows that leave them best shaped, as lines of text are broken."""
    aspect = room.width / room.height / (LABEL_ASPECT if least.width else 1)
    across, down = _capacity(room, least)

    def cost(row: list[float]) -> float:
        squared_height = sum(row) ** 2
        return sum(log(aspect * share / squared_height) ** 2 for share in row)

    best: list[tuple[float, list[list[float]]]] = [(0, [])]
    for end in range(1, len(shares) + 1):
        starts = range(max(0, end - across), end)
        total, start = min((best[at][0] + cost(shares[at:end]), at) for at in starts)
        best.append((total, [*best[start][1], shares[start:end]]))
    if len(best[-1][1]) <= down:
        return best[-1][1]
    count = len(shares)
    return [shares[count * row // down : count * (row + 1) // down] for row in range(down)]


def _divided(shares: list[float], least: float) -> list[float]:
    """Divide 1 in proportion to `shares`, but give each at least `least`."""
    left, rest = 1.0, sum(shares)
    for share in sorted(shares):
        if left * share / rest >= least or share == max(shares):
            break
        left, rest = left - least, rest - share
    return [max(least, left * share / rest) for share in shares]
