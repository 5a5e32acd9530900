"""Turn resources into stored text and analyses. Any number of workers may do this at once."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple, cast

from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract import codec
from phrasemine_app.formats import outages
from phrasemine_app.formats.document import Document, ReadError, TextFormat
from phrasemine_app.formats.reading import show_text
from phrasemine_app.formats.titles import is_stored_as, title_from_name
from phrasemine_app.models import (
    Course,
    MiningState,
    PassageVectors,
    Pending,
    Resource,
    ResourceText,
)
from phrasemine_app.models.bulk import among, delete_rows, filter_in, update_rows
from phrasemine_app.models.fields import TITLE_LENGTH
from phrasemine_app.services.jobs import heartbeat, queue
from phrasemine_app.services.jobs.leases import OUTAGE, Lease
from phrasemine_app.services.resources import files, parts, publishing, renditions
from phrasemine_app.services.texts import documents, embeddings, model
from phrasemine_app.services.texts.language import analysis_stamp, settle_language
from phrasemine_app.services.texts.store import Text, analyse_resource, store_texts
from phrasemine_app.services.topics import withdrawal

logger = logging.getLogger(__name__)

BATCH_ROWS, BATCH_FILES, BATCH_SECONDS = 1000, 25, 5


class Source(NamedTuple):
    """A resource's row as it was when its reading began."""

    id: int
    version: int
    title: str
    body: str
    format: str
    file: str
    url: str
    kind: str
    part_of: int | None
    source_title: str
    source_path: str
    notes_shared: bool
    withheld: list[str] | None


@dataclass
class Reading:
    source: Source
    document: Document | None = None
    error: str = ""
    is_outage: bool = False
    """The error is the machine's, and may pass."""
    texts: list[Text] = field(default_factory=list)
    """Its own text, and then those of its parts."""
    openings: dict[int, str] = field(default_factory=dict)
    """What is to be embedded, by the index of its text."""
    rendered: renditions.Rendered | None = None
    """None for a part that keeps the rendition that its upload gave it."""

    @property
    def text(self) -> Text | None:
        return self.texts[0] if self.texts else None

    @property
    def title(self) -> str:
        return self.source.title or self._own_title

    @property
    def _own_title(self) -> str:
        """The document's title. A file's name has lost its punctuation in the storage."""
        title, source = self.document.title if self.document else "", self.source
        if title == title_from_name(source.file) and is_stored_as(source.source_path, source.file):
            title = title_from_name(source.source_path)
        return title[:TITLE_LENGTH]

    @property
    def source_title(self) -> str:
        """The title that it would have if staff had typed none."""
        source = self.source
        if source.source_title or not self.document or (source.title and not source.file):
            return source.source_title
        return self._own_title

    @property
    def kind(self) -> str:
        if self.source.url and not self.source.file:
            return Resource.Kind.LINK
        return self.document.kind if self.document else self.source.kind


def read_batch(course_id: int) -> int | None:
    """Read some of a course's unread resources. Returns how many, or None if none could be had."""
    if not queue.holds(course_id, queue.Job.READ):
        return None
    with transaction.atomic():
        state = MiningState.lock(course_id)
        if state is None or not (batch := _next_batch(course_id)):
            return None
        lease = Lease(Pending.objects.filter(pk__in=among([task.id for task in batch])))
        lease.take()
        queue.count_attempt(batch)
        course = state.course
    try:
        with lease.renewed():
            return _read(course, state, batch, lease)
    except OUTAGE:
        queue.reconnect()
        with transaction.atomic():
            MiningState.lock(course_id)
            if lease.rows.count() == len(batch):
                queue.refund_attempt(batch)
        raise


def _read(course: Course, state: MiningState, batch: list[queue.Task], lease: Lease) -> int | None:
    readings, unread = _extract_all(batch)
    wholes = [reading.document for reading in readings if reading.document]
    samples = [whole.blocks for whole in wholes if not whole.parts]
    samples += [part.blocks for whole in wholes for part in whole.parts]
    language = settle_language(course, state, samples)
    embedder = None if course.words_only else model.current()
    for reading in readings:
        _analyse(reading, language, embedder)
    if embedder:
        # A model that will not load is no fault of the resources. Mining reports it.
        with suppress(ImproperlyConfigured):
            _embed(readings, embedder)
    shown = [reading for reading in readings if reading.texts]
    renderer = renditions.Renderer(course.pk, [reading.source.id for reading in shown])
    try:
        for reading in shown:
            _render(reading, renderer)
        with transaction.atomic():
            if MiningState.lock(course.pk) is None:
                return None
            held = set(lease.rows.values_list("pk", flat=True))
            queue.requeue([task for task in unread if task.id in held])
            held -= {task.id for task in unread}
            held -= _postpone(readings, lease)
            _store(readings, [task for task in batch if task.id in held], analysis_stamp(language))
    finally:
        files.discard(renderer.stored_files)  # any that no row has taken
    return len(readings)


def _next_batch(course_id: int) -> list[queue.Task]:
    unread = Pending.objects.filter(course=course_id, job=queue.Job.READ)
    batch = queue.next_batch(unread.exclude(leased_until__gt=timezone.now()), BATCH_ROWS)
    # Files are slow to read, so most are left for other workers.
    resources = Resource.objects.filter(pk__in=among(queue.resource_ids(batch)))
    with_files = set(resources.exclude(file="").values_list("pk", flat=True))
    indexes = [at for at, task in enumerate(batch) if task.resource_id in with_files]
    return batch[: indexes[BATCH_FILES]] if len(indexes) > BATCH_FILES else batch


def _extract_all(batch: Sequence[queue.Task]) -> tuple[list[Reading], list[queue.Task]]:
    """Read a batch's resources. Returns the readings, and the tasks that there was no time for."""
    rows = Resource.objects.filter(pk__in=among(queue.resource_ids(batch))).values_list(
        *Source._fields
    )
    sources = {row[0]: Source._make(row) for row in rows}
    deadline = time.monotonic() + BATCH_SECONDS
    readings: list[Reading] = []
    for task in batch:
        if readings and time.monotonic() > deadline:
            break
        if source := sources.pop(task.resource_id, None):
            reading = Reading(source)
            readings.append(reading)
            if queue.is_exhausted([task]):
                reading.error = _(
                    "Reading it stopped the worker each time. Split it, or save it another way."
                )
            else:
                _extract(reading)
    return readings, [task for task in batch if task.resource_id in sources]


def _extract(reading: Reading) -> None:
    try:
        reading.document = _document(reading.source)
    except ReadError as error:
        reading.error = str(error)
    except Exception as error:
        _fail(reading, error)


def _document(source: Source) -> Document:
    if source.part_of and not source.body:
        stored = ResourceText.objects.filter(pk=source.id).first()
        if stored is None:
            raise ReadError(_("This part has lost its text. Upload the whole file again."))
        return Document(source.title, stored.blocks, source.kind)  # type: ignore[arg-type]
    document = documents.read_stored(source.title, source.body, source.format, source.file)
    if not (document.blocks or source.url or source.file):
        raise ReadError(_("The text is empty. Add some words to it, or attach a file."))
    return document


def _analyse(reading: Reading, language: str, embedder: model.Embedder | None) -> None:
    def packed(index: int, title: str | None, blocks: list[Block]) -> Text:
        """Pack a text with its analysis. With no title it gets none, as its parts are mined."""
        shown = blocks if reading.source.notes_shared else documents.without_notes(blocks)
        for_staff = None if len(shown) == len(blocks) else codec.dump(blocks)
        if title is None:
            return Text(codec.dump(shown), None, for_staff)
        analysis = analyse_resource(title, shown, reading.kind, language)
        if embedder and embedder.knows(analysis.language):
            reading.openings[index] = embeddings.opening(title, shown, reading.kind)
        return Text(codec.dump(shown), codec.dump(analysis), for_staff)

    if (document := reading.document) is None:
        return
    pieces = [(None if document.parts else reading.title, document.blocks)]
    pieces += [(part.title, part.blocks) for part in document.parts]
    try:
        reading.texts = [packed(index, *piece) for index, piece in enumerate(pieces)]
    except Exception as error:
        _fail(reading, error)


def _embed(readings: list[Reading], embedder: model.Embedder) -> None:
    places = [
        (reading, index) for reading in readings if reading.texts for index in reading.openings
    ]
    made = embeddings.embed(embedder, [reading.openings[index] for reading, index in places])
    for (reading, index), embedding in zip(places, made, strict=True):
        text = reading.texts[index]
        reading.texts[index] = text._replace(embedding=embedding, embedding_model=embedder.id)


def _render(reading: Reading, renderer: renditions.Renderer) -> None:
    source, document = reading.source, reading.document
    if document is None or (source.part_of and not source.body):
        return
    if not (source.file or source.part_of) and renditions.is_quick(source.body, source.format):
        reading.rendered = renditions.Rendered()
        return
    try:
        if not source.file:
            document = show_text(source.body, cast(TextFormat, source.format), source.title)
        reading.rendered = renderer.render(
            source.id, document, source.file, notes_shared=source.notes_shared
        )
    except Exception as error:
        _fail(reading, error)


def _fail(reading: Reading, error: Exception) -> None:
    """Give a reading the reason for an unexpected error, unless that stops the whole batch."""
    if isinstance(error, OUTAGE):
        raise error
    logger.exception("Resource %s could not be read", reading.source.id)
    reading.texts = []
    if reason := outages.reason_of(error):
        reading.error, reading.is_outage = reason, True
        heartbeat.report(reason)
    elif isinstance(error, OSError):
        reading.error = _("The stored file could not be opened. Retry, or upload it again.")
    else:
        reading.error = _(
            "It could not be read. Save it in another format, or ask an admin to see the worker's "
            "log."
        )


def _postpone(readings: list[Reading], lease: Lease) -> set[int]:
    """Put off what an outage kept from being read, and return the ids of those pending rows."""
    if not (missed := [reading.source.id for reading in readings if reading.is_outage]):
        return set()
    rows = lease.rows.filter(resource_id__in=missed, created__gt=timezone.now() - queue.PATIENCE)
    postponed = set(rows.values_list("pk", flat=True))
    queue.postpone(rows)
    return postponed


def _store(readings: list[Reading], done: list[queue.Task], stamp: str) -> None:
    """Store the readings, but drop any that an edit has overtaken, since that queued another."""
    rows = Resource.objects.select_for_update().filter(pk__in=among(queue.resource_ids(done)))
    versions = dict(rows.order_by("pk").values_list("pk", "version"))
    fresh = {r.source.id: r for r in readings if versions.get(r.source.id) == r.source.version}
    good = {pk: reading for pk, reading in fresh.items() if reading.text}
    failed = {pk: reading for pk, reading in fresh.items() if pk not in good}
    publishing.mark_failed({pk: reading.error for pk, reading in failed.items()})
    update_rows(
        Resource,
        ["title", "source_title", "kind", "withheld"],
        [
            (r.title, r.source_title, r.kind, sorted(r.document.withheld), pk)
            for pk, r in good.items()
            if r.document
        ],
    )
    anew = {pk: r.document for pk, r in good.items() if r.source.body or not r.source.part_of}
    parts.store_pages({pk: whole.pages for pk, whole in anew.items() if whole})
    # A failed replacement leaves a book's parts, and the corrections made to them, as they were.
    # What an earlier reader made of this same version stays too: its file may be gone.
    texts = ResourceText.objects.filter(pk__in=failed).values_list("pk", "version")
    kept = {pk for pk, version in texts if version == failed[pk].source.version}
    lost = [pk for pk, reading in failed.items() if pk not in kept and not reading.source.part_of]
    delete_rows(ResourceText, pk__in=lost)
    delete_rows(PassageVectors, resource__in=lost)
    settled = _store_texts(good, stamp)
    with_parts = set(
        Resource.objects.filter(part_of__in=among(good)).values_list("part_of", flat=True)
    )
    pages: dict[int, renditions.Packed | None] = dict.fromkeys(lost)
    pictures: dict[int, Sequence[renditions.Held]] = dict.fromkeys(lost, ())
    for pk, reading in good.items():
        ids = [pk]
        if reading.document and (reading.document.parts or pk in with_parts):
            ids += parts.store_parts(pk, reading.document.parts, reading.texts[1:], stamp)
        if reading.rendered is not None:
            pages |= zip_longest(ids, reading.rendered.pages)
            pictures[pk] = reading.rendered.held
    renditions.store(pages, pictures)
    publishing.release(good.keys())
    unmined = fresh.keys() - settled
    queue.requeue([task for task in done if task.resource_id in unmined], queue.Job.MINE)
    queue.clear([task for task in done if task.resource_id not in unmined])


def _store_texts(readings: dict[int, Reading], stamp: str) -> set[int]:
    """Store what was read, and return the ids of those that were already mined with that text.

    A mined version is read again after an upgrade. If the new reader finds another text in it,
    that counts as an edit.
    """
    texts = {pk: (r.source.version, r.text) for pk, r in readings.items() if r.text}
    ready = Resource.objects.filter(state=Resource.State.READY, pk__in=among(texts))
    mined = set(ready.values_list("pk", flat=True))
    before = filter_in(ResourceText.objects.values_list("pk", "packed_blocks"), pk__in=mined)
    settled = {pk for pk, blocks in before if bytes(blocks) == texts[pk][1].blocks}
    edited = {pk: (texts[pk][0] + 1, texts[pk][1]) for pk in mined - settled}
    versions = [(version, Resource.State.PENDING, pk) for pk, (version, _) in edited.items()]
    update_rows(Resource, ["version", "state"], versions)
    store_texts({pk: text for pk, text in (texts | edited).items() if pk not in settled}, stamp)
    withdrawal.check_quotations(edited)
    return settled
