"""Number a course's topics in the order taught, from the positions of their resources.

Siblings are compared by the median position of what is at or below each. That misleads where a
course runs through its subjects several times, as with folders of chapters, decks and transcripts:
a topic rich in transcripts would come last. There, they are compared within one folder at a time.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from statistics import median_low
from typing import NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast

from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.models import Placement, Resource, Topic
from phrasemine_app.models.bulk import update_rows

Folder = tuple[str, ...]
"""A source, and then the names of the sections or folders within it."""
Places = dict[Folder, list[int]]
"""The positions of a topic's resources in each folder."""
Positions = dict[int, list[int]]
"""The positions of some resources, by their topic."""


class Run(NamedTuple):
    """The resources of one topic in one folder."""

    topic: int
    folder: Folder
    positions: list[int]


def reorder(course_id: int) -> None:
    """Store each topic's `position`, a parent before its subtopics. The caller holds the lock."""
    live = Topic.objects.filter(course=course_id, retired=False).order_by("number")
    homes = Placement.objects.filter(course=course_id, topic__retired=False)
    tree = Hierarchy(dict(live.values_list("pk", "parent")), dict(homes.values_list("pk", "topic")))
    stored = dict(live.values_list("pk", "position"))
    ranks = dict(live.exclude(rank=None).values_list("pk", "rank"))
    order = enumerate(as_taught(course_id, tree, ranks), 1)
    update_rows(Topic, ["position"], [(at, pk) for at, pk in order if at != stored[pk]])


def as_taught(course_id: int, tree: Hierarchy, ranks: Mapping[int, int | None]) -> Iterator[int]:
    """Yield the topics of a tree of the course's resources, each before its subtopics.

    Siblings that an instructor has given `ranks` come first, and newer ones follow.
    """
    children, places = tree.children(), defaultdict[int, Places](lambda: defaultdict(list))
    for home, own in _places(course_id, tree.home).items():
        for above in tree.lineage(home):
            for folder, positions in own.items():
                places[above][folder] += positions

    def walk(parent: int | None) -> Iterator[int]:
        taught = in_order({child: places[child] for child in children[parent]})
        for topic in sorted(taught, key=lambda topic: (topic not in ranks, ranks.get(topic))):
            yield topic
            yield from walk(topic)

    return walk(None)


def in_order(siblings: Mapping[int, Places]) -> list[int]:
    """Order topics by the first sequence that holds each. Those with no resources come last."""
    if len(siblings) < 2:
        return list(siblings)
    runs = [Run(pk, *each) for pk, places in siblings.items() for each in places.items()]
    order: list[int] = []
    for positions in _sequences(runs, 0, len(siblings)):
        order = _merged(order, sorted(positions, key=lambda pk: median_low(positions[pk])))
    return order + [pk for pk, places in siblings.items() if not places]


def _sequences(runs: list[Run], depth: int, topic_count: int) -> Iterator[Positions]:
    """Yield the folders at this depth that each pass through most topics, and then all the runs."""
    folders = defaultdict(list)
    for run in runs:
        if len(run.folder) > depth:
            folders[run.folder[depth]].append(run)
    held = {name: _positions(inside) for name, inside in folders.items()}
    wide = [name for name in held if len(held) == 1 or _passes_through(held[name], topic_count)]
    # One folder of exams among the units must not decide the order.
    if 2 * sum(len(held[name]) for name in wide) > sum(map(len, held.values())):
        for name in sorted(wide, key=lambda name: (-len(held[name]), name)):
            yield from _sequences(folders[name], depth + 1, topic_count)
    yield _positions(runs)


def _passes_through(folder: Positions, topic_count: int) -> bool:
    """Whether a folder holds most topics, and is not merely one topic's with some strays."""
    sizes = [len(positions) for positions in folder.values()]
    return 2 * len(sizes) > topic_count and 3 * max(sizes) <= 2 * sum(sizes)


def _positions(runs: list[Run]) -> Positions:
    positions: Positions = defaultdict(list)
    for run in runs:
        positions[run.topic] += run.positions
    return positions


def _merged(order: list[int], other: Sequence[int]) -> list[int]:
    """Add the topics that only `other` has, each after the topic that it follows there."""
    known, following = set(order), defaultdict[int | None, list[int]](list)
    last = None
    for pk in other:
        if pk in known:
            last = pk
        else:
            following[last].append(pk)
    return following[None] + [each for pk in order for each in (pk, *following[pk])]


def _places(course_id: int, homes: Mapping[int, int]) -> dict[int, Places]:
    """Read where the resources are whose home each topic is."""
    published = Resource.objects.filter(course=course_id, published=True)
    # As text, so that each section is decoded once and not once for each resource.
    section_text, names = Cast("section", TextField()), cache(json.loads)
    rows = published.values_list("pk", section_text, "position", "part_of", "source", "source_key")
    places = defaultdict[int, Places](lambda: defaultdict(list))
    for pk, section, position, book, source, path in rows:
        if pk in homes:
            # A resource that was imported without a section still has the path of its file.
            inside = names(section) or path.split("/")[:-1]
            places[homes[pk]][(f"#{book}" if book else source, *inside)].append(position)
    return places
