"""Converts a deck to a PDF of what learners may see of it, for drawing its slides.

LibreOffice is given a copy of the deck that holds nothing withheld and refers to nothing outside.
"""

import zipfile
from contextlib import closing
from io import BytesIO
from typing import NamedTuple

import pypdfium2
from lxml import etree

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.document import Limits, ReadError
from phrasemine_app.formats.markup.formulas import linear
from phrasemine_app.formats.markup.parsing import parse
from phrasemine_app.formats.readers.office import omml
from phrasemine_app.formats.readers.office.libreoffice import is_closed_picture, libreoffice
from phrasemine_app.formats.readers.office.slides.deck import Deck
from phrasemine_app.formats.readers.office.slides.ppt import as_pptx

_DRAWN_FROM = {
    *("officeDocument", "slide", "slideLayout", "slideMaster", "theme", "themeOverride"),
    *("tableStyles", "image", "vmlDrawing", "chart", "chartUserShapes", "diagramData"),
    *("diagramLayout", "diagramQuickStyle", "diagramColors", "diagramDrawing"),
}
"""The kinds of part that are copied. Notes, comments, macros and embedded files are not."""


class DeckPdf(NamedTuple):
    data: bytes
    slides: list[int]
    """The number of the slide on each page, as in the place `slide=3`."""


def deck_to_pdf(data: bytes, limits: Limits) -> DeckPdf:
    """Convert a PPTX, PPT or ODP deck. Call it in the reading child, which limits its memory.

    It raises `ReadError` if it fails, as it does where `libreoffice.program()` is None.
    """
    with libreoffice(limits, "PDF") as converter:
        deck = Deck(as_pptx(data, converter)[0], limits)
        if not deck.slides:
            raise ReadError("The deck has no slide that learners may see.")
        pdf = converter.convert(shown_copy(deck), "Impress MS PowerPoint 2007 XML", "pdf")
    with closing(pypdfium2.PdfDocument(pdf)) as pages:
        if len(pages) != len(deck.slides):
            raise ReadError("LibreOffice could not draw every slide. Save the deck as PDF.")
    return DeckPdf(pdf, [slide.number for slide in deck.slides])


def shown_copy(deck: Deck) -> bytes:
    """Return a PPTX file with only the parts that the deck's slides are drawn from."""
    archive, copy = deck.archive, BytesIO()
    for slide in deck.slides:
        _replace_formulas(slide.part.root)
    with zipfile.ZipFile(copy, "w") as zipped:
        zipped.writestr("[Content_Types].xml", archive.read("[Content_Types].xml"))
        waiting, seen = [""], {""}
        while waiting:
            name = waiting.pop()
            links = {
                key: link
                for key, link in office.relations(archive, name).items()
                if _is_needed(deck, link)
            }
            for link in links.values():
                if link.target not in seen:
                    seen.add(link.target)
                    waiting.append(link.target)
                    zipped.writestr(link.target, _content(deck, link))
            if links:
                zipped.writestr(office.listing(name), _listing(deck, name, links))
    return copy.getvalue()


def _replace_formulas(slide: xml.Element) -> None:
    """Have PowerPoint's own picture of a text with formulas drawn, or else each as a line of text.

    LibreOffice leaves out a formula that stands among words, and distorts one that does not.
    """
    for alternatives in list(slide.iter("{*}AlternateContent")):
        if alternatives.find(".//{*}oMath") is not None and len(alternatives):
            for shape in list(alternatives[-1]):
                alternatives.addprevious(shape)
            xml.remove(alternatives)
    for formula in slide.findall(".//{*}p/{*}m"):
        written = parse("".join(map(omml.mathml, formula))).css("math")
        space = next(formula.iterancestors()).tag.removesuffix("p")
        formula.clear()
        formula.tag = f"{space}r"
        etree.SubElement(formula, f"{space}t").text = " ".join(map(linear, written))


def _is_needed(deck: Deck, link: office.Relation) -> bool:
    held = deck.pruned if link.kind == "slide" else deck.archive.members
    return link.kind in _DRAWN_FROM and not link.external and link.target in held


def _content(deck: Deck, link: office.Relation) -> bytes:
    if link.target in deck.pruned:
        return xml.serialised(deck.pruned[link.target])
    data = deck.archive.read(link.target)
    return b"" if link.kind == "image" and not is_closed_picture(data) else data


def _listing(deck: Deck, name: str, links: dict[str, office.Relation]) -> bytes:
    root = deck.archive.xml(office.listing(name))
    for entry in list(root):
        if entry.get("Id", "") not in links or entry.get("TargetMode") == "External":
            xml.remove(entry)
    return xml.serialised(root)
