"""Reads once a slide that is built up over several pages, as Beamer's overlays are."""

import re
from contextlib import closing, suppress

import pypdfium2

from phrasemine_app.formats.readers.pdf.headings import Bookmark
from phrasemine_app.formats.readers.pdf.hidden import shows_all_of
from phrasemine_app.formats.readers.pdf.lines import Line

_COUNTER = re.compile(r"(?:^| )\d+(?: ?/ ?\d+)?$")
_AGAIN = re.compile(r" \(\d+\)$")
_FOOT = 4
"""In ems: how near the bottom of a slide its number stands."""


def remove_repeats(
    pdf: pypdfium2.PdfDocument, pages: list[list[Line]]
) -> tuple[set[int], set[int]]:
    """Take from each step of a slide the lines that its next step has too.

    Returns the indexes of the pages that lost lines. Then returns those of the steps among them
    that show nothing, not even a figure or a colour, that the next does not.
    """
    repeated, steps = set(), set()
    for index in range(len(pages) - 1):
        lines, following = pages[index], pages[index + 1]
        if not (lines and following):
            continue
        own = _not_in(lines, following)
        # Beamer gives a frame's pages one label, even if a later step replaces some of its text.
        label = _label(pdf, index)
        if not own or (label and label == _label(pdf, index + 1) and lines[0] not in own):
            pages[index] = own
            repeated.add(index)
            if not own and _is_step(pdf, index):
                steps.add(index)
    return repeated, steps


def past_repeats(bookmarks: list[Bookmark], emptied: set[int]) -> list[Bookmark]:
    """Move the bookmarks of a slide's steps to the page with its text, and keep one of a title."""
    last: dict[int, int] = {}
    for index in sorted(emptied, reverse=True):
        last[index] = last.get(index + 1, index + 1)
    moved: dict[tuple[str, int], Bookmark] = {}
    for mark in bookmarks:
        page = last.get(mark.page, mark.page)
        moved.setdefault((_AGAIN.sub("", mark.title), page), mark._replace(page=page))
    return list(moved.values())


def _not_in(lines: list[Line], following: list[Line]) -> list[Line]:
    """The lines that the next page neither repeats nor lengthens, but for the page's number."""
    later = "".join(map(_placed, following))
    foot = min(lines, key=lambda line: line.y)
    counts_pages = foot.size <= min(line.size for line in lines) < max(line.size for line in lines)
    if counts_pages and _COUNTER.search(foot.text) and foot.y < _FOOT * foot.size:
        lines = [line for line in lines if line is not foot]
    return [line for line in lines if _placed(line) not in later]


def _placed(line: Line) -> str:
    # The same line further left or right is another: in code, it is indented differently.
    return f"\n{round(line.left / 4) if line.face == 'mono' else ''} {line.text} "


def _label(pdf: pypdfium2.PdfDocument, index: int) -> str:
    with suppress(UnicodeError):
        return str(pdf.get_page_label(index))
    return ""


def _is_step(pdf: pypdfium2.PdfDocument, index: int) -> bool:
    with closing(pdf[index]) as page, closing(pdf[index + 1]) as following:
        return shows_all_of(following, page)
