"""Keep the search index up to date. A batch adds a segment, and now and then replaces a few.

Nothing is ever taken out of a segment. Search passes over an entry whose resource has another
version or is gone, and the segment that replaces this one leaves it out.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from math import log
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.search.building import LARGEST, Packed, Source
from phrasemine_app.engine.search.segments import INDEX_STAMP, Contents
from phrasemine_app.engine.text.analysis import analyse
from phrasemine_app.models import DeletedEntry, IndexLeaf, IndexSegment, Resource
from phrasemine_app.models.bulk import delete_rows, insert_rows
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.texts.store import Analysed, load_analysed, unpacked

MERGED_AT = 8
"""So many segments of about one size become one."""
SETTLED = LARGEST // MERGED_AT
"""A segment of this size is replaced only when much of it is out of date."""
MOST_OUTDATED = 1 / 3


@dataclass
class IndexChanges:
    added: list[Packed] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)


class _Stored(NamedTuple):
    id: int
    size: int
    resources: int
    contents: Contents


def to_index(
    course_id: int, loaded: Mapping[int, Analysed], language: str, mined: int | None
) -> tuple[list[Source], list[int]]:
    """Choose what to index for a batch, and the segments that this replaces.

    `mined` is how many resources the engine holds, or None if the whole course is to be indexed.
    """
    segments = IndexSegment.objects.filter(course=course_id)
    if mined is None:
        dropped, kept = set(segments.values_list("pk", flat=True)), []
        states = Resource.objects.filter(course=course_id).values_list("pk", "state")
        # One that is ready may be owed only a reading, which mines nothing if its text is the same.
        owed = queue.owed(course_id)
        again = {pk for pk, state in states if pk not in owed or state == Resource.State.READY}
    else:
        rows = segments.values_list(*_Stored._fields)
        stored = [_Stored._make((*row[:-1], codec.load(row[-1], Contents))) for row in rows]
        dropped = {each.id for each in (*_crowded(stored), *_outdated(course_id, stored, mined))}
        again = {pk for each in stored if each.id in dropped for pk, _ in each.contents.entries()}
        kept = [each.contents for each in stored if each.id not in dropped]
    indexed = _entries_among(kept, [*again, *loaded])
    earlier = load_analysed(sorted(again - loaded.keys()), language)
    unindexed = (r for r in chain(loaded.values(), earlier) if (r.id, r.version) not in indexed)
    return list(_sources(unindexed, language)), sorted(dropped)


def store_index(course_id: int, changes: IndexChanges) -> None:
    delete_rows(IndexLeaf, segment__in=changes.dropped)
    delete_rows(IndexSegment, pk__in=changes.dropped)
    for size, resources, contents, leaves in changes.added:
        segment = IndexSegment.objects.create(
            course_id=course_id,
            stamp=INDEX_STAMP,
            size=size,
            resources=resources,
            contents=contents,
        )
        insert_rows(IndexLeaf, ["number", "data"], enumerate(leaves), segment=segment.pk)
    if changes.dropped:
        _forget_deleted(course_id)


def drop_outdated(course_id: int) -> None:
    """Delete each segment with deleted or replaced words, for a course that cannot be rebuilt."""
    current = set(Resource.objects.filter(course=course_id).values_list("pk", "version"))
    dropped = []
    for row in IndexSegment.objects.filter(course=course_id):
        contents = unpacked(row.contents, Contents) if row.stamp == INDEX_STAMP else None
        if contents is None or not current.issuperset(contents.entries()):
            dropped.append(row.pk)
    store_index(course_id, IndexChanges(dropped=dropped))


def _forget_deleted(course_id: int) -> None:
    """Delete the records of the deleted resources that no segment holds any longer."""
    records = DeletedEntry.objects.filter(course=course_id)
    if deleted := list(records.values_list("resource_id", flat=True)):
        rows = IndexSegment.objects.filter(course=course_id, stamp=INDEX_STAMP)
        stored = (unpacked(data, Contents) for data in rows.values_list("contents", flat=True))
        held = {pk for pk, _ in _entries_among(list(filter(None, stored)), deleted)}
        delete_rows(DeletedEntry, course=course_id, resource_id__in=set(deleted) - held)


def _entries_among(segments: list[Contents], wanted: list[int]) -> set[tuple[int, int]]:
    ids = np.frombuffer(b"".join(each.ids for each in segments), np.int64)
    versions = np.frombuffer(b"".join(each.versions for each in segments), np.uint32)
    chosen = np.isin(ids, wanted)
    return set(zip(ids[chosen].tolist(), versions[chosen].tolist(), strict=True))


def _crowded(stored: list[_Stored]) -> list[_Stored]:
    """Find the segments to merge: many of one size, so that a word is seldom indexed again."""
    tiers = defaultdict(list)
    for segment in stored:
        if segment.size < SETTLED:
            tiers[int(log(SETTLED / segment.size, MERGED_AT))].append(segment)
    return [segment for tier in tiers.values() if len(tier) >= MERGED_AT for segment in tier]


def _outdated(course_id: int, stored: list[_Stored], mined: int) -> list[_Stored]:
    """Find the segments that are largely out of date, once the counts show that some must be."""
    enough = (1 - MOST_OUTDATED) * sum(each.resources for each in stored)
    if mined >= enough or Resource.objects.filter(course=course_id).count() >= enough:
        return []
    current = set(Resource.objects.filter(course=course_id).values_list("pk", "version"))
    return [
        each
        for each in stored
        if len(set(each.contents.entries()) - current) > MOST_OUTDATED * each.resources
    ]


def _sources(resources: Iterable[Analysed], language: str) -> Iterator[Source]:
    """Prepare resources for the index. An upload that has parts gives only its title."""
    for pk, version, _, _, analysis in resources:
        if analysis is None:
            title = Resource.objects.filter(pk=pk).values_list("title", flat=True).first()
            analysis = analyse(title or "", [], language)
        yield Source(pk, version, analysis)
