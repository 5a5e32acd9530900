"""Parses a query into the words and phrases to look for. Any text is a valid query."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from phrasemine_app.engine.search.terms import UNSPACED, WORD, plain_stop_words, spelling, term
from phrasemine_app.engine.text.words import snowball

MOST_CHARACTERS = 500
MOST_WORDS = 32
SHORTEST_STEM = 3

_QUOTE = re.compile('["“”„«»「」]')
_COMMON_LANGUAGE = 0.1
"""The share of a course that a language needs for its stop words to count as such."""


class Wanted(NamedTuple):
    """A word, or words in a row."""

    words: tuple[str, ...]
    required: bool = False
    """It was in quotes."""
    bonus: bool = False
    """It is the whole query, which is better found in a row than scattered."""
    unfinished: bool = False
    """It is one word, which is still being typed."""

    def terms(self, language: str) -> list[str]:
        return [term(snowball(word, language), language) for word in self.words]


class Query(NamedTuple):
    wanted: list[Wanted]
    length: int
    """In words, stop words included."""


def words_in(text: str) -> list[str]:
    normal = unicodedata.normalize("NFKC", text[:MOST_CHARACTERS])
    return list(map(spelling, WORD.findall(normal)))


def parse(text: str, languages: Counter[str]) -> Query:
    """Parse a query, given the number of resources in each language. Unclosed quotes are ignored.

    >>> for wanted in parse('the "Laws of Motion" in "space', Counter(en=1)).wanted:
    ...     print(wanted.words, wanted.required)
    ('laws', 'of', 'motion') True
    ('space',) False
    """
    stretches = _QUOTE.split(text[:MOST_CHARACTERS])
    quoted: list[Wanted] = []
    loose: list[str] = []
    room = MOST_WORDS
    for at, stretch in enumerate(stretches):
        words = words_in(stretch)[:room]
        room -= len(words)
        if words and at % 2 and at < len(stretches) - 1:
            quoted.append(Wanted(tuple(words), required=True))
        else:
            loose += words

    units = list(_units(loose))
    content = _without_stop_words(units, languages)
    wanted = [*quoted, *map(Wanted, content if content or quoted else units)]
    if len(units) > 1 and not quoted:
        wanted.append(Wanted(tuple(loose), bonus=True))
    return Query(list(dict.fromkeys(wanted)), MOST_WORDS - room)


def unfinished(text: str, languages: Counter[str]) -> Query:
    """Parse a query that is still being typed. Every word is required, but not a short last one."""
    words = words_in(text)[:MOST_WORDS]
    wanted = [
        Wanted(unit, required=True) for unit in _without_stop_words(_units(words[:-1]), languages)
    ]
    if words and (len(words[-1]) >= SHORTEST_STEM or UNSPACED.match(words[-1])):
        wanted.append(Wanted((words[-1],), required=True, unfinished=True))
    return Query(wanted, len(words))


def _without_stop_words(
    units: Iterable[tuple[str, ...]], languages: Counter[str]
) -> list[tuple[str, ...]]:
    common = [code for code, n in languages.items() if n >= _COMMON_LANGUAGE * languages.total()]
    return [unit for unit in units if not any("".join(unit) in plain_stop_words(c) for c in common)]


def _units(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield single words, or pairs of characters in scripts that have no spaces."""
    for unspaced, group in groupby(words, lambda word: bool(UNSPACED.match(word))):
        run = list(group)
        yield from pairwise(run) if unspaced and len(run) > 1 else zip(run, strict=True)
