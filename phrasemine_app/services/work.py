"""Do a course's pending work: in turns on a worker, or to the end in the calling process."""

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from django.db import transaction
from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from phrasemine_app.conf import options
from phrasemine_app.models import (
    Course,
    MiningState,
    Pending,
    Resource,
    ResourceText,
)
from phrasemine_app.models.bulk import chunks
from phrasemine_app.services.jobs import purging, queue
from phrasemine_app.services.learners import schedule
from phrasemine_app.services.resources import publishing, saves
from phrasemine_app.services.texts import explanations

TURN_SECONDS = 20
"""How long a task goes on taking batches before it lets other courses have the worker."""
GIVE_WAY_SECONDS = 0.25
"""Once a turn has gone on this long, saves in other courses are done between its batches."""
EMBEDDING_SHARE = 0.8
"""Of the time between sweeps, the most that a task spends on embedding passages."""
GARBAGE_THRESHOLD = 100_000
FEW = 10
"""The most pending rows that count as a save, and the most courses that go by at one time."""


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Look for garbage less often. An engine is millions of objects, and makes hardly a cycle."""
    usual = gc.get_threshold()
    gc.set_threshold(GARBAGE_THRESHOLD)
    try:
        yield
    finally:
        if usual[0] != GARBAGE_THRESHOLD:  # or else another turn is under way, and restores it
            gc.set_threshold(*usual)


@_collecting_seldom()
def take_turn(course_id: int, *, gives_way: bool = True) -> None:
    """Unpack, read, mine, group, embed and explain. What another worker holds is left to it."""
    from phrasemine_app.services import mining, uploads
    from phrasemine_app.services.resources import reading

    unfinished, start = False, time.monotonic()
    for step in (uploads.unpack_next, reading.read_batch, mining.mine_batch):
        deadline = time.monotonic() + TURN_SECONDS
        while (gives_way or queue.holds(course_id, *queue.URGENT)) and step(course_id) is not None:
            # Every worker may be reading for one import, and then none would take a message.
            if gives_way and time.monotonic() > start + GIVE_WAY_SECONDS:
                for other in _courses_with_a_save(but=course_id):
                    take_turn(other, gives_way=False)
            if time.monotonic() > deadline:
                unfinished = True
                break
    if unfinished:
        queue.wake(course_id)
        return
    if schedule.courses_owed_grouping(course_id):
        from phrasemine_app.services.learners import grouping

        grouping.group_batch(course_id)
    if gives_way:
        _work_while_idle(course_id)


def _work_while_idle(course_id: int) -> None:
    """Embed passages and then explain related resources, while no course has more urgent work.

    It stops when the next sweep is nearly due, and sends no wake-up, since the sweep's are enough
    and more would queue ahead of a save's.
    """
    from phrasemine_app.services.mining import passage_vectors

    deadline = time.monotonic() + EMBEDDING_SHARE * options().sweep_seconds
    for step in (passage_vectors.embed_batch, explanations.explain_batch):
        while step(course_id) is not None:
            is_late = time.monotonic() > deadline
            if is_late or _unleased().exists() or schedule.courses_owed_grouping():
                return


def _courses_with_a_save(but: int) -> list[int]:
    """List the other courses that have only a little work, those that waited longest first."""
    queues = Pending.objects.filter(job__in=queue.URGENT).exclude(course=but).values("course")
    long_jobs = Count("pk", filter=Q(job__in=queue.LONG))
    short = queues.annotate(rows=Count("pk"), long=long_jobs, first=Min("pk"))
    return [row["course"] for row in short.filter(rows__lte=FEW, long=0).order_by("first")[:FEW]]


def warm_up() -> None:
    """Load the engine's libraries while the caller waits for the child that reads files."""
    threading.Thread(target=import_module, args=["phrasemine_app.services.mining"]).start()


@_collecting_seldom()
def mine(course: Course, *, quoting: bool = True) -> None:
    """Work until nothing is pending in a course, sharing it with any workers that are running.

    Without `quoting`, stop once the topics are up, though summaries and definitions may be owed.
    """
    from phrasemine_app.services import uploads
    from phrasemine_app.services.resources import reading

    warm_up()
    while queue.holds(course.pk, *(queue.Job if quoting else queue.URGENT)):
        # All reading comes first, since one large update gives better topics than several.
        if queue.holds(course.pk, queue.Job.UNPACK):
            count = uploads.unpack_next(course.pk)
        elif queue.holds(course.pk, queue.Job.READ):
            count = reading.read_batch(course.pk)
        else:
            from phrasemine_app.services import mining

            count = mining.mine_batch(course.pk)
        if count is None:
            time.sleep(0.1)


def quote(course_id: int) -> None:
    """Write the summaries and definitions that a course is owed, unless it has other work."""
    from phrasemine_app.services import mining
    from phrasemine_app.services.mining import engines

    while not queue.holds(course_id, *queue.URGENT) and mining.mine_batch(course_id) is not None:
        pass
    engines.store.evict(course_id)


def group(course: Course) -> None:
    """Work until a course's topics, and then its learners' groups, are up to date."""
    from phrasemine_app.services.learners import grouping

    publishing.follow_dates()
    if Pending.objects.filter(course=course).exists():
        mine(course)
    while schedule.is_behind(course):
        if grouping.group_batch(course.pk) is None:
            time.sleep(0.1)


def group_if_behind(course: Course) -> None:
    """Group a class once, without waiting for its next batch or for a worker who is at it."""
    if schedule.is_behind(course):
        from phrasemine_app.services.learners import grouping

        grouping.group_batch(course.pk)


def finish(course: Course) -> None:
    """Work until a course's topics and groups are up to date, and nothing is left for later."""
    from phrasemine_app.services.mining import passage_vectors

    group(course)
    while passage_vectors.is_owed(course.pk):
        if passage_vectors.embed_batch(course.pk) is None:
            time.sleep(0.1)
            group(course)
    while explanations.explain_batch(course.pk) is not None:
        pass


def rebuild(course: Course) -> None:
    """Queue the making of all derived state anew. Topics keep their addresses and names."""
    from phrasemine_app.services.mining import passage_vectors
    from phrasemine_app.services.texts import store

    unsound = store.unsound(course)
    with transaction.atomic():
        MiningState.lock(course.pk)
        owed = queue.owed(course.pk)
        for some in chunks(unsound - owed):
            ResourceText.objects.filter(pk__in=some).delete()
            rows = course.resources.filter(pk__in=some).values_list("pk", "part_of")
            # A part's text comes from its upload.
            wholes = {upload or pk for pk, upload in rows}
            saves.read_again(course.pk, wholes, same_file=wholes)
        waiting = course.resources.filter(state=Resource.State.PENDING).values_list("pk", flat=True)
        queue.enqueue(course.pk, queue.Job.MINE, set(waiting) - owed - unsound)
        queue.enqueue(course.pk, queue.Job.REBUILD)
        schedule.rebuild(course)
        passage_vectors.look_again(course.pk)


def courses_owed_work() -> list[int]:
    """List the courses with unleased work, after queuing what upgrades and deletions call for."""
    from phrasemine_app.services.mining import passage_vectors

    purging.sweep()
    _queue_upgrades()
    owed = {*_unleased().values_list("course", flat=True).distinct()}
    owed.update(schedule.courses_owed_grouping())
    # One at a time, so that their turns never fill the broker's queue ahead of a save.
    later = passage_vectors.next_course() or explanations.next_course()
    return [*sorted(owed), *[pk for pk in later if pk not in owed]]


def _unleased() -> QuerySet[Pending]:
    now = timezone.now()
    unread = Q(job__in=queue.INTAKE) & ~Q(leased_until__gt=now)
    unmined = ~Q(job__in=queue.INTAKE) & ~Q(course__mining__leased_until__gt=now)
    return Pending.objects.filter(unread | unmined)


def _queue_upgrades() -> None:
    from phrasemine_app.services.mining.engines import current_stamp

    outdated = MiningState.objects.exclude(stamp__in=["", current_stamp()])
    for course_id in outdated.filter(course__pending=None).values_list("course", flat=True):
        Pending.objects.create(course_id=course_id, job=queue.Job.MINE)
