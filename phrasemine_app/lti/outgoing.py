"""Make the app's HTTP requests to an LMS, within limits of origin, size and time."""

import re
import time
from collections.abc import Collection
from http.client import HTTPException, HTTPResponse
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec
from django.utils.translation import gettext as _

from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models.lti import origin

SECONDS = 10.0
MOST_BYTES = 1024 * 1024
JSON = "application/json"

_NEXT = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=\s*"?next\b""", re.IGNORECASE)


class Answer(NamedTuple):
    body: Any
    next_page: str


class _NoRedirects(HTTPRedirectHandler):
    """Refuses redirects, which would carry the token to a URL that no one has checked."""

    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


def fetch(
    url: str,
    allowed: Collection[str],
    *,
    token: str = "",
    body: bytes | None = None,
    content_type: str = JSON,
    accept: str = JSON,
    most_bytes: int = MOST_BYTES,
) -> Answer:
    """Get JSON from a URL on one of the `allowed` origins. With a body, it is a POST."""
    site = require_allowed(url, allowed)
    headers = {"Accept": accept, "User-Agent": "PhraseMine"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    if body is not None:
        headers["Content-Type"] = content_type
    deadline = time.monotonic() + SECONDS
    try:
        request = Request(url, body, headers)
        with build_opener(_NoRedirects).open(request, timeout=SECONDS) as response:
            content = msgspec.json.decode(_read(response, most_bytes, deadline))
            link = _NEXT.search(", ".join(response.headers.get_all("Link", [])))
            return Answer(content, urljoin(url, link[1]) if link else "")
    except HTTPError as error:
        error.close()
        text = _("%(site)s answered with status %(status)d.")
        raise LtiError(text % {"site": site, "status": error.code}) from None
    except OverflowError:
        raise LtiError(_("The answer from %(site)s is too large.") % {"site": site}) from None
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise LtiError(_("The answer from %(site)s cannot be read.") % {"site": site}) from None
    except (OSError, HTTPException) as error:
        text = _("%(site)s could not be reached (%(fault)s).")
        raise LtiError(text % {"site": site, "fault": getattr(error, "reason", error)}) from None


def require_allowed(url: str, allowed: Collection[str]) -> str:
    """Return the URL's origin, or raise `LtiError` if it is not allowed."""
    site = origin(url)
    if not site or site not in allowed:
        text = _(
            "%(site)s is not among this LMS's addresses. If it should be, an administrator of "
            "this site can add it."
        )
        raise LtiError(text % {"site": site or url[:100]})
    return site


def _read(response: HTTPResponse, most_bytes: int, deadline: float) -> bytearray:
    """Read a body within a size and a deadline, which a socket's timeout does not enforce."""
    content = bytearray()
    while piece := response.read1(64 * 1024):
        content += piece
        if len(content) > most_bytes:
            raise OverflowError
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    return content
