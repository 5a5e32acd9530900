"""The writes of an import, gathered in memory and made in one transaction."""

from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction

from phrasemine_app.formats.sections import Section
from phrasemine_app.models import Course, MiningState, Resource, Revision, Tombstone
from phrasemine_app.models.bulk import (
    chunks,
    filter_in,
    insert_records,
    insert_rows,
    set_rows,
    update_rows,
)
from phrasemine_app.models.watching import FILING
from phrasemine_app.services.importing.illustrations import Illustrations, Row
from phrasemine_app.services.importing.items import Arrival
from phrasemine_app.services.importing.report import Report
from phrasemine_app.services.importing.stored import Stored
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.resources import files, publishing, revisions, tombstones

_ROW_BYTES = 1000


class Filing(NamedTuple):
    """Where an item stands in its source, and whether and when the source shows it."""

    source: str
    source_listing: str
    source_course: str
    source_key: str
    source_path: str
    source_section: Section
    position: int
    held: bool
    opens: datetime | None
    closes: datetime | None
    gone: bool


class Batch:
    """Some items' writes. Whatever depends on staff's decisions is settled under the lock."""

    def __init__(self, course: Course, report: Report, *, publish: bool) -> None:
        self.course, self.report, self.publish = course, report, publish
        self._ids = course.resources.values_list("pk", flat=True)
        self.size = 0
        """Roughly the bytes that it holds."""
        self._new: list[tuple[dict[str, Any], Tombstone | None]] = []
        self._matched: dict[int, Stored] = {}
        self._filings: dict[int, Filing] = {}
        self._digests: dict[int, str] = {}
        self._offers: dict[int, tuple[str, ...]] = {}
        self._offered: dict[int, bool] = {}
        """By resource, whether its waiting revision may replace staff's edits."""
        self._confirmed: dict[int, str] = {}
        """By resource, the title that its source gives it."""
        self._stored_files: list[str] = []
        self._illustrations = Illustrations(course)
        self._new_pictures: dict[str, list[Row]] = {}
        """By the key of a new resource."""
        self._pictures: dict[int, list[Row]] = {}

    def add(
        self,
        key: str,
        arrival: Arrival,
        filing: Filing,
        tombstone: Tombstone | None,
        *,
        kept_back: bool,
    ) -> None:
        """Add a new resource, or bring back the one that a tombstone stands for.

        One that is `kept_back` counts as unpublished by staff.
        """
        item = arrival.item
        approved = False if kept_back else self.publish or None
        self.report.unpublished += [key] if kept_back and self.publish else []
        published = bool(approved) and not (item.hidden or item.error)
        row = {
            "key": key,
            **dict(zip(revisions.FIELDS, self._content(arrival), strict=True)),
            **filing._asdict(),
            "section": filing.source_section,
            "source_title": arrival.title,
            "source_url": arrival.url,
            "digest": arrival.digest,
            "published": published,
            "approved": None if published else approved,
            "state": (Resource.State.FAILED if item.error else Resource.State.PENDING).value,
            "error": item.error,
        }
        self._new.append((row, tombstone))
        if item.pictures:
            self._new_pictures[key] = self._illustrations.rows_for(item)
        self.report.added.append(key)

    def refile(self, resource: Stored, filing: Filing) -> None:
        """Record what the source now says of a resource, apart from its content."""
        if filing != tuple(getattr(resource, name) for name in Filing._fields):
            self._filings[resource.id] = filing
        self._matched[resource.id] = resource
        self.size += _ROW_BYTES

    def illustrate(self, resource: Stored, arrival: Arrival) -> bool:
        """Record the pictures that came with an item. Returns whether any of them is new."""
        if not arrival.item.pictures:
            return False
        self._pictures[resource.id] = rows = self._illustrations.rows_for(arrival.item)
        return bool(self._illustrations.changed(resource.id, rows))

    def note_digest(self, resource: Stored, arrival: Arrival) -> None:
        """Record that the resource's source now holds this item."""
        self._digests[resource.id] = arrival.digest

    def confirm(self, resource: Stored, arrival: Arrival) -> None:
        """Record that the resource is as the item has it, so that no other version is awaited."""
        title = arrival.title or resource.source_title
        if resource.edited or (arrival.digest, title) != (resource.digest, resource.source_title):
            self._confirmed[resource.id] = title

    def offer(self, resource: Stored, arrival: Arrival, *, over_edits: bool) -> None:
        """Offer an item as a resource's next version. `over_edits` lets it replace an edit."""
        file = resource.file if resource.has_file_of(arrival) else ""
        self._offers[resource.id] = (*self._content(arrival, file), arrival.digest)
        self.offer_again(resource, over_edits=over_edits)

    def offer_again(self, resource: Stored, *, over_edits: bool) -> None:
        """Offer the revision that is already waiting for a resource."""
        self._offered[resource.id] = over_edits

    def write(self) -> None:
        with transaction.atomic():
            MiningState.lock(self.course.pk)
            self._insert()
            # Staff may have deleted some since they were matched.
            present = set(filter_in(self._ids, pk__in=self._matched))
            self._matched = {pk: each for pk, each in self._matched.items() if pk in present}
            self._write_filings()
            self._write_pictures()
            replaced, outdated = self._write_revisions()
            self._keep_closed(outdated)
            self._write_publishing(replaced, outdated)
        files.discard(self._illustrations.stored_files)  # any that no row has taken

    def abandon(self) -> None:
        """Delete the files that were stored for writes which will not be made."""
        files.discard([*self._stored_files, *self._illustrations.stored_files])

    def _content(self, arrival: Arrival, file: str = "") -> tuple[str, ...]:
        """The item's values for `revisions.FIELDS`. Its file is stored, unless it already is."""
        item = arrival.item
        if item.filename and not file:
            file = files.store(self.course.pk, item.filename, item.data)
            self._stored_files.append(file)
        self.size += len(arrival.body) + _ROW_BYTES
        return arrival.title, arrival.body, item.format, file, arrival.url

    def _insert(self) -> None:
        revived = tombstones.revive([tombstone for _, tombstone in self._new if tombstone])
        rows = [row | revived[tombstone.pk] if tombstone else row for row, tombstone in self._new]
        insert_records(Resource, rows, course=self.course.pk)
        keys = [row["key"] for row in rows if not row["error"]]
        queue.enqueue(self.course.pk, queue.Job.READ, sorted(filter_in(self._ids, key__in=keys)))

    def _write_filings(self) -> None:
        filings = {pk: filing for pk, filing in self._filings.items() if pk in self._matched}
        present = Resource.objects.values_list("pk", "position", "section", "source_section")
        rows = [
            (*filings[pk], filings[pk].source_section, pk)
            if section == given
            else (*filings[pk]._replace(position=position), section, pk)  # where staff put it
            for pk, position, section, given in filter_in(present, pk__in=filings)
        ]
        with Resource.objects.all().watching(list(filings), FILING):
            update_rows(Resource, [*Filing._fields, "section"], rows)
        update_rows(Resource, ["digest"], [(digest, pk) for pk, digest in self._digests.items()])
        # One that was closed already, and that staff published even so, stays published.
        closed = [
            pk for pk, filing in filings.items() if filing.held and not self._matched[pk].held
        ]
        publishing.hold_back(closed)
        self.report.closed += [self._matched[pk].key for pk in closed]

    def _write_pictures(self) -> None:
        """Store a new resource's pictures. Any other's changed ones wait with its revision."""
        keys = self.course.resources.values_list("pk", "key")
        new = {
            pk: self._new_pictures[key] for pk, key in filter_in(keys, key__in=self._new_pictures)
        }
        self._illustrations.add(new, waiting=False)
        pictures = {pk: rows for pk, rows in self._pictures.items() if pk in self._matched}
        self._illustrations.follow_locks(pictures)
        offered = self._offered.keys() & self._matched.keys()
        changed = {pk: self._illustrations.changed(pk, pictures.get(pk, ())) for pk in offered}
        self._illustrations.add(changed, waiting=True)

    def _write_revisions(self) -> tuple[set[int], set[int]]:
        """Put in place the waiting revisions that need no review.

        Returns the ids of the resources that were replaced, and of those whose new version was
        refused or still waits.
        """
        offers = {pk: values for pk, values in self._offers.items() if pk in self._matched}
        confirmed = [(title, False, pk) for pk, title in self._confirmed.items()]
        update_rows(Resource, ["source_title", "edited"], confirmed)
        set_rows(Revision, {"waiting": False}, resource__in=[*offers, *self._confirmed])
        rows = [(pk, *values) for pk, values in offers.items()]
        insert_rows(Revision, ["resource", *revisions.FIELDS, "digest"], rows, waiting=True)
        waiting = set(filter_in(self._ids, revisions__waiting=True, pk__in=self._offered))
        states = Resource.objects.values_list("pk", "published", "held", "edited")
        accepted = {
            pk
            for pk, published, held, edited in filter_in(states, pk__in=waiting)
            if (not published or (self.publish and not held)) and (not edited or self._offered[pk])
        }
        for some in chunks(accepted):
            revisions.accept(Revision.objects.filter(resource__in=some))
        refused = {pk for pk, each in self._matched.items() if each.key in self.report.refused}
        for pk, resource in self._matched.items():
            if pk in accepted:
                self.report.updated.append(resource.key)
            elif pk in waiting:
                self.report.waiting.append(resource.key)
            elif pk not in refused:
                self.report.unchanged.append(resource.key)
        return accepted, refused | (waiting - accepted)

    def _keep_closed(self, outdated: set[int]) -> None:
        """Leave old versions closed, since what their source has opened is the new one."""
        held = [self._matched[pk] for pk in outdated if self._matched[pk].held]
        update_rows(Resource, ["held", "opens"], [(True, None, each.id) for each in held])

    def _write_publishing(self, replaced: set[int], outdated: set[int]) -> None:
        if not self.publish:
            # An earlier request to publish was for the material, and its standing, as they were.
            reopened = [
                pk
                for pk, was in self._matched.items()
                if was.gone or (was.held and pk in self._filings and not self._filings[pk].held)
            ]
            set_rows(Resource, {"approved": None}, approved=True, pk__in=[*replaced, *reopened])
            return
        unpublished = Resource.objects.filter(published=False).values_list("pk", "approved")
        drafts = filter_in(unpublished, pk__in=self._matched.keys() - outdated)
        wanted = [pk for pk, approved in drafts if approved is not False]
        self.report.unpublished += [
            self._matched[pk].key for pk, approved in sorted(drafts) if approved is False
        ]
        set_rows(Resource, {"approved": True}, pk__in=wanted)
        publishing.release(wanted)
