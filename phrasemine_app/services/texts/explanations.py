"""The phrases that explain why resources are related. Idle workers find those of long texts.

They are kept under digests of the two analyses, so they are never stale. A page finds any that are
missing, and its process keeps them.
"""

from collections.abc import Collection, Sequence
from hashlib import sha256
from typing import NamedTuple

from django.core.cache.backends.locmem import LocMemCache
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Length

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.dig.shared_phrases import shared_phrases
from phrasemine_app.engine.text.analysis import ANALYSER_VERSION, Analysis
from phrasemine_app.models import MiningState, Placement, ResourceText
from phrasemine_app.models.bulk import filter_in, set_rows
from phrasemine_app.services.jobs import queue

RELATED, PHRASES = 5, 4
"""How many related resources a page shows, and how many phrases with each."""
LONG_TEXT = 3000
"""In bytes of analysis. A page explains a shorter one in a few milliseconds."""

_BATCH = 40
"""About a second's work."""
_FOUND = LocMemCache(__name__, {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 10_000}})
"""Apart from the site's cache, where these would push out the counts that limit requests."""


class _Text(NamedTuple):
    analysis: bytes
    digest: str
    version: int
    stored: dict[str, list[str]]


def between(resource_id: int, others: Sequence[int]) -> dict[int, list[str]]:
    """Return the phrases that a resource shares with each other one whose text can be compared."""
    texts = _texts([resource_id, *others] if others else [])
    own = texts.pop(resource_id, None)
    return {pk: _phrases(own, other) for pk, other in texts.items()} if own else {}


def renew(resource_ids: Collection[int]) -> None:
    """Have the long ones of these explained again, since their texts or their nearest changed."""
    sized = ResourceText.objects.alias(size=Length("analysis")).filter(size__gte=LONG_TEXT)
    long = filter_in(sized.values_list("pk", flat=True), pk__in=resource_ids)
    set_rows(Placement, {"explained": False}, pk__in=long)


def next_course() -> list[int]:
    """List one course that has resources to explain, if there is any."""
    return list(_owed().values_list("course", flat=True)[:1])


def explain_batch(course_id: int) -> int | None:
    """Store the phrases of a few resources. Returns how many it took, or None for none.

    They are marked as done first. If the worker then dies, pages find their phrases instead.
    """
    taken = dict(_owed().filter(course=course_id).values_list("pk", "related")[:_BATCH])
    if not taken or queue.holds(course_id, *queue.Job.values):
        return None
    with transaction.atomic():
        MiningState.lock(course_id)
        set_rows(Placement, {"explained": True}, pk__in=taken)
    for pk, related in taken.items():
        texts = _texts([pk, *related[:RELATED]])
        if own := texts.pop(pk, None):
            found = {_key(own, other): _phrases(own, other) for other in texts.values()}
            ResourceText.objects.filter(pk=pk, version=own.version).update(shared_phrases=found)
    return len(taken)


def _owed() -> QuerySet[Placement]:
    # Spelled with `in`, which lets SQLite use the index.
    return Placement.objects.filter(explained__in=[False])


def _texts(ids: Sequence[int]) -> dict[int, _Text]:
    """Fetch the resources' stored analyses, less those from an older analyser."""
    rows = ResourceText.objects.filter(pk__in=ids)
    fields = ("pk", "stamp", "analysis", "version", "shared_phrases")
    return {
        pk: _Text(bytes(data), sha256(data).hexdigest()[:16], version, stored)
        for pk, stamp, data, version, stored in rows.values_list(*fields)
        if data is not None and stamp.startswith(ANALYSER_VERSION)
    }


def _key(own: _Text, other: _Text) -> str:
    return f"{own.digest}:{other.digest}"


def _phrases(own: _Text, other: _Text) -> list[str]:
    key = _key(own, other)
    if (phrases := own.stored.get(key, _FOUND.get(key))) is None:
        first, second = (codec.load(each.analysis, Analysis) for each in (own, other))
        phrases = shared_phrases(first, second, PHRASES)
        _FOUND.set(key, phrases)
    return list(phrases)
