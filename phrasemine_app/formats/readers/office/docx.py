"""Word documents, with their pictures, tables, formulas and footnotes. What is hidden stays out."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.document import Document, Limits
from phrasemine_app.formats.markup.documents import document_from_html
from phrasemine_app.formats.readers.hiding.word import remove_hidden, switch, value
from phrasemine_app.formats.readers.office import flow, fonts, omml, word_drawings
from phrasemine_app.formats.readers.office.flow import Cell, Paragraph, Piece, Run, Table
from phrasemine_app.formats.readers.office.numbering import numeral
from phrasemine_app.formats.readers.office.pictures import Gallery
from phrasemine_app.formats.readers.office.word_styles import Numbering, Style, Styles, number_style

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LINK = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\"]+))?(?:.*?\\l\s+"([^"]*)")?')
_REFERENCE = re.compile(r"\s*REF\s+(\w+).*\\h")
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{2,3})\s+\\f\s+"([^"]*)"')


def read(data: bytes, limits: Limits) -> Document:
    archive = office.open_container(data, limits)
    name, root = office.main_part(archive, "document", "a Word document")
    main = office.Part(archive, name, root, office.relations(archive, name))
    styles = [part.root for part in main.related("styles")]
    notes = main.related("footnotes", "endnotes")
    # Headers and footers are not read, but the file still holds what they hide.
    parts = [main, *notes, *main.related("header", "footer")]
    withheld = remove_hidden([part.root for part in parts], styles)
    if any(len(comments.root) for comments in main.related("comments")):
        withheld.add("comments")
    reader = _Reader(main, Styles(styles), notes)
    title, html = flow.document(reader.pieces(root, main))
    assets, notices = reader.gallery.assets, reader.gallery.notices
    return document_from_html(
        html, kind="document", title=title, assets=assets, notices=notices, withheld=withheld
    )


@dataclass(kw_only=True)
class _Line(flow.Draft):
    part: office.Part
    style: Style
    fields: list[str] = field(default_factory=list)
    """The instructions of the fields that are open."""


class _Reader:
    def __init__(self, main: office.Part, styles: Styles, notes: list[office.Part]) -> None:
        self.gallery = Gallery(main.archive)
        self._styles = styles
        self._numbering = Numbering([part.root for part in main.related("numbering")])
        self._notes = {
            (xml.local(note), xml.attribute(note, "id")): (note, part)
            for part in notes
            for note in part.root
        }
        self._counts: Counter[str] = Counter()
        self._note_styles = {
            kind: number_style(xml.attribute(main.root.find(path), "val") or usual)
            for kind, usual in (("footnote", "decimal"), ("endnote", "lowerRoman"))
            for path in [f"{{*}}body/{{*}}sectPr/{{*}}{kind}Pr/{{*}}numFmt"]
        }

    def pieces(self, parent: xml.Element, part: office.Part) -> list[Piece]:
        found: list[Piece] = []
        for element in parent:
            match tag := xml.local(element):
                case "p":
                    found += self._paragraph(element, part)
                case "tbl":
                    found.append(self._table(element, part))
                case "bookmarkStart":
                    found.append(Paragraph([], anchors=_anchors(element)))
                case "oMath" | "oMathPara":
                    found.append(Paragraph([flow.markup(omml.mathml(element))]))
                case "altChunk":  # a whole other file, which Word merges in when it opens this one
                    self.gallery.lose("interactive")
                case _ if not tag.endswith("Pr") and tag != "Fallback":
                    found += self.pieces(element, part)
        return found

    def _paragraph(self, element: xml.Element, part: office.Part) -> list[Piece]:
        properties = element.find("{*}pPr")
        style = self._styles.paragraph(properties)
        if style.is_navigation:
            return []
        line = _Line(Paragraph([], style.kind, style.depth), part=part, style=style)
        self._inline(element, line, "")
        if not (line.paragraph.is_blank and _is_removed(properties)):
            line.paragraph.marker = self._numbering.marker(style)
        return line.pieces

    def _inline(self, parent: xml.Element, line: _Line, href: str) -> None:
        for element in parent:
            match tag := xml.local(element):
                case "r":
                    self._run(element, line, href)
                case "hyperlink":
                    url = line.part.url(office.relation_id(element))
                    self._inline(element, line, _href(url, xml.attribute(element, "anchor")))
                case "fldSimple":
                    line.fields.append(xml.attribute(element, "instr"))
                    self._inline(element, line, href)
                    self._end_field(line)
                case "oMath" | "oMathPara":
                    line.paragraph.runs.append(flow.markup(omml.mathml(element)))
                case "bookmarkStart":
                    line.paragraph.anchors += _anchors(element)
                case _ if not tag.endswith("Pr") and tag != "Fallback":
                    self._inline(element, line, href)

    def _run(self, run: xml.Element, line: _Line, href: str) -> None:
        properties = run[0] if len(run) and xml.local(run[0]) == "rPr" else None
        look, font = self._styles.run(line.style, properties)
        if href := href or next(filter(None, map(_field_href, line.fields)), ""):
            look = look._replace(href=href, underlined=False)
        runs = line.paragraph.runs
        for element in run:
            match tag := xml.local(element):
                case "t":
                    runs.append(Run(fonts.as_unicode(element.text or "", font), look))
                case "sym":
                    runs.append(Run(fonts.word_symbol(element), look))
                case "br" if xml.attribute(element, "type") in ("page", "column"):
                    runs.append(Run(" "))
                case _ if tag in _CHARACTERS:
                    runs.append(Run(_CHARACTERS[tag], look))
                case "fldChar" if (step := xml.attribute(element, "fldCharType")) != "separate":
                    line.fields.append("") if step == "begin" else self._end_field(line)
                case "instrText" if line.fields:
                    line.fields[-1] = (line.fields[-1] + (element.text or ""))[:4000]
                case "footnoteReference" | "endnoteReference":
                    self._note(element, line)
                case "ruby":
                    for base in element.iterfind("{*}rubyBase"):
                        self._inline(base, line, href)
                case "drawing" | "pict" | "object" | "AlternateContent":
                    self._drawing(element, line)

    def _drawing(self, element: xml.Element, line: _Line) -> None:
        for found in word_drawings.contents(element, line.part, self.gallery):
            if isinstance(found, Run):
                line.paragraph.runs.append(found)
            else:
                line.hold(found if isinstance(found, list) else self.pieces(found, line.part))

    def _end_field(self, line: _Line) -> None:
        """Close a field. Most keep their result as text, but these two are drawn each time."""
        instruction = line.fields.pop() if line.fields else ""
        if symbol := _SYMBOL.match(instruction):
            sign = fonts.as_unicode(chr(int(symbol[1])), symbol[2])
            if not line.paragraph.text.endswith(sign):
                line.paragraph.runs.append(Run(sign))
        elif instruction.upper().split()[:1] == ["EQ"]:
            self.gallery.lose("formula")

    def _note(self, reference: xml.Element, line: _Line) -> None:
        kind = xml.local(reference).removesuffix("Reference")
        if not (held := self._notes.pop((kind, xml.attribute(reference, "id")), None)):
            return
        key, mark = f"{kind[0]}{xml.number(reference, 'id')}", ""
        if xml.attribute(reference, "customMarkFollows") not in office.ON:
            self._counts[kind] += 1
            mark = numeral(self._counts[kind], self._note_styles[kind])
        line.add_note(mark, key, self.pieces(*held))

    def _table(self, element: xml.Element, part: office.Part) -> Table:
        rows: list[list[Cell]] = []
        above: dict[int, Cell] = {}
        for row in _children(element, "tr"):
            column = min(xml.number(row.find("{*}trPr/{*}gridBefore"), "val"), 63)
            cells, level = [Cell([], column)] if column > 0 else [], {}
            is_header = bool(switch(row.find("{*}trPr"), "tblHeader"))
            for source in _children(row, "tc"):
                properties = source.find("{*}tcPr")
                span = max(xml.number(source.find("{*}tcPr/{*}gridSpan"), "val"), 1)
                cell = Cell(self.pieces(source, part), span, 1, is_header)
                if _continues(properties, "vMerge") and column in above:
                    level[column] = above[column]
                    above[column].rows += 1
                    above[column].pieces += cell.pieces
                elif _continues(properties, "hMerge") and cells:
                    cells[-1].columns += span
                    cells[-1].pieces += cell.pieces
                else:
                    cells.append(level.setdefault(column, cell))
                column += span
            if level:  # a deleted row has been emptied
                rows.append(cells)
                above = level
        return Table(rows)


def _anchors(bookmark: xml.Element) -> list[str]:
    name = xml.attribute(bookmark, "name")
    return [] if name.startswith(("_GoBack", "_Hlk", "OLE_LINK")) else [name]  # Word's own records


def _children(parent: xml.Element, tag: str) -> Iterator[xml.Element]:
    """Yield the rows of a table or the cells of a row, which a content control may wrap."""
    for element in parent:
        if xml.local(element) == tag:
            yield element
        elif not xml.local(element).endswith("Pr"):
            yield from _children(element, tag)


def _continues(properties: xml.Element | None, merge: str) -> bool:
    return switch(properties, merge) is not None and value(properties, merge) != "restart"


def _is_removed(properties: xml.Element | None) -> bool:
    """Whether a paragraph's own mark is hidden or deleted, so that it takes no number."""
    mark = None if properties is None else properties.find("{*}rPr")
    return any(switch(mark, tag) for tag in ("vanish", "del", "moveFrom"))


def _field_href(instruction: str) -> str:
    if link := _LINK.match(instruction):
        return _href(link[1] or link[2] or "", link[3] or "")
    return _href("", reference[1]) if (reference := _REFERENCE.match(instruction)) else ""


def _href(url: str, anchor: str) -> str:
    return f"{url}#{anchor}" if anchor else url
