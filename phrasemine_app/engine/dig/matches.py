"""Maximal phrase matches between two documents: the paths that they share in the DIG.

Plain Python, so that a page can say why two resources are related without a numeric library.
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import MARKS, Analysis, Level
from phrasemine_app.engine.text.generic_words import Use, use_of
from phrasemine_app.engine.text.languages import ARTICLES

_MOST_CHARACTERS = 50_000
_LEVELS = dict(zip(MARKS, Level, strict=True))
_QUOTED = 4
_NEAR_COPY = 0.75
_MOST_REPEATS = 20
_LONGEST_SHOWN = 4


class Match(NamedTuple):
    """A shared phrase of two words or more, which neither end can extend."""

    first: int
    second: int
    """Where it starts in each document."""
    length: int


def maximal_matches(
    a: Sequence[Hashable],
    a_follows: Sequence[bool],
    b: Sequence[Hashable],
    b_follows: Sequence[bool],
    most_repeats: int | None = None,
) -> list[Match]:
    """Algorithm 1, lines 13 to 16: follow `a`, extending matches along edges that `b` also takes.

    `follows` says of each word whether it continues the clause of the word before. With
    `most_repeats`, only so many of `b`'s passes along any one edge are matched.

    >>> maximal_matches("xabcy", [False, *[True] * 4], "abcz", [False, *[True] * 3])
    [Match(first=1, second=0, length=3)]
    """
    passes = defaultdict(list)
    for at in range(1, len(b)):
        if b_follows[at]:
            passes[b[at - 1], b[at]].append(at)
    found = []
    growing: dict[int, int] = {}  # where a match now ends in b, and its length
    for at in range(1, len(a) + 1):
        ends = passes.get((a[at - 1], a[at]), []) if at < len(a) and a_follows[at] else []
        if ends or growing:
            extended = {end: growing.pop(end - 1, 1) + 1 for end in ends[:most_repeats]}
            found += [Match(at - size, end + 1 - size, size) for end, size in growing.items()]
            growing = extended
    return found


def _sentences(tokens: list[str], language: str) -> dict[tuple[str, ...], list[range]]:
    """Where each sentence is among the tokens, by its content stems."""
    found, stem_of = defaultdict(list), words.stems_of(language)
    stems: list[str] = []
    start = 0
    for place, token in enumerate([*tokens, MARKS[Level.BODY]]):
        if token in _LEVELS or token in words.SENTENCE_ENDS:
            found[tuple(stems)].append(range(start + 1, place))
            stems, start = [], place
        elif (stem := stem_of[token]) not in words.NO_CONTENT:
            stems.append(stem)
    return found


class _Phrasing:
    """A text's content words, where a word follows another only inside a possible keyphrase."""

    def __init__(self, tokens: list[str], language: str, skipped: Container[int]) -> None:
        self.tokens, self.language = tokens, language
        self.stems: list[str] = []
        self.follows: list[bool] = []
        self.places: list[int] = []
        self.levels: list[int] = []
        level, follows, stem_of = Level.BODY, False, words.stems_of(language)
        for place, token in enumerate(self.tokens):
            stem = stem_of[token]
            article = stem == words.JOINER and token.lower() in ARTICLES
            if stem in (words.BREAK, words.STOP) or (article and self.places[-1:] == [place - 1]):
                follows = False
                level = _LEVELS.get(token, level)
            elif stem != words.JOINER and level != Level.CODE and place not in skipped:
                self.stems.append(stem)
                self.follows.append(follows)
                self.places.append(place)
                self.levels.append(level)
                follows = True

    def text(self, start: int, length: int) -> str:
        tokens = self.tokens[self.places[start] : self.places[start + length - 1] + 1]
        return words.join(tokens, self.language)

    def reads_well(self, start: int, length: int) -> bool:
        uses = [
            use_of(self.tokens[self.places[at]], self.stems[at], self.language)
            for at in range(start, start + length)
        ]
        return min(uses) <= Use.FREE and Use.NEVER not in uses and uses[-1] != Use.NOT_LAST


def shared_phrases(a: Analysis, b: Analysis, limit: int) -> list[str]:
    """The phrases that best show what two resources have in common, as the first one writes them.

    Words that both stress fill up the list where shared phrases are too few.
    """
    texts = [(analysis.tokens(_MOST_CHARACTERS), analysis.language) for analysis in (a, b)]
    # A sentence that both have, such as a licence, is no reason to read the other.
    sentences = [_sentences(*text) for text in texts]
    quoted = [stems for stems in sentences[0] if stems in sentences[1] and len(stems) >= _QUOTED]
    if sum(map(len, quoted)) > _NEAR_COPY * sum(map(len, sentences[0])):
        quoted = []
    first, second = (
        _Phrasing(*text, {at for stems in quoted for span in spans[stems] for at in span})
        for text, spans in zip(texts, sentences, strict=True)
    )
    matches = maximal_matches(
        first.stems, first.follows, second.stems, second.follows, _MOST_REPEATS
    )
    places: dict[tuple[str, ...], tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for match in matches:
        if match.length <= _LONGEST_SHOWN:
            here, there = places[tuple(first.stems[match.first : match.first + match.length])]
            here.add(match.first)
            there.add(match.second)
    for stem in set(first.stems).intersection(second.stems):
        places[stem,] = (set(), set())
    for side, phrasing in enumerate((first, second)):
        for at, stem in enumerate(phrasing.stems):
            if (stem,) in places:
                places[stem,][side].add(at)

    def strength(stems: tuple[str, ...]) -> tuple[bool, float, tuple[str, ...]]:
        here, there = places[stems]
        weight = sum(first.levels[at] ** 2 for at in here) * sum(
            second.levels[at] ** 2 for at in there
        )
        return weight > 1 or len(stems) > 1, weight * (1 if len(stems) > 1 else 0.05), stems

    chosen: list[str] = []
    said: set[str] = set()
    edges: set[tuple[str, str]] = set()
    for stems in sorted(places, key=strength, reverse=True):
        start = min(places[stems][0], key=lambda at: (first.levels[at], at))
        repeats = said.issuperset(stems) or not edges.isdisjoint(pairwise(stems))
        if not repeats and first.reads_well(start, len(stems)):
            if len(chosen) == limit or (chosen and not strength(stems)[0]):
                break
            chosen.append(first.text(start, len(stems)))
            said.update(stems)
            edges.update(pairwise(stems))
    return chosen
