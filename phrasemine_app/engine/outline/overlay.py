"""Lays the units over the mined tree, so that each is a topic.

Resources that are filed in no unit join the one that their nearest are in. A large unit is divided
by the clusters that its resources fall in. What fits no unit stays in the mined tree, beside them.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial

import msgspec

from phrasemine_app.engine.outline.units import Neighbours, Unit, all_units, cohesion
from phrasemine_app.engine.structures.hierarchy import Hierarchy

_JOINS_FROM = 0.2
"""The share of a loose item's neighbours, direct or at second hand, that must be in one unit."""
_SECOND_HAND = 0.7
_RANK_OFFSET = 3
"""A neighbour's weight is the reciprocal of this plus its rank."""
_STAYS = 1.4
"""How much its present unit is favoured, so that an item does not go back and forth."""
_DIVIDED_ABOVE, _SMALLEST_SUBTOPIC = 12, 3
_LONGEST_UNDIVIDED, _PLAINLY_APART = 20, 0.5
_GROUPED_ABOVE = 9
"""A unit with no more subtopics needs no level of broader ones above them."""


class Overlay(msgspec.Struct):
    """What the units' topics keep from one update to the next."""

    ids: dict[str, int] = {}
    """The node of each unit, by its key, and of each subtopic, by that and its cluster."""
    joined: dict[int, str] = {}
    """For each loose item that is in a unit, that unit's key."""
    leftovers: dict[int, int] = {}
    """The size of each inherited cluster that is only what a unit had outside its subtopics."""
    unshown: set[int] = set()
    """The branches that were put above inherited topics because units made their level wide."""
    displaced: dict[int, int] = {}
    """The inherited home of each follower that was shown apart from its lead."""

    def has(self, unit: Unit) -> bool:
        return unit.key in self.ids

    def join(
        self,
        units: list[Unit],
        neighbours: Neighbours,
        due: Collection[int],
        mined: Hierarchy,
    ) -> None:
        """Find units for the loose items that are `due`, and for those whose unit has gone."""
        home = _homes(units)
        keys = {unit.key for unit in all_units(units)}
        lost = [item for item, key in self.joined.items() if key not in keys]
        self.joined = {
            item: key
            for item, key in self.joined.items()
            if key in keys and item in neighbours and item not in home
        }
        loose = [item for item in (*due, *lost) if item in neighbours and item not in home]
        if not (loose and units):
            return
        votes, sizes = _Votes(neighbours, home), {u.key: len(u.names) for u in all_units(units)}
        choices = {item: self._choose(item, units, votes.of(item), sizes) for item in loose}
        for item, (key, support) in choices.items():
            # A unit that is much of the course holds that share of any item's neighbours by chance.
            by_chance = sizes.get(_outermost(key), 0) / len(neighbours)
            needed = max(_JOINS_FROM, by_chance) * (0.5 if item in self.joined else 1)
            self.joined.pop(item, None)
            if key and support >= needed:
                self.joined[item] = key
        # What is left of a cluster whose other members are in units is too little for a topic.
        left = Counter(c for i, c in mined.home.items() if i not in home and i not in self.joined)
        whole = Counter(mined.home.values())
        for item, (key, _) in choices.items():
            cluster = mined.home.get(item)
            remnant = cluster is not None and left[cluster] < min(
                _SMALLEST_SUBTOPIC, whole[cluster]
            )
            if key and remnant:
                self.joined.setdefault(item, key)

    def inherit(
        self, units: list[Unit], shown: Hierarchy, mined: Hierarchy, new_id: Callable[[], int]
    ) -> None:
        """Take on the state under which `apply` gives the tree that was `shown`.

        `mined` is that tree as clustering has taken it over, with a cluster for each home.
        """
        home, branches = _homes(units), set(shown.parent.values())
        # For each topic, how many of the filed items at or below it are in or below each unit.
        held: dict[int, Counter[str]] = defaultdict(Counter)
        sizes = _sizes(shown, home)
        for unit in reversed([*all_units(units)]):  # the narrowest wins a tie
            for item in unit.names:
                for topic in shown.lineage(shown.home.get(item)):
                    held[topic][unit.key] += 1
        for item, cluster in sorted((mined.home | shown.home).items()):
            lineage = shown.lineage(cluster) if cluster in shown.parent else ()
            if item not in home and (above := next((t for t in lineage if t in held), None)):
                [(key, count)] = held[above].most_common(1)
                if above == cluster or count == sizes[above]:
                    self.joined[item] = key
        self.displaced = {i: t for i, t in shown.home.items() if mined.home.get(i, t) != t}
        counts = Counter((mined.home | self.displaced).values())
        self.leftovers = {c: size for c, size in counts.items() if c in branches}
        self.unshown = mined.parent.keys() - shown.parent.keys() - counts.keys()
        for item, key in (home | self.joined).items():
            if item in shown.home and shown.home[item] not in branches:
                subtopic = f"{key}#{shown.home[item]}"
                self.ids[subtopic] = self.ids.get(subtopic) or new_id()

    def apply(
        self,
        units: list[Unit],
        mined: Hierarchy,
        leads: Mapping[int, int],
        aside: Collection[int],
        neighbours: Neighbours,
        new_id: Callable[[], int],
        grain: float,
    ) -> Hierarchy:
        """Return the tree of topics. `leads` has the item that each follower goes with.

        The items that are `aside` get no topic, and their followers make none.
        """
        homes = _homes(units)
        homes |= {i: key for i, key in self.joined.items() if i not in homes}
        homes |= {i: homes[lead] for i, lead in leads.items() if lead in homes and i not in homes}
        homes = {item: key for item, key in homes.items() if item not in aside}
        self.displaced = {i: t for i, t in self.displaced.items() if i in leads and i in homes}
        mined = self._as_inherited(mined)
        left_out = {*homes, *aside, *(item for item, lead in leads.items() if lead in aside)}
        rest = {item: cluster for item, cluster in mined.home.items() if item not in left_out}
        tree = Hierarchy(mined.parent.copy(), rest)
        _flatten(tree)
        before, self.ids = self.ids, {}
        members = defaultdict(list)
        for item, key in homes.items():
            members[key].append(item)

        def node(key: str, parent: int | None) -> int:
            self.ids[key] = before.get(key) or new_id()
            tree.parent[self.ids[key]] = parent
            return self.ids[key]

        def fewest(unit: Unit, cluster: int) -> int:
            # What is already a subtopic may have one member fewer.
            if f"{unit.key}#{cluster}" in before and cluster not in self.leftovers:
                return _SMALLEST_SUBTOPIC - 1
            return _SMALLEST_SUBTOPIC + self.leftovers.get(cluster, 0)

        def add(unit: Unit, parent: int | None) -> None:
            own = node(unit.key, parent)
            tree.home.update(dict.fromkeys(members[unit.key], own))
            for child in unit.children:
                add(child, own)
            if not unit.children:
                below = _subtopics(members[unit.key], mined, partial(fewest, unit), grain)
                was_divided = any(f"{unit.key}#{cluster}" in before for cluster in below.parent)
                if not (was_divided or grain > 1 or _is_worth_showing(below, neighbours)):
                    return
                nodes: dict[int | None, int] = {None: own}
                for cluster in below.top_down():
                    nodes[cluster] = node(f"{unit.key}#{cluster}", nodes[below.parent[cluster]])
                tree.home.update((item, nodes[cluster]) for item, cluster in below.home.items())

        for unit in units:
            add(unit, None)
        tree.prune()
        return tree

    def _as_inherited(self, mined: Hierarchy) -> Hierarchy:
        """Return the mined tree without what clustering did to it merely by taking it over."""
        parents = {
            node: next((n for n in mined.lineage(parent) if n not in self.unshown), None)
            for node, parent in mined.parent.items()
            if node not in self.unshown
        }
        homes = {item: topic for item, topic in self.displaced.items() if topic in parents}
        return Hierarchy(parents, mined.home | homes)

    def _choose(
        self, item: int, units: list[Unit], votes: Mapping[str, float], sizes: Mapping[str, int]
    ) -> tuple[str, float]:
        """Return the key of the unit that suits a loose item best, and its share of the votes."""
        chosen, support, present = "", 0.0, f"{self.joined.get(item, '')}/"
        while units:
            totals = {unit.key: _total(votes, unit.key) for unit in units}
            merits = [
                # A large unit would otherwise win by its size.
                totals[u.key]
                / (sizes[u.key] + 1)
                * (_STAYS if present.startswith(f"{u.key}/") else 1)
                for u in units
            ]
            best = units[merits.index(max(merits))]
            if not totals[best.key] or totals[best.key] < support / 3:
                break
            chosen, support, units = best.key, support or totals[best.key], best.children
        return chosen, support


def share_of_topic(shown: Hierarchy, items: Collection[int]) -> Callable[[Unit], float]:
    """Return what gives a section's share of these items in the narrowest topic that holds it."""
    sizes = _sizes(shown, items)

    def share(section: Unit) -> float:
        homes = [shown.home[item] for item in section.names if item in shown.home]
        held = Counter(topic for home in homes for topic in shown.lineage(home))
        return max((n / sizes[topic] for topic, n in held.items() if n == len(homes)), default=0)

    return share


def _sizes(tree: Hierarchy, items: Collection[int]) -> Counter[int]:
    """Count those of some items that are at or below each topic."""
    return Hierarchy(tree.parent, {i: t for i, t in tree.home.items() if i in items}).sizes()


class _Votes:
    """The share of each loose item's neighbours that is in each unit."""

    def __init__(self, neighbours: Neighbours, home: Mapping[int, str]) -> None:
        self._home = home
        self._links: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for item, nearest in neighbours.items():
            for rank, other in enumerate(nearest):
                if other in neighbours:
                    self._links[item][other] += 1 / (_RANK_OFFSET + rank)
                    self._links[other][item] += 1 / (_RANK_OFFSET + rank)

    def of(self, item: int, *, second_hand: bool = True) -> dict[str, float]:
        votes: dict[str, float] = defaultdict(float)
        total = sum(self._links[item].values())
        for other, weight in self._links[item].items():
            if other in self._home:
                votes[self._home[other]] += weight / total
            elif second_hand:
                for key, share in self.of(other, second_hand=False).items():
                    votes[key] += _SECOND_HAND * share * weight / total
        return votes


def _outermost(key: str) -> str:
    """Return the key of the top-level unit that a unit is in."""
    return "/".join(key.split("/")[:2])


def _total(votes: Mapping[str, float], key: str) -> float:
    """Sum the votes for a unit and those below it."""
    return sum(share for each, share in votes.items() if f"{each}/".startswith(f"{key}/"))


def _subtopics(
    members: list[int], mined: Hierarchy, fewest: Callable[[int], int], grain: float
) -> Hierarchy:
    """Return the part of the mined tree that divides a unit, which may be empty.

    `fewest` gives the number of its members that a cluster needs to be a subtopic.
    """
    if len(members) * grain <= _DIVIDED_ABOVE:
        return Hierarchy()
    sizes = Counter(mined.home.get(item) for item in members)
    large = {
        cluster
        for cluster, size in sizes.items()
        if cluster is not None and size >= fewest(cluster)
    }
    if len(large) < 2:
        return Hierarchy()
    parents = (
        {c: mined.parent[c] for cluster in large for c in mined.lineage(cluster)}
        if len(large) > _GROUPED_ABOVE
        else dict.fromkeys(large)
    )
    below = Hierarchy(
        dict(sorted(parents.items())), {i: c for i in members if (c := mined.home.get(i)) in large}
    )
    below.prune()
    if len(roots := below.children()[None]) == 1 and roots[0] not in large:
        del below.parent[roots[0]]
        below.parent.update(dict.fromkeys([c for c, p in below.parent.items() if p == roots[0]]))
    return below


def _is_worth_showing(subtopics: Hierarchy, neighbours: Neighbours) -> bool:
    """Whether a unit is too long to read as one list, or falls plainly into its subtopics.

    Those that cut across one even subject get names that mislead.
    """
    inside = subtopics.home.keys() & neighbours.keys()
    if len(inside) > _LONGEST_UNDIVIDED:
        return True
    among = {item: [other for other in neighbours[item] if other in inside] for item in inside}
    leaves = Hierarchy(dict.fromkeys(subtopics.parent), subtopics.home).members()
    return cohesion(leaves.values(), among) >= _PLAINLY_APART


def _flatten(rest: Hierarchy) -> None:
    """Dissolve the levels that few topics do not need, in what the units have left of a tree.

    They were drawn for the whole course, and so group what is left for no reason that shows.
    """
    rest.prune()
    children = rest.children()
    for topic in reversed([*filter(children.get, rest.top_down())]):
        if len(children[rest.parent[topic]]) + len(children[topic]) - 1 <= _GROUPED_ABOVE:
            rest.dissolve(topic, children)


def _homes(units: Iterable[Unit]) -> dict[int, str]:
    """Return the key of the narrowest unit that each item is filed in."""
    return {item: unit.key for unit in all_units(units) for item in unit.names}
