"""The report on a class: how far it has come, what it passes over, and what it seeks in vain."""

from datetime import date
from typing import Literal

from msgspec import Struct

from phrasemine_app.api.codecs import Page, Paging, from_row
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.api.schemas import TopicLink, topic_link
from phrasemine_app.models import Topic
from phrasemine_app.services.reports.neglect import Overlooked
from phrasemine_app.services.reports.report import Report


class Step(Struct):
    """A part of the outline, with the learners who have `worked` on it, are `here` or `stopped`."""

    name: str
    section: list[str]
    size: int
    worked: int
    here: int
    stopped: int


class ClassProgress(Struct):
    """Counts of learners as of `latest`, the day of the class's latest activity."""

    latest: date | None
    active: int
    finished: int
    stopped: int
    not_started: int
    steps: list[Step]


class StoppedLearner(Struct):
    """`week` is the Monday of the week of their last activity, and `place` the name of a step."""

    id: int
    key: str
    name: str
    week: date
    place: str


class OverlookedOut(Struct):
    """A topic or else a resource's id. `expected` is how many open a typical resource as far on."""

    topic: TopicLink | None
    resource: int | None
    title: str
    readers: int
    expected: int


class FailedQuery(Paging):
    outcome: Literal["not_found", "not_opened"] = "not_found"


class FailedSearch(Struct):
    """A query that three learners or more have asked. `opened` counts the results opened."""

    text: str
    searches: int
    opened: int


class Progress(CourseEndpoint):
    @operation(staff=True)
    def get(self) -> ClassProgress:
        """Get how far the class has come through the outline."""
        report = Report(self.viewer)
        steps = [
            from_row(Step, s, name=report.name(s), section=list(s.section), size=len(s.resources))
            for s in report.pace.steps
        ]
        counts = {"stopped": len(report.pace.stops), "not_started": report.not_started}
        return from_row(ClassProgress, report.pace, steps=steps, **counts)


class Stopped(CourseEndpoint):
    @operation(staff=True)
    def get(self, query: Paging) -> Page[StoppedLearner]:
        """List the learners who have stopped, the latest to stop first."""
        report = Report(self.viewer)
        return self.page(
            query,
            report.pace.stops,
            lambda some: [
                StoppedLearner(learner.pk, learner.key, learner.name, week, place)
                for learner, week, place in report.stopped(some)
            ],
        )


class Neglected(CourseEndpoint):
    @operation(staff=True)
    def get(self, query: Paging) -> Page[OverlookedOut]:
        """List the topics, and then the other resources, that few open of those who came so far."""
        report = Report(self.viewer)
        found = [*report.overlooked_topics, *report.overlooked_resources]
        return self.page(query, found, lambda some: [*map(_overlooked, some)])


class Searches(CourseEndpoint):
    @operation(staff=True)
    def get(self, query: FailedQuery) -> Page[FailedSearch]:
        """List the queries that find nothing, or whose results go unopened."""
        found = getattr(Report(self.viewer), query.outcome)
        return self.page(query, found, lambda some: [from_row(FailedSearch, s) for s in some])


def _overlooked(each: Overlooked) -> OverlookedOut:
    item, *counts = each
    if isinstance(item, Topic):
        return OverlookedOut(topic_link(item), None, str(item), *counts)
    return OverlookedOut(None, item.pk, str(item), *counts)
