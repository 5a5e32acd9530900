"""Tells coursework, which a learner opens because the course asks it, from their own choices.

Opening a resource is coursework if any of these holds:

1. The class was reading that part of the course in that week.
2. The class works through the course in order, and this learner had come to about that place.
3. It is their first time, and most learners who are as busy as its readers have opened it.
4. The class was going back over much of the course on that day, as it does before an exam.
"""

from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.learners.opens import Opens, pair
from phrasemine_app.engine.structures.arrays import Bools, Floats, Ints

_STRETCHES = 12
"""The course is cut into this many, each about a week of a term."""
_OF_THE_WEEK, _TIMES_USUAL, _DOUBT = 0.3, 2.0, 5.0
"""What the class is reading has this share of a week's opens, and so many times its usual share."""
_MOST, _FEWEST_PEERS = 0.6, 5
_DATED = 0.5
"""The share of opens that must be by learners with several dates, for dates to show an order."""
_IN_ORDER = 0.3
"""The correlation of day and place, within learners, from which a class is reading in order."""
_TIMETABLED = 1 / 3
"""The share of opens that must be coursework for a class to be taken to have a timetable."""
_SURGE, _WIDELY, _REVISERS = 3.0, 3, 0.5
"""A day of revision has so many times the usual number of opens, or of those that are no other
coursework. This share of them are by learners who, on those days, range over so many stretches."""


class Coursework(NamedTuple):
    """Which opens are coursework, and the part of the course that each learner has covered."""

    is_coursework: Bools
    done: Opens
    """The coursework, less any revision."""
    place: Ints
    """For each resource, where it comes in the order in which the class reads."""
    first: Ints
    last: Ints
    """For each learner, the places between which they did their coursework."""

    def covers(self, opens: Opens) -> Bools:
        """Mark the opens that lie in the part that their learner has covered."""
        places = self.place[opens.resource]
        return (self.first[opens.learner] <= places) & (places <= self.last[opens.learner])


def find(opens: Opens, topics: Ints) -> Coursework:
    """Sort out a class's opens. `topics` has each resource's topic, numbered from 0."""
    if not len(opens.day):
        nowhere = np.zeros(opens.shape[0], np.int64)
        return Coursework(opens.firsts(), opens, np.arange(opens.shape[1]), nowhere, nowhere - 1)
    found, place = _taught(opens, topics)
    revising = _revising(opens, ~found, place) & (found.mean() >= _TIMETABLED)
    if revising.any() and not revising.all():
        # Revision hides what was being taught in its week, and where each learner had come to.
        found[~revising], place = _taught(opens.only(~revising), topics)
    done = opens.only(found & ~revising)
    return Coursework(found | revising, done, place, *_covered(done, place))


def has_dates(opens: Opens) -> bool:
    """Whether the days can show an order. In some logs, all of a learner's opens have one date."""
    dated = np.count_nonzero(_from_the_mean(opens.day, opens.learner))
    return bool(dated >= _DATED * len(opens.day))


def _taught(opens: Opens, topics: Ints) -> tuple[Bools, Ints]:
    """Apply the first three rules. Returns the opens that they mark, and each resource's place."""
    firsts, timely = opens.firsts(), _with_the_class(opens, topics)
    place, in_order = _order(opens.only(firsts))
    found = timely | _in_step(opens, place, firsts) if in_order else timely
    both = pair(opens.learner, opens.resource)
    owed = firsts & ~np.isin(both, both[found])
    return found | (owed & _read_by_most(opens.only(firsts))[opens.resource]), place


def _with_the_class(opens: Opens, topics: Ints) -> Bools:
    """Apply the first rule, with weeks and stretches cut in two ways so that no edge matters."""
    found = np.zeros(len(opens.day), bool)
    length = max(opens.shape[1] / _STRETCHES, 1)
    everyone = opens.others(np.zeros_like(opens.day)).clip(1)
    stretches = ((opens.resource / length + shift).astype(np.int64) for shift in (0, 0.5))
    for part in (topics[opens.resource], *stretches):
        usual = opens.others(part) / everyone
        for week in (opens.day // 7, (opens.day + 3) // 7):
            share = opens.share_of_others(week, part, usual, _DOUBT)
            found |= share >= np.maximum(_OF_THE_WEEK, _TIMES_USUAL * usual)
    return found


def _read_by_most(firsts: Opens) -> Bools:
    """Mark the resources of the third rule. Those who left early do not count against one."""
    opened = np.bincount(firsts.learner, minlength=firsts.shape[0])
    busiest = np.sort(opened)
    typical = _medians(firsts.resource, opened[firsts.learner], firsts.shape[1])
    typical = typical.clip(max=busiest[-min(_FEWEST_PEERS, len(busiest))])
    peers = len(busiest) - np.searchsorted(busiest, typical)
    is_peer = opened[firsts.learner] >= typical[firsts.resource]
    return np.bincount(firsts.resource, is_peer, firsts.shape[1]) >= _MOST * peers


def _as_read(firsts: Opens) -> Ints:
    """Return each resource's place by the day on which most opened it, then by their number."""
    readers = np.bincount(firsts.resource, minlength=firsts.shape[1])
    days = _medians(firsts.resource, firsts.day, firsts.shape[1])
    return np.lexsort((-readers, days, readers == 0)).argsort()


def _order(firsts: Opens) -> tuple[Ints, bool]:
    """Return each resource's place, and whether the class works through them in that order.

    It is the outline's order, unless the class's reading shows another.
    """
    outline, as_read = np.arange(firsts.shape[1]), _as_read(firsts)
    if not has_dates(firsts):
        # The truer order is then that which keeps each one's reading closer together.
        place = min(outline, as_read, key=lambda by: np.subtract(*_covered(firsts, by)[::-1]).sum())
        return place, _starts_at_the_start(firsts, place) and _is_even(firsts, outline)
    # Days that count from each learner's own first day line up cohorts that began apart.
    began = firsts.day[np.searchsorted(firsts.learner, firsts.learner)]
    own_days = firsts._replace(day=firsts.day - began)
    orders = [
        (_goes_on(firsts, firsts.resource), outline),
        (_goes_on(firsts, _placed_by_others(firsts)), as_read),
        (_goes_on(firsts, _placed_by_others(own_days)), _as_read(own_days)),
    ]
    for fit, place in sorted(orders, key=lambda order: -order[0]):
        if fit > _IN_ORDER and _starts_at_the_start(firsts, place):
            return place, True
    return as_read, False


def _placed_by_others(firsts: Opens) -> Ints:
    """Give each open the place that its resource has in the other half of the class's reading.

    An order that is fitted to a learner's own days would seem to be followed even by chance.
    """
    is_odd = firsts.learner % 2 == 1
    if is_odd.all() or not is_odd.any():
        return np.zeros_like(firsts.resource)
    by_odd, by_even = (_as_read(firsts.only(half))[firsts.resource] for half in (is_odd, ~is_odd))
    return np.where(is_odd, by_even, by_odd)


def _starts_at_the_start(firsts: Opens, place: Ints) -> bool:
    places = place[firsts.resource]
    started = np.bincount(firsts.learner, places <= places.max() / 4) > 0
    return bool(started[firsts.learner].mean() >= _MOST)


def _goes_on(firsts: Opens, places: Ints) -> float:
    """Return the correlation, within learners, of each open's day with its place."""
    days, onward = (_from_the_mean(x, firsts.learner) for x in (firsts.day, places))
    return float(days @ onward / np.sqrt((days @ days) * (onward @ onward) + 1e-9))


def _is_even(firsts: Opens, place: Ints) -> bool:
    """Whether learners spread their reading out, and do not keep to a quarter of the course."""
    counts = np.zeros((firsts.shape[0], _STRETCHES))
    np.add.at(counts, (firsts.learner, place[firsts.resource] * _STRETCHES // len(place)), 1)
    return bool(np.sort(counts)[:, -_STRETCHES // 4 :].sum() < _MOST * counts.sum())


def _from_the_mean(values: Ints, learner: Ints) -> Floats:
    """Subtract from each value the mean of its learner's."""
    return np.asarray(
        values - (np.bincount(learner, values) / np.bincount(learner).clip(1))[learner]
    )


def _in_step(opens: Opens, place: Ints, firsts: Bools) -> Bools:
    """Apply the second rule. A learner's way is their longest run of first opens that goes on."""
    order = np.lexsort((place[opens.resource], opens.day, opens.learner))
    opens, candidates = opens.only(order), np.flatnonzero(firsts[order])
    places = place[opens.resource]
    bounds = np.searchsorted(opens.learner[candidates], np.arange(opens.shape[0] + 1)).tolist()
    listed = places[candidates].tolist()
    way = candidates[[a + at for a, b in pairwise(bounds) for at in _rising(listed[a:b])]]
    first, last = _covered(opens.only(way), place)
    way = way[
        (first[opens.learner[way]] <= places[way]) & (places[way] <= last[opens.learner[way]])
    ]
    found, after = np.zeros(len(order), bool), np.searchsorted(way, np.arange(len(order)))
    for step in (way[(after - 1).clip(0)], way[after.clip(max=len(way) - 1)]):
        near = abs(places - places[step]) <= len(place) / _STRETCHES
        found[order] |= near & (opens.learner == opens.learner[step])
    return found


def _revising(opens: Opens, left: Bools, place: Ints) -> Bools:
    """Apply the fourth rule, to the opens that the others have `left`."""
    days, day = np.unique(opens.day, return_inverse=True)
    present = np.bincount(np.unique(pair(day, opens.learner)) // (opens.learner.max() + 1))
    found = np.zeros(len(days), bool)
    # Those who catch up before an exam read in order, so the other rules may have left few.
    for kept in (left, np.ones_like(left)):
        counts = np.bincount(day, kept)
        surge = counts >= _SURGE * np.maximum(present * np.median(counts / present), _FEWEST_PEERS)
        # One number for a learner's opens over a run of such days.
        spells = pair(opens.learner, np.cumsum(1 - surge.astype(int))[day])
        _, spell = np.unique(spells[kept], return_inverse=True)
        stretch = place[opens.resource[kept]] * _STRETCHES // len(place)
        ranges = np.bincount(np.unique(spell * _STRETCHES + stretch) // _STRETCHES)
        wide = np.bincount(day[kept], ranges[spell] >= _WIDELY, len(days))
        found |= surge & (wide >= _REVISERS * counts)
    return np.asarray(found[day])


def _rising(values: list[int]) -> list[int]:
    """Return the indices of a longest increasing subsequence, by patience sorting.

    >>> _rising([0, 9, 1, 2, 7, 3])
    [0, 2, 3, 5]
    """
    tops: list[int] = []
    piles = []
    for value in values:
        piles.append(pile := bisect_left(tops, value))
        tops[pile : pile + 1] = [value]
    found: list[int] = []
    for at in reversed(range(len(values))):
        if piles[at] == len(tops) - len(found) - 1:
            found.append(at)
    return found[::-1]


def _covered(opens: Opens, place: Ints) -> tuple[Ints, Ints]:
    """Return each learner's first and last place, in the run of stretches that they most visited.

    That is the run in which visited stretches most outnumber skipped ones, so it ends where they
    stopped, whatever they have glanced at further on.
    """
    learners, places = opens.shape[0], place[opens.resource]
    stretches = min(_STRETCHES, len(place))
    stretch = places * stretches // len(place)
    sums = np.full((learners, stretches + 1), -1.01)
    sums[opens.learner, stretch + 1] = 1
    sums = sums.cumsum(axis=1)
    end = (sums - np.minimum.accumulate(sums, axis=1)).argmax(axis=1)
    start = np.where(np.arange(stretches + 1) <= end[:, None], sums, np.inf).argmin(axis=1)
    inside = (start[opens.learner] <= stretch) & (stretch < end[opens.learner])
    first, last = np.full(learners, len(place)), np.full(learners, -1)
    np.minimum.at(first, opens.learner[inside], places[inside])
    np.maximum.at(last, opens.learner[inside], places[inside])
    return first, last


def _medians(key: Ints, values: Ints, keys: int) -> Floats:
    """Return the lower median of each key's values. That of a key with none means nothing."""
    counts = np.bincount(key, minlength=keys)
    middles = counts.cumsum() - counts + (counts - 1) // 2
    return np.asarray(values[pair(key, values).argsort()][middles.clip(0)])
