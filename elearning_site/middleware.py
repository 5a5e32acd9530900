"""The site's Content-Security-Policy."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

from phrasemine_app.web.embeds import content_policy

Handler = Callable[[HttpRequest], HttpResponseBase]

POLICY = content_policy()


def content_security_policy(get_response: Handler) -> Handler:
    """Allow only the site's own scripts and styles, unless a view sets its own policy."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware
