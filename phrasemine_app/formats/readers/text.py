"""Plain text: paragraphs, bulleted items, and underlined or numbered headings."""

import re
from html import escape
from itertools import groupby
from textwrap import dedent

from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.blocks import Block, BlockKind
from phrasemine_app.formats.characters import decode, tidy
from phrasemine_app.formats.document import Document, Limits, Withheld
from phrasemine_app.formats.headings import LABEL, could_be_heading
from phrasemine_app.formats.markup.documents import blocks_from_tree, document_from_tree
from phrasemine_app.formats.markup.parsing import body_of
from phrasemine_app.formats.markup.typesetting import MAY_HOLD_TEX, typeset
from phrasemine_app.formats.readers import html
from phrasemine_app.formats.readers.hiding.regions import without_solutions
from phrasemine_app.formats.readers.hyphens import BREAK, Hyphens

_BULLET = re.compile(r"(?:[-*•]|([0-9]{1,2})[.)])\s+")
_GAP = re.compile(r"^ +| {3,}", re.MULTILINE)
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_LINE_END_HYPHEN = re.compile(r"-(?<=[^\W\d]-)[ \t]*\n[ \t]*(?=[^\W\d])")
_WIDEST_WRAP = 132
"""A line longer than this was not wrapped by an editor, so it ends its paragraph."""

_Paragraph = tuple[BlockKind, int, str, list[str]]
"""Its kind, its depth if it is a heading, its number if it is a numbered item, and its lines."""


def read(data: bytes, limits: Limits) -> Document:
    return read_document(mended(decode(data)))


def mended(text: str) -> str:
    """A file's text with the words joined that were broken over a line."""
    text, breaks = _LINE_END_HYPHEN.subn(BREAK, text)
    return Hyphens(text).mend(text) if breaks else text


def parse_text(text: str) -> html.Shown:
    shown, withheld = without_solutions(text)
    root = body_of(LexborHTMLParser(markup := _html(shown)))
    typeset(root, markup, strictly=True)
    return root, frozenset(withheld)


def read_document(text: str) -> Document:
    root, withheld = parse_text(text)
    return document_from_tree(root, kind="page", withheld=withheld)


def read_blocks(text: str) -> tuple[list[Block], frozenset[Withheld]]:
    """Return the blocks that its HTML would give, in a third of the time, and what was left out."""
    if MAY_HOLD_TEX.search(text):
        root, hidden = parse_text(text)
        return blocks_from_tree(root), hidden
    shown, withheld = without_solutions(text)
    blocks = []
    for kind, depth, number, lines in _paragraphs(shown):
        if words := tidy(" ".join(lines)):
            blocks.append(Block(f"{int(number)}. {words}" if number else words, kind, depth=depth))
    return blocks, frozenset(withheld)


def _paragraphs(text: str) -> list[_Paragraph]:
    found: list[_Paragraph] = []
    lines: list[str] = []
    bullet: re.Match[str] | None = None

    def end() -> None:
        if lines and bullet:
            found.append(("item", 0, bullet[1] or "", lines.copy()))
        elif len(lines) == 1 and LABEL.match(only := lines[0].strip()) and could_be_heading(only):
            found.append(("heading", 1, "", [only]))
        elif lines:
            found.append(("paragraph", 0, "", lines.copy()))
        lines.clear()

    for whole in text.splitlines():
        if not (line := whole.strip()):
            end()
            bullet = None
        elif line[0] in "=-" and _UNDERLINE.fullmatch(line):
            if len(lines) == 1 and not bullet:
                found.append(("heading", 1 if line[0] == "=" else 2, "", [lines.pop()]))
            end()
        elif not line[0].isalpha() and (opening := _BULLET.match(line)):
            end()
            bullet = opening
            lines.append(line[opening.end() :])
        else:
            lines.append(line if bullet else whole.rstrip())
            if len(line) > _WIDEST_WRAP and line[-1] in ".!?。":
                end()
    end()
    return found


def _html(text: str) -> str:
    pieces = []
    for (kind, numbered), run in groupby(_paragraphs(text), lambda each: (each[0], bool(each[2]))):
        elements = "".join(_element(*each) for each in run)
        tag = "ol" if numbered else "ul"
        pieces.append(f"<{tag}>{elements}</{tag}>" if kind == "item" else elements)
    return "".join(pieces)


def _element(kind: BlockKind, depth: int, number: str, lines: list[str]) -> str:
    """Return a heading, an item, or a paragraph that keeps its lines and their indentation."""
    if kind != "paragraph" or len(lines) == 1:
        tag = {"heading": f"h{depth}", "item": "li"}.get(kind, "p")
        value = f' value="{int(number)}"' if number else ""
        return f"<{tag}{value}>{escape(' '.join(lines).strip())}</{tag}>"
    text = "\n".join(lines)
    if "\t" in text or "  " in text:
        text = dedent(text.expandtabs(4))
        text = _GAP.sub(lambda gap: "\xa0" * len(gap[0]), text)
    return f"<p>{escape(text)}</p>".replace("\n", "<br>")
