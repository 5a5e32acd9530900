"""The topic tree."""

from typing import Annotated

from django.http import Http404
from msgspec import UNSET, Meta, UnsetType

from phrasemine_app.api.codecs import Page, Paging
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.api.schemas import ResourceOut, TopicOut, resources_out, topics_out
from phrasemine_app.models import Topic

Parent = Annotated[str, Meta(pattern="^([0-9a-f]{12}|none)$", description="`none` is the top.")]


class TopicQuery(Paging):
    parent: Parent | UnsetType = UNSET


class MemberQuery(Paging):
    also: Annotated[bool, Meta(description="Those that overlap into it, instead.")] = False
    central: Annotated[bool, Meta(description="The most central first, instead.")] = False


class TopicEndpoint(CourseEndpoint):
    def find(self, address: str) -> Topic:
        if (topic := self.viewer.topic_at(address)) is None:
            raise Http404
        return topic


class Topics(TopicEndpoint):
    @operation()
    def get(self, query: TopicQuery) -> Page[TopicOut]:
        """List topics in the order taught: all, or those just below one."""
        found = self.viewer.topics()
        if query.parent is not UNSET:
            found = found.filter(parent=None if query.parent == "none" else self.find(query.parent))
        return self.page(query, found, lambda some: topics_out(self, some))


class OneTopic(TopicEndpoint):
    @operation()
    def get(self, id: str) -> TopicOut:
        """Get a topic. The id of one that was merged gives its successor."""
        return topics_out(self, [self.find(id)])[0]


class TopicResources(TopicEndpoint):
    @operation()
    def get(self, id: str, query: MemberQuery) -> Page[ResourceOut]:
        """List the resources whose home it is, in the order taught."""
        topic = self.find(id)
        if query.also:
            also = self.viewer.overlapping(topic).select_related("placement")
            return self.page(query, also, lambda some: resources_out(self, some))
        members = self.viewer.members(topic, central=query.central)
        return self.page(
            query, members, lambda some: resources_out(self, (p.resource for p in some))
        )
