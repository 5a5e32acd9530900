"""What a resource's page shows: its HTML, and the pictures that its file holds."""

from django.db import models

from phrasemine_app.models.resources import Resource, upload_storage


class Rendition(models.Model):
    """A resource's HTML, which is stored with its `ResourceText` and is current when that is.

    A short typed text with no picture or formula has none, since it is quick to make when wanted.
    """

    resource = models.OneToOneField(
        Resource, models.CASCADE, primary_key=True, related_name="rendition"
    )
    packed_sheets = models.BinaryField()
    """What learners may read."""
    packed_staff_sheets = models.BinaryField(null=True)
    """The same with the speaker's notes, if those are withheld from learners."""
    pictures = models.JSONField(default=list)
    """The pictures that learners' sheets show or link to, as `asset:NAME` or a relative path."""
    notices = models.JSONField(default=list)
    """What could not be read or shown, each as a `formats.document.Notice` has it."""
    cover = models.TextField(blank=True)
    """Which of `pictures` the thumbnail is of."""
    thumbnail = models.BinaryField(default=b"")


class HeldPicture(models.Model):
    """A picture from inside a resource's file. Copies of a course share its stored file."""

    resource = models.ForeignKey(Resource, models.CASCADE, related_name="held_pictures")
    """Never a part, which has the pictures of its upload."""
    name = models.CharField(max_length=64)
    """A digest of its bytes, by which the HTML refers to it as `asset:NAME`."""
    media_type = models.CharField(max_length=30)
    file = models.FileField(storage=upload_storage, max_length=255, db_index=True)

    def __str__(self) -> str:
        return self.name
