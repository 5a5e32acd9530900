"""Schedule the rebuilds that remove deleted and replaced words from the engine and the index.

Neither can drop a text in place: the engine keeps every word that it has met, and a segment of the
index is never changed.
"""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from phrasemine_app.models import MiningState, Pending, SnapshotPart
from phrasemine_app.services.jobs.leases import Lease

DELAY = timedelta(hours=8)
"""One rebuild serves all the edits of this long. It may be put off once and still be in a day."""


def schedule(course_id: int) -> None:
    """Note that a course has lost words, so that it is rebuilt. The caller holds its lock."""
    MiningState.objects.filter(pk=course_id, purge_due=None).update(
        purge_due=timezone.now() + DELAY
    )


def sweep() -> None:
    """Queue the rebuilds that are due, and delete the snapshots that no commit has named."""
    now = timezone.now()
    for course_id in MiningState.objects.filter(purge_due__lte=now).values_list("pk", flat=True):
        _queue_rebuild(course_id, now)
    parts = SnapshotPart.objects.filter(kind=MiningState.KIND)
    orphans = parts.exclude(tag=F("course__mining__snapshot"))
    abandoned = orphans.exclude(course__mining__leased_until__gt=now)
    for course_id in set(abandoned.values_list("course", flat=True)):
        _delete_orphans(course_id)


@transaction.atomic
def _queue_rebuild(course_id: int, now: datetime) -> None:
    state = MiningState.lock(course_id)
    if state and state.purge_due and state.purge_due <= now:
        # The rebuild may come before an edit is read, and take in the old text once more.
        unread = Pending.objects.filter(course=course_id, job=Pending.Job.READ).exists()
        state.purge_due = now + DELAY if unread else None
        state.save(update_fields=["purge_due"])
        Pending.objects.create(course_id=course_id, job=Pending.Job.REBUILD)


@transaction.atomic
def _delete_orphans(course_id: int) -> None:
    # Taken over, since a worker that outlived it must not commit a snapshot whose parts are gone.
    lease = Lease(MiningState.objects.filter(pk=course_id))
    if lease.take():
        state = lease.rows.get()
        state.parts.exclude(tag=state.snapshot).delete()
        lease.release()
