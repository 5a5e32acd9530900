"""Lists of keyphrases that do not repeat each other, for a topic or for one resource."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

from phrasemine_app.engine.arrays import bounds_of
from phrasemine_app.engine.candidates import MOST_WORDS
from phrasemine_app.engine.changes import Phrase
from phrasemine_app.engine.corephrase import Banned, Ranking, is_banned
from phrasemine_app.engine.dig import DIG
from phrasemine_app.engine.phrases import Phrases, stems_at, wording

FOR_A_TOPIC, FOR_A_RESOURCE = 8, 6
_MOST_USES = 3


def of_topic(dig: DIG, ranking: Ranking) -> tuple[Phrase, ...]:
    chosen = islice(_varied(enumerate(ranking.stems.tolist())), FOR_A_TOPIC)
    return tuple([ranking.worded(at, dig) for at in chosen])


def of_resources(
    dig: DIG, phrases: Phrases, documents: Sequence[int], banned: Banned
) -> dict[int, tuple[str, ...]]:
    held = phrases.of(documents)
    every_stem, every_place = phrases.stems_of(held.phrases).ravel().data, held.places.data
    found = {}
    for document, (start, end) in zip(
        documents, pairwise(bounds_of(held.sizes).tolist()), strict=True
    ):
        places = every_place[start:end]
        stems = zip(
            *[iter(every_stem[MOST_WORDS * start : MOST_WORDS * end])] * MOST_WORDS, strict=True
        )
        ranked: Iterable[tuple[int, Iterable[int]]] = zip(places, stems, strict=True)
        if banned:
            ranked = [e for e in ranked if not is_banned(stems_at(dig, document, e[0]), banned)]
        chosen = islice(_varied(ranked), FOR_A_RESOURCE)
        found[document] = tuple([wording(dig, document, place) for place in chosen])
    return found


def _varied(phrases: Iterable[tuple[int, Iterable[int]]]) -> Iterator[int]:
    """Of phrases with their stems, those that add a word, extend none and overuse no word."""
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
