"""CorePhrase (Hammouda and Kamel, section 5): the phrases that best describe a set of documents.

Equation 12 rewards a phrase that is strong in many of a cluster's documents, which by itself names
every chapter of a history book "New York". So the score here is also multiplied by contrast: the
share of the phrase's strength in the whole course that lies in this cluster.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.arrays import Floats, Ints, highest, run_sizes, run_starts, sorting_order
from phrasemine_app.engine.candidates import CAPITALISED
from phrasemine_app.engine.changes import Phrase
from phrasemine_app.engine.dig import DIG
from phrasemine_app.engine.histogram import sample
from phrasemine_app.engine.phrases import Phrases, forms_at, stems_at, wording

Banned = Collection[tuple[int, ...]]
"""The stems of each phrase that is not to be shown."""

_SAMPLE = 150
_CONTRAST = 0.35
_RANKED = 40
_VOTERS = 4

_Use = tuple[float, int, int]
"""Strength, document and place."""


class Uses(NamedTuple):
    """An element for each use of a phrase by a document: see `candidates.Extracted`."""

    strength: Floats
    row: Ints
    """Which of the ranking's documents it is in."""
    place: Ints


@dataclass(frozen=True, slots=True)
class Ranking:
    """A cluster's best phrases. Each is known by its rank, from 0."""

    documents: Sequence[int]
    """Those that were read."""
    uses: Uses
    spans: list[slice]
    """Each phrase's stretch of the uses."""
    scores: Floats
    stems: Ints
    """As `Phrases.stems_of` gives them."""

    def __len__(self) -> int:
        return len(self.spans)

    def worded(self, at: int, dig: DIG) -> Phrase:
        """In the wording that its strongest uses favour, with a document that words it so."""
        uses = sorted(self._uses_of(at), reverse=True)[:_VOTERS]
        _, document, place = uses[0] if len(uses) == 1 else _vote(uses, dig)
        return Phrase(wording(dig, document, place), (document,))

    def without(self, banned: Banned, dig: DIG) -> "Ranking":
        if not banned:
            return self
        examples = (next(self._uses_of(at)) for at in range(len(self)))
        kept = [
            at
            for at, (_, *use) in enumerate(examples)
            if not is_banned(stems_at(dig, *use), banned)
        ]
        spans = [self.spans[at] for at in kept]
        return replace(self, spans=spans, scores=self.scores[kept], stems=self.stems[kept])

    def _uses_of(self, at: int) -> Iterator[_Use]:
        span, (strengths, rows, places) = self.spans[at], self.uses
        documents = map(self.documents.__getitem__, rows[span].tolist())
        return zip(strengths[span].tolist(), documents, places[span].tolist(), strict=True)


def rank(dig: DIG, phrases: Phrases, documents: Sequence[int], banned: Banned) -> Ranking:
    read = sample(documents, _SAMPLE)
    held, rows = phrases.of(read)
    order = sorting_order(held.phrases)
    uses = Uses(held.strengths[order], rows[order], held.places[order])
    numbers = held.phrases[order]
    starts = run_starts(numbers)
    numbers, sizes = numbers[starts], run_sizes(starts, len(order))
    strength = np.add.reduceat(uses.strength, starts)
    count = max(1, len(read))
    inside = strength * (len(documents) / count)
    contrast = inside / np.maximum(phrases.mass.counts.take(numbers), inside)
    scores = _score(strength, sizes, count, contrast)
    best = highest(scores, _RANKED)
    spans = [*map(slice, starts[best].tolist(), (starts[best] + sizes[best]).tolist())]
    ranking = Ranking(read, uses, spans, scores[best], phrases.stems_of(numbers[best]))
    return ranking.without(banned, dig)


def _vote(uses: list[_Use], dig: DIG) -> _Use:
    votes: dict[tuple[int, ...], float] = defaultdict(float)
    examples: dict[tuple[int, ...], _Use] = {}
    for use in uses:
        strength, document, place = use
        forms = tuple(forms_at(dig, document, place))
        # A subject is "atoms" rather than "atom".
        plural = len(forms) == 1 and dig.vocabulary.forms[forms[0]].endswith("s")
        votes[forms] += strength * (0.5 if place & CAPITALISED else 1) * (3 if plural else 1)
        examples.setdefault(forms, use)
    return examples[max(votes, key=votes.__getitem__)]


def _score(strength: Floats, holders: Ints, documents: int, contrast: Floats) -> Floats:
    # Equation 12, with df out of n + 1 so that a phrase in every document does not score infinity.
    spread = -np.log1p(-holders / (documents + 1))
    shared = np.where((holders > 1) | (documents == 1), 1, 0.5)
    return np.asarray(strength / holders * spread * shared * contrast**_CONTRAST)


def is_banned(stems: tuple[int, ...], banned: Banned) -> bool:
    """Whether a phrase is, or holds, a banned one."""
    return bool(banned) and any(
        stems[start:end] in banned for end in range(len(stems) + 1) for start in range(end)
    )
