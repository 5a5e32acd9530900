"""Bring a course's profiles and groups up to date: on a worker, under a lease of its own."""

import time
from dataclasses import dataclass, field
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from phrasemine_app.engine.learners import grouping
from phrasemine_app.engine.learners.grouping import Grouping
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.models import (
    Course,
    Group,
    GroupingState,
    Interest,
    Learner,
    MiningState,
    ResourceText,
)
from phrasemine_app.models.bulk import update_rows
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.jobs.leases import Lease
from phrasemine_app.services.learners import own_profile, schedule
from phrasemine_app.services.learners.weighing import InterestWeights
from phrasemine_app.services.selectors.outline import Outline
from phrasemine_app.services.texts import model

REST, BATCH = 10, 200
"""In lengths of the last regrouping: the wait before the next, and that if there are only views."""
SHORTEST_BATCH, LONGEST_BATCH = timedelta(minutes=1), timedelta(minutes=30)


@dataclass
class Outcome:
    """The result of a grouping, which holds all that its commit writes."""

    grouping: Grouping = field(default_factory=lambda: Grouping(Hierarchy(), {}, {}))
    shares: dict[int, list[list[float]]] = field(default_factory=dict)
    """Of each learner who has done enough to be grouped."""


def group_batch(course_id: int) -> int | None:
    """Group a class anew. Returns how many learners had changed, or None if the lease is taken.

    After a failure the lease is left to run out, so that the next try does not come at once.
    """
    with transaction.atomic():
        course = Course.objects.filter(pk=course_id).first()
        if course is None:
            return None
        state = GroupingState.objects.select_for_update().get_or_create(course=course)[0]
        lease = Lease(GroupingState.objects.filter(course=course))
        if not lease.take():
            return None
        owed = course.learners.filter(progress__in=schedule.OWED)
        changed = owed.update(progress=Learner.Progress.TAKEN)
    with lease.renewed():
        start = time.thread_time()
        outcome = _regroup(course, state)
        length, now = timedelta(seconds=time.thread_time() - start), timezone.now()
        state.rested = now + REST * length
        state.next_batch = now + min(max(BATCH * length, SHORTEST_BATCH), LONGEST_BATCH)
        return changed if _commit(lease, state, outcome) else None


def shown_hierarchy(course: Course) -> Hierarchy:
    """Read the groups and their members from the rows that the pages show."""
    return Hierarchy(
        dict(course.groups.order_by("number").values_list("number", "parent__number")),
        dict(course.learners.exclude(group=None).values_list("pk", "group__number")),
    )


def _regroup(course: Course, state: GroupingState) -> Outcome:
    mining = MiningState.objects.filter(course=course).first() or MiningState()
    if state.mined_revision != mining.revision:
        _match_again(course)
    state.mined_revision = mining.revision
    counted = sorted(Viewer(course, is_staff=True).learners().values_list("pk", flat=True))
    weigher = InterestWeights(course)
    learners = {pk: weigher.history(weighed) for pk, weighed in weigher.weigh(counted)}
    if not any(history.weights for history in learners.values()):
        return Outcome()
    found = grouping.group(_resources(course), learners, shown_hierarchy(course), state.last_number)
    shares = {
        pk: [[*share] for share in weigher.shares(found.interests.get(pk, {}))]
        for pk, history in learners.items()
        if history.weights
    }
    return Outcome(found, shares)


def _resources(course: Course) -> list[grouping.Resource]:
    """List the mined resources that every learner may see, in the order of the outline."""
    public, embedder = Viewer(course), model.current()
    texts = ResourceText.objects.filter(resource__course=course).values_list("pk", "embedding")
    embeddings = dict(texts.filter(embedding_model=embedder.id)) if embedder else {}
    rows = public.placements().values_list("pk", "topic__path", "resource__section", "related")
    found = {
        pk: grouping.Resource(
            pk,
            [int(topic) for topic in (path or "").split("/")[:-1]],
            section,
            related,
            bytes(embeddings.get(pk) or b""),
        )
        for pk, path, section, related in rows
    }
    return [found[pk] for pk in Outline(public).root.resource_ids() if pk in found]


def _match_again(course: Course) -> None:
    """Search again for each typed interest, which may fit resources that have come since."""
    typed = Interest.objects.filter(learner__course=course, kind=Interest.Kind.TYPED)
    rows = list(typed.values_list("text", "pk"))
    matches = {text: own_profile.matching(course, text) for text in {text for text, _ in rows}}
    with transaction.atomic():
        update_rows(Interest, ["matches"], [(matches[text], pk) for text, pk in rows])


@transaction.atomic
def _commit(lease: Lease, state: GroupingState, outcome: Outcome) -> bool:
    """Write an outcome. Returns False if the lease was lost, as it is when a learner opts out."""
    learners, hierarchy = Learner.objects.filter(course=state.pk), outcome.grouping.hierarchy
    stored = list(learners.order_by("pk").values_list("pk", "shares", "active", "group__number"))
    profiles = [
        (*profile, pk)
        for pk, shares, active, _ in stored
        if (profile := (outcome.shares.get(pk, []), pk in outcome.shares)) != (shares, active)
    ]
    # Learners first and the state after, which is the order that an opting out locks them in.
    update_rows(Learner, ["shares", "active"], profiles)
    if not lease.release():
        transaction.set_rollback(True)
        return False
    ids = _store_groups(state.pk, outcome.grouping)
    moved = [pk for pk, *_, number in stored if hierarchy.home.get(pk) != number]
    update_rows(Learner, ["group"], [(ids.get(hierarchy.home.get(pk)), pk) for pk in moved])
    if gone := [pk for number, pk in ids.items() if number not in hierarchy.parent]:
        Group.objects.filter(pk__in=gone).delete()
    learners.filter(progress=Learner.Progress.TAKEN).update(progress=Learner.Progress.CURRENT)
    state.last_number = max([state.last_number, *hierarchy.parent])
    state.holder, state.leased_until, state.version = "", None, schedule.VERSION
    state.save()
    return True


def _store_groups(course_id: int, found: Grouping) -> dict[int | None, int]:
    """Write the groups, and return the id of every group, old or new, by its number."""
    numbered = Group.objects.filter(course=course_id).values_list("number", "pk")
    ids: dict[int | None, int] = dict(numbered)
    if new := sorted(found.hierarchy.parent.keys() - ids.keys()):
        Group.objects.bulk_create(Group(course_id=course_id, number=number) for number in new)
        ids = dict(numbered.all())
    rows = [
        (ids.get(parent), *found.facts.get(number, ([], [], [])), ids[number])
        for number, parent in found.hierarchy.parent.items()
    ]
    update_rows(Group, ["parent", "subject", "evidence", "favourites"], rows)
    return ids
