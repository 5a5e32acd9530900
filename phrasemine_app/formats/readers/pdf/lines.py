"""A page's lines of text, with where they stand and how they are set."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import reduce
from itertools import groupby, pairwise
from operator import sub
from typing import NamedTuple

import pypdfium2

from phrasemine_app.formats.markup.formulas import lowered, raised
from phrasemine_app.formats.readers.hyphens import BREAK
from phrasemine_app.formats.readers.pdf.glyphs import JOINED, Box, Face, Glyphs

RAISED, LOWERED, LEVEL = "\ufdd0", "\ufdd1", "\ufdd2"
"""In a line's text, these open a superscript or a subscript, and close either."""
GAP = 0.8
"""In ems: a wider space may part two cells or two columns."""

_LINE = re.compile(rf"[^\n{BREAK}]*[\n{BREAK}]|[^\n{BREAK}]+")
_WORD = re.compile(rf"[^\s{JOINED}](?:\S*[^\s{JOINED}])?")
_SCRIPT_SIGNS = re.compile(f"[{RAISED}{LOWERED}{LEVEL}]")
SCRIPT = re.compile(f"([{RAISED}{LOWERED}])([^{LEVEL}]*){LEVEL}")
_MARK = re.compile(rf"(?<=[^\W\d]{{4}}){RAISED}[\d,]+{LEVEL}|{RAISED}[*∗†‡§]+{LEVEL}")
_PLAIN = re.compile(r"..?|[^\W\d]+|[^\W\d]{4,}\W+")
_LOGO = re.compile(f"L{RAISED}A{LEVEL}T")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    face: Face


class Cell(NamedTuple):
    text: str
    span: int = 1


@dataclass(slots=True)
class Line:
    text: str
    left: float
    right: float
    y: float
    """The baseline, in points up the page."""
    size: float
    face: Face = "plain"
    """What the whole line is set in; "plain" if it is mixed."""
    words: Sequence[Word] = ()
    """Kept only if the line is code, mixes faces or has a wide gap."""
    gapped: bool = False
    """Whether it has a wide gap."""
    depth: int = 0
    """Its level as a heading, once `headings` has found it to be one."""
    table: Sequence[Sequence[Cell]] = ()
    """The rows of the table that it stands for, once `tables` has found one."""


_Run = tuple[str, Sequence[int], Box, Box]
"""A word, the indexes of its glyphs, and the boxes of the first and the last of them."""


def body_size(pages: list[list[Line]]) -> float:
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10)


def without_scripts(text: str) -> str:
    """A line's text as a title has it: with no footnote's mark, and any other script in Unicode."""
    return SCRIPT.sub(
        lambda script: (raised if script[1] == RAISED else lowered)(script[2]), _MARK.sub("", text)
    )


def read_lines(page: pypdfium2.PdfPage) -> list[Line]:
    """Return a page's lines, first turning it upright, since PDFium orders them as shown."""
    lines, level = _lines(page)
    if lines and level % 90 == 0 and level != (shown := page.get_rotation()):
        page.set_rotation(level)
        lines, _ = _lines(page)
        page.set_rotation(shown)
    return lines


def _lines(page: pypdfium2.PdfPage) -> tuple[list[Line], int]:
    """Return a page's lines, and the angle in degrees of most of its text."""
    with closing(page.get_textpage()) as text_page:
        glyphs = Glyphs(text_page)
        rows = _rows(glyphs)
        if gutters := _gutters(rows):
            rows = [piece for row in rows for piece in _split(row, gutters)]
        lines: list[tuple[int, Line]] = []
        for row in rows:
            lines.append(_line(glyphs, row, lines[-1][1].size if lines else 0))
    # A little text at another angle is a watermark, a stamp in the margin or the name of an axis.
    angles: Counter[int] = Counter()
    for angle, line in lines:
        angles[angle] += len(line.text)
    kept = [line for angle, line in lines if angles[angle] * 4 >= angles.total()]
    return kept, max(angles, key=angles.__getitem__, default=0)


def _rows(glyphs: Glyphs) -> list[list[_Run]]:
    """The page's words, row by row. PDFium ends a row after a superscript, which is undone."""
    text = _SCRIPT_SIGNS.sub(" ", glyphs.text)
    rows: list[list[_Run]] = []
    for line in _LINE.finditer(text):
        spans = [word.span() for word in _WORD.finditer(text, *line.span())]
        firsts = glyphs.level_boxes([start for start, _ in spans])
        lasts = glyphs.level_boxes([end - 1 for _, end in spans])
        row: list[_Run] = [
            (text[start:end], range(start, end), first, last)
            for (start, end), first, last in zip(spans, firsts, lasts, strict=True)
        ]
        if JOINED in line[0]:  # PDFium may take the step to an accent for a space
            row = reduce(_extended, row, [])
        if rows and row and _gap_in_line(rows[-1][-1][3], firsts[0]) is not None:
            _extended(rows[-1], row[0]).extend(row[1:])
        elif row:
            rows.append(row)
    return rows


def _extended(row: list[_Run], word: _Run) -> list[_Run]:
    """Add a word to a row, as the end of the last one if no space parts them."""
    tail, after, first, last = word
    if row and (gap := _gap_in_line(row[-1][3], first)) is not None and gap < 0.13:
        head, before, first, _ = row.pop()
        word = head + tail, [*before, *after], first, last
    row.append(word)
    return row


def _gap_in_line(before: Box, after: Box) -> float | None:
    """The space between two glyphs as a share of their height, if one goes on from the other."""
    heights = before[3] - before[1], after[3] - after[1]
    shared = min(before[3], after[3]) - max(before[1], after[1])
    if not shared > 0.3 * min(heights) > 0.1 * max(heights):
        return None
    gap = (after[0] - before[2]) / max(heights)
    return gap if -0.2 < gap < GAP else None


def _gutters(rows: list[list[_Run]]) -> list[float]:
    """Where columns start, on a page that was drawn row by row across all of them."""
    sample = [row for row in rows if len(row) >= 6]
    sample = sample[:: max(len(sample) // 5, 1)]
    starts = Counter(round(x) for row in sample for x in _gaps(row[2:-2]))
    return sorted(x for x, count in starts.items() if count >= max(3, len(sample) * 0.6))


def _split(row: list[_Run], gutters: list[float]) -> list[list[_Run]]:
    cuts = [at for x, at in _gaps(row).items() if any(-2 < x - gutter < 25 for gutter in gutters)]
    return [row[start:end] for start, end in pairwise([0, *cuts, len(row)])]


def _gaps(row: list[_Run]) -> dict[float, int]:
    """For each word after a gap wider than the type is tall: its left edge and its position."""
    return {
        left: position
        for position, ((*_, last), (_, _, (left, bottom, _, top), _)) in enumerate(pairwise(row), 1)
        if left - last[2] > 0.9 * (top - bottom) > 0
    }


def _line(glyphs: Glyphs, row: list[_Run], size_above: float) -> tuple[int, Line]:
    """The row's angle, and the row as if the page were turned to make it level."""
    spelt, indexes, firsts, lasts = zip(*row, strict=True)
    words, start, end = list(spelt), indexes[0][0], indexes[-1][-1]
    uniform = glyphs.are_one_run(start, end)
    typical = start if uniform else _typical(glyphs, indexes, size_above)
    size, angle = glyphs.type(typical)
    y = glyphs.origin(typical, angle)[1]
    if uniform:
        faces = [glyphs.face(start)] * len(row)
    else:
        faces = [glyphs.face(word[len(word) // 2]) for word in indexes]
        words = _with_scripts(glyphs, row, size, angle, y)
        if len(words) > 1 and len(words[0]) == 1 and faces[0] != faces[1]:
            # Word draws its bullets with letters of other fonts.
            drawn = faces[0] == "symbol" or (faces[0], words[0]) == ("mono", "o")
            words[0] = "•" if drawn else words[0]
    text = " ".join(words)
    if not text.isprintable():
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        words = (text := text.replace(JOINED, "")).split(" ")
    first, last = glyphs.origin(start, angle)[0], glyphs.origin(end, angle)[0]
    line = Line(text, min(first, last), max(first, last) + size / 2, y, size)
    mixed = faces.count(faces[0]) < len(faces)
    line.face = "plain" if mixed else faces[0]
    lefts, rights = [box[0] for box in firsts], [box[2] for box in lasts]
    line.gapped = max(map(sub, lefts[1:], rights), default=0) > GAP * size
    if mixed or line.face == "mono" or line.gapped:
        line.words = list(map(Word, words, lefts, rights, faces))
    return round(math.degrees(angle) / 15) % 24 * 15, line


def _typical(glyphs: Glyphs, row: Sequence[Sequence[int]], size_above: float) -> int:
    """The index of a glyph that is set as most of the row is."""
    # The longest word is the least likely to be a bullet, a superscript or a symbol.
    longest = max(row, key=len)
    typical = longest[len(longest) // 2]
    size = glyphs.type(typical)[0]
    if size != size_above and len(row) > 2:  # a new size, or one word in small capitals?
        starts = (word[0] for word in row[:: len(row) // 6 + 1])
        sample = sorted((glyphs.type(index), index) for index in starts)
        return sample[len(sample) // 2][1]
    return longest[0] if len(longest) < 6 and glyphs.type(longest[0])[0] > size else typical


def _with_scripts(
    glyphs: Glyphs, row: list[_Run], size: float, angle: float, y: float
) -> list[str]:
    """Spell a row's words, with signs around what is smaller than the rest and off its baseline."""
    known: dict[tuple[float, float], str] = {}

    def sign(index: int, box: Box) -> str:
        if (heights := (box[1], box[3])) not in known:
            smaller = glyphs.type(index)[0] < 0.87 * size
            rise = (glyphs.origin(index, angle)[1] - y) / size if smaller else 0
            known[heights] = RAISED if rise > 0.15 else LOWERED if rise < -0.08 else ""
        return known[heights]

    words = []
    for text, indexes, first, last in row:
        # Few words have a script only inside them, and those are not plain words.
        if _PLAIN.fullmatch(text) and not (sign(indexes[0], first) or sign(indexes[-1], last)):
            words.append(text)
            continue
        signs = list(map(sign, indexes, glyphs.level_boxes(indexes)))
        if any(signs):
            runs = groupby(zip(signs, text, strict=True), lambda pair: pair[0])
            pieces = ((start, "".join(letter for _, letter in run)) for start, run in runs)
            text = "".join(f"{start}{piece}{LEVEL}" if start else piece for start, piece in pieces)
        words.append(_LOGO.sub("LAT", text) if any(signs) else text)
    return words
