"""A tree of topics with a home for each item."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import compress

import msgspec


class Hierarchy(msgspec.Struct):
    parent: dict[int, int | None] = {}
    """Has every topic as a key."""
    home: dict[int, int] = {}
    """Has no key for an item that is in no topic."""

    def copy(self) -> "Hierarchy":
        return Hierarchy(self.parent.copy(), self.home.copy())

    def children(self) -> dict[int | None, list[int]]:
        children = defaultdict(list)
        for topic, parent in self.parent.items():
            children[parent].append(topic)
        return children

    def top_down(self) -> list[int]:
        """List every topic, each after its parent."""
        children = self.children()
        order = list(children[None])
        for topic in order:
            order += children[topic]
        return order

    def lineage(self, topic: int | None) -> Iterator[int]:
        """Yield a topic and then its ancestors."""
        while topic is not None:
            yield topic
            topic = self.parent[topic]

    def members(self, topics: Collection[int] | None = None) -> dict[int, list[int]]:
        """Return the items at or below each topic, or only these topics and their subtopics."""
        children = self.children()
        members: dict[int, list[int]] = {t: [] for t in (self.parent if topics is None else topics)}
        order = [t for t in members if members.keys().isdisjoint(self.lineage(self.parent[t]))]
        for topic in order:
            order += children.get(topic, ())
        members.update((topic, []) for topic in order)
        for item in compress(self.home, map(members.__contains__, self.home.values())):
            members[self.home[item]].append(item)
        for topic in reversed(order):
            if (parent := self.parent[topic]) in members:
                members[parent] += members[topic]
        return members

    def sizes(self) -> Counter[int]:
        """Count the items at or below each topic."""
        sizes = Counter(self.home.values())
        for topic in reversed(self.top_down()):
            if (parent := self.parent[topic]) is not None:
                sizes[parent] += sizes[topic]
        return sizes

    def moved_since(self, before: "Hierarchy") -> list[int]:
        """List the items that have come, gone or changed their home."""
        return sorted({item for item, _ in self.home.items() ^ before.home.items()})

    def merge(self, topic: int, into: int, *, with_items: bool = True) -> None:
        """Give a topic's subtopics to another, and drop it. Its items go too, if `with_items`."""
        if topic in self.lineage(into):
            self.parent[into] = self.parent[topic]
        del self.parent[topic]
        self.parent.update([(t, into) for t, parent in self.parent.items() if parent == topic])
        if with_items:
            self.home.update([(item, into) for item, home in self.home.items() if home == topic])

    def prune(self, kept: Collection[int] = (), even_empty: Collection[int] = ()) -> None:
        """Drop empty topics and, unless they are `kept`, those that only wrap one subtopic."""
        homes = {*self.home.values(), *even_empty}
        widths = Counter(self.parent.values())
        if all(widths[topic] > 1 for topic in self.parent.keys() - homes):
            return
        children = self.children()
        for topic in reversed(self.top_down()):
            if topic not in homes and len(children[topic]) <= (topic not in kept):
                self.dissolve(topic, children)

    def dissolve(self, topic: int, children: dict[int | None, list[int]]) -> None:
        """Put a topic's subtopics in its place, here and in what `children()` has returned."""
        parent = self.parent.pop(topic)
        children[parent].remove(topic)
        children[parent] += children[topic]
        self.parent.update(dict.fromkeys(children[topic], parent))


class Uncorrected(msgspec.Struct):
    """A course's topics as clustering alone has them."""

    hierarchy: Hierarchy
    kept_out: set[int] = set()
    """Items that it has in a hidden topic, and that are shown elsewhere."""
