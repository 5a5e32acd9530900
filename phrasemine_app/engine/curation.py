"""Applies an instructor's corrections to the hierarchy that clustering found.

Clustering moves nothing for them, so undoing one leaves no trace.
"""

from collections.abc import Collection, Mapping, Sequence

from phrasemine_app.engine import regrouping
from phrasemine_app.engine.clustering.neighbour_index import NeighbourIndex
from phrasemine_app.engine.contract.corrections import (
    Correction,
    Create,
    Hide,
    Merge,
    Move,
    Pin,
    Regroup,
    Rename,
    Split,
    Subject,
    Summarise,
    applicable,
    subjects,
)
from phrasemine_app.engine.hiding import Hiding, Past
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.identity import successor


class Curated:
    """The topic hierarchy with the corrections applied, as the pages show it."""

    def __init__(
        self,
        clustered: Hierarchy,
        index: NeighbourIndex,
        corrections: Sequence[Correction],
        past: Past,
    ) -> None:
        self.names: dict[int, str] = {}
        self.hierarchy = clustered.copy() if corrections else clustered
        self.hiding = Hiding(self.hierarchy, past)
        self.hidden = self.hiding.topics
        self.absorbed: dict[int, int] = {}
        """For each topic that a corrected one has taken the place of, that one."""
        self._index, self._resources = index, index.vectors.rows
        self._clustered = clustered.home
        self._merged: dict[int, int] = {}
        self._pinned: set[int] = set()
        """Resources that the instructor has put somewhere."""
        self._hides = {each.topic.number: each for each in corrections if isinstance(each, Hide)}
        self._joined: dict[int, list[int]] = {}
        self._created: set[int] = set()
        self._kept: set[int] = set()
        """Topics that stay even with only one subtopic, as those that are named or hidden do."""
        for correction in applicable(corrections):
            self._apply(correction)
        if corrections:
            self._move_followers()
            self.hierarchy.prune({*self.names, *self.hidden, *self._kept}, self._created)

    def current(self, number: int) -> int:
        """Return the topic that a number stands for, after merges."""
        while number in self._merged and number not in self.hierarchy.parent:
            number = self._merged[number]
        return number

    def joined(self) -> dict[int, list[int]]:
        """Return, for each hidden topic, the resources in it that its `Hide` does not list yet."""
        found = {n: [*filter(self._is_concealed, items)] for n, items in self._joined.items()}
        return {number: items for number, items in found.items() if items}

    def _apply(self, correction: Correction) -> None:
        conceals = self.hiding.conceals
        match correction:
            case Rename(topic, name):
                self.names[self._find(topic)] = name
            case Hide(topic):
                number = self._find(topic, whole=True)
                members = set(filter(self._resources.__contains__, topic.members))
                others = self.hiding.hide(number, members, self._links)
                self._joined[topic.number] = others
            case Merge(topic, into):
                source, target = self._find(topic), self._find(into)
                if conceals(self.current(target)) or not conceals(self.current(source)):
                    self._merge(source, target)
            case Split(topic, part):
                number = self._find(topic)
                with self.hiding.guarded():
                    self._split(number, topic, part)
            case Pin(resource, topic, concealed) if resource in self._resources:
                number = self._find(topic)
                if conceals(number) or not (concealed and self._is_concealed(resource)):
                    self.hierarchy.home[resource] = number
                    self._pinned.add(resource)
            case Summarise(topic):
                self._kept.add(self._find(topic))
            case Create(topic, name, under):
                self.hierarchy.parent[topic.number] = self._find(under) if under else None
                self.names[topic.number] = name
                self._created.add(topic.number)
            case Move(topic, under):
                self._move(self._find(topic), self._find(under) if under else None)
            case Regroup():
                self._regroup(correction)

    def _move(self, topic: int, under: int | None) -> None:
        hierarchy, conceals = self.hierarchy, self.hiding.conceals
        topic, under = self.current(topic), under and self.current(under)
        former = hierarchy.parent[topic]
        if topic not in hierarchy.lineage(under) and (conceals(under) or not conceals(former)):
            hierarchy.parent[topic] = under
            self._kept.update(filter(None, [topic, former]))

    def _regroup(self, step: Regroup) -> None:
        heirs = regrouping.apply(step, self.hierarchy, self._links, self.hiding.conceals)
        self._merged |= heirs
        for heir in heirs.values():
            if heir in self.hierarchy.parent:
                self._merged.pop(heir, None)
        self._kept.update(heirs.values(), (each.topic.number for each in step.divisions))

    def _links(self, resource: int) -> Mapping[int, float]:
        """Return a resource's link weights. A follower's link to its lead outweighs the rest."""
        weights, lead = self._index.weights(resource), self._index.lead_of.get(resource)
        return weights if lead is None else weights | {lead: 1 + sum(weights.values())}

    def _is_concealed(self, resource: int) -> bool:
        return self.hiding.conceals(self.hierarchy.home.get(resource))

    def _move_followers(self) -> None:
        """Move each follower to where the instructor put its lead, but not out of hiding.

        One that the outline has filed apart from its lead stays there.
        """
        home, clustered = self.hierarchy.home, self._clustered
        hidden = {member for hide in self._hides.values() for member in hide.topic.members}
        for follower, lead in self._index.lead_of.items():
            original = self._index.original_of.get(follower, lead)
            moved = original if original in self._pinned else lead
            if moved in self._pinned and follower not in self._pinned:
                is_free = follower not in hidden or self._is_concealed(moved)
                if is_free and clustered.get(follower) == clustered.get(moved):
                    home[follower] = home[moved]

    def _find(self, recorded: Subject, *, whole: bool = False) -> int:
        """Return the number that a corrected topic has now.

        Its members are moved back into it if half of them have left, or any if `whole`.
        """
        hierarchy, number = self.hierarchy, self.current(recorded.number)
        if number in self._created and not whole:
            return number  # it holds only what other corrections put in it
        members = {m for m in recorded.members if m in self._resources and m not in self._pinned}
        homes = {hierarchy.home.get(member) for member in members}
        within = {home for home in homes if number in hierarchy.lineage(home)}
        strays = {member for member in members if hierarchy.home.get(member) not in within}
        if number not in hierarchy.parent or (
            strays and (whole or 2 * len(strays) >= len(members))
        ):
            with self.hiding.guarded():
                self._gather(number, strays)
        return number

    def _gather(self, number: int, strays: set[int]) -> None:
        """Bring resources under a topic, with the subtopics that are mostly made of them."""
        hierarchy, below = self.hierarchy, self.hierarchy.members()
        above = set(hierarchy.lineage(number)) if number in hierarchy.parent else set()
        taken = {
            topic
            for topic, items in below.items()
            if 2 * len(strays.intersection(items)) > len(items) and topic not in above
        }
        tops = [
            t
            for t in below
            if t in taken and taken.isdisjoint(hierarchy.lineage(hierarchy.parent[t]))
        ]
        if number not in hierarchy.parent:
            near = list(hierarchy.lineage(successor(strays, hierarchy)))
            branches = hierarchy.children()
            hierarchy.parent[number] = next(
                (t for t in near if t in branches and taken.isdisjoint(hierarchy.lineage(t))), None
            )
        hierarchy.parent.update(dict.fromkeys(tops, number))
        covered = {item for topic in tops for item in below[topic]}
        hierarchy.home.update(dict.fromkeys(sorted(strays - covered), number))
        corrected = {*self.names, *self.hidden, *self._hides, *self._merged.values(), *self._kept}
        if len(tops) == 1 and tops[0] not in corrected:
            self._merge(tops[0], number)
            self.absorbed[tops[0]] = number

    def _merge(self, topic: int, into: int) -> None:
        topic, into = self.current(topic), self.current(into)
        if topic == into:
            return
        self.hierarchy.merge(topic, into)
        self._merged[topic] = into
        self._merged.pop(into, None)
        if topic in self.hidden:
            self.hidden.remove(topic)
            self.hidden.add(into)

    def _split(self, number: int, topic: Subject, part: Subject) -> None:
        hierarchy = self.hierarchy
        hierarchy.parent.setdefault(part.number, hierarchy.parent[number])
        if number in self.hidden:
            self.hidden.add(part.number)
        leaving, seen = set(part.members), set(topic.members)
        for item in part.members:
            if item in self._resources:
                hierarchy.home[item] = part.number
                self._pinned.add(item)
        for item, home in hierarchy.home.items():
            if home == number and item not in seen and item not in self._pinned:
                links = self._links(item).items()
                if sum(w if other in leaving else -w for other, w in links if other in seen) > 0:
                    hierarchy.home[item] = part.number


def anchors(corrections: Sequence[Correction]) -> dict[int, Collection[int]]:
    """Return the members that each corrected topic had at its latest correction, by number."""
    return {topic.number: topic.members for each in corrections for topic in subjects(each)}


def uncorrected(shown: Hierarchy, corrections: Sequence[Correction]) -> tuple[Hierarchy, list[int]]:
    """Guess a hierarchy without its corrections, for a course that has no `Uncorrected` stored.

    Also returns the leaves whose parents are unknown.
    """
    hierarchy, restored = shown.copy(), []
    for correction in reversed(corrections):
        match correction:
            case Merge(topic, into) if (
                into.number in hierarchy.parent and topic.number not in hierarchy.parent
            ):
                hierarchy.parent[topic.number] = hierarchy.parent[into.number]
                restored.append(topic.number)
                members = set(topic.members)
                for child, items in hierarchy.members().items():
                    if hierarchy.parent[child] == into.number and members.issuperset(items):
                        hierarchy.parent[child] = topic.number
                for item in [item for item, home in hierarchy.home.items() if home == into.number]:
                    if item in members:
                        hierarchy.home[item] = topic.number
                    elif item not in into.members:
                        del hierarchy.home[item]  # it came after the merge, to either
            case Split(topic, part) if topic.number in hierarchy.parent:
                for item, home in hierarchy.home.items():
                    if home == part.number:
                        hierarchy.home[item] = topic.number
            case Pin(resource):
                hierarchy.home.pop(resource, None)
    hierarchy.prune()
    return hierarchy, sorted(
        hierarchy.parent.keys() & set(restored) - set(hierarchy.parent.values())
    )
