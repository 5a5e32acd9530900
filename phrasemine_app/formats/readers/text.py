"""Plain text: paragraphs, bulleted items, and underlined or numbered headings."""

import re
from html import escape
from textwrap import dedent

from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import Document, Limits
from phrasemine_app.formats.headings import LABEL, could_be_heading
from phrasemine_app.formats.markup.documents import document_from_tree
from phrasemine_app.formats.markup.parsing import body_of
from phrasemine_app.formats.readers import html
from phrasemine_app.formats.readers.hiding.regions import without_solutions
from phrasemine_app.formats.readers.hyphens import BREAK, Hyphens

_BULLET = re.compile(r"(?:[-*•]|([0-9]{1,2})[.)])\s+")
_GAP = re.compile(r"^ +| {3,}", re.MULTILINE)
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


def parse_text(text: str) -> html.Shown:
    shown, withheld = without_solutions(text)
    return body_of(LexborHTMLParser(_html(shown))), frozenset(withheld)


def read_document(text: str) -> Document:
    root, withheld = parse_text(text)
    return document_from_tree(root, kind="page", withheld=withheld)


def _html(text: str) -> str:
    pieces: list[str] = []
    lines: list[str] = []
    bullet: re.Match[str] | None = None

    def end() -> None:
        if lines and bullet:
            tag, value = ("ol", f' value="{int(bullet[1])}"') if bullet[1] else ("ul", "")
            if pieces and pieces[-1] == f"</{tag}>":
                pieces.pop()
            else:
                pieces.append(f"<{tag}>")
            pieces.extend((f"<li{value}>{escape(' '.join(lines))}</li>", f"</{tag}>"))
        elif lines:
            pieces.append(_paragraph(lines))
        lines.clear()

    for whole in text.splitlines():
        if not (line := whole.strip()):
            end()
            bullet = None
        elif line[0] in "=-" and _UNDERLINE.fullmatch(line):
            if len(lines) == 1 and not bullet:
                tag = "h1" if line[0] == "=" else "h2"
                pieces.append(f"<{tag}>{escape(lines.pop().strip())}</{tag}>")
            end()
        elif not line[0].isalpha() and (found := _BULLET.match(line)):
            end()
            bullet = found
            lines.append(line[found.end() :])
        else:
            lines.append(line if bullet else whole.rstrip())
            if len(line) > _WIDEST_WRAP and line[-1] in ".!?。":
                end()
    end()
    return "".join(pieces)


def _paragraph(lines: list[str]) -> str:
    """Return a heading, or a paragraph that keeps its lines and their indentation."""
    if len(lines) == 1:
        line = lines[0].strip()
        tag = "h1" if LABEL.match(line) and could_be_heading(line) else "p"
        return f"<{tag}>{escape(line)}</{tag}>"
    text = "\n".join(lines)
    if "\t" in text or "  " in text:
        text = dedent(text.expandtabs(4))
        text = _GAP.sub(lambda gap: "\xa0" * len(gap[0]), text)
    return f"<p>{escape(text)}</p>".replace("\n", "<br>")
