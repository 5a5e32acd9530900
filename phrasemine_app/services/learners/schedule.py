"""Mark profiles or groups as out of date, and find the courses where a regrouping is due.

A class is always grouped as a whole, so changes are left to gather into batches.
"""

from collections.abc import Collection

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from phrasemine_app.models import Course, GroupingState, Learner
from phrasemine_app.models.bulk import set_rows
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.jobs.leases import FREE

VERSION = 2
"""Raise it when the same activity would give other groups. Workers then group every class anew."""
MANY = 50
"""So many new events at once are an import, whose groups someone is waiting for."""

Progress = Learner.Progress
OWED = [Progress.STALE, Progress.TAKEN, Progress.VIEWED]
UNMARKED = [Progress.CURRENT, Progress.TAKEN]
"""In the other states, the next regrouping will take in a new event without being told."""


def changed(course_id: int, learner_ids: Collection[int]) -> None:
    """Mark these learners' profiles as stale, and wake a worker."""
    set_rows(Learner, {"progress": Progress.STALE}, pk__in=learner_ids)
    if learner_ids:
        queue.wake(course_id)


def recorded(course_id: int, learner_ids: Collection[int], events: int) -> None:
    """Note new activity. A few events wake no worker, and wait for the next batch."""
    if events >= MANY:
        changed(course_id, learner_ids)
    else:
        learners = Learner.objects.filter(pk__in=learner_ids, progress__in=UNMARKED)
        learners.update(progress=Progress.VIEWED)


def start_afresh(course_id: int) -> None:
    """Have the class grouped again. A worker that is at it loses its lease, and stores nothing."""
    GroupingState.objects.filter(course=course_id).update(version=0, **FREE)
    queue.wake(course_id)


def rebuild(course: Course) -> None:
    """Have every profile and group made anew, whether or not the class has ever been grouped."""
    if course.learners.exists():
        GroupingState.objects.get_or_create(course=course)
    start_afresh(course.pk)


def outdated() -> QuerySet[GroupingState]:
    """The states whose groups are to be made again, or are older than the course's resources."""
    behind = Q(course__mining__revision__gt=F("mined_revision"))
    return GroupingState.objects.filter(Q(version__lt=VERSION) | behind)


def is_behind(course: Course) -> bool:
    """Whether some change has yet to reach the course's groups."""
    stale = course.learners.filter(progress__in=OWED)
    return stale.exists() or outdated().filter(course=course).exists()


def courses_owed_grouping(*course_ids: int) -> set[int]:
    """Find the courses, among these or else all, whose grouping is due and not leased."""
    now = timezone.now()
    waiting = Q(course__grouping__leased_until__gt=now) | Q(course__grouping__rested__gt=now)
    waiting |= Q(progress=Progress.VIEWED, course__grouping__next_batch__gt=now)
    stale = Learner.objects.filter(progress__in=OWED).exclude(waiting)
    due = outdated().filter(rested__lte=now).exclude(leased_until__gt=now)
    if course_ids:
        stale, due = stale.filter(course__in=course_ids), due.filter(course__in=course_ids)
    return {pk for rows in (stale, due) for pk in rows.values_list("course", flat=True).distinct()}
