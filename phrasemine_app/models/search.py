"""The search index. `engine/search/segments.py` says what the bytes hold."""

from django.db import models

from phrasemine_app.models.courses import Course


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
