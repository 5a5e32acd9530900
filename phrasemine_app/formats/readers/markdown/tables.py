"""Rewrites Pandoc's grid, simple and multiline tables as the pipe tables that the parser reads.

>>> print(as_commonmark("Fruit   Price\\n-----  ------\\nFig         2"))
| Fruit | Price |
| --- | --: |
| Fig | 2 |
"""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise, takewhile

from phrasemine_app.formats.readers.hiding.markdown import code_lines

_MAY_HOLD_ONE = re.compile(r"^ {0,3}(?:\+[-=:]|--+ +--)", re.MULTILINE)
_BORDER = re.compile(r" {0,3}\+(?::?[-=]+:?\+)+\s*")
_COLUMNS = re.compile(r" {0,3}--+(?: +--+)+\s*")
_RULE = re.compile(r" {0,3}-{10,}\s*")
_ITEM = re.compile(r"[-*+] ")
_MOST_HEADER_LINES, _MOST_LINES = 5, 2000
_ALIGNMENTS = {(False, True): "--:", (True, True): ":-:"}
"""By whether a grid's border has a colon on the left and on the right."""

Row = list[list[str]]
"""The lines of each cell."""


def as_commonmark(text: str) -> str:
    if not _MAY_HOLD_ONE.search(text):
        return text
    lines = text.split("\n")
    code, number = code_lines(lines), 0
    kept: list[str] = []
    while number < len(lines):
        line, found = lines[number], None
        if number not in code and _BORDER.fullmatch(line):
            found = _grid(lines, number)
        elif number not in code and _COLUMNS.fullmatch(line):
            found = _simple(lines, number, kept)
        written, number = found or ([line], number + 1)
        kept += written
    return "\n".join(kept)


def _grid(lines: list[str], start: int) -> tuple[list[str], int] | None:
    """Return a grid table's new lines and the number of the line after it."""
    ahead = (lines[number].strip() for number in range(start, len(lines)))
    drawn = list(takewhile(lambda line: line.startswith(("+", "|")), ahead))
    if len(drawn) < 3:
        return None
    width, end = drawn[0].count("+") - 1, start + len(drawn)
    rows: list[Row] = []
    for is_border, run in groupby(drawn, lambda line: bool(_BORDER.fullmatch(line))):
        cut = [re.split(r"(?<!\\)\|", line)[1:-1] for line in run]
        if not is_border and any(len(cells) != width for cells in cut):
            return ["```", *drawn, "```"], end  # only its drawing shows which cells are merged
        rows += [] if is_border else [[list(cell) for cell in zip(*cut, strict=True)]]
    ruled = next((line for line in drawn[1:] if "=" in line and _BORDER.fullmatch(line)), "")
    edges = [(each[0] == ":", each[-1] == ":") for each in (ruled or drawn[0]).split("+")[1:-1]]
    alignments = [_ALIGNMENTS.get(each, "---") for each in edges]
    return (_piped(rows, alignments, has_header=bool(ruled)), end) if rows else None


def _simple(lines: list[str], at: int, kept: list[str]) -> tuple[list[str], int] | None:
    """Read the table whose columns the dashes on line `at` give, and take its header off `kept`."""
    above = list(takewhile(str.strip, reversed(kept[-_MOST_HEADER_LINES - 1 :])))[::-1]
    is_ruled = bool(above and _RULE.fullmatch(above[0]))
    header, below = above[is_ruled:], lines[at + 1 : at + _MOST_LINES]
    if is_ruled or not above:  # it runs on past blank lines, to another line of dashes
        body = list(takewhile(lambda line: not _is_dashes(line), below))
        if len(body) == len(below) or not (body and body[0].strip()):
            return None
    else:
        body = list(takewhile(lambda line: line.strip() and not _is_dashes(line), below))
        if len(header) > 1 or not body:
            return None
    end = at + 1 + len(body)
    spans = [dashes.span() for dashes in re.finditer("-+", lines[at])]
    cuts = list(pairwise([0, *(start for start, _ in spans[1:]), None]))
    runs = [list(run) for filled, run in groupby(body, lambda line: bool(line.strip())) if filled]
    if not (is_ruled or len(runs) > 1):
        runs = [[line] for line in body]
    rows = [[[line[a:b] for line in run] for a, b in cuts] for run in filter(None, [header, *runs])]
    del kept[len(kept) - len(above) :]
    alignments = [_alignment((header or body)[0], *span) for span in spans]
    is_closed = end < len(lines) and _is_dashes(lines[end])
    return _piped(rows, alignments, has_header=bool(header)), end + is_closed


def _is_dashes(line: str) -> bool:
    return bool(_RULE.fullmatch(line) or _COLUMNS.fullmatch(line))


def _alignment(line: str, start: int, end: int) -> str:
    """Tell a column's alignment by where its first text stands over its dashes."""
    text = line[start:end].ljust(end - start)
    if not text.strip() or text[0] != " ":
        return "---"
    return ":-:" if text[-1] == " " else "--:"


def _piped(rows: list[Row], alignments: Sequence[str], *, has_header: bool) -> list[str]:
    written = [[_cell(lines) for lines in row] for row in rows]
    header = written.pop(0) if has_header else [""] * len(alignments)
    return [f"| {' | '.join(cells)} |" for cells in (header, alignments, *written)]


def _cell(lines: list[str]) -> str:
    """Put a cell on one line, with a break before each item and paragraph."""
    text = ""
    for before, line in pairwise(["", *map(str.strip, lines)]):
        item = _ITEM.match(line)
        if line and text:
            text += "<br>" if item or not before else " "
        text += f"• {line[2:]}" if item else line
    return re.sub(r"(?<!\\)\|", r"\\|", text)
