"""The topics that every learner may see, which are what interests are described by."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from phrasemine_app.engine.learners import interests
from phrasemine_app.engine.learners.interests import Weights
from phrasemine_app.models import Course, Topic
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services.access import Viewer


class Theme(NamedTuple):
    """A topic with its share of the interest of a learner or a group."""

    topic: Topic
    share: float
    """Of someone's whole interest, from 0 to 1."""


def are_nested(a: Topic, b: Topic) -> bool:
    """Whether two topics are the same, or one lies below the other."""
    return a.path.startswith(b.path) or b.path.startswith(a.path)


class PublicTopics:
    """A course's public topics as they are now, so that nothing hidden names an interest."""

    def __init__(self, course: Course) -> None:
        self.viewer = Viewer(course)
        fields = ("address", "parent", "path", "name", "label", "size", "concealed")
        self.topics: dict[int, Any] = self.viewer.topics().only(*fields).in_bulk()
        self.paths = {pk: [*topic.ancestor_ids, pk] for pk, topic in self.topics.items()}

    @cached_property
    def tops(self) -> list[Topic]:
        """The top-level topics, largest first."""
        return [topic for topic in self.topics.values() if topic.parent_id is None]

    def homes(self, resource_ids: Collection[int]) -> dict[int, int | None]:
        """Fetch the id of each resource's home topic, if every learner may see the resource."""
        rows = self.viewer.placements().values_list("pk", "topic")
        return dict(filter_in(rows, pk__in=resource_ids))

    def totals(self, shares: Iterable[tuple[int, float]]) -> Weights:
        return interests.rolled_up(shares, self.paths)

    def themes(self, totals: Weights, most: int) -> list[Theme]:
        chosen = interests.themes(totals, self.paths, self._usual, most)
        return [Theme(self.topics[pk], totals[pk]) for pk in chosen]

    @cached_property
    def _usual(self) -> Weights:
        whole = sum(topic.size for topic in self.tops)
        return {pk: topic.size / whole for pk, topic in self.topics.items()}
