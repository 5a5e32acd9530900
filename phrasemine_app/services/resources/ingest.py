"""Add, change and remove resources. The model queues the mining that each change calls for."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from io import BytesIO
from itertools import takewhile
from operator import eq
from pathlib import PurePosixPath
from typing import Any, cast

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from phrasemine_app.conf import options
from phrasemine_app.formats.attachments import is_table
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.isolation.parent import on_disk, open_isolated, read_isolated
from phrasemine_app.formats.packages import Item, is_package
from phrasemine_app.formats.reading import check_file, is_draft
from phrasemine_app.formats.titles import is_name_of
from phrasemine_app.models import Course, MiningState, Resource
from phrasemine_app.models.bulk import chunks
from phrasemine_app.models.fields import fitted
from phrasemine_app.models.resources import MIRRORS, POSITION_STEP
from phrasemine_app.models.watching import ResourceQuerySet
from phrasemine_app.services.resources import files, publishing, saves, tombstones

Resources = Resource | Iterable[Resource] | QuerySet[Resource]

MIRRORED = gettext_lazy("This resource comes from elsewhere on the site. Change it there.")
_SHARING = ("notes_shared", "file_shared")
DOUBLE_CLICK = timedelta(minutes=1)
"""A form that is sent again within this time, with the same content, adds nothing."""


@transaction.atomic
def add_resource(course: Course, **fields: Any) -> Resource:
    """Add a typed text, a link or a `file` at the end of the reading order, as a draft by default.

    Raises `ValidationError` for a key that is taken, a malformed address, or no content.
    """
    MiningState.lock(course.pk)
    resource = Resource(course=course, position=next_position(course), digest=_digest(fields))
    if tombstone := tombstones.find(course, fields.get("key", ""), resource.digest):
        fields = tombstones.revive([tombstone])[tombstone.pk] | fields
    return _save(resource, fields)


@transaction.atomic
def add_from_form(course: Course, **fields: Any) -> Resource:
    """Add a resource as `add_resource` does, unless the same form has only just added it."""
    MiningState.lock(course.pk)
    recent = course.resources.filter(created__gt=timezone.now() - DOUBLE_CLICK)
    same = recent.filter(digest=_digest(fields), source="", edited=False)
    twin = same.filter(
        **{name: fields[name] for name in ("key", "title") if fields.get(name)}
    ).first()
    return twin or add_resource(course, **fields)


def edit_resource(resource: Resource, **fields: Any) -> Resource:
    """Change these fields, and no others, of the resource as it now stands.

    Raises `ValidationError` also for a `file` that cannot be read in place of a sound one.
    """
    check_replacement(resource, fields.get("file"))  # slow, so before the course is locked
    with transaction.atomic():
        MiningState.lock(resource.course_id)
        resource.refresh_from_db()
        return _save(resource, fields)


def upsert(course: Course, key: str, **fields: Any) -> tuple[Resource, bool]:
    """Change the resource with this key, or add it. Also returns whether it was added."""
    if not (key := key.strip()):
        raise ValidationError(_("A key cannot be blank."))
    found = course.resources.filter(key=key)
    if fields.get("file") and (resource := found.first()):
        check_replacement(resource, fields["file"])
    with transaction.atomic():
        MiningState.lock(course.pk)
        if resource := found.first():
            return _save(resource, fields), False
        return add_resource(course, key=key, **fields), True


def _save(resource: Resource, fields: dict[str, Any]) -> Resource:
    check_editable(resource)
    is_new = resource.pk is None
    file = fields.get("file")
    if file and files.holds(resource.file.name or "", file.name, _bytes(file)):
        fields = {name: value for name, value in fields.items() if name != "file"}
    section = resource.section
    follows = bool(fields.get("file")) and _is_named_for_its_file(resource, fields)
    for name, value in fields.items():
        setattr(resource, name, value)
    if follows:
        resource.title = ""  # a worker gives it the new file's
        _selected(resource).update(source_title="")
    if fields.get("file") and not resource.source:
        resource.source_path = fitted(PurePosixPath(fields["file"].name).name)
    if is_new or fields.keys() & {"body", "file", "url"}:
        check_content(resource.body, resource.file, resource.url)
    if file := fields.get("file"):
        unready = _is_draft(file)
        resource.held = unready or (resource.held and bool(resource.source))
        resource.published &= not unready or "published" in fields
    resource.tidy()
    if resource.section != section and "position" not in fields:
        resource.position = _position_in_section(resource)
    resource.full_clean()
    resource.save()
    # New material closes both, so what is asked for along with it comes afterwards.
    if shared := {name: fields[name] for name in _SHARING if fields.get(name)}:
        _selected(resource).update(**shared)
    if resource.approved and "published" in fields and not fields["published"]:
        unpublish(resource)
    return resource


def _is_named_for_its_file(resource: Resource, fields: Mapping[str, Any]) -> bool:
    """Whether a resource's title is only its file's name, and is not being changed."""
    if not resource.file or fields.get("title", resource.title) != resource.title:
        return False
    return any(
        is_name_of(resource.title, name) for name in (resource.filename, resource.source_path)
    )


def _digest(fields: Mapping[str, Any]) -> str:
    """The digest that an import of the same file or text would give."""
    if file := fields.get("file"):
        return Item("", filename=PurePosixPath(file.name).name, data=_bytes(file)).digest()
    given = {name: fields[name] for name in ("title", "body", "format", "url") if name in fields}
    return Item("", **given).digest()


def _is_draft(file: "File[Any]") -> bool:
    """Whether a file says of itself that it is not to be published."""
    return is_draft(file.name or "", _bytes(file), options().limits)


def _bytes(file: "File[Any]") -> bytes:
    file.seek(0)
    data: bytes = file.read(options().limits.file_size + 1)
    file.seek(0)
    return data


def check_content(body: str, file: object, url: str) -> None:
    if not (file or body.strip() or url):
        raise ValidationError(_("A resource needs a text, a file or a link."))


def check_new_file(file: "File[Any]") -> None:
    """Raise `ValidationError` for a file that is not one resource, or is too large."""
    name = file.name or ""
    try:
        if is_package(name) and not (is_table(name) and _is_one_resource(file)):
            raise ValidationError(_("This holds many resources. Use the upload page."))
        check_file(name, file.size, options().limits)
    except ReadError as error:
        raise ValidationError(str(error)) from None


def _is_one_resource(table: "File[Any]") -> bool:
    with (
        on_disk(BytesIO(_bytes(table))) as path,
        open_isolated(path, table.name or "", options().limits) as package,
    ):
        return next(iter(package.items)).listing is None


def check_replacement(resource: Resource, file: "File[Any] | None") -> None:
    """Raise `ValidationError` for a file that cannot be read, unless the resource's own cannot."""
    if file and file is not resource.file and resource.state != Resource.State.FAILED:
        try:
            read_isolated(file.name or "", _bytes(file), options().limits)
        except ReadError as error:
            raise ValidationError({"file": str(error)}) from None


def check_editable(resource: Resource) -> None:
    if resource.part_of_id:
        raise ValidationError(_("A part is changed only with the upload that it comes from."))
    if resource.origin:
        raise ValidationError(MIRRORED)


def publish(resources: Resources) -> int:
    """Publish all but those that have failed, and return how many."""
    return _ours(resources).exclude(state=Resource.State.FAILED).update(published=True)


def publishable(resources: QuerySet[Resource]) -> QuerySet[Resource]:
    """The drafts that may be published in bulk: not unpublished by staff, held, gone or failed."""
    return publishing.unobstructed(resources.filter(part_of=None)).exclude(approved=False)


@transaction.atomic
def keep(resources: Resources) -> int:
    """Keep resources that have gone from their source, and publish again any that this withdrew."""
    gone = _selected(resources).filter(gone=True)
    MiningState.lock_all(gone.values_list("course", flat=True))
    ids = list(gone.values_list("pk", flat=True))
    for some in chunks(ids):
        publishing.detach_gone(Resource.objects.filter(pk__in=some))
    publishing.release(ids)
    return len(ids)


def unpublish(resources: Resources) -> int:
    """Keep resources from learners until staff publish them by name. No import overrules this."""
    return _ours(resources).unpublish()


def share(resource: Resource, *, notes: bool | None = None, file: bool | None = None) -> None:
    """Open a resource's speaker's notes or its original file to learners, or close them again."""
    choices = {"notes_shared": notes, "file_shared": file}
    _selected(resource).update(**{name: on for name, on in choices.items() if on is not None})


def delete(resources: Resources) -> int:
    """Delete resources with their parts, revisions and files. Returns how many, parts aside."""
    doomed = _ours(resources)
    count = doomed.filter(part_of=None).count()
    doomed.delete()
    return count


@transaction.atomic
def retry(resources: Resources) -> int:
    """Read again those that failed, and those with scans that Tesseract may now be there for."""
    failed = _selected(resources).filter(state=Resource.State.FAILED)
    rows = list(failed.values_list("course", "pk"))
    ready = _selected(resources).filter(state=Resource.State.READY, part_of=None)
    for course_id, pk, notices in ready.values_list("course", "pk", "rendition__notices"):
        if any(notice["kind"] == "scan" for notice in notices or ()):
            rows.append((course_id, pk))
    for course_id in sorted({owner for owner, pk in rows}):
        MiningState.lock(course_id)
        saves.read_again(course_id, [pk for owner, pk in rows if owner == course_id])
    return len(rows)


def next_position(course: Course) -> int:
    last: int | None = course.resources.aggregate(last=Max("position"))["last"]
    return 0 if last is None else last + POSITION_STEP


def _position_in_section(resource: Resource) -> int:
    """The position at the end of a resource's section, or of the nearest one round that."""
    others = resource.course.resources.exclude(pk=resource.pk).exclude(part_of=resource.pk or 0)
    rows = others.order_by("-position").values_list("position", "section")
    best, found, following = 0, resource.position, None
    for position, section in rows.iterator():
        shared = sum(takewhile(bool, map(eq, section, resource.section)))
        if shared > best:
            # Most of the gap is left for the next one that is put here.
            step = POSITION_STEP if following is None else (following - position) // 16
            best, found = shared, position + step
        if best == len(resource.section):
            break
        following = position
    return found


def _ours(resources: Resources) -> "ResourceQuerySet[Resource]":
    """Select resources, less those that mirror a host's rows, whose visibility the host decides."""
    return _selected(resources).exclude(MIRRORS)


def _selected(resources: Resources) -> "ResourceQuerySet[Resource]":
    if isinstance(resources, QuerySet):
        return cast("ResourceQuerySet[Resource]", resources)
    chosen = [resources] if isinstance(resources, Resource) else resources
    return Resource.objects.filter(pk__in=[resource.pk for resource in chosen])
