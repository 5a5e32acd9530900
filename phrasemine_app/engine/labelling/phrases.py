"""The course's candidate keyphrases: each one numbered once, with the documents that offer it.

CorePhrase takes its candidates from the matches between every two documents of a cluster. A phrase
that two documents share is a path in each, so each document's best paths are kept once, and a
cluster's candidates are found by counting.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from phrasemine_app.engine.dig.graph import DIG, Subgraphs
from phrasemine_app.engine.dig.span import Span
from phrasemine_app.engine.dig.token_table import levels
from phrasemine_app.engine.dig.vocabulary import END
from phrasemine_app.engine.labelling.candidates import MOST_WORDS, extract
from phrasemine_app.engine.structures.arrays import Floats, Ints, grown, no_ints
from phrasemine_app.engine.structures.key_counts import KeyCounts
from phrasemine_app.engine.structures.ragged_array import RaggedArray
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import Level

_READ_FOR_CASE = 3000
"""In tokens."""


class Candidates(NamedTuple):
    """The candidates of several documents in turn: see `candidates.Extracted`."""

    sizes: Ints
    """How many each document has."""
    phrases: Ints
    strengths: Floats
    spans: Ints


class Phrases(msgspec.Struct):
    candidates: RaggedArray = msgspec.field(
        default_factory=lambda: RaggedArray.of(np.int32, np.float32, np.int32)
    )
    mass: KeyCounts = msgspec.field(default_factory=KeyCounts)
    """Sums each phrase's strength over the course, and gives it a number that lasts, as a term's
    must, even when no document offers it any more."""
    stems: Ints = msgspec.field(default_factory=no_ints)
    """The rows of `stems_of`, for all phrases."""

    def learn(self, dig: DIG, found: Subgraphs) -> None:
        self.forget(found.documents)
        new, known = extract(dig, found), self.mass.size
        numbers = self.mass.ids(new.key)
        self.mass.add(numbers, new.strength)

        examples = np.empty(self.mass.size - known, np.intp)
        unknown = np.flatnonzero(numbers >= known)
        examples[numbers[unknown] - known] = unknown
        at = np.minimum(new.first[examples, None] + np.arange(MOST_WORDS), new.last[examples, None])
        self.stems = grown(self.stems, MOST_WORDS * self.mass.size)
        self.stems[MOST_WORDS * known :][: at.size] = np.sort(found.tokens.stem[at]).ravel()

        bounds = found.tokens.row[new.first].searchsorted(np.arange(len(found.documents) + 1))
        self.candidates.put(found.documents, bounds, numbers, new.strength, new.span)

    def forget(self, documents: Iterable[int]) -> None:
        if known := [document for document in documents if document in self.candidates]:
            gone = self.of(known)
            self.mass.add(gone.phrases, -gone.strengths)
            self.candidates.drop(known)
            if not self.candidates:
                self.mass.counts[:] = 0  # clear of rounding errors

    def of(self, documents: Sequence[int]) -> Candidates:
        return Candidates(*self.candidates.gather(documents))

    def stems_of(self, phrases: Ints) -> Ints:
        """Return (phrases, `MOST_WORDS`) stem ids, each row sorted and padded with repeats."""
        return self.stems[: MOST_WORDS * self.mass.size].reshape(-1, MOST_WORDS).take(phrases, 0)


def forms_at(dig: DIG, document: int, span: int) -> list[int]:
    at, texts = Span(span), dig.texts
    start = texts.starts[document] + at.start
    forms: list[int] = texts.columns[0][start : start + at.size].tolist()
    return forms


def stems_at(dig: DIG, document: int, span: int) -> tuple[int, ...]:
    stems = map(dig.vocabulary.stem_of.item, forms_at(dig, document, span))
    return tuple([stem for stem in stems if stem >= 0])


def wording(dig: DIG, document: int, span: int) -> str:
    """A candidate as it would be written in the middle of a sentence."""
    forms = forms_at(dig, document, span)
    spelt = [dig.vocabulary.forms[form] for form in forms]
    if Span(span).capitalised:
        plain = [_in_running_text(dig, document, form) for form in forms]
        # With a name in it, it may all be one, such as "Dutch East Indies Company".
        if len(forms) == 1 or not any(
            word.istitle() and word.isalpha() and word[1:] for word in plain
        ):
            spelt = plain
    return words.join(spelt, dig.languages[document])


def _in_running_text(dig: DIG, document: int, form: int) -> str:
    """Return a word without the capital that a title or the start of a sentence gave it."""
    vocabulary = dig.vocabulary
    if (text := vocabulary.forms[form]).islower():
        return text
    if (plain := vocabulary.in_running_text(form)) == text or vocabulary.stem_of.item(form) < 0:
        return plain
    forms = dig.texts.row(document)[0][:_READ_FOR_CASE]
    before = forms[:-1][forms[1:] == form].tolist()
    if all(vocabulary.stem_of.item(each) == END for each in before):
        return plain
    # "Python" is a name in a text that mostly writes it so, although some command has "python".
    at = np.flatnonzero(vocabulary.spelling_of[forms] == vocabulary.spelling_of[form])
    at = at[vocabulary.stem_of[forms[at - 1]] != END]
    inside = forms[at[levels(forms)[at] == Level.BODY]]
    return text if 2 * (inside == form).sum() > len(inside) else plain
