"""Jupyter notebooks: their prose and code, without outputs or solutions."""

from typing import Any

import msgspec

from phrasemine_app.blocks import Block
from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import Document, Limits, ReadError
from phrasemine_app.formats.markup.documents import blocks_from_tree
from phrasemine_app.formats.markup.writer import BlockWriter
from phrasemine_app.formats.readers import front_matter, markdown
from phrasemine_app.formats.readers.hiding.cells import CellFilter, slide_type


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    metadata: dict[str, Any] = {}


class _Notebook(msgspec.Struct):
    cells: list[_Cell]
    metadata: dict[str, Any] = {}


def read(data: bytes, limits: Limits) -> Document:
    notebook, front = _load(data)
    sources = ["".join(cell.source) for cell in notebook.cells]
    cells = CellFilter(sources)
    withheld = set(front.withheld)
    writer = BlockWriter()
    for cell, source in zip(notebook.cells, sources, strict=True):
        shown = cells.shown(cell.cell_type, source, cell.metadata)
        start = len(writer.blocks)
        if cell.cell_type == "markdown":
            root, hidden = markdown.parse_body(shown)
            writer.blocks += blocks_from_tree(root)
            withheld |= hidden
        elif cell.cell_type == "code":
            writer.add(shown, "code")
        if slide_type(cell.metadata) == "notes" and (notes := writer.blocks[start:]):
            writer.blocks[start:] = [Block(note.text, "note", note.emphasis) for note in notes]
            withheld.add("notes")
    return Document(
        front.title, writer.blocks, "notebook", withheld=frozenset(withheld | cells.withheld)
    )


def is_draft(data: bytes) -> bool:
    """Whether the front matter in its first cell, or its metadata, says it is not published."""
    notebook, front = _load(data)
    return front.is_draft or front_matter.is_draft(notebook.metadata)


def _load(data: bytes) -> tuple[_Notebook, front_matter.FrontMatter]:
    """The notebook, with any front matter taken out of its first cell."""
    try:
        notebook = msgspec.json.decode(decode(data), type=_Notebook)
    except (msgspec.DecodeError, RecursionError):
        raise ReadError(
            "The notebook is damaged or older than version 4. Open it in Jupyter and save it again."
        ) from None
    front = front_matter.FrontMatter()
    if notebook.cells and (first := notebook.cells[0]).cell_type != "code":
        front, first.source = front_matter.split("".join(first.source))
    return notebook, front
