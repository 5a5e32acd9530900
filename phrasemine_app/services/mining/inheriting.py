"""Build a new engine that takes over a course's topic numbers and labels from the rows."""

from collections import defaultdict
from collections.abc import Container

from phrasemine_app.engine.contract.changes import KnownConcept, KnownTopic
from phrasemine_app.engine.pipeline import Engine
from phrasemine_app.models import Course, WithheldLabel
from phrasemine_app.services.mining import engines


def new_engine(course: Course, resource_ids: Container[int]) -> Engine:
    """Make an engine that inherits the course's topics, for a first update of `resource_ids`."""
    numbers = course.topics.values_list("number", flat=True)
    # A split's part has a negative number, and only its correction can bring it back.
    retired = course.topics.filter(retired=True, number__gt=0).order_by("changed", "number")
    return Engine.inheriting(
        _topics(course, resource_ids),
        max([0, *numbers]) + 1,
        engines.methods(),
        retired={
            number: ids for number, ids in retired.values_list("number", "last_members") if ids
        },
        concepts=_concepts(course),
    )


def _topics(course: Course, resource_ids: Container[int]) -> list[KnownTopic]:
    rows = course.topics.filter(retired=False).order_by("number")
    topics = list(rows.values_list("pk", "number", "parent__number", "label"))
    # After the topics, so that an edit made between the two queries is not missed.
    withheld = dict(WithheldLabel.objects.filter(topic__course=course).values_list("pk", "text"))
    members = defaultdict(list)
    for pk, topic in course.placements.order_by("pk").values_list("pk", "topic"):
        if pk in resource_ids:
            members[topic].append(pk)
    live = {number for _, number, _, _ in topics}
    return [
        KnownTopic(
            number, parent if parent in live else None, withheld.get(pk, label), tuple(members[pk])
        )
        for pk, number, parent, label in topics
    ]


def _concepts(course: Course) -> list[KnownConcept]:
    terms, texts = defaultdict(list), {}
    shown = course.terms.exclude(text="").order_by("number")
    for concept, number, text in shown.values_list("concept", "number", "text"):
        terms[concept].append(text)
        texts[number] = text
    rows = course.concepts.order_by("number").values_list("pk", "number", "parent__number", "heads")
    return [
        KnownConcept(number, parent, tuple(terms[pk]), tuple(texts[n] for n in heads if n in texts))
        for pk, number, parent, heads in rows
    ]
