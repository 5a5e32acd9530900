"""What the pages show of topics. Each function reads a bounded number of rows."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from operator import attrgetter, or_
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from phrasemine_app.models import Course, Keyphrase, Placement, Resource, Topic
from phrasemine_app.models.bulk import chunks
from phrasemine_app.models.fields import storable
from phrasemine_app.services.access import TOPIC_ORDER, Viewer, prepared_for_viewer
from phrasemine_app.services.caching import cached, cached_each
from phrasemine_app.services.prepared import prepared

HUES = 12
SAMPLE = 20
"""How many of a topic's most central resources speak for it."""
NEIGHBOURLY = 0.4
"""The links that a neighbour needs for each of those, so that one stray link makes none."""
CLOSEST = 5
"""How many of a resource's nearest count as links, since the last are often far."""
RELATED_SHARE = 0.15
"""The share of a topic's resources that must link to another topic for the two to be related."""


@dataclass
class Palette:
    """A hue for each top-level topic, shared by all below it, and the same for every viewer."""

    viewer: Viewer

    def hue(self, topic: Topic) -> int:
        return self._hues.get((topic.ancestor_ids or [topic.pk])[0], 0)

    @cached_property
    def _hues(self) -> dict[int, int]:
        def ids() -> list[int]:
            tops = Viewer(self.viewer.course, is_staff=True).topics().filter(parent=None)
            return sorted(tops.values_list("pk", flat=True))

        return {pk: at % HUES for at, pk in enumerate(cached(self.viewer, "hues", ids))}


@dataclass(frozen=True)
class Branch:
    """A topic with the topics just below it."""

    topic: Any
    """With the `count` that `Viewer.topics` gives."""
    subtopics: list[Any]


@dataclass(frozen=True)
class TopTopic:
    """A top-level topic on a course's card."""

    title: str
    size: int
    hue: int


class Placed(NamedTuple):
    """Where a mined resource is. One with no `home` has a blank `path`."""

    id: int
    home: int | None
    path: str
    is_concealed: bool
    is_duplicate: bool


def placed(viewer: Viewer, ids: Iterable[int]) -> dict[int, list[Placed]]:
    """Find what is mined of each resource that the viewer may see: itself, or else its parts."""

    def fetch(missing: list[int]) -> dict[int, list[Placed]]:
        found = defaultdict(list)
        for by, some in product(("pk", "resource__part_of"), chunks(missing)):
            for name, pk, home, path, concealed, original in _placed(viewer, some, named_by=by):
                found[name].append(Placed(pk, home, path or "", bool(concealed), bool(original)))
        return found

    return cached_each(viewer, "placed", ids, fetch, read_only=True)


def top_topics(courses: Sequence[Course]) -> dict[int, list[TopTopic]]:
    """For each course, the top-level topics that all its learners see."""
    found: dict[int, list[TopTopic]] = {course.pk: [] for course in courses}
    tops = (Viewer(course).topics().filter(parent=None) for course in courses)
    for topic in sorted(reduce(or_, tops, Topic.objects.none()), key=lambda topic: topic.pk):
        before = found[topic.course_id]
        before.append(TopTopic(topic.title, topic.size, len(before) % HUES))
    return found


def with_keyphrases(topics: Iterable[Topic], most: int = 100) -> list[Topic]:
    """Give each topic `phrases`: its keyphrases, less those that its title already says."""
    found: dict[int, Any] = {topic.pk: topic for topic in topics}
    for topic in found.values():
        topic.phrases = []
    for pk, text in _keyphrases(found, most):
        if f" {text.casefold()} " not in f" {found[pk].title.casefold()} ":
            found[pk].phrases.append(text)
    return list(found.values())


def below(viewer: Viewer, parent: Topic | None) -> list[Topic]:
    """List the subtopics of a topic or, with none, the top-level topics, each with `phrases`."""
    return cached(
        viewer,
        ("below", parent and parent.pk),
        lambda: with_keyphrases(_subtopics(viewer, parent.pk) if parent else _tops(viewer)),
    )


def above(viewer: Viewer, topic: Topic) -> list[Topic]:
    """List the topics above one from the top down, with what a link to each needs."""
    return sorted(topics_by_id(viewer, topic.ancestor_ids).values(), key=lambda t: len(t.path))


def at(viewer: Viewer, address: str) -> Topic | None:
    """Find a topic as `Viewer.topic_at` does, with its `phrases`."""

    def find() -> Topic | None:
        topic = viewer.topic_at(address)
        return with_keyphrases([topic])[0] if topic else None

    return cached(viewer, ("topic", address), find)


def branches(viewer: Viewer, topics: Sequence[Topic]) -> list[Branch]:
    below: dict[int | None, list[Topic]] = {topic.pk: [] for topic in topics}
    for subtopic in with_keyphrases(viewer.topics().filter(parent__in=topics).only(*_BRIEF), 5):
        below[subtopic.parent_id].append(subtopic)
    return [Branch(topic, below[topic.pk]) for topic in topics]


def kinds(viewer: Viewer, topic: Topic) -> list[Resource.Kind]:
    """The kinds of resource whose home it is."""
    present = _kinds(viewer, topic.pk)
    return [kind for kind in Resource.Kind if kind in present]


@prepared_for_viewer
def overlapping(viewer: Viewer, topic: int, *, limit: int) -> QuerySet[Resource]:
    """Fetch the first resources that also belong in a topic, each with its placement."""
    return viewer.overlapping(topic).select_related("placement")[:limit]


def leads(viewer: Viewer, subtopics: Sequence[Topic]) -> list[Placement]:
    """List the most central resource of each of these topics, and then of those just below them."""
    below = _sources_below(viewer, [topic.pk for topic in subtopics])
    ids = dict.fromkeys(filter(None, [*(t.summary_source for t in subtopics), *below]))
    found = placements_by_id(viewer, ids)
    return [found[pk] for pk in ids if pk in found]


def placements_by_id(viewer: Viewer, ids: Collection[int]) -> dict[int, Placement]:
    """Fetch the placements of those of these resources that the viewer may see."""
    return {placement.pk: placement for placement in _placements(viewer, ids)}


def sample(viewer: Viewer, topic: Topic) -> dict[int, list[int]]:
    """Map a topic's most central resources to the ids of those related to each."""
    return dict(_most_central(viewer, [topic.pk], limit=SAMPLE))


def neighbours(
    viewer: Viewer, topic: Topic | None, central: dict[int, list[int]], limit: int = 6
) -> list[Topic]:
    """List the homes of the resources nearest to a topic's central ones, and then its siblings."""
    nearest = Counter(pk for related in central.values() for pk in related)
    links: Counter[int] = Counter()
    for pk, home in viewer.placements().filter(pk__in=nearest).values_list("pk", "topic"):
        links[home] += nearest[pk]
    strong = [home for home, count in links.items() if count >= len(central) * NEIGHBOURLY]
    siblings = viewer.topics().filter(parent=topic.parent_id if topic else None).order_by()
    outside = [
        other
        for other in topics_by_id(
            viewer, [*strong, *siblings.values_list("pk", flat=True)]
        ).values()
        if not (topic and (other.path.startswith(topic.path) or topic.path.startswith(other.path)))
    ]
    return sorted(outside, key=lambda other: -links[other.pk])[:limit]


def related(viewer: Viewer, topic: Topic, limit: int = 4) -> list[Topic]:
    """List the topics that share a subject with this one, by the links between their resources.

    A link counts for the topic that is as broad as this one, so a unit leads to other units.
    """
    members = _most_central(viewer, _inside(viewer, topic.path), limit=3 * SAMPLE)
    sampled = [ids[:CLOSEST] for _pk, ids in members]
    paths = dict(_home_paths(viewer, {pk for ids in sampled for pk in ids}))
    depth = topic.path.count("/")
    links: Counter[int] = Counter()
    for ids in sampled:
        outside = (paths[pk] for pk in ids if pk in paths and not paths[pk].startswith(topic.path))
        links.update({int(path.split("/")[:-1][:depth][-1]) for path in outside})
    least = max(2, len(sampled) * RELATED_SHARE)
    strong = [pk for pk, n in links.most_common() if n >= least and pk not in topic.ancestor_ids]
    found = topics_by_id(viewer, strong)
    return [found[pk] for pk in strong if pk in found][:limit]


def either_side(viewer: Viewer, topic: Topic) -> tuple[Topic | None, Topic | None]:
    """Return the siblings just before and just after a topic."""
    siblings = _subtopics(viewer, topic.parent_id) if topic.parent_id else _tops(viewer)
    padded = [None, *siblings, None]
    at = padded.index(topic) if topic in padded else None
    return (padded[at - 1], padded[at + 1]) if at else (None, None)


def topics_by_id(viewer: Viewer, ids: Iterable[int | None]) -> dict[int, Topic]:
    """Fetch those of these topics that the viewer may see, with what a link to each needs.

    Requests share them, so they must not be changed.
    """

    def fetch(missing: list[int]) -> dict[int, Topic]:
        return {topic.pk: topic for topic in _briefly(viewer, missing)}

    found = cached_each(viewer, "topics", filter(None, ids), fetch, read_only=True)
    return {topic.pk: topic for topic in sorted(found.values(), key=attrgetter(*TOPIC_ORDER))}


def topics_named(viewer: Viewer, words: str) -> QuerySet[Topic]:
    found = viewer.topics()
    for word in storable(words).split()[:8]:
        found = found.filter(Q(name__icontains=word) | Q(name="", label__icontains=word))
    return found


_BRIEF = ("address", "parent", "path", "name", "label", "concealed", *TOPIC_ORDER)


@prepared_for_viewer
def _briefly(viewer: Viewer, ids: Collection[int]) -> QuerySet[Topic]:
    return viewer.topics().only(*_BRIEF).filter(pk__in=ids)


@prepared_for_viewer
def _tops(viewer: Viewer) -> QuerySet[Topic]:
    return viewer.topics().filter(parent=None)


@prepared_for_viewer
def _subtopics(viewer: Viewer, parent: int) -> QuerySet[Topic]:
    return viewer.topics().filter(parent=parent)


@prepared_for_viewer
def _inside(viewer: Viewer, path: str) -> QuerySet[Topic, int]:
    return viewer.topics().filter(path__startswith=path).values_list("pk", flat=True)


@prepared_for_viewer
def _sources_below(viewer: Viewer, parents: Collection[int]) -> QuerySet[Topic, int | None]:
    below = viewer.topics().filter(parent__in=parents)
    return below.values_list("summary_source", flat=True)[:SAMPLE]


@prepared
def _keyphrases(topics: Collection[int], most: int) -> QuerySet[Keyphrase, tuple[int, str]]:
    return Keyphrase.objects.filter(topic__in=topics, rank__lt=most).values_list("topic", "text")


@prepared_for_viewer
def _kinds(viewer: Viewer, topic: int) -> QuerySet[Placement, str]:
    return viewer.members(topic).order_by().values_list("resource__kind", flat=True).distinct()


@prepared_for_viewer
def _placements(viewer: Viewer, ids: Collection[int]) -> QuerySet[Placement]:
    return viewer.placements().filter(pk__in=ids)


@prepared_for_viewer
def _placed(viewer: Viewer, ids: Collection[int], *, named_by: str) -> QuerySet[Placement, Any]:
    rows = viewer.placements().filter(Q((f"{named_by}__in", ids))).order_by("pk")
    fields = ("pk", "topic", "topic__path", "topic__concealed", "duplicate_of")
    return rows.values_list(named_by, *fields)


@prepared_for_viewer
def _most_central(
    viewer: Viewer, homes: Collection[int], *, limit: int
) -> QuerySet[Placement, Any]:
    members = viewer.placements().filter(topic__in=homes).order_by("-centrality", "pk")
    return members.values_list("pk", "related")[:limit]


@prepared_for_viewer
def _home_paths(viewer: Viewer, ids: Collection[int]) -> QuerySet[Placement, tuple[int, str]]:
    placed = viewer.placements().filter(pk__in=ids).exclude(topic=None)
    return placed.values_list("pk", "topic__path")
