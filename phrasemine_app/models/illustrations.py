"""The pictures that came in a folder or an export with the page that shows them."""

from django.db import models

from phrasemine_app.models.fields import KEY_LENGTH, ExactCharField
from phrasemine_app.models.resources import Resource, upload_storage


class Illustration(models.Model):
    """A picture that a resource refers to by a relative URL. It is in no list and no topic.

    The reference may stand in hidden text, such as a solution. So a picture is to be served only
    by its `digest`, which cannot be guessed, or if the text that the viewer sees refers to it.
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
