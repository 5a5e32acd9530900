"""Writes paragraphs, lists and tables as HTML, for every reader in this package.

Office formats hold a flat run of paragraphs, each of which says that it is a list's item or a line
of code. Here they are gathered into the nested elements that HTML has for those.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from html import escape
from itertools import groupby
from typing import Literal, NamedTuple, TypeAlias

from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.headings import LABEL, could_be_heading
from phrasemine_app.formats.readers.hiding.regions import ends_region, without_solutions

ParagraphKind = Literal["paragraph", "title", "heading", "code", "listing", "quote"]
"""Paragraphs of code are the lines of one listing. A "listing" is a whole one."""

_MOST_BEFORE_TITLE = 3
_MOSTLY_BOLD = 0.7
"""If a larger share of a document's lines is bold, that does not make them headings."""
_TYPEWRITTEN = 0.9
"""If a larger share of a document is in a monospaced font, that font does not mean code."""


class Look(NamedTuple):
    """How a run of text is set. The fields are in the order that their elements nest."""

    href: str = ""
    script: str = ""
    """`sup` or `sub`."""
    bold: bool = False
    italic: bool = False
    underlined: bool = False
    struck: bool = False
    monospaced: bool = False
    token: str = ""
    """In code, one of the classes that `formats.markup` lists."""


PLAIN = Look()
_TAGS = {"bold": "strong", "italic": "em", "underlined": "u", "struck": "s", "monospaced": "code"}


class Run(NamedTuple):
    text: str
    look: Look = PLAIN
    is_html: bool = False


def markup(html: str, href: str = "") -> Run:
    """Return a run that is already HTML, such as a picture or a formula."""
    return Run(html, Look(href), True)


class Marker(NamedTuple):
    """What stands before a list's item: a bullet, a number or a label."""

    level: int = 0
    style: str = ""
    """The `type` of an `ol`, or "" for a bullet."""
    number: int = 0
    label: str = ""
    """A number that `ol` cannot show, such as "2.1" or "Step 3:"."""


@dataclass
class Paragraph:
    runs: list[Run]
    kind: ParagraphKind = "paragraph"
    depth: int = 0
    marker: Marker | None = None
    inside: int | None = None
    """The level of the list item that it continues, if any."""
    after: list["Piece"] = field(default_factory=list)
    """Its footnotes, and the text boxes that it holds."""
    anchors: list[str] = field(default_factory=list)
    """The names by which links lead to it."""

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs if not run.is_html)

    @property
    def is_blank(self) -> bool:
        return not any(run.text.strip() for run in self.runs)

    @property
    def is_monospaced(self) -> bool:
        written = [run for run in self.runs if run.text.strip()]
        return bool(written) and all(run.look.monospaced for run in written)


@dataclass
class Cell:
    pieces: list["Piece"]
    columns: int = 1
    rows: int = 1
    is_header: bool = False


@dataclass
class Table:
    rows: list[list[Cell]]
    caption: str = ""


Piece: TypeAlias = Paragraph | Table | str
"""A string is HTML."""


def worded(text: str) -> list[Piece]:
    return [Paragraph([Run(text)])]


@dataclass
class Draft:
    """A paragraph while it is being read, with what is anchored in it."""

    paragraph: Paragraph

    @property
    def pieces(self) -> list[Piece]:
        """The paragraph. If it ends a solution, what is anchored in it is kept inside that."""
        paragraph = self.paragraph
        if not (paragraph.after and ends_region(paragraph.text)):
            return [paragraph]
        _, holds_it_all = without_solutions(paragraph.text)
        return [*([] if holds_it_all else paragraph.after), replace(paragraph, after=[])]

    def hold(self, pieces: list[Piece]) -> None:
        """Keep a text box or a diagram beside the paragraph, so as not to break a sentence."""
        self.paragraph.after += pieces

    def add_note(self, mark: str, key: str, pieces: list[Piece]) -> None:
        """Add a footnote. It follows its paragraph, and so stays in the same part of a book."""
        raised = '<sup class="mark">{}</sup>'.format if mark else "".format
        lines = [piece for piece in pieces if isinstance(piece, Paragraph) and not piece.is_blank]
        for line in lines:
            own = f"{raised(escape(mark))} " if line is lines[0] else ""
            line.runs = [markup(f"<small>{own}"), *line.runs, markup("</small>")]
        if text := html(pieces):
            runs = self.paragraph.runs
            comma = "," * any(run.is_html and run.text.endswith("</sup>") for run in runs[-1:])
            runs.append(markup(raised(f'{comma}<a href="#note-{key}">{escape(mark)}</a>')))
            self.paragraph.after.append(f'<div id="note-{key}">{text}</div>')


def document(pieces: list[Piece]) -> tuple[str, str]:
    """Return the title and HTML of a text, in which type alone may tell headings and code."""
    paragraphs = [piece for piece in pieces if isinstance(piece, Paragraph) and not piece.is_blank]
    title = ""
    for paragraph in [each for each in paragraphs if each.text.strip()][: _MOST_BEFORE_TITLE + 1]:
        if paragraph.kind == "title" and not title:
            title = tidy(paragraph.text)
            paragraph.runs = [run for run in paragraph.runs if run.is_html]
    typed = [p for p in paragraphs if p.kind == "paragraph" and p.is_monospaced]
    if sum(len(p.text) for p in typed) > _TYPEWRITTEN * sum(len(p.text) for p in paragraphs):
        for paragraph in typed:
            paragraph.runs = [_with(run, monospaced=False) for run in paragraph.runs]
    if not any(paragraph.kind == "heading" for paragraph in paragraphs):
        bold = list(filter(_is_bold_line, paragraphs))
        for paragraph in bold if len(bold) <= max(_MOSTLY_BOLD * len(paragraphs), 2) else ():
            paragraph.kind = "heading"
            paragraph.depth = 1 if LABEL.match(paragraph.text.strip()) else 2
    return title, html(pieces)


def html(pieces: Iterable[Piece]) -> str:
    lists = _Lists()
    written: list[str] = []
    anchors: list[str] = []
    for piece in _with_listings(pieces):
        if not isinstance(piece, Paragraph):
            written += [lists.close(0), piece if isinstance(piece, str) else _table(piece)]
            continue
        marker = None if piece.kind == "heading" else piece.marker
        anchors += [f'<span id="{escape(name)}"></span>' for name in piece.anchors]
        if not piece.is_blank and anchors:
            piece, anchors = replace(piece, runs=[*piece.runs, markup("".join(anchors))]), []
        if piece.is_blank:
            pass
        elif marker and not marker.label:
            is_code = piece.kind == "listing"
            written += [lists.item(marker), _block(piece) if is_code else _inline(piece.runs)]
        elif marker:
            written += [lists.close(marker.level), _block(piece)]
        else:
            written += [lists.close(0 if piece.inside is None else piece.inside + 1), _block(piece)]
        written.append(html(piece.after) if piece.after else "")
    return "".join([*written, lists.close(0)]).replace("</blockquote><blockquote>", "")


class _Lists:
    """The lists that are open, each with its last item's marker."""

    def __init__(self) -> None:
        self._open: list[Marker] = []

    def close(self, level: int) -> str:
        """Close the lists at this level and below it."""
        tags = ""
        while self._open and self._open[-1].level >= level:
            tags += "</li></ol>" if self._open.pop().style else "</li></ul>"
        return tags

    def item(self, marker: Marker) -> str:
        tags = self.close(marker.level + 1)
        if self._open and self._open[-1] == marker._replace(number=max(marker.number - 1, 0)):
            self._open[-1] = marker
            return f"{tags}</li><li>"
        tags += self.close(marker.level)
        self._open.append(marker)
        if not marker.style:
            return f"{tags}<ul><li>"
        style = f' type="{marker.style}"' * (marker.style != "1")
        start = f' start="{marker.number}"' * (marker.number != 1)
        return f"{tags}<ol{style}{start}><li>"


def _with_listings(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Join the lines of code that follow one another, with the blank lines between them."""
    listing: Paragraph | None = None
    for piece in pieces:
        line = piece if isinstance(piece, Paragraph) else None
        if line and listing and not line.marker and (line.is_blank or _is_code(line)):
            listing.runs += [Run("\n"), *line.runs]
            listing.after += line.after
            continue
        if listing:
            yield listing
        listing = None
        if line and _is_code(line):
            listing = replace(line, kind="listing", runs=[*line.runs], after=[*line.after])
        else:
            yield piece
    if listing:
        yield listing


def _is_code(line: Paragraph) -> bool:
    by_font = line.kind == "paragraph" and not line.marker and line.is_monospaced
    return by_font or line.kind == "code"


def _block(paragraph: Paragraph) -> str:
    runs = paragraph.runs
    if paragraph.marker and paragraph.marker.label:
        runs = [Run(f"{paragraph.marker.label} "), *runs]
    if paragraph.kind == "listing":
        plain = [_with(run, bold=False, italic=False, monospaced=False) for run in runs]
        code = _nested(plain, 0).replace("\xa0", " ").strip("\n").rstrip()
        language = ' data-language="python"' * paragraph.text.lstrip().startswith(">>> ")
        return f"<pre{language}>{code}</pre>"
    if paragraph.kind == "heading":
        tag = f"h{min(paragraph.depth, 6)}" if paragraph.text.strip() else "p"
        return f"<{tag}>{_inline([_with(run, bold=False) for run in runs])}</{tag}>"
    text = f"<p>{_inline(runs)}</p>"
    return f"<blockquote>{text}</blockquote>" if paragraph.kind == "quote" else text


def _inline(runs: list[Run]) -> str:
    return _nested(runs, 0).strip().replace("\n", "<br>")


def _nested(runs: list[Run], index: int) -> str:
    """Write runs with one element around each stretch that shares a property of its look."""
    if all(not any(run.look[index:]) for run in runs):
        return "".join(run.text if run.is_html else escape(run.text, False) for run in runs)
    name, written = Look._fields[index], []
    for value, stretch in groupby(runs, lambda run: run.look[index]):
        inner = _nested(list(stretch), index + 1)
        if not value or not (inner.strip() or name == "underlined"):
            written.append(inner)
        elif name == "href":
            written.append(f'<a href="{escape(str(value))}">{inner}</a>')
        elif name == "token":
            written.append(f'<span class="{value}">{inner}</span>')
        else:
            tag = _TAGS.get(name, value)
            written.append(f"<{tag}>{inner}</{tag}>")
    return "".join(written)


def _table(table: Table) -> str:
    rows = [row for row in table.rows if row]
    if len(rows) == 1 == len(rows[0]):  # a box around some text
        return html(rows[0][0].pieces)
    contents = [[_content(cell) for cell in row] for row in table.rows]
    if not any(map(any, contents)):
        return ""
    written = ["<table>", f"<caption>{escape(table.caption)}</caption>" * bool(table.caption)]
    for row, texts in zip(table.rows, contents, strict=True):
        written.append("<tr>")
        for cell, text in zip(row, texts, strict=True):
            tag = "th" if cell.is_header and text else "td"
            spans = {"colspan": cell.columns, "rowspan": cell.rows}
            attributes = "".join(f' {name}="{span}"' for name, span in spans.items() if span > 1)
            written.append(f"<{tag}{attributes}>{text}</{tag}>")
        written.append("</tr>")
    return "".join([*written, "</table>"])


def _content(cell: Cell) -> str:
    """Return a cell's HTML. A lone paragraph gets no element, so that its row is one block."""
    match [p for p in cell.pieces if not isinstance(p, Paragraph) or p.after or not p.is_blank]:
        case [Paragraph(kind="paragraph", marker=None) as only] if "\n" not in only.text:
            return _inline(only.runs) + html(only.after)
    return html(cell.pieces)


def _is_bold_line(paragraph: Paragraph) -> bool:
    text = tidy(paragraph.text)
    written = (run for run in paragraph.runs if run.text.strip() and not run.is_html)
    return (
        paragraph.kind in ("paragraph", "title")
        and not (paragraph.marker or paragraph.is_monospaced)
        and bool(text)
        and could_be_heading(text)
        and all(run.look.bold or run.look.italic for run in written)
    )


def _with(run: Run, **changes: bool) -> Run:
    return Run(run.text, run.look._replace(**changes), run.is_html)  # type: ignore[arg-type]
