"""What a resource's page shows: its HTML, and the pictures in its file or beside it."""

from django.db import models

from phrasemine_app.models.fields import KEY_LENGTH, ExactCharField
from phrasemine_app.models.resources import Resource, upload_storage


class Rendition(models.Model):
    """A resource's HTML, which is stored with its `ResourceText` and is current when that is.

    A short typed text with no picture, formula or link to a file has none. It is made when wanted.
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
    links = models.JSONField(default=list)
    """The other files that they link to, as relative URLs."""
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


class Illustration(models.Model):
    """A picture that a resource refers to by a relative URL. It is in no list and no topic.

    The reference may stand in hidden text, such as a solution. So a picture is to be served only
    if the text that the viewer sees refers to it.
    """

    resource = models.ForeignKey(Resource, models.CASCADE, related_name="illustrations")
    """Never a part, which has the illustrations of its upload."""
    reference = ExactCharField(max_length=KEY_LENGTH)
    """The URL in the resource's text, as `formats.references.normalised` gives it."""
    file = models.FileField(storage=upload_storage, max_length=255, db_index=True)
    """Its extension is in `formats.attachments.PICTURES`, but its content has not been checked."""
    digest = models.CharField(max_length=64)
    """The SHA-256 of the file."""
    held = models.BooleanField(default=False)
    """When it was imported, its source closed it to students by a lock of its own."""
    opens = models.DateTimeField(null=True)
    """When it stops being held, if only a date holds it."""
    closes = models.DateTimeField(null=True)
    waiting = models.BooleanField(default=False)
    """It came with the resource's waiting revision, and is shown once that is accepted."""

    def __str__(self) -> str:
        return self.reference
