"""Finds the text that a PDF holds but does not show, and the comments that are attached to it."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from phrasemine_app.formats.document import Withheld
from phrasemine_app.formats.readers.pdf.glyphs import Box
from phrasemine_app.formats.readers.pdf.headings import letters
from phrasemine_app.formats.readers.pdf.lines import Line

_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_NO_COMMENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)
_ATTACHMENTS = (raw.FPDF_ANNOT_FILEATTACHMENT, raw.FPDF_ANNOT_SOUND)
_WHITE, _GREY = (255, 255, 255, 255), (127, 129, 131, 255)
_LONGEST_SIDE = 800
"""In pixels, of a page that is drawn only to see whether anything appears."""
_DEEPEST_FORM = 15
_LOWEST_COVER, _MOST_COVERS = 4, 50
"""In points, since anything lower is a rule; and on one page."""
# PDFium writes its answers here. Only one thread at a time may use it.
_SIDES = tuple(ctypes.c_float() for _ in range(4))
_CHANNELS = tuple(ctypes.c_uint() for _ in range(4))


class _Object(NamedTuple):
    handle: Any
    kind: int
    matrix: pypdfium2.PdfMatrix | None
    """From the space of the form that holds it to that of the page."""
    layer: tuple[int, ...]
    """The forms and optional-content marks around it, any of which may be switched off."""

    @property
    def box(self) -> Box:
        left, bottom, right, top = _SIDES
        raw.FPDFPageObj_GetBounds(self.handle, left, bottom, right, top)
        box = (left.value, bottom.value, right.value, top.value)
        return self.matrix.on_rect(*box) if self.matrix else box

    @property
    def fill(self) -> tuple[int, ...]:
        return self._colour(raw.FPDFPageObj_GetFillColor)

    @property
    def stroke(self) -> tuple[int, ...]:
        return self._colour(raw.FPDFPageObj_GetStrokeColor)

    def _colour(self, get: Any) -> tuple[int, ...]:
        red, green, blue, alpha = _CHANNELS
        if not get(self.handle, red, green, blue, alpha):
            return (0, 0, 0, 255)
        return red.value, green.value, blue.value, alpha.value


class HiddenText:
    """Switches off each page's hidden text and comments, and notes what there was."""

    def __init__(self, pdf: pypdfium2.PdfDocument) -> None:
        self._attached: set[Withheld] = {"hidden"} if pdf.count_attachments() else set()
        self._withheld: defaultdict[int, set[Withheld]] = defaultdict(set)
        self._off_page: defaultdict[int, set[str]] = defaultdict(set)
        self._covered: set[str] = set()
        self._annotated: set[int] = set()

    def remove(self, page: pypdfium2.PdfPage, index: int) -> list[Box]:
        """Switch off what a page hides, and return the boxes of its pictures and shapes."""
        self._remove_comments(page, index)
        objects = list(_objects(page.raw, None, ()))
        bounds = page.get_bbox()
        texts = [text for text in objects if text.kind == raw.FPDF_PAGEOBJ_TEXT]
        off_page: list[_Object] = []
        on_page: list[_Object] = []
        for text in texts:
            (on_page if _overlap(text.box, bounds) else off_page).append(text)
        unseen = _unseen(page, objects, on_page)
        covered = _covered(page, objects)
        if off_page or unseen or covered:
            with closing(page.get_textpage()) as text_page:
                self._covered.update(letters(_text(text, text_page)) for text in covered)
                self._off_page[index].update(letters(_text(text, text_page)) for text in off_page)
                if any(letters(_text(text, text_page)) for text in unseen):
                    self._withheld[index].add("hidden")
            _set_active(off_page + unseen + covered, False)
        return [each.box for each in objects if each.kind != raw.FPDF_PAGEOBJ_TEXT]

    def withheld(self, pages: list[list[Line]]) -> tuple[set[Withheld], list[set[Withheld]]]:
        """What the file holds beyond these pages' lines, and what each page does.

        Ink or a highlight says nothing that can be read, but on its page it counts as a comment.
        """
        whole = set(self._attached)
        if self._off_page:
            # Beamer moves a slide's later steps off its earlier pages, which hides nothing.
            shown = "".join(letters(line.text) for lines in pages for line in lines)
            for index, texts in self._off_page.items():
                if any(text not in shown for text in texts):
                    self._withheld[index].add("hidden")
            # Its page may be drawn, since the cover is drawn with it.
            if any(text not in shown for text in self._covered):
                whole.add("hidden")
        whole = whole.union(*self._withheld.values())
        for index in self._annotated:
            self._withheld[index].add("comments")
        return whole, [self._withheld[index] for index in range(len(pages))]

    def _remove_comments(self, page: pypdfium2.PdfPage, index: int) -> None:
        for position in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, position)
            kind, flags = raw.FPDFAnnot_GetSubtype(annotation), raw.FPDFAnnot_GetFlags(annotation)
            # The length is in bytes of UTF-16, with the terminator.
            said, rich, filled = (
                raw.FPDFAnnot_GetStringValue(annotation, key, None, 0) > 2
                for key in (b"Contents", b"RC", b"V")
            )
            if kind in _ATTACHMENTS or ((said or rich) and kind not in _NO_COMMENT):
                self._withheld[index].add("comments")
                raw.FPDFAnnot_SetFlags(annotation, flags | raw.FPDF_ANNOT_FLAG_HIDDEN)
            elif flags & raw.FPDF_ANNOT_FLAG_HIDDEN:
                self._withheld[index].update(["hidden"] if filled else [])
            elif filled or kind not in _NO_COMMENT:
                self._annotated.add(index)
            raw.FPDFPage_CloseAnnot(annotation)


def shows_all_of(later: pypdfium2.PdfPage, earlier: pypdfium2.PdfPage) -> bool:
    """Whether a page has all that another does, coloured alike, and covers none of its text."""
    after, before = _ink(later), _ink(earlier)
    if not before <= after:
        return False
    texts = [box for kind, box, *_ in before if kind == raw.FPDF_PAGEOBJ_TEXT]
    added = [box for kind, box, *_ in after - before if kind != raw.FPDF_PAGEOBJ_TEXT]
    return not any(_overlap(text, box) for box in added for text in texts)


def _ink(page: pypdfium2.PdfPage) -> set[tuple[Any, ...]]:
    """Tell apart all that is drawn on a page, by its place and colours or a picture's length."""
    bounds = page.get_bbox()
    return {
        (each.kind, tuple(round(x, 0) for x in box), each.fill, each.stroke, _picture_length(each))
        for each in _objects(page.raw, None, ())
        if _overlap(box := each.box, bounds)
    }


def _picture_length(drawing: _Object) -> int:
    if drawing.kind != raw.FPDF_PAGEOBJ_IMAGE:
        return 0
    return int(raw.FPDFImageObj_GetImageDataRaw(drawing.handle, None, 0))


def _objects(
    holder: Any, matrix: pypdfium2.PdfMatrix | None, layer: tuple[int, ...], depth: int = 0
) -> Iterator[_Object]:
    """The texts, paths and pictures of a page or a form, with those of the forms inside it."""
    count = raw.FPDFFormObj_CountObjects if depth else raw.FPDFPage_CountObjects
    get = raw.FPDFFormObj_GetObject if depth else raw.FPDFPage_GetObject
    for index in range(count(holder)):
        handle = get(holder, index)
        kind = raw.FPDFPageObj_GetType(handle)
        marked = layer + _layer_marks(handle) if raw.FPDFPageObj_CountMarks(handle) > 0 else layer
        if kind != raw.FPDF_PAGEOBJ_FORM:
            yield _Object(handle, kind, matrix, marked)
        elif depth < _DEEPEST_FORM:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(handle, own)
            inner = pypdfium2.PdfMatrix.from_raw(own)
            inner = inner.multiply(matrix) if matrix else inner
            yield from _objects(handle, inner, (*marked, _pointer(handle)), depth + 1)


def _layer_marks(handle: Any) -> tuple[int, ...]:
    found = []
    name, length = (ctypes.c_ushort * 3)(), ctypes.c_ulong()
    for index in range(raw.FPDFPageObj_CountMarks(handle)):
        mark = raw.FPDFPageObj_GetMark(handle, index)
        raw.FPDFPageObjMark_GetName(mark, name, 6, length)
        if length.value == 6 and bytes(name) == "OC\0".encode("utf-16-le"):
            found.append(_pointer(mark))
    return tuple(found)


def _unseen(page: pypdfium2.PdfPage, objects: list[_Object], texts: list[_Object]) -> list[_Object]:
    """The texts that lie on the page and yet leave no mark on it."""
    unpainted, white, painted = [], [], []
    for text in texts:
        mode, fill = raw.FPDFTextObj_GetTextRenderMode(text.handle), text.fill
        filled = mode == raw.FPDF_TEXTRENDERMODE_FILL
        if mode in _UNPAINTED or (filled and not fill[3]):
            unpainted.append(text)
        else:
            painted.append(text)
            if filled and fill == _WHITE:
                white.append(text)
    layers = defaultdict(list)
    for text in painted:
        if text.layer:
            layers[text.layer].append(text)
    if not (unpainted or white or layers):
        return []
    drawn = [(o.kind, o.box) for o in objects if o.kind != raw.FPDF_PAGEOBJ_TEXT and _has_ink(o)]
    # Unpainted text over a picture, or on a page of outlines, is there to say what those show.
    pictures = [box for kind, box in drawn if kind != raw.FPDF_PAGEOBJ_PATH or not painted]
    unseen = _clear_of(unpainted, pictures)
    white = _clear_of(white, [box for _, box in drawn])
    # PDFium does not tell which layers are on, so each is drawn alone to see whether it appears.
    trials = [(group, _GREY) for group in layers.values()] + [(white, _WHITE)] * bool(white)
    if trials:
        _set_active(objects, False)
        for group, paper in trials:
            unseen += group if _is_blank(page, group, paper) and _has_glyphs(page, group) else []
        _set_active(objects, True)
    return unseen


def _covered(page: pypdfium2.PdfPage, objects: list[_Object]) -> list[_Object]:
    """The texts that an opaque shape was laid over, as authors do with an answer or a name."""
    under: dict[Box, list[_Object]] = {}
    for each in reversed(objects):
        if each.kind == raw.FPDF_PAGEOBJ_PATH:
            box = each.box
            is_cover = (
                box[3] - box[1] >= _LOWEST_COVER and _draw_mode(each)[0] and each.fill[3] == 255
            )
            if is_cover and len(under) < _MOST_COVERS:
                under.setdefault(box, [])
        elif each.kind == raw.FPDF_PAGEOBJ_TEXT and under:
            box = each.box
            if cover := next((cover for cover in under if _within(box, cover)), None):
                under[cover].append(each)
    groups = [group for group in under.values() if group]
    if not groups:
        return []
    # A shape may be clipped, hollow or see-through, so only the drawn page can tell.
    whole, found = _pixels(page, _WHITE), []
    for group in groups:
        _set_active(group, False)
        found += group if _pixels(page, _WHITE) == whole and _has_glyphs(page, group) else []
        _set_active(group, True)
    return found


def _has_ink(drawing: _Object) -> bool:
    return drawing.kind != raw.FPDF_PAGEOBJ_PATH or drawing.fill != _WHITE or _draw_mode(drawing)[1]


def _draw_mode(path: _Object) -> tuple[bool, bool]:
    """Whether a path is filled, and whether it is stroked."""
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path.handle, filled, stroked)
    return bool(filled.value), bool(stroked.value)


def _clear_of(texts: list[_Object], boxes: list[Box]) -> list[_Object]:
    """The texts whose middle lies in none of the boxes."""
    clear = []
    for text in texts:
        left, bottom, right, top = text.box
        middle = ((left + right) / 2, (bottom + top) / 2) * 2
        if not any(_overlap(middle, box) for box in boxes):
            clear.append(text)
    return clear


def _is_blank(page: pypdfium2.PdfPage, texts: list[_Object], paper: tuple[int, ...]) -> bool:
    _set_active(texts, True)
    pixels = _pixels(page, paper)
    _set_active(texts, False)
    return pixels == pixels[:4] * (len(pixels) // 4)


def _pixels(page: pypdfium2.PdfPage, paper: tuple[int, ...]) -> bytes:
    scale = _LONGEST_SIDE / max(*page.get_size(), 1)
    with closing(
        page.render(scale, fill_color=paper, draw_annots=False, prefer_bgrx=True)
    ) as image:
        return bytes(image.buffer)


def _has_glyphs(page: pypdfium2.PdfPage, texts: list[_Object]) -> bool:
    """Whether the texts can be drawn at all. Those in a font that this machine lacks cannot."""
    for text in texts:
        _set_active([text], True)
        handle = raw.FPDFTextObj_GetRenderedBitmap(page.pdf, page, text.handle, 1)
        _set_active([text], False)
        if handle:
            with closing(pypdfium2.PdfBitmap.from_raw(handle)) as image:
                if any(bytes(image.buffer)):
                    return True
    return False


def _set_active(objects: list[_Object], active: bool) -> None:
    for each in objects:
        raw.FPDFPageObj_SetIsActive(each.handle, active)


def _text(text: _Object, text_page: pypdfium2.PdfTextPage) -> str:
    size = raw.FPDFTextObj_GetText(text.handle, text_page, None, 0)
    units = (ctypes.c_ushort * (size // 2))()
    raw.FPDFTextObj_GetText(text.handle, text_page, units, size)
    return bytes(units).decode("utf-16-le", "replace")


def _overlap(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _within(inner: Box, outer: Box) -> bool:
    return (
        outer[1] <= inner[1] <= inner[3] <= outer[3]
        and outer[0] <= inner[0] <= inner[2] <= outer[2]
    )


def _pointer(handle: Any) -> int:
    return ctypes.addressof(handle.contents)
