"""Opens zips, tars and folders as one `Archive` of named files, read within limits.

No member is ever written to a path, so no name can lead outside a folder.
"""

import gzip
import os
import posixpath
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

from phrasemine_app.formats import misdecoding
from phrasemine_app.formats.characters import composed
from phrasemine_app.formats.document import MB, Limits, ReadError, check_size
from phrasemine_app.formats.xml import Element, parse

_ARCHIVE_ERRORS = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, ValueError),
    *(NotImplementedError, OverflowError, RecursionError),
)
_DAMAGED = "The file is damaged or cut short. Save or export it again, and upload the new copy."
_SYSTEM_FILE = re.compile(
    r"(?:^|/)(?:\.|~\$|__MACOSX/|(?:thumbs\.db|desktop\.ini)$)", re.IGNORECASE
)
_INDEX_BYTES_PER_MEMBER = 250
_ALWAYS_ALLOWED = 64 * MB
"""An archive may unpack to this size, however small it is."""


class Member(NamedTuple):
    size: int
    load: Callable[[], bytes]


@dataclass
class Budget:
    """What one upload has used of its limits, shared with the archives inside it."""

    limits: Limits
    packed: int = 0
    """The size of the upload; 0 for a folder."""
    members: int = 0
    unpacked: int = 0
    exceeded: bool = False

    def spend(self, size: int) -> None:
        """Count one member of this size, and raise `ReadError` past a limit."""
        self.exceeded = True
        self.members += 1
        self.unpacked += max(size, 0)
        if self.members > self.limits.members:
            raise self.too_many()
        check_size(self.unpacked, self.limits.unpacked_size, "Unpacked, the archive")
        if self.packed and self.unpacked > max(
            self.packed * self.limits.expansion, _ALWAYS_ALLOWED
        ):
            raise ReadError(
                f"The file unpacks to more than the limit of {self.limits.expansion} times its "
                "size, which real course material does not. Upload its documents by themselves."
            )
        self.exceeded = False

    def too_many(self) -> ReadError:
        return ReadError(
            f"It holds more than the limit of {self.limits.members:,} files. Import it in pieces."
        )


@dataclass
class Archive:
    members: dict[str, Member]
    limits: Limits
    spent: int = 0
    """Bytes read so far. A manifest can name one large member any number of times."""

    def read(self, name: str, limit: int | None = None) -> bytes:
        if name not in self.members:
            raise ReadError(f"{name} is missing from the file. Save or export it again.")
        size, load = self.members[name]
        check_size(size, limit or self.limits.file_size, name)
        self.spent += size
        if self.spent > max(self._size * self.limits.expansion, _ALWAYS_ALLOWED):
            raise ReadError(f"The file refers to {name} over and over. Export it again.")
        try:
            return load()
        except PermissionError:
            raise ReadError(f"{name} may not be opened. Check its permissions.") from None
        except _ARCHIVE_ERRORS:
            raise ReadError(f"{name} is damaged. Save or export it again.") from None

    def xml(self, name: str) -> Element:
        return parse(self.read(name), name)

    def locate(self, reference: str, folder: str = "") -> str:
        """Return the member that a relative URL means, ignoring case if none matches exactly."""
        bare = re.split(r"[?#]", reference)[0]
        for spelling in (reference, unquote(bare)):
            name = _normal(posixpath.normpath(posixpath.join(folder, spelling.replace("\\", "/"))))
            if name in self.members:
                return name
        return self._by_lower_case.get(name.lower(), name)

    @cached_property
    def _size(self) -> int:
        return sum(member.size for member in self.members.values())

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {name.lower(): name for name in self.members}


@contextmanager
def open_archive(file: IO[bytes], budget: Budget) -> Iterator[Archive]:
    """Open a zip or a tar by its content, since a Moodle backup may be either."""
    zipped = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    file.seek(0)
    if zipped:
        yield open_zip(file, budget)
    else:
        with _open_tar(file, budget) as archive:
            yield archive


def open_zip(file: IO[bytes], budget: Budget) -> Archive:
    index_limit = max(budget.limits.members * _INDEX_BYTES_PER_MEMBER, MB)
    capped: Any = _Capped(file, index_limit, budget.too_many())
    try:
        zipped = zipfile.ZipFile(capped)
    except _ARCHIVE_ERRORS:
        raise ReadError(_DAMAGED) from None
    capped.limit = None
    members = {}
    for info, name in zip(zipped.infolist(), _names(zipped.infolist()), strict=True):
        budget.spend(info.file_size)
        if not name.endswith(("/", "\\")):
            members[name] = Member(info.file_size, partial(_unzip, zipped, info))
    return _archive(members, budget)


def _names(members: list[zipfile.ZipInfo]) -> list[str]:
    """The names in a zip. Unless it says UTF-8, they are in its maker's own encoding."""
    names, unsure = [info.filename for info in members], {}
    for at, info in enumerate(members):
        if not (info.flag_bits & 0x800 or info.filename.isascii()):
            with suppress(UnicodeEncodeError):  # Python has found a UTF-8 name beside it
                raw = info.filename.encode("cp437")
                try:
                    names[at] = raw.decode()  # macOS writes UTF-8 without saying so
                except UnicodeDecodeError:
                    unsure[at] = raw
    encoding = misdecoding.of_names(list(unsure.values())) if unsure else ""
    return [
        unsure[at].decode(encoding, "replace") if at in unsure else n for at, n in enumerate(names)
    ]


def _unzip(zipped: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & 1:
        raise ReadError("The zip is protected by a password. Zip it again without one.")
    # The other methods are unpacked with no bound on their output.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ReadError("The zip's compression is not supported. Zip it again with Deflate.")
    with zipped.open(info) as member:
        return member.read(info.file_size + 1)


@contextmanager
def _open_tar(file: IO[bytes], budget: Budget) -> Iterator[Archive]:
    """Open a tar, copying it to a temporary file because gzip can only be read in order."""
    zipped = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    source: Any = _Capped(gzip.GzipFile(fileobj=file) if zipped else file, MB, ReadError(_DAMAGED))
    with TemporaryFile() as spool:

        def load(start: int, size: int) -> bytes:
            spool.seek(start)
            return spool.read(size)

        members = {}
        try:
            with tarfile.open(fileobj=source, mode="r:") as tar:
                for info in tar:
                    budget.spend(info.size)
                    if info.isreg() and (member := tar.extractfile(info)):
                        members[info.name] = Member(
                            info.size, partial(load, spool.tell(), info.size)
                        )
                        if info.size <= budget.limits.file_size:
                            shutil.copyfileobj(member, spool, MB // 4)
                # A damaged header looks like the end to tarfile, but a true end is all zeros.
                source.seek(tar.offset)
                ending = source.read(MB)
                if not ending or ending.strip(b"\0"):
                    raise ReadError(_DAMAGED)
        except _ARCHIVE_ERRORS:
            raise ReadError(_DAMAGED) from None
        yield _archive(members, budget)


def open_folder(folder: Path, budget: Budget) -> Archive:
    """Open a folder as an archive, without the symbolic links that lead out of it."""
    root = folder.resolve()
    members = {}
    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in files:
            path = Path(parent, name)
            if path.is_file() and (not path.is_symlink() or path.resolve().is_relative_to(root)):
                budget.spend(0)
                member = Member(path.stat().st_size, path.read_bytes)
                members[path.relative_to(root).as_posix()] = member
    return _archive(members, budget)


def _archive(members: dict[str, Member], budget: Budget) -> Archive:
    named = ((_normal(name), member) for name, member in members.items())
    # Office files keep their relationships in `.rels`, which is no hidden file.
    kept = {n: m for n, m in named if n and (not _SYSTEM_FILE.search(n) or n == "_rels/.rels")}
    return Archive(kept, budget.limits)


def _normal(name: str) -> str:
    # A name that is not UTF-8 comes as surrogates, which no database stores.
    name = re.sub(r"[\x00-\x1f\ud800-\udfff]", "\ufffd", name).replace("\\", "/")
    steps = (step for step in name.split("/") if step not in ("", ".", ".."))
    return composed("/".join(steps))


class _Capped:
    """A file that refuses a huge read: zipfile and tarfile load whatever size a header claims."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile, limit: int, error: ReadError) -> None:
        self.file = file
        self.limit: int | None = limit
        self.error = error

    def read(self, size: int = -1) -> bytes:
        if self.limit is not None and size > self.limit:
            raise self.error
        return self.file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)
