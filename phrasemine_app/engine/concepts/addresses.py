"""Lasting numbers for concepts, which are their addresses.

A concept means the term that leads its name. So its number passes only to a new concept that holds
that term, has much the same other terms, and is narrow or broad as it was. None is used twice.

>>> before = Hierarchy({7: None, 8: None}, {1: 7, 2: 7, 3: 8, 4: 8})
>>> drawn = Hierarchy({1: None, 2: None}, {1: 1, 2: 1, 3: 1, 4: 2})
>>> numbers(drawn, before, heads={7: (1, 2), 8: (3,)}, last=9)
{1: 7, 2: 10}
"""

from collections.abc import Mapping, Sequence
from itertools import count

from phrasemine_app.engine.structures.hierarchy import Hierarchy

_LEAST_OVERLAP = 0.25


def numbers(
    drawn: Hierarchy, before: Hierarchy, heads: Mapping[int, Sequence[int]], last: int
) -> dict[int, int]:
    """Number the nodes of a tree that is drawn afresh. New numbers follow the `last` one given."""
    now = {node: set(terms) for node, terms in drawn.members().items()}
    is_broad, was_broad = set(drawn.parent.values()), set(before.parent.values())
    claims = []
    for number, terms in before.members().items():
        lead = next((term for term in heads.get(number, ()) if term in drawn.home), None)
        for node in drawn.lineage(None if lead is None else drawn.home[lead]):
            overlap = len(now[node].intersection(terms)) / len(now[node].union(terms))
            if overlap >= _LEAST_OVERLAP and (node in is_broad) == (number in was_broad):
                claims.append((-overlap, number, node))
    heirs: dict[int, int] = {}
    taken = set()
    for _, number, node in sorted(claims):
        if node not in heirs and number not in taken:
            heirs[node] = number
            taken.add(number)
    fresh = count(last + 1)
    return {node: heirs.get(node) or next(fresh) for node in drawn.parent}
