"""Make the app's HTTP requests to an LMS, within limits of origin, size and time."""

import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from email.message import Message
from http.client import HTTPException, HTTPResponse
from io import BytesIO
from string import punctuation
from typing import IO, Any, NamedTuple, cast
from urllib.error import HTTPError
from urllib.parse import quote, urljoin
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec
from django.utils.translation import gettext as _

from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models.lti import is_loopback, origin

SECONDS = 10.0
MOST_BYTES = 1024 * 1024
MOST_REDIRECTS = 6
JSON = "application/json"
FORM = "application/x-www-form-urlencoded"

_REDIRECTS = (301, 302, 303, 307, 308)
_REFUSAL_BYTES = 64 * 1024
"""Moodle's explanation stands some 20 KB into its error page."""
_NEXT = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=\s*"?next\b""", re.IGNORECASE)


class Answer(NamedTuple):
    body: Any
    next_page: str


class RefusalError(LtiError):
    """An answer whose status is not one of success. `said` is the start of its body."""

    def __init__(self, site: str, status: int, headers: Message, said: str) -> None:
        text = _("%(site)s answered with status %(status)d.")
        super().__init__(text % {"site": site, "status": status})
        self.status, self.headers, self.said = status, headers, said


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
    method: str | None = None,
    content_type: str = JSON,
    accept: str = JSON,
    most_bytes: int = MOST_BYTES,
    seconds: float | None = None,
) -> Answer:
    """Get JSON from a URL on one of the `allowed` origins. With a body, it is by default a POST."""
    site, content = require_allowed(url, allowed), BytesIO()
    headers = _headers(token, body, content_type) | {"Accept": accept}
    seconds = seconds or SECONDS
    deadline = time.monotonic() + seconds
    with _explained(site), _open(Request(url, body, headers, method=method), seconds) as response:
        _copy(response, content, most_bytes, deadline)
        link = _NEXT.search(", ".join(response.headers.get_all("Link", [])))
        return Answer(
            msgspec.json.decode(content.getbuffer()), urljoin(url, link[1]) if link else ""
        )


def download(
    url: str,
    site: str,
    file: IO[bytes],
    *,
    token: str = "",
    form: bytes | None = None,
    most_bytes: int,
    seconds: float,
) -> str:
    """Write a file of the LMS at the origin `site` to `file`, and return its media type.

    An LMS may redirect to wherever it stores its files. The token and the form go only to `site`,
    and to nowhere once a redirect has left it.
    """
    require_allowed(url, [site])
    deadline = time.monotonic() + seconds
    for _hop in range(MOST_REDIRECTS):
        try:
            request = Request(url, form, _headers(token, form, FORM))
            with _explained(origin(url)), _open(request, min(seconds, 3 * SECONDS)) as response:
                _copy(response, file, most_bytes, deadline)
                return response.headers.get_content_type()
        except RefusalError as refusal:
            if refusal.status not in _REDIRECTS or "Location" not in refusal.headers:
                raise
            url = _redirected(url, refusal.headers["Location"], site)
        if origin(url) != site:
            token, form = "", None
    raise LtiError(_("%(site)s redirects over and over.") % {"site": site})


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


def _redirected(url: str, location: str, site: str) -> str:
    """The URL that a redirect leads to. Only an LMS on loopback may name loopback or plain HTTP."""
    with suppress(ValueError):
        onward = urljoin(url, quote(location, safe=punctuation, encoding="latin-1"))
        if target := origin(onward):
            is_local = is_loopback(target)
            if is_loopback(site) if is_local else target.startswith("https:"):
                return onward
    raise LtiError(_("%(site)s redirects to an address that is not safe.") % {"site": site})


def _headers(token: str, body: bytes | None, content_type: str) -> dict[str, str]:
    headers = {"User-Agent": "PhraseMine"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    if body is not None:
        headers["Content-Type"] = content_type
    return headers


def _open(request: Request, seconds: float) -> HTTPResponse:
    response: HTTPResponse = build_opener(_NoRedirects).open(request, timeout=seconds)
    return response


@contextmanager
def _explained(site: str) -> Iterator[None]:
    """Turn whatever goes wrong with a request into an `LtiError`, which names no more of a URL."""
    try:
        yield
    except HTTPError as error:
        body = BytesIO()
        with error, suppress(OSError, HTTPException, OverflowError):
            _copy(cast(HTTPResponse, error), body, _REFUSAL_BYTES, time.monotonic() + SECONDS)
        said = body.getvalue().decode(errors="replace")
        raise RefusalError(site, error.code, error.headers, said) from None
    except OverflowError:
        raise LtiError(_("The answer from %(site)s is too large.") % {"site": site}) from None
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise LtiError(_("The answer from %(site)s cannot be read.") % {"site": site}) from None
    except (OSError, HTTPException) as error:
        text = _("%(site)s could not be reached (%(fault)s).")
        raise LtiError(text % {"site": site, "fault": getattr(error, "reason", error)}) from None


def _copy(response: HTTPResponse, file: IO[bytes], most_bytes: int, deadline: float) -> None:
    """Copy a body within a size and a deadline, which a socket's timeout does not enforce."""
    while piece := response.read1(64 * 1024):
        file.write(piece)
        if file.tell() > most_bytes:
            raise OverflowError
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    if response.length:
        raise ConnectionError("the answer was cut short")
