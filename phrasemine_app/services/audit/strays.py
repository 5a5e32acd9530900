"""Find the stored files that no row names, such as an interrupted import leaves."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from phrasemine_app.models import Course
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services.resources import files

ROOT = "phrasemine"
GRACE = timedelta(days=1)
"""A file is stored before its row is written, so a younger one may be about to get its row."""


class Strays(NamedTuple):
    old: list[str]
    recent: list[str]


def find(course_id: int) -> Strays:
    """List the files in a course's folder that nothing in any course names."""
    strays, limit = Strays([], []), timezone.now() - GRACE
    for name in sorted(files.unnamed(set(_files_under(f"{ROOT}/{course_id}")))):
        with suppress(FileNotFoundError):
            is_old = upload_storage().get_modified_time(name) < limit
            (strays.old if is_old else strays.recent).append(name)
    return strays


def deleted_courses() -> list[int]:
    """List the ids of the courses that are no more, but still have a folder."""
    folders = {int(name) for name in _listed(ROOT)[0] if name.isdecimal()}
    return sorted(folders.difference(Course.objects.values_list("pk", flat=True)))


def _files_under(folder: str) -> Iterator[str]:
    folders, names = _listed(folder)
    yield from (f"{folder}/{name}" for name in names)
    for inner in folders:
        yield from _files_under(f"{folder}/{inner}")


def _listed(folder: str) -> tuple[list[str], list[str]]:
    with suppress(FileNotFoundError, NotImplementedError):
        return upload_storage().listdir(folder)
    return [], []
