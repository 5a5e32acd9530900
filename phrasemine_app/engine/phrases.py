"""The course's candidate keyphrases: each one numbered once, with the documents that offer it.

CorePhrase takes its candidates from the matches between every two documents of a cluster. A phrase
that two documents share is a path in each, so each document's best paths are kept once, and a
cluster's candidates are found by counting.
"""

from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from phrasemine_app.engine import words
from phrasemine_app.engine.arrays import Floats, Ints, grown, joined, no_ints, pieces
from phrasemine_app.engine.candidates import CAPITALISED, MOST_WORDS, extract
from phrasemine_app.engine.dig import DIG, Subgraphs
from phrasemine_app.engine.prominence import Prominence
from phrasemine_app.engine.tally import Tally


class Candidates(msgspec.Struct, array_like=True, gc=False):
    """Some phrases by number, with what `candidates.Extracted` says of each."""

    phrases: Ints
    strengths: Floats
    places: Ints


class Phrases(msgspec.Struct):
    candidates: dict[int, Candidates] = {}
    """Each document's, best first."""
    mass: Tally = msgspec.field(default_factory=Tally)
    """Gives each phrase its lasting number, and sums its strength over the course."""
    stems: Ints = msgspec.field(default_factory=no_ints)
    """The rows of `stems_of`, for all phrases."""
    prominence: Prominence = msgspec.field(default_factory=Prominence)

    def learn(self, dig: DIG, found: Subgraphs) -> None:
        self.forget(found.documents)
        self.prominence.learn(found)
        new, known = extract(dig, found), self.mass.size
        numbers = self.mass.ids(new.key)
        self.mass.add(numbers, new.strength)

        examples = np.empty(self.mass.size - known, np.intp)
        unknown = np.flatnonzero(numbers >= known)
        examples[numbers[unknown] - known] = unknown
        at = np.minimum(new.first[examples, None] + np.arange(MOST_WORDS), new.last[examples, None])
        self.stems = grown(self.stems, MOST_WORDS * self.mass.size)
        self.stems[MOST_WORDS * known :][: at.size] = np.sort(found.walk.stem[at]).ravel()

        bounds = found.walk.row[new.first].searchsorted(np.arange(len(found.documents) + 1))
        columns = (pieces(column, bounds) for column in (numbers, new.strength, new.place))
        self.candidates.update(zip(found.documents, map(Candidates, *columns), strict=True))

    def forget(self, documents: Iterable[int]) -> None:
        if known := [document for document in documents if document in self.candidates]:
            self.prominence.forget(known)
            gone, _ = self.of(known)
            self.mass.add(gone.phrases, -gone.strengths)
            for document in known:
                del self.candidates[document]
            if not self.candidates:
                self.mass.counts[:] = 0  # clear of rounding errors

    def of(self, documents: Sequence[int]) -> tuple[Candidates, Ints]:
        """The candidates of each document in turn, and for each, which of the documents has it."""
        held = [self.candidates[document] for document in documents]
        return Candidates(
            joined([each.phrases for each in held], np.int32),
            joined([each.strengths for each in held], np.float32),
            joined([each.places for each in held], np.int32),
        ), np.arange(len(held)).repeat([len(each.places) for each in held])

    def stems_of(self, phrases: Ints) -> Ints:
        """A row for each phrase: its stems in rising order, with repeats to fill the row."""
        return self.stems[: MOST_WORDS * self.mass.size].reshape(-1, MOST_WORDS).take(phrases, 0)


def forms_at(dig: DIG, document: int, place: int) -> list[int]:
    start = place >> 4
    forms: list[int] = dig.texts[document].forms[start : start + (place & 7)].tolist()
    return forms


def stems_at(dig: DIG, document: int, place: int) -> tuple[int, ...]:
    stems = map(dig.vocabulary.stem_of.item, forms_at(dig, document, place))
    return tuple([stem for stem in stems if stem >= 0])


def wording(dig: DIG, document: int, place: int) -> str:
    """A candidate as it would be written in the middle of a sentence."""
    vocabulary, text = dig.vocabulary, dig.texts[document]
    spell = vocabulary.in_running_text if place & CAPITALISED else vocabulary.forms.__getitem__
    if place & 7 == 1 and "." not in (word := spell(text.forms.item(place >> 4))):
        return word
    return words.join([*map(spell, forms_at(dig, document, place))], text.language)
