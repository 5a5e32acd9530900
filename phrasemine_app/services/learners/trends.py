"""Sum a class's activity by topic and week, and find the topics that no one has opened."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from django.db.models import Count, F

from phrasemine_app.models import Activity, Topic
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners.public_topics import PublicTopics

MOST_PERIODS = 26


class Timeline(NamedTuple):
    starts: list[date]
    """The Monday that each period starts on."""
    weeks: int
    """In each period."""
    counts: dict[int, list[int]]
    """By topic: how often a learner used a resource at or below it, in each period."""


class Trends:
    """A class's use of its topics, from one query over its activity."""

    def __init__(self, viewer: Viewer, public: PublicTopics) -> None:
        self._public, self._above = public, _topics_by_resource(viewer, public)
        events = Activity.objects.filter(learner__in=viewer.learners().order_by())
        monday = F("day") - (F("day") - 1) % 7  # day 1 is one
        self._weekly = list(events.values_list("resource", monday).annotate(Count("pk")))

    def timeline(self, topics: list[Topic]) -> Timeline:
        if not (mondays := {monday for _, monday, _ in self._weekly}):
            return Timeline([], 1, {})
        first, last = min(mondays), max(mondays)
        weeks = (last - first) // (7 * MOST_PERIODS) + 1
        starts = range(first, last + 1, 7 * weeks)
        counts = {topic.pk: [0] * len(starts) for topic in topics}
        for resource, monday, count in self._weekly:
            for topic in counts.keys() & self._above[resource]:
                counts[topic][(monday - first) // starts.step] += count
        return Timeline([date.fromordinal(day) for day in starts], weeks, counts)

    def unopened(self) -> list[Topic]:
        """The broadest topics in which no learner has opened anything, largest first."""
        used = {resource for resource, _, _ in self._weekly}
        opened = {None, *(topic for resource in used for topic in self._above[resource])}
        topics = self._public.topics.values()
        return [topic for topic in topics if topic.pk not in opened and topic.parent_id in opened]


def _topics_by_resource(viewer: Viewer, public: PublicTopics) -> defaultdict[int, set[int]]:
    """Map each resource to the topics that it lies in or below. An upload has its parts'."""
    above: defaultdict[int, set[int]] = defaultdict(set)
    placements = Viewer(viewer.course).placements()
    for pk, whole, home in placements.values_list("pk", "resource__part_of", "topic"):
        for resource in filter(None, (pk, whole)):
            above[resource].update(public.paths.get(home, ()))
    return above
