"""Works out which drawn pages show a text, and where a phrase stands on one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from phrasemine_app.blocks import Block
from phrasemine_app.formats.document import Document, Page

GRID = 10_000
"""A box is measured in this many parts of its page's width and height, from the top left."""
Box = tuple[int, int, int, int]
"""Left, top, right and bottom."""

# Scripts before the CJK blocks put spaces between words, so a match there must be a whole word.
_LETTER = r"[^\W\d\u0e00-\u0eff\u2e80-\U0010ffff]"
_BROKEN = "\xad"


class Lettering(msgspec.Struct, frozen=True):
    """The text on a drawn page, and a box for each character. A soft hyphen breaks a word."""

    text: str
    boxes: list[Box]


def number_of(place: str) -> int:
    """Return 12 for `page=12` or `slide=12`, and 0 for no place."""
    return int(place.partition("=")[2] or 0)


def without_solution_pages(
    pages: Sequence[Page], blocks: Sequence[Block], cut: dict[int, bool]
) -> tuple[Page, ...]:
    """Withhold each page that shows any of a solution.

    `cut` has the indexes of the blocks that lost text, and whether the solution goes on after each.
    """
    if not pages:
        return ()
    closed: set[int] = set()
    shown_on = _pages_of(blocks, pages)
    for index, goes_on in cut.items():
        closed.update(shown_on[index])
        if goes_on:
            end = shown_on[index + 1][0] if index + 1 < len(blocks) else pages[-1].number
            closed.update(range(shown_on[index][0], end + 1))
    for page, following in zip(pages[-2::-1], pages[::-1], strict=False):
        if page.repeated and following.number in closed:
            closed.add(page.number)
    return tuple(replace(p, withheld="solutions") if p.number in closed else p for p in pages)


def with_pages_divided(book: Document, blocks: Sequence[Block]) -> Document:
    """Give each part of a book the pages that show it. `blocks` are the book's before its split.

    A page with no text goes with the text before it. The book keeps its front and its cover.
    """
    if not (book.pages and book.parts):
        return book
    shares = [book.blocks, *(part.blocks for part in book.parts)]
    shown_on = iter(_pages_of([block for share in shares for block in share], book.pages))
    holders: defaultdict[int, set[int]] = defaultdict(set)
    for at, share in enumerate(shares):
        heading = [number_of(book.parts[at - 1].place)] if at else []
        for number in heading + [number for _ in share for number in next(shown_on)]:
            holders[number].add(at)
    cover = book.pages[0].number
    if holders[cover] or all(number_of(block.place) != cover for block in blocks):
        holders[cover].add(0)
    divided: list[list[Page]] = [[] for _ in shares]
    before: set[int] = set()
    for page in book.pages:
        here = holders[page.number] or (set() if page.text_from else before)
        before = {max(here)} if here else set()
        for at in here:
            divided[at].append(replace(page, holders=len(here)))
    own, *rest = map(tuple, divided)
    parts = [replace(part, pages=pages) for part, pages in zip(book.parts, rest, strict=True)]
    return replace(book, pages=own, parts=parts)


def _pages_of(blocks: Sequence[Block], pages: Sequence[Page]) -> list[list[int]]:
    """The numbers of the pages that each block is on. Only a page's last block can run on."""
    running_on = defaultdict(list)
    for page in pages:
        if page.text_from != page.number:
            running_on[page.text_from].append(page.number)
    starts = [number_of(block.place) for block in blocks]
    last = {start: index for index, start in enumerate(starts)}
    return [[n, *(running_on[n] if last[n] == at else ())] for at, n in enumerate(starts)]


def marked(lettering: Lettering, phrases: Iterable[str]) -> list[Box]:
    """Return a box for each line of each place where one of the phrases stands on a page."""
    folded = [_folded(letter) for letter in lettering.text]
    origins = [at for at, letters in enumerate(folded) for _ in letters]
    spelt = (_spelling(phrase) for phrase in sorted(phrases, key=len, reverse=True))
    if not (choices := "|".join(filter(None, spelt))):
        return []
    pattern = re.compile(rf"(?<!{_LETTER})(?<!{_BROKEN})(?:{choices})(?!{_LETTER})")
    found = []
    for match in pattern.finditer("".join(folded)):
        boxes = lettering.boxes[origins[match.start()] : origins[match.end() - 1] + 1]
        found += _by_line([box for box in boxes if box[0] < box[2]])
    return found


def _folded(text: str) -> str:
    """Spell ligatures and superscripts out, and drop case, accents and zero-width signs."""
    letters = unicodedata.normalize("NFKD", text).casefold().replace("’", "'")
    return "".join(c for c in letters if not unicodedata.combining(c) and c != "\u200b")


def _spelling(phrase: str) -> str:
    """A pattern for a phrase, however it is spaced, hyphenated or broken over lines."""

    def letter(each: str) -> str:
        return re.escape(each) + (r"\s*" if each >= "\u2e80" else rf"(?:{_BROKEN}\s*)?")

    words = re.split(r"[\s-]+", _folded(phrase))
    return rf"[\s{_BROKEN}-]++".join(
        "".join(map(letter, word[:-1])) + re.escape(word[-1]) for word in words if word
    )


def _by_line(boxes: list[Box]) -> list[Box]:
    lines: list[Box] = []
    for left, top, right, bottom in boxes:
        last = lines[-1] if lines else (0, 0, 0, 0)
        is_level = last[1] < (top + bottom) / 2 < last[3]
        is_upright = max(abs(last[0] - left), abs(last[2] - right)) * 10 < right - left
        if lines and (is_level or is_upright):
            lines.pop()
            left, top = min(last[0], left), min(last[1], top)
            right, bottom = max(last[2], right), max(last[3], bottom)
        lines.append((left, top, right, bottom))
    return lines
