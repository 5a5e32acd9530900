"""Organise a course again: ask for a preview, then apply or discard it.

A preview holds labels, so it is dropped as soon as any resource is edited or withdrawn.
"""

import msgspec
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from phrasemine_app.models import Course, MiningState, Reorganisation
from phrasemine_app.services.jobs import queue

State = Reorganisation.State


class ProposedTopic(msgspec.Struct, frozen=True):
    """A topic of the new tree. One that has a present topic's number keeps its address."""

    number: int
    parent: int | None
    title: str
    size: int
    concealed: bool
    held: bool
    """It is there only because of a correction."""


class Preview(msgspec.Struct, frozen=True):
    """What organising a course again would give."""

    topics: list[ProposedTopic]
    """In the order taught."""
    successors: dict[int, int | None]
    """By number, where each of the present topics that would retire would lead."""


def current(course: Course) -> Reorganisation | None:
    return _row(course.pk).first()


@transaction.atomic
def request_preview(course: Course) -> None:
    """Have a worker make a preview, unless one is already making or applying one."""
    MiningState.lock(course.pk)
    if not queue.holds(course.pk, queue.Job.REORGANISE):
        _set(course.pk, State.WAITING)
        queue.enqueue(course.pk, queue.Job.PREVIEW)


@transaction.atomic
def apply(course: Course, *, previewed: bool = True) -> None:
    """Have a worker replace the course's topics. Raises `ValidationError` with no preview ready."""
    MiningState.lock(course.pk)
    if queue.holds(course.pk, queue.Job.REORGANISE):
        return
    if previewed and not _row(course.pk).filter(state=State.READY).exists():
        raise ValidationError(_("That preview is out of date. Make a new one first."))
    discard(course)
    _set(course.pk, State.APPLYING)
    queue.enqueue(course.pk, queue.Job.REORGANISE)


@transaction.atomic
def discard(course: Course) -> None:
    """Drop the preview, or the request for one. What is being applied cannot be called off."""
    MiningState.lock(course.pk)
    _row(course.pk).exclude(state=State.APPLYING).delete()
    course.pending.filter(job=queue.Job.PREVIEW).delete()


def outdate(course_id: int) -> None:
    """Drop a preview, even one still being made, since words that it may hold are withdrawn."""
    made = _row(course_id).filter(state__in=[State.PREVIEWING, State.READY])
    made.update(state=State.OUTDATED, preview=None)


def begin_preview(course_id: int) -> None:
    """Note that a worker starts to read the course. The caller holds the course's lock."""
    _row(course_id).update(state=State.PREVIEWING)


def store_preview(course_id: int, preview: Preview) -> None:
    """Keep a preview, unless it was discarded, outdated or asked for again while it was made."""
    _row(course_id).filter(state=State.PREVIEWING).update(
        state=State.READY,
        preview=msgspec.to_builtins(preview, str_keys=True),
        previewed=timezone.now(),
    )


def finish(course_id: int) -> None:
    """Note that the new topics are on the pages, so that all evidence counts from now on."""
    Course.objects.filter(pk=course_id).update(words_only=False)
    _row(course_id).delete()


def fail(course_id: int) -> None:
    _row(course_id).update(state=State.FAILED, preview=None)


def _set(course_id: int, state: str) -> None:
    Reorganisation.objects.update_or_create(
        pk=course_id, defaults={"state": state, "preview": None}
    )


def _row(course_id: int) -> QuerySet[Reorganisation]:
    return Reorganisation.objects.filter(pk=course_id)
