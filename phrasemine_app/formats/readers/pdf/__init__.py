"""Reads a PDF's bytes into a `Document`, recovering its structure from the glyphs' positions.

Each module is one step, but for `drawing`, which makes pictures of pages. They may import
`hyphens`, `hiding` and the shared modules of `formats`.
"""

import re
from contextlib import closing

import pypdfium2
from msgspec.structs import replace

from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.document import Document, Limits, Notice, Page, check_size
from phrasemine_app.formats.headings import slug
from phrasemine_app.formats.markup.documents import document_from_html
from phrasemine_app.formats.readers.pdf import headings, margins, ocr, overlays
from phrasemine_app.formats.readers.pdf.columns import in_reading_order
from phrasemine_app.formats.readers.pdf.elements import to_html
from phrasemine_app.formats.readers.pdf.hidden import HiddenText
from phrasemine_app.formats.readers.pdf.lines import Line, body_size, read_lines, without_scripts
from phrasemine_app.formats.readers.pdf.opening import opened
from phrasemine_app.formats.readers.pdf.paragraphs import mark_drawn_bullets, paragraphs_of
from phrasemine_app.formats.readers.pdf.tables import with_tables

_WORDS_ON_A_SLIDE = 150


def read(data: bytes, limits: Limits) -> Document:
    with opened(data) as pdf:
        return _read(pdf, limits)


def _read(pdf: pypdfium2.PdfDocument, limits: Limits) -> Document:
    hidden = HiddenText(pdf)
    pages, sizes, scans = _read_pages(pdf, hidden, limits)
    recognised = ocr.read_scans(pdf, scans)
    pages = [recognised.get(index) or lines for index, lines in enumerate(pages)]
    withheld, withheld_on = hidden.withheld(pages)
    words = sum(line.text.count(" ") + 1 for lines in pages for line in lines)
    wide = sum(width > height for width, height in sizes.values())
    slides = wide * 2 > len(pages) > 1 and words < _WORDS_ON_A_SLIDE * len(pages)
    repeated, steps = overlays.remove_repeats(pdf, pages) if slides else (set(), set())
    body = body_size(pages)
    printed = margins.without_running_heads(pages, body, slides)
    pages = [margins.without_contents(lines) for lines in printed]
    pages = [
        lines if recognised.get(index) else in_reading_order(with_tables(lines))
        for index, lines in enumerate(pages)
    ]
    title = _title(pdf, pages, body)
    bookmarks = headings.read_bookmarks(pdf)
    if slides:
        emptied = {index for index in repeated if not pages[index]}
        headings.mark_slide_titles(pages, overlays.past_repeats(bookmarks, emptied))
    else:
        headings.mark_headings(pages, body, bookmarks)
    paragraphs = paragraphs_of(pages)
    text_from = {index + 1: index + 1 for index, lines in enumerate(printed) if lines}
    text_from |= {n: each.pages[0] for each in paragraphs for n in each.pages if n > each.pages[0]}
    document = document_from_html(
        to_html(paragraphs, pages, body),
        kind="slides" if slides else "document",
        title=title,
        notices=[Notice("scan", place=f"page={at + 1}") for at in scans if at not in recognised],
        withheld=withheld,
    )
    drawn = (
        Page(
            index + 1,
            *size,
            withheld=min(withheld_on[index]) if withheld_on[index] else "",
            text_from=text_from.get(index + 1, 0),
            repeated=index in repeated,
        )
        for index, size in sizes.items()
        if index not in steps
    )
    return replace(document, pages=tuple(drawn))


def _read_pages(
    pdf: pypdfium2.PdfDocument, hidden: HiddenText, limits: Limits
) -> tuple[list[list[Line]], dict[int, tuple[int, int]], list[int]]:
    """Return each page's lines, the sizes of those that are not blank, and which are scans."""
    pages, sizes, scans = [], {}, []
    length = 0
    for index in range(len(pdf)):
        with closing(pdf[index]) as page:
            shapes = hidden.remove(page, index)
            pages.append(lines := read_lines(page))
            mark_drawn_bullets(lines, shapes)
            if pypdfium2.raw.FPDFPage_CountObjects(page):
                width, height = (max(round(side), 1) for side in page.get_size())
                sizes[index] = width, height
            if shapes and ocr.is_scan(page, lines):
                scans.append(index)
        length += sum(len(line.text) for line in lines)
        check_size(length, limits.text_size, "The text")
    return pages, sizes, scans


def _title(pdf: pypdfium2.PdfDocument, pages: list[list[Line]], body: float) -> str:
    """Return the title in the metadata if the opening pages print it, or else the largest lines."""
    try:
        stated = tidy(pdf.get_metadata_value("Title"))
    except UnicodeError:
        stated = ""
    opening = [lines for lines in pages[:4] if lines]
    printed = headings.letters(" ".join(line.text for lines in opening for line in lines[:40]))
    largest = headings.largest_lines(opening[0]) if opening else []
    shown = tidy(without_scripts(" ".join(line.text for line in largest)))
    if not largest or largest[0].size < body * 1.15 or not re.fullmatch(r".{4,160}", shown):
        shown = ""
    if slug(stated) and headings.letters(stated) in printed and stated not in shown:
        return stated
    return shown or (stated if slug(stated) and headings.letters(stated) in printed else "")
