"""Say which stage a course's pending work is at, and how much of that stage is done."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from django.db.models import Count
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from phrasemine_app.models import MiningState, Pending, Resource
from phrasemine_app.services.jobs.leases import OUTAGE, Lease
from phrasemine_app.services.jobs.queue import Job

Stage = Literal["unpacking", "reading", "mining", "summarising"]
Reporter = Callable[[float], None]
"""Is told what share of some work is done."""

QUIET_SECONDS = 1
"""A batch that is over sooner reports nothing."""
_LABELS = {
    "unpacking": _("Unpacking"),
    "reading": _("Reading"),
    "mining": _("Finding topics"),
    "summarising": _("Writing summaries and the glossary"),
}


class Progress(NamedTuple):
    stage: Stage
    share: float | None
    """From 0 to 1, or None if there is no telling."""

    @property
    def label(self) -> str:
        return str(_LABELS[self.stage])

    @property
    def percent(self) -> int:
        return int(100 * (self.share or 0))


def of_course(course_id: int) -> Progress | None:
    """Return how far a course's work has come, or None if it has none."""
    rows = Pending.objects.filter(course=course_id).values_list("job").order_by()
    if not (counts := dict(rows.annotate(Count("pk")))):
        return None
    if counts.keys() == {Job.QUOTE}:
        return Progress("summarising", _share_without(course_id, counts[Job.QUOTE]))
    at_work = MiningState.objects.filter(pk=course_id, leased_until__gt=timezone.now())
    if share := at_work.values_list("progress", flat=True).first():
        return Progress("mining", share)
    if Job.UNPACK in counts:
        return Progress("unpacking", None)
    if Job.READ in counts:
        return Progress("reading", _share_without(course_id, counts[Job.READ]))
    return Progress("mining", 0)


def _share_without(course_id: int, owed: int) -> float:
    """Return the share of a course's resources that are not among so many."""
    return round(1 - owed / max(owed, Resource.objects.filter(course=course_id).count()), 3)


def reporter(lease: Lease) -> Reporter:
    """Return what records the progress of a batch that starts now, under a course's lease."""
    start = time.monotonic()

    def report(share: float) -> None:
        if time.monotonic() > start + QUIET_SECONDS:
            with suppress(*OUTAGE):  # no batch is given up for this
                lease.rows.update(progress=round(share, 3))

    return report
