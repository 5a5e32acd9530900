"""The passage of a text that best answers a query, with the words that match picked out."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from heapq import nlargest
from itertools import accumulate, compress, count, islice
from typing import NamedTuple

from phrasemine_app.blocks import Block
from phrasemine_app.engine.search.passages import SENTENCE_END, Passage, Span, cuts
from phrasemine_app.engine.search.query import Query, Wanted
from phrasemine_app.engine.search.terms import UNSPACED, WORD, plain, stem_of, terms_of
from phrasemine_app.engine.text.words import LONGEST_WORD, MOST_CACHED

LENGTH, LEAD = 360, 70
"""In characters: a snippet, and what comes before its first match if its sentence is too long."""
WORDS_WORTH = 0.4
"""What showing all of the query's words adds to a passage's cosine."""

_MOST_PASSAGES, _MOST_STRETCHES = 6, 4
_MOST_MATCHES = 50
_LESSER, _TIE = 0.05, 0.001
"""What a heading or a brief block loses against prose: with cosines, and with words alone."""
_BRIEF = 80
"""Characters. Text that is shorter, like a heading, seldom answers by itself."""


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


class _Stretch(NamedTuple):
    """A block, or a piece of a long one."""

    block: int
    start: int
    end: int
    worth: float
    """What it has before any word is counted."""


class Highlighter:
    """Finds and marks the matches of one query in texts of one language."""

    def __init__(
        self, query: Query, language: str, rarity: Mapping[Wanted, float] | None = None
    ) -> None:
        """With `rarity`, rare words count for more, and those that it lacks are not sought."""
        self._language = language
        rarity = dict.fromkeys(query.wanted, 1.0) if rarity is None else rarity
        total = sum(rarity.values())
        # A snippet with what is quoted beats any other, however near that is in meaning.
        self._worth = {w: WORDS_WORTH * r / total + w.required for w, r in rarity.items()}
        self._is_name = query.is_name
        self._sought = [(w, terms) for w in rarity for terms in w.spellings(language)]
        first_terms = {terms[0] for _, terms in self._sought}
        self._may_match = cache(partial(_may_hold, first_terms, language))
        self._hints = [(self._worth[wanted], self._hint(wanted)) for wanted in rarity]

    def pieces(self, text: str) -> list[Piece]:
        return _pieces(text, self._matches(text), 0, len(text))

    def snippet(
        self, blocks: Sequence[Block], near: Sequence[Passage] = (), *, by_words: bool = True
    ) -> Snippet:
        """Choose the best sentences by their words, and by the cosines of the passages `near`.

        Prose is preferred to headings, and with nothing to go by the opening is chosen. `by_words`
        says that the text holds some word of the query.
        """
        if not near:
            return self._best(blocks, _all_stretches(blocks))
        nearest = nlargest(_MOST_PASSAGES, near, lambda passage: passage.cosine)
        if not any(each.required for each in self._worth):
            found = self._best(blocks, _stretches(blocks, nearest))
            if not (by_words and self._is_name) or any(piece.matches for piece in found.pieces):
                return found
        return self._best(blocks, _stretches(blocks, near))

    def _best(self, blocks: Sequence[Block], stretches: Iterable[_Stretch]) -> Snippet:
        def promised(stretch: _Stretch) -> tuple[float, _Stretch]:
            # A phrase may run on past a cut.
            bare = plain(blocks[stretch.block].text[stretch.start : stretch.end + LEAD])
            hinted = [worth for worth, hint in self._hints if hint.search(bare)]
            return stretch.worth + sum(hinted), stretch

        promising = nlargest(_MOST_STRETCHES, map(promised, stretches), lambda each: each[0])
        best = None
        for promise, stretch in promising:
            if best and promise <= best[0]:
                break
            # With what is around it, since a long block may have been cut inside a sentence.
            before = min(stretch.start, LENGTH)
            text = blocks[stretch.block].text[stretch.start - before : stretch.end + LENGTH]
            matches = self._matches(text)
            own = range(before, before + stretch.end - stretch.start)
            worth, start, end = self._best_window(text, matches, own)
            if best is None or stretch.worth + worth > best[0]:
                best = stretch.worth + worth, stretch.block, text, matches, start, end
        if best is None:
            return Snippet([])
        _, at, text, matches, start, end = best
        return Snippet(_pieces(text, matches, start, end), at, blocks[at].place)

    def _hint(self, wanted: Wanted) -> re.Pattern[str]:
        """A quick test for text that is worth stemming: the words' beginnings, in a row."""
        spellings = [wanted.words, *([variant] for variant in wanted.variants)]
        return re.compile(
            "|".join(dict.fromkeys("".join(map(self._opening, s)) for s in spellings))
        )

    def _opening(self, word: str) -> str:
        stem = stem_of(word, self._language)
        stem = stem[: max(3, len(stem) - 1)]  # a stemmer may change the last letter
        opening = re.escape(stem if word.startswith(stem) else stem[0])
        if UNSPACED.match(word):
            return rf"{opening}\W*+"
        return rf"{opening}(?<![a-z]{opening})[^\W_]*+(?:'s\b)?[\W_]*+"

    def _matches(self, text: str) -> list[_Match]:
        # Splitting at spaces is quick, and few of the pieces have to be looked at word by word.
        pieces = text.split(" ")
        letters = list(accumulate(map(len, pieces), initial=0))  # before each, less the spaces
        return sorted(
            match
            for at in compress(count(), map(self._may_match, pieces))
            for word in WORD.finditer(text, letters[at] + at, letters[at + 1] + at)
            for match in self._matches_at(text, word.start(), word[0])
        )

    def _matches_at(self, text: str, start: int, word: str) -> Iterator[_Match]:
        first = _term(word, self._language)
        for wanted, sought in self._sought:
            if sought[0] == first:
                words = list(islice(WORD.finditer(text, start), len(sought)))
                if [_term(each[0], self._language) for each in words] == sought:
                    yield _Match(start, words[-1].end(), wanted)

    def _best_window(
        self, text: str, matches: Sequence[_Match], own: range
    ) -> tuple[float, int, int]:
        """Return the most of the query that a snippet from `own` can show, and its ends."""
        early = [match for match in matches if match.start >= own.start][:_MOST_MATCHES]
        edges = [0, *(end.end() for end in SENTENCE_END.finditer(text.rstrip())), len(text)]

        def around(position: int) -> tuple[float, int, int]:
            start, end = _bounds(text, edges, position)
            shown = dict.fromkeys(each.wanted for each in early if start <= each.start < end)
            return sum(self._worth[each] for each in shown), start, end

        windows = map(around, [match.start for match in early if match.start in own] or [own.start])
        return max(windows, key=lambda window: window[0])


def _all_stretches(blocks: Sequence[Block]) -> Iterator[_Stretch]:
    for at, block in enumerate(blocks):
        for start, end in cuts(block.text):
            yield _Stretch(at, start, end, -_TIE if block.kind == "heading" else 0)


def _stretches(blocks: Sequence[Block], near: Sequence[Passage]) -> Iterator[_Stretch]:
    for span, cosine in near:
        for at, start, end in Span._make(span).stretches(blocks):
            is_lesser = blocks[at].kind == "heading" or end - start < _BRIEF
            yield _Stretch(at, start, end, cosine - is_lesser * _LESSER)


def _may_hold(terms: set[str], language: str, piece: str) -> bool:
    return len(piece) > LONGEST_WORD or not terms.isdisjoint(terms_of(piece, language))


@lru_cache(MOST_CACHED)
def _term(word: str, language: str) -> str:
    return "".join(terms_of(word, language))


def _bounds(text: str, edges: Sequence[int], position: int) -> tuple[int, int]:
    """Choose a snippet's ends: from the sentence at `position` to the end of one, or a word."""
    start = edges[bisect_right(edges, position) - 1]
    if position - start > LENGTH - LEAD:
        start = text.find(" ", position - LEAD, position) + 1 or position - LEAD
    most = start + LENGTH
    end = edges[bisect_right(edges, most) - 1]
    if end == len(text):  # there may be room for the sentences before
        start = min(start, next(edge for edge in edges if edge >= end - LENGTH))
    elif end <= position or end < most - LEAD:
        end = max(text.rfind(" ", 0, most), most - 20)
    return start, end


def _pieces(text: str, matches: Sequence[_Match], start: int, end: int) -> list[Piece]:
    spans: list[list[int]] = []
    for match in matches:
        if spans and match.start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], match.end)
        elif start <= match.start < end:
            spans.append([match.start, match.end])
    edges = {0, *(each.end() for each in SENTENCE_END.finditer(text)), len(text)}
    pieces, lead = [], "" if start in edges else "…\xa0"
    for opening, closing in spans:
        pieces += [Piece(lead + text[start:opening], False), Piece(text[opening:closing], True)]
        start, lead = closing, ""
    pieces.append(Piece(lead + text[start:end].rstrip() + ("" if end in edges else "\xa0…"), False))
    return [piece for piece in pieces if piece.text]
