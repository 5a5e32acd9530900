"""Chooses the lead of each supporting item, which is the item that it goes with."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from phrasemine_app.engine.clustering.vectors import Nearest
from phrasemine_app.engine.structures.hierarchy import Hierarchy

CANDIDATES = 10
_NEARLY_AS_ALIKE = 0.8
"""A follower stays in its topic while that has an item with this share of the best similarity."""


class Before(NamedTuple):
    """Where the items were before an update."""

    homes: Mapping[int, int]
    is_binding: bool
    """No follower may leave its home, as in a rebuild."""
    corrected: Mapping[int, int]
    """The homes as corrections had them. A correction that moved a lead moved its followers."""


def choose_leads(
    found: Mapping[int, Nearest], offered: Iterable[int], before: Before
) -> dict[int, int]:
    """Return the lead of each item that can have one, given its nearest among those `offered`.

    An item that is like none, such as a table of numbers, stays in its topic. If it is new, it goes
    with the item that it came after.
    """
    members = defaultdict(list)
    for item in offered:
        members[before.homes.get(item)].append(item)
    leads, latest = {}, next((lead for nearest in found.values() for lead in nearest), None)
    for item, nearest in found.items():
        at_home = members[before.homes[item]] if item in before.homes else []
        if at_home and (lead := _at_home(item, nearest, at_home, before)) is not None:
            latest = lead
        elif nearest:
            latest = next(iter(nearest))
        elif before.is_binding:
            continue
        if latest is not None:
            leads[item] = latest
    return leads


def _at_home(item: int, nearest: Nearest, members: list[int], before: Before) -> int | None:
    """Return the best lead among the members of an item's topic, if one is good enough."""
    if before.is_binding:
        home = before.corrected.get(item)
        members = [each for each in members if before.corrected.get(each) == home] or members
    best = max(members, key=lambda each: nearest.get(each, 0))
    least = 0 if before.is_binding else _NEARLY_AS_ALIKE * max(nearest.values(), default=0)
    return best if nearest.get(best, 0) >= least else None


def with_topics_of_their_own(supporting: Collection[int], tree: Hierarchy) -> set[int]:
    """Return the supporting items of the top-level topics that hold nothing else.

    They made those topics while the collection had few other items, and a rebuild keeps them.
    """
    members = tree.members() if supporting else {}
    tops = (items for topic, items in members.items() if tree.parent[topic] is None)
    return {item for items in tops if all(map(supporting.__contains__, items)) for item in items}
