"""Finds the noun phrases that a title or a heading is made of.

>>> def phrases(heading):
...     tokens = tuple(heading.split())
...     return [" ".join(tokens[at.start : at.end]) for at in noun_phrases(tokens, "en")]
>>> phrases("Lecture 3 : Introduction to Acids and Bases")
['Acids and Bases', 'Acids', 'Bases']
>>> phrases("Causes of World War I"), phrases("Use variables to store values")
(['Causes of World War I', 'World War I'], [])
>>> phrases("What Is Social Psychology ?"), phrases("What is wrong with this code ?")
(['Social Psychology'], [])
"""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.generic_words import Use, use_of
from phrasemine_app.engine.text.languages import ARTICLES, describe
from phrasemine_app.engine.text.lexicon import usual_tag

MOST_WORDS, _MOST_TOKENS = 5, 8
_LINKS = """about across after among at before between by during from into over through to under
    versus vs with within a al con entre para por sobre avec dans pour sur mit zu zur zum"""
_PREPOSITIONS = frozenset(_LINKS.split())
_GENITIVES = frozenset(["of", "de", "del", "des", "du", "di", "van", "von", "do", "da"])
_KEYWORDS, _CONSTRUCTS = ("for", "if", "while"), ("loop", "statement")
"""In "For Loops", a stop word is the subject."""
_FRAMES = """appendix basics capítulo conclusion continued demo ejemplo ejemplos ejercicios
    essentials example examples fundamentals intro introducción introducing introduction lección
    more notes overview part recap resumen review summary understanding using welcome"""
_AROUND_A_SUBJECT = frozenset(_FRAMES.split())
_WHAT_IS = ("what is", "what are", "qué es", "qué son", "was ist", "was sind")
_ORDERS = "check click complete download install list load open print run start submit use view"
_IMPERATIVES = frozenset(_ORDERS.split())
"""Those that the lexicon takes for nouns."""


class _Kind(Enum):
    WORD = auto()
    ARTICLE = auto()
    PREPOSITION = auto()
    CONJUNCTION = auto()
    COMMA = auto()
    CLAUSAL = auto()
    """A pronoun, an auxiliary or the like, which only a clause has."""
    BREAK = auto()


class NounPhrase(NamedTuple):
    """A run of a heading's tokens."""

    start: int
    end: int
    is_whole: bool
    """It is all that the heading says between two marks of punctuation."""


def noun_phrases(tokens: tuple[str, ...], language: str) -> tuple[NounPhrase, ...]:
    """Return a heading's noun phrases, each before those inside it. A sentence has none."""
    heading = _Heading(tokens, language)
    found = []
    for is_break, run in groupby(range(len(tokens)), lambda at: heading.kinds[at] is _Kind.BREAK):
        places = list(run)
        start, end = heading.unwrapped(heading.after_question(places[0]), places[-1] + 1)
        is_adverbial = heading.kinds[places[0]] is _Kind.PREPOSITION
        if start < end and not (is_break or is_adverbial or heading.is_clause(start, end)):
            spans = dict.fromkeys([(start, end), *heading.parts(start, end)])
            found += [NounPhrase(*at, at == (start, end)) for at in spans if heading.names(*at)]
    return tuple(found)


class _Heading:
    def __init__(self, tokens: tuple[str, ...], language: str) -> None:
        self.tokens, self.language = tokens, language
        self.lower = [token.lower() for token in tokens]
        self.stems = [words.stem(token, language) for token in tokens]
        self.kinds = [self._kind(at) for at in range(len(tokens))]

    def after_question(self, start: int) -> int:
        """Pass over the "What is" of "What Is Learning?", which asks for nothing but a subject."""
        return start + 2 * (" ".join(self.lower[start : start + 2]) in _WHAT_IS)

    def unwrapped(self, start: int, end: int) -> tuple[int, int]:
        """Narrow a run to what lies inside "Introduction to", "Review" and the like."""
        while start < end and self._is_wrapping(end - 1):
            end -= 1
        while start < end and self._is_wrapping(start):
            start += 1
        return start, end

    def is_clause(self, start: int, end: int) -> bool:
        """Whether a run is a statement, a question or an instruction."""
        kinds = self.kinds[start:end]
        if _Kind.CLAUSAL in kinds or (self.tokens[end:] == (".",) and len(kinds) > 3):
            return True
        for at in range(start, end - 1):
            if self.kinds[at] is not _Kind.WORD:
                continue
            word, after = self.lower[at], self.kinds[at + 1]
            if after is _Kind.ARTICLE and not word.endswith("ing"):
                return True
            is_verb = self._use(at) is Use.VERB or (at == start and word in _IMPERATIVES)
            is_noun = self._has_article(at)
            if is_verb and not is_noun and after is not _Kind.COMMA and self.lower[at + 1] != "of":
                return True
        return False

    def parts(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Yield the runs between a phrase's prepositions, and the members of their lists."""
        if end - start > 2 and self._use(start) is Use.NOT_LAST and self.lower[start].isalpha():
            yield self.unwrapped(start + 1, end)  # without its "First" or "Simple"
        for first, last in self._between(start, end, _Kind.PREPOSITION):
            if last < end and self.lower[last] in _GENITIVES:
                continue  # "Causes" says nothing without its "of"
            yield first, last
            members = list(self._between(first, last, _Kind.CONJUNCTION, _Kind.COMMA))
            for a, b in members:
                # In "Plant and Animal Cells", the first member lacks its noun.
                if b - a >= members[-1][1] - members[-1][0] or self.lower[b - 1].endswith("s"):
                    yield a, b

    def names(self, start: int, end: int) -> bool:
        """Whether a run is short, ends in a noun and has a word that can be a subject."""
        content = [at for at in range(start, end) if self.kinds[at] is _Kind.WORD]
        uses, kinds = [*map(self._use, content)], self.kinds[start:end]
        if (
            not 0 < len(content) <= MOST_WORDS
            or len(kinds) > _MOST_TOKENS
            or max(uses) >= Use.NEVER
        ):
            return False
        if _Kind.COMMA in kinds and _Kind.CONJUNCTION not in kinds:
            return False
        is_noun = uses[-1] not in (Use.VERB, Use.ADJECTIVE) or self._has_article(end - 1)
        is_gerund = self.language == "en" and usual_tag(self.lower[start]) == "VBG"
        return (
            (is_noun or (len(uses) > 1 and not is_gerund and kinds[-2] is _Kind.WORD))
            and uses[-1] is not Use.NOT_LAST
            and min(uses) <= Use.VAGUE
        )

    def _between(self, start: int, end: int, *kinds: _Kind) -> Iterator[tuple[int, int]]:
        for divides, run in groupby(range(start, end), lambda at: self.kinds[at] in kinds):
            places = list(run)
            first, last = self.unwrapped(places[0], places[-1] + 1)
            if not divides and first < last:
                yield first, last

    def _has_article(self, at: int) -> bool:
        return at > 0 and self.kinds[at - 1] is _Kind.ARTICLE

    def _is_wrapping(self, at: int) -> bool:
        if self.kinds[at] not in (_Kind.WORD, _Kind.CLAUSAL):
            return True
        # "Video on Tides" is about tides, but "Video Compression" is about video.
        use = self._use(at)
        in_compound = _Kind.WORD in (*self.kinds[at - 1 : at], *self.kinds[at + 1 : at + 2])
        is_material = use is Use.PACKAGING or (use is Use.MATERIAL and not in_compound)
        return is_material or self.lower[at] in _AROUND_A_SUBJECT

    def _use(self, at: int) -> Use:
        if self.stems[at] in words.NO_CONTENT:
            return Use.NOT_ALONE
        return use_of(self.tokens[at], self.stems[at], self.language)

    def _kind(self, at: int) -> _Kind:
        token, word, stem = self.tokens[at], self.lower[at], self.stems[at]
        before, after = self.lower[at - 1] if at else "", "".join(self.stems[at + 1 : at + 2])
        follows_a_word = bool(at) and self.stems[at - 1] not in words.NO_CONTENT
        if token in ("I", "II", "III", "IV") or (token == "A" and after in ("", words.BREAK)):
            numbers = follows_a_word and before != "part" and self._use(at - 1) <= Use.VAGUE
            return _Kind.WORD if numbers else _Kind.BREAK if at or after else _Kind.CLAUSAL
        if word in (describe(self.language).conjunction, "&"):
            return _Kind.CONJUNCTION
        if stem == words.BREAK:
            is_year = len(token) == 4 and token.isdigit() and before in _GENITIVES
            return _Kind.COMMA if token == "," else _Kind.WORD if is_year else _Kind.BREAK
        if stem not in words.NO_CONTENT or (word in _KEYWORDS and after in _CONSTRUCTS):
            is_code = "_" in token or (token[-1].isdigit() and not token.isupper())
            return _Kind.BREAK if is_code else _Kind.WORD
        if word in ARTICLES and (word != "a" or self.language == "en"):
            return _Kind.ARTICLE
        is_link = stem == words.JOINER or word in _PREPOSITIONS
        return _Kind.PREPOSITION if is_link else _Kind.CLAUSAL
