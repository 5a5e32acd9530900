"""Reading in a child process, so that a reader that hangs or crashes fails alone.

The child is a plain subprocess, which a daemonic Celery worker or a thread may start, unlike one
from `multiprocessing`. It is kept for the next file, and ends when its parent's pipe closes.
"""

import atexit
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TypeVar

import msgspec

from phrasemine_app.formats.document import DEFAULT_LIMITS, MB, Asset, Document, Limits, ReadError
from phrasemine_app.formats.isolation import child
from phrasemine_app.formats.outages import DISK_FULL, OutageError
from phrasemine_app.formats.packages import Item, Package
from phrasemine_app.formats.packages.listings import as_partial
from phrasemine_app.formats.pages import Lettering
from phrasemine_app.formats.reading import check_file

T = TypeVar("T")


def _python() -> str:
    """Find the interpreter. A server that embeds Python, as uWSGI does, names itself instead."""
    if Path(sys.executable).name.lower().startswith(("python", "pypy")):
        return sys.executable
    name = f"python{sys.version_info.major}.{sys.version_info.minor}"
    folders = (f"{prefix}/bin" for prefix in (sys.exec_prefix, sys.base_exec_prefix))
    return shutil.which(name, path=os.pathsep.join(folders)) or name


_COMMAND = [_python(), "-m", child.__name__]
_HEAVY, _HEAVY_PACKAGE = 20 * MB, 5 * MB
"""A child that has had a larger file is ended, to give its memory back."""

_idle: list["subprocess.Popen[bytes]"] = []


def read_isolated(name: str, data: bytes, limits: Limits = DEFAULT_LIMITS) -> Document:
    """Run `reading.read_file` in the child, within `limits.seconds` and `limits.memory`."""
    check_file(name, len(data), limits)
    return _ask(child.Read(name, data, limits), Document, len(data))


def thumbnail_isolated(picture: bytes, limits: Limits = DEFAULT_LIMITS) -> Asset:
    """Run `thumbnails.thumbnail` in the child."""
    return _ask(child.Shrink(picture, limits), Asset, len(picture))


def draw_isolated(pdf: Path, index: int, width: int, limits: Limits = DEFAULT_LIMITS) -> Asset:
    """Run `drawing.picture` in the child. It loads only that page, however large the file."""
    return _ask(child.Draw(bytes(pdf.absolute()), index, width, limits), Asset, 0)


def lettering_isolated(pdf: Path, index: int, limits: Limits = DEFAULT_LIMITS) -> Lettering:
    """Run `drawing.lettering` in the child."""
    return _ask(child.Letter(bytes(pdf.absolute()), index, limits), Lettering, 0)


def convert_isolated(deck: Path, limits: Limits = DEFAULT_LIMITS) -> child.Converted:
    """Run `deck_pdf.deck_to_pdf` in the child."""
    return _ask(child.Convert(bytes(deck.absolute()), limits), child.Converted, deck.stat().st_size)


def sheet_isolated(path: Path, limits: Limits, most_rows: int | None = None) -> bytes:
    """Run `spreadsheets.as_csv` in the child."""
    request = child.Tabulate(bytes(path.absolute()), most_rows, limits)
    return _ask(request, Asset, path.stat().st_size).data


@contextmanager
def open_isolated(path: Path, name: str, limits: Limits = DEFAULT_LIMITS) -> Iterator[Package]:
    """Run `packages.open_package` in the child. A package that fails gives no items."""
    with TemporaryDirectory(prefix="phrasemine-") as folder:
        spool = Path(folder, "items")
        request = child.Unpack(name, bytes(path.absolute()), bytes(spool), limits)
        unpacked = _ask(request, child.Unpacked, path.stat().st_size)
        items = _Spool(spool, unpacked)
        yield Package(unpacked.title, items, unpacked.has_learner_data, unpacked.passed_over)


@dataclass(frozen=True)
class _Spool:
    """The items that the child wrote, which can be gone through any number of times."""

    path: Path
    unpacked: child.Unpacked

    def __iter__(self) -> Iterator[Item]:
        decoder = msgspec.msgpack.Decoder(Item)
        with self.path.open("rb") as file:
            for _ in range(self.unpacked.count):
                item = decoder.decode(child.receive(file))
                partial = item.listing and item.listing.path in self.unpacked.partial
                yield as_partial(item) if partial else item


@contextmanager
def on_disk(file: IO[bytes]) -> Iterator[Path]:
    """Copy a stored package to a temporary path, where the child process can open it."""
    if isinstance(file, BufferedReader) and isinstance(file.name, str):  # it has a path already
        yield Path(file.name)
        return
    with TemporaryDirectory(prefix="phrasemine-") as folder:
        path = Path(folder, "upload")
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        yield path


def _ask(request: child.Request, kind: type[T], size: int) -> T:
    limits, process = request.limits, _take()
    heavy = _HEAVY_PACKAGE if isinstance(request, child.Unpack) else _HEAVY
    deadline = time.monotonic() + limits.seconds
    timer = threading.Timer(limits.seconds, _kill, [process])
    timer.daemon = True
    timer.start()
    answer = b""
    try:
        assert process.stdin
        assert process.stdout
        with suppress(OSError, EOFError):
            child.send(process.stdin, msgspec.msgpack.encode(request))
            answer = child.receive(process.stdout)
    finally:
        timer.cancel()
        late = time.monotonic() >= deadline
        if answer and not late and size < heavy:
            _idle.append(process)
        else:
            _end(process)
    if not answer and late:
        raise ReadError(
            f"Reading took longer than the limit of {limits.seconds:g} seconds. "
            "Split the file into smaller ones."
        )
    if not answer and process.returncode == child.NO_ROOM:
        raise OutageError(DISK_FULL)
    if not answer and process.returncode == -signal.SIGTERM:
        raise OutageError("The reader was told to stop.")
    if not answer:
        raise ReadError(
            "The reader stopped: the file is damaged, or needs more than the limit of "
            f"{limits.memory // MB:,} MB of memory. Save it again, or split it into smaller ones."
        )
    outcome: T | str = msgspec.msgpack.decode(answer, type=kind | str)
    if isinstance(outcome, str):
        raise ReadError(outcome)
    return outcome


def _take() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (process := _idle.pop()).poll() is not None:
            _end(process)
        return process
    return subprocess.Popen(
        _COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # openpyxl imports NumPy, whose threads would each reserve memory against the limit.
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # so that Tesseract can be killed along with it
    )


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        with suppress(OSError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)


def _end(process: "subprocess.Popen[bytes]") -> None:
    _kill(process)
    with suppress(OSError), process:  # closes its pipes, and waits for it
        pass


@atexit.register
def _end_idle() -> None:
    while _idle:
        _end(_idle.pop())


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)  # two processes must not share one child
