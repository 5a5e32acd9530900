"""Run an import: match each item, then add it, update its resource or leave it out."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO

from django.db import transaction

from phrasemine_app.conf import options
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.isolation.parent import on_disk, open_isolated
from phrasemine_app.formats.packages import Item, Package, is_package, open_package
from phrasemine_app.models import Course, MiningState, Resource, Tombstone
from phrasemine_app.models.bulk import set_rows
from phrasemine_app.models.fields import SOURCE_LENGTH
from phrasemine_app.models.resources import POSITION_STEP
from phrasemine_app.services.importing.batch import Batch, Filing
from phrasemine_app.services.importing.items import Arrival
from phrasemine_app.services.importing.matching import (
    Group,
    Matching,
    match_document,
    match_package,
)
from phrasemine_app.services.importing.report import Report
from phrasemine_app.services.importing.stored import Origin, Stored, StoredResources
from phrasemine_app.services.keys import fitted, storable
from phrasemine_app.services.resources import ingest, publishing, tombstones

BATCH_BYTES = 128 * 1024 * 1024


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
    run = _Import(course, Options(publish, restore_deleted), after_each, progress)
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
    run = _Import(course, asked, None, lambda: None)
    with on_disk(file) as path:
        run.add(path, name, is_folder=is_folder)
    return run.finish()


def is_backup(name: str) -> bool:
    """Whether a package is of a kind that holds learners' data unless it is shown not to."""
    return name.lower().endswith(".mbz")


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
        self._stored: StoredResources | None = None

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
                self._add_package(package, fitted(name)[:SOURCE_LENGTH])
        else:
            with open_package(path, name, limits) as document:
                self.add_document(next(iter(document.items)), storable(folder))

    def add_document(self, item: Item, folder: str = "") -> None:
        arrival = Arrival(item)
        resource, has_namesakes = match_document(self.stored, arrival)
        if resource:
            filing = self._filing(arrival, resource.origin, resource.position)
            self._update(resource, arrival, None if resource.source else filing, alone=True)
        else:
            tombstone = self.stored.tombstones.take(digest=arrival.digest)
            filing = self._filing(arrival, Origin(), self.next_position)
            key = self._insert(arrival, filing, folder, tombstone)
            self.report.beside += [key] if key and (has_namesakes or key != arrival.key) else []
        self._step()

    def finish(self) -> Report:
        self._flush()
        return self.report

    def _add_package(self, package: Package, name: str) -> None:
        if self.batch.size:  # documents that came before it in this run may be its namesakes
            self._flush()
            self._stored = None
        if package.title and self.course.title == self.course.slug:
            self.course.title = package.title[:255]
            self.course.save(update_fields=["title"])
        matching = match_package(self.stored, name, package.items)
        earlier = {each.id: each for group in matching.groups.values() for each in group.earlier}
        whole = not any(group.partial for group in matching.groups.values())
        start = min((each.position for each in earlier.values() if whole), default=None)
        positions = count(self.next_position if start is None else start, POSITION_STEP)
        sources = {matching.source, *(each.source for each in earlier.values())}
        for number, item in enumerate(package.items):
            arrival, group = Arrival(item), matching.groups[item.listing]
            origin = Origin(matching.source, group.path, group.course)
            filing = self._filing(arrival, origin, next(positions))
            if resource := matching.matched.get(number):
                filing = filing if whole else filing._replace(position=resource.position)
                is_own = resource.id in earlier or not resource.source
                self._update(resource, arrival, filing if is_own else None, alone=False)
            else:
                key = tombstones.key_digest(group.path, arrival.source_key)
                tombstone = self.stored.tombstones.take(key, sources, arrival.digest)
                # With nothing of it left in the course, staff are plainly starting afresh.
                if tombstone and matching.matched and not self.asked.restore_deleted:
                    self.report.deleted.append(arrival.key)
                elif key := self._insert(arrival, filing, matching.source, tombstone):
                    self.report.beside += [key] if number in matching.beside else []
            self._step()
        self._flush()
        self._settle_missing(matching, sources)
        self._stored = None
        self.report.source = matching.source
        self.report.has_learner_data |= package.has_learner_data

    def _filing(self, arrival: Arrival, origin: Origin, position: int) -> Filing:
        item = arrival.item
        self.next_position = max(self.next_position, position + POSITION_STEP)
        dates = item.opens, item.closes
        return Filing(*origin, arrival.source_key, position, item.hidden, *dates, gone=False)

    def _insert(
        self, arrival: Arrival, filing: Filing, scope: str, tombstone: Tombstone | None
    ) -> str:
        """Add a resource, and return its key. That is blank if a host's row has the item's key."""
        if arrival.key in self.stored.mirror_keys:
            self.report.refused[arrival.key] = str(ingest.MIRRORED)
            return ""
        key = self.stored.claim_key(arrival.key, scope)
        self.batch.add(key, arrival, filing, tombstone)
        self.report.held += [key] if filing.held else []
        return key

    def _update(
        self, resource: Stored, arrival: Arrival, filing: Filing | None, *, alone: bool
    ) -> None:
        """Bring a resource up to date. With no `filing`, it belongs to another source."""
        if filing is None:
            # Only its own source may open what that source has closed.
            filing = Filing._make(getattr(resource, name) for name in Filing._fields)
            filing = filing._replace(held=True, opens=None) if arrival.item.hidden else filing
        self.batch.refile(resource, filing)
        self.report.held += [resource.key] if filing.held else []

        # A package that still holds what it held before must not undo a change made since.
        is_news = alone or arrival.digest != resource.digest
        may_differ = alone or self.stored.may_differ_from_source(resource)
        if self.stored.waiting_digests.get(resource.id) == arrival.digest:
            self.batch.offer_again(resource, over_edits=alone)
        elif resource.has_content_of(arrival) if may_differ else not is_news:
            self.batch.confirm(resource, arrival)
        elif not is_news:
            self.report.edited.append(resource.key)
        elif fault := arrival.item.error or (resource.is_sound and arrival.fault):
            self.report.refused[resource.key] = fault
            return
        else:
            self.batch.offer(resource, arrival, over_edits=alone)
        if arrival.digest != resource.digest and not (alone and resource.source):
            self.batch.note_digest(resource, arrival)

    @transaction.atomic
    def _settle_missing(self, matching: Matching, sources: set[str]) -> None:
        """Mark what the earlier imports held and this one does not, and list it with this one."""
        MiningState.lock(self.course.pk)
        matched = {resource.id for resource in matching.matched.values()}
        for group in matching.groups.values():
            missing = [each for each in group.earlier if each.id not in matched]
            if group.partial or not missing:
                continue
            ids, keys = [each.id for each in missing], [each.key for each in missing]
            set_rows(Resource, {"gone": True, "source": matching.source}, pk__in=ids)
            if _is_complete(group, missing):
                publishing.hold_back(ids)
                self.report.withdrawn += keys
            else:
                self.report.gone += keys
        superseded = [
            source for source in sources if not self.course.resources.filter(source=source).exists()
        ]
        self.course.tombstones.filter(source__in=superseded).update(source=matching.source)

    def _step(self) -> None:
        self.progress()
        if self.after_each or self.batch.size > BATCH_BYTES:
            self._flush()
        if self.after_each:
            self.after_each()

    def _flush(self) -> None:
        self.batch.write()
        self.batch = Batch(self.course, self.report, publish=self.asked.publish)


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
    keepable = path.is_file() and not is_backup(path.name)
    if keepable and path.stat().st_size <= options().limits.file_size:
        with suppress(OSError):
            return path.read_bytes()
    return b""
