"""Mark phrases in a document's HTML, even where they run across bold words or links."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from html import escape, unescape
from itertools import accumulate

MOST_MARKS = 12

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
LONGEST = 200


def marked(html: str, phrases: Sequence[str], near: str = "") -> str:
    """Put phrases in `mark` elements. The first, or the first from `near` on, is `#marked`."""
    if not (pattern := _any_of(phrases)):
        return html
    pieces = _MARKUP.split(html)  # text is at the even indexes
    plain = _plain(pieces)
    starts = [0, *accumulate(map(len, plain))]
    text = "".join(plain)
    matches = [match.span() for match in pattern.finditer(text)]
    passage = (wanted := _passage(near)) and wanted.search(text)
    later = (match for match in matches if passage and match[1] > passage.start())
    first = next(later, matches[0] if matches else None)
    cuts: defaultdict[int, list[tuple[int, int, bool]]] = defaultdict(list)
    for start, end in matches:
        opening = bisect_right(starts, start) - 1
        for at in range(opening + opening % 2, bisect_right(starts, end - 1), 2):
            if plain[at]:
                is_target = (start, end) == first and at == opening
                cuts[at].append((max(start - starts[at], 0), end - starts[at], is_target))
    for at, spans in cuts.items():
        pieces[at] = _wrapped(plain[at], spans)
    return "".join(pieces)


def sheet_with(sheets: Sequence[str], phrases: Sequence[str], near: str = "") -> int:
    """Return the number of the first sheet with `near`, or else with a phrase, or else 1."""
    patterns = (_passage(near), _any_of(phrases)) if len(sheets) > 1 else ()
    text_of = cache(_text)
    for pattern in filter(None, patterns):
        for number, sheet in enumerate(sheets, 1):
            if pattern.search(text_of(sheet)):
                return number
    return 1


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


def _wrapped(text: str, spans: list[tuple[int, int, bool]]) -> str:
    parts, done = [], 0
    for start, end, is_target in spans:
        tag = '<mark id="marked">' if is_target else "<mark>"
        parts += [escape(text[done:start]), tag, escape(text[start:end]), "</mark>"]
        done = end
    return "".join([*parts, escape(text[done:])])


def _any_of(phrases: Sequence[str]) -> re.Pattern[str] | None:
    """Compile a pattern for the longest of the phrases, however it is spaced or hyphenated."""
    some = (phrase[:LONGEST].replace(_BREAK, " ") for phrase in phrases[:MOST_MARKS])
    worded = [phrase.split() for phrase in sorted(some, key=len, reverse=True)]
    choices = "|".join(r"[\s-]+".join(map(re.escape, words)) for words in worded if words)
    return re.compile(f"(?<!{_LETTER})(?:{choices})(?!{_LETTER})", re.I) if choices else None


def _passage(near: str) -> re.Pattern[str] | None:
    """Compile a pattern for some words in a row, whatever stands between them."""
    words = re.findall(r"\w+", near[:LONGEST])
    return re.compile(r"\W*+".join(words)) if words else None
