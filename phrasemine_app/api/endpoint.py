"""The base classes of endpoints, and the decorator that declares their operations.

They name each DRF policy, so the host's defaults play no part. A handler's `query` and `body`
arrive converted to their annotated types, from which the OpenAPI schema is also made.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import msgspec
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions, parsers, views
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.settings import APISettings
from rest_framework.utils.urls import replace_query_param

from phrasemine_app.api import auth, codecs
from phrasemine_app.models import Course
from phrasemine_app.services.access import Viewer, viewer_for
from phrasemine_app.services.selectors.lms import Addresses
from phrasemine_app.web.paging import page_of

T = TypeVar("T")
Row = TypeVar("Row")
Handler = Callable[..., Any]


@dataclass(frozen=True)
class Operation:
    """One method of one endpoint."""

    staff: bool
    statuses: tuple[int, ...]
    query: Any
    body: Any
    form: Any
    returns: Any


def operation(*statuses: int, staff: bool = False, form: Any = None) -> Callable[..., Handler]:
    """Declare a handler. With `form`, it also takes a multipart `body` of that type.

    It answers with the first of its statuses, unless it returns a `Response`.
    """

    def declare(handler: Handler) -> Handler:
        hints = get_type_hints(handler)
        query, body = hints.get("query"), hints.get("body")
        declared = Operation(staff, statuses or (200,), query, body, form, hints["return"])

        @wraps(handler)
        def handle(self: Any, request: Request, **arguments: Any) -> HttpResponseBase:
            arguments.pop("slug", None)
            if staff and not self.viewer.is_staff:
                raise PermissionDenied
            if query:
                arguments["query"] = _from_text(request.query_params, query)
            if body:
                arguments["body"] = _body(request, declared)
            answer = handler(self, **arguments)
            if isinstance(answer, HttpResponseBase):
                return answer
            return Response(answer, declared.statuses[0])

        handle.operation = declared  # type: ignore[attr-defined]
        return handle

    return declare


@method_decorator(login_not_required, name="dispatch")  # DRF checks the sign-in itself
class Endpoint(views.APIView):
    """An endpoint for anyone who is signed in."""

    # The token comes first, which makes a refusal a 401 that names the scheme.
    authentication_classes = [auth.BearerToken, authentication.SessionAuthentication]
    permission_classes = [auth.SignedIn]
    throttle_classes = [auth.PerUser]
    parser_classes = [codecs.JSONParser, parsers.MultiPartParser]
    renderer_classes = [codecs.JSONRenderer]
    content_negotiation_class = codecs.AlwaysJSON
    versioning_class = metadata_class = schema = None
    settings = APISettings({"EXCEPTION_HANDLER": codecs.answer_error})

    def finalize_response(self, *args: Any, **kwargs: Any) -> Any:
        response = super().finalize_response(*args, **kwargs)
        patch_cache_control(response, private=True, no_cache=True)
        return response

    def options(self, *args: Any, **kwargs: Any) -> Response:
        """Answer with only the `Allow` header, since the schema describes the rest."""
        return Response(status=204)

    def absolute(self, path: str) -> str:
        return self.request.build_absolute_uri(path)

    def page(
        self,
        query: codecs.Paging,
        rows: "Sequence[Row] | QuerySet[Any, Row]",
        describe: Callable[[list[Row]], list[T]],
    ) -> codecs.Page[T]:
        """Answer with one page of rows. `describe` takes them all, so it can share its queries."""
        page, here = page_of(rows, query.page, query.page_size), self.request.build_absolute_uri()
        return codecs.Page(
            describe(page.items),
            replace_query_param(here, "page", page.number + 1) if page.has_next else None,
            replace_query_param(here, "page", page.number - 1) if page.number > 1 else None,
        )


class CourseEndpoint(Endpoint):
    """An endpoint for a course's members. An outsider is not told that the course exists."""

    viewer: Viewer

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        viewer = viewer_for(request.user, get_object_or_404(Course, slug=kwargs["slug"]))
        if viewer is None:
            raise Http404
        _refuse_nul(kwargs.values())
        self.viewer = viewer

    @cached_property
    def in_lms(self) -> Addresses:
        return Addresses(self.viewer.course)

    def page_url(self, name: str, *args: object) -> str:
        """Return the absolute URL of one of the course's pages."""
        return self.absolute(reverse(f"phrasemine:{name}", args=[self.viewer.course.slug, *args]))


def _body(request: Request, declared: Operation) -> Any:
    is_form = request.content_type.startswith(parsers.MultiPartParser.media_type)
    if not (declared.form if is_form else declared.body is not declared.form):
        raise exceptions.UnsupportedMediaType(request.content_type)
    if is_form:
        return _from_text(request.data, declared.form)
    data = request.data
    return msgspec.convert(data.dict() if isinstance(data, QueryDict) else data, declared.body)


def _from_text(values: Any, struct: Any) -> Any:
    """Convert a query or a form, in which a list is given by repeating its field."""
    hints = get_type_hints(struct)
    fields = {}
    for name, each in values.lists():
        is_list = any(get_origin(kind) is list for kind in get_args(hints.get(name)))
        fields[name] = each if is_list else each[0]
        if len(each) > 1 and not is_list:
            raise exceptions.ParseError(_("Give `%s` only once.") % name)
        _refuse_nul(each)
    return msgspec.convert(fields, struct, strict=False)


def _refuse_nul(values: Iterable[object]) -> None:
    """Refuse text with a NUL character, which PostgreSQL cannot store."""
    if any(isinstance(value, str) and "\0" in value for value in values):
        raise exceptions.ParseError(_("Text cannot hold a NUL character."))
