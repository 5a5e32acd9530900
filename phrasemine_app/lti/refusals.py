"""Pass on an LMS's own words when it refuses one of LTI's requests."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec
from django.utils.translation import gettext as _
from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.lti.claims import tidy
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.lti.outgoing import RefusalError

_FIELDS = ("error_description", "message", "reason", "detail", "errors", "error")
"""Where OAuth, Moodle, Canvas and Open edX put an explanation, the fullest first."""


@contextmanager
def explained(advice: str = "") -> Iterator[None]:
    """Add what the LMS said, and then some advice, to a refusal of the enclosed requests."""
    try:
        yield
    except RefusalError as refusal:
        words = tidy(_explanation(refusal.said, refusal.headers.get_content_type()))
        quoted = words and _("It said: “%(words)s”") % {"words": words}
        raise LtiError(" ".join(filter(None, [str(refusal), quoted, advice]))) from None


def _explanation(body: str, media_type: str) -> str:
    with suppress(msgspec.DecodeError, RecursionError):
        return _in_json(msgspec.json.decode(body))
    if media_type == "text/html" and "<" in body:
        page = LexborHTMLParser(body)
        found = page.css_first(".errormessage") or page.css_first("title")  # the first is Moodle's
        return found.text() if found else ""
    return body


def _in_json(value: object) -> str:
    if isinstance(value, dict):
        return next(filter(None, (_in_json(value.get(name)) for name in _FIELDS)), "")
    if isinstance(value, list):
        return " ".join(map(_in_json, value))
    return value if isinstance(value, str) else ""
