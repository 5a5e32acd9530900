"""Turns what a learner did into their interest in each resource and each topic.

>>> weigh([(7, "view", 100), (7, "view", 100), (8, "bookmark", 100), (9, "view", 10)])
{7: 1.0, 8: 3.0, 9: 0.625}
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log
from typing import NamedTuple

Signal = tuple[int, str, int]
"""A resource, what was done with it, and the number of the day."""
Weights = dict[int, float]

STRENGTHS = {"view": 1.0, "complete": 2.0, "bookmark": 3.0}
STATED = 5.0
"""What a followed topic or a typed interest counts for, shared among its resources."""
ENOUGH = 2.0
"""One click is no interest. Two resources are, and so is anything deliberate."""

_HALF_LIFE = 90
_LASTING = 0.25
"""The part of a signal that never fades."""
_FAINT = 0.25
"""A theme that scores less than this share of the first is taken for stray clicks."""


class History(NamedTuple):
    """What one learner has done, as groups are made from it."""

    opens: list[tuple[int, int]]
    """A resource and a day, once for each day on which they did anything with it."""
    bookmarks: list[tuple[int, int]]
    stated: Weights
    """Their follows and typed interests, shared among resources."""
    weights: Weights
    """Their whole profile. One who has done too little has none, but shows what the class reads."""


class Evidence(NamedTuple):
    """How much more a group opens a resource than the rest of the class does."""

    resource: int | None
    """None stands for all the resources of the group's interest together."""
    readers: int
    """The members who have opened it."""
    members: float
    others: float
    """The mean number of opens by a member, and by any other learner. One counts for each day."""

    @property
    def times(self) -> float | None:
        """How many times as often a member opens it, or None if no one else has."""
        return self.members / self.others if self.others else None


def weigh(signals: Sequence[Signal]) -> Weights:
    """Return each resource's weight: that of its strongest signal, faded by age.

    Age runs from the learner's own latest signal, so a profile holds still while they are away.
    """
    latest = max((day for _, _, day in signals), default=0)
    weights: Weights = {}
    for resource, kind, day in signals:
        fresh = _LASTING + (1 - _LASTING) * 0.5 ** ((latest - day) / _HALF_LIFE)
        if (weight := STRENGTHS[kind] * fresh) > weights.get(resource, 0):
            weights[resource] = weight
    return weights


def evidence(signals: Iterable[Signal]) -> float:
    """Return the sum of a learner's strongest signals without fading, to compare with `ENOUGH`."""
    by_strength = sorted(signals, key=lambda signal: STRENGTHS[signal[1]])
    strongest = {resource: STRENGTHS[kind] for resource, kind, _ in by_strength}
    return sum(strongest.values())


def rolled_up(shares: Iterable[tuple[int, float]], paths: Mapping[int, Sequence[int]]) -> Weights:
    """Add each topic's share to all topics above it. A path runs from the top to its topic."""
    totals: Weights = defaultdict(float)
    for topic, share in shares:
        for above in paths.get(topic, ()):
            totals[above] += share
    return totals


def themes(
    totals: Weights, paths: Mapping[int, Sequence[int]], usual: Weights, most: int
) -> list[int]:
    """Return the few topics, none inside another, that best say where an interest lies.

    A topic scores by its term in the divergence of the interest from what is `usual`. So one
    chapter's readers get the chapter, and those who read a whole book get the book.

    >>> paths = {1: [1], 2: [1, 2], 3: [1, 3], 4: [4]}
    >>> usual = {1: 0.5, 2: 0.25, 3: 0.25, 4: 0.5}
    >>> themes({1: 1, 2: 1}, paths, usual, 3), themes({1: 1, 2: 0.5, 3: 0.5}, paths, usual, 3)
    ([2], [1])
    """
    scores = {t: share * log(1 + share / usual[t]) * share**0.25 for t, share in totals.items()}
    chosen: list[int] = []
    for topic in sorted(scores, key=lambda t: (-scores[t], t)):
        if len(chosen) == most or (chosen and scores[topic] < _FAINT * scores[chosen[0]]):
            break
        if not any(topic in paths[other] or other in paths[topic] for other in chosen):
            chosen.append(topic)
    return chosen
