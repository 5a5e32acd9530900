"""Picks the sections of an outline that are topics. Those are called units.

Sections are judged together with their siblings, since a teacher whose units mostly hold together
meant the rest as units too. A section that is no unit, such as `slides`, is looked through.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.outline.names import read_name

Neighbours = Mapping[int, Sequence[int]]
"""Each item's nearest by content alone, the nearest first."""

_JUDGED_BY = 4
_NAMED_FROM, _UNNAMED_FROM = 0.12, 0.3
"""The cohesion that makes units of sections that name their subjects, and of those that do not."""
_KEPT_FROM = 0.5
"""Sections that are already units need only this share of the evidence."""
_FEWEST_BOUNDARIES = 3
_BOUNDARY_DROP = 0.4
_NEARLY_ALL = 0.8
_DIVIDED_ABOVE = 10
"""A unit of no more resources is shown without its own subsections."""
_STILL_DIVIDED_ABOVE = 0.75 * _DIVIDED_ABOVE
"""The same for a unit that already shows them."""
_ONE_SUBJECT = 0.6
"""Two folders' sections are one unit if they have this many links across for each link inside."""


@dataclass
class Unit:
    """A section that is a topic, or several sections on one subject."""

    key: str
    """Made from its name and its parents' names, so it is the same from one update to the next."""
    is_numbered: bool
    names: dict[int, str] = field(default_factory=dict)
    """For each item that is filed in or below it, the name that the item's section gives it."""
    children: list["Unit"] = field(default_factory=list)
    paths: set[tuple[str, ...]] = field(default_factory=set)
    """The sources and sections that were looked through to reach it."""
    folder: str = ""
    """The name of its section, if that is a slug or names no subject."""
    below: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """For each item of such a section, the subsections that it is in."""
    is_chapter: bool = False
    """Its items' own numbers make it, as "2.1" and "2.2" do."""


def all_units(units: Iterable[Unit]) -> Iterator[Unit]:
    """Yield every unit, each before those below it."""
    for unit in units:
        yield unit
        yield from all_units(unit.children)


def cohesion(groups: Iterable[Collection[int]], neighbours: Neighbours) -> float:
    """Return how far items' nearest are in their own groups: 0 by chance, and 1 at the most."""
    inside = by_chance = at_most = 0.0
    for group in map(set, groups):
        for item in group:
            nearest = neighbours.get(item, ())[: min(_JUDGED_BY, len(group) - 1)]
            inside += len(group.intersection(nearest))
            by_chance += len(nearest) * (len(group) - 1) / max(1, len(neighbours) - 1)
            at_most += len(nearest)
    return (inside - by_chance) / (at_most - by_chance) if at_most > by_chance else 0


@dataclass
class UnitFinder:
    """Finds the units in a course's outline."""

    filings: Mapping[int, Filing]
    neighbours: Neighbours
    formats: Collection[str]
    """The names of format folders."""
    was_unit: Callable[[Unit], bool]
    """Whether a section was a unit before this update."""
    grain: float
    """Above 1, smaller units show their subsections too."""

    def find(self) -> list[Unit]:
        """Return the top-level units."""
        filed = {item: 0 for item, filing in self.filings.items() if filing.places}
        units, depths = self._among(filed, "")
        # A lone "Contacts" among numbered units is no unit itself.
        numbered = 2 * sum(unit.is_numbered for unit in units) > len(units)
        units = [u for u in units if len(u.names) > 1 or u.is_numbered or not numbered]
        # Nor is a folder of nothing but programs, which go with their lessons.
        units = [unit for unit in units if not self.neighbours.keys().isdisjoint(unit.names)]
        for unit in units:
            self._divide(unit, depths)
        return self._merge_parallel(units)

    def _among(self, depths: dict[int, int], parent: str) -> tuple[list[Unit], dict[int, int]]:
        """Return the units among these items, looking at each one's sections from its depth on.

        Also returns the depth of each item's unit.
        """
        whole = len(depths) if parent else len(self.filings)
        while depths:
            sections, depths = self._sections(depths, parent)
            # One that holds nearly everything stands for the course, or for its parent, itself.
            passed = [each for each in sections if len(each.names) > _NEARLY_ALL * whole]
            if not passed and self._are_units(sections, nested=bool(parent)):
                return sections, depths
            for section in passed or sections:
                depths.update((item, depths[item] + 1) for item in section.names)
        return [], {}

    def _divide(self, unit: Unit, depths: Mapping[int, int]) -> None:
        """Give a large unit the subsections that name subjects, if it has two or more of them."""
        size = len(unit.names) * self.grain
        if size <= _STILL_DIVIDED_ABOVE:
            return
        sections, below = self._among({item: depths[item] + 1 for item in unit.names}, unit.key)
        children = [each for each in sections if len(each.names) > 1 and any(each.names.values())]
        if len(children) > 1 and (size > _DIVIDED_ABOVE or any(map(self.was_unit, children))):
            unit.children = children
        for child in unit.children:
            self._divide(child, below)

    def _sections(self, depths: dict[int, int], parent: str) -> tuple[list[Unit], dict[int, int]]:
        """Group items by their next section that is named or numbered. Also returns its depth."""
        sections: dict[str, Unit] = {}
        found = {}
        for item, start in depths.items():
            filing = self.filings[item]
            places = filing.places
            for depth in range(start, len(places)):
                name = read_name(places[depth])
                if name.is_numbered or (name.subject and places[depth] not in self.formats):
                    key = f"{parent}/{name.key}"
                    unit = sections.get(key) or sections.setdefault(
                        key, Unit(key, name.is_numbered)
                    )
                    unit.names[item], found[item] = name.subject, depth
                    unit.paths.add((filing.source, *places[:depth]))
                    unit.is_chapter |= depth == len(filing.section)
                    if name.is_slug or not name.subject:
                        unit.folder = places[depth]
                        unit.below[item] = filing.section[depth + 1 :]
                    break
        return list(sections.values()), found

    def _are_units(self, sections: list[Unit], *, nested: bool) -> bool:
        """Whether sibling sections hold together. A unit's named subsections are taken on trust."""
        size = sum(len(each.names) for each in sections)
        if 2 * sum(len(each.names) == 1 for each in sections) > size:
            return False  # such as a folder for each file
        named = 2 * sum(map(bool, (n for each in sections for n in each.names.values()))) > size
        if named and nested:
            return True
        known = 2 * sum(map(self.was_unit, sections)) > len(sections)
        leniency = _KEPT_FROM if known else 1
        score = cohesion((each.names for each in sections), self.neighbours)
        if named or all(each.is_chapter for each in sections):
            return score >= _NAMED_FROM * leniency
        return score >= _UNNAMED_FROM * leniency and self._are_sharp(sections, leniency)

    def _are_sharp(self, sections: list[Unit], leniency: float) -> bool:
        """Whether the subject changes where one section ends, as it need not where a week does."""
        home = {item: at for at, unit in enumerate(sections) for item in unit.names}
        order = sorted(home, key=lambda item: (self.filings[item].position, item))
        linked: dict[bool, list[bool]] = {True: [], False: []}
        for a, b in (*pairwise(order), *zip(order, order[2:], strict=False)):
            near = b in self.neighbours.get(a, ()) or a in self.neighbours.get(b, ())
            linked[home[a] == home[b]].append(near)
        inside, across = (sum(each) / max(1, len(each)) for each in (linked[True], linked[False]))
        return len(sections) > _FEWEST_BOUNDARIES and across * leniency <= _BOUNDARY_DROP * inside

    def _merge_parallel(self, units: list[Unit]) -> list[Unit]:
        """Make one unit of sections that come from different folders and share their subject."""
        if len({path for unit in units for path in unit.paths}) < 2:
            return units
        home = {item: at for at, unit in enumerate(units) for item in unit.names}
        links: dict[int, Counter[int]] = defaultdict(Counter)
        for item, at in home.items():
            for other in self.neighbours.get(item, ())[:_JUDGED_BY]:
                if other in home:
                    links[at][home[other]] += 1
        kept = dict(enumerate(units))
        for at in sorted(kept, key=lambda at: len(units[at].names)):
            others = (o for o, _ in links[at].most_common() if o != at and o in kept)
            if (best := next(others, None)) is None or units[at].paths & units[best].paths:
                continue
            own_share = links[at][best] / links[at].total()
            if links[at][best] >= _ONE_SUBJECT * links[at][at] and own_share >= 1 / 3:
                smaller, larger = kept.pop(at), units[best]
                # The larger one's name stands, unless it has none.
                name_kept = any(larger.names.values())
                larger.names |= {i: "" if name_kept else n for i, n in smaller.names.items()}
                larger.paths |= smaller.paths
        return list(kept.values())
