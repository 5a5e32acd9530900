"""Suggest what to search for, while it is being typed."""

from collections import Counter
from functools import partial
from typing import NamedTuple

from phrasemine_app.engine.search.index import Index
from phrasemine_app.engine.search.query import unfinished, words_in
from phrasemine_app.engine.search.ranking import match
from phrasemine_app.models import Keyphrase, Resource
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.search.segments import with_index

SUGGESTED_PHRASES, SUGGESTED_TITLES = 6, 4

_SUGGESTING_RESOURCES = 60


class Suggestions(NamedTuple):
    phrases: list[str]
    resources: list[Resource]


def suggest(viewer: Viewer, text: str) -> Suggestions:
    """Suggest keyphrases and titles that complete what has been typed."""
    ids = with_index(viewer, partial(_best, text))
    found = viewer.resources().filter(pk__in=ids)
    rows = {
        pk: (title, keyphrases or [], topic)
        for pk, title, keyphrases, topic in found.values_list(
            "pk", "title", "placement__keyphrases", "placement__topic"
        )
    }
    best = [(pk, *rows[pk]) for pk in ids if pk in rows]
    homes = viewer.topics().filter(pk__in={topic for *_, topic in best}).order_by()
    of_topics = Keyphrase.objects.filter(topic__in=homes.values("pk")).order_by("rank", "topic_id")
    offered = Counter(phrase for _, _, keyphrases, _ in best for phrase in keyphrases)
    offered.update(of_topics.values_list("text", flat=True))

    typed = " " + " ".join(words_in(text))
    phrases: dict[str, str] = {}
    for phrase, _ in offered.most_common():
        if typed in (spelled := " " + " ".join(words_in(phrase))):
            phrases.setdefault(spelled, phrase)
    titled = [pk for pk, title, *_ in best if typed in " " + " ".join(words_in(title))]
    resources = viewer.resources().in_bulk(titled[:SUGGESTED_TITLES])
    return Suggestions(
        list(phrases.values())[:SUGGESTED_PHRASES],
        [resources[pk] for pk in titled if pk in resources],
    )


def _best(text: str, index: Index) -> list[int]:
    scores = match(index, unfinished(text, index.languages)).scores
    return [index.entry(key, 0).id for key in index.in_order(scores)[:_SUGGESTING_RESOURCES]]
