"""Gather learners' activity and stated interests into weights over a course's resources.

Only what every learner may see counts, so no profile can tell of a draft or a restricted resource.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from heapq import nlargest
from typing import Any

from django.db.models import QuerySet

from phrasemine_app.engine.learners import interests
from phrasemine_app.engine.learners.interests import History, Signal, Weights
from phrasemine_app.models import Activity, Course, Interest, Topic
from phrasemine_app.models.bulk import chunks
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.prepared import prepared
from phrasemine_app.services.selectors.topics import placed

KEPT_SHARES = 24
_RESOURCES_PER_TOPIC = 40
_EVENT = "learner_id", "resource_id", "kind", "day"


@dataclass
class Weighed:
    """One learner's activity and stated interests, and the weights that they give to resources."""

    signals: list[Signal] = field(default_factory=list)
    """Those that count."""
    stated: list[Interest] = field(default_factory=list)
    """Less the follows that a later removal has suspended."""
    weights: Weights = field(default_factory=dict)
    undated: Weights = field(default_factory=dict)
    """The part of `weights` from follows, typed interests and long uploads as a whole."""
    evidence: float = 0

    @property
    def active(self) -> bool:
        return self.evidence >= interests.ENOUGH


def current_topic(interest: Interest) -> Topic | None:
    """Return the topic that an interest is about or, if that has retired, its successor."""
    topic = interest.topic
    return topic.successor if topic and topic.retired else topic


@prepared
def _events(learners: Collection[int]) -> QuerySet[Activity, Any]:
    # In a fixed order, so that the same activity always gives the same sums and ties.
    return Activity.objects.filter(learner__in=learners).order_by(*_EVENT).values_list(*_EVENT)


@prepared
def _stated(learners: Collection[int]) -> QuerySet[Interest]:
    stated = Interest.objects.filter(learner__in=learners)
    return stated.select_related("topic__successor").order_by("pk")


def _in_force(stated: list[Interest]) -> tuple[list[Interest], tuple[str, ...]]:
    """Drop the follows that lie in a topic removed since, and return the removed topics' paths."""
    kept: list[Interest] = []
    removed: tuple[str, ...] = ()
    for interest in reversed(stated):
        topic = current_topic(interest)
        if topic and interest.kind == Interest.Kind.REMOVED:
            removed += (topic.path,)
        elif topic and topic.path.startswith(removed):
            continue
        kept.append(interest)
    return kept[::-1], removed


class InterestWeights:
    """Weighs learners' interests. It caches what it looks up, so make one for each job."""

    def __init__(self, course: Course, edition: str = "") -> None:
        self._public = Viewer(course, edition=edition)
        self.homes: dict[int, int | None] = {}
        self._units: dict[int, list[int]] = {}
        """What is mined of each resource: itself, its parts, or nothing that may be seen."""
        self._paths: dict[int, str] = {}
        self.leading = cache(self._leading)

    def weigh(self, learner_ids: Collection[int]) -> Iterator[tuple[int, Weighed]]:
        for some in chunks(learner_ids, 2000):
            learners = {pk: Weighed() for pk in some}
            for pk, resource, kind, day in _events(some):
                learners[pk].signals.append((resource, kind, day))
            for interest in _stated(some):
                learners[interest.learner_id].stated.append(interest)
            self._look_up({signal[0] for each in learners.values() for signal in each.signals})
            self._look_up({pk for e in learners.values() for i in e.stated for pk in i.matches})
            for pk, learner in learners.items():
                self._fill(learner)
                yield pk, learner

    def shares(self, weights: Weights) -> list[tuple[int, float]]:
        """The largest home topics, with the share of the whole that each has."""
        totals: Weights = defaultdict(float)
        for resource, weight in weights.items():
            if home := self.homes[resource]:
                totals[home] += weight
        whole = sum(weights.values())
        largest = nlargest(KEPT_SHARES, totals, key=totals.__getitem__)
        return [(topic, round(totals[topic] / whole, 3)) for topic in largest]

    def history(self, learner: Weighed) -> History:
        """Give a learner the form that grouping takes."""
        single = [signal for signal in learner.signals if self._units[signal[0]] == [signal[0]]]
        return History(
            list({(pk, day) for pk, _, day in single}),
            [(pk, day) for pk, kind, day in single if kind == Activity.Kind.BOOKMARK],
            learner.undated,
            learner.weights if learner.active else {},
        )

    def units(self, resources: Iterable[int]) -> list[int]:
        """List what is mined of resources that `weigh` has met: each itself, or else its parts."""
        return [unit for resource in resources for unit in self._units[resource]]

    def path(self, unit: int) -> str:
        return self._paths[unit]

    def _fill(self, learner: Weighed) -> None:
        learner.stated, removed = _in_force(learner.stated)

        def counted(units: list[int], within: str = "") -> list[int]:
            """Drop the units in removed topics. A followed topic counts even below one."""
            out = tuple(path for path in removed if path.startswith(within)) if within else removed
            return [u for u in units if not self._paths[u].startswith(out)] if out else units

        learner.signals = [signal for signal in learner.signals if counted(self._units[signal[0]])]
        learner.evidence = interests.evidence(learner.signals)
        spread = [
            (counted(self._units[pk]), weight, self._units[pk] != [pk])
            for pk, weight in interests.weigh(learner.signals).items()
        ]
        for interest in learner.stated:
            topic = current_topic(interest) if interest.kind == Interest.Kind.FOLLOWED else None
            about = self.leading(topic) if topic else self.units(interest.matches)
            if units := counted(about, topic.path if topic else ""):
                spread.append((units, interests.STATED, True))
                learner.evidence += interests.STATED
        for units, weight, is_undated in spread:
            for unit in units:
                learner.weights[unit] = learner.weights.get(unit, 0) + weight / len(units)
                if is_undated:
                    learner.undated[unit] = learner.undated.get(unit, 0) + weight / len(units)

    def _look_up(self, resources: set[int]) -> None:
        new = resources - self._units.keys()
        self._units.update({pk: [] for pk in new})
        for pk, units in placed(self._public, new).items():
            self._units[pk] = [unit.id for unit in units]
            for unit in units:
                self.homes[unit.id], self._paths[unit.id] = unit.home, unit.path

    def _leading(self, topic: Topic) -> list[int]:
        """The most central resources at or below a topic, if learners may see it."""
        below = self._public.topics().filter(path__startswith=topic.path)
        ids = list(below.values_list("pk", flat=True))
        members = self._public.placements().filter(topic__in=ids).order_by("-centrality", "pk")
        leading = list(members.values_list("pk", flat=True)[:_RESOURCES_PER_TOPIC])
        self._look_up(set(leading))
        return leading
