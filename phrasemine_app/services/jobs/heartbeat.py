"""Tell whether any worker is running, and how far behind the workers are.

The sweep beats, and it comes through the broker. So a worker that runs but listens to another
broker or queue counts as none.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import DatabaseError, InterfaceError
from django.db.models import Count, Min
from django.utils import timezone

from phrasemine_app.conf import options
from phrasemine_app.formats import outages
from phrasemine_app.models import Heartbeat, MiningState, Pending

LEAST_SILENCE = 60
"""Seconds. A worker may be busy with the host's own tasks."""


class Pulse(NamedTuple):
    working: bool
    queue_depth: int
    oldest_pending_seconds: float | None
    last_heartbeat: datetime | None
    fault: str
    """What has lately kept work from being done, if anything has."""


def pulse() -> Pulse:
    queue = Pending.objects.aggregate(depth=Count("pk"), oldest=Min("created"))
    age = queue["oldest"] and round((timezone.now() - queue["oldest"]).total_seconds(), 1)
    last = Heartbeat.objects.first()
    # Postponed work is tried again after a lease and a sweep, and then reports it anew.
    since = timezone.now() - _silence() - timedelta(seconds=options().lease_seconds)
    fault = last.fault if last and last.faulted and last.faulted > since else ""
    return Pulse(
        is_beating() and not fault, queue["depth"], age, last.seen if last else None, fault
    )


def report(fault: str) -> None:
    """Note a fault of the machine. A database that cannot even do this takes no beat either."""
    with suppress(DatabaseError, InterfaceError):
        Heartbeat.objects.update(faulted=timezone.now(), fault=fault[:100])


@contextmanager
def reporting_faults() -> Iterator[None]:
    """Report an error on its way out, if it is a fault of the machine."""
    try:
        yield
    except Exception as error:
        if reason := outages.reason_of(error):
            report(reason)
        raise


def beat() -> None:
    now = timezone.now()
    if not Heartbeat.objects.update(seen=now):
        Heartbeat.objects.get_or_create(pk=1, defaults={"seen": now})


def is_beating() -> bool:
    """Whether a worker has lately taken the sweep or, deep in a long batch, renewed a lease."""
    now = timezone.now()
    return (
        Heartbeat.objects.filter(seen__gt=now - _silence()).exists()
        or MiningState.objects.filter(leased_until__gt=now).exists()
        or Pending.objects.filter(leased_until__gt=now).exclude(holder="").exists()
    )


def _silence() -> timedelta:
    return timedelta(seconds=max(LEAST_SILENCE, 3 * options().sweep_seconds))
