"""What instructors have told the engine."""

import msgspec
from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from phrasemine_app.engine.contract import corrections
from phrasemine_app.models.courses import Course
from phrasemine_app.models.resources import Resource
from phrasemine_app.models.topics import PHRASE_LENGTH, Topic


class Correction(models.Model):
    """One standing correction. Its data holds no label or title, which may be withdrawn."""

    class Kind(models.TextChoices):
        RENAME = "rename", _("Renamed")
        HIDE = "hide", _("Hidden")
        MERGE = "merge", _("Merged")
        SPLIT = "split", _("Split")
        PIN = "pin", _("Pinned")
        BAN = "ban", _("Banned")
        REGRAIN = "regrain", _("Broader or finer")
        CREATE = "create", _("Added")
        MOVE = "move", _("Moved")
        REORDER = "reorder", _("Reordered")
        SUMMARISE = "summarise", _("Summarised")
        DISTINCT = "distinct", _("Not a duplicate")

    course = models.ForeignKey(Course, models.CASCADE, related_name="corrections")
    kind = models.CharField(max_length=10, choices=Kind)
    data = models.JSONField()
    joined = models.JSONField(default=list)
    """Ids of the resources that have joined a hidden topic since. They stay hidden too."""
    topic = models.ForeignKey(Topic, models.SET_NULL, null=True, related_name="corrections")
    """The topic that was corrected, or else merged into or pinned to."""
    resource = models.ForeignKey(Resource, models.SET_NULL, null=True, related_name="corrections")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created = models.DateTimeField(default=timezone.now)
    mined = models.BooleanField(default=False)
    undone = models.BooleanField(default=False)
    """The row goes once the engine has let go of it."""

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def instruction(self) -> corrections.Correction:
        instruction: corrections.Correction = msgspec.convert(self.data, corrections.Correction)
        if isinstance(instruction, corrections.Hide):
            members = (*instruction.topic.members, *self.joined)
            return corrections.Hide(corrections.Subject(instruction.topic.number, members))
        return instruction

    @property
    def is_finer(self) -> bool:
        """Whether it is a step towards finer topics."""
        return bool(self.data.get("divisions") or self.data.get("step", 0) > 0)


class FormerLabel(models.Model):
    """What a topic was called when a correction was made, with one row for each source.

    The list of corrections names the topic by it, and undoing the correction brings it back.
    """

    correction = models.ForeignKey(Correction, models.CASCADE, related_name="former_labels")
    number = models.IntegerField()
    name = models.CharField(max_length=PHRASE_LENGTH, blank=True)
    label = models.CharField(max_length=PHRASE_LENGTH, blank=True)
    source = models.BigIntegerField(null=True, db_index=True)
    """The id of a resource that the label's words are from. They go when it is withdrawn."""


class UncorrectedTree(models.Model):
    """A corrected course's topics as clustering alone has them, for a rebuild to start from."""

    course = models.OneToOneField(Course, models.CASCADE, primary_key=True, related_name="+")
    packed = models.BinaryField()
