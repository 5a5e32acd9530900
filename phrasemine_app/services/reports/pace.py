"""How far a class has come through the outline, and who has stopped."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from heapq import nlargest
from itertools import groupby
from math import ceil
from statistics import median_low
from typing import NamedTuple

from phrasemine_app.services.reports.reading import ClassReading, Reader
from phrasemine_app.services.selectors.outline import Section

QUIET_DAYS = 14
"""A learner has stopped after this long with no activity, while others have had some."""

_FEWEST_STEPS, _MOST_STEPS, _RUNS = 6, 40, 12
_WORKED = 0.25
"""The share of a step that a learner must open to have worked on it, and not only looked in."""
_LATEST = 5
_FEWEST_PAUSED = 3


@dataclass
class Step:
    """A section of the outline, or a run of resources that have none or are too many for one."""

    section: tuple[str, ...]
    resources: list[int]
    is_whole: bool = True
    """It is all of its section."""
    worked: int = 0
    """The learners who have opened a quarter of it or more."""
    here: int = 0
    stopped: int = 0
    """The learners whose latest new reading was in it: those who go on, and those who stopped."""


class Stop(NamedTuple):
    """A learner who has stopped."""

    learner: int
    week: date
    """The Monday of the week of their last activity."""
    step: Step | None


class Pace:
    """Where a class's learners are. Time runs to its latest activity, so a past term is fixed."""

    def __init__(self, reading: ClassReading) -> None:
        self.steps = _steps(reading)
        self._step_of = {pk: at for at, step in enumerate(self.steps) for pk in step.resources}
        latest = max((each.last_day for each in reading.by_learner.values()), default=0)
        self.latest = date.fromordinal(latest) if latest else None
        self.stops: list[Stop] = []
        """The latest to stop come first."""
        self.active = self.finished = 0
        for pk, reader in reading.by_learner.items():
            worked, step = self._worked(reader), self._place(reader)
            for at in worked:
                self.steps[at].worked += 1
            if reader.last_day > latest - QUIET_DAYS:
                self.active += 1
                if step:
                    step.here += 1
            elif len(self.steps) - 1 in worked and 2 * len(worked) > len(self.steps):
                self.finished += 1
            else:
                monday = date.fromordinal(reader.last_day - (reader.last_day - 1) % 7)
                self.stops.append(Stop(pk, monday, step))
                if step:
                    step.stopped += 1
        self.stops.sort(key=lambda stop: (-stop.week.toordinal(), stop.learner))

    @property
    def is_paused(self) -> bool:
        """Whether most of the class stopped in the same two weeks, as it does for a holiday."""
        weeks = Counter(stop.week for stop in self.stops)
        most = max((n + weeks[week - timedelta(weeks=1)] for week, n in weeks.items()), default=0)
        return most >= _FEWEST_PAUSED and 2 * most > self.active + self.finished + len(self.stops)

    def _worked(self, reader: Reader) -> list[int]:
        opened = Counter(map(self._step_of.__getitem__, reader.opened))
        return [at for at, n in opened.items() if n >= _WORKED * len(self.steps[at].resources)]

    def _place(self, reader: Reader) -> Step | None:
        """Find the middle step of a learner's latest new resources, which no stray click moves."""
        latest = nlargest(_LATEST, ((day, self._step_of[pk]) for pk, day in reader.opened.items()))
        return self.steps[median_low(at for _, at in latest)] if latest else None


def _steps(reading: ClassReading) -> list[Step]:
    """Divide the outline by its sections, going deeper or cutting them up if they are few."""
    counted = set(reading.order)
    steps: list[Step] = []
    for depth in range(1, 4):
        deeper = _sections(reading.outline.root, depth, counted)
        if steps and (len(steps) >= _FEWEST_STEPS or len(deeper) > _MOST_STEPS):
            break
        steps = deeper
    if len(steps) > _MOST_STEPS:
        steps = [Step((), reading.order)]
    longest = max(ceil(len(counted) / _RUNS), _LATEST)
    return steps if len(steps) >= _FEWEST_STEPS else [r for s in steps for r in _runs(s, longest)]


def _sections(section: Section, depth: int, counted: set[int]) -> list[Step]:
    if not depth:
        own = [pk for pk in section.resource_ids() if pk in counted]
        return [Step(section.names, own)] if own else []
    entries = [each for each in section.entries if isinstance(each, Section) or each in counted]
    steps = []
    for is_section, run in groupby(entries, lambda each: isinstance(each, Section)):
        some = list(run)
        for inner in (each for each in some if isinstance(each, Section)):
            steps += _sections(inner, depth - 1, counted)
        if not is_section:
            own = [pk for pk in some if isinstance(pk, int)]
            steps.append(Step(section.names, own, bool(section.names) and some == entries))
    return steps


def _runs(step: Step, longest: int) -> list[Step]:
    size, count = len(step.resources), ceil(len(step.resources) / longest)
    runs = (step.resources[size * at // count : size * (at + 1) // count] for at in range(count))
    return [step] if count == 1 else [Step(step.section, run, is_whole=False) for run in runs]
