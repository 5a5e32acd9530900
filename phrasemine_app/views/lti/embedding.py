"""Serve a course's pages to someone who was launched into it.

The pages appear a second time under `lti/`. There a view is given a copy of the request, with the
launch's own user, session, messages and CSRF secret. So the host's are neither read nor changed,
and a launch opens nothing outside its one course.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from datetime import timedelta
from functools import cache
from importlib import import_module
from typing import Any
from urllib.parse import unquote

from django.conf import settings
from django.contrib.messages.storage.session import SessionStorage
from django.contrib.sessions.backends.base import SessionBase
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import CSRF_SECRET_LENGTH, CSRF_SESSION_KEY, CsrfViewMiddleware
from django.urls import (
    get_resolver,
    get_script_prefix,
    get_urlconf,
    include,
    path,
    resolve,
    reverse,
    set_urlconf,
)
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from phrasemine_app.lti.accounts import may_be_launched
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.lti.handshake import require_active
from phrasemine_app.models import Course, CourseLink, Identity
from phrasemine_app.services.access import Viewer
from phrasemine_app.views.lti.framing import BASE_TEMPLATE, View, framed, notice, set_cookie

COOKIE = "phrasemine_launch"
VISIT = timedelta(hours=8)
_LAUNCHED = "phrasemine_launched"
"""The session's entry: the course's id and the user's. The host's sign-in knows no such entry."""


class LaunchedRequest(HttpRequest):
    """What an embedded view's request holds besides the usual."""

    lti_link: CourseLink


def embedded_url(course: Course, name: str, *args: object) -> str:
    """Return the URL of one of the course's pages under `lti/`."""
    with _under_lti():
        return reverse(f"phrasemine:{name}", args=[course.slug, *args])


def begin_visit(response: HttpResponseBase, viewer: Viewer) -> None:
    """Start a launched user's own session, and set its cookie on the response."""
    assert viewer.user is not None
    session = _session(None)
    session[_LAUNCHED] = [viewer.course.pk, str(viewer.user.pk)]
    session.set_expiry(timezone.now() + VISIT)
    _save_session(response, session, viewer.course)


def embedded(view: View | None = None) -> View:
    """Run a view for a launched user. With none, run the app's view at the request's URL."""

    @framed
    def entered(
        request: HttpRequest, framers: set[str], slug: str, **kwargs: Any
    ) -> HttpResponseBase:
        links = CourseLink.objects.select_related("course", "deployment__platform")
        link = links.filter(course__slug=slug).first()
        framers |= link.platform.origins if link else set()
        inner = _as_launched(request, link) if link else None
        if link is None or inner is None:
            if "HX-Request" in request.headers:
                return HttpResponseClientRefresh()
            raise LtiError(
                _("This page opens only from your LMS. Your visit has ended, or is in another tab.")
            )
        require_active(link.platform)
        try:
            response = _run(inner, view, {"slug": slug, **kwargs})
        finally:
            inner.close()
        inner._messages.update(response)
        if inner.session.modified:
            _save_session(response, inner.session, link.course)
        return response

    return entered


def _as_launched(request: HttpRequest, link: CourseLink) -> Any:
    """Copy the request with the launch's user and session, or return None if it has none."""
    session = _session(request.COOKIES.get(COOKIE))
    course_id, user_id = session.get(_LAUNCHED, (None, None))
    if course_id != link.course_id or session.get_expiry_age() <= 0:
        return None
    identities = Identity.objects.filter(platform=link.platform).select_related("user")
    identity = identities.filter(user=user_id).first()
    if identity is None or not may_be_launched(identity.user):
        return None
    # The same at each launch, so that a second frame of the course does not void the first's forms.
    digest = salted_hmac("phrasemine.lti.csrf", f"{course_id} {user_id}", algorithm="sha256")
    secret = digest.hexdigest()[:CSRF_SECRET_LENGTH]
    if settings.CSRF_USE_SESSIONS:
        session.setdefault(CSRF_SESSION_KEY, secret)
    inner: Any = copy(request)
    inner.META = {**request.META, "CSRF_COOKIE": secret}
    inner.COOKIES = {settings.CSRF_COOKIE_NAME: secret}
    inner.user, inner.session = identity.user, session
    inner._messages = SessionStorage(inner)
    inner.phrasemine_base_template = BASE_TEMPLATE
    inner.lti_link = link
    return inner


def _run(request: LaunchedRequest, view: View | None, kwargs: dict[str, Any]) -> HttpResponseBase:
    try:
        with _under_lti() as pages:
            if view is None:
                request.resolver_match = found = resolve(request.path_info, pages)
                view, kwargs = found.func, found.kwargs
            check = CsrfViewMiddleware(lambda _request: HttpResponse())
            if check.process_view(request, view, (), kwargs):
                raise LtiError(_("The form did not come from this course's pages."))
            return view(request, **kwargs)
    # The host's own error pages may not be framed, and would show as a blank.
    except Http404:
        status, reason = 404, _("The course has no such page for you.")
    except PermissionDenied:
        status, reason = 403, _("This page is for the course's staff.")
    home = embedded_url(request.lti_link.course, "course")
    return notice(request, "refused.html", status, reason=reason, home=home)


@contextmanager
def _under_lti() -> Iterator[Any]:
    """Make `reverse` give a course's URLs under `lti/`."""
    root = get_urlconf()
    prefix = unquote(reverse("phrasemine:courses")).removeprefix(get_script_prefix())
    pages, everything = _urlconfs(get_resolver(root), prefix)
    set_urlconf(everything)
    try:
        yield pages
    finally:
        set_urlconf(root)


@cache
def _urlconfs(host: Any, prefix: str) -> tuple[Any, Any]:
    """Build two URLconfs: the courses' pages under `lti/`, alone and with all other URLs."""
    routes = import_module("phrasemine_app.urls").urlpatterns
    in_courses = [route for route in routes if str(route.pattern).startswith("courses/")]
    moved = [path("lti/", include(in_courses))]
    kept = [route for route in routes if route not in in_courses]
    pages, app = (path(prefix, include((some, "phrasemine"))) for some in (moved, moved + kept))
    # Of two URL patterns with one namespace, `reverse` takes the first.
    return (pages,), (app, *host.url_patterns)


def _session(key: str | None) -> SessionBase:
    session: SessionBase = import_module(settings.SESSION_ENGINE).SessionStore(key)
    return session


def _save_session(response: HttpResponseBase, session: SessionBase, course: Course) -> None:
    """Save the session, with a cookie for this course alone so that two can be open at once."""
    session.save()
    home = embedded_url(course, "course")
    set_cookie(response, COOKIE, session.session_key or "", home, session.get_expiry_age())
