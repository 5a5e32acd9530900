"""Import an export that a connector has made of an LMS's course, as the whole truth about it.

Unlike an upload it is published unreviewed, and it may have gaps: items that could not be had this
time. What is stored of those stays as it is for a while, but closes when the LMS closes it.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from itertools import accumulate

from django.db import transaction
from django.db.models import QuerySet
from msgspec.structs import replace

from phrasemine_app.formats.packages import Item, Listing, Package
from phrasemine_app.models import Course, MiningState, Resource
from phrasemine_app.models.bulk import set_rows, update_rows
from phrasemine_app.models.provenance import export_digest
from phrasemine_app.services.importing import pairing
from phrasemine_app.services.importing.items import Arrival
from phrasemine_app.services.importing.pairing import Marks
from phrasemine_app.services.importing.run import import_package
from phrasemine_app.services.resources import publishing


@dataclass(frozen=True)
class _Sound:
    """The items that are no gaps, as all of one export. It can be gone through again."""

    package: Package
    gaps: Collection[str]
    listing: Listing

    def __iter__(self) -> Iterator[Item]:
        for item in self.package.items:
            if item.id not in self.gaps:
                yield replace(item, listing=self.listing)


class Follower:
    """Brings a course into line with one export. `unread` has the keys of its stand-in items."""

    def __init__(
        self, course: Course, export_id: str, package: Package, unread: Collection[str]
    ) -> None:
        self._course, self._digest = course, export_digest(export_id)
        self._own = followed(course, self._digest)
        self._marks: dict[str, Marks] = {}
        self._closed: set[str] = set()
        self.gaps: dict[str, Item] = {}
        """By key, the items that stand for what could not be had or opened."""
        for item in package.items:
            arrival = Arrival(item)
            key = arrival.source_key
            self._marks[key] = Marks(arrival.digest, arrival.title, item.section, arrival.path)
            if item.hidden:
                self._closed.add(key)
            if item.error or key in unread:
                self.gaps[key] = replace(item, data=b"")
        ids = {item.id for item in self.gaps.values()}
        self._package = Package("", _Sound(package, ids, Listing("export", "", export_id)))

    @transaction.atomic
    def withdraw(self) -> None:
        """Take from learners what the LMS has closed or lacks. It reads no file, so it is quick."""
        MiningState.lock(self._course.pk)
        closed, gone = [], []
        for pk, key, held in self._own.filter(gone=False).values_list("pk", "source_key", "held"):
            listed = key if key in self._marks else self._gap_over(key)
            if not listed:
                gone.append(pk)
            elif listed in self._closed and not held:
                closed.append(pk)
        publishing.hold_back(gone, gone=True)
        publishing.hold_back(closed, held=True, opens=None)

    def update(self, name: str, trusted_until: datetime) -> dict[str, str]:
        """Import the export under a name. Returns why any new version was refused, by title.

        A copy that could not be brought up to date closes at `trusted_until`.
        """
        self._recognise()
        self.withdraw()
        keys = self._own.filter(gone=False).values_list("pk", "source_key")
        spared = {pk for pk, key in keys if self._gap_over(key, whole=key in self._marks)}
        report = import_package(self._course, name, self._package, spared)
        set_rows(Resource, {"opens": None}, pk__in=spared)
        for limit in ({"closes": None}, {"closes__gt": trusted_until}):
            set_rows(Resource, {"closes": trusted_until}, held=False, pk__in=spared, **limit)
        return {report.titles.get(key) or key: why for key, why in report.refused.items()}

    def _gap_over(self, key: str, *, whole: bool = False) -> str:
        """The key of the gap that a resource came from, as a zip's files came from the zip."""
        above = [key] if whole else accumulate(key.split("/"), "{}/{}".format)
        return next((each for each in above if each in self.gaps), "")

    @transaction.atomic
    def _recognise(self) -> None:
        """Give their new ids to the resources that an earlier export had under other ones."""
        MiningState.lock(self._course.pk)
        if not self._own.exists():
            self._take_over()
        keys = dict(self._own.values_list("pk", "source_key"))
        known = set(keys.values())
        new = {key: marks for key, marks in self._marks.items() if key not in known}
        lost = {
            pk: marks
            for pk, marks in pairing.marks_of(self._own).items()
            if keys[pk] not in self._marks and not self._gap_over(keys[pk])
        }
        # Each week may have its "Slides", so a title alone serves only for another term's.
        pairs = pairing.pair(lost, new, by_title=False)
        earlier = {pk: marks for pk, marks in lost.items() if not keys[pk] and pk not in pairs}
        left = {key: new[key] for key in new.keys() - pairs.values()}
        self._rename(pairs | pairing.pair(earlier, left))

    def _take_over(self) -> None:
        """Make an export that staff uploaded the LMS's, if it is of this course or of its like."""
        exported = self._course.resources.filter(part_of=None).exclude(source_course="")
        for digest in sorted(set(exported.values_list("source_course", flat=True))):
            old = pairing.marks_of(exported.filter(source_course=digest))
            pairs = pairing.pair(old, self._marks)
            if pairing.are_one_course(len(pairs), len(old), len(self._marks)):
                theirs = {"source_course": self._digest, "source_listing": "", "source_key": ""}
                set_rows(Resource, theirs, pk__in=old)
                self._rename(pairs)
                return

    def _rename(self, keys: Mapping[int, str]) -> None:
        """Give resources new ids in their source, and the same keys, which logs go by."""
        update_rows(Resource, ["source_key"], [(key, pk) for pk, key in keys.items()])
        taken = set(self._course.resources.values_list("key", flat=True)) if keys else set()
        update_rows(Resource, ["key"], [(key, pk) for pk, key in keys.items() if key not in taken])


def followed(course: Course, source_course: str) -> QuerySet[Resource]:
    """The resources that came from an LMS's course, less their parts."""
    return course.resources.filter(source_course=source_course, part_of=None)


def state_of(course: Course, source_course: str) -> str:
    """A digest of what imports have made of an LMS's course, which an upload or a date changes."""
    fields = ("pk", "digest", "held", "gone", "opens", "closes")
    rows = followed(course, source_course).order_by("pk").values_list(*fields)
    return sha256(repr(list(rows)).encode()).hexdigest()
