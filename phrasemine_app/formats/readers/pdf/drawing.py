"""Draws a page of a PDF as a picture, and finds where its words stand in that picture."""

import math
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ctypes import c_int
from io import BytesIO
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.pages import GRID, Lettering
from phrasemine_app.formats.readers.hyphens import BREAK
from phrasemine_app.formats.readers.pdf import ocr
from phrasemine_app.formats.readers.pdf.glyphs import Box, Glyphs
from phrasemine_app.formats.readers.pdf.hidden import HiddenText
from phrasemine_app.formats.readers.pdf.lines import read_lines
from phrasemine_app.formats.readers.pdf.opening import opened

_TALLEST = 4
"""A page that is more times as tall as it is wide is drawn narrower."""
_QUALITY, _EFFORT = 80, 2
_NOWHERE = (0, 0, 0, 0)


def picture(path: Path, index: int, width: int) -> bytes:
    """Return a page as WebP, `width` pixels wide, without its comments and its hidden text."""
    with _shown(path, index) as page:
        across, down = page.get_size()
        scale = width / max(across, down / _TALLEST, 1)
        with closing(page.render(scale, may_draw_forms=False, rev_byteorder=True)) as bitmap:
            bitmap.to_pil().save(file := BytesIO(), "WEBP", quality=_QUALITY, method=_EFFORT)
    return file.getvalue()


def lettering(path: Path, index: int) -> Lettering:
    """Return the text that `picture` shows, with each character's box."""
    with _shown(path, index) as page:
        if ocr.is_scan(page, read_lines(page)) and (rows := ocr.scanned_rows(page)):
            return _scanned(rows, *page.get_size())
        with closing(page.get_textpage()) as text_page:
            glyphs = Glyphs(text_page)
            text = re.sub("[\ud800-\udfff]", " ", glyphs.text)
            placed = zip(text, glyphs.boxes(range(len(text))), strict=True)
            boxes = [_NOWHERE if each.isspace() else _on_grid(page, box) for each, box in placed]
    return Lettering(text.replace(BREAK, "\xad"), boxes)


@contextmanager
def _shown(path: Path, index: int) -> Iterator[pypdfium2.PdfPage]:
    with opened(path) as pdf:
        if not 0 <= index < len(pdf):
            raise ReadError("The file has no such page.")
        with closing(pdf[index]) as page:
            HiddenText(pdf).remove(page, index)
            yield page


def _on_grid(page: pypdfium2.PdfPage, box: Box) -> tuple[int, int, int, int]:
    if not math.isfinite(sum(box)):
        return _NOWHERE
    x, y = c_int(), c_int()
    corners = []
    for corner in (box[:2], box[2:]):
        raw.FPDF_PageToDevice(page, 0, 0, GRID, GRID, 0, *corner, x, y)
        corners.append((x.value, y.value))
    (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
    return left, top, right, bottom


def _scanned(rows: list[list[ocr.ScannedWord]], width: float, height: float) -> Lettering:
    """Give each letter of a recognised word an equal share of that word's box."""
    text, boxes = "", []
    for row in rows:
        top = round(min(word.top for word in row) / height * GRID)
        bottom = round(max(word.top + word.height for word in row) / height * GRID)
        for word in row:
            share = (word.right - word.left) / len(word.text)
            edges = [
                round((word.left + at * share) / width * GRID) for at in range(len(word.text) + 1)
            ]
            boxes += [(edges[at], top, edges[at + 1], bottom) for at in range(len(word.text))]
            broken = word is row[-1] and word.text.endswith("-")
            text += f"{word.text[:-1]}\xad" if broken else f"{word.text} "
            boxes += [_NOWHERE] * (not broken)
    return Lettering(text, boxes)
