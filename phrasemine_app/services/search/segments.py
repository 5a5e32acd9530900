"""Open a course's index for one viewer. It lists what to leave out, and never all that is there."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import groupby
from operator import itemgetter, or_
from typing import TypeVar

from django.db.models import Q

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.search.index import GONE, Index
from phrasemine_app.engine.search.segments import INDEX_STAMP, Contents, Leaf, Segment
from phrasemine_app.models import DeletedEntry, IndexLeaf, IndexSegment
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.caching import cached, cached_each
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
            viewer = replace(viewer, edition="")
            if (now := _stored(viewer)).keys() == stored.keys():
                raise
            stored = now


def _stored(viewer: Viewer) -> dict[int, Segment]:
    def fetch() -> dict[int, bytes]:
        readable = IndexSegment.objects.filter(course=viewer.course, stamp=INDEX_STAMP)
        return {pk: bytes(contents) for pk, contents in readable.values_list("pk", "contents")}

    rows = cached(viewer, "segments", fetch)
    return {pk: Segment(codec.load(contents, Contents)) for pk, contents in rows.items()}


def _index(viewer: Viewer, stored: dict[int, Segment]) -> Index:
    def find_gone() -> set[int]:
        deleted = DeletedEntry.objects.filter(course=viewer.course)
        return {*viewer.withheld_ids(), *deleted.values_list("resource_id", flat=True)}

    segments, load = list(stored.values()), partial(_load, viewer, stored)
    if not segments:
        return Index([], {}, load)
    gone = cached(viewer, "gone from the index", find_gone)
    versions, provisional = edits.waiting(viewer, segments, gone)
    return Index([*segments, *provisional], versions | dict.fromkeys(gone, GONE), load)


def _load(viewer: Viewer, stored: dict[int, Segment], numbers: dict[int, set[int]]) -> None:
    ids = list(stored)
    wanted = [(ids[at], number) for at, own in numbers.items() for number in own]
    leaves = cached_each(viewer, "leaves", wanted, _leaves)
    if len(leaves) < len(wanted):
        raise _LeafMissing("The search index has lost a leaf. Run phrasemine_rebuild.")
    for (pk, number), data in leaves.items():
        stored[pk].leaves[number] = codec.load(data, Leaf)


def _leaves(wanted: list[tuple[int, int]]) -> dict[tuple[int, int], bytes]:
    """Fetch leaves by their segment's id and their number."""
    by_segment = groupby(sorted(wanted), itemgetter(0))
    which = reduce(or_, (Q(segment=pk, number__in=[n for _, n in own]) for pk, own in by_segment))
    rows = IndexLeaf.objects.filter(which).values_list("segment", "number", "data")
    return {(pk, number): bytes(data) for pk, number, data in rows}
