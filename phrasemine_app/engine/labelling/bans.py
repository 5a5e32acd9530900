"""Phrases that an instructor has banned, as the stems by which they are known in any inflection."""

from collections.abc import Collection, Sequence
from itertools import product

import msgspec
import numpy as np

from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.dig.vocabulary import Vocabulary
from phrasemine_app.engine.labelling.phrases import stems_at
from phrasemine_app.engine.structures.arrays import Bools, Ints
from phrasemine_app.engine.text.words import content_stems


class Bans(msgspec.Struct):
    phrases: list[str] = []
    stems: frozenset[tuple[int, ...]] = frozenset()
    forms_read: int = 0
    """How many of the vocabulary's forms have been searched for the phrases."""

    def update(self, phrases: Sequence[str], vocabulary: Vocabulary) -> bool:
        """Take the bans that now stand, and any new words. Returns whether the bans differ."""
        if changed := [*phrases] != self.phrases:
            self.phrases, self.stems, self.forms_read = [*phrases], frozenset(), 0
        if phrases and self.forms_read < len(vocabulary.forms):
            hyphenated = [form for form in vocabulary.forms[self.forms_read :] if "-" in form]
            for phrase in phrases:
                self.stems |= vocabulary.readings(phrase) | vocabulary.compounds(phrase, hyphenated)
            self.forms_read = len(vocabulary.forms)
        return changed

    def cover(self, stems: tuple[int, ...]) -> bool:
        """Whether a phrase is, or holds, a banned one."""
        ends = range(len(stems) + 1)
        return any(stems[start:end] in self.stems for end in ends for start in range(end))

    def forbid(self, text: str, languages: Collection[str]) -> bool:
        """Whether a text holds a banned phrase, even in words that no resource has."""

        def stemmed(phrase: str, language: str) -> str:
            return f" {' '.join(content_stems(phrase.replace('-', ' '), language))} "

        pairs = product(self.phrases, languages)
        return any(stemmed(ban, code) in stemmed(text, code) for ban, code in pairs)

    def allow(self, dig: DIG, stems: Ints, documents: Ints, spans: Ints) -> Bools:
        """Mark the candidates that hold no banned phrase. `stems` is from `Phrases.stems_of`."""
        first_stems = np.array([ban[0] for ban in self.stems], np.int32)
        allowed = np.ones(len(stems), bool)
        for at in set(np.isin(stems, first_stems).nonzero()[0].tolist()):
            allowed[at] = not self.cover(stems_at(dig, documents.item(at), spans.item(at)))
        return allowed
