"""Keep a resource in step with each row of a host's own models."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import F, Model, QuerySet
from django.utils.functional import Promise

from phrasemine_app.formats.document import TextFormat
from phrasemine_app.formats.sections import shortened
from phrasemine_app.models import Course, MiningState, Resource
from phrasemine_app.models.bulk import chunks
from phrasemine_app.models.fields import URL_LENGTH
from phrasemine_app.models.resources import MIRRORS, POSITION_STEP
from phrasemine_app.services import courses
from phrasemine_app.services.resources import ingest

logger = logging.getLogger(__name__)

BATCH = 500


@dataclass(frozen=True, kw_only=True)
class Content:
    """What one of the host's rows says, and who may see it."""

    course: str
    """The course's slug. A course that does not exist is created."""
    published: bool
    course_title: str = ""
    title: str = ""
    body: str = ""
    format: TextFormat = "text"
    file: "File[Any] | None" = None
    """Read in place of `body`. It is copied again when its name or its bytes change."""
    url: str = ""
    """Where the host shows it: a path from the root, or an http(s) address."""
    restricted: bool = False
    """Only staff, and the learners whom the access policy grants it, may see it."""
    position: int | None = None
    """Its place in the reading order: 0, 1, 2 and so on. By default, the order of arrival."""
    section: Sequence[str] = ()
    """The names of its place in the course's outline, outermost first."""


class Adapter:
    """Describes the rows of one model."""

    def __init__(self, model: type[Model]) -> None:
        self.model = model

    def queryset(self) -> QuerySet[Any]:
        """The rows to mine. Add `select_related` here for what `describe` follows."""
        return self.model._default_manager.all()

    def describe(self, row: Any) -> Content | None:
        """Describe a row, or return None to leave it out."""
        raise NotImplementedError(f"{type(self).__name__} needs a describe method.")

    def origin(self, pk: object) -> str:
        """The resource's `origin` and key."""
        return f"{self.model._meta.label_lower}:{self.model._meta.pk.to_python(pk)}"


adapters: dict[type[Model], Adapter] = {}


def adapter_for(model: type[Model]) -> Adapter:
    """Return a model's adapter. A proxy or a child model has its parent's."""
    for base in model.__mro__:
        if base in adapters:
            return adapters[base]
    raise LookupError(f"No PhraseMine adapter is registered for {model.__name__}.")


def mirrors(adapter: Adapter, pks: Iterable[object]) -> QuerySet[Resource]:
    return Resource.objects.filter(origin__in=[adapter.origin(pk) for pk in pks])


def sync(adapter: Adapter, pks: Iterable[object]) -> Counter[str]:
    """Mirror these rows, and count the resources "added", "updated", "unchanged" and "removed".

    Rows are read afresh, since a saved instance may be stale or hold expressions.
    """
    outcome: Counter[str] = Counter()
    for some in chunks(pks, BATCH):
        with transaction.atomic():
            described = {
                adapter.origin(row.pk): _without_lost_file(content)
                for row in adapter.queryset().filter(pk__in=some)
                if (content := adapter.describe(row))
            }
            outcome += _store(described, mirrors(adapter, some))
    return outcome


def backfill(adapter: Adapter) -> Counter[str]:
    """Sync every row, and remove the resources of those that went without a signal."""
    rows = adapter.queryset()
    ordered = rows if rows.ordered else rows.order_by("pk")
    pks = {adapter.origin(pk): pk for pk in ordered.values_list("pk", flat=True)}
    prefix = f"{adapter.model._meta.label_lower}:"
    mirrored = Resource.objects.filter(origin__startswith=prefix).values_list("origin", flat=True)
    gone = [origin.removeprefix(prefix) for origin in mirrored if origin not in pks]
    return sync(adapter, [*gone, *pks.values()])


def _without_lost_file(content: Content) -> Content:
    """Drop a file that is missing, which would fail the host's save and so withdraw nothing."""
    try:
        with _opened(content.file) if content.file else nullcontext():
            return content
    except FileNotFoundError:
        logger.warning("The file %s is missing, so its row is mined without it", content.file)
        return replace(content, file=None)


def _file(content: Content) -> tuple[str | None, str] | None:
    """The name of a row's file and a digest of its bytes, which a host may replace in place."""
    if not content.file:
        return None
    digest = sha256()
    with _opened(content.file) as file:
        for chunk in file.chunks():
            digest.update(chunk)
    return content.file.name, digest.hexdigest()


def _opened(file: "File[Any]") -> "AbstractContextManager[File[Any]]":
    """Open a host's file for a while. One that came open stays so, as it may not open twice."""
    return file.open("rb") if file.closed else nullcontext(file)


def _store(described: Mapping[str, Content], stored: QuerySet[Resource]) -> Counter[str]:
    titles = {content.course: content.course_title for content in described.values()}
    by_slug = {slug: courses.ensure_course(slug, title) for slug, title in titles.items()}
    course_ids = [course.pk for course in by_slug.values()]
    MiningState.lock_all([*course_ids, *stored.values_list("course", flat=True)])
    for slug, course in by_slug.items():
        # A copied course holds plain resources under these keys. Only its own rows take them over.
        own = [origin for origin, content in described.items() if content.course == slug]
        course.resources.filter(key__in=own).exclude(MIRRORS).update(origin=F("key"))
    kept, stale = {}, []
    for resource in stored.defer("body"):
        content = described.get(resource.origin)
        if content and by_slug[content.course].pk == resource.course_id:
            kept[resource.origin] = resource
        else:
            stale.append(resource.pk)
    if stale:
        Resource.objects.filter(pk__in=stale).delete()
    new = {origin: content for origin, content in described.items() if origin not in kept}
    _add(new, by_slug)
    updated = sum(_update(resource, described[origin]) for origin, resource in kept.items())
    return Counter(
        added=len(new), updated=updated, unchanged=len(kept) - updated, removed=len(stale)
    )


def _add(new: Mapping[str, Content], by_slug: Mapping[str, Course]) -> None:
    slugs = {content.course for content in new.values()}
    last = {slug: ingest.next_position(by_slug[slug]) for slug in slugs}
    resources = []
    for origin, content in new.items():
        fields = {
            "position": last[content.course],
            **_visibility(content),
            **_content_fields(content),
        }
        last[content.course] += POSITION_STEP
        resources.append(Resource(course=by_slug[content.course], key=origin, **fields))
        resources[-1].origin = origin
        _copy_file(content, resources[-1])
    if resources:
        Resource.objects.bulk_create(resources)


def _update(resource: Resource, content: Content) -> bool:
    fields = {
        n: value for n, value in _visibility(content).items() if getattr(resource, n) != value
    }
    if (words := _content_fields(content))["digest"] != resource.digest:
        _copy_file(content, resource)
        fields |= words | {"file": resource.file.name or ""}
    if fields:
        Resource.objects.filter(pk=resource.pk).update(**fields)
    return bool(fields)


def _visibility(content: Content) -> dict[str, Any]:
    url = str(content.url)[:URL_LENGTH]
    names = [content.section] if isinstance(content.section, str | Promise) else content.section
    fields: dict[str, Any] = {
        "published": bool(content.published),
        "held": not content.published,
        "restricted": bool(content.restricted),
        "host_url": url if url.startswith(("/", "http://", "https://")) else "",
        "section": list(shortened(str(name or "") for name in names)),
    }
    if content.position is not None:
        fields["position"] = min(max(content.position, 0), 2_000_000) * POSITION_STEP
    return fields


def _content_fields(content: Content) -> dict[str, Any]:
    """Return a row's text fields with a digest, since reading changes a blank title."""
    tidied = Resource(title=str(content.title or ""), body=str(content.body or ""))
    tidied.tidy()
    fields = {"title": tidied.title, "body": tidied.body, "format": content.format}
    return fields | {"digest": sha256(ascii([fields, _file(content)]).encode()).hexdigest()}


def _copy_file(content: Content, resource: Resource) -> None:
    """Give a resource its own copy of the host's file, since that is deleted with it."""
    if not content.file:
        resource.file = ""
        return
    with _opened(content.file) as file:
        resource.file.save(PurePosixPath(content.file.name or "").name, file, save=False)
