"""Remember which resources were deleted, and give one that comes back its old id."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from hashlib import sha256
from typing import Any

from phrasemine_app.models import Course, DeletedEntry, Resource, Tombstone
from phrasemine_app.models.bulk import delete_rows, filter_in, insert_rows


def record(resource_ids: Collection[int]) -> None:
    """Leave a tombstone for each of these resources, which are about to be deleted."""
    keys = ["source_listing", "source_key", "key"]
    kept = ["source", "digest", "version", "approved", "restricted"]
    fields = Resource.objects.values_list(*keys, "course", "pk", "part_of", *kept)
    rows = filter_in(fields, origin="", pk__in=resource_ids)
    insert_rows(
        Tombstone,
        ["key_digest", "course", "resource_id", "upload_id", *kept],
        [(key_digest(listing, own or key), *rest) for listing, own, key, *rest in rows],
    )


def key_digest(listing: str, key: str) -> str:
    """A digest of a resource's key in its source, and of the path of the listing that has it."""
    return sha256(f"{listing}\0{key}".encode()).hexdigest()


def find(course: Course, key: str, digest: str) -> Tombstone | None:
    """The latest tombstone of a resource with this key or, if that is blank, with this content."""
    wholes = course.tombstones.filter(upload_id=None)
    found = wholes.filter(key_digest=key_digest("", key)) if key else wholes.filter(digest=digest)
    return found.order_by("pk").last()


class Tombstones:
    """Some of a course's tombstones, each of which can be taken once."""

    def __init__(self, rows: Iterable[Tombstone]) -> None:
        self._by_key: dict[tuple[str, str], list[Tombstone]] = defaultdict(list)
        self._by_digest: dict[str, list[Tombstone]] = defaultdict(list)
        self._taken: set[int] = set()
        for row in sorted(rows, key=lambda row: -row.pk):
            self._by_key[row.source, row.key_digest].append(row)
            self._by_digest[row.digest].append(row)

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def take(
        self, key: str = "", sources: Iterable[str] = ("",), digest: str = ""
    ) -> Tombstone | None:
        """The latest one with this `key_digest` in one of these sources, or else this content."""
        named = [row for source in sources for row in self._by_key.get((source, key), ())]
        for row in named + (self._by_digest.get(digest, []) if digest else []):
            if row.pk not in self._taken:
                self._taken.add(row.pk)
                return row
        return None


def revive(tombstones: Collection[Tombstone]) -> dict[int, dict[str, Any]]:
    """Delete tombstones, and return by their ids the field values that their resources take.

    The version goes on counting, since workers know a text by its resource's id and version.
    """
    ids = [row.resource_id for row in tombstones if row.resource_id]
    # An id may be in use after a restore from a dump.
    in_use = set(filter_in(Resource.objects.values_list("pk", flat=True), pk__in=ids))
    delete_rows(Tombstone, pk__in=[row.pk for row in tombstones])
    values: dict[int, dict[str, Any]] = {}
    for row in tombstones:
        values[row.pk] = {"version": row.version + 1, "restricted": row.restricted}
        if row.resource_id and row.resource_id not in in_use:
            values[row.pk]["id"] = row.resource_id
    # Search passes over what they once said by its version, and must find what they say now.
    delete_rows(DeletedEntry, resource_id__in=set(ids) - in_use)
    return values
