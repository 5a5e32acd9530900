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
NAME_LENGTH = 100


class Team(NamedTuple):
    number: int
    name: str
    members: list[Member]


def build(viewer: Viewer, name: str, size: int, mix: str, *, saved: bool = False) -> TeamSet:
    """Divide everyone who has not opted out into teams, as a preview unless `saved`.

    Raises `ValidationError` for a wrong name, size or mix, or a class with no one to put together.
    """
    if not SMALLEST <= size <= LARGEST:
        message = _("A team has from %(least)d to %(most)d learners.")
        raise ValidationError({"size": message % {"least": SMALLEST, "most": LARGEST}})
    team_set = TeamSet(course=viewer.course, name=storable(name), size=size, mix=mix, saved=saved)
    team_set.full_clean(exclude=["teams", "removed", "names"])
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


def rename(team_set: TeamSet, name: str) -> None:
    """Rename a set. Raises `ValidationError` for no name, or one that is too long."""
    team_set.name = _tidied(name)
    team_set.full_clean(exclude=["removed", "names"])
    team_set.save(update_fields=["name"])


@transaction.atomic
def move(team_set: TeamSet, learner: Learner, team: int | None) -> None:
    """Put a learner from `Viewer.learners` in a team or, with none, take them out of theirs."""
    _lock(team_set, team)
    if team is None:
        team_set.members.filter(learner=learner).delete()
    else:
        TeamMember.objects.update_or_create({"team": team}, team_set=team_set, learner=learner)


@transaction.atomic
def add_team(team_set: TeamSet, name: str = "") -> int:
    """Add an empty team, and return its number."""
    _lock(team_set)
    team_set.teams += 1
    _name(team_set, number := team_set.numbers[-1], name)
    return number


@transaction.atomic
def rename_team(team_set: TeamSet, team: int, name: str) -> None:
    """Name a team. With no name, it goes by its number again."""
    _lock(team_set, team)
    _name(team_set, team, name)


@transaction.atomic
def remove_team(team_set: TeamSet, team: int) -> None:
    """Remove a team. Its members are then in none, and the others keep their numbers."""
    _lock(team_set, team)
    if team_set.teams == 1:
        raise ValidationError(_("This is the only team. Delete the whole set instead."))
    team_set.members.filter(team=team).delete()
    team_set.teams -= 1
    team_set.removed.append(team)
    team_set.names.pop(str(team), None)
    team_set.save(update_fields=["teams", "removed", "names"])


def memberships(viewer: Viewer, team_set: TeamSet) -> QuerySet[TeamMember]:
    """List a set's members by team and then by name, each with its learner."""
    shown = team_set.members.filter(learner__in=viewer.learners().order_by())
    return shown.select_related("learner").order_by("team", "learner__name", "learner__key")


def line_up(viewer: Viewer, team_set: TeamSet, numbers: Sequence[int] | None = None) -> list[Team]:
    """List the teams in this run of numbers, or all, with their members' interests."""
    numbers = numbers or team_set.numbers
    rows = list(memberships(viewer, team_set).filter(team__range=(numbers[0], numbers[-1])))
    members = defaultdict(list)
    for row, member in zip(rows, Groups(viewer).members(s.learner for s in rows), strict=True):
        members[row.team].append(member)
    return [Team(number, team_set.team_name(number), members[number]) for number in numbers]


def unassigned(viewer: Viewer, team_set: TeamSet) -> QuerySet[Learner]:
    """List the learners who came after the teams were made, or were taken out of theirs."""
    return viewer.learners().exclude(pk__in=team_set.members.values("learner"))


def _lock(team_set: TeamSet, team: int | None = None) -> None:
    """Read a set again under its lock. Raises `ValidationError` if it has no such `team`."""
    team_set.refresh_from_db(from_queryset=TeamSet.objects.select_for_update())
    if team is not None and team not in team_set.numbers:
        raise ValidationError(_("There is no team %(number)d.") % {"number": team})


def _name(team_set: TeamSet, team: int, name: str) -> None:
    """Store a team's name. An LMS would make one group of two teams that have the same."""
    if len(name := _tidied(name)) > NAME_LENGTH:
        raise ValidationError(_("A name has %(most)d characters at most.") % {"most": NAME_LENGTH})
    others = set(team_set.numbers) - {team}
    taken = {call(n).casefold() for n in others for call in (team_set.team_name, team_set.lms_name)}
    if name.casefold() in taken:
        raise ValidationError(_("Another team is called “%(name)s”.") % {"name": name})
    team_set.names.pop(str(team), None)
    if name:
        team_set.names[str(team)] = name
    team_set.save(update_fields=["teams", "names"])


def _tidied(name: str) -> str:
    return " ".join(storable(name).split())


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
