"""Finds what opaque shapes cover, on a slide or in one of Word's drawings.

Authors lay a box over an answer or a name. The drawn slide shows the box, and so must the text.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from phrasemine_app.formats import office, xml

_COVERING_FORMS = {"rect", "roundRect", "ellipse", "flowChartProcess", "flowChartAlternateProcess"}
_FILLS = ("{*}solidFill", "{*}gradFill", "{*}pattFill")
_GROUPS = ("{*}grpSp", "{*}wgp")
_OPAQUE = 90_000
"""In thousandths of a per cent."""
_QUARTER_TURN = 5_400_000
_MOST_COVERS = 200


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


WHOLE = Area(0, 0, 1, 1)


class Covers:
    """The opaque shapes of one slide or drawing, less those that an animation brings or removes."""

    def __init__(self, root: xml.Element) -> None:
        animated = {target.get("spid") for target in root.iter("{*}spTgt")}
        shapes = list(root.iter("{*}sp", "{*}wsp", "{*}pic", "{*}graphicFrame"))
        self._depths = {shape: depth for depth, shape in enumerate(shapes)}
        self._covers = [
            (self._depths[shape], area, _form(shape) == "ellipse")
            for shape in shapes
            if _is_opaque(shape) and animated.isdisjoint(_ids(shape)) and (area := _area(shape))
        ][-_MOST_COVERS:]
        self._animated = animated

    def over(self, shape: xml.Element) -> tuple[Area, ...]:
        """Return the covered parts of a shape, in shares of its width and height as it is shown."""
        return tuple(part for part, _ in self._parts(shape))

    def buried(self) -> Iterator[xml.Element]:
        """Yield the shapes that one box covers wholly, and that no animation moves."""
        for shape in self._depths:
            if (WHOLE, False) in self._parts(shape) and self._animated.isdisjoint(_ids(shape)):
                yield shape

    def _parts(self, shape: xml.Element) -> Iterator[tuple[Area, bool]]:
        if not self._covers or shape not in self._depths or (own := _area(shape)) is None:
            return
        starts, sizes = 2 * own[:2], 2 * (own.right - own.left, own.bottom - own.top)
        for depth, cover, is_oval in self._covers:
            if depth > self._depths[shape]:
                shares = ((e - at) / size for e, at, size in zip(cover, starts, sizes, strict=True))
                part = Area._make(min(max(share, 0), 1) for share in shares)
                if part.left < part.right and part.top < part.bottom:
                    yield part, is_oval


def floats_over(drawing: xml.Element) -> bool:
    """Whether a blank, opaque box floats in front of the paragraph that holds a Word drawing.

    Where it falls on the drawing is known only once the page is laid out.
    """
    paragraph = next(drawing.iterancestors("{*}p"), drawing)
    return any(
        _is_opaque(shape) and not any((text.text or "").strip() for text in shape.iter("{*}t"))
        for anchor in islice(paragraph.iter("{*}anchor"), _MOST_COVERS)
        if anchor.get("behindDoc") not in office.ON and anchor.find("{*}wrapNone") is not None
        for shape in anchor.iterfind(".//{*}graphicData/{*}wsp")
    )


def _is_opaque(shape: xml.Element) -> bool:
    looks = shape.find("{*}spPr")
    if xml.local(shape) == "pic" or looks is None or _form(shape) not in _COVERING_FORMS:
        return False
    if (fill := next(looks.iterchildren(*_FILLS), None)) is not None:
        return all(xml.number(alpha, "val") >= _OPAQUE for alpha in fill.iter("{*}alpha"))
    if next(looks.iterchildren("{*}noFill", "{*}blipFill", "{*}grpFill"), None) is not None:
        return False
    is_themed = xml.number(shape.find("{*}style/{*}fillRef"), "idx") > 0
    return is_themed or shape.get("useBgFill") in office.ON


def _form(shape: xml.Element) -> str:
    return xml.attribute(shape.find("{*}spPr/{*}prstGeom"), "prst")


def _ids(shape: xml.Element) -> list[str]:
    """Return the ids of a shape and of its groups, by any of which it may be animated."""
    held = (shape, *shape.iterancestors(*_GROUPS))
    return [xml.attribute(each.find("*/{*}cNvPr"), "id") for each in held]


def _area(shape: xml.Element) -> Area | None:
    """Return where a shape is outside all its groups, or None if it has no place of its own."""
    frame = next(iter(shape.findall("{*}xfrm") or shape.findall("{*}spPr/{*}xfrm")), None)
    if frame is None:
        return None
    (x, y), (width, height) = _pair(frame, "off"), _pair(frame, "ext")
    if round(xml.number(frame, "rot") / _QUARTER_TURN) % 2:
        x, y, width, height = x + (width - height) / 2, y + (height - width) / 2, height, width
    for group in shape.iterancestors(*_GROUPS):
        frame = group.find("{*}grpSpPr/{*}xfrm")
        if frame is not None and min(inner := _pair(frame, "chExt")) > 0:
            across, down = (a / b for a, b in zip(_pair(frame, "ext"), inner, strict=True))
            (left, top), (inner_left, inner_top) = _pair(frame, "off"), _pair(frame, "chOff")
            x, y = left + (x - inner_left) * across, top + (y - inner_top) * down
            width, height = width * across, height * down
    return Area(x, y, x + width, y + height) if min(width, height) > 0 else None


def _pair(frame: xml.Element, tag: str) -> tuple[float, float]:
    across, down = ("x", "y") if tag.lower().endswith("off") else ("cx", "cy")
    element = frame.find(f"{{*}}{tag}")
    return xml.number(element, across), xml.number(element, down)
