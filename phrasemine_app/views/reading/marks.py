"""Mark phrases in a document's HTML, even where they run across bold words or links."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from html import escape, unescape
from itertools import accumulate

from phrasemine_app.models.resources import MOST_MARKS

_MARKUP = re.compile(
    r"""(<math\b.*?</math>|<sup class="mark">.*?</sup>|<(?:[^>"]|"[^"]*")*+>)""", re.DOTALL
)
"""A tag, or the whole of a formula or a footnote's mark, since a phrase is never inside those."""
_INLINE = re.compile(
    r"</?(?:a|abbr|b|bdi|cite|code|dfn|em|i|ins|kbd|mark|q|samp|small|span|strong|sub|sup|tt|u"
    r"|var|wbr)[ >]"
)
_BREAK = "\0"
"""Stands for the edge of a block, which no phrase crosses."""
# Scripts before the CJK blocks put spaces between words, so a match there must be a whole word.
_LETTER = r"[^\W\u0e00-\u0eff\u2e80-\U0010ffff]"
_WORD = re.compile(rf"{_LETTER}+|\w")
LONGEST = 200
LONGEST_PASSAGE = 500
_RUN = 5
"""So many words in a row tell where a passage is, even if a formula breaks it up."""

Span = tuple[int, int]


def marked(html: str, phrases: Sequence[str], near: str = "") -> str:
    """Put phrases, and the passage `near`, in `mark` elements.

    The passage is `#marked` or, if it is not there, the first phrase is.
    """
    passage = _located(_text(html), near) if near else None
    if passage:
        html = _with_marks(html, [passage], '<mark class="pm-passage">', has_target=True)
    if pattern := _any_of(phrases):
        matches = [match.span() for match in pattern.finditer(_text(html))]
        html = _with_marks(html, matches, "<mark>", has_target=not passage)
    return html


def sheet_with(sheets: Sequence[str], phrases: Sequence[str], near: str = "") -> int:
    """Return the number of the sheet with the most of `near`, or else the first with a phrase."""
    if len(sheets) < 2:
        return 1
    text_of = cache(_text)
    if patterns := [_in_a_row(_WORD.findall(run)) for run in runs(near)]:
        held = [sum(bool(each.search(text_of(sheet))) for each in patterns) for sheet in sheets]
        if any(held):
            return held.index(max(held)) + 1
    pattern = _any_of(phrases)
    return next((n for n, s in enumerate(sheets, 1) if pattern and pattern.search(text_of(s))), 1)


def runs(near: str) -> list[str]:
    """Cut a passage into runs of a few words, of which most are found wherever it is shown."""
    words = list(_WORD.finditer(near[:LONGEST_PASSAGE]))
    starts = [*range(0, len(words) - _RUN, _RUN), max(0, len(words) - _RUN)] if words else []
    return [near[words[at].start() : words[at : at + _RUN][-1].end()] for at in starts]


def first_with(texts: Sequence[str], phrases: Sequence[str]) -> int | None:
    """Return the index of the first plain text with one of the phrases, if any has."""
    pattern = _any_of(phrases)
    return next((at for at, text in enumerate(texts) if pattern and pattern.search(text)), None)


def _plain(pieces: list[str]) -> list[str]:
    """Return what each piece adds to the text as it is read."""
    return [
        ("" if _INLINE.match(piece) else " " if piece == "<br>" else _BREAK)
        if at % 2
        else unescape(piece)
        for at, piece in enumerate(pieces)
    ]


def _text(html: str) -> str:
    return "".join(_plain(_MARKUP.split(html)))


def _with_marks(html: str, spans: Sequence[Span], tag: str, *, has_target: bool) -> str:
    """Mark stretches of the text as it is read. With `has_target`, the first is `#marked`."""
    pieces = _MARKUP.split(html)  # text is at the even indexes
    plain = _plain(pieces)
    starts = [0, *accumulate(map(len, plain))]
    cuts: defaultdict[int, list[tuple[int, int, str]]] = defaultdict(list)
    for start, end in spans:
        opening = bisect_right(starts, start) - 1
        for at in range(opening + opening % 2, bisect_right(starts, end - 1), 2):
            if plain[at].strip("\n"):
                own = tag.replace("<mark", '<mark id="marked"') if has_target and not cuts else tag
                cuts[at].append((max(start - starts[at], 0), end - starts[at], own))
    for at, own_cuts in cuts.items():
        pieces[at] = _wrapped(plain[at], own_cuts)
    return "".join(pieces)


def _wrapped(text: str, cuts: list[tuple[int, int, str]]) -> str:
    parts, done = [], 0
    for start, end, tag in cuts:
        parts += [escape(text[done:start]), tag, escape(text[start:end]), "</mark>"]
        done = end
    return "".join([*parts, escape(text[done:])])


def _any_of(phrases: Sequence[str]) -> re.Pattern[str] | None:
    """Compile a pattern for the longest of the phrases, however it is spaced or hyphenated."""
    some = (phrase[:LONGEST].replace(_BREAK, " ") for phrase in phrases[:MOST_MARKS])
    worded = [phrase.split() for phrase in sorted(some, key=len, reverse=True)]
    choices = "|".join(r"[\s-]+".join(map(re.escape, words)) for words in worded if words)
    return re.compile(f"(?<!{_LETTER})(?:{choices})(?!{_LETTER})", re.I) if choices else None


def _in_a_row(words: Sequence[str]) -> re.Pattern[str]:
    """Compile a pattern for some words in a row, whatever stands between them."""
    return re.compile(r"\W*+".join(words))


def _located(text: str, near: str) -> Span | None:
    """Find a passage: around its longest run of words, as far as its other words follow on."""
    sought = _WORD.findall(near[:LONGEST_PASSAGE])
    if not sought:
        return None
    if whole := _in_a_row(sought).search(text):
        return whole.span()
    found = list(_WORD.finditer(text))
    words = [word[0] for word in found]
    longest = SequenceMatcher(None, words, sought, autojunk=False).find_longest_match()
    if longest.size < min(_RUN, max(2, len(sought) // 2)):
        return None
    first = max(0, longest.a - longest.b)
    around = SequenceMatcher(None, words[first : first + len(sought)], sought, autojunk=False)
    blocks = [block for block in around.get_matching_blocks() if block.size > 1]
    last = first + blocks[-1].a + blocks[-1].size - 1
    return found[first + blocks[0].a].start(), found[last].end()
