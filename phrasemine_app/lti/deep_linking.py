"""Hand the LMS a link to one topic, by Deep Linking 2.0."""

from typing import Any

import msgspec
from django.core import signing
from django.utils.translation import gettext as _

from phrasemine_app.lti import keys
from phrasemine_app.lti.claims import DEEP_LINKING, LTI, Launch, LinkRequest
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.lti.outgoing import require_allowed
from phrasemine_app.models import CourseLink, Platform, Topic
from phrasemine_app.models.lti import new_secret
from phrasemine_app.services.access import Viewer

ITEM_TYPE = "ltiResourceLink"
TICKET_SECONDS = 3600


def ticket_for(platform: Platform, launch: Launch, viewer: Viewer) -> str:
    """Sign the LMS's request as a ticket for the URL, so that each tab answers its own."""
    asked = launch.link_request
    if not viewer.is_staff:
        raise LtiError(_("Only the course's instructors may embed a topic."))
    if asked is None or ITEM_TYPE not in asked.accept_types:
        raise LtiError(_("The LMS does not accept a link to a tool in this place."))
    require_allowed(asked.deep_link_return_url, platform.origins)
    return signing.dumps(msgspec.to_builtins(asked), salt=_salt(viewer), compress=True)


def request_in(ticket: str, viewer: Viewer) -> LinkRequest:
    """Recover the LMS's request from a ticket."""
    try:
        return LinkRequest(**signing.loads(ticket, salt=_salt(viewer), max_age=TICKET_SECONDS))
    except signing.BadSignature:
        raise LtiError(_("The LMS's request for a link has expired.")) from None


def item(link: CourseLink, topic: Topic | None, launch_url: str) -> dict[str, Any]:
    """Build the content item that links to a topic or, with none, to the whole course."""
    whole = {"type": ITEM_TYPE, "url": launch_url, "title": link.course.title}
    return whole | {"title": topic.title, "custom": {"topic": topic.address}} if topic else whole


def answer(link: CourseLink, asked: LinkRequest, items: list[dict[str, Any]]) -> str:
    """Sign the deep linking response. With no items, it says that the instructor cancelled."""
    claims = {
        "iss": link.platform.client_id,
        "aud": link.platform.issuer,
        "nonce": new_secret(),
        LTI + "message_type": "LtiDeepLinkingResponse",
        LTI + "version": "1.3.0",
        LTI + "deployment_id": link.deployment.key,
        DEEP_LINKING + "content_items": items,
    }
    if asked.data is not None:
        claims[DEEP_LINKING + "data"] = asked.data
    return keys.sign(claims)


def _salt(viewer: Viewer) -> str:
    return f"phrasemine.lti.ticket:{viewer.course.pk}:{viewer.user and viewer.user.pk}"
