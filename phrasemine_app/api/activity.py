"""Learners' activity, reported by another system."""

from datetime import datetime
from typing import Annotated, Literal

from django.utils import timezone
from msgspec import UNSET, Meta, Struct, UnsetType

from phrasemine_app.api.codecs import NO_NUL, Body, Name
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.formats.activity import events
from phrasemine_app.models.fields import URL_LENGTH
from phrasemine_app.services.learners import activity


class Event(Body):
    """`learner` is a key, user name or e-mail address, and `resource` a key, address or alias."""

    learner: Name
    resource: Annotated[str, Meta(max_length=URL_LENGTH, pattern=NO_NUL)]
    kind: Literal["view", "complete", "bookmark"] = "view"
    time: Annotated[datetime, Meta(tz=True, description="By default, now.")] | UnsetType = UNSET


class Events(Body):
    events: Annotated[list[Event], Meta(max_length=10_000)]


class Refused(Struct):
    index: int
    reason: str


class Receipt(Struct):
    """`repeated` were known already. `ignored` are of staff, or of learners who opted out."""

    added: int
    repeated: int
    ignored: int
    refused: list[Refused]


class Activity(CourseEndpoint):
    @operation(staff=True)
    def post(self, body: Events) -> Receipt:
        """Record what learners did. Sending an event twice does no harm."""
        now = timezone.now()
        rows = [
            (str(at), events.Event(events.Person.known_as(e.learner), e.resource, time, e.kind))
            for at, e in enumerate(body.events)
            for time in [now if e.time is UNSET else e.time]
        ]
        receipt = activity.record_rows(self.viewer.course, rows)
        refused = [Refused(int(where), reason) for where, reason in receipt.refused]
        return Receipt(receipt.added, receipt.repeated, receipt.ignored, refused)
