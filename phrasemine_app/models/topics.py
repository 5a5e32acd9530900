"""Topics, their keyphrases, and where each resource stands among them."""

import secrets

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from phrasemine_app.models.courses import Course
from phrasemine_app.models.fields import SparseIndex
from phrasemine_app.models.resources import Resource

PHRASE_LENGTH = 255


def new_address() -> str:
    return secrets.token_hex(6)


class Topic(models.Model):
    """A node of a course's topic tree. A retired one keeps its address, but no words."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="topics", db_index=False)
    number = models.IntegerField()
    """The engine's name for it."""
    address = models.CharField(_("address"), max_length=12, default=new_address)
    """What stands for it in a URL. It gives away no word of the label, and never changes."""
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    path = models.TextField(default="")
    """The ids from the top down to this topic, each followed by a slash: `3/17/`."""

    label = models.CharField(_("label"), max_length=PHRASE_LENGTH, blank=True)
    label_sources = models.JSONField(default=list)
    alternatives = models.JSONField(default=list)
    """The next best labels, best first, which only staff see."""
    alternative_sources = models.JSONField(default=list)
    """The ids of the sources of each."""
    name = models.CharField(_("instructor's name"), max_length=PHRASE_LENGTH, blank=True)
    summary = models.TextField(_("summary"), blank=True)
    summary_source = models.BigIntegerField(null=True)
    written_summary = models.TextField(_("instructor's summary"), blank=True)
    histogram = models.JSONField(default=list)
    """Members by admission ratio, as in `TopicState.histogram`."""

    position = models.PositiveIntegerField(default=0)
    """Where it comes among all the course's topics in the order taught, from 1."""
    rank = models.PositiveIntegerField(null=True)
    """Its place among its siblings, if an instructor has put them in order."""

    hidden = models.BooleanField(_("hidden"), default=False)
    concealed = models.BooleanField(default=False)
    """It is hidden, or below a topic that is."""
    retired = models.BooleanField(_("retired"), default=False)
    successor = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    last_members = models.JSONField(default=list)
    """Ids of the resources that a retired topic had. If they gather again, it returns."""

    own_size = models.PositiveIntegerField(default=0)
    """Unrestricted resources whose home it is."""
    size = models.PositiveIntegerField(_("resources"), default=0)
    """Unrestricted resources at or below it, without those in hidden topics."""
    staff_own_size = models.PositiveIntegerField(default=0)
    staff_size = models.PositiveIntegerField(default=0)
    """As `size`, with the restricted and the hidden."""
    changed = models.DateTimeField(_("changed"), null=True)
    """When it appeared, retired, or last got another label or parent."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "number"], name="phrasemine_topic_number"),
            models.UniqueConstraint(fields=["course", "address"], name="phrasemine_topic_address"),
        ]
        indexes = [
            models.Index(fields=["course", "parent"], name="phrasemine_subtopics"),
            models.Index(fields=["course", "-changed"], name="phrasemine_topic_changes"),
            SparseIndex(fields=["successor"], name="phrasemine_successors"),
        ]
        verbose_name = _("topic")
        verbose_name_plural = _("topics")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("phrasemine:topic", args=[self.course.slug, self.address])

    @property
    def title(self) -> str:
        """The name that pages show: the instructor's, or else the label."""
        return self.name or self.label or gettext("Untitled topic")

    @property
    def description(self) -> str:
        """The summary that pages show: the instructor's, or else the mined one."""
        return self.written_summary or self.summary

    @property
    def ancestor_ids(self) -> list[int]:
        """The ids of the topics above it, from the top down."""
        return [int(pk) for pk in self.path.split("/")[:-2]]


class Keyphrase(models.Model):
    """One of a topic's keyphrases."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="keyphrases")
    rank = models.PositiveSmallIntegerField(_("rank"))
    text = models.CharField(_("text"), max_length=PHRASE_LENGTH)
    sources = models.JSONField(default=list)
    """Ids of published, unrestricted resources that between them hold the words."""

    class Meta:
        ordering = ["rank"]
        verbose_name = _("keyphrase")
        verbose_name_plural = _("keyphrases")

    def __str__(self) -> str:
        return self.text


class Placement(models.Model):
    """A mined resource's home topic. With no `topic`, it is like nothing else in its course."""

    resource = models.OneToOneField(
        Resource, models.CASCADE, primary_key=True, related_name="placement"
    )
    course = models.ForeignKey(Course, models.CASCADE, related_name="placements", db_index=False)
    topic = models.ForeignKey(
        Topic, models.SET_NULL, null=True, related_name="placements", db_index=False
    )
    centrality = models.FloatField(default=0)
    keyphrases = models.JSONField(default=list)
    summary = models.TextField(blank=True)
    related = models.JSONField(default=list)
    """Ids of its nearest resources, nearest first. Show them through `Viewer.related`."""
    explained = models.BooleanField(default=True, db_index=True)
    """False while a worker has yet to find the phrases that its long text shares with those."""
    duplicate_of = models.ForeignKey(Resource, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["topic", "-centrality"], name="phrasemine_most_central"),
            models.Index(fields=["course", "topic"], name="phrasemine_unplaced"),
            models.Index(fields=["course", "duplicate_of"], name="phrasemine_duplicates"),
            SparseIndex(fields=["duplicate_of"], name="phrasemine_originals"),
        ]


class Overlap(models.Model):
    """A resource's membership of a topic that is not its home."""

    resource = models.ForeignKey(Resource, models.CASCADE, related_name="overlaps")
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="overlaps")
