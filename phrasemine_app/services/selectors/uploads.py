"""What the upload and review pages show: how far each thing has come, and where it landed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from phrasemine_app.models import Pending, Resource, Revision, Topic, Upload
from phrasemine_app.models.resources import MIRRORS
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.resources import ingest
from phrasemine_app.services.selectors.topics import topics_by_id

Stage = Literal["queued", "unpacking", "reading", "mining", "mined", "recorded", "failed"]
TOPICS_NAMED = 3
_STATE = Resource.State


@dataclass
class Progress:
    """How far one resource has come. A long upload counts with its parts."""

    resource: Resource
    stage: Stage
    topics: list[Topic]
    """Where it landed or, for a draft, where it would. The commonest first."""
    more_topics: int
    parts: int


@dataclass
class UploadProgress:
    upload: Upload
    stage: Stage
    document: Progress | None = None
    counts: dict[str, int] = field(default_factory=dict)
    """Of a package's resources: `all`, `read`, `failed`, `drafts`, `hidden` and `missing`."""


def uploads(viewer: Viewer) -> QuerySet[Upload]:
    """List the course's uploads, the latest first."""
    found = viewer.uploads().select_related("resource").defer("resource__body")
    return found.order_by("-pk")


def sources(viewer: Viewer) -> list[str]:
    names = viewer.resources().exclude(source="").values_list("source", flat=True)
    return list(names.distinct().order_by("source"))


def review_lists(viewer: Viewer, source: str = "") -> dict[str, QuerySet[Resource]]:
    """The review page's lists, which hold every resource but a host's, or those of one `source`.

    One with a waiting revision is on "changed" as well as on one of the others.
    """
    wholes = viewer.resources().filter(part_of=None).exclude(MIRRORS).order_by("position", "pk")
    wholes = wholes.filter(source=source) if source else wholes
    sound = wholes.filter(gone=False).exclude(state=_STATE.FAILED)
    waiting = Revision.objects.filter(resource=OuterRef("pk"), waiting=True)
    return {
        "drafts": ingest.publishable(wholes),
        "changed": wholes.filter(Exists(waiting)).annotate(
            waiting_revision=waiting.values("pk")[:1]
        ),
        "hidden": sound.filter(published=False, held=True),
        "unpublished": sound.filter(published=False, held=False, approved=False),
        "failed": wholes.filter(gone=False, state=_STATE.FAILED),
        "gone": wholes.filter(gone=True),
        "published": sound.filter(published=True),
    }


def progress_of(viewer: Viewer, resources: Sequence[Resource]) -> list[Progress]:
    ids = [resource.pk for resource in resources]
    tasks = Pending.objects.filter(resource_id__in=ids, job=queue.Job.READ)
    unread, now = dict(tasks.values_list("resource_id", "leased_until")), timezone.now()
    mined = Resource.objects.filter(Q(pk__in=ids) | Q(part_of__in=ids)).order_by("position")
    homes: dict[int, Counter[int]] = defaultdict(Counter)
    parts: Counter[int] = Counter()
    waiting = set()
    for pk, whole, state, published, home, likely in mined.values_list(
        "pk", "part_of", "state", "published", "placement__topic", "text__likely_topic"
    ):
        parts[whole] += 1
        if state == _STATE.PENDING:
            waiting.add(whole or pk)
        if topic := home if published else likely or home:
            homes[whole or pk][topic] += 1
    topics = topics_by_id(viewer, (topic for counts in homes.values() for topic in counts))

    def stage(resource: Resource) -> Stage:
        if resource.pk in unread:
            return "reading" if (unread[resource.pk] or now) > now else "queued"
        if resource.state == _STATE.FAILED:
            return "failed"
        return "mining" if resource.pk in waiting else "mined"

    rows = []
    for resource in resources:
        named = [topics[pk] for pk, _ in homes[resource.pk].most_common() if pk in topics]
        more = len(named[TOPICS_NAMED:])
        rows.append(
            Progress(resource, stage(resource), named[:TOPICS_NAMED], more, parts[resource.pk])
        )
    return rows


def progress_of_uploads(viewer: Viewer, some: Sequence[Upload]) -> list[UploadProgress]:
    documents = progress_of(viewer, [upload.resource for upload in some if upload.resource])
    by_id = {document.resource.pk: document for document in documents}
    imported = [u for u in some if u.state == Upload.State.IMPORTED and not u.resource]
    counts = _counts(viewer, [upload.source for upload in imported if not upload.is_log])
    rows = []
    for upload in some:
        if document := by_id.get(upload.resource_id or 0):
            rows.append(UploadProgress(upload, document.stage, document))
        elif upload in imported and upload.is_log:
            rows.append(UploadProgress(upload, "recorded"))
        elif upload in imported:
            own = counts.get(upload.source, {})
            stage: Stage = "mining" if own.get("waiting") else "mined"
            rows.append(
                UploadProgress(upload, "reading" if own.get("unread") else stage, None, own)
            )
        else:
            rows.append(UploadProgress(upload, upload.state))  # type: ignore[arg-type]
    return rows


def _counts(viewer: Viewer, names: list[str]) -> dict[str, dict[str, int]]:
    here, failed, waiting = Q(gone=False), Q(state=_STATE.FAILED), Q(state=_STATE.PENDING)
    draft = here & ~failed & Q(published=False)
    conditions = {
        "all": here,
        "waiting": waiting,
        "unread": waiting & ~Q(text__version=F("version")),
        "failed": here & failed,
        "drafts": draft & Q(held=False) & ~Q(approved=False),
        "hidden": draft & Q(held=True),
        "missing": Q(gone=True),
    }
    rows = viewer.resources().filter(source__in=names).values("source").order_by()
    counted: QuerySet[Any, Any] = rows.annotate(
        **{name: Count("pk", filter=q) for name, q in conditions.items()}
    )
    return {row["source"]: {**row, "read": row["all"] - row["unread"]} for row in counted}
