"""Explains why two resources are related, by the best of their maximal matches.

It reads stored analyses and not the graph, so that a page can ask without a numeric library.
"""

from collections import defaultdict
from collections.abc import Container
from itertools import pairwise

from phrasemine_app.engine.dig.matches import MOST_REPEATS, maximal_matches
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import MARKS, Analysis, Level
from phrasemine_app.engine.text.generic_words import Use, use_of
from phrasemine_app.engine.text.languages import ARTICLES

_MOST_CHARACTERS = 50_000
_LEVELS = dict(zip(MARKS, Level, strict=True))
_QUOTED = 4
"""A sentence of this many content words that both texts have is a quotation."""
_MOSTLY_QUOTED = 0.75
_LONGEST_SHOWN = 4


def _sentences(tokens: list[str], language: str) -> dict[tuple[str, ...], list[range]]:
    """Map each sentence's content stems to the ranges of tokens at which it occurs."""
    found = defaultdict(list)
    stems: list[str] = []
    start = 0
    for position, token in enumerate([*tokens, MARKS[Level.BODY]]):
        if token in _LEVELS or token in words.SENTENCE_ENDS:
            found[tuple(stems)].append(range(start + 1, position))
            stems, start = [], position
        elif (stem := words.stem(token, language)) not in words.NO_CONTENT:
            stems.append(stem)
    return found


class _Phrasing:
    """A text's content words, where a word follows another only inside a possible keyphrase."""

    def __init__(self, tokens: list[str], language: str, skipped: Container[int]) -> None:
        self.tokens, self.language = tokens, language
        self.stems: list[str] = []
        self.follows: list[bool] = []
        self.positions: list[int] = []
        self.levels: list[int] = []
        level, follows = Level.BODY, False
        for position, token in enumerate(self.tokens):
            stem = words.stem(token, language)
            article = stem == words.JOINER and token.lower() in ARTICLES
            if stem in (words.BREAK, words.STOP) or (
                article and self.positions[-1:] == [position - 1]
            ):
                follows = False
                level = _LEVELS.get(token, level)
            elif stem != words.JOINER and level != Level.CODE and position not in skipped:
                self.stems.append(stem)
                self.follows.append(follows)
                self.positions.append(position)
                self.levels.append(level)
                follows = True

    def text(self, start: int, length: int) -> str:
        tokens = self.tokens[self.positions[start] : self.positions[start + length - 1] + 1]
        return words.join(tokens, self.language)

    def reads_well(self, start: int, length: int) -> bool:
        uses = [
            use_of(self.tokens[self.positions[at]], self.stems[at], self.language)
            for at in range(start, start + length)
        ]
        return min(uses) <= Use.FREE and max(uses) < Use.NEVER and uses[-1] != Use.NOT_LAST


def shared_phrases(a: Analysis, b: Analysis, limit: int) -> list[str]:
    """Return the phrases that best show what two resources share, in the words of the first.

    Words that both stress fill up the list where shared phrases are too few.
    """
    texts = [(analysis.tokens(_MOST_CHARACTERS), analysis.language) for analysis in (a, b)]
    # A sentence that both have, such as a licence, is no reason to read the other.
    sentences = [_sentences(*text) for text in texts]
    quoted = [stems for stems in sentences[0] if stems in sentences[1] and len(stems) >= _QUOTED]
    if sum(map(len, quoted)) > _MOSTLY_QUOTED * sum(map(len, sentences[0])):
        quoted = []
    first, second = (
        _Phrasing(*text, {at for stems in quoted for span in spans[stems] for at in span})
        for text, spans in zip(texts, sentences, strict=True)
    )
    matches = maximal_matches(
        first.stems, first.follows, second.stems, second.follows, MOST_REPEATS
    )
    positions: dict[tuple[str, ...], tuple[set[int], set[int]]] = defaultdict(
        lambda: (set(), set())
    )
    for match in matches:
        if match.length <= _LONGEST_SHOWN:
            here, there = positions[tuple(first.stems[match.first : match.first + match.length])]
            here.add(match.first)
            there.add(match.second)
    in_both = set(first.stems).intersection(second.stems)
    for side, phrasing in enumerate((first, second)):
        for at, stem in enumerate(phrasing.stems):
            if stem in in_both:
                positions[stem,][side].add(at)

    def strength(stems: tuple[str, ...]) -> tuple[bool, float, tuple[str, ...]]:
        here, there = positions[stems]
        weight = sum(first.levels[at] ** 2 for at in here) * sum(
            second.levels[at] ** 2 for at in there
        )
        return weight > 1 or len(stems) > 1, weight * (1 if len(stems) > 1 else 0.05), stems

    chosen: list[str] = []
    said: set[str] = set()
    edges: set[tuple[str, str]] = set()
    for stems in sorted(positions, key=strength, reverse=True):
        start = min(positions[stems][0], key=lambda at: (first.levels[at], at))
        repeats = said.issuperset(stems) or not edges.isdisjoint(pairwise(stems))
        if not repeats and first.reads_well(start, len(stems)):
            if len(chosen) == limit or (chosen and not strength(stems)[0]):
                break
            chosen.append(first.text(start, len(stems)))
            said.update(stems)
            edges.update(pairwise(stems))
    return chosen
