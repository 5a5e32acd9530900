"""Find the stored files that no row names, such as an interrupted import leaves."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Max
from django.utils import timezone

from phrasemine_app.models import Course, Revision
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services.resources import files

ROOT = "phrasemine"
GRACE = timedelta(days=1)
"""A file is stored before its row is written, so a younger one may be about to get its row."""


class Strays(NamedTuple):
    abandoned: list[str]
    doubtful: list[str]
    """Those that a running import, or another database with the same storage, may name."""


def find(course: Course) -> Strays:
    """List the files in a course's folder that nothing in any course names.

    One counts as abandoned only if it dates from a time when this database was adding to the
    course. So a database that is empty, outdated or another site's disowns no files.
    """
    added = (course.resources, Revision.objects.filter(resource__course=course))
    last = max(rows.aggregate(at=Max("created"))["at"] or course.created for rows in added)
    strays, end = Strays([], []), min(last, timezone.now() - GRACE)
    for name in sorted(files.unnamed(set(_files_under(f"{ROOT}/{course.pk}")))):
        with suppress(FileNotFoundError):
            is_abandoned = course.created < upload_storage().get_modified_time(name) < end
            (strays.abandoned if is_abandoned else strays.doubtful).append(name)
    return strays


def of_unknown_courses() -> dict[str, int]:
    """Count the files that nothing names in each folder whose course is not in this database."""
    numbers = {int(name) for name in _listed(ROOT)[0] if name.isdecimal()}
    unknown = sorted(numbers.difference(Course.objects.values_list("pk", flat=True)))
    folders = (f"{ROOT}/{number}" for number in unknown)
    counts = {folder: len(files.unnamed(set(_files_under(folder)))) for folder in folders}
    return {folder: count for folder, count in counts.items() if count}


def _files_under(folder: str) -> Iterator[str]:
    folders, names = _listed(folder)
    yield from (f"{folder}/{name}" for name in names)
    for inner in folders:
        yield from _files_under(f"{folder}/{inner}")


def _listed(folder: str) -> tuple[list[str], list[str]]:
    with suppress(FileNotFoundError, NotImplementedError):
        return upload_storage().listdir(folder)
    return [], []
