"""Divide learners into teams of nearly equal size, with similar or with mixed interests.

>>> cells, markets = {1: 1.0}, {2: 1.0}
>>> interests = {1: cells, 2: cells, 3: markets, 4: markets}
>>> form(interests, 2, mixed=False), form(interests, 2, mixed=True)
([[1, 2], [3, 4]], [[1, 3], [2, 4]])
"""

import random
from collections.abc import Mapping
from functools import reduce
from itertools import accumulate, pairwise, repeat
from math import hypot
from operator import mul

Vector = Mapping[int, float]

_TRIES_EACH, _MOST_TRIES = 200, 25_000
_NEARBY = 12
"""Like learners start close together, so swaps for likeness are sought this many teams around."""


def sizes(learners: int, size: int) -> list[int]:
    """Return team sizes near `size` that differ by one at most and leave nobody alone.

    >>> sizes(13, 4), sizes(15, 4), sizes(5, 2)
    ([5, 4, 4], [4, 4, 4, 3], [3, 2])
    """
    if not learners:
        return []
    options = {max(1, min(learners // 2, learners // size + more)) for more in (0, 1)}
    count = min(options, key=lambda count: (abs(learners / count - size), count))
    return [learners // count + (at < learners % count) for at in range(count)]


def form(interests: Mapping[int, Vector], size: int, *, mixed: bool) -> list[list[int]]:
    """Divide learners into teams, given in an order that puts similar ones together.

    That order is cut into runs, or dealt out in turn for mixed teams, and then improved by swaps.
    """
    order, wanted = list(interests), sizes(len(interests), size)
    if mixed:
        teams = [order[at :: len(wanted)] for at in range(len(wanted))]
    else:
        teams = [order[start:end] for start, end in pairwise([0, *accumulate(wanted)])]
    if len(teams) > 1:
        units = {learner: _unit(vector) for learner, vector in interests.items()}
        _swap(teams, units, mixed=mixed)
    return [sorted(team) for team in teams]


def _swap(teams: list[list[int]], units: Mapping[int, Vector], *, mixed: bool) -> None:
    sums: list[dict[int, float]] = [reduce(_add, (units[pk] for pk in team), {}) for team in teams]
    chance, distance = random.Random(0), len(teams) - 1 if mixed else min(_NEARBY, len(teams) - 1)
    for _ in range(min(_TRIES_EACH * len(units), _MOST_TRIES)):
        one = chance.randrange(len(teams))
        two = (one + chance.randint(1, distance)) % len(teams)
        i, j = chance.randrange(len(teams[one])), chance.randrange(len(teams[two]))
        a, b = units[teams[one][i]], units[teams[two][j]]
        # Those of whom nothing is known are like no one, and would seem ideal in any mixed team.
        if a and b:
            before = _dot(a, sums[one]) + _dot(b, sums[two]) - 2
            after = _dot(a, sums[two]) + _dot(b, sums[one]) - 2 * _dot(a, b)
            if (before - after if mixed else after - before) > 1e-9:
                teams[one][i], teams[two][j] = teams[two][j], teams[one][i]
                _add(_add(sums[one], a, -1), b)
                _add(_add(sums[two], b, -1), a)


def _add(total: dict[int, float], vector: Vector, times: int = 1) -> dict[int, float]:
    for topic, value in vector.items():
        total[topic] = total.get(topic, 0) + times * value
    return total


def _dot(one: Vector, other: Vector) -> float:
    return float(sum(map(mul, one.values(), map(other.get, one, repeat(0.0)))))


def _unit(vector: Vector) -> Vector:
    length = hypot(*vector.values())
    return {topic: value / length for topic, value in vector.items() if value}
