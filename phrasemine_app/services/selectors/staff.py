"""What the dashboard shows: the state of a course's mining, and what needs attention."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal, NamedTuple

from django.contrib.auth import get_user_model
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from phrasemine_app.models import (
    Correction,
    Membership,
    MiningState,
    Pending,
    Placement,
    Resource,
    ResourceText,
    SentenceModel,
    Topic,
)
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.jobs import progress, queue
from phrasemine_app.services.selectors.resources import current
from phrasemine_app.services.texts.language import language_of

STALLED_AFTER = timedelta(minutes=5)


def duplicate_of(viewer: Viewer, placement: Placement | None) -> Resource | None:
    if not (viewer.is_staff and placement and placement.duplicate_of_id):
        return None
    return viewer.resources().filter(pk=placement.duplicate_of_id).first()


def likely_topic(viewer: Viewer, resource: Resource) -> Topic | None:
    """The topic that a draft would join."""
    if resource.published:
        return None
    return viewer.topics().filter(pk__in=current(resource).values("likely_topic")).first()


def originals(viewer: Viewer, copies: Sequence[Resource]) -> list[tuple[Resource, Resource]]:
    """Each of these duplicates with the resource that it repeats."""
    repeats = [(copy, copy.placement.duplicate_of_id) for copy in copies]
    found = viewer.resources().in_bulk({pk for _, pk in repeats})
    return [(copy, found[pk]) for copy, pk in repeats if pk in found]


def changed_topics(viewer: Viewer) -> QuerySet[Topic]:
    """List the topics by their last change, the latest first, with those that retired."""
    topics = Topic.objects.filter(course=viewer.course, changed__isnull=False)
    return topics.select_related("successor").order_by("-changed")


def corrections(viewer: Viewer) -> QuerySet[Correction]:
    """List the corrections, the latest first, with all that it takes to describe them."""
    found = viewer.corrections().select_related("topic", "resource", "author")
    return found.defer("resource__body").order_by("-pk")


def people(viewer: Viewer) -> QuerySet[Membership]:
    """List the course's memberships, instructors first."""
    name = f"user__{get_user_model().USERNAME_FIELD}"
    return viewer.course.memberships.select_related("user").order_by("role", name)


def use_of_meaning(viewer: Viewer) -> Literal["used", "no_model", "language", "words_only"]:
    """Say that the course's topics draw on the sentence model, or else why they do not."""
    known = SentenceModel.objects.values_list("languages", flat=True).first()
    if known is None:
        return "no_model"
    state = MiningState.objects.filter(course=viewer.course).first() or MiningState()
    if language_of(viewer.course, state) not in known:
        return "language"
    return "words_only" if viewer.course.words_only else "used"


class EmbeddingProgress(NamedTuple):
    """How many of the resources that have been read need no more work to be found by meaning."""

    done: int
    total: int

    @property
    def left(self) -> int:
        return self.total - self.done


def embedding_progress(viewer: Viewer) -> EmbeddingProgress | None:
    """Say how far workers are with a course's passages, or None if none waits for the model."""
    texts = ResourceText.objects.filter(resource__course=viewer.course)
    texts = texts.exclude(resource__state=Resource.State.FAILED)
    if not (
        SentenceModel.objects.exists() and texts.filter(passages_embedded__in=[False]).exists()
    ):
        return None
    counts = texts.aggregate(done=Count("pk", filter=Q(passages_embedded=True)), total=Count("pk"))
    return EmbeddingProgress(**counts)


def is_working(viewer: Viewer, resource_id: int | None = None) -> bool:
    """Whether the course's topics, or one resource's place among them, wait for any work."""
    urgent = Pending.objects.filter(job__in=queue.URGENT)
    if resource_id is None:
        return urgent.filter(course=viewer.course).exists()
    owed = urgent.filter(resource_id=resource_id).values_list("course", flat=True)
    return viewer.course.pk in owed


def work_progress(viewer: Viewer) -> progress.Progress | None:
    """Say how far the course's work has come, or None if it has none."""
    return progress.of_course(viewer.course.pk)


def is_stalled(viewer: Viewer) -> bool:
    """Whether work has waited long with no worker at it."""
    now = timezone.now()
    owed = Pending.objects.filter(course=viewer.course, job__in=queue.URGENT)
    return (
        owed.filter(created__lt=now - STALLED_AFTER).exists()
        and not owed.filter(leased_until__gt=now).exists()
        and not MiningState.objects.filter(course=viewer.course, leased_until__gt=now).exists()
    )
