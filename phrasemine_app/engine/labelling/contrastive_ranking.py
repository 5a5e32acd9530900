"""Contrastive keyphrase ranking: the default way to find the phrases that describe a cluster.

It derives from CorePhrase (Hammouda and Kamel, section 5), which `printed.corephrase` implements.
It keeps the idea that a keyphrase is a path that a cluster's documents share, and the factor
-log(1 - df) for how many of them do. It changes three things:

- Candidates are each document's strongest phrases, found once, and not the matches of every pair.
- One strength stands for equation 12's weight and frequency, and there is no depth term.
- The score is multiplied by contrast, which is the cluster's share of the phrase's strength in the
  whole course. Without it, every chapter of a history book is named "New York".
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.dig.span import Span
from phrasemine_app.engine.labelling.bans import Bans
from phrasemine_app.engine.labelling.phrases import Phrases, forms_at, stems_at, wording
from phrasemine_app.engine.structures.arrays import (
    Floats,
    Ints,
    best_of_each,
    ranges,
    row_ids,
    run_sizes,
    run_starts,
    sample,
    stable_order,
)

_SAMPLE = 150
_CONTRAST = 0.35
_RANKED = 40
_VOTERS = 4

_Use = tuple[float, int, int]
"""Strength, document and span."""


class Uses(NamedTuple):
    """An element for each use of a phrase by a document: see `candidates.Extracted`."""

    strength: Floats
    row: Ints
    """Which of the ranking's documents it is in."""
    span: Ints


@dataclass(frozen=True, slots=True)
class Ranking:
    """A cluster's best phrases. Each is known by its rank, from 0."""

    documents: Sequence[int]
    """Those that were read."""
    uses: Uses
    starts: Ints
    ends: Ints
    """Of each phrase's stretch of the uses."""
    scores: Floats
    stems: Ints
    """As `Phrases.stems_of` gives them."""

    def __len__(self) -> int:
        return len(self.starts)

    def worded(self, at: int, dig: DIG) -> Phrase:
        """Return a phrase as its strongest uses word it, with a document that does so."""
        uses = sorted(self._uses_of(at), reverse=True)[:_VOTERS]
        _, document, span = uses[0] if len(uses) == 1 else _vote(uses, dig)
        return Phrase(wording(dig, document, span), (document,))

    def stems_in_order(self, at: int, dig: DIG) -> tuple[int, ...]:
        first = self.starts.item(at)
        return stems_at(dig, self.documents[self.uses.row.item(first)], self.uses.span.item(first))

    def _uses_of(self, at: int) -> Iterator[_Use]:
        own = slice(self.starts.item(at), self.ends.item(at))
        strengths, rows, spans = self.uses
        documents = map(self.documents.__getitem__, rows[own].tolist())
        return zip(strengths[own].tolist(), documents, spans[own].tolist(), strict=True)


def rank(
    dig: DIG, phrases: Phrases, clusters: Sequence[Sequence[int]], bans: Bans
) -> list[Ranking]:
    """Rank the phrases of each cluster, which is given as a list of documents."""
    if not clusters:
        return []
    read = [sample(documents, _SAMPLE) for documents in clusters]
    counts = np.array([*map(len, read)])
    held = phrases.of(every := [*chain.from_iterable(read)])
    keys = (row_ids(counts) * phrases.mass.size).repeat(held.sizes) + held.phrases
    rows = ranges(counts * 0, counts).repeat(held.sizes)
    order = stable_order(keys)
    keys, uses = keys[order], Uses(held.strengths[order], rows[order], held.spans[order])

    # From here, an element for each phrase of each cluster.
    starts = run_starts(keys)
    holders = run_sizes(starts, len(keys))
    cluster, number = np.divmod(keys[starts], phrases.mass.size)
    strength = np.add.reduceat(uses.strength, starts)
    inside = strength * ([*map(len, clusters)] / counts.clip(1))[cluster]
    contrast = inside / np.maximum(phrases.mass.counts[number], inside)
    scores = _score(strength, holders, counts[cluster], contrast)

    best = best_of_each(cluster, scores, _RANKED)
    if bans.stems:
        example = order[starts[best]]
        holder = np.repeat(every, held.sizes)[example]
        best = best[bans.allow(dig, phrases.stems_of(number[best]), holder, held.spans[example])]
    starts, ends = starts[best], starts[best] + holders[best]
    scores, stems = scores[best], phrases.stems_of(number[best])
    bounds = cluster[best].searchsorted(np.arange(len(clusters) + 1)).tolist()
    return [
        Ranking(documents, uses, starts[own], ends[own], scores[own], stems[own])
        for documents, own in zip(read, map(slice, bounds, bounds[1:]), strict=True)
    ]


def _vote(uses: list[_Use], dig: DIG) -> _Use:
    votes: dict[tuple[int, ...], float] = defaultdict(float)
    examples: dict[tuple[int, ...], _Use] = {}
    for use in uses:
        strength, document, span = use
        forms = tuple(forms_at(dig, document, span))
        # A topic is called "atoms" rather than "atom".
        plural = len(forms) == 1 and dig.vocabulary.forms[forms[0]].endswith("s")
        votes[forms] += strength * (0.5 if Span(span).capitalised else 1) * (3 if plural else 1)
        examples.setdefault(forms, use)
    return examples[max(votes, key=votes.__getitem__)]


def _score(strength: Floats, holders: Ints, documents: Ints, contrast: Floats) -> Floats:
    # Out of n + 1, so that a phrase in every document does not score infinity.
    spread = -np.log1p(-holders / (documents + 1))
    shared = np.where((holders > 1) | (documents == 1), 1, 0.5)
    return np.asarray(strength / holders * spread * shared * contrast**_CONTRAST)
