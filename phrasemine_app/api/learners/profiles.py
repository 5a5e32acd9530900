"""A learner's own profile, activity and suggestions. No one else may read or change them."""

from typing import Annotated, Any, Literal

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct
from rest_framework.request import Request

from phrasemine_app.api.codecs import Address, Body, Id, Name
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.api.schemas import ResourceOut, TopicLink, resource_out, topic_link
from phrasemine_app.api.topics import TopicEndpoint
from phrasemine_app.services.learners import (
    activity,
    groups,
    own_profile,
    privacy,
    roster,
    suggestions,
)


class TopicInterest(Struct):
    """A topic, with its `share` of the learner's whole interest, from 0 to 1."""

    topic: TopicLink
    share: float


class TypedInterest(Struct):
    id: int
    text: str


class Profile(Struct):
    """A learner's profile. `group` says what their group is about, and not who is in it."""

    opted_out: bool
    interests: list[TopicInterest]
    followed: list[TopicLink]
    removed: list[TopicLink]
    typed: list[TypedInterest]
    group: str | None


class ProfileChanges(Body):
    opted_out: bool


class Stance(Body):
    """A learner's choice about a topic. Nothing in a removed one is counted or suggested."""

    stance: Literal["followed", "removed", "none"]


class Picks(Body):
    topics: Annotated[list[Address], Meta(min_length=1, max_length=own_profile.MOST_TO_PICK)]


class NewInterest(Body):
    text: Name


class OwnEvent(Body):
    """A thing that you did. With `on` false, a bookmark or a completion is cleared."""

    resource: Id
    kind: Literal["view", "complete", "bookmark"] = "view"
    on: bool = True


class SuggestionQuery(Struct):
    limit: Annotated[int, Meta(ge=1, le=50)] = 5


class Suggestion(Struct):
    resource: ResourceOut
    reason: str


class OwnEndpoint(CourseEndpoint):
    """An endpoint for learners alone, since nothing is recorded of staff."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if not self.viewer.learns:
            raise PermissionDenied

    def profile(self) -> Profile:
        own = own_profile.profile(self.viewer)
        return Profile(
            opted_out=own.opted_out,
            interests=[TopicInterest(topic_link(each.topic), each.share) for each in own.interests],
            followed=[topic_link(topic) for topic in own.followed],
            removed=[topic_link(topic) for topic in own.removed],
            typed=[TypedInterest(each.pk, each.text) for each in own.typed],
            group=groups.own_group(self.viewer),
        )


class OwnProfile(OwnEndpoint):
    @operation()
    def get(self) -> Profile:
        """Get your profile."""
        return self.profile()

    @operation()
    def patch(self, body: ProfileChanges) -> Profile:
        """Opt out of being recorded and grouped, or in again."""
        if learner := roster.own_learner(self.viewer):
            (privacy.opt_out if body.opted_out else privacy.opt_in)(learner)
        return self.profile()

    @operation(204)
    def delete(self) -> None:
        """Opt out, and erase your data."""
        if learner := roster.own_learner(self.viewer):
            privacy.erase(learner)


class OwnData(OwnEndpoint):
    @operation()
    def get(self) -> dict[str, Any]:
        """Get all that is kept of you in this course."""
        return privacy.own_data(self.viewer)


class OwnStance(OwnEndpoint, TopicEndpoint):
    @operation()
    def put(self, id: str, body: Stance) -> Profile:
        """Follow a topic, remove it from your interests, or undo either."""
        kind = None if body.stance == "none" else body.stance
        own_profile.set_stance(self.viewer, self.find(id), kind)
        return self.profile()


class OwnPicks(OwnEndpoint, TopicEndpoint):
    @operation()
    def post(self, body: Picks) -> Profile:
        """Follow several topics in one step."""
        own_profile.follow_all(self.viewer, [self.find(address) for address in body.topics])
        return self.profile()


class OwnInterests(OwnEndpoint):
    @operation()
    def post(self, body: NewInterest) -> Profile:
        """Add an interest in your own words."""
        own_profile.add_interest(self.viewer, body.text)
        return self.profile()


class OneOwnInterest(OwnEndpoint):
    @operation(204)
    def delete(self, id: int) -> None:
        """Delete an interest that you typed."""
        own_profile.delete_interest(self.viewer, id)


class OwnActivity(OwnEndpoint):
    @operation(204)
    def post(self, body: OwnEvent) -> None:
        """Say that you opened, completed or bookmarked a resource."""
        resource = get_object_or_404(self.viewer.resources(), pk=body.resource)
        if body.kind != "view":
            activity.mark(self.viewer, resource, body.kind, on=body.on)
        elif body.on:
            activity.record_view(self.viewer, resource.pk)


class OwnSuggestions(OwnEndpoint):
    @operation()
    def get(self, query: SuggestionQuery) -> list[Suggestion]:
        """List what you might open next, and why."""
        return [
            Suggestion(resource_out(self, resource, home), reason)
            for resource, home, reason in suggestions.suggestions(self.viewer, query.limit)
        ]
