"""Maximal matches: the longest paths that two documents share in the DIG (equation 2).

This one matcher explains related resources (`shared_phrases`) and serves the printed methods. It is
plain Python, so that a page can use it without NumPy.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import islice
from typing import NamedTuple

MOST_REPEATS = 20
"""A limit that keeps the matching of texts that repeat themselves linear."""


class Match(NamedTuple):
    """A shared phrase of two words or more, which neither end can extend."""

    first: int
    second: int
    """Where it starts in each document."""
    length: int


def maximal_matches(
    a: Sequence[Hashable],
    a_follows: Sequence[bool],
    b: Sequence[Hashable],
    b_follows: Sequence[bool],
    most_repeats: int | None = None,
) -> list[Match]:
    """Follow `a`, extending matches along the edges that `b` has too (Algorithm 1, lines 13 to 16).

    `follows` says of each word whether it continues the clause of the word before. With
    `most_repeats`, only that many matches grow at once, and the longest have priority.

    >>> maximal_matches("xabcy", [False, *[True] * 4], "abcz", [False, *[True] * 3])
    [Match(first=1, second=0, length=3)]
    """
    edges: dict[Hashable, dict[int, None]] = defaultdict(dict)  # where each ends in b, in order
    for at in range(1, len(b)):
        if b_follows[at]:
            edges[b[at - 1], b[at]][at] = None
    found = []
    growing: dict[int, int] = {}  # where a match now ends in b, and its length
    for at in range(1, len(a) + 1):
        ends = edges.get((a[at - 1], a[at]), {}) if at < len(a) and a_follows[at] else {}
        if ends or growing:
            extended = {end + 1: growing.pop(end) + 1 for end in [*growing] if end + 1 in ends}
            found += [Match(at - size, end + 1 - size, size) for end, size in growing.items()]
            for end in islice(ends, most_repeats and most_repeats - len(extended)):
                extended.setdefault(end, 2)
            growing = extended
    return found
