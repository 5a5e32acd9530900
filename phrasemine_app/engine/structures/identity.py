"""Lasting numbers for the nodes of a changing tree."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Set

import msgspec

from phrasemine_app.engine.structures.hierarchy import Hierarchy

_LEAST_OVERLAP = 0.25
_LEAST_OVERLAP_TO_RETURN = 0.5
_MOST_REMEMBERED = 5000
_NONE = frozenset[int]()


class Identities(msgspec.Struct):
    """Numbers nodes. A new node inherits the number of a lost one with much the same members."""

    last_number: int = 0
    number_of: dict[int, int] = {}
    retired: dict[int, list[int]] = {}
    """The last members of numbers that are out of use, which return if those gather again."""

    def name(
        self,
        nodes: Hierarchy,
        before: Hierarchy,
        anchors: Mapping[int, Collection[int]] | None = None,
    ) -> Hierarchy:
        """Return the hierarchy with lasting numbers. `before` is the previous result.

        A number also passes to a new node that has more of its `anchors` than its own node has.
        """
        if self.number_of.keys() != nodes.parent.keys():
            self._renumber(nodes, before, anchors)
        number_of = self.number_of
        return Hierarchy(
            {number_of[n]: p if p is None else number_of[p] for n, p in nodes.parent.items()},
            dict(zip(nodes.home, map(number_of.__getitem__, nodes.home.values()), strict=True)),
        )

    def _renumber(
        self, nodes: Hierarchy, before: Hierarchy, anchors: Mapping[int, Collection[int]] | None
    ) -> None:
        gone = [number for node, number in self.number_of.items() if node not in nodes.parent]
        if gone:
            members = before.members(gone)
            self.retired.update((number, members[number]) for number in gone)
        number_of = {node: n for node, n in self.number_of.items() if node in nodes.parent}
        if len(number_of) < len(nodes.parent) and (self.retired or anchors):
            members = nodes.members(
                None if anchors else [n for n in nodes.parent if n not in number_of]
            )
            _follow(anchors or {}, members, number_of)
            # Items that arrive with a new node are no evidence against its being an old one.
            remembered = {item for items in self.retired.values() for item in items}
            new = {
                node: [item for item in items if item in before.home or item in remembered]
                for node, items in members.items()
                if node not in number_of
            }
            number_of |= self._inherit(new, set(gone))
        for node in nodes.parent:
            if node not in number_of:
                number_of[node] = self.last_number = self.last_number + 1
        for number in list(self.retired)[:-_MOST_REMEMBERED]:
            del self.retired[number]
        self.number_of = number_of

    def _inherit(self, new: Mapping[int, list[int]], just_gone: Collection[int]) -> dict[int, int]:
        nodes_of = defaultdict(list)
        for node, items in new.items():
            for item in items:
                nodes_of[item].append(node)
        claims = []
        for number, items in self.retired.items():
            recent = number in just_gone
            shares = Counter(node for item in items for node in nodes_of.get(item, ()))
            for node, shared in shares.items():
                overlap = shared / (len(items) + len(new[node]) - shared)
                if overlap >= (_LEAST_OVERLAP if recent else _LEAST_OVERLAP_TO_RETURN):
                    claims.append((-overlap, not recent, number, node))
        heirs: dict[int, int] = {}
        for *_, number, node in sorted(claims):
            if node not in heirs and number in self.retired:
                heirs[node] = number
                del self.retired[number]
        return heirs


def _follow(
    anchors: Mapping[int, Collection[int]],
    members: Mapping[int, list[int]],
    number_of: dict[int, int],
) -> None:
    for node, number in list(number_of.items()):
        if held := set(anchors.get(number, ())):
            rivals = [node, *(other for other in members if other not in number_of)]
            shared = {rival: len(held.intersection(members[rival])) for rival in rivals}
            heir = max(rivals, key=lambda rival: shared[rival] / len(held.union(members[rival])))
            if shared[heir] > shared[node]:
                number_of[heir] = number_of.pop(node)


def successor(items: Iterable[int], hierarchy: Hierarchy, hidden: Set[int] = _NONE) -> int | None:
    """Return the narrowest topic that holds a majority of the items, else the one with most.

    Items at or below `hidden` topics count only if there are no others, as learners cannot follow.
    """
    homes = [hierarchy.home[item] for item in items if item in hierarchy.home]
    if hidden:
        homes = [home for home in homes if hidden.isdisjoint(hierarchy.lineage(home))] or homes
    counts = Counter(topic for home in homes for topic in hierarchy.lineage(home))
    holding_most = [topic for topic, count in counts.items() if 2 * count > len(homes)]
    if holding_most:
        return max(holding_most, key=lambda topic: len(list(hierarchy.lineage(topic))))
    return max(counts, key=counts.__getitem__, default=None)
