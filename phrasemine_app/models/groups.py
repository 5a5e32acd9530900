"""Groups of learners, which follow their activity, and teams, which do not."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from phrasemine_app.models.courses import Course
from phrasemine_app.models.learners import Learner
from phrasemine_app.models.workers import Leasable


class Group(models.Model):
    """Learners with like interests. It stores no words: they come from its subject's topics."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="groups", db_index=False)
    number = models.IntegerField()
    """Its address, which it keeps as activity arrives."""
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    """Groups have two levels at most, and learners belong to those with no children."""
    subject = models.JSONField(default=list)
    """Pairs of a resource's id and its share of what members choose more than others do."""
    evidence = models.JSONField(default=list)
    """Each an `Evidence`: first for the whole interest, then for the resources that stand out."""
    favourites = models.JSONField(default=list)
    """Ids of the resources that most of its members share, if several do."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "number"], name="phrasemine_group_number")
        ]

    def __str__(self) -> str:
        return f"Group {self.number}"


class GroupingState(Leasable):
    """The lease on a course's groups, and when they are next to be made."""

    course = models.OneToOneField(Course, models.CASCADE, primary_key=True, related_name="grouping")
    version = models.PositiveSmallIntegerField(default=0)
    """Of the method that made the groups. It is 0 while they are to be made again."""
    mined_revision = models.PositiveBigIntegerField(default=0)
    """The mining commit whose topics they were made from."""
    rested = models.DateTimeField(default=timezone.now)
    """Before this, no change starts a regrouping."""
    next_batch = models.DateTimeField(default=timezone.now)
    """Before this, views alone start none."""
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
    """How many there are."""
    removed = models.JSONField(default=list)
    """The numbers of the teams that were removed. None is used again, since an LMS may have it."""
    names = models.JSONField(default=dict)
    """The names that staff gave, by the team's number as text."""
    saved = models.BooleanField(default=False)
    """Until then it is a preview, and is dropped after a day."""
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def numbers(self) -> list[int]:
        """The teams' numbers, in order."""
        return sorted({*range(1, self.teams + len(self.removed) + 1)} - {*self.removed})

    def team_name(self, number: int) -> str:
        """What pages call a team."""
        return str(self.names.get(str(number)) or gettext("Team %(number)d") % {"number": number})

    def lms_name(self, number: int) -> str:
        """What an LMS calls a team, where it stands beside those of other sets."""
        return str(self.names.get(str(number)) or f"{self.name} {number}")


class TeamMember(models.Model):
    """A learner's membership of one team in a set of teams."""

    team_set = models.ForeignKey(TeamSet, models.CASCADE, related_name="members", db_index=False)
    learner = models.ForeignKey(Learner, models.CASCADE, related_name="team_memberships")
    team = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["team_set", "learner"], name="phrasemine_one_team")
        ]
