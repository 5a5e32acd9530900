"""How a topic's resources use their words: which they stress, and in what form they write each."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.dig.span import MOST_TOKENS, Span
from phrasemine_app.engine.labelling.phrases import wording
from phrasemine_app.engine.labelling.word_classes import uses
from phrasemine_app.engine.structures.arrays import Bools, Floats, Ints, bounds_of, mix, sample
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import Level
from phrasemine_app.engine.text.generic_words import Use
from phrasemine_app.engine.text.languages import ARTICLES

_NO_STEM = -9
_MOST_DOCUMENTS, _MOST_TOKENS = 48, 30_000
"""Of a topic, only so much is read."""
_TITLE, _HEADING, _OPENING, _FREQUENT = 0.65, 0.18, 0.3, 0.3
"""What each kind of stress adds to a word's prominence in a text."""
_OPENING_WORDS = 60
"""The credit for a word's first use falls by a factor of e over this many content words."""
_FREQUENT_SHARE = 0.015
_COMMON = 0.1
"""What a word loses if every resource outside the topic has it too."""
_MOSTLY = 0.7
_WHOLE_SHARE = 0.08
_NOUN_FIRST, _NOUN = ("es", "fr", "it", "pt"), 0.15
"""Where adjectives follow nouns, a noun has an article or a preposition at least this often."""
_READ_AT_MOST = 6
_PARTICULAR, _AGENT, _IN_HEADING = 0.25, 0.5, 3
"""The votes of "the cell", of "researchers" and of a heading, where "cells" and "energy" have 1."""
_OWNED = re.compile(r"\b(?!women|children)[a-z]+['’]s\b")
"""As in "object's data", which needs an article before it."""
_INDEFINITE = frozenset(["a", "an", "another", "each", "every", "one", "un", "una", "une"])
_DETERMINERS = (
    ARTICLES
    | _INDEFINITE
    | {
        "al",
        "del",
        "du",
        "her",
        "his",
        "its",
        "our",
        "that",
        "their",
        "this",
        "your",
    }
)


class Usage:
    """The words of some of a topic's documents, without boilerplate."""

    def __init__(self, dig: DIG, members: Sequence[int]) -> None:
        self.dig, self.members = dig, members
        self.documents = list(sample(members, _MOST_DOCUMENTS))
        self.tokens_read = _MOST_TOKENS // len(self.documents)
        self.tokens = tokens = dig.openings(self.documents, self.tokens_read)
        self.use = uses(tokens, dig.vocabulary)
        self.stems, self._column = np.unique(tokens.stem, return_inverse=True)
        self._column_of = {stem: at for at, stem in enumerate(self.stems.tolist())}
        adjacent = tokens.follows & (tokens.gap == 0)
        self._has_modifier = adjacent & np.roll(self.use != Use.NEVER, 1)
        self._is_capitalised = tokens.opens | (tokens.level >= Level.HEADING)
        self._prose = np.where(tokens.level == Level.CODE, _NO_STEM, tokens.stem)
        self._following = np.append(np.where(tokens.joined, tokens.stem, _NO_STEM)[1:], _NO_STEM)
        """The stem that each word's phrase goes on with."""
        self._found: dict[tuple[int, ...], Ints] = {}
        self._modifies = np.roll(adjacent & (self.use < Use.NOT_LAST), -1)

    @cached_property
    def prominence(self) -> Floats:
        """The (stems, documents) array of how far each text is about each word, from 0 to 1."""
        tokens, shape = self.tokens, (len(self.stems), len(self.documents))
        cells = self._column * shape[1] + tokens.row

        def total(weights: Floats) -> Floats:
            counted = weights * (self.use != Use.NEVER)
            return np.bincount(cells, counted, shape[0] * shape[1]).astype(float).reshape(shape)

        body = tokens.level == Level.BODY
        sizes = np.bincount(tokens.row, body, shape[1])
        depth = body.cumsum() - (sizes.cumsum() - sizes)[tokens.row]
        counts = total(body * 1.0)
        stress = (
            _TITLE * total((tokens.level == Level.TITLE) * 1.0).clip(max=1)
            + _HEADING * total((tokens.level == Level.HEADING) * 1.0).clip(max=1)
            + _OPENING * total(body * np.exp(-depth / _OPENING_WORDS)).clip(max=1)
            + _FREQUENT * counts / (counts + 2 + _FREQUENT_SHARE * sizes)
        )
        inside = (stress > 0).mean(axis=1) * len(self.members)
        others = len(self.dig.languages) - len(self.members)
        outside = ((self.dig.spread(self.stems) - inside) / (others + 1)).clip(0, 1)
        return np.asarray(stress * (1 - _COMMON * outside[:, None]))

    def about(self, phrases: Sequence[tuple[int, ...]]) -> tuple[Floats, Floats]:
        """Return the (phrases, documents) mean prominence of each phrase's stems.

        Also returns the share of the documents in which all of a phrase's stems have any.
        """
        rows = np.array([self._column_of.get(s, -1) for stems in phrases for s in stems], np.intp)
        lengths = np.array([*map(len, phrases)], np.intp)
        each, starts = self.prominence[rows] * (rows >= 0)[:, None], bounds_of(lengths)[:-1]
        is_held = np.minimum.reduceat(each, starts) > 0
        return np.add.reduceat(each, starts) / lengths[:, None], is_held.mean(axis=1)

    def most_prominent(self, count: int) -> list[int]:
        free = np.bincount(self._column, self.use == Use.FREE, len(self.stems)) > 0
        scores = self.prominence.sum(axis=1) * free
        best = np.argsort(-scores, kind="stable")[:count]
        return [*self.stems[best[scores[best] > 0]].tolist()]

    def occurrences(self, stems: tuple[int, ...]) -> Ints:
        """Return the places in the token table at which a phrase starts."""
        if stems not in self._found:
            self._found[stems] = self._find(stems)
        return self._found[stems]

    def _find(self, stems: tuple[int, ...]) -> Ints:
        if len(stems) == 1:
            return np.flatnonzero(self._prose == stems[0])
        at = self.occurrences(stems[:-1])
        return at[self._following[at + len(stems) - 2] == stems[-1]] if len(at) else at

    def holders(self, stems: tuple[int, ...]) -> set[int]:
        """Return the rows of the documents that have a phrase."""
        return set(self.tokens.row[self.occurrences(stems)].tolist())

    def times_said(self, text: str, stems: tuple[int, ...]) -> int:
        """Count the uses of just these words as a whole phrase. One in a heading counts twice."""
        first = self.occurrences(stems)
        last = first + len(stems) - 1
        short = self.tokens.position[last] - self.tokens.position[first] < MOST_TOKENS
        whole = first[short & ~self._has_modifier[first] & ~self._modifies[last]].tolist()
        same = [
            at
            for at in whole[:_READ_AT_MOST]
            if self._worded(at, len(stems)).text.lower() == text.lower()
        ]
        return len(same) + int((self.tokens.level[same] >= Level.HEADING).sum())

    def is_fragment(self, stems: tuple[int, ...]) -> bool:
        """Whether a phrase is mostly part of one longer phrase, as "Leap Forward" is."""
        first = self.occurrences(stems)
        last = first + len(stems) - 1
        for neighbours in (first[self._has_modifier[first]] - 1, last[self._modifies[last]] + 1):
            least = max(1, _MOSTLY * len(first))
            if len(neighbours) > least and np.bincount(self._column[neighbours]).max() > least:
                return True
        return False

    def written(self, stems: tuple[int, ...]) -> Phrase | None:
        """Return a phrase as a heading would have it, or None if it is no whole noun phrase."""
        tokens, use, first = self.tokens, self.use, self.occurrences(stems)
        last, count = first + len(stems) - 1, len(first)
        is_head = ~self._modifies[last] & (use[last] < Use.NOT_LAST) & (use[first] != Use.NEVER)
        is_head &= tokens.position[last] - tokens.position[first] < MOST_TOKENS
        if len(stems) == 1:
            is_head &= use[first] == Use.FREE
        in_compound = self._has_modifier[first] & (use[first - 1] != Use.NOT_LAST)
        if (is_head & ~in_compound).sum() <= _WHOLE_SHARE * count:
            return None
        best = self._usual_wording(first[is_head], len(stems))
        starts_a_phrase = tokens.introduced[first] | tokens.opens[first]
        if self.dig.languages[best.sources[0]] in _NOUN_FIRST and starts_a_phrase.mean() < _NOUN:
            return None  # such as the "angular" of "momento lineal y angular"
        return None if _OWNED.search(best.text) else best

    def _usual_wording(self, first: Ints, length: int) -> Phrase:
        """Choose among the wordings of a phrase's occurrences, as between singular and plural."""
        tokens, spelling_of = self.tokens, self.dig.vocabulary.spelling_of
        # Running text comes first, since its capitals mean something.
        first = first[np.argsort(self._is_capitalised[first], kind="stable")]
        keys: Ints = tokens.position[first + length - 1].astype(np.int64) - tokens.position[first]
        for step in range(length):
            keys = mix(keys, spelling_of[tokens.form[first + step]])
        if (keys == keys[0]).all():
            return self._worded(first.item(0), length)
        _, examples, which = np.unique(keys, return_index=True, return_inverse=True)
        wordings = [self._worded(at, length) for at in first[examples].tolist()]
        language = self.dig.languages[wordings[0].sources[0]]
        plural = np.array([is_plural(each.text, language) for each in wordings])
        agent = np.array([each.text.endswith(("ers", "ists")) for each in wordings])
        is_bare = ~(self._follows(_DETERMINERS, first) | self._has_modifier[first])
        weights = np.where(is_bare | plural[which], 1, _PARTICULAR)
        weights *= np.where(tokens.level[first] >= Level.HEADING, _IN_HEADING, 1)
        votes = np.bincount(which, weights) * np.where(agent, _AGENT, 1)
        # What texts call "a gene" is named "genes", but "energy" and "the heart" have no plural.
        return wordings[np.argmax(votes + plural * self._follows(_INDEFINITE, first).sum())]

    def _follows(self, cues: Iterable[str], at: Ints) -> Bools:
        """Mark the places in the token table that come straight after any of these words."""
        spellings = [self.dig.vocabulary.spelling_ids.get(word, -2) for word in cues]
        return np.asarray((self._spelling_before[at, None] == spellings).any(axis=1))

    @cached_property
    def _spelling_before(self) -> Ints:
        bounds = self.tokens.row.searchsorted(np.arange(1, len(self.documents)))
        places = zip(self.documents, np.split(self.tokens.position, bounds), strict=True)
        forms = np.concatenate([self.dig.texts.row(each)[0][at - 1] for each, at in places])
        return np.asarray(self.dig.vocabulary.spelling_of[forms])

    def _worded(self, at: int, length: int) -> Phrase:
        """Return the phrase at a place in the token table."""
        document, start = self.documents[self.tokens.row[at]], self.tokens.position.item(at)
        size = self.tokens.position.item(at + length - 1) - start + 1
        span = Span.pack(start, size, int(self._is_capitalised[at]))
        return Phrase(wording(self.dig, document, span), (document,))

    def is_said(self, word: str, language: str) -> bool:
        """Whether a text has a word, in any inflection, other than in its title."""
        stem = self.dig.vocabulary.stem_ids.get(words.stem(word, language), -1)
        at = self.occurrences((stem,))
        return bool((self.tokens.level[at] < Level.TITLE).any())

    def usual_case(self, word: str) -> str | None:
        """Return a word with its usual capitals inside a sentence, or None if it is in none."""
        tokens, vocabulary = self.tokens, self.dig.vocabulary
        same = vocabulary.spelling_of[tokens.form] == vocabulary.spelling_ids.get(word.lower(), -2)
        forms = Counter(tokens.form[same & ~tokens.opens & (tokens.level == Level.BODY)].tolist())
        return vocabulary.forms[forms.most_common(1)[0][0]] if forms else None


def is_plural(phrase: str, language: str) -> bool:
    """Guess whether a phrase is plural, in a language that shows it with an "s"."""
    said = phrase.lower().partition(" of ")[0].split()
    head = said[-1 if language == "en" else 0]
    return head.endswith("s") and not head.endswith(("ss", "is", "us"))
