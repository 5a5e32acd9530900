"""Endpoints that take learners' activity from another system, as plain events or as xAPI."""

from datetime import datetime
from typing import Annotated, Literal

from django.utils import timezone
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from phrasemine_app.api.auth import BasicToken, BearerToken
from phrasemine_app.api.codecs import NO_NUL, Body, Name, TooLarge, from_row
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.formats.activity import events, xapi
from phrasemine_app.formats.document import MB
from phrasemine_app.models.fields import URL_LENGTH
from phrasemine_app.services.learners import activity

XAPI_MEGABYTES = 20


class Event(Body):
    """One thing that a learner did.

    `learner` is a key, user name or e-mail address, and `resource` a key, URL or alias.
    """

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
    """What became of the events.

    `repeated` were known already. `ignored` are of staff, or of learners who opted out.
    """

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
        return _receipt(activity.record_rows(self.viewer.course, rows))


class Statements(CourseEndpoint):
    """The xAPI endpoint. It takes only a token, and has no rate limit."""

    authentication_classes = [BearerToken, BasicToken]
    throttle_classes = []

    @operation(staff=True)
    def post(self) -> Receipt:
        """Record one xAPI statement, or a list of them."""
        if len(body := self.request.read(XAPI_MEGABYTES * MB + 1)) > XAPI_MEGABYTES * MB:
            raise TooLarge(_("Send at most %(size)d MB at a time.") % {"size": XAPI_MEGABYTES})
        return _receipt(activity.record_rows(self.viewer.course, xapi.read(body)))


def _receipt(receipt: activity.Receipt) -> Receipt:
    refused = [Refused(int(index), reason) for index, reason in receipt.refused]
    return from_row(Receipt, receipt, refused=refused)
