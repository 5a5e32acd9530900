"""Import files, folders, exports and catalogues: update by key, and skip what is unchanged."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import F

from phrasemine_app.conf import options
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.isolation import on_disk, open_isolated
from phrasemine_app.formats.packages import Item, is_package, open_package
from phrasemine_app.formats.packages.item import ARCHIVES
from phrasemine_app.models import Course, MiningState, Resource
from phrasemine_app.models.bulk import (
    chunks,
    insert_rows,
    select_values,
    update_rows,
)
from phrasemine_app.models.resources import POSITION_STEP, TITLE_LENGTH, URL_LENGTH, upload_storage
from phrasemine_app.services import ingest, queue, saves
from phrasemine_app.services.keys import fitted

BATCH_BYTES = 128 * 1024 * 1024


@dataclass
class Report:
    """What became of each key."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    """Drafts that their source marks hidden."""
    gone: list[str] = field(default_factory=list)
    """No longer in the package that they came from. They are not deleted."""
    refused: dict[str, str] = field(default_factory=dict)
    """Why an item could not replace the resource with its key, which stays as it was."""

    @property
    def keys(self) -> list[str]:
        return [*self.added, *self.updated, *self.unchanged]


def import_paths(
    course: Course,
    paths: Iterable[Path],
    *,
    publish: bool = False,
    after_each: Callable[[], None] | None = None,
    progress: Callable[[], object] = lambda: None,
) -> Report:
    """With `after_each`, every resource is committed alone and then that is called."""
    run = _Import(course, publish, after_each, progress)
    for path in paths:
        name = _storable(path.resolve().name if path.is_dir() else path.name)
        try:
            run.add(path, name, is_folder=path.is_dir(), folder=path.resolve().parent.name)
        except ReadError as error:
            run.add_failure(Item(name, filename=name, data=_original(path), error=str(error)))
    return run.finish()


def import_upload(
    course: Course, name: str, file: IO[bytes], *, is_folder: bool = False, publish: bool = False
) -> Report:
    """For a worker: a request calls `uploads.receive`. Raises `ReadError` for a bad package."""
    run = _Import(course, publish, None, lambda: None)
    with on_disk(file) as path:
        run.add(path, name, is_folder=is_folder)
    return run.finish()


class _Known(NamedTuple):
    id: int
    digest: str
    source: str
    position: int
    held: bool
    gone: bool
    state: str
    part_of: int | None
    origin: str


class _Row(NamedTuple):
    """The fields that an item sets."""

    title: str
    body: str
    format: str
    file: str
    url: str
    digest: str
    held: bool
    source: str
    position: int


class _Import:
    """One run. Items gather in memory and are written in bulk."""

    def __init__(
        self,
        course: Course,
        publish: bool,
        after_each: Callable[[], None] | None,
        progress: Callable[[], object],
    ) -> None:
        self.course, self.publish = course, publish
        self.after_each, self.progress = after_each, progress
        rows = course.resources.values_list("key", *_Known._fields)
        self.known = {row[0]: _Known._make(row[1:]) for row in rows}
        self.next_position = ingest.next_position(course)
        self.report = Report()
        self.seen: set[str] = set()
        self.sources: dict[str, str] = {}
        self.batch = _Batch(course, publish)

    def add(self, path: Path, name: str, *, is_folder: bool, folder: str = "") -> None:
        """`folder` is the one that holds it, which tells apart two documents of one name."""
        limits = options().limits
        if not (is_folder or is_package(name)):
            with open_package(path, name, limits) as document:
                self._add(
                    next(iter(document.items)), "", _storable(folder), False, self.next_position
                )
            return
        source = fitted(name)[:255]
        earlier = [k.position for k in self.known.values() if k.source == source]
        positions = count(min(earlier, default=self.next_position), POSITION_STEP)
        with open_isolated(path, f"{name}.tar" if is_folder else name, limits) as opened:
            if opened.title and self.course.title == self.course.slug:
                self.course.title = opened.title[:255]
                self.course.save(update_fields=["title"])
            plain = not opened.title and name.lower().endswith(ARCHIVES)
            by_path = is_folder or plain or name.lower().endswith(".zip")
            keys = [self._add(i, source, source, by_path, next(positions)) for i in opened.items]
        self.sources |= dict.fromkeys([source, *self._superseded(keys)], source)

    def add_failure(self, item: Item) -> None:
        self._add(item, fitted(item.key)[:255], "", False, self.next_position)

    def finish(self) -> Report:
        self.batch.write()
        listed = self.sources.keys() - {""}
        self.report.gone = [
            key for key, was in self.known.items() if was.source in listed and key not in self.seen
        ]
        gone = set(self.report.gone)
        changed = (key for key in gone | self.seen if key in self.known)
        # What has gone passes to the newer export, and is listed with it.
        heirs = [(self.sources[self.known[key].source], self.known[key].id) for key in gone]
        marks = [
            (k in gone, self.known[k].id) for k in changed if self.known[k].gone != (k in gone)
        ]
        with transaction.atomic():
            MiningState.lock(self.course.pk)
            update_rows(Resource, ["gone"], marks)
            update_rows(Resource, ["source"], heirs)
        return self.report

    def _superseded(self, keys: list[str]) -> set[str]:
        """Sources that a package holds most of: each export of a course has a new file name."""
        sizes = Counter(was.source for was in self.known.values())
        shared = Counter(self.known[key].source for key in keys if key in self.known)
        return {source for source, size in shared.items() if 2 * size > sizes[source]}

    def _add(self, item: Item, source: str, scope: str, by_path: bool, position: int) -> str:
        digest = _digest(item)
        key = self._key(item, digest, source, scope, by_path)
        was = self.known.get(key)
        self.seen.add(key)
        if was and not source:
            source, position = was.source, was.position
        self.next_position = max(self.next_position, position + POSITION_STEP)
        if item.hidden:
            self.report.held.append(key)
        if was is None:
            self.report.added.append(key)
            self.batch.add(key, item, self._row(item, digest, source, position))
        elif was.origin:
            self.report.refused[key] = str(ingest.MIRRORED)
        elif was.digest == digest:
            self.report.unchanged.append(key)
            self.batch.keep(was, item, source, position)
        elif error := item.error or ingest.replacement_fault(was.state, item.filename, item.data):
            self.report.refused[key] = error
            if item.hidden and not item.error:  # the old file stays, but not in learners' sight
                self.batch.keep(was, item, source, position)
        else:
            self.report.updated.append(key)
            self.batch.keep(was, item, source, position)
            self.batch.replace(was.id, self._row(item, digest, source, position))
        self.progress()
        if self.after_each or self.batch.size > BATCH_BYTES:
            self.batch.write()
            self.batch = _Batch(self.course, self.publish)
        if self.after_each:
            self.after_each()
        return key

    def _key(self, item: Item, digest: str, source: str, scope: str, by_path: bool) -> str:
        """The item's own key, unless that would overwrite a different resource.

        An id names the same thing in every export, but two folders may each hold an `intro.md`.
        """
        own, scoped = fitted(item.key), fitted(f"{scope}/{item.key}")
        was, moved = self.known.get(own), self.known.get(scoped)
        foreign = was and (
            was.part_of or (by_path and was.source != source and was.digest != digest)
        )
        if own and not (own in self.seen or foreign or (moved and moved.source == source)):
            return own
        if scope and scoped not in self.seen:
            return scoped
        copies = (fitted(f"{item.key} ({number})") for number in count(2))
        return next(key for key in copies if key not in self.seen)

    def _row(self, item: Item, digest: str, source: str, position: int) -> _Row:
        file = ""
        if item.filename:
            file_field = Resource._meta.get_field("file")
            name = file_field.generate_filename(Resource(course=self.course), _safe(item.filename))
            file = upload_storage().save(name, ContentFile(item.data), file_field.max_length)
        title, body = _storable(item.title)[:TITLE_LENGTH], _storable(item.body)
        url = _storable(item.url) if len(item.url) <= URL_LENGTH else ""
        return _Row(title, body, item.format, file, url, digest, item.hidden, source, position)


class _Batch:
    """Rows that are written in one transaction, with the work that they call for."""

    def __init__(self, course: Course, publish: bool) -> None:
        self.course, self.publish = course, publish
        self.size = 0
        self.new: dict[str, tuple[_Row, str]] = {}
        self.replaced: dict[int, _Row] = {}
        self.moved: list[tuple[bool, str, int, int]] = []
        self.shifts: dict[int, int] = {}
        self.visibility: dict[bool, list[int]] = {True: [], False: []}

    def add(self, key: str, item: Item, row: _Row) -> None:
        self.new[key] = row, item.error
        self.size += len(row.body) + 1000

    def replace(self, resource_id: int, row: _Row) -> None:
        self.replaced[resource_id] = row
        self.size += len(row.body) + 1000

    def keep(self, was: _Known, item: Item, source: str, position: int) -> None:
        hidden = item.hidden
        if (was.held, was.source, was.position) != (hidden, source, position):
            self.moved.append((hidden, source, position, was.id))
            self.shifts[was.id] = position - was.position
        if hidden and not was.held:
            self.visibility[False].append(was.id)
        elif self._publishes(hidden, item.error):
            self.visibility[True].append(was.id)

    def write(self) -> None:
        try:
            with transaction.atomic():
                MiningState.lock(self.course.pk)
                self._insert()
                self._update()
        except BaseException:
            rows = [*(row for row, _ in self.new.values()), *self.replaced.values()]
            saves.discard_files(row.file for row in rows)
            raise

    def _publishes(self, hidden: bool, error: str) -> bool:
        """A backup that would not open may hold anything, and its original can be downloaded."""
        return self.publish and not hidden and not error

    def _insert(self) -> None:
        pending, failed = Resource.State.PENDING.value, Resource.State.FAILED.value
        insert_rows(
            Resource,
            ["key", *_Row._fields, "published", "state", "error"],
            (
                (key, *row, self._publishes(row.held, error), failed if error else pending, error)
                for key, (row, error) in self.new.items()
            ),
            course=self.course.pk,
        )
        keys = [key for key, (_, error) in self.new.items() if not error]
        ids = select_values(Resource, "pk", course=self.course.pk, key__in=keys)
        queue.enqueue(self.course.pk, queue.Job.READ, sorted(ids))

    def _update(self) -> None:
        for some in chunks(self.replaced):
            files = Resource.objects.filter(pk__in=some).values_list("file", flat=True)
            saves.discard_files(files)
        update_rows(Resource, _Row._fields, [(*row, pk) for pk, row in self.replaced.items()])
        queue.read_again(self.course.pk, self.replaced)
        update_rows(Resource, ["held", "source", "position"], self.moved)
        if self.shifts:
            parts = self.course.resources.exclude(part_of=None)
            for pk in set(parts.values_list("part_of", flat=True)) & self.shifts.keys():
                parts.filter(part_of=pk).update(position=F("position") + self.shifts[pk])
        for published, ids in self.visibility.items():
            for some in chunks(ids):
                others = Resource.objects.filter(pk__in=some, published=not published)
                others.update(published=published)


def _digest(item: Item) -> str:
    labels = [item.title, item.filename, item.format, item.url, item.error, len(item.body)]
    digest = sha256(f"{labels}{item.body}".encode(errors="surrogatepass"))
    digest.update(item.data)
    return digest.hexdigest()


def _original(path: Path) -> bytes:
    """The bytes of a package that failed, to be kept, unless they are past the limit of a file."""
    if path.is_file() and path.stat().st_size <= options().limits.file_size:
        with suppress(OSError):
            return path.read_bytes()
    return b""


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")


def _safe(filename: str) -> str:
    name = PurePosixPath(_storable(filename).replace("\\", "/")).name
    return name if any(map(str.isalnum, name)) else "file"
