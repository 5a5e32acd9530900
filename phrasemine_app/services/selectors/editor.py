"""What the topic editor shows: the whole tree, and the resources of one topic."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import QuerySet

from phrasemine_app.models import Placement, Topic
from phrasemine_app.models.fields import storable
from phrasemine_app.services.access import Viewer

_SHOWN = ("address", "parent", "path", "name", "label", "hidden", "concealed")


@dataclass
class Row:
    """A topic in the tree, with its neighbours among its siblings."""

    topic: Topic
    parent: Topic | None
    previous: Topic | None
    following: list[Topic]
    """The next two at most. Moving down puts a topic before the second."""
    has_subtopics: bool
    closes: list[Topic] = field(default_factory=list)
    """The topics whose lists of subtopics end with it."""


def rows(viewer: Viewer) -> list[Row]:
    """List every topic, each followed by those below it."""
    children = defaultdict[int | None, list[Topic]](list)
    for topic in viewer.topics().only(*_SHOWN):
        children[topic.parent_id].append(topic)

    def walk(parent: Topic | None) -> Iterator[Row]:
        siblings = children[parent.pk if parent else None]
        for at, topic in enumerate(siblings):
            below = list(walk(topic))
            previous = siblings[at - 1] if at else None
            yield Row(topic, parent, previous, siblings[at + 1 : at + 3], bool(below))
            if below:
                below[-1].closes.append(topic)
            yield from below

    return list(walk(None))


def other_names(topic: Topic) -> list[str]:
    """List the mined names that a topic does not have now, best first."""
    return [
        name
        for name in dict.fromkeys([topic.label, *topic.alternatives])
        if name not in ("", topic.title)
    ]


def candidates(viewer: Viewer, topic: Topic, words: str) -> QuerySet[Placement]:
    """List other topics' resources with these words in their titles or, with none, the unplaced."""
    terms = storable(words).split()[:8]
    found = viewer.placements().exclude(topic=topic) if terms else viewer.unplaced()
    for word in terms:
        found = found.filter(resource__title__icontains=word)
    return found.select_related("topic").order_by("resource__position", "pk")
