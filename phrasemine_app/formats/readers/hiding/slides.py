"""Takes hidden shapes, invisible text and solutions out of the XML of PowerPoint slides."""

from collections.abc import Iterator
from typing import NamedTuple

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.readers.hiding.covers import Covers
from phrasemine_app.formats.readers.hiding.regions import SolutionRegions

_SHAPES = ("{*}sp", "{*}grpSp", "{*}graphicFrame", "{*}pic", "{*}cxnSp")


class Flow(NamedTuple):
    """A slide, and its shapes and then its notes' in some order, each with the part it is in."""

    slide: xml.Element
    shapes: list[tuple[xml.Element, office.Part]]


def remove_hidden(slide: xml.Element, size: xml.Element | None) -> bool:
    """Remove what a slide show does not show, and say whether any of it had content."""
    hidden = [*_hidden_shapes(slide), *_off_slide(slide, size), *_invisible_runs(slide)]
    hidden += Covers(slide).buried() if size is not None else ()
    found = office.clear(hidden)
    # A zoom is a link that shows a picture of another slide, which may be a withheld one.
    for zoom in slide.iter("{*}sldZm", "{*}sectionZm", "{*}summaryZm"):
        hidden += list(zoom.iterancestors("{*}AlternateContent"))[:1]
    for element in hidden:
        _drop_fallback(element)
        xml.remove(element)
    return found


def blank(slide: xml.Element) -> None:
    """Empty a slide and hide it. It stays in its deck, so that the others keep their numbers."""
    del slide[:]
    slide.set("show", "0")


def remove_solutions(*orders: list[Flow]) -> bool:
    """Remove what lies in a solution region in any of these orders, and say if there was one."""
    cuts = [cut for flows in orders for cut in _cuts(flows)]
    for element, kept in sorted(cuts, key=lambda cut: -len(cut[1])):
        _drop_fallback(element)
        if xml.local(element) == "sld":
            blank(element)
        elif xml.local(element) != "p":
            xml.remove(element)
        else:
            run = element.find("{*}r")
            del element[:]
            if kept and run is not None and (words := run.find("{*}t")) is not None:
                words.text = kept
                element.append(run)
    return bool(cuts)


def _cuts(flows: list[Flow]) -> Iterator[tuple[xml.Element, str]]:
    """Yield each slide, shape or paragraph that a region touches, with the text that is left."""
    texts = {
        shape: [(paragraph, _text(paragraph)) for paragraph in _paragraphs(shape, part)]
        for flow in flows
        for shape, part in flow.shapes
    }
    regions = SolutionRegions("\n".join(text for held in texts.values() for _, text in held))
    for flow in flows:
        all_inside = regions.inside or bool(flow.shapes)
        for shape, _ in flow.shapes:
            touched, left = regions.inside, ""
            for paragraph, text in texts[shape]:
                left += (kept := regions.outside(text))
                if kept != text:
                    touched = True
                    # A diagram is drawn from a copy of its text, so it goes whole.
                    is_own = shape in paragraph.iterancestors()
                    yield (paragraph, kept.rstrip()) if is_own else (shape, "")
            if is_gone := touched and not left.strip():
                yield shape, ""
            all_inside &= is_gone
        if all_inside:
            yield flow.slide, ""


def _paragraphs(shape: xml.Element, part: office.Part) -> Iterator[xml.Element]:
    yield from shape.iter("{*}p")
    for ids in shape.iter("{*}relIds"):
        if diagram := part.follow(xml.attribute(ids, "dm")):
            yield from diagram.root.iter("{*}p")


def _text(paragraph: xml.Element) -> str:
    pieces = paragraph.iter("{*}t", "{*}br")
    return "".join("\n" if xml.local(piece) == "br" else piece.text or "" for piece in pieces)


def _drop_fallback(element: xml.Element) -> None:
    """Remove the picture that older programs are shown of a shape, since it shows all of it."""
    for choice in list(element.iterancestors("{*}Choice")):
        if (alternatives := choice.getparent()) is not None:
            for shape in list(choice):
                alternatives.addprevious(shape)
            xml.remove(alternatives)


def _hidden_shapes(slide: xml.Element) -> Iterator[xml.Element]:
    for name in slide.iter("{*}cNvPr"):
        if name.get("hidden") in ("1", "true"):
            yield from list(name.iterancestors(*_SHAPES))[:1]
    for opacity in slide.iterfind(".//{*}pic/*/{*}blip/{*}alphaModFix"):
        if opacity.get("amt") in ("0", "0%"):
            yield next(opacity.iterancestors("{*}pic"))


def _off_slide(slide: xml.Element, size: xml.Element | None) -> Iterator[xml.Element]:
    """The shapes that are parked wholly off the slide, and that no animation moves."""
    moved = {
        target.get("spid")
        for motion in slide.iter("{*}animMotion")
        for target in motion.iter("{*}spTgt")
    }
    for shape in slide.iterfind("{*}cSld/{*}spTree/*") if size is not None else ():
        frame = next(shape.iter("{*}xfrm"), None)
        if frame is None or xml.number(frame, "rot") or _id(shape) in moved:
            continue
        for axis in "xy":
            start = xml.number(frame.find("{*}off"), axis)
            end = start + xml.number(frame.find("{*}ext"), f"c{axis}")
            if start < end <= 0 or start >= xml.number(size, f"c{axis}") > 0:
                yield shape


def _invisible_runs(slide: xml.Element) -> Iterator[xml.Element]:
    """The runs whose letters have no fill, or a transparent one, and no outline."""
    for run in slide.iter("{*}r", "{*}fld"):
        alpha = run.find("{*}rPr/{*}solidFill/*/{*}alpha")
        clear = xml.attribute(alpha, "val") in ("0", "0%")
        unfilled = clear or run.find("{*}rPr/{*}noFill") is not None
        if unfilled and run.find("{*}rPr/{*}ln/{*}solidFill") is None:
            yield run


def _id(shape: xml.Element) -> str:
    return xml.attribute(shape.find("*/{*}cNvPr"), "id")
