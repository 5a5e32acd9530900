"""Running heads, footers, page numbers, and the dotted lines of a table of contents."""

import re
from collections import Counter, defaultdict

from phrasemine_app.formats.readers.pdf.lines import Line

_ROMAN = r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    rf"[-–— ]*(?:(?:page|seite|p[aá]gina|slide|p\.) ?)?(?:\d{{1,4}}|{_ROMAN})"
    r"(?: ?(?:of|von|de|/) ?\d+)?[-–— ]*",
    re.IGNORECASE,
)
_NUMBER_AT_AN_END = re.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$")
_VARYING = re.compile(rf"\d+|\b{_ROMAN}\b| ")
_LEADER = re.compile(r"(?:\. ?){5} ?[\divx]+$")


def without_running_heads(pages: list[list[Line]], body: float, slides: bool) -> list[list[Line]]:
    # A running head is at a height where most pages' lines repeat, or count the pages.
    heights: defaultdict[int, list[tuple[int, Line]]] = defaultdict(list)
    outermost = [_outermost(lines) for lines in pages]
    pages_with = Counter(text for lines in outermost for text in {line.text for line in lines})
    for number, lines in enumerate(outermost):
        for line in lines:
            everywhere = not slides and pages_with[line.text] > max(2, 0.4 * len(pages))
            if everywhere or line.size <= body * 1.25 or _PAGE_NUMBER.fullmatch(line.text):
                heights[round(line.y / 3)].append((number, line))
    found = [line for level in heights.values() for line in _running_heads(level, len(pages))]
    if _length(found) * 2 > sum(map(_length, pages)):  # sparse pages, whose text is all at an edge
        found = [line for line in found if _PAGE_NUMBER.fullmatch(line.text)]
    running = set(map(id, found))
    return [[line for line in lines if id(line) not in running] for lines in pages]


def without_contents(lines: list[Line]) -> list[Line]:
    return [line for line in lines if not _LEADER.search(line.text)]


def _outermost(lines: list[Line]) -> list[Line]:
    """Up to three rows at the top and at the bottom, where a gap parts them from the text."""
    found: dict[int, Line] = {}
    downwards = sorted(lines, key=lambda line: -line.y)
    for side in (downwards, downwards[::-1]):
        rows, apart = 1, 0
        for count, line in enumerate(side, 1):
            gap = abs(line.y - side[count].y) if count < len(side) else 0
            if gap > 1.7 * line.size or (rows == 1 and _PAGE_NUMBER.fullmatch(line.text)):
                apart = count
            rows += gap > 2
            if rows > 3:
                break
        found |= {id(line): line for line in side[: apart or (len(side) == 1)]}
    return list(found.values())


def _running_heads(level: list[tuple[int, Line]], page_count: int) -> list[Line]:
    wordings = Counter(wording for _, wording in {(n, _wording(line)) for n, line in level})
    offsets = Counter(offset for number, line in level for offset in _offsets(number, line))
    often = 2 if page_count <= 4 else 3
    found = [
        line
        for number, line in level
        if _PAGE_NUMBER.fullmatch(line.text)
        or wordings[_wording(line)] >= often
        or any(offsets[offset] >= 3 for offset in _offsets(number, line))
    ]
    if len(level) < page_count / 5 or len(found) < len(level) / 2:
        return [line for line in found if _PAGE_NUMBER.fullmatch(line.text)]
    if len(found) >= max(8, len(level) * 0.8):  # the few others head chapters of a page or two
        return [line for _, line in level]
    return found


def _length(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines)


def _wording(line: Line) -> str:
    return _VARYING.sub("", line.text)


def _offsets(number: int, line: Line) -> set[int]:
    return {int(printed) - number for printed in _NUMBER_AT_AN_END.findall(line.text)}
