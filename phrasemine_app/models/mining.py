"""The queue of work, and the state of each course's mining."""

import secrets
from collections.abc import Iterable

from django.db import models
from django.utils import timezone

from phrasemine_app.models.courses import Course
from phrasemine_app.models.workers import Leasable, StoredState


class Pending(Leasable):
    """Work that is owed. The row is the truth, and a Celery message only a wake-up.

    Each change adds a row and a worker deletes only those that it took, so an edit made meanwhile
    stays pending.
    """

    class Job(models.TextChoices):
        UNPACK = "unpack"
        """Import the oldest of the course's waiting uploads."""
        READ = "read"
        """Extract and analyse a resource. The row then becomes a MINE."""
        MINE = "mine"
        """Bring the engine up to date with a resource or, with none, with the corrections."""
        WITHDRAW = "withdraw"
        """Take a resource out of the engine, as the pages have already done."""
        QUOTE = "quote"
        """Find a resource's summary and definitions or, with none, the topics' summaries."""
        REBUILD = "rebuild"
        SNAPSHOT = "snapshot"
        """Store the engine whole, since its log has grown long."""
        PREVIEW = "preview"
        """Work out what REORGANISE would give, once nothing else is pending."""
        REORGANISE = "reorganise"
        """Rebuild with all evidence, and inherit no tree and no label."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="pending", db_index=False)
    resource_id = models.BigIntegerField(null=True, db_index=True)
    """Not a foreign key, since a deleted resource still has to leave the engine."""
    job = models.CharField(max_length=10, choices=Job)
    created = models.DateTimeField(default=timezone.now)
    batch_limit = models.PositiveIntegerField(default=100_000)
    """Shrinks each time that the row is taken, until work that kills its worker is tried alone."""
    attempts = models.PositiveSmallIntegerField(default=0)
    """Grows each time that it is taken alone: see `services/jobs/queue.py`."""

    class Meta:
        indexes = [models.Index(fields=["course", "job"], name="phrasemine_queue")]


class MiningState(StoredState):
    """The lease on a course's topics, and the stored engine that they came from."""

    KIND = "engine"

    course = models.OneToOneField(Course, models.CASCADE, primary_key=True, related_name="mining")
    language = models.CharField(max_length=10, blank=True)
    """The course's language that the engine was built with."""
    found_language = models.CharField(max_length=10, blank=True)
    language_sample = models.PositiveIntegerField(default=0)
    """How many resources `found_language` was judged by."""
    mined = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    """Roughly what share of its batch the holder of the lease has done."""
    error = models.TextField(blank=True)
    """Why the last rebuild was given up, if it was."""
    purge_due = models.DateTimeField(null=True, db_index=True)
    """When to rebuild, since the engine and the index hold words that were deleted or replaced."""
    edition = models.CharField(max_length=16, blank=True)
    """Is new after each write to the course, so that what was cached before it is passed over."""

    @classmethod
    def lock(cls, course_id: int) -> "MiningState | None":
        """Lock a course against other writers for this transaction, and start a new edition.

        Returns None if it is gone.
        """
        locking = cls.objects.select_for_update()
        state = next(iter(locking.filter(pk=course_id)), None)
        if state is None and Course.objects.filter(pk=course_id).exists():
            state = locking.get_or_create(course_id=course_id)[0]
        if state:
            # Not a count, which a rollback or a restored backup would give out a second time.
            state.edition = secrets.token_hex(8)
            state.save(update_fields=["edition"])
        return state

    @classmethod
    def lock_all(cls, course_ids: Iterable[int]) -> None:
        """Lock several courses, always in the same order, so that writers cannot deadlock."""
        for course_id in sorted(set(course_ids)):
            cls.lock(course_id)


class Citation(models.Model):
    """A record that a topic or a term shows words from a resource, for withdrawals to look up."""

    resource_id = models.BigIntegerField(db_index=True)
    topic = models.ForeignKey("Topic", models.CASCADE, null=True, related_name="+")
    term = models.ForeignKey("Term", models.CASCADE, null=True, related_name="+")


class WithheldLabel(models.Model):
    """A label that an edit took off the pages. A rebuild inherits it, and not its stand-in."""

    topic = models.OneToOneField("Topic", models.CASCADE, primary_key=True, related_name="+")
    text = models.TextField()


class Heartbeat(models.Model):
    """The one row that says when a worker last took a message."""

    seen = models.DateTimeField()
    faulted = models.DateTimeField(null=True)
    """When a process last found a disk full or the storage down."""
    fault = models.CharField(max_length=100, blank=True)


class Reorganisation(models.Model):
    """Where the organising again of a course stands. The row goes once it is done or discarded."""

    class State(models.TextChoices):
        WAITING = "waiting"
        PREVIEWING = "previewing"
        READY = "ready"
        OUTDATED = "outdated"
        """A resource whose words the preview may have held was edited or withdrawn."""
        APPLYING = "applying"
        FAILED = "failed"

    course = models.OneToOneField(Course, models.CASCADE, primary_key=True, related_name="+")
    state = models.CharField(max_length=10, choices=State)
    preview = models.JSONField(null=True)
    """A `services.topics.reorganising.Preview`, while it is ready."""
    previewed = models.DateTimeField(null=True)
