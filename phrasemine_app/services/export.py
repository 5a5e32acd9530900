"""Export a course as plain data: its resources, topics, concepts and groups."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar

from phrasemine_app.models import Keyphrase, Mention
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import groups
from phrasemine_app.services.texts.store import load_blocks

T = TypeVar("T")


def export_course(viewer: Viewer, *, text: bool = False) -> dict[str, list[dict[str, Any]]]:
    """Export what the viewer may see. Resources are named by key, and topics by address.

    A resource's text starts with its title, as the document does.
    """
    fields = ("pk", "key", "title", "section", "part_of", "published", "state", "error")
    rows = list(viewer.resources().order_by("position", "pk").values(*fields))
    keys = {row["pk"]: row["key"] for row in rows}
    published = {row["pk"]: row["key"] for row in rows if row["published"]}
    texts = {
        pk: "\n\n".join(block.text for block in blocks)
        for pk, blocks in load_blocks(keys if text else ())
    }
    resources = [
        {
            "id": row["key"],
            "title": row["title"],
            "section": row["section"],
            "part_of": keys.get(row["part_of"]),
            "published": row["published"],
            "state": row["state"],
            "error": row["error"],
            **(
                {"text": "\n\n".join(filter(None, [row["title"], texts.get(row["pk"])]))}
                if text
                else {}
            ),
        }
        for row in rows
    ]
    return {
        "resources": resources,
        "topics": _topics(viewer, published),
        "concepts": _concepts(viewer, published),
        "groups": groups.exported(viewer),
    }


def _topics(viewer: Viewer, keys: dict[int, str]) -> list[dict[str, Any]]:
    topics = list(viewer.topics())
    addresses: dict[int | None, str] = {topic.pk: topic.address for topic in topics}
    placements = viewer.placements().order_by("resource__position", "pk")
    members = _grouped(placements.values_list("topic", "pk"))
    overlaps = viewer.overlaps().order_by("resource_id")
    also = _grouped(overlaps.values_list("topic", "resource"))
    phrases = Keyphrase.objects.filter(topic__course=viewer.course)
    keyphrases = _grouped(phrases.values_list("topic", "text"))
    return [
        {
            "id": topic.address,
            "parent": addresses.get(topic.parent_id),
            "label": topic.title,
            "keyphrases": keyphrases[topic.pk],
            "resources": [keys[pk] for pk in members[topic.pk] if pk in keys],
            "also": [keys[pk] for pk in also[topic.pk] if pk in keys],
        }
        for topic in topics
    ]


def _concepts(viewer: Viewer, keys: dict[int, str]) -> list[dict[str, Any]]:
    concepts = list(viewer.concepts())
    numbers: dict[int | None, str] = {concept.pk: str(concept.number) for concept in concepts}
    terms = _grouped(viewer.terms().values_list("concept", "text"))
    mentions = Mention.objects.filter(term__course=viewer.course).exclude(term__text="")
    members = _grouped(mentions.values_list("term__concept", "resource"))
    return [
        {
            "id": numbers[concept.pk],
            "parent": numbers.get(concept.parent_id),
            "label": concept.title,
            "terms": terms[concept.pk],
            "resources": [keys[pk] for pk in sorted(set(members[concept.pk])) if pk in keys],
        }
        for concept in concepts
    ]


def _grouped(pairs: Iterable[tuple[Any, T]]) -> dict[int, list[T]]:
    owned = defaultdict(list)
    for owner, value in pairs:
        owned[owner].append(value)
    return owned
