"""Suggest what to search for, while it is being typed."""

from collections import Counter
from functools import partial
from typing import Any, NamedTuple

from django.db.models import QuerySet

from phrasemine_app.engine.search.index import Index
from phrasemine_app.engine.search.query import unfinished, words_in
from phrasemine_app.engine.search.ranking import match
from phrasemine_app.models import Keyphrase, Resource
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer, prepared_for_viewer
from phrasemine_app.services.search.segments import with_index

SUGGESTED_PHRASES, SUGGESTED_TITLES = 6, 4

_SUGGESTING_RESOURCES = 60


class Suggestions(NamedTuple):
    phrases: list[str]
    resources: list[Resource]


def suggest(viewer: Viewer, text: str) -> Suggestions:
    """Suggest keyphrases and titles that complete what has been typed."""
    ids = with_index(viewer, partial(_best, text))
    rows = {
        pk: (title, keyphrases or [], topic)
        for pk, title, keyphrases, topic in _described(viewer, ids)
    }
    best = [(pk, *rows[pk]) for pk in ids if pk in rows]
    offered = Counter(phrase for _, _, keyphrases, _ in best for phrase in keyphrases)
    offered.update(_keyphrases(viewer, {topic for *_, topic in best if topic}))

    typed = " " + " ".join(words_in(text))
    phrases: dict[str, str] = {}
    for phrase, _ in offered.most_common():
        if typed in (spelled := " " + " ".join(words_in(phrase))):
            phrases.setdefault(spelled, phrase)
    titled = [pk for pk, title, *_ in best if typed in " " + " ".join(words_in(title))]
    listed = selectors.resources.listed_among(viewer, titled[:SUGGESTED_TITLES])
    resources = {resource.pk: resource for resource in listed}
    return Suggestions(
        list(phrases.values())[:SUGGESTED_PHRASES],
        [resources[pk] for pk in titled if pk in resources],
    )


@prepared_for_viewer
def _described(viewer: Viewer, ids: list[int]) -> QuerySet[Resource, Any]:
    found = viewer.resources().filter(pk__in=ids)
    return found.values_list("pk", "title", "placement__keyphrases", "placement__topic")


@prepared_for_viewer
def _keyphrases(viewer: Viewer, topics: set[int]) -> QuerySet[Keyphrase, str]:
    homes = viewer.topics().filter(pk__in=topics).order_by().values("pk")
    keyphrases = Keyphrase.objects.filter(topic__in=homes).order_by("rank", "topic_id")
    return keyphrases.values_list("text", flat=True)


def _best(text: str, index: Index) -> list[int]:
    scores = match(index, unfinished(text, index.languages)).scores
    return [index.entry(key, 0).id for key in index.in_order(scores)[:_SUGGESTING_RESOURCES]]
