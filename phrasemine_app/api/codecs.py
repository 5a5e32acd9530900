"""JSON in and out, the types that every endpoint shares, and the one shape of an error."""

import logging
from typing import IO, Annotated, Any, Generic, TypeVar

import msgspec
from django.core.exceptions import (
    NON_FIELD_ERRORS,
    PermissionDenied,
    RequestDataTooBig,
    SuspiciousOperation,
    ValidationError,
)
from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import exceptions, negotiation, parsers, renderers, views
from rest_framework.response import Response

from phrasemine_app.conf import options
from phrasemine_app.formats import outages
from phrasemine_app.formats.document import ReadError
from phrasemine_app.services.jobs import heartbeat

logger = logging.getLogger(__name__)

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)

NO_NUL = r"^[^\u0000]*$"

Id = Annotated[int, msgspec.Meta(ge=1, le=2**53)]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=255, pattern=NO_NUL)]
Address = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{12}$", description="A topic's id.")]


class Body(msgspec.Struct, forbid_unknown_fields=True):
    """What a client sends. A misspelt field is refused, lest it silently do nothing."""


class Paging(msgspec.Struct, kw_only=True):
    page: Annotated[int, msgspec.Meta(ge=1, le=1_000_000)] = 1
    page_size: Annotated[int, msgspec.Meta(ge=1, le=200)] = 50


class Page(msgspec.Struct, Generic[T]):
    """One page of a list. `next` is null on the last page."""

    results: list[T]
    next: str | None
    previous: str | None


class Error(msgspec.Struct):
    detail: str


class TooLarge(exceptions.APIException):
    status_code = 413


class Unavailable(exceptions.APIException):
    status_code = 503


class JSONParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        limit = options().limits.text_size
        if len(data := stream.read(limit + 1)) > limit:
            raise TooLarge(_("The request is larger than the limit of %d bytes.") % limit)
        try:
            return msgspec.json.decode(data)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise exceptions.ParseError(_("The request is not valid JSON: %s") % error) from None


class JSONRenderer(renderers.BaseRenderer):
    media_type, format, charset = "application/json", "json", None

    def render(
        self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None
    ) -> bytes:
        # The hook is for lazy translations.
        return b"" if data is None else msgspec.json.encode(data, enc_hook=str)


class AlwaysJSON(negotiation.DefaultContentNegotiation):
    """Picks JSON whatever `Accept` says, so that a browser or a download is not refused."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def given(struct: msgspec.Struct) -> dict[str, Any]:
    """Return the fields that the client sent."""
    return {k: v for k, v in msgspec.structs.asdict(struct).items() if v is not msgspec.UNSET}


def from_row(schema: type[S], row: object, /, **fields: object) -> S:
    """Fill a schema with the given fields, and the rest with the row's attributes."""
    copied = {name: getattr(row, name) for name in schema.__struct_fields__ if name not in fields}
    return schema(**copied, **fields)


def answer_error(error: Exception, context: Any) -> Response | None:
    """Turn the services' refusals into responses. Anything else stays a server error."""
    match error:
        case Http404():
            # Its own words would tell a course that is not there from one that is not yours.
            error = exceptions.NotFound()
        case PermissionDenied():
            error = exceptions.PermissionDenied()
        case ValidationError():
            error = exceptions.ParseError(_sentences(error))
        case RequestDataTooBig():
            error = TooLarge(str(error))
        case msgspec.ValidationError() | ReadError() | SuspiciousOperation():
            error = exceptions.ParseError(str(error))
        case _ if reason := outages.reason_of(error):
            logger.error("A request could not be served", exc_info=error)
            heartbeat.report(reason)
            error = Unavailable(reason)
    return views.exception_handler(error, context)


def _sentences(error: ValidationError) -> str:
    by_field = getattr(error, "message_dict", {NON_FIELD_ERRORS: error.messages})
    return " ".join(
        message if field == NON_FIELD_ERRORS else f"{field}: {message}"
        for field, messages in by_field.items()
        for message in dict.fromkeys(messages)
    )
