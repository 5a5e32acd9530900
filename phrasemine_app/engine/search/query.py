"""Parses a query into the words and phrases to look for. Any text is a valid query."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from phrasemine_app.engine.search.spelling import variants
from phrasemine_app.engine.search.terms import (
    UNSPACED,
    WORD,
    plain_stop_words,
    spelling,
    stem_of,
    term,
)

MOST_CHARACTERS = 500
MOST_WORDS = 32
SHORTEST_STEM = 3
FEW_WORDS = 3

_QUOTE = re.compile('(["“”„«»「」])')
_COMMON_LANGUAGE = 0.1
"""The share of a course that a language needs for its stop words to count as such."""
_CONTRACTED = frozenset(["whats", "wheres", "whens", "whos", "hows", "thats", "theres"])
"""English stop words as they are typed in haste. Stemmed, they would match `what` or `how`."""


class Wanted(NamedTuple):
    """A word, or words in a row."""

    words: tuple[str, ...]
    required: bool = False
    """It was in quotes."""
    bonus: bool = False
    """It is the whole query, which is better found in a row than scattered."""
    unfinished: bool = False
    """It is one word, which is still being typed."""
    variants: tuple[str, ...] = ()
    """The British or American forms of its one word."""

    def terms(self, language: str) -> list[str]:
        return [term(stem_of(word, language), language) for word in self.words]

    def spellings(self, language: str) -> list[list[str]]:
        """Return its terms, and those of each variant that has another stem."""
        own = self.terms(language)
        others = Wanted(self.variants).terms(language) if language == "en" else []
        return [own, *([each] for each in dict.fromkeys(others) if [each] != own)]


class Query(NamedTuple):
    wanted: list[Wanted]
    length: int
    """In words, stop words included."""

    @property
    def is_name(self) -> bool:
        """Whether it is so short that it names a thing. A question describes it, in any words."""
        return self.length <= FEW_WORDS


def words_in(text: str) -> list[str]:
    normal = unicodedata.normalize("NFKC", text[:MOST_CHARACTERS])
    return list(map(spelling, WORD.findall(normal)))


def parse(text: str, languages: Counter[str], *, as_typed: bool = False) -> Query:
    """Parse a query, given the number of resources in each language. Unclosed quotes are ignored.

    >>> for wanted in parse('the "Laws of Motion" in "space', Counter(en=1)).wanted:
    ...     print(wanted.words, wanted.required)
    ('laws', 'of', 'motion') True
    ('space',) False
    """
    quoted: list[Wanted] = []
    loose: list[str] = []
    room = MOST_WORDS
    for stretch, is_quoted in _stretches(text):
        words = words_in(stretch)[:room]
        room -= len(words)
        if words and is_quoted:
            quoted.append(Wanted(tuple(words), required=True))
        else:
            loose += words

    units = list(_units(loose))
    content = _without_stop_words(units, languages)
    wanted = list(quoted)
    for unit in content if content or quoted else units:
        wanted.append(Wanted(unit, variants=() if as_typed else variants(unit[0])))
    if len(units) > 1 and not quoted:
        wanted.append(Wanted(tuple(loose), bonus=True))
    return Query(list(dict.fromkeys(wanted)), MOST_WORDS - room)


def respelled(text: str, corrections: Mapping[str, str]) -> str:
    """Return a query with some of the words outside its quotes replaced.

    >>> respelled('Enrgy and "enrgy"?', {"enrgy": "energy"})
    'energy and "enrgy"?'
    """
    return "".join(
        stretch
        if is_quoted
        else WORD.sub(lambda word: corrections.get(spelling(word[0]), word[0]), stretch)
        for stretch, is_quoted in _stretches(text)
    )


def common_languages(languages: Counter[str]) -> list[str]:
    return [code for code, n in languages.items() if n >= _COMMON_LANGUAGE * languages.total()]


def _stretches(text: str) -> Iterator[tuple[str, bool]]:
    """Yield the quotation marks and what lies between them, with whether that is quoted."""
    pieces = _QUOTE.split(text[:MOST_CHARACTERS])
    return ((piece, at % 4 == 2 and at < len(pieces) - 1) for at, piece in enumerate(pieces))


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
    common = common_languages(languages)
    lists = [*map(plain_stop_words, common), _CONTRACTED if "en" in common else frozenset()]
    return [unit for unit in units if not any("".join(unit) in words for words in lists)]


def _units(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield single words, or pairs of characters in scripts that have no spaces."""
    for unspaced, group in groupby(words, lambda word: bool(UNSPACED.match(word))):
        run = list(group)
        yield from pairwise(run) if unspaced and len(run) > 1 else zip(run, strict=True)
