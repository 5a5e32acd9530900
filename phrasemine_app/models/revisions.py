"""The other versions of a resource: those that it had, and one that waits to be reviewed."""

from pathlib import PurePosixPath

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext

from phrasemine_app.models.fields import TITLE_LENGTH, URL_LENGTH
from phrasemine_app.models.resources import Resource, upload_storage


class Revision(models.Model):
    """A resource's content as it was before a change, or as an upload would have it."""

    resource = models.ForeignKey(Resource, models.CASCADE, related_name="revisions")
    title = models.CharField(max_length=TITLE_LENGTH, blank=True)
    body = models.TextField(blank=True)
    format = models.CharField(max_length=10)
    file = models.FileField(storage=upload_storage, max_length=255, blank=True, db_index=True)
    url = models.CharField(max_length=URL_LENGTH, blank=True)
    waiting = models.BooleanField(default=False)
    """It was uploaded, and staff have not yet accepted it. A resource has one such at most."""
    digest = models.CharField(max_length=64, blank=True)
    """Of the item, if it waited for review."""
    created = models.DateTimeField(default=timezone.now)
    """When it was replaced or, if it waited for review, when it arrived."""

    def __str__(self) -> str:
        return self.title or self.filename or gettext("Untitled")

    @property
    def filename(self) -> str:
        return PurePosixPath(self.file.name or "").name
