"""From ranked entries to a list of results: narrowed, and with one result for a text's copies."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from operator import attrgetter
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from django.db.models import QuerySet

from phrasemine_app.engine.search.index import Ranked
from phrasemine_app.models import Resource, Topic
from phrasemine_app.services.access import TOPIC_ORDER, Viewer
from phrasemine_app.services.caching import cached_each
from phrasemine_app.services.selectors.outline import section_id
from phrasemine_app.services.selectors.topics import topics_by_id

_SPARE, _LARGEST_CHUNK = 20, 4000
_FIELDS = (
    *("pk", "version", "state", "kind", "section", "position", "file", "part_of"),
    *("placement__topic", "placement__duplicate_of", "placement__related"),
)


class Narrowing(NamedTuple):
    """What results must be. A topic and a section include those below them."""

    topic: Topic | None = None
    section: str = ""
    """Its id, as `section_id` gives it."""
    kind: str = ""


class Choices(NamedTuple):
    """What some results can be narrowed by, in the order to offer it."""

    topics: list[Topic]
    sections: list[tuple[str, ...]]
    kinds: list[Resource.Kind]


@dataclass
class Found:
    """A result, with what is known of it before its row is loaded."""

    ranked: Ranked
    kind: str
    section: list[str]
    position: int
    home: int | None
    copies: list[int] = field(default_factory=list)
    """The ids of the matching resources that hold the same text."""


class _Row(NamedTuple):
    version: int
    kind: str
    section: list[str]
    position: int
    home: int | None
    names: list[object]
    """Keys of which resources with the same text share one."""


def results(viewer: Viewer, ranked: Iterable[Ranked], within: Narrowing, most: int) -> list[Found]:
    """Take the first results that are within a narrowing. The best of a text's copies leads."""
    found: list[Found] = []
    leaders: dict[object, Found] = {}
    for entry, row in _rows(viewer, ranked, within, most + _SPARE):
        if leader := next((leaders[name] for name in row.names if name in leaders), None):
            leader.copies.append(entry.id)
        elif len(found) < most:
            leader = Found(entry, row.kind, row.section, row.position, row.home)
            found.append(leader)
        else:
            break
        leaders.update(dict.fromkeys(row.names, leader))
    return found


def choices(viewer: Viewer, found: Sequence[Found]) -> Choices:
    """List the topics, sections and kinds of some results, with those above the first two."""
    homes = topics_by_id(viewer, (each.home for each in found))
    above = {pk for home in homes.values() for pk in home.ancestor_ids} - homes.keys()
    topics = homes | topics_by_id(viewer, above)
    places = {pk: attrgetter(*TOPIC_ORDER)(topic) for pk, topic in topics.items()}
    first: dict[tuple[str, ...], int] = {}
    for each in sorted(found, key=lambda each: each.position):
        for names in _sections(each.section):
            first.setdefault(names, len(first))
    kinds = Counter(each.kind for each in found)
    return Choices(
        sorted(
            topics.values(), key=lambda t: [places.get(pk, ()) for pk in (*t.ancestor_ids, t.pk)]
        ),
        sorted(first, key=lambda names: [first[above] for above in _sections(names)]),
        [kind for kind in Resource.Kind if kind in kinds],
    )


def _rows(
    viewer: Viewer, ranked: Iterable[Ranked], within: Narrowing, size: int
) -> Iterator[tuple[Ranked, _Row]]:
    """Yield the entries that are current and within the narrowing, reading `size` at first."""
    narrowed = cache(partial(_narrowed, viewer, within))

    def fetch(ids: list[int]) -> dict[int, _Row]:
        return {row.pk: _row_of(row) for row in narrowed().filter(pk__in=ids)}

    name, rest = ("found", within.topic and within.topic.pk, within.kind), iter(ranked)
    is_within: dict[tuple[str, ...], bool] = {}
    while some := {each.id: each for each in islice(rest, size)}:
        rows = cached_each(viewer, name, some, fetch, read_only=True)
        for entry in some.values():
            if (row := rows.get(entry.id)) and row.version == entry.version:
                if within.section and (names := tuple(row.section)) not in is_within:
                    is_within[names] = within.section in map(section_id, _sections(names))
                if not within.section or is_within[names]:
                    yield entry, row
        size = min(2 * size, _LARGEST_CHUNK)


def _row_of(row: Any) -> _Row:
    names = _names_of_text(row)
    return _Row(row.version, row.kind, row.section, row.position, row.placement__topic, names)


def _narrowed(viewer: Viewer, within: Narrowing) -> QuerySet[Resource, Any]:
    rows = viewer.resources().order_by().values_list(*_FIELDS, named=True)
    if within.topic:
        below = viewer.topics().filter(path__startswith=within.topic.path)
        rows = rows.filter(placement__topic__in=list(below.values_list("pk", flat=True)))
    return rows.filter(kind=within.kind) if within.kind else rows


def _sections(names: Sequence[str]) -> list[tuple[str, ...]]:
    return [tuple(names[:depth]) for depth in range(1, len(names) + 1)]


def _names_of_text(row: Any) -> list[object]:
    """Return keys of which resources with the same text share one.

    Mining flags most copies. A deck and its PDF may differ more, by what only one of them shows,
    so they are also known by one file name in one section, each being the other's nearest.
    """
    if row.state != Resource.State.READY:  # it may have become another text
        return []
    names: list[object] = [row.placement__duplicate_of or row.pk]
    if row.file and not row.part_of and row.placement__related:
        file, nearest = PurePosixPath(row.file.casefold()), row.placement__related[0]
        if file.suffix == ".pdf":
            names.append((file.stem, *row.section, nearest, row.pk))
        elif row.kind == Resource.Kind.SLIDES:
            names.append((file.stem, *row.section, row.pk, nearest))
    return names
