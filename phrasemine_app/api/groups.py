"""Learners, the groups that their interests make, and teams."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal

from django.http import Http404
from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct

from phrasemine_app.api.codecs import Body, Id, Name, Page, Paging, from_row
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.api.schemas import TopicLink, topic_link
from phrasemine_app.models import TeamSet
from phrasemine_app.services.learners import groups, teams


class LearnerOut(Struct):
    """A learner. `interests` are topics, and never the resources that they opened."""

    id: int
    key: str
    name: str
    interests: list[TopicLink]


class GroupOut(Struct):
    """A group of learners. A broad one holds the learners of the finer ones below it."""

    id: int
    label: str
    parent: int | None
    size: int
    keyphrases: list[str]
    topics: list[TopicLink]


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


class Team(Struct):
    number: int
    members: list[LearnerOut]


class Move(Body):
    learner: Id
    team: Id


class Learners(CourseEndpoint):
    @operation(staff=True)
    def get(self, query: Paging) -> Page[LearnerOut]:
        """List the learners who have not opted out, with their interests."""
        shown = groups.Groups(self.viewer)
        found = self.viewer.learners()
        return self.page(query, found, lambda some: _learners(shown.members(some)))


class Groups(CourseEndpoint):
    @operation(staff=True)
    def get(self, query: Paging) -> Page[GroupOut]:
        """List the groups, largest first."""
        summaries = list(groups.Groups(self.viewer).by_number.values())
        numbers: dict[int | None, int] = {each.group.pk: each.group.number for each in summaries}
        described = [
            from_row(
                GroupOut,
                each,
                id=each.group.number,
                parent=numbers.get(each.group.parent_id),
                topics=[topic_link(theme.topic) for theme in each.themes],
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


class TeamSets(TeamEndpoint):
    @operation(staff=True)
    def get(self, query: Paging) -> Page[TeamSetOut]:
        """List the saved sets of teams, newest first."""
        return self.page(query, self.viewer.team_sets().filter(saved=True), _team_sets)

    @operation(201, staff=True)
    def post(self, body: NewTeamSet) -> TeamSetOut:
        """Divide the class into teams of similar or of mixed interests."""
        return _team_sets([teams.build(self.viewer, body.name, body.size, body.mix, saved=True)])[0]


class OneTeamSet(TeamEndpoint):
    @operation(staff=True)
    def get(self, id: int) -> TeamSetOut:
        """Get a set of teams."""
        return _team_sets([self.find(id)])[0]

    @operation(204, staff=True)
    def delete(self, id: int) -> None:
        """Delete a set of teams."""
        self.find(id).delete()


class Teams(TeamEndpoint):
    @operation(staff=True)
    def get(self, id: int, query: Paging) -> Page[Team]:
        """List a set's teams, with their members."""
        team_set = self.find(id)

        def described(numbers: list[int]) -> list[Team]:
            lined_up = teams.line_up(self.viewer, team_set, numbers) if numbers else []
            return [Team(number, _learners(members)) for number, members in lined_up]

        return self.page(query, range(1, team_set.teams + 1), described)


class Moves(TeamEndpoint):
    @operation(204, staff=True)
    def post(self, id: int, body: Move) -> None:
        """Move a learner to a team."""
        learner = get_object_or_404(self.viewer.learners(), pk=body.learner)
        teams.move(self.find(id), learner, body.team)


def _learners(members: Iterable[groups.Member]) -> list[LearnerOut]:
    return [
        LearnerOut(learner.pk, learner.key, learner.name, [*map(topic_link, shared + other)])
        for learner, shared, other in members
    ]


def _team_sets(sets: list[TeamSet]) -> list[TeamSetOut]:
    return [from_row(TeamSetOut, each) for each in sets]
