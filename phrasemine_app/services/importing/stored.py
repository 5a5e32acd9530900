"""A course's resources as an import finds them, indexed by the names that an item may share."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.sections import Section
from phrasemine_app.models import Course, Resource, Revision
from phrasemine_app.models.fields import SOURCE_LENGTH, fitted
from phrasemine_app.services.importing import likeness
from phrasemine_app.services.importing.items import Arrival
from phrasemine_app.services.resources import files
from phrasemine_app.services.resources.tombstones import Tombstones
from phrasemine_app.services.texts import documents


class Origin(NamedTuple):
    """The folder, catalogue or export that some resources were imported from together."""

    source: str = ""
    listing: str = ""
    course: str = ""

    def is_named(self, name: str) -> bool:
        """Whether its upload had this name. "slides (2)" was the second one called "slides"."""
        return name[:_NAME_ROOM] in (self.source[:_NAME_ROOM], _NUMBER.sub("", self.source))


_NUMBER = re.compile(r" \(\d+\)$")
_TEXTS_KEPT = 256
_NAME_ROOM = SOURCE_LENGTH - 8


class Stored(NamedTuple):
    """The fields of a resource that an import compares."""

    id: int
    key: str
    title: str
    file: str
    state: str
    position: int
    section: Section
    source: str
    source_listing: str
    source_course: str
    source_key: str
    source_path: str
    source_title: str
    source_url: str
    source_section: Section
    digest: str
    edited: bool
    approved: bool | None
    held: bool
    opens: datetime | None
    closes: datetime | None
    gone: bool

    @property
    def origin(self) -> Origin:
        return Origin(self.source, self.source_listing, self.source_course)

    @property
    def titles(self) -> tuple[str, str]:
        return self.source_title, self.title

    @property
    def is_moved_by_staff(self) -> bool:
        return self.section != self.source_section

    @property
    def is_sound(self) -> bool:
        return self.state != Resource.State.FAILED

    def words(self) -> list[str] | None:
        """Read its words, or return None if it cannot be read."""
        for body, text_format in self._text():
            with suppress(ReadError, OSError):
                document = documents.read_stored(self.title, body, text_format, self.file)
                return likeness.words_of(document)
        return None

    def has_content_of(self, arrival: Arrival) -> bool:
        """Whether it is already as the item would make it, whichever way it came to be so."""
        if arrival.title not in ("", *self.titles) or arrival.url != self.source_url:
            return False
        if self.file or arrival.item.filename:
            return self.has_file_of(arrival)
        return (arrival.body, arrival.item.format) in self._text()

    def has_file_of(self, arrival: Arrival) -> bool:
        """Whether its present file is the item's, whichever way that came."""
        return files.holds(self.file, arrival.item.filename, arrival.item.data)

    def _text(self) -> list[tuple[str, str]]:
        """Its body and format. The list is empty if it has just been deleted."""
        return list(Resource.objects.filter(pk=self.id).values_list("body", "format"))


class StoredResources:
    """The resources that an import may update: all but parts, and the mirrors of a host's rows."""

    def __init__(self, course: Course) -> None:
        self.by_origin: dict[Origin, list[Stored]] = defaultdict(list)
        self.mirror_keys: set[str] = set()
        self.taken: set[int] = set()
        """The ids of those that a document of this run has been matched with."""
        self.tombstones = Tombstones(course.tombstones.filter(upload_id=None))
        revisions = Revision.objects.filter(resource__course=course)
        self.waiting_digests = dict(
            revisions.filter(waiting=True).values_list("resource", "digest")
        )
        self._revised = set(revisions.values_list("resource", flat=True))
        self.words_of = lru_cache(maxsize=_TEXTS_KEPT)(Stored.words)
        self._sizes: Counter[Origin] = Counter()
        self._keys: set[str] = set()
        self._by_key: dict[str, list[Stored]] = defaultdict(list)
        self._by_filename: dict[str, list[Stored]] = defaultdict(list)
        self._by_digest: dict[str, list[Stored]] = defaultdict(list)
        rows = course.resources.order_by("pk").values_list("part_of", "origin", *Stored._fields)
        for part_of, host_row, *values in rows:
            resource = Stored._make(values)
            resource = resource._replace(
                section=tuple(resource.section), source_section=tuple(resource.source_section)
            )
            self._keys.add(resource.key)
            if host_row:
                self.mirror_keys.add(resource.key)
            elif not part_of:
                self._index(resource)

    @property
    def has_history(self) -> bool:
        """Whether the course has, or has had, anything that an item could be matched with."""
        return bool(self.by_origin or self.tombstones)

    def has_source(self, name: str) -> bool:
        return bool(name) and any(origin.source == name for origin in self.by_origin)

    def size_of(self, origin: Origin) -> int:
        """How many resources an earlier import held when it was last imported."""
        return self._sizes[origin]

    def with_key_of(self, arrival: Arrival) -> list[Stored]:
        """Those that share an item's id or path."""
        keys = dict.fromkeys((arrival.source_key, arrival.key))
        return list(dict.fromkeys(each for key in keys for each in self._by_key.get(key, ())))

    def with_filename_of(self, arrival: Arrival) -> list[Stored]:
        """Those that share a loose file's name, in whatever folder."""
        is_loose_file = arrival.item.filename and not arrival.item.listing
        return self._by_filename.get(_filename(arrival.key), []) if is_loose_file else []

    def copies(self, arrival: Arrival) -> list[Stored]:
        """Those that were imported from the same file, wherever in a folder it then was."""
        return [] if arrival.item.listing else self._by_digest.get(arrival.digest, [])

    def may_differ_from_source(self, resource: Stored) -> bool:
        """Whether a resource's content may be other than the item that its digest is of."""
        return resource.edited or resource.id in self._revised or not resource.digest

    def claim_key(self, wanted: str, scope: str) -> str:
        """A key for a new resource: the one wanted, or else one that starts with `scope`."""
        numbered = (fitted(f"{wanted} ({number})") for number in count(2))
        key = wanted
        if not key or key in self._keys:
            key = fitted(f"{scope}/{wanted}") if scope else next(numbered)
        while key in self._keys:
            key = next(numbered)
        self._keys.add(key)
        return key

    def unused_source(self, name: str) -> str:
        """A name for a new source: its upload's, with a number if another source has that."""
        taken = {origin.source for origin in self.by_origin}
        numbered = (f"{name[:_NAME_ROOM]} ({number})" for number in count(2))
        return next(n for n in numbered if n not in taken) if name in taken else name

    def _index(self, resource: Stored) -> None:
        self.by_origin[resource.origin].append(resource)
        self._sizes[resource.origin] += not resource.gone
        for key in {resource.key, resource.source_key} - {""}:
            self._by_key[key].append(resource)
        if resource.file:
            self._by_digest[resource.digest].append(resource)
            for name in {_filename(resource.file), _filename(resource.source_key)}:
                self._by_filename[name].append(resource)


def _filename(path: str) -> str:
    """A file's name without its folder or its case, and with spaces as a storage writes them."""
    return path.rpartition("/")[2].casefold().replace(" ", "_")
