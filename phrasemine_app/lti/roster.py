"""Bring a course's people into line with the LMS's, by Names and Role Provisioning Services."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from msgspec import Struct

from phrasemine_app.lti import keys
from phrasemine_app.lti.admission import enrol_people
from phrasemine_app.lti.claims import ROSTER_SCOPE, Member, parse
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.lti.handshake import require_active
from phrasemine_app.lti.outgoing import fetch, require_allowed
from phrasemine_app.lti.refusals import explained
from phrasemine_app.models import CourseLink, Following, Platform
from phrasemine_app.models.bulk import chunks
from phrasemine_app.models.fields import storable
from phrasemine_app.models.lti import new_secret
from phrasemine_app.services.courses import unenrol
from phrasemine_app.services.jobs.leases import Lease
from phrasemine_app.services.learners.roster import leave_out_strangers

MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
PAGE_BYTES = 32 * 1024 * 1024
MOST_MEMBERS = 200_000
MOST_SECONDS = 300
BATCH = 200
"""People to a transaction, so that launches go on during a long sync."""


class Page(Struct):
    """One page of a roster. Its context is not read, as Moodle's and Open edX's may differ."""

    members: list[Member]


class Grant(Struct):
    access_token: str


class Outcome(NamedTuple):
    listed: int
    added: int
    removed: int

    def __str__(self) -> str:
        text = _("On the roster: %(listed)d. Added: %(added)d. Removed: %(removed)d.")
        return text % self._asdict()


def ask(link: CourseLink, asker: Any = None) -> None:
    """Ask a worker for a sync, since a large roster takes longer than a request may."""
    idle = CourseLink.objects.filter(pk=link.pk, sync_due=None)
    idle.update(sync_due=timezone.now(), sync_asker=asker, sync_report="")


def due() -> QuerySet[CourseLink]:
    """Return the links whose sync is owed and that no worker holds."""
    return CourseLink.objects.filter(sync_due__isnull=False).exclude(
        leased_until__gt=timezone.now()
    )


def sync_if_due(link_id: int) -> None:
    """Sync a link's roster if that is owed, unless another worker is at it."""
    lease = Lease(CourseLink.objects.filter(pk=link_id, sync_due__isnull=False))
    if not lease.take():
        return
    report = _("The roster was not synced. The worker's log says why.")
    try:
        with lease.renewed():
            link = lease.rows.get()
            report = str(sync(link, link.sync_asker))
    except LtiError as refusal:
        report = _("The roster was not synced. %(reason)s") % {"reason": refusal}
    finally:
        lease.release(sync_due=None, sync_asker=None, sync_report=storable(report))


def sync(link: CourseLink, asker: Any = None) -> Outcome:
    """Fetch the whole roster, then enrol and remove people. Local accounts and the asker stay."""
    require_active(link.platform)
    if not link.roster_url:
        raise LtiError(_("The LMS does not offer this course's roster."))
    # Taken first, so that someone who launches while the pages arrive is not removed.
    theirs = link.course.memberships.filter(user__phrasemine_identity__platform=link.platform)
    before = set(theirs.values_list("user", flat=True))
    active = (member.person() for member in _members(link) if member.status == "Active")
    people = {person.subject: person for person in active if person.role}
    if not people:
        raise LtiError(_("The LMS sent an empty roster, so nothing was changed."))
    listed = {
        user.pk for some in chunks(people.values(), BATCH) for user in enrol_people(link, some)
    }
    gone = before - listed - {getattr(asker, "pk", None)}
    unenrol(link.course, *gone)
    leave_out_strangers(link.course)
    # The connector can tell which of the new learners teach, and Moodle's roster cannot.
    soon = {"due": timezone.now(), "completion_due": None, "completion_after": 0}
    Following.objects.filter(link=link).update(**soon)
    outcome = Outcome(len(listed), len(listed - before), len(gone))
    link.synced, link.sync_report = timezone.now(), str(outcome)
    link.save(update_fields=["synced", "sync_report"])
    return outcome


def _members(link: CourseLink) -> Iterator[Member]:
    url, sites = link.roster_url, link.platform.origins
    require_allowed(url, sites)
    token = _access_token(link.platform)
    seen, count, deadline = set(), 0, time.monotonic() + MOST_SECONDS
    while url:
        if url in seen or count > MOST_MEMBERS or time.monotonic() > deadline:
            raise LtiError(_("The roster's pages do not end, so nothing was changed."))
        seen.add(url)
        with explained():
            body, url = fetch(url, sites, token=token, accept=MEDIA_TYPE, most_bytes=PAGE_BYTES)
        members = parse(body, Page).members
        count += len(members)
        yield from members


def _access_token(platform: Platform) -> str:
    """OAuth 2's client credentials grant, with a signed assertion in place of a secret."""
    assertion = {
        "iss": platform.client_id,
        "sub": platform.client_id,
        "aud": platform.token_audience or platform.token_url,
        "jti": new_secret(),
    }
    form = {
        "grant_type": "client_credentials",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": keys.sign(assertion),
        "scope": ROSTER_SCOPE,
    }
    with explained(_about_keys(platform)):
        answer = fetch(
            platform.token_url,
            platform.origins,
            body=urlencode(form).encode(),
            content_type="application/x-www-form-urlencoded",
        )
    return parse(answer.body, Grant).access_token


def _about_keys(platform: Platform) -> str:
    """Name the usual cause of a refused token, which is that the LMS cannot reach this site."""
    if platform.token_url.endswith("/mod/lti/token.php"):
        return _(
            "Moodle must be able to fetch this site's public keys. Its administrator can allow "
            "this site's address and port under HTTP security, in “cURL blocked hosts list” "
            "(curlsecurityblockedhosts) and “cURL allowed ports list” (curlsecurityallowedport)."
        )
    return _(
        "Check that the LMS can fetch this site's public key set URL, and that it allows the tool "
        "to use Names and Roles."
    )
