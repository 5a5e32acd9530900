"""Tell what kind of package a path or an upload is, and open it."""

import os
import posixpath
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO

from phrasemine_app.formats.document import DEFAULT_LIMITS, Limits, ReadError, check_size
from phrasemine_app.formats.packages.item import ARCHIVES, CATALOGUES, Item, Package
from phrasemine_app.formats.packages.precautions import checked
from phrasemine_app.formats.reading import is_draft

EXTENSIONS = ARCHIVES + CATALOGUES


def is_package(name: str | Path) -> bool:
    """Whether a path or an upload's name stands for many resources, or as a table may do."""
    return str(name).lower().endswith(EXTENSIONS) or (isinstance(name, Path) and name.is_dir())


def size_limit(name: str, limits: Limits) -> int:
    return limits.package_size if name.lower().endswith(ARCHIVES) else limits.file_size


@contextmanager
def open_package(
    source: Path | IO[bytes], name: str = "", limits: Limits = DEFAULT_LIMITS
) -> Iterator[Package]:
    """Open a path, or a seekable file called `name`. A document is a package of one item."""
    from phrasemine_app.formats.packages import catalogue, contents

    with ExitStack() as stack:
        if isinstance(source, Path) and source.is_dir():
            yield contents.of_folder(source, source.resolve().name, limits)
            return
        if isinstance(source, Path):
            try:
                name, source = name or source.name, stack.enter_context(source.open("rb"))
            except OSError as error:
                raise ReadError(f"The file cannot be opened: {error.strerror}.") from None
        name = unicodedata.normalize("NFC", posixpath.basename(name.replace("\\", "/")))
        source.seek(0, os.SEEK_END)
        size = source.tell()
        source.seek(0)
        if name.lower().endswith(ARCHIVES):
            check_size(size, limits.package_size)
            yield stack.enter_context(contents.of_archive(source, name, size, limits))
        elif name.lower().endswith(CATALOGUES):
            check_size(size, limits.file_size)
            if catalogue.is_catalogue(name, data := source.read(), limits):
                yield Package("", catalogue.read(name, data, limits))
            else:
                yield Package("", _document(BytesIO(data), name, size, limits))
        else:
            yield Package("", _document(source, name, size, limits))


def _document(file: IO[bytes], name: str, size: int, limits: Limits) -> Iterator[Item]:
    try:
        check_size(size, limits.file_size)
    except ReadError as error:
        yield Item(name, filename=name, error=str(error))
    else:
        data = file.read()
        hidden = is_draft(name, data, limits)
        yield checked(Item(name, filename=name, data=data, hidden=hidden, path=name), limits)
