"""A page's lines of text, with where they stand and how they are set."""

import ctypes
import math
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

import pypdfium2
from pypdfium2 import raw

from phrasemine_app.formats.readers.hyphens import BREAK

Face = Literal["plain", "bold", "italic", "mono", "symbol"]
_Word = tuple[str, int]
"""A word, and the index of its first glyph."""

_LINE = re.compile(rf"[^\n{BREAK}]*[\n{BREAK}]|[^\n{BREAK}]+")
_WORD = re.compile(r"\S+")
_FACES: dict[Face, re.Pattern[bytes]] = {
    "symbol": re.compile(rb"symbol|dingbats|wingdings", re.I),
    "mono": re.compile(rb"mono(?!type)|courier|consol|menlo|monaco|nimbusmon|(cm|sf|tx)tt", re.I),
    "bold": re.compile(rb"bold|black|heavy|demi|-medi(?!um)|(cm|sf)(ss)?bx|sfsx|[-.]bd?$", re.I),
    "italic": re.compile(rb"^(?!.*math).*(ital|oblique|(cm|sf)ti|[-.]it?$)", re.I),
}
_NAMELESS = re.compile(rb"(.*\+)?[A-Z]{1,2}\d+")
_ITALIC_FLAG = 1 << 6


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
    emphasis: tuple[str, ...] = ()
    depth: int = 0
    """Its level as a heading, once `headings` has found it to be one."""


def body_size(pages: list[list[Line]]) -> float:
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10)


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
        glyphs = _Glyphs(text_page)
        rows = glyphs.rows()
        if gutters := glyphs.gutters(rows):
            rows = [piece for row in rows for piece in glyphs.split(row, gutters)]
        lines = [glyphs.line(row) for row in rows]
    # A little text at another angle is a watermark, a stamp in the margin or the name of an axis.
    angles: Counter[int] = Counter()
    for angle, line in lines:
        angles[angle] += len(line.text)
    kept = [line for angle, line in lines if angles[angle] * 4 >= angles.total()]
    return kept, max(angles, key=angles.__getitem__, default=0)


class _Glyphs:
    """Reads a page's words and fonts, asking PDFium about only one glyph of each word."""

    def __init__(self, text_page: pypdfium2.PdfTextPage) -> None:
        self._page = text_page.raw
        self._faces: dict[bytes, Face] = {}
        self._last_size = 0.0
        self._name = ctypes.create_string_buffer(256)
        self._flags = ctypes.c_int()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._matrix, self._box = raw.FS_MATRIX(), raw.FS_RECTF()

    def rows(self) -> list[list[_Word]]:
        count = raw.FPDFText_CountChars(self._page)
        if count <= 0:
            return []
        units = (ctypes.c_ushort * (2 * count + 1))()
        written = raw.FPDFText_GetText(self._page, 0, count, units) - 1
        text = bytes(units)[: 2 * written].decode("utf-16-le", "replace")
        if len(text) != count:  # some glyphs give no text, or two units, so the indexes drift
            codes = (raw.FPDFText_GetUnicode(self._page, index) for index in range(count))
            text = "".join(BREAK if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)
        rows = (
            [(word[0], word.start()) for word in _WORD.finditer(text, *line.span())]
            for line in _LINE.finditer(text)
        )
        return [row for row in rows if row]

    def gutters(self, rows: list[list[_Word]]) -> list[float]:
        """Where columns start, on a page that was drawn row by row across all of them."""
        sample = [row for row in rows if len(row) >= 6]
        sample = sample[:: max(len(sample) // 5, 1)]
        starts = Counter(round(x) for row in sample for x in self._gaps(row[2:-2]))
        return sorted(x for x, count in starts.items() if count >= max(3, len(sample) * 0.6))

    def split(self, row: list[_Word], gutters: list[float]) -> list[list[_Word]]:
        gaps = self._gaps(row)
        cuts = [at for x, at in gaps.items() if any(-2 < x - gutter < 25 for gutter in gutters)]
        return [row[start:end] for start, end in pairwise([0, *cuts, len(row)])]

    def _gaps(self, row: list[_Word]) -> dict[float, int]:
        """For each word after a gap wider than the type is tall: its left edge and its position."""
        gaps = {}
        box = self._box
        for position, (_, index) in enumerate(row[1:], 1):
            word, start = row[position - 1]
            raw.FPDFText_GetLooseCharBox(self._page, start + len(word) - 1, box)
            right = box.right
            raw.FPDFText_GetLooseCharBox(self._page, index, box)
            if box.left - right > 0.9 * (box.top - box.bottom) > 0:
                gaps[box.left] = position
        return gaps

    def line(self, row: list[_Word]) -> tuple[int, Line]:
        """The row's angle, and the row as if the page were turned to make it level."""
        words = [word for word, _ in row]
        # The longest word is the least likely to be a bullet, a superscript or a symbol.
        longest, start = row[words.index(max(words, key=len))]
        typical = start + len(longest) // 2
        size, angle = self._type(typical)
        if size != self._last_size and len(row) > 2:  # a new size, or one word in small capitals?
            sample = sorted((self._type(index), index) for _, index in row[:: len(row) // 6 + 1])
            (size, angle), typical = sample[len(sample) // 2]
        self._last_size = size
        cos, sin = math.cos(angle), math.sin(angle)
        first = self._origin(row[0][1], cos, sin)[0]
        last = self._origin(row[-1][1] + len(words[-1]) - 1, cos, sin)[0]
        y = self._origin(typical, cos, sin)[1]
        faces = [self._face(index + len(word) // 2) for word, index in row]
        if len(words) > 1 and len(words[0]) == 1 and faces[0] != faces[1]:
            # Word draws its bullets with letters of other fonts.
            drawn = faces[0] == "symbol" or (faces[0], words[0]) == ("mono", "o")
            words[0] = "•" if drawn else words[0]
        text = " ".join(words)
        if not text.isprintable():
            text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        line = Line(text, min(first, last), max(first, last) + size / 2, y, size)
        if faces.count(faces[0]) == len(faces):
            line.face = faces[0]
        if "bold" in faces or "italic" in faces:
            runs = groupby(zip(faces, words, strict=True), lambda pair: pair[0])
            line.emphasis = tuple(
                " ".join(word for _, word in run)
                for face, run in runs
                if face in ("bold", "italic")
            )
        return round(math.degrees(angle) / 15) % 24 * 15, line

    def _type(self, index: int) -> tuple[float, float]:
        """A glyph's size on the page, and its angle."""
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._page, index, matrix)
        size = raw.FPDFText_GetFontSize(self._page, index)
        angle = math.atan2(matrix.b * size, matrix.a * size)
        size = abs(size * (matrix.d * math.cos(angle) - matrix.c * math.sin(angle)))
        return (round(size, 1), angle) if math.isfinite(size) else (0, 0)

    def _origin(self, index: int, cos: float, sin: float) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._page, index, self._x, self._y)
        x, y = self._x.value, self._y.value
        return (x * cos + y * sin, y * cos - x * sin) if math.isfinite(x + y) else (0, 0)

    def _face(self, index: int) -> Face:
        if not raw.FPDFText_GetFontInfo(self._page, index, self._name, 256, self._flags):
            return "plain"
        name = self._name.value
        if name not in self._faces:
            face: Face = next((f for f, names in _FACES.items() if names.search(name)), "plain")
            if _NAMELESS.fullmatch(name):
                if raw.FPDFText_GetFontWeight(self._page, index) >= 600:
                    face = "bold"
                elif self._flags.value & _ITALIC_FLAG:
                    face = "italic"
            self._faces[name] = face
        return self._faces[name]
