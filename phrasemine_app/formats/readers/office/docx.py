"""Word documents, with their tables, text boxes and footnotes. What is hidden stays out."""

import re
from typing import NamedTuple

from phrasemine_app.blocks import BlockKind
from phrasemine_app.formats import office, xml
from phrasemine_app.formats.document import Document, Limits
from phrasemine_app.formats.headings import with_bold_headings
from phrasemine_app.formats.markup.writer import BlockWriter
from phrasemine_app.formats.readers.hiding.word import remove_hidden, switch, value

# `Fallback` repeats the drawing beside it for older programs.
_UNREAD = {"Fallback", "pPr", "rPr", "sectPr", "sdtPr", "tblPr", "tcPr", "rt"}
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CODE = re.compile(r"source ?code|\bcode\b|preformatted|verbatim")
_NAVIGATION = re.compile(r"toc |table of figures|index \d")


class _Style(NamedTuple):
    name: str = ""
    kind: BlockKind = "paragraph"
    depth: int = 0
    emphasised: bool = False


def read(data: bytes, limits: Limits) -> Document:
    archive = office.open_container(data, limits)
    name, root = office.main_part(archive, "document", "a Word document")
    links = office.relations(archive, name)

    def parts(*kinds: str) -> list[xml.Element]:
        return [archive.xml(part) for kind in kinds for part in office.related(links, kind)]

    styles, notes = parts("styles"), parts("footnotes", "endnotes")
    # Headers and footers are not read, but the file still holds what they hide.
    withheld = remove_hidden([root, *notes, *parts("header", "footer")], styles)
    if any(len(comments) for comments in parts("comments")):
        withheld.add("comments")
    reader = _Reader()
    for part in styles:
        reader.learn_styles(part)
    reader.notes = {(xml.local(n), xml.attribute(n, "id")): n for part in notes for n in part}
    reader.read(root)
    blocks = with_bold_headings(reader.writer.blocks)
    return Document(reader.title, blocks, withheld=frozenset(withheld))


class _Reader:
    def __init__(self) -> None:
        self.writer = BlockWriter()
        self.title = ""
        self.styles: dict[str, _Style] = {}
        self.notes: dict[tuple[str, str], xml.Element] = {}
        self._asides: list[xml.Element] = []

    def learn_styles(self, root: xml.Element) -> None:
        # By name, because Word translates the ids of its built-in styles but not their names.
        for element in root.iterchildren("{*}style"):
            name = value(element, "name").lower()
            style = self.styles.get(value(element, "basedOn"), _Style())._replace(name=name)
            style = _shaped(style, element.find("{*}pPr"))
            if level := re.fullmatch(r"heading (\d)", name):
                style = style._replace(kind="heading", depth=int(level[1]))
            elif _CODE.search(name):
                style = style._replace(kind="code")
            emphasised = _emphasised(element.find("{*}rPr"), style.emphasised)
            self.styles[xml.attribute(element, "styleId")] = style._replace(emphasised=emphasised)

    def read(self, parent: xml.Element) -> None:
        for element in parent:
            tag = xml.local(element)
            if tag == "p":
                self._paragraph(element)
            elif tag == "tr" and _is_data(element):
                self._write(element, False)
                self.writer.end("item")
            elif tag not in _UNREAD:
                self.read(element)
            # Text boxes and notes follow the paragraph that holds them, so as not to break it.
            asides, self._asides = self._asides, []
            for aside in asides:
                self.read(aside)

    def _paragraph(self, element: xml.Element) -> None:
        properties = element.find("{*}pPr")
        style = _shaped(self.styles.get(value(properties, "pStyle"), _Style()), properties)
        if _NAVIGATION.match(style.name):
            return
        before = len(self.writer.blocks)
        self._write(element, style.emphasised)
        self.writer.end(style.kind, style.depth)
        if style.name == "title" and not self.title and before < len(self.writer.blocks) < 5:
            self.title = self.writer.blocks.pop().text

    def _write(self, parent: xml.Element, emphasised: bool) -> None:
        for element in parent:
            tag = xml.local(element)
            if tag == "t":
                self.writer.write(element.text or "", emphasised)
            elif tag == "rPr":  # comes first in its run, and holds for the rest of it
                style = self.styles.get(value(element, "rStyle"), _Style())
                emphasised = _emphasised(element, emphasised or style.emphasised)
            elif tag in _CHARACTERS:
                self.writer.write(_CHARACTERS[tag], emphasised)
            elif tag == "txbxContent":
                self._asides.append(element)
            elif tag in ("footnoteReference", "endnoteReference"):
                key = (tag.removesuffix("Reference"), xml.attribute(element, "id"))
                if key in self.notes:
                    self._asides.append(self.notes.pop(key))
            elif tag not in _UNREAD:
                self._write(element, emphasised)
                if tag == "p":
                    self.writer.write(" ")


def _is_data(row: xml.Element) -> bool:
    """Whether a table's row is one item, and not a frame that lays paragraphs out."""
    return sum(1 for _ in row.iter("{*}p")) <= sum(1 for _ in row.iter("{*}tc")) > 1


def _shaped(style: _Style, properties: xml.Element | None) -> _Style:
    if properties is None:
        return style
    if re.fullmatch("[0-8]", level := value(properties, "outlineLvl")):
        return style._replace(kind="heading", depth=int(level) + 1)
    if level == "9":
        return style._replace(kind="paragraph", depth=0)
    if style.kind == "paragraph" and properties.find("{*}numPr") is not None:
        return style._replace(kind="item")
    return style


def _emphasised(properties: xml.Element | None, inherited: bool) -> bool:
    bold, italic = switch(properties, "b"), switch(properties, "i")
    return inherited if bold is None and italic is None else bool(bold or italic)
