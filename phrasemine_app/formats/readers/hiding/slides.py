"""Takes hidden shapes and invisible text out of the XML of a PowerPoint slide."""

from collections.abc import Iterator

from phrasemine_app.formats import office, xml

_SHAPES = ("{*}sp", "{*}grpSp", "{*}graphicFrame", "{*}pic", "{*}cxnSp")


def remove_hidden(slide: xml.Element, size: xml.Element | None) -> bool:
    """Remove what a slide show does not show, and say whether any of it had content."""
    return office.clear([*_hidden_shapes(slide), *_off_slide(slide, size), *_invisible_runs(slide)])


def _hidden_shapes(slide: xml.Element) -> Iterator[xml.Element]:
    for name in slide.iter("{*}cNvPr"):
        if name.get("hidden") in ("1", "true"):
            yield from list(name.iterancestors(*_SHAPES))[:1]


def _off_slide(slide: xml.Element, size: xml.Element | None) -> Iterator[xml.Element]:
    """The shapes that are parked wholly off the slide, and that no animation moves."""
    moved = {
        target.get("spid")
        for motion in slide.iter("{*}animMotion")
        for target in motion.iter("{*}spTgt")
    }
    for shape in slide.iterfind("{*}cSld/{*}spTree/*") if size is not None else ():
        frame = next(shape.iter("{*}xfrm"), None)
        if frame is None or _number(frame, "rot") or _id(shape) in moved:
            continue
        for axis in "xy":
            start = _number(frame.find("{*}off"), axis)
            end = start + _number(frame.find("{*}ext"), f"c{axis}")
            if start < end <= 0 or start >= _number(size, f"c{axis}") > 0:
                yield shape


def _invisible_runs(slide: xml.Element) -> Iterator[xml.Element]:
    """The runs whose letters have no fill, or a transparent one, and no outline."""
    for run in slide.iter("{*}r"):
        alpha = run.find("{*}rPr/{*}solidFill/*/{*}alpha")
        clear = xml.attribute(alpha, "val") in ("0", "0%")
        unfilled = clear or run.find("{*}rPr/{*}noFill") is not None
        if unfilled and run.find("{*}rPr/{*}ln/{*}solidFill") is None:
            yield run


def _id(shape: xml.Element) -> str:
    return xml.attribute(shape.find("*/{*}cNvPr"), "id")


def _number(element: xml.Element | None, name: str) -> int:
    given = xml.attribute(element, name)[:18]
    return int(given) if given.removeprefix("-").isdecimal() else 0
