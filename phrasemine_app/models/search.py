"""The search index and the passages' vectors. `engine/search` says what the bytes hold."""

from django.db import models
from django.utils import timezone

from phrasemine_app.models.courses import Course
from phrasemine_app.models.resources import Resource
from phrasemine_app.models.workers import Leasable


class IndexSegment(models.Model):
    """The index of some of a course's resources, each as it was at one version."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="+")
    stamp = models.CharField(max_length=16)
    """The `INDEX_STAMP` that it was written with."""
    size = models.PositiveIntegerField()
    resources = models.PositiveIntegerField()
    contents = models.BinaryField()


class IndexLeaf(models.Model):
    """The postings of a few neighbouring terms in one segment."""

    segment = models.ForeignKey(IndexSegment, models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["segment", "number"], name="phrasemine_leaf_number")
        ]


class DeletedEntry(models.Model):
    """A deleted resource that a segment may still hold, and that search must pass over."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="+")
    resource_id = models.BigIntegerField()


class PassageVectors(models.Model):
    """The sentence model's vectors for the passages of one version of a resource.

    A row is replaced and never changed, and a course's rows commit in the order of their ids. So a
    process that holds them need only fetch the newer ones.
    """

    course = models.ForeignKey(Course, models.CASCADE, related_name="+", db_index=False)
    resource = models.OneToOneField(Resource, models.CASCADE, related_name="+")
    version = models.PositiveIntegerField()
    model = models.CharField(max_length=64)
    """The id of the model that made them."""
    created = models.DateTimeField(default=timezone.now)
    digests = models.BinaryField()
    """Of each passage's text, by which an unchanged one keeps its vector through an edit."""
    spans = models.BinaryField()
    vectors = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["course", "id"], name="phrasemine_newer_vectors")]


class EmbeddingLease(Leasable):
    """The right to embed a course's passages. Mining has another, so that it never waits."""

    course = models.OneToOneField(Course, models.CASCADE, primary_key=True, related_name="+")
