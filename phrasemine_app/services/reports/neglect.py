"""Find the resources and topics that few learners open, given how far the class has come."""

from collections import defaultdict
from itertools import accumulate
from statistics import fmean, median_low
from typing import NamedTuple

from phrasemine_app.models import Resource, Topic
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services.learners.public_topics import PublicTopics
from phrasemine_app.services.reports.reading import ClassReading

_RUN = 5
_FEW = 1 / 3
"""Of the readers that a resource could expect."""
_REACHED, _FEWEST_EXPECTED = 0.25, 4
"""The class has come to a resource if it could expect this share of the learners, and so many."""


class Overlooked(NamedTuple):
    """A resource or a topic that few have opened."""

    item: Resource | Topic
    readers: int
    """For a topic, the mean over its resources."""
    expected: int
    """How many open a typical resource there, or further on."""


class Neglect:
    """What a class has passed over. Each list is in the order taught."""

    def __init__(self, reading: ClassReading, public: PublicTopics) -> None:
        self._public, self._readers = public, reading.readers
        rows = public.viewer.placements().values_list("pk", "topic", "duplicate_of")
        placed = {pk: (home, original) for pk, home, original in rows}
        # Either of a deck and its PDF will do, so neither is overlooked if the other is read.
        copies = {
            each for pk, (_, original) in placed.items() if original for each in (pk, original)
        }
        self._expected = {
            pk: expected
            for pk, expected in _expected(reading).items()
            if expected >= max(_FEWEST_EXPECTED, _REACHED * len(reading.by_learner))
            and pk not in copies
        }
        self._inside: dict[int, list[int]] = defaultdict(list)
        for pk, (home, _) in placed.items():
            for topic in public.paths.get(home, ()):
                self._inside[topic].append(pk)

    def topics(self) -> list[Overlooked]:
        """List the broadest topics that the class has come to, and in which few open anything."""
        found: dict[int, Overlooked] = {}
        for pk, topic in self._public.topics.items():
            reached = [each for each in self._inside[pk] if each in self._expected]
            if (
                reached
                and 2 * len(reached) >= len(self._inside[pk])
                and all(map(self._few, reached))
            ):
                means = (
                    fmean(map(by.__getitem__, reached)) for by in (self._readers, self._expected)
                )
                found[pk] = Overlooked(topic, *map(round, means))
        return [
            each for pk, each in found.items() if not found.keys() & self._public.paths[pk][:-1]
        ]

    def resources(self) -> list[Overlooked]:
        """List the resources that few open, but for those in `topics`."""
        listed = {pk for each in self.topics() for pk in self._inside[each.item.pk]}
        ids = [pk for pk in self._expected if pk not in listed and self._few(pk)]
        found = {each.pk: each for each in filter_in(self._public.viewer.resources(), pk__in=ids)}
        return [
            Overlooked(found[p], self._readers[p], self._expected[p]) for p in ids if p in found
        ]

    def unopened(self) -> list[Topic]:
        """List the broadest topics in which no learner has opened anything."""
        opened = {None, *(t for t, ids in self._inside.items() if any(map(self._readers.get, ids)))}
        topics = self._public.topics.values()
        return [topic for topic in topics if topic.pk not in opened and topic.parent_id in opened]

    def _few(self, pk: int) -> bool:
        return self._readers[pk] <= _FEW * self._expected[pk]


def _expected(reading: ClassReading) -> dict[int, int]:
    """Give each resource the most readers that are typical of any run of resources from there on.

    So what lies ahead of the class expects few, as does the end of a course that many have left.
    """
    counts = [reading.readers[pk] for pk in reading.order]
    starts = (max(0, min(at, len(counts) - _RUN)) for at in range(len(counts)))
    typical = [median_low(counts[start : start + _RUN]) for start in starts]
    onward = list(accumulate(reversed(typical), max))[::-1]
    furthest = list(accumulate(reversed(counts), max))[::-1]
    # The last run may be where the class is now, and then its later resources are still to come.
    return dict(zip(reading.order, map(min, onward, furthest), strict=True))
