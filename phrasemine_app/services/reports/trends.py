"""Sum a class's activity by topic and week."""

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


def timeline(viewer: Viewer, public: PublicTopics, topics: list[Topic]) -> Timeline:
    """Count the use of some topics. A long upload's contents page is in none."""
    events = Activity.objects.filter(learner__in=viewer.learners().order_by())
    monday = F("day") - (F("day") - 1) % 7  # day 1 is one
    weekly = list(events.values_list("resource", monday).annotate(Count("pk")))
    if not (mondays := {monday for _, monday, _ in weekly}):
        return Timeline([], 1, {})
    first, last = min(mondays), max(mondays)
    weeks = (last - first) // (7 * MOST_PERIODS) + 1
    starts = range(first, last + 1, 7 * weeks)
    counts = {topic.pk: [0] * len(starts) for topic in topics}
    homes = public.homes({resource for resource, _, _ in weekly})
    for resource, day, count in weekly:
        for topic in counts.keys() & public.paths.get(homes.get(resource) or 0, ()):
            counts[topic][(day - first) // starts.step] += count
    return Timeline([date.fromordinal(day) for day in starts], weeks, counts)
