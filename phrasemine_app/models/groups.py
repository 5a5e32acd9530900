"""Groups of learners, which follow their activity, and teams, which do not."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from phrasemine_app.models.courses import Course
from phrasemine_app.models.learners import Learner
from phrasemine_app.models.workers import StoredState


class Group(models.Model):
    """Learners with like interests. It stores no words: they come from its members' topics."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="groups", db_index=False)
    number = models.IntegerField()
    """Its address, which it keeps as activity arrives."""
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    """Groups have two levels at most, and learners belong to those with no children."""
    cohesion = models.FloatField(default=0)
    """The mean similarity of two members' profiles."""
    favourites = models.JSONField(default=list)
    """Ids of the resources that most of its members share, if several do."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "number"], name="phrasemine_group_number")
        ]

    def __str__(self) -> str:
        return f"Group {self.number}"


class GroupingState(StoredState):
    """The lease on a course's groups, and the stored grouping that they came from."""

    KIND = "grouping"

    course = models.OneToOneField(Course, models.CASCADE, primary_key=True, related_name="grouping")
    mined_revision = models.PositiveBigIntegerField(default=0)
    """The mining commit that the resources' vectors are from."""
    rested = models.DateTimeField(default=timezone.now)
    """Before this, a change of the resources or a failure starts no new regrouping."""
    last_number = models.IntegerField(default=0)


class TeamSet(models.Model):
    """One division of a class into teams. Only a person's moves change it."""

    class Mix(models.TextChoices):
        SIMILAR = "similar", _("Similar interests")
        MIXED = "mixed", _("Mixed interests")

    course = models.ForeignKey(Course, models.CASCADE, related_name="team_sets")
    name = models.CharField(_("name"), max_length=100)
    size = models.PositiveSmallIntegerField(_("team size"))
    mix = models.CharField(_("mix"), max_length=10, choices=Mix)
    teams = models.PositiveIntegerField()
    """How many there are. They are numbered from 1."""
    saved = models.BooleanField(default=False)
    """Until then it is a preview, and is dropped after a day."""
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class TeamMember(models.Model):
    """A learner's membership of one team in a set of teams."""

    team_set = models.ForeignKey(TeamSet, models.CASCADE, related_name="members", db_index=False)
    learner = models.ForeignKey(Learner, models.CASCADE, related_name="team_memberships")
    team = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["team_set", "learner"], name="phrasemine_one_team")
        ]
