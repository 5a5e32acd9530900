"""Gives the data that a chart in Word or PowerPoint plots, as a table."""

import re
from contextlib import suppress
from datetime import date, timedelta

from phrasemine_app.formats import xml
from phrasemine_app.formats.readers.office.flow import Cell, Piece, Table, worded

_MOST_CELLS = 2000
_DAY_ZERO = date(1899, 12, 30)
_NOT_CODES = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')


def chart(root: xml.Element) -> list[Piece]:
    """Return a chart's title and data. Series that are filtered out are in other elements."""
    title = _title(root.find("{*}chart"))
    area = root.find("{*}chart/{*}plotArea")
    if area is None:
        return []
    axes = [*area.iterchildren("{*}catAx", "{*}dateAx"), *area.iterchildren("{*}valAx")]
    across, up = [*map(_title, axes), "", ""][:2]
    columns: list[tuple[str, dict[int, str]]] = []
    labels: dict[int, str] = {}
    for series in area.iterfind("*/{*}ser"):
        own = _points(next(series.iterchildren("{*}cat", "{*}xVal"), None))
        if own and own != labels:  # in a scatter plot, each series may have its own
            columns.append((across, labels := own))
        name = xml.text(series, "tx/v") or " ".join(_points(series.find("{*}tx")).values())
        columns.append((name or up, _points(next(series.iterchildren("{*}val", "{*}yVal"), None))))
    indexes = sorted({index for _, points in columns for index in points})
    if not 0 < len(indexes) * len(columns) <= _MOST_CELLS:
        return worded(title)
    rows = [[Cell(worded(name), is_header=True) for name, _ in columns]]
    rows += [[Cell(worded(points.get(index, ""))) for _, points in columns] for index in indexes]
    return [Table(rows, title)]


def _title(owner: xml.Element | None) -> str:
    title = None if owner is None else owner.find("{*}title")
    lines = () if title is None else title.iter("{*}p", "{*}pt")
    return " ".join("".join(t.text or "" for t in p.iter("{*}t", "{*}v")) for p in lines).strip()


def _points(data: xml.Element | None) -> dict[int, str]:
    """Return the values that a chart last took from its sheet, by their indexes."""
    if data is None:
        return {}
    code = data.findtext(".//{*}formatCode")
    points: dict[int, str] = {}
    for point in data.iter("{*}pt"):
        value, index = xml.text(point, "v"), xml.number(point, "idx")
        value = value if code is None else _formatted(value, code)
        points[index] = f"{value} {points.get(index, '')}".strip()  # categories may have levels
    return points


def _formatted(value: str, code: str) -> str:
    code = _NOT_CODES.sub("", code).lower()
    with suppress(ValueError, OverflowError):
        if "yy" in code or "d" in code:
            return str(_DAY_ZERO + timedelta(float(value)))
        return f"{float(value) * 100:.10g}%" if "%" in code else f"{float(value):.12g}"
    return value
