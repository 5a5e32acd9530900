"""Endpoints that take learners' activity from another system, as plain events or as xAPI."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.utils import timezone
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Raw, Struct, UnsetType, structs
from rest_framework.exceptions import ParseError
from rest_framework.response import Response

from phrasemine_app.api.auth import BasicToken, BearerToken
from phrasemine_app.api.codecs import NO_NUL, Body, Name, TooLarge, from_row
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.formats.activity import events, xapi
from phrasemine_app.formats.document import MB
from phrasemine_app.models.fields import URL_LENGTH
from phrasemine_app.services.learners import activity

XAPI_MEGABYTES = 20
XAPI_HEADER, XAPI_VERSION = "X-Experience-API-Version", "1.0.3"
REFUSED_HEADER = "PhraseMine-Refused"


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
    """The part of xAPI's statement resource that senders use. It takes only a token."""

    authentication_classes = [BearerToken, BasicToken]

    @operation(staff=True)
    def post(self) -> Receipt | list[str]:
        """Record one statement or a list. An xAPI client gets their ids, and others a receipt."""
        statements = self._statements()
        receipt = self._record(statements)
        if XAPI_HEADER not in self.request.headers:
            return receipt
        return [xapi.id_of(statement) for statement in statements]

    @operation(204, staff=True)
    def put(self) -> None:
        """Record the one statement that `statementId` names."""
        named, statements = self.request.query_params.get("statementId", ""), self._statements()
        if not named or [xapi.id_of(each, named).lower() for each in statements] != [named.lower()]:
            raise ParseError(_("A PUT takes one statement, and its id as `statementId`."))
        self._record(statements)

    def finalize_response(self, *args: Any, **kwargs: Any) -> Any:
        response = super().finalize_response(*args, **kwargs)
        response[XAPI_HEADER] = XAPI_VERSION
        return response

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, _AllRefusedError):
            detail = _("No statement could be used. %s") % exc.receipt.refused[0].reason
            return Response({"detail": detail, **structs.asdict(exc.receipt)}, 400)
        return super().handle_exception(exc)

    def _statements(self) -> list[Raw]:
        if len(body := self.request.read(XAPI_MEGABYTES * MB + 1)) > XAPI_MEGABYTES * MB:
            raise TooLarge(_("Send at most %(size)d MB at a time.") % {"size": XAPI_MEGABYTES})
        return xapi.split(body)

    def _record(self, statements: list[Raw]) -> Receipt:
        receipt = _receipt(activity.record_rows(self.viewer.course, xapi.read(statements)))
        self.headers[REFUSED_HEADER] = str(len(receipt.refused))
        if statements and len(receipt.refused) == len(statements):
            raise _AllRefusedError(receipt)
        return receipt


class _AllRefusedError(Exception):
    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt


def _receipt(receipt: activity.Receipt) -> Receipt:
    refused = [Refused(int(index), reason) for index, reason in receipt.refused]
    return from_row(Receipt, receipt, refused=refused)
