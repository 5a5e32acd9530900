"""Store and delete uploaded files. Revisions and copies of a course share them by name."""

from collections.abc import Iterable
from functools import partial
from pathlib import PurePosixPath

from django.core.files.base import ContentFile
from django.db import transaction

from phrasemine_app.formats.reading import extension
from phrasemine_app.models import HeldPicture, Illustration, Resource, Revision, Upload
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.models.fields import storable
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services.texts import drawings


def store(course_id: int, filename: str, data: bytes) -> str:
    """Save the file of one of a course's resources, and return its name in the storage."""
    base = PurePosixPath(storable(filename).replace("\\", "/")).name
    field = Resource._meta.get_field("file")
    name = field.generate_filename(
        Resource(course_id=course_id), base if any(map(str.isalnum, base)) else "file"
    )
    return upload_storage().save(name, ContentFile(data), field.max_length)


def holds(name: str, filename: str, data: bytes) -> bool:
    """Whether the stored file `name` is of the same type as a file, and has exactly its bytes."""
    storage = upload_storage()
    if not (name and extension(name) == extension(filename) and storage.exists(name)):
        return False
    if storage.size(name) != len(data):
        return False
    with storage.open(name) as file:
        return bool(file.read() == data)


def discard(names: Iterable[str]) -> None:
    """After the commit, delete those of these files that no row names any longer."""
    if names := set(filter(None, names)):
        transaction.on_commit(partial(_delete_unused, names), robust=True)


def discard_packages(resource_ids: Iterable[int]) -> None:
    """Discard the originals of the packages that these resources came from."""
    sources = Resource.objects.exclude(source="").values_list("course", "source")
    for course_id, source in set(filter_in(sources, pk__in=resource_ids)):
        packages = Upload.objects.filter(course=course_id, source=source)
        discard(packages.values_list("file", flat=True))
        packages.update(file="")


def _delete_unused(names: set[str]) -> None:
    for model in (Resource, Revision, Upload, Illustration, HeldPicture):
        names -= set(filter_in(model.objects.values_list("file", flat=True), file__in=names))
    for name in names:
        upload_storage().delete(name)
        drawings.delete(name)
