"""Hold a resource back from learners while it has failed or its source closes it, then release it.

Staff's own decision is remembered meanwhile in `Resource.approved`. Callers lock the course.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from phrasemine_app.models import MiningState, Resource
from phrasemine_app.models.bulk import chunks, filter_in, set_rows, update_rows
from phrasemine_app.services.jobs import events
from phrasemine_app.services.topics import withdrawal


def hold_back(ids: Iterable[int], **reason: Any) -> None:
    """Unpublish resources for a reason that may pass, which is given as values of their fields."""
    for some in chunks(ids):
        rows = Resource.objects.filter(pk__in=some)
        were_published = list(rows.filter(published=True).values_list("pk", flat=True))
        rows.update(published=False, **reason)
        set_rows(Resource, {"approved": True}, pk__in=were_published)


def release(ids: Collection[int]) -> None:
    """Publish those of these resources that staff approved and nothing holds back any longer."""
    approved_ids = Resource.objects.filter(approved=True).values_list("pk", flat=True)
    for some in chunks(filter_in(approved_ids, pk__in=ids)):
        approved = Resource.objects.filter(pk__in=some)
        unobstructed(approved.filter(part_of=None)).update(published=True)
        unobstructed(approved.filter(part_of__published=True)).update(published=True)


def unobstructed(resources: QuerySet[Resource]) -> QuerySet[Resource]:
    """Keep the drafts that have not failed and that their source still offers."""
    drafts = resources.filter(published=False, held=False, gone=False)
    return drafts.exclude(state=Resource.State.FAILED)


def align_parts(upload_ids: Iterable[int], *, published: bool, restricted: bool) -> None:
    """Give parts their uploads' visibility, but publish none that staff unpublished by itself."""
    for some in chunks(withdrawal.parts_of(upload_ids)):
        parts = Resource.objects.filter(pk__in=some)
        following = list(parts.exclude(approved=False).values_list("pk", flat=True))
        parts.filter(pk__in=following).update(published=published, restricted=restricted)
        parts.exclude(pk__in=following).update(restricted=restricted)
        set_rows(Resource, {"approved": None}, approved=False, pk__in=following)


def mark_failed(errors: Mapping[int, str]) -> None:
    """Record why each resource failed, and unpublish it, since its file may hold anything."""
    rows = [(Resource.State.FAILED, error, pk) for pk, error in errors.items()]
    update_rows(Resource, ["state", "error"], rows)
    hold_back(errors)
    events.failed(errors.keys())


def record_decisions(published: Collection[int], unpublished: Collection[int]) -> set[int]:
    """Note that these resources were just published or unpublished, by whatever route.

    Returns the ids of those that have failed, whose publishing it has undone.
    """
    set_rows(Resource, {"approved": False}, pk__in=unpublished)
    set_rows(Resource, {"approved": None}, pk__in=published)
    failed: set[int] = set()
    for some in chunks(published):
        rows = Resource.objects.filter(pk__in=some)
        detach_gone(rows)
        failed.update(rows.filter(state=Resource.State.FAILED).values_list("pk", flat=True))
    set_rows(Resource, {"published": False, "approved": True}, pk__in=failed)
    return failed


def detach_gone(resources: QuerySet[Resource]) -> int:
    """Detach from their source the resources that it no longer has, so no import misses them."""
    return resources.filter(gone=True).update(
        gone=False, source="", source_listing="", source_course=""
    )


def follow_dates() -> None:
    """Open and close the resources, in every course, whose source's date for that has passed."""
    now = timezone.now()
    due = Resource.objects.filter(Q(opens__lte=now) | Q(closes__lte=now))
    for course_id in sorted(set(due.values_list("course", flat=True))):
        with transaction.atomic():
            MiningState.lock(course_id)
            rows = Resource.objects.filter(course=course_id)
            closing = list(rows.filter(closes__lte=now).values_list("pk", flat=True))
            hold_back(closing, held=True, opens=None, closes=None)
            opening = list(rows.filter(opens__lte=now).values_list("pk", flat=True))
            set_rows(Resource, {"held": False, "opens": None}, pk__in=opening)
            release(opening)
