"""The sentence model that the site has installed."""

from django.db import models


class SentenceModel(models.Model):
    """The one row that names the model's files in the app's storage, so that workers agree."""

    digest = models.CharField(max_length=64)
    """Of the files and the languages. It tells this model's embeddings from another's."""
    name = models.TextField()
    """The name on the model hub, or the folder, that it was installed from."""
    languages = models.JSONField()
    """A list of the codes of the languages that it knows."""
    network = models.CharField(max_length=255)
    """The name of the ONNX file in the storage."""
    tokenizer = models.CharField(max_length=255)
    """The name of its `tokenizer.json` in the storage."""
