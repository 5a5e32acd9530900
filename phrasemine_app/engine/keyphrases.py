"""Lists of keyphrases that do not repeat each other, for a topic or for one resource."""

from collections.abc import Iterable, Iterator
from itertools import islice

from phrasemine_app.engine.candidates import MOST_WORDS
from phrasemine_app.engine.changes import Phrase
from phrasemine_app.engine.corephrase import Banned, Ranking, is_banned
from phrasemine_app.engine.dig import DIG
from phrasemine_app.engine.phrases import Phrases, stems_at, wording

FOR_A_TOPIC, FOR_A_RESOURCE = 8, 6
_MOST_USES = 3


def of_topic(dig: DIG, ranking: Ranking) -> tuple[Phrase, ...]:
    chosen = islice(_varied(ranking.stems.tolist()), FOR_A_TOPIC)
    return tuple([ranking.worded(at, dig) for at in chosen])


def of_resource(dig: DIG, phrases: Phrases, document: int, banned: Banned) -> tuple[str, ...]:
    held = phrases.candidates[document]
    numbers, places = held.phrases, held.places
    if banned:
        allowed = [not is_banned(stems_at(dig, document, at), banned) for at in places.tolist()]
        numbers, places = numbers[allowed], places[allowed]
    stems = iter(phrases.stems_of(numbers).ravel().data)
    chosen = islice(_varied(zip(*[stems] * MOST_WORDS, strict=True)), FOR_A_RESOURCE)
    return tuple([wording(dig, document, places.item(at)) for at in chosen])


def _varied(phrases: Iterable[Iterable[int]]) -> Iterator[int]:
    """Which phrases have a new word, extend no earlier one, and overuse no word."""
    used: list[int] = []
    said: list[set[int]] = []
    for at, stems in enumerate(map(set, phrases)):
        if stems.isdisjoint(used) or not (
            stems.issubset(used)
            or any(map(stems.issuperset, said))
            or max(map(used.count, stems)) >= _MOST_USES
        ):
            used += stems
            if len(stems) > 1:
                said.append(stems)
            yield at
