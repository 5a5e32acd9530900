"""Give a response what it needs in an LMS's frame: a policy that allows it, and cookies."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.templatetags.static import static
from django.utils.cache import add_never_cache_headers
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt

from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import Platform
from phrasemine_app.models.lti import origin
from phrasemine_app.web.embeds import content_policy

logger = logging.getLogger(__name__)

BASE_TEMPLATE = "phrasemine/lti/base.html"
POLICY = "Content-Security-Policy"

View = Callable[..., HttpResponseBase]


def framed(view: View) -> View:
    """Open a view to LMSs, and turn a `LtiError` into a page that says why.

    The view is given a set, to which it adds the sites that may frame it as soon as it knows them.
    The host's sign-in and CSRF check do not apply, so the view makes its own checks.
    """

    @login_not_required
    @csrf_exempt
    @xframe_options_exempt
    @wraps(view)
    def opened(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        framers: set[str] = set()
        try:
            response = view(request, framers, **kwargs)
        except LtiError as refusal:
            logger.info("Refused an LTI request: %r", str(refusal))
            response = notice(request, "refused.html", status=403, reason=str(refusal))
            framers = framers or _senders(request)
        ancestors = " ".join(sorted(framers)) or "'none'"
        response[POLICY] = f"{response.get(POLICY) or _policy()}; frame-ancestors {ancestors}"
        if not response.has_header("Cache-Control"):
            add_never_cache_headers(response)
        return response

    return opened


def notice(request: HttpRequest, template: str, status: int = 200, **context: Any) -> HttpResponse:
    """Render a page that belongs to no course, and shows none of the host's messages."""
    context |= {"base_template": BASE_TEMPLATE, "messages": ()}
    return render(request, f"phrasemine/lti/{template}", context, status=status)


def set_cookie(response: HttpResponseBase, name: str, value: str, path: str, seconds: int) -> None:
    """Set a partitioned cookie, which browsers keep even when they block third-party ones."""
    response.set_cookie(name, value, max_age=seconds, path=path, secure=True, httponly=True)
    # Python's cookies have no such attribute before 3.14.
    response.cookies[name]["samesite"] = "None; Partitioned"


def _policy() -> str:
    """Build a whole Content-Security-Policy, since a host adds none to a response with one."""
    return content_policy(f"'self' {origin(static('phrasemine/lti.js'))}".strip())


def _senders(request: HttpRequest) -> set[str]:
    """Find the origins of the registered platforms that the request may have come from."""
    sender = origin(request.headers.get("Origin", "")) or origin(request.headers.get("Referer", ""))
    every = (platform.origins for platform in Platform.objects.all())
    return {site for sites in every if sender in sites for site in sites}
