"""PowerPoint decks, with their tables, groups, diagrams and notes. What is hidden stays out."""

from collections.abc import Iterator

from phrasemine_app.blocks import BlockKind
from phrasemine_app.formats import office, xml
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import Document, Limits, Withheld
from phrasemine_app.formats.markup.writer import BlockWriter
from phrasemine_app.formats.readers.hiding.slides import remove_hidden

_BOILERPLATE = {"sldNum", "ftr", "hdr", "dt", "sldImg"}
_ON = ("1", "true")
_MONOSPACED = ("courier", "consolas", "mono", "menlo", "monaco")


def read(data: bytes, limits: Limits) -> Document:
    archive = office.open_container(data, limits)
    name, root = office.main_part(archive, "presentation", "a PowerPoint presentation")
    links = office.relations(archive, name)
    writer = BlockWriter()
    withheld: set[Withheld] = set()
    for number, entry in enumerate(root.iterfind("{*}sldIdLst/{*}sldId"), 1):
        writer.place = f"slide={number}"
        for key, value in entry.items():
            if str(key).endswith("}id") and (link := links.pop(str(value), None)):
                withheld |= _read_slide(archive, link.target, root.find("{*}sldSz"), writer)
    blocks = writer.blocks
    if any(block.kind == "note" for block in blocks):
        withheld.add("notes")
    titled = blocks and blocks[0].kind == "heading" and blocks[0].place == "slide=1"
    title = blocks[0].text if titled else ""
    return Document(title, blocks, "slides", withheld=frozenset(withheld))


def _read_slide(
    archive: Archive, name: str, size: xml.Element | None, writer: BlockWriter
) -> set[Withheld]:
    """Write a slide and its notes, and say what else it holds."""
    slide = archive.xml(name)
    if slide.get("show") in ("0", "false"):
        return {"hidden"}
    links = office.relations(archive, name)
    diagrams = _diagrams(slide)
    withheld: set[Withheld] = {"hidden"} if remove_hidden(slide, size) else set()
    for hidden in diagrams - _diagrams(slide):
        links.pop(hidden, None)
    if any(len(archive.xml(part)) for part in office.related(links, "comments")):
        withheld.add("comments")
    shapes = list(_shapes(slide))
    title = _title(shapes)
    if title is not None:
        _write(title, writer)
        writer.end("heading", 1)
    for shape in shapes:
        if shape is not title:
            _read_shape(shape, writer, "paragraph" if _role(shape) is None else "item")
    for diagram in office.related(links, "diagramData"):
        _read_shape(archive.xml(diagram), writer, "item")
    for notes in office.related(links, "notesSlide"):
        for shape in _shapes(archive.xml(notes)):
            _read_shape(shape, writer, "note")
    return withheld


def _diagrams(slide: xml.Element) -> set[str]:
    """The ids of the relations to its diagrams' text."""
    return {xml.attribute(ids, "dm") for ids in slide.iter("{*}relIds")}


def _shapes(parent: xml.Element) -> Iterator[xml.Element]:
    for element in parent:
        tag = xml.local(element)
        if tag in ("sp", "graphicFrame"):
            if _role(element) not in _BOILERPLATE:
                yield element
        elif tag in ("cSld", "spTree", "grpSp", "AlternateContent", "Choice"):
            yield from _shapes(element)


def _role(shape: xml.Element) -> str | None:
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return None if placeholder is None else placeholder.get("type", "body")


def _title(shapes: list[xml.Element]) -> xml.Element | None:
    """The title placeholder, or else the one short text that is set larger than all the rest."""
    sized = []
    for shape in shapes:
        text = "".join(run.text or "" for run in shape.iter("{*}t")).strip()
        if text and _role(shape) in ("title", "ctrTitle"):
            return shape
        sizes = [run.get("sz", "") for run in shape.iter("{*}rPr")]
        if text:
            size = max((int(size[:6]) for size in sizes if size.isdecimal()), default=1800)
            sized.append((size, len(text), shape))
    sized.sort(key=lambda entry: -entry[0])
    if len(sized) > 1 and sized[0][0] > sized[1][0] and 3 < sized[0][1] < 80:
        return sized[0][2]
    return None


def _read_shape(shape: xml.Element, writer: BlockWriter, kind: BlockKind) -> None:
    rows = list(shape.iter("{*}tr"))
    for row in rows:
        _write(row, writer)
        writer.end("note" if kind == "note" else "item")
    for paragraph in () if rows else shape.iter("{*}p"):
        _write(paragraph, writer)
        writer.end("code" if kind != "note" and _is_code(paragraph) else kind)


def _is_code(paragraph: xml.Element) -> bool:
    fonts = (run.find("{*}rPr/{*}latin") for run in paragraph.iter("{*}r"))
    names = (xml.attribute(font, "typeface").lower() for font in fonts)
    return all(any(word in name for word in _MONOSPACED) for name in names)


def _write(parent: xml.Element, writer: BlockWriter) -> None:
    for element in parent.iter("{*}p", "{*}r", "{*}br"):
        if xml.local(element) == "r":
            style = element.find("{*}rPr")
            emphasised = style is not None and (style.get("b") in _ON or style.get("i") in _ON)
            writer.write(element.findtext("{*}t") or "", emphasised)
        else:
            writer.write("\n")
