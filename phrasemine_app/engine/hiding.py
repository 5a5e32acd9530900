"""Keeps a hidden topic's resources in it and the others out, wherever clustering has put them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from phrasemine_app.engine.structures.hierarchy import Hierarchy


class Past(NamedTuple):
    """The course before an update."""

    shown: Hierarchy
    drifted: Callable[[int], bool]
    """Whether clustering alone, and no edit or undoing, has taken a resource from where it was."""


class Hiding:
    """Tracks the hidden topics of a hierarchy, which it changes in place."""

    def __init__(self, hierarchy: Hierarchy, past: Past) -> None:
        self.topics: set[int] = set()
        self.kept_out: set[int] = set()
        """Resources that stay in their topic, though clustering has them in a hidden one."""
        self._hierarchy, self._past = hierarchy, past

    def conceals(self, topic: int | None) -> bool:
        """Whether a topic is hidden or lies below one that is."""
        return not self.topics.isdisjoint(self._hierarchy.lineage(topic))

    def hide(
        self, number: int, members: Collection[int], weights: Callable[[int], Mapping[int, float]]
    ) -> list[int]:
        """Hide a topic with all these members. Returns the other resources that it holds."""
        self.topics.add(number)
        self._recall_subtopics(number, members)
        others = [item for item in self._below(number) if item not in members]
        self._keep_out(number, others)
        home = self._hierarchy.home
        for item in others:
            if item not in self._past.shown.home and (links := weights(item)):
                nearest = max(links, key=links.__getitem__)
                if nearest in self.kept_out and nearest in home:
                    home[item] = home[nearest]
                    self.kept_out.add(item)
        self._bring_back(dict.fromkeys(members, number))
        return [item for item in self._below(number) if item not in members]

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Keep the concealed resources concealed, whatever the block does to the hierarchy."""
        members = self._hierarchy.members(self.topics) if self.topics else {}
        held = {item: topic for topic in sorted(self.topics) for item in members[topic]}
        yield
        self._bring_back(held)

    def _below(self, number: int) -> list[int]:
        return self._hierarchy.members([number])[number]

    def _recall_subtopics(self, number: int, members: Container[int]) -> None:
        """Move former subtopics back under a hidden topic, so their labels stay concealed."""
        hierarchy, shown = self._hierarchy, self._past.shown
        for topic in shown.members([number]) if number in shown.parent else ():
            outside = topic in hierarchy.parent and number not in hierarchy.lineage(topic)
            if outside and any(item in members for item in self._below(topic)):
                if topic in hierarchy.lineage(number):
                    hierarchy.parent[number] = hierarchy.parent[topic]
                hierarchy.parent[topic] = number

    def _keep_out(self, number: int, others: list[int]) -> None:
        """Send resources that drifted into a hidden topic back to the topic that they were in."""
        hierarchy, shown = self._hierarchy, self._past.shown
        for item in others:
            lineage = list(shown.lineage(shown.home.get(item)))
            # A split's part is for its own correction to make.
            lineage = [topic for topic in lineage if topic > 0 or topic in hierarchy.parent]
            if lineage and number not in lineage and self._past.drifted(item):
                parent = hierarchy.parent[number]
                for topic in reversed(lineage):
                    if topic not in hierarchy.parent or number in hierarchy.lineage(topic):
                        hierarchy.parent[topic] = parent
                    parent = topic
                hierarchy.home[item] = lineage[0]
                self.kept_out.add(item)

    def _bring_back(self, held: Mapping[int, int]) -> None:
        """Move visible resources back to their hidden topics, with any subtopic that they fill."""
        hierarchy, strays = self._hierarchy, defaultdict(set)
        concealed = set(hierarchy.members(self.topics)) if held else set()
        for item, number in held.items():
            if hierarchy.home.get(item) not in concealed:
                strays[number].add(item)
        for number, items in strays.items():
            above = set(hierarchy.lineage(number))
            filled = {
                topic: below
                for topic, below in hierarchy.members().items()
                if below and items.issuperset(below) and topic not in above
            }
            tops = [topic for topic in filled if hierarchy.parent[topic] not in filled]
            hierarchy.parent.update(dict.fromkeys(tops, number))
            hierarchy.home.update(dict.fromkeys(sorted(items.difference(*filled.values())), number))
