"""Asks PDFium where a page's glyphs stand and how they are set."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Literal

import pypdfium2
from pypdfium2 import raw

from phrasemine_app.formats.readers.hyphens import BREAK

Face = Literal["plain", "bold", "italic", "mono", "symbol"]
Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""

JOINED = "\u200b"
"""Stands in a page's text for an accent that has been joined to its letter."""

_FACES: dict[Face, re.Pattern[bytes]] = {
    "symbol": re.compile(rb"symbol|dingbats|wingdings", re.I),
    "mono": re.compile(rb"mono(?!type)|courier|consol|menlo|monaco|nimbusmon|(cm|sf|tx)tt", re.I),
    "bold": re.compile(rb"bold|black|heavy|demi|-medi(?!um)|(cm|sf)(ss)?bx|sfsx|[-.]bd?$", re.I),
    "italic": re.compile(rb"^(?!.*math).*(ital|oblique|(cm|sf)ti|[-.]it?$)", re.I),
}
_NAMELESS = re.compile(rb"(.*\+)?[A-Z]{1,2}\d+")
_ITALIC_FLAG = 1 << 6
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_NEIGHBOURS = (1, -1, 2, -2, *range(-3, -120, -1))
"""Where an accent's letter may be. PDFium puts the accent of a capital at the end of its line."""


class Glyphs:
    """A page's text, which has one character for each glyph, and the glyphs by their indexes."""

    def __init__(self, text_page: pypdfium2.PdfTextPage) -> None:
        self._page = text_page.raw
        self._faces: dict[bytes, Face] = {}
        self._name = ctypes.create_string_buffer(256)
        self._flags = ctypes.c_int()
        self._x, self._y, self._side = (ctypes.c_double() for _ in range(3))
        self._matrix, self._box = raw.FS_MATRIX(), raw.FS_RECTF()
        self.text = self._text()
        self.turn = self._turn()
        """How many quarter turns most of the text is from level."""
        if _ACCENT.search(self.text):
            self.text = self._with_accents_joined()

    def boxes(self, indexes: Sequence[int]) -> list[Box]:
        """The room that each glyph takes in its line, as the page lies."""
        get, page, box = raw.FPDFText_GetLooseCharBox, self._page, self._box
        pointer, boxes = ctypes.byref(box), []
        for index in indexes:
            get(page, index, pointer)
            boxes.append((box.left, box.bottom, box.right, box.top))
        return boxes

    def level_boxes(self, indexes: Sequence[int]) -> list[Box]:
        """The same, as if the page were turned to make its text level."""
        boxes = self.boxes(indexes)
        for _ in range(self.turn):
            boxes = [(bottom, -right, top, -left) for left, bottom, right, top in boxes]
        return boxes

    def type(self, index: int) -> tuple[float, float]:
        """A glyph's size on the page, and its angle."""
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._page, index, matrix)
        size = raw.FPDFText_GetFontSize(self._page, index)
        angle = math.atan2(matrix.b * size, matrix.a * size)
        size = abs(size * (matrix.d * math.cos(angle) - matrix.c * math.sin(angle)))
        return (round(size, 1), angle) if math.isfinite(size) else (0, 0)

    def origin(self, index: int, angle: float) -> tuple[float, float]:
        """Where a glyph starts on its baseline, as if text at this angle were level."""
        raw.FPDFText_GetCharOrigin(self._page, index, self._x, self._y)
        x, y, cos, sin = self._x.value, self._y.value, math.cos(angle), math.sin(angle)
        return (x * cos + y * sin, y * cos - x * sin) if math.isfinite(x + y) else (0, 0)

    def face(self, index: int) -> Face:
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

    def count_runs(self, first: int, last: int) -> int:
        """Count the runs among these glyphs. Those of a run have one font and one baseline."""
        return int(raw.FPDFText_CountRects(self._page, first, last - first + 1))

    def run_heights(self, count: int) -> Iterator[tuple[float, float]]:
        """The bottom and the top of the ink of each run that was last counted."""
        side, top, bottom = self._side, self._x, self._y
        for run in range(count):
            raw.FPDFText_GetRect(self._page, run, side, top, side, bottom)
            yield bottom.value, top.value

    def _text(self) -> str:
        count = raw.FPDFText_CountChars(self._page)
        if count <= 0:
            return ""
        units = (ctypes.c_ushort * (2 * count + 1))()
        written = raw.FPDFText_GetText(self._page, 0, count, units) - 1
        text = bytes(units)[: 2 * written].decode("utf-16-le", "replace")
        if len(text) == count:
            return text
        # Some glyphs give no text, or two units, so the indexes drift.
        codes = (raw.FPDFText_GetUnicode(self._page, index) for index in range(count))
        return "".join(BREAK if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)

    def _turn(self) -> int:
        sample = range(0, len(self.text), len(self.text) // 9 + 1)
        printed = [index for index in sample if not self.text[index].isspace()]
        turns = [round(self.type(index)[1] / (math.pi / 2)) % 4 for index in printed]
        return max(range(4), key=turns.count)

    def _with_accents_joined(self) -> str:
        """Join each accent to the letter that it is drawn over, as TeX's old fonts draw them."""
        text = list(self.text)
        for accent in _ACCENT.finditer(self.text):
            at = accent.start()
            [(left, bottom, right, top)] = self.level_boxes([at])
            x, y = (left + right) / 2, (bottom + top) / 2
            # Code is full of backticks, and too far from any letter to be worth the search.
            for index in (
                at + step for step in _NEIGHBOURS[: 2 if self.face(at) == "mono" else None]
            ):
                if not (0 <= index < len(text) and text[index].isalpha()):
                    continue
                letter = unicodedata.normalize(
                    "NFC", text[index].replace("ı", "i") + _ACCENTS[accent[0]]
                )
                if len(letter) == 1:
                    [(left, bottom, right, top)] = self.level_boxes([index])
                    if left < x < right and bottom < y < top + (top - bottom) / 4:
                        text[index], text[at] = letter, JOINED
                        break
        return "".join(text)
