"""Compare a query with a course's passages. A process keeps the latest courses' vectors at hand."""

import logging
import threading
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from cachetools import LRUCache
from django.core.exceptions import ImproperlyConfigured
from django.db.models import QuerySet

from phrasemine_app.conf import options
from phrasemine_app.engine.search.blending import Embedded, Nearness, PassageTable
from phrasemine_app.models import PassageVectors
from phrasemine_app.models.fields import storable
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.caching import cached
from phrasemine_app.services.texts import model

logger = logging.getLogger(__name__)

Newest = tuple[int, datetime]
"""A row's id, and its time, since a database that is restored gives ids out again."""

_ROWS_AT_ONCE = 1000
_lock = threading.Lock()


class _Held(NamedTuple):
    table: PassageTable
    newest: Newest
    loaded: int
    """Its size when it was last loaded whole. It grows by rows that replace others too."""


def nearness(viewer: Viewer, newest: Newest, text: str) -> Nearness | None:
    """Return how near a text is to each passage, or None if this process cannot tell."""
    if (embedder := cached(viewer, "model", model.current)) is None:
        return None
    try:
        [query] = embedder.embed([storable(text)])
    except ImproperlyConfigured as error:
        logger.warning("Searching by words alone. %s", error)
        return None
    table = _table(viewer.course.pk, embedder.id, newest, len(query))
    return Nearness(table, query) if len(table.entries) else None


@lru_cache(maxsize=1)
def _cache(capacity: int) -> LRUCache[tuple[int, str], _Held]:
    return LRUCache(capacity, lambda held: held.table.nbytes)


def _table(course_id: int, model_id: str, newest: Newest, dimensions: int) -> PassageTable:
    capacity, key = options().vector_cache_bytes, (course_id, model_id)
    with _lock:
        held = _cache(capacity).get(key)
    if held and held.newest == newest:
        return held.table
    rows = PassageVectors.objects.filter(course=course_id, model=model_id, pk__lte=newest[0])
    table = None
    if held and rows.filter(pk=held.newest[0], created=held.newest[1]).exists():
        newer = _within(rows.filter(pk__gt=held.newest[0]), capacity)
        table, loaded = held.table.followed_by(PassageTable.of(newer, dimensions)), held.loaded
    if table is None or table.nbytes > min(capacity, 2 * loaded):
        table = PassageTable.of(_within(rows, capacity), dimensions)
        loaded = table.nbytes
    with _lock:
        _cache(capacity)[key] = _Held(table, newest, loaded)
    return table


def _within(rows: QuerySet[PassageVectors], room: int) -> Iterator[Embedded]:
    """Yield rows while their table would fit in `room` bytes. The rest are found by words."""
    values = rows.order_by("pk").values_list("resource", "version", "spans", "vectors")
    for row in map(Embedded._make, values.iterator(_ROWS_AT_ONCE)):
        if (room := room - row.nbytes) < 0:
            return
        yield row
