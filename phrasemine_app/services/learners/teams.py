"""Build a set of teams from learners' interests, look it over, change it by hand and save it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from phrasemine_app.engine.learners import teams
from phrasemine_app.models import Group, Learner, TeamMember, TeamSet
from phrasemine_app.models.bulk import insert_rows
from phrasemine_app.models.fields import storable
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners.groups import Groups, Member

SMALLEST, LARGEST = 2, 100


class Team(NamedTuple):
    number: int
    members: list[Member]


def build(viewer: Viewer, name: str, size: int, mix: str, *, saved: bool = False) -> TeamSet:
    """Divide everyone who has not opted out into teams, as a preview unless `saved`.

    Raises `ValidationError` for a wrong name, size or mix, or a class with no one to put together.
    """
    if not SMALLEST <= size <= LARGEST:
        message = _("A team has from %(least)d to %(most)d learners.")
        raise ValidationError({"size": message % {"least": SMALLEST, "most": LARGEST}})
    team_set = TeamSet(course=viewer.course, name=storable(name), size=size, mix=mix, saved=saved)
    team_set.full_clean(exclude=["teams"])
    interests = _interests(viewer)
    if len(interests) < SMALLEST:
        raise ValidationError(_("The course needs two learners or more before it can have teams."))
    formed = teams.form(interests, size, mixed=mix == TeamSet.Mix.MIXED)
    team_set.teams = len(formed)
    with transaction.atomic():
        team_set.save()
        present = set(viewer.learners().values_list("pk", flat=True))
        rows = [(pk, at) for at, team in enumerate(formed, 1) for pk in team if pk in present]
        insert_rows(TeamMember, ["learner", "team"], rows, team_set=team_set.pk)
    return team_set


def save(team_set: TeamSet) -> None:
    team_set.saved = True
    team_set.save(update_fields=["saved"])


def move(team_set: TeamSet, learner: Learner, team: int) -> None:
    """Put a learner from `Viewer.learners` in a team, whether or not they were in one."""
    if not 1 <= team <= team_set.teams:
        raise ValidationError(_("Choose a team from 1 to %(last)d.") % {"last": team_set.teams})
    TeamMember.objects.update_or_create({"team": team}, team_set=team_set, learner=learner)


def memberships(viewer: Viewer, team_set: TeamSet) -> QuerySet[TeamMember]:
    """List a set's members by team and then by name, each with its learner."""
    shown = team_set.members.filter(learner__in=viewer.learners().order_by())
    return shown.select_related("learner").order_by("team", "learner__name", "learner__key")


def line_up(viewer: Viewer, team_set: TeamSet, numbers: Sequence[int] | None = None) -> list[Team]:
    """List the teams in this run of numbers, or all, with their members' interests."""
    numbers = numbers or range(1, team_set.teams + 1)
    rows = list(memberships(viewer, team_set).filter(team__range=(numbers[0], numbers[-1])))
    members = defaultdict(list)
    for row, member in zip(rows, Groups(viewer).members(s.learner for s in rows), strict=True):
        members[row.team].append(member)
    return [Team(number, members[number]) for number in numbers]


def unassigned(viewer: Viewer, team_set: TeamSet) -> QuerySet[Learner]:
    """List the learners who joined, or opted in again, after the teams were made."""
    return viewer.learners().exclude(pk__in=team_set.members.values("learner"))


def _interests(viewer: Viewer) -> dict[int, teams.Vector]:
    """Each learner's topics, broad and narrow, in the order of their groups."""
    public = Groups(viewer).public
    broad = dict(Group.objects.filter(course=viewer.course).values_list("pk", "parent"))
    assignments = []
    for pk, group, shares in viewer.learners().values_list("pk", "group", "shares"):
        main = next((public.paths[topic] for topic, _ in shares if topic in public.paths), [])
        order = (not shares, broad.get(group) or group or 0, group or 0, main, pk)
        assignments.append((order, public.totals(shares)))
    return {
        order[-1]: totals
        for order, totals in sorted(assignments, key=lambda assignment: assignment[0])
    }
