"""The passage of a text that best answers a query, with the words that match picked out."""

import re
from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from phrasemine_app.blocks import Block
from phrasemine_app.engine.search.query import Query, Wanted
from phrasemine_app.engine.search.terms import UNSPACED, WORD, plain, terms_of
from phrasemine_app.engine.text.words import snowball

LENGTH, LEAD = 240, 70
"""In characters: a snippet, and the most of it that comes before its first match."""
SENTENCE_LEAD = 140
"""A snippet grows to start with its sentence, if that is no further back than this."""

_PASSAGE = re.compile(r".{1,1500}(?:\Z|[.!?。]\s)|.{1,1500}\s|.{1,1500}", re.DOTALL)
_SENTENCE_END = re.compile(r"[.!?]\s+|。")
_MOST_PASSAGES = 6
_MOST_MATCHES = 50


class Piece(NamedTuple):
    text: str
    matches: bool


class Snippet(NamedTuple):
    pieces: list[Piece]
    """Plain text, to be escaped wherever it is shown."""
    block: int = 0
    """Which of the resource's blocks it is from."""
    place: str = ""
    """Such as `page=12`, `slide=3` or `t=83`."""

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class _Match(NamedTuple):
    start: int
    end: int
    wanted: Wanted


class Highlighter:
    """Finds and marks the matches of one query in texts of one language."""

    def __init__(self, query: Query, language: str) -> None:
        self._language = language
        self._sought = {wanted: wanted.terms(language) for wanted in query.wanted}
        self._hints = {wanted: self._hint(wanted) for wanted in query.wanted}
        self._most = sum(map(_worth, query.wanted))

    def pieces(self, text: str) -> list[Piece]:
        return _pieces(text, self._matches(text), 0, len(text))

    def snippet(self, blocks: Sequence[Block]) -> Snippet:
        """Choose the best passage, preferring prose to headings, or else the opening."""
        passages = [
            (at, text) for at, block in enumerate(blocks) for text in _PASSAGE.findall(block.text)
        ]
        if not passages:
            return Snippet([])

        def promise(passage: tuple[int, str]) -> tuple[int, bool]:
            text = plain(passage[1])
            hinted = sum(_worth(each) for each, hint in self._hints.items() if hint.search(text))
            return hinted, blocks[passage[0]].kind != "heading"

        best = None
        for at, text in nlargest(_MOST_PASSAGES, passages, promise):
            matches = self._matches(text)
            worth, start = _best_window(matches)
            if best is None or worth > best[0]:
                best = worth, start, at, text, matches
            if worth == self._most:
                break
        assert best is not None
        _, start, at, text, matches = best
        return Snippet(_pieces(text, matches, *_bounds(text, start)), at, blocks[at].place)

    def _hint(self, wanted: Wanted) -> re.Pattern[str]:
        """A quick test for passages that are worth stemming: the words' beginnings, in a row."""
        pattern = ""
        for word in wanted.words:
            stem = snowball(word, self._language)
            stem = stem[: max(3, len(stem) - 1)]  # a stemmer may change the last letter
            opening = re.escape(stem if word.startswith(stem) else stem[0])
            if UNSPACED.match(word):
                pattern += rf"{opening}\W*+"
            else:
                pattern += rf"{opening}(?<![a-z]{opening})[^\W_]*+(?:'s\b)?[\W_]*+"
        return re.compile(pattern)

    def _matches(self, text: str) -> list[_Match]:
        words = list(WORD.finditer(text))
        terms = ["".join(terms_of(word[0], self._language)) for word in words]
        return sorted(
            _Match(words[at].start(), words[at + len(sought) - 1].end(), wanted)
            for wanted, sought in self._sought.items()
            for at in _starts(terms, sought)
        )


def _starts(terms: list[str], sought: list[str]) -> Iterator[int]:
    for at, term in enumerate(terms):
        if term == sought[0] and terms[at : at + len(sought)] == sought:
            yield at


def _worth(wanted: Wanted) -> int:
    return len(wanted.words) * (2 if wanted.required else 1)


def _best_window(matches: Sequence[_Match]) -> tuple[int, int]:
    """The most of the query that one snippet can show, and where its first match starts."""
    early = matches[:_MOST_MATCHES]

    def shown_from(start: int) -> tuple[int, int]:
        shown = {each.wanted for each in early if 0 <= each.start - start < LENGTH - LEAD}
        return sum(map(_worth, shown)), start

    windows = (shown_from(match.start) for match in early)
    return max(windows, key=lambda window: window[0], default=(0, 0))


def _bounds(text: str, first_match: int) -> tuple[int, int]:
    """Choose a snippet's ends, at the start of a nearby sentence and between words."""
    earliest = max(0, first_match - SENTENCE_LEAD)
    start = max(
        (end.end() for end in _SENTENCE_END.finditer(text, earliest, first_match)), default=0
    )
    if start < earliest:
        start = text.find(" ", first_match - LEAD, first_match) + 1 or first_match - LEAD
    end = max(start, first_match - LEAD) + LENGTH
    return start, len(text) if end >= len(text) else max(text.rfind(" ", 0, end), end - 20)


def _pieces(text: str, matches: Sequence[_Match], start: int, end: int) -> list[Piece]:
    spans: list[list[int]] = []
    for match in matches:
        if spans and match.start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], match.end)
        elif start <= match.start < end:
            spans.append([match.start, match.end])
    opens_sentence = not start or text[:start].rstrip().endswith(tuple(".!?。"))
    pieces, lead = [], "" if opens_sentence else "…\xa0"
    for opening, closing in spans:
        pieces += [Piece(lead + text[start:opening], False), Piece(text[opening:closing], True)]
        start, lead = closing, ""
    pieces.append(Piece(lead + text[start:end] + ("\xa0…" if end < len(text) else ""), False))
    return [piece for piece in pieces if piece.text]
