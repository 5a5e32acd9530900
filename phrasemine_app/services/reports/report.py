"""The report on a class, as its page, the REST API and a host all get it."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from phrasemine_app.models import Learner, SearchTally, Topic
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import searches
from phrasemine_app.services.learners.public_topics import PublicTopics
from phrasemine_app.services.reports.neglect import Neglect, Overlooked
from phrasemine_app.services.reports.pace import Pace, Step, Stop
from phrasemine_app.services.reports.reading import ClassReading


class Stopped(NamedTuple):
    """A learner who has stopped, with the Monday of their last week and where they had come to."""

    learner: Learner
    week: date
    place: str


class Report:
    """What an instructor can act on. Each part is worked out when it is first asked for."""

    def __init__(self, viewer: Viewer) -> None:
        self.viewer = viewer

    @cached_property
    def public(self) -> PublicTopics:
        return PublicTopics(self.viewer.course)

    @cached_property
    def reading(self) -> ClassReading:
        return ClassReading(self.viewer)

    @cached_property
    def pace(self) -> Pace:
        return Pace(self.reading)

    @cached_property
    def not_started(self) -> int:
        """How many learners have no activity."""
        return self.viewer.learners().count() - len(self.reading.by_learner)

    def name(self, step: Step) -> str:
        """Name a step by its section, and by its first resource unless it is all of one."""
        section = " › ".join(step.section[-2:])
        if step.is_whole and section:
            return section
        names = {"section": section, "first": self._titles.get(step.resources[0], "")}
        return (_("%(section)s, from “%(first)s”") if section else _("From “%(first)s”")) % names

    def stopped(self, stops: Sequence[Stop] | None = None) -> list[Stopped]:
        """Describe these of `pace.stops`, or all."""
        stops = self.pace.stops if stops is None else stops
        named = self.viewer.learners().only("name", "key")
        found = {each.pk: each for each in filter_in(named, pk__in=[s.learner for s in stops])}
        return [
            Stopped(found[pk], week, self.name(step) if step else "")
            for pk, week, step in stops
            if pk in found
        ]

    @cached_property
    def overlooked_topics(self) -> list[Overlooked]:
        return self._neglect.topics()

    @cached_property
    def overlooked_resources(self) -> list[Overlooked]:
        return self._neglect.resources()

    @cached_property
    def unopened(self) -> list[Topic]:
        """The topics that nobody has opened, whether or not the class has come to them."""
        return self._neglect.unopened()

    @property
    def not_found(self) -> QuerySet[SearchTally]:
        return searches.not_found(self.viewer)

    @property
    def not_opened(self) -> QuerySet[SearchTally]:
        return searches.not_opened(self.viewer)

    @cached_property
    def _neglect(self) -> Neglect:
        return Neglect(self.reading, self.public)

    @cached_property
    def _titles(self) -> dict[int, str]:
        firsts = [step.resources[0] for step in self.pace.steps]
        return {each.pk: str(each) for each in self.viewer.resources().filter(pk__in=firsts)}
