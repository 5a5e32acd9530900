"""Embed the passages of resources for search, a few at a time, once a course has been mined.

A text that is read is owed its vectors until its row says otherwise, so this work is not queued
and nothing waits for it.
"""

import logging
from hashlib import blake2b
from typing import NamedTuple

from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from phrasemine_app.engine.search.blending import pack_spans, pack_vectors
from phrasemine_app.engine.search.passages import TOKENS, Span, passages
from phrasemine_app.engine.text.analysis import Analysis
from phrasemine_app.models import (
    EmbeddingLease,
    MiningState,
    PassageVectors,
    Resource,
    ResourceText,
    SentenceModel,
)
from phrasemine_app.models.bulk import delete_rows
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.jobs.leases import OUTAGE, Lease
from phrasemine_app.services.texts import model
from phrasemine_app.services.texts.store import unpacked

logger = logging.getLogger(__name__)

BATCH_CHARACTERS = 20_000
"""About a second's work, which is the longest that a save should wait for a worker."""
BATCH_RESOURCES = 100

_DIGEST_BYTES = 8


class _Made(NamedTuple):
    text: ResourceText
    row: PassageVectors | None
    is_whole: bool = True
    characters: int = 0
    """How much had to be embedded."""


def is_owed(course_id: int) -> bool:
    """Whether a course has passages that the site's model has yet to embed."""
    return SentenceModel.objects.exists() and _owed().filter(resource__course=course_id).exists()


def next_course() -> list[int]:
    """List one course that is owed vectors and that no worker is at, if there is any."""
    if not SentenceModel.objects.exists():
        return []
    taken = EmbeddingLease.objects.filter(leased_until__gt=timezone.now())
    free = _owed().exclude(resource__course__in=taken.values("pk"))
    return list(free.values_list("resource__course", flat=True)[:1])


def look_again(course_id: int) -> None:
    """Have a course's passages compared with its vectors. Only what is missing is embedded."""
    ResourceText.objects.filter(resource__course=course_id).update(passages_embedded=False)


def embed_batch(course_id: int) -> int | None:
    """Embed some passages. Returns how many resources that finished, or None if it took none."""
    if (embedder := model.current()) is None or queue.holds(course_id, *queue.Job.values):
        return None
    owed = _owed().filter(resource__course=course_id)
    lease = Lease(EmbeddingLease.objects.filter(pk=course_id))
    with transaction.atomic():
        if not (owed.exists() and MiningState.lock(course_id)):
            return None
        EmbeddingLease.objects.get_or_create(course_id=course_id)
        if not lease.take():
            return None
    made, room = [], BATCH_CHARACTERS
    try:
        with lease.renewed():
            for pk in owed.values_list("pk", flat=True)[:BATCH_RESOURCES]:
                for text in owed.filter(pk=pk).select_related("resource").defer("resource__body"):
                    made.append(_tried(embedder, text, room))
                    room -= made[-1].characters
                if room <= 0:
                    break
            return _store(course_id, embedder, made)
    finally:
        lease.release()


def _owed() -> QuerySet[ResourceText]:
    # Spelled with `in`, which lets SQLite use the index.
    owed = ResourceText.objects.filter(passages_embedded__in=[False])
    return owed.filter(resource__state=Resource.State.READY)


def _tried(embedder: model.Embedder, text: ResourceText, room: int) -> _Made:
    """Embed a text. One that fails is left to be found by its words, and holds up no other."""
    try:
        return _embedded(embedder, text, room)
    except (ImproperlyConfigured, *OUTAGE):
        raise
    except Exception:
        logger.exception("The passages of resource %s could not be embedded", text.pk)
        return _Made(text, None)


def _embedded(embedder: model.Embedder, text: ResourceText, room: int) -> _Made:
    """Embed about `room` characters of the passages that have no vector from an earlier row."""
    analysis = unpacked(text.analysis, Analysis) if text.analysis else None
    if analysis is None or not embedder.knows(analysis.language):
        return _Made(text, None)
    every = [(span, words, _digest(words)) for span, words in passages(analysis.title, text.blocks)]
    vectors, new, characters = _stored(embedder, text.pk), {}, 0
    for _, words, digest in every:
        if digest not in vectors and digest not in new and characters < room:
            new[digest] = words
            characters += len(words)
    # One at a time, since a quantised model's vectors vary with what else is in their batch.
    for digest, words in new.items():
        [vectors[digest]] = pack_vectors(embedder.embed([words], TOKENS))
    done: list[tuple[Span, bytes]] = [(s, digest) for s, _, digest in every if digest in vectors]
    row = PassageVectors(
        course_id=text.resource.course_id,
        resource_id=text.pk,
        version=text.version,
        model=embedder.id,
        digests=b"".join(digest for _, digest in done),
        # With no spans, search passes over a row that is not yet whole.
        spans=pack_spans([span for span, _ in done]) if len(done) == len(every) else b"",
        vectors=b"".join(vectors[digest] for _, digest in done),
    )
    return _Made(text, row, len(done) == len(every), characters)


def _digest(words: str) -> bytes:
    return blake2b(words.encode(errors="replace"), digest_size=_DIGEST_BYTES).digest()


def _stored(embedder: model.Embedder, resource_id: int) -> dict[bytes, bytes]:
    """Return a resource's stored vectors by the digests of their passages."""
    rows = PassageVectors.objects.filter(resource=resource_id, model=embedder.id)
    for digests, vectors in rows.values_list("digests", "vectors"):
        count = len(digests) // _DIGEST_BYTES
        return dict(zip(_divided(digests, count), _divided(vectors, count), strict=True))
    return {}


def _divided(data: bytes | memoryview, count: int) -> list[bytes]:
    size = len(data) // max(1, count)
    return [bytes(data[at * size : (at + 1) * size]) for at in range(count)]


@transaction.atomic
def _store(course_id: int, embedder: model.Embedder, made: list[_Made]) -> int:
    """Store what was made, but nothing that an edit or another model has overtaken."""
    if MiningState.lock(course_id) is None or model.current() != embedder:
        return 0
    texts = ResourceText.objects.filter(pk__in=[each.text.pk for each in made])
    versions = dict(texts.values_list("pk", "version"))
    fresh = [each for each in made if versions.get(each.text.pk) == each.text.version]
    delete_rows(PassageVectors, resource__in=[each.text.pk for each in fresh])
    # A statement of many such rows could be too long for MySQL to take.
    PassageVectors.objects.bulk_create((each.row for each in fresh if each.row), batch_size=1)
    finished = [each.text.pk for each in fresh if each.is_whole]
    return texts.filter(pk__in=finished).update(passages_embedded=True)
