"""Files and folders as they were sent, before a worker makes resources of them."""

import secrets

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from phrasemine_app.models.courses import Course
from phrasemine_app.models.fields import ExactCharField
from phrasemine_app.models.resources import Resource, upload_storage

NAME_LENGTH = 255


def original_path(upload: "Upload", filename: str) -> str:
    return f"phrasemine/{upload.course_id}/uploads/{secrets.token_hex(8)}"


class Upload(models.Model):
    """An upload. A document becomes `resource`, and a package those with the same `source`."""

    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        UNPACKING = "unpacking", _("Unpacking")
        IMPORTED = "imported", _("Imported")
        FAILED = "failed", _("Failed")

    course = models.ForeignKey(Course, models.CASCADE, related_name="uploads")
    name = ExactCharField(max_length=NAME_LENGTH)
    is_folder = models.BooleanField(default=False)
    """`file` is an archive of the folder's contents."""
    file = models.FileField(
        upload_to=original_path, storage=upload_storage, blank=True, db_index=True
    )
    """The original. An imported document has none, since its resource keeps it."""
    publish = models.BooleanField(default=False)
    restore_deleted = models.BooleanField(default=False)
    """Add again what staff deleted from an earlier import of the same package."""
    is_log = models.BooleanField(default=False)
    """It holds learners' activity, and makes no resource."""
    date_order = models.CharField(max_length=3, blank=True)
    """Of a log: "dmy", "mdy" or "ymd", if its uploader said which."""
    created = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    resource = models.ForeignKey(Resource, models.CASCADE, null=True, related_name="+")
    source = ExactCharField(max_length=NAME_LENGTH, blank=True)
    remarks = models.JSONField(default=list)
    """Sentences about what the import did that its uploader may not expect."""
    added = models.PositiveIntegerField(default=0)
    updated = models.PositiveIntegerField(default=0)
    waiting = models.PositiveIntegerField(default=0)
    unchanged = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name
