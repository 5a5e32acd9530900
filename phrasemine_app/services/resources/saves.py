"""Do what a write to a resource calls for, in the write's own transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import F

from phrasemine_app.models import (
    Course,
    DeletedEntry,
    HeldPicture,
    Illustration,
    Resource,
    ResourceText,
    Revision,
)
from phrasemine_app.models.bulk import chunks, filter_in, insert_rows, set_rows
from phrasemine_app.models.watching import Change
from phrasemine_app.services.jobs import purging, queue
from phrasemine_app.services.resources import files, moves, publishing, revisions, tombstones
from phrasemine_app.services.topics import reorganising, tree, withdrawal


def resources_changed(changes: Iterable[Change]) -> None:
    by_course = defaultdict(list)
    for change in changes:
        by_course[change.new.course_id].append(change)
    for course_id, course_changes in by_course.items():
        _follow_content(course_id, course_changes)
        _follow_visibility(course_id, _follow_publishing(course_changes))
        moves.follow_moves(course_id, course_changes)


def resources_deleting(ids: Collection[int]) -> None:
    """Leave tombstones, and discard every stored file that holds these resources' words."""
    tombstones.record(ids)
    files.discard(filter_in(Resource.objects.values_list("file", flat=True), pk__in=ids))
    for model in (Revision, Illustration, HeldPicture):
        files.discard(filter_in(model.objects.values_list("file", flat=True), resource__in=ids))
    files.discard_packages(ids)
    rows = filter_in(Resource.objects.values_list("course", "pk"), pk__in=ids)
    insert_rows(DeletedEntry, ["course", "resource_id"], rows)
    for course_id in {course_id for course_id, _ in rows}:
        purging.schedule(course_id)


def read_again(
    course_id: int, resource_ids: Collection[int], same_file: Collection[int] = ()
) -> None:
    """Queue edited resources, and take what they no longer say off the pages.

    `same_file` has those that are known to have no new file, whose stored text is still good.
    """
    if not resource_ids:
        return
    for some in chunks(resource_ids):
        Resource.objects.filter(pk__in=some).update(
            state=Resource.State.PENDING, error="", version=F("version") + 1, has_thumbnail=False
        )
    set_rows(ResourceText, {"same_file_edits": F("same_file_edits") + 1}, pk__in=same_file)
    queue.enqueue(course_id, queue.Job.READ, resource_ids)
    withdrawal.follow_edits(resource_ids, same_file)
    reorganising.outdate(course_id)
    purging.schedule(course_id)


def course_deleting(course: Course) -> None:
    for rows in (
        course.resources,
        course.uploads,
        Revision.objects.filter(resource__course=course),
        Illustration.objects.filter(resource__course=course),
        HeldPicture.objects.filter(resource__course=course),
    ):
        files.discard(rows.values_list("file", flat=True))


def _follow_content(course_id: int, changes: list[Change]) -> None:
    queue.enqueue(course_id, queue.Job.READ, [pk for pk, old, _ in changes if old is None])
    edits = {
        pk: (old.content, new.content)
        for pk, old, new in changes
        if old and old.content and new.content and old.content != new.content
    }
    same_file = [
        pk
        for pk, (old, new) in edits.items()
        if (old.file, old.notes_shared) == (new.file, new.notes_shared)
        and not (old.notes_shared and old.body != new.body)
    ]
    # First, since it stops sharing the notes of what was rewritten, and they must leave the pages.
    revisions.record_edits(edits)
    read_again(course_id, edits, same_file)


def _follow_publishing(changes: list[Change]) -> list[Change]:
    """Record who was published or unpublished, and return the changes that stand."""
    toggled = {
        pk: new.published for pk, old, new in changes if old and old.published != new.published
    }
    refused = publishing.record_decisions(
        published=[pk for pk, published in toggled.items() if published],
        unpublished=[pk for pk, published in toggled.items() if not published],
    )
    return [
        Change(pk, old, new._replace(published=False) if pk in refused else new)
        for pk, old, new in changes
    ]


def _follow_visibility(course_id: int, changes: list[Change]) -> None:
    withdrawn, shown = [], []
    by_visibility = defaultdict(list)
    for pk, old, new in changes:
        if old is None or (old.published, old.restricted) == (new.published, new.restricted):
            continue
        by_visibility[new.published, new.restricted].append(pk)
        if old.published and (new.restricted or not new.published):
            withdrawn.append(pk)
        elif new.published:
            shown.append(pk)
    if not by_visibility:
        return
    # The parts of an unread upload are still the old ones. They follow it once it has been read.
    unread = withdrawal.drop_superseded(shown)
    for (published, restricted), ids in by_visibility.items():
        read = [pk for pk in ids if pk not in unread]
        publishing.align_parts(read, published=published, restricted=restricted)
    for some in chunks(shown):
        ready = Resource.objects.filter(pk__in=some, state=Resource.State.READY)
        ready.update(state=Resource.State.PENDING)
    queue.enqueue(course_id, queue.Job.MINE, shown)
    queue.enqueue(course_id, queue.Job.WITHDRAW, withdrawn)
    if homes := tree.homes_of([*withdrawn, *shown]):
        tree.recount(course_id, homes, reshaped=False)
    withdrawal.withdraw(withdrawn)
    if withdrawn:
        reorganising.outdate(course_id)
