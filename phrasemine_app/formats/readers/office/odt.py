"""OpenDocument texts, with their tables, frames and footnotes. What is hidden stays out."""

import re

from phrasemine_app.blocks import BlockKind
from phrasemine_app.formats import office, xml
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import Document, Limits, ReadError
from phrasemine_app.formats.headings import with_bold_headings
from phrasemine_app.formats.markup.writer import BlockWriter
from phrasemine_app.formats.readers.hiding.odt import remove_hidden

MANIFEST = "META-INF/manifest.xml"
_UNREAD = {
    *("tracked-changes", "table-of-content", "alphabetical-index", "note-citation"),
    *("illustration-index", "table-index", "binary-data", "title", "desc", "ruby-text"),
}
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}


def read(data: bytes, limits: Limits) -> Document:
    archive = office.open_container(data, limits)
    refuse_encrypted(archive)
    content = archive.xml("content.xml")
    body = content.find("{*}body/{*}text")
    if body is None:
        raise ReadError("The file is not an OpenDocument text. Check its extension.")
    styles = [archive.xml("styles.xml"), content] if "styles.xml" in archive.members else [content]
    withheld = frozenset(remove_hidden(body, styles))
    reader = _Reader()
    for part in styles:
        reader.learn_styles(part)
    reader.read(body, "paragraph")
    blocks = with_bold_headings(reader.writer.blocks)
    return Document(reader.title, blocks, withheld=withheld)


def refuse_encrypted(archive: Archive) -> None:
    if MANIFEST in archive.members and b"encryption-data" in archive.read(MANIFEST):
        raise ReadError("The file is protected by a password. Save it again without one.")


class _Reader:
    def __init__(self) -> None:
        self.writer = BlockWriter()
        self.title = ""
        self._parents: dict[str, str] = {}
        self._emphasising: dict[str, bool] = {}
        self._asides: list[xml.Element] = []

    def learn_styles(self, root: xml.Element) -> None:
        for style in root.iter("{*}style"):
            name, parent = xml.attribute(style, "name"), xml.attribute(style, "parent-style-name")
            self._parents[name] = parent
            font = style.find("{*}text-properties")
            look = {xml.attribute(font, "font-weight"), xml.attribute(font, "font-style")} - {""}
            if look:
                self._emphasising[name] = bool(look & {"bold", "italic", "600", "700", "800"})
            elif parent in self._emphasising:
                self._emphasising[name] = self._emphasising[parent]

    def read(self, parent: xml.Element, kind: BlockKind) -> None:
        for element in parent:
            tag = xml.local(element)
            if tag in ("p", "h"):
                self._paragraph(element, kind)
            elif tag == "table-row" and all(len(cell) <= 1 for cell in element):
                self._write(element, False)
                self.writer.end("item")
            elif tag not in _UNREAD:
                self.read(element, "item" if tag == "list" else kind)
            # Frames and notes follow the paragraph that holds them, so as not to break it.
            asides, self._asides = self._asides, []
            for aside in asides:
                self.read(aside, "paragraph")

    def _paragraph(self, element: xml.Element, kind: BlockKind) -> None:
        style = xml.attribute(element, "style-name")
        styles = (style, self._parents.get(style))
        before = len(self.writer.blocks)
        self._write(element, False)
        if xml.local(element) == "h":
            level = xml.attribute(element, "outline-level")
            self.writer.end("heading", int(level) if re.fullmatch("[1-9]", level) else 1)
        else:
            self.writer.end("code" if "Preformatted_20_Text" in styles else kind)
        if "Title" in styles and not self.title and before < len(self.writer.blocks) < 5:
            self.title = self.writer.blocks.pop().text

    def _write(self, parent: xml.Element, emphasised: bool) -> None:
        emphasised = self._emphasising.get(xml.attribute(parent, "style-name"), emphasised)
        if parent.text:
            self.writer.write(parent.text, emphasised)
        for element in parent:
            tag = xml.local(element)
            if tag in _SPACES:
                self.writer.write(_SPACES[tag], emphasised)
            elif tag in ("note", "frame", "custom-shape"):
                self._asides.append(element)
            elif tag not in _UNREAD:
                self._write(element, emphasised)
                if tag in ("p", "h"):
                    self.writer.write(" ")
            if element.tail:
                self.writer.write(element.tail, emphasised)
