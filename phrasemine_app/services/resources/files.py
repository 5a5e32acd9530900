"""Store and delete uploaded files. Revisions and copies of a course share them by name."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from django.apps import apps
from django.core.files.base import ContentFile
from django.db import transaction

from phrasemine_app.formats.reading import extension
from phrasemine_app.models import Resource, Upload
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.models.fields import storable
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services import storage
from phrasemine_app.services.texts import drawings


def store(course_id: int, filename: str, data: bytes) -> str:
    """Save the file of one of a course's resources, and return its name in the storage."""
    base = PurePosixPath(storable(filename).replace("\\", "/")).name
    name = base if any(map(str.isalnum, base)) else "file"
    return storage.save(Resource(course_id=course_id), name, ContentFile(data))


def holds(name: str, filename: str, data: bytes) -> bool:
    """Whether the stored file `name` is of the same type as a file, and has exactly its bytes."""
    if not (name and extension(name) == extension(filename) and exists(name)):
        return False
    with storage.reached():
        return upload_storage().size(name) == len(data) and storage.read(name) == data


def exists(name: str) -> bool:
    with storage.reached():
        return upload_storage().exists(name)


def unnamed(names: set[str]) -> set[str]:
    """Return those of these files that no row names. Every column that names one is `file`."""
    for model in apps.get_app_config("phrasemine_app").get_models():
        if any(field.name == "file" for field in model._meta.fields):
            named = model._default_manager.values_list("file", flat=True)
            names = names - set(filter_in(named, file__in=names))
    return names


def discard(names: Iterable[str]) -> None:
    """After the commit, delete those of these files that no row names any longer."""
    if names := set(filter(None, names)):
        # Not a `partial`, since Django logs a failure with the function's name.
        transaction.on_commit(lambda: delete_unused(names), robust=True)


def discard_packages(resource_ids: Iterable[int]) -> None:
    """Discard the originals of the packages that these resources came from."""
    sources = Resource.objects.exclude(source="").values_list("course", "source")
    for course_id, source in set(filter_in(sources, pk__in=resource_ids)):
        packages = Upload.objects.filter(course=course_id, source=source)
        discard(packages.values_list("file", flat=True))
        packages.update(file="")


def delete_unused(names: Iterable[str]) -> None:
    """Delete now those of these files that no row names."""
    for name in unnamed(set(names)):
        upload_storage().delete(name)
        drawings.delete(name)
