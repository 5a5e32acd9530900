"""Reads a PDF's bytes into a `Document`, recovering its structure from the glyphs' positions.

Each module is one step. They may import `hyphens` and the shared modules of `formats`.
"""

import re
import threading
from contextlib import closing

import pypdfium2

from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.document import Document, Limits, ReadError, check_size
from phrasemine_app.formats.headings import slug
from phrasemine_app.formats.readers.pdf import headings, margins, ocr, paragraphs
from phrasemine_app.formats.readers.pdf.columns import in_reading_order
from phrasemine_app.formats.readers.pdf.hidden import HiddenText
from phrasemine_app.formats.readers.pdf.lines import Line, body_size, read_lines

_PDFIUM = threading.Lock()
"""PDFium is not thread-safe."""
_WORDS_ON_A_SLIDE = 150


def read(data: bytes, limits: Limits) -> Document:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            return _read(pdf, limits)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise ReadError("The PDF is protected by a password. Save it without one.") from None
        raise ReadError(
            "The PDF is damaged or cut short. Save or download it again, and upload the new copy."
        ) from None


def _read(pdf: pypdfium2.PdfDocument, limits: Limits) -> Document:
    pages: list[list[Line]] = []
    scans = []
    hidden = HiddenText(pdf)
    wide = length = 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page:
            hidden.remove(page)
            lines = read_lines(page)
            wide += page.get_width() > page.get_height()
            if ocr.is_scan(page, lines):
                scans.append(number)
        pages.append(in_reading_order(lines))
        length += sum(len(line.text) for line in lines)
        check_size(length, limits.text_size, "The text")
    for number, lines in ocr.read_scans(pdf, scans):
        pages[number] = lines
    withheld = hidden.withheld(pages)
    words = sum(line.text.count(" ") + 1 for lines in pages for line in lines)
    slides = wide * 2 > len(pages) > 1 and words < _WORDS_ON_A_SLIDE * len(pages)
    body = body_size(pages)
    pages = margins.without_running_heads(pages, body, slides)
    title = _title(pdf, pages, body)
    bookmarks = headings.read_bookmarks(pdf)
    if slides:
        headings.mark_slide_titles(pages, bookmarks)
    else:
        headings.mark_headings(pages, body, bookmarks)
    blocks = paragraphs.to_blocks(pages)
    return Document(title, blocks, "slides" if slides else "document", withheld=withheld)


def _title(pdf: pypdfium2.PdfDocument, pages: list[list[Line]], body: float) -> str:
    """Return the title in the metadata if the opening pages print it, or else the largest lines."""
    try:
        stated = tidy(pdf.get_metadata_value("Title"))
    except UnicodeError:
        stated = ""
    opening = [lines for lines in pages[:4] if lines]
    printed = headings.letters(" ".join(line.text for lines in opening for line in lines[:40]))
    largest = headings.largest_lines(opening[0]) if opening else []
    shown = tidy(" ".join(line.text for line in largest))
    if not largest or largest[0].size < body * 1.15 or not re.fullmatch(r".{4,160}", shown):
        shown = ""
    if slug(stated) and headings.letters(stated) in printed and stated not in shown:
        return stated
    return shown or (stated if slug(stated) and headings.letters(stated) in printed else "")
