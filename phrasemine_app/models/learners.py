"""Learners, what they have done, and what they say that they care about."""

from datetime import date

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from phrasemine_app.models.courses import Course
from phrasemine_app.models.fields import KEY_LENGTH, URL_LENGTH, ExactCharField, SharesField
from phrasemine_app.models.resources import Resource
from phrasemine_app.models.topics import Topic

NAME_LENGTH = 255
INTEREST_LENGTH = QUERY_LENGTH = 100
DAY, _EPOCH = 86_400, date(1970, 1, 1).toordinal()


class Learner(models.Model):
    """One person in one course, with or without an account."""

    class Progress(models.IntegerChoices):
        CURRENT = 0
        STALE = 1
        TAKEN = 2
        """By a worker. A change makes it stale again, so that the worker's commit leaves it so."""
        VIEWED = 3
        """Stale by a few events only, which can wait for the next batch."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="learners", db_index=False)
    key = ExactCharField(_("key"), max_length=NAME_LENGTH)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="phrasemine_learners",
    )
    name = models.CharField(_("name"), max_length=NAME_LENGTH, blank=True)
    username = models.CharField(_("user name in the LMS"), max_length=NAME_LENGTH, blank=True)
    email = models.CharField(_("e-mail address"), max_length=NAME_LENGTH, blank=True)
    enrolled = models.BooleanField(default=False)
    """They have had a membership, and so count only while they have one."""
    simulated = models.BooleanField(_("simulated"), default=False)
    opted_out = models.BooleanField(_("opted out"), default=False)
    silences = models.JSONField(default=list)
    """Spans of Unix time, from an opting out or an erasure, whose events are never taken."""

    progress = models.PositiveSmallIntegerField(choices=Progress, default=Progress.CURRENT)
    shares = SharesField(default=list)
    """Pairs of a topic's id and its share of their interest beyond coursework, largest first."""
    active = models.BooleanField(default=False)
    """They have done enough to be grouped."""
    group = models.ForeignKey("Group", models.SET_NULL, null=True, related_name="learners")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "key"], name="phrasemine_learner_key"),
            models.UniqueConstraint(fields=["course", "user"], name="phrasemine_learner_user"),
        ]
        indexes = [models.Index(fields=["progress", "course"], name="phrasemine_stale_learners")]
        verbose_name = _("learner")
        verbose_name_plural = _("learners")

    def __str__(self) -> str:
        return self.name or self.key


class Activity(models.Model):
    """A learner did something with a resource on some day. The time of day is not kept."""

    class Kind(models.TextChoices):
        VIEW = "view", _("Opened")
        COMPLETE = "complete", _("Done")
        BOOKMARK = "bookmark", _("Bookmarked")

    learner = models.ForeignKey(Learner, models.CASCADE, related_name="activity", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="activity")
    kind = models.CharField(max_length=10, choices=Kind)
    day = models.IntegerField()
    """In UTC, as `date.toordinal` counts."""
    received = models.IntegerField(null=True, db_index=True)
    """The day from which it expires. None for a mark that the learner set, which stays."""

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["learner", "resource", "kind", "day"], name="phrasemine_once_a_day"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} of resource {self.resource_id}"

    @staticmethod
    def day_of(unix_time: float) -> int:
        return _EPOCH + int(unix_time // DAY)


class Interest(models.Model):
    """Something that a learner has said of their own interests."""

    class Kind(models.TextChoices):
        FOLLOWED = "followed"
        TYPED = "typed"
        REMOVED = "removed"
        """What they open in this topic counts for nothing, and nor do earlier follows in it."""

    learner = models.ForeignKey(Learner, models.CASCADE, related_name="interests")
    kind = models.CharField(max_length=10, choices=Kind)
    topic = models.ForeignKey(Topic, models.CASCADE, null=True, related_name="+")
    text = models.CharField(max_length=INTEREST_LENGTH, blank=True)
    matches = models.JSONField(default=list)
    """Ids of the resources that best match the text."""
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["learner", "topic", "kind"], name="phrasemine_one_of_a_stance"
            )
        ]

    def __str__(self) -> str:
        return self.text or f"{self.kind} topic {self.topic_id}"


class Alias(models.Model):
    """Another system's name or address for a resource."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="aliases", db_index=False)
    key = ExactCharField(max_length=KEY_LENGTH)
    """The name, as `services.learners.names.comparable` gives it."""
    name = models.CharField(_("name"), max_length=URL_LENGTH)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="aliases")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "key"], name="phrasemine_one_alias")
        ]
        verbose_name = _("alias")
        verbose_name_plural = _("aliases")

    def __str__(self) -> str:
        return self.name


class SearchTally(models.Model):
    """How often one query was asked in a course, and what came of it. It names no learner."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="searches", db_index=False)
    digest = models.CharField(max_length=64)
    """Of the query, keyed with the site's secret."""
    text = models.CharField(max_length=QUERY_LENGTH, blank=True)
    """Blank until three learners have asked it."""
    marks = models.JSONField(default=list)
    """Until then, what tells its askers apart, as `services.learners.searches` makes it."""
    marked = models.IntegerField(null=True, db_index=True)
    """The day of the oldest mark that has not yet been cut short."""
    since = models.IntegerField(db_index=True)
    """The day of the first search, from which it expires."""
    searches = models.PositiveIntegerField(default=0)
    found = models.BooleanField(default=False)
    """The latest search found something."""
    listed = models.PositiveIntegerField(default=0)
    """The searches that listed results whose opening would be noticed."""
    opened = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "digest"], name="phrasemine_one_tally")
        ]

    def __str__(self) -> str:
        return self.text or self.digest
