"""A resource and a topic as every endpoint shows them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated, Any

from django.db.models import prefetch_related_objects
from msgspec import Meta, Struct

from phrasemine_app.api.codecs import from_row
from phrasemine_app.api.endpoint import CourseEndpoint
from phrasemine_app.models import Resource, Topic
from phrasemine_app.services import selectors
from phrasemine_app.services.learners import progress

Kind = Annotated[str, Meta(extra_json_schema={"enum": Resource.Kind.values})]
State = Annotated[str, Meta(extra_json_schema={"enum": Resource.State.values})]


class TopicLink(Struct):
    id: str
    label: str


class ProgressOut(Struct):
    """Your own progress: of `total` resources, those `opened`, which include those `done`."""

    opened: int
    done: int
    total: int


class TopicOut(TopicLink):
    """A topic. `size` counts the resources you may see at or below it, `own_size` those in it."""

    parent: str | None
    summary: str
    keyphrases: list[str]
    size: int
    own_size: int
    hidden: bool
    progress: ProgressOut | None
    url: str


class ResourceOut(Struct):
    """A resource. `url` is its page, and `link` is the URL that it stands for, if any.

    `lms_url` is where the course's LMS shows it, if it came from there.
    `withheld` tells staff what it holds that learners do not see: `notes`, `comments`, `hidden` or
    `solutions`.
    """

    id: int
    key: str
    title: str
    kind: Kind
    state: State
    error: str
    published: bool
    restricted: bool
    withheld: list[str]
    notes_shared: bool
    file_shared: bool
    part_of: int | None
    section: list[str]
    position: int
    created: datetime
    topic: TopicLink | None
    keyphrases: list[str]
    summary: str
    link: str
    url: str
    lms_url: str


def topic_link(topic: Topic) -> TopicLink:
    return TopicLink(topic.address, topic.title)


def progress_out(own: progress.Progress | None) -> ProgressOut | None:
    return from_row(ProgressOut, own) if own else None


def topics_out(endpoint: CourseEndpoint, topics: Sequence[Any]) -> list[TopicOut]:
    """Describe topics that come from `Viewer.topics`."""
    parents = selectors.topics.topics_by_id(endpoint.viewer, (topic.parent_id for topic in topics))
    prefetch_related_objects(topics, "keyphrases")
    progress.add_to_topics(endpoint.viewer, progress.own_history(endpoint.viewer), topics)
    return [
        TopicOut(
            id=topic.address,
            label=topic.title,
            parent=parents[topic.parent_id].address if topic.parent_id in parents else None,
            summary=topic.description,
            keyphrases=[keyphrase.text for keyphrase in topic.keyphrases.all()],
            size=topic.count,
            own_size=topic.own_count,
            hidden=topic.concealed,
            progress=progress_out(topic.progress),
            url=endpoint.page_url("topic", topic.address),
        )
        for topic in topics
    ]


def resources_out(endpoint: CourseEndpoint, resources: Iterable[Resource]) -> list[ResourceOut]:
    """Describe resources that come from `selectors.resources.listed` or from a placement."""
    rows = selectors.resources.with_homes(endpoint.viewer, resources)
    return [resource_out(endpoint, resource, home) for resource, home in rows]


def resource_out(endpoint: CourseEndpoint, resource: Resource, home: Topic | None) -> ResourceOut:
    placement = getattr(resource, "placement", None)
    resource.course = endpoint.viewer.course
    return from_row(
        ResourceOut,
        resource,
        title=str(resource),
        error=resource.error if endpoint.viewer.is_staff else "",
        withheld=(resource.withheld or []) if endpoint.viewer.is_staff else [],
        part_of=resource.part_of_id,
        topic=topic_link(home) if home and resource.published else None,
        keyphrases=placement.keyphrases if placement else [],
        summary=placement.summary if placement else "",
        link=resource.url,
        lms_url=endpoint.in_lms.of(resource),
        url=endpoint.absolute(resource.get_absolute_url()),
    )
