"""Bring a course's profiles and groups up to date: on a worker, under a lease of its own."""

import time
from dataclasses import dataclass, field
from functools import cache, lru_cache
from hashlib import sha256
from math import inf

from django.db import transaction
from django.utils import timezone

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.schema import schema_digest
from phrasemine_app.engine.learners.grouping import GROUPING_VERSION, Grouping, GroupStats
from phrasemine_app.engine.learners.interest_model import Resources
from phrasemine_app.engine.learners.interests import Weights
from phrasemine_app.engine.pipeline import ENGINE_VERSION
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.models import Course, Group, GroupingState, Interest, Learner, MiningState
from phrasemine_app.models.bulk import filter_in, update_rows
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.jobs import snapshots
from phrasemine_app.services.jobs.leases import Lease
from phrasemine_app.services.learners import own_profile, schedule
from phrasemine_app.services.learners.weighing import InterestWeights
from phrasemine_app.services.mining.engines import methods
from phrasemine_app.services.texts.language import language_of
from phrasemine_app.services.texts.store import load_analysed

REST = 10
"""Edits of resources start no regrouping until this many times its length have passed."""


@cache
def current_stamp() -> str:
    """Digest the grouping's form and version. A grouping stored under another is made anew."""
    made_with = [ENGINE_VERSION, GROUPING_VERSION, schema_digest(Grouping, dict[int, Weights])]
    return sha256(codec.dump(made_with)).hexdigest()


store = snapshots.Store(
    value_type=Grouping,
    update_type=dict[int, Weights],
    stamp=current_stamp,
    fingerprint=lambda grouping: sha256(codec.dump(grouping.hierarchy)).hexdigest(),
    weight=lambda _grouping: 1,
    capacity=lambda: 4,
    kept_seconds=30,
)


@dataclass
class Outcome:
    """The result of a grouping, which holds all that its commit writes."""

    before: Hierarchy
    weights: dict[int, Weights] = field(default_factory=dict)
    """Of each learner who was looked at. They are empty for one with too little activity."""
    shares: dict[int, list[tuple[int, float]]] = field(default_factory=dict)
    grouping: Grouping | None = None
    stats: dict[int, GroupStats] = field(default_factory=dict)
    seconds: float = inf
    """How long the update would take to replay. A grouping that was made anew has no update."""

    @property
    def after(self) -> Hierarchy:
        return self.grouping.hierarchy if self.grouping else Hierarchy()


def group_batch(course_id: int) -> int | None:
    """Update the groups for changed learners. Returns how many, or None if the lease is taken.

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
        owed.update(progress=Learner.Progress.TAKEN)
        changed = sorted(owed.values_list("pk", flat=True))
    with lease.renewed():
        outcome = _follow(course, state, changed) or _regroup(course, state)
        if not _commit(lease, state, outcome):
            return None
    if outcome.grouping:
        store.keep(state, outcome.grouping)
    else:
        store.evict(course_id)
    return len(changed)


def _follow(course: Course, state: GroupingState, changed: list[int]) -> Outcome | None:
    """Update the stored grouping, unless it is time to make it anew."""
    behind = schedule.outdated().filter(course=course).exists()
    if behind and (not changed or state.rested <= timezone.now()):
        return None
    grouping = store.take(state)
    if grouping is None or grouping.needs_refit(len(changed)):
        return None
    outcome = _weigh(course, changed, grouping.hierarchy)
    start = time.thread_time()
    grouping.update(outcome.weights)
    outcome.seconds = time.thread_time() - start
    return _describe(outcome, grouping)


def _regroup(course: Course, state: GroupingState) -> Outcome:
    start = timezone.now()
    mining = MiningState.objects.filter(course=course).first() or MiningState()
    if state.mined_revision != mining.revision:
        _match_again(course)
    state.mined_revision = mining.revision
    before = shown_hierarchy(course)
    outcome = _weigh(course, sorted(course.learners.values_list("pk", flat=True)), before)
    if active := {pk: weights for pk, weights in outcome.weights.items() if weights}:
        homes = tuple(Viewer(course).placements().order_by("pk").values_list("pk", "topic"))
        resources = _resources(homes, language_of(course, mining), mining.mined)
        if resources.ids:
            _describe(outcome, Grouping.fit(resources, active, before, state.last_number))
    state.rested = timezone.now() + REST * (timezone.now() - start)
    return outcome


def shown_hierarchy(course: Course) -> Hierarchy:
    """Read the groups and their members from the rows that the pages show."""
    return Hierarchy(
        dict(course.groups.order_by("number").values_list("number", "parent__number")),
        dict(course.learners.exclude(group=None).values_list("pk", "group__number")),
    )


@lru_cache(maxsize=1)
def _resources(
    homes: tuple[tuple[int, int | None], ...], language: str, _mined: object
) -> Resources:
    """Build the resources' vectors. They are cached, since a new class is regrouped often."""
    topics = dict(homes)
    analyses = {r.id: r.analysis for r in load_analysed(topics, language) if r.analysis}
    return Resources.of(analyses, topics, methods().blend)


def _match_again(course: Course) -> None:
    """Search again for each typed interest, which may fit resources that have come since."""
    typed = Interest.objects.filter(learner__course=course, kind=Interest.Kind.TYPED)
    rows = list(typed.values_list("text", "pk"))
    matches = {text: own_profile.matching(course, text) for text in {text for text, _ in rows}}
    with transaction.atomic():
        update_rows(Interest, ["matches"], [(matches[text], pk) for text, pk in rows])


def _weigh(course: Course, learner_ids: list[int], before: Hierarchy) -> Outcome:
    outcome, weigher = Outcome(before), InterestWeights(course)
    counting = Viewer(course, is_staff=True).learners().order_by().values_list("pk", flat=True)
    counted = set(filter_in(counting, pk__in=learner_ids))
    for pk, weighed in weigher.weigh(learner_ids):
        outcome.weights[pk] = weighed.weights if weighed.active and pk in counted else {}
        outcome.shares[pk] = weigher.shares(outcome.weights[pk])
    return outcome


def _describe(outcome: Outcome, grouping: Grouping) -> Outcome:
    outcome.grouping = grouping
    before, after = outcome.before, outcome.after
    learners = {*outcome.weights, *_moved(outcome)}
    touched = {hierarchy.home.get(pk) for pk in learners for hierarchy in (before, after)}
    touched |= {group for group, _ in after.parent.items() ^ before.parent.items()}
    touched |= {o.parent.get(group) for group in touched if group for o in (before, after)}
    outcome.stats = grouping.stats(after.parent.keys() & touched)
    return outcome


def _moved(outcome: Outcome) -> set[int]:
    return {pk for pk, _ in outcome.before.home.items() ^ outcome.after.home.items()}


@transaction.atomic
def _commit(lease: Lease, state: GroupingState, outcome: Outcome) -> bool:
    """Write an outcome. Returns False if the lease was lost, as it is when a learner opts out."""
    # Learners first and the state after, which is the order that an opting out locks them in.
    update_rows(
        Learner,
        ["shares", "active"],
        [(shares, bool(outcome.weights[pk]), pk) for pk, shares in outcome.shares.items()],
    )
    if not lease.release():
        transaction.set_rollback(True)
        return False
    ids = _store_groups(state.pk, outcome)
    moves = [(ids.get(outcome.after.home.get(pk)), pk) for pk in sorted(_moved(outcome))]
    update_rows(Learner, ["group"], moves)
    if gone := [pk for number, pk in ids.items() if number not in outcome.after.parent]:
        Group.objects.filter(pk__in=gone).delete()
    taken = Learner.objects.filter(course=state.pk, progress=Learner.Progress.TAKEN)
    taken.update(progress=Learner.Progress.CURRENT)
    # Written only now, so that a worker that lost its lease to an erasure leaves no profile behind.
    if outcome.grouping and state.replay_seconds + outcome.seconds <= snapshots.REPLAY_SECONDS:
        store.commit(state, store.record(state, outcome.grouping, outcome.weights, outcome.seconds))
    else:
        store.commit(state, store.snapshot(state, outcome.grouping))
    state.last_number = max([state.last_number, *outcome.after.parent])
    state.holder, state.leased_until = "", None
    state.save()
    return True


def _store_groups(course_id: int, outcome: Outcome) -> dict[int | None, int]:
    """Write the changed groups, and return the id of every group, old or new, by its number."""
    numbered = Group.objects.filter(course=course_id).values_list("number", "pk")
    ids: dict[int | None, int] = dict(numbered)
    if new := sorted(outcome.after.parent.keys() - ids.keys()):
        Group.objects.bulk_create(Group(course_id=course_id, number=number) for number in new)
        ids = dict(numbered.all())
    rows = [
        (ids.get(outcome.after.parent[number]), *group_stats, ids[number])
        for number, group_stats in outcome.stats.items()
    ]
    update_rows(Group, ["parent", "cohesion", "favourites"], rows)
    return ids
