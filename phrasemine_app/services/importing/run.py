"""Run an import: match each item, then add it, update its resource or leave it out."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO, Self

from django.db import transaction

from phrasemine_app.conf import options
from phrasemine_app.formats.attachments import is_table
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.isolation.parent import on_disk, open_isolated
from phrasemine_app.formats.packages import Item, Package, is_package, open_package
from phrasemine_app.models import Course, MiningState, Resource, Tombstone
from phrasemine_app.models.bulk import set_rows
from phrasemine_app.models.fields import SOURCE_LENGTH, fitted, storable
from phrasemine_app.models.resources import POSITION_STEP
from phrasemine_app.services.importing.batch import Batch, Filing
from phrasemine_app.services.importing.items import Arrival
from phrasemine_app.services.importing.matching import (
    Candidate,
    Group,
    Matching,
    match_document,
    match_package,
    resembles_unpublished,
)
from phrasemine_app.services.importing.positions import keep_places, positions_in
from phrasemine_app.services.importing.report import Report
from phrasemine_app.services.importing.stored import Origin, Stored, StoredResources
from phrasemine_app.services.resources import ingest, publishing, tombstones

BATCH_BYTES = 128 * 1024 * 1024
_CHUNK_BYTES = 1024 * 1024
_BACKUP_MEMBERS = (b"moodle_backup.xml", b"users.xml")


@dataclass(frozen=True)
class Options:
    """What the uploader asked for."""

    publish: bool = False
    """Publish all that the source does not hide and staff have not unpublished, unreviewed."""
    restore_deleted: bool = False
    """Add again what staff deleted from an earlier import of the same package."""


def import_paths(
    course: Course,
    paths: Iterable[Path],
    *,
    publish: bool = False,
    restore_deleted: bool = False,
    after_each: Callable[[], None] | None = None,
    progress: Callable[[], object] = lambda: None,
) -> Report:
    """Import files and folders. With `after_each`, every resource is committed alone before it."""
    paths = list(paths)
    with _Import(course, Options(publish, restore_deleted), after_each, progress) as run:
        run.alone = len(paths) == 1
        for path in paths:
            name = storable(path.resolve().name if path.is_dir() else path.name)
            try:
                run.add(path, name, is_folder=path.is_dir(), folder=path.resolve().parent.name)
            except ReadError as error:
                run.add_document(Item(name, filename=name, data=_original(path), error=str(error)))
        return run.finish()


def import_upload(
    course: Course, name: str, file: IO[bytes], asked: Options, *, is_folder: bool = False
) -> Report:
    """Import a stored upload, on a worker. Raises `ReadError` for a package that will not open."""
    with _Import(course, asked, None, lambda: None) as run:
        with on_disk(file) as path:
            run.add(path, name, is_folder=is_folder)
        return run.finish()


def import_package(course: Course, name: str, package: Package, spared: Collection[int]) -> Report:
    """Import and publish an open package. The `spared` resources stay, though it lacks them."""
    with _Import(course, Options(publish=True), None, lambda: None) as run:
        run.spared = spared
        run.add_package(package, name, is_folder=False)
        return run.finish()


def may_be_backup(name: str, file: IO[bytes]) -> bool:
    """Whether a package that will not open may be a Moodle backup, and so hold learners' data."""
    if name.lower().endswith(".mbz"):
        return True
    tail = b""
    while chunk := file.read(_CHUNK_BYTES):
        # A zip or a tar has its members' names in plain text, however damaged it is.
        if any(marker in tail + chunk for marker in _BACKUP_MEMBERS):
            return True
        tail = chunk[-100:]
    return False


class _Import:
    """One run, over any number of documents and packages."""

    def __init__(
        self,
        course: Course,
        asked: Options,
        after_each: Callable[[], None] | None,
        progress: Callable[[], object],
    ) -> None:
        self.course, self.asked = course, asked
        self.after_each, self.progress = after_each, progress
        self.report = Report()
        self.batch = Batch(course, self.report, publish=asked.publish)
        self.next_position = ingest.next_position(course)
        self.alone = True
        """The run is of one path. A document that is sent by itself overrules staff's edits."""
        self.spared: Collection[int] = ()
        self._stored: StoredResources | None = None
        self._once_deleted: list[tuple[Arrival, str, Tombstone]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.batch.abandon()  # It is empty, unless the run has failed.

    @property
    def stored(self) -> StoredResources:
        if self._stored is None:
            self._stored = StoredResources(self.course)
        return self._stored

    def add(self, path: Path, name: str, *, is_folder: bool, folder: str = "") -> None:
        """Import a path. `folder`, which holds it, tells apart two documents of one name."""
        limits = options().limits
        if is_folder or is_package(name):
            with open_isolated(path, f"{name}.tar" if is_folder else name, limits) as package:
                first = next(iter(package.items))
                if is_table(name) and not (is_folder or first.listing):
                    self.add_document(first, storable(folder))
                else:
                    self.add_package(package, fitted(name)[:SOURCE_LENGTH], is_folder=is_folder)
        else:
            with open_package(path, name, limits) as document:
                self.add_document(next(iter(document.items)), storable(folder))

    def add_document(self, item: Item, folder: str = "") -> None:
        arrival = Arrival(item)
        resource, namesakes = match_document(self.stored, arrival)
        key = tombstones.key_digest("", arrival.key)
        if resource:
            filing = _in_place(self._filing(arrival, resource.origin, resource.position), resource)
            self._update(resource, arrival, None if resource.source else filing, is_document=True)
        elif tombstone := self.stored.tombstones.take(key, digest=arrival.digest):
            self._once_deleted.append((arrival, folder, tombstone))
        else:
            filing = self._filing(arrival, Origin(), self.next_position)
            self._insert(arrival, filing, folder, None, namesakes)
        self._step()

    def finish(self) -> Report:
        """Settle the documents that staff once deleted, knowing now what came with them."""
        self._flush()
        starts_afresh = not self.report.keys
        for arrival, folder, tombstone in self._once_deleted:
            if starts_afresh or self.asked.restore_deleted:
                filing = self._filing(arrival, Origin(), self.next_position)
                self._insert(arrival, filing, folder, tombstone, [])
            else:
                self.report.deleted.append(arrival.key)
        self._flush()
        return self.report

    def add_package(self, package: Package, name: str, *, is_folder: bool) -> None:
        if self.batch.size:  # documents that came before it in this run may be its namesakes
            self._flush()
            self._stored = None
        if package.title and self.course.title == self.course.slug:
            self.course.title = package.title[:255]
            self.course.save(update_fields=["title"])
        matching = match_package(self.stored, name, package.items)
        earlier = {each.id: each for group in matching.groups.values() for each in group.earlier}
        whole = not any(group.partial for group in matching.groups.values())
        own = {pk for pk, each in earlier.items() if whole and not each.is_moved_by_staff}
        start = min((earlier[pk].position for pk in own), default=self.next_position)
        before = positions_in(self.course) if own else {}
        positions = count(start, POSITION_STEP)
        for number, item in enumerate(package.items):
            # A folder's name is a section, unless the folder is just an unpacked export.
            is_filed = is_folder and (item.listing is None or item.listing.path)
            arrival = Arrival(item.under(name) if is_filed else item)
            group = matching.groups[item.listing]
            origin = Origin(matching.source, group.path, group.course)
            filing = self._filing(arrival, origin, next(positions))
            tombstone = matching.tombstones.get(number)
            if resource := matching.matched.get(number):
                if not (whole and resource.id in earlier) and resource.source:
                    filing = _in_place(filing, resource)
                is_own = resource.id in earlier or resource.source in ("", matching.source)
                self._update(resource, arrival, filing if is_own else None, is_document=False)
            elif tombstone and self._stays_deleted(tombstone, matching):
                self.report.deleted.append(arrival.key)
                self.report.has_deleted_words |= tombstone.digest in arrival.digests
            else:
                namesakes = matching.unmatched.get(number, [])
                self._insert(arrival, filing, matching.source, tombstone, namesakes)
            self._step()
        self._flush()
        if own := own.intersection(resource.id for resource in matching.matched.values()):
            keep_places(self.course, before, own, end=next(positions))
            self.next_position = ingest.next_position(self.course)
        self.report.source = matching.source
        self.report.superseded |= {each.source for each in earlier.values() if whole}
        self.report.has_learner_data |= package.has_learner_data
        self.report.passed_over += package.passed_over
        self._settle_missing(matching)
        self._stored = None

    def _stays_deleted(self, tombstone: Tombstone, matching: Matching) -> bool:
        """Whether to leave an item out, which is so if the rest of its package is still here."""
        if self.asked.restore_deleted or matching.starts_afresh:
            return False
        return bool(matching.matched) or self.stored.has_source(tombstone.source)

    def _filing(self, arrival: Arrival, origin: Origin, position: int) -> Filing:
        item = arrival.item
        self.next_position = max(self.next_position, position + POSITION_STEP)
        place = *origin, arrival.source_key, arrival.path, item.section, position
        return Filing(*place, item.hidden, item.opens, item.closes, gone=False)

    def _insert(
        self,
        arrival: Arrival,
        filing: Filing,
        scope: str,
        tombstone: Tombstone | None,
        namesakes: list[Candidate],
    ) -> None:
        """Add a resource. If its key is taken, it gets one that starts with `scope`."""
        if arrival.key in self.stored.mirror_keys:
            self.report.refused[arrival.key] = str(ingest.MIRRORED)
            return
        key = self.stored.claim_key(arrival.key, scope)
        kept_back = tombstone.approved is False if tombstone else resembles_unpublished(namesakes)
        self.batch.add(key, arrival, filing, tombstone, kept_back=kept_back)
        self.report.held += [key] if filing.held else []
        self.report.doubtful += [key] if arrival.item.is_doubtful else []
        self.report.attached += [key] if arrival.is_attachment and not arrival.item.error else []
        shares_name = any(each.same_key or not filing.source for each in namesakes)
        if tombstone:
            self.report.restored.append(key)
        elif shares_name or (key != arrival.key and not filing.source):
            self.report.beside.append(key)
        if arrival.item.listing and (tombstone or namesakes or arrival.is_attachment):
            self.report.titles[key] = arrival.title

    def _update(
        self, resource: Stored, arrival: Arrival, filing: Filing | None, *, is_document: bool
    ) -> None:
        """Bring a resource up to date. With no `filing`, it belongs to another source."""
        if arrival.former.digest == resource.digest:
            arrival = arrival.former
        if filing is None:
            # Only its own source may open what that source has closed.
            filing = Filing._make(getattr(resource, name) for name in Filing._fields)
            filing = filing._replace(held=True, opens=None) if arrival.item.hidden else filing
        self.batch.refile(resource, filing)
        self.report.held += [resource.key] if filing.held else []

        if arrival.item.listing:
            self.report.titles[resource.key] = resource.title
        if fault := self._update_content(resource, arrival, overrules=is_document and self.alone):
            self.report.refused[resource.key] = fault
        elif arrival.digest != resource.digest and not (is_document and resource.source):
            self.batch.note_digest(resource, arrival)

    def _update_content(self, resource: Stored, arrival: Arrival, *, overrules: bool) -> str:
        """Offer the item as the resource's next version, if it is one. Returns why it cannot be."""
        source_changed = arrival.digest != resource.digest
        if overrules or self.stored.may_differ_from_source(resource):
            in_place = resource.has_content_of(arrival)
        else:
            in_place = not source_changed
        has_new_pictures = self.batch.illustrate(resource, arrival)
        if self.stored.waiting_digests.get(resource.id) == arrival.digest:
            self.batch.offer_again(resource, over_edits=overrules)
        elif in_place and not has_new_pictures:
            self.batch.confirm(resource, arrival)
        elif not (in_place or source_changed or overrules):
            self.report.edited.append(resource.key)
        elif fault := arrival.item.error or (resource.is_sound and arrival.fault):
            return fault
        else:
            self.batch.offer(resource, arrival, over_edits=overrules)
        return ""

    @transaction.atomic
    def _settle_missing(self, matching: Matching) -> None:
        """Mark what the earlier imports held and this one does not, and list it with this one."""
        MiningState.lock(self.course.pk)
        matched = {*self.spared, *(resource.id for resource in matching.matched.values())}
        for group in matching.groups.values():
            missing = [each for each in group.earlier if each.id not in matched]
            if group.partial or not missing:
                continue
            ids, keys = [each.id for each in missing], [each.key for each in missing]
            set_rows(Resource, {"gone": True, "source": matching.source}, pk__in=ids)
            self.report.titles |= {each.key: each.title for each in missing if group.listing}
            if _is_complete(group, missing):
                publishing.hold_back(ids)
                self.report.withdrawn += keys
            else:
                self.report.gone += keys
        for rows in (self.course.tombstones, self.course.uploads):
            rows.filter(source__in=self.report.superseded).update(source=matching.source)

    def _step(self) -> None:
        self.progress()
        if self.after_each or self.batch.size > BATCH_BYTES:
            self._flush()
        if self.after_each:
            self.after_each()

    def _flush(self) -> None:
        self.batch.write()
        self.batch = Batch(self.course, self.report, publish=self.asked.publish)


def _in_place(filing: Filing, resource: Stored) -> Filing:
    """Keep a resource's place against a piece of its source, which may lack the outer sections."""
    new, old = filing.source_section, resource.source_section
    is_inner = old[len(old) - len(new) :] == new
    return filing._replace(position=resource.position, source_section=old if is_inner else new)


def _is_complete(group: Group, missing: list[Stored]) -> bool:
    """Whether a group is all of its source, so that what it lacks has been taken out of that.

    A folder may be a partial one, and so may a catalogue with under half of the rows that it had.
    """
    if group.listing is None:
        return False
    newly_missing = sum(not each.gone for each in missing)
    return group.listing.kind == "export" or newly_missing <= len(group.earlier) - len(missing)


def _original(path: Path) -> bytes:
    """The bytes of a package that failed, to be kept, unless they are private or past the limit."""
    with suppress(OSError), path.open("rb") as file:
        if path.stat().st_size <= options().limits.file_size and not may_be_backup(path.name, file):
            return path.read_bytes()
    return b""
