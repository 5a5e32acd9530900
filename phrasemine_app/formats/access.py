"""When a source lets learners see something: its flags, conditions and dates, as one value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce
from operator import and_

from phrasemine_app.formats.times import readings

_EARLIEST, _LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
_MOST_PERIODS = 20
"""Any later ones are dropped, which only closes, so that a rule of many dates stays quick."""


@dataclass(frozen=True)
class Access:
    """The periods in which every learner may see something. Combine them with `&` and `|`."""

    periods: tuple[tuple[datetime, datetime], ...] = ()
    """In order and apart. Each has its start, and lasts until just before its end."""

    def __and__(self, other: "Access") -> "Access":
        if self is OPEN or other is OPEN:
            return other if self is OPEN else self
        return any_of(
            Access(((max(start, since), min(end, until)),))
            for start, end in self.periods
            for since, until in other.periods
        )

    def __or__(self, other: "Access") -> "Access":
        return any_of((self, other))

    def at_present(self) -> tuple[bool, datetime | None, datetime | None]:
        """Whether it is closed now, and the dates to come on which it opens and closes."""
        now = datetime.now(UTC)
        for start, end in self.periods:
            if end > now:
                return start > now, start if start > now else None, end if end < _LATEST else None
        return True, None, None

    @property
    def is_closed(self) -> bool:
        return self.at_present()[0]


OPEN = Access(((_EARLIEST, _LATEST),))
CLOSED = Access()


def closed_if(condition: object) -> Access:
    return CLOSED if condition else OPEN


def all_of(rules: Iterable[Access]) -> Access:
    return reduce(and_, rules, OPEN)


def any_of(rules: Iterable[Access]) -> Access:
    merged: list[tuple[datetime, datetime]] = []
    now = datetime.now(UTC)
    for start, end in sorted(period for rule in rules for period in rule.periods):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif end > max(start, now):
            merged.append((start if start > now else _EARLIEST, end))
    return Access(tuple(merged[:_MOST_PERIODS]))


def between(opens: datetime | None, closes: datetime | None) -> Access:
    return any_of([Access(((opens or _EARLIEST, closes or _LATEST),))])


def period(opens: str = "", closes: str = "") -> Access:
    """Open between two dates. A blank sets no limit, and a date that is not understood closes."""
    if not (opens or closes):
        return OPEN
    starts = readings(opens) if opens.strip() else [_EARLIEST]
    ends = readings(closes) if closes.strip() else [_LATEST]
    return between(max(starts), min(ends)) if starts and ends else CLOSED


def inherited(
    own: Mapping[str, Access], children: Mapping[str, Iterable[str]]
) -> dict[str, Access]:
    """Narrow each thing's access to that of its parents, and of theirs. Cycles are allowed."""
    found = dict(own)
    waiting = list(found)
    while waiting:
        for child in children.get(parent := waiting.pop(), ()):
            before = found.get(child, OPEN)
            found[child] = before & found[parent]
            if found[child] != before:
                waiting.append(child)
    return found
