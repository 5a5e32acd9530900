"""Mark profiles or groups as out of date, and find the courses where they are."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from phrasemine_app.models import Course, GroupingState, Learner
from phrasemine_app.models.bulk import set_rows
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.jobs.leases import FREE

OWED = [Learner.Progress.STALE, Learner.Progress.TAKEN]


def changed(course_id: int, learner_ids: Collection[int]) -> None:
    """Mark these learners' profiles as stale, and wake a worker."""
    set_rows(Learner, {"progress": Learner.Progress.STALE}, pk__in=learner_ids)
    if learner_ids:
        queue.wake(course_id)


@transaction.atomic
def start_afresh(course_id: int) -> None:
    """Drop the stored grouping, which holds everyone's profile. The groups keep their numbers.

    A worker that is using it loses its lease, so that it cannot store it again.
    """
    GroupingState.objects.filter(course=course_id).update(snapshot="", **FREE)
    GroupingState(course_id=course_id).delete_stored()
    queue.wake(course_id)


def rebuild(course: Course) -> None:
    """Have every profile and group made anew, whatever is left of the course's stored state."""
    if course.learners.exists():
        GroupingState.objects.get_or_create(course=course)
    start_afresh(course.pk)


def outdated() -> QuerySet[GroupingState]:
    """The states whose stored grouping is gone, or is older than the last change of resources."""
    behind = Q(course__mining__revision__gt=F("mined_revision"))
    return GroupingState.objects.filter(Q(snapshot="") | behind)


def courses_owed_grouping(*course_ids: int) -> set[int]:
    """Find the courses, among these or else all, whose grouping is due and not leased."""
    now = timezone.now()
    stale = Learner.objects.filter(progress__in=OWED)
    stale = stale.exclude(course__grouping__leased_until__gt=now)
    due = outdated().filter(rested__lte=now).exclude(leased_until__gt=now)
    if course_ids:
        stale, due = stale.filter(course__in=course_ids), due.filter(course__in=course_ids)
    return {pk for rows in (stale, due) for pk in rows.values_list("course", flat=True).distinct()}
