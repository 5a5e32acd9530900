"""Keep what topics store of their tree true: paths, counts, order, and where retired ones lead."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from phrasemine_app.models import Citation, Keyphrase, Overlap, Placement, Topic
from phrasemine_app.models.bulk import chunks, delete_rows, filter_in, update_rows
from phrasemine_app.services.topics import ordering


@dataclass(slots=True)
class _Tally:
    path: str
    concealed: bool
    own_size: int
    staff_own_size: int
    size: int
    staff_size: int


_TALLIED = [field.name for field in fields(_Tally)]
_tallied = attrgetter(*_TALLIED)
_FEW = 50


def homes_of(resource_ids: Iterable[int]) -> set[int]:
    placed = Placement.objects.exclude(topic=None).values_list("topic", flat=True)
    return set(filter_in(placed, pk__in=resource_ids))


def subtrees(course_id: int) -> dict[int, list[int]]:
    """For each topic, the ids of those at or below it."""
    below = defaultdict(list)
    live = Topic.objects.filter(course=course_id, retired=False)
    for pk, path in live.values_list("pk", "path"):
        for above in path.split("/")[:-1]:
            below[int(above)].append(pk)
    return below


def recount(course_id: int, touched: Collection[int] = (), *, reshaped: bool = True) -> None:
    """Count the members of the touched topics, and write what that changes anywhere in the tree.

    Unless it is `reshaped`, only the topics above them can change, and the order stays. The caller
    holds the course's lock.
    """
    update_rows(Topic, _TALLIED, outdated_tallies(course_id, touched, reshaped=reshaped))
    if reshaped:
        ordering.reorder(course_id)


def outdated_tallies(
    course_id: int, touched: Collection[int], *, reshaped: bool = True
) -> list[tuple[Any, ...]]:
    """List the right path and counts, and then the id, of each topic that holds wrong ones."""
    affected = None if reshaped or len(touched) > _FEW else _lineages(touched)
    live = Topic.objects.filter(retired=False).values_list("pk", "parent", "hidden", *_TALLIED)
    if affected is None:
        near = list(live.filter(course=course_id))
    else:
        near = filter_in(live, pk__in=affected) + filter_in(live, parent__in=affected)
    rows = {row[0]: row for row in near}
    tallies = {pk: _Tally(*row[3:]) for pk, row in rows.items()}
    for pk, (own, staff_own) in _count_members(rows.keys() & touched).items():
        tallies[pk].own_size, tallies[pk].staff_own_size = own, staff_own

    children = defaultdict(list)
    for pk, parent, *_ in rows.values():
        children[parent if parent in rows else None].append(pk)
    downwards = children[None]
    for pk in downwards:  # grows as it is walked
        tally, above = tallies[pk], tallies.get(rows[pk][1])
        tally.path = f"{above.path if above else ''}{pk}/"
        tally.concealed = rows[pk][2] or (above is not None and above.concealed)
        if affected is None or pk in affected:
            tally.size, tally.staff_size = tally.own_size, tally.staff_own_size
        downwards += children.get(pk, ())
    changed = []
    for pk in reversed(downwards):
        tally, row = tallies[pk], rows[pk]
        if above := tallies.get(row[1]):
            above.size += 0 if row[2] else tally.size
            above.staff_size += tally.staff_size
        if _tallied(tally) != row[3:]:
            changed.append((*_tallied(tally), pk))
    return changed


def retire(successors: Mapping[int, int | None]) -> None:
    """Retire topics: clear their words, and redirect them and their predecessors to successors."""
    for model in (Keyphrase, Citation, Overlap):
        delete_rows(model, topic__in=successors)
    for some in chunks(successors):
        earlier = Topic.objects.filter(successor__in=some).values_list("pk", "successor")
        leads = {**dict(earlier), **{pk: successors[pk] for pk in some}}
        update_rows(Topic, ["successor"], [(_last(to, successors), pk) for pk, to in leads.items()])
        Topic.objects.filter(pk__in=some).update(
            retired=True,
            parent=None,
            label="",
            label_sources=[],
            alternatives=[],
            alternative_sources=[],
            name="",
            summary="",
            summary_source=None,
            histogram=[],
            changed=timezone.now(),
            **dict.fromkeys(["own_size", "staff_own_size", "size", "staff_size"], 0),
        )


def _lineages(topic_ids: Collection[int]) -> set[int]:
    paths = set(filter_in(Topic.objects.values_list("path", flat=True), pk__in=topic_ids))
    return {*topic_ids, *(int(pk) for path in paths for pk in path.split("/")[:-1])}


def _last(topic: int | None, successors: Mapping[int, int | None]) -> int | None:
    for _ in range(len(successors) + 1):
        if topic is None or topic not in successors:
            return topic
        topic = successors[topic]
    return None


def _count_members(topic_ids: Collection[int]) -> dict[int, tuple[int, int]]:
    counts = dict.fromkeys(topic_ids, (0, 0))
    members = Placement.objects.filter(resource__published=True).values_list("topic")
    unrestricted = Count("pk", filter=Q(resource__restricted=False))
    counted = members.annotate(own=unrestricted, staff_own=Count("pk"))
    for topic, own, staff_own in filter_in(counted, topic__in=topic_ids):
        counts[topic] = own, staff_own
    return counts
