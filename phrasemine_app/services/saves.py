"""What a write to a resource calls for, done in the write's own transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import partial

from django.db import transaction

from phrasemine_app.models import Course, Resource
from phrasemine_app.models.bulk import chunks
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.models.watching import Change
from phrasemine_app.services import purging, queue, tree, withdrawal


def resources_changed(changes: Iterable[Change]) -> None:
    by_course = defaultdict(list)
    for change in changes:
        by_course[change.new.course_id].append(change)
    for course_id, course_changes in by_course.items():
        _queue_reading(course_id, course_changes)
        _follow_visibility(course_id, course_changes)


def resources_deleting(ids: Collection[int]) -> None:
    """Unpublishing withdraws the words of any parts that are left, while the rows still exist."""
    for some in chunks(ids):
        doomed = Resource.objects.filter(pk__in=some)
        for course_id in set(doomed.values_list("course", flat=True)):
            purging.schedule(course_id)
        Resource.objects.filter(part_of__in=some).update(published=False)
        discard_files(doomed.exclude(file="").values_list("file", flat=True))


def course_deleting(course: Course) -> None:
    discard_files(course.resources.exclude(file="").values_list("file", flat=True))
    discard_files(course.uploads.values_list("file", flat=True))


def discard_files(names: Iterable[str]) -> None:
    """After the commit, delete those files that no resource has. A copied course shares them."""
    if names := set(filter(None, names)):
        transaction.on_commit(partial(_delete_unused, names), robust=True)


def _delete_unused(names: set[str]) -> None:
    for some in chunks(names):
        used = Resource.objects.filter(file__in=some).values_list("file", flat=True)
        for name in set(some).difference(used):
            upload_storage().delete(name)


def _queue_reading(course_id: int, changes: list[Change]) -> None:
    queue.enqueue(course_id, queue.Job.READ, [pk for pk, old, _ in changes if old is None])
    edits = [(pk, old, new) for pk, old, new in changes if old and old.content != new.content]
    same_file = [pk for pk, old, new in edits if old.file == new.file]
    queue.read_again(course_id, [pk for pk, _, _ in edits], same_file)
    discard_files(old.file for _, old, new in edits if old.file != new.file)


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
        for some in chunks(pk for pk in ids if pk not in unread):
            parts = Resource.objects.filter(part_of__in=some)
            parts.update(published=published, restricted=restricted)
    for some in chunks(shown):
        ready = Resource.objects.filter(pk__in=some, state=Resource.State.READY)
        ready.update(state=Resource.State.PENDING)
    queue.enqueue(course_id, queue.Job.MINE, shown)
    queue.enqueue(course_id, queue.Job.WITHDRAW, withdrawn)
    if homes := tree.homes_of([*withdrawn, *shown]):
        tree.recount(course_id, homes, reshaped=False)
    withdrawal.withdraw(withdrawn)
