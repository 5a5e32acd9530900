"""Joins lines into paragraphs, across columns and pages."""

import re
from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

from phrasemine_app.formats.readers.hiding.regions import is_delimiter
from phrasemine_app.formats.readers.hyphens import BREAK
from phrasemine_app.formats.readers.pdf.glyphs import Box
from phrasemine_app.formats.readers.pdf.lines import RAISED, Line

BULLET = re.compile(r"[•◦▪▫■□●○‣∙►▶➢➤✓\uf000-\uf8ff] ?|[-–*·] ")
NUMBERED = re.compile(r"\(?([0-9]{1,2}|[a-z]|i[ivx]|iii|vi{1,3}|xi{1,2})[.)] ")
_HYPHENATED = re.compile(r"[^\W\d][-\xad‐]")
_WORDS = re.compile(r"[^\W\d]{3}")
_ENDINGS = tuple(".:!?。")
_LOOSEST = 2.2


class Paragraph(NamedTuple):
    """The lines of a paragraph, a heading, an item, a listing or a table."""

    lines: list[Line]
    pages: list[int]
    """The number of each line's page."""


def paragraphs_of(pages: list[list[Line]]) -> list[Paragraph]:
    found: list[Paragraph] = []
    for number, lines in enumerate(pages, 1):
        leading = _leading(lines)
        for position, line in enumerate(lines):
            if _HYPHENATED.fullmatch(line.text[-2:]) and line.face != "mono":
                line.text = line.text[:-1] + BREAK
            if not (found and _continues(found[-1].lines, line, leading, new_page=not position)):
                interrupted = _interrupted(found, line)
                found.append(found.pop(interrupted) if interrupted else Paragraph([], []))
            found[-1].lines.append(line)
            found[-1].pages.append(number)
    return found


def mark_drawn_bullets(lines: list[Line], shapes: list[Box]) -> None:
    """Put a bullet in each line that a small round or square shape stands just before."""
    dots = sorted(
        ((bottom + top) / 2, right, top - bottom)
        for left, bottom, right, top in shapes
        if 0.8 * (top - bottom) < right - left < 1.25 * (top - bottom)
    )
    for line in lines if dots else ():
        start, end = (bisect_left(dots, (line.y + rise * line.size,)) for rise in (0.1, 0.55))
        beside = [
            right
            for _, right, height in dots[start:end]
            if 0.2 < height / line.size < 0.6 and 0 < line.left - right < 1.5 * line.size
        ]
        if len(beside) == 1 and line.face != "mono" and _WORDS.search(line.text):
            line.text = f"• {line.text}"
            line.faces = ["plain", *line.faces] if line.faces else ()


def _leading(lines: list[Line]) -> float:
    """The usual distance between the lines of a paragraph, as a multiple of their size."""
    drops = (
        (above.y - line.y) / line.size
        for above, line in pairwise(lines)
        if line.size and above.size == line.size and len(above.text) > 30
    )
    usual = sorted(drop for drop in drops if 0.8 < drop < 2.6)
    return usual[len(usual) // 3] if len(usual) > 2 else 1.3


def _continues(group: list[Line], line: Line, leading: float, new_page: bool) -> bool:
    last = group[-1]
    drop = last.y - line.y
    if last.table or line.table:
        return False
    if "mono" not in (last.face, line.face) and (
        is_delimiter(last.text) or is_delimiter(line.text)
    ):
        return False
    if last.depth or line.depth:
        alike = (last.depth, last.size) == (line.depth, line.size)
        return alike and not new_page and 0 <= drop < 1.6 * line.size
    if last.face == line.face == group[0].face == "mono" and not new_page:
        return last.size == line.size and -0.5 < drop < 3.2 * line.size  # past an empty line too
    if BULLET.match(line.text) or line.text[0] == group[0].text[0] == RAISED:
        return False  # the next item, or the next footnote
    if last.text.endswith(BREAK) and (last.size == line.size or 0 < drop < 1.5 * last.size):
        return True
    if not new_page and abs(drop) < 0.7 * max(last.size, line.size):
        return True  # a superscript or a formula has broken the line
    if abs(last.size - line.size) > 0.15 * line.size:
        return False
    if new_page or drop < 0:
        return _resumes(last, line)
    if line.is_scanned and drop < _LOOSEST * line.size and not last.text.endswith(_ENDINGS):
        leading = _LOOSEST  # a scan's larger type shows only in the distance between its lines
    if drop > 1.2 * leading * line.size:
        return False
    if group[0].face == "mono" or line.face == "mono":
        return group[0].face == line.face or len(line.text) < 20 < len(last.text) - 30
    if last.text.endswith(_ENDINGS):
        indented = len(group) > 1 and line.left > last.left + 0.7 * line.size
        return not (indented or NUMBERED.match(line.text) or _ended_early(group, line))
    return line.text[0].islower() or not (NUMBERED.match(line.text) or _ended_early(group, line))


def _resumes(last: Line, line: Line) -> bool:
    """Whether a line in the next column or on the next page takes up an unfinished sentence."""
    if last.table or line.table:
        return False
    unfinished = not last.text.endswith(_ENDINGS) and len(last.text) > 30 and not last.depth
    mid_sentence = last.text[-1].islower() and len(line.text) > 30 and line.face == last.face
    follows = line.text[0].islower() or (mid_sentence and not NUMBERED.match(line.text))
    return unfinished and follows and not line.depth and "mono" not in (last.face, line.face)


def _interrupted(found: list[Paragraph], line: Line) -> int:
    """How far back (as a negative index) is the paragraph that footnotes cut off from `line`."""
    for back in range(1, min(len(found), 10) + 1):
        last = found[-back].lines[-1]
        if last.size >= line.size:
            return -back if back > 1 and last.size == line.size and _resumes(last, line) else 0
    return 0


def _ended_early(group: list[Line], line: Line) -> bool:
    """Whether the next line's first word would have fitted on the last one, with room to spare."""
    margin = max(line.right, *(above.right for above in group[-3:]))
    word = len(line.text.partition(" ")[0][:12])
    return margin - group[-1].right > (word + 4) * 0.55 * line.size
