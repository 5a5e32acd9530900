"""Reading order on a page with columns."""

from bisect import bisect_left, bisect_right
from collections import Counter

from phrasemine_app.formats.readers.pdf.lines import Line

_SLACK = 4
"""Points by which the lines of one column may differ at its left edge."""


def in_reading_order(lines: list[Line]) -> list[Line]:
    """Sort lines column by column, between the lines that span the columns."""
    edges = _edges(lines)
    if not edges:
        return lines

    def column(line: Line) -> int:
        first = bisect_right(edges, line.left)
        spans = first < len(edges) and line.right > edges[first] + 4 * _SLACK
        return len(edges) + 1 if spans else first

    dividers = sorted(-line.y for line in lines if column(line) > len(edges))
    return sorted(lines, key=lambda line: (bisect_left(dividers, -line.y), column(line)))


def _edges(lines: list[Line]) -> list[float]:
    """Return the left edge of each column after the first."""
    prose = [line for line in lines if len(line.text) >= 15]
    least = max(3, len(prose) / 6)
    edges: list[float] = []
    starts = Counter(round(line.left) for line in prose)
    for x in sorted(x for x, count in starts.items() if count >= least):
        since = edges[-1] if edges else float("-inf")
        before = sum(since <= line.left and line.right < x + _SLACK for line in prose)
        across = sum(line.left < x - _SLACK and line.right > x + _SLACK for line in prose)
        if before >= least and before > across / 2:
            edges.append(x - _SLACK)
    return edges
