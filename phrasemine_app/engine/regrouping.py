"""Plans and takes one step towards broader or finer topics, on the tree that the pages show.

Broader only merges topics and finer only divides them, so the count never goes the wrong way.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from statistics import median_low

from phrasemine_app.engine.contract.corrections import Division, Group, Regroup, Subject
from phrasemine_app.engine.structures.hierarchy import Hierarchy

Related = Mapping[int, Sequence[int]]
"""Each resource's nearest, the nearest first."""

_SMALLEST_PART, _MOST_PARTS = 2, 8
_LEAST_SHARED = 0.1
"""The share of their resources' links that must run between two topics for them to be paired."""


def broader(
    tree: Hierarchy,
    related: Related,
    kept: Collection[int],
    units: Collection[int],
    numbers: Iterator[int],
) -> tuple[Group, ...]:
    """Fold the lowest subtopics into their parents or, with none left, pair related topics.

    Topics that are `kept` stay. So do `units` at the top. New topics take the next of `numbers`.
    """
    children, sizes = tree.children(), tree.sizes()
    leaves = {
        parent: found
        for parent, below in children.items()
        if (found := tuple(t for t in below if t not in children and t not in kept))
    }
    loose = [topic for topic in leaves.pop(None, ()) if topic not in units]
    parents = [parent for parent in leaves if parent is not None]
    higher = {above for parent in parents for above in tree.lineage(tree.parent[parent])}
    if lowest := [parent for parent in parents if parent not in higher]:
        # Much larger parents wait for the next step, so that topics stay of a size.
        largest = 2 * median_low(sizes[parent] for parent in lowest)
        return tuple(Group(p, leaves[p]) for p in lowest if sizes[p] <= largest)
    return tuple(Group(next(numbers), pair) for pair in _pairs(set(loose), tree.home, related))


def finer(
    tree: Hierarchy, related: Related, originals: Mapping[int, int], numbers: Iterator[int]
) -> tuple[Division, ...]:
    """Give subtopics to the larger half of the topics that can be divided.

    `originals` has the original of each duplicate, which it follows.
    """
    own = defaultdict(list)
    for item, topic in sorted(tree.home.items()):
        own[topic].append(item)
    divisible = {
        topic: parts
        for topic, items in own.items()
        if len(parts := _parts([i for i in items if i not in originals], related)) > 1
    }
    smallest = median_low([len(own[topic]) for topic in divisible] or [0])

    def part(topic: int, items: set[int]) -> Subject:
        return Subject(next(numbers), tuple(i for i in own[topic] if originals.get(i, i) in items))

    return tuple(
        Division(Subject(topic, tuple(own[topic])), tuple(part(topic, each) for each in parts))
        for topic, parts in divisible.items()
        if len(own[topic]) >= smallest
    )


def apply(
    step: Regroup,
    tree: Hierarchy,
    weights: Callable[[int], Mapping[int, float]] = lambda item: {},
    stays: Callable[[int], bool] = lambda topic: False,
) -> dict[int, int]:
    """Take a step as far as its topics are still there. Returns the heir of each that it merges.

    A later resource joins the part that it has most link weight with.
    """
    heirs: dict[int, int] = {}
    for group in step.groups:
        above = set(tree.lineage(group.number)) if group.number in tree.parent else set()
        found = [t for t in group.topics if t in tree.parent and t not in above and not stays(t)]
        if found and not (above and stays(group.number)):
            tree.parent.setdefault(group.number, tree.parent[found[0]])
            for topic in found:
                tree.merge(topic, group.number, with_items=False)
                heirs[topic] = group.number
    divided = {each.topic.number: each for each in step.divisions}
    seen = {item for each in step.divisions for item in each.topic.members}
    part_of = {i: p.number for each in step.divisions for p in each.parts for i in p.members}
    for number in filter(tree.parent.__contains__, divided):
        tree.parent.update((part.number, number) for part in divided[number].parts)
    for item, home in tree.home.items():
        while home in heirs:
            home = tree.home[item] = heirs[home]
        if home in divided:
            pull: dict[int, float] = defaultdict(float)
            for other, weight in ({item: 1.0} if item in seen else weights(item)).items():
                if other in part_of and tree.parent.get(part_of[other]) == home:
                    pull[part_of[other]] += weight
            tree.home[item] = max(pull, key=pull.__getitem__, default=home)
    return heirs


def _links(group_of: Mapping[int, int], related: Related) -> dict[int, dict[int, float]]:
    """Return the link weights between groups of items, and within each. Nearer weighs more."""
    links: dict[int, dict[int, float]] = {group: defaultdict(float) for group in group_of.values()}
    for item, group in group_of.items():
        for rank, other in enumerate(related.get(item, ()), 1):
            if other in group_of:
                links[group][group_of[other]] += 1 / rank
                links[group_of[other]][group] += 1 / rank
    return links


def _pairs(topics: set[int], home: Mapping[int, int], related: Related) -> list[tuple[int, int]]:
    """Pair off the topics that are well linked, the closest first."""
    links = _links(home, related)
    totals = {topic: sum(weights.values()) for topic, weights in links.items()}
    shares = [
        (weight / (totals[a] * totals[b]) ** 0.5, a, b)
        for a in topics & links.keys()
        for b, weight in links[a].items()
        if a < b and b in topics
    ]
    pairs, free = [], set(topics)
    for share, a, b in sorted(shares, reverse=True):
        if share >= _LEAST_SHARED and {a, b} <= free:
            pairs.append((a, b))
            free -= {a, b}
    return pairs


def _parts(items: list[int], related: Related) -> list[set[int]]:
    """Agglomerate items by average link into a few parts. Those that fit none are left out."""
    count = min(_MOST_PARTS, max(2, round((len(items) / 2) ** 0.5)))
    largest = min(len(items) - _SMALLEST_PART, 1.5 * len(items) / count)
    parts, links = {item: {item} for item in items}, _links({i: i for i in items}, related)

    def candidate(a: int, b: int) -> tuple[float, int, int]:
        return -links[a][b] / (len(parts[a]) * len(parts[b])), a, b

    queue = sorted(candidate(a, b) for a in items for b in links[a] if a < b)
    while queue and len(parts) > count:
        _, a, b = best = heapq.heappop(queue)
        outdated = a not in parts or b not in parts or best != candidate(a, b)
        if outdated or len(parts[a]) + len(parts[b]) > largest:
            continue
        parts[a] |= parts.pop(b)
        for other, weight in links.pop(b).items():
            if other in parts and other != a:
                links[a][other] = links[other][a] = links[a][other] + weight
        for other in [each for each in links[a] if each in parts and each != a]:
            heapq.heappush(queue, candidate(a, other))
    by_size = sorted(parts.values(), key=len, reverse=True)[:_MOST_PARTS]
    return [part for part in by_size if len(part) >= _SMALLEST_PART]
