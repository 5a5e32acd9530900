"""Learners, the groups that their interests make, and teams."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import Annotated, Literal

from django.http import Http404
from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct

from phrasemine_app.api.codecs import Body, Id, Name, Page, Paging, from_row
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.api.schemas import TopicLink, topic_link
from phrasemine_app.models import TeamSet
from phrasemine_app.services.learners import groups, teams
from phrasemine_app.tasks import group_if_no_worker


class LearnerOut(Struct):
    """A learner. `interests` are topics, and never the resources that they opened."""

    id: int
    key: str
    name: str
    interests: list[TopicLink]


class EvidenceOut(Struct):
    """How often a member, and any other learner, opens a resource. `readers` counts members.

    With no `resource`, it is for all the resources of the group's interest together.
    """

    resource: int | None
    title: str
    readers: int
    members: float
    others: float


class GroupOut(Struct):
    """A group of learners. A broad one holds the learners of the finer ones below it."""

    id: int
    label: str
    parent: int | None
    size: int
    keyphrases: list[str]
    topics: list[TopicLink]
    evidence: list[EvidenceOut]


class TeamSetOut(Struct):
    id: int
    name: str
    size: int
    mix: str
    teams: int
    created: datetime


class NewTeamSet(Body):
    name: Name
    size: Annotated[int, Meta(ge=teams.SMALLEST, le=teams.LARGEST)]
    mix: Literal["similar", "mixed"] = "similar"


class TeamSetChanges(Body):
    name: Name


class TeamName(Body):
    """With no `name`, a team goes by its number."""

    name: Annotated[str, Meta(max_length=teams.NAME_LENGTH)] = ""


class Team(Struct):
    number: int
    name: str
    members: list[LearnerOut]


class Move(Body):
    """With a null `team`, the learner is taken out of theirs."""

    learner: Id
    team: Id | None


class Learners(CourseEndpoint):
    @operation(staff=True)
    def get(self, query: Paging) -> Page[LearnerOut]:
        """List the learners who have not opted out, with their interests."""
        group_if_no_worker(self.viewer.course)
        shown = groups.Groups(self.viewer)
        found = self.viewer.learners()
        return self.page(query, found, lambda some: _learners(shown.members(some)))


class Groups(CourseEndpoint):
    @operation(staff=True)
    def get(self, query: Paging) -> Page[GroupOut]:
        """List the groups, largest first."""
        group_if_no_worker(self.viewer.course)
        summaries = list(groups.Groups(self.viewer).by_number.values())
        numbers: dict[int | None, int] = {each.group.pk: each.group.number for each in summaries}
        described = [
            from_row(
                GroupOut,
                each,
                id=each.group.number,
                parent=numbers.get(each.group.parent_id),
                topics=[topic_link(theme.topic) for theme in each.themes],
                evidence=_evidence(each),
            )
            for each in summaries
        ]
        return self.page(query, described, list)


class GroupLearners(CourseEndpoint):
    @operation(staff=True)
    def get(self, id: int, query: Paging) -> Page[LearnerOut]:
        """List a group's learners, each with first the interests that they share with it."""
        shown = groups.Groups(self.viewer)
        if (group := shown.by_number.get(id)) is None:
            raise Http404
        found = shown.learners(group)
        return self.page(query, found, lambda some: _learners(shown.members(some, group)))


class TeamEndpoint(CourseEndpoint):
    def find(self, pk: int) -> TeamSet:
        return get_object_or_404(self.viewer.team_sets(), pk=pk)

    def described(self, team_set: TeamSet, numbers: list[int]) -> list[Team]:
        lined_up = teams.line_up(self.viewer, team_set, numbers) if numbers else []
        return [Team(number, name, _learners(members)) for number, name, members in lined_up]


class TeamSets(TeamEndpoint):
    @operation(staff=True)
    def get(self, query: Paging) -> Page[TeamSetOut]:
        """List the saved sets of teams, newest first."""
        return self.page(query, self.viewer.team_sets().filter(saved=True), _team_sets)

    @operation(201, staff=True)
    def post(self, body: NewTeamSet) -> TeamSetOut:
        """Divide the class into teams of similar or of mixed interests."""
        group_if_no_worker(self.viewer.course)
        return _team_sets([teams.build(self.viewer, body.name, body.size, body.mix, saved=True)])[0]


class OneTeamSet(TeamEndpoint):
    @operation(staff=True)
    def get(self, id: int) -> TeamSetOut:
        """Get a set of teams."""
        return _team_sets([self.find(id)])[0]

    @operation(staff=True)
    def patch(self, id: int, body: TeamSetChanges) -> TeamSetOut:
        """Rename a set of teams."""
        teams.rename(team_set := self.find(id), body.name)
        return _team_sets([team_set])[0]

    @operation(204, staff=True)
    def delete(self, id: int) -> None:
        """Delete a set of teams."""
        self.find(id).delete()


class Teams(TeamEndpoint):
    @operation(staff=True)
    def get(self, id: int, query: Paging) -> Page[Team]:
        """List a set's teams, with their members."""
        team_set = self.find(id)
        return self.page(query, team_set.numbers, partial(self.described, team_set))

    @operation(201, staff=True)
    def post(self, id: int, body: TeamName) -> Team:
        """Add an empty team."""
        team_set = self.find(id)
        return self.described(team_set, [teams.add_team(team_set, body.name)])[0]


class OneTeam(TeamEndpoint):
    @operation(staff=True)
    def patch(self, id: int, number: int, body: TeamName) -> Team:
        """Rename a team."""
        teams.rename_team(team_set := self._having(id, number), number, body.name)
        return self.described(team_set, [number])[0]

    @operation(204, staff=True)
    def delete(self, id: int, number: int) -> None:
        """Remove a team. Its members are then in none, and the other teams keep their numbers."""
        teams.remove_team(self._having(id, number), number)

    def _having(self, pk: int, number: int) -> TeamSet:
        if number not in (team_set := self.find(pk)).numbers:
            raise Http404
        return team_set


class Teamless(TeamEndpoint):
    @operation(staff=True)
    def get(self, id: int, query: Paging) -> Page[LearnerOut]:
        """List the learners who are in none of a set's teams."""
        found, shown = teams.unassigned(self.viewer, self.find(id)), groups.Groups(self.viewer)
        return self.page(query, found, lambda some: _learners(shown.members(some)))


class Moves(TeamEndpoint):
    @operation(204, staff=True)
    def post(self, id: int, body: Move) -> None:
        """Move a learner to a team, or out of theirs."""
        learner = get_object_or_404(self.viewer.learners(), pk=body.learner)
        teams.move(self.find(id), learner, body.team)


def _evidence(group: groups.GroupSummary) -> list[EvidenceOut]:
    overall = [from_row(EvidenceOut, group.overall, title="")] if group.overall else []
    return overall + [from_row(EvidenceOut, row, title=str(each)) for each, row in group.findings]


def _learners(members: Iterable[groups.Member]) -> list[LearnerOut]:
    return [
        LearnerOut(learner.pk, learner.key, learner.name, [*map(topic_link, shared + other)])
        for learner, shared, other in members
    ]


def _team_sets(sets: list[TeamSet]) -> list[TeamSetOut]:
    return [from_row(TeamSetOut, each) for each in sets]
