"""Use the storage of uploads, so that a storage that is down is not taken for a bad file."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.core.files import File
from django.utils.translation import gettext as _

from phrasemine_app.formats.isolation import parent
from phrasemine_app.formats.outages import DISK_FULL, OutageError, is_disk_full
from phrasemine_app.models import Resource, Upload
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services.jobs.leases import OUTAGE

_LASTING = (FileNotFoundError, IsADirectoryError, PermissionError, SuspiciousOperation)


@contextmanager
def reached() -> Iterator[None]:
    """Enclose calls to the storage. Whatever may pass comes out as an `OutageError`."""
    try:
        yield
    except (*_LASTING, *OUTAGE, OutageError):
        raise
    except Exception as error:  # each storage has errors of its own
        down = _("The storage of files could not be reached.")
        raise OutageError(DISK_FULL if is_disk_full(error) else down) from error


def save(row: Resource | Upload, filename: str, content: "File[Any]") -> str:
    """Store a file for a row, and return its name. One that fails leaves nothing half written."""
    field = row.file.field
    name = field.generate_filename(row, filename)
    with reached():
        try:
            return upload_storage().save(name, content, field.max_length)
        except OSError:
            with suppress(OSError):
                upload_storage().delete(name)
            raise


def read(name: str) -> bytes:
    with reached(), upload_storage().open(name) as file:
        return bytes(file.read())


@contextmanager
def on_disk(name: str) -> Iterator[Path]:
    """Copy a stored file to a temporary path."""
    with ExitStack() as stack:
        with reached(), upload_storage().open(name) as file:
            path = stack.enter_context(parent.on_disk(file))
        yield path
