"""Draw a stored file's pages on first request, in the reading child, and keep them in storage."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import TypeVar

import msgspec
from django.core.cache import cache
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage
from msgspec.structs import replace

from phrasemine_app.conf import options
from phrasemine_app.formats.document import Asset, Limits, ReadError
from phrasemine_app.formats.isolation import parent
from phrasemine_app.formats.isolation.child import Converted
from phrasemine_app.formats.pages import Lettering
from phrasemine_app.formats.readers.office import libreoffice
from phrasemine_app.formats.reading import READERS, extension
from phrasemine_app.models.resources import upload_storage

T = TypeVar("T")

PAGE_WIDTH, THUMBNAIL_WIDTH = 1500, 288
"""In pixels, which is about twice the size at which each is shown."""
_PAGE_SECONDS, _DECK_SECONDS = 20, 120
_WAIT_SECONDS = 5
_FAILURE_SECONDS = 300
"""How long a failure is remembered, so that a page that hangs does not hang for every learner."""
_DECKS = ("office.slides.pptx", "office.slides.ppt")
_CONVERTED = "deck"
_DRAWING, _CONVERTING = threading.Semaphore(2), threading.Semaphore(1)
"""How many children one web process may keep busy with each."""


class Busy(Exception):
    """Others are being drawn. Asking again shortly will succeed."""


def is_deck(file: str) -> bool:
    return READERS.get(extension(file)) in _DECKS


def can_draw(file: str) -> bool:
    """Whether a file that has pages can be drawn here. A deck needs LibreOffice."""
    return not is_deck(file) or libreoffice.program() is not None


def is_quick(file: str) -> bool:
    """Whether a file's pages can be drawn with no conversion, which takes seconds."""
    return not is_deck(file) or upload_storage().exists(f"{_folder(file)}/{_CONVERTED}")


def picture(file: str, number: int, width: int) -> Asset:
    """Return a page or a slide as a picture. Raises `ReadError`, `Busy` or `OSError`."""
    return _of_page(
        file,
        number,
        f"{number}-{width}",
        Asset,
        lambda path, index, limits: parent.draw_isolated(path, index, width, limits),
    )


def lettering(file: str, number: int) -> Lettering:
    """Return where the words stand in that picture. Raises as `picture` does."""
    return _of_page(file, number, f"{number}-words", Lettering, parent.lettering_isolated)


def delete(file: str) -> None:
    """Delete all that has been drawn of a file."""
    if not (is_deck(file) or READERS.get(extension(file)) == "pdf"):
        return
    storage, folder = upload_storage(), _folder(file)
    with suppress(FileNotFoundError):
        for name in storage.listdir(folder)[1]:
            storage.delete(f"{folder}/{name}")
    with suppress(OSError):
        storage.delete(folder)


def _of_page(
    file: str, number: int, name: str, kind: type[T], make: Callable[[Path, int, Limits], T]
) -> T:
    if kept := _load(file, name, kind):
        return kept
    with _as_pdf(file, number) as (path, index):
        return _made(file, name, kind, _DRAWING, lambda: make(path, index, _limits(_PAGE_SECONDS)))


@contextmanager
def _as_pdf(file: str, number: int) -> Iterator[tuple[Path, int]]:
    """Give the path of a PDF that has this page or slide, and the index of the page in it."""

    def convert() -> Converted:
        with _on_disk(file) as path:
            return parent.convert_isolated(path, _limits(_DECK_SECONDS))

    if not is_deck(file):
        with _on_disk(file) as path:
            yield path, number - 1
        return
    deck = _load(file, _CONVERTED, Converted) or _made(
        file, _CONVERTED, Converted, _CONVERTING, convert
    )
    if number not in deck.slides:
        raise ReadError("The deck has no such slide.")
    with parent.on_disk(BytesIO(deck.pdf)) as path:
        yield path, deck.slides.index(number)


@contextmanager
def _on_disk(file: str) -> Iterator[Path]:
    storage = upload_storage()
    if isinstance(storage, FileSystemStorage) and storage.exists(file):
        yield Path(storage.path(file))
    else:
        with storage.open(file) as opened, parent.on_disk(opened) as path:
            yield path


def _made(
    file: str, name: str, kind: type[T], turns: threading.Semaphore, make: Callable[[], T]
) -> T:
    """Wait for a turn, and then make and keep what another thread has not made meanwhile."""
    key = f"{_folder(file)}/{name}"
    if not turns.acquire(timeout=_WAIT_SECONDS):
        raise Busy
    try:
        if reason := cache.get(key):
            raise ReadError(reason)
        if kept := _load(file, name, kind):
            return kept
        try:
            made = make()
        except ReadError as error:
            cache.set(key, str(error), _FAILURE_SECONDS)
            raise
        with suppress(OSError):  # a full disk need not keep it from the learner
            _keep(file, key, made)
        return made
    finally:
        turns.release()


def _load(file: str, name: str, kind: type[T]) -> T | None:
    """Return what was kept. It is packed, so that one that is half written is not taken."""
    with (
        suppress(FileNotFoundError, msgspec.DecodeError),
        upload_storage().open(f"{_folder(file)}/{name}") as kept,
    ):
        return msgspec.msgpack.decode(kept.read(), type=kind)
    return None


def _keep(file: str, key: str, made: object) -> None:
    storage = upload_storage()
    storage.delete(key)
    if (saved := storage.save(key, ContentFile(msgspec.msgpack.encode(made)))) != key:
        storage.delete(saved)  # another process was first
    if not storage.exists(file):  # it was deleted while it was being drawn
        delete(file)


def _folder(file: str) -> str:
    """A stored file never changes, so its name tells what was drawn of it."""
    return f"phrasemine/drawn/{sha256(file.encode()).hexdigest()[:32]}"


def _limits(seconds: float) -> Limits:
    limits = options().limits
    return replace(limits, seconds=min(limits.seconds, seconds))
