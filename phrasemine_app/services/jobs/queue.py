"""The queue of pending work: add to it, and take from it in batches that outlive a crash."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from phrasemine_app.conf import options
from phrasemine_app.models import Pending
from phrasemine_app.models.bulk import delete_rows, insert_rows, set_rows
from phrasemine_app.services.jobs.leases import FREE

Job = Pending.Job
INTAKE = (Job.UNPACK, Job.READ)
"""The jobs that come before mining, and need no lease on the course."""
MINING = tuple(job for job in Job if job not in INTAKE)
URGENT = tuple(job for job in Job if job != Job.QUOTE)
"""The jobs that a course's topics wait for."""
LONG = (Job.UNPACK, Job.REBUILD, Job.PREVIEW, Job.REORGANISE)
"""The jobs of which one row may be a whole course's work."""
MAX_ATTEMPTS = 3
OUTAGES_PER_ATTEMPT = 10
"""An outage counts a little, since a row too large for its server drops the connection too."""
PATIENCE = timedelta(days=1)
"""How long work is postponed for a storage that is down or a disk that is full."""
FRESH_LIMIT: int = Pending._meta.get_field("batch_limit").get_default()

work_queued = Signal()
"""Sent with `course_id` once a transaction that queued work has committed."""


class Task(NamedTuple):
    """The fields of a `Pending` row that a worker needs."""

    id: int
    resource_id: int | None
    job: str
    batch_limit: int
    attempts: int


def enqueue(course_id: int, job: str, resource_ids: Collection[int | None] = (None,)) -> None:
    if resource_ids:
        rows = ((pk,) for pk in resource_ids)
        insert_rows(Pending, ["resource_id"], rows, course=course_id, job=job)
        wake(course_id)


def wake(course_id: int) -> None:
    """Tell the workers about the course once the current transaction commits."""
    transaction.on_commit(partial(work_queued.send_robust, Pending, course_id=course_id))


def holds(course_id: int, *jobs: str) -> bool:
    """Whether the course has pending rows for any of these jobs."""
    return Pending.objects.filter(course=course_id, job__in=jobs).exists()


def owed(course_id: int, *jobs: str) -> set[int]:
    """Return the ids of the resources that are pending for these jobs, or for any `URGENT` one."""
    rows = Pending.objects.filter(course=course_id, job__in=jobs or URGENT)
    return set(filter(None, rows.values_list("resource_id", flat=True)))


def next_batch(rows: QuerySet[Pending], most: int = FRESH_LIMIT) -> list[Task]:
    """Take the oldest rows, as many as each one's `batch_limit` allows."""
    batch: list[Task] = []
    for task in map(Task._make, rows.order_by("pk").values_list(*Task._fields)[:most]):
        most = min(most, task.batch_limit)
        if batch and len(batch) >= most:
            break
        batch.append(task)
    return batch


def resource_ids(batch: Sequence[Task]) -> set[int]:
    return {task.resource_id for task in batch if task.resource_id is not None}


def count_attempt(batch: Sequence[Task]) -> None:
    """Count an attempt before the work starts, since a worker that dies can record nothing."""
    attempts = {"attempts": batch[0].attempts + OUTAGES_PER_ATTEMPT} if len(batch) == 1 else {}
    # One large update gives better topics than its pieces, and most deaths are no fault of its own.
    spared = all(task.job in MINING and task.batch_limit == FRESH_LIMIT for task in batch)
    limit = min(len(batch), FRESH_LIMIT - 1) if spared else max(1, len(batch) // 8)
    set_rows(Pending, {"batch_limit": limit, **attempts}, pk__in=_ids(batch))


def refund_attempt(batch: Sequence[Task]) -> None:
    """Take back most of an attempt that an outage cut short."""
    attempts = {"attempts": batch[0].attempts + 1} if len(batch) == 1 else {}
    new = {**FREE, "batch_limit": max(1, len(batch) // 2), **attempts}
    set_rows(Pending, new, pk__in=_ids(batch))


def reconnect() -> None:
    if not connection.in_atomic_block:
        connection.close_if_unusable_or_obsolete()


def is_exhausted(batch: Sequence[Task]) -> bool:
    """Whether the batch is one row that has had all its attempts."""
    return batch[0].attempts >= MAX_ATTEMPTS * OUTAGES_PER_ATTEMPT


def is_last_try(batch: Sequence[Task]) -> bool:
    """Whether the batch is one row that is exhausted if this attempt fails."""
    return batch[0].attempts >= (MAX_ATTEMPTS - 1) * OUTAGES_PER_ATTEMPT


def requeue(batch: Sequence[Task], job: str | None = None) -> None:
    """Put rows back in the queue with no attempts counted, for the same job or another."""
    new = {**FREE, "batch_limit": FRESH_LIMIT, "attempts": 0}
    set_rows(Pending, {**new, "job": job} if job else new, pk__in=_ids(batch))


def postpone(rows: QuerySet[Pending]) -> None:
    """Leave rows alone for a lease's time, since what they need is down. No attempt counts."""
    until = timezone.now() + timedelta(seconds=options().lease_seconds)
    rows.update(holder="", leased_until=until, batch_limit=FRESH_LIMIT, attempts=0)


def clear(batch: Sequence[Task]) -> None:
    delete_rows(Pending, pk__in=_ids(batch))


def _ids(batch: Sequence[Task]) -> list[int]:
    return [task.id for task in batch]
