"""Shows a large collection with fewer topics, by leaving the small ones undivided.

Short texts make many tight clusters of two or three. The tree needs them to be drawn well, but
nobody can browse thousands of topics, and each would have to be named.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set

from msgspec.structs import replace

from phrasemine_app.engine.clustering.local_moving import LocalMoving
from phrasemine_app.engine.clustering.protocols import Batch, Mode
from phrasemine_app.engine.structures.hierarchy import Hierarchy

_SMALL_COLLECTION = 1000
_GROWTH = 0.7
"""How fast the size of an undivided topic rises with the square root of the collection's."""
_OPENS_AT = 1.5
"""A folded topic opens when it is this many times too large, so that none opens at once."""


def largest_folded(size: int, grain: int) -> float:
    """Return how many items a topic may have and still be shown without its subtopics."""
    return float(_GROWTH * max(0, size - _SMALL_COLLECTION) ** 0.5 / 2**grain)


def choose_folded(tree: Hierarchy, before: Set[int] | None, largest: float) -> set[int]:
    """Return the topics to show undivided. `before` has those, unless the tree is a new one."""
    if not (largest if before is None else before):
        return set()
    sizes, children = tree.sizes(), tree.children()

    def among(topics: Iterable[int], most: float) -> set[int]:
        return set().union(
            *(
                {topic} if sizes[topic] <= most else among(children[topic], largest)
                for topic in topics
                if children[topic]
            )
        )

    if before is None:
        return among(children[None], largest)
    return among(before & tree.parent.keys(), _OPENS_AT * largest)


def fold(tree: Hierarchy, folded: Set[int]) -> Hierarchy:
    """Return the tree with all that is below each folded topic at home in that topic."""
    if not folded:
        return tree
    shown_as: dict[int, int] = {}
    for topic in tree.top_down():
        parent = tree.parent[topic]
        if parent is not None and shown_as[parent] in folded:
            shown_as[topic] = shown_as[parent]
        else:
            shown_as[topic] = topic
    return Hierarchy(
        {topic: parent for topic, parent in tree.parent.items() if shown_as[topic] == topic},
        dict(zip(tree.home, map(shown_as.__getitem__, tree.home.values()), strict=True)),
    )


def unfold(tree: Hierarchy, batch: Batch, largest: float, new_id: Callable[[], int]) -> set[int]:
    """Find the clusters inside an inherited tree's small topics, and put them below those topics.

    Returns the topics that are then to be folded. Left whole, they would come apart in view.
    """
    sizes, branches = tree.sizes(), set(tree.parent.values())
    small = {t for t in tree.parent if t not in branches and sizes[t] <= _OPENS_AT * largest}
    home = {item: t for item, t in tree.home.items() if t in small and item in batch.graph.weights}
    links = {
        item: {o: weight for o, weight in batch.graph.weights[item].items() if home.get(o) == topic}
        for item, topic in home.items()
    }
    trial, graph = LocalMoving(), replace(batch.graph, weights=links)
    trial.update(batch._replace(mode=Mode.BULK, touched=[*home], former={}, graph=graph))
    inside: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for item, cluster in trial.homes().items():
        inside[home[item]][cluster].append(item)
    folded = set()
    for topic, clusters in inside.items():
        parts = sorted((part for part in clusters.values() if len(part) > 1), key=len, reverse=True)
        if len(parts) > 1:
            parts[0] += [part[0] for part in clusters.values() if len(part) == 1]
            for part in parts:
                tree.parent[node := new_id()] = topic
                tree.home.update(dict.fromkeys(part, node))
            folded.add(topic)
    return folded
