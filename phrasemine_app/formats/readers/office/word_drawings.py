"""Finds the pictures, text boxes, diagrams and charts in a Word document's drawings."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.readers.hiding.covers import WHOLE, Area, Covers, floats_over
from phrasemine_app.formats.readers.office import drawingml
from phrasemine_app.formats.readers.office.flow import Piece, Run
from phrasemine_app.formats.readers.office.pictures import Gallery, View, image, pixels

Content: TypeAlias = Run | list[Piece] | xml.Element
"""A picture, the words of a diagram or a chart, or a text box that is still to be read."""

_KNOWN = ("", "picture", "diagram", "chart", "wordprocessingShape", "wordprocessingGroup")
_OLD_SHAPES = {"line", "oval", "polyline", "curve", "arc"}
_OLD_BOXES = ("#_x0000_t202", "#_x0000_t75", "#_x0000_t136")
"""The types of a text box, a picture and WordArt."""


def contents(holder: xml.Element, part: office.Part, gallery: Gallery) -> Iterator[Content]:
    """Yield what can be shown of a drawing, and tell the gallery of what cannot."""
    if "equation" in xml.attribute(holder.find("{*}OLEObject"), "ProgID").lower():
        gallery.lose("formula")
        return
    shapes, covers = [], Covers(holder)
    for element in _parts(holder):
        match xml.local(element):
            case "txbxContent":
                yield element
            case "pic" | "wsp" as tag if len(element):  # a hidden one has been emptied
                shapes += [element] * (tag == "wsp")
                if drawingml.is_picture(element):
                    covered = (WHOLE,) if floats_over(holder) else covers.over(element)
                    yield _picture(element, part, gallery, covered)
            case "imagedata" if office.relation_id(element) or xml.attribute(element, "href"):
                yield _old_picture(element, part, gallery)
            case "textpath":
                yield Run(element.get("string", ""))
            case "graphicData":
                yield drawingml.graphic(element, part, gallery) or []
            case "webVideoPr":
                gallery.lose("media")
            case "contentPart":  # ink
                gallery.lose("drawing")
    if drawingml.is_drawing(shapes) or any(map(_is_old_shape, _parts(holder))):
        gallery.lose("drawing")


def _parts(parent: xml.Element) -> Iterator[xml.Element]:
    """Yield a drawing's elements, but none in its text boxes, and one of any alternatives."""
    tag, children = xml.local(parent), list(parent)
    if tag == "AlternateContent" and children:
        kind = xml.attribute(children[0].find(".//{*}graphicData"), "uri").rpartition("/")[2]
        children = children[:1] if kind in (*_KNOWN, "wordprocessingCanvas") else children[-1:]
    yield parent
    for child in () if tag in ("txbxContent", "shapetype") else children:
        yield from _parts(child)


def _picture(
    shape: xml.Element, part: office.Part, gallery: Gallery, covered: tuple[Area, ...]
) -> Run:
    names = shape.find(".//{*}cNvPr")
    if next(shape.iterancestors("{*}wgp", "{*}wpc"), None) is None:  # it is in no group
        anchor = next(shape.iterancestors("{*}inline", "{*}anchor"), shape)
        names = anchor.find("{*}docPr")
    return drawingml.picture(shape, names, part, gallery, 1 / drawingml.EMU_PER_PIXEL, covered)


def _old_picture(data: xml.Element, part: office.Part, gallery: Gallery) -> Run:
    """Return a picture in VML, which Word wrote before DrawingML."""
    shape = data.getparent()
    style = dict(re.findall(r"([\w-]+):\s*([^;]*)", xml.attribute(shape, "style")))
    crop = tuple(
        _share(data.get(f"crop{side}", "0")) for side in ("left", "top", "right", "bottom")
    )
    source = gallery.source(part.member(office.relation_id(data)), View(crop))
    width, height = (pixels(style.get(name, "")) for name in ("width", "height"))
    return image(source, xml.attribute(shape, "alt"), width, height)


def _share(given: str) -> float:
    """Read a fraction, which with an `f` is in 65,536ths. A faulty one cuts everything."""
    if not (found := re.fullmatch(r"(-?\d{0,9}\.?\d{1,9})([f%]?)", given.strip())):
        return 1
    return min(float(found[1]) / {"f": 65536, "%": 100, "": 1}[found[2]], 1)


def _is_old_shape(element: xml.Element) -> bool:
    if "vml" not in element.tag:
        return False
    kind = element.get("type", "")
    is_drawn = kind.startswith("#_x0000_t") and kind not in _OLD_BOXES
    return xml.local(element) in _OLD_SHAPES or is_drawn
