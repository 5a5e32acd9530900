"""What every page of a course starts and ends with: finding its viewer, and rendering."""

import logging
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.views import defaults
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh
from rest_framework.views import set_rollback

from phrasemine_app.conf import options
from phrasemine_app.formats import outages
from phrasemine_app.models import Course
from phrasemine_app.services.access import Viewer, viewer_for
from phrasemine_app.services.jobs import heartbeat
from phrasemine_app.services.prepared import prepared
from phrasemine_app.services.selectors.topics import Palette

logger = logging.getLogger(__name__)

T = TypeVar("T")
View = Callable[..., HttpResponseBase]

AS_LEARNER = "phrasemine_as_learner"
"""The session's list of the courses that their staff are viewing as a learner."""


def signed_in(view: View) -> View:
    """Require a signed-in user, and keep the response out of shared caches."""

    @wraps(view)
    def checked(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            if "HX-Request" in request.headers:
                return HttpResponseClientRefresh()
            return redirect_to_login(request.get_full_path())
        try:
            response = view(request, **kwargs)
        except Exception as error:
            if not (reason := outages.reason_of(error)):
                raise
            response = _unavailable(request, reason)
        patch_cache_control(response, private=True, no_cache=True)
        return response

    return checked


def course_page(view: View) -> View:
    """Open a view to a course's members. It is given a `Viewer` in place of the URL's `slug`."""
    return _with_viewer(view, staff_only=False)


def staff_page(view: View) -> View:
    """Open a view to a course's staff only, even while they view other pages as a learner."""
    return _with_viewer(view, staff_only=True)


def course_action(view: View) -> View:
    """Open a view that takes only a POST to a course's members."""
    return require_POST(course_page(view))


def staff_action(view: View) -> View:
    """Open a view that takes only a POST to a course's staff."""
    return require_POST(staff_page(view))


def render_page(
    request: HttpRequest, viewer: Viewer | None, template: str, **context: Any
) -> HttpResponse:
    """Render `phrasemine/<template>`, which extends `phrasemine/layout.html`."""
    # A page in an LMS's frame does without the host's header.
    context["base_template"] = getattr(request, "phrasemine_base_template", options().base_template)
    if viewer:
        context |= {"viewer": viewer, "course": viewer.course, "palette": Palette(viewer)}
    return render(request, f"phrasemine/{template}", context)


def redirect_in(course: Course, name: str, *args: object) -> HttpResponseRedirect:
    """Go to one of the course's pages."""
    return HttpResponseRedirect(reverse(f"phrasemine:{name}", args=[course.slug, *args]))


def found_or_404(rows: list[T]) -> T:
    """Return the one row that a prepared query found."""
    if not rows:
        raise Http404
    return rows[0]


def posted(request: HttpRequest) -> tuple[Any, ...]:
    """Return the arguments that bind a form on a POST, and leave it blank otherwise."""
    return (request.POST, request.FILES) if request.method == "POST" else ()


def chosen_ids(request: HttpRequest, name: str) -> list[int]:
    """Return the valid ids that were posted under `name`."""
    return [int(pk) for pk in request.POST.getlist(name) if pk.isdecimal() and len(pk) < 18]


def server_error(request: HttpRequest) -> HttpResponse:
    """A site's `handler500`, which names a full disk that a request met before it reached a view.

    Django writes a large upload to a temporary file while it looks for the form's CSRF token.
    """
    reason = (error := sys.exception()) and outages.reason_of(error)
    return _unavailable(request, reason) if reason else defaults.server_error(request)


def _unavailable(request: HttpRequest, reason: str) -> HttpResponse:
    """Answer a request that a full disk or a storage that is down has stopped."""
    logger.exception("A request could not be served")
    heartbeat.report(reason)
    response = render_page(request, None, "unavailable.html", reason=reason)
    response.status_code = 503
    set_rollback()  # in a host that makes each request a transaction
    return response


@prepared
def _course(slug: str) -> QuerySet[Course]:
    return Course.objects.annotate(edition=F("mining__edition")).filter(slug=slug)


def _with_viewer(view: View, *, staff_only: bool) -> View:
    @signed_in
    @wraps(view)
    def resolved(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        course: Any = found_or_404(_course(slug))
        as_learner = not staff_only and course.pk in request.session.get(AS_LEARNER, ())
        viewer = viewer_for(request.user, course, as_learner=as_learner)
        if viewer is None:
            # An outsider is not told that the course exists.
            raise Http404
        if staff_only and not viewer.is_staff:
            raise PermissionDenied
        if request.method in ("GET", "HEAD"):
            viewer = replace(viewer, edition=course.edition or "")
        return view(request, viewer, **kwargs)

    return resolved
