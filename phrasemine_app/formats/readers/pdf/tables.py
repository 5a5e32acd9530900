"""Finds tables by the gaps that run down through their rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from phrasemine_app.formats.readers.hiding.regions import is_delimiter
from phrasemine_app.formats.readers.hyphens import BREAK
from phrasemine_app.formats.readers.pdf.glyphs import Face
from phrasemine_app.formats.readers.pdf.lines import GAP, Cell, Line

_MARKER = re.compile(r"\W|[(\[]?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,4})[.)\]]|\[\w+\+?\d*\]")
"""A bullet or a number that opens an item of a list."""
_TALLEST_CELL = 8
"""In lines. Text that goes back up further than this has begun another column of the page."""
_BESIDE = 0.9
"""In ems: lines whose baselines are nearer than this stand side by side."""
_WIDEST_ROW = 60
_PROSE = 25
"""Closely set columns whose lines all have this many characters are the page's own."""


class _Piece(NamedTuple):
    left: float
    right: float
    text: str


@dataclass
class _Band:
    """Lines that stand side by side, and so may be a row."""

    lines: list[Line]

    @cached_property
    def cells(self) -> list[_Piece]:
        """The pieces of its lines, with those that lie over one another joined."""
        pieces = [piece for line in self.lines for piece in _pieces(line)]
        stacks: list[list[int]] = []
        right = float("-inf")
        for at in sorted(range(len(pieces)), key=lambda at: pieces[at].left):
            if pieces[at].left > right:
                stacks.append([])
            stacks[-1].append(at)
            right = max(right, pieces[at].right)
        return [_joined([pieces[at] for at in sorted(stack)]) for stack in stacks]

    @property
    def gaps(self) -> list[tuple[float, float]]:
        return [(before.right, after.left) for before, after in pairwise(self.cells)]

    def unstacked(self) -> list["_Band"]:
        """Part the rows that a label beside them all has made one band of."""
        rows = [
            line for line in self.lines if len(list(_pieces(line))) >= max(len(self.cells) - 1, 2)
        ]
        if len({round(row.y) for row in rows}) < 2:
            return [self]
        labels = [line for line in self.lines if all(line is not row for row in rows)]
        first = _Band([*(replace(label, y=rows[0].y) for label in labels), rows[0]])
        return [first, *(_Band([row]) for row in rows[1:])]

    def drop_from(self, above: "_Band") -> float:
        """The distance between the nearest baselines of the two, in ems."""
        drop = min(line.y for line in above.lines) - max(line.y for line in self.lines)
        return drop / (self.lines[0].size or 1)


def with_tables(lines: list[Line]) -> list[Line]:
    """Return a page's lines, given in the order drawn, with one in place of each table's."""
    bands = _bands([level for line in lines for level in _levelled(line)])
    found: list[Line] = []
    start = 0
    while start < len(bands):
        run = bands[start : _end(bands, start)]
        table = _table(run) if len(run) > 1 else None
        found += [table] if table else [line for band in run for line in band.lines]
        start += len(run)
    return found


def _levelled(line: Line) -> list[Line]:
    """Cut a line at each gap where its baseline moves: PDFium runs such cells into one line."""
    words = line.words
    if not line.gapped or line.face == "mono" or line.text.count(" ") != len(words) - 1:
        return [line]
    cuts = [at for at in _gaps(line) if abs(words[at].y - words[at - 1].y) > 0.45 * line.size]
    if not cuts:
        return [line]
    levels = []
    for start, end in pairwise([0, *cuts, len(words)]):
        own = words[start:end]
        text, y = " ".join(word.text for word in own), median(word.y for word in own)
        level = Line(text, own[0].left, own[-1].right, y, line.size, line.face)
        level.faces, level.words = line.faces[start:end], own
        level.gapped = bool(_gaps(level))
        levels.append(level)
    return levels


def _gaps(line: Line) -> list[int]:
    """The indexes of the words that follow a wide gap."""
    pairs = enumerate(pairwise(line.words), 1)
    return [at for at, (before, after) in pairs if after.left - before.right > GAP * line.size]


def _pieces(line: Line) -> Iterator[_Piece]:
    words = line.words
    if not line.gapped:
        yield _Piece(line.left, line.right, line.text)
        return
    cuts = _gaps(line)
    if cuts[:1] == [1] and len(cuts) == 1 and _MARKER.fullmatch(words[0].text):
        cuts = []
    for start, end in pairwise([0, *cuts, len(words)]):
        text = " ".join(word.text for word in words[start:end])
        yield _Piece(words[start].left, words[end - 1].right, text)


def _joined(pieces: list[_Piece]) -> _Piece:
    lefts, rights, texts = zip(*pieces, strict=True)
    return _Piece(min(lefts), max(rights), " ".join(texts))


def _bands(lines: list[Line]) -> list[_Band]:
    """Group lines into bands. A cell of several lines is drawn whole before the one beside it."""
    bands: list[_Band] = []
    for line in lines:
        if (
            bands
            and bands[-1].lines[-1].y > line.y + _BESIDE * line.size
            and len(bands[-1].lines) == 1
        ):
            bands.append(_Band([line]))  # as nearly every line is
            continue
        beside = 0
        for band in bands[: -_TALLEST_CELL - 2 : -1]:
            if min(each.y for each in band.lines) > line.y + _BESIDE * line.size:
                break
            beside += 1
        earlier = [each for band in bands[len(bands) - beside :] for each in band.lines]
        if (
            0 < beside <= _TALLEST_CELL
            and len(earlier) < _WIDEST_ROW
            and all(each.left < line.left or each.y > line.y + 0.5 * line.size for each in earlier)
            and not _MARKER.fullmatch(earlier[0].text)
        ):
            del bands[-beside:]
            # Beside the middle of a cell, there are as many of its lines above as below.
            for _ in range(sum(each.y < line.y - _BESIDE * line.size for each in earlier)):
                if bands and len(bands[-1].lines) == 1 and _wraps(bands[-1].lines[0], earlier[0]):
                    earlier = bands.pop().lines + earlier
            bands.append(_Band([*earlier, line]))
        else:
            bands.append(_Band([line]))
    return bands


def _wraps(above: Line, line: Line) -> bool:
    return not above.gapped and above.size == line.size and 0 < above.y - line.y < 1.35 * line.size


def _end(bands: list[_Band], start: int) -> int:
    """The index after the last band that keeps open one of the first band's gaps."""
    first = bands[start]
    end = start + 1
    if not first.lines[0].gapped and len(first.lines) == 1:
        return end
    gaps = first.gaps
    for at in range(start + 1, len(bands)):
        if not gaps or at - end > _TALLEST_CELL:
            break
        band, drop = bands[at], bands[at].drop_from(bands[at - 1])
        if (
            not 0 < drop < 4
            or abs(band.lines[0].size - first.lines[0].size) > 0.3 * first.lines[0].size
        ):
            break
        cells = band.cells
        if max(len(cells), len(gaps)) > _WIDEST_ROW:
            break
        open_ = [(float("-inf"), cells[0].left), *band.gaps, (cells[-1].right, float("inf"))]
        narrowed = ((max(a, c), min(b, d)) for a, b in gaps for c, d in open_)
        gaps = [(a, b) for a, b in narrowed if b - a > 0.5 * band.lines[0].size]
        parted = any(cells[0].right <= a and b <= cells[-1].left for a, b in gaps)
        wrapped = gaps and at == end and drop < 1.5 and cells[0].left >= gaps[0][1]
        if parted or wrapped:
            end = at + 1
        elif drop >= 1.5 and cells[-1].text.endswith((".", ":")):
            break  # a sentence between two tables
    return end


def _table(bands: list[_Band]) -> Line | None:
    bands = [row for band in bands for row in band.unstacked()]
    lines = [line for band in bands for line in band.lines]
    full = [band for band in bands if len(band.cells) > 1]
    columns = _columns(bands)
    if len(full) < 2 or len(full) * len(columns) < 6 or len(columns) > _WIDEST_ROW:
        return None
    pieces = [piece for line in lines for piece in _pieces(line)]
    stacks = [[p for p in pieces if _spanned(p, columns) == [at]] for at in range(len(columns))]
    size = median(line.size for line in lines)
    if (
        sum(line.face == "mono" for line in lines) > 0.7 * len(lines)
        or sum(_is_aligned(stack, size) for stack in stacks) < max(2, 0.7 * len(stacks))
        or any(is_delimiter(piece.text) for piece in pieces)
        or (
            median(band.drop_from(above) for above, band in pairwise(bands)) < 1.5
            and all(stack and median(len(p.text) for p in stack) >= _PROSE for stack in stacks)
        )
    ):
        return None
    rows = _rows(bands, columns)
    texts = [cell.text for row in rows for cell in row if cell.text]
    is_formula = len(rows) < 4 and sum("=" in text for text in texts) * 5 > len(texts)
    # The labels of a diagram line up too, but leave more holes.
    if is_formula or len(texts) < (0.55 if len(rows) > 4 else 0.75) * len(rows) * len(columns):
        return None
    text = " ".join(texts)
    face: Face = "bold" if all(line.face == "bold" for line in bands[0].lines) else "plain"
    return Line(text, columns[0][0], columns[-1][1], lines[0].y, size, face, table=rows)


def _columns(bands: list[_Band]) -> list[tuple[float, float]]:
    """The left and right edge of each column, going by the fullest rows first."""
    columns: list[tuple[float, float]] = []
    for band in sorted(bands, key=lambda band: -len(band.cells)):
        for cell in band.cells:
            match _spanned(cell, columns):
                case []:
                    columns = sorted([*columns, (cell.left, cell.right)])
                case [at]:
                    columns[at] = min(columns[at][0], cell.left), max(columns[at][1], cell.right)
        if len(columns) > _WIDEST_ROW:
            return columns
    # A heading that is centred over short cells overlaps none of them.
    for at in reversed(range(len(columns) - 1)):
        filled = ([_spanned(cell, columns) for cell in band.cells] for band in bands)
        if not any([at] in spans and [at + 1] in spans for spans in filled):
            columns[at : at + 2] = [(columns[at][0], columns[at + 1][1])]
    return columns


def _spanned(piece: _Piece, columns: list[tuple[float, float]]) -> list[int]:
    return [at for at, (a, b) in enumerate(columns) if piece.left <= b and a <= piece.right]


def _is_aligned(stack: list[_Piece], size: float) -> bool:
    """Whether most of a column's pieces share a left edge, a right edge or a middle."""
    if len(stack) < 2:
        return False
    sides = zip(*((p.left, p.right, (p.left + p.right) / 2) for p in stack), strict=True)
    for edges in sides:
        usual = median(edges)
        if sum(abs(edge - usual) < 0.3 * size for edge in edges) >= max(2, 0.6 * len(stack)):
            return True
    return False


def _rows(bands: list[_Band], columns: list[tuple[float, float]]) -> list[list[Cell]]:
    drops = [0.0, *(band.drop_from(above) for above, band in pairwise(bands))]
    fullest = max(len(band.cells) for band in bands)
    # Rows stand further apart than the lines of a cell, in all but the tightest tables.
    apart = [drop for drop, band in zip(drops, bands, strict=True) if len(band.cells) == fullest]
    between_rows = median([drop for drop in apart if drop] or [0])
    rows: list[dict[int, Cell]] = []
    for band, drop in zip(bands, drops, strict=True):
        placed = [(_spanned(piece, columns) or [0], piece.text) for piece in band.cells]
        above = rows[-1] if rows else {}
        goes_on = [
            span[0] in above and (text[:1].islower() or above[span[0]].text.endswith(BREAK))
            for span, text in placed
        ]
        if drop < 0.87 * between_rows:
            has_number = any(text[:1].isdigit() for _, text in placed)
            wraps = len(placed) * 2 <= fullest or (any(goes_on) and not has_number)
        else:
            wraps = len(placed) < fullest and all(goes_on)
        if not (rows and drop < 1.5 and wraps):
            rows.append({})
        for span, text in placed:
            before = rows[-1].get(span[0], Cell("", len(span)))
            rows[-1][span[0]] = Cell(f"{before.text} {text}".lstrip(), before.span)
    return [list(_filled(row, len(columns))) for row in rows]


def _filled(row: dict[int, Cell], width: int) -> Iterator[Cell]:
    """A row's cells from left to right, with the empty ones."""
    at = 0
    while at < width:
        cell = row.get(at, Cell(""))
        span = min([cell.span, *(later - at for later in row if later > at)])
        yield Cell(cell.text, span)
        at += span
