"""Cuts out what lies between delimiters such as BEGIN SOLUTION and END SOLUTION."""

import re
from functools import cached_property

from msgspec.structs import replace

from phrasemine_app.blocks import Block
from phrasemine_app.formats.document import Document, Withheld
from phrasemine_app.formats.markup import passages
from phrasemine_app.formats.markup.documents import with_html
from phrasemine_app.formats.pages import without_solution_pages

_REGION = r"(?:SOLUTIONS?|ANSWERS?|HIDDEN[ _-]TESTS?|MARK[ _-]SCHEME|INSTRUCTOR(?:[ _-]\w+)?)"
_DELIMITER = re.compile(
    # In capitals, or in any case if it is alone on its line.
    rf"(?<![\w`])(?:(BEGIN|START|END)[ _-]{_REGION}|{_REGION}[ _-](BEGIN|START|END)S?)\b"
    rf"(?: NO PROMPT)?|^[^\w`\n]{{0,40}}(?i:(begin|end)[ _-]{_REGION})(?=\W*$)"
)
_COMMENT_SIGNS = "#%/;=*<!>-"
_REGION_WORDS = ("solution", "answer", "hidden", "scheme", "instructor")
"""Every delimiter holds one, which is far quicker to look for."""
_END = re.compile(rf"END[ _-]{_REGION}|{_REGION}[ _-]END", re.IGNORECASE)
_SURE = re.compile(r"BEGIN[ _-](?!ANSWER)")
"""The delimiters that open a region even with no END. The others may be a worksheet's words."""


def _may_delimit(text: str) -> bool:
    return any(map(text.lower().__contains__, _REGION_WORDS))


def _is_end(delimiter: re.Match[str]) -> bool:
    return delimiter[delimiter.lastindex or 0].lower() == "end"


def is_delimiter(line: str) -> bool:
    """Whether a line only opens or closes a region, and so must not be joined to another."""
    return len(line) < 40 and bool(_DELIMITER.fullmatch(line.strip(f" {_COMMENT_SIGNS}")))


class SolutionRegions:
    """Cuts the solution regions from a text, which is given whole and then piece by piece."""

    def __init__(self, whole: str) -> None:
        self.inside = False
        self.found = False
        self._whole = whole
        self._ends_seen = 0
        self._listing: int | None = None

    def outside(self, text: str, listing: int | None = None) -> str:
        """Return the part of the next piece that is in no region.

        `listing` identifies the code block that holds the piece, if any. A region that opens in
        one and is never closed ends with it.
        """
        if self.inside and self._listing not in (None, listing) and not self._ends_later:
            self.inside = False
        if not _may_delimit(text):
            return "" if self.inside else text
        return "".join(self._line(line, listing) for line in text.splitlines(keepends=True))

    @property
    def _ends_later(self) -> bool:
        return self._ends_seen < self._ends

    @cached_property
    def _ends(self) -> int:
        return len(_END.findall(self._whole))

    def _line(self, line: str, listing: int | None) -> str:
        kept: list[str] = []
        position = 0
        delimiters = list(_DELIMITER.finditer(line)) if _may_delimit(line) else []
        for delimiter in delimiters:
            start, end = delimiter.span()
            if not self.inside:
                # A sentence may say "BEGIN ANSWER ON A NEW PAGE", or mention a delimiter.
                before = line[max(start - 9, 0) : start].rstrip()
                after = line[end : end + 9].strip(f"\n {_COMMENT_SIGNS}")
                in_comment = bool(before) and before[-1] in "#%/;=-"
                paired = delimiter is not delimiters[-1] and _is_end(delimiters[-1])
                quoted = line.startswith(("`", "</code>"), end)
                if quoted or (after and not (in_comment or paired)):
                    continue
                bounded = self._ends_later or listing is not None
                if not (_is_end(delimiter) or bounded or _SURE.search(delimiter[0])):
                    continue
                self._listing = listing
                kept.append(line[position:start])
            self.inside = not _is_end(delimiter)
            self._ends_seen += not self.inside
            self.found |= self.inside
            position = end
        if not position:
            return "" if self.inside else line
        if not self.inside:
            kept.append(line[position:].lstrip(f" {_COMMENT_SIGNS}"))
        words = [piece.rstrip(f"\n {_COMMENT_SIGNS}") for piece in kept if re.search(r"\w", piece)]
        return " ".join(words) + "\n" if words else ""


def ends_region(text: str) -> bool:
    """Whether a text holds a delimiter such as END SOLUTION."""
    return bool(_END.search(text))


def without_solutions(text: str) -> tuple[str, set[Withheld]]:
    """Return a text without its solution regions, and whether it had any."""
    regions = SolutionRegions(text)
    return regions.outside(text), {"solutions"} if regions.found else set()


def without_solution_blocks(document: Document) -> Document:
    """Cut the solution regions from a document of a format that has no source text to cut."""
    whole = "\n".join(block.text for block in document.blocks)
    lines = filter(_may_delimit, whole.splitlines())
    if not any(map(_DELIMITER.search, lines)):
        return document
    regions = SolutionRegions(whole)
    kept, changed = [], {}
    blocks: list[Block] = []
    for passage in passages.divide(document.html):
        if passage.block is None:
            kept += [] if regions.inside else [passage]
            continue
        if (text := regions.outside(passage.block.text)) == passage.block.text:
            kept.append(passage)
        else:
            changed[len(blocks)] = regions.inside
            kept += [passage.reworded(text.rstrip())] if text.strip() else []
        blocks.append(passage.block)
    if not regions.found:
        return document
    cut = with_html(document, passages.join(kept))
    pages = without_solution_pages(document.pages, blocks, changed)
    return replace(cut, withheld=document.withheld | {"solutions"}, pages=pages)
