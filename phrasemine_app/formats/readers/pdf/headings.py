"""Marks the lines that are headings, by the bookmarks and by their type."""

import re
import unicodedata
from collections import Counter, defaultdict
from typing import NamedTuple

import pypdfium2

from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.headings import LABEL, could_be_heading, unnumbered
from phrasemine_app.formats.readers.pdf.lines import Line

_LARGER = 1.12
_MOST_LINES = 3
# Programs make bookmarks of pages, merged files and anchors too.
_MACHINE_MADE = re.compile(r"(?:page|slide)? ?\d+|_.*|OLE_LINK\d+|.*\.pdf|", re.IGNORECASE)
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z])((?:\.\d+)*)\.? ")
_WORD = re.compile(r"[^\W\d]{3}|[\u3040-\u9fff]{2}")


class Bookmark(NamedTuple):
    title: str
    depth: int
    page: int
    y: float | None


def read_bookmarks(pdf: pypdfium2.PdfDocument) -> list[Bookmark]:
    bookmarks = []
    for entry in pdf.get_toc():
        try:
            title = tidy(entry.get_title())
        except UnicodeError:
            continue
        target = entry.get_dest()
        page = target.get_index() if target else None
        if page is not None and page < len(pdf) and not _MACHINE_MADE.fullmatch(title):
            mode, view = target.get_view()
            y = view[1] if mode == pypdfium2.raw.PDFDEST_VIEW_XYZ and len(view) > 1 else None
            title = re.sub(r"^Slide \d+: ", "", title)
            bookmarks.append(Bookmark(title, entry.level + 1, page, y or None))
    return bookmarks


def mark_headings(pages: list[list[Line]], body: float, bookmarks: list[Bookmark]) -> None:
    # Bookmarks teach which size is which level, for the headings that they leave out.
    levels: defaultdict[float, Counter[int]] = defaultdict(Counter)
    for bookmark in bookmarks:
        line = _mark(pages[bookmark.page], bookmark)
        if line.size > body * _LARGER:
            levels[line.size][line.depth] += 1
    deepest = max((bookmark.depth for bookmark in bookmarks), default=0)
    found = [run for lines in pages for run in _set_as_headings(lines, body)]
    sizes = sorted({round(run[0].size) for run in found}, reverse=True)
    for run in found:
        first = run[0]
        if first.size in levels:
            depth = levels[first.size].most_common(1)[0][0]
        else:
            depth = deepest + 1 + sizes.index(round(first.size))
            if first.size < body * _LARGER:  # bold alone: only a number can tell its level
                number = _SECTION_NUMBER.match(first.text)
                depth += number[1].count(".") if number else 3
        for line in run:
            line.depth = depth
    headings = [line for lines in pages for line in lines if line.depth]
    ranks = {depth: rank for rank, depth in enumerate(sorted({h.depth for h in headings}), 1)}
    for line in headings:
        line.depth = ranks[line.depth]


def mark_slide_titles(pages: list[list[Line]], bookmarks: list[Bookmark]) -> None:
    for bookmark in bookmarks:
        _mark(pages[bookmark.page], bookmark._replace(depth=1))
    for lines in pages:
        if not any(line.depth for line in lines):
            title = largest_lines(lines)
            if 0 < len(title) <= _MOST_LINES and _reads_as_heading(title):
                for line in title:
                    line.depth = 1
        lines.sort(key=lambda line: not line.depth)


def largest_lines(lines: list[Line]) -> list[Line]:
    """The first run of lines in the page's largest type."""
    lines = [line for line in lines if not line.table]
    size = max((line.size for line in lines if _WORD.search(line.text)), default=0)
    run: list[Line] = []
    for line in lines:
        if line.size == size and (not run or 0 <= run[-1].y - line.y < 2 * size):
            run.append(line)
        elif run:
            break
    return run


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def _mark(lines: list[Line], bookmark: Bookmark) -> Line:
    """Mark the line that prints a bookmark's title, or add one where the bookmark points."""
    wanted = letters(unnumbered(bookmark.title))
    matches = []
    for start, line in enumerate(lines):
        if line.depth or line.table:
            continue
        printed, end = letters(unnumbered(line.text)), start + 1
        while printed and printed != wanted and wanted.startswith(printed) and end < len(lines):
            printed += letters(lines[end].text)
            end += 1
        if printed == wanted:
            matches.append((line.size, line.face == "bold", -start, end))
    if matches:
        _, _, negated, end = max(matches)
        start = -negated
        lines[start].text = " ".join(line.text for line in lines[start:end])
        del lines[start + 1 : end]
    else:
        below = (i for i, line in enumerate(lines) if bookmark.y is None or line.y <= bookmark.y)
        start = next((i for i in below if not lines[i].depth), len(lines))
        lines.insert(start, Line(bookmark.title, 0, 0, bookmark.y or 0, 0))
    lines[start].depth = bookmark.depth
    line = lines[start]
    if start and LABEL.fullmatch(lines[start - 1].text) and not lines[start - 1].depth:
        line.text = f"{lines.pop(start - 1).text} {line.text}"
    return line


def _set_as_headings(lines: list[Line], body: float) -> list[list[Line]]:
    """Short runs of lines that are larger than the text, or bold and standing alone."""
    runs: list[list[Line]] = []
    previous = None
    for position, line in enumerate(lines):
        bold = line.face == "bold" and line.size >= body * 0.95
        if line.depth or line.table or not (bold or line.size >= body * _LARGER):
            continue
        above = lines[position - 1] if position else None
        drop = above.y - line.y if above else -1
        if above and above is previous and above.size == line.size and 0 < drop < 1.6 * line.size:
            runs[-1].append(line)
        elif line.size >= body * _LARGER or not 0 <= drop < 1.35 * line.size:
            runs.append([line])
        else:
            continue
        previous = line
    return [run for run in runs if len(run) <= _MOST_LINES and _reads_as_heading(run)]


def _reads_as_heading(run: list[Line]) -> bool:
    text = " ".join(line.text for line in run)
    return could_be_heading(text) and bool(_WORD.search(text)) and run[0].face != "mono"
