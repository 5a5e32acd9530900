"""A page's lines of text, with where they stand and how they are set."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial, reduce
from itertools import groupby, pairwise
from operator import sub
from statistics import median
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
    y: float = 0
    """Its own baseline, in a line with a wide gap."""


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
    faces: Sequence[Face] = ()
    """Each word's, if it is mixed."""
    words: Sequence[Word] = ()
    """Kept only if the line is code or has a wide gap."""
    gapped: bool = False
    """Whether it has a wide gap."""
    depth: int = 0
    """Its level as a heading, once `headings` has found it to be one."""
    table: Sequence[Sequence[Cell]] = ()
    """The rows of the table that it stands for, once `tables` has found one."""
    is_scanned: bool = False
    """Its `size` is then only a guess."""


_Spelt = tuple[str, Sequence[int]]
"""A word, and the indexes of its glyphs."""
_Row = list[_Spelt]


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
        if gutters := _gutters(glyphs, rows):
            rows = [piece for row in rows for piece in _split(glyphs, row, gutters)]
        lines: list[tuple[int, Line]] = []
        for row in rows:
            lines.append(_line(glyphs, row, lines[-1][1].size if lines else 0))
        _place_words(glyphs, rows, [line for _, line in lines])
    # A little text at another angle is a watermark, a stamp in the margin or the name of an axis.
    angles: Counter[int] = Counter()
    for angle, line in lines:
        angles[angle] += len(line.text)
    kept = [line for angle, line in lines if angles[angle] * 4 >= angles.total()]
    return kept, max(angles, key=angles.__getitem__, default=0)


def _rows(glyphs: Glyphs) -> list[_Row]:
    """The page's words, row by row. PDFium ends a row after a superscript, which is undone."""
    text = _SCRIPT_SIGNS.sub(" ", glyphs.text)
    rows: list[_Row] = []
    for line in _LINE.finditer(text):
        row: _Row = [(word[0], range(*word.span())) for word in _WORD.finditer(text, *line.span())]
        if JOINED in line[0]:  # PDFium may take the step to an accent for a space
            row = reduce(partial(_extended, glyphs), row, [])
        if rows and row and _gap_in_line(glyphs, rows[-1], row[0]) is not None:
            _extended(glyphs, rows[-1], row[0]).extend(row[1:])
        elif row:
            rows.append(row)
    return rows


def _extended(glyphs: Glyphs, row: _Row, word: _Spelt) -> _Row:
    """Add a word to a row, as the end of the last one if no space parts them."""
    if row and (gap := _gap_in_line(glyphs, row, word)) is not None and gap < 0.13:
        head, indexes = row.pop()
        word = head + word[0], [*indexes, *word[1]]
    row.append(word)
    return row


def _gap_in_line(glyphs: Glyphs, row: _Row, word: _Spelt) -> float | None:
    """The space between a row and a word as a share of their height, if the word continues it."""
    before, after = glyphs.level_boxes((row[-1][1][-1], word[1][0]))
    heights = before[3] - before[1], after[3] - after[1]
    shared = min(before[3], after[3]) - max(before[1], after[1])
    if shared <= 0 or not shared > 0.3 * min(heights) > 0.1 * max(heights):
        return None
    gap = (after[0] - before[2]) / min(heights)
    return gap if -0.2 < gap < GAP else None


def _gutters(glyphs: Glyphs, rows: list[_Row]) -> list[float]:
    """Where columns start, on a page that was drawn row by row across all of them."""
    sample = [row for row in rows if len(row) >= 6]
    sample = sample[:: max(len(sample) // 5, 1)]
    least = max(3, len(sample) * 0.6)
    starts: Counter[int] = Counter()
    for done, row in enumerate(sample):
        if max(starts.values(), default=0) + len(sample) - done < least:
            break
        starts.update(round(x) for x in _gaps(glyphs, row[2:-2]))
    return sorted(x for x, count in starts.items() if count >= least)


def _split(glyphs: Glyphs, row: _Row, gutters: list[float]) -> list[_Row]:
    gaps = _gaps(glyphs, row)
    cuts = [at for x, at in gaps.items() if any(-2 < x - gutter < 25 for gutter in gutters)]
    return [row[start:end] for start, end in pairwise([0, *cuts, len(row)])]


def _gaps(glyphs: Glyphs, row: _Row) -> dict[float, int]:
    """For each word after a gap wider than the type is tall: its left edge and its position."""
    firsts, lasts = _ends(glyphs, row)
    return {
        left: at
        for at, (left, bottom, _, top) in enumerate(firsts[1:], 1)
        if left - lasts[at - 1][2] > 0.9 * (top - bottom) > 0
    }


def _ends(glyphs: Glyphs, row: _Row) -> tuple[list[Box], list[Box]]:
    """The boxes of the first glyphs of a row's words, and those of the last."""
    boxes = glyphs.level_boxes([indexes[end] for end in (0, -1) for _, indexes in row])
    return boxes[: len(row)], boxes[len(row) :]


def _line(glyphs: Glyphs, row: _Row, size_above: float) -> tuple[int, Line]:
    """The row's angle, and the row as if the page were turned to make it level."""
    words = [word for word, _ in row]
    start, end = row[0][1][0], row[-1][1][-1]
    runs = glyphs.count_runs(start, end)
    if runs == 1:
        (size, angle), faces = glyphs.type(start), [glyphs.face(start)]
        first, y = glyphs.origin(start, angle)
    else:
        typical, size, angle = _typical(glyphs, row, size_above)
        first, y = glyphs.origin(start, angle)[0], glyphs.origin(typical, angle)[1]
        faces = [glyphs.face(indexes[len(indexes) // 2]) for _, indexes in row]
        # Only a run that is all high or all low in its line can be a script.
        if glyphs.turn or any(
            bottom > y + 0.15 * size or (bottom < y - 0.05 * size and top < y + 0.5 * size)
            for bottom, top in glyphs.run_heights(runs)
        ):
            words = _with_scripts(glyphs, row, size, angle, y)
        if len(words) > 1 and len(words[0]) == 1 and faces[0] != faces[1]:
            # Word draws its bullets with letters of other fonts.
            drawn = faces[0] == "symbol" or (faces[0], words[0]) == ("mono", "o")
            words[0] = "•" if drawn else words[0]
    text = " ".join(words)
    if not text.isprintable():
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        text = text.replace(JOINED, "")
    last = glyphs.origin(end, angle)[0]
    line = Line(text, min(first, last), max(first, last) + size / 2, y, size, faces[0])
    if faces.count(faces[0]) < len(faces):
        line.face, line.faces = "plain", faces
    return round(math.degrees(angle) / 15) % 24 * 15, line


def _typical(glyphs: Glyphs, row: _Row, size_above: float) -> tuple[int, float, float]:
    """The index, size and angle of a glyph that is set as most of the row is."""
    # The longest word is the least likely to be a bullet, a superscript or a symbol.
    longest = max([indexes for _, indexes in row], key=len)
    typical = longest[len(longest) // 2]
    setting = glyphs.type(typical)
    if setting[0] != size_above and len(row) > 2:  # a new size, or one word in small capitals?
        starts = (indexes[0] for _, indexes in row[:: len(row) // 6 + 1])
        sample = sorted((glyphs.type(index), index) for index in starts)
        setting, typical = sample[len(sample) // 2]
    elif len(longest) < 6 and (opening := glyphs.type(longest[0]))[0] > setting[0]:
        setting, typical = opening, longest[0]
    return typical, *setting


def _with_scripts(glyphs: Glyphs, row: _Row, size: float, angle: float, y: float) -> list[str]:
    """Spell a row's words, with signs around what is smaller than the rest and off its baseline."""
    known: dict[tuple[float, float], str] = {}

    def sign(index: int, box: Box) -> str:
        if (heights := (box[1], box[3])) not in known:
            smaller = glyphs.type(index)[0] < 0.87 * size
            rise = (glyphs.origin(index, angle)[1] - y) / size if smaller else 0
            known[heights] = RAISED if rise > 0.15 else LOWERED if rise < -0.08 else ""
        return known[heights]

    words = []
    for (text, indexes), first, last in zip(row, *_ends(glyphs, row), strict=True):
        # Few words have a script only inside them, and those are not plain words.
        if _PLAIN.fullmatch(text) and not (sign(indexes[0], first) or sign(indexes[-1], last)):
            words.append(text)
            continue
        signs = map(sign, indexes, glyphs.level_boxes(indexes))
        runs = groupby(zip(signs, text, strict=True), lambda pair: pair[0])
        pieces = ((start, "".join(letter for _, letter in run)) for start, run in runs)
        text = "".join(f"{start}{piece}{LEVEL}" if start else piece for start, piece in pieces)
        words.append(_LOGO.sub("LAT", text))
    return words


def _place_words(glyphs: Glyphs, rows: list[_Row], lines: list[Line]) -> None:
    """Give code, and each line with a wide gap, the places of its words.

    Asking for every word's place would be slow. So it is asked in the lines that are wide for their
    letters, and then around each line that turns out to have a gap.
    """
    pitches = [(line.right - line.left) / (len(line.text) * line.size or 1) for line in lines]
    usual = min(median(pitches), 0.5) if lines else 0
    waiting = [
        at for at, line in enumerate(lines) if line.face == "mono" or pitches[at] > usual * 1.06
    ]
    asked = set(waiting)
    while waiting:
        line, row = lines[at := waiting.pop()], rows[at]
        if line.face == "mono":
            first, last = glyphs.level_boxes((row[0][1][0], row[-1][1][-1]))
            # A glyph that overhangs has a wider box, so the narrower one gives the font's pitch.
            pitch = min(first[2] - first[0], last[2] - last[0])
            if abs(last[2] - first[0] - len(line.text) * pitch) < 0.1 * line.size:
                line.words = [Word(line.text, first[0], last[2])]  # it has only single spaces
                continue
        firsts, lasts = _ends(glyphs, row)
        lefts, rights = [box[0] for box in firsts], [box[2] for box in lasts]
        line.gapped = max(map(sub, lefts[1:], rights), default=0) > GAP * line.size
        if line.face == "mono" and not line.gapped:
            line.words = list(map(Word, line.text.split(" "), lefts, rights))
        elif line.gapped:
            angle = glyphs.turn * math.pi / 2
            ys = (glyphs.origin(indexes[0], angle)[1] for _, indexes in row)
            line.words = list(map(Word, line.text.split(" "), lefts, rights, ys))
        if line.gapped and line.face != "mono":
            around = set(range(max(at - 3, 0), min(at + 4, len(lines)))) - asked
            asked |= around
            waiting += around
