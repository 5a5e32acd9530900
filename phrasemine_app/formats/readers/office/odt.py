"""OpenDocument texts, with their pictures, tables, formulas and notes. What is hidden stays out."""

import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import Document, Limits, ReadError
from phrasemine_app.formats.markup.documents import document_from_html
from phrasemine_app.formats.readers.hiding.odt import remove_hidden
from phrasemine_app.formats.readers.office import flow, fonts
from phrasemine_app.formats.readers.office.flow import (
    Cell,
    Draft,
    Look,
    Paragraph,
    Piece,
    Run,
    Table,
)
from phrasemine_app.formats.readers.office.numbering import DEEPEST, Count, Level
from phrasemine_app.formats.readers.office.odt_styles import OUTLINE, Styles
from phrasemine_app.formats.readers.office.pictures import Gallery, View, image, pixels

MANIFEST = "META-INF/manifest.xml"
_UNREAD = {
    *("tracked-changes", "table-of-content", "alphabetical-index", "illustration-index", "forms"),
    *("table-index", "binary-data", "title", "desc", "ruby-text", "number", "script"),
    "note-citation",
}
_BOXES = {"frame", "rect", "g"}
_SHAPES = {
    *("custom-shape", "line", "connector", "ellipse", "circle", "path", "polygon", "polyline"),
    *("regular-polygon", "caption", "measure"),
}
_SPACE = re.compile(r"[ \t\r\n]+")
_MOST_REPEATS = 100
_FORMULA_TAG = re.compile(r"m[a-z]+|none|semantics")


def read(data: bytes, limits: Limits) -> Document:
    archive = office.open_container(data, limits)
    refuse_encrypted(archive)
    content = archive.xml("content.xml")
    body = content.find("{*}body/{*}text")
    if body is None:
        raise ReadError("The file is not an OpenDocument text. Check its extension.")
    styles = [archive.xml("styles.xml"), content] if "styles.xml" in archive.members else [content]
    withheld = remove_hidden(body, styles)
    reader = _Reader(archive, Styles(styles))
    title, html = flow.document(reader.pieces(body))
    assets, notices = reader.gallery.assets, reader.gallery.notices
    return document_from_html(
        html, kind="document", title=title, assets=assets, notices=notices, withheld=withheld
    )


def refuse_encrypted(archive: Archive) -> None:
    if MANIFEST in archive.members and b"encryption-data" in archive.read(MANIFEST):
        raise ReadError("The file is protected by a password. Save it again without one.")


class _List(NamedTuple):
    counted: Count
    levels: dict[int, Level]
    level: int


class _Reader:
    def __init__(self, archive: Archive, styles: Styles) -> None:
        self.gallery = Gallery(archive)
        self._archive = archive
        self._styles = styles
        self._outline = Count()
        self._counts: dict[tuple[str, str], Count] = {}
        """The lists that a later one may continue, by their ids and by their styles."""
        self._notes = 0

    def pieces(self, parent: xml.Element, outer: _List | None = None) -> list[Piece]:
        found: list[Piece] = []
        for element in parent:
            match tag := xml.local(element):
                case "p" | "h":
                    found += self._paragraph(element, outer).pieces
                case "list":
                    found += self._list(element, outer)
                case "table":
                    found.append(Table(list(self._rows(element, False))))
                case _ if tag in _BOXES or tag in _SHAPES:  # anchored to a page
                    self._drawing(element, draft := Draft(Paragraph([])), "")
                    found += draft.pieces
                case _ if tag not in _UNREAD:
                    found += self.pieces(element)
        return found

    def _paragraph(self, element: xml.Element, outer: _List | None) -> Draft:
        style = self._styles.of(element, "paragraph")
        draft = Draft(paragraph := Paragraph([], style.kind, inside=outer and outer.level))
        if xml.local(element) == "h":
            paragraph.kind, paragraph.inside = "heading", None
            paragraph.depth = min(max(xml.number(element, "outline-level"), 1), DEEPEST + 1)
        # What a heading's or a quotation's style sets, its element shows.
        is_plain = paragraph.kind == "paragraph"
        if not style.is_navigation:
            self._inline(element, draft, *(style.over(Look(), "") if is_plain else (Look(), "")))
        levels = self._styles.lists.get(style.properties.get("list-style-name", OUTLINE), {})
        is_counted = not (
            outer or paragraph.is_blank or xml.attribute(element, "is-list-header") == "true"
        )
        if paragraph.kind == "heading" and is_counted:
            if xml.attribute(element, "restart-numbering") == "true":
                self._outline.resume(paragraph.depth - 1, xml.number(element, "start-value") or 1)
            paragraph.marker = self._outline.advance(levels, paragraph.depth - 1, spelled=True)
        return draft

    def _inline(self, parent: xml.Element, draft: Draft, look: Look, font: str) -> None:
        runs = draft.paragraph.runs

        def write(text: str | None) -> None:
            if text:
                runs.append(Run(fonts.as_unicode(_SPACE.sub(" ", text), font), look))

        write(parent.text)
        for element in parent:
            match tag := xml.local(element):
                case "s":
                    runs.append(Run(" " * min(xml.number(element, "c") or 1, _MOST_REPEATS), look))
                case "tab" | "line-break":
                    runs.append(Run("\t" if tag == "tab" else "\n", look))
                case "span":
                    self._inline(element, draft, *self._styles.of(element, "text").over(look, font))
                case "a":
                    linked = look._replace(
                        href=_url(xml.attribute(element, "href")), underlined=False
                    )
                    self._inline(element, draft, linked, font)
                case "bookmark" | "bookmark-start":
                    draft.paragraph.anchors.append(xml.attribute(element, "name"))
                case "note":
                    self._note(element, draft)
                case _ if tag in _BOXES or tag in _SHAPES:
                    self._drawing(element, draft, look.href)
                case _ if tag not in _UNREAD:
                    self._inline(element, draft, look, font)
            write(element.tail)

    def _note(self, element: xml.Element, draft: Draft) -> None:
        if len(element):  # a hidden one has been emptied
            self._notes += 1
            mark, key = xml.text(element, "note-citation"), str(self._notes)
            draft.add_note(mark, key, self.pieces(element))

    def _list(self, element: xml.Element, outer: _List | None) -> Iterator[Piece]:
        name = xml.attribute(element, "style-name")
        levels = self._styles.lists.get(name, outer.levels if outer else {})
        if outer:
            own = _List(outer.counted, levels, min(outer.level + 1, DEEPEST))
        else:
            key = ("id", xml.attribute(element, "continue-list") or "-")
            if xml.attribute(element, "continue-numbering") == "true" and key not in self._counts:
                key = ("style", name)
            own = _List(self._counts.get(key) or Count(), levels, 0)
            self._counts["style", name] = self._counts["id", xml.attribute(element, "id")] = own[0]
        for item in element:
            if xml.attribute(item, "start-value"):
                own.counted.resume(own.level, xml.number(item, "start-value"))
            first = next(item.iterchildren("{*}p", "{*}h", "{*}list"), None)
            if xml.local(item) == "list-item" and first is not None and xml.local(first) != "list":
                draft = self._paragraph(first, own)
                is_heading = draft.paragraph.kind == "heading"
                draft.paragraph.marker = own.counted.advance(levels, own.level, is_heading)
                item.remove(first)
                yield from draft.pieces
            yield from self.pieces(item, own)

    def _rows(self, parent: xml.Element, is_header: bool) -> Iterator[list[Cell]]:
        for element in parent:
            tag = xml.local(element)
            if tag != "table-row":
                yield from self._rows(element, tag == "table-header-rows")
            elif len(element):  # a hidden one has been emptied
                yield [c for each in element for c in self._cells(each, is_header)]

    def _cells(self, element: xml.Element, is_header: bool) -> list[Cell]:
        if xml.local(element) != "table-cell":  # it is covered by a merged one
            return []
        spans = (xml.number(element, f"number-{axis}-spanned") for axis in ("columns", "rows"))
        cell = Cell(self.pieces(element), next(spans), next(spans), is_header)
        times = min(xml.number(element, "number-columns-repeated"), _MOST_REPEATS)
        return [cell] * (max(times, 1) if element.find(".//{*}table") is None else 1)

    def _drawing(self, element: xml.Element, draft: Draft, href: str) -> None:
        if any(map(_is_drawn, element.iter())):
            self.gallery.lose("drawing")
        self._contents(element, draft, href)

    def _contents(self, element: xml.Element, draft: Draft, href: str) -> None:
        tag = xml.local(element)
        if tag == "g":
            for member in element:
                self._contents(member, draft, href)
        elif tag != "frame" or element.find("{*}text-box") is not None:
            draft.hold(self.pieces(element))
        elif (held := element.find("{*}object")) is not None:
            self._object(held, draft)
        elif element.find("{*}object-ole") is not None or element.find("{*}image") is None:
            is_played = element.find("{*}plugin") is not None
            if len(element):
                self.gallery.lose("media" if is_played else "interactive")
        else:
            draft.paragraph.runs.append(self._picture(element, href))

    def _object(self, element: xml.Element, draft: Draft) -> None:
        """Read an embedded formula, or the data of a chart."""
        name = self._archive.locate(f"{xml.attribute(element, 'href')}/content.xml")
        is_held = "/" in name and name in self._archive.members
        root = self._archive.xml(name) if is_held else next(iter(element), element)
        if xml.local(root) == "math":
            draft.paragraph.runs.append(flow.markup(_mathml(root)))
        elif (chart := root.find("{*}body/{*}chart/{*}chart")) is not None:
            self.gallery.lose("drawing")
            rows = [row for data in chart.iterfind("{*}table") for row in self._rows(data, False)]
            draft.hold([Table(rows, xml.text(chart, "title/p"))])
        else:
            self.gallery.lose("interactive")

    def _picture(self, frame: xml.Element, href: str) -> Run:
        given = self._styles.of(frame, "graphic").properties
        cuts = [pixels(cut) / 96 for cut in re.findall(r"auto|-?[\d.]+\w*", given.get("clip", ""))]
        top, right, bottom, left = cuts if len(cuts) == 4 else (0, 0, 0, 0)
        mirror = given.get("mirror", "").split()
        view = View(
            (left, top, right, bottom), True, False, "horizontal" in mirror, "vertical" in mirror
        )
        # Each further image is the same one in a commoner format, at a size that no crop fits.
        formats = frame.findall("{*}image")[: 1 if any(view.crop) else None]
        sources = (self._source(each, view) for each in formats)
        width, height = (pixels(xml.attribute(frame, name)) for name in ("width", "height"))
        description = xml.text(frame, "desc") or xml.text(frame, "title")
        return image(next(filter(None, sources), ""), description, width, height, href)

    def _source(self, element: xml.Element, view: View) -> str:
        url = xml.attribute(element, "href")
        if url.startswith(("../", "http://", "https://")):
            return "" if any(view.crop) else _url(url)
        return self.gallery.source(self._archive.locate(url), view)


def _is_drawn(element: xml.Element) -> bool:
    """Whether an element is a shape that says something by its form, unlike a text box."""
    form = xml.attribute(element.find("{*}enhanced-geometry"), "type")
    is_box = "rect" in form.lower() or form == "mso-spt202"
    return xml.local(element) in _SHAPES and bool(len(element)) and not is_box


def _url(href: str) -> str:
    """Return a link's URL. A relative one starts from inside the file, as if that were a folder."""
    return "" if href.startswith("#") and "|" in href else href.removeprefix("../")


def _mathml(element: xml.Element) -> str:
    """Write a formula without the prefixes of its names, and without its source text."""
    tag = xml.local(element)
    if not _FORMULA_TAG.fullmatch(tag):
        return ""
    # LibreOffice calls every formula a block, though each stands in its line.
    given = {} if tag == "math" else {str(k).rpartition("}")[2]: str(v) for k, v in element.items()}
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in given.items())
    inner = "".join(map(_mathml, element)) or escape(element.text or "")
    return f"<{tag}{attributes}>{inner}</{tag}>"
