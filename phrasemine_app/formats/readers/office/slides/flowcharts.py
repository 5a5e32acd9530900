"""Follows the connectors of a flowchart on a slide, so that its text says what leads where."""

from math import dist
from typing import NamedTuple

from phrasemine_app.formats import xml
from phrasemine_app.formats.readers.office.slides import deck
from phrasemine_app.formats.readers.office.slides.reading_order import Box

_FEWEST_ARROWS, _MOST_SHAPES = 2, 200
_LONGEST_LABEL = 20
_NEAR = 1
"""How far a label's centre may be from a connector's bounds, in the label's own longer side."""


class Arrow(NamedTuple):
    label: xml.Element | None
    target: xml.Element


def steps(slide: deck.Slide) -> dict[xml.Element, list[Arrow]]:
    """Map each shape of a slide's flowchart to the arrows that leave it. Labels have none.

    Only arrows that are glued to a text at both ends count, since only they say what they join.
    """
    cells = {shape for rows in slide.grids for row in rows for shape in row}
    worded = {
        xml.attribute(shape.find("*/{*}cNvPr"), "id"): shape
        for shape in slide.shapes[:_MOST_SHAPES]
        if xml.local(shape) == "sp" and deck.text_of(shape) and not deck.role(shape)
        if shape not in cells and shape is not slide.title and shape.find(".//{*}blip") is None
    }
    joins = {}
    for connector in slide.shapes[:_MOST_SHAPES]:
        if len(ends := [worded[key] for key in _ends(connector) if key in worded]) == 2:
            joins[connector] = ends
    if len(joins) < _FEWEST_ARROWS:
        return {}
    found: dict[xml.Element, list[Arrow]] = {end: [] for ends in joins.values() for end in ends}
    labels = _labels([shape for shape in worded.values() if shape not in found], list(joins))
    for connector, (start, end) in joins.items():
        found[start].append(Arrow(labels.get(connector), end))
    return found | {label: [] for label in labels.values()}


def _ends(connector: xml.Element) -> list[str]:
    """Return the ids of the shapes that an arrow leaves and reaches. A plain line has neither."""
    start, end = (connector.find(f"*/*/{{*}}{tag}") for tag in ("stCxn", "endCxn"))
    head, tail = (
        xml.attribute(connector.find(f"{{*}}spPr/{{*}}ln/{{*}}{tag}"), "type") not in ("", "none")
        for tag in ("headEnd", "tailEnd")
    )
    if start is None or end is None or head == tail:
        return []
    return [xml.attribute(each, "id") for each in ((start, end) if tail else (end, start))]


def _labels(
    texts: list[xml.Element], connectors: list[xml.Element]
) -> dict[xml.Element, xml.Element]:
    """Give connectors the short texts that stand beside them, the nearest pairs first."""
    pairs = [
        (_gap(own, line), text, connector)
        for text in texts
        if len(deck.text_of(text)) <= _LONGEST_LABEL and (own := deck.box(text))
        for connector in connectors
        if text.getparent() is connector.getparent() and (line := deck.box(connector))
        if _gap(own, line) <= _NEAR * max(own.width, own.height)
    ]
    labels: dict[xml.Element, xml.Element] = {}
    for _, text, connector in sorted(pairs, key=lambda pair: pair[0]):
        if connector not in labels and text not in labels.values():
            labels[connector] = text
    return labels


def _gap(label: Box, line: Box) -> float:
    """Return the distance from a label's centre to the nearest point of a connector's bounds."""
    x, y = label.left + label.width / 2, label.top + label.height / 2
    (left, right), (top, bottom) = line.span(False, 0), line.span(True, 0)
    return dist((x, y), (min(max(x, left), right), min(max(y, top), bottom)))
