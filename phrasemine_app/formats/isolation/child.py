"""The child process, which reads one file after another from its standard input."""

import gc
import math
import os
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec.structs import asdict, replace

from phrasemine_app.formats.attachments import is_table
from phrasemine_app.formats.document import MB, Asset, Document, Limits, ReadError
from phrasemine_app.formats.markup.thumbnails import thumbnail
from phrasemine_app.formats.outages import is_disk_full
from phrasemine_app.formats.packages import Item, open_package, spreadsheets
from phrasemine_app.formats.pages import Lettering
from phrasemine_app.formats.reading import read_file

NO_ROOM = 75
"""The status with which it ends when a disk is full."""


class Read(msgspec.Struct, tag=True):
    """A request to read one file, which is answered with a `Document`."""

    name: str
    data: bytes
    limits: Limits


class Unpack(msgspec.Struct, tag=True):
    """A request to write a package's items to the file `spool`, answered with `Unpacked`."""

    name: str
    path: bytes
    spool: bytes
    limits: Limits


class Shrink(msgspec.Struct, tag=True):
    """A request for a picture's thumbnail, which is answered with an `Asset`."""

    data: bytes
    limits: Limits


class Draw(msgspec.Struct, tag=True):
    """A request for a picture of a PDF's page, which is answered with an `Asset`."""

    path: bytes
    index: int
    width: int
    limits: Limits


class Letter(msgspec.Struct, tag=True):
    """A request for where the words of a PDF's page stand, which is answered with `Lettering`."""

    path: bytes
    index: int
    limits: Limits


class Convert(msgspec.Struct, tag=True):
    """A request for a deck as a PDF, which is answered with `Converted`."""

    path: bytes
    limits: Limits


class Tabulate(msgspec.Struct, tag=True):
    """A request for a workbook as CSV, which is answered with an `Asset`."""

    path: bytes
    most_rows: int | None
    limits: Limits


Request = Read | Unpack | Tabulate | Shrink | Draw | Letter | Convert


class Converted(msgspec.Struct):
    pdf: bytes
    slides: list[int]
    """The number of the slide on each page."""


class Unpacked(msgspec.Struct):
    title: str
    count: int
    has_learner_data: bool
    passed_over: list[str]
    partial: set[str]
    """The paths of the listings that turned out to be partial."""


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    if not size or len(message) < size:
        raise EOFError
    return message


def serve() -> None:
    """Answer requests until the parent closes the pipe."""
    # A deploy sends this to every process, and the worker then finishes its turn.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not be taken for an answer
    gc.set_threshold(20_000)  # readers make many small objects, and few cycles
    with suppress(EOFError, BrokenPipeError):
        while True:
            request = msgspec.msgpack.decode(receive(sys.stdin.buffer), type=Request)
            _confine(request.limits)
            answer = msgspec.msgpack.encode(_answer(request))
            del request
            _confine(None)
            send(answers, answer)


def _answer(request: Request) -> Document | Unpacked | Asset | Lettering | Converted | str:
    """Return the result of a request, or as a string the reason why it failed."""
    try:
        if isinstance(request, Unpack):
            return _unpack(request)
        if isinstance(request, Shrink):
            return thumbnail(request.data)
        if isinstance(request, Tabulate):
            data = Path(os.fsdecode(request.path)).read_bytes()
            return Asset("text/csv", spreadsheets.as_csv(data, request.limits, request.most_rows))
        if not isinstance(request, Read):
            return _drawn(request)
        if is_table(request.name):
            return spreadsheets.read(request.name, request.data, request.limits)
        return read_file(request.name, request.data, request.limits)
    except MemoryError:
        return (
            f"Reading needs more than the limit of {request.limits.memory // MB:,} MB of memory. "
            "Split the file into smaller ones."
        )
    except Exception as error:
        if is_disk_full(error):
            os._exit(NO_ROOM)
        if isinstance(error, ReadError):
            return str(error)
        traceback.print_exc()  # to the worker's log: this is a reader's fault
        return "The file could not be read. Save it again, or in another format such as PDF."


def _drawn(request: Draw | Letter | Convert) -> Asset | Lettering | Converted:
    # The parent imports this module too, and must not load PDFium.
    from phrasemine_app.formats.readers.office.slides.deck_pdf import deck_to_pdf
    from phrasemine_app.formats.readers.pdf import drawing

    path = Path(os.fsdecode(request.path))
    if isinstance(request, Convert):
        return Converted(*deck_to_pdf(path.read_bytes(), request.limits))
    if isinstance(request, Letter):
        return drawing.lettering(path, request.index)
    return Asset("image/webp", drawing.picture(path, request.index, request.width))


def _unpack(request: Unpack) -> Unpacked:
    path, spool_path = Path(os.fsdecode(request.path)), Path(os.fsdecode(request.spool))
    with (
        open_package(path, request.name, request.limits) as package,
        spool_path.open("wb") as spool,
    ):
        count, partial = 0, set()
        for item in package.items:
            send(spool, _packed(item))
            count += 1
            if item.listing and item.listing.partial:
                partial.add(item.listing.path)
        return Unpacked(
            package.title, count, package.has_learner_data, package.passed_over, partial
        )


def _packed(item: Item) -> bytes:
    try:
        return msgspec.msgpack.encode(item)
    except UnicodeEncodeError:  # JSON can spell half of a character, which UTF-8 cannot
        texts = {name: value for name, value in asdict(item).items() if isinstance(value, str)}
        mended: dict[str, Any] = {n: t.encode(errors="replace").decode() for n, t in texts.items()}
        return msgspec.msgpack.encode(replace(item, **mended))


def _confine(limits: Limits | None) -> None:
    if sys.platform == "win32":
        return
    import resource

    # The parent keeps the time. The alarm ends a hung child whose parent has been killed.
    signal.alarm(math.ceil(limits.seconds) + 5 if limits else 0)
    _, ceiling = resource.getrlimit(resource.RLIMIT_AS)
    with suppress(ValueError, OSError):  # macOS takes no such limit, and a lower ceiling stands
        resource.setrlimit(resource.RLIMIT_AS, (limits.memory if limits else ceiling, ceiling))


if __name__ == "__main__":
    serve()
