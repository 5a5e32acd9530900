"""Draws a topic's histogram of admission ratios as a bar chart."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import ngettext

from phrasemine_app.engine.contract.changes import RATIO_BIN_WIDTH, RATIO_BINS
from phrasemine_app.views.treemap import Tile

_BINS_BELOW = round(1 / RATIO_BIN_WIDTH)
_LINE = Tile(None, 100 * _BINS_BELOW / RATIO_BINS - 0.4, 0, 0.8, 100)


@dataclass(frozen=True)
class Chart:
    """The bars, each with its description, and the line at the ratio that admits a resource."""

    bars: list[Tile[str]]
    below: int
    """How many resources are left of the line."""
    line: Tile[None] = _LINE


def chart(histogram: Sequence[int]) -> Chart | None:
    """Return the chart, if there is one. A histogram with other bins is of raw similarities."""
    if len(histogram) != RATIO_BINS:
        return None
    bars = []
    for at, count in enumerate(histogram):
        if count:
            height = max(3, 100 * count / max(histogram))
            left, width = (100 * at + 12) / RATIO_BINS, 76 / RATIO_BINS
            bars.append(Tile(_describe(at, count), left, 100 - height, width, height))
    return Chart(bars, sum(histogram[:_BINS_BELOW]))


def _describe(at: int, count: int) -> str:
    if at < RATIO_BINS - 1:
        text = ngettext(
            "%(count)d resource has %(low)d to %(high)d per cent of the fit needed to join",
            "%(count)d resources have %(low)d to %(high)d per cent of the fit needed to join",
            count,
        )
    else:
        text = ngettext(
            "%(count)d resource has at least %(low)d per cent of the fit needed to join",
            "%(count)d resources have at least %(low)d per cent of the fit needed to join",
            count,
        )
    low, high = (100 * RATIO_BIN_WIDTH * edge for edge in (at, at + 1))
    return text % {"count": count, "low": low, "high": high}
