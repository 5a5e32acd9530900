"""What an archive or folder holds: course exports, documents, catalogues and more archives."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import unescape
from io import BytesIO
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from phrasemine_app.formats.archives import Archive, Budget, Member, open_archive, open_folder
from phrasemine_app.formats.document import Limits, ReadError
from phrasemine_app.formats.headings import Keys
from phrasemine_app.formats.packages import catalogue, precautions, tooling
from phrasemine_app.formats.packages.folders.order import outline
from phrasemine_app.formats.packages.ims import cartridge
from phrasemine_app.formats.packages.item import (
    ARCHIVES,
    CATALOGUES,
    Export,
    Item,
    Listing,
    Package,
)
from phrasemine_app.formats.packages.learner_data import holds_learner_data
from phrasemine_app.formats.packages.listings import as_partial, listed, under_path
from phrasemine_app.formats.packages.moodle import backup
from phrasemine_app.formats.packages.openedx import olx
from phrasemine_app.formats.packages.pictures import Pictures
from phrasemine_app.formats.packages.source import Source
from phrasemine_app.formats.packages.unread import REFUSED
from phrasemine_app.formats.sections import shortened

# The file that marks a folder as the root of a course export.
_EXPORTS: dict[str, Callable[[Source], Export]] = {
    "imsmanifest.xml": cartridge.read,
    "moodle_backup.xml": backup.read,
    "course.xml": olx.read,
}
# Moodle allows these in the name of an activity.
_INLINE_TAG = re.compile(r"</?(?:em|strong|[ibu]|span|su[bp])(?:\s[^<>]*)?>")
_ENTITY = re.compile(r"&#?\w{1,8};")
# A browser saves a page's frames and scripts in a folder beside it.
_PAGE_ASSETS = re.compile(r"(.*?)[_-](?:files|Dateien|archivos|fichiers)/")


def of_folder(folder: Path, name: str, limits: Limits) -> Package:
    budget = Budget(limits)
    return _package(open_folder(folder, budget), name, budget, 0)


@contextmanager
def of_archive(file: IO[bytes], name: str, size: int, limits: Limits) -> Iterator[Package]:
    budget = Budget(limits, size)
    with open_archive(file, budget) as archive:
        yield _package(archive, name, budget, 1)


def _package(archive: Archive, name: str, budget: Budget, depth: int) -> Package:
    def checked(items: Iterable[Item]) -> Iterator[Item]:
        keys = Keys()
        item = None
        for item in items:
            if item.error and item.filename.lower().endswith(ARCHIVES):
                package.has_learner_data = True  # it may be a backup, whatever it is called
            title, section = _plain(item.title), shortened(map(_plain, item.section))
            yield replace(item, key=keys.claim(item.key), title=title, section=section)
        if item is None:
            raise ReadError("It holds no documents, pages or links. Check what was exported.")

    package = Package("", ())
    package.title, items = _ArchiveReader(archive, name, budget, depth, package).read()
    package.items = checked(items)
    return package


def _plain(name: str) -> str:
    return _ENTITY.sub(lambda found: unescape(found[0]), _INLINE_TAG.sub("", name))


def _until_error(items: Iterator[Item], failed: Item) -> Iterator[Item]:
    """The items of one export or catalogue among others, and then `failed` if it breaks off."""
    try:
        for item in items:
            failed = replace(failed, listing=item.listing, id=failed.key)
            yield item
    except ReadError as error:
        yield as_partial(replace(failed, error=str(error)))


class _ArchiveReader:
    """Reads the items of one archive, which lies `depth` archives deep in an upload."""

    def __init__(
        self, archive: Archive, location: str, budget: Budget, depth: int, upload: Package
    ) -> None:
        self.location = location
        """The names of the upload and of the archives that lead to this one, as a path."""
        self.archive, self.budget, self.depth, self.upload = archive, budget, depth, upload
        self.exports: dict[str, dict[str, Member]] = {}
        self.loose: list[str] = []
        named = [(name, posixpath.basename(name)) for name in archive.members]
        markers = {
            name[: -len(marker)]: marker
            for name, marker in named
            if marker in _EXPORTS and (marker != "course.xml" or olx.is_course(archive, name))
        }
        for name, marker in named:
            folder = name[: -len(marker)]
            if marker in REFUSED and folder not in markers and REFUSED[marker][0](archive, name):
                markers[folder] = marker
        # Every file under an export is its reader's, so that nothing private is taken for a page.
        for name, member in archive.members.items():
            folders = (name[: slash.end()] for slash in re.finditer("^|/", name[:1000]))
            root = next((folder for folder in folders if folder in markers), None)
            if root is None:
                self.loose.append(name)
            else:
                self.exports.setdefault(root + markers[root], {})[name[len(root) :]] = member

    def read(self) -> tuple[str, Iterator[Item]]:
        """Return the archive's title, if it is one course export, and its items."""
        if len(self.exports) == 1 and not self.loose:
            return self._export(next(iter(self.exports)))
        return "", self._items()

    def _export(self, marker: str) -> tuple[str, Iterator[Item]]:
        archive = Archive(self.exports[marker], self.archive.limits)
        self.upload.has_learner_data = self.upload.has_learner_data or holds_learner_data(archive)
        if (name := posixpath.basename(marker)) in REFUSED:
            raise ReadError(REFUSED[name][1])
        export = _EXPORTS[name](Source(archive, self._unpack))
        return export.title, listed(
            export.items, Listing("export", "", export.course, export.partial)
        )

    def _export_in_folder(self, marker: str) -> Iterator[Item]:
        folder = posixpath.dirname(marker)
        for item in self._export(marker)[1]:
            yield under_path(replace(item, key=f"{folder}/{item.key}"), folder)

    def _items(self) -> Iterator[Item]:
        source = Source(self.archive, self._unpack_loose)
        pictures = Pictures(self.archive, {name: name for name in self.loose})
        material = self._material(pictures)
        for name, section in outline(self.archive, [*self.exports, *self.loose]).items():
            folder = posixpath.dirname(name)
            if name in self.exports:
                items = _until_error(self._export_in_folder(name), Item(folder, folder))
            elif name in material:
                found = source.file(name, name)
                items = (pictures.illustrated(i) if i.path == name else i for i in found)
            else:
                continue
            yield from (item.under(*section) for item in items)

    def _material(self, pictures: Pictures) -> set[str]:
        """The loose files that are resources: not tooling, and not there only for some page."""
        tools = tooling.tooling_among(self.archive, self.loose)
        names = {name for name in self.loose if name not in tools and not self._is_page_asset(name)}
        shown = pictures.shown_among(names)
        spare = tooling.spare_pictures(names, shown)
        within = "".join(f"{step}/" for step in self.location.split("/")[1:])
        self.upload.passed_over += (within + name for name in sorted((tools - shown) | spare))
        return names - shown - spare

    def _is_page_asset(self, name: str) -> bool:
        page = _PAGE_ASSETS.match(name)
        return bool(
            page and any(page[1] + end in self.archive.members for end in (".html", ".htm"))
        )

    def _unpack_loose(self, file: Item) -> Iterator[Item]:
        """Unpack a file outside any export, where a table may be a catalogue."""
        if file.filename.lower().endswith(ARCHIVES):
            return self._unpack(file, is_loose=True)
        return _until_error(self._rows_or_file(file), file)

    def _rows_or_file(self, file: Item) -> Iterator[Item]:
        table = file.filename, file.data, self.budget.limits
        if file.filename.lower().endswith(CATALOGUES) and catalogue.is_catalogue(*table):
            yield from (under_path(row, file.key) for row in catalogue.read(*table))
        else:
            yield precautions.checked(file, self.budget.limits, self.location)

    def _unpack(self, file: Item, *, is_loose: bool = False) -> Iterator[Item]:
        """Yield what an archive holds, under its title in its export, or a loose export's own."""
        if not file.filename.lower().endswith(ARCHIVES):
            yield file
            return
        # A folder has no size of its own, so each archive in it is an upload by itself.
        budget = self.budget if self.depth else Budget(self.budget.limits, len(file.data))
        failed = replace(file, data=b"")  # it may be a backup, with learners' data
        try:
            if self.depth >= budget.limits.nesting:
                raise ReadError(
                    f"Archives are nested deeper than the limit of {budget.limits.nesting}. "
                    "Unpack this one and upload what it holds."
                )
            with open_archive(BytesIO(file.data), budget) as archive:
                location = f"{self.location}/{file.path}"
                reader = _ArchiveReader(archive, location, budget, self.depth + 1, self.upload)
                title, items = reader.read()
                for item in items:
                    item = under_path(replace(item, key=f"{file.key}/{item.key}"), file.key)
                    if item.listing and item.listing.path == file.key:
                        failed = replace(failed, listing=item.listing, id=file.key)
                    yield item.within(file.access).under(title if is_loose else file.title)
        except ReadError as error:
            if self.depth and budget.exceeded:
                raise
            yield as_partial(replace(failed, error=str(error)))
