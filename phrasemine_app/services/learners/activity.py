"""Record what learners do, from the app's pages or from elsewhere, and let it expire."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from phrasemine_app.conf import options
from phrasemine_app.formats.activity import addresses
from phrasemine_app.formats.activity.events import ANY_MODULE, Event, Row
from phrasemine_app.models import Activity, Course, Learner, Resource, TeamSet
from phrasemine_app.models.bulk import chunks, insert_rows
from phrasemine_app.models.fields import storable
from phrasemine_app.models.learners import DAY, NAME_LENGTH
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer, prepared_for_viewer
from phrasemine_app.services.learners import names, roster, schedule
from phrasemine_app.services.prepared import prepared

Kind = Activity.Kind
BATCH = 100_000
"""Rows in one transaction, which holds SQLite's one write lock for about a second."""
_MODULE = re.compile(r"(?!section_)[a-z0-9]+_(\d+)(?=/|$)")
"""The start of the key of what a Moodle activity holds."""


class Refusal(NamedTuple):
    where: str
    reason: str


@dataclass
class Receipt:
    """The counts of what became of the rows of some activity."""

    added: int = 0
    repeated: int = 0
    """Known already: the same learner, resource and kind on the same day."""
    ignored: int = 0
    """Of staff, and of learners who opted out. They are not told apart, to keep that private."""
    refused: list[Refusal] = field(default_factory=list)


class Marks(NamedTuple):
    """What a learner has marked a resource as."""

    bookmarked: bool
    done: bool
    opted_out: bool = False
    """They may then clear a mark, but set none."""


def record_rows(course: Course, rows: Iterable[Row], *, simulated: bool = False) -> Receipt:
    """Keep each event that can be used, making learners as need be, and report the rest."""
    receipt = Receipt()
    for batch in chunks(rows, BATCH):
        usable = _usable(course, batch, receipt)
        people = {event.learner for event, _, _ in usable}
        learners = roster.learners_of(course, people, simulated=simulated)
        wanted = []
        for event, resource, moment in usable:
            learner = learners[event.learner.key]
            if learner is not None and _records_at(learner, moment):
                wanted.append((learner.pk, resource, event.kind, Activity.day_of(moment)))
        added = _store(course.pk, wanted)
        receipt.added += added
        receipt.repeated += len(wanted) - added
        receipt.ignored += len(usable) - len(wanted)
    return receipt


def record_view(viewer: Viewer, resource_id: int, locked: Learner | None = None) -> None:
    """Record that the viewer opened a resource that they may see.

    A caller that holds the lock on their row gives it as `locked`.
    """
    if (learner := locked or roster.own_learner(viewer)) and not learner.opted_out:
        day = today()
        if _views(learner.pk, resource_id, day):
            return
        view = learner.pk, resource_id, Kind.VIEW.value, day
        if not locked:
            _store(viewer.course.pk, [view])
            return
        _insert([view])
        if locked.progress in schedule.UNMARKED:
            schedule.recorded(viewer.course.pk, [learner.pk], 1)


@transaction.atomic
def mark(viewer: Viewer, resource: Resource, kind: str, *, on: bool = True) -> None:
    """Set or clear the viewer's bookmark, or their mark of being done. Neither expires.

    One who has opted out can clear what they set before, but set nothing.
    """
    learner = roster.recording_learner(viewer)
    mine = Activity.objects.filter(learner__in=viewer.own_learner())
    marks = mine.filter(resource=resource, kind=kind)
    if not on:
        marks.delete()
    elif learner and not marks.update(received=None):
        learner.activity.create(resource=resource, kind=kind, day=today())
    if learner:
        schedule.recorded(viewer.course.pk, [learner.pk], 1)


def marks(viewer: Viewer, resource: Resource) -> Marks | None:
    """Fetch the viewer's marks on a resource, or None if they can change none."""
    if not viewer.learns:
        return None
    opted_out, bookmarked, done = next(iter(_marks(viewer, resource.pk)), [False] * 3)
    return None if opted_out and not (bookmarked or done) else Marks(bookmarked, done, opted_out)


def bookmarks(viewer: Viewer) -> QuerySet[Resource]:
    """List the viewer's bookmarked resources in reading order."""
    mine = Activity.objects.filter(learner__in=viewer.own_learner(), kind=Kind.BOOKMARK)
    return (
        selectors.resources.listed(viewer)
        .filter(pk__in=mine.values("resource"))
        .order_by("position", "pk")
    )


def expire() -> None:
    """Delete events that have been kept long enough, and unsaved previews of teams."""
    old = Activity.objects.filter(received__lte=today() - options().activity_days)
    for course_id in set(old.values_list("learner__course", flat=True).distinct()):
        with transaction.atomic():
            old.filter(learner__in=Learner.objects.filter(course=course_id)).delete()
            schedule.start_afresh(course_id)
    previews = TeamSet.objects.filter(saved=False, created__lt=timezone.now() - timedelta(days=1))
    if previews.exists():  # a delete of nothing would still wait for SQLite's write lock
        previews.delete()


def today() -> int:
    return datetime.now(UTC).toordinal()


@prepared
def _views(learner: int, resource: int, day: int) -> QuerySet[Activity, Any]:
    views = Activity.objects.filter(learner=learner, resource=resource, kind=Kind.VIEW, day=day)
    return views.values_list("pk")


@prepared_for_viewer
def _marks(viewer: Viewer, resource: int) -> QuerySet[Learner, Any]:
    mine = Activity.objects.filter(learner=OuterRef("pk"), resource=resource)
    flags = (Exists(mine.filter(kind=kind)) for kind in (Kind.BOOKMARK, Kind.COMPLETE))
    return viewer.own_learner().values_list("opted_out", *flags)


def _records_at(learner: Learner, moment: float) -> bool:
    return not learner.opted_out and not (
        learner.silences and any(start <= moment <= end for start, end in learner.silences)
    )


def _usable(course: Course, batch: list[Row], receipt: Receipt) -> list[tuple[Event, int, float]]:
    """List each usable event with its resource's id and its Unix time, and report the others."""
    events = [event for _, event in batch if isinstance(event, Event)]
    resources = _resources(course, {event.resource for event in events})
    titled = names.by_title(course, {e.title for e in events if e.resource not in resources} - {""})
    zone, tomorrow = timezone.get_default_timezone(), timezone.now().timestamp() + DAY
    kinds, fault_of, usable = set(Kind.values), cache(_fault_of_key), []
    for where, event in batch:
        if isinstance(event, str):
            reason = event
        elif not (resource := resources.get(event.resource) or titled.get(event.title)):
            reason = _("No resource has the key, address or alias “%(name)s”.") % {
                "name": storable(event.resource)[:200]
            }
        elif event.kind not in kinds:
            reason = _("The kind must be view, bookmark or complete.")
        elif not (reason := fault_of(event.learner.key)):
            time = event.time if event.time.tzinfo else event.time.replace(tzinfo=zone)
            if 0 <= (moment := time.timestamp()) <= tomorrow:
                usable.append((event, resource, moment))
                continue
            reason = _("The time is in the future, or before 1970.")
        receipt.refused.append(Refusal(where, reason))
    return usable


def _resources(course: Course, wanted: set[str]) -> dict[str, int]:
    """Find resources' ids by their own names, and else by what Moodle or Open edX calls them."""
    found = names.by_name(course, wanted)
    keys = {name: addresses.key_of(name) or name for name in wanted - found.keys()}
    known = names.by_name(course, set(keys.values()) - wanted) | found
    if any(_MODULE.fullmatch(key) and key not in known for key in keys.values()):
        # A lesson, a folder or a book with no description is its first page or file.
        wholes = course.resources.filter(part_of=None).order_by("position", "pk")
        for key, pk in wholes.values_list("key", "pk"):
            if module := _MODULE.match(key):
                known.setdefault(module[0], pk)
                known.setdefault(f"{ANY_MODULE}_{module[1]}", pk)
    return found | {name: known[key] for name, key in keys.items() if key in known}


def _fault_of_key(key: str) -> str:
    if not key:
        return _("It names no learner.")
    if len(key) > NAME_LENGTH or key != storable(key):
        return _("A learner's key must be plain text, of %(most)d characters at most.") % {
            "most": NAME_LENGTH
        }
    return ""


@transaction.atomic
def _store(course_id: int, events: list[tuple[int, int, str, int]]) -> int:
    """Store events, each a learner, a resource, a kind and a day. Returns how many were new."""
    by_learner = defaultdict(set)
    for event in events:
        by_learner[event[0]].add(event)
    new = []
    for some in chunks(sorted(by_learner)):
        # The lock keeps out a second copy of these events, and an erasure halfway through.
        locked = Learner.objects.select_for_update().filter(pk__in=some, opted_out=False)
        ids = list(locked.order_by("pk").values_list("pk", flat=True))
        wanted = {event for pk in ids for event in by_learner[pk]}
        days = [event[3] for event in wanted] or [0]
        known = Activity.objects.filter(learner__in=ids, day__range=(min(days), max(days)))
        new += sorted(wanted.difference(known.values_list("learner", "resource", "kind", "day")))
    _insert(new)
    schedule.recorded(course_id, {event[0] for event in new}, len(new))
    return len(new)


def _insert(new: list[tuple[int, int, str, int]]) -> None:
    """Store events that are known to be new, of learners who are locked."""
    insert_rows(Activity, ["learner", "resource", "kind", "day"], new, received=today())
