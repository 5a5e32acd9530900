"""Tell whether any worker is running, and how far behind the workers are.

The sweep beats, and it comes through the broker. So a worker that runs but listens to another
broker or queue counts as none.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Min
from django.utils import timezone

from phrasemine_app.conf import options
from phrasemine_app.models import Heartbeat, MiningState, Pending

LEAST_SILENCE = 60
"""Seconds. A worker may be busy with the host's own tasks."""


class Pulse(NamedTuple):
    working: bool
    queue_depth: int
    oldest_pending_seconds: float | None
    last_heartbeat: datetime | None


def pulse() -> Pulse:
    queue = Pending.objects.aggregate(depth=Count("pk"), oldest=Min("created"))
    age = queue["oldest"] and round((timezone.now() - queue["oldest"]).total_seconds(), 1)
    seen = Heartbeat.objects.values_list("seen", flat=True).first()
    return Pulse(is_beating(), queue["depth"], age, seen)


def beat() -> None:
    now = timezone.now()
    if not Heartbeat.objects.update(seen=now):
        Heartbeat.objects.get_or_create(pk=1, defaults={"seen": now})


def is_beating() -> bool:
    """Whether a worker has lately taken the sweep or, deep in a long batch, renewed a lease."""
    now = timezone.now()
    silence = timedelta(seconds=max(LEAST_SILENCE, 3 * options().sweep_seconds))
    return (
        Heartbeat.objects.filter(seen__gt=now - silence).exists()
        or MiningState.objects.filter(leased_until__gt=now).exists()
        or Pending.objects.filter(leased_until__gt=now).exists()
    )
