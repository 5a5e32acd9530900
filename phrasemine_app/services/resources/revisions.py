"""Keep what a change replaces, and let staff accept, restore or delete a resource's revisions."""

from collections.abc import Collection, Mapping

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from phrasemine_app.formats.document import ReadError
from phrasemine_app.models import Illustration, MiningState, Resource, Revision
from phrasemine_app.models.bulk import (
    chunks,
    delete_rows,
    filter_in,
    insert_rows,
    set_rows,
    update_rows,
)
from phrasemine_app.models.watching import CONTENT, Content
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.resources import files
from phrasemine_app.services.texts import documents

FIELDS = ("title", "body", "format", "file", "url")
"""What a revision holds of a resource."""


def record_edits(edits: Mapping[int, tuple[Content, Content]]) -> None:
    """Keep the old content of resources that were just changed, given with the new by their ids.

    A host's row has no revisions here, since the host decides what is kept of it.
    """
    replaced = {pk: old for pk, (old, new) in edits.items() if _material(old) != _material(new)}
    own = set(filter_in(Resource.objects.values_list("pk", flat=True), pk__in=replaced, origin=""))
    kept = [
        (pk, *(getattr(old, name) for name in FIELDS))
        for pk, old in replaced.items()
        if pk in own and (old.file or old.body.strip() or old.url)
    ]
    insert_rows(Revision, ["resource", *FIELDS], kept)
    files.discard(old.file for pk, old in replaced.items() if pk not in own)
    rewritten = [
        pk for pk, (old, new) in edits.items() if (old.body, old.file) != (new.body, new.file)
    ]
    # What staff opened to learners was the old material, and no one has looked at the new.
    closed = {"withheld": None, "notes_shared": False, "file_shared": False}
    set_rows(Resource, {"edited": True, **closed}, pk__in=rewritten)


@transaction.atomic
def accept(revisions: QuerySet[Revision]) -> int:
    """Put waiting revisions in place, and return how many. A typed title or link stays."""
    MiningState.lock_all(revisions.values_list("resource__course", flat=True))
    waiting = list(revisions.filter(waiting=True).values_list("pk", flat=True))
    for some in chunks(waiting, 500):
        _accept(some)
    return len(waiting)


def accept_for(resources: QuerySet[Resource]) -> int:
    """Accept the waiting revisions of these resources, and return how many there were."""
    return accept(Revision.objects.filter(resource__in=resources.values("pk")))


def turn_down_for(resources: QuerySet[Resource]) -> int:
    """Delete the waiting revisions of these resources, and return how many there were."""
    waiting = Revision.objects.filter(resource__in=resources.values("pk"), waiting=True)
    return delete(Revision.objects.filter(pk__in=list(waiting.values_list("pk", flat=True))))


def restore(revision: Revision) -> None:
    """Make a revision the resource's content. What that replaces becomes a revision in turn.

    Raises `ValidationError` for one that cannot be read.
    """
    try:
        documents.read_version(revision)
    except ReadError as error:
        raise ValidationError(str(error)) from None
    with transaction.atomic():
        MiningState.lock(revision.resource.course_id)
        row = Revision.objects.filter(pk=revision.pk)
        if not accept(row):
            for values in row.values(*FIELDS):
                Resource.objects.filter(pk=revision.resource_id).update(**values)
            row.delete()


@transaction.atomic
def delete(revisions: QuerySet[Revision]) -> int:
    """Delete revisions for good, with every stored file that holds them. Returns how many."""
    files.discard(revisions.values_list("file", flat=True))
    files.discard_packages(revisions.values_list("resource", flat=True))
    # To turn down its source's version is to keep a resource as staff would have it.
    refused = list(revisions.filter(waiting=True).values_list("resource", flat=True))
    set_rows(Resource, {"edited": True}, pk__in=refused)
    _delete_pictures(filter_in(Illustration.objects.all(), waiting=True, resource__in=refused))
    return revisions.delete()[0]


def _accept(revision_ids: Collection[int]) -> None:
    rows = Revision.objects.filter(pk__in=revision_ids).values_list("resource", *FIELDS)
    ids = [row[0] for row in rows]
    names = ["pk", "title", "source_title", "url", "source_url"]
    resources = Resource.objects.filter(pk__in=ids)
    present = {pk: rest for pk, *rest in resources.values_list(*names)}
    updates = []
    for pk, title, body, text_format, file, url in rows:
        old_title, source_title, old_url, source_url = present[pk]
        new_title = title if old_title in ("", source_title) else old_title
        new_url = url if old_url == source_url else old_url
        updates.append((new_title, body, text_format, file, new_url, title, url, pk))
    with Resource.objects.all().watching(ids, CONTENT):
        update_rows(Resource, [*FIELDS, "source_title", "source_url"], updates)
    set_rows(Resource, {"edited": False}, pk__in=ids)
    delete_rows(Revision, pk__in=revision_ids)
    _accept_pictures(ids)


def _accept_pictures(resource_ids: Collection[int]) -> None:
    """Show the waiting pictures. Others stay, since an earlier revision may be restored."""
    pictures = filter_in(Illustration.objects.all(), resource__in=resource_ids)
    new = {(each.resource_id, each.reference): each.pk for each in pictures if each.waiting}
    _delete_pictures(
        [
            each
            for each in pictures
            if new.get((each.resource_id, each.reference), each.pk) != each.pk
        ]
    )
    set_rows(Illustration, {"waiting": False}, pk__in=new.values())
    # Reading one again measures its new pictures, and makes its thumbnail.
    ready = Resource.objects.filter(state=Resource.State.READY).values_list("course", "pk")
    for course_id, pk in filter_in(ready, pk__in=[pk for pk, _ in new]):
        queue.enqueue(course_id, queue.Job.READ, [pk])


def _delete_pictures(pictures: Collection[Illustration]) -> None:
    files.discard(each.file.name or "" for each in pictures)
    delete_rows(Illustration, pk__in=[each.pk for each in pictures])


def _material(content: Content) -> tuple[str, ...]:
    return content.body, content.format, content.file, content.url
