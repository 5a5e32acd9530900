"""How a topic's resources use a phrase: where it stands, whether it is whole, and its wording."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.dig.span import MOST_TOKENS, Span
from phrasemine_app.engine.labelling.excerpts import Excerpts
from phrasemine_app.engine.labelling.phrases import wording
from phrasemine_app.engine.structures.arrays import Bools, Ints
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import Level
from phrasemine_app.engine.text.generic_words import Use
from phrasemine_app.engine.text.languages import ARTICLES

_MOSTLY = 0.7
_WHOLE_SHARE = 0.08
_NOUN_FIRST, _NOUN = ("es", "fr", "it", "pt"), 0.15
"""Where adjectives follow nouns, a noun has an article or a preposition at least this often."""
_READ_AT_MOST, _VOTERS = 6, 60
_PARTICULAR, _AGENT, _IN_HEADING = 0.25, 0.5, 3
"""The votes of "the cell", of "researchers" and of a heading, where "cells" and "energy" have 1."""
_OWNED = re.compile(r"\b(?!women|children)[a-z]+['’]s\b")
"""As in "object's data", which needs an article before it."""
_INDEFINITE = frozenset(["a", "an", "another", "each", "every", "one", "un", "una", "une"])
_POINTING = "al del du her his its our that their this your"
_DETERMINERS = ARTICLES | _INDEFINITE | frozenset(_POINTING.split())


class Usage:
    """The words of some of a topic's documents, as places in the excerpts."""

    def __init__(self, excerpts: Excerpts, documents: Sequence[int]) -> None:
        self.excerpts, self.documents = excerpts, documents
        self.dig, self._tokens = excerpts.dig, excerpts.tokens
        self.rows = np.array([excerpts.row_of[document] for document in documents], np.int64)
        self._places = excerpts.places(self.rows)
        self._stems = excerpts.prose[self._places]
        self._found: dict[tuple[int, ...], Ints] = {}

    def occurrences(self, stems: tuple[int, ...]) -> Ints:
        """Return the places at which a phrase starts."""
        if stems not in self._found:
            self._found[stems] = self._find(stems)
        return self._found[stems]

    def _find(self, stems: tuple[int, ...]) -> Ints:
        if len(stems) == 1:
            return self._places.compress(self._stems == stems[0])
        at = self.occurrences(stems[:-1])
        return at[self.excerpts.following[at + (len(stems) - 2)] == stems[-1]] if len(at) else at

    def is_held(self, stems: tuple[int, ...]) -> Bools:
        """Mark the documents that have a phrase."""
        return np.asarray((self._tokens.row[self.occurrences(stems), None] == self.rows).any(0))

    def times_said(self, text: str, stems: tuple[int, ...]) -> int:
        """Count the uses of just these words as a whole phrase. One in a heading counts twice."""
        excerpts, first = self.excerpts, self.occurrences(stems)
        if not len(first):
            return 0
        last = first + len(stems) - 1
        short = self._tokens.position[last] - self._tokens.position[first] < MOST_TOKENS
        whole = first[short & ~excerpts.has_modifier[first] & ~excerpts.modifies[last]].tolist()
        same = [
            at
            for at in whole[:_READ_AT_MOST]
            if self._worded(at, len(stems)).text.lower() == text.lower()
        ]
        return len(same) + int(excerpts.in_heading[same].sum())

    def is_fragment(self, stems: tuple[int, ...]) -> bool:
        """Whether a phrase is mostly part of one longer phrase, as "Leap Forward" is."""
        excerpts, first = self.excerpts, self.occurrences(stems)
        last, least = first + (len(stems) - 1), max(1, _MOSTLY * len(first))
        return any(
            len(beside) > least
            and max(Counter(self._tokens.stem[beside].tolist()).values()) > least
            for beside in (
                first[excerpts.has_modifier[first]] - 1,
                last[excerpts.modifies[last]] + 1,
            )
        )

    def written(self, stems: tuple[int, ...]) -> Phrase | None:
        """Return a phrase as a heading would have it, or None if it is no whole noun phrase."""
        excerpts, tokens, first = self.excerpts, self._tokens, self.occurrences(stems)
        last = first + (len(stems) - 1)
        is_head = excerpts.may_be_head[last]
        if len(stems) == 1:
            is_head &= excerpts.use[first] == Use.FREE.value
        else:
            is_head &= excerpts.use[first] != Use.NEVER.value
            is_head &= tokens.position[last] - tokens.position[first] < MOST_TOKENS
        if np.count_nonzero(is_head > excerpts.in_compound[first]) <= _WHOLE_SHARE * len(first):
            return None
        best = self._usual_wording(first[is_head], len(stems))
        is_noun_first = self.dig.languages[best.sources[0]] in _NOUN_FIRST
        if is_noun_first and (tokens.introduced[first] | tokens.opens[first]).mean() < _NOUN:
            return None  # such as the "angular" of "momento lineal y angular"
        return None if _OWNED.search(best.text) else best

    def _usual_wording(self, first: Ints, length: int) -> Phrase:
        """Choose among the wordings of a phrase's occurrences, as between singular and plural."""
        excerpts, spelling_of = self.excerpts, self.dig.vocabulary.spelling_of
        first = first[:: 1 + len(first) // _VOTERS]
        # Running text comes first, since its capitals mean something.
        first = first[excerpts.is_capitalised[first].argsort(kind="stable")]
        at = first[:, None] + np.arange(length)
        spellings = spelling_of[self._tokens.form[at]].tolist()
        spans = (self._tokens.position[at[:, -1]] - self._tokens.position[first]).tolist()
        occurrences: dict[tuple[int, ...], list[int]] = {}
        for place, spelt, span in zip(first.tolist(), spellings, spans, strict=True):
            occurrences.setdefault((span, *spelt), []).append(place)
        wordings = [(self._worded(each[0], length), each) for each in occurrences.values()]
        if len(wordings) == 1:
            return wordings[0][0]
        before = dict(zip(first.tolist(), self._words_before(first), strict=True))
        # What texts call "a gene" is named "genes", but "energy" and "the heart" have no plural.
        counted = sum(word in _INDEFINITE for word in before.values())

        def votes(phrase: Phrase, places: list[int]) -> float:
            plural = is_plural(phrase.text, self.dig.languages[phrase.sources[0]])
            total = sum(
                (_IN_HEADING if excerpts.in_heading.item(at) else 1)
                * (1 if plural or self._is_bare(at, before[at]) else _PARTICULAR)
                for at in places
            )
            return total * (_AGENT if is_agent(phrase.text) else 1) + plural * counted

        return max(wordings, key=lambda pair: votes(*pair))[0]

    def _is_bare(self, at: int, word_before: str) -> bool:
        return word_before not in _DETERMINERS and not self.excerpts.has_modifier.item(at)

    def _words_before(self, places: Ints) -> Iterable[str]:
        forms = self.excerpts.forms[self.excerpts.token_at[places] - 1].tolist()
        return map(str.lower, map(self.dig.vocabulary.forms.__getitem__, forms))

    def _worded(self, at: int, length: int) -> Phrase:
        """Return the phrase at a place."""
        tokens = self._tokens
        document, start = self.excerpts.documents[tokens.row.item(at)], tokens.position.item(at)
        size = tokens.position.item(at + length - 1) - start + 1
        span = Span.pack(start, size, self.excerpts.is_capitalised.item(at))
        return Phrase(wording(self.dig, document, span), (document,))

    def is_said(self, word: str, language: str) -> bool:
        """Whether a text has a word, in any inflection, other than in its title."""
        stem = self.dig.vocabulary.stem_ids.get(words.stem(word, language), -1)
        return bool((self._tokens.level[self.occurrences((stem,))] < Level.TITLE).any())

    def usual_case(self, word: str) -> str | None:
        """Return a word with its usual capitals inside a sentence, or None if it is in none."""
        tokens, vocabulary = self._tokens, self.dig.vocabulary
        spelling = vocabulary.spelling_ids.get(word.lower(), -2)
        at = self._places[vocabulary.spelling_of[tokens.form[self._places]] == spelling]
        forms = Counter(
            tokens.form[at[~tokens.opens[at] & (tokens.level[at] == Level.BODY)]].tolist()
        )
        return vocabulary.forms[forms.most_common(1)[0][0]] if forms else None


def is_plural(phrase: str, language: str) -> bool:
    """Guess whether a phrase is plural, in a language that shows it with an "s"."""
    said = phrase.lower().partition(" of ")[0].split()
    head = said[-1 if language == "en" else 0]
    return head.endswith("s") and not head.endswith(("ss", "is", "us"))


def is_agent(phrase: str) -> bool:
    """Guess whether a phrase names people, as "researchers" does, and not what they do."""
    return phrase.endswith(("ers", "ists", "ans"))
