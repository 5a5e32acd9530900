"""Resources, and the text that is read from them."""

import re
import secrets
from bisect import bisect_right
from collections.abc import Sequence
from copy import copy
from functools import cache, cached_property
from itertools import accumulate
from pathlib import PurePosixPath
from typing import Any, cast
from urllib.parse import quote_plus, urlencode

from django.core.exceptions import ValidationError
from django.core.files.storage import Storage, storages
from django.core.validators import URLValidator
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from phrasemine_app.blocks import Block
from phrasemine_app.conf import options
from phrasemine_app.engine.contract import codec
from phrasemine_app.formats import attachments, sections
from phrasemine_app.models import watching
from phrasemine_app.models.courses import Course
from phrasemine_app.models.fields import (
    KEY_LENGTH,
    TITLE_LENGTH,
    URL_LENGTH,
    ExactCharField,
    SparseIndex,
    storable,
)
from phrasemine_app.models.mining import MiningState
from phrasemine_app.models.provenance import Provenance

POSITION_STEP = 1000
"""Positions are spaced so that an upload's parts fit between it and the next resource."""
MIRRORS = models.Q(origin__gt="")
"""Selects the mirrors of a host's rows. Asked for a blank `origin`, SQLite would scan its index."""
MOST_MARKS = 12
"""How many phrases an address may ask to have highlighted."""
_MARKS_LENGTH, _PASSAGE_LENGTH = 600, 1400
"""In an address. Quoted again for the sign-in page, they still fit gunicorn's 4,094 characters."""
_PIECE = re.compile(r"\s*\S{1,20}")
"""A word, or a few characters of a script that has no spaces."""
_MANAGED = (
    *("kind", "state", "error", "version", "withheld", "approved", "edited"),
    *("source_title", "source_section", "has_thumbnail", "pages"),
)
"""Fields that workers and services keep, which saving an instance loaded earlier must not undo."""


def upload_storage() -> Storage:
    storage = storages[options().storage]
    return _spooling(storage) if getattr(storage, "max_memory_size", None) == 0 else storage


@cache
def _spooling(storage: Storage) -> Storage:
    """Copy one of django-storages' buckets, which by default hold all they open in memory."""
    own: Any = copy(storage)
    own.max_memory_size = 10 * 1024 * 1024
    return cast(Storage, own)


def upload_path(resource: "Resource", filename: str) -> str:
    """Give a file a folder of its own, so that it keeps its name even beside a replacement."""
    name = PurePosixPath(filename)
    stem = name.stem.encode(errors="ignore")[:150].decode(errors="ignore")
    return f"phrasemine/{resource.course_id}/{secrets.token_hex(8)}/{stem}{name.suffix[:20]}"


def _fitting(texts: Sequence[str], length: int) -> Sequence[str]:
    """Take the first of some texts that, quoted for an address, are no longer than this in all."""
    ends = [*accumulate(len(quote_plus(text)) for text in texts)]
    return texts[: bisect_right(ends, length)]


class Resource(Provenance):
    """A typed text, an uploaded file, a link, or one part of a long upload."""

    class Format(models.TextChoices):
        TEXT = "text", _("Plain text")
        MARKDOWN = "markdown", _("Markdown")
        HTML = "html", _("HTML")

    class Kind(models.TextChoices):
        PAGE = "page", _("Page")
        DOCUMENT = "document", _("Document")
        SLIDES = "slides", _("Slides")
        CAPTIONS = "captions", _("Captions")
        NOTEBOOK = "notebook", _("Notebook")
        LINK = "link", _("Link")
        CODE = "code", _("Program")
        PICTURE = "picture", _("Picture")
        VIDEO = "video", _("Video")
        AUDIO = "audio", _("Audio")
        ATTACHMENT = "attachment", _("Attachment")

    class State(models.TextChoices):
        PENDING = "pending", _("Pending")
        READY = "ready", _("Ready")
        FAILED = "failed", _("Failed")

    course = models.ForeignKey(Course, models.CASCADE, related_name="resources", db_index=False)
    key = ExactCharField(
        _("key"),
        max_length=KEY_LENGTH,
        blank=True,
        help_text=_("Names the resource in imports and exports. If blank, one is made."),
    )
    title = models.CharField(
        _("title"),
        max_length=TITLE_LENGTH,
        blank=True,
        help_text=_("If blank, it is taken from the text or the file."),
    )
    body = models.TextField(_("text"), blank=True)
    format = models.CharField(_("format"), max_length=10, choices=Format, default=Format.TEXT)
    file = models.FileField(
        _("file"),
        upload_to=upload_path,
        storage=upload_storage,
        max_length=255,
        blank=True,
        db_index=True,
        help_text=_("If there is a file, it is read in place of the text."),
    )
    url = models.URLField(
        _("address"),
        max_length=URL_LENGTH,
        blank=True,
        validators=[URLValidator(schemes=["http", "https"])],
    )
    published = models.BooleanField(_("published"), default=False)
    approved = models.BooleanField(null=True, editable=False)
    """What staff want for one that is not published. False: they unpublished it, so nothing
    publishes it in bulk. True: they published it, and a failure or its source holds it back."""
    restricted = models.BooleanField(
        _("restricted"),
        default=False,
        help_text=_("Only some learners may see it, so its words label nothing."),
    )
    notes_shared = models.BooleanField(_("learners see the speaker's notes"), default=False)
    file_shared = models.BooleanField(
        _("learners may download the original file"),
        default=False,
        help_text=_("Needed only for a file with notes, comments, solutions or hidden content."),
    )
    position = models.PositiveIntegerField(_("position in reading order"), default=0)
    section = models.JSONField(_("section"), default=list, blank=True)
    """Its place in the course's outline: the names of its sections, outermost first."""
    part_of = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, editable=False, related_name="parts"
    )
    place = models.CharField(max_length=50, blank=True, editable=False)
    """Where a part starts in its upload's file, as a URL fragment such as `page=12`."""
    origin = ExactCharField(max_length=255, blank=True, editable=False, db_index=True)
    """The host's row that it mirrors, such as `school.lesson:12`. Only that row changes it."""
    host_url = models.CharField(max_length=URL_LENGTH, blank=True, editable=False)
    """Where the host shows that row. Lists link there."""
    created = models.DateTimeField(_("added"), default=timezone.now, editable=False)

    kind = models.CharField(
        _("kind"), max_length=10, choices=Kind, default=Kind.PAGE, editable=False
    )
    state = models.CharField(
        _("state"), max_length=10, choices=State, default=State.PENDING, editable=False
    )
    error = models.TextField(_("reason for failure"), blank=True, editable=False)
    withheld = models.JSONField(null=True, editable=False)
    """The kinds of content in it that are not for learners. None until its file has been read."""
    has_thumbnail = models.BooleanField(default=False, editable=False)
    """Its `Rendition` has one. Lists learn it here, with no query of their own."""
    pages = models.JSONField(default=list, editable=False)
    """The pages of its upload's file that show it, each a `formats.document.Page` as a list."""
    version = models.PositiveIntegerField(default=1, editable=False)
    """Counts the edits of its content, so that a worker can tell that its reading is stale."""

    objects = watching.ResourceQuerySet.as_manager()

    class Meta:
        base_manager_name = "objects"
        constraints = [models.UniqueConstraint(fields=["course", "key"], name="phrasemine_one_key")]
        indexes = [
            models.Index(fields=["course", "position"], name="phrasemine_reading_order"),
            models.Index(fields=["course", "-created", "id"], name="phrasemine_newest"),
            models.Index(fields=["course", "source"], name="phrasemine_by_source"),
            SparseIndex(fields=["part_of"], name="phrasemine_parts"),
            models.Index(
                fields=["course", "state", "published", "restricted", "version"],
                name="phrasemine_by_state",
            ),
        ]
        verbose_name = _("resource")
        verbose_name_plural = _("resources")

    def __str__(self) -> str:
        return self.title or self.filename or self.key

    def save(self, **kwargs: Any) -> None:
        """Write the row and, in the same transaction, the work that the change calls for."""
        self.tidy()
        with transaction.atomic():
            MiningState.lock(self.course_id)
            before = {}
            if self.pk is not None:
                before = watching.snapshots(self._row(), watching.CONTENT)
                self._reload(*_MANAGED)
            super().save(**kwargs)
            watching.announce(Resource, before, watching.snapshots(self._row(), watching.CONTENT))
            if before:
                self._reload(*_MANAGED, "published", "notes_shared", "file_shared")

    def get_absolute_url(self) -> str:
        return self.host_url or reverse("phrasemine:resource", args=[self.course.slug, self.pk])

    def url_marking(self, phrases: Sequence[str], passage: str, place: str = "") -> str:
        """Return the address that opens it at a passage, with that and some phrases marked.

        Servers refuse a long address, so a passage in a script that takes many bytes is cut short.
        """
        if self.host_url:
            return self.host_url
        query = {"mark": _fitting(phrases[:MOST_MARKS], _MARKS_LENGTH), "near": passage}
        if len(quote_plus(passage)) > _PASSAGE_LENGTH:
            query["near"] = "".join(_fitting(_PIECE.findall(passage), _PASSAGE_LENGTH))
        return f"{self.get_absolute_url()}?{urlencode(query, doseq=True)}#{place or 'marked'}"

    def get_kind_display(self) -> str:  # type: ignore[no-redef]
        """Return the kind's name. Django's own method translates every kind's at each call."""
        return str(self.Kind(self.kind).label)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        deleted = self._row().delete()
        self.pk = None
        return deleted

    @property
    def filename(self) -> str:
        return PurePosixPath(self.file.name or "").name

    @property
    def media_type(self) -> str:
        """That of its file if browsers can show it as a picture or play it, and otherwise blank."""
        suffix = PurePosixPath(self.filename).suffix.lower()
        return attachments.PICTURES.get(suffix) or attachments.RECORDINGS.get(suffix, "")

    @property
    def is_recording(self) -> bool:
        return self.kind in (self.Kind.VIDEO, self.Kind.AUDIO)

    @property
    def file_is_open(self) -> bool:
        """Whether learners may have its file: it holds nothing private, or staff have shared it."""
        shared = {"notes"} if self.notes_shared else set()
        return self.file_shared or (self.withheld is not None and shared.issuperset(self.withheld))

    def tidy(self) -> None:
        """Make the values ones that every database stores alike, or refuse a malformed section."""
        try:
            self.section = list(sections.checked(self.section))
        except ValueError as error:
            raise ValidationError({"section": str(error)}) from None
        self.key = storable(self.key) or secrets.token_hex(8)
        self.title = storable(self.title, strip=False)[:TITLE_LENGTH]
        self.body = storable(self.body, strip=False)

    def _row(self) -> "watching.ResourceQuerySet[Resource]":
        return Resource.objects.filter(pk=self.pk)

    def _reload(self, *fields: str) -> None:
        for values in self._row().values(*fields):
            self.__dict__.update(values)


class ResourceText(models.Model):
    """What was read from a resource. It has a table of its own so that lists stay light."""

    resource = models.OneToOneField(Resource, models.CASCADE, primary_key=True, related_name="text")
    version = models.PositiveIntegerField()
    """The resource's version that was read."""
    packed_blocks = models.BinaryField()
    """What learners may read, which is all that is mined and searched."""
    packed_staff_blocks = models.BinaryField(null=True)
    """The blocks together with the speaker's notes, if those are withheld from learners."""
    analysis = models.BinaryField(null=True)
    """None for an upload that is mined through its parts."""
    embedding = models.BinaryField(default=b"")
    """From the sentence model, as `Entry.embedding` has it. Empty if there is none."""
    embedding_model = models.CharField(max_length=64, blank=True)
    """The id of the model that made `embedding`."""
    passages_embedded = models.BooleanField(default=False, db_index=True)
    """A worker has made its `PassageVectors`, or has found that the model can make none."""
    shared_phrases = models.JSONField(default=dict)
    """What it shares with its nearest resources: see `services/texts/explanations.py`."""
    same_file_edits = models.PositiveIntegerField(default=0)
    """How many of the edits since `version` are known to have left the resource's file alone."""
    stamp = models.CharField(max_length=100)
    """The analyser's version and the course's language, which the analysis depends on."""
    likely_topic = models.ForeignKey("Topic", models.SET_NULL, null=True, related_name="+")
    """For a draft, the topic that it would have joined when it was read."""

    class Meta:
        indexes = [SparseIndex(fields=["likely_topic"], name="phrasemine_likely_topics")]

    @cached_property
    def blocks(self) -> list[Block]:
        return codec.load(self.packed_blocks, list[Block])

    @cached_property
    def staff_blocks(self) -> list[Block]:
        return codec.load(self.packed_staff_blocks or self.packed_blocks, list[Block])
