"""Plain text: paragraphs, bulleted items, and underlined or numbered headings."""

import re

from phrasemine_app.blocks import Block
from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import Document, Limits
from phrasemine_app.formats.headings import LABEL, could_be_heading
from phrasemine_app.formats.readers.hiding.regions import without_solutions
from phrasemine_app.formats.readers.hyphens import BREAK, Hyphens
from phrasemine_app.formats.readers.writer import BlockWriter

_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s+")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_LINE_END_HYPHEN = re.compile(r"-(?<=[^\W\d]-)[ \t]*\n[ \t]*(?=[^\W\d])")
_WIDEST_WRAP = 132
"""A line longer than this was not wrapped by an editor, so it ends its paragraph."""


def read(data: bytes, limits: Limits) -> Document:
    return read_document(mended(decode(data)))


def mended(text: str) -> str:
    """A file's text with the words joined that were broken over a line."""
    text, breaks = _LINE_END_HYPHEN.subn(BREAK, text)
    return Hyphens(text).mend(text) if breaks else text


def read_document(text: str) -> Document:
    shown, withheld = without_solutions(text)
    return Document("", _blocks(shown), "page", withheld=frozenset(withheld))


def _blocks(text: str) -> list[Block]:
    writer = BlockWriter()
    lines: list[str] = []
    item = False

    def end() -> None:
        joined = " ".join(lines)
        if len(lines) == 1 and LABEL.match(joined) and could_be_heading(joined):
            writer.add(joined, "heading", 1)
        elif lines:
            writer.add(joined, "item" if item else "paragraph")
        lines.clear()

    for line in map(str.strip, text.splitlines()):
        if not line:
            end()
            item = False
        elif line[0] in "=-" and _UNDERLINE.fullmatch(line):
            if len(lines) == 1 and not item:
                writer.add(lines.pop(), "heading", 1 if line[0] == "=" else 2)
            end()
        elif not line[0].isalpha() and (bullet := _BULLET.match(line)):
            end()
            item = True
            lines.append(line[bullet.end() :])
        else:
            lines.append(line)
            if len(line) > _WIDEST_WRAP and line[-1] in ".!?。":
                end()
    end()
    return writer.blocks
