"""What instructors have told the engine."""

import msgspec
from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from phrasemine_app.engine.contract import corrections
from phrasemine_app.models.courses import Course
from phrasemine_app.models.resources import Resource
from phrasemine_app.models.topics import Topic


class Correction(models.Model):
    """One standing correction. It keeps no label or title, which may have to be withdrawn."""

    class Kind(models.TextChoices):
        RENAME = "rename", _("Renamed")
        HIDE = "hide", _("Hidden")
        MERGE = "merge", _("Merged")
        SPLIT = "split", _("Split")
        PIN = "pin", _("Pinned")
        BAN = "ban", _("Banned")
        REGRAIN = "regrain", _("Broader or finer")

    course = models.ForeignKey(Course, models.CASCADE, related_name="corrections")
    kind = models.CharField(max_length=10, choices=Kind)
    data = models.JSONField()
    joined = models.JSONField(default=list)
    """Ids of the resources that have joined a hidden topic since. They stay hidden too."""
    topic = models.ForeignKey(Topic, models.SET_NULL, null=True, related_name="corrections")
    """The topic that was renamed, hidden, split, merged into or pinned to."""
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
