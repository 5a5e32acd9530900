"""What workers share: leases on rows, and the snapshots and logs of the state that they store."""

from typing import ClassVar

from django.db import models

from phrasemine_app.models.courses import Course


class Leasable(models.Model):
    """A row that one worker at a time may hold, through `services.jobs.leases.Lease`."""

    holder = models.CharField(max_length=16, blank=True, editable=False)
    """The random token of the lease. A worker commits only while this is its own."""
    leased_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        abstract = True


class StoredState(Leasable):
    """Says which snapshot and log hold a course's engine. Its key is the course's."""

    KIND: ClassVar[str]

    revision = models.PositiveBigIntegerField(default=0)
    """Counts the commits that changed the state."""
    snapshot = models.CharField(max_length=16, blank=True)
    """The tag of the snapshot's parts. With none, the state is to be built anew."""
    snapshot_revision = models.PositiveBigIntegerField(default=0)
    replay_seconds = models.FloatField(default=0)
    """How long the updates since the snapshot took."""
    fingerprint = models.CharField(max_length=128, blank=True)
    """A digest of the state, which a replay of the log must arrive at."""
    stamp = models.CharField(max_length=64, blank=True)
    """A digest of the schemas, versions and methods that the state was built with."""

    class Meta:
        abstract = True

    @property
    def parts(self) -> "models.QuerySet[SnapshotPart]":
        return SnapshotPart.objects.filter(course=self.pk, kind=self.KIND)

    @property
    def log(self) -> "models.QuerySet[LoggedUpdate]":
        return LoggedUpdate.objects.filter(course=self.pk, kind=self.KIND)

    def delete_stored(self) -> None:
        """Delete the course's snapshot and log of this kind."""
        self.parts.delete()
        self.log.delete()


class SnapshotPart(models.Model):
    """A few megabytes of a stored engine."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, default="engine")
    tag = models.CharField(max_length=16)
    data = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["course", "tag"], name="phrasemine_snapshot_tags")]


class LoggedUpdate(models.Model):
    """An update that an engine has had since its snapshot, or shortly before."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, default="engine")
    revision = models.PositiveBigIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "kind", "revision"], name="phrasemine_log")
        ]
