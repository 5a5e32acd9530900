"""Lists of keyphrases that do not repeat each other, for a topic or for one resource."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise, starmap

import numpy as np

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.labelling.bans import Bans
from phrasemine_app.engine.labelling.contrastive_ranking import Ranking
from phrasemine_app.engine.labelling.phrases import Phrases, wording
from phrasemine_app.engine.structures.arrays import bounds_of

FOR_A_TOPIC, FOR_A_RESOURCE = 8, 6
_MOST_USES = 3


def of_topic(dig: DIG, ranking: Ranking) -> tuple[Phrase, ...]:
    chosen = islice(_varied(enumerate(ranking.stems.tolist())), FOR_A_TOPIC)
    return tuple([ranking.worded(at, dig) for at in chosen])


def of_resources(
    dig: DIG, phrases: Phrases, documents: Sequence[int], bans: Bans
) -> dict[int, tuple[str, ...]]:
    held = phrases.of(documents)
    stems, spans, bounds = phrases.stems_of(held.phrases), held.spans, bounds_of(held.sizes)
    if bans.stems:
        allowed = bans.allow(dig, stems, np.repeat(documents, held.sizes), spans)
        stems, spans, bounds = stems[allowed], spans[allowed], bounds_of(allowed)[bounds]
    found = {}
    for document, own in zip(documents, starmap(slice, pairwise(bounds.tolist())), strict=True):
        ranked = zip(spans[own].tolist(), stems[own].tolist(), strict=True)
        chosen = islice(_varied(ranked), FOR_A_RESOURCE)
        found[document] = tuple([wording(dig, document, span) for span in chosen])
    return found


def _varied(phrases: Iterable[tuple[int, Iterable[int]]]) -> Iterator[int]:
    """Yield the phrases that add a word, extend no earlier phrase and overuse no word."""
    used: list[int] = []
    said: list[set[int]] = []
    for phrase, its_stems in phrases:
        stems = set(its_stems)
        if stems.isdisjoint(used) or not (
            stems.issubset(used)
            or any(map(stems.issuperset, said))
            or max(map(used.count, stems)) >= _MOST_USES
        ):
            used += stems
            if len(stems) > 1:
                said.append(stems)
            yield phrase
