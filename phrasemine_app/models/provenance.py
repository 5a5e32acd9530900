"""What an import remembers, so that the next one can recognise the same material."""

from hashlib import sha256

from django.db import models

from phrasemine_app.models.courses import Course
from phrasemine_app.models.fields import KEY_LENGTH, SOURCE_LENGTH, TITLE_LENGTH, URL_LENGTH


def export_digest(identity: str) -> str:
    """Return the `source_course` for an export's `Listing.course`."""
    return sha256(identity.encode(errors="replace")).hexdigest() if identity else ""


class Provenance(models.Model):
    """The fields of a resource that say where it was imported from, and what that source said."""

    source = models.CharField(max_length=SOURCE_LENGTH, blank=True, editable=False)
    """The name of its package or folder. A second, different one of a name is "slides (2)"."""
    source_listing = models.CharField(max_length=KEY_LENGTH, blank=True, editable=False)
    """The path of its catalogue or export, if that was inside a folder or an archive."""
    source_course = models.CharField(max_length=64, blank=True, editable=False)
    """A digest that is the same for every export of the course that it came from."""
    source_key = models.CharField(max_length=KEY_LENGTH, blank=True, editable=False)
    """Its id or path in its source. Its `key` differs where another resource had that first."""
    source_path = models.CharField(max_length=KEY_LENGTH, blank=True, editable=False)
    """Where it is among the files of its `source`. `formats.references.resolve` turns this and a
    relative URL in its text into the `source_path` of what the URL leads to."""
    source_title = models.CharField(max_length=TITLE_LENGTH, blank=True, editable=False)
    """The title that its source or its file gave it. Any other title was typed by staff."""
    source_url = models.CharField(max_length=URL_LENGTH, blank=True, editable=False)
    """The link that its source gave it. Any other link was typed by staff."""
    source_section = models.JSONField(default=list, blank=True, editable=False)
    """The section that its source gave it. Any other was set by staff. A part's is in its book."""
    digest = models.CharField(max_length=64, blank=True, editable=False)
    """Of the item that its source last held, so that importing it again can skip it."""
    edited = models.BooleanField(default=False, editable=False)
    """Staff have changed its text or its file since it was imported."""
    held = models.BooleanField(default=False, editable=False)
    """Its source closes it to students, so publishing a whole import passes over it."""
    opens = models.DateTimeField(null=True, editable=False, db_index=True)
    """When it stops being held, if only a date holds it."""
    closes = models.DateTimeField(null=True, editable=False, db_index=True)
    """When it starts being held."""
    gone = models.BooleanField(default=False, editable=False)
    """Its source no longer held it when that was last imported."""

    class Meta:
        abstract = True


class Tombstone(models.Model):
    """The record of a deleted resource, which holds none of its words.

    It keeps the next import of the same source from adding the resource again. If staff do bring
    it back, it gets its old id, so its address and the corrections that name it work again.
    """

    course = models.ForeignKey(Course, models.CASCADE, related_name="tombstones")
    resource_id = models.BigIntegerField(null=True)
    """None in a copy of the course, where the resource never had an id."""
    version = models.PositiveIntegerField()
    upload_id = models.BigIntegerField(null=True)
    """For a part, the id of the long upload that it was in."""
    source = models.CharField(max_length=SOURCE_LENGTH, blank=True)
    key_digest = models.CharField(max_length=64)
    """Of its key in its source, since a key can be a title."""
    digest = models.CharField(max_length=64, blank=True)
    approved = models.BooleanField(null=True)
    restricted = models.BooleanField()
