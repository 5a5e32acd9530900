"""Read the content of a resource or a revision, and take out what learners may not see."""

from typing import cast

from django.utils.translation import gettext as _

from phrasemine_app.blocks import Block
from phrasemine_app.conf import options
from phrasemine_app.formats.attachments import is_table
from phrasemine_app.formats.document import Document, ReadError, TextFormat
from phrasemine_app.formats.isolation.parent import open_isolated, read_isolated
from phrasemine_app.formats.packages import is_package
from phrasemine_app.formats.reading import check_file, read_text
from phrasemine_app.models import Resource, Revision
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services import storage


def read_stored(title: str, body: str, format: str, file: str) -> Document:
    """Read a stored file or else a text.

    Raises `ReadError`, `OutageError`, or `OSError` for a lost file.
    """
    limits = options().limits
    if not file:
        return read_text(body, cast(TextFormat, format), title, limits)
    if is_package(file) and not is_table(file):
        _refuse_package(file)
    check_file(file, _size(file), limits)
    return read_isolated(file, storage.read(file), limits)


def read_version(version: Resource | Revision) -> Document:
    """Read a resource as it is now, or a revision of one. Raises `ReadError`."""
    try:
        return read_stored(version.title, version.body, version.format, version.file.name or "")
    except OSError:
        raise ReadError(_("The stored file could not be opened.")) from None


def all_blocks(document: Document) -> list[Block]:
    """The blocks of a document and of its parts, in order."""
    return [*document.blocks, *(block for part in document.parts for block in part.blocks)]


def without_notes(blocks: list[Block]) -> list[Block]:
    return [block for block in blocks if block.kind != "note"]


def _size(name: str) -> int:
    with storage.reached():
        return upload_storage().size(name)


def _refuse_package(name: str) -> None:
    """Raise `ReadError` for a package whose import failed, with the reason if it still fails."""
    if _size(name):
        with storage.on_disk(name) as path, open_isolated(path, name, options().limits):
            pass
    raise ReadError(_("This holds many resources. Use the upload page."))
