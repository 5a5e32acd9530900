"""Store the pictures that the pages of an import show."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from phrasemine_app.formats.packages import Item
from phrasemine_app.models import Course, Illustration
from phrasemine_app.models.bulk import delete_rows, insert_rows, update_rows
from phrasemine_app.models.fields import KEY_LENGTH, storable
from phrasemine_app.services.resources import files


class Row(NamedTuple):
    reference: str
    file: str
    digest: str
    held: bool
    opens: datetime | None
    closes: datetime | None


class Illustrations:
    """A course's illustrations as one batch finds them. Equal pictures share one stored file."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self.stored_files: list[str] = []

    def rows_for(self, item: Item) -> list[Row]:
        """The rows for an item's pictures, whose files are stored if they are not yet."""
        rows = []
        for picture in item.pictures:
            digest, reference = sha256(picture.data).hexdigest(), storable(picture.reference)
            if len(reference) > KEY_LENGTH:
                continue
            if digest not in self._files:
                self._files[digest] = files.store(self._course.pk, picture.filename, picture.data)
                self.stored_files.append(self._files[digest])
            locks = picture.hidden, picture.opens, picture.closes
            rows.append(Row(reference, self._files[digest], digest, *locks))
        return rows

    def changed(self, resource_id: int, rows: Collection[Row]) -> list[Row]:
        """Those of these rows whose picture the resource does not yet show."""
        shown = self._shown.get(resource_id, {})
        return [row for row in rows if shown.get(row.reference, (0, ""))[1] != row.digest]

    def add(self, rows: Mapping[int, Collection[Row]], *, waiting: bool) -> None:
        """Insert rows, which are given by their resources' ids, in place of any that wait."""
        former = Illustration.objects.filter(resource__course=self._course, waiting=True)
        files.discard(former.values_list("file", flat=True) if rows else ())
        delete_rows(Illustration, resource__in=rows, waiting=True)
        values = [(pk, *row) for pk, own in rows.items() for row in own]
        insert_rows(Illustration, ["resource", *Row._fields], values, waiting=waiting)

    def follow_locks(self, rows: Mapping[int, Collection[Row]]) -> None:
        """Give the shown pictures their source's present locks. An outdated one can only close."""
        locks = [
            (row.held, row.opens, row.closes, pk)
            if digest == row.digest
            else (True, None, None, pk)
            for resource_id, own in rows.items()
            for row in own
            for pk, digest in [self._shown.get(resource_id, {}).get(row.reference, (0, ""))]
            if pk and (digest == row.digest or row.held)
        ]
        update_rows(Illustration, ["held", "opens", "closes"], locks)

    @cached_property
    def _files(self) -> dict[str, str]:
        rows = Illustration.objects.filter(resource__course=self._course)
        return dict(rows.values_list("digest", "file"))

    @cached_property
    def _shown(self) -> dict[int, dict[str, tuple[int, str]]]:
        """The id and the digest of each picture, by its resource and its reference."""
        rows = Illustration.objects.filter(resource__course=self._course, waiting=False)
        found: dict[int, dict[str, tuple[int, str]]] = defaultdict(dict)
        for pk, resource, reference, digest in rows.values_list(
            "pk", "resource", "reference", "digest"
        ):
            found[resource][reference] = pk, digest
        return found
