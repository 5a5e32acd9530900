"""Open a course's index for one viewer. It lists what to leave out, and never all that is there."""

from collections.abc import Callable
from functools import partial, reduce
from operator import or_
from typing import TypeVar

from django.db.models import Q

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.search.index import GONE, Index
from phrasemine_app.engine.search.segments import INDEX_STAMP, Contents, Leaf, Segment
from phrasemine_app.models import DeletedEntry, IndexLeaf, IndexSegment
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.search import edits

T = TypeVar("T")


class _LeafMissing(LookupError):
    pass


def with_index(viewer: Viewer, use: Callable[[Index], T]) -> T:
    """Call `use` with the viewer's index, and again if a worker replaces a segment meanwhile."""
    stored = _stored(viewer)
    while True:
        try:
            return use(_index(viewer, stored))
        except _LeafMissing:
            if (now := _stored(viewer)).keys() == stored.keys():
                raise
            stored = now


def _stored(viewer: Viewer) -> dict[int, Segment]:
    readable = IndexSegment.objects.filter(course=viewer.course, stamp=INDEX_STAMP)
    rows = readable.values_list("pk", "contents")
    return {pk: Segment(codec.load(contents, Contents)) for pk, contents in rows}


def _index(viewer: Viewer, stored: dict[int, Segment]) -> Index:
    segments, load = list(stored.values()), partial(_load, list(stored.items()))
    if not segments:
        return Index([], {}, load)
    deleted = DeletedEntry.objects.filter(course=viewer.course)
    gone = {*viewer.withheld_ids(), *deleted.values_list("resource_id", flat=True)}
    versions, provisional = edits.waiting(viewer.course, segments, gone)
    return Index([*segments, *provisional], versions | dict.fromkeys(gone, GONE), load)


def _load(stored: list[tuple[int, Segment]], numbers: dict[int, set[int]]) -> None:
    segments = dict(stored)
    wanted = reduce(or_, (Q(segment=stored[at][0], number__in=own) for at, own in numbers.items()))
    rows = IndexLeaf.objects.filter(wanted).values_list("segment", "number", "data")
    for pk, number, data in rows:
        segments[pk].leaves[number] = codec.load(data, Leaf)
    if any(own - stored[at][1].leaves.keys() for at, own in numbers.items()):
        raise _LeafMissing("The search index has lost a leaf. Run phrasemine_rebuild.")
